/* Imports and diffs of saves, and from bytes and functions. */
#include "fixture.h"

#include "db/entities/entity.h"
#include "scenedb/save.h"
#include "tests/support/folder.h"

static const uint8_t seal_key[SCN_SEAL_KEY_SIZE] = {1, 2, 3};

static const char *const dumps[] = {SEED("dump/everything.jsonl"), SEED("dump/nested.jsonl")};

static scn_source bytes_of(const char *path) {
    scn_source source = {sizeof source, .name = "the level"};
    source.data = read_file(path, &source.size);
    return source;
}

/* Gives the bytes of another source, a few at a time. */
static int64_t trickle(void *context, void *out, size_t capacity) {
    scn_source *rest = context;
    size_t size = rest->size < 7 ? rest->size : 7;
    if (size > capacity) size = capacity;
    memcpy(out, rest->data, size);
    rest->data = (const char *)rest->data + size;
    rest->size -= size;
    return (int64_t)size;
}

typedef enum way { BY_PATH, AS_BYTES, BY_FUNCTION, WAYS } way;

/* The dump of a database that the file is imported into twice, and that it has no differences from
 * in between. The caller frees it. */
static char *import_twice(const char *path, const uint8_t *key, way how) {
    fixture *fx = fixture_open();
    scn_source bytes = bytes_of(path), rest = bytes;
    scn_source sources[WAYS] = {
        {sizeof bytes, path}, bytes, {sizeof bytes, .read = trickle, .context = &rest}};
    scn_source *source = &sources[how];
    source->seal_key = key;
    OK(scn_file_import_from(fx->txn, source, NULL, NULL));

    scn_diff *diff;
    const scn_difference *difference;
    rest = bytes;
    OK(scn_diff_open_from(fx->txn, source, NULL, &diff));
    assert_status(scn_diff_next(diff, &difference), SCN_DONE);
    scn_diff_close(diff);

    scn_import_options options = {sizeof options, scene_entity(fx->txn, SCN_SCENE, "Zone"), "zone",
                                  "2/"};
    rest = bytes;
    OK(scn_file_import_from(fx->txn, source, &options, NULL));
    assert_null(strstr(sdb_buffer_text(&fx->warnings), "no key"));
    char *dump = strdup(export_text(fx, "twice.jsonl", NULL));
    free((void *)bytes.data);
    fixture_close(fx);
    return dump;
}

static void assert_imports_as(const char *path, const uint8_t *key, const char *expected) {
    for (way how = 0; how < WAYS; how++) {
        char *dump = import_twice(path, key, how);
        assert_string_equal(dump, expected);
        free(dump);
    }
}

static void a_save_of_any_kind_from_any_source_gives_what_its_dump_does(void **state) {
    (void)state;
    for (size_t at = 0; at < COUNT_OF(dumps); at++) {
        fixture *fx = fixture_open();
        import_file(fx, dumps[at]);
        char *expected = import_twice(dumps[at], NULL, BY_PATH);
        assert_imports_as(dumps[at], NULL, expected);
        assert_imports_as(save_as(fx, (scn_target){0}), NULL, expected);
        if (WITH_PACKED)
            assert_imports_as(save_as(fx, (scn_target){.packed = true}), NULL, expected);
        if (WITH_SEALED)
            assert_imports_as(save_as(fx, (scn_target){.seal_key = seal_key}), seal_key, expected);
        free(expected);
        fixture_close(fx);
    }
}

static void source_files_come_from_any_source_too(void **state) {
    static const char *const paths[] = {SEED("gltf/level.gltf"), SEED("unity/level.unity"),
                                        CASE("array-a.tscn")};
    (void)state;
    for (size_t at = 0; at < COUNT_OF(paths); at++) {
        char *expected = import_twice(paths[at], NULL, BY_PATH);
        assert_imports_as(paths[at], NULL, expected);
        free(expected);
    }
}

FIXTURE_TEST(a_database_imports_its_own_file_with_references_remapped_at_any_depth) {
    import_file(fx, SEED("dump/nested.jsonl"));
    OK(scn_group_link(fx->txn, 1, (scn_id[]){2, 3}, 2));
    scene_commit(fx->txn);
    fx->txn = scene_write(fx->db);
    scn_import_options options = {sizeof options, scene_entity(fx->txn, SCN_SCENE, "Z"), "z"};
    scn_import_report report = {sizeof report};
    OK(scn_file_import(fx->txn, scn_db_path(fx->db), &options, &report));
    assert_string_equal(scn_format_name(report.format), "save");
    assert_int_equal(report.entities, 3);
    assert_int_equal(report.roots, 1);
    assert_string_equal(outline(fx), "Player(Smith),Z(Player#z(Smith#z))");
    assert_contains(field_text(fx, "/Z/Player", "Bag", "items"), "count: 1, maker: @7 }");
    assert_contains(field_text(fx, "/Z/Player", "Bag", "quests"), "count: 5, maker: @8 }");
    assert_contains(field_text(fx, "/Z/Player", "Bag", "extra"), "@7: x'00ff'");
    assert_string_equal(field_text(fx, "/Z/Player/Smith", "Mind", "threat"),
                        "{ @6: 0.25, @8: 4.0 }");
    assert_contains(export_text(fx, "groups.jsonl", NULL), "{'group':[1,2,3]}\n{'group':[6,7,8]}");
}

