/* Plain paths and locators. */
#include "db/entities/children.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* ---- Finding ---- */

static scn_id find_child(scn_txn *txn, scn_id parent, const char *name, size_t size) {
    sdb_warn_if_roots_collide(txn, parent, name, size);
    return size ? sdb_child_named(txn, parent, name, size, SCN_NO_ID) : SCN_NO_ID;
}

/* As in a file system, the parent of the top is the top. */
static scn_id take_step(scn_txn *txn, scn_id from, const char *step, size_t size) {
    if (!size || (size == 1 && step[0] == '.')) return from;
    if (size == 2 && step[0] == '.' && step[1] == '.')
        return sdb_is_forest(from) ? from : sdb_link_get(txn, from).parent;
    return find_child(txn, from, step, size);
}

static bool is_absolute(const char *path) {
    return path[0] == '/' || (path[0] == '~' && path[1] == '/');
}

static scn_status found(scn_txn *txn, scn_id id, const char *sought, scn_id *out_id) {
    *out_id = sdb_is_forest(id) ? SCN_NO_ID : id;
    if (*out_id) return sdb_txn_leave(txn, SCN_OK);
    return sdb_txn_leave(txn, sdb_txn_fail(txn, SCN_NOT_FOUND, "no entity at \"%s\"", sought));
}

scn_status scn_entity_find_child(scn_txn *txn, scn_id parent, const char *name, scn_id *out_id) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, name);
    SDB_REQUIRE(txn, out_id);
    SDB_TRY(sdb_require_parent(txn, parent));
    return found(txn, find_child(txn, parent, name, strlen(name)), name, out_id);
}

scn_status scn_entity_find_relative(scn_txn *txn, scn_id start, const char *path, scn_id *out_id) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, path);
    SDB_REQUIRE(txn, out_id);
    const char *step = path;
    if (is_absolute(path)) {
        start = *step++ == '/' ? SCN_SCENE : SCN_SHELF;
    } else {
        SDB_TRY(sdb_require_parent(txn, start));
    }
    scn_id id = start;
    while (id && *step) {
        size_t size = 0;
        while (step[size] && step[size] != '/') size++;
        id = take_step(txn, id, step, size);
        step += size + (step[size] == '/');
    }
    return found(txn, id, path, out_id);
}

scn_status scn_entity_find(scn_txn *txn, const char *path, scn_id *out_id) {
    if (!path || is_absolute(path)) return scn_entity_find_relative(txn, SCN_SCENE, path, out_id);
    SDB_TRY(sdb_txn_enter(txn));
    return sdb_txn_fail(txn, SCN_INVALID, "\"%s\" does not start with / or ~/", path);
}

/* ---- Writing ---- */

/* Appends the last step of the entity's locator, without the '/' before it. */
static void locator_append_step(scn_txn *txn, scn_id id, sdb_buffer *out) {
    size_t size;
    const char *name = sdb_blobs_get_text(&txn->store, SDB_COLUMN_NAMES, id, &size);
    bool pinned = true;
    if (size) {
        scn_id parent = sdb_link_get(txn, id).parent;
        pinned = sdb_child_named(txn, parent, name, size, SCN_NO_ID) != id ||
                 sdb_child_named(txn, parent, name, size, id);
        if (sdb_text_is_bare(name)) {
            sdb_buffer_append(out, name, size);
        } else {
            sdb_text_quote(out, name, size);
        }
    }
    if (pinned) sdb_buffer_printf(out, "@%" PRIu64, id);
}

static void append_name(scn_txn *txn, scn_id id, sdb_buffer *out) {
    sdb_buffer_append_text(out, sdb_name(txn, id));
}

static void append_lineage(scn_txn *txn, scn_id forest, const sdb_ids *lineage,
                           void (*append_step)(scn_txn *, scn_id, sdb_buffer *), sdb_buffer *out) {
    sdb_buffer_append_text(out, forest == SCN_SHELF ? "~/" : "/");
    for (size_t left = lineage->count; left; left--) {
        append_step(txn, lineage->items[left - 1], out);
        if (left > 1) sdb_buffer_append_byte(out, '/');
    }
}

/* False, with nothing appended, if the id is not alive or is deeper than `most_steps`. */
static bool append_locator(scn_txn *txn, scn_id id, size_t most_steps, sdb_buffer *out) {
    if (!sdb_is_forest(id) && !sdb_is_alive(txn, id)) return false;
    sdb_ids lineage = {0};
    scn_id top = sdb_ancestry(txn, id, most_steps, &lineage);
    if (sdb_is_forest(top)) append_lineage(txn, top, &lineage, locator_append_step, out);
    sdb_ids_free(&lineage);
    return sdb_is_forest(top);
}

void sdb_locator_append(scn_txn *txn, scn_id id, sdb_buffer *out) {
    if (!append_locator(txn, id, SIZE_MAX, out)) sdb_buffer_printf(out, "@%" PRIu64, id);
}

sdb_label sdb_label_of(scn_txn *txn, scn_id id) {
    sdb_label label;
    sdb_buffer text = {0};
    if (append_locator(txn, id, sizeof label.text / 2, &text) && !text.failed &&
        text.size < sizeof label.text) {
        sdb_text_copy_out(text.data, text.size, label.text, sizeof label.text);
    } else {
        (void)snprintf(label.text, sizeof label.text, "@%" PRIu64, id);
    }
    sdb_buffer_free(&text);
    return label;
}

static scn_status hand_over(scn_txn *txn, scn_status status, sdb_buffer *text, char *out_text,
                            size_t capacity, size_t *out_length) {
    sdb_txn_check_memory(txn, text->failed);
    sdb_text_copy_out(text->data, text->size, out_text, capacity);
    if (out_length) *out_length = text->size;
    sdb_buffer_free(text);
    return sdb_txn_leave(txn, status);
}

static scn_status check_plain_names(scn_txn *txn, const sdb_ids *lineage) {
    for (size_t at = 0; at < lineage->count; at++) {
        const char *name = sdb_name(txn, lineage->items[at]);
        if (*name && !strchr(name, '/') && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            continue;
        return sdb_txn_fail(txn, SCN_INVALID, "%s has %s; use a locator",
                            sdb_label_of(txn, lineage->items[at]).text,
                            *name ? "a name that a plain path cannot hold" : "no name");
    }
    return SCN_OK;
}

scn_status scn_entity_path(scn_txn *txn, scn_id entity, char *out_text, size_t capacity,
                           size_t *out_length) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    if (capacity) SDB_REQUIRE(txn, out_text);
    sdb_ids lineage = {0};
    sdb_buffer text = {0};
    scn_id forest = sdb_ancestry(txn, entity, SIZE_MAX, &lineage);
    scn_status status = check_plain_names(txn, &lineage);
    if (status == SCN_OK) append_lineage(txn, forest, &lineage, append_name, &text);
    sdb_ids_free(&lineage);
    return hand_over(txn, status, &text, out_text, capacity, out_length);
}

scn_status scn_entity_locator(scn_txn *txn, scn_id entity, char *out_text, size_t capacity,
                              size_t *out_length) {
    SDB_TRY(sdb_txn_enter(txn));
    if (capacity) SDB_REQUIRE(txn, out_text);
    SDB_TRY(sdb_require_parent(txn, entity));
    sdb_buffer text = {0};
    sdb_locator_append(txn, entity, &text);
    return hand_over(txn, SCN_OK, &text, out_text, capacity, out_length);
}
