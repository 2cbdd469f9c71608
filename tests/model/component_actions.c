/* Random calls on components, the schema and metadata. Each call through a struct plays a build of
 * a game with its own idea of the component: some of the fields, under older or newer names and
 * types. */
#include "tests/model/near.h"
#include "tests/model/trial.h"

/* Every member gets a slot that the largest fits. */
enum { SLOT = sizeof(scn_mat4), STRUCT_SIZE = FIELDS * SLOT };

static size_t size_of(scn_type type) {
    static const size_t sizes[] = {[SCN_BOOL] = 1,
                                   [SCN_I8] = 1,
                                   [SCN_I16] = 2,
                                   [SCN_I32] = 4,
                                   [SCN_I64] = 8,
                                   [SCN_U8] = 1,
                                   [SCN_U16] = 2,
                                   [SCN_U32] = 4,
                                   [SCN_U64] = 8,
                                   [SCN_F32] = 4,
                                   [SCN_F64] = 8,
                                   [SCN_VEC2] = 8,
                                   [SCN_VEC3] = 12,
                                   [SCN_VEC4] = 16,
                                   [SCN_QUAT] = 16,
                                   [SCN_MAT4] = 64,
                                   [SCN_ENTITY] = 8,
                                   [SCN_STRING] = sizeof(scn_slice),
                                   [SCN_BYTES] = sizeof(scn_slice)};
    return sizes[type];
}

static bool is_signed(scn_type type) { return type >= SCN_I8 && type <= SCN_I64; }
static bool is_floats(scn_type type) { return type >= SCN_VEC2 && type <= SCN_MAT4; }

/* ---- Members of structs ---- */

static scn_value read_member(scn_type type, uint32_t count, const void *member);

