/* Databases in memory, packed and sealed saves, compacting and salvage. */
#include "tests/shell/program.h"
#include "tests/support/folder.h"

#define KEY_START "00112233445566778899aabbccddeeff"
#define KEY_END "0123456789abcdef0123456789abcdef"
#define keyed(...) run("--key-file", "key", __VA_ARGS__)

static void expect_failure(result done, int status, const char *message) {
    assert_contains(done.err, message);
    assert_int_equal(done.status, status);
}

/* The command that the hint ends with. */
static const char *hinted_command(result failed) {
    const char *hint = strstr(failed.err, "hint: ");
    assert_non_null(hint);
    assert_int_equal(count_of(failed.err, "scenedb "), 1);
    return strstr(hint, "scenedb ");
}

static void flip_bit(const char *path, size_t from_end) {
    size_t size;
    char *bytes = read_file(path, &size);
    bytes[size - from_end] ^= 1;
    write_file(path, bytes, size);
    free(bytes);
}

static void spoil_text(const char *path, const char *text) {
    size_t size;
    char *bytes = read_file(path, &size), *at = memmem(bytes, size, text, strlen(text));
    assert_non_null(at);
    flip_bit(path, size - (size_t)(at - bytes));
    free(bytes);
}

static void memory_leaves_nothing_on_disk(void **state) {
    (void)state;
    result done = run("--mode=jsonl", "--memory", "count //*", "create /A/B", "begin", "create /C",
                      "rollback", "count //*", "check");
    assert_string_equal(output_of(done), "{\"count\":0}\n{\"count\":2}\n{\"check\":\"ok\"}\n");
    assert_contains(output_of(run_line("echo 'create /Piped; tree' | scenedb --memory")), "Piped");
    assert_contains(output_of(run("--memory", "--mode=jsonl", "stats")), "{\"file\":null,");
    assert_contains(output_of(run("--memory", "stats")), "file = (in memory)\n");
    assert_contains(output_of(run("--memory", "create /Logged", "log")), "create /Logged");
    assert_contains(output_of(run("--memory", "create /Seen", "watch since 0")), "/Seen\n");
    expect_failure(run("--memory", "watch"), 1, "nothing else can commit");
    expect_failure(run("--memory", "--readonly", "ls"), 2, "cannot be --readonly");
    if (HAS_SQL)
        assert_contains(output_of(run("--memory", "create /Row", "sql SELECT name FROM entities")),
                        "Row");
    assert_int_equal(count_files("."), 0);

    output_of(run(":memory:", "create /OnDisk"));
    assert_contains(output_of(run(":memory:", "tree")), "OnDisk");
    expect_failure(run("--memory", ":memory:"), 1, "--memory takes no FILE");
}

static void every_reader_takes_a_packed_save(void **state) {
    (void)state;
    if (!WITH_PACKED) skip();
    build_level();
    const char *tree = people("save slot.save packed", "tree");
    assert_string_equal(output_of(run("slot.save", "tree")), tree);
    assert_string_equal(output_of(run("--memory", "restore slot.save", "tree")), tree);
    size_t size;
    free(read_file("slot.save", &size));
    char expected[64];
    snprintf(expected, sizeof expected, "/slot.save\",\"file_size\":%zu,", size);
    assert_contains(output_of(run("--mode=jsonl", "slot.save", "stats")), expected);
    assert_false(file_exists("slot.save-lock"));
    expect_failure(run(DB, "save my slot.save"), 1, "expected packed (quote a file name");

    expect_failure(run("--unpack-limit", "1K", "slot.save", "ls"), 3, "hint: --unpack-limit");
    expect_failure(run("--unpack-limit=100", DB, "restore slot.save"), 1, "limit of 100\n");
    expect_failure(run("--unpack-limit", "lots", DB), 2, "takes a size");
    output_of(run("--unpack-limit", "1.5MiB", "slot.save", "ls"));
    if (!HAS_FORMATS) return;
    assert_string_equal(output_of(run("--memory", "import slot.save", "tree")), tree);
    assert_string_equal(people("destroy //Chest", "diff slot.save"),
                        "destroyed /Level/Vault/Chest\n");
}

static void a_prefix_lets_a_level_load_twice(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    output_of(run("keep.scndb", "import \"" SOURCE_DIR "/examples/keep.gltf\""));
    assert_string_equal(jsonl("import keep.scndb prefix east/",
                              "import keep.scndb prefix 'to west/'",
                              "find //Troll select key() as key"),
                        "{\"key\":\"east/gltf:14\"}\n{\"key\":\"to west/gltf:14\"}\n");
}

