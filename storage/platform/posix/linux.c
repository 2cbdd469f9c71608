/* What Linux does better than POSIX asks. */
#include "storage/platform/posix/posix.h"

#include "storage/support/hash.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>

int sdb_rename_exclusively(const char *from, const char *to) {
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
}

void sdb_handle_start_sync(const sdb_handle *handle) {
    sync_file_range(handle->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

bool sdb_mutexes_are_robust(void) { return true; }

unsigned sdb_processor_count(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return (unsigned)CPU_COUNT(&allowed);
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

sdb_process_name sdb_process_name_of(uint64_t id) {
    sdb_process_name name = {""};
    char path[48];
    snprintf(path, sizeof path, "/proc/%lu/comm", (unsigned long)id);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return name;
    if (read(descriptor, name.text, sizeof name.text - 1) > 0)
        name.text[strcspn(name.text, "\n")] = '\0';
    close(descriptor);
    return name;
}

uint64_t sdb_boot_id(void) {
    static _Atomic uint64_t known;
    char text[40] = "";
    int descriptor = known ? -1 : open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return known;
    if (read(descriptor, text, sizeof text) > 0) known = sdb_hash(text, sizeof text);
    close(descriptor);
    return known;
}

void sdb_pulse_wait(sdb_pulse *pulse, uint32_t seen, uint64_t deadline_ns) {
    struct timespec deadline = sdb_timespec(deadline_ns);
    syscall(SYS_futex, pulse, FUTEX_WAIT_BITSET, seen, deadline_ns == UINT64_MAX ? NULL : &deadline,
            NULL, FUTEX_BITSET_MATCH_ANY);
}

void sdb_pulse_send(sdb_pulse *pulse) {
    ++*pulse;
    syscall(SYS_futex, pulse, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}
