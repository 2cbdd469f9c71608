/* Entities, the hierarchy, paths, groups and prefabs. */
#include "native.h"

static PyObject *from_id(scn_id id) { return PyLong_FromUnsignedLongLong(id); }

/* For a method whose only argument is an entity. */
static bool enter(call *c, PyObject *self, PyObject *argument, scn_id *out_entity) {
    return parse_id(argument, out_entity) && call_enter_txn_or_batch(c, self);
}

/* For a method that takes an entity and a name. */
static bool enter_named(call *c, PyObject *self, PyObject *args, scn_id *out_entity,
                        const char **out_name) {
    return PyArg_ParseTuple(args, "O&z", parse_id, out_entity, out_name) &&
           call_enter_txn_or_batch(c, self);
}

static PyObject *create(PyObject *self, PyObject *args) {
    call c;
    scn_id parent, entity;
    const char *name;
    if (!enter_named(&c, self, args, &parent, &name)) return NULL;
    scn_status status = CHANGE(c, entity_create, parent, name, &entity);
    return LEAVE(&c, status, from_id(entity));
}

/* Each index is that of an earlier entity of the call, or negative for `parent`. */
static scn_id *place_new_entities(converter *from, scn_id parent, id_array indexes, size_t count) {
    scn_id *parents = converter_allocate(from, count, sizeof *parents);
    for (size_t i = 0; parents && i < count; i++) {
        int64_t index = i < indexes.count ? (int64_t)indexes.ids[i] : -1;
        if (index >= (int64_t)i) {
            raise_status(SCN_INVALID, "the parent of new entity %zu does not come before it", i);
            return NULL;
        }
        parents[i] = index < 0 ? parent : SCN_NEW((scn_id)index);
    }
    return parents;
}

/* `given` has a parent for each entity, or else one for all those that `indexes` does not place. */
static PyObject *create_many(PyObject *self, PyObject *args) {
    Py_ssize_t length;
    PyObject *names, *result = NULL;
    id_array given, indexes;
    converter from;
    if (!PyArg_ParseTuple(args, "nOO&O&", &length, &names, parse_ids, &given, parse_ids,
                          &indexes) ||
        !converter_begin(&from, Py_None))
        return NULL;
    size_t count = (size_t)length;
    const scn_id *parents = given.ids;
    if (given.count == 1) parents = place_new_entities(&from, given.ids[0], indexes, count);
    const char **texts = parents && names != Py_None ? to_names(&from, names) : NULL;
    call c;
    if (!PyErr_Occurred() && call_enter_txn(&c, self)) {
        scn_id first = SCN_NO_ID;
        scn_status status;
        WITHOUT_GIL(&c, status = scn_entity_create_many(c.txn, parents, texts, count, &first));
        result = LEAVE(&c, status, from_id(first));
    }
    converter_end(&from);
    return result;
}

static PyObject *get_flag(PyObject *self, PyObject *argument,
                          scn_status (*get)(scn_txn *, scn_id, bool *)) {
    call c;
    scn_id entity;
    bool flag;
    if (!enter(&c, self, argument, &entity)) return NULL;
    scn_status status = get(c.txn, entity, &flag);
    return LEAVE(&c, status, PyBool_FromLong(flag));
}

static PyObject *is_alive(PyObject *self, PyObject *entity) {
    return get_flag(self, entity, scn_entity_is_alive);
}

static PyObject *is_shelved(PyObject *self, PyObject *entity) {
    return get_flag(self, entity, scn_entity_is_shelved);
}

static PyObject *is_enabled(PyObject *self, PyObject *entity) {
    return get_flag(self, entity, scn_entity_get_enabled);
}

static PyObject *is_static(PyObject *self, PyObject *entity) {
    return get_flag(self, entity, scn_entity_get_static);
}

static bool enter_flag(call *c, PyObject *self, PyObject *args, scn_id *out_entity, int *out_flag) {
    return PyArg_ParseTuple(args, "O&p", parse_id, out_entity, out_flag) &&
           call_enter_txn_or_batch(c, self);
}

