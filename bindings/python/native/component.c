/* Components: through a layout, and by name. */
#include "native.h"

static PyObject *define(PyObject *self, PyObject *argument) {
    call c;
    const layout *shape;
    if (!parse_layout(argument, &shape) || !call_enter_txn_or_batch(&c, self)) return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = CHANGE(c, component_define, shape->described));
    return call_leave_none(&c, status);
}

/* Gives a tuple of values for each entity; without a scene, the structs in a bytearray. */
static PyObject *read_components(PyObject *self, id_array entities, const layout *shape,
                                 PyObject *scene) {
    call c;
    if (!call_enter_txn(&c, self)) return NULL;
    PyObject *block = new_block(entities.count, shape->size);
    if (!block) return call_leave(&c, SCN_OK, NULL);
    char *structs = PyByteArray_AsString(block);
    scn_status status;
    WITHOUT_GIL_IF_MANY(&c, entities.count,
                        status = scn_component_get(c.txn, shape->described, entities.ids,
                                                   entities.count, structs, NULL));
    if (!scene) return call_leave(&c, status, block);
    PyObject *rows = status ? NULL : PyList_New(0);
    for (size_t i = 0; rows && i < entities.count; i++)
        append(&rows, layout_unpack(scene, shape, structs + i * shape->size));
    Py_DECREF(block);
    return call_leave(&c, status, rows);
}

static PyObject *component_get(PyObject *self, PyObject *args) {
    id_array entities;
    const layout *shape;
    PyObject *scene;
    if (!PyArg_ParseTuple(args, "O&O&O", parse_ids, &entities, parse_layout, &shape, &scene))
        return NULL;
    return read_components(self, entities, shape, scene);
}

static PyObject *component_structs(PyObject *self, PyObject *args) {
    id_array entities;
    const layout *shape;
    if (!PyArg_ParseTuple(args, "O&O&", parse_ids, &entities, parse_layout, &shape)) return NULL;
    return read_components(self, entities, shape, NULL);
}

/* From bytes that hold the structs, or from a tuple with a tuple of values for each. */
static const void *to_structs(converter *from, const layout *shape, PyObject *data, size_t count) {
    bool packed = PyBytes_Check(data);
    size_t given = (size_t)(packed ? PyBytes_Size(data) : PyTuple_Size(data));
    if (given != (packed ? count * shape->size : count))
        return raise_status(SCN_INVALID, "the number of values is not that of the %zu entities",
                            count);
    if (packed) return PyBytes_AsString(data);
    char *structs = converter_allocate(from, count, shape->size);
    for (size_t i = 0; structs && i < count; i++)
        if (!layout_pack(from, shape, PyTuple_GetItem(data, (Py_ssize_t)i),
                         structs + i * shape->size))
            return NULL;
    return structs;
}

static PyObject *component_set(PyObject *self, PyObject *args) {
    id_array entities;
    const layout *shape;
    PyObject *data, *scene, *result = NULL;
    converter from;
    if (!PyArg_ParseTuple(args, "O&O&OO", parse_ids, &entities, parse_layout, &shape, &data,
                          &scene) ||
        !converter_begin(&from, scene))
        return NULL;
    const void *structs = to_structs(&from, shape, data, entities.count);
    call c;
    if (structs && call_enter_txn_or_batch(&c, self)) {
        scn_status status;
        WITHOUT_GIL_IF_MANY(&c, entities.count,
                            status = CHANGE(c, component_set, shape->described, entities.ids,
                                            entities.count, structs));
        result = call_leave_none(&c, status);
    }
    converter_end(&from);
    return result;
}

static bool enter_component(call *c, PyObject *self, PyObject *args, scn_id *out_entity,
                            const char **out_component) {
    return PyArg_ParseTuple(args, "O&s", parse_id, out_entity, out_component) &&
           call_enter_txn_or_batch(c, self);
}

static PyObject *component_remove(PyObject *self, PyObject *args) {
    call c;
    scn_id entity;
    const char *component;
    if (!enter_component(&c, self, args, &entity, &component)) return NULL;
    return call_leave_none(&c, CHANGE(c, component_remove, entity, component));
}

static PyObject *component_has(PyObject *self, PyObject *args) {
    call c;
    scn_id entity;
    const char *component;
    bool has;
    if (!enter_component(&c, self, args, &entity, &component)) return NULL;
    scn_status status = scn_component_has(c.txn, entity, component, &has);
    return LEAVE(&c, status, PyBool_FromLong(has));
}

