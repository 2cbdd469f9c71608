#include "native.h"

static PyObject *tag_add(PyObject *self, PyObject *args) {
    call c;
    id_array entities;
    const char *tag;
    if (!PyArg_ParseTuple(args, "O&s", parse_ids, &entities, &tag) ||
        !call_enter_txn_or_batch(&c, self))
        return NULL;
    scn_status status;
    WITHOUT_GIL_IF_MANY(&c, entities.count,
                        status = CHANGE(c, tag_add, tag, entities.ids, entities.count));
    return call_leave_none(&c, status);
}

static PyObject *tag_add_keyed(PyObject *self, PyObject *args) {
    call c;
    scn_id entity;
    const char *tag;
    scn_tag_key key;
    if (!PyArg_ParseTuple(args, "O&s", parse_id, &entity, &tag) ||
        !call_enter_txn_or_batch(&c, self))
        return NULL;
    scn_status status = CHANGE(c, tag_add_keyed, entity, tag, &key);
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(key));
}

static PyObject *tag_remove_keyed(PyObject *self, PyObject *args) {
    call c;
    scn_id entity;
    scn_tag_key key;
    if (!PyArg_ParseTuple(args, "O&O&", parse_id, &entity, parse_id, &key) ||
        !call_enter_txn_or_batch(&c, self))
        return NULL;
    return call_leave_none(&c, CHANGE(c, tag_remove_keyed, entity, key));
}

typedef struct tag_pattern {
    scn_id entity;
    const char *tag;
    int exact; /* an scn_tag_match */
} tag_pattern;

static bool enter_pattern(call *c, PyObject *self, PyObject *args, tag_pattern *out) {
    return PyArg_ParseTuple(args, "O&sp", parse_id, &out->entity, &out->tag, &out->exact) &&
           call_enter_txn_or_batch(c, self);
}

static PyObject *tag_remove(PyObject *self, PyObject *args) {
    call c;
    tag_pattern p;
    if (!enter_pattern(&c, self, args, &p)) return NULL;
    return call_leave_none(&c, CHANGE(c, tag_remove, p.entity, p.tag, (scn_tag_match)p.exact));
}

static PyObject *tag_has(PyObject *self, PyObject *args) {
    call c;
    tag_pattern p;
    bool has;
    if (!enter_pattern(&c, self, args, &p)) return NULL;
    scn_status status = scn_tag_has(c.txn, p.entity, p.tag, (scn_tag_match)p.exact, &has);
    return LEAVE(&c, status, PyBool_FromLong(has));
}

static PyObject *tag_remove_except(PyObject *self, PyObject *args) {
    call c;
    scn_id entity;
    PyObject *kept, *result = NULL;
    int exact;
    converter from;
    if (!PyArg_ParseTuple(args, "O&Op", parse_id, &entity, &kept, &exact) ||
        !converter_begin(&from, Py_None))
        return NULL;
    const char **tags = to_names(&from, kept);
    if (tags && call_enter_txn_or_batch(&c, self)) {
        size_t count = (size_t)PyTuple_Size(kept);
        result = call_leave_none(
            &c, CHANGE(c, tag_remove_except, entity, tags, count, (scn_tag_match)exact));
    }
    converter_end(&from);
    return result;
}

static PyObject *tag_list(PyObject *self, PyObject *argument) {
    call c;
    scn_id entity;
    if (!parse_id(argument, &entity) || !call_enter_txn(&c, self)) return NULL;
    scn_tag_instance *tags = NULL;
    size_t count;
    scn_status status;
    LIST_ALL(status, tags, capacity, count, scn_tag_list(c.txn, entity, tags, capacity, &count));
    PyObject *list = status ? NULL : PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        append(&list, Py_BuildValue("sK", tags[i].tag, tags[i].key));
    free(tags);
    return call_leave(&c, status, list);
}

static PyObject *tag_counts(PyObject *self, PyObject *args) {
    call c;
    const char *prefix;
    if (!PyArg_ParseTuple(args, "s", &prefix) || !call_enter_txn(&c, self)) return NULL;
    scn_tag_info *types = NULL;
    size_t count;
    scn_status status;
    LIST_ALL(status, types, capacity, count,
             scn_tag_list_types(c.txn, prefix, types, capacity, &count));
    PyObject *list = status ? NULL : PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        append(&list, Py_BuildValue("sK", types[i].tag, types[i].entities));
    free(types);
    return call_leave(&c, status, list);
}

PyMethodDef tag_methods[] = {
    METHOD(tag_add),        METHOD(tag_add_keyed), METHOD(tag_remove_keyed),
    METHOD(tag_remove),     METHOD(tag_has),       METHOD(tag_remove_except),
    UNARY_METHOD(tag_list), METHOD(tag_counts),    {0}};
