/* Statements and selectors that were parsed lately, by their text. A query knows no database, so
 * all share them. The GIL guards the slots, and one that is in use has left its slot. */
#include "native.h"

enum { SLOTS = 128, LONGEST_KEPT = 1024 };

static prepared slots[SLOTS];

static void discard(prepared *entry) {
    scn_query_destroy(entry->query);
    Py_XDECREF(entry->text);
}

static prepared *slot_of(const prepared *entry) {
    return &slots[((size_t)PyObject_Hash(entry->text) + (size_t)entry->start) % SLOTS];
}

scn_status prepared_take(call *c, PyObject *text, Py_ssize_t start, prepared *out) {
    *out = (prepared){text, start};
    Py_INCREF(text);
    prepared *slot = slot_of(out);
    if (slot->query && slot->start == start &&
        PyObject_RichCompareBool(slot->text, text, Py_EQ) > 0) {
        Py_DECREF(text);
        *out = *slot;
        *slot = (prepared){0};
        return SCN_OK;
    }
    const char *bytes = PyBytes_AsString(text);
    if (start == SELECTOR) return scn_query_prepare_selector(bytes, &out->query, NULL, &c->error);
    return scn_query_prepare(bytes + start, &out->query, &out->consumed, &c->error);
}

void prepared_return(prepared *entry) {
    if (entry->query && PyBytes_Size(entry->text) <= LONGEST_KEPT) {
        scn_query_unbind(entry->query);
        prepared *slot = slot_of(entry), displaced = *slot;
        *slot = *entry;
        *entry = displaced;
    }
    discard(entry);
}
