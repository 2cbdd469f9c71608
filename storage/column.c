#include "storage/column.h"

#include <inttypes.h>
#include <string.h>

enum { BITMAP_SIZE = SDB_RUN_WORDS * sizeof(uint64_t), MOST_PAGES = 4 };

/* A full run fills a whole number of pages, since LMDB gives a large record whole pages. */
sdb_column sdb_column_make(uint64_t number, uint32_t width) {
    for (uint32_t pages = MOST_PAGES; pages && width; pages--) {
        uint32_t run = SDB_RUN_IN_PAGES(pages, width);
        if (run <= SDB_MAX_RUN) return (sdb_column){number, width, run ? run : 1};
    }
    return (sdb_column){number, width, SDB_MAX_RUN};
}

static sdb_key run_key(sdb_column column, uint64_t id) {
    return sdb_key_make(SDB_TABLE_COLUMN, column.number, id / column.run);
}

static size_t record_size(sdb_column column, size_t rows) {
    return sdb_padded(BITMAP_SIZE + rows * column.width);
}

sdb_run sdb_column_run(sdb_store *store, sdb_column column, uint64_t id) {
    static const uint64_t nobody[SDB_RUN_WORDS];
    sdb_key key = run_key(column, id);
    sdb_run run = {key.index * column.run, nobody, (const uint8_t *)nobody, 0};
    sdb_bytes record = sdb_store_get(store, key);
    if (!record.size) return run;
    const uint64_t *present = record.size > BITMAP_SIZE ? record.data : nobody;
    uint32_t count = 0;
    for (size_t word = 0; word < SDB_RUN_WORDS; word++) count += sdb_count_bits(present[word]);
    if (!count || count > column.run || record.size != record_size(column, count)) {
        sdb_store_malformed(store, key);
        return run;
    }
    return (sdb_run){run.first, present, (const uint8_t *)(present + SDB_RUN_WORDS), count};
}

const void *sdb_column_get(sdb_store *store, sdb_column column, uint64_t id) {
    sdb_run run = sdb_column_run(store, column, id);
    return sdb_run_row(&run, column, id);
}

/* The bits of `chunk` for the 64 ids from `first`, which may lie outside it. */
static uint64_t window(const sdb_chunk *chunk, uint64_t first) {
    uint64_t start = chunk->number * SDB_CHUNK_IDS;
    if (first < start) return start - first < 64 ? chunk->words[0] << (start - first) : 0;
    uint64_t word = (first - start) / 64, shift = first % 64;
    uint64_t bits = word < SDB_CHUNK_WORDS ? chunk->words[word] >> shift : 0;
    if (shift && word + 1 < SDB_CHUNK_WORDS) bits |= chunk->words[word + 1] << (64 - shift);
    return bits;
}

/* The ids of `chunk` that the run covers, as bits that line up with its presence bitmap. */
static void select_slots(const sdb_chunk *chunk, sdb_column column, uint64_t first,
                         uint64_t out[SDB_RUN_WORDS]) {
    for (uint32_t word = 0; word < SDB_RUN_WORDS; word++) {
        uint32_t slots = column.run > 64 * word ? column.run - 64 * word : 0;
        out[word] = slots ? window(chunk, first + 64 * word) & sdb_bit_span(0, slots) : 0;
    }
}

/* Inlined for each common size, so that the copy is one move. */
static inline uint8_t *copy_selected(uint8_t *out, size_t stride, const uint8_t *from, size_t width,
                                     size_t size, uint64_t present, uint64_t selected) {
    for (; selected; selected &= selected - 1, out += stride)
        memcpy(out, from + sdb_count_bits(present & (selected - 1) & ~selected) * width, size);
    return out;
}

static uint8_t *gather_word(uint8_t *out, size_t stride, const uint8_t *from, size_t width,
                            size_t size, uint64_t present, uint64_t selected) {
    if (selected == present && size == width && stride == width) {
        size_t bytes = sdb_count_bits(present) * width;
        return (uint8_t *)memcpy(out, from, bytes) + bytes;
    }
    switch (size) {
    case 4: return copy_selected(out, stride, from, width, 4, present, selected);
    case 8: return copy_selected(out, stride, from, width, 8, present, selected);
    case 12: return copy_selected(out, stride, from, width, 12, present, selected);
    default: return copy_selected(out, stride, from, width, size, present, selected);
    }
}

