/* Transform maths, world matrices and searches by position. */
#include "native.h"

enum { FLOAT_SIZE = sizeof(float) };
#define FLOATS(type) (sizeof(type) / FLOAT_SIZE)

/* Fills `out` from a tuple of exactly `count` numbers. */
static bool to_floats(PyObject *tuple, void *out, size_t count) {
    if (PyTuple_Size(tuple) != (Py_ssize_t)count) {
        PyErr_Clear();
        return raise_status(SCN_WRONG_TYPE, "%.80R is not %zu numbers", tuple, count) != NULL;
    }
    for (size_t i = 0; i < count && !PyErr_Occurred(); i++) {
        float number = (float)PyFloat_AsDouble(PyTuple_GetItem(tuple, (Py_ssize_t)i));
        memcpy((char *)out + i * sizeof number, &number, sizeof number);
    }
    return !PyErr_Occurred();
}

#define TO_FLOATS(tuple, variable) to_floats(tuple, &(variable), FLOATS(variable))
#define FROM_FLOATS(variable) from_floats((const void *)&(variable), FLOATS(variable))

/* Each maths function takes a tuple of floats for each argument, and gives one. */
#define UNARY_MATHS(X)                                                                             \
    X(scn_transform, transform_inverse, scn_transform)                                             \
    X(scn_transform, transform_from_matrix, scn_mat4)                                              \
    X(scn_mat4, transform_to_matrix, scn_transform)

#define BINARY_MATHS(X)                                                                            \
    X(scn_quat, quat_from_axis_angle, scn_vec3, float)                                             \
    X(scn_transform, transform_rotate, scn_transform, scn_quat)                                    \
    X(scn_transform, transform_transform, scn_transform, scn_transform)                            \
    X(scn_vec3, transform_point, scn_transform, scn_vec3)                                          \
    X(scn_vec3, transform_direction, scn_transform, scn_vec3)

#define DEFINE_UNARY(result_type, name, type)                                                      \
    static PyObject *name(PyObject *Py_UNUSED(module), PyObject *tuple) {                          \
        type argument;                                                                             \
        if (!TO_FLOATS(tuple, argument)) return NULL;                                              \
        result_type result = scn_##name(argument);                                                 \
        return FROM_FLOATS(result);                                                                \
    }

#define DEFINE_BINARY(result_type, name, first_type, second_type)                                  \
    static PyObject *name(PyObject *Py_UNUSED(module), PyObject *args) {                           \
        PyObject *tuples[2];                                                                       \
        first_type first;                                                                          \
        second_type second;                                                                        \
        if (!PyArg_ParseTuple(args, "OO", &tuples[0], &tuples[1]) ||                               \
            !TO_FLOATS(tuples[0], first) || !TO_FLOATS(tuples[1], second))                         \
            return NULL;                                                                           \
        result_type result = scn_##name(first, second);                                            \
        return FROM_FLOATS(result);                                                                \
    }

UNARY_MATHS(DEFINE_UNARY)
BINARY_MATHS(DEFINE_BINARY)

static PyObject *transform_from_matrix_exact(PyObject *Py_UNUSED(module), PyObject *tuple) {
    call c;
    scn_mat4 matrix;
    scn_transform transform;
    if (!TO_FLOATS(tuple, matrix)) return NULL;
    call_begin(&c);
    scn_status status = scn_transform_from_matrix_exact(matrix, &transform, &c.error);
    return LEAVE(&c, status, FROM_FLOATS(transform));
}

static PyObject *create_world(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    call c;
    scn_world *world;
    call_begin(&c);
    scn_status status = scn_world_create(NULL, &world, &c.error);
    return LEAVE(&c, status, handle_new(HANDLE_WORLD, world));
}

#define LIST_UNARY(result_type, name, type) UNARY_METHOD(name),
#define LIST_BINARY(result_type, name, first_type, second_type) METHOD(name),
PyMethodDef space_functions[] = {UNARY_MATHS(LIST_UNARY) BINARY_MATHS(LIST_BINARY)
                                     UNARY_METHOD(transform_from_matrix_exact),
                                 PLAIN_METHOD(create_world),
                                 {0}};

static PyObject *world_matrix(PyObject *self, PyObject *argument) {
    call c;
    scn_id entity;
    scn_mat4 matrix;
    if (!parse_id(argument, &entity) || !call_enter_txn(&c, self)) return NULL;
    scn_status status = scn_entity_world(c.txn, entity, &matrix);
    return LEAVE(&c, status, FROM_FLOATS(matrix));
}

static PyObject *set_local_matrix(PyObject *self, PyObject *args) {
    call c;
    scn_id entity;
    PyObject *tuple;
    scn_mat4 matrix;
    if (!PyArg_ParseTuple(args, "O&O", parse_id, &entity, &tuple) || !TO_FLOATS(tuple, matrix) ||
        !call_enter_txn(&c, self))
        return NULL;
    return call_leave_none(&c, scn_entity_set_local_matrix(c.txn, entity, &matrix));
}

/* Brings the cache up to the transaction, and gives the entities' matrices in a bytearray. */
static PyObject *world_matrices(PyObject *self, PyObject *args) {
    call c;
    PyObject *cache;
    id_array entities;
    if (!PyArg_ParseTuple(args, "OO&", &cache, parse_ids, &entities) ||
        !call_enter(&c, cache, HANDLE_WORLD))
        return NULL;
    scn_world *world = c.pointer;
    if (!call_also(&c, self, HANDLE_TXN)) return NULL;
    PyObject *block = new_block(entities.count, sizeof(scn_mat4));
    if (!block) return call_leave(&c, SCN_OK, NULL);
    scn_mat4 *matrices = (void *)PyByteArray_AsString(block);
    call_release_gil(&c);
    scn_status status = scn_world_update(world, c.txn);
    if (!status) status = scn_world_get(world, entities.ids, entities.count, matrices, &c.error);
    call_take_gil(&c);
    return call_leave(&c, status, block);
}

static PyObject *find_near(PyObject *self, PyObject *args) {
    call c;
    PyObject *tuple;
    scn_vec3 center;
    double radius;
    if (!PyArg_ParseTuple(args, "Od", &tuple, &radius) || !TO_FLOATS(tuple, center) ||
        !call_enter_txn(&c, self))
        return NULL;
    scn_id *ids = NULL;
    size_t count = 0;
    scn_status status;
    call_release_gil(&c);
    LIST_ALL(status, ids, capacity, count,
             scn_entity_find_near(c.txn, &center, radius, ids, capacity, &count));
    call_take_gil(&c);
    return call_leave_ids(&c, status, ids, count);
}

PyMethodDef space_methods[] = {UNARY_METHOD(world_matrix),
                               METHOD(set_local_matrix),
                               METHOD(world_matrices),
                               METHOD(find_near),
                               {0}};
