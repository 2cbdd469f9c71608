/* What each recorded operation does, with batches applied in the stage's transaction. */
#include "tests/batch/applying.h"

TEST(entities_are_named_by_id_key_or_placeholder) {
    plant(SCN_SCENE, "A K");
    assert_ok(scn_entity_set_key(txn, the('K'), &(scn_key){"K"}));
    scn_id b = create(the('A'), "B"), old = keyed("K"), fresh = keyed("N"), again = keyed("N");
    create(b, "C");
    create(old, "D");
    scn_batch_entity_attach(batch, fresh, IDS(b), NULL);
    assert_int_equal(scn_batch_count(batch), 10);
    assert_string_equal(outline(SCN_SCENE), "A K");
    assert_ok(apply());
    assert_string_equal(outline(SCN_SCENE), "A K(D) N(B(C))");
    assert_int_equal(resolved(b), find("/N/B"));
    assert_int_equal(resolved(old), the('K'));
    assert_int_equal(resolved(again), resolved(fresh));
    assert_int_equal(resolved(the('A')), the('A'));
}

TEST(the_hierarchy_flags_and_keys_are_recorded) {
    plant(SCN_SCENE, "A(B C) D(E) F(G)");
    scn_attach_options first = {sizeof first, .at_position = true};
    scn_batch_entity_attach(batch, the('A'), IDS(the('C')), &first);
    scn_batch_entity_detach(batch, the('B'));
    scn_batch_entity_destroy(batch, the('D'));
    scn_batch_entity_destroy_tree(batch, the('F'));
    scn_batch_entity_set_enabled(batch, the('A'), false);
    scn_batch_entity_set_static(batch, the('A'), true);
    scn_batch_entity_set_key(batch, the('A'), &(scn_key){.number = 5});
    scn_batch_entity_set_key(batch, the('A'), NULL);
    scn_batch_entity_set_key(batch, the('B'), &(scn_key){.number = 5});
    assert_ok(apply());
    assert_string_equal(outline(SCN_SCENE), "A(C) B E");
    assert_int_equal(result.destroyed, 3);
    bool enabled, is_static;
    scn_id holder;
    assert_ok(scn_entity_get_enabled(txn, the('A'), &enabled));
    assert_ok(scn_entity_get_static(txn, the('A'), &is_static));
    assert_ok(scn_entity_find_key(txn, &(scn_key){.number = 5}, &holder));
    assert_true(!enabled && is_static && holder == the('B'));
}

TEST(tags_groups_and_instances_are_recorded) {
    plant(SCN_SHELF, "P(Q)");
    scn_id copies[2], extra = create(SCN_SCENE, "X");
    scn_batch_prefab_instantiate(batch, the('P'), SCN_SCENE, 2, copies);
    for (const char *tag = "a\0b\0c\0"; *tag; tag += 2) scn_batch_tag_add(batch, tag, copies, 2);
    scn_batch_tag_remove(batch, copies[0], "a", SCN_TAG_EXACT);
    scn_batch_tag_remove_except(batch, copies[1], NAMES("a"), SCN_TAG_FAMILY);
    scn_batch_group_link(batch, copies[0], IDS(copies[1], extra));
    scn_batch_group_unlink(batch, copies[0], copies[1]);
    assert_ok(apply());
    assert_string_equal(outline(SCN_SCENE), "X P(Q) P(Q)");
    assert_string_equal(tags_of(resolved(copies[0])), "b c");
    assert_string_equal(tags_of(resolved(copies[1])), "a");
    assert_string_equal(group_of(resolved(copies[0])), "P X");
}

TEST(removing_what_is_not_there_is_no_failure) {
    plant(SCN_SCENE, "A B");
    assert_ok(put(the('A'), "Transform", "scale", INT(2)));
    for (int i = 0; i < 2; i++) scn_batch_component_remove(batch, the('A'), "Transform");
    scn_batch_tag_remove(batch, the('A'), "a", SCN_TAG_FAMILY);
    scn_batch_tag_remove_except(batch, the('A'), NULL, 0, SCN_TAG_FAMILY);
    scn_batch_group_unlink(batch, the('A'), the('B'));
    assert_ok(apply());
    assert_status(scn_component_remove(txn, the('A'), "Transform"), SCN_NOT_FOUND);
    scn_batch_component_remove(batch, 99, "Transform");
    assert_status(apply(), SCN_NOT_FOUND);
}

