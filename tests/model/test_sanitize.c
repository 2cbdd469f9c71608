#include "scenedb/sanitize.h"
#include "tests/support/test.h"

enum { MOST = 12 };

typedef struct outcome {
    scn_forest_node nodes[MOST];
    scn_repair repairs[4 * MOST + 1];
    size_t repair_count;
} outcome;

static outcome sanitize(const scn_node_links *links, size_t count, uint64_t first_root) {
    outcome o;
    assert_ok(scn_hierarchy_sanitize(links, count, first_root, o.nodes, o.repairs,
                                     COUNT_OF(o.repairs), &o.repair_count, NULL));
    return o;
}

/* Ids are letters. The forest reads "a b<a" for b under a, and a repair "cycle:b>a". */
static void check(const scn_node_links *links, size_t count, char first_root, const char *forest,
                  const char *repairs) {
    static const char *const kinds[] = {"",      "twice", "own",  "missing",
                                        "cycle", "first", "next", "unreached"};
    outcome o = sanitize(links, count, (uint64_t)first_root);
    char text[400] = " ", *end = text;
    for (size_t i = 0; i < count; i++) {
        end += sprintf(end, " %c", (int)links[o.nodes[i].input].id);
        if (o.nodes[i].parent == SCN_NO_PARENT) continue;
        end += sprintf(end, "<%c", (int)links[o.nodes[o.nodes[i].parent].input].id);
    }
    assert_string_equal(text + 1, forest);
    end = text;
    text[1] = '\0';
    for (const scn_repair *r = o.repairs; r < o.repairs + o.repair_count; r++)
        end += sprintf(end, " %s:%c>%c", kinds[r->kind],
                       r->input == SCN_NO_PARENT ? '/' : (int)links[r->input].id,
                       r->link ? (int)r->link : '/');
    assert_string_equal(text + 1, repairs);
}

#define LINKS(...) (scn_node_links[]){__VA_ARGS__}, COUNT_OF(((scn_node_links[]){__VA_ARGS__}))

static void valid_links_need_no_repair(void **state) {
    (void)state;
    check(
        LINKS({'a', 'p', 0, 'b'}, {'b', 'p'}, {'c', 'p', 0, 'a'}, {'p', 0, 'c'}, {'q', 0, 0, 'p'}),
        'q', "q p c<p a<p b<p", "");
    check(LINKS({'b', 'p'}, {'p'}, {'c', 'b'}, {'a', 'p'}), 0, "p b<p c<b a<p", "");
    check(NULL, 0, 0, "", "");
}

static void a_parent_that_is_the_node_or_missing_is_dropped(void **state) {
    (void)state;
    check(LINKS({'a', 'a'}, {'b', 'z'}, {'c', 'b'}, {'r'}), 'r', "r a b c<b",
          "own:a>a missing:b>z");
}

static void a_cycle_is_cut_at_the_link_that_would_close_it(void **state) {
    (void)state;
    check(LINKS({'a', 'c'}, {'b', 'a'}, {'c', 'b'}, {'d', 'a'}), 0, "c a<c b<a d<a", "cycle:c>b");
    check(LINKS({'t', 'b'}, {'a', 'b'}, {'b', 'a'}, {'x', 'y'}, {'y', 'x'}), 0, "b t<b a<b y x<y",
          "cycle:b>a cycle:y>x");
}

static void stored_order_is_kept_as_far_as_it_is_consistent(void **state) {
    (void)state;
    check(LINKS({'p', 0, 'd'}, {'a', 'p'}, {'b', 'p'}, {'c', 'p', 0, 'd'}, {'d', 'p', 0, 'c'}), 0,
          "p d<p c<p a<p b<p", "next:c>d unreached:a>p unreached:b>p");
    check(LINKS({'p', 0, 'b'}, {'a', 'p'}, {'b', 'p', 0, 'q'}, {'q'}), 0, "p b<p a<p q",
          "next:b>q unreached:a>p");
    check(LINKS({'p', 0, 'z'}, {'a', 'p'}), 'a', "p a<p",
          "first:p>z first:/>a unreached:p>/ unreached:a>p");
}

