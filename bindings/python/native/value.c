/* Between Python objects and the library's values, ids and keys. */
#include "native.h"

int parse_id(PyObject *object, void *out_id) {
    *(scn_id *)out_id = PyLong_AsUnsignedLongLong(object);
    if (!PyErr_Occurred()) return 1;
    PyErr_Clear();
    raise_status(SCN_OUT_OF_RANGE, "%R is not a whole number from 0 to 2^64 - 1", object);
    return 0;
}

int parse_ids(PyObject *bytes, void *out_array) {
    char *data;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(bytes, &data, &size) < 0) return 0;
    *(id_array *)out_array = (id_array){(const void *)data, (size_t)size / sizeof(scn_id)};
    return 1;
}

int parse_key(PyObject *object, void *out_key) {
    scn_key *key = out_key;
    *key = (scn_key){0};
    if (PyUnicode_Check(object)) return PyArg_Parse(object, "s", &key->text);
    if (!PyIndex_Check(object)) {
        raise_status(SCN_WRONG_TYPE, "a key is an integer or a string, not %R", object);
        return 0;
    }
    int overflow;
    key->number = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow) raise_status(SCN_OUT_OF_RANGE, "the key %R does not fit 64 bits", object);
    return !PyErr_Occurred();
}

int parse_optional_path(PyObject *bytes, void *out_path) {
    return bytes == Py_None || PyArg_Parse(bytes, "y", out_path);
}

bool converter_begin(converter *from, PyObject *scene) {
    *from = (converter){scene, PyList_New(0)};
    return from->keep != NULL;
}

void converter_end(converter *from) { Py_CLEAR(from->keep); }

PyObject *converter_keep(converter *from, PyObject *object) {
    bool kept = object && PyList_Append(from->keep, object) == 0;
    Py_XDECREF(object);
    return kept ? object : NULL;
}

PyObject *new_block(size_t count, size_t size) {
    if (size && count > PY_SSIZE_T_MAX / size) return PyErr_NoMemory();
    return PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(count * size));
}

void *converter_allocate(converter *from, size_t count, size_t size) {
    PyObject *block = converter_keep(from, new_block(count ? count : 1, size));
    return block ? memset(PyByteArray_AsString(block), 0, count * size) : NULL;
}

static bool to_integer(PyObject *object, scn_value *out) {
    int overflow;
    out->kind = SCN_KIND_INT;
    out->integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow) {
        out->kind = SCN_KIND_UINT;
        out->integer = (int64_t)PyLong_AsUnsignedLongLong(object);
        if (!PyErr_Occurred()) return true;
        PyErr_Clear();
        return raise_status(SCN_OUT_OF_RANGE, "an integer does not fit 64 bits") != NULL;
    }
    if (PyBool_Check(object)) out->kind = SCN_KIND_BOOL;
    if ((PyObject *)Py_TYPE(object) == python.reference) out->kind = SCN_KIND_ENTITY;
    return true;
}

static bool to_data(PyObject *object, scn_value *out) {
    Py_ssize_t size;
    out->kind = PyBytes_Check(object) ? SCN_KIND_BYTES : SCN_KIND_STRING;
    if (!PyArg_Parse(object, "s#", &out->data, &size)) return false;
    out->size = (size_t)size;
    return true;
}

typedef struct nesting {
    int depth;
    bool in_map; /* where an Enum goes by its name */
} nesting;

static bool to_nested_value(converter *from, PyObject *object, nesting inside, scn_value *out);

static bool to_list(converter *from, PyObject *tuple, nesting inside, scn_value *out) {
    Py_ssize_t count = PyTuple_Size(tuple);
    scn_value *items = converter_allocate(from, (size_t)count, sizeof *items);
    if (!items) return false;
    *out = (scn_value){.kind = SCN_KIND_LIST, .data = items, .size = (size_t)count};
    for (Py_ssize_t i = 0; i < count; i++)
        if (!to_nested_value(from, PyTuple_GetItem(tuple, i), inside, &items[i])) return false;
    return true;
}

/* `pairs` is a list that nothing else holds. */
static bool to_map(converter *from, PyObject *pairs, nesting inside, scn_value *out) {
    Py_ssize_t count = PyList_Size(pairs);
    scn_entry *entries = converter_allocate(from, (size_t)count, sizeof *entries);
    if (!entries) return false;
    inside.in_map = true;
    *out = (scn_value){.kind = SCN_KIND_MAP, .data = entries, .size = (size_t)count};
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *pair = PyList_GetItem(pairs, i);
        if (!to_nested_value(from, PyTuple_GetItem(pair, 0), inside, &entries[i].key) ||
            !to_nested_value(from, PyTuple_GetItem(pair, 1), inside, &entries[i].value))
            return false;
    }
    return true;
}

PyObject *converter_plain(converter *from, PyObject *object, bool enums_by_name) {
    return converter_keep(from,
                          PyObject_CallMethodObjArgs(from->scene, python.plain_method, object,
                                                     enums_by_name ? Py_True : Py_False, NULL));
}

bool is_built_in_value(PyObject *object) {
    if (object == Py_None || PyLong_CheckExact(object) || PyFloat_CheckExact(object) ||
        PyUnicode_CheckExact(object))
        return true;
    return (PyLong_Check(object) || PyUnicode_Check(object) || PyBytes_Check(object) ||
            PyTuple_Check(object) || PyList_Check(object) || PyDict_Check(object) ||
            PyFloat_Check(object)) &&
           !PyType_IsSubtype(Py_TYPE(object), (PyTypeObject *)python.enum_base);
}

