/* Sources and targets: a path, bytes, or a Python function that reads or writes. */
#include "native.h"

/* The committer's thread is in no call. Its function keeps its own exceptions. */
static void keep_exception(PyObject *function) {
    if (call_current())
        call_keep_exception(call_current());
    else
        PyErr_WriteUnraisable(function);
}

static int64_t read_piece(void *function, void *out, size_t capacity) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *piece = PyObject_CallFunction(function, "n", (Py_ssize_t)capacity);
    Py_ssize_t size = piece ? PyBytes_Size(piece) : -1;
    if (size > (Py_ssize_t)capacity) {
        raise_status(SCN_IO, "read(%zu) gave %zd bytes", capacity, size);
        size = -1;
    }
    if (size > 0) memcpy(out, PyBytes_AsString(piece), (size_t)size);
    if (size < 0) keep_exception(function);
    Py_XDECREF(piece);
    PyGILState_Release(state);
    return size;
}

static bool write_piece(void *function, const void *data, size_t size) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *answer =
        PyObject_CallFunction(function, "N", PyBytes_FromStringAndSize(data, (Py_ssize_t)size));
    bool written = answer == Py_True;
    if (!answer) keep_exception(function);
    Py_XDECREF(answer);
    PyGILState_Release(state);
    return written;
}

static int parse_seal_key(PyObject *bytes, void *out_key) {
    if (bytes == Py_None) return 1;
    Py_ssize_t size = PyBytes_Size(bytes);
    if (size == SCN_SEAL_KEY_SIZE)
        *(const char **)out_key = PyBytes_AsString(bytes);
    else if (size >= 0)
        raise_status(SCN_INVALID, "a seal key is %d bytes, not %zd", SCN_SEAL_KEY_SIZE, size);
    return size == SCN_SEAL_KEY_SIZE;
}

int parse_source(PyObject *tuple, void *out_source) {
    scn_source *source = out_source;
    PyObject *content;
    int allow_unsealed;
    *source = (scn_source){sizeof *source};
    if (!PyArg_ParseTuple(tuple, "O&OzO&pO&", parse_optional_path, &source->path, &content,
                          &source->name, parse_seal_key, &source->seal_key, &allow_unsealed,
                          parse_id, &source->max_size))
        return 0;
    source->allow_unsealed = allow_unsealed;
    if (PyBytes_Check(content)) {
        source->data = PyBytes_AsString(content);
        source->size = (size_t)PyBytes_Size(content);
    } else if (content != Py_None) {
        source->read = read_piece;
        source->context = content;
    }
    return 1;
}

int parse_target(PyObject *tuple, void *out_target) {
    scn_target *target = out_target;
    PyObject *function;
    int packed, with_history;
    *target = (scn_target){sizeof *target};
    if (!PyArg_ParseTuple(tuple, "O&OpO&p", parse_optional_path, &target->path, &function, &packed,
                          parse_seal_key, &target->seal_key, &with_history))
        return 0;
    target->packed = packed;
    target->with_history = with_history;
    if (function != Py_None) {
        target->write = write_piece;
        target->context = function;
    }
    return 1;
}
