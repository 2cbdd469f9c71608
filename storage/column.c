#include "storage/column.h"

#include <inttypes.h>
#include <string.h>

enum {
    BITMAP_SIZE = SDB_RUN_WORDS * sizeof(uint64_t),
    MOST_PAGES = 4,
    SMALLEST_PATCHED = 4096,
    PATCH_SHARE = 9
};

/* A full run fills a whole number of pages, since LMDB gives a large record whole pages. */
sdb_column sdb_column_make(uint64_t number, uint32_t width) {
    for (uint32_t pages = MOST_PAGES; pages && width; pages--) {
        uint32_t run = SDB_RUN_IN_PAGES(pages, width);
        if (run <= SDB_MAX_RUN) return (sdb_column){number, width, run ? run : 1};
    }
    return (sdb_column){number, width, SDB_MAX_RUN};
}

/* A run's patch comes right after it. */
static sdb_key base_key(sdb_column column, uint64_t id) {
    return sdb_key_make(SDB_TABLE_COLUMN, column.number, id / column.run * 2);
}

static sdb_key patch_key(sdb_key base) { return (sdb_key){base.space, base.index + 1}; }

static size_t record_size(sdb_column column, size_t rows) {
    return sdb_padded(BITMAP_SIZE + rows * column.width);
}

/* ---- Reading ---- */

static const uint64_t nobody[SDB_RUN_WORDS];
static const sdb_packed_rows no_rows = {nobody, (const uint8_t *)nobody, 0};

static inline sdb_packed_rows read_rows(sdb_store *store, sdb_column column, sdb_key key) {
    sdb_bytes record = sdb_store_get(store, key);
    if (!record.size) return no_rows;
    const uint64_t *present = record.size > BITMAP_SIZE ? record.data : nobody;
    uint32_t count = 0;
    for (size_t word = 0; word < SDB_RUN_WORDS; word++) count += sdb_count_bits(present[word]);
    if (count && count <= column.run && record.size == record_size(column, count))
        return (sdb_packed_rows){present, (const uint8_t *)(present + SDB_RUN_WORDS), count};
    sdb_store_malformed(store, key);
    return no_rows;
}

/* A smaller base shares its page with other records, and costs no more to write than a patch. */
static bool may_have_patch(sdb_column column, const sdb_packed_rows *base) {
    return base->count && record_size(column, base->count) >= SMALLEST_PATCHED;
}

sdb_run sdb_column_run(sdb_store *store, sdb_column column, uint64_t id) {
    sdb_key key = base_key(column, id);
    sdb_run run = {key.index / 2 * column.run, read_rows(store, column, key), no_rows};
    if (may_have_patch(column, &run.base)) run.patch = read_rows(store, column, patch_key(key));
    uint64_t stray = 0;
    for (size_t word = 0; run.patch.count && word < SDB_RUN_WORDS; word++)
        stray |= run.patch.present[word] & ~run.base.present[word];
    if (!stray) return run;
    sdb_store_malformed(store, patch_key(key));
    return (sdb_run){run.first, no_rows, no_rows};
}

