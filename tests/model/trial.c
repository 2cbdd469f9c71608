#include "tests/model/trial.h"

#include <math.h>

/* ---- Choices ---- */

size_t below(trial *t, size_t bound) { return bound ? (size_t)random_below(&t->random, bound) : 0; }
bool one_in(trial *t, size_t n) { return below(t, n) == 0; }

static scn_id next_alive(const scene *s, scn_id from) {
    for (scn_id step = 0; step < s->last_id; step++)
        if (at(s, (from + step) % s->last_id + 1)->alive) return (from + step) % s->last_id + 1;
    return SCN_NO_ID;
}

scn_id pick_entity(trial *t, refusals *expected) {
    const scene *s = &t->scene;
    scn_id id = below(t, s->last_id + 3);
    if (!one_in(t, 40)) {
        for (int tries = 0; tries < 200 && !at(s, id)->alive; tries++)
            id = below(t, s->last_id + 1);
        if (!at(s, id)->alive) id = next_alive(s, id);
        /* Parents and owners are few among many leaves, and are where the rules are. */
        if (id && one_in(t, 5) && !is_forest(at(s, id)->parent)) id = at(s, id)->parent;
    }
    if (!at(s, id)->alive) *expected |= REFUSAL(SCN_NOT_FOUND);
    return id;
}

scn_id pick_parent(trial *t, refusals *expected) {
    if (one_in(t, 4) || !next_alive(&t->scene, 0)) return one_in(t, 3) ? SCN_SHELF : SCN_SCENE;
    return pick_entity(t, expected);
}

id_list pick_entities(trial *t, refusals *expected) {
    bool many = one_in(t, 4);
    size_t wanted = 1 + below(t, many ? t->climate.bulk : 3), stride = 1 + below(t, 3);
    id_list list = list_with_room(wanted);
    for (size_t i = 0; i < (many ? 1 : wanted); i++) {
        scn_id id = pick_entity(t, expected);
        if (!list_has(list, id)) list.ids[list.count++] = id;
    }
    for (scn_id id = list.ids[0] + 1; many && id <= t->scene.last_id; id += stride)
        if (at(&t->scene, id)->alive && list.count < wanted) list.ids[list.count++] = id;
    for (size_t i = one_in(t, 2) ? list.count : 0; i > 1; i--) {
        size_t other = below(t, i);
        scn_id last = list.ids[i - 1];
        list.ids[i - 1] = list.ids[other];
        list.ids[other] = last;
    }
    return list;
}

const char *pick_tag(trial *t) {
    static const char *const tags[] = {"a",   "a.b", "a.b.c", "a.bc",       "ab",
                                       "a-b", "b",   "c.d",   "Main Camera"};
    return tags[below(t, COUNT_OF(tags))];
}

const char *pick_text(trial *t, size_t limit) {
    static const char *const common[] = {"A", "B",  "C", "a",        "Cube.001",        "a/b",
                                         ".", "..", "",  "Door (1)", "\xf0\x9f\x9a\xaa"};
    if (!one_in(t, 3)) return common[below(t, one_in(t, 2) ? 3 : COUNT_OF(common))];
    size_t longest = t->climate.long_text < limit ? t->climate.long_text : limit;
    size_t length = one_in(t, 6) ? longest - below(t, 2) * below(t, longest) : 1 + below(t, 9);
    char *text = lasting(length + 1, 1);
    memset(text, 'x', length);
    for (size_t i = 0; i < 3 && i < length; i++) text[length - 1 - i] = (char)('a' + below(t, 26));
    return text;
}

size_t population(const scene *s) {
    size_t count = 0;
    for (scn_id id = 1; id <= s->last_id; id++) count += at(s, id)->alive;
    return count;
}

const action *pick_action(trial *t, const action *more) {
    const action *const lists[] = {entity_actions, tag_actions, component_actions, more};
    const action *chosen = NULL;
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const action *a = lists[i]; a && a->run; a++) {
            total += a->weight;
            if (below(t, total) < a->weight) chosen = a;
        }
    }
    return chosen;
}

