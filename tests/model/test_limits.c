/* Each limit is reached, and passing it gives a refusal that names it. The sizes that take seconds
 * are cut down under sanitizers. SCENEDB_ENTITIES=100000000 fills a file to the promised size. */
#include "db/scene/validate.h"
#include "tests/model/stage.h"

#include <pthread.h>

#ifdef __SANITIZE_ADDRESS__
enum { MILLION = 20000, TAG_TYPES = 5000 };
#else
enum { MILLION = 1000000, TAG_TYPES = 100000 };
#endif

static const char *numbered(const char *prefix, uint64_t number) {
    static char name[32];
    snprintf(name, sizeof name, "%s%llu", prefix, (unsigned long long)number);
    return name;
}

TEST(an_entity_name_or_key_has_up_to_4096_bytes) {
    const char *longest = repeated('n', 4096), *over = repeated('n', 4097);
    scn_id id = make(SCN_SCENE, longest), found;
    assert_ok(scn_entity_set_key(txn, id, &(scn_key){longest}));
    assert_refused(scn_entity_create(txn, SCN_SCENE, over, &found), SCN_LIMIT, "4096");
    assert_refused(scn_entity_set_name(txn, id, over), SCN_LIMIT, "4096");
    assert_refused(scn_entity_set_key(txn, id, &(scn_key){over}), SCN_LIMIT, "4096");
    assert_refused(scn_entity_set_name(txn, id, "\xed\xa0\x80"), SCN_INVALID, "UTF-8");
    reopen();
    assert_ok(scn_entity_find_child(txn, SCN_SCENE, longest, &found));
    assert_int_equal(found, id);
    assert_ok(scn_entity_find_key(txn, &(scn_key){longest}, &found));
    assert_int_equal(found, id);
}

TEST(other_names_have_up_to_255_bytes) {
    const char *longest = repeated('n', 255), *over = repeated('n', 256);
    scn_id id = make(SCN_SCENE, NULL);
    define(longest, longest, SCN_I8, 0);
    assert_ok(put(id, longest, longest, INT(1)));
    assert_ok(scn_tag_add(txn, longest, &id, 1));
    assert_ok(scn_meta_set(txn, longest, &INT(1)));
    assert_refused(scn_tag_add(txn, over, &id, 1), SCN_LIMIT, "255");
    assert_refused(scn_meta_set(txn, over, &INT(1)), SCN_LIMIT, "255");
    assert_refused(scn_schema_define(txn, &(scn_component_info){over}), SCN_LIMIT, "255");
    assert_refused(scn_schema_rename_field(txn, longest, longest, over), SCN_LIMIT, "255");
    reopen();
    assert_string_equal(tags_of(id), longest);
    assert_string_equal(field_of(id, longest, longest), "1");
}

TEST(a_component_has_up_to_256_fields) {
    static char names[257][8];
    static scn_field_info fields[257];
    for (unsigned i = 0; i < 257; i++) {
        snprintf(names[i], sizeof names[i], "f%u", i);
        fields[i] = (scn_field_info){names[i], i % 2 ? SCN_MAT4 : SCN_STRING};
    }
    assert_refused(scn_schema_define(txn, &(scn_component_info){"Wide", fields, 257}), SCN_LIMIT,
                   "256");
    assert_ok(scn_schema_define(txn, &(scn_component_info){"Wide", fields, 256}));
    assert_refused(scn_schema_define(txn, &(scn_component_info){"Wide", &fields[256], 1}),
                   SCN_LIMIT, "256");
    scn_id id = make(SCN_SCENE, NULL);
    assert_ok(put(id, "Wide", "f254", TEXT("last")));
    reopen();
    assert_string_equal(field_of(id, "Wide", "f254"), "\"last\"");
}

TEST(the_fixed_fields_of_a_component_have_up_to_1_mib) {
    define("Grid", "cells", SCN_U8, SCN_MAX_PLAIN_SIZE);
    assert_ok(scn_field_set(txn, make(SCN_SCENE, NULL), "Grid", NULL, 0));
    scn_field_info more = {"more", SCN_MAT4, SCN_LIST - 1};
    assert_status(scn_schema_define(txn, &(scn_component_info){"Grid", &more, 1}), SCN_LIMIT);
    reopen();
}

