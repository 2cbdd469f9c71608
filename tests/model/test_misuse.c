/* A caller's mistake gives a status, and leaves the transaction as it was. */
#include "tests/support/scene.h"

#include "tests/model/stage.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define assert_misuse(call) assert_status(call, SCN_MISUSE)

/* Tries every writing call on entity 1, and counts those that give another status. */
static int writes_without(scn_txn *t, scn_status expected) {
    scn_id id, one = 1;
    scn_mat4 matrix = {{0}};
    const scn_layout *layout = scn_layout_post_transform();
    const scn_status statuses[] = {
        scn_entity_create(t, SCN_SCENE, "A", &id),
        scn_entity_create_many(t, &one, NULL, 1, &id),
        scn_entity_set_name(t, one, "B"),
        scn_entity_set_enabled(t, one, false),
        scn_entity_set_static(t, one, true),
        scn_entity_set_key(t, one, NULL),
        scn_entity_attach(t, SCN_SHELF, &one, 1, NULL),
        scn_entity_detach(t, one),
        scn_entity_destroy_many(t, &one, 1, 0, NULL),
        scn_entity_destroy(t, one),
        scn_entity_destroy_tree(t, one),
        scn_entity_set_local_matrix(t, one, &matrix),
        scn_tag_add(t, "a", &one, 1),
        scn_tag_add_keyed(t, one, "a", &id),
        scn_tag_remove_keyed(t, one, 1),
        scn_tag_remove(t, one, "a", SCN_TAG_FAMILY),
        scn_tag_remove_except(t, one, NULL, 0, SCN_TAG_FAMILY),
        scn_group_link(t, one, &one, 1),
        scn_group_unlink(t, one, one),
        scn_prefab_create(t, one, SCN_SHELF, NULL, &id),
        scn_prefab_instantiate(t, one, SCN_SCENE, 1, NULL),
        scn_component_define(t, layout),
        scn_component_set(t, layout, &one, 1, &matrix),
        scn_component_add(t, one, &(scn_component_value){layout}, 1, NULL),
        scn_component_remove(t, one, "Transform"),
        scn_field_set(t, one, "Transform", NULL, 0),
        scn_schema_define(t, &(scn_component_info){"A"}),
        scn_schema_rename_field(t, "A", "b", "c"),
        scn_schema_drop_field(t, "A", "b"),
        scn_meta_set(t, "a", &INT(1)),
        scn_user_version_set(t, 1),
        scn_savepoint_begin(t, &id),
    };
    int others = 0;
    for (size_t i = 0; i < COUNT_OF(statuses); i++) others += statuses[i] != expected;
    return others;
}

TEST(a_null_handle_is_refused_and_may_be_ended) {
    scn_txn *other;
    assert_int_equal(writes_without(NULL, SCN_MISUSE), 0);
    assert_misuse(scn_entity_is_alive(NULL, 1, &(bool){0}));
    assert_misuse(scn_txn_begin_read(NULL, &other, NULL));
    assert_misuse(scn_txn_begin_write(NULL, NULL, &other, NULL));
    assert_misuse(scn_txn_commit(NULL, NULL, NULL));
    assert_misuse(scn_walk_next(NULL, &(scn_id){0}));
    assert_non_null(scn_txn_error(NULL));
    assert_ok(scn_txn_abort(NULL));
    scn_db_close(NULL);
    scn_walk_close(NULL);
    scn_layout_destroy(NULL);
}

