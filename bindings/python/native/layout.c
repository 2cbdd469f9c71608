/* Lays a component's fields out as a C struct, and moves Python values in and out of it. */
#include "native.h"

#include <math.h>

static size_t floats_in(scn_type type) {
    return type >= SCN_VEC2 && type <= SCN_MAT4 ? scn_type_size(type) / sizeof(float) : 0;
}

/* ---- Packing. A failure raises nothing, so that the caller can name the field. ---- */

static scn_status pack_integer(scn_type type, const scn_value *value, void *out) {
    if (value->kind != SCN_KIND_INT && value->kind != SCN_KIND_UINT && value->kind != SCN_KIND_BOOL)
        return SCN_WRONG_TYPE;
    uint64_t bits = (uint64_t)value->integer;
    bool negative = value->kind == SCN_KIND_INT && value->integer < 0;
    bool is_signed = type >= SCN_I8 && type <= SCN_I64;
    size_t size = scn_type_size(type);
    uint64_t highest = type == SCN_BOOL ? 1 : UINT64_MAX >> (64 - 8 * size + is_signed);
    if (negative ? !is_signed || ~bits > highest : bits > highest) return SCN_OUT_OF_RANGE;
    switch (size) {
    case 1: *(uint8_t *)out = (uint8_t)bits; break;
    case 2: *(uint16_t *)out = (uint16_t)bits; break;
    case 4: *(uint32_t *)out = (uint32_t)bits; break;
    default: *(uint64_t *)out = bits;
    }
    return SCN_OK;
}

static scn_status pack_real(scn_type type, const scn_value *value, void *out) {
    double real = value->real;
    if (value->kind == SCN_KIND_INT)
        real = (double)value->integer;
    else if (value->kind == SCN_KIND_UINT)
        real = (double)(uint64_t)value->integer;
    else if (value->kind != SCN_KIND_FLOAT)
        return SCN_WRONG_TYPE;
    if (type == SCN_F64) {
        *(double *)out = real;
        return SCN_OK;
    }
    *(float *)out = (float)real;
    return isinf((float)real) && !isinf(real) ? SCN_OUT_OF_RANGE : SCN_OK;
}

static scn_status pack_array(scn_type type, size_t count, const scn_value *list, char *out);

static scn_status pack_one(scn_type type, const scn_value *value, void *out) {
    if (type <= SCN_U64) return pack_integer(type, value, out);
    if (floats_in(type)) return pack_array(SCN_F32, floats_in(type), value, out);
    if (type == SCN_F32 || type == SCN_F64) return pack_real(type, value, out);
    if (type == SCN_ENTITY) {
        if (value->kind == SCN_KIND_INT) return pack_integer(SCN_U64, value, out);
        *(scn_id *)out = (scn_id)value->integer;
        return value->kind == SCN_KIND_ENTITY || !value->kind ? SCN_OK : SCN_WRONG_TYPE;
    }
    *(scn_slice *)out = (scn_slice){value->data, value->size};
    scn_kind wanted = type == SCN_STRING ? SCN_KIND_STRING : SCN_KIND_BYTES;
    return value->kind == wanted ? SCN_OK : SCN_WRONG_TYPE;
}

static scn_status pack_array(scn_type type, size_t count, const scn_value *list, char *out) {
    if (list->kind != SCN_KIND_LIST || list->size != count) return SCN_WRONG_TYPE;
    const scn_value *items = list->data;
    scn_status status = SCN_OK;
    for (size_t i = 0; i < count && !status; i++)
        status = pack_one(type, &items[i], out + i * scn_type_size(type));
    return status;
}

static scn_status pack_field(converter *from, const scn_field *field, const scn_value *value,
                             void *out) {
    if (!field->count) return pack_one(field->type, value, out);
    if (field->count != SCN_LIST) return pack_array(field->type, field->count, value, out);
    if (value->kind != SCN_KIND_LIST) return SCN_WRONG_TYPE;
    char *items = converter_allocate(from, value->size, scn_type_size(field->type));
    *(scn_slice *)out = (scn_slice){items, value->size};
    return items ? pack_array(field->type, value->size, value, items) : SCN_NO_MEMORY;
}

