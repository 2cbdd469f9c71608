#include "scenedb/merge.h"

#include "db/changesets/record.h"
#include "db/diff/scenes.h"
#include "db/entities/hierarchy.h"
#include "db/merge/merger.h"

/* ---- Bringing back what we destroyed and they changed ---- */

/* Ancestors come back with it, as far as they are still its ancestors on their side too. */
static void read_lineage(const sdb_merger *merger, sdb_scene_reader *base, scn_id id,
                         sdb_cells *out) {
    for (uint64_t steps = 0; sdb_is_alive(merger->base, id) && !sdb_is_alive(merger->ours, id);) {
        for (sdb_aspect aspect = SDB_ASPECT_PLACE; aspect <= SDB_ASPECT_GROUP; aspect++)
            sdb_read_aspect(base, id, aspect, out);
        scn_id parent = sdb_climb(merger->base, id, &steps);
        if (!sdb_is_alive(merger->theirs, id) || sdb_link_get(merger->theirs, id).parent != parent)
            break;
        id = parent;
    }
}

/* What has no parent left waits among the roots until their move. Nothing else gives way. */
static scn_resolution make_room(void *context, const scn_conflict *conflict) {
    (void)context;
    return conflict->kind == SCN_CONFLICT_ORPHAN ? SCN_RESOLUTION_REPLACE : SCN_RESOLUTION_KEEP;
}

static void revive(void *context, scn_id id, const char *component) {
    const sdb_merger *merger = context;
    sdb_scene_reader base = {merger->base};
    sdb_applier applier = {merger->ours, {.resolve = make_room}};
    if (component) {
        sdb_read_component(&base, id, sdb_type_find(merger->base, component), &applier.cells);
    } else {
        read_lineage(merger, &base, id, &applier.cells);
    }
    for (size_t at = 0; at < applier.cells.count; at++) sdb_cell_invert(&applier.cells.items[at]);
    sdb_array_sort(&applier.cells, sdb_cell_order);
    sdb_apply_cells(&applier);
    sdb_scene_reader_free(&base);
}

/* ---- The merge ---- */

static scn_status read_side(scn_txn *txn, const scn_source *source, const char *role,
                            scn_txn **out_scene) {
    scn_format format;
    scn_status status = sdb_scene_read(txn, source, (scn_import_options){0}, &format, out_scene);
    if (status != SCN_OK || format == SCN_FORMAT_DUMP || format == SCN_FORMAT_SAVE) return status;
    return sdb_txn_fail(txn, SCN_INVALID,
                        "%s is a %s file; a merge needs the ids of a save or a dump", role,
                        scn_format_name(format));
}

scn_status sdb_merger_check(const sdb_merger *merger) {
    SDB_TRY(sdb_txn_leave(merger->ours, SCN_OK));
    SDB_TRY(sdb_scene_status(merger->ours, merger->base, sdb_txn_leave(merger->base, SCN_OK)));
    return sdb_scene_status(merger->ours, merger->theirs, sdb_txn_leave(merger->theirs, SCN_OK));
}

static scn_status merge(sdb_merger *merger, scn_changeset **changeset) {
    SDB_TRY(sdb_merger_evolve(merger));
    SDB_TRY(sdb_changeset_between(merger->ours, merger->base, merger->theirs, changeset));
    sdb_changeset_cells(*changeset, &merger->applier.cells);
    SDB_TRY(sdb_merger_check_identities(merger));
    SDB_TRY(sdb_merger_number(merger));
    SDB_TRY(sdb_merger_anchor(merger));
    sdb_merger_renumber(merger);
    SDB_TRY(sdb_merger_check(merger));
    SDB_TRY(sdb_apply_cells(&merger->applier));
    return sdb_merger_check(merger);
}

scn_status scn_txn_merge(scn_txn *txn, const scn_source *theirs, const scn_source *base,
                         const scn_apply_options *options) {
    sdb_merger merger = {txn, .applier = {txn, .reviver = &(sdb_reviver){revive, &merger}}};
    scn_changeset *changeset = NULL;
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, theirs);
    SDB_TRY(sdb_apply_options_read(options, &merger.applier.options, &txn->error));
    scn_status status = read_side(txn, theirs, "theirs", &merger.theirs);
    if (status == SCN_OK)
        status = base ? read_side(txn, base, "the base", &merger.base)
                      : sdb_scene_copy(txn, NULL, &merger.base);
    if (status == SCN_OK) {
        size_t savepoint = sdb_txn_atomic_begin(txn);
        status = sdb_txn_atomic_finish(txn, savepoint, merge(&merger, &changeset));
    }
    sdb_applier_free(&merger.applier);
    sdb_map_free(&merger.twins);
    scn_changeset_destroy(changeset);
    scn_txn_abort(merger.base);
    scn_txn_abort(merger.theirs);
    return sdb_txn_leave_write(txn, status);
}