static PyObject *set_enabled(PyObject *self, PyObject *args) {
    call c;
    scn_id entity;
    int flag;
    if (!enter_flag(&c, self, args, &entity, &flag)) return NULL;
    return call_leave_none(&c, CHANGE(c, entity_set_enabled, entity, flag));
}

static PyObject *set_static(PyObject *self, PyObject *args) {
    call c;
    scn_id entity;
    int flag;
    if (!enter_flag(&c, self, args, &entity, &flag)) return NULL;
    return call_leave_none(&c, CHANGE(c, entity_set_static, entity, flag));
}

static PyObject *get_name(PyObject *self, PyObject *argument) {
    call c;
    scn_id entity;
    const char *name;
    if (!enter(&c, self, argument, &entity)) return NULL;
    scn_status status = scn_entity_get_name(c.txn, entity, &name);
    return LEAVE(&c, status, from_text(name));
}

static PyObject *set_name(PyObject *self, PyObject *args) {
    call c;
    scn_id entity;
    const char *name;
    if (!enter_named(&c, self, args, &entity, &name)) return NULL;
    return call_leave_none(&c, CHANGE(c, entity_set_name, entity, name));
}

/* The library gives SCN_NOT_FOUND both for what an entity lacks and for a dead entity. This tells
 * them apart: the first becomes SCN_DONE. */
static scn_status unless_dead(call *c, scn_id entity, scn_status status) {
    const char *name;
    if (status != SCN_NOT_FOUND) return status;
    status = scn_entity_get_name(c->txn, entity, &name);
    return status == SCN_OK ? SCN_DONE : status;
}

static PyObject *get_key(PyObject *self, PyObject *argument) {
    call c;
    scn_id entity;
    scn_key key;
    if (!enter(&c, self, argument, &entity)) return NULL;
    scn_status status = unless_dead(&c, entity, scn_entity_get_key(c.txn, entity, &key));
    if (status == SCN_DONE) return call_leave_none(&c, SCN_OK);
    return LEAVE(&c, status, key.text ? from_text(key.text) : PyLong_FromLongLong(key.number));
}

static PyObject *set_key(PyObject *self, PyObject *args) {
    call c;
    scn_id entity;
    PyObject *object;
    scn_key key;
    if (!PyArg_ParseTuple(args, "O&O", parse_id, &entity, &object) ||
        (object != Py_None && !parse_key(object, &key)) || !call_enter_txn_or_batch(&c, self))
        return NULL;
    return call_leave_none(&c, CHANGE(c, entity_set_key, entity, object == Py_None ? NULL : &key));
}

/* A batch gives a placeholder. */
static PyObject *find_key(PyObject *self, PyObject *argument) {
    call c;
    scn_key key;
    scn_id entity;
    if (!parse_key(argument, &key) || !call_enter_txn_or_batch(&c, self)) return NULL;
    scn_status status =
        c.batch ? scn_batch_key(c.batch, &key, &entity) : scn_entity_find_key(c.txn, &key, &entity);
    return LEAVE_OPTIONAL(&c, status, from_id(entity));
}

static PyObject *get_parent(PyObject *self, PyObject *argument) {
    call c;
    scn_id entity, parent;
    if (!enter(&c, self, argument, &entity)) return NULL;
    scn_status status = unless_dead(&c, entity, scn_entity_parent(c.txn, entity, &parent));
    if (status == SCN_DONE) return call_leave_none(&c, SCN_OK);
    return LEAVE(&c, status, from_id(parent));
}

static PyObject *get_index(PyObject *self, PyObject *argument) {
    call c;
    scn_id entity;
    size_t index;
    if (!enter(&c, self, argument, &entity)) return NULL;
    scn_status status = scn_entity_index(c.txn, entity, &index);
    return LEAVE(&c, status, PyLong_FromSize_t(index));
}

typedef scn_status (*id_lister)(scn_txn *, scn_id, scn_id *, size_t, size_t *);

static PyObject *list_ids(PyObject *self, PyObject *argument, id_lister list) {
    call c;
    scn_id entity, *ids = NULL;
    if (!enter(&c, self, argument, &entity)) return NULL;
    size_t count = 0;
    scn_status status;
    LIST_ALL(status, ids, capacity, count, list(c.txn, entity, ids, capacity, &count));
    return call_leave_ids(&c, status, ids, count);
}

