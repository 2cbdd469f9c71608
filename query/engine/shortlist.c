#include "query/engine/shortlist.h"

#include "query/engine/addresses.h"
#include "query/engine/block.h"
#include "query/engine/functions.h"
#include "storage/support/lowest.h"

#include <string.h>

/* Asking about so many single entities costs about what scanning a chunk does. */
enum { ASKED_FOR_A_CHUNK = 64 };

/* ---- Ranks. The top two bits give the sort of value, and an odd rank has lost some of it. ---- */

static const uint64_t NUMBERS = (uint64_t)1 << 62, STRINGS = (uint64_t)2 << 62;

static inline uint64_t rank_of_real(double real) {
    static const sdb_number_coding doubles = {8, (uint64_t)1 << 63, INT64_MAX};
    uint64_t bits;
    real += 0.0; /* which leaves one zero */
    memcpy(&bits, &real, sizeof bits);
    uint64_t key = isnan(real) ? UINT64_MAX : sdb_number_key(&doubles, bits);
    /* A negative number's spare bits are ones. */
    key += !(key >> 63);
    bool may_be_rounded = !(fabs(real) < 0x1p53);
    return NUMBERS | key >> 2 | (key % 4 != 0) | may_be_rounded;
}

static uint64_t rank_of(const scn_value *value) {
    if (sdb_value_is_null(value)) return 0;
    if (sdb_value_is_number(value)) return rank_of_real(sdb_real_of(value));
    if (value->kind != SCN_KIND_STRING) return UINT64_MAX;
    uint64_t start = 0;
    if (value->size) memcpy(&start, value->data, value->size < 8 ? value->size : 8);
    return STRINGS | sdb_swap_bytes(start) >> 2 | 1;
}

bool sdb_rank_is_exact(const sdb_shortlist *list, uint64_t rank) {
    return list->is_exact || rank % 2 == list->descends;
}

/* ---- By scanning ---- */

typedef struct contest {
    sdb_exec *exec;
    sdb_pair_list *entries;
    sdb_lowest best;
    uint64_t flip, bar;
    double beaten;  /* a number that lost, negated for a descent; those beyond it need no rank */
    size_t crowded; /* at so many entries, those that have been beaten since go */
} contest;

static void drop_beaten(contest *run) {
    size_t kept = 0;
    for (size_t at = 0; at < run->entries->count; at++) {
        sdb_pair entry = run->entries->items[at];
        if (entry.key <= run->bar) run->entries->items[kept++] = entry;
    }
    run->entries->count = kept;
    run->crowded = 2 * kept + SDB_CHUNK_IDS;
}

static void enter(contest *run, uint64_t rank, scn_id id) {
    if (rank > run->bar) return;
    sdb_array_push(run->entries, (sdb_pair){rank, id});
    sdb_lowest_offer(&run->best, rank);
    run->bar = sdb_lowest_bar(&run->best);
}

static void enter_block(contest *run, sdb_block *block, const sdb_chunk *chunk) {
    sdb_block *ids = sdb_block_borrow(run->exec);
    if (!ids) return;
    sdb_chunk_ids(chunk, (scn_id *)ids->integers);
    bool is_text = block->kind == SCN_KIND_STRING;
    if (!is_text) sdb_block_make_real(block);
    double sign = run->flip ? -1 : 1, beaten = run->beaten;
    for (size_t at = 0, count = block->count; at < count; at++) {
        if (!is_text && sign * block->reals[at] >= beaten) continue;
        scn_value value = sdb_block_value(block, at);
        uint64_t rank = rank_of(&value) ^ run->flip;
        if (rank > run->bar && !is_text && !isnan(value.real)) beaten = sign * value.real;
        enter(run, rank, (scn_id)ids->integers[at]);
    }
    run->beaten = beaten;
    sdb_block_give_back(run->exec, ids);
}

static void enter_chunk(contest *run, const sdb_expr *key, sdb_chunk *chunk) {
    sdb_exec *exec = run->exec;
    sdb_chunk known;
    sdb_block *block = sdb_block_of(exec, key, chunk, &known);
    if (block) enter_block(run, block, &known);
    sdb_block_give_back(exec, block);
    if (block && (run->flip > run->bar || !sdb_chunk_intersect(chunk, &known, true))) return;
    SDB_EACH_ID(id, chunk) {
        scn_value value = block ? sdb_null() : sdb_evaluate(exec, key, id);
        enter(run, rank_of(&value) ^ run->flip, id);
        if (!block) sdb_arena_reset(sdb_scratch(exec));
    }
}

static void scan(sdb_plan *plan, const sdb_output *key, size_t wanted, sdb_shortlist *out) {
    contest run = {
        plan->exec, &out->entries, {wanted}, key->descending ? UINT64_MAX : 0, UINT64_MAX, NAN};
    sdb_chunk chunk;
    for (uint64_t number = 0; sdb_node_next(plan, plan->root, number, &chunk);
         number = chunk.number + 1) {
        enter_chunk(&run, key->expr, &chunk);
        if (out->entries.count > run.crowded) drop_beaten(&run);
    }
    drop_beaten(&run);
    sdb_exec_check_memory(plan->exec, run.best.heap.failed);
    sdb_ids_free(&run.best.heap);
}

/* ---- From an index ---- */

