/* Random selectors over random scenes agree three ways: the engine, a naive evaluation on bit
 * masks, and SQL. Each generator writes its part in both languages and works out what it means. In
 * SQL a selector is a table of (start, id), and the forests are -1 and -2.
 *
 * SCENEDB_SEED picks the first scene, and SCENEDB_SCENES how many there are. */
#include "tests/query/statements.h"

#include "query/engine/match.h"
#include "scenedb/tag.h"
#include "storage/support/buffer.h"

#include <inttypes.h>

/* Nodes 0 and 1 are the scene and the shelf; the rest are entities, in tree order. */
enum { FORESTS = 2, MOST_NODES = 40, SELECTORS_A_SCENE = 120, UNKNOWN = 2 };

/* A nested component, as it was written. */
typedef struct bag {
    scn_id owner;
    size_t mood, item_count;
    int power, counts[3], gold; /* `gold` is under the key "a", which is missing if it is 0 */
} bag;

typedef struct node {
    scn_id id;
    size_t parent;
    char name[8];
    unsigned tags;
    bool enabled, has_stats;
    int hp;
    scn_id target;
    const bag *bag;
} node;

static const char *const NAMES[] = {"a", "b", "ab", "ba", "", "\xC3\xA9"};
static const char *const TAGS[] = {"t", "t.x", "t.x.y", "tt", "u"};
static const unsigned FAMILIES[] = {7, 6, 4, 8, 16};

static const char *const MOODS[] = {"calm", "angry", "sad"};

static bag bags[MOST_NODES];
static node nodes[MOST_NODES];
static size_t node_count;
static uint64_t state;
static sdb_buffer text, sql;
static int alias_count;

#define SAY(...) sdb_buffer_printf(&text, __VA_ARGS__)
#define SQL(...) sdb_buffer_printf(&sql, __VA_ARGS__)
#define EACH_NODE(at) for (size_t at = 0; (at) < node_count; (at)++)

static size_t pick(size_t bound) { return (size_t)random_below(&state, bound); }
static uint64_t bit(size_t at) { return (uint64_t)1 << at; }
static size_t any_entity(void) { return FORESTS + pick(node_count - FORESTS); }

/* ---- The scene ---- */

static void run_written(void) {
    run(sdb_buffer_text(&text));
    text.size = 0;
}

static bag add_bag(scn_id owner) {
    bag added = {owner, pick(COUNT_OF(MOODS)), pick(4), (int)pick(7) - 2, .gold = (int)pick(4)};
    SAY("add @%" PRIu64 " Bag { base: { power: %d, mood: '%s' }, gold: { z: 9, %s: %d }, items: [",
        owner, added.power, MOODS[added.mood], added.gold ? "a" : "b", added.gold);
    for (size_t at = 0; at < added.item_count; at++)
        SAY("{ count: %d },", added.counts[at] = (int)pick(5) - 1);
    SAY("] };");
    return added;
}

/* Results never depend on them. */
static void add_random_indexes(void) {
    static const char *const indexed[] = {
        "Stats.hp",           "Stats.target",      "name()",
        "Bag.base.power",     "Bag.base.mood",     "Bag.gold['a']",
        "Bag.items[1].count", "Bag.items[*].count"};
    for (size_t at = 0; at < COUNT_OF(indexed); at++) {
        if (pick(2)) SAY("index %s;", indexed[at]);
    }
    if (text.size) run_written();
}

static void build_scene(void) {
    scn_id ids[MOST_NODES];
    text.size = 0;
    run("begin; component Stats { hp: i16, target: entity }\n"
        "enum Mood { calm, angry = -4, sad = 70000 }; struct Item { id: string, count: i32 }\n"
        "struct Base { power: i8, mood: Mood }\n"
        "component Bag { base: Base, items: Item[], gold: map<string, i32> }");
    scn_txn *txn = scn_session_txn(session);
    add_random_indexes();
    for (size_t at = 0; at < MOST_NODES - FORESTS; at++) {
        scn_id parent = at && pick(6) ? ids[at - 1 - pick(at < 6 ? at : 6)]
                        : pick(4)     ? SCN_SCENE
                                      : SCN_SHELF;
        ids[at] = scene_entity(txn, parent, NAMES[pick(COUNT_OF(NAMES))]);
        for (size_t tag = 0; tag < COUNT_OF(TAGS); tag++) {
            if (!pick(4)) assert_ok(scn_tag_add(txn, TAGS[tag], &ids[at], 1));
        }
        if (pick(3))
            SAY("add @%" PRIu64 " Stats { hp: %d, target: @%" PRIu64 " };", ids[at],
                (int)pick(9) - 3, pick(4) ? ids[pick(at + 1)] : 0);
        bags[at] = pick(4) ? add_bag(ids[at]) : (bag){0};
        if (!pick(4)) SAY("disable @%" PRIu64 ";", ids[at]);
        /* Gaps spread the ids over chunks. */
        if (!pick(6)) SAY("create /gap; instantiate /gap times 3000; destroy /gap");
        run_written();
    }
    for (int round = 0; round < 6; round++) {
        scn_id moved = ids[pick(MOST_NODES - FORESTS)];
        scn_entity_attach(txn, ids[pick(MOST_NODES - FORESTS)], &moved, 1,
                          &(scn_attach_options){sizeof(scn_attach_options), true});
        if (round % 2) scn_entity_destroy(txn, moved);
    }
    run("commit");
}

