#include "tests/support/test.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

void *memmem(const void *bytes, size_t size, const void *part, size_t part_size) {
    for (size_t at = 0; at + part_size <= size; at++) {
        if (memcmp((const char *)bytes + at, part, part_size) == 0) return (char *)bytes + at;
    }
    return NULL;
}

char *strndup(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    return memcpy(calloc(length + 1, 1), text, length);
}

char *strsep(char **rest, const char *separators) {
    char *word = *rest;
    if (!word) return NULL;
    *rest = strpbrk(word, separators);
    if (*rest) *(*rest)++ = '\0';
    return word;
}

int setenv(const char *name, const char *value, int overwrite) {
    if (strcmp(name, "XDG_CACHE_HOME") == 0) name = "LOCALAPPDATA";
    return overwrite || !getenv(name) ? _putenv_s(name, value) : 0;
}

int unsetenv(const char *name) { return _putenv_s(name, ""); }

int link(const char *path, const char *alias) {
    return CreateHardLinkA(alias, path, NULL) ? 0 : -1;
}

FILE *open_utf8(const char *path, const char *mode) {
    wchar_t wide_path[MAX_PATH], wide_mode[8];
    assert_true(MultiByteToWideChar(CP_UTF8, 0, path, -1, wide_path, COUNT_OF(wide_path)));
    assert_true(MultiByteToWideChar(CP_UTF8, 0, mode, -1, wide_mode, COUNT_OF(wide_mode)));
    return _wfopen(wide_path, wide_mode);
}

int set_length(const char *path, int64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = size};
    HANDLE file = CreateFileA(path, GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
    BOOL done = SetFileInformationByHandle(file, FileEndOfFileInfo, &end, sizeof end);
    CloseHandle(file);
    return done ? 0 : -1;
}

int kill(int id, int signal_number) {
    assert_int_equal(signal_number, SIGKILL);
    HANDLE process = OpenProcess(PROCESS_TERMINATE, FALSE, (DWORD)id);
    BOOL killed = TerminateProcess(process, EXIT_KILLED);
    CloseHandle(process);
    return killed ? 0 : -1;
}

void *dlopen(const char *path, int flags) {
    (void)flags;
    return LoadLibraryA(path);
}

void *dlsym(void *library, const char *name) {
    return (void *)(uintptr_t)GetProcAddress(library, name);
}

int dlclose(void *library) { return FreeLibrary(library) ? 0 : -1; }
const char *dlerror(void) { return "the library does not load"; }

int poll(struct pollfd *descriptor, size_t count, int timeout_ms) {
    assert_int_equal(count, 1);
    HANDLE event = (HANDLE)(intptr_t)descriptor->fd;
    descriptor->revents = WaitForSingleObject(event, (DWORD)timeout_ms) == WAIT_OBJECT_0;
    return descriptor->revents;
}

int skip_on_windows(const char *call, ...) {
    print_message("skipped: Windows has no %s\n", call);
    skip();
    return -1;
}