/* Those of an entity, or with SCN_NO_ID those of the file. */
static PyObject *component_list(PyObject *self, PyObject *argument) {
    call c;
    scn_id entity;
    if (!parse_id(argument, &entity) || !call_enter_txn(&c, self)) return NULL;
    const char **names = NULL;
    size_t count;
    scn_status status;
    LIST_ALL(status, names, capacity, count,
             entity ? scn_component_list(c.txn, entity, names, capacity, &count)
                    : scn_schema_list(c.txn, names, capacity, &count));
    PyObject *list = status ? NULL : PyList_New(0);
    for (size_t i = 0; list && i < count; i++) append(&list, from_text(names[i]));
    free(names);
    return call_leave(&c, status, list);
}

static PyObject *field_get(PyObject *self, PyObject *args) {
    call c;
    scn_id entity;
    const char *component, *field;
    PyObject *scene;
    scn_value value;
    if (!PyArg_ParseTuple(args, "O&ssO", parse_id, &entity, &component, &field, &scene) ||
        !call_enter_txn(&c, self))
        return NULL;
    scn_status status = scn_field_get(c.txn, entity, component, field, &value);
    return LEAVE(&c, status, from_value(scene, &value));
}

static PyObject *field_set(PyObject *self, PyObject *args) {
    scn_id entity;
    const char *component;
    PyObject *pairs, *scene, *result = NULL;
    converter from;
    if (!PyArg_ParseTuple(args, "O&sOO", parse_id, &entity, &component, &pairs, &scene) ||
        !converter_begin(&from, scene))
        return NULL;
    call c;
    size_t count;
    const scn_named_value *fields = to_named_values(&from, pairs, &count);
    if (fields && call_enter_txn_or_batch(&c, self))
        result = call_leave_none(&c, CHANGE(c, field_set, entity, component, fields, count));
    converter_end(&from);
    return result;
}

/* Reads, sets or removes the part of a field that a tuple of steps leads to. */
typedef enum part_action { GET_PART, SET_PART, REMOVE_PART } part_action;

static PyObject *use_part(PyObject *self, PyObject *args, part_action action) {
    scn_id entity;
    const char *component, *field;
    PyObject *steps, *scene, *object = Py_None, *result = NULL;
    converter from;
    if (!PyArg_ParseTuple(args, "O&ssO!O|O", parse_id, &entity, &component, &field, &PyTuple_Type,
                          &steps, &scene, &object) ||
        !converter_begin(&from, scene))
        return NULL;
    call c;
    scn_value path, value;
    if (to_value(&from, steps, &path) && to_value(&from, object, &value) &&
        call_enter_txn(&c, self)) {
        scn_status status;
        if (action == GET_PART)
            status =
                scn_field_get_at(c.txn, entity, component, field, path.data, path.size, &value);
        else if (action == SET_PART)
            status =
                scn_field_set_at(c.txn, entity, component, field, path.data, path.size, &value);
        else
            status = scn_field_remove_at(c.txn, entity, component, field, path.data, path.size);
        result = action == GET_PART ? LEAVE(&c, status, from_value(scene, &value))
                                    : call_leave_none(&c, status);
    }
    converter_end(&from);
    return result;
}

static PyObject *part_get(PyObject *self, PyObject *args) { return use_part(self, args, GET_PART); }

static PyObject *part_set(PyObject *self, PyObject *args) { return use_part(self, args, SET_PART); }

static PyObject *part_remove(PyObject *self, PyObject *args) {
    return use_part(self, args, REMOVE_PART);
}

static PyObject *referrers(PyObject *self, PyObject *argument) {
    call c;
    scn_id entity;
    if (!parse_id(argument, &entity) || !call_enter_txn(&c, self)) return NULL;
    scn_referrer *all = NULL;
    size_t count;
    scn_status status;
    WITHOUT_GIL(&c, LIST_ALL(status, all, capacity, count,
                             scn_entity_referrers(c.txn, entity, all, capacity, &count)));
    PyObject *list = status ? NULL : PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        append(&list, Py_BuildValue("Kss", all[i].entity, all[i].component, all[i].field));
    free(all);
    return call_leave(&c, status, list);
}

PyMethodDef component_methods[] = {UNARY_METHOD(define),
                                   METHOD(component_get),
                                   METHOD(component_structs),
                                   METHOD(component_set),
                                   METHOD(component_remove),
                                   METHOD(component_has),
                                   UNARY_METHOD(component_list),
                                   METHOD(field_get),
                                   METHOD(field_set),
                                   METHOD(part_get),
                                   METHOD(part_set),
                                   METHOD(part_remove),
                                   UNARY_METHOD(referrers),
                                   {0}};
