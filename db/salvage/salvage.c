/* A salvage searches the file for records, builds a scene from them in memory, checks it, and then
 * restores that. So the caller's transaction gets all of a sound scene or nothing. */
#include "db/salvage/rescue.h"

#include "db/saves/restore.h"
#include "db/saves/stages.h"
#include "db/scene/validate.h"
#include "storage/salvage/search.h"

#include <string.h>

bool sdb_rescue_wrote(sdb_rescue *rescue, scn_status status) {
    sdb_txn_check_memory(rescue->to, status == SCN_NO_MEMORY);
    return status == SCN_OK;
}

bool sdb_rescue_reserve(sdb_rescue *rescue, sdb_counter counter, uint64_t number) {
    uint64_t *last = &rescue->to->store.head.counters[counter];
    if (number >= SDB_MOST_BORROWED) return false;
    if (number > *last) *last = number;
    return true;
}

void sdb_rescue_count_missing(sdb_rescue *rescue, const char *what, sdb_counter counter,
                              uint64_t found) {
    uint64_t counted = rescue->head.counters[counter];
    if (counted > found || rescue->head_trust == SDB_TRUST_LOST)
        sdb_report_loss(rescue->report, SDB_TRUST_LOST, what, "", SCN_NO_ID,
                        counted > found ? counted - found : 0);
}

/* An old patch may have been folded into its run since, and would then undo later writes. */
static void drop_outdated_patches(sdb_remains *remains) {
    for (sdb_key key = sdb_key_make(SDB_TABLE_COLUMN, 0, 0);; key = sdb_key_after(key)) {
        sdb_record record = sdb_record_tree_seek(&remains->records, key);
        key = record.key;
        if (!record.payload.data || sdb_key_table(key) != SDB_TABLE_COLUMN) return;
        if (key.index % 2 == 1 && sdb_remains_trust(remains, key) == SDB_TRUST_OUTDATED &&
            sdb_remains_trust(remains, sdb_key_before(key)) < SDB_TRUST_OUTDATED)
            remains->failed |= !sdb_record_tree_remove(&remains->records, key);
    }
}

static void take_head(sdb_rescue *rescue, sdb_remains *remains) {
    sdb_bytes head = sdb_record_tree_get(&remains->records, sdb_head_key());
    rescue->head_trust = SDB_TRUST_LOST;
    if (head.size == sizeof rescue->head) {
        memcpy(&rescue->head, head.data, head.size);
        rescue->head_trust = sdb_remains_trust(remains, sdb_head_key());
    }
    remains->failed |= !sdb_record_tree_remove(&remains->records, sdb_head_key());
}

/* The readers hold what they find against the counters, and those may be lost or stale. */
static scn_status begin_reading(sdb_rescue *rescue, const char *name, scn_error *error) {
    sdb_record_tree records = sdb_record_tree_copy(&rescue->remains->records);
    scn_db *db;
    SDB_TRY(sdb_db_open_records(&records, name, &(scn_db_options){.trusted = true}, &db, error));
    scn_status status = scn_txn_begin_read(db, &rescue->from, error);
    scn_db_close(db);
    for (size_t at = 0; status == SCN_OK && at < SDB_USER_COUNTERS; at++)
        rescue->from->store.head.counters[at] = SDB_MOST_BORROWED - 1;
    return status;
}

static scn_status begin_writing(sdb_rescue *rescue, scn_error *error) {
    scn_db *db;
    SDB_TRY(scn_db_create_in_memory(NULL, &db, error));
    scn_status status = scn_txn_begin_write(db, NULL, &rescue->to, error);
    scn_db_close(db);
    return status;
}

