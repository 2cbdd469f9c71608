#include "fixture.h"

#include "db/core/catalog.h"

#include <unistd.h>

#define HEADER "{'scenedb':'dump','version':1,'user_version':0,'last_id':9,'last_tag_key':2}\n"
#define AIM                                                                                        \
    "{'component':'Aim','fields':[{'name':'at','type':'entity','default':null},{'name':'n','type'" \
    ":'u8','default':7}]}\n"
#define END "{'end':true}\n"

static const char small_dump[] = HEADER AIM
    "{'meta':'title','value':'Cave'}\n"
    "{'id':5,'parent':'/"
    "','name':'A','key':'a','tags':[{'tag':'t','key':2}],'components':{'Aim':{'at':7,'n':1}}}\n"
    "{'id':2,'parent':5,'name':'B','enabled':false,'components':{'Aim':{'at':9,'n':2}}}\n"
    "{'id':7,'parent':'~/','name':'C','static':true}\n"
    "{'group':[5,7,2]}\n" END;

/* This pins the format. */
FIXTURE_TEST(the_documented_dump_comes_back_the_same) {
    char *page = read_file(SOURCE_DIR "/docs/formats.md", NULL);
    char *start = strstr(page, "```jsonl\n");
    assert_non_null(start);
    start += strlen("```jsonl\n");
    start[strstr(start, "```") - start] = '\0';
    import_file(fx, text_file("documented.jsonl", start));
    export_text(fx, "again.jsonl", NULL);
    char *again = read_file(scratch_path("again.jsonl"), NULL);
    assert_string_equal(again, start);
    free(again);
    free(page);
}

FIXTURE_TEST(a_used_file_remaps_ids_and_keeps_what_it_has) {
    const char *path = quoted_file("small.jsonl", small_dump);
    import_file(fx, path);
    assert_string_equal(export_text(fx, "again.jsonl", NULL), small_dump);
    OK(scn_meta_set(fx->txn, "title", &(scn_value){SCN_KIND_INT, 1}));
    scn_import_options options = {sizeof options, entity_at(fx, "/A/B"), "new"};
    OK(scn_file_import(fx->txn, path, &options, NULL));
    const char *dump = export_text(fx, "again.jsonl", NULL);
    assert_contains(dump, "{'meta':'title','value':1}\n");
    assert_contains(dump, "{'id':14,'parent':2,'name':'A','tags':['new',{'tag':'t','key':3}],'"
                          "components':{'Aim':{'at':16,'n':1}}}\n"
                          "{'id':11,'parent':14,'name':'B','enabled':false,'tags':['new'],'"
                          "components':{'Aim':{'at':18,'n':2}}}\n");
    assert_contains(dump, "{'id':16,'parent':'~/','name':'C','static':true,'tags':['new']}\n");
    assert_contains(dump, "{'group':[14,16,11]}\n");
    assert_contains(sdb_buffer_text(&fx->warnings), "1 entity gets no key");
    /* The reference to nothing must not come to mean the next new entity. */
    assert_int_equal(scene_entity(fx->txn, SCN_SCENE, "Next"), 19);
}

FIXTURE_TEST(a_part_leaves_out_what_lies_outside) {
    import_file(fx, quoted_file("small.jsonl", small_dump));
    scn_export_options options = {sizeof options, .roots = (scn_id[]){2, 5, 5}, .root_count = 3};
    assert_string_equal(
        export_text(fx, "part.jsonl", &options), HEADER AIM
        "{'id':5,'parent':'/"
        "','name':'A','key':'a','tags':[{'tag':'t','key':2}],'components':{'Aim':{'at':7,'n':1}}}\n"
        "{'id':2,'parent':5,'name':'B','enabled':false,'components':{'Aim':{'at':9,'n':2}}}\n"
        "{'group':[5,2]}\n" END);
}

