/* Makes a layout from the types that _layout.py describes. */
#include "native.h"

/* The Python layer never closes a layout, so an argument's stays valid without a call of its own.
 */
int parse_layout(PyObject *object, void *out_layout) {
    const layout *shape = handle_acquire(object, HANDLE_LAYOUT);
    if (!shape) return 0;
    handle_release(object);
    *(const layout **)out_layout = shape;
    return 1;
}

void layout_destroy(layout *shape) {
    scn_layout_destroy(shape->described);
    Py_XDECREF(shape->keep);
    PyMem_Free(shape);
}

typedef struct describer {
    converter from;
    field_type *types;
    scn_struct_desc *structs; /* the first is the component */
    scn_enum_desc *enums;
    size_t struct_count, enum_count;
} describer;

/* Each field is (name, spelling, spelling for messages, offset, former names, type's index, default
 * or ...). */
static bool read_struct(describer *work, field_type *type, const char *const *former_names,
                        PyObject *fields) {
    static const scn_value zero = {SCN_KIND_NULL};
    size_t count = (size_t)PyTuple_Size(fields);
    scn_member *members = converter_allocate(&work->from, count, sizeof *members);
    const field_type **types = converter_allocate(&work->from, count, sizeof(void *));
    if (!members || !types) return false;
    for (size_t i = 0; i < count; i++) {
        Py_ssize_t offset, index;
        PyObject *shown, *former, *initial;
        if (!PyArg_ParseTuple(PyTuple_GetItem(fields, (Py_ssize_t)i), "ssUnOnO", &members[i].name,
                              &members[i].type, &shown, &offset, &former, &index, &initial) ||
            !(members[i].former_names = to_names(&work->from, former)))
            return false;
        members[i].offset = (size_t)offset;
        members[i].default_value = initial == Py_Ellipsis ? &zero : NULL;
        types[i] = &work->types[index];
    }
    type->fields = fields;
    type->members = members;
    type->member_types = types;
    type->count = (uint32_t)count;
    work->structs[work->struct_count++] =
        (scn_struct_desc){type->name, type->size, members, count, .former_names = former_names};
    return true;
}

/* Each enumerator is (name, number, former names). */
static bool read_enum(describer *work, const field_type *type, const char *const *former_names,
                      PyObject *listed) {
    size_t count = (size_t)PyTuple_Size(listed);
    scn_enumerator *all = converter_allocate(&work->from, count, sizeof *all);
    for (size_t i = 0; all && i < count; i++) {
        PyObject *former;
        if (!PyArg_ParseTuple(PyTuple_GetItem(listed, (Py_ssize_t)i), "siO", &all[i].name,
                              &all[i].value, &former) ||
            !(all[i].former_names = to_names(&work->from, former)))
            return false;
    }
    work->enums[work->enum_count++] = (scn_enum_desc){type->name, 0, all, count, former_names};
    return all != NULL;
}

static bool read_type(describer *work, PyObject *description, field_type *type) {
    int kind;
    Py_ssize_t size, key, element, value_offset, stride;
    PyObject *former, *parts;
    if (!PyArg_ParseTuple(description, "iInnnnnsOO!OO", &kind, &type->count, &size, &key, &element,
                          &value_offset, &stride, &type->name, &former, &PyTuple_Type, &parts,
                          &type->encode, &type->decode))
        return false;
    type->kind = (scn_type)kind;
    type->size = (size_t)size;
    type->key = &work->types[key];
    type->element = &work->types[element];
    type->value_offset = (size_t)value_offset;
    type->stride = (size_t)stride;
    if (type->encode == Py_None) type->encode = NULL;
    if (type->decode == Py_None) type->decode = NULL;
    if (kind != SCN_STRUCT && kind != SCN_ENUM) return true;
    const char *const *former_names = to_names(&work->from, former);
    return former_names && (kind == SCN_STRUCT ? read_struct(work, type, former_names, parts)
                                               : read_enum(work, type, former_names, parts));
}

