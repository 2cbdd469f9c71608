#include "query/engine/exec.h"

#include "db/components/layout.h"
#include "db/entities/tag.h"
#include "db/space/spatial.h"
#include "query/engine/block.h"
#include "query/engine/functions.h"
#include "query/engine/migrating.h"
#include "query/engine/typing.h"
#include "storage/support/text.h"

#include <string.h>

enum { WORK_BETWEEN_REPORTS = 16384 };

typedef struct sdb_spare_chunk {
    sdb_chunk chunk;
    struct sdb_spare_chunk *next;
} spare_chunk;

scn_value sdb_exec_fail(sdb_exec *exec, scn_status status, sdb_extent at, const char *format, ...) {
    if (!sdb_exec_ok(exec)) return sdb_null();
    va_list arguments;
    va_start(arguments, format);
    sdb_error_set_va(&exec->txn->error, status, format, arguments);
    va_end(arguments);
    sdb_exec_check(exec, status, at);
    return sdb_null();
}

scn_value sdb_exec_no_memory(sdb_exec *exec) {
    if (exec->status == SCN_OK) exec->status = sdb_no_memory(&exec->txn->error);
    return sdb_null();
}

bool sdb_exec_check(sdb_exec *exec, scn_status status, sdb_extent at) {
    if (status != SCN_OK && exec->status == SCN_OK) {
        exec->status = status;
        if (status != SCN_CANCELLED) sdb_program_point_at(exec->program, at, &exec->txn->error);
    }
    return sdb_exec_ok(exec);
}

void *sdb_exec_allocate(sdb_exec *exec, sdb_arena *arena, size_t count, size_t size) {
    void *memory = sdb_arena_alloc(arena, count, size);
    if (!memory) sdb_exec_no_memory(exec);
    return memory;
}

void sdb_exec_report(sdb_exec *exec) {
    exec->next_report = exec->work + WORK_BETWEEN_REPORTS;
    if (exec->status == SCN_OK) exec->status = sdb_txn_progress(exec->txn, exec->work, 0);
}

sdb_chunk *sdb_chunk_borrow(sdb_exec *exec) {
    spare_chunk *spare = exec->spare_chunks;
    if (spare) exec->spare_chunks = spare->next;
    if (!spare) spare = sdb_exec_allocate(exec, &exec->arena, 1, sizeof *spare);
    return spare ? &spare->chunk : NULL;
}

void sdb_chunk_give_back(sdb_exec *exec, sdb_chunk *chunk) {
    if (!chunk) return;
    spare_chunk *spare = (spare_chunk *)chunk;
    spare->next = exec->spare_chunks;
    exec->spare_chunks = spare;
}

const char *sdb_exec_word(sdb_exec *exec, const sdb_word *word) {
    if (!word->parameter) return word->text ? word->text : "";
    /* A kept string has a NUL after it. */
    const scn_value *value = &exec->parameters[word->parameter - 1];
    if (value->kind == SCN_KIND_STRING && strlen(value->data) == value->size) return value->data;
    sdb_exec_fail(exec, SCN_WRONG_TYPE, word->at, "a name is a string without NUL, and this is %s",
                  value->kind == SCN_KIND_STRING ? "one with NUL" : sdb_kind_phrase(value));
    return "";
}

/* ---- Looking up names ---- */

/* A bare name that is no component is often a field or a function that lacks its other half. */
static bool explain_bare_name(sdb_exec *exec, const sdb_word *name) {
    for (uint64_t number = 1; number <= sdb_type_count(exec->txn); number++) {
        const sdb_type *type = sdb_type_get(exec->txn, number);
        if (type && !type->dropped && sdb_text_equal_folded(type->name, name->text)) return false;
    }
    if (sdb_signature_find(sdb_function_at, name->text)) {
        sdb_exec_fail(exec, SCN_NOT_FOUND, name->at, "no component \"%s\"; did you mean \"%s()\"?",
                      name->text, name->text);
    }
    for (uint64_t number = 1; sdb_exec_ok(exec) && number <= sdb_type_count(exec->txn); number++) {
        const sdb_type *type = sdb_type_get(exec->txn, number);
        if (type && sdb_field_find(type, name->text))
            sdb_exec_fail(exec, SCN_NOT_FOUND, name->at,
                          "no component \"%s\"; did you mean \"%s.%s\"?", name->text, type->name,
                          name->text);
    }
    return !sdb_exec_ok(exec);
}