/* ---- Checks ---- */

bool check_outcome(trial *t, scn_status status, refusals expected, const char *file, int line) {
    const scn_error *error = scn_txn_error(t->txn);
    bool explained = error->status == status && error->message[0];
    if (status == SCN_OK ? !expected : (expected & REFUSAL(status)) && explained)
        return status == SCN_OK;
    print_error("got %s (%s), expected", scn_status_name(status), status ? error->message : "");
    for (int other = 0; other <= SCN_UNSUPPORTED; other++)
        if (other ? expected & REFUSAL(other) : !expected)
            print_error(" %s\n", scn_status_name((scn_status)other));
    _fail(file, line);
    return false;
}

void check_ids(id_list actual, id_list expected, const char *file, int line) {
    _assert_int_equal(actual.count, expected.count, file, line);
    for (size_t i = 0; i < actual.count && i < expected.count; i++)
        _assert_int_equal(actual.ids[i], expected.ids[i], file, line);
}

void check_value(scn_value actual, scn_value expected, const char *file, int line) {
    if (values_equal(actual, expected)) return;
    char got[200], wanted[200];
    scn_value_format(&actual, got, sizeof got);
    scn_value_format(&expected, wanted, sizeof wanted);
    print_error("got %s, expected %s\n", got, wanted);
    _fail(file, line);
}

/* The oracle rounds to f32 at each ancestor, so this is loose; the small tests are exact. */
void assert_same_place(scn_mat4 actual, scn_mat4 expected) {
    float largest = 10;
    for (size_t i = 0; i < 16; i++) largest = fmaxf(largest, fabsf(expected.m[i]));
    for (size_t i = 0; i < 16; i++)
        if (!(fabsf(actual.m[i] - expected.m[i]) <= largest * 2e-3F))
            fail_msg("element %zu of a matrix is %g, not %g", i, actual.m[i], expected.m[i]);
}

id_list read_list(scn_txn *txn, lister *list, scn_id id) {
    size_t count;
    assert_ok(list(txn, id, NULL, 0, &count));
    id_list ids = list_with_room(count);
    if (count) assert_ok(list(txn, id, ids.ids, count, &ids.count));
    assert_int_equal(ids.count, count);
    return ids;
}

static scn_status list_children(scn_txn *txn, scn_id id, scn_id *out, size_t room, size_t *count) {
    return scn_entity_children(txn, id, 0, out, room, count);
}

id_list read_children(scn_txn *txn, scn_id parent) { return read_list(txn, list_children, parent); }

scn_value value_copy(scn_value value) {
    if (value.kind == SCN_KIND_STRING || value.kind == SCN_KIND_BYTES)
        value.data = lasting_copy(value.data, value.size);
    if (value.kind != SCN_KIND_LIST) return value;
    scn_value *items = lasting_copy(value.data, value.size * sizeof *items);
    for (size_t i = 0; i < value.size; i++) items[i] = value_copy(items[i]);
    value.data = items;
    return value;
}

void adopt_transforms(trial *t, scn_id id) {
    entity *e = at(&t->scene, id);
    for (size_t type = 0; type < BUILT_INS; type++) {
        bool has;
        assert_ok(scn_component_has(t->txn, id, catalog[type].name, &has));
        e->components[type] = NULL;
        for (size_t f = 0; has && catalog[type].fields[f].name; f++) {
            scn_value value;
            assert_ok(scn_field_get(t->txn, id, catalog[type].name, catalog[type].fields[f].name,
                                    &value));
            set_field(e, &t->scene, type, f, value_copy(value));
        }
    }
}

void adopt_tag_key(trial *t, scn_tag_key key, scn_tag_key above) {
    assert_true(key > above);
    if (key > t->highest_tag_key) t->highest_tag_key = key;
    t->scene.last_tag_key = t->highest_tag_key;
}