static bool pack_defaults(converter *from, const field_type *type, scn_struct_desc *desc) {
    void *defaults = converter_allocate(from, 1, type->size);
    desc->defaults = defaults;
    if (!defaults) return false;
    for (size_t i = 0; i < type->count; i++) {
        PyObject *initial =
            PyTuple_GetItem(PyTuple_GetItem(type->fields, (Py_ssize_t)i), FIELD_DEFAULT);
        if (initial != Py_Ellipsis && !member_pack(from, type, i, initial, 0, defaults))
            return false;
    }
    return true;
}

static bool describe(describer *work, PyObject *descriptions, layout *shape) {
    converter *from = &work->from;
    size_t count = (size_t)PyTuple_Size(descriptions);
    work->types = converter_allocate(from, count, sizeof *work->types);
    work->structs = converter_allocate(from, count, sizeof *work->structs);
    work->enums = converter_allocate(from, count, sizeof *work->enums);
    if (!work->types || !work->structs || !work->enums) return false;
    for (size_t i = 0; i < count; i++)
        if (!read_type(work, PyTuple_GetItem(descriptions, (Py_ssize_t)i), &work->types[i]))
            return false;
    for (size_t i = 0, next = 0; i < count; i++)
        if (work->types[i].kind == SCN_STRUCT &&
            !pack_defaults(from, &work->types[i], &work->structs[next++]))
            return false;

    const scn_struct_desc *own = work->structs;
    scn_types named = {own + 1, work->struct_count - 1, work->enums, work->enum_count};
    scn_layout_desc desc = {sizeof desc,
                            own->name,
                            own->size,
                            .defaults = own->defaults,
                            .former_names = own->former_names,
                            .members = own->members,
                            .member_count = own->member_count,
                            .types = &named};
    *shape = (layout){NULL, shape->keep, work->types, own->name, own->size};
    scn_error error;
    scn_status status = scn_layout_create(&desc, &shape->described, &error);
    if (status) raise_status(status, "%s", error.message);
    return !status;
}

/* The types refer to each other by their index. The first is the component's. */
static PyObject *make_layout(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *descriptions, *scene;
    describer work = {0};
    if (!PyArg_ParseTuple(args, "O!O", &PyTuple_Type, &descriptions, &scene) ||
        !converter_begin(&work.from, scene))
        return NULL;
    layout *shape = PyMem_Malloc(sizeof *shape);
    if (!shape) {
        converter_end(&work.from);
        return PyErr_NoMemory();
    }
    *shape = (layout){.keep = work.from.keep};
    if (PyList_Append(shape->keep, args) == 0 && describe(&work, descriptions, shape))
        return handle_new(HANDLE_LAYOUT, shape);
    layout_destroy(shape);
    return NULL;
}

/* The size and alignment of a member whose type has no count of its own. An array is a list. */
static PyObject *measure(PyObject *Py_UNUSED(module), PyObject *args) {
    int kind;
    if (!PyArg_ParseTuple(args, "i", &kind)) return NULL;
    size_t size = scn_type_size((scn_type)kind), alignment = size;
    if (kind >= SCN_VEC2 && kind <= SCN_MAT4) alignment = _Alignof(float);
    if (kind == SCN_ENUM) size = alignment = sizeof(int32_t);
    if (kind == SCN_OPTIONAL) size = alignment = sizeof(void *);
    if (kind == SCN_STRING || kind == SCN_BYTES || kind == SCN_ARRAY || kind == SCN_MAP) {
        size = sizeof(scn_slice);
        alignment = _Alignof(scn_slice);
    } else if (kind == SCN_ANY) {
        size = sizeof(scn_value);
        alignment = _Alignof(scn_value);
    }
    return Py_BuildValue("nn", (Py_ssize_t)size, (Py_ssize_t)alignment);
}

PyMethodDef layout_functions[] = {METHOD(make_layout), METHOD(measure), {0}};
