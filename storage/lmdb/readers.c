/* Looking over LMDB's table of readers, through the listing that it offers. That takes no lock. */
#include "storage/lmdb/snapshot.h"

#include <stdlib.h>

typedef struct survey {
    uint64_t own_process, own_commit; /* of the one entry to leave out */
    uint64_t process, commit;         /* of the oldest so far */
} survey;

/* A slot's line is its process, its thread in hexadecimal, and its commit or a dash. */
static int note_reader(const char *line, void *context) {
    survey *found = context;
    char *thread, *number, *end;
    uint64_t process = strtoull(line, &thread, 10);
    (void)strtoull(thread, &number, 16);
    uint64_t commit = strtoull(number, &end, 10);
    if (thread == line || end == number) return 0;
    if (process == found->own_process && commit == found->own_commit) {
        found->own_process = 0;
    } else if (!found->process || commit < found->commit) {
        found->process = process;
        found->commit = commit;
    }
    return 0;
}

static sdb_oldest_reader look(const sdb_snapshot *snapshot) {
    survey found = {sdb_process_id(), snapshot->commit, 0, snapshot->commit};
    mdb_reader_list(snapshot->mapping->lmdb, note_reader, &found);
    return (sdb_oldest_reader){found.process, (int64_t)(snapshot->commit - found.commit)};
}

/* It does not wait for the table: a later call will do. */
static void clear_dead_readers(const sdb_snapshot *snapshot) {
    sdb_environment *environment = snapshot->environment;
    sdb_handle *table = environment->sharing.signal_file;
    sdb_monitor_enter(environment->monitor);
    if (sdb_handle_lock(table, SDB_READER_TABLE, SDB_EXCLUSIVE)) {
        mdb_reader_check(snapshot->mapping->lmdb, NULL);
        sdb_handle_unlock(table, SDB_READER_TABLE);
    }
    sdb_monitor_leave(environment->monitor);
}

void sdb_snapshot_clear_dead_readers(const sdb_snapshot *snapshot) {
    sdb_environment *environment = snapshot->environment;
    uint64_t now = sdb_monotonic_ns();
    if (now < environment->next_reader_check_ns) return;
    environment->next_reader_check_ns = now + 2 * SDB_MILLISECOND;
    if (look(snapshot).commits_behind > 0) clear_dead_readers(snapshot);
}

sdb_oldest_reader sdb_snapshot_oldest_other(const sdb_snapshot *snapshot) {
    if (!look(snapshot).process) return (sdb_oldest_reader){0};
    clear_dead_readers(snapshot);
    return look(snapshot);
}
