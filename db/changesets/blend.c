/* The three-way merge of one value. Changes to different fields, keys or elements combine. */
#include "db/changesets/applier.h"

/* Ours comes first, so that its entries keep their order. */
enum { OURS, THEIRS, BASE };

typedef struct blender {
    sdb_applier *applier;
    const sdb_cell *cell;
    sdb_buffer path;
} blender;

/* Appends nothing if the result is no value. */
static void blend(blender *self, const sdb_bytes versions[3], sdb_buffer *out);

static void append(sdb_buffer *out, sdb_bytes packed) {
    sdb_buffer_append(out, packed.data, packed.size);
}

/* Appends a list, map or struct whose children are in `parts`, which it frees. */
static void append_whole(scn_kind kind, size_t size, sdb_buffer *parts, sdb_buffer *out) {
    sdb_head_pack((scn_value){kind, .size = size}, out);
    append(out, (sdb_bytes){parts->data, parts->size});
    out->failed |= parts->failed;
    sdb_buffer_free(parts);
}

/* The next three give false, with nothing appended, for values that they cannot take apart. */

static bool blend_entries(blender *self, const sdb_bytes versions[3], sdb_buffer *out) {
    sdb_keyed_rows rows = {0};
    sdb_buffer entries = {0};
    scn_kind kind = sdb_packed_head(versions[OURS]).kind;
    size_t count = 0, length = self->path.size;
    bool is_keyed = sdb_packed_align(versions, 3, &rows);
    for (size_t at = 0; is_keyed && at < rows.count; at++) {
        const sdb_keyed_row *row = &rows.items[at];
        size_t start = entries.size;
        append(&entries, row->key);
        sdb_packed_step_append(&self->path, kind, row->key);
        blend(self, row->values, &entries);
        self->path.size = length;
        if (entries.size == start + row->key.size) entries.size = start;
        count += entries.size > start;
    }
    out->failed |= rows.failed;
    sdb_array_free(&rows);
    if (is_keyed) append_whole(kind, count, &entries, out);
    return is_keyed;
}

/* A struct's first text, such as an item's id, tells whether it is still the same element. */
static sdb_bytes identity_of(sdb_bytes element, bool *out_failed) {
    sdb_packed_parts parts = {0};
    sdb_bytes identity = {0};
    if (sdb_packed_head(element).kind == SCN_KIND_STRUCT) sdb_packed_split(element, &parts);
    for (size_t at = 1; at < parts.count && !identity.size; at += 2) {
        if (sdb_packed_head(parts.items[at]).kind == SCN_KIND_STRING) identity = parts.items[at];
    }
    *out_failed |= parts.failed;
    sdb_array_free(&parts);
    return identity;
}

static void choose(blender *self, const sdb_bytes versions[3], sdb_buffer *out) {
    sdb_clash clash = {SCN_CONFLICT_VALUE, self->cell,       versions[BASE],
                       versions[OURS],     versions[THEIRS], sdb_buffer_text(&self->path)};
    append(out, versions[sdb_settle(self->applier, clash) ? THEIRS : OURS]);
}

static void blend_element(blender *self, const sdb_packed_parts lists[3], size_t at,
                          sdb_buffer *out) {
    sdb_bytes elements[] = {lists[OURS].items[at], lists[THEIRS].items[at], lists[BASE].items[at]};
    size_t length = self->path.size;
    bool is_same_element = true, is_contested = !sdb_bytes_equal(elements[OURS], elements[THEIRS]);
    for (int side = OURS; side <= THEIRS; side++) {
        is_contested &= !sdb_bytes_equal(elements[side], elements[BASE]);
        is_same_element &=
            !is_contested || sdb_bytes_equal(identity_of(elements[side], &out->failed),
                                             identity_of(elements[BASE], &out->failed));
    }
    sdb_path_append_subscript(&self->path, &(scn_value){SCN_KIND_INT, (int64_t)at});
    (is_contested && !is_same_element ? choose : blend)(self, elements, out);
    self->path.size = length;
}

static size_t append_range(const sdb_packed_parts *list, size_t first, size_t end,
                           sdb_buffer *out) {
    for (size_t at = first; at < end; at++) append(out, list->items[at]);
    return end - first;
}