/* What it points into is immutable, so another thread cannot take it away. */
static bool to_nested_value(converter *from, PyObject *object, nesting inside, scn_value *out) {
    *out = (scn_value){0};
    if (inside.depth++ > SCN_MAX_NESTING)
        return raise_status(SCN_LIMIT, "a value nests deeper than %d", SCN_MAX_NESTING) != NULL;
    if (!is_built_in_value(object)) {
        PyObject *plain = converter_plain(from, object, inside.in_map);
        return plain && to_nested_value(from, plain, inside, out);
    }
    if (object == Py_None) return true;
    if (PyLong_Check(object)) return to_integer(object, out);
    if (PyUnicode_Check(object) || PyBytes_Check(object)) return to_data(object, out);
    if (PyTuple_Check(object)) return to_list(from, object, inside, out);
    if (PyDict_Check(object)) {
        PyObject *pairs = converter_keep(from, PyDict_Items(object));
        return pairs && to_map(from, pairs, inside, out);
    }
    if (PyList_Check(object)) {
        PyObject *tuple = converter_keep(from, PyList_AsTuple(object));
        return tuple && to_list(from, tuple, inside, out);
    }
    *out = (scn_value){.kind = SCN_KIND_FLOAT, .real = PyFloat_AsDouble(object)};
    return true;
}

bool to_value(converter *from, PyObject *object, scn_value *out_value) {
    return to_nested_value(from, object, (nesting){0}, out_value);
}

scn_named_value *to_named_values(converter *from, PyObject *pairs, size_t *out_count) {
    Py_ssize_t count = PyTuple_Size(pairs);
    if (count < 0) return NULL;
    scn_named_value *values = converter_allocate(from, (size_t)count, sizeof *values);
    for (Py_ssize_t i = 0; values && i < count; i++) {
        PyObject *value;
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "zO", &values[i].name, &value) ||
            !to_value(from, value, &values[i].value))
            return NULL;
    }
    *out_count = (size_t)count;
    return values;
}

const char **to_names(converter *from, PyObject *names) {
    Py_ssize_t count = PyTuple_Size(names);
    if (count < 0) return NULL;
    const char **texts = converter_allocate(from, (size_t)count + 1, sizeof *texts);
    for (Py_ssize_t i = 0; texts && i < count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(names, i), "z", &texts[i])) return NULL;
    return texts;
}

void append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) < 0) Py_CLEAR(*list);
    Py_XDECREF(item);
}

void insert(PyObject **dict, PyObject *key, PyObject *item) {
    if (!key || !item || PyDict_SetItem(*dict, key, item) < 0) Py_CLEAR(*dict);
    Py_XDECREF(key);
    Py_XDECREF(item);
}

PyObject *from_names(const char *const *names) {
    PyObject *list = PyList_New(0);
    for (; list && names && *names; names++) append(&list, from_text(*names));
    return list;
}

PyObject *from_text(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject *from_entity(PyObject *scene, scn_id entity) {
    if (entity == SCN_NO_ID) Py_RETURN_NONE;
    PyObject *id = PyLong_FromUnsignedLongLong(entity);
    PyObject *object =
        id ? PyObject_CallMethodObjArgs(scene, python.entity_method, id, NULL) : NULL;
    Py_XDECREF(id);
    return object;
}

PyObject *from_ids(const scn_id *ids, size_t count) {
    return PyByteArray_FromStringAndSize((const char *)ids, (Py_ssize_t)(count * sizeof *ids));
}

PyObject *from_floats(const float *floats, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) {
        PyObject *number = PyFloat_FromDouble(floats[i]);
        if (!number || PyTuple_SetItem(tuple, (Py_ssize_t)i, number) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *from_entries(PyObject *scene, const scn_entry *entries, size_t count) {
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < count; i++) {
        PyObject *key = from_value(scene, &entries[i].key);
        insert(&dict, key, key ? from_value(scene, &entries[i].value) : NULL);
    }
    return dict;
}

PyObject *from_value(PyObject *scene, const scn_value *value) {
    const char *data = value->size ? value->data : "";
    switch (value->kind) {
    case SCN_KIND_NULL: break;
    case SCN_KIND_BOOL: return PyBool_FromLong(value->integer != 0);
    case SCN_KIND_INT: return PyLong_FromLongLong(value->integer);
    case SCN_KIND_UINT: return PyLong_FromUnsignedLongLong((uint64_t)value->integer);
    case SCN_KIND_FLOAT:
    case SCN_KIND_FLOAT32: return PyFloat_FromDouble(value->real);
    case SCN_KIND_STRING: return PyUnicode_DecodeUTF8(data, (Py_ssize_t)value->size, "replace");
    case SCN_KIND_BYTES: return PyBytes_FromStringAndSize(data, (Py_ssize_t)value->size);
    case SCN_KIND_ENTITY: return from_entity(scene, (scn_id)value->integer);
    case SCN_KIND_LIST: {
        const scn_value *items = value->data;
        PyObject *list = PyList_New(0);
        for (size_t i = 0; list && i < value->size; i++)
            append(&list, from_value(scene, &items[i]));
        return list;
    }
    case SCN_KIND_MAP:
    case SCN_KIND_STRUCT: return from_entries(scene, value->data, value->size);
    }
    Py_RETURN_NONE;
}

PyObject *from_named_values(PyObject *scene, const scn_named_value *values, size_t count) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        append(&list, Py_BuildValue("sN", values[i].name, from_value(scene, &values[i].value)));
    return list;
}
