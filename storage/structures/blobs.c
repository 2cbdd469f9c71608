/* A record covers a run of ids as one segment for each word of them. A segment is a 16-bit end for
 * each value that is present, then the values, each part padded to 8 bytes. A large value takes no
 * room there, and has the top bit of its end set.
 *
 * Runs are long because LMDB leaves pages of small records about half empty, but wastes only the
 * last page of a large one. */
#include "storage/structures/blobs.h"

#include <string.h>

enum { SEGMENTS = SDB_BLOB_RUN / 64, LARGE = 0x8000, LARGEST_HEAP = 64 * SDB_MAX_SMALL_BLOB };

typedef struct blob_run {
    struct {
        uint64_t present;
        uint32_t start, size; /* in `bytes` */
    } segments[SEGMENTS];
    uint8_t bytes[];
} blob_run;

typedef struct large_blob {
    uint64_t size;
    uint8_t bytes[];
} large_blob;

typedef struct segment {
    uint64_t present;
    const uint16_t *ends;
    const uint8_t *heap;
    size_t room; /* the heap with its padding */
} segment;

/* A segment that is being changed. */
typedef struct draft {
    sdb_store *store;
    uint64_t column;
    uint64_t present;
    size_t count;
    uint16_t ends[64];
    uint8_t heap[LARGEST_HEAP];
} draft;

static size_t segment_of(uint64_t id) { return id % SDB_BLOB_RUN / 64; }
static size_t ends_size(size_t count) { return sdb_padded(count * sizeof(uint16_t)); }
static size_t rank_of(uint64_t present, uint64_t id) {
    return sdb_count_bits(present & (sdb_bit(id) - 1));
}

/* Where the value of that rank starts, which is where the one before it ends. */
static size_t start_of(const uint16_t *ends, size_t rank) {
    return rank ? ends[rank - 1] % LARGE : 0;
}

/* ---- Reading ---- */

static inline segment read_segment(sdb_store *store, uint64_t column, uint64_t id) {
    sdb_bytes record = sdb_store_get(store, sdb_blobs_key(column, id));
    if (record.size > sizeof(blob_run)) {
        const blob_run *run = record.data;
        uint64_t present = run->segments[segment_of(id)].present;
        size_t start = run->segments[segment_of(id)].start,
               size = run->segments[segment_of(id)].size;
        size_t ends = ends_size(sdb_count_bits(present));
        if ((start | size) % 8 == 0 && ends <= size && start + size <= record.size - sizeof *run)
            return (segment){present, (const void *)(run->bytes + start), run->bytes + start + ends,
                             size - ends};
    }
    static const uint16_t nothing[1];
    if (record.size) sdb_store_malformed(store, sdb_blobs_key(column, id));
    return (segment){0, nothing, (const uint8_t *)nothing, 0};
}

static sdb_bytes read_large(sdb_store *store, uint64_t column, uint64_t id) {
    sdb_bytes record = sdb_store_get(store, sdb_large_blob_key(column, id));
    const large_blob *blob = record.data;
    if (record.size && blob->size > SDB_MAX_SMALL_BLOB && blob->size < record.size &&
        record.size == sdb_padded(sizeof *blob + blob->size))
        return (sdb_bytes){blob->bytes, blob->size};
    sdb_store_malformed(store, sdb_large_blob_key(column, id));
    return (sdb_bytes){0};
}

static inline sdb_bytes value_in(sdb_store *store, uint64_t column, const segment *values,
                                 uint64_t id) {
    if (!(values->present & sdb_bit(id))) return (sdb_bytes){0};
    size_t rank = rank_of(values->present, id);
    size_t start = start_of(values->ends, rank), end = values->ends[rank];
    if (end == (start | LARGE)) return read_large(store, column, id);
    if (start < end && end - start <= SDB_MAX_SMALL_BLOB && end <= values->room)
        return (sdb_bytes){values->heap + start, end - start};
    sdb_store_malformed(store, sdb_blobs_key(column, id));
    return (sdb_bytes){0};
}

sdb_bytes sdb_blobs_get(sdb_store *store, uint64_t column, uint64_t id) {
    segment values = read_segment(store, column, id);
    /* If the values are of like size, this fetches the right one while its end is being read. */
    sdb_prefetch(values.heap + values.room * (id % 64) / 64);
    return value_in(store, column, &values, id);
}

