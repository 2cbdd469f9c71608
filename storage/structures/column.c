#include "storage/structures/column.h"

#include <inttypes.h>
#include <string.h>

enum {
    BITMAP_SIZE = SDB_RUN_WORDS * sizeof(uint64_t),
    PAGE = 4096,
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
bool sdb_column_may_have_patch(sdb_column column, const sdb_packed_rows *base) {
    return base->count && record_size(column, base->count) >= SMALLEST_PATCHED;
}

sdb_run sdb_column_run(sdb_store *store, sdb_column column, uint64_t id) {
    sdb_key key = sdb_column_key(column, id);
    sdb_run run = {key.index / 2 * column.run, read_rows(store, column, key), no_rows};
    if (sdb_column_may_have_patch(column, &run.base))
        run.patch = read_rows(store, column, sdb_column_patch_key(key));
    uint64_t stray = 0;
    for (size_t word = 0; run.patch.count && word < SDB_RUN_WORDS; word++)
        stray |= run.patch.present[word] & ~run.base.present[word];
    if (!stray) return run;
    sdb_store_malformed(store, sdb_column_patch_key(key));
    return (sdb_run){run.first, no_rows, no_rows};
}

const void *sdb_column_view(sdb_store *store, sdb_column column, const uint64_t *ids,
                            size_t *count) {
    sdb_run run = sdb_column_run(store, column, ids[0]);
    size_t taken = *count < run.base.count ? *count : run.base.count;
    for (size_t inside = 0; inside < taken;) {
        size_t middle = taken - (taken - inside + 1) / 2;
        if (ids[middle] - run.first < column.run) {
            inside = middle + 1;
        } else {
            taken = middle;
        }
    }
    if (!taken || run.patch.count) return NULL;
    const uint8_t *first = sdb_run_row(&run, column, ids[0]);
    const uint8_t *last = sdb_run_row(&run, column, ids[taken - 1]);
    if (!first || !last || (size_t)(last - first) != (taken - 1) * column.width) return NULL;
    /* Asking for more than the next run's bitmap upsets some processors' own reading ahead. */
    sdb_prefetch(sdb_store_get(store, sdb_column_key(column, run.first + column.run)).data);
    *count = taken;
    return first;
}

const void *sdb_column_get(sdb_store *store, sdb_column column, uint64_t id) {
    sdb_run run = sdb_column_run(store, column, id);
    return sdb_run_row(&run, column, id);
}

/* A chunk with a run's worth of zeros on each side, so that any run that touches it lines up with
 * some of its bits. */
typedef struct selection {
    uint64_t first; /* the id that bit 0 stands for, which may be below zero */
    uint64_t words[SDB_RUN_WORDS + SDB_CHUNK_WORDS + SDB_RUN_WORDS + 1];
    uint64_t in_run[SDB_RUN_WORDS]; /* the slots that a run has */
} selection;

static void select_chunk(selection *out, const sdb_chunk *chunk, sdb_column column) {
    *out = (selection){sdb_chunk_word_id(chunk, 0) - SDB_MAX_RUN};
    memcpy(out->words + SDB_RUN_WORDS, chunk->words, sizeof chunk->words);
    for (uint32_t slot = 0; slot < column.run; slot += 64)
        out->in_run[slot / 64] = sdb_bit_span(0, column.run - slot);
}

/* The selected ids that the run from `first` covers, as bits like its presence bitmap's. */
static void select_slots(const selection *chosen, uint64_t first,
                         uint64_t out[restrict SDB_RUN_WORDS]) {
    const uint64_t *words = chosen->words + (first - chosen->first) / 64;
    for (size_t word = 0; word < SDB_RUN_WORDS; word++)
        out[word] = (words[word] >> first % 64 | words[word + 1] << 1 << (63 - first % 64)) &
                    chosen->in_run[word];
}

/* Lists the positions among the rows of the selected slots, and returns how many. Writing four at a
 * time, whether or not there are that many, spares a branch that cannot be predicted. */
static size_t list_rows(const uint64_t *present, const uint64_t *selected, uint16_t *out) {
    size_t count = 0;
    for (unsigned word = 0, before = 0; word < SDB_RUN_WORDS;
         before += sdb_count_bits(present[word++])) {
        uint64_t bits = selected[word];
        uint16_t *next = out + count;
        count += sdb_count_bits(bits);
        do {
            for (size_t at = 0; at < 4; at++, bits &= bits - 1)
                *next++ = (uint16_t)(before + sdb_count_bits(present[word] & (bits - 1) & ~bits));
        } while (bits);
    }
    return count;
}

/* Inlined for each common size, so that a copy is one move. */
static inline void copy_rows(uint8_t *out, size_t stride, const uint8_t *from, size_t width,
                             size_t size, const uint16_t *rows, size_t count) {
    for (size_t at = 0; at < count; at++) memcpy(out + at * stride, from + rows[at] * width, size);
}

/* With a constant width too, it becomes a vector loop. */
static inline void copy_stretch(uint8_t *restrict out, const uint8_t *restrict from, size_t width,
                                size_t size, size_t count) {
    for (size_t at = 0; at < count; at++) memcpy(out + at * size, from + at * width, size);
}

/* How many rows are selected if they lie side by side, and from which on; else 0. */
static size_t selected_stretch(const uint64_t *present, const uint64_t *selected,
                               size_t *out_first) {
    uint32_t count = 0, first = SDB_MAX_RUN, last = 0;
    for (uint32_t word = 0; word < SDB_RUN_WORDS; word++) {
        if (!selected[word]) continue;
        if (!count) first = 64 * word + sdb_lowest_bit(selected[word]);
        last = 64 * word + sdb_highest_bit(selected[word]);
        count += sdb_count_bits(selected[word]);
    }
    *out_first = count ? sdb_rows_before(present, first) : 0;
    return sdb_rows_before(present, last) + 1 - *out_first == count ? count : 0;
}

/* Returns how many rows it copied. */
static size_t gather_run(uint8_t *out, size_t stride, const sdb_packed_rows *base, size_t width,
                         size_t offset, size_t size, const uint64_t *selected) {
    const uint8_t *from = base->rows + offset;
    size_t first, count = selected_stretch(base->present, selected, &first);
    if (count && size == width && stride == width) {
        memcpy(out, from + first * width, count * width);
        return count;
    }
    if (count && (size == 4 || size == 8) && stride == size) {
        from += first * width;
        if (size == 8) copy_stretch(out, from, width, 8, count);
        if (size == 4 && width == 8) copy_stretch(out, from, 8, 4, count);
        if (size == 4 && width != 8) copy_stretch(out, from, width, 4, count);
        return count;
    }
    uint16_t rows[SDB_MAX_RUN + 4];
    count = list_rows(base->present, selected, rows);
    switch (size) {
    case 4: copy_rows(out, stride, from, width, 4, rows, count); break;
    case 8: copy_rows(out, stride, from, width, 8, rows, count); break;
    case 32: copy_rows(out, stride, from, width, 32, rows, count); break;
    default: copy_rows(out, stride, from, width, size, rows, count);
    }
    return count;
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

/* The processor reads ahead only within a page, and only once it has missed a few times. So a
 * gather asks for a small run whole, and for the start of each page of a large one. */
static void prefetch_run(sdb_store *store, sdb_column column, uint64_t id) {
    enum { LINE = 64 };
    sdb_bytes record = sdb_store_get(store, sdb_column_key(column, id));
    size_t step = record.size < PAGE / 2 ? 2 * LINE : PAGE;
    for (size_t at = 0; at + LINE < record.size && at < MOST_PAGES * PAGE; at += step) {
        sdb_prefetch((const char *)record.data + at);
        sdb_prefetch((const char *)record.data + at + LINE);
    }
}

void sdb_column_gather(sdb_store *store, sdb_column column, const sdb_chunk *chunk, size_t offset,
                       size_t size, void *out, size_t stride) {
    uint8_t *next = out;
    selection chosen;
    select_chunk(&chosen, chunk, column);
    for (uint64_t id = sdb_chunk_next(chunk, 0); id;) {
        sdb_run run = sdb_column_run(store, column, id);
        uint64_t selected[SDB_RUN_WORDS], later = sdb_chunk_next(chunk, run.first + column.run - 1);
        if (later) prefetch_run(store, column, later);
        select_slots(&chosen, run.first, selected);
        uint64_t missing = 0;
        for (size_t word = 0; word < SDB_RUN_WORDS; word++)
            missing |= selected[word] & ~run.base.present[word];
        if (missing) {
            sdb_store_damaged(store, "column %" PRIu64 " lacks a row near id %" PRIu64,
                              column.number, id);
            for (size_t at = sdb_chunk_count(chunk); at--;)
                memset((uint8_t *)out + at * stride, 0, size);
            return;
        }
        size_t count = gather_run(next, stride, &run.base, column.width, offset, size, selected);
        if (run.patch.count)
            overlay(next, stride, selected, &run.patch, column.width, offset, size);
        next += count * stride;
        id = later;
    }
}

/* ---- Changing ---- */

/* Some slots of a run, all within 64 of the first. */
typedef struct slots {
    uint32_t first;
    uint64_t bits; /* bit 0 is `first` */
} slots;

/* Marks the slots, and returns how many were not marked before. */
static uint32_t mark(const sdb_packed_rows *packed, slots chosen,
                     uint64_t out_present[SDB_RUN_WORDS + 1]) {
    memcpy(out_present, packed->present, BITMAP_SIZE);
    out_present[SDB_RUN_WORDS] = 0;
    uint64_t *words = out_present + chosen.first / 64;
    uint64_t low = chosen.bits << chosen.first % 64,
             high = chosen.bits >> 1 >> (63 - chosen.first % 64);
    uint32_t added = sdb_count_bits(low & ~words[0]) + sdb_count_bits(high & ~words[1]);
    words[0] |= low;
    words[1] |= high;
    return added;
}

/* True unless a row that stays lies between the slots. */
static bool are_side_by_side(const uint64_t *present, slots chosen) {
    uint32_t last = chosen.first + sdb_highest_bit(chosen.bits);
    return sdb_rows_before(present, last) - sdb_rows_before(present, chosen.first) + 1 ==
           sdb_count_bits(chosen.bits);
}

/* False, with nothing done, unless the rows end up side by side. */
static bool put_rows(sdb_store *store, sdb_column column, sdb_key key, sdb_packed_rows old,
                     slots chosen, const void *rows) {
    uint64_t present[SDB_RUN_WORDS + 1];
    uint32_t added = mark(&old, chosen, present), count = sdb_count_bits(chosen.bits);
    if (chosen.bits & (chosen.bits + 1) && !are_side_by_side(present, chosen)) return false;
    uint32_t before = sdb_rows_before(present, chosen.first);
    uint8_t *record = sdb_store_edit(store, key, record_size(column, old.count + added));
    if (!record) return true;
    size_t width = column.width, after = old.count - before - (count - added);
    uint8_t *place = record + BITMAP_SIZE + before * width;
    if (added) {
        memcpy(record, present, BITMAP_SIZE);
        if (after) memmove(place + count * width, place + (count - added) * width, after * width);
    }
    memcpy(place, rows, count * width);
    return true;
}

/* Moves the patch's rows into the base. */
static void fold(sdb_store *store, sdb_column column, sdb_run *run) {
    if (!run->patch.count) return;
    sdb_key key = sdb_column_key(column, run->first);
    uint64_t *present = sdb_store_edit(store, key, record_size(column, run->base.count));
    if (present)
        overlay((uint8_t *)(present + SDB_RUN_WORDS), column.width, present, &run->patch,
                column.width, 0, column.width);
    sdb_store_delete(store, sdb_column_patch_key(key));
    *run = sdb_column_run(store, column, run->first);
}

/* A patch pays while it is small beside a base that is not being rewritten anyway. */
static bool suits_patch(sdb_store *store, sdb_column column, const sdb_run *run, slots chosen) {
    uint64_t unused[SDB_RUN_WORDS + 1];
    if (!sdb_column_may_have_patch(column, &run->base) ||
        sdb_store_is_buffered(store, sdb_column_key(column, run->first)) ||
        mark(&run->base, chosen, unused))
        return false;
    return (run->patch.count + mark(&run->patch, chosen, unused)) * PATCH_SHARE <= run->base.count;
}

/* Bit 0 of `bits` is set, and stands for `first`. False as for put_rows. */
static bool put_in_run(sdb_store *store, sdb_column column, uint64_t first, uint64_t bits,
                       const void *rows) {
    sdb_run run = sdb_column_run(store, column, first);
    sdb_key key = sdb_column_key(column, first);
    slots chosen = {(uint32_t)(first - run.first), bits};
    if (suits_patch(store, column, &run, chosen))
        return put_rows(store, column, sdb_column_patch_key(key), run.patch, chosen, rows);
    fold(store, column, &run);
    return put_rows(store, column, key, run.base, chosen, rows);
}

void sdb_column_put_bits(sdb_store *store, sdb_column column, uint64_t first, uint64_t bits,
                         const void *rows) {
    const uint8_t *next = rows;
    for (bool together = true; bits;) {
        unsigned skipped = sdb_lowest_bit(bits);
        uint64_t id = first + skipped;
        uint64_t part = bits >> skipped & sdb_bit_span(0, column.run - id % column.run);
        if (!together) part &= ~(part + 1); /* the ids up to the first gap */
        if (put_in_run(store, column, id, part, next)) {
            next += (size_t)sdb_count_bits(part) * column.width;
            bits ^= part << skipped;
        } else {
            together = false;
        }
    }
}

void sdb_column_put(sdb_store *store, sdb_column column, uint64_t first, size_t count,
                    const void *rows) {
    for (size_t done = 0; done < count; done += 64)
        sdb_column_put_bits(store, column, first + done, sdb_bit_span(0, count - done),
                            (const uint8_t *)rows + done * column.width);
}

static void remove_from_run(sdb_store *store, sdb_column column, sdb_run *run,
                            const uint64_t doomed[SDB_RUN_WORDS]) {
    sdb_key key = sdb_column_key(column, run->first);
    uint32_t count = run->base.count, left = count;
    for (size_t word = 0; word < SDB_RUN_WORDS; word++)
        left -= sdb_count_bits(run->base.present[word] & doomed[word]);
    if (left == count) return;
    if (!left) {
        sdb_store_delete(store, key);
        sdb_store_delete(store, sdb_column_patch_key(key));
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
    selection chosen;
    select_chunk(&chosen, chunk, column);
    for (uint64_t id = sdb_chunk_next(chunk, 0); id;) {
        sdb_run run = sdb_column_run(store, column, id);
        uint64_t doomed[SDB_RUN_WORDS];
        select_slots(&chosen, run.first, doomed);
        remove_from_run(store, column, &run, doomed);
        id = sdb_chunk_next(chunk, run.first + column.run - 1);
    }
}
