/* Databases, transactions, savepoints and metadata. */
#include "native.h"

static scn_status run_migration(void *context, scn_txn *txn) {
    PyGILState_STATE state = PyGILState_Ensure();
    call *c = call_current();
    PyObject *borrowed = handle_new(HANDLE_BORROWED_TXN, txn);
    if (borrowed) {
        Py_XDECREF(PyObject_CallFunctionObjArgs(context, borrowed, NULL));
        handle_disown(borrowed);
        Py_DECREF(borrowed);
    }
    if (PyErr_Occurred()) call_keep_exception(c);
    PyGILState_Release(state);
    return c->raised[0] ? SCN_CANCELLED : SCN_OK;
}

static bool set_layouts(converter *from, PyObject *handles, scn_db_options *options) {
    size_t count = (size_t)PyTuple_Size(handles);
    const scn_layout **all = converter_allocate(from, count, sizeof(void *));
    for (size_t i = 0; all && i < count; i++) {
        const layout *shape;
        if (!parse_layout(PyTuple_GetItem(handles, (Py_ssize_t)i), &shape)) return false;
        all[i] = shape->described;
    }
    options->layouts = count ? all : NULL;
    options->layout_count = count;
    return all != NULL;
}

/* `steps` is a tuple of functions, or None. */
static bool set_migrations(converter *from, PyObject *steps, scn_db_options *options) {
    if (steps == Py_None) return true;
    size_t count = (size_t)PyTuple_Size(steps);
    scn_migration *all = converter_allocate(from, count, sizeof *all);
    for (size_t i = 0; all && i < count; i++)
        all[i] = (scn_migration){run_migration, PyTuple_GetItem(steps, (Py_ssize_t)i)};
    options->migrations = all;
    options->migration_count = count;
    return all != NULL;
}

/* Without `in_memory` the source is a path. With it, it may be None for an empty database. */
static PyObject *open_database(PyObject *Py_UNUSED(module), PyObject *args) {
    scn_db_options options = {sizeof options, .warn = call_note_warning};
    scn_source source = {0};
    int in_memory, exclusive, create_if_missing, read_only, trusted, relaxed, unsynced,
        refuse_newer;
    PyObject *start, *steps, *layouts;
    if (!PyArg_ParseTuple(args, "OppppppppiO&OO!", &start, &in_memory, &exclusive,
                          &create_if_missing, &read_only, &trusted, &relaxed, &unsynced,
                          &refuse_newer, &options.timeout_ms, parse_id, &options.max_file_size,
                          &steps, &PyTuple_Type, &layouts) ||
        (start != Py_None && !parse_source(start, &source)))
        return NULL;
    options.refuse_newer = refuse_newer;
    options.create_if_missing = create_if_missing;
    options.read_only = read_only;
    options.trusted = trusted;
    options.relaxed = relaxed;
    options.unsynced = unsynced;
    converter from;
    if (!converter_begin(&from, NULL) || !set_migrations(&from, steps, &options) ||
        !set_layouts(&from, layouts, &options)) {
        converter_end(&from);
        return NULL;
    }

    call c;
    scn_db *db;
    scn_status status;
    call_begin(&c);
    call_release_gil(&c);
    if (start == Py_None)
        status = scn_db_create_in_memory(&options, &db, &c.error);
    else if (in_memory)
        status = scn_db_open_from(&source, &options, &db, &c.error);
    else if (exclusive)
        status = scn_db_create(source.path, &options, &db, &c.error);
    else
        status = scn_db_open(source.path, &options, &db, &c.error);
    call_take_gil(&c);
    converter_end(&from);
    return LEAVE(&c, status, handle_new(HANDLE_DATABASE, db));
}

PyMethodDef database_functions[] = {METHOD(open_database), {0}};

static PyObject *is_read_only(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    if (!call_enter(&c, self, HANDLE_DATABASE)) return NULL;
    return call_leave(&c, SCN_OK, PyBool_FromLong(scn_db_is_read_only(c.pointer)));
}

static PyObject *begin_read(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    scn_txn *txn;
    if (!call_enter(&c, self, HANDLE_DATABASE)) return NULL;
    scn_status status = scn_txn_begin_read(c.pointer, &txn, &c.error);
    return LEAVE(&c, status, handle_new(HANDLE_TXN, txn));
}

static PyObject *begin_write(PyObject *self, PyObject *args) {
    scn_write_options options = {sizeof options};
    PyObject *expected;
    call c;
    if (!PyArg_ParseTuple(args, "Ozzi", &expected, &options.origin, &options.label,
                          &options.timeout_ms))
        return NULL;
    options.expect_revision = expected != Py_None;
    if (options.expect_revision && !parse_id(expected, &options.expected_revision)) return NULL;
    if (!call_enter(&c, self, HANDLE_DATABASE)) return NULL;
    scn_txn *txn;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_txn_begin_write(c.pointer, &options, &txn, &c.error));
    return LEAVE(&c, status, handle_new(HANDLE_TXN, txn));
}

