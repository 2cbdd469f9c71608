#include "query/engine/grouping.h"

#include "query/engine/functions.h"

#include <string.h>

typedef struct total {
    uint64_t count; /* of the values that were not null */
    scn_value value;
} total;

typedef struct group {
    scn_id id; /* its first entity, which gives whatever is not an aggregate */
    scn_value keys;
    struct group *next;
    total totals[];
} group;

typedef struct grouping {
    sdb_exec *exec;
    const sdb_find *find;
    sdb_arena arena;
    sdb_map by_hash; /* or by the next free number after it */
    group *newest;
    scn_value *row;
} grouping;

static group *add_group(grouping *groups, scn_id id, scn_value keys) {
    size_t size = sizeof(group) + groups->find->aggregates.count * sizeof(total);
    group *added = sdb_exec_allocate(groups->exec, &groups->arena, 1, size);
    if (!added || !sdb_exec_check_memory(groups->exec, !sdb_value_keep(&keys, &groups->arena)))
        return NULL;
    added->id = id;
    added->keys = keys;
    added->next = groups->newest;
    return groups->newest = added;
}

static group *group_of(grouping *groups, scn_id id) {
    sdb_evaluate_outputs(groups->exec, &groups->find->groups, id, groups->row);
    scn_value keys = sdb_list(groups->row, groups->find->groups.count);
    uint64_t hash = sdb_value_hash(&keys) | 1;
    group *found;
    for (; (found = sdb_map_find_pointer(&groups->by_hash, hash)); hash += 2) {
        if (!sdb_value_order(&found->keys, &keys, false)) return found;
    }
    found = add_group(groups, id, keys);
    if (found)
        sdb_exec_check_memory(groups->exec, !sdb_map_put_pointer(&groups->by_hash, hash, found));
    return found;
}

static bool is_vector(const scn_value *value) {
    const scn_value *parts = value->data;
    if (value->kind != SCN_KIND_LIST) return false;
    for (size_t at = 0; at < value->size; at++) {
        if (!sdb_value_is_number(&parts[at])) return false;
    }
    return true;
}

/* A running vector reuses its memory. */
static void store(grouping *groups, total *running, scn_value value) {
    if (running->value.size == value.size && is_vector(&running->value) && is_vector(&value)) {
        memcpy((void *)running->value.data, value.data, value.size * sizeof value);
    } else if (sdb_exec_check_memory(groups->exec, !sdb_value_keep(&value, &groups->arena))) {
        running->value = value;
    }
}

static void accumulate(grouping *groups, const sdb_expr *call, scn_id id, total *running) {
    sdb_exec *exec = groups->exec;
    sdb_aggregate kind = call->function->aggregate;
    scn_value value = call->first ? sdb_evaluate(exec, call->first, id) : sdb_bool(true);
    if (sdb_value_is_null(&value)) return;
    bool first = !running->count++;
    if (kind == SDB_AGGREGATE_MIN || kind == SDB_AGGREGATE_MAX) {
        int order = sdb_value_order(&value, &running->value, false);
        if (first || order == (kind == SDB_AGGREGATE_MIN ? -1 : 1)) store(groups, running, value);
    } else if (kind != SDB_AGGREGATE_COUNT) {
        if (!sdb_value_is_number(&value) && !is_vector(&value))
            sdb_exec_fail(exec, SCN_WRONG_TYPE, call->at, "%s() takes numbers or vectors, not %s",
                          call->function->name, sdb_kind_phrase(&value));
        if (first) running->value = kind == SDB_AGGREGATE_AVG ? sdb_float(0) : sdb_signed(0);
        store(groups, running, sdb_operate(exec, '+', &running->value, &value, call->at));
    }
}

static scn_value result_of(sdb_exec *exec, const sdb_expr *call, const total *running) {
    scn_value count = sdb_unsigned(running->count);
    if (call->function->aggregate == SDB_AGGREGATE_COUNT) return count;
    if (call->function->aggregate != SDB_AGGREGATE_AVG) return running->value;
    return sdb_operate(exec, '/', &running->value, &count, call->at);
}

static void emit(grouping *groups, const group *done, scn_value *results, sdb_sorter *sorter) {
    sdb_exec *exec = groups->exec;
    const sdb_find *find = groups->find;
    size_t slot = 0;
    for (const sdb_output *call = find->aggregates.first; call; call = call->next, slot++)
        results[slot] = result_of(exec, call->expr, &done->totals[slot]);
    if (find->having && !sdb_holds(exec, find->having, done->id, true)) return;
    scn_value *keys = sdb_evaluate_outputs(exec, &find->order, done->id, groups->row);
    memcpy(keys, done->keys.data, done->keys.size * sizeof *keys);
    sdb_evaluate_outputs(exec, &find->columns, done->id, keys + done->keys.size);
    sdb_sorter_add(sorter, done->id, groups->row);
}

void sdb_group_rows(sdb_exec *exec, const sdb_find *find, sdb_stream *stream, sdb_sorter *sorter) {
    grouping groups = {
        exec, find, .row = sdb_exec_allocate(exec, &exec->arena, sorter->width, sizeof(scn_value))};
    scn_value *results =
        sdb_exec_allocate(exec, &exec->arena, find->aggregates.count, sizeof *results);
    for (scn_id id; (id = sdb_stream_next(stream)) && sdb_exec_work(exec, 1);
         sdb_arena_reset(sdb_scratch(exec))) {
        group *own = group_of(&groups, id);
        for (const sdb_output *call = find->aggregates.first; own && call; call = call->next)
            accumulate(&groups, call->expr, id, &own->totals[call->expr->slot]);
    }
    /* Aggregates without `group by` give one row, even of nothing. */
    if (!groups.newest && !find->groups.count) add_group(&groups, SCN_NO_ID, sdb_list(NULL, 0));

    exec->aggregates = results;
    for (const group *done = groups.newest; done && sdb_exec_ok(exec); done = done->next) {
        emit(&groups, done, results, sorter);
        sdb_arena_reset(sdb_scratch(exec));
    }
    sdb_map_free(&groups.by_hash);
    sdb_arena_free(&groups.arena);
}