TEST(a_null_input_is_refused) {
    scn_id id = make(SCN_SCENE, "A"), out;
    scn_db *other;
    scn_mat4 matrix;
    bool flag;
    const scn_layout *layout = scn_layout_post_transform();
    assert_misuse(scn_db_open(NULL, NULL, &other, NULL));
    assert_misuse(scn_db_create(NULL, NULL, &other, NULL));
    assert_misuse(scn_layout_create(NULL, &(scn_layout *){NULL}, NULL));
    assert_misuse(scn_entity_create_many(txn, NULL, NULL, 1, &out));
    assert_misuse(scn_entity_find_key(txn, NULL, &out));
    assert_misuse(scn_entity_attach(txn, SCN_SCENE, NULL, 1, NULL));
    assert_misuse(scn_entity_destroy_many(txn, NULL, 1, 0, NULL));
    assert_misuse(scn_entity_find(txn, NULL, &out));
    assert_misuse(scn_entity_find_child(txn, id, NULL, &out));
    assert_misuse(scn_entity_find_relative(txn, id, NULL, &out));
    assert_misuse(scn_entity_set_local_matrix(txn, id, NULL));
    assert_misuse(scn_tag_add(txn, NULL, &id, 1));
    assert_misuse(scn_tag_add(txn, "a", NULL, 1));
    assert_misuse(scn_tag_add_keyed(txn, id, NULL, &out));
    assert_misuse(scn_tag_remove(txn, id, NULL, SCN_TAG_FAMILY));
    assert_misuse(scn_tag_remove_except(txn, id, NAMES(NULL), SCN_TAG_FAMILY));
    assert_misuse(scn_tag_has(txn, id, NULL, SCN_TAG_FAMILY, &flag));
    assert_misuse(scn_tag_has_all(txn, id, NULL, 1, SCN_TAG_FAMILY, &flag));
    assert_misuse(scn_tag_has_any(txn, id, NAMES(NULL), SCN_TAG_FAMILY, &flag));
    assert_misuse(scn_group_link(txn, id, NULL, 1));
    assert_misuse(scn_component_define(txn, NULL));
    assert_misuse(scn_component_get(txn, NULL, &id, 1, &matrix, NULL));
    assert_misuse(scn_component_get(txn, layout, NULL, 1, &matrix, NULL));
    assert_misuse(scn_component_set(txn, layout, &id, 1, NULL));
    assert_misuse(scn_component_add(txn, id, NULL, 1, NULL));
    assert_misuse(scn_component_add(txn, id, &(scn_component_value){NULL}, 1, NULL));
    assert_misuse(scn_component_remove(txn, id, NULL));
    assert_misuse(scn_component_has(txn, id, NULL, &flag));
    assert_misuse(scn_field_get(txn, id, "Transform", NULL, &(scn_value){0}));
    assert_misuse(scn_field_set(txn, id, "Transform", NULL, 1));
    assert_misuse(put(id, "Transform", NULL, INT(1)));
    assert_status(put(id, "Transform", "position", (scn_value){SCN_KIND_LIST, .size = 3}),
                  SCN_WRONG_TYPE);
    assert_misuse(scn_component_set(txn, LAYOUT("Sign", scn_slice, NULL, {"text", SCN_STRING}), &id,
                                    1, &(scn_slice){NULL, 3}));
    assert_misuse(scn_schema_define(txn, NULL));
    assert_misuse(scn_schema_define(txn, &(scn_component_info){"A", NULL, 1}));
    define("Gold", "n", SCN_I32, 0);
    assert_misuse(scn_schema_rename_field(txn, "Gold", "n", NULL));
    assert_misuse(scn_meta_set(txn, NULL, &INT(1)));
    assert_misuse(scn_meta_set(txn, "a", &(scn_value){SCN_KIND_STRING, .size = 3}));
    assert_string_equal(outline(SCN_SCENE), "A");
}

TEST(a_null_output_is_refused) {
    scn_id id = make(make(SCN_SCENE, "A"), "B");
    size_t count;
    assert_misuse(scn_db_open(db_path, NULL, NULL, NULL));
    assert_misuse(scn_txn_begin_read(db, NULL, NULL));
    assert_misuse(scn_txn_stats(txn, NULL));
    assert_misuse(scn_savepoint_begin(txn, NULL));
    assert_misuse(scn_user_version_get(txn, NULL));
    assert_misuse(scn_entity_is_alive(txn, id, NULL));
    assert_misuse(scn_entity_is_shelved(txn, id, NULL));
    assert_misuse(scn_entity_get_name(txn, id, NULL));
    assert_misuse(scn_entity_get_enabled(txn, id, NULL));
    assert_misuse(scn_entity_get_static(txn, id, NULL));
    assert_misuse(scn_entity_get_key(txn, id, NULL));
    assert_misuse(scn_entity_parent(txn, id, NULL));
    assert_misuse(scn_entity_index(txn, id, NULL));
    assert_misuse(scn_entity_children(txn, SCN_SCENE, 0, NULL, 1, &count));
    assert_misuse(scn_entity_is_ancestor(txn, id, id, NULL));
    assert_misuse(scn_entity_find(txn, "/A", NULL));
    assert_misuse(scn_entity_path(txn, id, NULL, 9, NULL));
    assert_misuse(scn_entity_locator(txn, id, NULL, 9, NULL));
    assert_misuse(scn_entity_world(txn, id, NULL));
    assert_misuse(scn_walk_open(txn, id, NULL, NULL));
    assert_misuse(scn_tag_has(txn, id, "a", SCN_TAG_FAMILY, NULL));
    assert_misuse(scn_tag_list(txn, id, NULL, 1, &count));
    assert_misuse(scn_tag_list_types(txn, "", NULL, 1, &count));
    assert_misuse(scn_group_members(txn, id, NULL, 1, &count));
    assert_misuse(scn_group_owners(txn, id, NULL, 1, &count));
    assert_misuse(scn_component_get(txn, scn_layout_transform(), &id, 1, NULL, NULL));
    assert_misuse(scn_component_list(txn, id, NULL, 1, &count));
    assert_misuse(scn_field_get(txn, id, "Transform", "scale", NULL));
    assert_misuse(scn_schema_list(txn, NULL, 1, &count));
    assert_misuse(scn_schema_get(txn, "Transform", NULL));
    assert_misuse(scn_schema_count(txn, "Transform", NULL));
    assert_misuse(scn_meta_get(txn, "a", NULL));
    assert_misuse(scn_meta_list(txn, NULL, 1, &count));
}

