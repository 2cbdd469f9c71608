/* Batches, the committer and tickets. A batch records through the same methods as a transaction. */
#include "native.h"

static PyObject *create_batch(PyObject *Py_UNUSED(module), PyObject *skip_missing) {
    call c;
    scn_batch_options options = {sizeof options, skip_missing == Py_True};
    scn_batch *batch;
    call_begin(&c);
    scn_status status = scn_batch_create(&options, &batch, &c.error);
    return LEAVE(&c, status, handle_new(HANDLE_BATCH, batch));
}

PyMethodDef batch_functions[] = {UNARY_METHOD(create_batch), {0}};

static PyObject *batch_clear(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    if (!call_enter(&c, self, HANDLE_BATCH)) return NULL;
    scn_batch_clear(c.batch);
    return call_leave_none(&c, SCN_OK);
}

static PyObject *batch_count(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    if (!call_enter(&c, self, HANDLE_BATCH)) return NULL;
    return call_leave(&c, SCN_OK, PyLong_FromSize_t(scn_batch_count(c.batch)));
}

static PyObject *destroy_untouched(PyObject *self, PyObject *args) {
    call c;
    const char *selector;
    unsigned flags;
    if (!PyArg_ParseTuple(args, "sI", &selector, &flags) || !call_enter(&c, self, HANDLE_BATCH))
        return NULL;
    return call_leave_none(&c, scn_batch_destroy_untouched(c.batch, selector, flags));
}

static PyObject *remove_untouched(PyObject *self, PyObject *args) {
    call c;
    id_array entities;
    int keep_unmentioned;
    if (!PyArg_ParseTuple(args, "O&p", parse_ids, &entities, &keep_unmentioned) ||
        !call_enter(&c, self, HANDLE_BATCH))
        return NULL;
    uint32_t flags = keep_unmentioned ? SCN_UNTOUCHED_KEEP_UNMENTIONED : 0;
    return call_leave_none(
        &c, scn_batch_remove_untouched(c.batch, entities.ids, entities.count, flags));
}

static PyObject *keep_order(PyObject *self, PyObject *argument) {
    call c;
    id_array entities;
    if (!parse_ids(argument, &entities) || !call_enter(&c, self, HANDLE_BATCH)) return NULL;
    return call_leave_none(&c, scn_batch_keep_order(c.batch, entities.ids, entities.count));
}

static PyObject *batch_key_ref(PyObject *self, PyObject *argument) {
    call c;
    scn_key key;
    scn_id placeholder;
    if (!parse_key(argument, &key) || !call_enter(&c, self, HANDLE_BATCH)) return NULL;
    scn_status status = scn_batch_key_ref(c.batch, &key, &placeholder);
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(placeholder));
}

static PyObject *batch_find(PyObject *self, PyObject *args) {
    call c;
    scn_id start, placeholder;
    const char *path;
    if (!PyArg_ParseTuple(args, "O&s", parse_id, &start, &path) ||
        !call_enter(&c, self, HANDLE_BATCH))
        return NULL;
    scn_status status = scn_batch_entity_find_relative(c.batch, start, path, &placeholder);
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(placeholder));
}

static PyObject *instantiate_keyed(PyObject *self, PyObject *args) {
    call c;
    scn_id prefab, parent, placeholder;
    scn_key key;
    if (!PyArg_ParseTuple(args, "O&O&O&", parse_id, &prefab, parse_id, &parent, parse_key, &key) ||
        !call_enter(&c, self, HANDLE_BATCH))
        return NULL;
    scn_status status =
        scn_batch_prefab_instantiate_keyed(c.batch, prefab, parent, &key, 1, &placeholder);
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(placeholder));
}

/* If there is a ticket, it tells of a failure. */
static PyObject *apply(PyObject *self, PyObject *batch) {
    call c;
    if (!call_enter(&c, batch, HANDLE_BATCH) || !call_also(&c, self, HANDLE_TXN)) return NULL;
    scn_ticket *ticket = NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_batch_apply(c.txn, c.batch, &ticket));
    if (ticket) status = SCN_OK;
    return LEAVE(&c, status, handle_new(HANDLE_TICKET, ticket));
}

