/* create, set, add, remove and rename: the statements that write tags, fields, keys and names.
 *
 * Values are worked out first and written afterwards, so that no write feeds a later value. Where
 * a value depends on its own entity alone, that is done a chunk at a time. */
#include "query/statements/statements.h"

#include "db/entities/tag.h"
#include "query/engine/match.h"
#include "query/engine/plan.h"
#include "query/statements/parts.h"

#include <string.h>

typedef struct assigner {
    sdb_edit *edit;
    sdb_exec *exec;
    sdb_write *constants; /* for each item; with no item while it is not known */
    sdb_writes pending;
    sdb_arena arena;   /* of what is pending */
    sdb_idset reduced; /* the entities that have lost a part */
} assigner;

/* A selector that matched nothing, at any depth of the lists and braces that are written out. */
static const sdb_expr *find_unmatched(sdb_exec *exec, const sdb_expr *expr) {
    if (expr->kind == SDB_EXPR_SELECTOR && !expr->varies)
        return sdb_evaluate(exec, expr, exec->current).kind == SCN_KIND_NULL ? expr : NULL;
    if (expr->literal || (expr->kind != SDB_EXPR_LIST && expr->kind != SDB_EXPR_BRACES))
        return NULL;
    const sdb_expr *found = NULL;
    for (const sdb_expr *part = expr->first; part && !found; part = part->next)
        found = find_unmatched(exec, part);
    return found;
}

scn_value sdb_evaluate_to_store(sdb_exec *exec, const sdb_expr *expr, scn_id id, sdb_arena *arena) {
    const sdb_expr *culprit = find_unmatched(exec, expr);
    if (culprit) sdb_only_match(exec, &(sdb_idset){0}, culprit->at, false);
    scn_value value = sdb_evaluate(exec, expr, id);
    if (!sdb_value_keep(&value, arena)) value = sdb_exec_no_memory(exec);
    sdb_arena_reset(sdb_scratch(exec));
    return value;
}

/* ---- Working out ---- */

static bool item_varies(const sdb_edit_item *item) {
    bool varies = item->value && item->value->varies;
    for (const sdb_expr *part = item->parts; part; part = part->next)
        varies |= part->varies || sdb_step_takes_many(part);
    return varies;
}

/* Returns whether a change to one entity can alter what is assigned to another. */
static bool evaluate_constants(assigner *run) {
    sdb_exec *exec = run->exec;
    size_t count = 0;
    bool reads_others = false;
    for (const sdb_edit_item *item = run->edit->statement->items; item; item = item->next) count++;
    sdb_write *constant = run->constants =
        sdb_exec_allocate(exec, &exec->arena, count, sizeof *constant);
    for (const sdb_edit_item *item = run->edit->statement->items; constant && item;
         item = item->next, constant++) {
        /* Keys are unique, so all old ones must go before a new one comes. */
        reads_others |= !item->target && run->edit->statement->verb == SDB_VERB_SET;
        if (!item_varies(item)) {
            sdb_writes_plan(exec, item, exec->current, &exec->arena, &run->pending);
            if (run->pending.count) *constant = run->pending.items[--run->pending.count];
            continue;
        }
        reads_others |= item->value && !sdb_reads_only_itself(exec, item->value);
        for (const sdb_expr *part = item->parts; part; part = part->next)
            reads_others |= !sdb_reads_only_itself(exec, part);
    }
    return reads_others;
}

static bool is_tag(const sdb_edit_item *item) { return item->target && item->target->is_tag; }

static bool applies(const assigner *run, const sdb_edit_item *item, scn_id id) {
    sdb_verb verb = run->edit->statement->verb;
    if (!item->target || verb == SDB_VERB_CREATE) return true;
    scn_txn *txn = run->exec->txn;
    const sdb_symbol *symbol = sdb_symbol_of(run->exec, item->target);
    if (verb == SDB_VERB_REMOVE && !item->parts) return false;
    if (!is_tag(item)) return sdb_has_component(txn, symbol->type, id) == (verb != SDB_VERB_ADD);
    uint64_t tag = symbol->tag_count ? symbol->tags[0] : 0; /* a family starts with its head */
    return !tag || !sdb_bitmap_has(&txn->store, sdb_tag_set(tag), id);
}

