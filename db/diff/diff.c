#include "db/changesets/record.h"
#include "db/diff/compare.h"
#include "db/diff/scenes.h"
#include "db/formats/project/update.h"
#include "db/scene/suspects.h"
#include "scenedb/merge.h"

struct scn_diff {
    sdb_differ differ;
    sdb_traversal traversals[2]; /* by side */
    sdb_idset suspects[2];       /* by side, when pairing by id; no other entity is visited */
    sdb_side side;               /* the new one first */
    size_t given;                /* of the differences found last */
    uint64_t edits;              /* of the caller's transaction, at the start */
    scn_error stop;              /* why there is nothing more, once that is so */
};

static void add_with_ancestors(scn_txn *txn, scn_id id, sdb_idset *out) {
    if (!sdb_is_alive(txn, id)) return;
    while (id && !sdb_is_forest(id) && sdb_idset_add(out, id)) id = sdb_link_get(txn, id).parent;
}

/* By side, with all their ancestors. */
static scn_status find_suspects(const sdb_pairing *pairing, sdb_idset out_suspects[2]) {
    scn_txn *now = pairing->txns[SDB_NEW];
    sdb_idset found;
    scn_status status = sdb_find_suspects(pairing->txns[SDB_OLD], now, &found);
    for (scn_id id = 0; status == SCN_OK && (id = sdb_idset_next(&found, id));) {
        sdb_side side = sdb_is_alive(now, id) ? SDB_NEW : SDB_OLD;
        add_with_ancestors(pairing->txns[side], id, &out_suspects[side]);
    }
    sdb_idset_free(&found);
    SDB_TRY(status);
    return out_suspects[SDB_OLD].failed || out_suspects[SDB_NEW].failed ? sdb_no_memory(&now->error)
                                                                        : SCN_OK;
}

/* A source, or else a revision. */
typedef struct old_side {
    const scn_source *source;
    const uint64_t *revision;
} old_side;

/* An older revision of the file that was imported may lie anywhere, under any name. */
static scn_status read_source(sdb_differ *differ, const scn_source *source, const char *project,
                              scn_format *out_format) {
    scn_txn *txn = differ->pairing.txns[SDB_NEW];
    scn_import_options how = {sizeof how, .project = project};
    const char *path = NULL;
    if (sdb_has_full_import(txn, &differ->arena, &path)) how.flags = SCN_IMPORT_FULL;
    if (path) {
        sdb_buffer_printf(&differ->text, "res://%s", path);
        how.path_in_project = sdb_buffer_text(&differ->text);
    }
    sdb_txn_check_memory(txn, differ->text.failed);
    SDB_TRY(sdb_txn_leave(txn, SCN_OK));
    SDB_TRY(sdb_scene_read(txn, source, how, out_format, &differ->pairing.txns[SDB_OLD]));
    bool is_source = *out_format != SCN_FORMAT_DUMP && *out_format != SCN_FORMAT_SAVE;
    differ->pairing.is_project =
        *out_format == SCN_FORMAT_FOLDER ||
        (how.flags && (is_source || differ->pairing.match == SCN_DIFF_BY_KEY));
    return SCN_OK;
}

static scn_status start(scn_diff *diff, scn_txn *txn, old_side side, const char *project) {
    sdb_differ *differ = &diff->differ;
    sdb_pairing *pairing = &differ->pairing;
    scn_txn **old = &pairing->txns[SDB_OLD];
    scn_format format = SCN_FORMAT_SAVE;
    SDB_TRY(side.revision ? sdb_scene_at(txn, *side.revision, old)
                          : read_source(differ, side.source, project, &format));
    differ->is_source = format != SCN_FORMAT_DUMP && format != SCN_FORMAT_SAVE;
    if (pairing->match == SCN_DIFF_AUTO && !differ->is_source) pairing->match = SCN_DIFF_BY_ID;
    diff->traversals[SDB_OLD].txn = *old;
    SDB_TRY(sdb_pairing_make(pairing));
    if (pairing->match == SCN_DIFF_BY_ID) SDB_TRY(find_suspects(pairing, diff->suspects));
    return sdb_compare_metadata(differ);
}

