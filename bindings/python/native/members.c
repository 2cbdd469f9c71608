/* Moves Python objects in and out of a layout's C struct. */
#include "native.h"

#include <math.h>

static size_t floats_in(scn_type type) {
    return type >= SCN_VEC2 && type <= SCN_MAT4 ? scn_type_size(type) / sizeof(float) : 0;
}

/* ---- Packing leaves. A failure raises nothing, so that the caller can name the field. ---- */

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

static scn_status pack_floats(size_t count, const scn_value *list, float *out) {
    if (list->kind != SCN_KIND_LIST || list->size != count) return SCN_WRONG_TYPE;
    const scn_value *items = list->data;
    scn_status status = SCN_OK;
    for (size_t i = 0; i < count && !status; i++) status = pack_real(SCN_F32, &items[i], out + i);
    return status;
}

static scn_status pack_chars(size_t room, const scn_value *text, void *out) {
    if (text->kind != SCN_KIND_STRING) return SCN_WRONG_TYPE;
    if (text->size >= room || memchr(text->data, 0, text->size)) return SCN_OUT_OF_RANGE;
    memcpy(out, text->data, text->size);
    return SCN_OK;
}

static scn_status pack_leaf(const field_type *type, const scn_value *value, void *out) {
    switch (type->kind) {
    case SCN_F32:
    case SCN_F64: return pack_real(type->kind, value, out);
    case SCN_ENUM: return pack_integer(SCN_I32, value, out);
    case SCN_CHARS: return pack_chars(type->count, value, out);
    case SCN_ANY: *(scn_value *)out = *value; return SCN_OK;
    case SCN_ENTITY:
        if (value->kind == SCN_KIND_INT) return pack_integer(SCN_U64, value, out);
        *(scn_id *)out = (scn_id)value->integer;
        return value->kind == SCN_KIND_ENTITY || !value->kind ? SCN_OK : SCN_WRONG_TYPE;
    case SCN_STRING:
    case SCN_BYTES: {
        *(scn_slice *)out = (scn_slice){value->data, value->size};
        scn_kind wanted = type->kind == SCN_STRING ? SCN_KIND_STRING : SCN_KIND_BYTES;
        return value->kind == wanted ? SCN_OK : SCN_WRONG_TYPE;
    }
    default:
        if (floats_in(type->kind)) return pack_floats(floats_in(type->kind), value, out);
        return pack_integer(type->kind, value, out);
    }
}

/* ---- Packing, into memory that starts zeroed ---- */

/* Where in the component a value goes. */
typedef struct place {
    converter *from;
    const field_type *owner;
    size_t index;
    int depth;
} place;

static bool pack(place at, const field_type *type, PyObject *object, char *out);

static bool refuse(place at, scn_status status, PyObject *object) {
    PyObject *field = PyTuple_GetItem(at.owner->fields, (Py_ssize_t)at.index);
    raise_status(status, "%s.%s is %U, which cannot hold %.80R", at.owner->name,
                 at.owner->members[at.index].name, PyTuple_GetItem(field, FIELD_SHOWN_TYPE),
                 object);
    return false;
}

static bool pack_sequence(place at, const field_type *type, PyObject *object, char *out) {
    PyObject *plain = object;
    if (!PyList_Check(plain) && !PyTuple_Check(plain) && !is_built_in_value(plain))
        plain = converter_plain(at.from, plain, false);
    if (!plain) return false;
    if (!PyList_Check(plain) && !PyTuple_Check(plain)) return refuse(at, SCN_WRONG_TYPE, object);
    PyObject *items = converter_keep(at.from, PySequence_Tuple(plain));
    if (!items) return false;
    size_t count = (size_t)PyTuple_Size(items);
    if (type->count == SCN_LIST) {
        char *elements = converter_allocate(at.from, count, type->stride);
        if (!elements) return false;
        *(scn_slice *)(void *)out = (scn_slice){elements, count};
        out = elements;
    } else if (count != type->count) {
        return refuse(at, SCN_WRONG_TYPE, object);
    }
    for (size_t i = 0; i < count; i++, out += type->stride)
        if (!pack(at, type->element, PyTuple_GetItem(items, (Py_ssize_t)i), out)) return false;
    return true;
}

static bool pack_map(place at, const field_type *type, PyObject *object, scn_slice *out) {
    PyObject *dict = is_built_in_value(object) ? object : converter_plain(at.from, object, false);
    if (!dict) return false;
    if (!PyDict_Check(dict)) return refuse(at, SCN_WRONG_TYPE, object);
    PyObject *pairs = converter_keep(at.from, PyDict_Items(dict));
    size_t count = pairs ? (size_t)PyList_Size(pairs) : 0;
    char *entry = pairs ? converter_allocate(at.from, count, type->stride) : NULL;
    if (!entry) return false;
    *out = (scn_slice){entry, count};
    for (size_t i = 0; i < count; i++, entry += type->stride) {
        PyObject *pair = PyList_GetItem(pairs, (Py_ssize_t)i);
        if (!pack(at, type->key, PyTuple_GetItem(pair, 0), entry) ||
            !pack(at, type->element, PyTuple_GetItem(pair, 1), entry + type->value_offset))
            return false;
    }
    return true;
}

static bool pack_optional(place at, const field_type *type, PyObject *object, void **out) {
    if (object == Py_None) return true;
    *out = converter_allocate(at.from, 1, type->stride);
    return *out && pack(at, type->element, object, *out);
}

static bool pack_struct(converter *from, const field_type *type, PyObject *values, int depth,
                        void *out) {
    for (size_t i = 0; i < type->count; i++) {
        PyObject *item = PyTuple_GetItem(values, (Py_ssize_t)i);
        if (!item || !member_pack(from, type, i, item, depth, out)) return false;
    }
    return true;
}

