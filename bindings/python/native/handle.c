/* A handle owns one of the library's pointers. It ends it exactly once, and never during a call. */
#include "native.h"

#include <structmember.h>

typedef enum sharing { ANY_THREADS, ONE_THREAD, ONE_THREAD_NESTED } sharing;

static const struct {
    const char *name;
    sharing sharing;
} KINDS[] = {
    [HANDLE_DATABASE] = {"database", ANY_THREADS},
    [HANDLE_TXN] = {"transaction", ONE_THREAD},
    [HANDLE_BORROWED_TXN] = {"transaction", ONE_THREAD},
    [HANDLE_SESSION] = {"database", ONE_THREAD},
    [HANDLE_LAYOUT] = {"layout", ANY_THREADS},
    [HANDLE_BATCH] = {"batch", ONE_THREAD},
    [HANDLE_COMMITTER] = {"database", ANY_THREADS},
    [HANDLE_TICKET] = {"ticket", ANY_THREADS},
    [HANDLE_MIRROR] = {"database", ONE_THREAD},
    [HANDLE_SUBSCRIPTION] = {"subscription", ONE_THREAD},
    [HANDLE_LIVE] = {"live query", ONE_THREAD},
    [HANDLE_RUNTIME] = {"runtime", ONE_THREAD_NESTED},
    [HANDLE_UNDO_STACK] = {"undo stack", ONE_THREAD},
    [HANDLE_WORLD] = {"world cache", ONE_THREAD},
};

static PyTypeObject *handle_type;
static unsigned long forks;

static void flush_and_close(scn_committer *committer) {
    PyThreadState *state = PyEval_SaveThread();
    scn_committer_close(committer);
    PyEval_RestoreThread(state);
}

static void close_undo_stack(scn_undo_stack *stack) {
    PyThreadState *state = PyEval_SaveThread();
    scn_undo_stack_close(stack);
    PyEval_RestoreThread(state);
}

static scn_status end_pointer(handle_kind kind, void *pointer) {
    if (!pointer) return SCN_OK;
    switch (kind) {
    case HANDLE_DATABASE: scn_db_close(pointer); break;
    case HANDLE_TXN: return scn_txn_abort(pointer);
    case HANDLE_BORROWED_TXN: break;
    case HANDLE_SESSION: scn_session_close(pointer); break;
    case HANDLE_LAYOUT: layout_destroy(pointer); break;
    case HANDLE_BATCH: scn_batch_destroy(pointer); break;
    case HANDLE_COMMITTER: flush_and_close(pointer); break;
    case HANDLE_TICKET: scn_ticket_close(pointer); break;
    case HANDLE_MIRROR: scn_mirror_close(pointer); break;
    case HANDLE_SUBSCRIPTION: scn_subscription_close(pointer); break;
    case HANDLE_LIVE: scn_live_close(pointer); break;
    case HANDLE_RUNTIME: scn_runtime_destroy(pointer); break;
    case HANDLE_UNDO_STACK: close_undo_stack(pointer); break;
    case HANDLE_WORLD: scn_world_destroy(pointer); break;
    }
    return SCN_OK;
}

static scn_status end_if_unused(handle *self) {
    if (!self->closed || self->users) return SCN_OK;
    void *pointer = self->pointer;
    self->pointer = NULL;
    return end_pointer(self->kind, pointer);
}

static PyObject *raise_not_ended(handle_kind kind, scn_status status) {
    return raise_status(status, "the %s could not be ended: %s", KINDS[kind].name,
                        scn_status_text(status));
}

/* Where no caller can catch it, a failure goes to sys.unraisablehook. */
static void report_unraisable(handle_kind kind, scn_status status) {
    if (status == SCN_OK) return;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    raise_not_ended(kind, status);
    PyErr_WriteUnraisable(NULL);
    PyErr_Restore(type, value, traceback);
}

PyObject *handle_new(handle_kind kind, void *pointer) {
    handle *self = (handle *)PyType_GenericAlloc(handle_type, 0);
    if (!self) {
        report_unraisable(kind, end_pointer(kind, pointer));
        return NULL;
    }
    self->kind = kind;
    self->pointer = pointer;
    self->thread = PyThread_get_thread_ident();
    self->forks = forks;
    if (KINDS[kind].sharing == ANY_THREADS) return &self->base;
    self->lock = PyThread_allocate_lock();
    if (self->lock) return &self->base;
    Py_DECREF(self);
    return PyErr_NoMemory();
}

bool handle_is(PyObject *object, handle_kind kind) {
    return Py_TYPE(object) == handle_type && ((handle *)object)->kind == kind;
}

