/* Random scenes go through a dump and a save, and must come back with the same bits. SCENEDB_SEED
 * and SCENEDB_ROUNDS choose others and more. */
#include "fixture.h"

#include "db/components/component.h"
#include "db/diff/compare.h"
#include "db/entities/hierarchy.h"
#include "scenedb/query.h"
#include "storage/support/arena.h"

enum { TYPES = 5, FIELDS = 6, STEPS = 400, MEMBER_SIZE = 3 * sizeof(scn_mat4) };

typedef struct maker {
    fixture *fx;
    uint64_t seed;
    sdb_arena arena;
    scn_id last_id;
    scn_layout *layouts[TYPES];
    bool is_nested;
} maker;

static uint64_t below(maker *self, uint64_t bound) { return random_below(&self->seed, bound); }

/* Often all zeros or ones in some of its bytes, which makes extremes, NaNs and infinities. */
static uint64_t awkward_bits(maker *self) {
    static const uint64_t edges[] = {
        0, UINT64_MAX, INT64_MAX, 0x7F8000007F800001, 0xFFF0000000000000, 0x8000000080000000};
    return below(self, 3) ? random_next(&self->seed) : edges[below(self, COUNT_OF(edges))];
}

static const char *awkward_text(maker *self) {
    static const char *const pieces[] = {
        "a",  "b",    ".", "/",        "\"",           "\\",
        "\n", "\x01", " ", "\xC3\xA9", "\xE2\x80\xA8", "\xF0\x9F\x98\x80"};
    char text[32];
    snprintf(text, sizeof text, "%s%s", pieces[below(self, COUNT_OF(pieces))],
             pieces[below(self, COUNT_OF(pieces))]);
    return sdb_arena_copy_text(&self->arena, text);
}

static void fill_element(maker *self, scn_type type, char *out) {
    for (size_t at = 0, size = sdb_type_size(type); at < size; at += 8)
        memcpy(out + at, &(uint64_t){awkward_bits(self)}, size - at < 8 ? size - at : 8);
    if (type == SCN_BOOL) *out &= 1;
    if (type == SCN_ENTITY) memcpy(out, &(scn_id){below(self, self->last_id + 1)}, sizeof(scn_id));
    if (!sdb_is_sized(type)) return;
    const char *text = awkward_text(self);
    /* Now and then empty, or with its NUL. */
    size_t size = below(self, 4) ? strlen(text) + below(self, 2) : 0;
    memcpy(out, &(scn_slice){text, size}, sizeof(scn_slice));
}

static void *random_struct(maker *self, const scn_layout_desc *desc) {
    char *bytes = sdb_arena_alloc(&self->arena, 1, desc->size);
    for (size_t nth = 0; nth < desc->field_count; nth++) {
        const scn_field *field = &desc->fields[nth];
        char *out = bytes + field->offset;
        size_t count = field->count == SCN_LIST ? below(self, 4) : field->count + !field->count;
        if (field->count == SCN_LIST) {
            char *elements = sdb_arena_alloc(&self->arena, count, sdb_type_size(field->type));
            memcpy(out, &(scn_slice){elements, count}, sizeof(scn_slice));
            out = elements;
        }
        for (size_t at = 0; at < count; at++)
            fill_element(self, field->type, out + at * sdb_type_size(field->type));
    }
    return bytes;
}

static void define_types(maker *self) {
    static const char *const names[] = {"a", "b", "c", "d", "e", "f"};
    static const uint32_t counts[] = {0, 0, 1, 3, SCN_LIST};
    fixture *fx = self->fx;
    for (size_t type = 0; type < TYPES; type++) {
        scn_field fields[FIELDS];
        scn_layout_desc desc = {sizeof desc,
                                names[type],
                                FIELDS * MEMBER_SIZE,
                                fields,
                                below(self, FIELDS + 1),
                                .former_names = type ? NULL : (const char *const[]){"old", NULL}};
        for (size_t at = 0; at < FIELDS; at++)
            fields[at] = (scn_field){names[at], (scn_type)(SCN_BOOL + below(self, SCN_ENTITY)),
                                     counts[below(self, COUNT_OF(counts))], at * MEMBER_SIZE};
        desc.defaults = random_struct(self, &desc);
        assert_ok(scn_layout_create(&desc, &self->layouts[type], NULL));
        OK(scn_component_define(fx->txn, self->layouts[type]));
        if (desc.field_count)
            OK(scn_schema_rename_field(fx->txn, names[type], "a", awkward_text(self)));
    }
}

