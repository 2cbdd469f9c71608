#include "query/statements/parts.h"

#include "db/schema/field_path.h"
#include "query/engine/lazy.h"
#include "query/engine/typing.h"
#include "query/statements/statements.h"

#include <string.h>

/* ---- Working out ---- */

typedef struct planner {
    sdb_exec *exec;
    const sdb_edit_item *item;
    scn_id id;
    sdb_arena *arena;
    sdb_writes *out;
    scn_value *path;
    size_t depth;
    const sdb_expr *last_of_many; /* up to this step the field's present value counts */
} planner;

static void plan_steps(const planner *job, sdb_lazy *value, const sdb_expr *step, size_t at);

/* The rest is worked out one level in, since it resets the scratch arena that the parts lie in. */
static void plan_each(const planner *job, sdb_lazy *value, const sdb_expr *step, size_t at) {
    sdb_exec *exec = job->exec;
    const sdb_expr *condition = step->join == SDB_TOKEN_WHERE ? step : NULL;
    sdb_elements each;
    if (!sdb_elements_begin(exec, &each, value, job->item->at)) return;
    while (sdb_elements_next(exec, &each, condition, job->id)) {
        job->path[at] = each.key;
        sdb_exec_check_memory(exec, !sdb_value_keep(&job->path[at], job->arena));
        *value = each.element;
        exec->element = &each;
        exec->level++;
        plan_steps(job, step == job->last_of_many ? NULL : value, step->next, at + 1);
        sdb_arena_reset(sdb_scratch(exec));
        exec->level--;
        exec->element = each.outer;
    }
}

/* `value` is NULL if none of the steps takes many parts. */
static void plan_steps(const planner *job, sdb_lazy *value, const sdb_expr *step, size_t at) {
    sdb_exec *exec = job->exec;
    for (; step && !sdb_step_takes_many(step); step = step->next, at++) {
        job->path[at] = sdb_evaluate_to_store(exec, step, job->id, job->arena);
        if (value) sdb_lazy_step(exec, value, job->path[at], step->join == '.', job->item->at);
    }
    if (step && value) {
        plan_each(job, value, step, at);
        return;
    }
    sdb_write write = {job->item, .path = job->path, .id = job->id};
    if (job->item->value)
        write.value = sdb_evaluate_to_store(exec, job->item->value, job->id, job->arena);
    if (job->last_of_many)
        write.path = sdb_arena_copy(job->arena, job->path, job->depth * sizeof *job->path);
    sdb_array_push(job->out, write);
    sdb_exec_check_memory(exec, job->out->failed || (job->depth && !write.path));
}

void sdb_writes_plan(sdb_exec *exec, const sdb_edit_item *item, scn_id id, sdb_arena *arena,
                     sdb_writes *out) {
    planner job = {exec, item, id, arena, out};
    for (const sdb_expr *step = item->parts; step; step = step->next, job.depth++) {
        if (sdb_step_takes_many(step)) job.last_of_many = step;
    }
    if (job.depth) job.path = sdb_exec_allocate(exec, arena, job.depth, sizeof *job.path);
    /* Now, since its steps may read what a write will change. */
    if (job.depth) sdb_row_place_of(exec, item->target, item->parts);
    if (!sdb_exec_ok(exec)) return;
    if (!job.last_of_many) {
        plan_steps(&job, NULL, item->parts, 0);
        return;
    }
    sdb_lazy field = sdb_lazy_field(exec, sdb_symbol_of(exec, item->target), id);
    plan_steps(&job, &field, item->parts, 0);
    sdb_arena_reset(sdb_scratch(exec));
}

/* ---- Writing. The field is decoded once and changed in place, however many parts change. ---- */

/* How far a write's path leads in the field as it is. */
typedef struct reach {
    sdb_lazy value, parent;
    const sdb_expr *step;  /* the first that finds nothing, or NULL */
    const scn_value *path; /* from that step on */
} reach;

static reach follow_path(sdb_exec *exec, const sdb_write *write, const scn_value *whole) {
    const sdb_symbol *symbol = sdb_symbol_of(exec, write->item->target);
    reach found = {{*whole, symbol->datatype, .is_sorted = true, .field = symbol, .home = whole},
                   .step = write->item->parts,
                   .path = write->path};
    for (; found.step; found.step = found.step->next, found.path++) {
        sdb_lazy next = found.value;
        if (!sdb_lazy_step(exec, &next, *found.path, found.step->join == '.', write->item->at))
            break;
        found.parent = found.value;
        found.value = next;
    }
    return found;
}

static bool can_resize(const sdb_lazy *whole) {
    const sdb_datatype *type = sdb_without_option(whole->type);
    return type && (sdb_is_any(type) || type->key || sdb_is_list(type));
}

