/* For a system that is neither Linux nor macOS: what POSIX has no call for. */
#include "storage/platform/posix/posix.h"

int sdb_rename_exclusively(const char *from, const char *to) {
    (void)from, (void)to;
    errno = ENOSYS;
    return -1;
}

sdb_process_name sdb_process_name_of(uint64_t id) {
    (void)id;
    return (sdb_process_name){""};
}

uint64_t sdb_boot_id(void) { return 0; }
