/* scenedb._native: the C API as methods of one Python type. The package's Python modules give it a
 * shape; this layer makes it safe. It uses only the stable ABI of Python 3.9.
 *
 * Every method converts its arguments, enters a call on its handle, uses the library, copies what
 * it borrowed into Python objects, and leaves. Cursors and rows never outlive a call, so a
 * finalizer has nothing to end but whole handles. */
#ifndef SCENEDB_PYTHON_NATIVE_H
#define SCENEDB_PYTHON_NATIVE_H

#include <Python.h>
#include <pythread.h>

#include "scenedb.h"

/* A module that is built with newer headers must still run on 3.9, so two of their changes are
 * undone here. From 3.12 on, Py_RETURN_NONE does not count its reference, as None is immortal. */
#undef Py_RETURN_NONE
#define Py_RETURN_NONE return (Py_INCREF(Py_None), Py_None)

/* From 3.13 on they ignore PY_SSIZE_T_CLEAN, and older versions then refuse or misread a format
 * with '#'. The functions that it chose remain in the stable ABI. */
#if PY_VERSION_HEX >= 0x030D0000
PyAPI_FUNC(int) _PyArg_Parse_SizeT(PyObject *, const char *, ...);
PyAPI_FUNC(int) _PyArg_ParseTuple_SizeT(PyObject *, const char *, ...);
#define PyArg_Parse _PyArg_Parse_SizeT
#define PyArg_ParseTuple _PyArg_ParseTuple_SizeT
#endif

/* ---- Handles ---- */

typedef enum handle_kind {
    HANDLE_DATABASE,
    HANDLE_TXN,
    HANDLE_BORROWED_TXN, /* the library's, for as long as a hook or migration runs */
    HANDLE_SESSION,      /* also stands for the transaction that `begin` opened */
    HANDLE_LAYOUT,
    HANDLE_BATCH,
    HANDLE_COMMITTER,
    HANDLE_TICKET,
    HANDLE_MIRROR,
    HANDLE_SUBSCRIPTION,
    HANDLE_LIVE,
    HANDLE_RUNTIME,
    HANDLE_UNDO_STACK,
    HANDLE_WORLD
} handle_kind;

/* The GIL guards every member. */
typedef struct handle {
    PyObject base;
    PyObject *weak_references;
    handle_kind kind;
    void *pointer;           /* NULL once ended */
    bool closed;             /* no call may begin; the last one to leave ends the pointer */
    size_t users;            /* calls in progress, or waiting for the lock */
    PyThread_type_lock lock; /* for the kinds that one thread uses at a time */
    unsigned long holder;    /* the thread that has the lock, */
    size_t depth;            /* and how many times */
    unsigned long thread;    /* the one that made the handle */
    unsigned long forks;     /* how many times the process had forked by then */
} handle;

int handle_add_type(PyObject *module, PyMethodDef *methods);

/* Takes over `pointer`, also on failure. */
PyObject *handle_new(handle_kind kind, void *pointer);

/* Gives the pointer for the caller's sole use until handle_release, or raises and gives NULL. */
void *handle_acquire(PyObject *object, handle_kind kind);
void handle_release(PyObject *object);

/* For a pointer that the library takes back. */
void handle_disown(PyObject *object);

/* Closes the handle and gives its write transaction to be committed, or raises and gives NULL. */
scn_txn *handle_take_txn(PyObject *object);

bool handle_is(PyObject *object, handle_kind kind);
void handle_note_fork(void);

/* ---- Calls ---- */

typedef struct warning warning;

typedef struct call {
    struct call *outer; /* on this thread, inside a hook or migration */
    PyObject *handles[2];
    void *pointer; /* of the handle that was entered last */
    scn_txn *txn;
    scn_batch *batch;
    PyObject *callback; /* borrowed: gets the progress reports, hooks or migrations */
    PyObject *scene;    /* borrowed: turns ids into entities for a hook */
    PyObject *raised[3];
    warning *warnings;
    PyThreadState *thread_state; /* while the GIL is released */
    int64_t last_report_ms;
    scn_error error;
} call;

/* The Python layer's parts that this one needs. */
typedef struct python_parts {
    PyObject *make_error;                   /* (status, message, offset, length) -> exception */
    PyObject *warn;                         /* (message) */
    PyObject *reference;                    /* the subclass of int that marks an entity's id */
    PyObject *enum_base;                    /* enum.Enum */
    PyObject *entity_method, *plain_method; /* the names of a scene's two converters */
} python_parts;
extern python_parts python;