static void read_subtree(scn_txn *txn, size_t parent) {
    scn_id children[MOST_NODES];
    size_t count;
    assert_ok(scn_entity_children(txn, nodes[parent].id, 0, children, MOST_NODES, &count));
    for (size_t child = 0; child < count; child++) {
        node *next = &nodes[node_count++];
        *next = (node){children[child], parent};
        const char *name;
        scn_value value;
        assert_ok(scn_entity_get_name(txn, next->id, &name));
        snprintf(next->name, sizeof next->name, "%s", name);
        assert_ok(scn_entity_get_enabled(txn, next->id, &next->enabled));
        for (size_t tag = 0; tag < COUNT_OF(TAGS); tag++) {
            bool has;
            assert_ok(scn_tag_has(txn, next->id, TAGS[tag], SCN_TAG_EXACT, &has));
            next->tags |= (unsigned)has << tag;
        }
        next->has_stats = scn_field_get(txn, next->id, "Stats", "hp", &value) == SCN_OK;
        if (next->has_stats) next->hp = (int)value.integer;
        if (scn_field_get(txn, next->id, "Stats", "target", &value) == SCN_OK)
            next->target = (scn_id)value.integer;
        for (size_t at = 0; at < MOST_NODES; at++) {
            if (bags[at].owner == next->id) next->bag = &bags[at];
        }
        read_subtree(txn, node_count - 1);
    }
}

static void read_scene(scn_txn *txn) {
    nodes[0] = (node){SCN_SCENE, 0};
    nodes[1] = (node){SCN_SHELF, 1};
    node_count = FORESTS;
    read_subtree(txn, 0);
    read_subtree(txn, 1);
}

static size_t depth_of(size_t at) {
    return nodes[at].parent < FORESTS ? 0 : 1 + depth_of(nodes[at].parent);
}

static bool lies_under(size_t at, uint64_t set) {
    return at >= FORESTS && (set & bit(nodes[at].parent) || lies_under(nodes[at].parent, set));
}

/* ---- Conditions ---- */

/* A condition's truth or a number for each node; a selector's matches from each node. */
typedef struct truths {
    char of[MOST_NODES];
} truths;
typedef struct numbers {
    bool known[MOST_NODES];
    int of[MOST_NODES];
} numbers;
typedef struct matches {
    uint64_t from[MOST_NODES];
} matches;

static matches selector(int depth);

/* The index of each, plus one, has a bit for less, equal and greater. */
static const char *const COMPARISONS[] = {"<", "=", "<=", ">", "!=", ">="};

static numbers number(int depth, int row) {
    numbers result = {0};
    size_t kind = pick(depth ? 7 : 5);
    int constant = (int)pick(7) - 2;
    matches found = {0};
    static const char *const spelled[] = {"Stats.hp", "Stats.hp", "depth()",
                                          "Stats.target->Stats.hp"};
    if (kind < 4) SAY("%s", spelled[kind]);
    if (kind < 2) SQL("e%d.hp", row);
    if (kind == 2) SQL("(SELECT depth FROM paths WHERE entity = e%d.id)", row);
    if (kind == 3) SQL("(SELECT hp FROM c_Stats WHERE _entity = e%d.target)", row);
    if (kind == 4) SAY("(7 / Stats.hp + Stats.hp %% %d)", constant);
    if (kind == 4) SQL("(7 / e%d.hp + e%d.hp %% %d)", row, row, constant);
    if (kind > 4) {
        SAY("count(");
        SQL("(WITH m AS MATERIALIZED (");
        found = selector(depth - 1);
        SAY(")");
        SQL(") SELECT count(*) FROM m WHERE id > 0 AND start = e%d.id)", row);
    }
    EACH_NODE(at) {
        const node *own = &nodes[at], *holder = kind == 3 ? NULL : own;
        EACH_NODE(other) if (kind == 3 && nodes[other].id == own->target) holder = &nodes[other];
        result.known[at] = kind == 2 || kind > 4 ||
                           (holder && holder->has_stats && (kind != 4 || (own->hp && constant)));
        if (!result.known[at]) continue;
        result.of[at] = kind == 2   ? (int)depth_of(at)
                        : kind > 4  ? __builtin_popcountll(found.from[at] >> FORESTS)
                        : kind == 4 ? 7 / own->hp + own->hp % constant
                                    : holder->hp;
    }
    return result;
}