/* Lists that kept their length go element by element. Others combine if they changed apart. */
static bool blend_parts(blender *self, const sdb_packed_parts lists[3], sdb_buffer *out) {
    sdb_buffer elements = {0};
    size_t count = lists[BASE].count;
    if (lists[OURS].count == count && lists[THEIRS].count == count) {
        for (size_t at = 0; at < count; at++) blend_element(self, lists, at, &elements);
    } else {
        sdb_hunk hunks[] = {sdb_hunk_between(&lists[BASE], &lists[OURS]),
                            sdb_hunk_between(&lists[BASE], &lists[THEIRS])};
        int early = hunks[OURS].old_end <= hunks[THEIRS].first ? OURS : THEIRS, late = !early;
        if (hunks[early].old_end > hunks[late].first || hunks[late].old_end == hunks[early].first)
            return false;
        count = append_range(&lists[early], 0, hunks[early].new_end, &elements);
        count += append_range(&lists[late], hunks[early].old_end, lists[late].count, &elements);
    }
    append_whole(SCN_KIND_LIST, count, &elements, out);
    return true;
}

/* A list of floats is a vector, a rotation or a curve, whose numbers belong together. */
static bool blend_lists(blender *self, const sdb_bytes versions[3], sdb_buffer *out) {
    sdb_packed_parts lists[3] = {{0}};
    bool has_parts = true;
    for (int side = OURS; side <= BASE && has_parts; side++) {
        has_parts = sdb_packed_head(versions[side]).kind == SCN_KIND_LIST;
        sdb_packed_split(versions[side], &lists[side]);
        scn_kind kind =
            lists[side].count ? sdb_packed_head(lists[side].items[0]).kind : SCN_KIND_NULL;
        has_parts &= kind != SCN_KIND_FLOAT && kind != SCN_KIND_FLOAT32;
        out->failed |= lists[side].failed;
    }
    has_parts = has_parts && blend_parts(self, lists, out);
    for (int side = OURS; side <= BASE; side++) sdb_array_free(&lists[side]);
    return has_parts;
}

static void blend(blender *self, const sdb_bytes versions[3], sdb_buffer *out) {
    bool has_both = versions[OURS].size && versions[THEIRS].size;
    if (sdb_bytes_equal(versions[OURS], versions[BASE])) {
        append(out, versions[THEIRS]);
    } else if (sdb_bytes_equal(versions[THEIRS], versions[BASE]) ||
               sdb_bytes_equal(versions[THEIRS], versions[OURS])) {
        append(out, versions[OURS]);
    } else if (!has_both ||
               !(blend_entries(self, versions, out) || blend_lists(self, versions, out))) {
        choose(self, versions, out);
    }
}

/* A group is a set: ours without what theirs took out, and then what theirs put in. */
static void blend_group(const sdb_bytes versions[3], sdb_buffer *out) {
    sdb_packed_parts lists[3] = {{0}};
    sdb_idset members[3] = {{0}};
    sdb_buffer kept = {0};
    size_t count = 0;
    for (int side = OURS; side <= BASE; side++) {
        sdb_packed_split(versions[side], &lists[side]);
        for (size_t at = 0; at < lists[side].count; at++)
            sdb_idset_add(&members[side], (scn_id)sdb_packed_head(lists[side].items[at]).integer);
        out->failed |= lists[side].failed || members[side].failed;
    }
    for (int side = OURS; side <= THEIRS; side++) {
        for (size_t at = 0; at < lists[side].count; at++) {
            scn_id id = (scn_id)sdb_packed_head(lists[side].items[at]).integer;
            if (sdb_idset_has(&members[!side], id) ? side == OURS
                                                   : !sdb_idset_has(&members[BASE], id))
                count += append_range(&lists[side], at, at + 1, &kept);
        }
    }
    append_whole(SCN_KIND_LIST, count, &kept, out);
    for (int side = OURS; side <= BASE; side++) {
        sdb_array_free(&lists[side]);
        sdb_idset_free(&members[side]);
    }
}

sdb_bytes sdb_blend(sdb_applier *applier, const sdb_cell *cell, sdb_bytes ours) {
    blender self = {applier, cell};
    sdb_bytes versions[] = {ours, cell->values[SDB_AFTER], cell->values[SDB_BEFORE]};
    sdb_buffer out = {0};
    if (*cell->field) sdb_path_append_name(&self.path, cell->field, strlen(cell->field));
    if (cell->aspect == SDB_ASPECT_GROUP && ours.size && !sdb_cell_removes(cell)) {
        blend_group(versions, &out);
    } else {
        blend(&self, versions, &out);
    }
    out.failed |= self.path.failed;
    sdb_bytes blended = sdb_applier_keep(applier, &out, cell->values[SDB_AFTER]);
    sdb_buffer_free(&out);
    sdb_buffer_free(&self.path);
    return blended;
}
