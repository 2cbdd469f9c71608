/* Changesets, which Python holds as their bytes: making, listing, applying and merging. */
#include "native.h"

PyObject *from_changeset(scn_changeset *changeset) {
    size_t size;
    const char *data = scn_changeset_bytes(changeset, &size);
    PyObject *result = Py_BuildValue("NN", PyBytes_FromStringAndSize(data, (Py_ssize_t)size),
                                     PyBool_FromLong(scn_changeset_is_empty(changeset)));
    scn_changeset_destroy(changeset);
    return result;
}

static PyObject *check_changeset(PyObject *Py_UNUSED(module), PyObject *args) {
    call c;
    const char *data;
    Py_ssize_t size;
    int inverts;
    if (!PyArg_ParseTuple(args, "y#p", &data, &size, &inverts)) return NULL;
    scn_changeset *given, *inverse = NULL;
    call_begin(&c);
    call_release_gil(&c);
    scn_status status = scn_changeset_from_bytes(data, (size_t)size, &given, &c.error);
    if (!status && inverts) {
        status = scn_changeset_inverse(given, &inverse, &c.error);
        scn_changeset_destroy(given);
    }
    call_take_gil(&c);
    return LEAVE(&c, status, from_changeset(inverts ? inverse : given));
}

static PyObject *combine_changesets(PyObject *Py_UNUSED(module), PyObject *args) {
    call c;
    size_t count = (size_t)PyTuple_Size(args), read = 0;
    scn_changeset **parts = calloc(count + 1, sizeof(void *)), *whole = NULL;
    scn_status status = parts ? SCN_OK : SCN_NO_MEMORY;
    call_begin(&c);
    for (; !status && read < count; read++) {
        char *data;
        Py_ssize_t size;
        status = PyBytes_AsStringAndSize(PyTuple_GetItem(args, (Py_ssize_t)read), &data, &size)
                     ? SCN_MISUSE
                     : scn_changeset_from_bytes(data, (size_t)size, &parts[read], &c.error);
    }
    if (!status)
        WITHOUT_GIL(&c, status = scn_changeset_combine((const scn_changeset *const *)parts, count,
                                                       &whole, &c.error));
    while (read) scn_changeset_destroy(parts[--read]);
    free(parts);
    return LEAVE(&c, status, from_changeset(whole));
}

/* `wanted` is a set of ids, or None for all. */
static bool is_wanted(PyObject *wanted, scn_id entity) {
    if (wanted == Py_None) return true;
    PyObject *id = PyLong_FromUnsignedLongLong(entity);
    bool has = id && PySequence_Contains(wanted, id) == 1;
    Py_XDECREF(id);
    return has;
}

static PyObject *list_changeset(PyObject *Py_UNUSED(module), PyObject *args) {
    call c;
    const char *data;
    Py_ssize_t size;
    PyObject *wanted, *scene;
    if (!PyArg_ParseTuple(args, "y#OO", &data, &size, &wanted, &scene)) return NULL;
    scn_changeset *changeset = NULL;
    scn_listing *listing = NULL;
    call_begin(&c);
    scn_status status = scn_changeset_from_bytes(data, (size_t)size, &changeset, &c.error);
    if (!status) status = scn_listing_open(changeset, &listing, &c.error);
    PyObject *found = status ? NULL : PyList_New(0);
    while (found && !status && !PyErr_Occurred()) {
        const scn_difference *difference;
        status = scn_listing_next(listing, &difference, &c.error);
        if (!status && is_wanted(wanted, difference->entity))
            append(&found, from_difference(scene, difference));
    }
    scn_listing_close(listing);
    scn_changeset_destroy(changeset);
    return call_leave(&c, status == SCN_DONE ? SCN_OK : status, found);
}

PyMethodDef changeset_functions[] = {
    METHOD(check_changeset), METHOD(combine_changesets), METHOD(list_changeset), {0}};

