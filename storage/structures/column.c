#include "storage/structures/column.h"

#include <inttypes.h>
#include <string.h>

enum {
    BITMAP_SIZE = SDB_RUN_WORDS * sizeof(uint64_t),
    LINE = 64,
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

static void prefetch_bitmap(sdb_bytes record) {
    if (record.size < BITMAP_SIZE) return;
    sdb_prefetch(record.data);
    sdb_prefetch((const char *)record.data + BITMAP_SIZE - 1);
}

void sdb_column_prefetch(sdb_store *store, sdb_column column, uint64_t id) {
    sdb_key key = sdb_column_key(column, id);
    sdb_bytes record = sdb_store_get(store, key);
    prefetch_bitmap(record);
    if (record.size >= SMALLEST_PATCHED)
        prefetch_bitmap(sdb_store_get(store, sdb_column_patch_key(key)));
}

/* The first of `count` rows from that slot on, with the patch laid over them in `scratch`. */
static const void *patched_copy(const sdb_run *run, size_t width, uint32_t slot, size_t count,
                                uint8_t *scratch) {
    size_t first = sdb_rows_before(run->base.present, slot), rank = 0;
    const uint8_t *from = run->patch.rows;
    memcpy(scratch, run->base.rows + first * width, count * width);
    for (size_t word = 0; word < SDB_RUN_WORDS; rank += sdb_count_bits(run->base.present[word++])) {
        for (uint64_t bits = run->patch.present[word]; bits; bits &= bits - 1, from += width) {
            size_t at = rank + sdb_count_bits(run->base.present[word] & (bits - 1) & ~bits) - first;
            if (at < count) memcpy(scratch + at * width, from, width);
        }
    }
    return scratch;
}

static void prefetch_whole(sdb_bytes record) {
    for (size_t at = 0; at < record.size; at += LINE) sdb_prefetch((const char *)record.data + at);
}

const void *sdb_column_view(sdb_store *store, sdb_column column, const uint64_t *ids, size_t *count,
                            void *scratch) {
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
    if (!taken) return NULL;
    uint32_t slot = (uint32_t)(ids[0] - run.first);
    const uint8_t *first = sdb_packed_row(&run.base, column, slot);
    const uint8_t *last = sdb_packed_row(&run.base, column, (uint32_t)(ids[taken - 1] - run.first));
    if (!first || !last || (size_t)(last - first) != (taken - 1) * column.width) return NULL;
    /* Asking for more than the next run's bitmap upsets some processors' own reading ahead. */
    sdb_key next = sdb_column_key(column, run.first + column.run);
    sdb_prefetch(sdb_store_get(store, next).data);
    *count = taken;
    if (!run.patch.count) return first;
    prefetch_whole(sdb_store_get(store, sdb_column_patch_key(next)));
    return patched_copy(&run, column.width, slot, taken, scratch);
}

/* Where a slot's row lies in a record, or 0 if it has none. It counts no more bits than it must,
 * and none in a record that only a full run fills. */
static inline size_t row_offset(sdb_store *store, sdb_column column, sdb_key key, sdb_bytes record,
                                uint32_t slot) {
    size_t rank = slot;
    if (record.size <= record_size(column, column.run - 1)) {
        if (!record.size) return 0;
        const uint64_t *present = record.data;
        if (record.size > BITMAP_SIZE && !(present[slot / 64] & sdb_bit(slot))) return 0;
        if (record.size > BITMAP_SIZE) rank = sdb_rows_before(present, slot);
    }
    size_t offset = BITMAP_SIZE + rank * column.width;
    if (offset + column.width <= record.size) return offset;
    sdb_store_malformed(store, key);
    return 0;
}

/* The record that holds an id's row, and the row's offset there, or 0 if it has none. */
typedef struct row_place {
    sdb_key key;
    sdb_bytes record;
    size_t offset;
    bool is_patched;
} row_place;

static inline row_place place_of(sdb_store *store, sdb_column column, uint64_t id) {
    uint32_t slot = (uint32_t)(id % column.run);
    row_place base = {sdb_column_key(column, id)};
    base.record = sdb_store_get(store, base.key);
    base.offset = row_offset(store, column, base.key, base.record, slot);
    if (!base.offset || base.record.size < SMALLEST_PATCHED) return base;
    sdb_prefetch((const char *)base.record.data + base.offset);
    row_place patch = {sdb_column_patch_key(base.key), .is_patched = true};
    patch.record = sdb_store_get(store, patch.key);
    patch.offset = row_offset(store, column, patch.key, patch.record, slot);
    return patch.offset ? patch : base;
}

const void *sdb_column_get(sdb_store *store, sdb_column column, uint64_t id) {
    row_place place = place_of(store, column, id);
    return place.offset ? (const char *)place.record.data + place.offset : NULL;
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
static void select_slots(const selection *chosen, uint64_t first, uint64_t *restrict out) {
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

static void insert_row(sdb_store *store, sdb_column column, sdb_key key, sdb_packed_rows old,
                       uint32_t slot, const void *row) {
    size_t width = column.width, before = sdb_rows_before(old.present, slot);
    uint64_t *present = sdb_store_edit(store, key, record_size(column, old.count + 1));
    if (!present) return;
    present[slot / 64] |= sdb_bit(slot);
    uint8_t *place = (uint8_t *)(present + SDB_RUN_WORDS) + before * width;
    if (before < old.count) memmove(place + width, place, (old.count - before) * width);
    memcpy(place, row, width);
}

/* The patch stays as it is, since it goes by slots. */
void sdb_column_put_one(sdb_store *store, sdb_column column, uint64_t id, const void *row) {
    sdb_key key = sdb_column_key(column, id);
    sdb_packed_rows base = read_rows(store, column, key);
    uint32_t slot = (uint32_t)(id % column.run);
    if (base.present[slot / 64] & sdb_bit(slot))
        sdb_column_replace(store, column, id, row);
    else
        insert_row(store, column, key, base, slot, row);
}

sdb_replacement sdb_column_replace(sdb_store *store, sdb_column column, uint64_t id,
                                   const void *row) {
    row_place old = place_of(store, column, id);
    if (!old.offset) return SDB_ROW_ABSENT;
    if (!memcmp((const char *)old.record.data + old.offset, row, column.width)) return SDB_ROW_SAME;
    if (old.is_patched || old.record.size < SMALLEST_PATCHED ||
        sdb_store_is_buffered(store, old.key)) {
        char *record = sdb_store_edit(store, old.key, old.record.size);
        if (record) memcpy(record + old.offset, row, column.width);
        return SDB_ROW_CHANGED;
    }
    sdb_key patch_key = sdb_column_patch_key(old.key);
    sdb_packed_rows patch = read_rows(store, column, patch_key);
    if ((size_t)(patch.count + 1) * PATCH_SHARE * column.width <= old.record.size - BITMAP_SIZE)
        insert_row(store, column, patch_key, patch, (uint32_t)(id % column.run), row);
    else
        put_in_run(store, column, id, 1, row);
    return SDB_ROW_CHANGED;
}

void sdb_column_put(sdb_store *store, sdb_column column, uint64_t first, size_t count,
                    const void *rows) {
    for (size_t done = 0; done < count; done += 64)
        sdb_column_put_bits(store, column, first + done, sdb_bit_span(0, count - done),
                            (const uint8_t *)rows + done * column.width);
}

static void remove_from_run(sdb_store *store, sdb_column column, uint64_t first, uint64_t bits) {
    sdb_run run = sdb_column_run(store, column, first);
    sdb_key key = sdb_column_key(column, first);
    uint32_t slot = (uint32_t)(first - run.first), count = run.base.count;
    for (uint64_t left = bits; left; left &= left - 1) {
        uint32_t next = slot + sdb_lowest_bit(left);
        if (!(run.base.present[next / 64] & sdb_bit(next))) bits ^= left & (0 - left);
    }
    if (!bits) return;
    if (sdb_count_bits(bits) == count) {
        sdb_store_delete(store, key);
        sdb_store_delete(store, sdb_column_patch_key(key));
        return;
    }
    fold(store, column, &run);
    uint64_t *present = sdb_store_edit(store, key, record_size(column, count));
    if (!present) return;
    uint8_t *rows = (uint8_t *)(present + SDB_RUN_WORDS);
    size_t width = column.width, kept = sdb_rows_before(present, slot), unmoved = kept;
    for (; bits; bits &= bits - 1) {
        uint32_t next = slot + sdb_lowest_bit(bits);
        size_t row = sdb_rows_before(present, next) + (unmoved - kept);
        if (row > unmoved)
            memmove(rows + kept * width, rows + unmoved * width, (row - unmoved) * width);
        kept += row - unmoved;
        unmoved = row + 1;
        present[next / 64] ^= sdb_bit(next);
    }
    memmove(rows + kept * width, rows + unmoved * width, (count - unmoved) * width);
    size_t left = kept + count - unmoved, size = record_size(column, left);
    memset(rows + left * width, 0, size - BITMAP_SIZE - left * width);
    sdb_store_edit(store, key, size);
}

void sdb_column_remove(sdb_store *store, sdb_column column, sdb_id_word ids) {
    for (uint64_t bits = ids.bits; bits;) {
        unsigned skipped = sdb_lowest_bit(bits);
        uint64_t id = ids.first + skipped;
        uint64_t part = bits >> skipped & sdb_bit_span(0, column.run - id % column.run);
        remove_from_run(store, column, id, part);
        bits ^= part << skipped;
    }
}