void sdb_blobs_gather(sdb_store *store, uint64_t column, const sdb_chunk *chunk, sdb_bytes *out) {
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        uint64_t first = sdb_chunk_word_id(chunk, word), bits = chunk->words[word];
        if (!bits) continue;
        segment values = read_segment(store, column, first);
        /* While each has a small value, one starts where the last ended. */
        size_t start = 0;
        for (const uint16_t *end = values.ends;
             bits && chunk->words[word] == values.present && *end > start && *end <= values.room;
             start = *end++, bits &= bits - 1)
            *out++ = (sdb_bytes){values.heap + start, *end - start};
        for (; bits; bits &= bits - 1) {
            sdb_bytes value = value_in(store, column, &values, first + sdb_lowest_bit(bits));
            *out++ = value.size ? value : (sdb_bytes){"", 0};
        }
    }
}

static bool has_large_value(segment values) {
    uint16_t all = 0;
    for (size_t rank = 0, count = sdb_count_bits(values.present); rank < count; rank++)
        all |= values.ends[rank];
    return all & LARGE;
}

/* What eight bytes and a size can tell of a value. */
typedef struct sieve {
    uint64_t head, mask;
    size_t least, span;
    size_t size; /* of the head */
} sieve;

/* Those of `bits` that pass. It cannot tell for a large value or the last few bytes. */
static uint64_t sift(segment values, sieve test, uint64_t bits, uint64_t *out_untold) {
    uint64_t passed = 0, untold = 0;
    for (; bits; bits &= bits - 1) {
        uint64_t bit = bits & (0 - bits), head;
        size_t rank = sdb_count_bits(values.present & (bit - 1));
        size_t start = start_of(values.ends, rank), end = values.ends[rank];
        if (start + sizeof head > values.room || end > values.room) {
            untold |= bit;
            continue;
        }
        memcpy(&head, values.heap + start, sizeof head);
        bool passes = !((head ^ test.head) & test.mask) & (end - start - test.least <= test.span);
        passed |= passes ? bit : 0;
    }
    *out_untold = untold;
    return passed;
}

/* Whether three bytes of the head lie so anywhere in the heap. Compilers make a vector loop of it,
 * which rules out most segments at a fraction of the cost of sifting them. */
static bool may_hold(segment values, sieve test) {
    enum { STRIDE = 32 };
    size_t last = test.size - 1, before = last - (last != 0);
    uint8_t bytes[sizeof test.head], found = 0;
    memcpy(bytes, &test.head, sizeof bytes);
    uint8_t a = bytes[0], b = bytes[before], c = bytes[last];
    if (values.room < last + STRIDE) return true;
    /* The last stride overlaps the one before, so that no loop has a remainder. */
    uint8_t hits[STRIDE] = {0};
    for (size_t next = 0, end = values.room - last; next < end; next += STRIDE) {
        const uint8_t *at = values.heap + (next < end - STRIDE ? next : end - STRIDE);
        for (size_t lane = 0; lane < STRIDE; lane++)
            hits[lane] |=
                (uint8_t)(-(at[lane] == a) & -(at[lane + before] == b) & -(at[lane + last] == c));
    }
    for (size_t lane = 0; lane < STRIDE; lane++) found |= hits[lane];
    return found || has_large_value(values);
}

static void keep_prefix(sdb_store *store, uint64_t column, sdb_bytes prefix, size_t least,
                        size_t most, sdb_chunk *chunk) {
    enum { BYTES_FOR_SIFTING_ONE = 32 };
    sieve test = {.least = least, .span = most - least};
    test.size = prefix.size < sizeof test.head ? prefix.size : sizeof test.head;
    memcpy(&test.head, prefix.data, test.size);
    memset(&test.mask, 0xFF, test.size);
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        if (!chunk->words[word]) continue;
        uint64_t first = sdb_chunk_word_id(chunk, word), untold;
        segment values = read_segment(store, column, first);
        uint64_t asked = chunk->words[word] & values.present;
        if (sdb_count_bits(asked) * BYTES_FOR_SIFTING_ONE > values.room && !may_hold(values, test))
            asked = 0;
        uint64_t passed = sift(values, test, asked, &untold);
        if (test.size < prefix.size) untold |= passed;
        for (passed &= ~untold; untold; untold &= untold - 1) {
            uint64_t id = first + sdb_lowest_bit(untold);
            sdb_bytes value = value_in(store, column, &values, id);
            if (value.size && value.size - least <= test.span &&
                !memcmp(value.data, prefix.data, prefix.size))
                passed |= sdb_bit(id);
        }
        chunk->words[word] = passed;
    }
}