static scn_status rebuild(sdb_rescue *rescue, scn_txn *caller, const scn_progress *progress) {
    static void (*const steps[])(sdb_rescue *) = {
        sdb_rescue_hierarchy,  sdb_rescue_keys_and_flags, sdb_rescue_tags,    sdb_rescue_groups,
        sdb_rescue_components, sdb_rescue_metadata,       sdb_rescue_orphans, sdb_rescue_indexes};
    scn_txn *to = rescue->to;
    for (sdb_counter counter = 0; counter <= SDB_COUNTER_LAST_TAG_KEY; counter++)
        sdb_rescue_reserve(rescue, counter, rescue->head.counters[counter]);
    scn_txn_set_progress(to, progress);
    scn_status status = SCN_OK;
    for (size_t step = 0; step < SDB_COUNT(steps) && status == SCN_OK; step++) {
        steps[step](rescue);
        sdb_txn_check_memory(to, rescue->report->losses.failed);
        status = sdb_txn_progress(to, step + 1, SDB_COUNT(steps));
    }
    scn_txn_set_progress(to, NULL);
    if (status == SCN_OK) status = sdb_validate(to);
    if (status != SCN_OK) caller->error = to->error;
    return status;
}

/* Ends the rescue's writing. */
static scn_status hand_over(sdb_rescue *rescue, scn_txn *caller, const scn_progress *progress) {
    scn_db *db = sdb_db_retain(rescue->to->db);
    scn_txn *copy = NULL;
    scn_status status = scn_txn_commit(rescue->to, NULL, &caller->error);
    rescue->to = NULL;
    if (status == SCN_OK) status = scn_txn_begin_read(db, &copy, &caller->error);
    if (status == SCN_OK) status = sdb_restore(caller, copy, progress);
    scn_txn_abort(copy);
    scn_db_close(db);
    return status;
}

static scn_status salvage(scn_txn *txn, const scn_source *source, sdb_remains *remains,
                          sdb_rescue *rescue) {
    sdb_stages stages = {.whole = &txn->progress, .count = 3};
    scn_progress stage = sdb_stages_progress(&stages);
    sdb_reader *reader;
    SDB_TRY(sdb_reader_open_source(source, &reader, &txn->error));
    scn_status status = sdb_search_save(source, reader, &stage, remains, &txn->error);
    sdb_reader_close(reader);
    SDB_TRY(status);
    take_head(rescue, remains);
    drop_outdated_patches(remains);
    if (remains->failed) return sdb_no_memory(&txn->error);
    rescue->ids_left = remains->records.bytes;

    stages.finished++;
    SDB_TRY(begin_reading(rescue, source->name, &txn->error));
    SDB_TRY(begin_writing(rescue, &txn->error));
    SDB_TRY(rebuild(rescue, txn, &stage));
    stages.finished++;
    return hand_over(rescue, txn, &stage);
}

static scn_status require_empty(scn_txn *txn) {
    if (!sdb_counter_get(txn, SDB_COUNTER_ENTITIES) &&
        !sdb_counter_get(txn, SDB_COUNTER_META_BYTES) &&
        !sdb_counter_get(txn, SDB_COUNTER_DEFINED_TYPES))
        return SCN_OK;
    return sdb_txn_fail(
        txn, SCN_EXISTS,
        "a salvage replaces everything, and %s is not empty; salvage into a new file",
        txn->db->backend->name);
}

scn_status scn_txn_salvage(scn_txn *txn, const scn_source *source,
                           scn_salvage_report **out_report) {
    if (out_report) *out_report = NULL;
    scn_source from;
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(sdb_source_check(source, &from, &txn->error));
    SDB_TRY(require_empty(txn));
    sdb_salvage_report *report = sdb_calloc(1, sizeof *report);
    if (!report) return sdb_no_memory(&txn->error);
    sdb_remains remains = {0};
    sdb_rescue rescue = {&remains, .report = report};
    scn_status status = sdb_txn_leave_write(txn, salvage(txn, &from, &remains, &rescue));
    report->public = (scn_salvage_report){sdb_idset_count(&rescue.alive), report->losses.items,
                                          report->losses.count};
    if (status == SCN_OK && out_report)
        *out_report = &report->public;
    else
        scn_salvage_report_destroy(&report->public);
    scn_txn_abort(rescue.from);
    scn_txn_abort(rescue.to);
    sdb_idset_free(&rescue.alive);
    sdb_ids_free(&rescue.orphans);
    sdb_remains_free(&remains);
    return status;
}