static scn_value read_items(scn_type type, const char *items, size_t count) {
    scn_value *values = lasting(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = read_member(type, 0, items + i * size_of(type));
    return (scn_value){SCN_KIND_LIST, .data = values, .size = count};
}

static scn_value read_member(scn_type type, uint32_t count, const void *member) {
    const scn_slice *slice = member;
    if (count == SCN_LIST) return read_items(type, slice->data, slice->count);
    if (count) return read_items(type, member, count);
    if (is_floats(type)) return read_items(SCN_F32, member, size_of(type) / sizeof(float));
    if (type == SCN_F32) return (scn_value){SCN_KIND_FLOAT32, .real = *(const float *)member};
    if (type == SCN_F64) return (scn_value){SCN_KIND_FLOAT, .real = *(const double *)member};
    if (type == SCN_STRING || type == SCN_BYTES)
        return value_copy((scn_value){type == SCN_STRING ? SCN_KIND_STRING : SCN_KIND_BYTES,
                                      .data = slice->data, .size = slice->count});
    uint64_t bits = 0, sign = (uint64_t)1 << (8 * size_of(type) - 1);
    memcpy(&bits, member, size_of(type));
    int64_t number = (int64_t)(is_signed(type) ? (bits ^ sign) - sign : bits);
    if (type == SCN_ENTITY) return (scn_value){bits ? SCN_KIND_ENTITY : SCN_KIND_NULL, number};
    if (type == SCN_BOOL) return (scn_value){SCN_KIND_BOOL, number};
    return (scn_value){type == SCN_U64 && number < 0 ? SCN_KIND_UINT : SCN_KIND_INT, number};
}

/* Floats are kept tame, since they may be transforms. */
static void fill_one(trial *t, scn_type type, void *member) {
    if (type == SCN_STRING || type == SCN_BYTES) {
        const char *text = pick_text(t, SCN_MAX_VALUE_SIZE);
        *(scn_slice *)member = (scn_slice){text, strlen(text) + (type == SCN_BYTES)};
    } else if (type == SCN_ENTITY) {
        scn_id id = pick_entity(t, &(refusals){0});
        *(scn_id *)member = at(&t->scene, id)->existed && !one_in(t, 5) ? id : SCN_NO_ID;
    } else if (type == SCN_MAT4) {
        *(scn_mat4 *)member = scale_matrix(one_in(t, 2) ? -1 : 1, 1.25F, 0.75F);
    } else if (is_floats(type)) {
        for (size_t i = 0; i < size_of(type) / sizeof(float); i++)
            ((float *)member)[i] = random_between(&t->random, -2, 2);
    } else if (type == SCN_F32) {
        *(float *)member = one_in(t, 25) ? -0.0F : random_between(&t->random, 0.7F, 1.4F);
    } else if (type == SCN_F64) {
        *(double *)member = random_between(&t->random, -1e9F, 1e9F);
    } else {
        uint64_t bits = type == SCN_BOOL ? below(t, 2)
                        : one_in(t, 6)   ? random_next(&t->random)
                                         : below(t, 100);
        memcpy(member, &bits, size_of(type));
    }
}

static void fill_member(trial *t, scn_type type, uint32_t count, void *member) {
    char *items = member;
    size_t length = count ? count : 1;
    if (count == SCN_LIST) {
        length = below(t, type != SCN_STRING && one_in(t, 20) ? t->climate.long_text / 16 : 4);
        items = lasting(length, size_of(type));
        *(scn_slice *)member = (scn_slice){items, length};
    }
    for (size_t i = 0; i < length; i++) fill_one(t, type, items + i * size_of(type));
}

static scn_value pick_value(trial *t, scn_type type, uint32_t count) {
    void *member = lasting(1, SLOT);
    fill_member(t, type, count, member);
    return read_member(type, count, member);
}

static bool fits(scn_value value, scn_type type) {
    for (size_t i = 0; value.kind == SCN_KIND_LIST && i < value.size; i++)
        if (!fits(((const scn_value *)value.data)[i], type)) return false;
    if (value.kind != SCN_KIND_INT || size_of(type) == 8) return true;
    int64_t span = (int64_t)1 << (8 * size_of(type)), lowest = is_signed(type) ? -span / 2 : 0;
    return value.integer >= lowest && value.integer < lowest + span;
}

/* ---- One build's view of a component ---- */

typedef struct view {
    size_t type;
    bool renamed;
    size_t count;
    size_t covers[FIELDS]; /* each field's index in the catalog */
    scn_field fields[FIELDS];
    char *defaults;
    scn_layout *layout;
} view;

static const char *const *only_name(const char *name) {
    return lasting_copy((const char *[]){name, NULL}, 2 * sizeof name);
}

static char *pick_structs(trial *t, const view *v, size_t count) {
    char *structs = lasting(count, STRUCT_SIZE);
    for (size_t i = 0; i < count; i++)
        for (const scn_field *f = v->fields; f < v->fields + v->count; f++)
            fill_member(t, f->type, f->count, structs + i * STRUCT_SIZE + f->offset);
    return structs;
}

static scn_value member_of(const view *v, size_t n, const char *one_struct) {
    return read_member(v->fields[n].type, v->fields[n].count, one_struct + v->fields[n].offset);
}

static void cover_field(trial *t, view *v, size_t index, bool may_upgrade) {
    const catalog_field *f = &catalog[v->type].fields[index];
    const stored_field *stored = &t->scene.types[v->type].fields[index];
    if (!f->name || one_in(t, 3) || (!may_upgrade && !stored->rank)) return;
    bool renamed = f->later_name && (stored->renamed ? one_in(t, 2) : may_upgrade && one_in(t, 15));
    bool widened = f->later_type && (stored->widened ? one_in(t, 2) : may_upgrade && one_in(t, 15));
    v->covers[v->count] = index;
    v->fields[v->count] =
        (scn_field){renamed ? f->later_name : f->name, widened ? f->later_type : f->type, f->count,
                    v->count * SLOT, renamed ? only_name(f->name) : NULL};
    v->count++;
}

static view pick_view(trial *t, size_t type, bool may_upgrade) {
    const catalog_type *c = &catalog[type];
    view v = {type, c->later_name && (t->scene.types[type].renamed ? one_in(t, 2)
                                                                   : may_upgrade && one_in(t, 20))};
    for (size_t i = 0, start = below(t, FIELDS); i < FIELDS; i++)
        cover_field(t, &v, (start + i) % FIELDS, may_upgrade);
    v.defaults = pick_structs(t, &v, 1);
    for (const scn_field *f = v.fields; f < v.fields + v.count; f++)
        if (f->type == SCN_ENTITY) memset(v.defaults + f->offset, 0, SLOT);
    scn_layout_desc desc = {
        sizeof desc, v.renamed ? c->later_name : c->name,  STRUCT_SIZE, v.fields, v.count,
        v.defaults,  v.renamed ? only_name(c->name) : NULL};
    assert_ok(scn_layout_create(&desc, &v.layout, NULL));
    return v;
}

static void set_on_holders(scene *s, size_t type, size_t field, scn_value value) {
    for (scn_id id = 1; id <= s->last_id; id++)
        if (at(s, id)->components[type]) set_field(at(s, id), s, type, field, value);
}

static void upgrade(scene *s, const view *v, bool take_defaults) {
    stored_type *type = &s->types[v->type];
    if (!type->rank) type->rank = ++s->last_rank;
    type->renamed |= v->renamed;
    for (size_t n = 0; n < v->count; n++) {
        size_t index = v->covers[n];
        stored_field *field = &type->fields[index];
        scn_value initial = member_of(v, n, v->defaults);
        if (take_defaults || !field->rank) type->defaults.fields[index] = initial;
        if (!field->rank) {
            field->rank = ++s->last_rank;
            set_on_holders(s, v->type, index, initial);
        }
        field->renamed |= v->fields[n].former_names != NULL;
        field->widened |= v->fields[n].type != catalog[v->type].fields[index].type;
    }
}

static void give_component(scene *s, scn_id id, size_t type) {
    const row **held = &at(s, id)->components[type];
    if (!*held) *held = lasting_copy(&s->types[type].defaults, sizeof(row));
}

static void write_struct(scene *s, scn_id id, const view *v, const char *one_struct) {
    give_component(s, id, v->type);
    for (size_t n = 0; n < v->count; n++)
        set_field(at(s, id), s, v->type, v->covers[n], member_of(v, n, one_struct));
}

/* ---- Structs ---- */

static void set_structs(trial *t) {
    refusals expected = 0;
    id_list ids = pick_entities(t, &expected);
    view v = pick_view(t, below(t, TYPES), true);
    size_t long_text = t->climate.long_text;
    if (ids.count > 20) t->climate.long_text = 100;
    const char *structs = pick_structs(t, &v, ids.count);
    t->climate.long_text = long_text;
    if (succeeds(t, scn_component_set(t->txn, v.layout, ids.ids, ids.count, structs), expected)) {
        upgrade(&t->scene, &v, false);
        for (size_t i = 0; i < ids.count; i++)
            write_struct(&t->scene, ids.ids[i], &v, structs + i * STRUCT_SIZE);
    }
    scn_layout_destroy(v.layout);
}

static scn_value expected_member(const scene *s, scn_id id, const view *v, size_t n) {
    const row *held = at(s, id)->components[v->type];
    if (held && s->types[v->type].fields[v->covers[n]].rank) return held->fields[v->covers[n]];
    return member_of(v, n, v->defaults);
}

static void get_structs(trial *t) {
    const scene *s = &t->scene;
    refusals expected = 0;
    id_list ids = pick_entities(t, &expected);
    view v = pick_view(t, below(t, TYPES), true);
    bool *found = one_in(t, 4) ? NULL : lasting(ids.count, sizeof *found);
    for (size_t i = 0; i < ids.count; i++) {
        if (!found && !at(s, ids.ids[i])->components[v.type]) expected |= REFUSAL(SCN_NOT_FOUND);
        for (size_t n = 0; n < v.count; n++)
            if (!fits(expected_member(s, ids.ids[i], &v, n), v.fields[n].type))
                expected |= REFUSAL(SCN_OUT_OF_RANGE);
    }
    char *structs = lasting(ids.count, STRUCT_SIZE);
    scn_status status = scn_component_get(t->txn, v.layout, ids.ids, ids.count, structs, found);
    for (size_t i = succeeds(t, status, expected) ? 0 : ids.count; i < ids.count; i++) {
        if (found) assert_int_equal(found[i], at(s, ids.ids[i])->components[v.type] != NULL);
        for (size_t n = 0; n < v.count; n++)
            assert_value(member_of(&v, n, structs + i * STRUCT_SIZE),
                         expected_member(s, ids.ids[i], &v, n));
    }
    scn_layout_destroy(v.layout);
}

static void add_components(trial *t) {
    enum { COUNT = 2 };
    refusals expected = 0;
    scn_id id = pick_entity(t, &expected);
    view views[COUNT];
    scn_component_value values[COUNT];
    bool has[COUNT], skipped[COUNT];
    for (size_t i = 0, first = below(t, TYPES); i < COUNT; i++) {
        size_t type = (first + i) % TYPES;
        has[i] = at(&t->scene, id)->components[type] != NULL;
        views[i] = pick_view(t, type, !has[i]);
        values[i].layout = views[i].layout;
        values[i].value = one_in(t, 3) ? NULL : pick_structs(t, &views[i], 1);
    }
    bool added = succeeds(t, scn_component_add(t->txn, id, values, COUNT, skipped), expected);
    for (size_t i = 0; i < COUNT; i++) {
        scn_layout_destroy(views[i].layout);
        if (added) assert_int_equal(skipped[i], has[i]);
        if (!added || has[i]) continue;
        upgrade(&t->scene, &views[i], false);
        write_struct(&t->scene, id, &views[i],
                     values[i].value ? values[i].value : views[i].defaults);
    }
}

static void remove_component(trial *t) {
    scn_id id = pick_entity(t, &(refusals){0});
    size_t type = below(t, TYPES);
    const row **held = &at(&t->scene, id)->components[type];
    succeeds(t, scn_component_remove(t->txn, id, catalog[type].name),
             *held ? 0 : REFUSAL(SCN_NOT_FOUND));
    *held = NULL;
}

/* ---- Fields by name ---- */

static void set_fields(trial *t) {
    scene *s = &t->scene;
    refusals expected = 0;
    scn_id id = pick_entity(t, &expected);
    size_t type = below(t, TYPES), count = 0, indexes[FIELDS];
    if (!s->types[type].rank) expected |= REFUSAL(SCN_NOT_FOUND);
    scn_named_value values[FIELDS];
    for (size_t index = 0; index < FIELDS; index++) {
        const catalog_field *f = &catalog[type].fields[index];
        bool stored = s->types[type].fields[index].rank;
        if (!f->name || !one_in(t, stored ? 2 : 20)) continue;
        scn_value value = pick_value(t, f->later_type ? f->later_type : f->type, f->count);
        if (!stored) expected |= REFUSAL(SCN_NOT_FOUND);
        if (!fits(value, field_type(s, type, index))) expected |= REFUSAL(SCN_OUT_OF_RANGE);
        if (f->type < SCN_STRING && one_in(t, 40)) {
            value = (scn_value){SCN_KIND_STRING, .data = "1", .size = 1};
            expected |= REFUSAL(SCN_WRONG_TYPE);
        }
        indexes[count] = index;
        values[count++] = (scn_named_value){field_name(s, type, index), value};
    }
    if (!succeeds(t, scn_field_set(t->txn, id, catalog[type].name, values, count), expected))
        return;
    give_component(s, id, type);
    for (size_t n = 0; n < count; n++) set_field(at(s, id), s, type, indexes[n], values[n].value);
}

/* ---- The schema ---- */

static size_t pick_own_type(trial *t) { return BUILT_INS + below(t, TYPES - BUILT_INS); }

static scn_status define_without_struct(trial *t, const view *v) {
    const catalog_type *c = &catalog[v->type];
    scn_field_info fields[FIELDS];
    for (size_t n = 0; n < v->count; n++)
        fields[n] = (scn_field_info){v->fields[n].name, v->fields[n].type, v->fields[n].count,
                                     member_of(v, n, v->defaults), v->fields[n].former_names};
    scn_component_info info = {v->renamed ? c->later_name : c->name, fields, v->count,
                               v->renamed ? only_name(c->name) : NULL};
    return scn_schema_define(t->txn, &info);
}

static void define(trial *t) {
    view v = pick_view(t, pick_own_type(t), true);
    succeeds(
        t, one_in(t, 2) ? scn_component_define(t->txn, v.layout) : define_without_struct(t, &v), 0);
    upgrade(&t->scene, &v, true);
    scn_layout_destroy(v.layout);
}

static void alter(trial *t) {
    scene *s = &t->scene;
    size_t type = pick_own_type(t), index = below(t, FIELDS);
    const catalog_field *f = &catalog[type].fields[index];
    stored_field *stored = &s->types[type].fields[index];
    if (!f->name) return;
    refusals expected = stored->rank ? 0 : REFUSAL(SCN_NOT_FOUND);
    if (f->later_name && !stored->renamed && one_in(t, 2)) {
        stored->renamed =
            succeeds(t, scn_schema_rename_field(t->txn, type_name(s, type), f->name, f->later_name),
                     expected);
    } else if (succeeds(t, scn_schema_drop_field(t->txn, type_name(s, type), f->name), expected)) {
        *stored = (stored_field){0};
        s->types[type].defaults.fields[index] = (scn_value){SCN_KIND_NULL};
        set_on_holders(s, type, index, (scn_value){SCN_KIND_NULL});
    }
}

/* ---- Metadata ---- */

static void set_meta(trial *t) {
    static const scn_type types[] = {SCN_BOOL, SCN_I64, SCN_U64, SCN_F64, SCN_STRING, SCN_BYTES};
    size_t slot = below(t, METAS);
    scn_value value = {SCN_KIND_NULL};
    if (!one_in(t, 4))
        value = pick_value(t, types[below(t, COUNT_OF(types))], one_in(t, 4) ? SCN_LIST : 0);
    succeeds(t, scn_meta_set(t->txn, meta_names[slot], &value), 0);
    t->scene.meta[slot] = value;
}

static void set_user_version(trial *t) {
    t->scene.user_version = below(t, 5);
    succeeds(t, scn_user_version_set(t->txn, t->scene.user_version), 0);
}

/* An index changes no result. Comparing the scene checks that it holds what its field does. */
static void index_or_drop(trial *t) {
    size_t type = below(t, TYPES), field = below(t, FIELDS);
    bool of_names = one_in(t, 6) || !t->scene.types[type].fields[field].rank;
    const char *component = of_names ? NULL : type_name(&t->scene, type);
    const char *name = of_names ? NULL : field_name(&t->scene, type, field);
    scn_value each[2] = {{SCN_KIND_NULL}, {SCN_KIND_NULL}};
    size_t depth = 0;
    scn_status status = scn_index_create(t->txn, component, name, NULL, depth);
    while (status == SCN_WRONG_TYPE && depth < COUNT_OF(each))
        status = scn_index_create(t->txn, component, name, each, ++depth);
    if (status == SCN_WRONG_TYPE && field_type(&t->scene, type, field) == SCN_BYTES) return;
    succeeds(t, status, 0);
    if (!one_in(t, 3)) return;
    succeeds(t, scn_index_drop(t->txn, component, name, each, depth), 0);
    assert_status(scn_index_drop(t->txn, component, name, each, depth), SCN_NOT_FOUND);
}

const action component_actions[] = {
    ACTION(index_or_drop, 3),
    ACTION(set_structs, 14),
    ACTION(get_structs, 6),
    ACTION(add_components, 4),
    ACTION(remove_component, 5),
    ACTION(set_fields, 6),
    ACTION(define, 2),
    ACTION(alter, 1),
    ACTION(set_meta, 2),
    ACTION(set_user_version, 1),
    {0},
};