TEST(a_value_has_up_to_64_mib) {
    scn_id id = make(SCN_SCENE, NULL);
    char *bytes = repeated('v', SCN_MAX_VALUE_SIZE + 8);
    bytes[SCN_MAX_VALUE_SIZE - 1] = '$';
    define("Blob", "bytes", SCN_BYTES, 0);
    scn_value value = {SCN_KIND_BYTES, .data = bytes, .size = SCN_MAX_VALUE_SIZE + 1};
    assert_refused(put(id, "Blob", "bytes", value), SCN_LIMIT, "64 MiB");
    const scn_layout *list = LAYOUT("Blob", scn_slice, NULL, {"list", SCN_F64, SCN_LIST});
    assert_refused(scn_component_set(txn, list, &id, 1, &(scn_slice){bytes, value.size / 8 + 1}),
                   SCN_LIMIT, "64 MiB");
    assert_status(scn_component_set(txn, list, &id, 1, &(scn_slice){bytes, SIZE_MAX / 8 + 2}),
                  SCN_LIMIT);
    value.size--;
    assert_refused(scn_meta_set(txn, "thumbnail", &value), SCN_LIMIT, "16 MiB");
    assert_ok(put(id, "Blob", "bytes", value));
    reopen();
    assert_ok(scn_field_get(txn, id, "Blob", "bytes", &value));
    assert_true(value.size == SCN_MAX_VALUE_SIZE && memcmp(value.data, bytes, value.size) == 0);
}

TEST(a_statement_has_up_to_16_mib_and_nests_200_deep) {
    scn_query *query;
    scn_error error;
    char *text = repeated(' ', SCN_MAX_STATEMENT + 20);
    text[0] = '(';
    text[1] = '.';
    text[SCN_MAX_STATEMENT + 10] = ')';
    assert_status(scn_query_prepare(text, &query, NULL, &error), SCN_LIMIT);
    assert_contains(error.message, "16 MiB");
    sprintf(text, "%s.%s", repeated('(', 200), repeated(')', 200));
    assert_ok(scn_query_prepare(text, &query, NULL, &error));
    scn_query_destroy(query);
    sprintf(text, "%s.%s", repeated('(', 257), repeated(')', 257));
    assert_status(scn_query_prepare(text, &query, NULL, &error), SCN_LIMIT);
    assert_contains(error.message, "256");
}

TEST(a_file_holds_10000_component_types) {
    for (uint64_t i = 0; i < 10000; i++) define(numbered("C", i), "n", SCN_I32, 0);
    scn_id id = make(SCN_SCENE, NULL);
    assert_ok(put(id, "C9999", "n", INT(7)));
    reopen();
    const char *name;
    size_t count;
    assert_ok(scn_component_list(txn, id, &name, 1, &count));
    assert_int_equal(count, 1);
    assert_string_equal(name, "C9999");
    assert_ok(scn_entity_destroy(txn, id));
}

/* SCENEDB_TAGS=1000000 tries the promised number. */
TEST(a_file_holds_as_many_tag_types_as_entities) {
    uint64_t types = setting("SCENEDB_TAGS", TAG_TYPES);
    scn_id first = make_many(SCN_SCENE, types, false);
    for (scn_id id = first; id < first + types; id++)
        assert_ok(scn_tag_add(txn, numbered("item.", id), &id, 1));
    reopen();
    assert_string_equal(tags_of(first + types / 2), numbered("item.", first + types / 2));
    size_t count;
    assert_ok(scn_tag_list_types(txn, "item.", NULL, 0, &count));
    assert_int_equal(count, types);
}