typedef struct type_text {
    char text[24];
} type_text;

static type_text spell(const scn_field *field) {
    type_text out;
    const char *name = scn_type_name(field->type);
    if (field->count && field->count != SCN_LIST)
        snprintf(out.text, sizeof out.text, "%s[%u]", name, (unsigned)field->count);
    else
        snprintf(out.text, sizeof out.text, "%s%s", name, field->count ? "[]" : "");
    return out;
}

static void refuse(scn_status status, const layout *shape, const scn_field *field,
                   PyObject *value) {
    raise_status(status, "%s.%s is %s, which cannot hold %.80R", shape->name, field->name,
                 spell(field).text, value);
}

bool layout_pack(converter *from, const layout *shape, PyObject *values, void *out_struct) {
    for (size_t i = 0; i < shape->field_count; i++) {
        const scn_field *field = &shape->fields[i];
        PyObject *item = PyTuple_GetItem(values, (Py_ssize_t)i);
        scn_value value;
        if (!item || !to_value(from, item, &value)) return false;
        scn_status status = pack_field(from, field, &value, (char *)out_struct + field->offset);
        if (status && !PyErr_Occurred()) refuse(status, shape, field, item);
        if (status) return false;
    }
    return true;
}

/* ---- Unpacking. The elements of a borrowed list need not be aligned. ---- */

static PyObject *unpack_one(PyObject *scene, scn_type type, const void *packed) {
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        double f64;
        float floats[16];
        scn_slice slice;
    } as;
    memcpy(&as, packed, scn_type_size(type));
    switch (type) {
    case SCN_BOOL: return PyBool_FromLong(as.u8);
    case SCN_I8: return PyLong_FromLong(as.i8);
    case SCN_I16: return PyLong_FromLong(as.i16);
    case SCN_I32: return PyLong_FromLong(as.i32);
    case SCN_I64: return PyLong_FromLongLong(as.i64);
    case SCN_U8: return PyLong_FromLong(as.u8);
    case SCN_U16: return PyLong_FromLong(as.u16);
    case SCN_U32: return PyLong_FromUnsignedLong(as.u32);
    case SCN_U64: return PyLong_FromUnsignedLongLong(as.u64);
    case SCN_F32: return PyFloat_FromDouble(as.floats[0]);
    case SCN_F64: return PyFloat_FromDouble(as.f64);
    case SCN_ENTITY: return from_entity(scene, as.u64);
    case SCN_STRING:
    case SCN_BYTES: {
        scn_kind kind = type == SCN_STRING ? SCN_KIND_STRING : SCN_KIND_BYTES;
        return from_value(
            scene, &(scn_value){.kind = kind, .data = as.slice.data, .size = as.slice.count});
    }
    default: return from_floats(as.floats, floats_in(type));
    }
}

static PyObject *unpack_field(PyObject *scene, const scn_field *field, const void *packed) {
    if (!field->count) return unpack_one(scene, field->type, packed);
    scn_slice items = {packed, field->count};
    if (field->count == SCN_LIST) memcpy(&items, packed, sizeof items);
    size_t size = scn_type_size(field->type);
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < items.count; i++)
        append(&list, unpack_one(scene, field->type, (const char *)items.data + i * size));
    return list;
}

PyObject *layout_unpack(PyObject *scene, const layout *shape, const void *packed) {
    PyObject *values = PyTuple_New((Py_ssize_t)shape->field_count);
    for (size_t i = 0; values && i < shape->field_count; i++) {
        const scn_field *field = &shape->fields[i];
        PyObject *value = unpack_field(scene, field, (const char *)packed + field->offset);
        if (!value || PyTuple_SetItem(values, (Py_ssize_t)i, value) < 0) Py_CLEAR(values);
    }
    return values;
}

