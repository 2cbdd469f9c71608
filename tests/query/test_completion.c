/* What may finish the last word. */
#include "tests/query/statements.h"

/* The text that stays, then each item after a space. */
static const char *completed(const char *text) {
    static char joined[4000];
    scn_txn *txn = scene_read(db);
    scn_completions *found;
    assert_ok(scn_complete(txn, text, NULL, &found, NULL));
    scn_txn_abort(txn);
    int size = snprintf(joined, sizeof joined, "%.*s|", (int)found->start, text);
    for (size_t at = 0; at < found->count; at++)
        size += snprintf(joined + size, sizeof joined - (size_t)size, "%s%s", at ? " " : "",
                         found->items[at].text);
    if (found->partial) snprintf(joined + size, sizeof joined - (size_t)size, "...");
    scn_completions_destroy(found);
    return joined;
}

#define assert_completed(text, expected) assert_string_equal(completed(text), expected)

static void keywords_follow_the_grammar(void **state) {
    (void)state;
    assert_completed("co", "|commit component count");
    assert_completed("count /a; de", "count /a; |destroy");
    assert_completed("find #enemy s", "find #enemy |select");
    assert_completed("destroy #dead ", "destroy #dead |except intersect keep union unlink with");
    assert_completed("component A { a: ve", "component A { a: |vec2 vec3 vec4");
    assert_completed("find [name() i", "find [name() |ilike in is");
    assert_completed("find [name() not il", "find [name() not |ilike");
    assert_completed("find [1 +] s", "find [1 +] s|");
    assert_completed("find /a -- s", "find /a -- s|");
    assert_contains(completed(""), "|add alter begin");
}

static void paths_come_from_the_scene(void **state) {
    (void)state;
    run("create /Level/\"Room (3)\"; create /order");
    assert_completed("find /Level/R", "find /Level/|\"Room (3)\" Room1/ Room2/");
    assert_completed("find /Level/\"Room (", "find /Level/|\"Room (3)\"");
    assert_completed("find /Level/*/", "find /Level/*/|Bones Chest Chest/ Goblin Ogre");
    assert_completed("find //K", "find //|Key");
    assert_completed("move /Player to ~/", "move /Player to ~/|Goblin");
    assert_completed("find ", "find |\"order\" Level/ Player");
    assert_completed("find [distance(/P", "find [distance(/|Player");
}

static void tags_components_fields_and_functions(void **state) {
    (void)state;
    assert_completed("find #en", "find #|enemy enemy.boss enemy.melee");
    assert_completed("add /Player #l", "add /Player #|loot");
    assert_completed("find [T", "find [|Target Transform");
    assert_completed("find [de", "find [|degrees( depth()");
    assert_completed("find [Health.", "find [Health.|hp max");
    assert_completed("find [Transform.position.", "find [Transform.position.|w x y z");
    assert_completed("add . Health { hp: 1, m", "add . Health { hp: 1, |max");
    assert_completed("set . H", "set . |Health");
}

static void nested_fields_enumerators_and_types(void **state) {
    (void)state;
    run("enum Stage { idle, done }; struct Quest { stage: Stage, goal: vec3, next: Quest? }\n"
        "component Log { all: map<string, Quest[]>, gold: map<Stage, i32> }");
    assert_completed("find [Log.all['a'][0].next.", "find [Log.all['a'][0].next.|goal next stage");
    assert_completed("find [@1->Log.all.a[*].goal.", "find [@1->Log.all.a[*].goal.|w x y z");
    assert_completed("find [Log.all.a[where stag", "find [Log.all.a[where |stage");
    assert_completed("find [Log.all.a[where it.next.stage = ",
                     "find [Log.all.a[where it.next.stage = |\"done\" \"idle\"");
    assert_completed("find [Log.all.a[where true].stage in ['d",
                     "find [Log.all.a[where true].stage in [|\"done\"");
    assert_completed("set . Log.gold[\"i", "set . Log.gold[|\"idle\"");
    assert_completed("set . Log.all.a[*].stage = \"d", "set . Log.all.a[*].stage = |\"done\"");
    assert_completed("add . Log { all: { a: [{ n", "add . Log { all: { a: [{ |next");
    assert_completed("remove . Log.g", "remove . Log.|gold");
    assert_completed("struct A { a: map<S", "struct A { a: map<|Stage");
    assert_completed("struct A { a: Stage[] = [\"i", "struct A { a: Stage[] = [|\"idle\"");
    assert_completed("alter Stage rename i", "alter Stage rename |idle");
    assert_completed("drop i", "drop |index");
    assert_completed("index Log.g", "index Log.|gold");
    assert_completed("drop component L", "drop component |Log");
}

static void a_wide_parent_is_not_read_to_its_end(void **state) {
    (void)state;
    create_many("Wide", "x", 60000, false);
    run("create /Wide/last");
    assert_completed("find /Wide/x", "find /Wide/|x...");
    assert_completed("find /Wide/la", "find /Wide/|...");
    assert_completed("find /Wide/last", "find /Wide/|last...");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        level_test(keywords_follow_the_grammar),
        level_test(paths_come_from_the_scene),
        level_test(tags_components_fields_and_functions),
        empty_test(nested_fields_enumerators_and_types),
        empty_test(a_wide_parent_is_not_read_to_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
