/* Random types and values. The model is the values themselves: whatever way one goes in and comes
 * out, and whatever happens to the schema meanwhile, it must be spelled the same. */
#include "storage/support/buffer.h"

#include "tests/model/nested.h"
#include "tests/support/scene.h"

enum { STRUCTS = 3, FIELDS = 3, NODES = 256, ENTITIES = 3 };

/* A type. */
typedef struct node {
    scn_type kind;
    uint32_t count;
    const struct node *key, *element;
    size_t which;
    char text[128];
} node;

static uint64_t seed;
static node nodes[NODES];
static size_t node_count;
static const node *fields[STRUCTS + 1][FIELDS]; /* the last are the component's */
static const char *const field_names[FIELDS] = {"a", "b", "c"};
static const char *const struct_names[STRUCTS] = {"S0", "S1", "S2"};

static size_t below(size_t bound) { return (size_t)random_below(&seed, bound); }

static node *new_node(scn_type kind) {
    assert_true(node_count < NODES);
    node *made = &nodes[node_count++];
    *made = (node){kind};
    snprintf(made->text, sizeof made->text, "%s",
             kind == SCN_ENUM    ? "E"
             : kind == SCN_CHARS ? "char[5]"
                                 : scn_type_name(kind));
    return made;
}

/* Only structs before `outer` may lie directly in it. */
static const node *random_type(size_t outer, int depth) {
    static const scn_type kinds[] = {SCN_STRING, SCN_I16,   SCN_ENUM,  SCN_ENTITY, SCN_CHARS,
                                     SCN_BOOL,   SCN_VEC2,  SCN_F64,   SCN_ANY,    SCN_STRUCT,
                                     SCN_STRUCT, SCN_ARRAY, SCN_ARRAY, SCN_MAP,    SCN_OPTIONAL};
    enum { KEYS = 5, WITHOUT_PARTS = 11 };
    node *made = new_node(kinds[below(depth < 3 ? COUNT_OF(kinds) : WITHOUT_PARTS)]);
    if (made->kind == SCN_STRUCT && !outer) return new_node(SCN_I16);
    if (made->kind == SCN_STRUCT)
        snprintf(made->text, sizeof made->text, "%s", struct_names[made->which = below(outer)]);
    if (made->kind != SCN_ARRAY && made->kind != SCN_MAP && made->kind != SCN_OPTIONAL) return made;
    made->count = made->kind == SCN_ARRAY && below(3) == 0 ? 2 : SCN_LIST;
    const node *element = made->element =
        random_type(made->count == 2 ? outer : STRUCTS, depth + 1);
    char text[sizeof made->text];
    if (made->kind == SCN_MAP) {
        made->key = new_node(kinds[below(KEYS)]);
        snprintf(text, sizeof text, "map<%.9s, %.99s>", made->key->text, element->text);
    } else if (made->kind == SCN_ARRAY) {
        snprintf(text, sizeof text, "%.99s[%s]", element->text, made->count == 2 ? "2" : "");
    } else if (element->kind == SCN_ANY || element->kind == SCN_ENTITY ||
               element->kind == SCN_OPTIONAL) {
        return element;
    } else {
        snprintf(text, sizeof text, "%.99s?", element->text);
    }
    memcpy(made->text, text, sizeof text);
    return made;
}

/* The nth of three values, in rising order. */
static void append_leaf(sdb_buffer *out, scn_type kind, size_t nth) {
    static const char *const leaves[][3] = {
        [SCN_STRING] = {"\"\"", "\"a\"",
                        "\"long enough that no small copy takes it, and that two "
                        "of them need a second byte for their size\""},
        [SCN_I16] = {"-300", "0", "7"},
        [SCN_ENUM] = {"\"x\"", "\"y\"", "\"z\""},
        [SCN_ENTITY] = {"@1", "@2", "@3"},
        [SCN_CHARS] = {"\"\"", "\"ab\"", "\"\xc3\xab\xc3\xab\""},
        [SCN_BOOL] = {"false", "true", "true"},
        [SCN_VEC2] = {"[0.0, 1.5]", "[2.0, -3.0]", "[4.0, 4.0]"},
        [SCN_F64] = {"-0.1", "0.0", "2.5"},
        [SCN_ANY] = {"null", "[1, \"x\", [@2]]", "{ -1: {}, \"k\": 0.5, @1: null }"}};
    sdb_buffer_append_text(out, leaves[kind][nth]);
}

static void append_value(sdb_buffer *out, const node *type, int depth);

static void append_struct(sdb_buffer *out, size_t which, int depth) {
    for (size_t at = 0; at < FIELDS; at++) {
        sdb_buffer_printf(out, "%s%s: ", at ? ", " : "{ ", field_names[at]);
        append_value(out, fields[which][at], depth + 1);
    }
    sdb_buffer_append_text(out, " }");
}

