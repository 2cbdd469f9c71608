/* One environment for each file. */
#include "storage/lmdb/snapshot.h"
#include "storage/pages/pages.h"

static sdb_environment *environments; /* under the process lock; a child keeps its parent's too */

/* A detached environment is between two files, and goes by its path. */
static sdb_environment *find(const char *path, sdb_identity identity) {
    for (sdb_environment *found = environments; found; found = found->next) {
        if (found->process != sdb_process_generation() || sdb_sharing_is_guest(&found->sharing))
            continue;
        if (found->is_detached ? strcmp(found->sharing.path, path) == 0
                               : sdb_identity_equal(found->identity, identity))
            return found;
    }
    return NULL;
}

scn_status sdb_environment_overwritten(sdb_environment *environment, scn_error *error) {
    environment->is_overwritten = true;
    return sdb_fail(error, SCN_FILE_MOVED,
                    "%s or its lock file was overwritten while it was open; close it everywhere "
                    "and open it again",
                    environment->sharing.path);
}

/* ---- Opening and closing ---- */

/* Our own code reads the header first: LMDB would make a database of an empty file. */
static scn_status join_and_map(sdb_environment *environment, scn_error *error) {
    sdb_pages pages;
    sdb_sharing *sharing = &environment->sharing;
    sdb_reader reader = sdb_reader_of(sharing->database);
    SDB_TRY(sdb_pages_open(&reader, &pages, error));
    SDB_TRY(sdb_sharing_join(sharing, error));
    if (sharing->is_first) {
        sdb_lineage *lineage = &sharing->signals->lineage;
        lineage->begun = lineage->finished = lineage->first = pages.meta.commit;
        lineage->first_size = pages.file_size;
        lineage->stamps[0] = lineage->stamps[1] = 0;
    }
    SDB_TRY(sdb_mappings_open(environment, (pages.meta.last_page + 1) * pages.page_size, error));
    return sdb_snapshot_prepare_slots(environment, error);
}

/* A guest shares no memory with writers. Its successor counts from elsewhere, so as not to repeat.
 */
static uint64_t poll_commits(void *context) {
    sdb_environment *environment = context;
    sdb_monitor_enter(environment->monitor);
    const sdb_mapping *mapping = environment->mappings;
    uint64_t commit = 0;
    if (environment->successor)
        commit = UINT64_MAX / 2 + environment->successor->sharing.signals->commits.count;
    else if (mapping->size)
        commit = sdb_lmdb_newest(mapping->lmdb).me_last_txnid;
    sdb_monitor_leave(environment->monitor);
    return commit;
}

/* It does not wait, since it holds the process lock. SCN_DONE asks for another try. */
static scn_status start(sdb_environment *environment, const char *path, scn_error *error) {
    sdb_sharing *sharing = &environment->sharing;
    SDB_TRY(sdb_sharing_start(sharing, path, error));
    if (!(environment->monitor = sdb_monitor_create())) return sdb_no_memory(error);
    scn_status status = sdb_sharing_enter(sharing, 0, error);
    if (status != SCN_OK) return status == SCN_BUSY ? SCN_DONE : status;
    environment->identity = sdb_handle_identity(sharing->database);
    /* A save may have taken the file's place just then. */
    if (!sdb_handle_is_at(sharing->database, path) || find(path, environment->identity))
        return SCN_DONE;
    status = join_and_map(environment, error);
    /* On Windows, LMDB's last user lets its mutexes go a moment before its lock. */
    if (status == SCN_NO_FILE && sharing->is_member && !sharing->is_first) return SCN_DONE;
    if (status != SCN_OK) return status;
    sdb_handle_leave_gate(sharing->database);
    environment->notifier =
        (sdb_notifier){&sharing->signals->commits, sharing->monitor,
                       sdb_sharing_is_guest(sharing) ? poll_commits : NULL, environment};
    return SCN_OK;
}

static void destroy(sdb_environment *environment) {
    sdb_notifier_stop(&environment->notifier);
    sdb_mappings_close(environment);
    sdb_sharing_end(&environment->sharing);
    sdb_monitor_destroy(environment->monitor);
    sdb_free(environment);
}

