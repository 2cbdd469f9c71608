/* The change log, subscriptions and live queries. */
#include "native.h"

static PyObject *from_commit(const scn_commit *commit) {
    PyObject *changes = PyList_New(0);
    for (size_t i = 0; changes && i < commit->change_count; i++) {
        const scn_change *change = &commit->changes[i];
        const char *kind = scn_change_kind_name(change->kind);
        if (kind)
            append(&changes,
                   Py_BuildValue("ssKK", kind, change->name, change->first, change->count));
    }
    return Py_BuildValue("KKLssNN", commit->revision, commit->token, (long long)commit->time_ms,
                         commit->origin, commit->label, changes, PyBool_FromLong(commit->reset));
}

static PyObject *log_read(PyObject *self, PyObject *argument) {
    call c;
    uint64_t revision;
    scn_commit commit;
    if (!parse_id(argument, &revision) || !call_enter_txn(&c, self)) return NULL;
    scn_status status = scn_log_read(c.txn, revision, &commit);
    return LEAVE(&c, status, from_commit(&commit));
}

static PyObject *subscribe(PyObject *self, PyObject *args) {
    call c;
    scn_subscription_options options = {sizeof options};
    int since;
    if (!PyArg_ParseTuple(args, "pO&O&z", &since, parse_id, &options.revision, parse_id,
                          &options.token, &options.skip_origin) ||
        !call_enter(&c, self, HANDLE_DATABASE))
        return NULL;
    options.since = since;
    scn_subscription *subscription;
    scn_status status = scn_subscription_open(c.pointer, &options, &subscription, &c.error);
    return LEAVE(&c, status, handle_new(HANDLE_SUBSCRIPTION, subscription));
}

static PyObject *next_commit(PyObject *self, PyObject *args) {
    call c;
    int timeout_ms;
    if (!PyArg_ParseTuple(args, "i", &timeout_ms) || !call_enter(&c, self, HANDLE_SUBSCRIPTION))
        return NULL;
    scn_commit commit;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_subscription_next(c.pointer, timeout_ms, &commit, &c.error));
    if (status == SCN_TIMEOUT) return call_leave_none(&c, SCN_OK);
    return LEAVE(&c, status, from_commit(&commit));
}

static PyObject *watch(PyObject *self, PyObject *args) {
    scn_live_options options = {sizeof options};
    const char *selector;
    PyObject *pairs, *scene, *result = NULL;
    int enter_all, since;
    converter from;
    if (!PyArg_ParseTuple(args, "sOOppO&z", &selector, &pairs, &scene, &enter_all, &since, parse_id,
                          &options.revision, &options.skip_origin) ||
        !converter_begin(&from, scene))
        return NULL;
    options.enter_all = enter_all;
    options.since = since;
    options.parameters = to_named_values(&from, pairs, &options.parameter_count);
    call c;
    if (options.parameters && call_enter(&c, self, HANDLE_DATABASE)) {
        scn_live *live;
        scn_status status;
        WITHOUT_GIL(&c, status = scn_live_open(c.pointer, selector, &options, &live, &c.error));
        result = LEAVE(&c, status, handle_new(HANDLE_LIVE, live));
    }
    converter_end(&from);
    return result;
}

static PyObject *live_wait(PyObject *self, PyObject *args) {
    call c;
    int timeout_ms;
    if (!PyArg_ParseTuple(args, "i", &timeout_ms) || !call_enter(&c, self, HANDLE_LIVE))
        return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_live_wait(c.pointer, timeout_ms, &c.error));
    return call_leave(&c, status == SCN_TIMEOUT ? SCN_OK : status, PyBool_FromLong(!status));
}

static PyObject *live_step(PyObject *self, PyObject *live_handle) {
    call c;
    if (!call_enter(&c, live_handle, HANDLE_LIVE)) return NULL;
    scn_live *live = c.pointer;
    if (!call_also(&c, self, HANDLE_TXN)) return NULL;
    scn_live_difference d;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_live_step(live, c.txn, &d));
    return LEAVE(&c, status,
                 Py_BuildValue("KNNNN", d.revision, from_ids(d.entered, d.entered_count),
                               from_ids(d.left, d.left_count), from_ids(d.changed, d.changed_count),
                               PyBool_FromLong(d.reset)));
}

static PyObject *live_matches(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    if (!call_enter(&c, self, HANDLE_LIVE)) return NULL;
    scn_id *ids = NULL;
    size_t count = 0;
    scn_status status;
    LIST_ALL(status, ids, capacity, count,
             scn_live_matches(c.pointer, ids, capacity, &count, &c.error));
    return call_leave_ids(&c, status, ids, count);
}

static PyObject *descriptor(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    bool is_live = handle_is(self, HANDLE_LIVE);
    if (!call_enter(&c, self, is_live ? HANDLE_LIVE : HANDLE_SUBSCRIPTION)) return NULL;
    int64_t number;
    scn_status status = is_live ? scn_live_descriptor(c.pointer, &number, &c.error)
                                : scn_subscription_descriptor(c.pointer, &number, &c.error);
    return LEAVE(&c, status, PyLong_FromLongLong(number));
}

PyMethodDef follow_methods[] = {PLAIN_METHOD(descriptor),
                                UNARY_METHOD(log_read),
                                METHOD(subscribe),
                                METHOD(next_commit),
                                METHOD(watch),
                                METHOD(live_wait),
                                UNARY_METHOD(live_step),
                                PLAIN_METHOD(live_matches),
                                {0}};
