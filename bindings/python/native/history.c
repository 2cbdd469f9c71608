/* The stored history and undo stacks. */
#include "native.h"

static PyObject *history_start(PyObject *self, PyObject *args) {
    call c;
    scn_history_options options = {sizeof options};
    if (!PyArg_ParseTuple(args, "O&O&", parse_id, &options.max_bytes, parse_id,
                          &options.max_commits) ||
        !call_enter_txn(&c, self))
        return NULL;
    return call_leave_none(&c, scn_history_start(c.txn, &options));
}

static PyObject *history_stop(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    if (!call_enter_txn(&c, self)) return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_history_stop(c.txn));
    return call_leave_none(&c, status);
}

static PyObject *history_info(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    scn_history_info info = {sizeof info};
    if (!call_enter_txn(&c, self)) return NULL;
    scn_status status = scn_history_get_info(c.txn, &info);
    if (!info.is_on) return call_leave_none(&c, status);
    return LEAVE(&c, status,
                 Py_BuildValue("KKKK", info.since, info.bytes, info.max_bytes, info.max_commits));
}

static PyObject *history_read(PyObject *self, PyObject *args) {
    call c;
    uint64_t revision;
    if (!PyArg_ParseTuple(args, "O&", parse_id, &revision) || !call_enter_txn(&c, self))
        return NULL;
    scn_history_entry entry;
    scn_changeset *changeset;
    scn_status status = scn_history_read(c.txn, revision, &entry, &changeset);
    return LEAVE(&c, status,
                 Py_BuildValue("LNNN", (long long)entry.time_ms, from_text(entry.origin),
                               from_text(entry.label), from_changeset(changeset)));
}

static PyObject *history_since(PyObject *self, PyObject *args) {
    call c;
    uint64_t revision;
    if (!PyArg_ParseTuple(args, "O&", parse_id, &revision) || !call_enter_txn(&c, self))
        return NULL;
    scn_changeset *changeset;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_history_since(c.txn, revision, &changeset));
    return LEAVE(&c, status, from_changeset(changeset));
}

static PyObject *history_revert(PyObject *self, PyObject *args) {
    call c;
    uint64_t revision;
    if (!PyArg_ParseTuple(args, "O&", parse_id, &revision) || !call_enter_txn(&c, self))
        return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_history_revert(c.txn, revision));
    return call_leave_none(&c, status);
}

/* ---- Undo stacks. Each call may wait for another thread's undo, which may need the GIL. ---- */

static PyObject *open_undo_stack(PyObject *self, PyObject *args) {
    call c;
    scn_undo_options options = {sizeof options};
    int resume;
    if (!PyArg_ParseTuple(args, "zO&p", &options.origin, parse_id, &options.max_bytes, &resume) ||
        !call_enter(&c, self, HANDLE_DATABASE))
        return NULL;
    options.resume = resume;
    scn_undo_stack *stack;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_undo_stack_open(c.pointer, &options, &stack, &c.error));
    return LEAVE(&c, status, handle_new(HANDLE_UNDO_STACK, stack));
}

static PyObject *begin_step(PyObject *self, PyObject *args) {
    call c;
    const char *label;
    if (!PyArg_ParseTuple(args, "z", &label) || !call_enter(&c, self, HANDLE_UNDO_STACK))
        return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_undo_stack_begin_step(c.pointer, label, &c.error));
    return call_leave_none(&c, status);
}

static PyObject *change_stack(PyObject *self, scn_status (*change)(scn_undo_stack *, scn_error *)) {
    call c;
    if (!call_enter(&c, self, HANDLE_UNDO_STACK)) return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = change(c.pointer, &c.error));
    return call_leave_none(&c, status);
}

static PyObject *end_step(PyObject *self, PyObject *Py_UNUSED(args)) {
    return change_stack(self, scn_undo_stack_end_step);
}

static PyObject *clear_steps(PyObject *self, PyObject *Py_UNUSED(args)) {
    return change_stack(self, scn_undo_stack_clear);
}

static PyObject *travel(PyObject *self, PyObject *args) {
    call c;
    int forward;
    uint64_t count, revision;
    scn_apply_options options;
    if (!PyArg_ParseTuple(args, "pO&O&", &forward, parse_id, &count, parse_referee, &options) ||
        !call_enter(&c, self, HANDLE_UNDO_STACK))
        return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = (forward ? scn_undo_stack_redo : scn_undo_stack_undo)(
                        c.pointer, count, &options, &call_progress, &revision, &c.error));
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(revision));
}

static PyObject *list_steps(PyObject *self, PyObject *args) {
    call c;
    int undone;
    if (!PyArg_ParseTuple(args, "p", &undone) || !call_enter(&c, self, HANDLE_UNDO_STACK))
        return NULL;
    scn_undo_step *steps = NULL;
    size_t count;
    scn_status status;
    call_release_gil(&c);
    LIST_ALL(status, steps, capacity, count,
             scn_undo_stack_list(c.pointer, undone, steps, capacity, &count, &c.error));
    call_take_gil(&c);
    PyObject *found = status ? NULL : PyList_New(0);
    for (size_t i = 0; found && i < count; i++)
        append(&found,
               Py_BuildValue("NKK", from_text(steps[i].label), steps[i].revision, steps[i].bytes));
    free(steps);
    return call_leave(&c, status, found);
}

PyMethodDef history_methods[] = {METHOD(history_start),
                                 PLAIN_METHOD(history_stop),
                                 PLAIN_METHOD(history_info),
                                 METHOD(history_read),
                                 METHOD(history_since),
                                 METHOD(history_revert),
                                 METHOD(open_undo_stack),
                                 METHOD(begin_step),
                                 PLAIN_METHOD(end_step),
                                 PLAIN_METHOD(clear_steps),
                                 METHOD(travel),
                                 METHOD(list_steps),
                                 {0}};
