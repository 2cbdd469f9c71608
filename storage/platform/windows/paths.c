/* Paths, folders, and the words for what the system refuses. */
#include "storage/platform/windows/win32.h"

#include "storage/support/hash.h"

#include <errno.h>
#include <wchar.h>

/* ---- Failures ---- */

typedef struct known_failure {
    DWORD code;
    scn_status status;
    const char *cause;
} known_failure;

/* The system's own words would be in the user's language. LMDB also gives the C library's ENOMEM.
 */
static const known_failure KNOWN_FAILURES[] = {
    {ERROR_FILE_NOT_FOUND, SCN_NO_FILE, "No such file or directory"},
    {ERROR_PATH_NOT_FOUND, SCN_NO_FILE, "No such file or directory"},
    {ERROR_INVALID_DRIVE, SCN_NO_FILE, "No such drive"},
    {ERROR_DIRECTORY, SCN_NO_FILE, "Not a directory"},
    {ERROR_INVALID_NAME, SCN_IO, "Windows does not allow that name"},
    {ERROR_NO_UNICODE_TRANSLATION, SCN_IO, "the path is not UTF-8"},
    {ERROR_FILENAME_EXCED_RANGE, SCN_IO, "File name too long"},
    {ERROR_FILE_EXISTS, SCN_EXISTS, "File exists"},
    {ERROR_ALREADY_EXISTS, SCN_EXISTS, "File exists"},
    {ERROR_DIRECTORY_NOT_SUPPORTED, SCN_IO, "Is a directory"},
    {ERROR_DIR_NOT_EMPTY, SCN_IO, "Directory not empty"},
    {ERROR_ACCESS_DENIED, SCN_IO, "Permission denied"},
    {ERROR_WRITE_PROTECT, SCN_IO, "Read-only file system"},
    {ERROR_SHARING_VIOLATION, SCN_BUSY, "another program has it open (a sharing violation)"},
    {ERROR_LOCK_VIOLATION, SCN_BUSY, "another program has locked part of it"},
    {ERROR_USER_MAPPED_FILE, SCN_BUSY, "another program has it mapped"},
    {ERROR_DISK_FULL, SCN_DISK_FULL, "the disk is full"},
    {ERROR_HANDLE_DISK_FULL, SCN_DISK_FULL, "the disk is full"},
    {ERROR_DISK_QUOTA_EXCEEDED, SCN_DISK_FULL, "Disk quota exceeded"},
    {ERROR_FILE_TOO_LARGE, SCN_DISK_FULL, "File too large"},
    {ERROR_NOT_ENOUGH_MEMORY, SCN_NO_MEMORY, "out of memory"},
    {ERROR_OUTOFMEMORY, SCN_NO_MEMORY, "out of memory"},
    {ERROR_COMMITMENT_LIMIT, SCN_NO_MEMORY, "out of memory"},
    {ENOMEM, SCN_NO_MEMORY, "out of memory"},
};

scn_status sdb_system_fail(scn_error *error, int code, const char *action, const char *path) {
    char number[32];
    snprintf(number, sizeof number, "Windows error %d", code);
    known_failure failure = {(DWORD)code, SCN_IO, number};
    for (size_t i = 0; i < SDB_COUNT(KNOWN_FAILURES); i++) {
        if (KNOWN_FAILURES[i].code == failure.code) failure = KNOWN_FAILURES[i];
    }
    sdb_error_set(error, failure.status, "cannot %s %s: %s", action, path, failure.cause);
    errno = code;
    return failure.status;
}

/* ---- The two forms of a path ---- */

/* A path is *extended* to pass the old limit on length. It then allows only backslashes. */
static const wchar_t EXTENDED[] = L"\\\\?\\", EXTENDED_SHARE[] = L"\\\\?\\UNC\\";

/* This leaves room for a side file's suffix, or for a draft's name in a folder. */
enum { LONGEST_PLAIN = 200, PREFIX_ROOM = SDB_COUNT(EXTENDED_SHARE) };