#if SDB_X86_EXTENSIONS
SDB_TARGET_WITH_CALLEES("avx2")
static void keep_prefix_widely(sdb_store *store, uint64_t column, sdb_bytes prefix, size_t least,
                               size_t most, sdb_chunk *chunk) {
    keep_prefix(store, column, prefix, least, most, chunk);
}
#endif

void sdb_blobs_keep_prefix(sdb_store *store, uint64_t column, sdb_bytes prefix, size_t least,
                           size_t most, sdb_chunk *chunk) {
#if SDB_X86_EXTENSIONS
    if (sdb_processor_has("avx2")) {
        keep_prefix_widely(store, column, prefix, least, most, chunk);
        return;
    }
#endif
    keep_prefix(store, column, prefix, least, most, chunk);
}

sdb_bytes sdb_blobs_get_items(sdb_store *store, uint64_t column, uint64_t id, size_t alignment) {
    sdb_bytes value = sdb_blobs_get(store, column, id);
    if (((value.size | (uintptr_t)value.data) & (alignment - 1)) == 0) return value;
    sdb_store_malformed(store, sdb_blobs_key(column, id));
    return (sdb_bytes){0};
}

const char *sdb_blobs_get_text(sdb_store *store, uint64_t column, uint64_t id, size_t *out_length) {
    sdb_bytes value = sdb_blobs_get(store, column, id);
    if (value.size && ((const char *)value.data)[value.size - 1]) {
        sdb_store_malformed(store, sdb_blobs_key(column, id));
        value.size = 0;
    }
    if (out_length) *out_length = value.size ? value.size - 1 : 0;
    return value.size ? value.data : "";
}

uint64_t sdb_blobs_present(sdb_store *store, uint64_t column, uint64_t id) {
    return read_segment(store, column, id).present;
}

static sdb_bytes bytes_of(segment values) {
    return (sdb_bytes){values.ends, ends_size(sdb_count_bits(values.present)) + values.room};
}

uint64_t sdb_blobs_differing(sdb_store *a, sdb_store *b, uint64_t column, uint64_t id) {
    segment left = read_segment(a, column, id), right = read_segment(b, column, id);
    uint64_t differing = left.present ^ right.present;
    if (!differing && sdb_bytes_equal(bytes_of(left), bytes_of(right)) && !has_large_value(left))
        return 0;
    for (uint64_t both = left.present & right.present; both; both &= both - 1) {
        uint64_t next = id - id % 64 + sdb_lowest_bit(both);
        if (!sdb_bytes_equal(sdb_blobs_get(a, column, next), sdb_blobs_get(b, column, next)))
            differing |= sdb_bit(next);
    }
    return differing;
}

void sdb_blobs_keep_present(sdb_store *store, uint64_t column, sdb_chunk *chunk) {
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        if (chunk->words[word])
            chunk->words[word] &= sdb_blobs_present(store, column, sdb_chunk_word_id(chunk, word));
    }
}

/* ---- Changing a segment ---- */

static void begin_draft(draft *next, sdb_store *store, uint64_t column, uint64_t id) {
    segment old = read_segment(store, column, id);
    size_t count = sdb_count_bits(old.present), size = start_of(old.ends, count);
    if (size > old.room || size > LARGEST_HEAP) {
        sdb_store_malformed(store, sdb_blobs_key(column, id));
        count = 0;
    }
    next->store = store;
    next->column = column;
    next->present = count ? old.present : 0;
    next->count = count;
    if (!count) return;
    memcpy(next->ends, old.ends, count * sizeof *next->ends);
    memcpy(next->heap, old.heap, size);
}

