#include "storage/blobs.h"

#include <string.h>

enum { RUN_WORDS = SDB_BLOB_RUN / 64 };

typedef struct blob_run {
    uint64_t large[RUN_WORDS];   /* the slots whose value has its own record */
    uint16_t ends[SDB_BLOB_RUN]; /* where each slot's value ends in the heap */
    uint8_t heap[];
} blob_run;

typedef struct large_blob {
    uint64_t size;
    uint8_t bytes[];
} large_blob;

static sdb_key run_key(uint64_t column, uint64_t id) {
    return sdb_key_make(SDB_TABLE_BLOBS, column, id / SDB_BLOB_RUN);
}

static sdb_key large_key(uint64_t column, uint64_t id) {
    return sdb_key_make(SDB_TABLE_LARGE_BLOB, column, id);
}

static size_t heap_size(const blob_run *run) { return run ? run->ends[SDB_BLOB_RUN - 1] : 0; }
static size_t start_of(const blob_run *run, size_t slot) { return slot ? run->ends[slot - 1] : 0; }
static size_t run_size(size_t heap) { return sdb_padded(sizeof(blob_run) + heap); }

static bool is_large(const blob_run *run, uint64_t id) {
    return run && (run->large[id % SDB_BLOB_RUN / 64] & sdb_bit(id));
}

static const blob_run *read_run(sdb_store *store, uint64_t column, uint64_t id) {
    sdb_bytes record = sdb_store_get(store, run_key(column, id));
    if (record.size >= sizeof(blob_run) && record.size == run_size(heap_size(record.data)))
        return record.data;
    if (record.size) sdb_store_malformed(store, run_key(column, id));
    return NULL;
}

static sdb_bytes read_large(sdb_store *store, uint64_t column, uint64_t id) {
    sdb_bytes record = sdb_store_get(store, large_key(column, id));
    const large_blob *blob = record.data;
    if (record.size && blob->size > SDB_MAX_SMALL_BLOB && blob->size < record.size &&
        record.size == sdb_padded(sizeof *blob + blob->size))
        return (sdb_bytes){blob->bytes, blob->size};
    sdb_store_malformed(store, large_key(column, id));
    return (sdb_bytes){0};
}

sdb_bytes sdb_blobs_get(sdb_store *store, uint64_t column, uint64_t id) {
    const blob_run *run = read_run(store, column, id);
    if (!run) return (sdb_bytes){0};
    if (is_large(run, id)) return read_large(store, column, id);
    size_t start = start_of(run, id % SDB_BLOB_RUN), end = run->ends[id % SDB_BLOB_RUN];
    if (end - start <= SDB_MAX_SMALL_BLOB && start <= end && end <= heap_size(run))
        return (sdb_bytes){run->heap + start, end - start};
    sdb_store_malformed(store, run_key(column, id));
    return (sdb_bytes){0};
}

sdb_bytes sdb_blobs_get_items(sdb_store *store, uint64_t column, uint64_t id, size_t unit,
                              size_t alignment) {
    sdb_bytes value = sdb_blobs_get(store, column, id);
    if (!value.size || (value.size % unit == 0 && ((uintptr_t)value.data & (alignment - 1)) == 0))
        return value;
    sdb_store_malformed(store, run_key(column, id));
    return (sdb_bytes){0};
}

const char *sdb_blobs_get_text(sdb_store *store, uint64_t column, uint64_t id, size_t *out_length) {
    sdb_bytes value = sdb_blobs_get(store, column, id);
    if (value.size && ((const char *)value.data)[value.size - 1]) {
        sdb_store_malformed(store, run_key(column, id));
        value.size = 0;
    }
    if (out_length) *out_length = value.size ? value.size - 1 : 0;
    return value.size ? value.data : "";
}

/* Splices the `size` bytes that follow a record's header, and keeps its padding zero. */
static void *splice_record(sdb_store *store, sdb_key key, size_t header, size_t size, size_t offset,
                           size_t removed, sdb_bytes inserted) {
    size_t new_size = size - removed + inserted.size;
    uint8_t *record =
        sdb_store_edit(store, key, sdb_padded(header + (new_size > size ? new_size : size)));
    if (!record) return NULL;
    uint8_t *place = record + header + offset;
    memmove(place + inserted.size, place + removed, size - offset - removed);
    if (inserted.size) memcpy(place, inserted.data, inserted.size);
    if (new_size >= size) return record;
    memset(record + header + new_size, 0, size - new_size);
    return sdb_store_edit(store, key, sdb_padded(header + new_size));
}

static void splice_large(sdb_store *store, uint64_t column, uint64_t id, size_t size, size_t offset,
                         size_t removed, sdb_bytes inserted) {
    large_blob *blob =
        splice_record(store, large_key(column, id), sizeof *blob, size, offset, removed, inserted);
    if (blob) blob->size = size - removed + inserted.size;
}

/* Also sets whether the slot's value is a large one. */
static void splice_small(sdb_store *store, uint64_t column, uint64_t id, size_t offset,
                         size_t removed, sdb_bytes inserted, bool large) {
    size_t slot = id % SDB_BLOB_RUN;
    const blob_run *old = read_run(store, column, id);
    size_t start = old ? start_of(old, slot) : 0;
    if (start + offset + removed > heap_size(old) ||
        heap_size(old) - removed + inserted.size > UINT16_MAX) {
        sdb_store_malformed(store, run_key(column, id));
        return;
    }
    blob_run *run = splice_record(store, run_key(column, id), sizeof *run, heap_size(old),
                                  start + offset, removed, inserted);
    if (!run) return;
    uint16_t growth = (uint16_t)(inserted.size - removed);
    for (size_t at = slot; at < SDB_BLOB_RUN; at++) run->ends[at] += growth;
    run->large[slot / 64] = (run->large[slot / 64] & ~sdb_bit(id)) | (large ? sdb_bit(id) : 0);
    if (!heap_size(run) && !run->large[0] && !run->large[1])
        sdb_store_delete(store, run_key(column, id));
}