static void plan_entity(assigner *run, scn_id id) {
    bool changes = false;
    sdb_write *constant = run->constants;
    for (const sdb_edit_item *item = run->edit->statement->items; item;
         item = item->next, constant++) {
        if (!applies(run, item, id)) continue;
        /* Writing a field adds its component. */
        bool implied = !item->value && item->next && item->next->value;
        size_t before = run->pending.count;
        if (is_tag(item) || implied) {
            changes = true;
        } else if (constant->item) {
            constant->id = id;
            sdb_array_push(&run->pending, *constant);
        } else {
            sdb_writes_plan(run->exec, item, id, &run->arena, &run->pending);
        }
        changes |= run->pending.count > before;
    }
    run->edit->changed += changes;
    sdb_exec_check_memory(run->exec, run->pending.failed);
}

/* ---- Writing ---- */

static scn_status write_field(sdb_exec *exec, const sdb_write *next) {
    const sdb_symbol *symbol = sdb_symbol_of(exec, next->item->target);
    sdb_assignment field = {symbol->field, next->value};
    return sdb_fields_write(exec->txn, symbol->type, next->id, &field, symbol->field != NULL);
}

/* A kept string has a NUL after it. */
static bool is_text(const scn_value *value) {
    return value->kind == SCN_KIND_STRING && strlen(value->data) == value->size;
}

static scn_status write_name_or_key(sdb_exec *exec, const sdb_write *next) {
    const scn_value *value = &next->value;
    const char *given =
        value->kind == SCN_KIND_STRING ? "a string with NUL" : sdb_kind_phrase(value);
    if (exec->program->statement.verb == SDB_VERB_RENAME) {
        if (is_text(value)) return scn_entity_set_name(exec->txn, next->id, value->data);
        return sdb_txn_fail(exec->txn, SCN_WRONG_TYPE, "a name is a string, not %s", given);
    }
    if (is_text(value) || value->kind == SCN_KIND_INT || sdb_value_is_null(value)) {
        scn_key key = {is_text(value) ? value->data : NULL, value->integer};
        return scn_entity_set_key(exec->txn, next->id, sdb_value_is_null(value) ? NULL : &key);
    }
    return sdb_txn_fail(exec->txn, SCN_WRONG_TYPE, "a key is a string or an i64, not %s", given);
}

static void write_pending(assigner *run) {
    sdb_exec *exec = run->exec;
    sdb_write *pending = run->pending.items;
    size_t count = run->pending.count;
    for (size_t at = 0;
         at < count && run->edit->statement->verb == SDB_VERB_SET && sdb_exec_ok(exec); at++) {
        if (!pending[at].item->target)
            sdb_edit_check(run->edit, scn_entity_set_key(exec->txn, pending[at].id, NULL));
    }
    for (size_t at = 0; at < count && sdb_exec_work(exec, 4); at++) {
        sdb_write *next = &pending[at];
        if (!next->item) continue;
        if (next->item->parts) {
            if (sdb_write_parts(exec, next, count - at)) sdb_idset_add(&run->reduced, next->id);
            sdb_exec_check_memory(exec, run->reduced.failed);
            continue;
        }
        scn_status status =
            next->item->target ? write_field(exec, next) : write_name_or_key(exec, next);
        sdb_exec_check(exec, status, next->item->at);
    }
    run->pending.count = 0;
    sdb_arena_reset(&run->arena);
}

static void write_tags(sdb_edit *edit) {
    sdb_exec *exec = edit->exec;
    scn_id *ids = NULL;
    for (const sdb_edit_item *item = edit->statement->items; item; item = item->next) {
        if (!is_tag(item)) continue;
        if (!ids) ids = sdb_malloc(SDB_CHUNK_IDS * sizeof *ids);
        sdb_exec_check_memory(exec, !ids);
        for (size_t at = 0; at < edit->matches.chunk_count && sdb_exec_work(exec, SDB_CHUNK_WORDS);
             at++) {
            const char *tag = sdb_symbol_of(exec, item->target)->name;
            size_t count = sdb_chunk_ids(edit->matches.chunks[at], ids);
            sdb_exec_check(exec, scn_tag_add(exec->txn, tag, ids, count), item->at);
        }
    }
    sdb_free(ids);
}

