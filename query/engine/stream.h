/* A selector's matches, some at a time: what cursors and `find` both read. */
#ifndef SDB_STREAM_H
#define SDB_STREAM_H

#include "query/engine/plan.h"
#include "query/engine/tree_order.h"

typedef enum sdb_stream_mode {
    SDB_STREAM_BY_ID,
    SDB_STREAM_EXPLORING, /* down the tree, testing only the chunks that it meets */
    SDB_STREAM_BY_TREE,   /* down the tree, with all matches known */
    SDB_STREAM_LISTED
} sdb_stream_mode;

typedef struct sdb_stream {
    sdb_plan plan;
    sdb_stream_mode mode;
    uint64_t given, limit;
    uint64_t next_chunk, steps_left;
    size_t listed; /* of the ids that an index gave */
    sdb_idset matches, tested_chunks;
    sdb_tree_order order;
    sdb_ids list;
    scn_id *buffer;

    const scn_id *ids; /* at hand, and not yet taken */
    size_t count;
} sdb_stream;

/* A stream in tree order ends after `limit` matches. Close it also when this fails; a zeroed one
 * may be closed too. It must stay where it is. */
bool sdb_stream_open(sdb_stream *stream, sdb_exec *exec, const sdb_selector *selector,
                     const sdb_plan_options *options, bool tree_order, uint64_t limit);
void sdb_stream_close(sdb_stream *stream);

/* Lists all that is left, so that the transaction may write while the stream is read. */
void sdb_stream_freeze(sdb_stream *stream);

/* Makes the stream give these ids instead, which it takes over. */
void sdb_stream_replace(sdb_stream *stream, sdb_ids ids);

/* Puts some ids at hand, if none is. False at the end. */
bool sdb_stream_fill(sdb_stream *stream);

static inline void sdb_stream_take(sdb_stream *stream, size_t count) {
    stream->ids += count;
    stream->count -= count;
}

/* SCN_NO_ID at the end. */
static inline scn_id sdb_stream_next(sdb_stream *stream) {
    if (!sdb_stream_fill(stream)) return SCN_NO_ID;
    sdb_stream_take(stream, 1);
    return stream->ids[-1];
}

#endif
