/* Values that stay in their stored bytes for as long as they can, so that reading one part of a
 * field decodes only that part. */
#ifndef SDB_LAZY_H
#define SDB_LAZY_H

#include "query/engine/exec.h"

/* A zeroed one is null. It lasts as a value from sdb_evaluate does. */
typedef struct sdb_lazy {
    scn_value value;          /* unless it is stored */
    const sdb_datatype *type; /* NULL if it is not known */
    bool is_stored;
    bool is_sorted; /* so are the maps in it, but for those whose type has enumerators as keys */
    sdb_bytes stored;
    const sdb_symbol *field; /* that the bytes lie in */
    const scn_value *home;   /* where a step found the value in a decoded one */
} sdb_lazy;

/* The symbol's field, of an entity that has the component. */
sdb_lazy sdb_lazy_field(sdb_exec *exec, const sdb_symbol *symbol, scn_id id);

scn_value sdb_lazy_value(sdb_exec *exec, const sdb_lazy *lazy);

/* Looks inside a `?`, and decodes what has no parts. */
scn_kind sdb_lazy_kind(sdb_exec *exec, sdb_lazy *lazy);

/* How many elements or entries it has, once its kind is known to have some. */
size_t sdb_lazy_size(sdb_exec *exec, const sdb_lazy *lazy);

/* Goes to a part. If there is none it gives false, and the value becomes null. */
bool sdb_lazy_step(sdb_exec *exec, sdb_lazy *lazy, scn_value step, bool is_dotted, sdb_extent at);

/* Goes through a list's elements, or the values of a map or struct. */
typedef struct sdb_elements {
    sdb_lazy whole;
    sdb_part_reader parts;
    size_t count;  /* so far */
    scn_value key; /* or the index */
    sdb_lazy element;
    const struct sdb_elements *outer; /* the run's element when this began */
} sdb_elements;

/* False for null, and with the run failed for another value that has no parts. */
bool sdb_elements_begin(sdb_exec *exec, sdb_elements *each, const sdb_lazy *whole, sdb_extent at);

/* With a condition, which may be NULL, it passes over those of which that is not true. */
bool sdb_elements_next(sdb_exec *exec, sdb_elements *each, const sdb_expr *condition, scn_id id);

/* ---- Expressions (follow.c) ---- */

/* Where the steps after a field lead in its component's row. The type is NULL unless they are the
 * same for all entities and the field is plain. A reference always comes with the same steps. */
sdb_row_place sdb_row_place_of(sdb_exec *exec, const sdb_reference *field, const sdb_expr *steps);

/* The same for an expression. The symbol is NULL unless it is a field, with or without steps. */
sdb_row_place sdb_place_in_row(sdb_exec *exec, const sdb_expr *expr, const sdb_symbol **out_field);

static inline bool sdb_place_is_number(sdb_row_place place) {
    return place.type && place.type->kind <= SCN_F64;
}

void sdb_evaluate_lazily(sdb_exec *exec, const sdb_expr *expr, scn_id id, sdb_lazy *out);

/* The evaluators of a field, and of a name or a path. */
scn_value sdb_evaluate_field(sdb_exec *exec, const sdb_expr *expr, scn_id id);
scn_value sdb_evaluate_path(sdb_exec *exec, const sdb_expr *expr, scn_id id);

#endif
