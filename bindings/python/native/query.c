/* Statements, selectors and SQL. Results are read to their end inside the call. */
#include "native.h"

#define ROWS_PER_STEP 1024

static scn_status bind(call *c, scn_query *query, PyObject *pairs, PyObject *scene) {
    converter from;
    size_t count = 0;
    const scn_named_value *values =
        converter_begin(&from, scene) ? to_named_values(&from, pairs, &count) : NULL;
    scn_status status = values ? SCN_OK : SCN_CANCELLED; /* with the exception set */
    for (size_t i = 0; !status && i < count; i++) {
        status = scn_query_bind(query, values[i].name, &values[i].value, &c->error);
        if (status == SCN_NOT_FOUND) status = c->error.status = SCN_OK; /* another statement's */
    }
    converter_end(&from);
    return status;
}

/* ---- Rows ---- */

static PyObject *from_row(PyObject *scene, const scn_value *values, size_t count) {
    PyObject *row = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; row && i < count; i++) {
        PyObject *value = from_value(scene, &values[i]);
        if (!value || PyTuple_SetItem(row, (Py_ssize_t)i, value) < 0) Py_CLEAR(row);
    }
    return row;
}

/* Any row may be long in coming, so each step releases the GIL. But taking it back from a busy
 * thread costs milliseconds, so a step copies many rows. */
static PyObject *read_rows(call *c, scn_rows *rows, PyObject *scene, scn_status *out_status) {
    size_t width = scn_rows_column_count(rows);
    PyObject *list = PyList_New(0);
    value_store store = {0};
    scn_status status = SCN_OK;
    while (list && status == SCN_OK) {
        size_t count = 0;
        const scn_value *values;
        call_release_gil(c);
        while (count < ROWS_PER_STEP && status == SCN_OK) {
            status = scn_rows_next(rows, &values, &c->error);
            if (status == SCN_OK) status = value_store_add(&store, values, width);
            if (status == SCN_OK) count++;
        }
        call_take_gil(c);
        if (status > SCN_DONE || PyErr_CheckSignals() < 0) Py_CLEAR(list);
        for (size_t i = 0; list && i < count; i++)
            append(&list, from_row(scene, store.values + i * width, width));
        value_store_clear(&store);
    }
    *out_status = status == SCN_DONE ? SCN_OK : status;
    return list;
}

/* Gives the columns, the rows, the number changed and the ids created, and closes `rows`. */
static PyObject *leave_rows(call *c, scn_status status, scn_rows *rows, PyObject *scene) {
    if (status) return call_leave(c, status, NULL);
    PyObject *columns = PyTuple_New((Py_ssize_t)scn_rows_column_count(rows));
    for (size_t i = 0; columns && i < scn_rows_column_count(rows); i++) {
        PyObject *name = from_text(scn_rows_column_name(rows, i));
        if (!name || PyTuple_SetItem(columns, (Py_ssize_t)i, name) < 0) Py_CLEAR(columns);
    }
    size_t count = scn_rows_created(rows, NULL, 0);
    PyObject *created = columns ? new_block(count, sizeof(scn_id)) : NULL;
    if (created) scn_rows_created(rows, (void *)PyByteArray_AsString(created), count);
    PyObject *table = created ? read_rows(c, rows, scene, &status) : NULL;
    PyObject *result =
        table ? Py_BuildValue("OOKO", columns, table, scn_rows_changed(rows), created) : NULL;
    scn_rows_close(rows);
    Py_XDECREF(columns);
    Py_XDECREF(created);
    Py_XDECREF(table);
    return call_leave(c, status, result);
}

/* ---- Statements ---- */

static PyObject *open_session(PyObject *self, PyObject *args) {
    call c;
    scn_session_options options = {sizeof options};
    scn_session *session;
    if (!PyArg_ParseTuple(args, "zO&", &options.origin, parse_optional_path,
                          &options.mirror_path) ||
        !call_enter(&c, self, HANDLE_DATABASE))
        return NULL;
    scn_status status = scn_session_open(c.pointer, &options, &session, &c.error);
    if (!status) scn_session_set_progress(session, &call_progress);
    return LEAVE(&c, status, handle_new(HANDLE_SESSION, session));
}

static PyObject *in_transaction(PyObject *self, PyObject *Py_UNUSED(args)) {
    call c;
    if (!call_enter(&c, self, HANDLE_SESSION)) return NULL;
    return call_leave(&c, SCN_OK, PyBool_FromLong(scn_session_txn(c.pointer) != NULL));
}

/* The library would refuse these too, but in terms of sessions, which Python programs never see. */
static scn_status refuse_session_statement(const scn_query *query) {
    scn_query_kind kind = scn_query_get_kind(query);
    if (kind == SCN_QUERY_SQL)
        raise_status(SCN_INVALID, "SQL sees only what is committed: run it outside a transaction");
    else if (kind == SCN_QUERY_TRANSACTION)
        raise_status(SCN_INVALID, "inside a Transaction, use its commit, rollback and savepoint");
    return PyErr_Occurred() ? SCN_INVALID : SCN_OK;
}

