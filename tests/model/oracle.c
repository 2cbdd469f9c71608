#include "tests/model/oracle.h"

#include "storage/support/arena.h"

#include <math.h>

const catalog_type catalog[TYPES] = {
    {"Transform",
     NULL,
     {{"position", NULL, SCN_VEC3}, {"scale", NULL, SCN_F32}, {"rotation", NULL, SCN_QUAT}}},
    {"PostTransform", NULL, {{"matrix", NULL, SCN_MAT4}}},
    {"Health",
     "Vitality",
     {{"hp", "health", SCN_I16, SCN_I64},
      {"max", NULL, SCN_U8, SCN_I32},
      {"regen", "rate", SCN_F32, SCN_F64},
      {"alive", NULL, SCN_BOOL},
      {"seed", NULL, SCN_U64}}},
    {"Label",
     NULL,
     {{"text", "caption", SCN_STRING},
      {"icon", NULL, SCN_BYTES},
      {"lines", NULL, SCN_STRING, 0, SCN_LIST},
      {"tint", NULL, SCN_VEC4},
      {"sides", NULL, SCN_BYTES, 0, 2}}},
    {"Links",
     NULL,
     {{"target", "aim", SCN_ENTITY},
      {"pair", NULL, SCN_ENTITY, 0, 2},
      {"others", NULL, SCN_ENTITY, 0, SCN_LIST},
      {"weight", NULL, SCN_I8}}},
    {"Route",
     NULL,
     {{"points", NULL, SCN_VEC2, 0, SCN_LIST},
      {"cell", NULL, SCN_U16, SCN_U32, 3},
      {"costs", "prices", SCN_I8, SCN_I32, SCN_LIST}}},
    {"Marker", "Pin"},
};

const char *const meta_names[METAS] = {"Slot", "play_time", "thumbnail", "\xc3\xa9t\xc3\xa9"};

/* ---- Memory ---- */

static sdb_arena memory;

void *lasting(size_t count, size_t size) {
    void *room = sdb_arena_alloc(&memory, count, size);
    if (!room) abort();
    return room;
}

void *lasting_copy(const void *data, size_t size) {
    void *copy = lasting(size + 1, 1);
    return size ? memcpy(copy, data, size) : copy;
}

void oracle_forget(void) { sdb_arena_free(&memory); }

id_list list_with_room(size_t count) { return (id_list){lasting(count, sizeof(scn_id)), 0}; }

bool list_has(id_list list, scn_id id) {
    for (size_t i = 0; i < list.count; i++)
        if (list.ids[i] == id) return true;
    return false;
}

static scn_value floats(const float *numbers, size_t count) {
    scn_value *items = lasting(count, sizeof *items);
    for (size_t i = 0; i < count; i++) items[i] = (scn_value){SCN_KIND_FLOAT32, .real = numbers[i]};
    return (scn_value){SCN_KIND_LIST, .data = items, .size = count};
}

scene oracle_new(void) {
    static const float origin[3], no_turn[4] = {0, 0, 0, 1};
    static const float identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    row transform = {{floats(origin, 3), {SCN_KIND_FLOAT32, .real = 1}, floats(no_turn, 4)}};
    scene s = {calloc(1, sizeof(entity)), .last_rank = 3};
    s.types[TRANSFORM] = (stored_type){1, false, {{1}, {2}, {3}}, transform};
    s.types[POST_TRANSFORM] = (stored_type){2, false, {{1}}, {{floats(identity, 16)}}};
    return s;
}

scene oracle_copy(const scene *s) {
    scene copy = *s;
    size_t size = (s->last_id + 1) * sizeof(entity);
    copy.entities = malloc(size);
    if (!copy.entities) abort();
    memcpy(copy.entities, s->entities, size);
    return copy;
}

void oracle_free(scene *s) {
    free(s->entities);
    s->entities = NULL;
}

/* ---- Questions ---- */

bool is_forest(scn_id id) { return id == SCN_SCENE || id == SCN_SHELF; }

entity *at(const scene *s, scn_id id) {
    if (is_forest(id)) return (entity *)&s->forests[id - SCN_SCENE];
    return &s->entities[id <= s->last_id ? id : 0];
}

