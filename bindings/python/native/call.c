/* One call into the library: its handles, the GIL, Ctrl-C, warnings and errors. */
#include "native.h"

#include <stdatomic.h>
#include <time.h>

/* Taking the GIL can cost milliseconds when other threads want it, so signals are not checked at
 * every report. */
#define SIGNAL_CHECK_MS 50

struct warning {
    warning *next;
    char message[];
};

python_parts python;
static _Thread_local call *current;
static _Atomic(warning *) background_warnings; /* from threads that are in no call */

static void raise_error(scn_status status, PyObject *message, int offset, int length) {
    PyObject *error =
        PyObject_CallFunction(python.make_error, "iNii", (int)status, message, offset, length);
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
}

PyObject *raise_status(scn_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    raise_error(status, PyUnicode_FromFormatV(format, arguments), -1, 0);
    va_end(arguments);
    return NULL;
}

void call_begin(call *c) {
    memset(c, 0, offsetof(call, error));
    c->error.status = SCN_OK;
    c->outer = current;
    current = c;
}

bool call_also(call *c, PyObject *object, handle_kind kind) {
    bool wants_txn = kind == HANDLE_TXN;
    if (wants_txn && handle_is(object, HANDLE_BORROWED_TXN)) kind = HANDLE_BORROWED_TXN;
    if (wants_txn && handle_is(object, HANDLE_SESSION)) kind = HANDLE_SESSION;
    void *pointer = handle_acquire(object, kind);
    if (pointer) c->handles[c->handles[0] ? 1 : 0] = object;
    if (pointer && wants_txn) {
        c->txn = pointer = kind == HANDLE_SESSION ? scn_session_txn(pointer) : pointer;
        if (!pointer) raise_status(SCN_MISUSE, "the transaction is closed");
    }
    if (!pointer) {
        call_leave(c, SCN_OK, NULL);
        return false;
    }
    if (kind == HANDLE_BATCH) c->batch = pointer;
    c->pointer = pointer;
    return true;
}

bool call_enter(call *c, PyObject *object, handle_kind kind) {
    call_begin(c);
    return call_also(c, object, kind);
}

bool call_enter_txn(call *c, PyObject *object) { return call_enter(c, object, HANDLE_TXN); }

bool call_enter_txn_or_batch(call *c, PyObject *object) {
    return call_enter(c, object, handle_is(object, HANDLE_BATCH) ? HANDLE_BATCH : HANDLE_TXN);
}

void call_release_gil(call *c) {
    if (c->txn) scn_txn_set_progress(c->txn, &call_progress);
    c->thread_state = PyEval_SaveThread();
}

void call_take_gil(call *c) { PyEval_RestoreThread(c->thread_state); }

call *call_current(void) { return current; }

void call_keep_exception(call *c) {
    if (c->raised[0])
        PyErr_WriteUnraisable(c->callback);
    else
        PyErr_Fetch(&c->raised[0], &c->raised[1], &c->raised[2]);
}

/* Python code may call the library, which a warning's receiver must not, so the warnings wait for
 * the end of the call. Those of the committer's thread wait for the end of any call. */
void call_note_warning(void *Py_UNUSED(context), const char *message) {
    size_t size = strlen(message) + 1;
    warning *note = malloc(sizeof *note + size);
    if (!note) return;
    memcpy(note->message, message, size);
    if (current) {
        note->next = current->warnings;
        current->warnings = note;
        return;
    }
    note->next = atomic_load(&background_warnings);
    while (!atomic_compare_exchange_weak(&background_warnings, &note->next, note)) continue;
}

static int64_t milliseconds_now(void) {
#ifdef _WIN32
    return clock(); /* which counts real time there; MinGW has no timespec_get */
#else
    struct timespec now = {0};
    timespec_get(&now, TIME_UTC);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
#endif
}

static bool signal_check_is_due(call *c) {
    int64_t now_ms = milliseconds_now();
    if (!c->last_report_ms) c->last_report_ms = now_ms;
    if (llabs(now_ms - c->last_report_ms) < SIGNAL_CHECK_MS) return false;
    c->last_report_ms = now_ms;
    return true;
}

static bool report(void *Py_UNUSED(context), uint64_t done, uint64_t total) {
    call *c = current;
    if (!c || c->scene) return true; /* in a runtime's call, the callback is for hooks */
    bool listening = c->callback && c->callback != Py_None;
    if (c->raised[0] || (!listening && !signal_check_is_due(c))) return !c->raised[0];
    PyGILState_STATE state = PyGILState_Ensure();
    if (PyErr_CheckSignals() == 0 && listening)
        Py_XDECREF(PyObject_CallFunction(c->callback, "KK", (unsigned long long)done,
                                         (unsigned long long)total));
    if (PyErr_Occurred()) call_keep_exception(c);
    PyGILState_Release(state);
    return !c->raised[0];
}

const scn_progress call_progress = {report, NULL};

static void raise_failure(const call *c, scn_status status) {
    const scn_error *error = &c->error;
    if (error->status != status && c->txn) error = scn_txn_error(c->txn);
    if (error->status != status && c->batch) error = scn_batch_error(c->batch);
    if (error->status == status)
        raise_error(status, from_text(error->message), error->offset, error->length);
    else
        raise_status(status, "%s", scn_status_text(status));
}

static void deliver_warnings(warning *newest) {
    warning *oldest = NULL;
    while (newest) {
        warning *note = newest;
        newest = note->next;
        note->next = oldest;
        oldest = note;
    }
    while (oldest) {
        warning *note = oldest;
        oldest = note->next;
        if (!PyErr_Occurred())
            Py_XDECREF(PyObject_CallFunction(python.warn, "N", from_text(note->message)));
        free(note);
    }
}

PyObject *call_leave(call *c, scn_status status, PyObject *result) {
    if (c->raised[0])
        PyErr_Restore(c->raised[0], c->raised[1], c->raised[2]);
    else if (status != SCN_OK && !PyErr_Occurred())
        raise_failure(c, status);
    current = c->outer;
    if (c->handles[1]) handle_release(c->handles[1]);
    if (c->handles[0]) handle_release(c->handles[0]);
    deliver_warnings(c->warnings);
    if (!current && atomic_load(&background_warnings) && !PyErr_Occurred())
        deliver_warnings(atomic_exchange(&background_warnings, NULL));
    if (PyErr_Occurred()) Py_CLEAR(result);
    return result;
}

PyObject *call_leave_none(call *c, scn_status status) {
    Py_INCREF(Py_None);
    return call_leave(c, status, Py_None);
}

PyObject *call_leave_ids(call *c, scn_status status, scn_id *ids, size_t count) {
    PyObject *result = LEAVE(c, status, from_ids(ids, count));
    free(ids);
    return result;
}