static PyObject *changeset(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    if (!call_enter_txn(&c, self)) return NULL;
    scn_changeset *recorded;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_txn_changeset(c.txn, &recorded));
    return LEAVE(&c, status, from_changeset(recorded));
}

static PyObject *changeset_from(PyObject *self, PyObject *args) {
    call c;
    scn_source source;
    if (!PyArg_ParseTuple(args, "O&", parse_source, &source) || !call_enter_txn(&c, self))
        return NULL;
    scn_diff_options options = {sizeof options, SCN_DIFF_BY_ID};
    scn_diff *diff = NULL;
    scn_changeset *found = NULL;
    call_release_gil(&c);
    scn_status status = scn_diff_open_from(c.txn, &source, &options, &diff);
    if (!status) status = scn_diff_changeset(diff, &found);
    scn_diff_close(diff);
    call_take_gil(&c);
    return LEAVE(&c, status, from_changeset(found));
}

/* ---- Applying ---- */

static PyObject *from_conflict(PyObject *referee, const scn_conflict *c) {
    PyObject *entity = from_entity(referee, c->entity);
    PyObject *base = entity ? from_value(referee, &c->base) : NULL;
    PyObject *ours = base ? from_value(referee, &c->ours) : NULL;
    PyObject *theirs = ours ? from_value(referee, &c->theirs) : NULL;
    return Py_BuildValue("ssNsssNNNN", scn_conflict_kind_name(c->kind),
                         scn_difference_kind_name(c->change), entity, c->locator, c->subject,
                         c->field, base, ours, theirs, theirs ? from_text(c->message) : NULL);
}

static scn_resolution ask_referee(void *referee, const scn_conflict *conflict) {
    call *c = call_current();
    if (c->raised[0]) return SCN_RESOLUTION_REFUSE;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *row = from_conflict(referee, conflict);
    PyObject *answer = row ? PyObject_CallObject(referee, row) : NULL;
    long resolution = answer ? PyLong_AsLong(answer) : SCN_RESOLUTION_REFUSE;
    Py_XDECREF(row);
    Py_XDECREF(answer);
    if (PyErr_Occurred()) call_keep_exception(c);
    PyGILState_Release(state);
    return c->raised[0] ? SCN_RESOLUTION_REFUSE : (scn_resolution)resolution;
}

int parse_referee(PyObject *referee, void *out_options) {
    *(scn_apply_options *)out_options =
        (scn_apply_options){sizeof(scn_apply_options), .resolve = ask_referee, .context = referee};
    return 1;
}

static PyObject *apply_changeset(PyObject *self, PyObject *args) {
    call c;
    const char *data;
    Py_ssize_t size;
    scn_apply_options options;
    if (!PyArg_ParseTuple(args, "y#O&", &data, &size, parse_referee, &options) ||
        !call_enter_txn(&c, self))
        return NULL;
    scn_changeset *given = NULL;
    call_release_gil(&c);
    scn_status status = scn_changeset_from_bytes(data, (size_t)size, &given, &c.error);
    if (!status) status = scn_changeset_apply(c.txn, given, &options);
    scn_changeset_destroy(given);
    call_take_gil(&c);
    return call_leave_none(&c, status);
}

static PyObject *merge(PyObject *self, PyObject *args) {
    call c;
    scn_source theirs, base;
    PyObject *given_base;
    scn_apply_options options;
    if (!PyArg_ParseTuple(args, "O&OO&", parse_source, &theirs, &given_base, parse_referee,
                          &options) ||
        (given_base != Py_None && !parse_source(given_base, &base)) || !call_enter_txn(&c, self))
        return NULL;
    scn_status status;
    WITHOUT_GIL(
        &c, status = scn_txn_merge(c.txn, &theirs, given_base == Py_None ? NULL : &base, &options));
    return call_leave_none(&c, status);
}

PyMethodDef changeset_methods[] = {
    PLAIN_METHOD(changeset), METHOD(changeset_from), METHOD(apply_changeset), METHOD(merge), {0}};