typedef struct quest {
    scn_id giver, stops[2];
    scn_slice title, lines, rivals;
} quest;

static const scn_field quest_fields[] = {
    SCN_FIELD(quest, giver, SCN_ENTITY),
    {"stops", SCN_ENTITY, 2, offsetof(quest, stops)},
    SCN_FIELD(quest, title, SCN_STRING),
    {"lines", SCN_STRING, SCN_LIST, offsetof(quest, lines)},
    {"rivals", SCN_ENTITY, SCN_LIST, offsetof(quest, rivals)},
};

TEST(structs_are_copied_deeply_and_their_placeholders_resolved) {
    scn_layout_desc desc = {sizeof desc, "Quest", sizeof(quest), quest_fields, 5};
    scn_layout *layout;
    assert_ok(scn_layout_create(&desc, &layout, NULL));
    scn_id old = make(SCN_SCENE, "Old"), a = create(SCN_SCENE, "A"), b = keyed("B");
    char title[] = "Rats", line[] = "Go";
    scn_slice lines[] = {{line, 2}, {NULL, 0}};
    scn_id rivals[] = {b, old, a};
    quest value = {b, {a, SCN_NO_ID}, {title, 4}, {lines, 2}, {rivals, 3}};
    assert_ok(scn_batch_component_set(batch, layout, &a, 1, &value));
    scn_layout_destroy(layout);
    title[0] = line[0] = '!';
    rivals[0] = lines[0].count = value.giver = 0;

    /* Applying leaves the placeholders in the batch for the next time. */
    scn_savepoint savepoint;
    assert_ok(scn_savepoint_begin(txn, &savepoint));
    assert_ok(scn_batch_apply(txn, batch, NULL));
    assert_ok(scn_savepoint_rollback(txn, savepoint));
    assert_ok(apply());
    assert_int_equal(resolved(a), 4);
    assert_string_equal(field_of(4, "Quest", "giver"), "@5");
    assert_string_equal(field_of(4, "Quest", "stops"), "[@4, null]");
    assert_string_equal(field_of(4, "Quest", "title"), "\"Rats\"");
    assert_string_equal(field_of(4, "Quest", "lines"), "[\"Go\", \"\"]");
    assert_string_equal(field_of(4, "Quest", "rivals"), "[@5, @1, @4]");
}

TEST(values_are_copied_deeply_and_their_placeholders_resolved) {
    scn_batch_component_define(
        batch, layout_of((scn_layout_desc){0, "Quest", sizeof(quest), quest_fields, 5}));
    scn_id a = create(SCN_SCENE, "A");
    char title[] = "Rats", name[] = "title";
    scn_value rivals[] = {ENTITY(a)};
    scn_named_value fields[] = {{name, TEXT(title)},
                                {"rivals", {SCN_KIND_LIST, .data = rivals, .size = 1}}};
    scn_batch_field_set(batch, a, "Quest", fields, 2);
    scn_batch_meta_set(batch, name, &TEXT(title));
    scn_batch_meta_set(batch, "player", &ENTITY(a));
    title[0] = name[0] = '!';
    rivals[0] = INT(0);
    assert_ok(apply());
    assert_string_equal(field_of(1, "Quest", "title"), "\"Rats\"");
    assert_string_equal(field_of(1, "Quest", "rivals"), "[@1]");
    scn_value value;
    assert_ok(scn_meta_get(txn, "title", &value));
    assert_string_equal(literal(value), "\"Rats\"");
    assert_ok(scn_meta_get(txn, "player", &value));
    assert_string_equal(literal(value), "@1");
}

TEST(a_failure_names_its_operation_and_changes_nothing) {
    plant(SCN_SCENE, "A");
    scn_id b = create(the('A'), "B"), id;
    scn_batch_entity_attach(batch, b, IDS(the('A')), NULL);
    assert_refused(apply(), SCN_CYCLE, "operation 1 of the batch (entity_attach)");
    assert_int_equal(result.failed_operation, 1);
    assert_status(scn_ticket_resolve(ticket, b, &id, NULL), SCN_CYCLE);
    assert_string_equal(outline(SCN_SCENE), "A");
}

