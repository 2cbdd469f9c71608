/* Hooks and events. Hooks run only inside a call on their runtime, and that call brings the Python
 * function to run. So a handle holds no Python object, and cannot hide a cycle from the collector.
 */
#include "native.h"

/* Calls callback(hook, component, txn, entity, value, old value). A hook that raises does not stop
 * the others, because the runtime counts them as run; but it does stop an event. */
static bool dispatch(const char *hook, const layout *shape, const scn_hook_call *h) {
    PyGILState_STATE state = PyGILState_Ensure();
    call *c = call_current();
    PyObject *answer = NULL;
    PyObject *borrowed = handle_new(HANDLE_BORROWED_TXN, h->txn);
    PyObject *value = borrowed ? layout_unpack(c->scene, shape, h->value) : NULL;
    PyObject *old = NULL;
    if (value) old = h->old_value ? layout_unpack(c->scene, shape, h->old_value) : PyTuple_New(0);
    if (old)
        answer = PyObject_CallFunction(c->callback, "ssOKOO", hook, shape->name, borrowed,
                                       h->entity, value, old);
    if (!answer) call_keep_exception(c);
    bool consumed = !answer || answer == Py_True;
    if (borrowed) handle_disown(borrowed);
    Py_XDECREF(borrowed);
    Py_XDECREF(value);
    Py_XDECREF(old);
    Py_XDECREF(answer);
    PyGILState_Release(state);
    return consumed;
}

#define HOOK(name)                                                                                 \
    static void name(void *shape, const scn_hook_call *h) { dispatch(#name, shape, h); }
HOOK(added)
HOOK(begin_simulation)
HOOK(changed)
HOOK(end_simulation)
HOOK(removing)

static bool receive(void *shape, const scn_hook_call *h) { return dispatch("receive", shape, h); }

static PyObject *create_runtime(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    scn_runtime *runtime;
    if (!call_enter(&c, self, HANDLE_DATABASE)) return NULL;
    scn_status status = scn_runtime_create(c.pointer, &runtime, &c.error);
    return LEAVE(&c, status, handle_new(HANDLE_RUNTIME, runtime));
}

/* The caller keeps the layout for as long as the runtime. */
static PyObject *register_hooks(PyObject *self, PyObject *args) {
    call c;
    layout *shape;
    int wants[6];
    if (!PyArg_ParseTuple(args, "O&pppppp", parse_layout, &shape, &wants[0], &wants[1], &wants[2],
                          &wants[3], &wants[4], &wants[5]) ||
        !call_enter(&c, self, HANDLE_RUNTIME))
        return NULL;
    scn_hooks hooks = {sizeof hooks,
                       shape,
                       wants[0] ? added : NULL,
                       wants[1] ? begin_simulation : NULL,
                       wants[2] ? changed : NULL,
                       wants[3] ? end_simulation : NULL,
                       wants[4] ? removing : NULL,
                       wants[5] ? receive : NULL};
    return call_leave_none(&c, scn_runtime_register(c.pointer, shape->described, &hooks, &c.error));
}

/* `callbacks` is the pair of the function that runs hooks and the scene. */
static bool enter(call *c, PyObject *self, PyObject *callbacks) {
    if (!call_enter(c, self, HANDLE_RUNTIME)) return false;
    if (PyArg_ParseTuple(callbacks, "OO", &c->callback, &c->scene)) return true;
    call_leave(c, SCN_OK, NULL);
    return false;
}

static PyObject *run(PyObject *self, PyObject *callbacks,
                     scn_status (*step)(scn_runtime *, scn_error *)) {
    call c;
    if (!enter(&c, self, callbacks)) return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = step(c.pointer, &c.error));
    return call_leave_none(&c, status);
}

static PyObject *update(PyObject *self, PyObject *callbacks) {
    return run(self, callbacks, scn_runtime_update);
}

static PyObject *start_simulation(PyObject *self, PyObject *callbacks) {
    return run(self, callbacks, scn_runtime_start_simulation);
}

static PyObject *stop_simulation(PyObject *self, PyObject *callbacks) {
    return run(self, callbacks, scn_runtime_stop_simulation);
}

static PyObject *shut_down(PyObject *self, PyObject *callbacks) {
    return run(self, callbacks, scn_runtime_shutdown);
}

static PyObject *runtime_state(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    if (!call_enter(&c, self, HANDLE_RUNTIME)) return NULL;
    PyObject *simulating = PyBool_FromLong(scn_runtime_is_simulating(c.pointer));
    return call_leave(&c, SCN_OK, Py_BuildValue("KN", scn_runtime_revision(c.pointer), simulating));
}

static PyObject *runtime_commit(PyObject *self, PyObject *args) {
    call c;
    PyObject *callbacks, *txn_handle;
    if (!PyArg_ParseTuple(args, "OO", &callbacks, &txn_handle) || !enter(&c, self, callbacks))
        return NULL;
    scn_txn *txn = handle_take_txn(txn_handle);
    if (!txn) return call_leave(&c, SCN_OK, NULL);
    uint64_t revision = 0;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_runtime_commit(c.pointer, txn, &revision, &c.error));
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(revision));
}

static PyObject *runtime_get(PyObject *self, PyObject *args) {
    call c;
    PyObject *callbacks;
    scn_id entity;
    const layout *shape;
    if (!PyArg_ParseTuple(args, "OO&O&", &callbacks, parse_id, &entity, parse_layout, &shape) ||
        !enter(&c, self, callbacks))
        return NULL;
    const void *value;
    scn_status status = scn_runtime_get(c.pointer, entity, shape->name, &value, &c.error);
    return LEAVE_OPTIONAL(&c, status, layout_unpack(c.scene, shape, value));
}

/* The event itself stays in Python. */
static PyObject *send_event(PyObject *self, PyObject *args) {
    call c;
    PyObject *callbacks;
    scn_id entity;
    int up;
    if (!PyArg_ParseTuple(args, "OO&p", &callbacks, parse_id, &entity, &up) ||
        !enter(&c, self, callbacks))
        return NULL;
    scn_event event = {"python"};
    bool consumed = false;
    scn_status status;
    WITHOUT_GIL(&c, status =
                        up ? scn_runtime_send_up(c.pointer, entity, &event, &consumed, &c.error)
                           : scn_runtime_send_down(c.pointer, entity, &event, &consumed, &c.error));
    return LEAVE(&c, status, PyBool_FromLong(consumed));
}

PyMethodDef runtime_methods[] = {PLAIN_METHOD(create_runtime),
                                 METHOD(register_hooks),
                                 UNARY_METHOD(update),
                                 UNARY_METHOD(start_simulation),
                                 UNARY_METHOD(stop_simulation),
                                 UNARY_METHOD(shut_down),
                                 PLAIN_METHOD(runtime_state),
                                 METHOD(runtime_commit),
                                 METHOD(runtime_get),
                                 METHOD(send_event),
                                 {0}};