static scn_status list_children(scn_txn *txn, scn_id parent, scn_id *out_ids, size_t capacity,
                                size_t *out_count) {
    return scn_entity_children(txn, parent, 0, out_ids, capacity, out_count);
}

static PyObject *children(PyObject *self, PyObject *parent) {
    return list_ids(self, parent, list_children);
}

static PyObject *group_members(PyObject *self, PyObject *owner) {
    return list_ids(self, owner, scn_group_members);
}

static PyObject *group_owners(PyObject *self, PyObject *member) {
    return list_ids(self, member, scn_group_owners);
}

static bool enter_pair(call *c, PyObject *self, PyObject *args, scn_id out_pair[2]) {
    return PyArg_ParseTuple(args, "O&O&", parse_id, &out_pair[0], parse_id, &out_pair[1]) &&
           call_enter_txn_or_batch(c, self);
}

static PyObject *is_ancestor(PyObject *self, PyObject *args) {
    call c;
    scn_id pair[2];
    bool above;
    if (!enter_pair(&c, self, args, pair)) return NULL;
    scn_status status = scn_entity_is_ancestor(c.txn, pair[0], pair[1], &above);
    return LEAVE(&c, status, PyBool_FromLong(above));
}

static PyObject *attach(PyObject *self, PyObject *args) {
    call c;
    scn_id parent;
    id_array moved;
    PyObject *position;
    int keep_world;
    if (!PyArg_ParseTuple(args, "O&O&Op", parse_id, &parent, parse_ids, &moved, &position,
                          &keep_world))
        return NULL;
    uint64_t index = 0;
    if (position != Py_None && !parse_id(position, &index)) return NULL;
    scn_attach_options options = {sizeof options, position != Py_None, keep_world, (size_t)index};
    if (!call_enter_txn_or_batch(&c, self)) return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = CHANGE(c, entity_attach, parent, moved.ids, moved.count, &options));
    return call_leave_none(&c, status);
}

static PyObject *detach(PyObject *self, PyObject *argument) {
    call c;
    scn_id entity;
    if (!enter(&c, self, argument, &entity)) return NULL;
    return call_leave_none(&c, CHANGE(c, entity_detach, entity));
}

static PyObject *walk(PyObject *self, PyObject *args) {
    call c;
    scn_id start, entity;
    scn_walk_options options = {sizeof options};
    int kind, include_start;
    if (!PyArg_ParseTuple(args, "O&ipzz", parse_id, &start, &kind, &include_start, &options.tag,
                          &options.component) ||
        !call_enter_txn(&c, self))
        return NULL;
    options.kind = (scn_walk_kind)kind;
    options.include_start = include_start;
    scn_walk *walker = NULL;
    scn_status status = scn_walk_open(c.txn, start, &options, &walker);
    PyObject *found = status ? NULL : PyList_New(0);
    while (found && (status = scn_walk_next(walker, &entity)) == SCN_OK)
        append(&found, from_id(entity));
    scn_walk_close(walker);
    return call_leave(&c, status == SCN_DONE ? SCN_OK : status, found);
}

static PyObject *destroy(PyObject *self, PyObject *args) {
    call c;
    id_array doomed;
    unsigned flags;
    if (!PyArg_ParseTuple(args, "O&I", parse_ids, &doomed, &flags) ||
        !call_enter_txn_or_batch(&c, self))
        return NULL;
    uint64_t count = 0;
    scn_status status;
    if (c.batch)
        status = scn_batch_entity_destroy_many(c.batch, doomed.ids, doomed.count, flags);
    else
        WITHOUT_GIL(
            &c, status = scn_entity_destroy_many(c.txn, doomed.ids, doomed.count, flags, &count));
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(count));
}

static PyObject *find_by(PyObject *self, PyObject *args,
                         scn_status (*find)(scn_txn *, scn_id, const char *, scn_id *)) {
    call c;
    scn_id start, entity;
    const char *text;
    if (!enter_named(&c, self, args, &start, &text)) return NULL;
    scn_status status = find(c.txn, start, text, &entity);
    return LEAVE_OPTIONAL(&c, status, from_id(entity));
}