void handle_note_fork(void) { forks++; }

static void take_lock(handle *self, unsigned long thread) {
    if (!self->depth || self->holder != thread) {
        if (!PyThread_acquire_lock(self->lock, NOWAIT_LOCK)) {
            PyThreadState *state = PyEval_SaveThread();
            PyThread_acquire_lock(self->lock, WAIT_LOCK);
            PyEval_RestoreThread(state);
        }
        self->holder = thread;
    }
    self->depth++;
}

static const char *why_unusable(const handle *self, unsigned long thread) {
    if (self->forks != forks && self->kind != HANDLE_LAYOUT)
        return "belongs to the parent process: open the file again in this one";
    if (self->closed || !self->pointer) return "is closed";
    if (self->kind == HANDLE_BORROWED_TXN && self->thread != thread)
        return "of a hook or migration stays on its thread";
    if (self->depth && self->holder == thread && KINDS[self->kind].sharing == ONE_THREAD)
        return "is in the middle of another call";
    return NULL;
}

void *handle_acquire(PyObject *object, handle_kind kind) {
    if (!handle_is(object, kind))
        return raise_status(SCN_MISUSE, "this needs a %s", KINDS[kind].name);
    handle *self = (handle *)object;
    unsigned long thread = PyThread_get_thread_ident();
    const char *reason = why_unusable(self, thread);
    if (reason) return raise_status(SCN_MISUSE, "the %s %s", KINDS[kind].name, reason);
    self->users++;
    if (self->lock) take_lock(self, thread);
    if (!self->closed) return self->pointer;
    handle_release(object);
    return raise_status(SCN_MISUSE, "the %s is closed", KINDS[kind].name);
}

void handle_release(PyObject *object) {
    handle *self = (handle *)object;
    if (self->lock && --self->depth == 0) PyThread_release_lock(self->lock);
    self->users--;
    report_unraisable(self->kind, end_if_unused(self));
}

void handle_disown(PyObject *object) {
    ((handle *)object)->pointer = NULL;
    ((handle *)object)->closed = true;
}

scn_txn *handle_take_txn(PyObject *object) {
    scn_txn *txn = handle_acquire(object, HANDLE_TXN);
    if (!txn) return NULL;
    bool own = ((handle *)object)->thread == PyThread_get_thread_ident();
    if (own) handle_disown(object);
    handle_release(object);
    if (!own) raise_status(SCN_MISUSE, "a write transaction stays on the thread that began it");
    return own ? txn : NULL;
}

static PyObject *close_handle(PyObject *object, PyObject *Py_UNUSED(args)) {
    handle *self = (handle *)object;
    self->closed = true;
    scn_status status = end_if_unused(self);
    if (status != SCN_OK) return raise_not_ended(self->kind, status);
    Py_RETURN_NONE;
}

static PyObject *is_closed(PyObject *object, PyObject *Py_UNUSED(args)) {
    return PyBool_FromLong(((handle *)object)->closed);
}

static PyObject *refuse_pickle(PyObject *object, PyObject *Py_UNUSED(args)) {
    return PyErr_Format(PyExc_TypeError,
                        "a scenedb %s cannot be pickled: send the path, and open it there",
                        KINDS[((handle *)object)->kind].name);
}

PyMethodDef handle_methods[] = {{"close", close_handle, METH_NOARGS, NULL},
                                {"__reduce__", refuse_pickle, METH_NOARGS, NULL},
                                PLAIN_METHOD(is_closed),
                                {0}};

static void deallocate(PyObject *object) {
    handle *self = (handle *)object;
    PyObject_ClearWeakRefs(object);
    report_unraisable(self->kind, end_pointer(self->kind, self->pointer));
    if (self->lock) PyThread_free_lock(self->lock);
    PyObject_Free(self);
    Py_DECREF(handle_type);
}

int handle_add_type(PyObject *module, PyMethodDef *methods) {
    static PyMemberDef members[] = {
        {"__weaklistoffset__", T_PYSSIZET, offsetof(handle, weak_references), READONLY}, {0}};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): C has no cast from a function to void *
    PyType_Slot slots[] = {{Py_tp_dealloc, (void *)(uintptr_t)deallocate},
                           {Py_tp_methods, methods},
                           {Py_tp_members, members},
                           {0}};
    PyType_Spec spec = {"scenedb._native.Handle", sizeof(handle), 0, Py_TPFLAGS_DEFAULT, slots};
    handle_type = (PyTypeObject *)PyType_FromSpec(&spec);
    if (!handle_type) return -1;
    Py_INCREF(handle_type);
    return PyModule_AddObject(module, "Handle", (PyObject *)handle_type);
}