static void a_write_to_a_packed_save_says_the_way_out(void **state) {
    (void)state;
    if (!WITH_PACKED) skip();
    build_level();
    people("save \"Ann's slot\" packed");
    expect_failure(run("Ann's slot", "begin", "create /New"), 1, "--memory 'restore");
    result refused = run("Ann's slot", "create /New");
    expect_failure(refused, 1, "read-only");
    write_text("advice", hinted_command(refused));
    output_of(run_line("eval \"$(sed 's,CHANGES,create /New,' advice)\""));
    assert_contains(output_of(run("Ann's slot", "ls")), "New");
    expect_failure(run("Ann's slot", "compact"), 1, "is a packed save");
}

static void only_save_replaces_a_packed_save(void **state) {
    (void)state;
    if (!WITH_SEALED) skip();
    static const char *const writers[] = {"export slot.svg", "mirror slot.svg", "map to slot.svg",
                                          ".once slot.svg; ls"};
    build_level();
    write_text("key", KEY_START KEY_END);
    for (int kind = 0; kind < 3; kind++) {
        output_of(kind ? keyed(DB, "save slot.svg packed") : run(DB, "save slot.svg packed"));
        if (kind == 2) flip_bit("slot.svg", 1);
        for (size_t i = 0; i < COUNT_OF(writers); i++)
            expect_failure(run(DB, writers[i]), 1, "slot.svg is a packed save");
    }
    people("save slot.svg");
    write_text("level.tscn", "[gd_scene format=3]\n");
    expect_failure(run(DB, "save level.tscn packed"), 1, "holds a scene");
    expect_failure(keyed(DB, "save key packed"), 1, "holds the key");
    assert_string_equal(contents_of("key"), KEY_START KEY_END);
}

static void a_key_seals_and_opens(void **state) {
    (void)state;
    if (!WITH_SEALED) skip();
    build_level();
    write_text("key", KEY_START KEY_END "\n");
    write_text("other", KEY_END KEY_START "\n");
    assert_contains(keyed(DB, "save sealed.save packed").err, "packed and sealed");
    assert_string_equal(output_of(keyed("sealed.save", "tree")), people("tree"));
    output_of(keyed("--memory", "restore sealed.save"));
    output_of(keyed("--memory", "salvage sealed.save"));
    if (HAS_FORMATS) output_of(keyed(DB, "diff sealed.save", "import sealed.save"));
    if (HAS_SQL) output_of(keyed("sealed.save", "sql SELECT * FROM entities"));
    assert_false(file_exists(".cache"));

    expect_failure(run("sealed.save", "ls"), 4, "hint: start scenedb with --key-file");
    expect_failure(run("--key-file=other", "sealed.save", "ls"), 4, "another key");
    expect_failure(run(DB, "restore sealed.save"), 1, "--key-file");
    flip_bit("sealed.save", 1);
    expect_failure(keyed("sealed.save", "ls"), 3,
                   "scenedb --key-file key rescued.scndb 'salvage sealed.save'\n");
}

static void a_key_refuses_unsealed_saves_but_not_scenes(void **state) {
    (void)state;
    if (!WITH_SEALED) skip();
    if (!HAS_FORMATS) skip();
    build_level();
    write_text("key", KEY_START KEY_END);
    people("save packed.save packed", "export dump.jsonl", "export scene.gltf");
    expect_failure(keyed(DB, "save plain.save"), 0,
                   "warning: this save is plain, so it is not sealed");
    static const char *const readers[] = {"restore", "diff", "import", "salvage"};
    for (size_t i = 0; i < 2 * COUNT_OF(readers); i++) {
        char command[40];
        snprintf(command, sizeof command, "%s %s.save", readers[i / 2], i % 2 ? "plain" : "packed");
        expect_failure(keyed("--memory", command), 1, "add --allow-unsealed");
        output_of(keyed("--allow-unsealed", "--memory", command));
    }
    expect_failure(keyed("packed.save", "ls"), 4, "is not sealed");
    output_of(keyed("--allow-unsealed", "packed.save", "ls"));
    output_of(keyed(DB, "diff dump.jsonl", "import dump.jsonl", "import scene.gltf"));
}