static PyObject *open_committer(PyObject *self, PyObject *args) {
    call c;
    scn_committer_options options = {sizeof options};
    uint64_t limit;
    scn_committer *committer;
    if (!PyArg_ParseTuple(args, "O&i", parse_id, &limit, &options.timeout_ms) ||
        !call_enter(&c, self, HANDLE_DATABASE))
        return NULL;
    options.queue_limit = (size_t)limit;
    scn_status status = scn_committer_open(c.pointer, &options, &committer, &c.error);
    return LEAVE(&c, status, handle_new(HANDLE_COMMITTER, committer));
}

static PyObject *submit(PyObject *self, PyObject *args) {
    scn_submit_options options = {sizeof options};
    scn_target target;
    PyObject *batch, *save, *expected;
    if (!PyArg_ParseTuple(args, "OOzzO", &batch, &save, &options.origin, &options.label,
                          &expected) ||
        (save != Py_None && !parse_target(save, &target)))
        return NULL;
    if (save != Py_None) options.save_target = &target;
    options.expect_revision = expected != Py_None;
    if (options.expect_revision && !parse_id(expected, &options.expected_revision)) return NULL;
    call c;
    if (!call_enter(&c, batch, HANDLE_BATCH) || !call_also(&c, self, HANDLE_COMMITTER)) return NULL;
    scn_ticket *ticket;
    scn_status status = scn_committer_submit(c.pointer, c.batch, &options, &ticket, &c.error);
    return LEAVE(&c, status, handle_new(HANDLE_TICKET, ticket));
}

static PyObject *flush(PyObject *self, PyObject *args) {
    call c;
    int timeout_ms;
    if (!PyArg_ParseTuple(args, "i", &timeout_ms) || !call_enter(&c, self, HANDLE_COMMITTER))
        return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_committer_flush(c.pointer, timeout_ms, &c.error));
    return call_leave_none(&c, status);
}

static PyObject *ticket_is_done(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    if (!call_enter(&c, self, HANDLE_TICKET)) return NULL;
    return call_leave(&c, SCN_OK, PyBool_FromLong(scn_ticket_is_done(c.pointer)));
}

/* Gives the batch's status and message, the failed operation or -1, and the counts. */
static PyObject *ticket_wait(PyObject *self, PyObject *args) {
    call c;
    int timeout_ms;
    if (!PyArg_ParseTuple(args, "i", &timeout_ms) || !call_enter(&c, self, HANDLE_TICKET))
        return NULL;
    scn_batch_result result = {sizeof result, .failed_operation = SCN_NO_OPERATION};
    scn_status status;
    WITHOUT_GIL(&c, status = scn_ticket_wait(c.pointer, timeout_ms, &result, &c.error));
    if (status == SCN_TIMEOUT) return call_leave(&c, status, NULL);
    Py_ssize_t failed =
        result.failed_operation == SCN_NO_OPERATION ? -1 : (Py_ssize_t)result.failed_operation;
    return call_leave(&c, SCN_OK,
                      Py_BuildValue("iNnKKK", (int)status, from_text(status ? c.error.message : ""),
                                    failed, result.revision, result.skipped, result.destroyed));
}

static PyObject *ticket_resolve(PyObject *self, PyObject *argument) {
    call c;
    scn_id placeholder, entity;
    if (!parse_id(argument, &placeholder) || !call_enter(&c, self, HANDLE_TICKET)) return NULL;
    scn_status status = scn_ticket_resolve(c.pointer, placeholder, &entity, &c.error);
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(entity));
}

PyMethodDef batch_methods[] = {PLAIN_METHOD(batch_clear),
                               PLAIN_METHOD(batch_count),
                               METHOD(destroy_untouched),
                               METHOD(remove_untouched),
                               UNARY_METHOD(keep_order),
                               UNARY_METHOD(batch_key_ref),
                               METHOD(batch_find),
                               METHOD(instantiate_keyed),
                               UNARY_METHOD(apply),
                               METHOD(open_committer),
                               METHOD(submit),
                               METHOD(flush),
                               PLAIN_METHOD(ticket_is_done),
                               METHOD(ticket_wait),
                               UNARY_METHOD(ticket_resolve),
                               {0}};