TEST(an_empty_list_may_be_null) {
    assert_ok(scn_entity_attach(txn, SCN_SCENE, NULL, 0, NULL));
    assert_ok(scn_entity_destroy_many(txn, NULL, 0, 0, NULL));
    assert_ok(scn_tag_add(txn, "a", NULL, 0));
    assert_ok(scn_component_set(txn, scn_layout_transform(), NULL, 0, NULL));
    assert_ok(scn_component_get(txn, scn_layout_transform(), NULL, 0, NULL, NULL));
    assert_int_equal(commit(), 0);
}

TEST(options_must_carry_their_size_and_known_flags) {
    scn_id id = make(SCN_SCENE, "A");
    assert_refused(scn_entity_attach(txn, SCN_SHELF, &id, 1, &(scn_attach_options){0}), SCN_MISUSE,
                   "struct_size");
    assert_int_not_equal(scn_entity_destroy_many(txn, &id, 1, 1 << 20, NULL), SCN_OK);
    assert_string_equal(outline(SCN_SCENE), "A");
}

TEST(a_read_transaction_refuses_writes) {
    make(SCN_SCENE, "A");
    commit();
    assert_ok(scn_txn_begin_read(db, &txn, NULL));
    assert_int_equal(writes_without(txn, SCN_READ_ONLY), 0);
    assert_string_equal(outline(SCN_SCENE), "A");
}

TEST(a_read_only_database_refuses_a_writer) {
    scene_require_file();
    commit();
    scn_db_close(db);
    assert_ok(scn_db_open(db_path, &(scn_db_options){sizeof(scn_db_options), true}, &db, NULL));
    assert_true(scn_db_is_read_only(db));
    assert_status(scn_txn_begin_write(db, NULL, &txn, NULL), SCN_READ_ONLY);
}

TEST(a_second_writer_on_one_thread_is_refused_not_hung) {
    scene_require_file();
    scn_db *again;
    scn_txn *second;
    assert_misuse(scn_txn_begin_write(db, NULL, &second, NULL));
    assert_ok(scn_db_open(db_path, NULL, &again, NULL));
    assert_misuse(scn_txn_begin_write(again, NULL, &second, NULL));
    scn_db_close(again);
}

TEST(handles_may_end_in_any_order) {
    scene_require_file();
    plant(SCN_SCENE, "A");
    scn_walk *walk;
    assert_ok(scn_walk_open(txn, SCN_SCENE, NULL, &walk));
    scn_db_close(db);
    db = NULL;
    plant(SCN_SCENE, "B");
    scn_txn *ended = txn; /* the walk keeps its memory */
    commit();
    assert_misuse(scn_walk_next(walk, &(scn_id){0}));
    assert_int_equal(writes_without(ended, SCN_MISUSE), 0);
    scn_walk_close(walk);
    reopen();
    assert_string_equal(outline(SCN_SCENE), "A B");
}

static void *intrude(void *out_mistakes) {
    scn_txn *second;
    scn_write_options impatient = {sizeof impatient, SCN_NO_WAIT};
    *(int *)out_mistakes = writes_without(txn, SCN_MISUSE) +
                           (scn_txn_commit(txn, NULL, NULL) != SCN_MISUSE) +
                           (scn_txn_begin_write(db, &impatient, &second, NULL) != SCN_BUSY);
    return NULL;
}

