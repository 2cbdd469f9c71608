/* Sorts rows by their first values, and keeps only as many as will be read. Rows with equal keys
 * stay in the order they came. */
#ifndef SDB_SORTER_H
#define SDB_SORTER_H

#include "query/engine/exec.h"

typedef struct sdb_sorted_row {
    const struct sdb_sorter *sorter; /* qsort has no other way to pass it */
    uint64_t serial;
    scn_id id;
    const scn_value *values;
} sdb_sorted_row;

/* Start with the first five members set. */
typedef struct sdb_sorter {
    sdb_exec *exec;
    const sdb_output *order; /* says which of the first keys descend */
    size_t key_count, width;
    uint64_t wanted;
    SDB_ARRAY(sdb_sorted_row) rows;
    sdb_arena arena;
    uint64_t added;
    bool trimmed;
} sdb_sorter;

/* Copies `width` values. */
void sdb_sorter_add(sdb_sorter *sorter, scn_id id, const scn_value *values);

/* The first rows in order, at most `wanted` of them. */
const sdb_sorted_row *sdb_sorter_finish(sdb_sorter *sorter, size_t *out_count);

/* It may be filled again afterwards. */
void sdb_sorter_free(sdb_sorter *sorter);

/* Evaluates each of the outputs into `out`, and returns the place after them. */
scn_value *sdb_evaluate_outputs(sdb_exec *exec, const sdb_outputs *outputs, scn_id id,
                                scn_value *out);

#endif