static bool pack(place at, const field_type *type, PyObject *object, char *out) {
    if (at.depth++ > SCN_MAX_VALUE_DEPTH) {
        raise_status(SCN_LIMIT, "%s.%s nests deeper than %d, or contains itself", at.owner->name,
                     at.owner->members[at.index].name, SCN_MAX_VALUE_DEPTH);
        return false;
    }
    PyObject *encoded = object;
    if (type->encode)
        encoded = converter_keep(at.from, PyObject_CallFunctionObjArgs(type->encode, object, NULL));
    if (!encoded) return false;
    if (encoded == Py_NotImplemented) return refuse(at, SCN_WRONG_TYPE, object);
    switch (type->kind) {
    case SCN_STRUCT: return pack_struct(at.from, type, encoded, at.depth, out);
    case SCN_ARRAY: return pack_sequence(at, type, encoded, out);
    case SCN_MAP: return pack_map(at, type, encoded, (void *)out);
    case SCN_OPTIONAL: return pack_optional(at, type, encoded, (void *)out);
    default: break;
    }
    scn_value value;
    if (!to_value(at.from, encoded, &value)) return false;
    scn_status status = pack_leaf(type, &value, out);
    return !status || refuse(at, status, object);
}

bool member_pack(converter *from, const field_type *owner, size_t index, PyObject *object,
                 int depth, void *out_struct) {
    return pack((place){from, owner, index, depth}, owner->member_types[index], object,
                (char *)out_struct + owner->members[index].offset);
}

bool layout_pack(converter *from, const layout *shape, PyObject *values, void *out_struct) {
    return pack_struct(from, shape->type, values, 0, out_struct);
}

/* ---- Unpacking. The library bounds how deeply values nest. ---- */

static PyObject *unpack(PyObject *scene, const field_type *type, const char *packed);

static PyObject *unpack_struct(PyObject *scene, const field_type *type, const char *packed) {
    PyObject *values = PyTuple_New((Py_ssize_t)type->count);
    for (size_t i = 0; values && i < type->count; i++) {
        PyObject *value = unpack(scene, type->member_types[i], packed + type->members[i].offset);
        if (!value || PyTuple_SetItem(values, (Py_ssize_t)i, value) < 0) Py_CLEAR(values);
    }
    return values;
}

static PyObject *unpack_sequence(PyObject *scene, const field_type *type, scn_slice items) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < items.count; i++)
        append(&list, unpack(scene, type->element, (const char *)items.data + i * type->stride));
    return list;
}

static PyObject *unpack_map(PyObject *scene, const field_type *type, scn_slice entries) {
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < entries.count; i++) {
        const char *entry = (const char *)entries.data + i * type->stride;
        PyObject *key = unpack(scene, type->key, entry);
        insert(&dict, key, key ? unpack(scene, type->element, entry + type->value_offset) : NULL);
    }
    return dict;
}

static PyObject *unpack_plain(PyObject *scene, const field_type *type, const char *packed) {
    if (type->kind == SCN_STRUCT) return unpack_struct(scene, type, packed);
    if (type->kind == SCN_CHARS) return from_text(packed);
    if (type->kind == SCN_ARRAY && type->count != SCN_LIST)
        return unpack_sequence(scene, type, (scn_slice){packed, type->count});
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
        scn_value value;
        const char *pointer;
    } as;
    memcpy(&as, packed, type->size);
    switch (type->kind) {
    case SCN_BOOL: return PyBool_FromLong(as.u8);
    case SCN_I8: return PyLong_FromLong(as.i8);
    case SCN_I16: return PyLong_FromLong(as.i16);
    case SCN_ENUM:
    case SCN_I32: return PyLong_FromLong(as.i32);
    case SCN_I64: return PyLong_FromLongLong(as.i64);
    case SCN_U8: return PyLong_FromLong(as.u8);
    case SCN_U16: return PyLong_FromLong(as.u16);
    case SCN_U32: return PyLong_FromUnsignedLong(as.u32);
    case SCN_U64: return PyLong_FromUnsignedLongLong(as.u64);
    case SCN_F32: return PyFloat_FromDouble(as.floats[0]);
    case SCN_F64: return PyFloat_FromDouble(as.f64);
    case SCN_ENTITY: return from_entity(scene, as.u64);
    case SCN_ARRAY: return unpack_sequence(scene, type, as.slice);
    case SCN_MAP: return unpack_map(scene, type, as.slice);
    case SCN_ANY: return from_value(scene, &as.value);
    case SCN_OPTIONAL:
        if (as.pointer) return unpack(scene, type->element, as.pointer);
        Py_RETURN_NONE;
    case SCN_STRING:
    case SCN_BYTES: {
        scn_kind kind = type->kind == SCN_STRING ? SCN_KIND_STRING : SCN_KIND_BYTES;
        return from_value(
            scene, &(scn_value){.kind = kind, .data = as.slice.data, .size = as.slice.count});
    }
    default: return from_floats(as.floats, floats_in(type->kind));
    }
}

static PyObject *unpack(PyObject *scene, const field_type *type, const char *packed) {
    PyObject *plain = unpack_plain(scene, type, packed);
    if (!plain || !type->decode) return plain;
    PyObject *decoded = PyObject_CallFunctionObjArgs(type->decode, plain, NULL);
    Py_DECREF(plain);
    return decoded;
}

PyObject *layout_unpack(PyObject *scene, const layout *shape, const void *packed) {
    return unpack_struct(scene, shape->type, packed);
}