/* Gives the id a value, which may be empty; of a large one it only takes note. */
static void draft_put(draft *next, uint64_t id, sdb_bytes value) {
    bool had = next->present & sdb_bit(id), has = value.size != 0;
    size_t rank = rank_of(next->present, id),
           size = value.size > SDB_MAX_SMALL_BLOB ? 0 : value.size;
    size_t start = start_of(next->ends, rank), end = start_of(next->ends, rank + had);
    size_t total = start_of(next->ends, next->count), later = next->count - rank - had;
    if (start > end || end > total || start + size + (total - end) > LARGEST_HEAP) {
        sdb_store_malformed(next->store, sdb_blobs_key(next->column, id));
        return;
    }
    if (later) {
        memmove(next->heap + start + size, next->heap + end, total - end);
        memmove(next->ends + rank + has, next->ends + rank + had, later * sizeof *next->ends);
        uint16_t growth = (uint16_t)(start + size - end);
        for (size_t at = rank + has; at < rank + has + later; at++) next->ends[at] += growth;
    }
    if (size) memcpy(next->heap + start, value.data, size);
    if (has) next->ends[rank] = (uint16_t)(size ? start + size : start | LARGE);
    next->present = has ? next->present | sdb_bit(id) : next->present & ~sdb_bit(id);
    next->count = rank + has + later;
}

/* The short way for a small value after all others. False if it is not one. */
static bool draft_append(draft *next, uint64_t id, sdb_bytes value) {
    size_t start = start_of(next->ends, next->count);
    if (next->present >> id % 64 || value.size > SDB_MAX_SMALL_BLOB ||
        start + value.size > LARGEST_HEAP)
        return false;
    memmove(next->heap + start, value.data, value.size);
    next->ends[next->count++] = (uint16_t)(start + value.size);
    next->present |= sdb_bit(id);
    return true;
}

/* Makes `removed` bytes at `offset` into room for `inserted`, in a record whose first `size` bytes
 * count, and keeps its padding zero. */
static void *make_room(sdb_store *store, sdb_key key, size_t size, size_t offset, size_t removed,
                       size_t inserted) {
    size_t new_size = size - removed + inserted;
    uint8_t *record = sdb_store_edit(store, key, sdb_padded(new_size > size ? new_size : size));
    if (!record || new_size == size) return record;
    memmove(record + offset + inserted, record + offset + removed, size - offset - removed);
    if (new_size > size) return record;
    memset(record + new_size, 0, sdb_padded(new_size) - new_size);
    return sdb_store_edit(store, key, sdb_padded(new_size));
}

static void write_draft(const draft *next, uint64_t id) {
    static const blob_run empty;
    sdb_key key = sdb_blobs_key(next->column, id);
    sdb_bytes old = sdb_store_get(next->store, key);
    if (!old.size) old = (sdb_bytes){&empty, sizeof empty};
    size_t index = segment_of(id), start = ((const blob_run *)old.data)->segments[index].start;
    size_t old_size = ((const blob_run *)old.data)->segments[index].size;
    size_t ends = ends_size(next->count), heap = start_of(next->ends, next->count);
    size_t size = ends + sdb_padded(heap);
    if (heap > LARGEST_HEAP) sdb_store_malformed(next->store, key);
    if (!size && old.size == sizeof empty + old_size) {
        sdb_store_delete(next->store, key);
        return;
    }
    blob_run *run = make_room(next->store, key, old.size, sizeof *run + start, old_size, size);
    if (!run) return;
    run->segments[index].present = next->present;
    run->segments[index].size = (uint32_t)size;
    for (size_t at = index + 1; at < SEGMENTS; at++)
        run->segments[at].start += (uint32_t)(size - old_size);
    if (!size) return;
    memset(run->bytes + start + ends - 8, 0, 8);
    memset(run->bytes + start + size - 8, 0, 8);
    memcpy(run->bytes + start, next->ends, next->count * sizeof *next->ends);
    memcpy(run->bytes + start + ends, next->heap, heap);
}

/* ---- Changing values ---- */

static void splice_large(sdb_store *store, uint64_t column, uint64_t id, size_t size, size_t offset,
                         size_t removed, sdb_bytes inserted) {
    large_blob *blob = make_room(store, sdb_large_blob_key(column, id), sizeof *blob + size,
                                 sizeof *blob + offset, removed, inserted.size);
    if (!blob) return;
    if (inserted.size) memcpy(blob->bytes + offset, inserted.data, inserted.size);
    blob->size = size - removed + inserted.size;
}

