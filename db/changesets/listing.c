#include "db/changesets/listing.h"

#include "db/entities/entity.h"

#include <inttypes.h>
#include <stdio.h>

struct scn_listing {
    sdb_cells cells;
    size_t next_cell;
    /* Of the cell in hand. Its `failed` stands for any lack of memory. */
    SDB_ARRAY(scn_difference) rows;
    size_t next_row;
    sdb_arena arena;
    sdb_buffer path;
};

static scn_difference_kind kind_of_move(const sdb_cell *cell) {
    if (sdb_cell_adds(cell)) return SCN_DIFFERENCE_CREATED;
    if (sdb_cell_removes(cell)) return SCN_DIFFERENCE_DESTROYED;
    return sdb_position_unpack(cell->values[SDB_BEFORE]).parent ==
                   sdb_position_unpack(cell->values[SDB_AFTER]).parent
               ? SCN_DIFFERENCE_REORDERED
               : SCN_DIFFERENCE_MOVED;
}

scn_difference_kind sdb_cell_kind(const sdb_cell *cell) {
    bool adds = sdb_cell_adds(cell);
    switch (cell->aspect) {
    case SDB_ASPECT_USER_VERSION: return SCN_DIFFERENCE_USER_VERSION;
    case SDB_ASPECT_META: return SCN_DIFFERENCE_META;
    case SDB_ASPECT_PLACE: return kind_of_move(cell);
    case SDB_ASPECT_NAME: return SCN_DIFFERENCE_RENAMED;
    case SDB_ASPECT_KEY: return SCN_DIFFERENCE_KEY;
    case SDB_ASPECT_DISABLED: return SCN_DIFFERENCE_ENABLED;
    case SDB_ASPECT_STATIC: return SCN_DIFFERENCE_STATIC;
    case SDB_ASPECT_TAG: return adds ? SCN_DIFFERENCE_TAG_ADDED : SCN_DIFFERENCE_TAG_REMOVED;
    case SDB_ASPECT_COMPONENT:
        if (*cell->field) return SCN_DIFFERENCE_FIELD;
        return adds ? SCN_DIFFERENCE_COMPONENT_ADDED : SCN_DIFFERENCE_COMPONENT_REMOVED;
    case SDB_ASPECT_GROUP: return SCN_DIFFERENCE_GROUP;
    default: return SCN_DIFFERENCE_TYPE;
    }
}

/* NULL when out of memory. */
static const char *id_locator(scn_id id, sdb_arena *arena) {
    if (sdb_is_forest(id)) return id == SCN_SCENE ? "/" : "~/";
    char text[24];
    (void)snprintf(text, sizeof text, "@%" PRIu64, id);
    return id ? sdb_arena_copy_text(arena, text) : "";
}

bool sdb_cell_show(const sdb_cell *cell, sdb_bytes packed, sdb_arena *arena, scn_value *out_value) {
    *out_value = (scn_value){SCN_KIND_NULL};
    if (cell->aspect == SDB_ASPECT_DISABLED || cell->aspect == SDB_ASPECT_STATIC) {
        *out_value =
            (scn_value){SCN_KIND_BOOL, !packed.size == (cell->aspect == SDB_ASPECT_DISABLED)};
    } else if (cell->aspect == SDB_ASPECT_NAME && !packed.size) {
        *out_value = sdb_text_value("");
    } else if (cell->aspect == SDB_ASPECT_TAG) {
        if (packed.size && cell->number) *out_value = sdb_unsigned(cell->number);
    } else if (cell->aspect == SDB_ASPECT_PLACE && packed.size) {
        sdb_position position = sdb_position_unpack(packed);
        const char *parent = id_locator(position.parent, arena);
        if (!parent) return false;
        bool stays = position.parent == sdb_position_unpack(cell->values[SDB_AFTER]).parent &&
                     kind_of_move(cell) == SCN_DIFFERENCE_REORDERED;
        *out_value = stays ? sdb_unsigned(position.index) : sdb_text_value(parent);
    } else if (cell->aspect != SDB_ASPECT_COMPONENT || *cell->field) {
        return sdb_value_unpack(packed, arena, out_value);
    }
    return true;
}

static void add_row(scn_listing *self, const sdb_cell *cell, const char *field,
                    const sdb_bytes values[2]) {
    scn_difference row = {sdb_cell_kind(cell), cell->id, id_locator(cell->id, &self->arena),
                          cell->subject, sdb_arena_copy_text(&self->arena, field)};
    self->rows.failed |= !row.locator || !row.field || self->path.failed ||
                         !sdb_cell_show(cell, values[SDB_BEFORE], &self->arena, &row.old_value) ||
                         !sdb_cell_show(cell, values[SDB_AFTER], &self->arena, &row.new_value);
    sdb_array_push(&self->rows, row);
}

/* ---- A row for each leaf. The first two give false for a value that is to be shown whole. ---- */

