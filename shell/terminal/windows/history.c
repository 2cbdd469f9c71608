/* In the file an entry ends with CRLF, and a line within it with LF alone. Shells that are open
 * together all append to it. */
#include "shell/terminal/windows/wide.h"

#include "shell/terminal/files.h"
#include "shell/terminal/line_editor.h"
#include "shell/terminal/windows/history.h"

static void keep(history *past, const char *entry, size_t size) {
    past->entries = reserve(past->entries, &past->capacity, past->count + 1, sizeof(text));
    past->entries[past->count] = (text){0};
    memcpy(text_extend(&past->entries[past->count++], size), entry, size);
}

static void save(const history *past, size_t first, DWORD rights, DWORD disposition) {
    text lines = {0};
    for (size_t i = first; i < past->count; i++)
        text_printf(&lines, "%s\r\n", past->entries[i].data);
    wchar_t *path = widen_path(past->path.data);
    HANDLE file = CreateFileW(path, rights, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, disposition,
                              FILE_ATTRIBUTE_NORMAL, NULL);
    if (file != INVALID_HANDLE_VALUE) {
        WriteFile(file, lines.data, (DWORD)lines.size, &(DWORD){0}, NULL);
        CloseHandle(file);
    }
    free(path);
    text_free(&lines);
}

static void read_entries(history *past) {
    FILE *file = file_open(past->path.data);
    if (!file) return;
    text lines = {0};
    char bytes[4096];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, file)) > 0;)
        text_add_bytes(&lines, bytes, size);
    fclose(file);
    for (const char *at = text_string(&lines), *end; (end = strstr(at, "\r\n")); at = end + 2)
        keep(past, at, (size_t)(end - at));
    text_free(&lines);
}

history history_load(bool saves) {
    history past = {0};
    if (!text_add_variable(&past.path, L"APPDATA")) return past;
    text_add(&past.path, "\\scenedb");
    wchar_t *folder = widen_path(past.path.data);
    if (saves) CreateDirectoryW(folder, NULL);
    free(folder);
    text_add(&past.path, "\\history");
    read_entries(&past);
    if (!saves)
        text_truncate(&past.path, 0);
    else if (past.count > 2 * HISTORY_SIZE)
        save(&past, past.count - HISTORY_SIZE, GENERIC_WRITE, CREATE_ALWAYS);
    return past;
}

void history_add(history *past, const char *entry) {
    if (past->count && strcmp(past->entries[past->count - 1].data, entry) == 0) return;
    keep(past, entry, strlen(entry));
    if (past->path.size) save(past, past->count - 1, FILE_APPEND_DATA, OPEN_ALWAYS);
}

void history_free(history *past) {
    for (size_t i = 0; i < past->count; i++) text_free(&past->entries[i]);
    free(past->entries);
    text_free(&past->path);
}