TEST(a_file_fills_over_many_commits) {
    enum { STEP = MILLION / 10 };
    static scn_id parents[STEP];
    uint64_t wanted = setting("SCENEDB_ENTITIES", 3 * STEP), made = 0;
    for (size_t i = 0; i < STEP; i++) parents[i] = i ? SCN_NEW((i - 1) / 20) : SCN_SCENE;
    for (scn_id first; made < wanted; made += STEP) {
        assert_ok(scn_entity_create_many(txn, parents, NULL, STEP, &first));
        commit();
        begin();
    }
    reopen();
    assert_int_equal(entity_count(), made);
}

TEST(too_many_copies_are_refused_at_once) {
    scn_id id = make(SCN_SCENE, NULL);
    make(id, NULL);
    assert_status(scn_prefab_instantiate(txn, id, SCN_SCENE, SIZE_MAX / 2 + 1, NULL), SCN_LIMIT);
    assert_status(scn_prefab_instantiate(txn, id, SCN_SCENE, (size_t)1 << 52, NULL), SCN_LIMIT);
    assert_int_equal(entity_count(), 2);
}

/* ---- A million deep and a million wide, on a small stack ---- */

typedef struct huge_tree {
    scn_id root, last;
    scn_status status;
    uint64_t most; /* entities, with the shelved ones counted twice */
} huge_tree;

static scn_status exercise(scn_txn *t, huge_tree *tree) {
    scn_id copy;
    size_t length;
    scn_stats stats = {sizeof stats};
    SDB_TRY(scn_entity_world(t, tree->last, &(scn_mat4){{0}}));
    SDB_TRY(scn_entity_locator(t, tree->last, NULL, 0, &length));
    SDB_TRY(scn_prefab_instantiate(t, tree->root, SCN_SCENE, 1, &copy));
    SDB_TRY(scn_entity_attach(t, SCN_SHELF, &tree->root, 1, NULL));
    SDB_TRY(sdb_validate(t));
    SDB_TRY(scn_txn_stats(t, &stats));
    tree->most = stats.entities + stats.shelved;
    SDB_TRY(scn_entity_destroy_tree(t, tree->root));
    return scn_entity_destroy_tree(t, copy);
}

/* cmocka cannot fail a test from another thread, so this only takes notes. */
static void *exercise_on_thread(void *context) {
    huge_tree *tree = context;
    scn_txn *t = NULL;
    tree->status = scn_txn_begin_write(db, NULL, &t, NULL);
    if (tree->status == SCN_OK) tree->status = exercise(t, tree);
    if (tree->status == SCN_OK)
        tree->status = scn_txn_commit(t, NULL, NULL);
    else
        scn_txn_abort(t);
    return NULL;
}

static void check_huge_tree(bool chain) {
    huge_tree tree = {make(SCN_SCENE, "Root")};
    tree.last = make_many(tree.root, MILLION, chain) + MILLION - 1;
    commit();
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, (size_t)256 << 10), 0);
    assert_int_equal(pthread_create(&thread, &attributes, exercise_on_thread, &tree), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_ok(tree.status);
    assert_int_equal(tree.most, 3 * (MILLION + 1));
    begin();
    assert_int_equal(entity_count(), 0);
}

TEST(a_deep_chain_is_copied_shelved_checked_and_destroyed) { check_huge_tree(true); }
TEST(a_wide_parent_is_copied_shelved_checked_and_destroyed) { check_huge_tree(false); }

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(an_entity_name_or_key_has_up_to_4096_bytes),
        STAGED(other_names_have_up_to_255_bytes),
        STAGED(a_component_has_up_to_256_fields),
        STAGED(the_fixed_fields_of_a_component_have_up_to_1_mib),
        STAGED(a_value_has_up_to_64_mib),
        STAGED(a_statement_has_up_to_16_mib_and_nests_200_deep),
        STAGED(a_file_holds_10000_component_types),
        STAGED(a_file_holds_as_many_tag_types_as_entities),
        STAGED(a_file_fills_over_many_commits),
        STAGED(too_many_copies_are_refused_at_once),
        STAGED(a_deep_chain_is_copied_shelved_checked_and_destroyed),
        STAGED(a_wide_parent_is_copied_shelved_checked_and_destroyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
