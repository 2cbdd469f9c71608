#include "db/changesets/record.h"

#include "db/changesets/moves.h"
#include "db/changesets/overwrites.h"
#include "db/entities/entity.h"
#include "db/scene/suspects.h"

enum { PROGRESS_STEP = 256, FEWEST_BYTES_IN_A_PLACE = 16 };

static const unsigned EVERY_ASPECT = ~0U;

/* Something to compare in some of the 64 entities from `first` on. The file counts as the id 0. */
typedef struct clue {
    scn_id first;
    uint64_t bits;
    unsigned aspects;   /* a bit for each */
    uint64_t component; /* a type's number on both sides, or 0 */
} clue;

typedef struct comparison {
    scn_txn *caller;
    scn_txn *scenes[2];
    size_t most_bytes;
    bool has_notes; /* which say where to look */
    bool types_differ;
    SDB_ARRAY(clue) clues;
    sdb_idset candidates; /* that may have moved */
    sdb_moves moves;
    sdb_scene_reader readers[2];
    sdb_cells cells[2]; /* of the entity in hand */
    sdb_cell_writer writer;
    sdb_overwrites overwrites;
} comparison;

static unsigned bit_of(sdb_aspect aspect) { return 1U << aspect; }

/* ---- Where to look ---- */

static void add_clue(comparison *self, clue found) {
    clue *last = self->clues.count ? sdb_array_last(&self->clues) : NULL;
    if (last && last->first == found.first && last->aspects == found.aspects &&
        last->component == found.component) {
        last->bits |= found.bits;
    } else if (found.bits) {
        sdb_array_push(&self->clues, found);
    }
}

static void add_chunk(comparison *self, const sdb_chunk *chunk, unsigned aspects,
                      uint64_t component) {
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++)
        add_clue(self,
                 (clue){sdb_chunk_word_id(chunk, word), chunk->words[word], aspects, component});
}

static void add_holders(comparison *self, uint64_t component) {
    sdb_chunk chunk;
    for (int side = SDB_BEFORE; side <= SDB_AFTER; side++) {
        SDB_EACH_CHUNK(&self->scenes[side]->store, sdb_component_set(component), &chunk) {
            add_chunk(self, &chunk, 0, component);
        }
    }
}

static scn_status add_suspects(comparison *self) {
    scn_txn *after = self->scenes[SDB_AFTER];
    scn_status status = sdb_find_suspects(self->scenes[SDB_BEFORE], after, &self->candidates);
    if (status != SCN_OK) self->caller->error = after->error;
    add_clue(self, (clue){0, 1, EVERY_ASPECT});
    for (size_t at = 0; at < self->candidates.chunk_count; at++)
        add_chunk(self, self->candidates.chunks[at], EVERY_ASPECT, 0);
    return status;
}

static unsigned aspects_of(scn_change_kind kind) {
    switch (kind) {
    case SCN_CHANGE_CREATED:
    case SCN_CHANGE_DESTROYED: return EVERY_ASPECT;
    case SCN_CHANGE_RENAMED: return bit_of(SDB_ASPECT_NAME);
    case SCN_CHANGE_KEY: return bit_of(SDB_ASPECT_KEY);
    case SCN_CHANGE_ENABLED: return bit_of(SDB_ASPECT_DISABLED);
    case SCN_CHANGE_STATIC: return bit_of(SDB_ASPECT_STATIC);
    case SCN_CHANGE_TAG: return bit_of(SDB_ASPECT_TAG);
    case SCN_CHANGE_GROUP: return bit_of(SDB_ASPECT_GROUP);
    case SCN_CHANGE_SCHEMA:
        return bit_of(SDB_ASPECT_NAMED_TYPE) | bit_of(SDB_ASPECT_COMPONENT_TYPE);
    case SCN_CHANGE_META: return bit_of(SDB_ASPECT_USER_VERSION) | bit_of(SDB_ASPECT_META);
    default: return 0;
    }
}

static void add_note(comparison *self, sdb_log_range note) {
    scn_change_kind kind = sdb_topic_kind(note.topic);
    uint64_t subject = sdb_topic_subject(note.topic);
    clue found = {.aspects = aspects_of(kind),
                  .component = kind == SCN_CHANGE_COMPONENT ? subject : 0};
    if (kind <= SCN_CHANGE_REORDERED)
        sdb_idset_add_range(&self->candidates, note.first, note.count);
    if (kind == SCN_CHANGE_SCHEMA) self->types_differ = true;
    if (kind == SCN_CHANGE_SCHEMA && subject) add_holders(self, subject);
    for (uint64_t span; note.count && (found.aspects || found.component);
         note.first += span, note.count -= span) {
        span = sdb_span_in_word(note.first, note.count);
        found.first = note.first - note.first % 64;
        found.bits = sdb_bit_span(note.first, span);
        add_clue(self, found);
    }
}

