#include "storage/lmdb/flusher.h"

enum { SMALLEST_WORTH_A_THREAD = 8 << 20 };

static void flush_until_stopped(void *context) {
    sdb_flusher *flusher = context;
    while (!flusher->stopped) {
        sdb_handle_start_sync(flusher->file);
        sdb_pulse_wait(&flusher->stopped, 0, sdb_monotonic_ns() + SDB_MILLISECOND);
    }
}

void sdb_flusher_start(sdb_flusher *flusher, const sdb_handle *file, uint64_t bytes) {
    *flusher = (sdb_flusher){.file = file};
    if (bytes >= SMALLEST_WORTH_A_THREAD && sdb_processor_count() > 1)
        (void)sdb_thread_start(flush_until_stopped, flusher, &flusher->thread, NULL);
}

void sdb_flusher_stop(sdb_flusher *flusher) {
    if (!flusher->thread) return;
    sdb_pulse_send(&flusher->stopped);
    sdb_thread_join(flusher->thread);
}