static void append_value(sdb_buffer *out, const node *type, int depth) {
    size_t count = type->count == 2 ? 2 : depth < 5 ? below(4) : 0;
    if (type->kind == SCN_STRUCT) {
        append_struct(out, type->which, depth);
    } else if (!type->element) {
        append_leaf(out, type->kind, below(3));
    } else if (type->kind == SCN_OPTIONAL) {
        if (count) append_value(out, type->element, depth + 1);
        if (!count) sdb_buffer_append_text(out, "null");
    } else {
        sdb_buffer_append_text(out, !type->key ? "[" : count ? "{ " : "{");
        for (size_t at = 0; at < count; at++) {
            if (at) sdb_buffer_append_text(out, ", ");
            if (type->key) append_leaf(out, type->key->kind, at);
            if (type->key) sdb_buffer_append_text(out, ": ");
            append_value(out, type->element, depth + 1);
        }
        sdb_buffer_append_text(out, !type->key ? "]" : count ? " }" : "}");
    }
}

/* The patched build has another field first in each struct, wider numbers and other enum values. */
static const scn_layout *build(bool patched) {
    static char widened[STRUCTS + 1][FIELDS][128];
    scn_member members[STRUCTS + 1][FIELDS + 1];
    scn_struct_desc structs[STRUCTS + 1];
    for (size_t which = 0; which <= STRUCTS; which++) {
        members[which][0] = (scn_member){"extra", below(2) ? "u8" : "string"};
        for (size_t at = 0; at < FIELDS; at++) {
            char *text = memcpy(widened[which][at], fields[which][at]->text, sizeof **widened),
                 *number = text;
            while (patched && (number = strstr(number, "i16"))) number[1] = '6', number[2] = '4';
            members[which][at + 1] = (scn_member){field_names[at], text};
        }
        structs[which] = (scn_struct_desc){which < STRUCTS ? struct_names[which] : "C", 0,
                                           members[which] + !patched, FIELDS + patched};
    }
    scn_enum_desc enums[] = {ENUM("E", {"x", 0}, {"y", 1}, {"z", 2}),
                             ENUM("E", {"z", -1}, {"new", 0}, {"y", 1}, {"x", 9})};
    enums[1].size = 1;
    return nested_layout(structs[STRUCTS], &(scn_types){structs, STRUCTS, &enums[patched], 1});
}

static void write_by_batch(const scn_layout *layout, scn_id from, scn_id to, bool packed) {
    scn_batch *batch;
    scn_slice bytes;
    void *whole = calloc(1, scn_layout_describe(layout)->size);
    assert_ok(scn_batch_create(NULL, &batch, NULL));
    assert_txn_ok(txn, scn_component_get(txn, layout, &from, 1, whole, NULL));
    assert_txn_ok(txn, scn_component_get_encoded(txn, layout, &from, 1, &bytes, NULL));
    assert_ok(packed
                  ? scn_batch_component_set_encoded(batch, layout, &to, 1, bytes.data, bytes.count)
                  : scn_batch_component_set(batch, layout, &to, 1, whole));
    free(whole);
    assert_txn_ok(txn, scn_batch_apply(txn, batch, NULL));
    scn_batch_destroy(batch);
}

static void go_through_a_dump(void) {
    const char *first = fresh_path(".jsonl"), *second = fresh_path(".jsonl");
    assert_txn_ok(txn, scn_file_export(txn, first, NULL, NULL));
    scn_db *other = scene_create();
    scn_txn *write = scene_write(other);
    assert_txn_ok(write, scn_file_import(write, first, NULL, NULL));
    assert_txn_ok(write, scn_file_export(write, second, NULL, NULL));
    scene_commit(write);
    scn_db_close(other);
    char *texts[] = {read_file(first, NULL), read_file(second, NULL)};
    assert_string_equal(texts[0], texts[1]);
    free(texts[0]);
    free(texts[1]);
}

static void step(const scn_layout *const builds[2], sdb_buffer model[ENTITIES], bool is_first) {
    size_t to = below(ENTITIES), from = below(ENTITIES);
    sdb_buffer next = {0};
    if (is_first || below(2)) {
        append_struct(&next, STRUCTS, 0);
        assert_txn_ok(txn,
                      write_as(builds[!is_first && below(3) == 0], to + 1, sdb_buffer_text(&next)));
    } else if (model[from].size) {
        sdb_buffer_append(&next, model[from].data, model[from].size);
        write_by_batch(builds[below(3) == 0], from + 1, to + 1, below(2));
    } else {
        return;
    }
    sdb_buffer_free(&model[to]);
    model[to] = next;
}

TEST(values_come_back_as_they_went_in) {
    uint64_t first = setting("SCENEDB_SEED", 1);
    for (uint64_t run = first; run < first + setting("SCENEDB_RUNS", 60); run++) {
        sdb_buffer model[ENTITIES] = {{0}};
        seed = run;
        node_count = 0;
        set_stage(NULL);
        make_many(SCN_SCENE, ENTITIES, false);
        for (size_t which = 0; which <= STRUCTS; which++) {
            for (size_t at = 0; at < FIELDS; at++) fields[which][at] = random_type(which, 0);
        }
        const scn_layout *builds[] = {build(false), build(true)};
        for (size_t turn = 0; turn < 12; turn++) {
            step(builds, model, turn == 0);
            if (turn % 6 == 5) reopen();
            if (turn % 6 == 5 && WITH_FORMATS) go_through_a_dump();
            for (size_t at = 0; at < ENTITIES; at++) {
                if (model[at].size)
                    assert_string_equal(read_as(builds[0], at + 1), sdb_buffer_text(&model[at]));
            }
        }
        for (size_t at = 0; at < ENTITIES; at++) sdb_buffer_free(&model[at]);
        strike_stage(NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_come_back_as_they_went_in)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
