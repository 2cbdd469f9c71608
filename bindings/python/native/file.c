/* Saved copies, imports, exports and diffs. */
#include "native.h"

static PyObject *peek(PyObject *Py_UNUSED(module), PyObject *args) {
    call c;
    scn_source source;
    if (!PyArg_ParseTuple(args, "O&", parse_source, &source)) return NULL;
    scn_peek_info info = {sizeof info};
    scn_txn *txn;
    scn_status status;
    call_begin(&c);
    WITHOUT_GIL(&c, status = scn_peek_from(&source, &info, &txn, &c.error));
    return LEAVE(&c, status,
                 Py_BuildValue("NKLKKK", handle_new(HANDLE_TXN, txn), info.revision,
                               (long long)info.time_ms, info.user_version, info.entities,
                               info.file_size));
}

PyMethodDef file_functions[] = {METHOD(peek), {0}};

static PyObject *save(PyObject *self, PyObject *args) {
    call c;
    scn_target target;
    PyObject *progress;
    if (!PyArg_ParseTuple(args, "O&O", parse_target, &target, &progress) ||
        !call_enter(&c, self, HANDLE_DATABASE))
        return NULL;
    c.callback = progress;
    uint64_t revision;
    scn_status status;
    WITHOUT_GIL(&c,
                status = scn_db_save_to(c.pointer, &target, &call_progress, &revision, &c.error));
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(revision));
}

static PyObject *restore(PyObject *self, PyObject *args) {
    call c;
    scn_source source;
    PyObject *progress;
    if (!PyArg_ParseTuple(args, "O&O", parse_source, &source, &progress) ||
        !call_enter(&c, self, HANDLE_DATABASE))
        return NULL;
    c.callback = progress;
    uint64_t revision;
    scn_status status;
    WITHOUT_GIL(
        &c, status = scn_db_restore_from(c.pointer, &source, &call_progress, &revision, &c.error));
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(revision));
}

static PyObject *save_snapshot(PyObject *self, PyObject *args) {
    call c;
    scn_target target;
    if (!PyArg_ParseTuple(args, "O&", parse_target, &target) || !call_enter_txn(&c, self))
        return NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_txn_save_to(c.txn, &target));
    return call_leave_none(&c, status);
}

static PyObject *maintain(PyObject *self, PyObject *progress,
                          scn_status (*run)(scn_db *, const scn_progress *, scn_error *)) {
    call c;
    if (!call_enter(&c, self, HANDLE_DATABASE)) return NULL;
    c.callback = progress;
    scn_status status;
    WITHOUT_GIL(&c, status = run(c.pointer, &call_progress, &c.error));
    return call_leave_none(&c, status);
}

static PyObject *check(PyObject *self, PyObject *progress) {
    return maintain(self, progress, scn_db_check);
}

static PyObject *compact(PyObject *self, PyObject *progress) {
    return maintain(self, progress, scn_db_compact);
}

static PyObject *from_salvage_report(const scn_salvage_report *report) {
    PyObject *losses = PyList_New(0);
    for (size_t i = 0; losses && i < report->loss_count; i++) {
        const scn_loss *loss = &report->losses[i];
        append(&losses,
               Py_BuildValue("ssNKKK", loss->is_stale ? "stale" : "lost", loss->what,
                             from_text(loss->subject), loss->count, loss->first, loss->last));
    }
    return Py_BuildValue("KN", report->entities, losses);
}

static PyObject *salvage(PyObject *self, PyObject *args) {
    call c;
    scn_source source;
    PyObject *progress;
    if (!PyArg_ParseTuple(args, "O&O", parse_source, &source, &progress) ||
        !call_enter_txn(&c, self))
        return NULL;
    c.callback = progress;
    scn_salvage_report *report = NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_txn_salvage(c.txn, &source, &report));
    PyObject *result = LEAVE(&c, status, from_salvage_report(report));
    scn_salvage_report_destroy(report);
    return result;
}

static PyObject *import_file(PyObject *self, PyObject *args) {
    call c;
    scn_source source;
    scn_import_options options = {sizeof options};
    unsigned long long flags;
    Py_ssize_t project_size;
    PyObject *progress;
    if (!PyArg_ParseTuple(args, "O&O&zzKz#zO", parse_source, &source, parse_id, &options.parent,
                          &options.tag, &options.key_prefix, &flags, &options.project,
                          &project_size, &options.path_in_project, &progress) ||
        !call_enter_txn(&c, self))
        return NULL;
    c.callback = progress;
    options.flags = flags;
    scn_import_report report = {sizeof report};
    scn_status status;
    WITHOUT_GIL(&c, status = scn_file_import_from(c.txn, &source, &options, &report));
    return LEAVE(&c, status,
                 Py_BuildValue("sKKKKKK", scn_format_name(report.format), report.entities,
                               report.roots, report.warnings, report.files, report.destroyed,
                               report.unexpanded));
}

static PyObject *export_file(PyObject *self, PyObject *args) {
    call c;
    const char *path;
    int format;
    PyObject *chosen, *progress;
    id_array roots = {0};
    if (!PyArg_ParseTuple(args, "yiOO", &path, &format, &chosen, &progress) ||
        (chosen != Py_None && !parse_ids(chosen, &roots)) || !call_enter_txn(&c, self))
        return NULL;
    c.callback = progress;
    scn_export_options options = {sizeof options, (scn_format)format, roots.ids, roots.count};
    uint64_t entities;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_file_export(c.txn, path, &options, &entities));
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(entities));
}

PyObject *from_difference(PyObject *scene, const scn_difference *d) {
    PyObject *entity = from_entity(scene, d->entity);
    PyObject *old_value = entity ? from_value(scene, &d->old_value) : NULL;
    PyObject *new_value = old_value ? from_value(scene, &d->new_value) : NULL;
    return Py_BuildValue("sNsssNN", scn_difference_kind_name(d->kind), entity, d->locator,
                         d->subject, d->field, old_value, new_value);
}

static PyObject *diff(PyObject *self, PyObject *args) {
    call c;
    scn_source source;
    int match, id_locators;
    uint64_t revision = 0;
    PyObject *start, *scene;
    if (!PyArg_ParseTuple(args, "OipO", &start, &match, &id_locators, &scene)) return NULL;
    bool is_revision = PyLong_Check(start);
    if (!(is_revision ? parse_id(start, &revision) : parse_source(start, &source)) ||
        !call_enter_txn(&c, self))
        return NULL;
    scn_diff_options options = {sizeof options, (scn_diff_match)match,
                                .flags = id_locators ? SCN_DIFF_ID_LOCATORS : 0};
    scn_diff *comparison = NULL;
    scn_status status;
    WITHOUT_GIL(&c, status = is_revision
                                 ? scn_diff_open_revision(c.txn, revision, &options, &comparison)
                                 : scn_diff_open_from(c.txn, &source, &options, &comparison));
    PyObject *found = status ? NULL : PyList_New(0);
    while (found && !status) {
        const scn_difference *difference;
        WITHOUT_GIL(&c, status = scn_diff_next(comparison, &difference));
        if (!status) append(&found, from_difference(scene, difference));
    }
    scn_diff_close(comparison);
    return call_leave(&c, status == SCN_DONE ? SCN_OK : status, found);
}

PyMethodDef file_methods[] = {METHOD(save),          METHOD(restore),
                              METHOD(save_snapshot), UNARY_METHOD(check),
                              METHOD(import_file),   METHOD(export_file),
                              METHOD(diff),          UNARY_METHOD(compact),
                              METHOD(salvage),       {0}};