static numbers nested_number(int row) {
    static const char *const forms[][2] = {
        {"Bag.base.power", "base_power"},
        {"Bag.items[1].count", "items ->> '$[1].count'"},
        {"Bag.gold['a']", "gold ->> '$.a'"},
        {"total(Bag.items[*].count)", "(SELECT total(value ->> 'count') FROM json_each(items))"},
        {"len(Bag.items[where count > Bag.base.power])",
         "(SELECT count(*) FROM json_each(items) WHERE value ->> 'count' > base_power)"},
        {"(2 in Bag.items[*].count)", "2 IN (SELECT value ->> 'count' FROM json_each(items))"},
        {"('a' in Bag.gold)", "json_type(gold, '$.a') IS NOT NULL"}};
    size_t kind = pick(COUNT_OF(forms));
    SAY("%s", forms[kind][0]);
    SQL("(SELECT %s FROM c_Bag WHERE _entity = e%d.id)", forms[kind][1], row);
    numbers result = {0};
    EACH_NODE(at) {
        const bag *own = nodes[at].bag;
        if (!own) continue;
        int values[] = {own->power, own->counts[1], own->gold, 0, 0, 0, own->gold != 0};
        for (size_t item = 0; item < own->item_count; item++) {
            values[3] += own->counts[item];
            values[4] += own->counts[item] > own->power;
            values[5] |= own->counts[item] == 2;
        }
        result.known[at] = kind == 1 ? own->item_count > 1 : kind != 2 || own->gold;
        result.of[at] = values[kind];
    }
    return result;
}

static truths mood_test(int row) {
    size_t operation = pick(COUNT_OF(COMPARISONS));
    const char *mood = MOODS[pick(COUNT_OF(MOODS))];
    SAY("Bag.base.mood %s '%s'", COMPARISONS[operation], mood);
    SQL("(SELECT base_mood FROM c_Bag WHERE _entity = e%d.id) %s '%s'", row, COMPARISONS[operation],
        mood);
    truths result = {0};
    EACH_NODE(at) {
        int order = nodes[at].bag ? strcmp(MOODS[nodes[at].bag->mood], mood) : 0;
        bool holds = (operation + 1) & (order < 0 ? 1U : order ? 4U : 2U);
        result.of[at] = (char)(nodes[at].bag ? holds : UNKNOWN);
    }
    return result;
}

static truths comparison(int depth, int row) {
    numbers left = pick(2) ? number(depth, row) : nested_number(row);
    size_t form = pick(8), operation = pick(COUNT_OF(COMPARISONS));
    double right = (double)pick(12) / 2 - 2;
    const char *tail = form == 0   ? " is null"
                       : form == 1 ? " in [2, 0, null]"
                       : form == 2 ? " not in [1, 3]"
                                   : NULL;
    if (tail) SAY("%s", tail);
    if (tail) SQL("%s", form == 0 ? " IS NULL" : form == 1 ? " IN (2, 0, NULL)" : " NOT IN (1, 3)");
    if (!tail) SAY(" %s %g", COMPARISONS[operation], right);
    if (!tail) SQL(" %s %g", COMPARISONS[operation], right);
    truths result = {0};
    EACH_NODE(at) {
        int value = left.of[at];
        unsigned order = value < right ? 1 : value == right ? 2 : 4;
        int truth = form == 1   ? (value == 2 || value == 0 ? 1 : UNKNOWN)
                    : form == 2 ? value != 1 && value != 3
                                : ((operation + 1) & order) != 0;
        result.of[at] = (char)(form == 0 ? !left.known[at] : left.known[at] ? truth : UNKNOWN);
    }
    return result;
}