static void finish(assigner *run) {
    write_pending(run);
    sdb_array_free(&run->pending);
    sdb_arena_free(&run->arena);
}

static void assign_matches(assigner *run) {
    const sdb_idset *matches = &run->edit->matches;
    bool reads_others = evaluate_constants(run);
    for (size_t at = 0; at < matches->chunk_count; at++) {
        SDB_EACH_ID(id, matches->chunks[at]) {
            if (sdb_exec_work(run->exec, 1)) plan_entity(run, id);
        }
        if (!reads_others) write_pending(run);
    }
    finish(run);
}

void sdb_edit_set(sdb_edit *edit) {
    assign_matches(&(assigner){edit, edit->exec});
    write_tags(edit);
}

void sdb_edit_create(sdb_edit *edit) {
    sdb_exec *exec = edit->exec;
    assigner run = {edit, exec};
    evaluate_constants(&run);
    if (sdb_exec_ok(exec)) plan_entity(&run, exec->current);
    edit->changed = 1;
    scn_id id = SCN_NO_ID, parent = sdb_edit_make_ancestors(edit);
    const char *name = sdb_edit_new_name(edit);
    if (sdb_exec_ok(exec) && sdb_exec_check(exec, scn_entity_create(exec->txn, parent, name, &id),
                                            edit->statement->place->at)) {
        sdb_ids_push(&edit->created, id);
        sdb_exec_check_memory(exec, !sdb_idset_add(&edit->matches, id));
    }
    for (size_t at = 0; at < run.pending.count; at++) run.pending.items[at].id = id;
    finish(&run);
    write_tags(edit);
}

/* ---- Removing ---- */

/* Removes the item from the entities of the chunk that have it, and adds those to `changed`. */
static void remove_item(sdb_exec *exec, const sdb_edit_item *item, const sdb_chunk *chunk,
                        sdb_chunk *changed) {
    scn_txn *txn = exec->txn;
    const sdb_symbol *symbol = sdb_symbol_of(exec, item->target);
    scn_tag_match match = item->target->exact ? SCN_TAG_EXACT : SCN_TAG_FAMILY;
    SDB_EACH_ID(id, chunk) {
        if (!sdb_exec_work(exec, 1)) return;
        if (!(is_tag(item) ? sdb_holds_tag(exec, symbol, id)
                           : sdb_has_component(txn, symbol->type, id)))
            continue;
        changed->words[id % SDB_CHUNK_IDS / 64] |= sdb_bit(id);
        if (is_tag(item))
            sdb_exec_check(exec, scn_tag_remove(txn, id, symbol->name, match), item->at);
    }
    if (is_tag(item)) return;
    sdb_component_remove(txn, symbol->type, chunk);
    sdb_exec_check(exec, sdb_txn_leave_write(txn, SCN_OK), item->at);
}

/* The parts go first, since their components may go too. */
void sdb_edit_remove(sdb_edit *edit) {
    assigner run = {edit, edit->exec};
    const sdb_edit_item *first = edit->statement->items, *item = first;
    while (item && !item->parts) item = item->next;
    if (item) assign_matches(&run);
    edit->changed = 0;
    for (size_t at = 0; at < edit->matches.chunk_count; at++) {
        const sdb_chunk *chunk = edit->matches.chunks[at];
        const sdb_chunk *reduced = sdb_idset_seek(&run.reduced, chunk->number);
        sdb_chunk changed = reduced && reduced->number == chunk->number ? *reduced : (sdb_chunk){0};
        for (item = first; item; item = item->next) {
            if (!item->parts) remove_item(edit->exec, item, chunk, &changed);
        }
        edit->changed += sdb_chunk_count(&changed);
    }
    sdb_idset_free(&run.reduced);
}
