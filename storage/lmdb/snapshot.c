#include "storage/lmdb/snapshot.h"

static scn_status status_of(sdb_environment *environment, int code, scn_error *error) {
    if (code == MDB_BAD_RSLOT) return sdb_environment_overwritten(environment, error);
    return code ? sdb_lmdb_fail(code, environment->sharing.path, error) : SCN_OK;
}

/* ---- Reader slots. The caller holds the monitor. ---- */

/* A mapping's first read locks the byte at the process's id, which says that its readers are alive.
 * That lock is taken over like the one on byte 0, so it has to be lent back for each mapping. */
static int begin_first_read(sdb_sharing *sharing, sdb_mapping *mapping, MDB_txn **out_txn) {
    sdb_byte_range alive = {sdb_process_id(), 1};
    if (sharing->lock_file) sdb_handle_unlock(sharing->lock_file, alive);
    int code = mdb_txn_begin(mapping->lmdb, NULL, MDB_RDONLY, out_txn);
    if (sharing->lock_file) sdb_handle_adopt_lock(sharing->lock_file, alive, SDB_EXCLUSIVE);
    if (code) return code;
    code = sdb_lmdb_open_records(*out_txn, &mapping->records);
    if (code) mdb_txn_abort(*out_txn);
    mapping->has_read = !code;
    return code;
}

static int claim_slot(sdb_sharing *sharing, sdb_mapping *mapping) {
    MDB_txn *txn;
    int code = mapping->has_read ? mdb_txn_begin(mapping->lmdb, NULL, MDB_RDONLY, &txn)
                                 : begin_first_read(sharing, mapping, &txn);
    if (code) return code;
    mdb_txn_reset(txn);
    mapping->spare[mapping->spare_count++] = txn;
    return 0;
}

/* Claims a few at once, so that it is seldom needed. SCN_DONE asks for another try. */
static scn_status claim_slots(sdb_environment *environment, scn_error *error) {
    enum { AT_ONCE = 4 };
    sdb_sharing *sharing = &environment->sharing;
    sdb_mapping *mapping = environment->mappings;
    sdb_handle *table = sharing->signal_file;
    if (table && !sdb_handle_lock(table, SDB_READER_TABLE, SDB_EXCLUSIVE)) return SCN_DONE;
    int code = claim_slot(sharing, mapping);
    if (code == MDB_READERS_FULL && mdb_reader_check(mapping->lmdb, NULL) == 0)
        code = claim_slot(sharing, mapping);
    while (!code && mapping->spare_count < AT_ONCE && claim_slot(sharing, mapping) == 0) continue;
    if (table) sdb_handle_unlock(table, SDB_READER_TABLE);
    if (code != MDB_MAP_RESIZED) return status_of(environment, code, error);
    SDB_TRY(sdb_mappings_catch_up(environment, error));
    return SCN_DONE;
}

scn_status sdb_snapshot_prepare_slots(sdb_environment *environment, scn_error *error) {
    scn_status status = claim_slots(environment, error);
    return status == SCN_DONE ? SCN_OK : status;
}

static scn_status take_slot(sdb_snapshot *snapshot, scn_error *error) {
    sdb_environment *environment = snapshot->environment;
    SDB_TRY(sdb_environment_attach(environment, error));
    if (environment->mappings->size == 0) SDB_TRY(sdb_mappings_catch_up(environment, error));
    if (environment->mappings->spare_count == 0) SDB_TRY(claim_slots(environment, error));
    sdb_mapping *mapping = snapshot->mapping = environment->mappings;
    snapshot->txn = mapping->spare[--mapping->spare_count];
    snapshot->epoch = environment->epoch;
    mapping->users++;
    environment->snapshots++;
    return SCN_OK;
}

static void return_slot(sdb_snapshot *snapshot) {
    sdb_environment *environment = snapshot->environment;
    sdb_mapping *mapping = snapshot->mapping;
    mdb_txn_reset(snapshot->txn);
    if (mapping->spare_count < SDB_SPARE_SLOTS)
        mapping->spare[mapping->spare_count++] = snapshot->txn;
    else
        mdb_txn_abort(snapshot->txn);
    snapshot->txn = NULL;
    mapping->users--;
    if (--environment->snapshots == 0 && environment->wants_quiet)
        sdb_monitor_wake_all(environment->monitor);
}

