#include "query/engine/grouping.h"

#include "query/engine/totals.h"
#include "storage/support/hash.h"

#include <string.h>

enum { MOST_BLOCK_KEYS = 4, RECENT_BITS = 11 };

typedef struct group {
    scn_id id; /* its first entity, which gives whatever is not an aggregate */
    scn_value keys;
    struct group *next;
    sdb_total totals[];
} group;

typedef struct room {
    group *owners[SDB_CHUNK_IDS]; /* of a chunk's ids */
    scn_id ids[SDB_CHUNK_IDS];
    group *recent[1 << RECENT_BITS];
} room;

typedef struct grouping {
    sdb_exec *exec;
    const sdb_find *find;
    sdb_arena arena;
    sdb_map by_hash; /* or by the next free number after it */
    group *newest;
    scn_value *row;
    room *room; /* NULL without `group by` */
} grouping;

static group *add_group(grouping *groups, scn_id id, scn_value keys) {
    size_t size = sizeof(group) + groups->find->aggregates.count * sizeof(sdb_total);
    group *added = sdb_exec_allocate(groups->exec, &groups->arena, 1, size);
    if (!added || !sdb_exec_check_memory(groups->exec, !sdb_value_keep(&keys, &groups->arena)))
        return NULL;
    added->id = id;
    added->keys = keys;
    added->next = groups->newest;
    return groups->newest = added;
}

