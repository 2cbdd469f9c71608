/* The executor: runs a plan a chunk and a word at a time. */
#include "query/engine/plan.h"

#include "query/engine/block.h"

#include <string.h>

static const uint64_t NO_CHUNK = UINT64_MAX;

/* What a chunk of one bitmap costs, in entities tested. */
enum { BITMAP_WORK = 16 };

enum { FEWEST_FOR_A_BLOCK = 8 };

static bool has_any(const sdb_chunk *chunk) {
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        if (chunk->words[word]) return true;
    }
    return false;
}

static bool clear(sdb_chunk *chunk) {
    memset(chunk->words, 0, sizeof chunk->words);
    return false;
}

/* ---- Filtering ---- */

static bool is_in_gap(const sdb_plan_node *node, uint64_t number) {
    return number >= node->gap_start && number < node->gap_end;
}

/* Reads the set's first chunk from `number` on, returns its number, and remembers the gap. */
static uint64_t read_stored(sdb_plan *plan, sdb_plan_node *node, uint64_t number, sdb_chunk *out) {
    bool found = sdb_bitmap_seek(&plan->exec->txn->store, node->set, number, out);
    node->gap_start = number;
    return node->gap_end = found ? out->number : NO_CHUNK;
}

/* The position of the list's first id from `id` on. */
static size_t position_in_list(const sdb_plan_node *node, scn_id id) {
    size_t low = 0;
    for (size_t high = node->list_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (node->list[middle] < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_set(const sdb_plan_node *node) { return node->kind <= SDB_NODE_LIST; }

/* A set's first chunk from `number` on, which may be empty; or NULL. It may lie in `room`. */
static const sdb_chunk *read_set(sdb_plan *plan, sdb_plan_node *node, uint64_t number,
                                 sdb_chunk *room) {
    if (node->kind == SDB_NODE_IDS) return sdb_idset_seek(node->ids, number);
    if (node->kind == SDB_NODE_STORED)
        return read_stored(plan, node, number, room) != NO_CHUNK ? room : NULL;
    size_t at = position_in_list(node, number * SDB_CHUNK_IDS);
    if (at == node->list_count) return NULL;
    *room = (sdb_chunk){node->list[at] / SDB_CHUNK_IDS};
    for (; at < node->list_count && node->list[at] / SDB_CHUNK_IDS == room->number; at++)
        room->words[node->list[at] % SDB_CHUNK_IDS / 64] |= sdb_bit(node->list[at]);
    return room;
}

static bool filter_set(sdb_plan *plan, sdb_plan_node *node, sdb_chunk *chunk) {
    sdb_chunk room;
    const sdb_chunk *members =
        is_in_gap(node, chunk->number) ? NULL : read_set(plan, node, chunk->number, &room);
    if (members && members->number == chunk->number)
        return sdb_chunk_intersect(chunk, members, node->negated);
    return node->negated || clear(chunk);
}

static bool passes(sdb_plan *plan, sdb_plan_node *node, scn_id id) {
    if (!sdb_exec_work(plan->exec, 1)) return false;
    if (node->kind == SDB_NODE_NAME) return sdb_step_names(plan->exec, node->step, id);
    if (node->kind == SDB_NODE_PATH) return sdb_path_leads_to(plan, node->path, id);
    return sdb_holds(plan->exec, node->expr, id, node->wanted);
}

static bool filter_each(sdb_plan *plan, sdb_plan_node *node, sdb_chunk *chunk) {
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        for (uint64_t bits = chunk->words[word]; bits; bits &= bits - 1) {
            scn_id id = sdb_chunk_word_id(chunk, word) + sdb_lowest_bit(bits);
            if (!passes(plan, node, id)) chunk->words[word] &= ~sdb_bit(id);
        }
    }
    return has_any(chunk);
}

static bool filter_field(sdb_plan *plan, sdb_plan_node *node, sdb_chunk *chunk) {
    sdb_range_filter(plan->exec, node->range, chunk);
    return has_any(chunk);
}

static bool filter_test(sdb_plan *plan, sdb_plan_node *node, sdb_chunk *chunk) {
    return sdb_chunk_count(chunk) >= FEWEST_FOR_A_BLOCK &&
                   sdb_block_filter(plan->exec, node->expr, node->wanted, chunk)
               ? has_any(chunk)
               : filter_each(plan, node, chunk);
}

static bool filter_name(sdb_plan *plan, sdb_plan_node *node, sdb_chunk *chunk) {
    const char *name = sdb_exec_word(plan->exec, &node->step->name);
    sdb_text_filter(plan->exec, SDB_NAMES_COLUMN, (sdb_bytes){name, strlen(name)}, node->step->wild,
                    chunk);
    return has_any(chunk);
}

static bool filter_by_each(sdb_plan *plan, sdb_plan_node *first, sdb_chunk *chunk) {
    for (sdb_plan_node *node = first; node; node = node->next) {
        if (!sdb_node_filter(plan, node, chunk)) return false;
    }
    return true;
}

static bool filter_all(sdb_plan *plan, sdb_plan_node *node, sdb_chunk *chunk) {
    return filter_by_each(plan, node->first, chunk);
}

/* Each child is asked only about the ids whose fate it can change. */
static bool filter_fold(sdb_plan *plan, sdb_plan_node *node, sdb_chunk *chunk) {
    sdb_chunk *offered = sdb_chunk_borrow(plan->exec), *asked = sdb_chunk_borrow(plan->exec);
    if (offered) *offered = *chunk;
    clear(chunk);
    for (sdb_plan_node *child = offered && asked ? node->first : NULL; child; child = child->next) {
        if (child->join == SDB_UNION && child->kind == SDB_NODE_STORED && !child->negated &&
            is_in_gap(child, chunk->number))
            continue;
        *asked = child->join == SDB_UNION ? *offered : *chunk;
        if (child->join == SDB_UNION ? sdb_chunk_intersect(asked, chunk, true) : has_any(asked))
            sdb_node_filter(plan, child, asked);
        if (child->join != SDB_UNION) {
            sdb_chunk_intersect(chunk, asked, child->join == SDB_EXCEPT);
            continue;
        }
        for (size_t word = 0; word < SDB_CHUNK_WORDS; word++)
            chunk->words[word] |= asked->words[word];
    }
    sdb_chunk_give_back(plan->exec, asked);
    sdb_chunk_give_back(plan->exec, offered);
    return has_any(chunk);
}

/* The chunk is not empty. */
bool sdb_node_filter(sdb_plan *plan, sdb_plan_node *node, sdb_chunk *chunk) {
    static bool (*const filters[])(sdb_plan *, sdb_plan_node *, sdb_chunk *) = {
        [SDB_NODE_STORED] = filter_set, [SDB_NODE_IDS] = filter_set,
        [SDB_NODE_LIST] = filter_set,   [SDB_NODE_FIELD] = filter_field,
        [SDB_NODE_NAME] = filter_name,  [SDB_NODE_PATH] = filter_each,
        [SDB_NODE_TEST] = filter_test,  [SDB_NODE_ALL] = filter_all,
        [SDB_NODE_FOLD] = filter_fold};
    if (!sdb_exec_work(plan->exec, BITMAP_WORK)) return clear(chunk);
    if (!node->negated || is_set(node)) return filters[node->kind](plan, node, chunk);

    sdb_chunk *excluded = sdb_chunk_borrow(plan->exec);
    if (!excluded) return clear(chunk);
    *excluded = *chunk;
    filters[node->kind](plan, node, excluded);
    bool any = sdb_chunk_intersect(chunk, excluded, true);
    sdb_chunk_give_back(plan->exec, excluded);
    return any;
}

static bool is_member(sdb_plan *plan, const sdb_plan_node *set, scn_id id) {
    if (set->kind == SDB_NODE_IDS) return sdb_idset_has(set->ids, id);
    if (set->kind == SDB_NODE_STORED)
        return !is_in_gap(set, id / SDB_CHUNK_IDS) &&
               sdb_bitmap_has(&plan->exec->txn->store, set->set, id);
    size_t at = position_in_list(set, id);
    return at < set->list_count && set->list[at] == id;
}

bool sdb_node_admits(sdb_plan *plan, sdb_plan_node *node, scn_id id) {
    if (is_set(node)) return is_member(plan, node, id) != node->negated;
    if (node->kind < SDB_NODE_ALL) return passes(plan, node, id) != node->negated;
    bool admits = node->kind == SDB_NODE_ALL;
    for (sdb_plan_node *child = node->first; child; child = child->next) {
        bool adds = node->kind == SDB_NODE_FOLD && child->join == SDB_UNION;
        bool drops = node->kind == SDB_NODE_FOLD && child->join == SDB_EXCEPT;
        if (admits != adds) admits = sdb_node_admits(plan, child, id) != drops;
    }
    return admits != node->negated;
}

/* ---- Listing ---- */

/* The first chunk from `number` on that may hold a match. `scratch` is overwritten. */
static uint64_t seek(sdb_plan *plan, sdb_plan_node *source, uint64_t number, sdb_chunk *scratch) {
    if (source->kind == SDB_NODE_ALL) return seek(plan, source->first, number, scratch);
    if (is_in_gap(source, number)) return source->gap_end;
    if (is_set(source)) {
        const sdb_chunk *next = read_set(plan, source, number, scratch);
        return next ? next->number : NO_CHUNK;
    }
    uint64_t first = NO_CHUNK;
    for (sdb_plan_node *child = source->first; child && first > number; child = child->next) {
        uint64_t next = child->join == SDB_UNION ? seek(plan, child, number, scratch) : NO_CHUNK;
        if (next < first) first = next;
    }
    return first;
}

bool sdb_node_next(sdb_plan *plan, sdb_plan_node *source, uint64_t number, sdb_chunk *out) {
    for (; sdb_exec_work(plan->exec, BITMAP_WORK); number = out->number + 1) {
        if (is_set(source)) {
            const sdb_chunk *next = read_set(plan, source, number, out);
            if (!next) return false;
            if (next != out) *out = *next;
            if (has_any(out)) break;
            continue;
        }
        if (source->kind == SDB_NODE_ALL) {
            if (!sdb_node_next(plan, source->first, number, out)) return false;
            if (filter_by_each(plan, source->first->next, out)) break;
            continue;
        }
        out->number = seek(plan, source, number, out);
        if (out->number == NO_CHUNK) return false;
        memset(out->words, 0xFF, sizeof out->words);
        if (sdb_node_filter(plan, source, out)) break;
    }
    return sdb_exec_ok(plan->exec);
}

void sdb_node_collect(sdb_plan *plan, sdb_plan_node *source, sdb_idset *out) {
    sdb_chunk *chunk = sdb_chunk_borrow(plan->exec);
    for (uint64_t number = 0; chunk && sdb_node_next(plan, source, number, chunk);
         number = chunk->number + 1)
        sdb_idset_add_chunk(out, chunk);
    sdb_chunk_give_back(plan->exec, chunk);
    sdb_exec_check_memory(plan->exec, out->failed);
}

static void collect_among(sdb_plan *plan, const sdb_idset *candidates, sdb_idset *out) {
    sdb_chunk *chunk = sdb_chunk_borrow(plan->exec);
    for (size_t at = 0; chunk && at < candidates->chunk_count; at++) {
        *chunk = *candidates->chunks[at];
        if (has_any(chunk) && sdb_node_filter(plan, plan->root, chunk))
            sdb_idset_add_chunk(out, chunk);
    }
    sdb_chunk_give_back(plan->exec, chunk);
    sdb_exec_check_memory(plan->exec, out->failed);
}

void sdb_collect(sdb_exec *exec, const sdb_selector *selector, const sdb_plan_options *options,
                 sdb_idset *out) {
    /* Not on the stack, since conditions nest. */
    sdb_plan *plan = sdb_malloc(sizeof *plan);
    if (!plan) {
        sdb_exec_no_memory(exec);
        return;
    }
    if (sdb_plan_make(plan, exec, selector, options)) {
        if (options->candidates) collect_among(plan, options->candidates, out);
        if (!options->candidates) sdb_node_collect(plan, plan->root, out);
    }
    sdb_plan_free(plan);
    sdb_free(plan);
}