const void *sdb_column_view(sdb_store *store, sdb_column column, uint64_t first, size_t *count) {
    sdb_run run = sdb_column_run(store, column, first);
    if (run.patch.count) return NULL;
    uint64_t start = first - run.first, end = run.base.count == column.run ? column.run : start;
    for (uint64_t gaps = 0; !gaps && end < column.run;) {
        gaps = ~run.base.present[end / 64] & ~(sdb_bit(end) - 1);
        end = end / 64 * 64 + (gaps ? sdb_lowest_bit(gaps) : 64);
    }
    if (end > column.run) end = column.run;
    if (end > start && *count > end - start) *count = end - start;
    return sdb_run_row(&run, column, first);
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

/* Copies the patch's selected rows over the base's. Those are `stride` apart in `out`, one for each
 * bit of `placed`. */
static void overlay(uint8_t *out, size_t stride, const uint64_t *placed,
                    const sdb_packed_rows *patch, size_t width, size_t offset, size_t size) {
    const uint8_t *from = patch->rows + offset;
    for (size_t word = 0; word < SDB_RUN_WORDS; word++) {
        for (uint64_t bits = patch->present[word]; bits; bits &= bits - 1, from += width) {
            uint64_t below = (bits - 1) & ~bits;
            if (placed[word] & (below + 1))
                memcpy(out + sdb_count_bits(placed[word] & below) * stride, from, size);
        }
        out += sdb_count_bits(placed[word]) * stride;
    }
}

void sdb_column_gather(sdb_store *store, sdb_column column, const sdb_chunk *chunk, size_t offset,
                       size_t size, void *out, size_t stride) {
    uint8_t *next = out;
    for (uint64_t id = sdb_chunk_next(chunk, 0); id;) {
        sdb_run run = sdb_column_run(store, column, id);
        uint64_t selected[SDB_RUN_WORDS];
        select_slots(chunk, column, run.first, selected);
        uint8_t *start = next;
        const uint8_t *from = run.base.rows + (run.base.count ? offset : 0);
        for (size_t word = 0; word < SDB_RUN_WORDS; word++) {
            uint64_t present = run.base.present[word];
            if (selected[word] & ~present) {
                sdb_store_damaged(store, "column %" PRIu64 " lacks a row near id %" PRIu64,
                                  column.number, id);
                for (size_t left = sdb_count_bits(selected[word]); left--; next += stride)
                    memset(next, 0, size);
            } else if (selected[word]) {
                next = gather_word(next, stride, from, column.width, size, present, selected[word]);
            }
            from += (size_t)sdb_count_bits(present) * column.width;
        }
        if (run.patch.count)
            overlay(start, stride, selected, &run.patch, column.width, offset, size);
        id = sdb_chunk_next(chunk, run.first + column.run - 1);
    }
}

/* ---- Changing ---- */

/* Marks `count` slots from `slot` on, and returns how many were not marked before. */
static uint32_t mark(const sdb_packed_rows *packed, uint32_t slot, uint32_t count,
                     uint64_t out_present[SDB_RUN_WORDS]) {
    uint32_t added = 0;
    memcpy(out_present, packed->present, BITMAP_SIZE);
    for (uint64_t at = slot, end = slot + count, span; at < end; at += span) {
        span = sdb_span_in_word(at, end - at);
        added += sdb_count_bits(sdb_bit_span(at, span) & ~out_present[at / 64]);
        out_present[at / 64] |= sdb_bit_span(at, span);
    }
    return added;
}

static void put_rows(sdb_store *store, sdb_column column, sdb_key key, sdb_packed_rows old,
                     uint32_t slot, uint32_t count, const void *rows) {
    uint64_t present[SDB_RUN_WORDS];
    uint32_t before = sdb_rows_before(old.present, slot), added = mark(&old, slot, count, present);
    uint8_t *record = sdb_store_edit(store, key, record_size(column, old.count + added));
    if (!record) return;
    size_t width = column.width, after = old.count - before - (count - added);
    uint8_t *place = record + BITMAP_SIZE + before * width;
    if (added) {
        memcpy(record, present, sizeof present);
        if (after) memmove(place + count * width, place + (count - added) * width, after * width);
    }
    memcpy(place, rows, count * width);
}

/* Moves the patch's rows into the base. */
static void fold(sdb_store *store, sdb_column column, sdb_run *run) {
    if (!run->patch.count) return;
    sdb_key key = base_key(column, run->first);
    uint64_t *present = sdb_store_edit(store, key, record_size(column, run->base.count));
    if (present)
        overlay((uint8_t *)(present + SDB_RUN_WORDS), column.width, present, &run->patch,
                column.width, 0, column.width);
    sdb_store_delete(store, patch_key(key));
    *run = sdb_column_run(store, column, run->first);
}

/* A patch pays while it is small beside a base that is not being rewritten anyway. */
static bool suits_patch(sdb_store *store, sdb_column column, const sdb_run *run, uint32_t slot,
                        uint32_t count) {
    uint64_t unused[SDB_RUN_WORDS];
    if (!may_have_patch(column, &run->base) ||
        sdb_store_is_buffered(store, base_key(column, run->first)) ||
        mark(&run->base, slot, count, unused))
        return false;
    return (run->patch.count + mark(&run->patch, slot, count, unused)) * PATCH_SHARE <=
           run->base.count;
}

static void put_in_run(sdb_store *store, sdb_column column, uint64_t first, uint32_t count,
                       const void *rows) {
    sdb_run run = sdb_column_run(store, column, first);
    sdb_key key = base_key(column, first);
    uint32_t slot = (uint32_t)(first - run.first);
    if (suits_patch(store, column, &run, slot, count)) {
        put_rows(store, column, patch_key(key), run.patch, slot, count, rows);
    } else {
        fold(store, column, &run);
        put_rows(store, column, key, run.base, slot, count, rows);
    }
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

static void remove_from_run(sdb_store *store, sdb_column column, sdb_run *run,
                            const uint64_t doomed[SDB_RUN_WORDS]) {
    sdb_key key = base_key(column, run->first);
    uint32_t count = run->base.count, left = count;
    for (size_t word = 0; word < SDB_RUN_WORDS; word++)
        left -= sdb_count_bits(run->base.present[word] & doomed[word]);
    if (left == count) return;
    if (!left) {
        sdb_store_delete(store, key);
        sdb_store_delete(store, patch_key(key));
        return;
    }
    fold(store, column, run);
    uint64_t *present = sdb_store_edit(store, key, record_size(column, count));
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