/* ---- Nested types ---- */

static void define_nested_types(maker *self) {
    static const char *const shapes[] = {"%s",
                                         "%s[]",
                                         "%s[2][]",
                                         "%s?",
                                         "map<string, %s>",
                                         "map<i64, %s>",
                                         "map<Mood, %s>",
                                         "map<entity, %s>",
                                         "map<u8, %s[]>[2]"};
    static const char *const elements[] = {"Mood", "Plain",  "Tree", "any",  "char[9]", "u64",
                                           "f32",  "entity", "bool", "vec2", "bytes"};
    fixture *fx = self->fx;
    sdb_buffer text = {0};
    sdb_buffer_append_text(&text,
                           "enum Mood { calm, `so \"so\"`, angry }\n"
                           "struct Plain { on: bool, mood: Mood, at: entity, x: f64 = 0.5 }\n"
                           "struct Tree { plain: Plain, text: string, kids: Tree[] }\n");
    for (int at = 0; at < FIELDS; at++) {
        const char *shape = shapes[below(self, COUNT_OF(shapes))];
        const char *element = elements[below(self, COUNT_OF(elements))];
        if (!strcmp(shape, "%s?") && strstr("any entity", element)) shape = "%s"; /* can be null */
        const char *hole = strchr(shape, '%');
        sdb_buffer_printf(&text, "component Deep { f%d: %.*s%s%s }\n", at, (int)(hole - shape),
                          shape, element, hole + 2);
    }
    OK(scn_txn_execute(fx->txn, sdb_buffer_text(&text), NULL));
    sdb_buffer_free(&text);
}

static scn_value text_value(const char *text) {
    return (scn_value){SCN_KIND_STRING, .data = text, .size = strlen(text)};
}

static scn_value random_value(maker *self, const sdb_datatype *type, int depth);

static scn_value random_parts(maker *self, const sdb_datatype *type, int depth) {
    bool is_keyed = type->kind == SCN_MAP || type->kind == SCN_STRUCT;
    size_t size = sdb_most_parts(type);
    if (size == SIZE_MAX) size = depth < 5 ? below(self, 3) : 0;
    scn_value *parts = sdb_arena_alloc(&self->arena, 2 * size, sizeof *parts);
    for (size_t at = 0; at < (is_keyed ? 2 * size : size); at++) {
        if (type->kind != SCN_STRUCT) {
            parts[at] = random_value(self, sdb_part_type(type, at), depth + 1);
        } else if (at % 2) {
            parts[at] = random_value(self, type->fields[at / 2].datatype, depth + 1);
        } else {
            parts[at] = text_value(type->fields[at / 2].name);
        }
    }
    return (scn_value){is_keyed ? SCN_KIND_MAP : SCN_KIND_LIST, .data = parts, .size = size};
}

static scn_value random_value(maker *self, const sdb_datatype *type, int depth) {
    static const sdb_datatype list = {SCN_ARRAY, SCN_LIST, &sdb_any_type};
    static const sdb_datatype named = {SCN_MAP, 0, &sdb_any_type, &sdb_simple_types[SCN_STRING]};
    static const sdb_datatype linked = {SCN_MAP, 0, &sdb_any_type, &sdb_simple_types[SCN_ENTITY]};
    static const sdb_datatype *const nesting[] = {&list, &named, &linked};
    _Alignas(max_align_t) char member[sizeof(scn_slice)] = "";
    switch (type->kind) {
    case SCN_ANY:
        return random_value(self,
                            below(self, 2) ? nesting[below(self, COUNT_OF(nesting))]
                                           : &sdb_simple_types[1 + below(self, SCN_ENTITY)],
                            depth);
    case SCN_OPTIONAL:
        return below(self, 3) ? random_value(self, type->element, depth) : (scn_value){0};
    case SCN_ENUM: return text_value(type->fields[below(self, type->field_count)].name);
    case SCN_CHARS:
    case SCN_STRING: return text_value(awkward_text(self));
    case SCN_BYTES: return (scn_value){SCN_KIND_BYTES, .data = "\xFF", .size = below(self, 3)};
    default:
        if (type->element || type->kind == SCN_STRUCT) return random_parts(self, type, depth);
        fill_element(self, type->kind, member);
        return sdb_number_from_stored(type, member);
    }
}