scn_id forest_of(const scene *s, scn_id id) {
    while (!is_forest(id)) id = at(s, id)->parent;
    return id;
}

bool is_ancestor(const scene *s, scn_id ancestor, scn_id id) {
    while (!is_forest(id))
        if ((id = at(s, id)->parent) == ancestor) return true;
    return false;
}

id_list children_of(const scene *s, scn_id parent) {
    size_t count = 0;
    for (scn_id id = at(s, parent)->first; id; id = at(s, id)->next) count++;
    id_list list = list_with_room(count);
    for (scn_id id = at(s, parent)->first; id; id = at(s, id)->next) list.ids[list.count++] = id;
    return list;
}

static size_t append_subtree(const scene *s, scn_id root, scn_id *out, size_t count) {
    if (out) out[count] = root;
    count++;
    for (scn_id id = at(s, root)->first; id; id = at(s, id)->next)
        count = append_subtree(s, id, out, count);
    return count;
}

id_list subtree_of(const scene *s, scn_id root) {
    id_list list = list_with_room(append_subtree(s, root, NULL, 0));
    list.count = append_subtree(s, root, list.ids, 0);
    return list;
}

scn_id child_named(const scene *s, scn_id parent, const char *name) {
    scn_id lowest = SCN_NO_ID;
    for (scn_id id = at(s, parent)->first; id && *name; id = at(s, id)->next)
        if ((!lowest || id < lowest) && strcmp(at(s, id)->name, name) == 0) lowest = id;
    return lowest;
}

bool keys_equal(const scn_key *a, const scn_key *b) {
    if (!a || !b) return a == b;
    if (a->text && b->text) return strcmp(a->text, b->text) == 0;
    return !a->text && !b->text && a->number == b->number;
}

scn_id holder_of_key(const scene *s, const scn_key *key) {
    for (scn_id id = 1; id <= s->last_id; id++)
        if (keys_equal(at(s, id)->key, key)) return id;
    return SCN_NO_ID;
}