FIXTURE_TEST(copying_a_part_again_and_again_does_not_use_up_the_ids) {
    scn_id first = scene_entity(fx->txn, SCN_SCENE, "A");
    scn_export_options options = {sizeof options, .roots = &first, .root_count = 1};
    for (int round = 0; round < 60; round++) {
        export_text(fx, "part.jsonl", &options);
        assert_int_equal(import_file(fx, scratch_path("part.jsonl")).entities, 1);
    }
    assert_in_range(sdb_counter_get(fx->txn, SDB_COUNTER_LAST_ID), 61, 10000);
}

FIXTURE_TEST(reads_a_dump_that_other_tools_rewrote) {
    import_file(fx, quoted_file("loose.jsonl", "\xEF\xBB\xBF{\r\n  'last_id': 2,\r\n  'scenedb' : "
                                               "'dump', 'version': 1\r\n}\r\n\r\n" AIM
                                               "{'components':{'Aim':{},'Transform':{'scale':2}},'"
                                               "id':2.0,'name':'A','key':null}\r\n{'end':true}"));
    assert_string_equal(field_text(fx, "/A", "Aim", "n"), "7");
    assert_string_equal(field_text(fx, "/A", "Transform", "rotation"), "[0.0, 0.0, 0.0, 1.0]");
}

FIXTURE_TEST(names_the_line_and_cause_of_a_fault) {
    static const struct {
        const char *text, *message;
    } faults[] = {
        {HEADER "{'id':1}\n", "line 3: the dump is truncated: it lacks the line {'end':true}"},
        {HEADER "{'id':1}\n{'id'", "line 3: the JSON ends early: the file is truncated"},
        {HEADER "{'id':1}\n>>>>>>> theirs\n",
         "line 3: a merge-conflict marker (>>>>>>>); finish the merge first"},
        {HEADER END "{'id':1}\n", "line 3: there is more after the dump's end"},
        {HEADER "{'id':1}\n{'id':1}\n", "line 3: the id 1 is used twice"},
        {HEADER "{'id':10}\n", "line 2: the id 10 is above the first line's 'last_id', 9"},
        {HEADER "{'id':1,'parent':1}\n", "line 2: the parent, 1, is not on an earlier line"},
        {HEADER "{'id':1}\n{'group':[1,2]}\n",
         "line 3: a member of the group, 2, is not on an earlier line"},
        {HEADER "{'id':1,'nmae':'A'}\n", "line 2: unknown member 'nmae'"},
        {HEADER "{'id':1,'components':{'Aim':{}}}\n",
         "line 2: no earlier line defines the component 'Aim'"},
        {HEADER AIM "{'id':1,'components':{'Aim':{'m':1}}}\n", "line 3: Aim has no field 'm'"},
        {HEADER AIM "{'id':1,'components':{'Aim':{'n':256}}}\n",
         "line 3: Aim.n: 256 is not a valid u8"},
        {HEADER "{'id':1,'components':{'Transform':{'scale':1e39}}}\n",
         "line 2: Transform.scale: 1e39 is not a valid f32"},
        {HEADER "{'component':'A','fields':[{'name':'x','type':'int'}]}\n",
         "line 2: A.x: unknown type 'int'"},
        {HEADER "{'id':0}\n", "line 2: an id must be a whole number from 1 up"},
        {HEADER "{'id':1,'parent':'x'}\n", "line 2: 'parent' must be an id, '/' or '~/'"},
        {HEADER "{'id':1,'key':1.5}\n", "line 2: a key must be a string or an integer"},
        {HEADER "{'id':1,'enabled':3}\n", "line 2: 'enabled' must be true or false"},
        {HEADER "{'id':1,'tags':3}\n", "line 2: 'tags' must be an array"},
        {HEADER "{'id':1,'tags':[3]}\n", "line 2: a tag name must be a string that is not empty"},
        {HEADER "{'id':1,'components':{'Transform':3}}\n",
         "line 2: Transform must be an object of fields"},
        {HEADER "{'component':'A','fields':3}\n", "line 2: 'fields' must be an array"},
        {HEADER "{'component':'A','former_names':3}\n", "line 2: 'former_names' must be an array"},
        {HEADER "{'component':'A','fields':[{'name':'a','type':'i8[2]','default':[1]}]}\n",
         "line 2: the default of a: expected 2 elements, not 1"},
        {HEADER "{}\n",
         "line 2: expected an object with 'id', 'group', 'component', 'meta' or 'end'"},
        {"{'scenedb':'dump','version':3,'more':1}\n",
         "line 1: this is a dump of version 3, and scenedb " SCN_VERSION " reads versions up to 2"},
    };
    for (size_t at = 0; at < COUNT_OF(faults); at++)
        assert_refused(fx, quoted_file("bad.jsonl", faults[at].text), SCN_BAD_INPUT,
                       faults[at].message);
}

