/* Taking turns among processes: writers with each other, and guests with writers. */
#include "storage/lmdb/sharing.h"

uint64_t sdb_brief_lock_deadline(int32_t timeout_ms) {
    enum { MOMENT_MS = 250 };
    return sdb_deadline_after(timeout_ms > MOMENT_MS ? timeout_ms : MOMENT_MS);
}

/* A process's ticket is the time at which it came, and it locks that byte while it waits. The queue
 * is only for fairness, so one who does not take its turn, as in a debugger, is overtaken. */
typedef struct place {
    uint64_t ticket;
    bool is_queued;
    uint32_t turn;        /* the last that it saw end */
    uint64_t overtake_at; /* 0 unless the lock has been free since it last looked */
} place;

static sdb_byte_range ticket_byte(const place *self) {
    return (sdb_byte_range){SDB_WRITER_QUEUE.start + self->ticket, 1};
}

static bool may_try(const sdb_sharing *sharing, place *self, uint32_t turn) {
    sdb_byte_range earlier = {SDB_WRITER_QUEUE.start, self->ticket};
    if (!sdb_handle_is_blocked(sharing->database, earlier, SDB_SHARED)) return true;
    if (turn != self->turn || sdb_handle_is_blocked(sharing->database, SDB_WRITER, SDB_SHARED))
        self->overtake_at = 0;
    else if (!self->overtake_at)
        self->overtake_at = sdb_brief_lock_deadline(SCN_NO_WAIT);
    self->turn = turn;
    return self->overtake_at && sdb_monotonic_ns() >= self->overtake_at;
}

scn_status sdb_sharing_lock_writer(sdb_sharing *sharing, sdb_writer_wait *wait, scn_error *error) {
    sdb_pulse *writer_left = &sharing->signals->writer_left;
    place self = {.ticket = sdb_monotonic_ns() % SDB_WRITER_QUEUE.size};
    bool locked;
    for (;;) {
        uint32_t turn = *writer_left;
        locked = may_try(sharing, &self, turn) &&
                 sdb_handle_lock(sharing->database, SDB_WRITER, SDB_EXCLUSIVE);
        uint64_t waking = locked ? 0 : sdb_writer_wait_next_waking(wait);
        if (!waking) break;
        if (!self.is_queued)
            self.is_queued = sdb_handle_lock(sharing->database, ticket_byte(&self), SDB_EXCLUSIVE);
        sdb_pulse_wait(writer_left, turn, waking);
    }
    if (self.is_queued) sdb_handle_unlock(sharing->database, ticket_byte(&self));
    return locked ? SCN_OK : sdb_writer_wait_fail(wait, "process", error);
}

void sdb_sharing_unlock_writer(sdb_sharing *sharing) {
    sdb_handle_unlock(sharing->database, SDB_WRITER);
    sdb_pulse_send(&sharing->signals->writer_left);
}

static bool add_guest_reader(sdb_sharing *sharing) {
    sdb_monitor_enter(sharing->monitor);
    bool locked =
        sharing->guest_readers > 0 || sdb_handle_lock(sharing->database, SDB_WRITER, SDB_SHARED);
    if (locked) sharing->guest_readers++;
    sdb_monitor_leave(sharing->monitor);
    return locked;
}

scn_status sdb_sharing_begin_read(sdb_sharing *sharing, int32_t timeout_ms, scn_error *error) {
    if (!sdb_sharing_is_guest(sharing)) return SCN_OK;
    uint64_t deadline = sdb_brief_lock_deadline(timeout_ms);
    while (!add_guest_reader(sharing)) {
        if (!sdb_back_off(deadline))
            return sdb_fail(error, SCN_BUSY,
                            "%s is being written, and reading it meanwhile needs its lock file: %s",
                            sharing->path, sharing->why_guest.message);
    }
    return SCN_OK;
}

void sdb_sharing_end_read(sdb_sharing *sharing) {
    if (!sdb_sharing_is_guest(sharing)) return;
    sdb_monitor_enter(sharing->monitor);
    if (--sharing->guest_readers == 0) sdb_handle_unlock(sharing->database, SDB_WRITER);
    sdb_monitor_leave(sharing->monitor);
}
