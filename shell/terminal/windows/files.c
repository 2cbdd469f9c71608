#include "shell/terminal/windows/wide.h"

#include "shell/terminal/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static HANDLE open_existing(const char *path, DWORD rights, DWORD sharing) {
    wchar_t *wide = widen_path(path);
    HANDLE file =
        CreateFileW(wide, rights, sharing, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    free(wide);
    return file;
}

static HANDLE open_to_ask(const char *path) {
    return open_existing(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE);
}

static uint64_t join_halves(DWORD high, DWORD low) { return (uint64_t)high << 32 | low; }

file_facts file_describe(const char *path) {
    HANDLE file = open_to_ask(path);
    if (file == INVALID_HANDLE_VALUE) return (file_facts){KIND_MISSING};
    file_facts facts = {KIND_DEVICE};
    BY_HANDLE_FILE_INFORMATION about;
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &about))
        facts = (file_facts){
            about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? KIND_FOLDER : KIND_REGULAR,
            join_halves(about.nFileSizeHigh, about.nFileSizeLow), about.dwVolumeSerialNumber,
            join_halves(about.nFileIndexHigh, about.nFileIndexLow)};
    CloseHandle(file);
    return facts;
}

const char *path_last_name(const char *path) {
    for (const char *separator; (separator = strpbrk(path, "/\\:"));) path = separator + 1;
    return path;
}

/* No name has a control character here, so the \n of "C:\new" was not meant as one. */
void path_add_typed(text *path, const char *word) {
    static const replacement unescaped[] = {{"\b", "\\b"}, {"\f", "\\f"}, {"\n", "\\n"},
                                            {"\r", "\\r"}, {"\t", "\\t"}, {0}};
    text meant = {0};
    text_add_replaced(&meant, word, unescaped);
    word = text_string(&meant);
    bool at_home = (starts_with(word, "~/") || starts_with(word, "~\\")) &&
                   text_add_variable(path, L"USERPROFILE");
    text_add(path, word + at_home);
    text_free(&meant);
}

/* With forward slashes, as the library gives paths. */
char *path_resolve(const char *path) {
    static const replacement plain[] = {{"\\\\?\\UNC\\", "//"}, {"\\\\?\\", ""}, {"\\", "/"}, {0}};
    HANDLE file = open_to_ask(path);
    if (file == INVALID_HANDLE_VALUE) return NULL;
    DWORD size = GetFinalPathNameByHandleW(file, NULL, 0, 0) + 1;
    wchar_t *final = allocate(size, sizeof *final);
    text resolved = {0};
    if (GetFinalPathNameByHandleW(file, final, size, 0)) {
        text_add_wide(&resolved, final);
        text_replace(&resolved, plain);
    }
    free(final);
    CloseHandle(file);
    return resolved.data;
}

void folder_list(const char *path, void (*visit)(void *context, const char *name), void *context) {
    text name = {0};
    text_printf(&name, "%s%s*", path, *path_last_name(path) ? "/" : "");
    wchar_t *pattern = widen_path(name.data);
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(pattern, &found);
    for (bool more = search != INVALID_HANDLE_VALUE; more; more = FindNextFileW(search, &found)) {
        text_truncate(&name, 0);
        text_add_wide(&name, found.cFileName);
        visit(context, name.data);
    }
    if (search != INVALID_HANDLE_VALUE) FindClose(search);
    free(pattern);
    text_free(&name);
}

static int open_stream(const char *path, int flags) {
    wchar_t *wide = widen_path(path);
    int stream = _wopen(wide, flags | _O_BINARY, _S_IREAD | _S_IWRITE), cause = errno;
    free(wide);
    errno = cause;
    return stream;
}

static int create_beside(const char *path, int flags, text *out_name) {
    for (unsigned number = GetCurrentProcessId();; number++) {
        text_truncate(out_name, 0);
        text_printf(out_name, "%s.%u", path, number);
        int stream = open_stream(out_name->data, flags | _O_CREAT | _O_EXCL);
        if (stream >= 0 || errno != EEXIST) return stream;
    }
}

int stream_open(const char *path) { return open_stream(path, _O_RDONLY); }
int stream_open_to_append(const char *path) { return open_stream(path, _O_WRONLY | _O_APPEND); }

int stream_create_beside(const char *path, text *out_name) {
    return create_beside(path, _O_WRONLY, out_name);
}

FILE *file_open(const char *path) {
    int stream = stream_open(path);
    return stream < 0 ? NULL : _fdopen(stream, "rb");
}

/* tmpfile would make it at the root of the drive, where few may write. */
FILE *file_open_spool(void) {
    wchar_t folder[MAX_PATH + 1] = L"";
    GetTempPathW(COUNT_OF(folder), folder);
    text path = {0}, name = {0};
    text_add_wide(&path, folder);
    text_add(&path, "scenedb-output");
    int stream = create_beside(path.data, _O_RDWR | _O_TEMPORARY, &name);
    text_free(&path);
    text_free(&name);
    return stream < 0 ? NULL : _fdopen(stream, "w+b");
}

/* A virus scanner may hold either file for a moment. */
bool file_replace(const char *from, const char *to) {
    enum { TRIES = 50, PAUSE_MS = 20 };
    wchar_t *source = widen_path(from), *target = widen_path(to);
    bool moved = false;
    for (int tries = 0; !moved && tries < TRIES; tries++) {
        if (tries) Sleep(PAUSE_MS);
        moved = MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
    }
    free(source);
    free(target);
    if (!moved) errno = EACCES;
    return moved;
}

bool file_remove(const char *path) {
    wchar_t *wide = widen_path(path);
    bool removed = _wunlink(wide) == 0;
    free(wide);
    return removed;
}

void file_remove_if_closed(const char *path, bool (*is_spare)(const char *path)) {
    HANDLE held = open_existing(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE);
    if (held == INVALID_HANDLE_VALUE) return;
    if (is_spare(path)) file_remove(path);
    CloseHandle(held);
}