static bool starts_with(const wchar_t *text, const wchar_t *start) {
    return wcsncmp(text, start, wcslen(start)) == 0;
}

/* NULL when out of memory. */
static char *narrow(const wchar_t *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *bytes = sdb_malloc((size_t)size);
    if (bytes) WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, size, NULL, NULL);
    return bytes;
}

/* The text must have room. */
static void replace_start(wchar_t *text, size_t length, const wchar_t *start) {
    wmemmove(text + wcslen(start), text + length, wcslen(text + length) + 1);
    wmemcpy(text, start, wcslen(start));
}

static void drop_prefix(wchar_t *path) {
    if (starts_with(path, EXTENDED_SHARE))
        replace_start(path, wcslen(EXTENDED_SHARE), L"\\\\");
    else if (starts_with(path, EXTENDED) && path[wcslen(EXTENDED)] &&
             path[wcslen(EXTENDED) + 1] == L':')
        replace_start(path, wcslen(EXTENDED), L"");
}

/* Makes an absolute path extended if it is long, and plain if it is not. */
static void fit_prefix(wchar_t *path) {
    drop_prefix(path);
    if (wcslen(path) <= LONGEST_PLAIN || starts_with(path, EXTENDED)) return;
    if (starts_with(path, L"\\\\"))
        replace_start(path, 2, EXTENDED_SHARE);
    else
        replace_start(path, 0, EXTENDED);
}

static bool refuse(DWORD code) {
    SetLastError(code);
    return false;
}

bool sdb_path_widen(const char *path, sdb_wide_path *out_wide) {
    enum { LONGEST = SDB_COUNT(out_wide->text) - PREFIX_ROOM };
    wchar_t given[LONGEST];
    if (!*path) return refuse(ERROR_PATH_NOT_FOUND);
    if (strlen(path) >= LONGEST) return refuse(ERROR_FILENAME_EXCED_RANGE);
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, LONGEST)) return false;
    for (wchar_t *slash = given; (slash = wcschr(slash, L'/'));) *slash = L'\\';
    DWORD length = GetFullPathNameW(given, LONGEST, out_wide->text, NULL);
    if (length >= LONGEST) return refuse(ERROR_FILENAME_EXCED_RANGE);
    if (length > 0) fit_prefix(out_wide->text);
    return length > 0;
}

scn_status sdb_path_for_system(const char *path, char **out_path, scn_error *error) {
    sdb_wide_path wide;
    if (!sdb_path_widen(path, &wide)) return sdb_system_fail(error, sdb_last_error(), "open", path);
    return (*out_path = narrow(wide.text)) ? SCN_OK : sdb_no_memory(error);
}

/* ---- Files ---- */