FIXTURE_TEST(a_save_with_few_entities_takes_few_ids) {
    fixture *level = fixture_open();
    import_file(level,
                quoted_file("sparse.jsonl", "{'scenedb':'dump','version':1,"
                                            "'last_id':1000000}\n{'id':999999}\n{'end':true}"));
    scene_entity(fx->txn, SCN_SCENE, "First");
    import_file(fx, save_as(level, (scn_target){0}));
    assert_int_equal(scene_entity(fx->txn, SCN_SCENE, "Last"), 66);
    fixture_close(level);
}

FIXTURE_TEST(a_prefix_turns_every_key_into_text) {
    const char *path = quoted_file("keys.jsonl", "{'scenedb':'dump','version':1,'last_id':2}\n"
                                                 "{'id':1,'name':'A','key':'door'}\n"
                                                 "{'id':2,'name':'B','key':-7}\n{'end':true}");
    scn_import_options options = {sizeof options, .key_prefix = "east/"};
    OK(scn_file_import(fx->txn, path, &options, NULL));
    assert_string_equal(key_text(fx, "/A"), "east/door");
    assert_string_equal(key_text(fx, "/B"), "east/-7");
    OK(scn_file_import(fx->txn, SEED("gltf/level.gltf"), &options, NULL));
    assert_contains(export_text(fx, "prefixed.jsonl", NULL), "'key':'east/gltf:0'");

    scn_id id;
    options.key_prefix = "";
    OK(scn_file_import(fx->txn, path, &options, NULL));
    OK(scn_entity_find_key(fx->txn, &(scn_key){.number = -7}, &id));
    options.key_prefix = "\xFF";
    assert_status(scn_file_import(fx->txn, path, &options, NULL), SCN_INVALID);

    char longest[SCN_MAX_ENTITY_NAME + 1] = "";
    OK(scn_entity_set_key(fx->txn, id, &(scn_key){memset(longest, 'k', SCN_MAX_ENTITY_NAME)}));
    options.key_prefix = "x";
    path = save_as(fx, (scn_target){0}); /* Replaces fx->txn, so it comes before the call. */
    assert_status(scn_file_import(fx->txn, path, &options, NULL), SCN_LIMIT);
    assert_contains(scn_txn_error(fx->txn)->message, ".save: with its prefix, a key is over");
}

static scn_status import_and_diff(fixture *fx, scn_source source) {
    scn_diff *diff;
    source.struct_size = sizeof source;
    scn_status status = scn_diff_open_from(fx->txn, &source, NULL, &diff);
    scn_diff_close(diff);
    assert_status(scn_file_import_from(fx->txn, &source, NULL, NULL), status);
    return status;
}

FIXTURE_TEST(a_key_refuses_what_is_not_sealed) {
    if (!WITH_SEALED) return;
    const char *unsealed[] = {dumps[0], SEED("gltf/level.gltf"), save_as(fx, (scn_target){0}),
                              save_as(fx, (scn_target){.packed = true})};
    const char *sealed = save_as(fx, (scn_target){.seal_key = seal_key});
    for (size_t at = 0; at < COUNT_OF(unsealed); at++) {
        scn_source source = {.path = unsealed[at], .seal_key = seal_key};
        assert_status(import_and_diff(fx, source), SCN_NOT_SEALED);
        source.allow_unsealed = true;
        assert_ok(import_and_diff(fx, source));
    }
    static const uint8_t other_key[SCN_SEAL_KEY_SIZE] = {4};
    assert_status(import_and_diff(fx, (scn_source){.path = sealed}), SCN_KEY_NEEDED);
    assert_status(import_and_diff(fx, (scn_source){.path = sealed, .seal_key = other_key}),
                  SCN_WRONG_KEY);
    scn_format format;
    OK(scn_file_format(fx->txn, sealed, &format));
    assert_int_equal(format, SCN_FORMAT_SAVE);
    assert_status(
        scn_file_export(fx->txn, sealed,
                        &(scn_export_options){sizeof(scn_export_options), SCN_FORMAT_DUMP}, NULL),
        SCN_EXISTS);
}

