#include "native.h"

static PyObject *setup(PyObject *Py_UNUSED(module), PyObject *args) {
    if (!PyArg_ParseTuple(args, "OOOO", &python.make_error, &python.warn, &python.reference,
                          &python.enum_base))
        return NULL;
    Py_INCREF(args); /* for good */
    python.entity_method = PyUnicode_InternFromString("_entity");
    python.plain_method = PyUnicode_InternFromString("_plain");
    if (!python.entity_method || !python.plain_method) return NULL;
    Py_RETURN_NONE;
}

static PyObject *note_fork(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    handle_note_fork();
    Py_RETURN_NONE;
}

static PyObject *version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return from_text(scn_version());
}

static PyMethodDef module_functions[] = {
    METHOD(setup), PLAIN_METHOD(note_fork), PLAIN_METHOD(version), {0}};

/* The tables as one, which lasts for good. */
static PyMethodDef *join(PyMethodDef *const *tables) {
    size_t count = 0;
    for (PyMethodDef *const *table = tables; *table; table++)
        for (const PyMethodDef *method = *table; method->ml_name; method++) count++;
    PyMethodDef *all = PyMem_Malloc((count + 1) * sizeof *all), *next = all;
    if (!all) return NULL;
    for (PyMethodDef *const *table = tables; *table; table++)
        for (const PyMethodDef *method = *table; method->ml_name; method++) *next++ = *method;
    *next = (PyMethodDef){0};
    return all;
}

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void) {
    static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "scenedb._native", NULL, -1};
    static PyMethodDef *methods;
    definition.m_methods = join((PyMethodDef *const[]){
        module_functions, database_functions, layout_functions, file_functions, batch_functions,
        space_functions, changeset_functions, NULL});
    methods = join((PyMethodDef *const[]){
        handle_methods, database_methods, entity_methods, tag_methods, component_methods,
        query_methods, file_methods, batch_methods, follow_methods, runtime_methods, space_methods,
        schema_methods, changeset_methods, history_methods, NULL});
    if (!definition.m_methods || !methods) return PyErr_NoMemory();
    PyObject *module = PyModule_Create(&definition);
    if (module && handle_add_type(module, methods) < 0) Py_CLEAR(module);
    return module;
}
