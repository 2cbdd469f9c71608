#include "tests/file/records.h"

#include <limits.h>
#include <sys/stat.h>

scn_error error;

const char *new_file(void) {
    const char *path = fresh_path(".scndb");
    assert_ok(sdb_file_create(path, NULL, 0, NULL));
    return path;
}

sdb_file *open_file_with(const char *path, sdb_file_options options) {
    sdb_file *file;
    scn_error failure;
    if (sdb_file_open(path, &options, &file, &failure) != SCN_OK) fail_msg("%s", failure.message);
    return file;
}

sdb_file *open_file(const char *path) { return open_file_with(path, (sdb_file_options){0}); }

scn_status try_open(const char *path) {
    sdb_file *file;
    scn_status status = sdb_file_open(path, &(sdb_file_options){0}, &file, &error);
    sdb_file_close(file);
    return status;
}

sdb_view *begin_read(sdb_file *file) {
    sdb_view *view;
    assert_ok(sdb_view_begin_read(file, &view, NULL));
    return view;
}

sdb_view *begin_write(sdb_file *file) {
    sdb_view *view;
    assert_ok(sdb_view_begin_write(file, 60000, &view, NULL));
    return view;
}

scn_status put_words(sdb_view *view, uint64_t index, uint64_t value, size_t words) {
    uint64_t *payload = malloc(words * sizeof value);
    for (size_t i = 0; i < words; i++) payload[i] = value;
    scn_status status =
        sdb_view_put(view, key_at(index), (sdb_bytes){payload, words * sizeof value}, NULL);
    free(payload);
    return status;
}

uint64_t get_value(sdb_view *view, uint64_t index) {
    sdb_bytes payload;
    assert_ok(sdb_view_get(view, key_at(index), &payload, NULL));
    if (!payload.data) return 0;
    assert_int_equal((uintptr_t)payload.data % 8, 0);
    assert_ok(sdb_record_verify(key_at(index), payload, NULL));
    return *(const uint64_t *)payload.data;
}

void commit_value(sdb_file *file, uint64_t index, uint64_t value) {
    sdb_view *view = begin_write(file);
    assert_ok(put_words(view, index, value, 1));
    assert_ok(sdb_view_commit(view, NULL));
}

uint64_t read_value(sdb_file *file, uint64_t index) {
    sdb_view *view = begin_read(file);
    uint64_t value = get_value(view, index);
    sdb_view_end(view);
    return value;
}

const char *lock_path(const char *path) {
    static char name[PATH_MAX];
    snprintf(name, sizeof name, "%s-lock", path);
    return name;
}

uint64_t size_of(const char *path) {
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    return (uint64_t)info.st_size;
}
