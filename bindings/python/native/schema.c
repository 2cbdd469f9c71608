/* The stored schema, as the tuples that _stored.py names. */
#include "native.h"

/* (kind, count, name, key, element), or None for no type. */
static PyObject *from_type(call *c, const char *spelling, scn_status *out_status) {
    if (!spelling) Py_RETURN_NONE;
    scn_type_info info;
    *out_status = scn_schema_type_info(c->txn, spelling, &info);
    PyObject *key = *out_status ? NULL : from_type(c, info.key, out_status);
    PyObject *element = key ? from_type(c, info.element, out_status) : NULL;
    if (element) return Py_BuildValue("iIzNN", (int)info.type, info.count, info.name, key, element);
    Py_XDECREF(key);
    return NULL;
}

/* The name, and each field's name, spelling, default, former names and type. */
static PyObject *from_struct(call *c, PyObject *scene, const scn_struct_desc *desc,
                             scn_status *out_status) {
    PyObject *fields = PyList_New(0);
    for (size_t i = 0; fields && i < desc->member_count; i++) {
        const scn_member *member = &desc->members[i];
        PyObject *type = from_type(c, member->type, out_status);
        PyObject *initial = type ? from_value(scene, member->default_value) : NULL;
        PyObject *former = initial ? from_names(member->former_names) : NULL;
        append(&fields,
               former ? Py_BuildValue("ssOOO", member->name, member->type, initial, former, type)
                      : NULL);
        Py_XDECREF(type);
        Py_XDECREF(initial);
        Py_XDECREF(former);
    }
    return fields ? Py_BuildValue("sN", desc->name, fields) : NULL;
}

/* The name, and each member's name, number and former names. */
static PyObject *from_enum(const scn_enum_desc *desc) {
    PyObject *members = PyList_New(0);
    for (size_t i = 0; members && i < desc->enumerator_count; i++) {
        const scn_enumerator *each = &desc->enumerators[i];
        append(&members,
               Py_BuildValue("siN", each->name, each->value, from_names(each->former_names)));
    }
    return Py_BuildValue("sN", desc->name, members);
}

static PyObject *schema_get(PyObject *self, PyObject *args) {
    call c;
    const char *component;
    PyObject *scene;
    scn_struct_desc desc;
    if (!PyArg_ParseTuple(args, "sO", &component, &scene) || !call_enter_txn(&c, self)) return NULL;
    scn_status status = scn_schema_describe(c.txn, component, &desc);
    PyObject *result = status ? NULL : from_struct(&c, scene, &desc, &status);
    return call_leave(&c, status, result);
}

/* Gives the structs and the enums. */
static PyObject *schema_types(PyObject *self, PyObject *scene) {
    call c;
    scn_types types;
    if (!call_enter_txn(&c, self)) return NULL;
    scn_status status = scn_schema_types(c.txn, &types);
    PyObject *structs = status ? NULL : PyList_New(0);
    for (size_t i = 0; structs && i < types.struct_count; i++)
        append(&structs, from_struct(&c, scene, &types.structs[i], &status));
    if (!structs) return call_leave(&c, status, NULL);
    PyObject *enums = PyList_New(0);
    for (size_t i = 0; enums && i < types.enum_count; i++)
        append(&enums, from_enum(&types.enums[i]));
    return call_leave(&c, SCN_OK, Py_BuildValue("NN", structs, enums));
}

PyMethodDef schema_methods[] = {METHOD(schema_get), UNARY_METHOD(schema_types), {0}};