static void a_key_file_is_read_as_people_save_it(void **state) {
    (void)state;
    if (!WITH_SEALED) skip();
    write_text("key", KEY_START KEY_END);
    output_of(keyed("--memory", "create /A", "save slot packed"));
    static const char *const forms[] = {"sed 's/$/\\r\\n\\r\\n/' key", "tr a-f A-F <key",
                                        "fold -w 60 key", "printf '\\357\\273\\277  '; cat key",
                                        "(cat key; echo) | iconv -t UTF-16"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char line[200];
        snprintf(line, sizeof line, "(%s) >'my key' && scenedb --key-file='my key' slot ls",
                 forms[i]);
        output_of(run_line(line));
    }
    static const char *const faults[][2] = {{"", "and has 0;"},
                                            {KEY_START, "and has 32;"},
                                            {KEY_START KEY_END "00", "and has 66;"},
                                            {KEY_START "g" KEY_END, "byte 33 is not one"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_text("key", faults[i][0]);
        result done = keyed("slot", "ls");
        expect_failure(done, 2, faults[i][1]);
        assert_lacks(done.err, "aabbcc");
    }
    expect_failure(run("--key-file", "absent", "slot"), 2, "cannot read the key file absent");
    result done = run("--key-file", KEY_START KEY_END, "slot");
    expect_failure(done, 2, "not the key itself");
    assert_lacks(done.err, "aabbcc");
}

static void compact_says_how_much_it_shrank_the_file(void **state) {
    (void)state;
    people("create /Kept", "create /Crowd/Unit", "instantiate //Unit under /Crowd times 50000",
           "destroy tree /Crowd");
    expect_failure(run(DB, "begin", "compact"), 1, "commit or rollback first");
    process other = start_piped(WORDS(DB));
    type(&other, "ls\n");
    await(&other, "Kept");
    expect_failure(run("--timeout=0", DB, "compact"), 1, "process");
    type(&other, ".quit\n");
    finish(&other);

    size_t before, after;
    free(read_file(DB, &before));
    const char *rows = jsonl("cd /Kept", "compact", "pwd");
    free(read_file(DB, &after));
    assert_true(after < before / 4);
    char expected[120];
    snprintf(expected, sizeof expected,
             "{\"size_before\":%zu,\"size_after\":%zu}\n{\"id\":1,\"locator\":\"/Kept\"}\n", before,
             after);
    assert_string_equal(rows, expected);
    assert_contains(people("compact"), " KiB) → ");
    expect_failure(run("absent.scndb", "compact"), 3, "absent.scndb");
}

static void the_message_for_damage_can_be_pasted(void **state) {
    (void)state;
    build_level();
    people("meta note = 'Unmis' + 'takable'", "save \"Ann's slot.scndb\"");
    spoil_text("Ann's slot.scndb", "Unmistakable");
    size_t size, size_after;
    char *broken = read_file("Ann's slot.scndb", &size);
    result failures[] = {run("Ann's slot.scndb", "ls"), run("--trust", "Ann's slot.scndb", "check"),
                         run(DB, "restore \"Ann's slot.scndb\"")};
    for (size_t i = 1; i < COUNT_OF(failures); i++)
        assert_string_equal(hinted_command(failures[i]), hinted_command(failures[0]));
    result done = run_line(hinted_command(failures[0]));
    assert_contains(output_of(done), "│ lost  │ metadata │");
    assert_contains(done.err, "6 entities salvaged from Ann's slot.scndb\n");
    assert_string_equal(output_of(run("rescued.scndb", "tree", "check")), people("tree", "check"));
    assert_contains(run("Ann's slot.scndb", "ls").err, " rescued2.scndb ");

    assert_contains(output_of(run("--mode=csv", "--memory", "salvage \"Ann's slot.scndb\"")),
                    "state,what,subject,count,first,last\nlost,metadata,");
    char *after = read_file("Ann's slot.scndb", &size_after);
    assert_int_equal(size_after, size);
    assert_memory_equal(after, broken, size);
    free(broken);
    free(after);
}

static void salvage_leaves_nothing_when_it_fails(void **state) {
    (void)state;
    write_text("notes.save", "not a save");
    expect_failure(run("new.scndb", "salvage notes.save"), 1, "no record of a scene");
    expect_failure(run("new.scndb", "salvage absent"), 1, "absent");
    assert_int_equal(count_files("."), 1);

    build_level();
    people("save whole.scndb");
    expect_failure(run(DB, "salvage whole.scndb"), 1, "is not empty");
    result done = run("--mode=json", "new.scndb", "salvage whole.scndb");
    assert_string_equal(output_of(done), "[]\n");
    assert_contains(done.err, "nothing was lost");
    assert_false(file_exists("whole.scndb-lock"));
    assert_string_equal(output_of(run("--mode=jsonl", "--memory", "begin", "salvage whole.scndb",
                                      "rollback", "count //*")),
                        "{\"count\":0}\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(memory_leaves_nothing_on_disk),
        shell_test(every_reader_takes_a_packed_save),
        shell_test(a_prefix_lets_a_level_load_twice),
        shell_test(a_write_to_a_packed_save_says_the_way_out),
        shell_test(only_save_replaces_a_packed_save),
        shell_test(a_key_seals_and_opens),
        shell_test(a_key_refuses_unsealed_saves_but_not_scenes),
        shell_test(a_key_file_is_read_as_people_save_it),
        shell_test(compact_says_how_much_it_shrank_the_file),
        shell_test(the_message_for_damage_can_be_pasted),
        shell_test(salvage_leaves_nothing_when_it_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