static void add_leaves(scn_listing *self, const sdb_cell *cell, const sdb_bytes values[2]);

static bool add_entries(scn_listing *self, const sdb_cell *cell, const sdb_bytes values[2]) {
    sdb_keyed_rows entries = {0};
    size_t length = self->path.size;
    bool is_keyed = sdb_packed_align(values, 2, &entries);
    for (size_t at = 0; is_keyed && at < entries.count; at++) {
        sdb_packed_step_append(&self->path, sdb_packed_head(values[SDB_AFTER]).kind,
                               entries.items[at].key);
        add_leaves(self, cell, entries.items[at].values);
        self->path.size = length;
    }
    self->rows.failed |= entries.failed;
    sdb_array_free(&entries);
    return is_keyed;
}

static bool holds_keyed(const sdb_packed_parts *list) {
    scn_value first = list->count ? sdb_packed_head(list->items[0]) : (scn_value){SCN_KIND_NULL};
    return sdb_value_is_keyed(&first);
}

static bool add_elements(scn_listing *self, const sdb_cell *cell, const sdb_bytes values[2]) {
    if (sdb_packed_head(values[SDB_BEFORE]).kind != SCN_KIND_LIST ||
        sdb_packed_head(values[SDB_AFTER]).kind != SCN_KIND_LIST)
        return false;
    sdb_packed_parts old = {0}, now = {0};
    sdb_packed_split(values[SDB_BEFORE], &old);
    sdb_packed_split(values[SDB_AFTER], &now);
    bool has_parts = holds_keyed(&old) || holds_keyed(&now);
    sdb_hunk hunk = sdb_hunk_between(&old, &now);
    size_t length = self->path.size;
    for (size_t at = hunk.first; has_parts && (at < hunk.old_end || at < hunk.new_end); at++) {
        sdb_bytes elements[2] = {{0}};
        if (at < hunk.old_end) elements[SDB_BEFORE] = old.items[at];
        if (at < hunk.new_end) elements[SDB_AFTER] = now.items[at];
        sdb_path_append_subscript(&self->path, &(scn_value){SCN_KIND_INT, (int64_t)at});
        add_leaves(self, cell, elements);
        self->path.size = length;
    }
    self->rows.failed |= old.failed || now.failed;
    sdb_array_free(&old);
    sdb_array_free(&now);
    return has_parts;
}

static void add_leaves(scn_listing *self, const sdb_cell *cell, const sdb_bytes values[2]) {
    if (sdb_bytes_equal(values[SDB_BEFORE], values[SDB_AFTER])) return;
    bool has_both = values[SDB_BEFORE].size && values[SDB_AFTER].size;
    if (has_both && (add_entries(self, cell, values) || add_elements(self, cell, values))) return;
    add_row(self, cell, sdb_buffer_text(&self->path), values);
}

static void add_cell(scn_listing *self, const sdb_cell *cell) {
    self->path.size = 0;
    if (*cell->field) sdb_path_append_name(&self->path, cell->field, strlen(cell->field));
    if (!sdb_cell_is_bystander(cell)) add_leaves(self, cell, cell->values);
}

scn_status scn_listing_open(const scn_changeset *changeset, scn_listing **out_listing,
                            scn_error *error) {
    if (out_listing) *out_listing = NULL;
    if (!changeset || !out_listing)
        return sdb_fail(error, SCN_MISUSE, "scn_listing_open: changeset or out_listing is NULL");
    scn_listing *self = sdb_calloc(1, sizeof *self);
    if (self) sdb_changeset_cells(changeset, &self->cells);
    if (!self || self->cells.failed) {
        scn_listing_close(self);
        return sdb_no_memory(error);
    }
    *out_listing = self;
    return SCN_OK;
}

scn_status scn_listing_next(scn_listing *listing, const scn_difference **out_difference,
                            scn_error *error) {
    if (out_difference) *out_difference = NULL;
    if (!listing || !out_difference)
        return sdb_fail(error, SCN_MISUSE, "scn_listing_next: listing or out_difference is NULL");
    while (listing->next_row == listing->rows.count && !listing->rows.failed) {
        if (listing->next_cell == listing->cells.count)
            return sdb_fail(error, SCN_DONE, "no more changes");
        listing->next_row = listing->rows.count = 0;
        sdb_arena_reset(&listing->arena);
        add_cell(listing, &listing->cells.items[listing->next_cell++]);
    }
    if (listing->rows.failed) return sdb_no_memory(error);
    *out_difference = &listing->rows.items[listing->next_row++];
    return SCN_OK;
}

void scn_listing_close(scn_listing *listing) {
    if (!listing) return;
    sdb_array_free(&listing->cells);
    sdb_array_free(&listing->rows);
    sdb_arena_free(&listing->arena);
    sdb_buffer_free(&listing->path);
    sdb_free(listing);
}