static truths simple_test(int row) {
    size_t kind = pick(6), tag = pick(COUNT_OF(TAGS));
    scn_id id = nodes[any_entity()].id;
    if (kind < 3) {
        SAY("#%s%s", kind ? "" : "=", TAGS[tag]);
        SQL("e%d.id IN (SELECT entity FROM tags WHERE tag = '%s' OR tag GLOB '%s.%s')", row,
            TAGS[tag], TAGS[tag], kind ? "*" : "");
    }
    if (kind == 3) SAY("Stats"), SQL("e%d.hp IS NOT NULL", row);
    if (kind == 4) SAY("enabled()"), SQL("e%d.enabled", row);
    if (kind == 5) SAY("Stats.target != @%" PRIu64, id), SQL("e%d.target != %" PRIu64, row, id);
    truths result = {0};
    EACH_NODE(at) {
        const node *own = &nodes[at];
        result.of[at] = (char)(kind < 3      ? (own->tags & (kind ? FAMILIES[tag] : 1U << tag)) != 0
                               : kind == 3   ? own->has_stats
                               : kind == 4   ? own->enabled
                               : own->target ? own->target != id
                                             : UNKNOWN);
    }
    return result;
}

/* Each pattern with the same for SQL's GLOB, and a bit for each of NAMES that it matches. */
static truths name_test(int row) {
    static const struct {
        const char *caseless, *exact;
        unsigned names;
    } patterns[] = {
        {"A*", "a*", 5}, {"?A", "?a", 8}, {"E\xCC\x81", "\xC3\xA9", 32}, {"?", "?", 35}};
    size_t kind = pick(COUNT_OF(patterns));
    if (pick(3) && WITH_UNICODE) {
        SAY("name() ilike '%s'", patterns[kind].caseless);
    } else {
        SAY("name() like '%s'", patterns[kind].exact);
    }
    SQL("e%d.name GLOB '%s'", row, patterns[kind].exact);
    truths result = {0};
    for (size_t name = 0; name < COUNT_OF(NAMES); name++) {
        EACH_NODE(at) {
            if (patterns[kind].names & bit(name) && !strcmp(nodes[at].name, NAMES[name]))
                result.of[at] = 1;
        }
    }
    return result;
}

static truths condition(int depth, int row) {
    size_t kind = pick(depth ? 8 : 3);
    truths result = {0};
    SAY("(");
    SQL("(");
    if (kind < 2) result = pick(3) ? simple_test(row) : pick(2) ? mood_test(row) : name_test(row);
    if (kind == 2 || kind == 3) result = comparison(depth, row);
    if (kind == 4) {
        SAY("not "), SQL("NOT ");
        result = condition(depth - 1, row);
        EACH_NODE(at) if (result.of[at] != UNKNOWN) result.of[at] = (char)!result.of[at];
    } else if (kind == 5) {
        SAY("has("), SQL("e%d.id IN (SELECT start FROM (", row);
        matches found = selector(depth - 1);
        SAY(")"), SQL(") WHERE id > 0)");
        EACH_NODE(at) result.of[at] = (char)(found.from[at] >> FORESTS != 0);
    } else if (kind > 5) {
        char decisive = (char)(kind == 6);
        result = condition(depth - 1, row);
        SAY(" %s ", decisive ? "or" : "and"), SQL(" %s ", decisive ? "OR" : "AND");
        truths other = condition(depth - 1, row);
        EACH_NODE(at)
        if (result.of[at] != decisive && other.of[at] != !decisive) result.of[at] = other.of[at];
    }
    SAY(")");
    SQL(")");
    return result;
}

/* ---- Selectors ---- */

static matches origin(int depth) {
    size_t kind = pick(depth ? 9 : 8), start = kind < 2 ? 0 : kind == 2 ? 1 : any_entity();
    matches result = {0};
    if (kind == 8) {
        SAY("(");
        SQL("SELECT * FROM (");
        result = selector(depth - 1);
        EACH_NODE(at) result.from[at] &= ~(uint64_t)3;
        SAY(")"), SQL(") WHERE id > 0");
        return result;
    }
    if (kind == 2 && pick(2)) {
        SAY("~~"), SQL("SELECT e.id AS start, f.id AS id FROM e JOIN e f ON f.id < 0");
        EACH_NODE(at) result.from[at] = bit(0) | bit(1);
        return result;
    }
    if (kind == 2) SAY("~");
    if (kind == 3) SAY("@%" PRIu64, nodes[start].id);
    if (kind > 3) SAY("."), SQL("SELECT id AS start, id FROM e");
    if (kind <= 3)
        SQL("SELECT id AS start, %" PRId64 " AS id FROM e",
            start < FORESTS ? -1 - (int64_t)start : (int64_t)nodes[start].id);
    EACH_NODE(at) result.from[at] = bit(kind > 3 ? at : start);
    return result;
}