TEST(missing_entities_are_skipped_on_request) {
    plant(SCN_SCENE, "A G B");
    assert_ok(scn_entity_destroy(txn, the('G')));
    const scn_layout *ref = LAYOUT("Ref", scn_id, NULL, {"to", SCN_ENTITY});
    scn_batch_entity_set_name(batch, the('G'), "Gone");
    assert_status(apply(), SCN_NOT_FOUND);

    start(true);
    scn_id lost = create(the('G'), "Lost"), kept = create(the('A'), "K");
    scn_batch_entity_attach(batch, lost, IDS(the('B')), NULL);
    scn_batch_component_set(batch, ref, IDS(the('G'), the('A'), the('B')),
                            (scn_id[]){1, kept, lost});
    assert_ok(apply());
    assert_int_equal(result.skipped, 3);
    assert_int_equal(resolved(lost), SCN_NO_ID);
    assert_string_equal(outline(SCN_SCENE), "A(K) B");
    assert_string_equal(field_of(the('A'), "Ref", "to"), "@4");
    assert_string_equal(field_of(the('B'), "Ref", "to"), "null");
}

TEST(only_untouched_matches_are_destroyed_and_last_of_all) {
    plant(SCN_SCENE, "A B C D E");
    plant(SCN_SHELF, "P(Q)");
    define("Ref", "to", SCN_ENTITY, 0);
    assert_ok(scn_entity_set_key(txn, the('A'), &(scn_key){.number = 1}));
    scn_batch_destroy_untouched(batch, "//* except /E", 0);
    scn_batch_key(batch, &(scn_key){.number = 1}, NULL);
    scn_batch_field_set(batch, the('B'), "Ref", &(scn_named_value){"to", ENTITY(the('D'))}, 1);
    scn_batch_prefab_instantiate(batch, the('P'), the('C'), 1, NULL);
    assert_ok(apply());
    assert_string_equal(outline(SCN_SCENE), "A B C(P(Q)) E");
    assert_int_equal(result.destroyed, 1);

    scn_batch_destroy_untouched(batch, "/C", 0);
    assert_status(apply(), SCN_ORPHANS_CHILD);
    scn_batch_destroy_untouched(batch, "/C[", 0);
    assert_status(apply(), SCN_SYNTAX);
    assert_true(scn_txn_error(txn)->offset > 0);
}

TEST(a_placeholder_from_an_earlier_use_of_the_batch_is_refused) {
    scn_id stale = create(SCN_SCENE, "A");
    assert_ok(apply());
    create(SCN_SCENE, "B");
    create(stale, "C");
    assert_refused(apply(), SCN_MISUSE, "placeholder");
    assert_string_equal(outline(SCN_SCENE), "A");
}

TEST(a_failure_to_record_sticks_until_the_batch_is_cleared) {
    create(SCN_SCENE, "A");
    assert_status(scn_batch_tag_add(batch, "a", NULL, 2), SCN_MISUSE);
    assert_status(scn_batch_destroy_untouched(batch, "//*", 0), SCN_MISUSE);
    assert_contains(scn_batch_error(batch)->message, "scn_batch_tag_add");
    assert_refused(apply(), SCN_MISUSE, "scn_batch_tag_add");
    assert_null(ticket);

    scn_value endless = {SCN_KIND_LIST, .data = &endless, .size = 1};
    assert_status(scn_batch_meta_set(batch, "a", &endless), SCN_LIMIT);
    scn_batch_clear(batch);
    create(SCN_SCENE, "B");
    assert_ok(apply());
    assert_string_equal(outline(SCN_SCENE), "B");
    assert_status(scn_batch_entity_detach(NULL, 1), SCN_MISUSE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(entities_are_named_by_id_key_or_placeholder),
        STAGED(the_hierarchy_flags_and_keys_are_recorded),
        STAGED(tags_groups_and_instances_are_recorded),
        STAGED(removing_what_is_not_there_is_no_failure),
        STAGED(structs_are_copied_deeply_and_their_placeholders_resolved),
        STAGED(values_are_copied_deeply_and_their_placeholders_resolved),
        STAGED(a_failure_names_its_operation_and_changes_nothing),
        STAGED(missing_entities_are_skipped_on_request),
        STAGED(only_untouched_matches_are_destroyed_and_last_of_all),
        STAGED(a_placeholder_from_an_earlier_use_of_the_batch_is_refused),
        STAGED(a_failure_to_record_sticks_until_the_batch_is_cleared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
