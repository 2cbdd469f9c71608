/* The page check, on a healthy file with the input's edits to its bytes. Whatever it accepts, LMDB
 * must read and write without a fault, and leave sound. */
#include "tests/fuzz/fuzz.h"

#include "storage/lmdb/file.h"
#include "storage/pages/pages.h"
#include "storage/pages/peek.h"
#include "tests/fuzz/edits.h"

enum { KEYS = 600 };

static sdb_key key_at(uint64_t index) { return sdb_key_make(SDB_TABLE_COLUMN, 0, index); }

static void write_round(sdb_backend *file, uint64_t round) {
    static const uint64_t zeros[700];
    static const size_t words[] = {1, 3, 20, 2, 9, 1, 5};
    sdb_view *view;
    assert_ok(sdb_view_begin_write(file, SCN_NO_WAIT, NULL, &view, NULL));
    for (uint64_t index = round; index < KEYS; index += 1 + round) {
        size_t size = 8 * (index % 200 == 7 ? COUNT_OF(zeros) : words[(index + round) % 7]);
        assert_ok(round % 2 && index > KEYS / 2
                      ? sdb_view_delete(view, key_at(index), NULL)
                      : sdb_view_put(view, key_at(index), (sdb_bytes){zeros, size}, NULL));
    }
    assert_ok(sdb_view_commit(view, NULL));
}

static sdb_bytes healthy_file(const char *path) {
    static sdb_bytes healthy;
    if (healthy.data) return healthy;
    sdb_backend *file;
    assert_ok(sdb_file_create(path, NULL, 0, NULL));
    assert_ok(sdb_file_open(path, NULL, &file, NULL));
    for (uint64_t round = 0; round < 3; round++) write_round(file, round);
    sdb_backend_close(file);
    healthy.data = read_file(path, &healthy.size);
    return healthy;
}

static void peek(const char *path) {
    sdb_backend *file;
    sdb_view *view;
    sdb_reader *reader;
    assert_ok(sdb_reader_open(path, &reader, NULL));
    assert_ok(sdb_peek_open(reader, &file, NULL));
    if (sdb_view_begin_read(file, &view, NULL) == SCN_OK) {
        for (uint64_t index = 7; index < KEYS; index += 50)
            sdb_view_get(view, key_at(index), &(sdb_bytes){0}, NULL);
        sdb_view_end(view);
    }
    sdb_backend_close(file);
}

static void use(sdb_backend *file) {
    for (uint64_t round = 0; round < 3; round++) write_round(file, round);
    sdb_view *view;
    assert_ok(sdb_view_begin_read(file, &view, NULL));
    assert_ok(sdb_view_check(view, NULL, NULL));
    sdb_view_end(view);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *path;
    if (!path) path = fresh_path(".scndb");
    sdb_bytes healthy = healthy_file(path);
    uint8_t *bytes = memcpy(malloc(healthy.size), healthy.data, healthy.size);
    size_t page_size = ((const sdb_meta *)healthy.data)->free.page_size, length = healthy.size;
    for (edit next; take_edit(&data, &size, &next);) {
        size_t page = next.place % (healthy.size / page_size) * page_size;
        if (next.kind == EDIT_RESIZE)
            length = page + next.offset % page_size;
        else
            apply_edit(next, bytes + page, page_size);
    }
    write_file(path, bytes, length);
    free(bytes);

    peek(path);
    sdb_backend *file;
    if (sdb_file_open(path, &(sdb_file_options){.relaxed = true}, &file, NULL) == SCN_OK) use(file);
    sdb_backend_close(file);
    return 0;
}
