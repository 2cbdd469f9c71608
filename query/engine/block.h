/* An expression's values for a chunk of entities at a time, in plain arrays.
 *
 * evaluate.c says what an expression means. A block is only a faster way to the same values, so it
 * holds nothing irregular: nulls are taken out of the chunk first, and where there may be an
 * overflow, a division by zero or a wrong type, there is no block and the caller asks for each
 * entity. */
#ifndef SDB_BLOCK_H
#define SDB_BLOCK_H

#include "query/engine/exec.h"

/* So that a sum of two cannot overflow. */
enum { SDB_MOST_BLOCK_BITS = 62 };

typedef struct sdb_block {
    scn_kind kind; /* a number's, but for SCN_KIND_UINT; or SCN_KIND_STRING */
    unsigned bits; /* no integer is further from 0 than 2 to this power */
    size_t count;
    struct sdb_block *next_spare;
    union {
        int64_t integers[SDB_CHUNK_IDS];
        double reals[SDB_CHUNK_IDS];
        sdb_bytes texts[SDB_CHUNK_IDS];
    };
} sdb_block;

/* NULL on failure, which may be given back too. */
sdb_block *sdb_block_borrow(sdb_exec *exec);
void sdb_block_give_back(sdb_exec *exec, sdb_block *block);

/* Takes the ids for which the expression is null out of the chunk. False if it is of a form that
 * has no blocks; some may be gone then too. */
bool sdb_block_narrow(sdb_exec *exec, const sdb_expr *expr, sdb_chunk *chunk);

/* For a chunk that was narrowed: a borrowed block with the values in order of id, or NULL. */
sdb_block *sdb_block_evaluate(sdb_exec *exec, const sdb_expr *expr, const sdb_chunk *chunk);

/* Both steps. Without a block, `out_known` is empty. */
sdb_block *sdb_block_of(sdb_exec *exec, const sdb_expr *expr, const sdb_chunk *chunk,
                        sdb_chunk *out_known);

/* A borrowed block of one value, or NULL if no block can hold it. */
sdb_block *sdb_block_repeat(sdb_exec *exec, scn_value value, size_t count);

static inline bool sdb_block_is_real(const sdb_block *block) {
    return block->kind == SCN_KIND_FLOAT || block->kind == SCN_KIND_FLOAT32;
}

/* Makes floats of a block of numbers. */
void sdb_block_make_real(sdb_block *block);

static inline scn_value sdb_block_value(const sdb_block *block, size_t at) {
    if (block->kind == SCN_KIND_STRING)
        return sdb_string(block->texts[at].data, block->texts[at].size);
    return sdb_block_is_real(block) ? (scn_value){block->kind, .real = block->reals[at]}
                                    : (scn_value){block->kind, block->integers[at]};
}

/* A column of blobs that holds strings. */
typedef struct sdb_text_column {
    uint64_t number;
    bool is_terminated; /* by a NUL that is no part of the text */
} sdb_text_column;

#define SDB_NAMES_COLUMN ((sdb_text_column){SDB_COLUMN_NAMES, true})

/* Its number is 0 unless the expression is name() or a field of type string. */
sdb_text_column sdb_text_column_of(sdb_exec *exec, const sdb_expr *expr);
sdb_block *sdb_block_of_texts(sdb_exec *exec, sdb_text_column column, const sdb_chunk *chunk);

/* ---- Conditions (block_filter.c) ---- */

/* Keeps the ids for which the condition has the `wanted` truth. False if that is left to the
 * caller, for the ids that remain. */
bool sdb_block_filter(sdb_exec *exec, const sdb_expr *condition, bool wanted, sdb_chunk *chunk);

/* Keeps the ids whose text equals the pattern or, if that is `wild`, matches it. */
void sdb_text_filter(sdb_exec *exec, sdb_text_column column, sdb_bytes pattern, bool wild,
                     sdb_chunk *chunk);

#endif