/* A list gains only the element just past its end, and only if that is given whole. */
static void check_index(sdb_exec *exec, const sdb_write *write, const reach *found) {
    const sdb_symbol *symbol = sdb_symbol_of(exec, write->item->target);
    scn_value index = *found->path;
    if (found->step->join == '.' && sdb_axis_index(&index) >= 0)
        index = sdb_signed(sdb_axis_index(&index));
    size_t size = found->value.value.size;
    if (index.kind != SCN_KIND_INT ||
        ((uint64_t)index.integer == size && !found->step->next && can_resize(&found->value)))
        return;
    sdb_exec_fail(exec, SCN_OUT_OF_RANGE, found->step->at,
                  "%s.%s of %s has no part %lld: its length is %zu", symbol->type->name,
                  symbol->field->name, sdb_label_of(exec->txn, write->id).text,
                  (long long)index.integer, size);
}

static void set_part(sdb_exec *exec, const sdb_write *write, scn_value *whole) {
    const sdb_symbol *symbol = sdb_symbol_of(exec, write->item->target);
    reach found = follow_path(exec, write, whole);
    if (found.step && found.value.value.kind == SCN_KIND_LIST) check_index(exec, write, &found);
    size_t missing = 0;
    for (const sdb_expr *step = found.step; step; step = step->next, missing++) {
        if (sdb_value_is_null(&found.path[missing]))
            sdb_exec_fail(exec, SCN_WRONG_TYPE, step->at, "an index or a key cannot be null");
    }
    if (!sdb_exec_ok(exec)) return;
    sdb_codec codec = sdb_codec_for(exec->txn, symbol->type->name, sdb_scratch(exec));
    codec.field = symbol->field;
    scn_status status = sdb_path_edit(&codec, found.value.type, (scn_value *)found.value.home,
                                      found.path, missing, &write->value);
    sdb_exec_check(exec, sdb_codec_status(exec->txn, status), write->item->at);
}

/* Parts are marked first and dropped together, so that no removal moves what a later one means. */
static const char REMOVED[] = "";

static bool mark_part(sdb_exec *exec, const sdb_write *write, scn_value *whole) {
    reach found = follow_path(exec, write, whole);
    if (found.step) return false;
    if (!can_resize(&found.parent))
        sdb_exec_fail(exec, SCN_WRONG_TYPE, write->item->at,
                      "only a list or a map can lose a part; this one can be changed with set");
    *(scn_value *)found.value.home = (scn_value){SCN_KIND_NULL, .data = REMOVED};
    return true;
}

static void drop_marked(scn_value *whole) {
    scn_value *children = (scn_value *)whole->data;
    size_t width = sdb_value_is_keyed(whole) ? 2 : 1, kept = 0;
    if (!sdb_value_nests(whole)) return;
    for (size_t at = 0; at < sdb_value_child_count(whole); at += width) {
        scn_value *element = &children[at + width - 1];
        if (sdb_value_is_null(element) && element->data == REMOVED) continue;
        drop_marked(element);
        for (size_t part = 0; part < width; part++) children[kept++] = children[at + part];
    }
    whole->size = kept / width;
}

/* A number in the row needs no decoding. */
static void set_number(sdb_exec *exec, const sdb_write *write, sdb_row_place place) {
    scn_txn *txn = exec->txn;
    const sdb_symbol *symbol = sdb_symbol_of(exec, write->item->target);
    size_t width = symbol->type->rows.width;
    sdb_codec codec = {symbol->type->name, &txn->error, .field = symbol->field};
    sdb_buffer staged = {0}; /* the row, then the number */
    sdb_buffer_extend(&staged, width);
    scn_status status = sdb_number_to_stored(&codec, place.type, &write->value, &staged);
    if (sdb_exec_check_memory(exec, staged.failed) && status == SCN_OK) {
        uint8_t *row = staged.data;
        sdb_row_read(txn, symbol->type, write->id, row);
        memcpy(row + place.offset, row + width, place.type->size);
        sdb_rows_put(txn, symbol->type, write->id, 1, row);
    }
    sdb_buffer_free(&staged);
    sdb_exec_check(exec, sdb_txn_leave_write(txn, status), write->item->at);
}

bool sdb_write_parts(sdb_exec *exec, sdb_write *writes, size_t count) {
    const sdb_edit_item *item = writes->item;
    const sdb_symbol *symbol = sdb_symbol_of(exec, item->target);
    sdb_row_place place = sdb_row_place_of(exec, item->target, item->parts);
    if (item->value && sdb_place_is_number(place)) {
        set_number(exec, writes, place);
        return false;
    }
    scn_id id = writes->id;
    sdb_assignment edited = {symbol->field, sdb_field_read(exec->txn, symbol->type, symbol->field,
                                                           id, sdb_scratch(exec))};
    bool removed = false;
    for (size_t at = 0; at < count && writes[at].id == id && sdb_exec_work(exec, 1); at++) {
        sdb_write *write = &writes[at];
        if (item->value) {
            if (write->item != item) break;
            set_part(exec, write, &edited.value);
        } else {
            if (!write->item || sdb_symbol_of(exec, write->item->target)->field != symbol->field)
                continue;
            removed |= mark_part(exec, write, &edited.value);
        }
        write->item = NULL;
    }
    if (removed) drop_marked(&edited.value);
    if ((item->value || removed) && sdb_exec_ok(exec))
        sdb_exec_check(exec, sdb_fields_write(exec->txn, symbol->type, id, &edited, 1), item->at);
    sdb_arena_reset(sdb_scratch(exec));
    return removed;
}
