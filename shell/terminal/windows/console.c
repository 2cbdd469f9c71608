#include "shell/terminal/windows/wide.h"

bool is_terminal(int stream) {
    DWORD mode;
    return GetConsoleMode(handle_of(stream), &mode);
}

static SMALL_RECT window_of(int stream) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(handle_of(stream), &screen) ? screen.srWindow
                                                                  : (SMALL_RECT){.Bottom = -1};
}

/* Without the last column, where a character would wrap the line at once. */
size_t terminal_columns(int stream) {
    SMALL_RECT window = window_of(stream);
    return (size_t)(window.Right - window.Left);
}

size_t terminal_rows(int stream) {
    SMALL_RECT window = window_of(stream);
    return (size_t)window.Bottom - (size_t)window.Top + 1;
}

static WORD attributes_for(unsigned long code, WORD plain) {
    enum { BOLD = 1, DIM = 2, BLACK = 30, FOREGROUND = 0xF };
    if (code < DIM) return code == BOLD ? plain | FOREGROUND_INTENSITY : plain;
    unsigned long colour = code == DIM ? 0 : code - BLACK;
    return (WORD)((plain & ~FOREGROUND) | FOREGROUND_INTENSITY | (colour & 1 ? FOREGROUND_RED : 0) |
                  (colour & 2 ? FOREGROUND_GREEN : 0) | (colour & 4 ? FOREGROUND_BLUE : 0));
}

/* Gives what follows the escape. */
static const wchar_t *obey_escape(HANDLE console, const wchar_t *escape) {
    static WORD plain;
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (escape[1] != L'[' || !GetConsoleScreenBufferInfo(console, &screen)) return escape + 1;
    if (!plain) plain = screen.wAttributes;
    wchar_t *letter;
    unsigned long code = wcstoul(escape + 2, &letter, 10);
    DWORD rest = (DWORD)(screen.dwSize.X - screen.dwCursorPosition.X), erased;
    if (*letter == L'm') SetConsoleTextAttribute(console, attributes_for(code, plain));
    if (*letter == L'K')
        FillConsoleOutputCharacterW(console, L' ', rest, screen.dwCursorPosition, &erased);
    return *letter ? letter + 1 : letter;
}

bool console_write(HANDLE console, const char *bytes, size_t size) {
    wchar_t *wide = widen(bytes, size);
    bool written = true;
    for (const wchar_t *at = wide; *at && written;) {
        DWORD length = (DWORD)wcscspn(at, L"\033");
        if (length) written = WriteConsoleW(console, at, length, &length, NULL);
        at = length ? at + length : obey_escape(console, at);
    }
    free(wide);
    return written;
}
