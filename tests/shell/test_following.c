#include "tests/shell/program.h"

#include <signal.h>
#include <unistd.h>

static result stop(process *watcher) {
    kill(watcher->id, SIGINT);
    return finish(watcher);
}

static void watch_prints_nothing_until_the_next_commit(void **state) {
    (void)state;
    build_level();
    setenv("NO_COLOR", "1", 1);
    process watcher = start_on_terminal(80, WORDS("--mode", "jsonl", DB, "watch"));
    await(&watcher, "Ctrl-C stops\n");
    people("create /Camp");
    assert_string_equal(await(&watcher, "\n"), "{\"revision\":2,\"change\":\"created\",\"id\":7,"
                                               "\"locator\":\"/Camp\",\"subject\":null}\n");
    people("destroy //Chest");
    await(&watcher, "{\"revision\":3,\"change\":\"destroyed\",\"id\":5,\"locator\":\"@5\",");
    await(&watcher, "\"change\":\"tag\",\"id\":5,\"locator\":\"@5\",\"subject\":\"loot\"}\n");
    assert_int_equal(stop(&watcher).status, 0);
}

static void watch_with_a_selector_is_a_live_query(void **state) {
    (void)state;
    build_level();
    process watcher = start_piped(WORDS(DB, "watch #enemy[Health.hp < 10] since 0"));
    assert_string_equal(await(&watcher, "\n"), "     1  changed    @3       /Level/Hall/Goblin\n");
    people("create /Unrelated", "set //Troll Health.hp = 1");
    assert_string_equal(await(&watcher, "\n"), "     3  entered    @6       /Level/Vault/Troll\n");
    people("destroy //Goblin");
    assert_string_equal(await(&watcher, "\n"), "     4  left       @3       @3\n");
    assert_string_equal(output_of(stop(&watcher)), "");
}

static void watch_flushes_in_every_mode(void **state) {
    (void)state;
    static const char *const modes[][3] = {{"csv", "\n1,created,1,/A,\n", ""},
                                           {"line", " subject = null\n", ""},
                                           {"json", "\"subject\":null}", "\n]\n"}};
    people("create /A");
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        process watcher = start_piped(WORDS("--mode", modes[i][0], DB, "watch since 0"));
        await(&watcher, modes[i][1]);
        assert_string_equal(output_of(stop(&watcher)), modes[i][2]);
    }
}

static void watch_tells_of_a_restore_and_ends_with_its_reader(void **state) {
    (void)state;
    people("create /A", "save slot.scndb", "restore slot.scndb");
    process watcher = start_piped(WORDS(DB, "watch since 1"));
    await(&watcher, "     2  reset");
    close(watcher.output);
    watcher.output = -1;
    assert_int_equal(finish(&watcher).status, 0);
    assert_contains(run(DB, "begin", "watch").err, "commit or rollback first");
}

static void log_lists_the_newest_first(void **state) {
    (void)state;
    build_level();
    people("set #enemy Health.hp = 1");
    const char *rows = jsonl("log");
    assert_int_equal(count_of(rows, "\n"), 2);
    assert_ptr_equal(strstr(rows, "{\"revision\":2,\"time\":\"2"), rows);
    assert_contains(rows, "Z\",\"origin\":\"shell\",\"label\":\"set #enemy Health.hp = 1\","
                          "\"changes\":[{\"change\":\"component\",\"subject\":\"Health\","
                          "\"entities\":2}],\"reset\":false}\n");
    assert_contains(people("log"), "6 created, ");
    assert_lacks(people("log 1"), "created");
}

static void a_forgotten_snapshot_is_named(void **state) {
    (void)state;
    people("create /A");
    assert_contains(jsonl("stats"),
                    "\"oldest_reader_revision\":null,\"oldest_reader_process\":null");
    process reader = start_piped(WORDS("--readonly", DB));
    type(&reader, "begin\ncheck\n");
    await(&reader, "ok\n");

    sdb_buffer script = {0};
    for (int i = 0; i < 1100; i++) sdb_buffer_printf(&script, "meta frame = %d\n", i);
    char part[80];
    snprintf(part, sizeof part, "warning: process %ld ", (long)reader.id);
    assert_contains(run_script(sdb_buffer_text(&script)).err, part);
    sdb_buffer_free(&script);
    snprintf(part, sizeof part, "\"oldest_reader_revision\":1,\"oldest_reader_process\":%ld",
             (long)reader.id);
    assert_contains(jsonl("stats"), part);
    finish(&reader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(watch_prints_nothing_until_the_next_commit),
        shell_test(watch_with_a_selector_is_a_live_query),
        shell_test(watch_flushes_in_every_mode),
        shell_test(watch_tells_of_a_restore_and_ends_with_its_reader),
        shell_test(log_lists_the_newest_first),
        shell_test(a_forgotten_snapshot_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