/* ---- Taking and dropping ---- */

/* SCN_FILE_FULL if the map is too short, and SCN_DONE if writers were too quick. Each commit is
 * counted as begun before it touches the header of the one two before, and before its successor can
 * reuse that one's pages. Reading that count by a write also orders LMDB's plain store to the
 * reader slot before it, on any processor. */
static scn_status pin(sdb_snapshot *snapshot, scn_error *error) {
    sdb_environment *environment = snapshot->environment;
    sdb_sharing *sharing = &environment->sharing;
    sdb_lineage *lineage = &sharing->signals->lineage;
    uint64_t finished = lineage->finished, begun_before = lineage->begun;
    if (environment->is_overwritten || sharing->signals->session != sharing->session)
        return sdb_environment_overwritten(environment, error);
    int code = mdb_txn_renew(snapshot->txn);
    if (code == MDB_MAP_RESIZED) return SCN_FILE_FULL;
    SDB_TRY(status_of(environment, code, error));
    uint64_t commit = snapshot->commit = mdb_txn_id(snapshot->txn);
    snapshot->is_verified = false;
    if (sdb_sharing_is_guest(sharing)) return SCN_OK;
    snapshot->expected_stamp = lineage->stamps[commit % 2];
    uint64_t begun = atomic_fetch_add(&lineage->begun, 0);
    if (commit < finished || commit > begun || commit + 1 < begun_before)
        return sdb_environment_overwritten(environment, error);
    return begun > commit + 1 ? SCN_DONE : SCN_OK;
}

/* SCN_DONE asks for another try. */
static scn_status try_to_take(sdb_snapshot *snapshot, scn_error *error) {
    sdb_environment *environment = snapshot->environment;
    sdb_monitor_enter(environment->monitor);
    scn_status status = take_slot(snapshot, error);
    sdb_monitor_leave(environment->monitor);
    if (status != SCN_OK) return status;
    while ((status = pin(snapshot, error)) == SCN_DONE) mdb_txn_reset(snapshot->txn);
    if (status == SCN_OK) return SCN_OK;

    sdb_monitor_enter(environment->monitor);
    return_slot(snapshot);
    if (status == SCN_FILE_FULL) {
        status = sdb_mappings_catch_up(environment, error);
        if (status == SCN_OK) status = SCN_DONE;
    }
    sdb_monitor_leave(environment->monitor);
    return status;
}

scn_status sdb_snapshot_take(sdb_snapshot *snapshot, int32_t timeout_ms, scn_error *error) {
    sdb_sharing *sharing = &snapshot->environment->sharing;
    SDB_TRY(sdb_sharing_begin_read(sharing, timeout_ms, error));
    scn_status status = try_to_take(snapshot, error);
    if (status == SCN_DONE) {
        uint64_t deadline = sdb_brief_lock_deadline(timeout_ms);
        do status = try_to_take(snapshot, error);
        while (status == SCN_DONE && sdb_back_off(deadline));
    }
    if (status != SCN_OK) sdb_sharing_end_read(sharing);
    if (status != SCN_DONE) return status;
    return sdb_fail(error, SCN_BUSY,
                    "%s is busy: another process has stopped while changing its table of readers",
                    sharing->path);
}

void sdb_snapshot_drop(sdb_snapshot *snapshot) {
    sdb_environment *environment = snapshot->environment;
    if (!snapshot->txn) return;
    sdb_monitor_enter(environment->monitor);
    return_slot(snapshot);
    sdb_monitor_leave(environment->monitor);
    sdb_sharing_end_read(&environment->sharing);
}

/* ---- Noticing another file ---- */

/* The head record has a random token, so its checksum tells any two commits apart. */
static int read_stamp(MDB_txn *txn, MDB_dbi records, const uint64_t **out_head,
                      uint64_t *out_stamp) {
    sdb_stored_key key = sdb_key_encode(sdb_key_make(SDB_TABLE_HEAD, 0, 0));
    MDB_val head = {0};
    MDB_stat stat;
    int code = mdb_get(txn, records, &(MDB_val){sizeof key, &key}, &head);
    if (!code || code == MDB_NOTFOUND) code = mdb_stat(txn, records, &stat);
    if (code) return code;
    *out_head = head.mv_size >= SDB_CHECKSUM_SIZE ? head.mv_data : NULL;
    *out_stamp = ((*out_head ? **out_head : 0) + 2 * stat.ms_entries) | 1;
    return 0;
}