static PyObject *commit(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    scn_txn *txn = handle_take_txn(self);
    if (!txn) return NULL;
    uint64_t revision;
    scn_status status;
    call_begin(&c);
    WITHOUT_GIL(&c, status = scn_txn_commit(txn, &revision, &c.error));
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(revision));
}

static PyObject *revision(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    if (!call_enter_txn(&c, self)) return NULL;
    return call_leave(&c, SCN_OK, PyLong_FromUnsignedLongLong(scn_txn_revision(c.txn)));
}

static PyObject *stats(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    scn_stats s = {sizeof s};
    if (!call_enter_txn(&c, self)) return NULL;
    scn_status status = scn_txn_stats(c.txn, &s);
    return LEAVE(&c, status,
                 Py_BuildValue("KKKKKKKKKK", s.entities, s.shelved, s.groups, s.component_types,
                               s.revision, s.oldest_logged_revision, s.file_size, s.format_version,
                               s.oldest_reader_revision, s.oldest_reader_process));
}

static PyObject *get_number(PyObject *self, scn_status (*get)(scn_txn *, uint64_t *)) {
    call c;
    uint64_t number;
    if (!call_enter_txn(&c, self)) return NULL;
    scn_status status = get(c.txn, &number);
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(number));
}

static PyObject *put_number(PyObject *self, PyObject *args,
                            scn_status (*put)(scn_txn *, uint64_t)) {
    call c;
    uint64_t number;
    if (!PyArg_ParseTuple(args, "O&", parse_id, &number) || !call_enter_txn(&c, self)) return NULL;
    return call_leave_none(&c, put(c.txn, number));
}

static PyObject *savepoint_begin(PyObject *self, PyObject *Py_UNUSED(args)) {
    return get_number(self, scn_savepoint_begin);
}

static PyObject *savepoint_rollback(PyObject *self, PyObject *args) {
    return put_number(self, args, scn_savepoint_rollback);
}

static PyObject *savepoint_release(PyObject *self, PyObject *args) {
    return put_number(self, args, scn_savepoint_release);
}

static PyObject *user_version(PyObject *self, PyObject *Py_UNUSED(args)) {
    return get_number(self, scn_user_version_get);
}

static PyObject *set_user_version(PyObject *self, PyObject *args) {
    call c;
    uint64_t version;
    if (!PyArg_ParseTuple(args, "O&", parse_id, &version) || !call_enter_txn_or_batch(&c, self))
        return NULL;
    return call_leave_none(&c, CHANGE(c, user_version_set, version));
}

static PyObject *meta_get(PyObject *self, PyObject *args) {
    call c;
    const char *name;
    PyObject *scene;
    scn_value value;
    if (!PyArg_ParseTuple(args, "sO", &name, &scene) || !call_enter_txn(&c, self)) return NULL;
    scn_status status = scn_meta_get(c.txn, name, &value);
    return LEAVE(&c, status, from_value(scene, &value));
}

static PyObject *meta_set(PyObject *self, PyObject *args) {
    call c;
    const char *name;
    PyObject *object, *scene, *result = NULL;
    converter from;
    scn_value value;
    if (!PyArg_ParseTuple(args, "sOO", &name, &object, &scene) || !converter_begin(&from, scene))
        return NULL;
    if (to_value(&from, object, &value) && call_enter_txn_or_batch(&c, self))
        result = call_leave_none(&c, CHANGE(c, meta_set, name, &value));
    converter_end(&from);
    return result;
}

static PyObject *meta_list(PyObject *self, PyObject *scene) {
    call c;
    if (!call_enter_txn(&c, self)) return NULL;
    scn_named_value *values = NULL;
    size_t count;
    scn_status status;
    LIST_ALL(status, values, capacity, count, scn_meta_list(c.txn, values, capacity, &count));
    PyObject *result = LEAVE(&c, status, from_named_values(scene, values, count));
    free(values);
    return result;
}

PyMethodDef database_methods[] = {PLAIN_METHOD(is_read_only),
                                  PLAIN_METHOD(begin_read),
                                  METHOD(begin_write),
                                  PLAIN_METHOD(commit),
                                  PLAIN_METHOD(revision),
                                  PLAIN_METHOD(stats),
                                  PLAIN_METHOD(savepoint_begin),
                                  METHOD(savepoint_rollback),
                                  METHOD(savepoint_release),
                                  PLAIN_METHOD(user_version),
                                  METHOD(set_user_version),
                                  METHOD(meta_get),
                                  METHOD(meta_set),
                                  UNARY_METHOD(meta_list),
                                  {0}};