void sdb_look_up_component(sdb_exec *exec, const sdb_reference *reference, sdb_symbol *symbol) {
    scn_txn *txn = exec->txn;
    symbol->type = sdb_type_find(txn, symbol->name);
    if (!symbol->type) symbol->type = sdb_renamed_type_find(txn, symbol->name);
    if (!symbol->type) {
        if (reference->field.text || !explain_bare_name(exec, &reference->name))
            sdb_exec_check(exec, sdb_type_require(txn, symbol->name, &symbol->type),
                           reference->name.at);
    } else if (reference->field.text) {
        const char *name = reference->field.text;
        symbol->field = sdb_field_find(symbol->type, name);
        if (!symbol->field) symbol->field = sdb_renamed_field_find(txn, symbol->type, name);
        if (!symbol->field)
            sdb_exec_check(exec, sdb_field_require(txn, symbol->type, name, &symbol->field),
                           reference->field.at);
        if (symbol->field) symbol->datatype = symbol->field->datatype;
    }
}

static void look_up_tag(sdb_exec *exec, const sdb_reference *reference, sdb_symbol *symbol,
                        sdb_ids *family) {
    family->count = 0;
    sdb_tag_family(exec->txn, symbol->name, reference->exact ? SCN_TAG_EXACT : SCN_TAG_FAMILY,
                   family);
    symbol->tags = sdb_arena_copy(&exec->learned, family->items, family->count * sizeof(uint64_t));
    if (sdb_exec_check_memory(exec, family->failed || !symbol->tags))
        symbol->tag_count = family->count;
}

static void look_up_names(sdb_exec *exec) {
    const sdb_program *program = exec->program;
    sdb_arena *arena = &exec->learned;
    exec->edits = exec->txn->store.edits;
    exec->symbols = sdb_exec_allocate(exec, arena, program->reference_count, sizeof(sdb_symbol));
    exec->memos = sdb_exec_allocate(exec, arena, program->selector_count + 1, sizeof(sdb_memo));
    exec->constants = sdb_exec_allocate(exec, arena, program->constant_count, sizeof(sdb_constant));
    sdb_ids family = {0};
    for (const sdb_reference *reference = program->references; reference && sdb_exec_ok(exec);
         reference = reference->next) {
        sdb_symbol *symbol = &exec->symbols[reference->slot];
        symbol->name = sdb_exec_word(exec, &reference->name);
        if (reference->is_tag) {
            look_up_tag(exec, reference, symbol, &family);
        } else if (!reference->is_open) {
            sdb_look_up_component(exec, reference, symbol);
        }
    }
    sdb_ids_free(&family);
    if (sdb_exec_ok(exec)) sdb_check_types(exec);
}

/* ---- Beginning and ending ---- */

static size_t scratch_count(const sdb_exec *exec) { return exec->program->nesting + 2; }

bool sdb_exec_begin(sdb_exec *exec, scn_txn *txn, const scn_query *query, scn_id current) {
    sdb_program *program = sdb_program_retain(query->program);
    *exec = (sdb_exec){
        .txn = sdb_txn_retain(txn), .program = program, .current = current ? current : SCN_SCENE};
    exec->status = sdb_query_require_bound(query, &txn->error);
    exec->scratches = sdb_exec_allocate(exec, &exec->arena, scratch_count(exec), sizeof(sdb_arena));
    exec->parameters =
        sdb_exec_allocate(exec, &exec->arena, program->parameter_count, sizeof(scn_value));
    for (uint32_t at = 0; at < program->parameter_count && sdb_exec_ok(exec); at++) {
        exec->parameters[at] = query->arguments.items[at].named.value;
        sdb_exec_check_memory(exec, !sdb_value_keep(&exec->parameters[at], &exec->arena));
    }
    if (txn->migration) sdb_supply_names(exec);
    if (sdb_exec_ok(exec)) look_up_names(exec);
    return sdb_exec_ok(exec);
}

static void forget(sdb_exec *exec) {
    for (uint32_t slot = 1; exec->memos && slot <= exec->program->selector_count; slot++) {
        sdb_idset_free(&exec->memos[slot].matches);
        sdb_map_free(&exec->memos[slot].results);
    }
    for (uint32_t slot = 0; exec->symbols && slot < exec->program->reference_count; slot++)
        sdb_map_free(&exec->symbols[slot].long_values);
    exec->memos = NULL;
    exec->typings = NULL;
    exec->symbols = NULL;
    exec->cached_bytes = 0;
    sdb_map_free(&exec->depths);
    sdb_arena_reset(&exec->learned);
}

void sdb_exec_catch_up(sdb_exec *exec) {
    if (exec->edits == exec->txn->store.edits || !sdb_exec_ok(exec)) return;
    forget(exec);
    look_up_names(exec);
}

scn_status sdb_exec_end(sdb_exec *exec) {
    scn_status status = exec->txn->ended ? exec->status : sdb_exec_status(exec);
    forget(exec);
    for (size_t at = 0; exec->scratches && at < scratch_count(exec); at++)
        sdb_arena_free(&exec->scratches[at]);
    sdb_world_solver_destroy(exec->solver);
    while (exec->spare_blocks) sdb_free(sdb_block_borrow(exec));
    sdb_arena_free(&exec->learned);
    sdb_arena_free(&exec->arena);
    sdb_program_release(exec->program);
    sdb_txn_release(exec->txn);
    return status;
}