/* The header is plain memory, which a processor may read later than what follows in the code.
 * ThreadSanitizer refuses fences, and needs none for memory that only the system writes. */
static void order_reads(void) {
#if !defined(__SANITIZE_THREAD__)
    atomic_thread_fence(memory_order_acquire);
#endif
}

static bool is_plausible(const sdb_snapshot *snapshot, MDB_envinfo *out_newest) {
    const sdb_sharing *sharing = &snapshot->environment->sharing;
    const sdb_lineage *lineage = &sharing->signals->lineage;
    uint64_t finished = lineage->finished;
    *out_newest = sdb_lmdb_newest(snapshot->mapping->lmdb);
    uint64_t newest = out_newest->me_last_txnid;
    if (sdb_sharing_is_guest(sharing)) return newest == snapshot->commit;
    order_reads();
    return newest >= snapshot->commit && newest >= finished && newest <= lineage->begun;
}

static scn_status verify_stamp(sdb_snapshot *snapshot, scn_error *error) {
    sdb_environment *environment = snapshot->environment;
    uint64_t stamp = 0;
    int code = read_stamp(snapshot->txn, snapshot->mapping->records, &snapshot->head, &stamp);
    SDB_TRY(status_of(environment, code, error));
    if (snapshot->head) snapshot->head_checksum = *snapshot->head;
    if (!sdb_sharing_is_guest(&environment->sharing)) {
        _Atomic uint64_t *stamps = environment->sharing.signals->lineage.stamps;
        if (!snapshot->expected_stamp)
            atomic_compare_exchange_strong(&stamps[snapshot->commit % 2], &(uint64_t){0}, stamp);
        else if (snapshot->expected_stamp != stamp)
            return sdb_environment_overwritten(environment, error);
    }
    snapshot->is_verified = true;
    return SCN_OK;
}

scn_status sdb_snapshot_verify(sdb_snapshot *snapshot, scn_error *error) {
    sdb_environment *environment = snapshot->environment;
    enum { LOOKS = 5 };
    MDB_envinfo newest = {0};
    if (!snapshot->txn) return sdb_fail(error, SCN_MISUSE, "the transaction has failed");
    /* A header that a writer is halfway through can look wrong, but not for long. */
    for (int look = 0; !environment->is_overwritten && !is_plausible(snapshot, &newest); look++) {
        if (look == LOOKS) environment->is_overwritten = true;
        sdb_sleep_ns(SDB_MILLISECOND);
    }
    if (environment->is_overwritten) return sdb_environment_overwritten(environment, error);
    if (!snapshot->is_verified) {
        snapshot->last_page = newest.me_last_txnid == snapshot->commit ? newest.me_last_pgno : 0;
        return verify_stamp(snapshot, error);
    }
    /* A shorter file may end before the head's place. */
    if (newest.me_last_pgno < snapshot->last_page && newest.me_last_txnid == snapshot->commit)
        return sdb_environment_overwritten(environment, error);
    if (snapshot->head && *snapshot->head != snapshot->head_checksum)
        return sdb_environment_overwritten(environment, error);
    return SCN_OK;
}

int sdb_snapshot_begin_successor(const sdb_snapshot *snapshot, MDB_txn *changes) {
    sdb_lineage *lineage = &snapshot->environment->sharing.signals->lineage;
    const uint64_t *head;
    uint64_t stamp;
    int code = read_stamp(changes, snapshot->mapping->records, &head, &stamp);
    if (code) return code;
    lineage->begun = snapshot->commit + 1;
    lineage->stamps[(snapshot->commit + 1) % 2] = stamp;
    return 0;
}

void sdb_snapshot_finish_successor(const sdb_snapshot *snapshot) {
    /* LMDB writes nothing for a transaction that changed nothing. */
    snapshot->environment->sharing.signals->lineage.finished =
        sdb_lmdb_newest(snapshot->mapping->lmdb).me_last_txnid;
}