static void set_nested_field(maker *self, scn_id id) {
    const sdb_field *field = &sdb_type_find(self->fx->txn, "Deep")->fields[below(self, FIELDS)];
    scn_named_value given = {field->name, random_value(self, field->datatype, 0)};
    scn_field_set(self->fx->txn, id, "Deep", &given, 1);
}

/* ---- Scenes ---- */

static scn_id random_parent(maker *self) {
    scn_id id = 1 + below(self, self->last_id + 1);
    return sdb_is_alive(self->fx->txn, id) ? id : below(self, 4) ? SCN_SCENE : SCN_SHELF;
}

/* The model refuses some of these, such as a cycle or a key that is taken, and that is fine. */
static void change_something(maker *self) {
    scn_txn *txn = self->fx->txn;
    scn_id id = random_parent(self), other = random_parent(self);
    const scn_layout *layout = self->layouts[below(self, TYPES)];
    scn_attach_options position = {sizeof position, .at_position = true,
                                   .position = below(self, 3)};
    scn_value values[] = {{SCN_KIND_INT, (int64_t)awkward_bits(self)},
                          {SCN_KIND_UINT, -1},
                          {SCN_KIND_FLOAT, .real = 1},
                          {SCN_KIND_FLOAT32, .real = 0.1F},
                          {SCN_KIND_BYTES, .data = "\xFF", .size = 1},
                          {SCN_KIND_LIST, .data = values, .size = 5}};
    scn_tag_key key;
    if (self->is_nested && below(self, 2)) set_nested_field(self, id);
    switch (below(self, 16)) {
    case 0: scn_entity_destroy(txn, id); break;
    case 1: scn_entity_attach(txn, other, &id, 1, &position); break;
    case 2: scn_entity_set_enabled(txn, id, below(self, 2)); break;
    case 3: scn_entity_set_static(txn, id, true); break;
    case 4:
        scn_entity_set_key(
            txn, id,
            &(scn_key){below(self, 2) ? awkward_text(self) : NULL, (int64_t)awkward_bits(self)});
        break;
    case 5: scn_tag_add(txn, below(self, 2) ? "t" : awkward_text(self), &id, 1); break;
    case 6: scn_tag_add_keyed(txn, id, below(self, 2) ? "t" : "t.u", &key); break;
    case 7: scn_group_link(txn, id, &other, 1); break;
    case 8: scn_meta_set(txn, awkward_text(self), &values[below(self, COUNT_OF(values))]); break;
    case 9: scn_user_version_set(txn, awkward_bits(self)); break;
    case 10:
    case 11:
    case 12:
        scn_component_set(txn, layout, &id, 1, random_struct(self, sdb_layout_desc(layout)));
        break;
    default: self->last_id = scene_entity(txn, id, below(self, 5) ? awkward_text(self) : NULL);
    }
}

/* Equal dumps would not show what a dump leaves out, and a diff takes any NaN for any other. */
static void assert_same_bits(scn_txn *a, scn_txn *b, scn_id last_id) {
    for (uint64_t number = 1; number <= sdb_type_count(a); number++) {
        const sdb_type *left = sdb_type_get(a, number), *right = sdb_type_get(b, number);
        for (scn_id id = 0; id <= last_id; id++) {
            for (size_t at = 0; (!id || sdb_has_component(a, left, id)) && at < left->field_count;
                 at++) {
                sdb_bytes x = id ? sdb_field_stored(a, left, &left->fields[at], id)
                                 : left->fields[at].initial;
                sdb_bytes y = id ? sdb_field_stored(b, right, &right->fields[at], id)
                                 : right->fields[at].initial;
                assert_int_equal(x.size, y.size);
                if (x.size) assert_memory_equal(x.data, y.data, x.size);
            }
        }
    }
}

