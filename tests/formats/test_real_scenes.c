/* Scenes from real projects, each against the FILE.expected.json beside it. They are not part of
 * the repository, so this test is skipped where they are absent. */
#include "fixture.h"

#include "db/entities/hierarchy.h"
#include "db/formats/input/json.h"

static const char folder[] = SOURCE_DIR "/../shared/scenes";
static const char suffix[] = ".expected.json";

static void check_tags(fixture *fx, scn_id id, const sdb_json *expected) {
    scn_tag_instance tags[16];
    size_t count = 0;
    OK(scn_tag_list(fx->txn, id, tags, COUNT_OF(tags), &count));
    assert_int_equal(count, expected->size);
    for (size_t at = 0; at < count; at++) assert_string_equal(tags[at].tag, expected[1 + at].text);
}

static void check_node(fixture *fx, const sdb_descent *descent, const sdb_json *node) {
    const sdb_json *names = sdb_json_get(node, "names"), *position = sdb_json_get(node, "world");
    const sdb_json *active = sdb_json_get(node, "active");
    bool enabled = false;
    scn_key key;
    assert_string_equal(sdb_name(fx->txn, descent->id), names[names->size].text);
    assert_int_equal(descent->depth + 1, names->size);
    check_tags(fx, descent->id, sdb_json_get(node, "tags"));
    OK(scn_entity_get_enabled(fx->txn, descent->id, &enabled));
    assert_int_equal(enabled, !active || !strcmp(active->text, "true"));
    OK(scn_entity_get_key(fx->txn, descent->id, &key));
    if (!position) return;
    double at[3];
    scn_mat4 world;
    for (size_t axis = 0; axis < 3; axis++)
        assert_true(sdb_json_real(position + 1 + axis, &at[axis]));
    OK(scn_entity_world(fx->txn, descent->id, &world));
    if (!is_at(&world, at[0], at[1], at[2]))
        fail_msg("%s is at %g, %g, %g, not %g, %g, %g", sdb_label_of(fx->txn, descent->id).text,
                 world.m[12], world.m[13], world.m[14], at[0], at[1], at[2]);
}

static void check_nodes(fixture *fx, const char *path) {
    sdb_buffer name = {0};
    sdb_json_tree tree = {0};
    size_t size = 0;
    sdb_buffer_printf(&name, "%s%s", path, suffix);
    char *text = read_file(sdb_buffer_text(&name), &size);
    assert_ok(sdb_json_parse((sdb_bytes){text, size}, &tree, NULL));
    const sdb_json *nodes = sdb_json_get(sdb_json_tree_root(&tree), "nodes");
    sdb_descent descent = sdb_descent_begin(fx->txn, SCN_SCENE);
    SDB_EACH_MEMBER(node, nodes) {
        assert_true(sdb_descent_next(&descent));
        check_node(fx, &descent, node);
    }
    assert_false(sdb_descent_next(&descent));
    sdb_descent_end(&descent);
    sdb_json_tree_free(&tree);
    sdb_buffer_free(&name);
    free(text);
}

static void check_round_trips(fixture *fx) {
    fixture *copy = fixture_open();
    const char *dump = export_text(fx, "real.jsonl", NULL);
    import_file(copy, scratch_path("real.jsonl"));
    assert_true(!strcmp(dump, export_text(copy, "again.jsonl", NULL)));
    fixture_close(copy);

    copy = fixture_open();
    export_text(fx, "real.gltf", NULL);
    import_file(copy, scratch_path("real.gltf"));
    assert_same_places(fx, copy);
    fixture_close(copy);
}

/* Only one scene has instances whose root its file cannot tell. */
static void check_warnings(fixture *fx, const char *path) {
    const char *warnings = sdb_buffer_text(&fx->warnings);
    if (!strstr(path, "tilt-brush/Main.unity")) {
        assert_string_equal(warnings, "");
        return;
    }
    assert_string_equal(
        warnings + strlen(path),
        ": line 11958: this file cannot tell which GameObject is the root of the prefab instance, "
        "so the instance takes no name, tag, layer or flags (2 such in the file)\n");
}

static void check_scene(void **state) {
    fixture *fx = fixture_open();
    import_file(fx, *state);
    check_warnings(fx, *state);
    check_nodes(fx, *state);
    check_round_trips(fx);
    fixture_close(fx);
}

static struct CMUnitTest tests[256];
static size_t test_count;

static void add_tests(void *parent, const sdb_folder_entry *entry) {
    if (*entry->name == '.') return;
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", (const char *)parent, entry->name);
    if (entry->is_folder) assert_ok(sdb_folder_search(path, "", true, add_tests, path, NULL));
    const char *end = strstr(path, suffix);
    if (!end) return;
    assert_true(test_count < COUNT_OF(tests));
    char *scene = strndup(path, (size_t)(end - path));
    tests[test_count++] =
        (struct CMUnitTest){scene + sizeof folder, check_scene, .initial_state = scene};
}

int main(void) {
    if (!sdb_path_exists(folder)) {
        printf("Skipped: there are no real scenes in %s\n", folder);
        return EXIT_SKIPPED;
    }
    assert_ok(sdb_folder_search(folder, "", true, add_tests, (void *)folder, NULL));
    if (!test_count) return EXIT_FAILURE;
    return _cmocka_run_group_tests("real scenes", tests, test_count, NULL, NULL);
}