/* The nodes that a step's name and filter let through. */
static uint64_t step_test(int depth, int row, bool named) {
    size_t kind = named ? pick(9) : 8, pinned = any_entity();
    const char *name = NAMES[pick(COUNT_OF(NAMES))];
    if (kind < 3) SAY("\"%s\"", name), SQL(" AND e%d.name = '%s'", row, name);
    if (kind == 3) SAY("a*"), SQL(" AND e%d.name GLOB 'a*'", row);
    if (kind == 4) SAY("?"), SQL(" AND length(e%d.name) = 1", row);
    if (kind > 4 && named) SAY("*");
    bool pin = named && !pick(12), filter = !pick(3);
    if (pin)
        SAY("@%" PRIu64, nodes[pinned].id), SQL(" AND e%d.id = %" PRIu64, row, nodes[pinned].id);
    truths passes = {0};
    if (filter) {
        SAY("["), SQL(" AND e%d.id > 0 AND ", row);
        passes = condition(depth, row);
        SAY("]");
    }
    uint64_t through = 0;
    EACH_NODE(at) {
        const char *own = nodes[at].name;
        bool fits = kind < 3    ? !strcmp(own, name)
                    : kind == 3 ? *own == 'a'
                                : kind > 4 || strlen(own) == 1 || *own & 0x80;
        if (fits && (!pin || at == pinned) && (!filter || (at >= FORESTS && passes.of[at] == 1)))
            through |= bit(at);
    }
    return through;
}

static matches path(int depth, size_t steps) {
    if (!steps) return origin(depth);
    int row = ++alias_count;
    size_t axis = pick(7);
    bool up = axis == 0, deep = axis > 3;
    SQL("SELECT DISTINCT start, e%d.id AS id FROM (", row);
    matches before = path(depth, steps - 1), result = {0};
    SAY("%s", up ? "/.." : deep ? "//" : "/");
    SQL(") p CROSS JOIN link ON p.id = %s CROSS JOIN e e%d ON e%d.id = %s WHERE hops %s",
        up ? "below" : "above", row, row, up ? "above" : "below",
        up     ? "<= 1"
        : deep ? ">= 1"
               : "= 1");
    uint64_t through = step_test(depth, row, !up);
    EACH_NODE(start) EACH_NODE(at) {
        uint64_t from = before.from[start];
        if (up && from & bit(at)) result.from[start] |= bit(nodes[at].parent) & through;
        if (!up && at >= FORESTS && (deep ? lies_under(at, from) : from & bit(nodes[at].parent)))
            result.from[start] |= bit(at) & through;
    }
    return result;
}

static matches selector(int depth) {
    static const char *const operators[] = {"union", "intersect", "except"};
    matches result = path(depth, 1 + pick(depth ? 3 : 2));
    while (!pick(4)) {
        size_t join = pick(COUNT_OF(operators));
        SAY(" %s ", operators[join]), SQL(" %s ", operators[join]);
        matches other = path(depth, 1 + pick(2));
        EACH_NODE(at) {
            uint64_t a = result.from[at], b = other.from[at];
            result.from[at] = join == 0 ? a | b : join == 1 ? a & b : a & ~b;
        }
    }
    return result;
}

/* ---- Comparing ---- */

static void expect_same(uint64_t got, uint64_t wanted, const char *how, size_t current) {
    if (got != wanted)
        fail_msg("%s gives %" PRIx64 ", not %" PRIx64 ", from @%" PRIu64 " for %s", how, got,
                 wanted, nodes[current].id, sdb_buffer_text(&text));
}

static size_t node_of(scn_id id) {
    EACH_NODE(at) if (nodes[at].id == id) return at;
    fail_msg("@%" PRIu64 " is no entity, for %s", id, sdb_buffer_text(&text));
    return 0;
}