static group *group_of_row(grouping *groups, scn_id id) {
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

/* ---- A chunk at a time ---- */

static uint64_t hash_of(const sdb_block *block, size_t at) {
    return block->kind == SCN_KIND_STRING ? sdb_hash(block->texts[at].data, block->texts[at].size)
                                          : (uint64_t)block->integers[at];
}

static bool has_value(const sdb_block *block, size_t at, const scn_value *value) {
    if (block->kind != value->kind) return false;
    if (block->kind == SCN_KIND_STRING)
        return sdb_bytes_equal(block->texts[at], (sdb_bytes){value->data, value->size});
    return sdb_block_is_real(block) ? block->reals[at] == value->real
                                    : block->integers[at] == value->integer;
}

/* Groups are mostly few, so a small table of recent ones spares making values of the keys. */
static group *group_in_blocks(grouping *groups, sdb_block *const *keys, size_t count, size_t at,
                              scn_id id) {
    size_t same = 0;
    uint64_t hash = 0;
    for (size_t key = 0; key < count; key++)
        hash = (hash + hash_of(keys[key], at)) * 0x9E3779B97F4A7C15U;
    group **recent = &groups->room->recent[hash >> (64 - RECENT_BITS)];
    while (*recent && same < count &&
           has_value(keys[same], at, (const scn_value *)(*recent)->keys.data + same))
        same++;
    if (same == count) return *recent;
    for (size_t key = 0; key < count; key++) groups->row[key] = sdb_block_value(keys[key], at);
    return *recent = group_of_row(groups, id);
}

/* Leaves in `known` the ids that it found groups for: none, or all that have no null key. */
static bool find_groups_in_blocks(grouping *groups, sdb_chunk *known) {
    sdb_exec *exec = groups->exec;
    const sdb_outputs *outputs = &groups->find->groups;
    sdb_block *keys[MOST_BLOCK_KEYS];
    size_t count = 0;
    bool is_regular = outputs->count <= MOST_BLOCK_KEYS;
    for (const sdb_output *key = outputs->first; key && is_regular; key = key->next)
        is_regular = sdb_block_narrow(exec, key->expr, known);
    for (const sdb_output *key = outputs->first; key && is_regular; key = key->next)
        is_regular = (keys[count++] = sdb_block_evaluate(exec, key->expr, known)) != NULL;
    if (!is_regular) *known = (sdb_chunk){known->number};
    scn_id *ids = groups->room->ids;
    for (size_t at = 0, found = sdb_chunk_ids(known, ids); is_regular && at < found; at++)
        groups->room->owners[ids[at] % SDB_CHUNK_IDS] =
            group_in_blocks(groups, keys, count, at, ids[at]);
    while (count) sdb_block_give_back(exec, keys[--count]);
    return is_regular;
}

static void find_groups(grouping *groups, const sdb_chunk *chunk) {
    sdb_chunk known = *chunk, rest = *chunk;
    bool rest_is_null = find_groups_in_blocks(groups, &known) && groups->find->groups.count == 1;
    sdb_chunk_intersect(&rest, &known, true);
    group *own = NULL;
    scn_id *ids = groups->room->ids;
    for (size_t at = 0, count = sdb_chunk_ids(&rest, ids); at < count; at++) {
        if (!own || !rest_is_null) {
            sdb_evaluate_outputs(groups->exec, &groups->find->groups, ids[at], groups->row);
            own = group_of_row(groups, ids[at]);
            sdb_arena_reset(sdb_scratch(groups->exec));
        }
        groups->room->owners[ids[at] % SDB_CHUNK_IDS] = own;
    }
}

static sdb_total *total_of(grouping *groups, const sdb_expr *call, scn_id id) {
    group *own = groups->room ? groups->room->owners[id % SDB_CHUNK_IDS] : groups->newest;
    return &own->totals[call->slot];
}

static void accumulate(grouping *groups, const sdb_expr *call, const sdb_chunk *chunk) {
    sdb_exec *exec = groups->exec;
    sdb_tally tally = {exec, call, &groups->arena};
    sdb_chunk known = *chunk;
    sdb_block *block = call->first ? sdb_block_of(exec, call->first, chunk, &known) : NULL;
    if (call->first && !block) {
        SDB_EACH_ID(id, chunk) {
            sdb_total_add(&tally, total_of(groups, call, id), sdb_evaluate(exec, call->first, id));
            sdb_arena_reset(sdb_scratch(exec));
        }
        return;
    }
    const scn_id *ids = groups->room ? groups->room->ids : NULL;
    size_t count = ids ? sdb_chunk_ids(&known, groups->room->ids) : sdb_chunk_count(&known);
    for (size_t first = 0, end; first < count; first = end) {
        sdb_total *running = total_of(groups, call, ids ? ids[first] : SCN_NO_ID);
        end = ids ? first + 1 : count;
        if (block) sdb_total_add_block(&tally, running, block, first, end);
        if (!block) running->count += end - first;
    }
    sdb_block_give_back(exec, block);
}

static void add_chunk(grouping *groups, const sdb_chunk *chunk) {
    if (groups->room) {
        find_groups(groups, chunk);
    } else if (!groups->newest) {
        add_group(groups, sdb_chunk_next(chunk, 0), sdb_list(NULL, 0));
    }
    for (const sdb_output *call = groups->find->aggregates.first; call && sdb_exec_ok(groups->exec);
         call = call->next)
        accumulate(groups, call->expr, chunk);
}

/* ---- Rows ---- */

static void emit(grouping *groups, const group *done, scn_value *results, sdb_sorter *sorter) {
    sdb_exec *exec = groups->exec;
    const sdb_find *find = groups->find;
    size_t slot = 0;
    for (const sdb_output *call = find->aggregates.first; call; call = call->next, slot++)
        results[slot] = sdb_total_result(exec, call->expr, &done->totals[slot]);
    if (find->having && !sdb_holds(exec, find->having, done->id, true)) return;
    scn_value *keys = sdb_evaluate_outputs(exec, &find->order, done->id, groups->row);
    memcpy(keys, done->keys.data, done->keys.size * sizeof *keys);
    sdb_evaluate_outputs(exec, &find->columns, done->id, keys + done->keys.size);
    sdb_sorter_add(sorter, done->id, groups->row);
}

void sdb_group_rows(sdb_exec *exec, const sdb_find *find, sdb_plan *plan, sdb_sorter *sorter) {
    grouping groups = {
        exec, find, .row = sdb_exec_allocate(exec, &exec->arena, sorter->width, sizeof(scn_value))};
    scn_value *results =
        sdb_exec_allocate(exec, &exec->arena, find->aggregates.count, sizeof *results);
    if (find->groups.count) groups.room = sdb_exec_allocate(exec, &groups.arena, 1, sizeof(room));
    sdb_chunk chunk;
    for (uint64_t number = 0; sdb_node_next(plan, plan->root, number, &chunk);
         number = chunk.number + 1)
        add_chunk(&groups, &chunk);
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
