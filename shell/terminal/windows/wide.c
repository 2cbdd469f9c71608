#include "shell/terminal/windows/wide.h"

wchar_t *widen(const char *bytes, size_t size) {
    wchar_t *wide = allocate(size + 1, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, bytes, (int)size, wide, (int)size);
    return wide;
}

void text_add_wide(text *t, const wchar_t *wide) {
    int length = (int)wcslen(wide);
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, length, NULL, 0, NULL, NULL);
    WideCharToMultiByte(CP_UTF8, 0, wide, length, text_extend(t, (size_t)size), size, NULL, NULL);
}

bool text_add_variable(text *t, const wchar_t *name) {
    const wchar_t *value = _wgetenv(name);
    if (value) text_add_wide(t, value);
    return value != NULL;
}

wchar_t *widen_path(const char *path) {
    wchar_t *given = widen(path, strlen(path));
    DWORD size = GetFullPathNameW(given, 0, NULL, NULL);
    if (size < MAX_PATH || starts_with(path, "\\\\?\\")) return given;
    wchar_t *full = allocate(size, sizeof *full);
    GetFullPathNameW(given, size, full, NULL);
    bool is_on_share = full[0] == L'\\';
    text extended = {0};
    text_add(&extended, is_on_share ? "\\\\?\\UNC" : "\\\\?\\");
    text_add_wide(&extended, full + is_on_share);
    wchar_t *wide = widen(extended.data, extended.size);
    text_free(&extended);
    free(full);
    free(given);
    return wide;
}