/* Returns the dump after a second import, under other ids. The caller frees it. */
static char *import_and_compare(maker *self, const char *path, const char *dump) {
    fixture *copy = fixture_open(), *shifted = fixture_open();
    assert_true(import_file(copy, path).entities > 20);
    assert_string_equal(export_text(copy, "again.jsonl", NULL), dump);
    assert_same_bits(self->fx->txn, copy->txn, self->last_id);
    assert_string_equal(diff_text(copy, path, SCN_DIFF_AUTO), "");
    import_file(copy, path);
    char *twice = strdup(export_text(copy, "twice.jsonl", NULL));

    assert_ok(scn_entity_destroy(shifted->txn, scene_entity(shifted->txn, SCN_SCENE, NULL)));
    assert_ok(
        scn_user_version_set(shifted->txn, sdb_counter_get(copy->txn, SDB_COUNTER_USER_VERSION)));
    import_file(shifted, path);
    assert_string_equal(diff_text(shifted, path, SCN_DIFF_BY_PATH), "");
    fixture_close(shifted);
    fixture_close(copy);
    return twice;
}

/* Without the shortcut that leaves out entities whose bytes are the same. */
static size_t count_differences_slowly(scn_txn *txn, const char *save) {
    scn_db *db = scene_open(save);
    sdb_differ differ = {{{scene_read(db), txn}, SCN_DIFF_BY_ID}};
    assert_ok(sdb_compare_metadata(&differ));
    size_t count = differ.found.count;
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        sdb_traversal all = {differ.pairing.txns[side]};
        for (scn_id id; (id = sdb_traversal_next(&all)); count += differ.found.count)
            assert_ok(sdb_compare_entity(&differ, side, id));
        sdb_traversal_end(&all);
    }
    scn_txn_abort(differ.pairing.txns[SDB_OLD]);
    sdb_differ_free(&differ);
    scn_db_close(db);
    return count;
}

static void diff_after_each_change(maker *self) {
    const char *save = save_as(self->fx, (scn_target){0});
    size_t count = 0;
    for (int step = 0; step < STEPS / 10; step++) {
        scn_diff *diff;
        const scn_difference *difference;
        change_something(self);
        assert_ok(scn_diff_open(self->fx->txn, save, NULL, &diff));
        for (count = 0; scn_diff_next(diff, &difference) == SCN_OK;) count++;
        scn_diff_close(diff);
        assert_int_equal(count, count_differences_slowly(self->fx->txn, save));
    }
    assert_true(count > 0);
}

static void round_trip(uint64_t seed) {
    maker self = {fixture_open(), seed, .is_nested = seed % 2};
    define_types(&self);
    if (self.is_nested) define_nested_types(&self);
    for (int step = 0; step < STEPS; step++) change_something(&self);
    uint64_t nested = 0;
    scn_schema_count(self.fx->txn, "Deep", &nested);
    assert_true(!self.is_nested || nested > 10);

    char *dump = strdup(export_text(self.fx, "random.jsonl", NULL));
    const char *path = scratch_path("random.jsonl");
    assert_contains(dump, self.is_nested ? "'dump','version':2" : "'dump','version':1");
    assert_string_equal(diff_text(self.fx, path, SCN_DIFF_AUTO), "");
    char *from_dump = import_and_compare(&self, path, dump);
    char *from_save =
        import_and_compare(&self, save_as(self.fx, (scn_target){.packed = WITH_PACKED}), dump);
    assert_string_equal(from_save, from_dump);
    free(from_save);
    free(from_dump);
    free(dump);
    diff_after_each_change(&self);

    for (size_t type = 0; type < TYPES; type++) scn_layout_destroy(self.layouts[type]);
    sdb_arena_free(&self.arena);
    fixture_close(self.fx);
}

static void random_scenes_survive_a_dump_and_a_save(void **state) {
    (void)state;
    uint64_t first = setting("SCENEDB_SEED", 1), rounds = setting("SCENEDB_ROUNDS", 20);
    for (uint64_t seed = first; seed < first + rounds; seed++) round_trip(seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_scenes_survive_a_dump_and_a_save)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
