#include "tests/support/folder.h"

#include "storage/platform/handle.h"

#include <sys/stat.h>

const char *fresh_folder(void) {
    const char *path = fresh_path("");
    assert_ok(sdb_folder_make(path, NULL));
    return path;
}

static void count_file(void *count, const sdb_folder_entry *entry) {
    (void)entry;
    ++*(size_t *)count;
}

size_t count_files(const char *folder) {
    size_t count = 0;
    assert_ok(sdb_folder_list(folder, count_file, &count, NULL));
    return count;
}

uint64_t size_of(const char *path) {
#ifdef _WIN32
    sdb_handle *file;
    assert_ok(sdb_handle_open(path, SDB_ACCESS_READ, &file, NULL));
    uint64_t size = sdb_handle_size(file);
    sdb_handle_close(file);
    return size;
#else
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    return (uint64_t)info.st_size;
#endif
}