FIXTURE_TEST(faults_name_the_source_and_change_nothing) {
    assert_status(import_and_diff(fx, (scn_source){0}), SCN_MISUSE);
    assert_status(import_and_diff(fx, (scn_source){.data = "{", .size = 1}), SCN_BAD_INPUT);
    assert_contains(scn_txn_error(fx->txn)->message, "the input: line 1: the JSON ends early");
    scn_source rest = {.data = "{\"asset\":{}}", .size = 12};
    scn_source limited = {sizeof limited, .read = trickle, .context = &rest, .max_size = 11};
    assert_status(scn_file_import_from(fx->txn, &limited, NULL, NULL), SCN_LIMIT);

    import_file(fx, dumps[1]);
    scn_source cut = bytes_of(save_as(fx, (scn_target){.packed = WITH_PACKED}));
    cut.size -= 100;
    assert_status(import_and_diff(fx, cut), SCN_DAMAGED);
    assert_contains(scn_txn_error(fx->txn)->message, "the level");
    assert_string_equal(outline(fx), "Player(Smith)");
    free((void *)cut.data);
}

FIXTURE_TEST(a_save_with_good_checksums_and_a_bad_scene_is_refused) {
    scn_db *crafted = scene_create();
    scn_txn *txn = scene_write(crafted);
    scn_id gone = scene_entity(txn, SCN_SCENE, "Gone");
    assert_ok(scn_entity_destroy(txn, gone));
    sdb_flag_put(txn, SDB_SET_STATIC, gone, true);
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    const char *path = fresh_path(".save");
    assert_ok(scn_db_save(crafted, path, NULL, NULL, NULL));
    scn_db_close(crafted);
    assert_status(scn_file_import(fx->txn, path, NULL, NULL), SCN_DAMAGED);
    assert_contains(scn_txn_error(fx->txn)->message, strrchr(path, '/'));
    assert_int_equal(scene_entity(fx->txn, SCN_SCENE, "Usable"), 1);
}

FIXTURE_TEST(bytes_may_be_borrowed_from_the_transaction) {
    sdb_buffer text = {0};
    sdb_buffer_append_text(&text, "{\"scenedb\":\"dump\",\"version\":1,\"last_id\":20000}\n");
    for (int id = 1; id <= 20000; id++) sdb_buffer_printf(&text, "{\"id\":%d}\n", id);
    sdb_buffer_append_text(&text, "{\"meta\":\"level\",\"value\":1}\n{\"end\":true}\n");
    scn_value level = {SCN_KIND_BYTES, .data = text.data, .size = text.size};
    OK(scn_meta_set(fx->txn, "level", &level));
    sdb_buffer_free(&text);
    OK(scn_meta_get(fx->txn, "level", &level));
    scn_source source = {sizeof source, .data = level.data, .size = level.size};
    scn_import_report report = {sizeof report};
    OK(scn_file_import_from(fx->txn, &source, NULL, &report));
    assert_int_equal(report.entities, 20000);
}

FIXTURE_TEST(a_godot_scene_in_memory_reads_no_file) {
    quoted_file("orc.tscn", "[gd_scene]\n[node name='Orc' type='Node3D']\n");
    const char *path = quoted_file("camp.tscn", "[gd_scene]\n[ext_resource path='orc.tscn' id=1]\n"
                                                "[node name='Camp' instance=ExtResource(1)]\n");
    scn_source source = bytes_of(path);
    source.name = path;
    OK(scn_file_import_from(fx->txn, &source, NULL, NULL));
    assert_warned(fx, "the sub-scene orc.tscn cannot be read from a scene that is not in a file");
    assert_string_equal(field_text(fx, "/Camp", "GodotNode", "placeholder"), "true");
    free((void *)source.data);
}

static bool find_no_file(void *folder, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    assert_int_equal(count_files(folder), 0);
    return false;
}

FIXTURE_TEST(a_diff_makes_no_file_and_both_can_be_cancelled) {
    import_file(fx, dumps[0]);
    const char *save = save_as(fx, (scn_target){0}), *folder = fresh_folder();
    setenv("TMPDIR", folder, 1);
    scn_txn_set_progress(fx->txn, &(scn_progress){find_no_file, (void *)folder});
    assert_status(import_and_diff(fx, (scn_source){.path = dumps[0]}), SCN_CANCELLED);
    assert_status(import_and_diff(fx, (scn_source){.path = save}), SCN_CANCELLED);
    scn_txn_set_progress(fx->txn, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_of_any_kind_from_any_source_gives_what_its_dump_does),
        cmocka_unit_test(source_files_come_from_any_source_too),
        cmocka_unit_test(a_database_imports_its_own_file_with_references_remapped_at_any_depth),
        cmocka_unit_test(a_save_with_few_entities_takes_few_ids),
        cmocka_unit_test(a_prefix_turns_every_key_into_text),
        cmocka_unit_test(a_key_refuses_what_is_not_sealed),
        cmocka_unit_test(faults_name_the_source_and_change_nothing),
        cmocka_unit_test(a_save_with_good_checksums_and_a_bad_scene_is_refused),
        cmocka_unit_test(bytes_may_be_borrowed_from_the_transaction),
        cmocka_unit_test(a_godot_scene_in_memory_reads_no_file),
        cmocka_unit_test(a_diff_makes_no_file_and_both_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