/* Runs the statement at byte `start` of the text, in a transaction or a session. Gives where the
 * rest starts, and the result; None if no statement was left. */
static PyObject *execute(PyObject *self, PyObject *args) {
    Py_ssize_t start;
    PyObject *text, *parameters, *scene;
    call c;
    bool in_session = handle_is(self, HANDLE_SESSION);
    if (!PyArg_ParseTuple(args, "SnOO", &text, &start, &parameters, &scene)) return NULL;
    if (start < 0 || start >= PyBytes_Size(text)) Py_RETURN_NONE;
    if (!call_enter(&c, self, in_session ? HANDLE_SESSION : HANDLE_TXN)) return NULL;

    prepared next;
    scn_rows *rows = NULL;
    scn_status status = prepared_take(&c, text, start, &next);
    scn_query *query = next.query;
    start += (Py_ssize_t)next.consumed;
    if (!status && !in_session) status = refuse_session_statement(query);
    if (!status) status = bind(&c, query, parameters, scene);
    if (!status)
        WITHOUT_GIL(&c, status = in_session ? scn_session_run(c.pointer, query, &rows, &c.error)
                                            : scn_query_run(c.txn, query, SCN_NO_ID, &rows));
    prepared_return(&next);
    if (status == SCN_DONE) return call_leave_none(&c, SCN_OK);
    PyObject *result = leave_rows(&c, status, rows, scene);
    return result ? Py_BuildValue("nN", start, result) : NULL;
}

/* ---- Selectors ---- */

/* The matches' ids and, given `allocate`, their structs. That is NumPy's allocator, as a function
 * from a size to an array and its address: its huge pages halve the time of a large read. */
typedef struct match_arrays {
    PyObject *allocate;
    size_t sizes[2]; /* of an id, and of a struct or else 0 */
    uint64_t most;   /* matches that there can be, or 0 */
    PyObject *blocks[2];
    char *data[2];
    size_t count, capacity;
} match_arrays;

static PyObject *allocate_block(PyObject *allocate, size_t size, char **out_data) {
    PyObject *block = NULL, *address;
    if (allocate == Py_None) {
        block = new_block(size, 1);
        if (block) *out_data = PyByteArray_AsString(block);
        return block;
    }
    PyObject *pair = PyObject_CallFunction(allocate, "n", (Py_ssize_t)size);
    *out_data = NULL;
    if (pair && PyArg_ParseTuple(pair, "OO", &block, &address))
        *out_data = PyLong_AsVoidPtr(address);
    bool valid = *out_data != NULL;
    if (valid) Py_INCREF(block);
    Py_XDECREF(pair);
    return valid ? block : NULL;
}

static bool grow(match_arrays *all, size_t needed) {
    /* Pages that are not touched cost nothing, but copying does, so the second size is large. */
    size_t spare = ((size_t)64 << 20) / (all->sizes[0] + all->sizes[1]);
    size_t capacity = all->count ? needed * 2 + spare : needed;
    if (capacity > all->most && needed <= all->most) capacity = (size_t)all->most;
    for (size_t i = 0; i < 2 && all->sizes[i]; i++) {
        char *data = NULL;
        PyObject *block = allocate_block(all->allocate, capacity * all->sizes[i], &data);
        if (!block) return false;
        if (all->data[i]) memcpy(data, all->data[i], all->count * all->sizes[i]);
        Py_XDECREF(all->blocks[i]);
        all->blocks[i] = block;
        all->data[i] = data;
    }
    all->capacity = capacity;
    return true;
}

static scn_status gather(call *c, scn_cursor *cursor, match_arrays *all) {
    scn_matches matches;
    scn_status status;
    while ((status = scn_cursor_next(cursor, &matches)) == SCN_OK) {
        size_t needed = all->count + matches.count;
        if (needed > all->capacity) {
            call_take_gil(c);
            bool grown = grow(all, needed);
            call_release_gil(c);
            if (!grown) return SCN_NO_MEMORY;
        }
        for (size_t i = 0; i < 2 && all->data[i]; i++)
            memcpy(all->data[i] + all->count * all->sizes[i],
                   i ? matches.components[0] : matches.ids, matches.count * all->sizes[i]);
        all->count = needed;
    }
    return status == SCN_DONE ? SCN_OK : status;
}