const char *path_of(const scene *s, scn_id id) {
    if (is_forest(id)) return id == SCN_SHELF ? "~" : "";
    const char *name = at(s, id)->name, *above = path_of(s, at(s, id)->parent);
    if (!above || !*name || strchr(name, '/') || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return NULL;
    char *path = lasting(strlen(above) + strlen(name) + 2, 1);
    sprintf(path, "%s/%s", above, name);
    return path;
}

static float part(scn_value list, size_t i) {
    return (float)((const scn_value *)list.data)[i].real;
}

scn_mat4 world_of(const scene *s, scn_id id) {
    if (is_forest(id)) return scn_transform_to_matrix(scn_transform_identity());
    scn_mat4 world = world_of(s, at(s, id)->parent), post;
    const row *local = at(s, id)->components[TRANSFORM];
    if (local) {
        scn_value p = local->fields[0], q = local->fields[2];
        scn_transform transform = {{part(p, 0), part(p, 1), part(p, 2)},
                                   (float)local->fields[1].real,
                                   {part(q, 0), part(q, 1), part(q, 2), part(q, 3)}};
        world = scn_mat4_multiply(world, scn_transform_to_matrix(transform));
    }
    local = at(s, id)->components[POST_TRANSFORM];
    for (size_t i = 0; local && i < 16; i++) post.m[i] = part(local->fields[0], i);
    return local ? scn_mat4_multiply(world, post) : world;
}

bool has_zero_scale(const scene *s, scn_id id) {
    for (; !is_forest(id); id = at(s, id)->parent) {
        const row *local = at(s, id)->components[TRANSFORM];
        if (local && local->fields[1].real == 0) return true;
    }
    return false;
}

/* ---- The hierarchy ---- */

static void take_out(scene *s, scn_id id) {
    entity *e = at(s, id);
    if (!e->parent) return;
    *(e->previous ? &at(s, e->previous)->next : &at(s, e->parent)->first) = e->next;
    *(e->next ? &at(s, e->next)->previous : &at(s, e->parent)->last) = e->previous;
    e->parent = SCN_NO_ID;
}

void oracle_move(scene *s, scn_id id, scn_id parent, scn_id before) {
    take_out(s, id);
    entity *e = at(s, id);
    scn_id *behind = before ? &at(s, before)->previous : &at(s, parent)->last;
    e->parent = parent;
    e->next = before;
    e->previous = *behind;
    *behind = id;
    *(e->previous ? &at(s, e->previous)->next : &at(s, parent)->first) = id;
}

void oracle_attach(scene *s, scn_id parent, id_list children, size_t position) {
    for (size_t i = 0; i < children.count; i++) take_out(s, children.ids[i]);
    scn_id before = at(s, parent)->first;
    for (size_t i = 0; before && i < position; i++) before = at(s, before)->next;
    for (size_t i = 0; i < children.count; i++) oracle_move(s, children.ids[i], parent, before);
}

void oracle_make_room(scene *s, scn_id last_id) {
    if (last_id <= s->last_id) return;
    entity *grown = realloc(s->entities, (last_id + 1) * sizeof(entity));
    if (!grown) abort();
    memset(grown + s->last_id + 1, 0, (last_id - s->last_id) * sizeof(entity));
    s->entities = grown;
    s->last_id = last_id;
}

void oracle_create(scene *s, scn_id id, scn_id parent, const char *name) {
    oracle_make_room(s, id);
    assert_false(at(s, id)->existed);
    *at(s, id) = (entity){.alive = true, .existed = true, .name = name ? name : ""};
    oracle_move(s, id, parent, SCN_NO_ID);
}

/* ---- Destroying ---- */

static void mark(bool *marks, id_list list) {
    for (size_t i = 0; i < list.count; i++) marks[list.ids[i]] = true;
}

static id_list marked(const scene *s, const bool *marks) {
    id_list list = list_with_room(s->last_id);
    for (scn_id id = 1; id <= s->last_id; id++)
        if (marks[id]) list.ids[list.count++] = id;
    return list;
}

refusals oracle_plan_destroy(const scene *s, id_list *doomed, uint32_t flags) {
    bool *in_set = lasting(s->last_id + 1, sizeof(bool));
    mark(in_set, *doomed);
    for (size_t i = 0; (flags & SCN_DESTROY_TREE) && i < doomed->count; i++)
        mark(in_set, subtree_of(s, doomed->ids[i]));
    *doomed = marked(s, in_set);
    for (size_t i = 0; (flags & SCN_DESTROY_WITH_GROUPS) && i < doomed->count; i++)
        mark(in_set, at(s, doomed->ids[i])->group);
    *doomed = marked(s, in_set);

    bool splits = false, orphans = false;
    for (scn_id id = 1; id <= s->last_id; id++) {
        const entity *e = at(s, id);
        for (size_t i = 0; i < e->group.count; i++) splits |= in_set[e->group.ids[i]] != in_set[id];
        orphans |= e->alive && !in_set[id] && !is_forest(e->parent) && in_set[e->parent];
    }
    if (splits && !(flags & SCN_DESTROY_UNLINK)) return REFUSAL(SCN_SPLITS_GROUP);
    return orphans && !(flags & SCN_DESTROY_KEEP_CHILDREN) ? REFUSAL(SCN_ORPHANS_CHILD) : 0;
}

void oracle_destroy(scene *s, id_list doomed) {
    for (size_t i = 0; i < doomed.count; i++) {
        scn_id id = doomed.ids[i];
        while (at(s, id)->first) oracle_move(s, at(s, id)->first, forest_of(s, id), SCN_NO_ID);
        take_out(s, id);
        *at(s, id) = (entity){.existed = true};
    }
    for (scn_id id = 1; id <= s->last_id; id++) {
        id_list old = at(s, id)->group;
        if (old.count == 0) continue;
        id_list left = list_with_room(old.count);
        for (size_t i = 0; i < old.count; i++)
            if (at(s, old.ids[i])->alive) left.ids[left.count++] = old.ids[i];
        at(s, id)->group = left;
    }
}

/* ---- Copying ---- */

static scn_value remapped(scn_value value, const scn_id *copy_of) {
    if (value.kind == SCN_KIND_ENTITY && copy_of[value.integer])
        value.integer = (int64_t)copy_of[value.integer];
    if (value.kind != SCN_KIND_LIST) return value;
    scn_value *items = lasting_copy(value.data, value.size * sizeof *items);
    for (size_t i = 0; i < value.size; i++) items[i] = remapped(items[i], copy_of);
    value.data = items;
    return value;
}

void oracle_copy_contents(scene *s, scn_id id, const scn_id *copy_of) {
    const entity *original = at(s, id);
    entity *copy = at(s, copy_of[id]);
    copy->disabled = original->disabled;
    copy->is_static = original->is_static;
    copy->tags = original->tags;
    copy->tag_count = original->tag_count;
    copy->group = list_with_room(original->group.count);
    for (size_t i = 0; i < original->group.count; i++)
        if (copy_of[original->group.ids[i]])
            copy->group.ids[copy->group.count++] = copy_of[original->group.ids[i]];
    for (size_t type = 0; type < TYPES; type++) {
        if (!original->components[type]) continue;
        row *values = lasting_copy(original->components[type], sizeof(row));
        for (size_t f = 0; f < FIELDS; f++)
            values->fields[f] = remapped(values->fields[f], copy_of);
        copy->components[type] = values;
    }
}

/* ---- Tags ---- */

bool tag_covers(const char *type, const char *tag, scn_tag_match match) {
    size_t length = strlen(type);
    if (strncmp(type, tag, length) != 0) return false;
    return tag[length] == '\0' || (match == SCN_TAG_FAMILY && tag[length] == '.');
}

bool has_tag(const entity *e, const char *tag, scn_tag_match match) {
    for (size_t i = 0; i < e->tag_count; i++)
        if (tag_covers(tag, e->tags[i].tag, match)) return true;
    return false;
}

static int compare_instances(const void *left, const void *right) {
    const scn_tag_instance *a = left, *b = right;
    int order = strcmp(a->tag, b->tag);
    return order ? order : (a->key > b->key) - (a->key < b->key);
}

void add_tag(entity *e, const char *tag, scn_tag_key key) {
    scn_tag_instance *tags = lasting(e->tag_count + 1, sizeof *tags);
    for (size_t i = 0; i < e->tag_count; i++) tags[i] = e->tags[i];
    tags[e->tag_count++] = (scn_tag_instance){tag, key};
    qsort(tags, e->tag_count, sizeof *tags, compare_instances);
    e->tags = tags;
}

bool keep_tags(entity *e, const bool *keep) {
    entity old = *e;
    e->tag_count = 0;
    for (size_t i = 0; i < old.tag_count; i++)
        if (keep[i]) add_tag(e, old.tags[i].tag, old.tags[i].key);
    return e->tag_count < old.tag_count;
}

/* ---- Components ---- */

const char *type_name(const scene *s, size_t type) {
    return s->types[type].renamed ? catalog[type].later_name : catalog[type].name;
}

const char *field_name(const scene *s, size_t type, size_t field) {
    const catalog_field *f = &catalog[type].fields[field];
    return s->types[type].fields[field].renamed ? f->later_name : f->name;
}

scn_type field_type(const scene *s, size_t type, size_t field) {
    const catalog_field *f = &catalog[type].fields[field];
    return s->types[type].fields[field].widened ? f->later_type : f->type;
}

void set_field(entity *e, const scene *s, size_t type, size_t field, scn_value value) {
    const row *old = e->components[type] ? e->components[type] : &s->types[type].defaults;
    row *values = lasting_copy(old, sizeof *old);
    values->fields[field] = value;
    e->components[type] = values;
}

static bool is_float(scn_value v) { return v.kind == SCN_KIND_FLOAT || v.kind == SCN_KIND_FLOAT32; }

bool values_equal(scn_value a, scn_value b) {
    if (is_float(a) && is_float(b)) return a.real == b.real && !signbit(a.real) == !signbit(b.real);
    if (a.kind != b.kind) return false;
    if (a.kind == SCN_KIND_STRING || a.kind == SCN_KIND_BYTES)
        return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
    if (a.kind != SCN_KIND_LIST) return a.kind == SCN_KIND_NULL || a.integer == b.integer;
    const scn_value *these = a.data, *those = b.data;
    for (size_t i = 0; a.size == b.size && i < a.size; i++)
        if (!values_equal(these[i], those[i])) return false;
    return a.size == b.size;
}