void sdb_blobs_splice(sdb_store *store, uint64_t column, uint64_t id, size_t offset, size_t removed,
                      sdb_bytes inserted) {
    sdb_bytes old = sdb_blobs_get(store, column, id);
    if (offset + removed > old.size) sdb_store_malformed(store, run_key(column, id));
    if (sdb_store_failed(store) || (!removed && !inserted.size)) return;
    size_t new_size = old.size - removed + inserted.size;
    bool was_large = old.size > SDB_MAX_SMALL_BLOB, large = new_size > SDB_MAX_SMALL_BLOB;
    if (!was_large && !large) {
        splice_small(store, column, id, offset, removed, inserted, false);
        return;
    }
    if (!was_large) {
        splice_large(store, column, id, 0, 0, 0, old);
        splice_small(store, column, id, 0, old.size, (sdb_bytes){0}, true);
    }
    splice_large(store, column, id, old.size, offset, removed, inserted);
    if (!large) {
        const large_blob *blob = sdb_store_get(store, large_key(column, id)).data;
        if (blob) splice_small(store, column, id, 0, 0, (sdb_bytes){blob->bytes, new_size}, false);
        sdb_store_delete(store, large_key(column, id));
    }
}

bool sdb_blobs_put(sdb_store *store, uint64_t column, uint64_t id, sdb_bytes value) {
    sdb_bytes old = sdb_blobs_get(store, column, id);
    if (old.size == value.size && (!old.size || !memcmp(old.data, value.data, old.size)))
        return false;
    sdb_blobs_splice(store, column, id, 0, old.size, value);
    return true;
}

/* Adds small values at the end of one run's heap in one edit. False if they do not go there. */
static bool append_to_run(sdb_store *store, uint64_t column, uint64_t first,
                          const sdb_bytes *values, size_t count) {
    const blob_run *old = read_run(store, column, first);
    size_t slot = first % SDB_BLOB_RUN, end = heap_size(old), added = 0;
    for (size_t at = 0; at < count; at++) {
        if (values[at].size > SDB_MAX_SMALL_BLOB) return false;
        added += values[at].size;
    }
    if ((old && start_of(old, slot) != end) || end + added > UINT16_MAX) return false;
    blob_run *run =
        added ? sdb_store_edit(store, run_key(column, first), run_size(end + added)) : NULL;
    if (!run) return true;
    for (size_t at = 0; at < count; at++) {
        if (values[at].size) memcpy(run->heap + end, values[at].data, values[at].size);
        end += values[at].size;
        run->ends[slot + at] = (uint16_t)end;
    }
    for (size_t at = slot + count; at < SDB_BLOB_RUN; at++) run->ends[at] = (uint16_t)end;
    return true;
}

void sdb_blobs_append(sdb_store *store, uint64_t column, uint64_t first, const sdb_bytes *values,
                      size_t count) {
    for (size_t done = 0, span; done < count; done += span) {
        span = SDB_BLOB_RUN - (first + done) % SDB_BLOB_RUN;
        if (span > count - done) span = count - done;
        if (append_to_run(store, column, first + done, values + done, span)) continue;
        for (size_t at = done; at < done + span; at++)
            sdb_blobs_put(store, column, first + at, values[at]);
    }
}

uint64_t sdb_blobs_present(sdb_store *store, uint64_t column, uint64_t id) {
    const blob_run *run = read_run(store, column, id);
    if (!run) return 0;
    size_t word = id % SDB_BLOB_RUN / 64, start = start_of(run, 64 * word);
    uint64_t present = run->large[word];
    for (size_t bit = 0; bit < 64; bit++) {
        size_t end = run->ends[64 * word + bit];
        present |= (uint64_t)(end != start) << bit;
        start = end;
    }
    return present;
}

void sdb_blobs_keep_present(sdb_store *store, uint64_t column, sdb_chunk *chunk) {
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        if (chunk->words[word])
            chunk->words[word] &= sdb_blobs_present(store, column, sdb_chunk_word_id(chunk, word));
    }
}

static void remove_from_run(sdb_store *store, uint64_t column, uint64_t first,
                            const uint64_t doomed[RUN_WORDS]) {
    const blob_run *run = read_run(store, column, first);
    if (!run) return;
    uint64_t present[RUN_WORDS] = {sdb_blobs_present(store, column, first),
                                   sdb_blobs_present(store, column, first + 64)};
    if (!run->large[0] && !run->large[1] && !(present[0] & ~doomed[0]) &&
        !(present[1] & ~doomed[1])) {
        sdb_store_delete(store, run_key(column, first));
        return;
    }
    for (size_t word = 0; word < RUN_WORDS; word++) {
        for (uint64_t bits = present[word] & doomed[word]; bits; bits &= bits - 1)
            sdb_blobs_put(store, column, first + 64 * word + sdb_lowest_bit(bits), (sdb_bytes){0});
    }
}

void sdb_blobs_remove(sdb_store *store, uint64_t column, const sdb_chunk *chunk) {
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word += RUN_WORDS) {
        if (chunk->words[word] | chunk->words[word + 1])
            remove_from_run(store, column, sdb_chunk_word_id(chunk, word), &chunk->words[word]);
    }
}