static PyObject *run_cursor(PyObject *self, PyObject *text, PyObject *parameters, PyObject *scene,
                            const scn_cursor_options *options, const layout *fetched,
                            match_arrays *all) {
    call c;
    if (!call_enter_txn(&c, self)) return NULL;
    if (fetched && scn_schema_count(c.txn, fetched->name, &all->most)) all->most = 0;
    prepared selector;
    scn_cursor *cursor = NULL;
    scn_status status = prepared_take(&c, text, SELECTOR, &selector);
    if (!status) status = bind(&c, selector.query, parameters, scene);
    call_release_gil(&c);
    if (!status) status = scn_cursor_open(c.txn, selector.query, options, &cursor);
    if (!status) status = gather(&c, cursor, all);
    call_take_gil(&c);
    scn_cursor_close(cursor);
    prepared_return(&selector);
    return LEAVE(&c, status,
                 Py_BuildValue("nOO", (Py_ssize_t)all->count,
                               all->blocks[0] ? all->blocks[0] : Py_None,
                               all->blocks[1] ? all->blocks[1] : Py_None));
}

/* Gives the number of matches that have all the layouts' components, and blocks that start with
 * their ids and the first layout's structs, which must be plain. A block that is not used is None.
 */
static PyObject *match(PyObject *self, PyObject *args) {
    PyObject *text, *parameters, *scene, *layouts, *result = NULL;
    int tree_order;
    match_arrays all = {.sizes = {sizeof(scn_id)}};
    converter from;
    if (!PyArg_ParseTuple(args, "SOOpO!O", &text, &parameters, &scene, &tree_order, &PyTuple_Type,
                          &layouts, &all.allocate) ||
        !converter_begin(&from, scene))
        return NULL;
    size_t count = (size_t)PyTuple_Size(layouts);
    scn_fetch *fetch = converter_allocate(&from, count, sizeof *fetch);
    const layout *first = NULL, *shape;
    for (size_t i = 0; fetch && i < count; i++) {
        if (!parse_layout(PyTuple_GetItem(layouts, (Py_ssize_t)i), &shape)) break;
        fetch[i].layout = shape->described;
        if (!first) first = shape;
    }
    if (first && all.allocate != Py_None) all.sizes[1] = first->size;
    scn_cursor_options options = {sizeof options, fetch, count, .tree_order = tree_order};
    if (!PyErr_Occurred())
        result = run_cursor(self, text, parameters, scene, &options, first, &all);
    converter_end(&from);
    Py_XDECREF(all.blocks[0]);
    Py_XDECREF(all.blocks[1]);
    return result;
}

static PyObject *match_one(PyObject *self, PyObject *args) {
    call c;
    PyObject *text, *parameters, *scene;
    if (!PyArg_ParseTuple(args, "SOO", &text, &parameters, &scene) || !call_enter_txn(&c, self))
        return NULL;
    prepared selector;
    scn_id entity = SCN_NO_ID;
    scn_status status = prepared_take(&c, text, SELECTOR, &selector);
    if (!status) status = bind(&c, selector.query, parameters, scene);
    if (!status) WITHOUT_GIL(&c, status = scn_query_one(c.txn, selector.query, SCN_NO_ID, &entity));
    prepared_return(&selector);
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(entity));
}

/* ---- SQL ---- */

static PyObject *open_mirror(PyObject *self, PyObject *path) {
    call c;
    scn_mirror_options options = {sizeof options};
    scn_mirror *mirror;
    if (!parse_optional_path(path, &options.path) || !call_enter(&c, self, HANDLE_DATABASE))
        return NULL;
    scn_status status = scn_mirror_open(c.pointer, &options, &mirror, &c.error);
    if (!status) scn_mirror_set_progress(mirror, &call_progress);
    return LEAVE(&c, status, handle_new(HANDLE_MIRROR, mirror));
}

static PyObject *sql(PyObject *self, PyObject *args) {
    const char *text;
    PyObject *pairs, *scene, *result = NULL;
    converter from;
    if (!PyArg_ParseTuple(args, "sOO", &text, &pairs, &scene) || !converter_begin(&from, scene))
        return NULL;
    call c;
    size_t count;
    const scn_named_value *parameters = to_named_values(&from, pairs, &count);
    if (parameters && call_enter(&c, self, HANDLE_MIRROR)) {
        scn_rows *rows = NULL;
        scn_status status;
        WITHOUT_GIL(&c,
                    status = scn_mirror_query(c.pointer, text, parameters, count, &rows, &c.error));
        result = leave_rows(&c, status, rows, scene);
    }
    converter_end(&from);
    return result;
}

static PyObject *mirror_copy(PyObject *self, PyObject *args) {
    call c;
    const char *path;
    if (!PyArg_ParseTuple(args, "y", &path) || !call_enter(&c, self, HANDLE_MIRROR)) return NULL;
    uint64_t revision;
    scn_status status;
    WITHOUT_GIL(&c, status = scn_mirror_copy(c.pointer, path, &revision, &c.error));
    return LEAVE(&c, status, PyLong_FromUnsignedLongLong(revision));
}

PyMethodDef query_methods[] = {METHOD(open_session),
                               PLAIN_METHOD(in_transaction),
                               METHOD(execute),
                               METHOD(match),
                               METHOD(match_one),
                               UNARY_METHOD(open_mirror),
                               METHOD(sql),
                               METHOD(mirror_copy),
                               {0}};
