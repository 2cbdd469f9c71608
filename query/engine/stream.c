#include "query/engine/stream.h"

#include <string.h>

enum {
    FEW_CHUNKS = 4,
    /* Steps down the tree that cost a small part of testing one chunk. */
    STEPS_FOR_BITMAPS = 4,
    STEPS_FOR_TESTS = 256,
    FIRST_BATCH = 64,
    FEW_IN_A_CHUNK = 16 /* so few are quicker to test one by one */
};

/* The list that the plan starts from, if its ids are spread thinly over the chunks. */
static const sdb_plan_node *thin_list(const sdb_plan_node *root) {
    const sdb_plan_node *source = root->kind == SDB_NODE_ALL ? root->first : root;
    bool is_thin =
        source->kind == SDB_NODE_LIST && source->list_count <= source->chunks * FEW_IN_A_CHUNK;
    return is_thin ? source : NULL;
}

static void find_all_matches(sdb_stream *stream) {
    sdb_plan *plan = &stream->plan;
    stream->mode = SDB_STREAM_BY_TREE;
    sdb_tree_order_end(&stream->order);
    sdb_node_collect(plan, plan->root, &stream->matches);
    sdb_tree_order_begin(&stream->order, plan->exec, &stream->matches, stream->limit);
    for (uint64_t skipped = 0; skipped < stream->given; skipped++)
        sdb_tree_order_next(&stream->order);
}

bool sdb_stream_open(sdb_stream *stream, sdb_exec *exec, const sdb_selector *selector,
                     const sdb_plan_options *options, bool tree_order, uint64_t limit) {
    *stream = (sdb_stream){.limit = limit};
    if (!sdb_exec_ok(exec) || !sdb_plan_make(&stream->plan, exec, selector, options) || !tree_order)
        return sdb_exec_ok(exec);

    /* A reader often wants only the first few, and those may lie early in the tree. */
    const sdb_plan_node *root = stream->plan.root;
    stream->mode = SDB_STREAM_EXPLORING;
    if (root->chunks > FEW_CHUNKS && !thin_list(root))
        stream->steps_left =
            root->chunks * (root->cost == SDB_COST_BITMAP ? STEPS_FOR_BITMAPS : STEPS_FOR_TESTS);
    sdb_tree_order_begin(&stream->order, exec, NULL, UINT64_MAX);
    return true;
}

void sdb_stream_close(sdb_stream *stream) {
    sdb_tree_order_end(&stream->order);
    sdb_plan_free(&stream->plan);
    sdb_idset_free(&stream->matches);
    sdb_idset_free(&stream->tested_chunks);
    sdb_ids_free(&stream->list);
    sdb_free(stream->buffer);
    stream->buffer = NULL;
}

static bool test_chunk_of(sdb_stream *stream, scn_id id) {
    sdb_chunk chunk = {.number = id / SDB_CHUNK_IDS};
    memset(chunk.words, 0xFF, sizeof chunk.words);
    if (sdb_node_filter(&stream->plan, stream->plan.root, &chunk))
        sdb_idset_add_chunk(&stream->matches, &chunk);
    return sdb_exec_check_memory(stream->plan.exec, stream->matches.failed);
}

static scn_id next_in_tree(sdb_stream *stream) {
    for (; stream->mode == SDB_STREAM_EXPLORING && stream->steps_left; stream->steps_left--) {
        scn_id id = sdb_tree_order_next(&stream->order);
        if (!id) return SCN_NO_ID;
        if (sdb_idset_add(&stream->tested_chunks, id / SDB_CHUNK_IDS)) test_chunk_of(stream, id);
        if (!sdb_exec_check_memory(stream->plan.exec, stream->tested_chunks.failed))
            return SCN_NO_ID;
        if (sdb_idset_has(&stream->matches, id)) return id;
    }
    if (stream->mode == SDB_STREAM_EXPLORING) find_all_matches(stream);
    return sdb_tree_order_next(&stream->order);
}

/* Batches start small and grow, so that a reader who stops early has paid little. */
static size_t read_in_tree_order(sdb_stream *stream) {
    size_t count = 0;
    uint64_t wanted =
        stream->given < SDB_CHUNK_IDS - FIRST_BATCH ? stream->given + FIRST_BATCH : SDB_CHUNK_IDS;
    for (; count < wanted && stream->given < stream->limit; count++, stream->given++) {
        stream->buffer[count] = next_in_tree(stream);
        if (!stream->buffer[count]) break;
    }
    return count;
}

static size_t read_from_list(sdb_stream *stream, const sdb_plan_node *list) {
    size_t count = 0;
    while (count < SDB_CHUNK_IDS && stream->listed < list->list_count) {
        scn_id id = list->list[stream->listed++];
        sdb_plan_node *test = list->next;
        while (test && sdb_node_admits(&stream->plan, test, id)) test = test->next;
        if (!test) stream->buffer[count++] = id;
    }
    return count;
}

static size_t read_in_id_order(sdb_stream *stream) {
    const sdb_plan_node *list = thin_list(stream->plan.root);
    if (list) return read_from_list(stream, list);
    sdb_chunk chunk;
    if (!sdb_node_next(&stream->plan, stream->plan.root, stream->next_chunk, &chunk)) return 0;
    stream->next_chunk = chunk.number + 1;
    return sdb_chunk_ids(&chunk, stream->buffer);
}

/* A lookup that finds little should not pay for a large buffer. */
static size_t most_at_hand(const sdb_stream *stream) {
    const sdb_plan_node *list = thin_list(stream->plan.root);
    return list && list->list_count < SDB_CHUNK_IDS ? list->list_count + 1 : SDB_CHUNK_IDS;
}

bool sdb_stream_fill(sdb_stream *stream) {
    if (!stream->count && stream->mode != SDB_STREAM_LISTED && sdb_exec_ok(stream->plan.exec)) {
        if (!stream->buffer) stream->buffer = sdb_malloc(most_at_hand(stream) * sizeof(scn_id));
        if (!sdb_exec_check_memory(stream->plan.exec, !stream->buffer)) return false;
        stream->ids = stream->buffer;
        stream->count = stream->mode == SDB_STREAM_BY_ID ? read_in_id_order(stream)
                                                         : read_in_tree_order(stream);
        if (!stream->count) stream->mode = SDB_STREAM_LISTED;
    }
    return stream->count && sdb_exec_ok(stream->plan.exec);
}

void sdb_stream_replace(sdb_stream *stream, sdb_ids ids) {
    sdb_stream_close(stream);
    stream->mode = SDB_STREAM_LISTED;
    stream->list = ids;
    stream->ids = ids.items;
    stream->count = ids.count;
    sdb_exec_check_memory(stream->plan.exec, ids.failed);
}

void sdb_stream_freeze(sdb_stream *stream) {
    sdb_ids rest = {0};
    for (; sdb_stream_fill(stream); sdb_stream_take(stream, stream->count)) {
        scn_id *room = sdb_ids_extend(&rest, stream->count);
        if (!room) break;
        memcpy(room, stream->ids, stream->count * sizeof *room);
    }
    sdb_stream_replace(stream, rest);
}