static PyObject *find_path(PyObject *self, PyObject *args) {
    return find_by(self, args, scn_entity_find_relative);
}

static PyObject *find_child(PyObject *self, PyObject *args) {
    return find_by(self, args, scn_entity_find_child);
}

static PyObject *spell(PyObject *self, PyObject *argument,
                       scn_status (*write)(scn_txn *, scn_id, char *, size_t, size_t *)) {
    call c;
    scn_id entity;
    if (!enter(&c, self, argument, &entity)) return NULL;
    char *text = NULL;
    size_t length;
    scn_status status;
    LIST_ALL(status, text, capacity, length, write(c.txn, entity, text, capacity, &length));
    PyObject *result = LEAVE(&c, status, from_text(text));
    free(text);
    return result;
}

static PyObject *path(PyObject *self, PyObject *entity) {
    return spell(self, entity, scn_entity_path);
}

static PyObject *locator(PyObject *self, PyObject *entity) {
    return spell(self, entity, scn_entity_locator);
}

static PyObject *group_link(PyObject *self, PyObject *args) {
    call c;
    scn_id owner;
    id_array members;
    if (!PyArg_ParseTuple(args, "O&O&", parse_id, &owner, parse_ids, &members) ||
        !call_enter_txn_or_batch(&c, self))
        return NULL;
    return call_leave_none(&c, CHANGE(c, group_link, owner, members.ids, members.count));
}

static PyObject *group_unlink(PyObject *self, PyObject *args) {
    call c;
    scn_id pair[2];
    if (!enter_pair(&c, self, args, pair)) return NULL;
    return call_leave_none(&c, CHANGE(c, group_unlink, pair[0], pair[1]));
}

static PyObject *make_prefab(PyObject *self, PyObject *args) {
    call c;
    scn_id entity, parent, prefab;
    const char *name;
    if (!PyArg_ParseTuple(args, "O&O&z", parse_id, &entity, parse_id, &parent, &name) ||
        !call_enter_txn(&c, self))
        return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_prefab_create(c.txn, entity, parent, name, &prefab));
    return LEAVE(&c, status, from_id(prefab));
}

static PyObject *instantiate(PyObject *self, PyObject *args) {
    call c;
    scn_id prefab, parent;
    uint64_t count;
    if (!PyArg_ParseTuple(args, "O&O&O&", parse_id, &prefab, parse_id, &parent, parse_id, &count) ||
        !call_enter_txn_or_batch(&c, self))
        return NULL;
    scn_id *roots = calloc(count ? count : 1, sizeof *roots);
    scn_status status = SCN_NO_MEMORY;
    if (roots)
        WITHOUT_GIL(&c, status = CHANGE(c, prefab_instantiate, prefab, parent, count, roots));
    return call_leave_ids(&c, status, roots, count);
}

PyMethodDef entity_methods[] = {METHOD(create),
                                METHOD(create_many),
                                UNARY_METHOD(is_alive),
                                UNARY_METHOD(is_shelved),
                                UNARY_METHOD(is_enabled),
                                UNARY_METHOD(is_static),
                                METHOD(set_enabled),
                                METHOD(set_static),
                                UNARY_METHOD(get_name),
                                METHOD(set_name),
                                UNARY_METHOD(get_key),
                                METHOD(set_key),
                                UNARY_METHOD(find_key),
                                UNARY_METHOD(get_parent),
                                UNARY_METHOD(get_index),
                                UNARY_METHOD(children),
                                METHOD(is_ancestor),
                                METHOD(attach),
                                UNARY_METHOD(detach),
                                METHOD(walk),
                                METHOD(destroy),
                                METHOD(find_path),
                                METHOD(find_child),
                                UNARY_METHOD(path),
                                UNARY_METHOD(locator),
                                UNARY_METHOD(group_members),
                                UNARY_METHOD(group_owners),
                                METHOD(group_link),
                                METHOD(group_unlink),
                                METHOD(make_prefab),
                                METHOD(instantiate),
                                {0}};