FIXTURE_TEST(a_crafted_dump_cannot_use_up_ids_or_tag_keys) {
    static const char *const counters[] = {"last_id", "last_tag_key"};
    char text[128], message[256];
    for (size_t at = 0; at < COUNT_OF(counters); at++) {
        snprintf(text, sizeof text, "{'scenedb':'dump','version':1,'%s':4503599627370497}\n" END,
                 counters[at]);
        snprintf(message, sizeof message,
                 "line 1: '%s' is above 2^52, which would leave the database too few of its own; "
                 "import the dump into a database that has an entity, where it gets new ones",
                 counters[at]);
        assert_refused(fx, quoted_file("greedy.jsonl", text), SCN_LIMIT, message);
    }
    assert_int_equal(scene_entity(fx->txn, SCN_SCENE, "First"), 1);
    import_file(fx,
                quoted_file("greedy.jsonl", "{'scenedb':'dump','version':1,'last_id':"
                                            "9007199254740991,'last_tag_key':9007199254740991}\n"
                                            "{'id':9007199254740991,'name':'Last','tags':[{'tag':'"
                                            "t','key':9007199254740991}]}\n" END));
    assert_string_equal(outline(fx), "First,Last#t");
    assert_in_range(scene_entity(fx->txn, SCN_SCENE, "Next"), 3, 100);
    assert_int_equal(sdb_counter_get(fx->txn, SDB_COUNTER_LAST_TAG_KEY), 1);
}

FIXTURE_TEST(the_highest_counters_that_are_kept_come_back_the_same) {
    static const char dump[] = "{'scenedb':'dump','version':1,'user_version':0,'last_id':"
                               "4503599627370496,'last_tag_key':4503599627370496}\n"
                               "{'id':4503599627370496,'parent':'/'}\n" END;
    import_file(fx, quoted_file("high.jsonl", dump));
    assert_string_equal(export_text(fx, "again.jsonl", NULL), dump);
    assert_int_equal(scene_entity(fx->txn, SCN_SCENE, "Next"), ((scn_id)1 << 52) + 1);
}

FIXTURE_TEST(a_file_with_holes_cannot_reserve_as_many_ids_as_its_size) {
    const char *path =
        quoted_file("holes.jsonl", "{'scenedb':'dump','version':1,'last_id':5000000000}\n");
    scene_entity(fx->txn, SCN_SCENE, "First");
    assert_int_equal(truncate(path, 6000000000), 0);
    assert_status(scn_file_import(fx->txn, path, NULL, NULL), SCN_BAD_INPUT);
    assert_int_equal(scene_entity(fx->txn, SCN_SCENE, "Next"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_documented_dump_comes_back_the_same),
        cmocka_unit_test(a_used_file_remaps_ids_and_keeps_what_it_has),
        cmocka_unit_test(a_part_leaves_out_what_lies_outside),
        cmocka_unit_test(copying_a_part_again_and_again_does_not_use_up_the_ids),
        cmocka_unit_test(reads_a_dump_that_other_tools_rewrote),
        cmocka_unit_test(names_the_line_and_cause_of_a_fault),
        cmocka_unit_test(a_crafted_dump_cannot_use_up_ids_or_tag_keys),
        cmocka_unit_test(the_highest_counters_that_are_kept_come_back_the_same),
        cmocka_unit_test(a_file_with_holes_cannot_reserve_as_many_ids_as_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
