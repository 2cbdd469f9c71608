#include "tests/support/folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

static const int64_t SECOND = 1000000000;

int64_t modified_ns(const char *path) {
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    return info.st_mtim.tv_sec * SECOND + info.st_mtim.tv_nsec;
}

void set_modified_ns(const char *path, int64_t time_ns) {
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {time_ns / SECOND, time_ns % SECOND}};
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}
