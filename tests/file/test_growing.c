/* Where a long map is not free, it starts small and grows, under readers and between processes. */
#include "tests/file/records.h"

#include "storage/lmdb/opening.h"

enum { WORDS = 8000, MEBIBYTE = 1 << 20 };

static uint64_t map_size(sdb_backend *file) {
    return ((sdb_file *)file)->environment->mappings->size;
}

static void add_records(sdb_backend *file, uint64_t first, uint64_t count) {
    sdb_view *view = begin_write(file);
    for (uint64_t index = first; index < first + count; index++) {
        assert_ok(put_words(view, index, index, WORDS));
        assert_ok(put_words(view, 5, index, 1));
        assert_int_equal(get_value(view, first), first);
        assert_ok(sdb_view_delete(view, key_at(5), NULL));
    }
    assert_ok(sdb_view_commit(view, NULL));
}

static void assert_records(sdb_backend *file, uint64_t end) {
    sdb_view *view = begin_read(file);
    assert_ok(sdb_view_check(view, NULL, NULL));
    assert_int_equal(get_value(view, 5), 0);
    for (uint64_t index = 10; index < end; index++) assert_int_equal(get_value(view, index), index);
    sdb_view_end(view);
}

static void child_adds_records(peer parent, const void *path) {
    (void)parent;
    make_maps_small();
    sdb_backend *file = open_file(path);
    add_records(file, 210, 500);
    churn(file, 10);
    sdb_backend_close(file);
}

static void child_reads_while_the_map_grows(peer parent, const void *path) {
    (void)parent;
    make_maps_small();
    sdb_backend *file = open_file(path);
    assert_in_range(map_size(file), 0, 2 * MEBIBYTE);
    commit_value(file, 1, 1);
    sdb_view *early = begin_read(file);
    sdb_bytes held;
    assert_ok(sdb_view_get(early, key_at(1), &held, NULL));

    add_records(file, 10, 200);
    sdb_view *later = begin_read(file);
    child_finish(child_start(child_adds_records, path));
    assert_records(file, 710);
    child_finish(child_start(child_churns, path));
    assert_int_equal(*(const uint64_t *)held.data, 1);
    assert_int_equal(get_value(early, 1), 1);
    assert_int_equal(get_value(later, 1), 1);
    assert_int_equal(get_value(later, 209), 209);
    assert_int_equal(get_value(later, 210), 0);
    sdb_view_end(early);
    sdb_view_end(later);
    assert_in_range(map_size(file), 0, 3 * size_of(path));
    sdb_backend_close(file);
    assert_in_range(size_of(path), 0, 50 * MEBIBYTE);
}

static void readers_keep_their_pointers(void **state) {
    (void)state;
    child_finish(child_start(child_reads_while_the_map_grows, new_file()));
}

typedef struct reader {
    sdb_backend *file;
    atomic_bool stop;
} reader;

/* Record 2 names the newest of the others. */
static void thread_reads(void *context) {
    reader *self = context;
    while (!self->stop) {
        sdb_view *view = begin_read(self->file);
        uint64_t newest = get_value(view, 2);
        if (newest) assert_int_equal(get_value(view, newest), newest);
        sdb_view_end(view);
    }
}

static void child_appends_beside_readers(peer parent, const void *path) {
    (void)parent;
    make_maps_small();
    reader shared = {open_file_with(path, (sdb_file_options){.relaxed = true})};
    sdb_thread *threads[2];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_ok(sdb_thread_start(thread_reads, &shared, &threads[i], NULL));
    for (int round = 0; round < 100; round++) {
        sdb_view *view = begin_write(shared.file);
        view->is_committing = round % 2;
        uint64_t next = get_value(view, 2) + 1;
        assert_ok(put_words(view, next, next, WORDS));
        assert_ok(put_words(view, 2, next, 1));
        assert_ok(sdb_view_commit(view, NULL));
    }
    shared.stop = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++) sdb_thread_join(threads[i]);
    sdb_backend_close(shared.file);
}

static void threads_and_processes_grow_one_file(void **state) {
    (void)state;
    const char *path = new_file();
    sdb_backend *file = open_file(path);
    commit_value(file, 9, 9);
    commit_value(file, 2, 9);
    peer children[3];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        children[i] = child_start(child_appends_beside_readers, path);
    for (size_t i = 0; i < COUNT_OF(children); i++) child_finish(children[i]);
    assert_records(file, 310);
    sdb_backend_close(file);
}

static void child_meets_its_limit(peer parent, const void *path) {
    (void)parent;
    enum { LIMIT = 5 * MEBIBYTE };
    make_maps_small();
    sdb_backend *file = open_file_with(path, (sdb_file_options){.max_size = LIMIT});
    add_records(file, 10, 60);
    sdb_view *view = begin_write(file);
    assert_status(put_words(view, 1, 1, LIMIT / 16), SCN_FILE_FULL);
    sdb_view_end(view);
    assert_in_range(size_of(path), 0, LIMIT);
    assert_records(file, 70);
    sdb_backend_close(file);
}

static void a_map_grows_up_to_the_size_limit(void **state) {
    (void)state;
    child_finish(child_start(child_meets_its_limit, new_file()));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_keep_their_pointers),
        cmocka_unit_test(threads_and_processes_grow_one_file),
        cmocka_unit_test(a_map_grows_up_to_the_size_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
