#include "tests/file/records.h"

#include "storage/platform/handle.h"

#include <limits.h>
#include <sys/resource.h>

scn_error failure;

const char *new_file(void) {
    const char *path = fresh_path(".scndb");
    assert_ok(sdb_file_create(path, NULL, 0, NULL));
    return path;
}

sdb_backend *open_file_with(const char *path, sdb_file_options options) {
    sdb_backend *file;
    if (sdb_file_open(path, &options, &file, &failure) != SCN_OK) fail_msg("%s", failure.message);
    return file;
}

sdb_backend *open_file(const char *path) { return open_file_with(path, (sdb_file_options){0}); }

scn_status try_open(const char *path) {
    sdb_backend *file;
    scn_status status = sdb_file_open(path, &(sdb_file_options){0}, &file, &failure);
    sdb_backend_close(file);
    return status;
}

sdb_view *begin_read(sdb_backend *file) {
    sdb_view *view;
    assert_ok(sdb_view_begin_read(file, &view, NULL));
    return view;
}

sdb_view *begin_write(sdb_backend *file) {
    sdb_view *view;
    assert_ok(sdb_view_begin_write(file, 60000, NULL, &view, NULL));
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
    assert_ok(sdb_view_verify(view, (sdb_record){key_at(index), payload}, NULL));
    return *(const uint64_t *)payload.data;
}

void commit_value(sdb_backend *file, uint64_t index, uint64_t value) {
    sdb_view *view = begin_write(file);
    assert_ok(put_words(view, index, value, 1));
    assert_ok(sdb_view_commit(view, NULL));
}

uint64_t read_value(sdb_backend *file, uint64_t index) {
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

void churn(sdb_backend *file, unsigned commits) {
    for (unsigned i = 1; i <= commits; i++) {
        sdb_view *view = begin_write(file);
        assert_ok(put_words(view, 1, 1000 + i, 1500));
        assert_ok(sdb_view_commit(view, NULL));
    }
}

void child_commits(peer parent, const void *path) {
    (void)parent;
    sdb_backend *file = open_file(path);
    commit_value(file, 2, 7);
    sdb_backend_close(file);
}

void child_churns(peer parent, const void *path) {
    (void)parent;
    sdb_backend *file = open_file(path);
    churn(file, 10);
    sdb_backend_close(file);
}

static void child_tries_to_open(peer parent, const void *path) {
    peer_send(parent, try_open(path));
}

scn_status try_open_elsewhere(const char *path) {
    peer child = child_start(child_tries_to_open, path);
    scn_status status = (scn_status)peer_receive(child);
    child_finish(child);
    return status;
}

/* Any limit at all makes maps small. This one leaves room for the sanitizers. */
void make_maps_small(void) {
#ifdef RLIMIT_AS
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){UINT64_C(1) << 60, RLIM_INFINITY}), 0);
#endif
    if (sdb_maps_are_free()) child_skip("this system ignores the limit on address space");
}
