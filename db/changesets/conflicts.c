#include "db/changesets/applier.h"
#include "db/changesets/listing.h"
#include "db/entities/hierarchy.h"
#include "storage/support/text.h"

#include <inttypes.h>

const char *scn_conflict_kind_name(scn_conflict_kind kind) {
    static const char *const names[] = {
        [SCN_CONFLICT_VALUE] = "value",       [SCN_CONFLICT_MISSING] = "missing",
        [SCN_CONFLICT_ID] = "taken id",       [SCN_CONFLICT_KEY] = "taken key",
        [SCN_CONFLICT_CYCLE] = "cycle",       [SCN_CONFLICT_ORPHAN] = "orphan",
        [SCN_CONFLICT_GROUP] = "split group", [SCN_CONFLICT_TYPE] = "type",
    };
    return (size_t)kind < SDB_COUNT(names) ? names[kind] : NULL;
}

sdb_clash sdb_clash_of(scn_conflict_kind kind, const sdb_cell *cell, sdb_bytes ours) {
    return (sdb_clash){kind, cell, cell->values[SDB_BEFORE], ours, cell->values[SDB_AFTER]};
}

/* ---- A conflict as a sentence ---- */

static void name_cell(scn_txn *txn, const sdb_cell *cell, const char *path, sdb_buffer *out) {
    static const char *const nouns[] = {
        [SDB_ASPECT_NAMED_TYPE] = "the type ",
        [SDB_ASPECT_COMPONENT_TYPE] = "the type ",
        [SDB_ASPECT_USER_VERSION] = "the user version",
        [SDB_ASPECT_META] = "the metadata ",
        [SDB_ASPECT_PLACE] = "the place",
        [SDB_ASPECT_NAME] = "the name",
        [SDB_ASPECT_KEY] = "the key",
        [SDB_ASPECT_DISABLED] = "the enabled flag",
        [SDB_ASPECT_STATIC] = "the static flag",
        [SDB_ASPECT_TAG] = "the tag #",
        [SDB_ASPECT_COMPONENT] = "",
        [SDB_ASPECT_GROUP] = "the group",
    };
    sdb_buffer_printf(out, "%s%s%s%s", nouns[cell->aspect], cell->subject,
                      *path && *path != '[' ? "." : "", path);
    if (cell->id) sdb_buffer_printf(out, " of %s", sdb_label_of(txn, cell->id).text);
}

static void describe_value(scn_txn *txn, const sdb_clash *clash, const scn_conflict *row,
                           sdb_buffer *out) {
    enum { ROOM = 100 };
    const sdb_cell *cell = clash->cell;
    const scn_value *values[] = {&row->ours, &row->base, &row->theirs};
    char texts[3][ROOM];
    for (size_t at = 0; at < SDB_COUNT(values); at++) {
        if (scn_value_format(values[at], texts[at], ROOM - 3) >= ROOM - 3)
            memcpy(texts[at] + strlen(texts[at]), "...", sizeof "...");
    }
    name_cell(txn, cell, row->field, out);
    if (cell->aspect == SDB_ASPECT_PLACE) {
        sdb_buffer_append_text(out, " has changed");
    } else if (!clash->base.size) {
        sdb_buffer_printf(out, " is %s%s", clash->theirs.size ? "now " : "new",
                          clash->theirs.size ? texts[0] : "");
    } else if (!clash->ours.size) {
        sdb_buffer_append_text(out, " is gone");
    } else {
        sdb_buffer_printf(out, " is %s, no longer %s", texts[0], texts[1]);
    }
    if (!clash->theirs.size) {
        sdb_buffer_append_text(out, ", and would be lost");
    } else if (cell->aspect != SDB_ASPECT_PLACE) {
        sdb_buffer_printf(out, ", and would become %s", texts[2]);
    }
}

static void describe(scn_txn *txn, const sdb_clash *clash, const scn_conflict *row,
                     sdb_buffer *out) {
    const sdb_cell *cell = clash->cell;
    sdb_label own = {""}, other = {""};
    if (cell->id) own = sdb_label_of(txn, cell->id);
    if (clash->other) other = sdb_label_of(txn, clash->other);
    switch (clash->kind) {
    case SCN_CONFLICT_VALUE: describe_value(txn, clash, row, out); break;
    case SCN_CONFLICT_MISSING:
        if (clash->other) {
            sdb_buffer_printf(out, "%s has been destroyed", other.text);
        } else {
            sdb_buffer_printf(out, "%s no longer has %s", own.text, cell->subject);
        }
        break;
    case SCN_CONFLICT_ID:
        if (clash->other) {
            sdb_buffer_printf(out,
                              "one side uses %s as @%" PRIu64
                              ", and on the other it has a newer id, as after an earlier merge",
                              clash->reason, clash->other);
        } else {
            sdb_buffer_printf(out, "the id of a new entity is that of %s", own.text);
        }
        break;
    case SCN_CONFLICT_KEY:
        sdb_buffer_printf(out, "%s has the key that %s would get", other.text, own.text);
        break;
    case SCN_CONFLICT_CYCLE:
        sdb_buffer_printf(out, "%s would go under its descendant %s", own.text, other.text);
        break;
    case SCN_CONFLICT_ORPHAN:
        sdb_buffer_printf(out,
                          sdb_cell_removes(cell) ? "%s would go and leave its child %s behind"
                                                 : "%s would go under %s, which has been destroyed",
                          own.text, other.text);
        break;
    case SCN_CONFLICT_GROUP:
        sdb_buffer_printf(out, "%s would go and split the group of %s", own.text, other.text);
        break;
    default:
        name_cell(txn, cell, row->field, out);
        sdb_buffer_printf(out, " does not fit: %s", clash->reason);
    }
}