static HANDLE open_existing(const char *path, DWORD rights) {
    sdb_wide_path wide;
    if (!sdb_path_widen(path, &wide)) return INVALID_HANDLE_VALUE;
    return CreateFileW(wide.text, rights, SDB_SHARE_ALL, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

bool sdb_path_describe(const char *path, BY_HANDLE_FILE_INFORMATION *out_info) {
    HANDLE file = open_existing(path, 0);
    if (file == INVALID_HANDLE_VALUE) return false;
    bool known = GetFileInformationByHandle(file, out_info);
    CloseHandle(file);
    return known;
}

/* It also gives each name the letter case that it has on the disk. */
scn_status sdb_path_resolve(const char *path, char **out_path, scn_error *error) {
    *out_path = NULL;
    HANDLE file = open_existing(path, 0);
    if (file == INVALID_HANDLE_VALUE) return sdb_system_fail(error, sdb_last_error(), "open", path);
    sdb_wide_path final;
    DWORD length = GetFinalPathNameByHandleW(file, final.text, SDB_COUNT(final.text), 0);
    CloseHandle(file);
    /* Some virtual drives cannot tell. */
    if (length == 0 || length >= SDB_COUNT(final.text)) sdb_path_widen(path, &final);
    drop_prefix(final.text);
    for (wchar_t *slash = final.text; (slash = wcschr(slash, L'\\'));) *slash = L'/';
    return (*out_path = narrow(final.text)) ? SCN_OK : sdb_no_memory(error);
}

bool sdb_path_exists(const char *path) {
    return sdb_path_describe(path, &(BY_HANDLE_FILE_INFORMATION){0});
}

bool sdb_path_is_folder(const char *path) {
    BY_HANDLE_FILE_INFORMATION info;
    return sdb_path_describe(path, &info) && info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
}

int sdb_path_is_taken(const char *path, bool *out_is_taken) {
    sdb_wide_path wide;
    *out_is_taken =
        sdb_path_widen(path, &wide) && GetFileAttributesW(wide.text) != INVALID_FILE_ATTRIBUTES;
    int code = *out_is_taken ? 0 : sdb_last_error();
    return code == ERROR_FILE_NOT_FOUND ? 0 : code;
}

uint64_t sdb_path_stamp(const char *path) {
    BY_HANDLE_FILE_INFORMATION info;
    if (!sdb_path_describe(path, &info) || (!info.nFileSizeHigh && !info.nFileSizeLow)) return 0;
    DWORD facts[] = {info.nFileIndexHigh,
                     info.nFileIndexLow,
                     info.nFileSizeHigh,
                     info.nFileSizeLow,
                     info.ftLastWriteTime.dwHighDateTime,
                     info.ftLastWriteTime.dwLowDateTime};
    return sdb_hash(facts, sizeof facts) | 1;
}

/* It is absolute, and extended if need be, so that libraries can open a draft by its path. */
char *sdb_path_folder(const char *path) {
    sdb_wide_path wide;
    if (!sdb_path_widen(path, &wide)) return NULL;
    wchar_t *slash = wcsrchr(wide.text, L'\\');
    if (slash) slash[1] = L'\0';
    return narrow(wide.text);
}

/* Replacing a file that is open is refused as if for lack of permission. */
static int move(const char *from, const char *to, DWORD flags) {
    sdb_wide_path source, target;
    if (!sdb_path_widen(from, &source) || !sdb_path_widen(to, &target)) return sdb_last_error();
    uint64_t deadline = sdb_deadline_after(SDB_SHARING_PATIENCE_MS);
    do {
        if (MoveFileExW(source.text, target.text, flags | MOVEFILE_WRITE_THROUGH)) return 0;
        int code = sdb_last_error();
        if (code != ERROR_SHARING_VIOLATION && !(code == ERROR_ACCESS_DENIED && flags)) return code;
    } while (sdb_back_off(deadline));
    return ERROR_SHARING_VIOLATION;
}

scn_status sdb_path_move_to_free_name(const char *from, const char *to, scn_error *error) {
    int code = move(from, to, 0);
    return code ? sdb_system_fail(error, code, "create", to) : SCN_OK;
}

/* Our own handle would be in the way. So is that of anyone who opens the file meanwhile. */
scn_status sdb_path_move_over(const char *from, sdb_handle *old, const char *to, scn_error *error) {
    sdb_handle_close(old);
    int code = move(from, to, MOVEFILE_REPLACE_EXISTING);
    return code ? sdb_system_fail(error, code, "replace", to) : SCN_OK;
}

/* The moves wrote through. Flushing the folder too is allowed on some file systems. */
int sdb_folder_sync(const char *path) {
    HANDLE folder = open_existing(path, GENERIC_WRITE);
    if (folder == INVALID_HANDLE_VALUE) return 0;
    FlushFileBuffers(folder);
    CloseHandle(folder);
    return 0;
}

static int remove_once(const char *path) {
    sdb_wide_path wide;
    if (!sdb_path_widen(path, &wide)) return sdb_last_error();
    bool removed = sdb_path_is_folder(path) ? RemoveDirectoryW(wide.text) : DeleteFileW(wide.text);
    return removed ? 0 : sdb_last_error();
}

scn_status sdb_path_remove(const char *path, scn_error *error) {
    uint64_t deadline = sdb_deadline_after(SDB_SHARING_PATIENCE_MS);
    int code;
    while ((code = remove_once(path)) == ERROR_SHARING_VIOLATION && sdb_back_off(deadline))
        continue;
    if (code == 0 || code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND) return SCN_OK;
    return sdb_system_fail(error, code, "remove", path);
}

/* ---- Folders ---- */

/* The drive and the share at the start cannot be made, so only the last failure counts. */
scn_status sdb_folder_make(const char *path, scn_error *error) {
    sdb_wide_path wide;
    if (!sdb_path_widen(path, &wide))
        return sdb_system_fail(error, sdb_last_error(), "create", path);
    for (wchar_t *slash = wide.text; (slash = wcschr(slash + 1, L'\\'));) {
        *slash = L'\0';
        CreateDirectoryW(wide.text, NULL);
        *slash = L'\\';
    }
    int code = CreateDirectoryW(wide.text, NULL) ? 0 : sdb_last_error();
    if (code == 0 || code == ERROR_ALREADY_EXISTS) return SCN_OK;
    return sdb_system_fail(error, code, "create", path);
}

static HANDLE find_first(const char *folder, const char *prefix, WIN32_FIND_DATAW *out_found) {
    sdb_wide_path wide;
    char pattern[SDB_COUNT(wide.text)];
    bool has_slash = *folder && strchr("/\\", folder[strlen(folder) - 1]);
    snprintf(pattern, sizeof pattern, "%s%s%s*", folder, has_slash ? "" : "/", prefix);
    return sdb_path_widen(pattern, &wide) ? FindFirstFileW(wide.text, out_found)
                                          : INVALID_HANDLE_VALUE;
}

scn_status sdb_folder_search(const char *path, const char *prefix, bool with_folders,
                             sdb_folder_visitor *visit, void *context, scn_error *error) {
    WIN32_FIND_DATAW found;
    HANDLE search = find_first(path, prefix, &found);
    if (search == INVALID_HANDLE_VALUE) {
        int code = sdb_last_error();
        return code == ERROR_FILE_NOT_FOUND ? SCN_OK : sdb_system_fail(error, code, "list", path);
    }
    do {
        char name[3 * MAX_PATH];
        bool is_folder = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
        bool is_link = found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
                       IsReparseTagNameSurrogate(found.dwReserved0);
        /* A pattern also matches in another letter case, and by a file's short name. */
        if (is_link || (is_folder && !with_folders) ||
            !WideCharToMultiByte(CP_UTF8, 0, found.cFileName, -1, name, sizeof name, NULL, NULL) ||
            strncmp(name, prefix, strlen(prefix)) != 0)
            continue;
        visit(context,
              &(sdb_folder_entry){name, sdb_join_halves(found.nFileSizeHigh, found.nFileSizeLow),
                                  sdb_unix_ms_of(found.ftLastWriteTime), is_folder});
    } while (FindNextFileW(search, &found));
    FindClose(search);
    return SCN_OK;
}

/* Both places are the user's own. */
scn_status sdb_cache_folder(char **out_path, scn_error *error) {
    wchar_t base[MAX_PATH + 1];
    DWORD length = GetEnvironmentVariableW(L"LOCALAPPDATA", base, MAX_PATH + 1);
    if (length == 0 || length > MAX_PATH) length = GetTempPathW(MAX_PATH + 1, base);
    if (length == 0 || length > MAX_PATH)
        return sdb_fail(error, SCN_IO, "this user has no folder for caches or temporary files");
    const char *name = base[length - 1] == L'\\' ? "scenedb" : "\\scenedb";
    char *start = narrow(base), *path = start ? sdb_path_with_suffix(start, name) : NULL;
    sdb_free(start);
    if (!path) return sdb_no_memory(error);
    scn_status status = sdb_folder_make(path, error);
    if (status == SCN_OK)
        *out_path = path;
    else
        sdb_free(path);
    return status;
}