static void add_places(comparison *self, const sdb_idset *ids) {
    for (size_t at = 0; at < ids->chunk_count; at++)
        add_chunk(self, ids->chunks[at], bit_of(SDB_ASPECT_PLACE), 0);
}

static int compare_clues(const void *left, const void *right) {
    const clue *a = left, *b = right;
    if (a->first != b->first) return a->first < b->first ? -1 : 1;
    return (a->component > b->component) - (a->component < b->component);
}

static void sort_clues(comparison *self) {
    for (size_t at = 1; at < self->clues.count; at++) {
        if (compare_clues(&self->clues.items[at - 1], &self->clues.items[at]) <= 0) continue;
        sdb_array_sort(&self->clues, compare_clues);
        return;
    }
}

/* ---- One entity ---- */

static void read_component(comparison *self, scn_id id, uint64_t number) {
    for (int side = SDB_BEFORE; side <= SDB_AFTER; side++) {
        if (number <= sdb_type_count(self->scenes[side]))
            sdb_read_component(&self->readers[side], id, sdb_type_get(self->scenes[side], number),
                               &self->cells[side]);
    }
}

static void read_aspects(comparison *self, scn_id id, unsigned aspects) {
    for (int side = SDB_BEFORE; aspects && side <= SDB_AFTER; side++) {
        if (id && !sdb_is_alive(self->scenes[side], id)) continue;
        for (sdb_aspect aspect = SDB_ASPECT_NAMED_TYPE; aspect <= SDB_ASPECT_GROUP; aspect++) {
            if (aspects & bit_of(aspect))
                sdb_read_aspect(&self->readers[side], id, aspect, &self->cells[side]);
        }
    }
}

static void write_differences(comparison *self) {
    sdb_cells *old = &self->cells[SDB_BEFORE], *now = &self->cells[SDB_AFTER];
    if (old->count > 1) sdb_array_sort(old, sdb_cell_order);
    if (now->count > 1) sdb_array_sort(now, sdb_cell_order);
    for (size_t i = 0, j = 0; i < old->count || j < now->count;) {
        int order = j == now->count   ? -1
                    : i == old->count ? 1
                                      : sdb_cell_order(&old->items[i], &now->items[j]);
        sdb_cell cell = order < 0 ? old->items[i] : now->items[j];
        if (sdb_is_type_aspect(cell.aspect))
            cell.number = sdb_type_numbers(order <= 0 ? old->items[i].number : 0,
                                           order >= 0 ? cell.number : 0);
        cell.values[SDB_AFTER] = order >= 0 ? now->items[j++].values[0] : (sdb_bytes){0};
        cell.values[SDB_BEFORE] = order <= 0 ? old->items[i++].values[0] : (sdb_bytes){0};
        if (cell.aspect == SDB_ASPECT_PLACE)
            cell.number = sdb_idset_has(&self->moves.moved, cell.id);
        sdb_cell_write(&self->writer, &cell);
    }
    old->count = now->count = 0;
    sdb_arena_reset(&self->readers[SDB_BEFORE].arena);
    sdb_arena_reset(&self->readers[SDB_AFTER].arena);
}

static void compare_entity(comparison *self, scn_id id, const clue *clues, size_t count) {
    unsigned aspects = 0;
    bool has_place = false;
    for (const clue *each = clues; each < clues + count; each++) {
        if (!(each->bits & sdb_bit(id))) continue;
        aspects |= each->aspects;
        has_place |= each->aspects == bit_of(SDB_ASPECT_PLACE);
    }
    read_aspects(self, id, has_place ? aspects : aspects & ~bit_of(SDB_ASPECT_PLACE));
    uint64_t last = 0;
    for (const clue *each = clues; aspects != EVERY_ASPECT && each < clues + count; each++) {
        if (each->bits & sdb_bit(id) && each->component != last)
            read_component(self, id, last = each->component);
    }
    write_differences(self);
}

/* ---- All of them ---- */

/* The clues are those of one word. */
static void compare_word(comparison *self, const clue *clues, size_t count) {
    uint64_t bits = 0, more_than_fields = 0;
    for (const clue *each = clues; each < clues + count; each++) {
        bits |= each->bits;
        more_than_fields |=
            each->aspects || self->types_differ
                ? each->bits
                : sdb_overwrites_add(&self->overwrites, each->component, each->first, each->bits);
    }
    for (; more_than_fields; more_than_fields &= more_than_fields - 1) {
        scn_id id = clues->first + sdb_lowest_bit(more_than_fields);
        uint64_t earlier = bits & (sdb_bit(id) - 1);
        sdb_overwrites_record(&self->overwrites, clues->first, earlier);
        sdb_overwrites_flush(&self->overwrites);
        compare_entity(self, id, clues, count);
        bits ^= earlier | sdb_bit(id);
    }
    sdb_overwrites_record(&self->overwrites, clues->first, bits);
    sdb_overwrites_end_word(&self->overwrites);
}