static scn_status find_or_start(const char *path, uint64_t max_size,
                                sdb_environment **out_environment, scn_error *error) {
    sdb_identity identity;
    if (environments && sdb_path_identity(path, &identity) &&
        (*out_environment = find(path, identity)))
        return SCN_OK;
    sdb_environment *environment = sdb_calloc(1, sizeof *environment);
    if (!environment) return sdb_no_memory(error);
    environment->max_size = max_size;
    environment->process = sdb_process_generation();
    scn_status status = start(environment, path, error);
    if (status != SCN_OK) {
        destroy(environment);
        return status;
    }
    environment->next = environments;
    *out_environment = environments = environment;
    return SCN_OK;
}

scn_status sdb_environment_acquire(const char *path, uint64_t max_size, int32_t timeout_ms,
                                   sdb_environment **out_environment, scn_error *error) {
    uint64_t deadline = sdb_brief_lock_deadline(timeout_ms);
    do {
        sdb_process_lock();
        scn_status status = find_or_start(path, max_size, out_environment, error);
        if (status == SCN_OK) (*out_environment)->openings++;
        sdb_process_unlock();
        if (status != SCN_DONE) return status;
    } while (sdb_back_off(deadline));
    return sdb_fail(
        error, SCN_BUSY,
        "%s is busy: another process has stopped while opening, closing or replacing it", path);
}

void sdb_environment_hand_over(sdb_environment *guest, sdb_environment *member) {
    sdb_monitor_enter(guest->monitor);
    guest->successor = member;
    sdb_handle_unlock(guest->sharing.database, SDB_GUESTS);
    sdb_monitor_leave(guest->monitor);
}

void sdb_environment_release(sdb_environment *environment) {
    sdb_process_lock();
    if (--environment->openings == 0) {
        sdb_environment **link = &environments;
        while (*link != environment) link = &(*link)->next;
        *link = environment->next;
        destroy(environment);
    }
    sdb_process_unlock();
}

/* ---- Replacing the file. Some systems cannot rename over an open one, so it is closed first. The
 * signals stay, and with them every watch. ---- */

static void detach(sdb_environment *environment) {
    sdb_process_lock();
    environment->is_detached = true;
    sdb_process_unlock();
    sdb_mappings_close(environment);
    sdb_sharing_close_database(&environment->sharing);
}

scn_status sdb_environment_attach(sdb_environment *environment, scn_error *error) {
    sdb_sharing *sharing = &environment->sharing;
    if (environment->mappings) return SCN_OK;
    scn_status status = sdb_sharing_enter(sharing, sdb_brief_lock_deadline(SCN_NO_WAIT), error);
    if (status == SCN_OK) status = join_and_map(environment, error);
    if (status != SCN_OK) {
        detach(environment);
        return status;
    }
    environment->epoch++;
    sdb_process_lock();
    environment->identity = sdb_handle_identity(sharing->database);
    environment->is_detached = false;
    sdb_process_unlock();
    sdb_sharing_end_replacing(sharing);
    sdb_handle_leave_gate(sharing->database);
    return SCN_OK;
}

static scn_status wait_for_quiet(sdb_environment *environment, uint64_t deadline_ns,
                                 scn_error *error) {
    environment->wants_quiet = true;
    while (environment->snapshots > 0 && sdb_monitor_wait(environment->monitor, deadline_ns))
        continue;
    environment->wants_quiet = false;
    if (environment->snapshots == 0) return SCN_OK;
    return sdb_fail(error, SCN_BUSY, "%s is busy: this process has a transaction open on it",
                    environment->sharing.path);
}

scn_status sdb_environment_replace(sdb_environment *environment, sdb_draft *draft,
                                   uint64_t deadline_ns, scn_error *error) {
    sdb_sharing *sharing = &environment->sharing;
    sdb_monitor_enter(environment->monitor);
    scn_status status = wait_for_quiet(environment, deadline_ns, error);
    if (status == SCN_OK) status = sdb_sharing_begin_replacing(sharing, error);
    sdb_sharing_unlock_writer(sharing);
    if (status == SCN_OK) {
        detach(environment);
        status = sdb_draft_install(draft, error);
        scn_status attached = sdb_environment_attach(environment, status == SCN_OK ? error : NULL);
        if (status == SCN_OK) status = attached;
    } else {
        sdb_draft_abandon(draft);
    }
    sdb_monitor_leave(environment->monitor);
    return status;
}
