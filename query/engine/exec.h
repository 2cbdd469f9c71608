/* One run of a program on a transaction: what its names mean there, and what it has worked out.
 *
 * Failure is sticky, as in the store. After the first, values are null, sets are empty and loops
 * end; whoever began the run asks for the status once, and the detail is in the transaction. */
#ifndef SDB_EXEC_H
#define SDB_EXEC_H

#include "db/components/component.h"
#include "db/entities/hierarchy.h"
#include "db/schema/field_path.h"
#include "query/engine/parameters.h"
#include "query/values/values.h"

/* What a name that is no component stands for. */
typedef enum sdb_role {
    SDB_ROLE_PART, /* of an element */
    SDB_ROLE_ELEMENT,
    SDB_ROLE_KEY,
    SDB_ROLE_COLUMN
} sdb_role;

/* What a reference means. */
typedef struct sdb_symbol {
    const char *name;
    const sdb_type *type;
    const sdb_field *field;
    const uint64_t *tags; /* the tag, or its family */
    size_t tag_count;
    const sdb_datatype *datatype; /* of the value, as far as it is declared; or NULL */
    sdb_role role;
    uint32_t levels_out; /* from the innermost element to the one that it speaks of */
    bool is_placed;
    sdb_row_place place; /* of the field with the steps that follow it */
    sdb_map long_values; /* id -> the field's decoded scn_value, or NULL if it was only seen */
} sdb_symbol;

/* What is known about a selector inside an expression. */
typedef struct sdb_memo {
    bool matched; /* `matches` and `count` hold; only for an absolute selector */
    sdb_idset matches;
    uint64_t count;
    sdb_map results; /* for a relative selector, from the starts where they were dear to find */
    struct sdb_automaton *automaton;
    struct sdb_neighbours *neighbours;
} sdb_memo;

/* A value that is the same for all entities: that of an expression, the sorted choices of an `in`,
 * or the caseless pattern of an `ilike`. */
typedef struct sdb_constant {
    bool known;
    scn_value value;
} sdb_constant;

typedef struct sdb_exec {
    scn_txn *txn;
    sdb_program *program;
    scn_id current;
    scn_status status;
    uint64_t work, next_report; /* in entities, roughly */
    uint64_t effort;            /* like `work`, but what was remembered counts as nothing */

    sdb_arena arena; /* lasts for the run */
    scn_value *parameters;
    sdb_arena *scratches; /* for values on their way, one for each level of nested conditions */
    uint32_t level;
    struct sdb_spare_chunk *spare_chunks;
    struct sdb_block *spare_blocks;
    const scn_value *aggregates;        /* of the group whose row is being made */
    const struct sdb_elements *element; /* the innermost that names can speak of */
    struct sdb_world_solver *solver;

    sdb_arena learned; /* this and all below lasts until sdb_exec_catch_up finds a change */
    uint64_t edits;
    sdb_symbol *symbols;
    sdb_memo *memos;
    sdb_constant *constants;
    struct sdb_typing *typings; /* numbered as the constants; NULL if the program needs none */
    sdb_map depths;
    size_t cached_bytes; /* of the symbols' long values */
} sdb_exec;

/* Looks up the program's names. End the run also when this fails. It retains the transaction. */
bool sdb_exec_begin(sdb_exec *exec, scn_txn *txn, const scn_query *query, scn_id current);

/* Returns the run's status. */
scn_status sdb_exec_end(sdb_exec *exec);

/* Forgets what a write since then may have outdated. */
void sdb_exec_catch_up(sdb_exec *exec);

static inline bool sdb_exec_ok(const sdb_exec *exec) {
    return exec->status == SCN_OK && !sdb_store_failed(&exec->txn->store);
}

static inline scn_status sdb_exec_status(sdb_exec *exec) {
    return sdb_txn_leave(exec->txn, exec->status);
}

/* These two give null, for the caller to return. */
SDB_PRINTF(4)
scn_value sdb_exec_fail(sdb_exec *exec, scn_status status, sdb_extent at, const char *format, ...);
scn_value sdb_exec_no_memory(sdb_exec *exec);

/* Takes the status of a call on the transaction, and blames a part of the text if it failed. */
bool sdb_exec_check(sdb_exec *exec, scn_status status, sdb_extent at);

/* Fails the run if a buffer, an array or a set ran out of memory. */
static inline bool sdb_exec_check_memory(sdb_exec *exec, bool failed) {
    if (failed) sdb_exec_no_memory(exec);
    return sdb_exec_ok(exec);
}

/* Zeroed memory, or NULL with the run failed. */
void *sdb_exec_allocate(sdb_exec *exec, sdb_arena *arena, size_t count, size_t size);

static inline sdb_arena *sdb_scratch(sdb_exec *exec) { return &exec->scratches[exec->level]; }

void sdb_exec_report(sdb_exec *exec);

/* Counts work, now and then lets the caller cancel, and says whether to go on. */
static inline bool sdb_exec_work(sdb_exec *exec, uint64_t amount) {
    exec->effort += amount;
    exec->work += amount;
    if (exec->work >= exec->next_report) sdb_exec_report(exec);
    return sdb_exec_ok(exec);
}

/* The text of a name, or of the parameter that gives it; "" after a failure. */
const char *sdb_exec_word(sdb_exec *exec, const sdb_word *word);

static inline const sdb_symbol *sdb_symbol_of(const sdb_exec *exec,
                                              const sdb_reference *reference) {
    return &exec->symbols[reference->slot];
}

/* Makes the symbol that of the reference's component and field, or fails the run. */
void sdb_look_up_component(sdb_exec *exec, const sdb_reference *reference, sdb_symbol *symbol);

/* Chunks for work in progress, which would make a recursion's frames large. NULL on failure. */
sdb_chunk *sdb_chunk_borrow(sdb_exec *exec);
void sdb_chunk_give_back(sdb_exec *exec, sdb_chunk *chunk);

/* ---- Expressions (evaluate.c) ---- */

/* The value for a live entity or a forest. It lasts until the scratch arena is reset or the
 * transaction writes. */
scn_value sdb_evaluate(sdb_exec *exec, const sdb_expr *expr, scn_id id);

/* A value as a condition: true, false or null. */
scn_value sdb_truth(sdb_exec *exec, const scn_value *value, sdb_extent at);

/* Whether the condition has the `wanted` truth, which null never has. It uses a scratch arena of
 * its own. */
bool sdb_holds(sdb_exec *exec, const sdb_expr *condition, scn_id id, bool wanted);

/* An operator of arithmetic, also on vectors and for joining strings. */
scn_value sdb_operate(sdb_exec *exec, int operation, const scn_value *a, const scn_value *b,
                      sdb_extent at);

/* A whole number from 0 up, such as a limit, evaluated at the current entity. */
uint64_t sdb_evaluate_count(sdb_exec *exec, const sdb_expr *expr, const char *what);

/* The id that a value names, if that is alive; else SCN_NO_ID. */
scn_id sdb_entity_of(sdb_exec *exec, const scn_value *value, sdb_extent at);

bool sdb_holds_tag(sdb_exec *exec, const sdb_symbol *tag, scn_id id);

#endif