static bool requires(const sdb_plan_node *node, const sdb_type *type) {
    if (node->negated) return false;
    if (node->kind == SDB_NODE_STORED) return node->set == sdb_component_set(type->number);
    const sdb_plan_node *child = node->kind == SDB_NODE_ALL ? node->first : NULL;
    while (child && !requires(child, type)) child = child->next;
    return child || (node->kind == SDB_NODE_LIST && node->index->path.type == type);
}

/* An index has no nulls, which come first in ascending order. */
static bool is_in_order(const sdb_plan *plan, const sdb_index_path *path, bool descends) {
    return !path->is_many && path->leaf->kind != SCN_ENUM && !sdb_is_text(path->leaf->kind) &&
           (descends || (!path->may_be_null && requires(plan->root, path->type)));
}

typedef struct entry_reader {
    sdb_pairs entries;
    uint64_t first; /* the position of the span */
    sdb_pair_span span;
} entry_reader;

/* NULL if the index is damaged. */
static const sdb_pair *entry_at(entry_reader *reader, uint64_t position) {
    enum { LOOK_BACK = 32 };
    while (position - reader->first >= reader->span.count) {
        if (position < reader->first) {
            reader->first = position > LOOK_BACK ? position - LOOK_BACK : 0;
        } else {
            reader->first += reader->span.count;
        }
        reader->span = sdb_pairs_at(reader->entries, reader->first);
        if (!reader->span.count) return NULL;
    }
    return &reader->span.pairs[position - reader->first];
}

static bool read_index(sdb_plan *plan, size_t wanted, uint64_t most, sdb_shortlist *out) {
    sdb_pair_list *found = &out->entries;
    entry_reader reader = {sdb_index_entries(plan->exec->txn, out->index)};
    uint64_t count = sdb_pairs_count(reader.entries), flip = out->descends ? UINT64_MAX : 0;
    reader.first = out->descends ? count : 0;
    for (uint64_t done = 0; done < count; done++) {
        const sdb_pair *entry = entry_at(&reader, out->descends ? count - 1 - done : done);
        if (!entry || done > most || !sdb_exec_ok(plan->exec)) return false;
        sdb_pair ranked = {entry->key ^ flip, entry->value};
        if (found->count >= wanted && ranked.key != sdb_array_last(found)->key) break;
        if (sdb_node_admits(plan, plan->root, ranked.value)) sdb_array_push(found, ranked);
    }
    return found->count >= wanted || !out->descends;
}

/* Asks for ever more of the nearest entities, until enough of them match. */
static bool read_nearest(sdb_plan *plan, const sdb_output *key, const double center[3],
                         size_t wanted, uint64_t most, sdb_pair_list *out) {
    enum { GROWTH = 8 };
    sdb_exec *exec = plan->exec;
    sdb_point_list points = {0};
    for (size_t asked = wanted; out->count < wanted && asked <= most; asked *= GROWTH) {
        out->count = points.count = 0;
        if (!sdb_exec_check(exec, sdb_spatial_nearest(exec->txn, center, asked, &points),
                            key->expr->at))
            break;
        for (size_t at = 0; at < points.count; at++) {
            double distance = sdb_distance(points.items[at].position, center);
            sdb_pair ranked = {sdb_distance_bits(distance), points.items[at].id};
            if (sdb_node_admits(plan, plan->root, ranked.value)) sdb_array_push(out, ranked);
        }
        if (points.count < asked) break;
    }
    sdb_array_free(&points);
    return out->count >= wanted;
}

static bool is_finite(const double point[3]) { return isfinite(point[0] + point[1] + point[2]); }

/* Ties come in no order. */
static void finish(sdb_exec *exec, sdb_shortlist *list) {
    if (!sdb_exec_check_memory(exec, list->entries.failed)) list->entries.count = 0;
    if (!list->index) sdb_array_sort(&list->entries, sdb_pair_order);
}

bool sdb_shortlist_look_up(sdb_plan *plan, const sdb_output *key, size_t wanted,
                           sdb_shortlist *out) {
    sdb_exec *exec = plan->exec;
    const sdb_expr *expr = key->expr->kind == SDB_EXPR_ALIAS ? key->expr->first : key->expr;
    uint64_t most = plan->root->chunks * ASKED_FOR_A_CHUNK;
    double center[3];
    *out = (sdb_shortlist){.is_exact = true, .descends = key->descending};
    out->index = sdb_index_for(exec, expr, &plan->arena);
    if (out->index && is_in_order(plan, &out->index->path, key->descending) &&
        read_index(plan, wanted, most, out)) {
        finish(exec, out);
        return true;
    }
    out->index = NULL;
    out->is_spatial = !key->descending && sdb_center_of(exec, expr, center) && is_finite(center) &&
                      sdb_spatial_index_pays(plan) &&
                      read_nearest(plan, key, center, wanted, most, &out->entries);
    if (!out->is_spatial) out->entries.count = 0;
    finish(exec, out);
    return out->is_spatial;
}

void sdb_shortlist_make(sdb_plan *plan, const sdb_output *key, size_t wanted, sdb_shortlist *out) {
    if (sdb_shortlist_look_up(plan, key, wanted, out)) return;
    out->is_exact = false;
    scan(plan, key, wanted, out);
    finish(plan->exec, out);
}