static scn_status open_diff(scn_txn *txn, old_side side, const scn_diff_options *options,
                            scn_diff **out_diff) {
    if (out_diff) *out_diff = NULL;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_diff);
    scn_diff_options chosen;
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, &txn->error));
    if ((unsigned)chosen.match > SCN_DIFF_BY_PATH)
        return sdb_txn_fail(txn, SCN_INVALID, "entities are matched by id, key or path");
    if (chosen.flags > SCN_DIFF_ID_LOCATORS)
        return sdb_txn_fail(txn, SCN_INVALID, "the diff's options have an unknown flag");
    scn_diff *diff = sdb_malloc(sizeof *diff);
    if (!diff) return sdb_no_memory(&txn->error);
    *diff = (scn_diff){.side = SDB_NEW, .edits = txn->store.edits};
    diff->differ.pairing.txns[SDB_NEW] = diff->traversals[SDB_NEW].txn = sdb_txn_retain(txn);
    diff->differ.pairing.match = chosen.match;
    diff->differ.id_locators = chosen.flags & SCN_DIFF_ID_LOCATORS;
    scn_status status = sdb_txn_leave(txn, start(diff, txn, side, chosen.project));
    if (status == SCN_OK) {
        *out_diff = diff;
    } else {
        scn_diff_close(diff);
    }
    return status;
}

scn_status scn_diff_open_from(scn_txn *txn, const scn_source *source,
                              const scn_diff_options *options, scn_diff **out_diff) {
    return open_diff(txn, (old_side){source}, options, out_diff);
}

scn_status scn_diff_open_revision(scn_txn *txn, uint64_t revision, const scn_diff_options *options,
                                  scn_diff **out_diff) {
    return open_diff(txn, (old_side){NULL, &revision}, options, out_diff);
}

scn_status scn_diff_open(scn_txn *txn, const char *path, const scn_diff_options *options,
                         scn_diff **out_diff) {
    if (out_diff) *out_diff = NULL;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, path);
    return scn_diff_open_from(txn, &(scn_source){sizeof(scn_source), path}, options, out_diff);
}

static scn_id next_to_compare(scn_diff *diff) {
    sdb_traversal *traversal = &diff->traversals[diff->side];
    for (;; traversal->descent.skip = true) {
        scn_id id = sdb_traversal_next(traversal);
        if (!id || sdb_is_forest(id) || diff->differ.pairing.match != SCN_DIFF_BY_ID ||
            sdb_idset_has(&diff->suspects[diff->side], id) ||
            sdb_idset_has(&diff->differ.reordered, id))
            return id;
    }
}

static scn_status find_more(scn_diff *diff) {
    while (diff->given == diff->differ.found.count) {
        scn_id id = next_to_compare(diff);
        if (!id && diff->side == SDB_NEW) {
            diff->side = SDB_OLD;
            id = next_to_compare(diff);
        }
        diff->given = 0;
        /* At the end, a last step that finds nothing reports any failure of the traversal. */
        SDB_TRY(sdb_compare_entity(&diff->differ, diff->side, id ? id : SCN_SCENE));
        if (!id)
            return sdb_txn_fail(diff->traversals[SDB_NEW].txn, SCN_DONE, "no more differences");
    }
    return SCN_OK;
}

scn_status scn_diff_next(scn_diff *diff, const scn_difference **out_difference) {
    if (!diff) return SCN_MISUSE;
    scn_txn *txn = diff->traversals[SDB_NEW].txn;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_difference);
    *out_difference = NULL;
    if (txn->store.edits != diff->edits)
        return sdb_txn_fail(txn, SCN_MISUSE, "the transaction has written since the diff began");
    if (diff->stop.status == SCN_OK && sdb_txn_leave(txn, find_more(diff)) != SCN_OK)
        diff->stop = txn->error;
    if (diff->stop.status != SCN_OK) {
        txn->error = diff->stop;
        return diff->stop.status;
    }
    *out_difference = &diff->differ.found.items[diff->given++];
    return SCN_OK;
}

scn_status scn_diff_changeset(scn_diff *diff, scn_changeset **out_changeset) {
    if (out_changeset) *out_changeset = NULL;
    if (!diff) return SCN_MISUSE;
    const sdb_pairing *pairing = &diff->differ.pairing;
    scn_txn *txn = pairing->txns[SDB_NEW];
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_changeset);
    if (pairing->match != SCN_DIFF_BY_ID)
        return sdb_txn_fail(txn, SCN_INVALID,
                            "only a diff that pairs entities by id gives a changeset");
    return sdb_changeset_between(txn, pairing->txns[SDB_OLD], txn, out_changeset);
}

void scn_diff_close(scn_diff *diff) {
    if (!diff) return;
    sdb_traversal_end(&diff->traversals[SDB_OLD]);
    sdb_traversal_end(&diff->traversals[SDB_NEW]);
    (void)scn_txn_abort(diff->differ.pairing.txns[SDB_OLD]);
    sdb_txn_release(diff->differ.pairing.txns[SDB_NEW]);
    sdb_idset_free(&diff->suspects[SDB_OLD]);
    sdb_idset_free(&diff->suspects[SDB_NEW]);
    sdb_differ_free(&diff->differ);
    sdb_free(diff);
}