static void *finalize(void *out_mistakes) {
    *(int *)out_mistakes = scn_txn_abort(txn) != SCN_OK;
    return NULL;
}

static int on_another_thread(void *(*run)(void *out_mistakes)) {
    pthread_t thread;
    int mistakes = -1;
    assert_int_equal(pthread_create(&thread, NULL, run, &mistakes), 0);
    pthread_join(thread, NULL);
    return mistakes;
}

TEST(another_thread_may_only_abort_a_write_transaction) {
    make(SCN_SCENE, "A");
    assert_int_equal(on_another_thread(intrude), 0);
    commit();
    begin();
    make(SCN_SCENE, "B");
    assert_int_equal(on_another_thread(finalize), 0);
    begin();
    assert_string_equal(outline(SCN_SCENE), "A");
}

TEST(a_forked_child_cannot_touch_inherited_handles) {
    make(SCN_SCENE, "A");
    pid_t pid = fork();
    if (pid == 0) {
        scn_txn *reader;
        int mistakes =
            writes_without(txn, SCN_MISUSE) + (scn_txn_begin_read(db, &reader, NULL) != SCN_MISUSE);
        scn_txn_abort(txn);
        scn_db_close(db);
        _exit(mistakes);
    }
    int outcome;
    assert_int_equal(waitpid(pid, &outcome, 0), pid);
    assert_int_equal(outcome, 0);
    reopen();
    assert_string_equal(outline(SCN_SCENE), "A");
}

TEST(what_only_a_later_release_knows_is_refused) {
    scn_id id = make(SCN_SCENE, "A");
    struct {
        scn_walk_options known;
        uint64_t later;
    } options = {{.struct_size = sizeof options}};
    scn_walk *walk;
    assert_ok(scn_walk_open(txn, id, &options.known, &walk));
    scn_walk_close(walk);
    options.later = 1;
    assert_refused(scn_walk_open(txn, id, &options.known, &walk), SCN_UNSUPPORTED, "newer");
    options.later = 0;
    options.known.kind = 9;
    assert_refused(scn_walk_open(txn, id, &options.known, &walk), SCN_INVALID, "no walk of kind 9");
    assert_refused(scn_tag_has(txn, id, "a", 9, &(bool){0}), SCN_INVALID, "no tag match");
}

TEST(metadata_that_could_not_be_read_back_is_refused) {
    scn_value endless = {SCN_KIND_LIST, .data = &endless, .size = 1};
    assert_refused(scn_meta_set(txn, "a", &endless), SCN_LIMIT, "lists nest");
    assert_refused(scn_meta_set(txn, "a", &TEXT("\xFF")), SCN_INVALID, "not UTF-8");
    assert_refused(scn_meta_set(txn, "a", &ENTITY(5)), SCN_OUT_OF_RANGE, "never existed: @5");
    assert_status(scn_meta_get(txn, "a", &(scn_value){0}), SCN_NOT_FOUND);
}

TEST(members_that_overlap_are_refused) {
    const scn_field fields[] = {{"a", SCN_I64, 0, 0}, {"b", SCN_I32, 0, 4}};
    scn_layout_desc desc = {sizeof desc, "Union", 8, fields, COUNT_OF(fields)};
    scn_layout *layout;
    scn_error error;
    assert_status(scn_layout_create(&desc, &layout, &error), SCN_INVALID);
    assert_contains(error.message, "Union.b overlaps a");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(a_null_handle_is_refused_and_may_be_ended),
        STAGED(a_null_input_is_refused),
        STAGED(a_null_output_is_refused),
        STAGED(an_empty_list_may_be_null),
        STAGED(options_must_carry_their_size_and_known_flags),
        STAGED(a_read_transaction_refuses_writes),
        STAGED(a_read_only_database_refuses_a_writer),
        STAGED(a_second_writer_on_one_thread_is_refused_not_hung),
        STAGED(handles_may_end_in_any_order),
        STAGED(another_thread_may_only_abort_a_write_transaction),
        STAGED(a_forked_child_cannot_touch_inherited_handles),
        STAGED(what_only_a_later_release_knows_is_refused),
        STAGED(metadata_that_could_not_be_read_back_is_refused),
        STAGED(members_that_overlap_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
