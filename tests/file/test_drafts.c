/* Files that are replaced whole or not at all, and the platform's other file calls. */
#include "tests/file/records.h"

#include "storage/platform/platform.h"

#include <sys/stat.h>
#include <unistd.h>

static scn_status replace(const char *path, const char *text) {
    sdb_writer *writer;
    SDB_TRY(sdb_writer_open(path, &writer, &failure));
    sdb_writer_write(writer, text, strlen(text));
    return sdb_writer_commit(writer, &failure);
}

static void assert_text(const char *path, const char *expected) {
    char *text = read_file(path, NULL);
    assert_string_equal(text, expected);
    free(text);
}

static void a_replaced_file_keeps_its_links_and_permissions(void **state) {
    (void)state;
    const char *path = fresh_path(".txt"), *alias = fresh_path(".txt");
    assert_ok(replace(path, "old"));
    assert_int_equal(chmod(path, 0640) | symlink(path, alias), 0);
    static char text[200000];
    memset(text, 'x', sizeof text - 1);
    assert_ok(replace(alias, text));
    assert_text(path, text);
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    assert_int_equal(info.st_mode & 0777, 0640);
}

static void what_is_not_a_file_is_never_replaced(void **state) {
    (void)state;
    const char *pipe = fresh_path(".pipe");
    assert_int_equal(mkfifo(pipe, 0600), 0);
    assert_status(replace(pipe, "text"), SCN_IO);
    assert_status(replace(scratch_path("."), "text"), SCN_IO);
    assert_status(replace("", "text"), SCN_NO_FILE);
}

static void an_open_database_is_never_replaced(void **state) {
    (void)state;
    const char *path = new_file();
    sdb_writer *begun_before;
    assert_ok(sdb_writer_open(path, &begun_before, NULL));
    sdb_backend *file = open_file(path);
    assert_status(sdb_writer_commit(begun_before, NULL), SCN_BUSY);
    assert_status(replace(path, "text"), SCN_BUSY);
    assert_status(replace(lock_path(path), "text"), SCN_BUSY);
    commit_value(file, 1, 1);
    sdb_backend_close(file);
    assert_ok(replace(path, "text"));
}

static void child_drafts_and_hangs(peer parent, const void *path) {
    sdb_draft *draft;
    assert_ok(sdb_draft_open(path, true, &draft, NULL));
    peer_send(parent, 0);
    child_hang();
}

static void only_forgotten_drafts_are_cleared(void **state) {
    (void)state;
    const char *folder = scratch_path("slots"), *path = scratch_path("slots/one");
    assert_ok(sdb_folder_make(folder, NULL));
    peer children[3];
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        children[i] = child_start(child_drafts_and_hangs, path);
        peer_receive(children[i]);
    }
    write_file(scratch_path("slots/.scenedb-notes.tmp"), "notes", 5);
    assert_ok(replace(path, "first"));
    assert_int_equal(count_files(folder), 2 + COUNT_OF(children));
    for (size_t i = 0; i < COUNT_OF(children); i++) child_kill(children[i]);
    assert_ok(replace(path, "second"));
    assert_int_equal(count_files(folder), 2);
    assert_text(path, "second");
}

static void a_lock_file_has_one_holder(void **state) {
    (void)state;
    const char *path = fresh_path(".lock");
    sdb_lock_file *first, *second;
    assert_ok(sdb_lock_file_take(path, SCN_NO_WAIT, &first, NULL));
    assert_status(sdb_lock_file_take(path, 5, &second, NULL), SCN_BUSY);
    sdb_lock_file_release(first);
    assert_ok(sdb_lock_file_take(path, SCN_NO_WAIT, &second, NULL));
    sdb_lock_file_release(second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replaced_file_keeps_its_links_and_permissions),
        cmocka_unit_test(what_is_not_a_file_is_never_replaced),
        cmocka_unit_test(an_open_database_is_never_replaced),
        cmocka_unit_test(only_forgotten_drafts_are_cleared),
        cmocka_unit_test(a_lock_file_has_one_holder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