/* Raises the status's exception. Always NULL. */
PyObject *raise_status(scn_status status, const char *format, ...);

void call_begin(call *c);

/* These begin a call on a handle, or raise. call_also adds a second handle, and ends the call if it
 * fails. A transaction is always entered last, so that two threads cannot wait for each other. */
bool call_enter(call *c, PyObject *object, handle_kind kind);
bool call_also(call *c, PyObject *object, handle_kind kind);
bool call_enter_txn(call *c, PyObject *object);
bool call_enter_txn_or_batch(call *c, PyObject *object);

/* Makes the change in the call's transaction, or records it in its batch. */
#define CHANGE(c, name, ...)                                                                       \
    ((c).batch ? scn_batch_##name((c).batch, __VA_ARGS__) : scn_##name((c).txn, __VA_ARGS__))

/* Runs a statement with the GIL released. Ctrl-C cancels the work of the call's transaction. */
#define WITHOUT_GIL(c, statement)                                                                  \
    do {                                                                                           \
        call_release_gil(c);                                                                       \
        statement;                                                                                 \
        call_take_gil(c);                                                                          \
    } while (0)
#define WITHOUT_GIL_IF_MANY(c, count, statement)                                                   \
    do {                                                                                           \
        if ((count) >= 256) call_release_gil(c);                                                   \
        statement;                                                                                 \
        if ((count) >= 256) call_take_gil(c);                                                      \
    } while (0)
void call_release_gil(call *c);
void call_take_gil(call *c);

/* Ends the call and gives `result`, unless the library or a callback failed. The result may be NULL
 * with an exception set. LEAVE builds the result only on success. */
PyObject *call_leave(call *c, scn_status status, PyObject *result);
#define LEAVE(c, status, result) call_leave(c, status, (status) == SCN_OK ? (result) : NULL)
PyObject *call_leave_none(call *c, scn_status status);

/* Gives the ids in a bytearray, and frees them. */
PyObject *call_leave_ids(call *c, scn_status status, scn_id *ids, size_t count);

/* LEAVE, but SCN_NOT_FOUND gives None. */
#define LEAVE_OPTIONAL(c, status, result)                                                          \
    ((status) == SCN_NOT_FOUND ? call_leave_none(c, SCN_OK) : LEAVE(c, status, result))

/* For the library's callbacks. An exception that is kept is raised when the call ends. */
call *call_current(void);
void call_keep_exception(call *c);
void call_note_warning(void *context, const char *message);
extern const scn_progress call_progress;

/* ---- Queries ---- */

enum { SELECTOR = -1 };

typedef struct prepared {
    PyObject *text;   /* bytes */
    Py_ssize_t start; /* of the statement in them, or SELECTOR */
    scn_query *query;
    size_t consumed;
} prepared;

/* Parses the text unless it was lately. Return `*out` whatever the status. */
scn_status prepared_take(call *c, PyObject *text, Py_ssize_t start, prepared *out);
void prepared_return(prepared *entry);

/* ---- Values ---- */

/* Converters for PyArg_ParseTuple's O&. A key's text and the ids are borrowed from the argument. */
typedef struct id_array {
    const scn_id *ids;
    size_t count;
} id_array;
int parse_id(PyObject *object, void *out_id);
int parse_ids(PyObject *bytes, void *out_array);
int parse_key(PyObject *object, void *out_key);
int parse_optional_path(PyObject *bytes, void *out_path);

/* Converted arguments point into memory and objects that `keep`, a list, holds. */
typedef struct converter {
    PyObject *scene; /* its _plain() turns other objects into built-in ones */
    PyObject *keep;
} converter;
bool converter_begin(converter *from, PyObject *scene);
void converter_end(converter *from);
void *converter_allocate(converter *from, size_t count, size_t size);

/* Takes over the reference, and lends it back. Both may give NULL with an exception set. */
PyObject *converter_keep(converter *from, PyObject *object);
PyObject *converter_plain(converter *from, PyObject *object, bool enums_by_name);

/* None, a number, text, bytes, a list, a tuple or a dict. */
bool is_built_in_value(PyObject *object);

bool to_value(converter *from, PyObject *object, scn_value *out_value);

/* From a tuple of (name, value) pairs; a name may be None. */
scn_named_value *to_named_values(converter *from, PyObject *pairs, size_t *out_count);

/* From a tuple of strings or None. The array ends with NULL. */
const char **to_names(converter *from, PyObject *names);

PyObject *from_value(PyObject *scene, const scn_value *value);
PyObject *from_named_values(PyObject *scene, const scn_named_value *values, size_t count);
PyObject *from_text(const char *text);
PyObject *from_entity(PyObject *scene, scn_id entity);
PyObject *from_ids(const scn_id *ids, size_t count); /* a bytearray */
PyObject *from_floats(const float *floats, size_t count);

/* A bytearray with room for `count` items, not yet filled. */
PyObject *new_block(size_t count, size_t size);

/* Starts zeroed. Needs no GIL. */
typedef struct stored_block stored_block;
typedef struct value_store {
    scn_value *values;
    size_t count, capacity;
    stored_block *blocks;
} value_store;
scn_status value_store_add(value_store *store, const scn_value *values, size_t count);
void value_store_clear(value_store *store);

/* Appends and gives up `item`. On failure, or if `item` is NULL, clears the list. */
void append(PyObject **list, PyObject *item);
void insert(PyObject **dict, PyObject *key, PyObject *item);

/* From an array that ends with NULL, or from NULL. */
PyObject *from_names(const char *const *names);

/* Evaluates `expression`, which lists into `items` and `capacity` and sets `count` like snprintf,
 * until all fits. Needs no GIL. The caller frees `items`. */
#define LIST_ALL(status, items, capacity, count, expression)                                       \
    for (size_t capacity = 64;; (capacity) = (count) + 1) {                                        \
        free(items);                                                                               \
        (items) = malloc((capacity) * sizeof *(items));                                            \
        (status) = (items) ? (expression) : SCN_NO_MEMORY;                                         \
        if ((status) != SCN_OK || (count) < (capacity)) break;                                     \
    }

/* ---- Layouts ---- */

/* One level of a field's type, as it lies in a C struct. */
typedef struct field_type {
    scn_type kind;
    uint32_t count; /* of an array, a char array or a struct's members; or SCN_LIST */
    size_t size;
    const struct field_type *key, *element;
    size_t value_offset, stride; /* in a map's entry; between entries or elements */
    const char *name;
    PyObject *fields; /* a struct's, as they were described */
    const scn_member *members;
    const struct field_type **member_types;
    /* Between the program's object and a built-in one, which for a struct is a tuple. Either may
     * be NULL. `encode` gives NotImplemented for an object of the wrong type. */
    PyObject *encode, *decode;
} field_type;

/* Items of the tuple that describes a field. */
enum { FIELD_SHOWN_TYPE = 2, FIELD_DEFAULT = 6 };

typedef struct layout {
    scn_layout *described;
    PyObject *keep; /* owns all that the types point at */
    const field_type *type;
    const char *name;
    size_t size;
} layout;

int parse_layout(PyObject *object, void *out_layout);
void layout_destroy(layout *shape);

/* Between a struct and a tuple with a value for each field. */
bool layout_pack(converter *from, const layout *shape, PyObject *values, void *out_struct);
PyObject *layout_unpack(PyObject *scene, const layout *shape, const void *packed);
bool member_pack(converter *from, const field_type *owner, size_t index, PyObject *object,
                 int depth, void *out_struct);

/* ---- Sources and targets ---- */

/* Converters for the tuples of _streams.py, from which the results borrow. A function in one is
 * called with the GIL, and what it raises comes out of the call. */
int parse_source(PyObject *tuple, void *out_source);
int parse_target(PyObject *tuple, void *out_target);

/* ---- Differences and changesets ---- */

PyObject *from_difference(PyObject *scene, const scn_difference *difference);

/* Destroys it, and gives its bytes and whether it is empty. */
PyObject *from_changeset(scn_changeset *changeset);

/* A converter from a Referee of _changeset.py to scn_apply_options, which borrow it. */
int parse_referee(PyObject *referee, void *out_options);

/* ---- Methods of Handle, and the module's functions, by subject. Each table ends with {0}. ---- */

#define METHOD(name)                                                                               \
    { #name, name, METH_VARARGS, NULL }
#define UNARY_METHOD(name)                                                                         \
    { #name, name, METH_O, NULL }
#define PLAIN_METHOD(name)                                                                         \
    { #name, name, METH_NOARGS, NULL }

extern PyMethodDef handle_methods[], database_methods[], entity_methods[], tag_methods[],
    component_methods[], query_methods[], file_methods[], batch_methods[], follow_methods[],
    runtime_methods[], space_methods[], schema_methods[], changeset_methods[], history_methods[];
extern PyMethodDef database_functions[], layout_functions[], file_functions[], batch_functions[],
    space_functions[], changeset_functions[];

#endif
