/* What macOS does in its own way. */
#include "storage/platform/posix/posix.h"

#include "storage/support/hash.h"

#include <libproc.h>
#include <sys/sysctl.h>

/* Its fsync stops at the drive's cache. Some file systems have nothing better. */
int sdb_descriptor_sync(int descriptor) {
    if (fcntl(descriptor, F_FULLFSYNC) == 0) return 0;
    return errno == ENOTSUP || errno == EINVAL || errno == ENOTTY ? fsync(descriptor) : -1;
}

bool sdb_syncs_stop_at_the_drive(void) { return true; }

int sdb_rename_exclusively(const char *from, const char *to) {
    return renamex_np(from, to, RENAME_EXCL);
}

int sdb_pipe_open(int ends[2]) {
    if (pipe(ends) != 0) return -1;
    for (int end = 0; end < 2; end++) {
        fcntl(ends[end], F_SETFD, FD_CLOEXEC);
        fcntl(ends[end], F_SETFL, O_NONBLOCK);
    }
    return 0;
}

bool sdb_describe_error(int code, char *out_text, size_t capacity) {
    return strerror_r(code, out_text, capacity) == 0;
}

struct timespec sdb_time_modified(const struct stat *info) {
    return info->st_mtimespec;
}

const char *sdb_cache_in_home(void) { return "/Library/Caches/scenedb"; }

sdb_process_name sdb_process_name_of(uint64_t id) {
    sdb_process_name name = {""};
    proc_name((int)id, name.text, sizeof name.text - 1);
    return name;
}

uint64_t sdb_boot_id(void) {
    char text[40] = "";
    if (sysctlbyname("kern.bootsessionuuid", text, &(size_t){sizeof text}, NULL, 0) != 0) return 0;
    return sdb_hash(text, sizeof text);
}

/* A condition has only the wall clock there, but can wait for a duration. */
void sdb_condition_init(pthread_cond_t *condition) { pthread_cond_init(condition, NULL); }

bool sdb_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline_ns) {
    uint64_t now = sdb_monotonic_ns();
    if (now >= deadline_ns) return false;
    struct timespec duration = sdb_timespec(deadline_ns - now);
    return pthread_cond_timedwait_relative_np(condition, mutex, &duration) == 0;
}