/* ---- Settling ---- */

static void note_refusal(sdb_applier *applier, const sdb_clash *clash, const char *message) {
    const sdb_cell *cell = clash->cell;
    sdb_error_set(&applier->first_refusal, SCN_CONFLICT, "%s", message);
    applier->cause.id = clash->other ? clash->other : cell->id;
    applier->cause.aspect = clash->kind == SCN_CONFLICT_GROUP ? SDB_ASPECT_GROUP : cell->aspect;
    if (clash->kind == SCN_CONFLICT_MISSING && clash->other)
        applier->cause.aspect = SDB_ASPECT_PLACE;
    sdb_text_copy_out(cell->subject, strlen(cell->subject), applier->cause.subject,
                      sizeof applier->cause.subject);
}

static scn_resolution ask(sdb_applier *applier, const sdb_clash *clash) {
    scn_txn *txn = applier->txn;
    const sdb_cell *cell = clash->cell;
    sdb_arena arena = {0};
    sdb_buffer locator = {0}, path = {0}, message = {0};
    if (clash->path) sdb_buffer_append_text(&path, clash->path);
    if (!clash->path && *cell->field) sdb_path_append_name(&path, cell->field, strlen(cell->field));
    if (cell->id) sdb_locator_append(txn, cell->id, &locator);
    scn_conflict row = {clash->kind,   sdb_cell_kind(cell),   cell->id, sdb_buffer_text(&locator),
                        cell->subject, sdb_buffer_text(&path)};
    bool is_shown = sdb_cell_show(cell, clash->base, &arena, &row.base) &&
                    sdb_cell_show(cell, clash->ours, &arena, &row.ours) &&
                    sdb_cell_show(cell, clash->theirs, &arena, &row.theirs);
    describe(txn, clash, &row, &message);
    row.message = sdb_buffer_text(&message);
    scn_resolution resolution = SCN_RESOLUTION_REFUSE;
    if (sdb_txn_check_memory(txn, !is_shown || locator.failed || path.failed || message.failed) &&
        applier->options.resolve)
        resolution = applier->options.resolve(applier->options.context, &row);
    if (resolution != SCN_RESOLUTION_KEEP && resolution != SCN_RESOLUTION_REPLACE &&
        !applier->refused++)
        note_refusal(applier, clash, row.message);
    sdb_arena_free(&arena);
    sdb_buffer_free(&locator);
    sdb_buffer_free(&path);
    sdb_buffer_free(&message);
    return resolution;
}

bool sdb_settle(sdb_applier *applier, sdb_clash clash) {
    scn_resolution policy = applier->options.policy;
    if (sdb_store_failed(&applier->txn->store)) return false;
    if (applier->options.resolve || (policy == SCN_RESOLUTION_REFUSE && !applier->refused))
        return ask(applier, &clash) == SCN_RESOLUTION_REPLACE;
    applier->refused += policy == SCN_RESOLUTION_REFUSE;
    return policy == SCN_RESOLUTION_REPLACE;
}

bool sdb_settle_write(sdb_applier *applier, const sdb_cell *cell, scn_status status) {
    if (status == SCN_OK) return true;
    sdb_txn_check_memory(applier->txn, status == SCN_NO_MEMORY);
    scn_error refusal = applier->txn->error;
    sdb_clash clash = sdb_clash_of(SCN_CONFLICT_TYPE, cell, (sdb_bytes){0});
    clash.reason = refusal.message;
    return sdb_settle(applier, clash);
}

bool sdb_settle_missing(sdb_applier *applier, const sdb_cell *cell, scn_id needed) {
    if (sdb_is_alive(applier->txn, needed)) return true;
    if (!sdb_idset_add(&applier->missing, needed)) return false;
    sdb_clash clash = sdb_clash_of(SCN_CONFLICT_MISSING, cell, (sdb_bytes){0});
    clash.other = needed;
    if (sdb_settle(applier, clash) && applier->reviver)
        applier->reviver->revive(applier->reviver->context, needed, NULL);
    return sdb_is_alive(applier->txn, needed);
}