static scn_status check(comparison *self, uint64_t done) {
    scn_txn *caller = self->caller;
    for (int side = SDB_BEFORE; side <= SDB_AFTER; side++) {
        scn_txn *scene = self->scenes[side];
        if (self->cells[side].failed) return sdb_txn_no_memory(caller);
        if (sdb_txn_leave(scene, SCN_OK) != SCN_OK) return (caller->error = scene->error).status;
    }
    if (self->clues.failed || self->candidates.failed) return sdb_txn_no_memory(caller);
    if (self->writer.cells.size > self->most_bytes)
        return sdb_txn_fail(caller, SCN_LIMIT, "the changeset is too large");
    return done && done % PROGRESS_STEP == 0 ? sdb_txn_progress(caller, done, 0) : SCN_OK;
}

static scn_status compare(comparison *self) {
    if (!self->has_notes) SDB_TRY(add_suspects(self));
    sdb_moves_find(self->scenes, &self->candidates, &self->moves);
    if (sdb_idset_count(&self->moves.moved) > self->most_bytes / FEWEST_BYTES_IN_A_PLACE)
        return sdb_txn_fail(self->caller, SCN_LIMIT, "the changeset is too large");
    add_places(self, &self->moves.moved);
    add_places(self, &self->moves.bystanders);
    sort_clues(self);
    const clue *clues = self->clues.items;
    for (size_t first = 0, end = 0, words = 0; first < self->clues.count; first = end) {
        while (end < self->clues.count && clues[end].first == clues[first].first) end++;
        compare_word(self, clues + first, end - first);
        SDB_TRY(check(self, ++words));
    }
    sdb_overwrites_flush(&self->overwrites);
    return check(self, 0);
}

static uint64_t highest_of(const comparison *self, sdb_counter counter) {
    uint64_t before = sdb_counter_get(self->scenes[SDB_BEFORE], counter);
    uint64_t after = sdb_counter_get(self->scenes[SDB_AFTER], counter);
    return before > after ? before : after;
}

static scn_status compare_and_free(comparison *self, scn_changeset **out_changeset) {
    for (int side = SDB_BEFORE; side <= SDB_AFTER; side++)
        self->readers[side].txn = self->scenes[side];
    self->writer = sdb_cell_writer_start(highest_of(self, SDB_COUNTER_LAST_ID),
                                         highest_of(self, SDB_COUNTER_LAST_TAG_KEY));
    self->overwrites = (sdb_overwrites){self->readers, &self->writer};
    scn_status status =
        sdb_cell_writer_finish(&self->writer, compare(self), out_changeset, &self->caller->error);
    for (int side = SDB_BEFORE; side <= SDB_AFTER; side++) {
        sdb_scene_reader_free(&self->readers[side]);
        sdb_array_free(&self->cells[side]);
    }
    sdb_overwrites_free(&self->overwrites);
    sdb_array_free(&self->clues);
    sdb_idset_free(&self->candidates);
    sdb_moves_free(&self->moves);
    return status;
}

scn_status sdb_changeset_between(scn_txn *caller, scn_txn *before, scn_txn *after,
                                 scn_changeset **out_changeset) {
    comparison self = {caller, {before, after}, SIZE_MAX};
    return compare_and_free(&self, out_changeset);
}

/* While a transaction writes, the newest revision is the one that it began from. */
scn_status sdb_changeset_record(scn_txn *txn, size_t most_bytes, scn_changeset **out_changeset) {
    comparison self = {txn, {NULL, txn}, most_bytes, !txn->reset};
    SDB_TRY(scn_txn_begin_read(txn->db, &self.scenes[SDB_BEFORE], &txn->error));
    sdb_log_ranges notes = {0};
    if (self.has_notes) sdb_log_pending(&txn->store, &notes);
    for (size_t at = 0; at < notes.count; at++) add_note(&self, notes.items[at]);
    self.clues.failed |= notes.failed;
    sdb_array_free(&notes);
    scn_status status = compare_and_free(&self, out_changeset);
    scn_txn_abort(self.scenes[SDB_BEFORE]);
    return status;
}

scn_status scn_txn_changeset(scn_txn *txn, scn_changeset **out_changeset) {
    if (out_changeset) *out_changeset = NULL;
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, out_changeset);
    return sdb_changeset_record(txn, SIZE_MAX, out_changeset);
}