static uint64_t by_cursor(scn_txn *txn, const scn_query *query, size_t current, bool tree_order) {
    scn_cursor *cursor;
    scn_cursor_options options = {sizeof options, .current = nodes[current].id,
                                  .tree_order = tree_order};
    assert_txn_ok(txn, scn_cursor_open(txn, query, &options, &cursor));
    uint64_t found = 0, last = 0;
    for (scn_matches batch; scn_cursor_next(cursor, &batch) == SCN_OK;) {
        for (size_t at = 0; at < batch.count; at++) {
            uint64_t rank = tree_order ? node_of(batch.ids[at]) : batch.ids[at];
            assert_true(rank > last);
            last = rank;
            found |= bit(node_of(batch.ids[at]));
        }
    }
    scn_cursor_close(cursor);
    return found;
}

/* With one candidate, paths are climbed rather than walked. */
static uint64_t one_by_one(scn_txn *txn, const scn_query *query, size_t current) {
    uint64_t found = 0;
    for (size_t at = FORESTS; at < node_count; at++) {
        sdb_idset candidate = {0}, result = {0};
        sdb_idset_add(&candidate, nodes[at].id);
        assert_txn_ok(txn, sdb_query_match(txn, query, nodes[current].id, &candidate, &result));
        found |= sdb_idset_count(&result) << at;
        sdb_idset_free(&candidate);
        sdb_idset_free(&result);
    }
    return found;
}

/* False if this build has no SQL, or the query nests deeper than SQLite's parser goes. */
static bool by_sql(uint64_t *out_found) {
    scn_rows *rows;
    scn_error error;
    if (!WITH_SQL) return false;
    scn_status status = scn_session_execute(session, sdb_buffer_text(&sql), &rows, &error);
    if (status != SCN_OK && strstr(error.message, "stack overflow")) return false;
    if (status != SCN_OK) fail_msg("%s: %s", sdb_buffer_text(&sql), error.message);
    *out_found = 0;
    for (const scn_value *row; (status = scn_rows_next(rows, &row, NULL)) == SCN_OK;)
        *out_found |= bit(node_of((scn_id)row->integer));
    assert_status(status, SCN_DONE);
    scn_rows_close(rows);
    return true;
}

static const char SQL_PREAMBLE[] =
    "sql WITH RECURSIVE e(id, up, name, enabled, hp, target) AS MATERIALIZED ("
    "SELECT id, coalesce(parent, -1 - shelved), name, enabled, hp, target "
    "FROM entities LEFT JOIN c_Stats ON _entity = id "
    "UNION ALL VALUES (-1, -1, '', 0, NULL, NULL), (-2, -2, '', 0, NULL, NULL)), "
    "link(below, above, hops) AS MATERIALIZED (SELECT id, up, id > 0 FROM e UNION ALL "
    "SELECT below, up, hops + 1 FROM link JOIN e ON id = above WHERE above > 0) "
    "SELECT id FROM (";

static uint64_t compared, nonempty, compared_with_sql;

static void compare_one(scn_txn *txn) {
    size_t current = pick(3) ? any_entity() : 0;
    text.size = sql.size = 0;
    alias_count = 0;
    SQL("%s", SQL_PREAMBLE);
    uint64_t wanted = selector((int)pick(3)).from[current] >> FORESTS << FORESTS, found;
    SQL(") WHERE id > 0 AND start = %" PRId64, current ? (int64_t)nodes[current].id : -1);
    scn_query *query = prepare(sdb_buffer_text(&text));
    expect_same(by_cursor(txn, query, current, false), wanted, "a cursor", current);
    expect_same(by_cursor(txn, query, current, true), wanted, "a cursor in tree order", current);
    if (!pick(3))
        expect_same(one_by_one(txn, query, current), wanted, "matching candidates", current);
    if (by_sql(&found)) {
        expect_same(found, wanted, "SQL", current);
        compared_with_sql++;
    }
    scn_query_destroy(query);
    compared++;
    nonempty += wanted != 0;
}

static void three_evaluations_agree(void **unused) {
    uint64_t first = setting("SCENEDB_SEED", 1);
    for (uint64_t seed = first; seed < first + setting("SCENEDB_SCENES", 3); seed++) {
        print_message("seed %" PRIu64 "\n", state = seed);
        open_empty(unused);
        build_scene();
        scn_txn *txn = scene_read(db);
        read_scene(txn);
        for (int round = 0; round < SELECTORS_A_SCENE; round++) compare_one(txn);
        scn_txn_abort(txn);
        close_session(unused);
    }
    print_message("%" PRIu64 " selectors, %" PRIu64 " with matches, %" PRIu64 " also as SQL\n",
                  compared, nonempty, compared_with_sql);
    assert_true(nonempty > compared / 5);
    sdb_buffer_free(&text);
    sdb_buffer_free(&sql);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(three_evaluations_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
