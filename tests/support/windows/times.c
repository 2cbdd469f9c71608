#include "tests/support/folder.h"

#include <windows.h>

static const int64_t TICK_NS = 100, TICKS_TO_1970 = INT64_C(116444736000000000);

int64_t modified_ns(const char *path) {
    WIN32_FILE_ATTRIBUTE_DATA info;
    int64_t ticks;
    assert_true(GetFileAttributesExA(path, GetFileExInfoStandard, &info));
    memcpy(&ticks, &info.ftLastWriteTime, sizeof ticks);
    return (ticks - TICKS_TO_1970) * TICK_NS;
}

void set_modified_ns(const char *path, int64_t time_ns) {
    int64_t ticks = time_ns / TICK_NS + TICKS_TO_1970;
    FILETIME time;
    memcpy(&time, &ticks, sizeof time);
    HANDLE file = CreateFileA(path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                              OPEN_EXISTING, 0, NULL);
    assert_true(SetFileTime(file, NULL, NULL, &time));
    CloseHandle(file);
}