/* ---- Describing ---- */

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
    Py_XDECREF(shape->description);
    PyMem_Free(shape);
}

/* The library places the members of a layout that gives no size. */
static bool place_fields(layout *shape, const scn_member *members) {
    scn_layout_desc desc = {sizeof desc, shape->name, .members = members,
                            .member_count = shape->field_count};
    scn_layout *placed;
    scn_error error;
    scn_status status = scn_layout_create(&desc, &placed, &error);
    if (status) return raise_status(status, "%s", error.message) != NULL;
    const scn_struct_desc *found = scn_layout_describe(placed);
    shape->size = found->size;
    for (size_t i = 0; i < shape->field_count; i++)
        shape->fields[i].offset = found->members[i].offset;
    scn_layout_destroy(placed);
    return true;
}

static bool read_fields(converter *from, layout *shape, PyObject *fields) {
    scn_member *members = converter_allocate(from, shape->field_count, sizeof *members);
    type_text *types = converter_allocate(from, shape->field_count, sizeof *types);
    if (!members || !types) return false;
    for (size_t i = 0; i < shape->field_count; i++) {
        scn_field *field = &shape->fields[i];
        int type;
        PyObject *former;
        if (!PyArg_ParseTuple(PyTuple_GetItem(fields, (Py_ssize_t)i), "siIO", &field->name, &type,
                              &field->count, &former) ||
            !(field->former_names = to_names(from, former)))
            return false;
        if (type < SCN_BOOL || type > SCN_ENTITY)
            return raise_status(SCN_UNSUPPORTED, "%s has an unknown type", field->name) != NULL;
        field->type = (scn_type)type;
        types[i] = spell(field);
        members[i] = (scn_member){field->name, types[i].text};
    }
    return place_fields(shape, members);
}

static bool describe(converter *from, layout *shape, PyObject *former, PyObject *defaults) {
    scn_layout_desc desc = {sizeof desc, shape->name, shape->size, shape->fields,
                            shape->field_count};
    if (!(desc.former_names = to_names(from, former))) return false;
    if (defaults != Py_None) {
        void *packed = converter_allocate(from, 1, shape->size);
        if (!packed || !layout_pack(from, shape, defaults, packed)) return false;
        desc.defaults = packed;
    }
    scn_error error;
    scn_status status = scn_layout_create(&desc, &shape->described, &error);
    if (status) raise_status(status, "%s", error.message);
    return !status;
}

/* Gives the handle, the struct's size and the fields' offsets. */
static PyObject *make_layout(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *name;
    PyObject *former, *fields, *defaults, *scene;
    if (!PyArg_ParseTuple(args, "sOO!OO", &name, &former, &PyTuple_Type, &fields, &defaults,
                          &scene))
        return NULL;
    size_t count = (size_t)PyTuple_Size(fields), size = sizeof(layout) + count * sizeof(scn_field);
    layout *shape = PyMem_Malloc(size);
    if (!shape) return PyErr_NoMemory();
    memset(shape, 0, size);
    Py_INCREF(args);
    shape->description = args;
    shape->name = name;
    shape->field_count = count;

    converter from;
    bool described = converter_begin(&from, scene) && read_fields(&from, shape, fields) &&
                     describe(&from, shape, former, defaults);
    converter_end(&from);
    PyObject *offsets = described ? PyList_New(0) : NULL;
    for (size_t i = 0; offsets && i < count; i++)
        append(&offsets, PyLong_FromSize_t(shape->fields[i].offset));
    if (!offsets) {
        layout_destroy(shape);
        return NULL;
    }
    Py_ssize_t struct_size = (Py_ssize_t)shape->size;
    return Py_BuildValue("NnN", handle_new(HANDLE_LAYOUT, shape), struct_size, offsets);
}

PyMethodDef layout_functions[] = {METHOD(make_layout), {0}};