static void links_to_a_repeated_id_mean_its_first_node(void **state) {
    (void)state;
    check(LINKS({'a'}, {'b'}, {'a', 'b'}, {'c', 'a'}), 0, "a c<a b a<b", "twice:a>a");
}

static void repairs_are_counted_beyond_the_capacity(void **state) {
    (void)state;
    const scn_node_links links[] = {{1, 1}, {2, 2}};
    scn_forest_node nodes[2];
    scn_repair repair;
    size_t count;
    assert_ok(scn_hierarchy_sanitize(links, 2, 0, nodes, &repair, 1, &count, NULL));
    assert_int_equal(count, 2);
    assert_contains(scn_repair_text(repair.kind), "own parent");
    assert_status(scn_hierarchy_sanitize(links, 2, 0, NULL, NULL, 0, NULL, NULL), SCN_MISUSE);
}

static void random_links_give_a_forest_that_differs_only_where_reported(void **state) {
    (void)state;
    uint64_t seed = setting("SCENEDB_SEED", 1);
    for (int round = 0; round < 5000; round++) {
        scn_node_links links[MOST];
        for (size_t i = 0; i < MOST; i++) {
            links[i].id = random_below(&seed, 8) ? i + 1 : random_below(&seed, MOST);
            links[i].parent = random_below(&seed, MOST + 2);
            links[i].first_child = random_below(&seed, MOST + 2);
            links[i].next_sibling = random_below(&seed, MOST + 2);
        }
        outcome o = sanitize(links, MOST, random_below(&seed, MOST));
        assert_in_range(o.repair_count, 0, COUNT_OF(o.repairs));
        bool seen[MOST] = {0}, cut[MOST] = {0};
        for (const scn_repair *r = o.repairs; r < o.repairs + o.repair_count; r++)
            if (r->kind >= SCN_REPAIR_OWN_PARENT && r->kind <= SCN_REPAIR_CYCLE)
                cut[r->input] = true;
        for (size_t i = 0; i < MOST; i++) {
            scn_forest_node node = o.nodes[i];
            assert_false(seen[node.input]);
            seen[node.input] = true;
            assert_true(node.parent == SCN_NO_PARENT || node.parent < i);
            uint64_t parent =
                node.parent == SCN_NO_PARENT ? 0 : links[o.nodes[node.parent].input].id;
            assert_int_equal(parent, cut[node.input] ? 0 : links[node.input].parent);
        }
    }
}

static void a_huge_cycle_takes_linear_time(void **state) {
    (void)state;
    enum { COUNT = 300000 };
    static scn_node_links links[COUNT];
    static scn_forest_node nodes[COUNT];
    for (size_t i = 0; i < COUNT; i++) links[i] = (scn_node_links){i + 1, (i + 1) % COUNT + 1};
    size_t repairs;
    assert_ok(scn_hierarchy_sanitize(links, COUNT, 0, nodes, NULL, 0, &repairs, NULL));
    assert_int_equal(repairs, 1);
    for (size_t i = 0; i < COUNT; i++)
        assert_true(nodes[i].input == COUNT - 1 - i && nodes[i].parent + 1 == i);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_links_need_no_repair),
        cmocka_unit_test(a_parent_that_is_the_node_or_missing_is_dropped),
        cmocka_unit_test(a_cycle_is_cut_at_the_link_that_would_close_it),
        cmocka_unit_test(stored_order_is_kept_as_far_as_it_is_consistent),
        cmocka_unit_test(links_to_a_repeated_id_mean_its_first_node),
        cmocka_unit_test(repairs_are_counted_beyond_the_capacity),
        cmocka_unit_test(random_links_give_a_forest_that_differs_only_where_reported),
        cmocka_unit_test(a_huge_cycle_takes_linear_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