void sdb_column_gather(sdb_store *store, sdb_column column, const sdb_chunk *chunk, size_t offset,
                       size_t size, void *out, size_t stride) {
    uint8_t *next = out;
    for (uint64_t id = sdb_chunk_next(chunk, 0); id;) {
        sdb_run run = sdb_column_run(store, column, id);
        uint64_t selected[SDB_RUN_WORDS];
        select_slots(chunk, column, run.first, selected);
        const uint8_t *from = run.rows + (run.count ? offset : 0);
        for (size_t word = 0; word < SDB_RUN_WORDS; word++) {
            if (selected[word] & ~run.present[word]) {
                sdb_store_damaged(store, "column %" PRIu64 " lacks a row near id %" PRIu64,
                                  column.number, id);
                for (size_t left = sdb_count_bits(selected[word]); left--; next += stride)
                    memset(next, 0, size);
            } else if (selected[word]) {
                next = gather_word(next, stride, from, column.width, size, run.present[word],
                                   selected[word]);
            }
            from += (size_t)sdb_count_bits(run.present[word]) * column.width;
        }
        id = sdb_chunk_next(chunk, run.first + column.run - 1);
    }
}

static void put_in_run(sdb_store *store, sdb_column column, uint64_t first, uint32_t count,
                       const void *rows) {
    sdb_run run = sdb_column_run(store, column, first);
    uint32_t slot = (uint32_t)(first - run.first);
    uint32_t before = sdb_run_rank(run.present, slot), added = 0;
    uint64_t present[SDB_RUN_WORDS];
    memcpy(present, run.present, sizeof present);
    for (uint64_t at = slot, end = slot + count, span; at < end; at += span) {
        span = sdb_span_in_word(at, end - at);
        added += sdb_count_bits(sdb_bit_span(at, span) & ~present[at / 64]);
        present[at / 64] |= sdb_bit_span(at, span);
    }
    uint8_t *record =
        sdb_store_edit(store, run_key(column, first), record_size(column, run.count + added));
    if (!record) return;
    size_t width = column.width, after = run.count - before - (count - added);
    uint8_t *place = record + BITMAP_SIZE + before * width;
    if (added) {
        memcpy(record, present, sizeof present);
        if (after) memmove(place + count * width, place + (count - added) * width, after * width);
    }
    memcpy(place, rows, count * width);
}

void sdb_column_put(sdb_store *store, sdb_column column, uint64_t first, size_t count,
                    const void *rows) {
    for (size_t done = 0, span; done < count; done += span) {
        span = column.run - (first + done) % column.run;
        if (span > count - done) span = count - done;
        put_in_run(store, column, first + done, (uint32_t)span,
                   (const uint8_t *)rows + done * column.width);
    }
}

static void remove_from_run(sdb_store *store, sdb_column column, const sdb_run *run,
                            const uint64_t doomed[SDB_RUN_WORDS]) {
    sdb_key key = run_key(column, run->first);
    uint32_t left = run->count;
    for (size_t word = 0; word < SDB_RUN_WORDS; word++)
        left -= sdb_count_bits(run->present[word] & doomed[word]);
    if (left == run->count) return;
    if (!left) {
        sdb_store_delete(store, key);
        return;
    }
    uint64_t *present = sdb_store_edit(store, key, record_size(column, run->count));
    if (!present) return;
    uint8_t *rows = (uint8_t *)(present + SDB_RUN_WORDS);
    size_t width = column.width, kept = 0, unmoved = 0, rank = 0;
    for (size_t word = 0; word < SDB_RUN_WORDS; word++) {
        for (uint64_t bits = present[word] & doomed[word]; bits; bits &= bits - 1) {
            size_t row = rank + sdb_count_bits(present[word] & (bits - 1) & ~bits);
            memmove(rows + kept * width, rows + unmoved * width, (row - unmoved) * width);
            kept += row - unmoved;
            unmoved = row + 1;
        }
        rank += sdb_count_bits(present[word]);
        present[word] &= ~doomed[word];
    }
    memmove(rows + kept * width, rows + unmoved * width, (rank - unmoved) * width);
    size_t size = record_size(column, left);
    memset(rows + left * width, 0, size - BITMAP_SIZE - left * width);
    sdb_store_edit(store, key, size);
}

void sdb_column_remove(sdb_store *store, sdb_column column, const sdb_chunk *chunk) {
    for (uint64_t id = sdb_chunk_next(chunk, 0); id;) {
        sdb_run run = sdb_column_run(store, column, id);
        uint64_t doomed[SDB_RUN_WORDS];
        select_slots(chunk, column, run.first, doomed);
        remove_from_run(store, column, &run, doomed);
        id = sdb_chunk_next(chunk, run.first + column.run - 1);
    }
}