static void join(uint8_t *out, sdb_bytes old, size_t offset, size_t removed, sdb_bytes inserted) {
    if (old.data) {
        memcpy(out, old.data, offset);
        memcpy(out + offset + inserted.size, (const uint8_t *)old.data + offset + removed,
               old.size - offset - removed);
    }
    if (inserted.size) memcpy(out + offset, inserted.data, inserted.size);
}

static void splice(sdb_store *store, uint64_t column, uint64_t id, sdb_bytes old, size_t offset,
                   size_t removed, sdb_bytes inserted) {
    uint8_t small[SDB_MAX_SMALL_BLOB];
    sdb_bytes value = {small, old.size - removed + inserted.size};
    bool was_large = old.size > SDB_MAX_SMALL_BLOB;
    if (value.size <= SDB_MAX_SMALL_BLOB) {
        join(small, old, offset, removed, inserted);
        if (was_large) sdb_store_delete(store, sdb_large_blob_key(column, id));
    } else {
        if (!was_large) splice_large(store, column, id, 0, 0, 0, old);
        splice_large(store, column, id, old.size, offset, removed, inserted);
        if (was_large) return;
    }
    draft next;
    begin_draft(&next, store, column, id);
    draft_put(&next, id, value);
    write_draft(&next, id);
}

void sdb_blobs_splice(sdb_store *store, uint64_t column, uint64_t id, size_t offset, size_t removed,
                      sdb_bytes inserted) {
    sdb_bytes old = sdb_blobs_get(store, column, id);
    if (offset + removed > old.size) {
        sdb_store_malformed(store, sdb_blobs_key(column, id));
    } else if (removed || inserted.size) {
        splice(store, column, id, old, offset, removed, inserted);
    }
}

/* For a small value, which `old` points to, and another of its size. */
static void overwrite(sdb_store *store, sdb_key key, sdb_bytes old, sdb_bytes value) {
    sdb_bytes record = sdb_store_get(store, key);
    ptrdiff_t offset = (const char *)old.data - (const char *)record.data;
    char *edited = sdb_store_edit(store, key, record.size);
    if (edited) memmove(edited + offset, value.data, value.size);
}

bool sdb_blobs_put(sdb_store *store, uint64_t column, uint64_t id, sdb_bytes value) {
    sdb_bytes old = sdb_blobs_get(store, column, id);
    if (old.size == value.size && (!old.size || !memcmp(old.data, value.data, old.size)))
        return false;
    if (old.size == value.size && old.size <= SDB_MAX_SMALL_BLOB)
        overwrite(store, sdb_blobs_key(column, id), old, value);
    else
        splice(store, column, id, old, 0, old.size, value);
    return true;
}

void sdb_blobs_append(sdb_store *store, uint64_t column, uint64_t first, const sdb_bytes *values,
                      size_t count) {
    for (size_t done = 0, span; done < count; done += span) {
        span = sdb_span_in_word(first + done, count - done);
        draft next;
        begin_draft(&next, store, column, first + done);
        uint64_t before = next.present;
        for (size_t at = done; at < done + span; at++) {
            if (values[at].size > SDB_MAX_SMALL_BLOB)
                splice_large(store, column, first + at, 0, 0, 0, values[at]);
            if (values[at].size && !draft_append(&next, first + at, values[at]))
                draft_put(&next, first + at, values[at]);
        }
        if (next.present != before) write_draft(&next, first + done);
    }
}

void sdb_blobs_remove(sdb_store *store, uint64_t column, sdb_id_word ids) {
    if (!ids.bits || !(ids.bits & sdb_blobs_present(store, column, ids.first))) return;
    draft next;
    begin_draft(&next, store, column, ids.first);
    for (uint64_t doomed = ids.bits & next.present; doomed;) {
        uint64_t id = ids.first + sdb_highest_bit(doomed);
        if (next.ends[rank_of(next.present, id)] & LARGE)
            sdb_store_delete(store, sdb_large_blob_key(column, id));
        draft_put(&next, id, (sdb_bytes){0});
        doomed ^= sdb_bit(id);
    }
    write_draft(&next, ids.first);
}
