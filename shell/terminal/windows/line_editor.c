/* libedit does not run in a Windows console, and the console's own editor cannot load a history.
 * This one keeps to a single row, and scrolls a long line sideways. */
#include "shell/terminal/windows/wide.h"

#include "shell/terminal/line_editor.h"
#include "shell/terminal/terminal.h"
#include "shell/terminal/windows/history.h"

#define CONTROL(letter) ((letter) - '@')

/* A key is a character, or one of these. */
enum { KEY_NONE = -1, KEY_CLOSED = -2, KEY_DELETE = -3, KEY_WORD_LEFT = -4, KEY_WORD_RIGHT = -5 };

struct line_editor {
    line_editor_options options;
    history past;
    const char *prompt;
    text line;
    size_t cursor;
    size_t recalled; /* the entry that the line came from, or the count of entries */
    text unsent;     /* what was typed before one was recalled */
};

line_editor *line_editor_open(const line_editor_options *options) {
    line_editor *e = allocate(1, sizeof *e);
    *e = (line_editor){*options, history_load(options->saves_history)};
    text_extend(&e->line, 0);
    text_extend(&e->unsent, 0);
    return e;
}

void line_editor_close(line_editor *e) {
    history_free(&e->past);
    text_free(&e->line);
    text_free(&e->unsent);
    free(e);
}

void line_editor_remember(line_editor *e, const char *entry) { history_add(&e->past, entry); }

/* ---- The screen ---- */

/* The lines of a recalled statement share the row. */
static void add_shown(text *t, const char *bytes, size_t size) {
    for (const char *feed; (feed = memchr(bytes, '\n', size)); bytes = feed + 1) {
        text_add_safe(t, bytes, (size_t)(feed - bytes));
        text_add(t, " ");
        size -= (size_t)(feed + 1 - bytes);
    }
    text_add_safe(t, bytes, size);
}

/* The part before the cursor is written a second time, which leaves the cursor in its place. */
static void draw(const line_editor *e) {
    size_t width = larger(terminal_columns(e->options.screen), 8);
    text before = {0}, after = {0}, row = {0};
    text_add(&before, e->prompt);
    add_shown(&before, e->line.data, e->cursor);
    add_shown(&after, e->line.data + e->cursor, e->line.size - e->cursor);
    size_t ahead = smaller(display_width(text_string(&after), after.size), width / 4);
    size_t size = suffix_that_fits(before.data, before.size, width - ahead);
    const char *start = before.data + before.size - size;
    text_truncate(&after, prefix_that_fits(text_string(&after), after.size,
                                           width - display_width(start, size)));
    text_printf(&row, "\r%s%s\033[K\r%s", start, text_string(&after), start);
    write_at_once(e->options.screen, row.data);
    text_free(&before);
    text_free(&after);
    text_free(&row);
}

/* Shows the whole line for the last time. */
static void leave_row(const line_editor *e) {
    text row = {0};
    text_printf(&row, "\r\033[K%s", e->prompt);
    add_shown(&row, e->line.data, e->line.size);
    write_at_once(e->options.screen, row.data);
    text_free(&row);
}

/* ---- Keys ---- */

static int32_t key_of(const KEY_EVENT_RECORD *event) {
    bool control = event->dwControlKeyState & (LEFT_CTRL_PRESSED | RIGHT_CTRL_PRESSED);
    wchar_t character = event->uChar.UnicodeChar;
    /* A character that is typed by its number comes as Alt is let go. */
    if (!event->bKeyDown)
        return event->wVirtualKeyCode == VK_MENU && character ? character : KEY_NONE;
    switch (event->wVirtualKeyCode) {
    case VK_LEFT: return control ? KEY_WORD_LEFT : CONTROL('B');
    case VK_RIGHT: return control ? KEY_WORD_RIGHT : CONTROL('F');
    case VK_UP: return CONTROL('P');
    case VK_DOWN: return CONTROL('N');
    case VK_HOME: return CONTROL('A');
    case VK_END: return CONTROL('E');
    case VK_F8: return CONTROL('R');
    case VK_DELETE: return KEY_DELETE;
    case VK_BACK: return control ? CONTROL('W') : CONTROL('H');
    default: return character ? character : KEY_NONE;
    }
}

/* The line is drawn only when no key is waiting, so that pasting is quick. */
static int32_t read_key(const line_editor *e) {
    HANDLE input = handle_of(STANDARD_INPUT);
    for (int32_t high = 0;;) {
        INPUT_RECORD record;
        DWORD count;
        if (GetNumberOfConsoleInputEvents(input, &count) && count == 0) draw(e);
        if (!wait_for_input(input)) return CONTROL('C'); /* some terminals send no key for it */
        if (!ReadConsoleInputW(input, &record, 1, &count)) return KEY_CLOSED;
        int32_t key = record.EventType == KEY_EVENT ? key_of(&record.Event.KeyEvent) : KEY_NONE;
        if (IS_HIGH_SURROGATE(key))
            high = key;
        else if (IS_LOW_SURROGATE(key))
            return 0x10000 + ((high & 0x3ff) << 10 | (key & 0x3ff));
        else if (key != KEY_NONE)
            return key;
    }
}

/* ---- Editing ---- */

static size_t step_left(const line_editor *e, size_t at) {
    while (at && (e->line.data[--at] & 0xc0) == 0x80) continue;
    return at;
}

static size_t step_right(const line_editor *e, size_t at) {
    while (at < e->line.size && (e->line.data[++at] & 0xc0) == 0x80) continue;
    return at;
}

static size_t word_left(const line_editor *e, size_t at) {
    while (at && e->line.data[at - 1] == ' ') at--;
    while (at && e->line.data[at - 1] != ' ') at--;
    return at;
}

static size_t word_right(const line_editor *e, size_t at) {
    at += strspn(e->line.data + at, " ");
    return at + strcspn(e->line.data + at, " ");
}

static void replace(line_editor *e, size_t from, size_t to, const char *with) {
    text changed = {0};
    memcpy(text_extend(&changed, from), e->line.data, from);
    text_add(&changed, with);
    e->cursor = changed.size;
    text_add(&changed, e->line.data + to);
    text_free(&e->line);
    e->line = changed;
}

static void insert(line_editor *e, int32_t character) {
    text typed = {0};
    text_add_character(&typed, character);
    replace(e, e->cursor, e->cursor, typed.data);
    text_free(&typed);
}

static void recall(line_editor *e, size_t entry) {
    if (entry > e->past.count) return;
    if (e->recalled == e->past.count) {
        text_truncate(&e->unsent, 0);
        text_add(&e->unsent, e->line.data);
    }
    e->recalled = entry;
    replace(e, 0, e->line.size, (entry < e->past.count ? e->past.entries[entry] : e->unsent).data);
}

/* Recalls the next older entry that holds what was typed. */
static void search(line_editor *e) {
    const char *wanted = e->recalled == e->past.count ? e->line.data : e->unsent.data;
    size_t entry = e->recalled;
    while (entry-- && !strstr(e->past.entries[entry].data, wanted)) continue;
    recall(e, entry);
}

static void press_tab(line_editor *e) {
    text before = {0};
    text_add_bytes(&before, e->line.data, e->cursor);
    tab_answer answer = e->options.on_tab(e->options.context, text_string(&before));
    replace(e, e->cursor - answer.erased, e->cursor, text_string(&answer.inserted));
    if (answer.list.size) {
        leave_row(e);
        write_at_once(e->options.screen, "\n");
        write_at_once(e->options.screen, answer.list.data);
    }
    text_free(&before);
    text_free(&answer.inserted);
    text_free(&answer.list);
}

static void press(line_editor *e, int32_t key) {
    size_t at = e->cursor;
    switch (key) {
    case CONTROL('A'): e->cursor = 0; break;
    case CONTROL('E'): e->cursor = e->line.size; break;
    case CONTROL('B'): e->cursor = step_left(e, at); break;
    case CONTROL('F'): e->cursor = step_right(e, at); break;
    case KEY_WORD_LEFT: e->cursor = word_left(e, at); break;
    case KEY_WORD_RIGHT: e->cursor = word_right(e, at); break;
    case CONTROL('H'): replace(e, step_left(e, at), at, ""); break;
    case CONTROL('D'):
    case KEY_DELETE: replace(e, at, step_right(e, at), ""); break;
    case CONTROL('W'): replace(e, word_left(e, at), at, ""); break;
    case CONTROL('K'): replace(e, at, e->line.size, ""); break;
    case CONTROL('U'):
    case '\033': replace(e, 0, e->line.size, ""); break;
    case CONTROL('P'): recall(e, e->recalled - 1); break;
    case CONTROL('N'): recall(e, e->recalled + 1); break;
    case CONTROL('R'): search(e); break;
    case '\t': press_tab(e); break;
    default:
        if (key >= ' ') insert(e, key);
    }
}

static line_end edit(line_editor *e) {
    for (;;) {
        int32_t key = read_key(e);
        if (key == '\r' || key == '\n') return LINE_ENTERED;
        if (key == CONTROL('C')) return LINE_CANCELLED;
        bool leaves = !e->line.size && (key == CONTROL('D') || key == CONTROL('Z'));
        if (leaves || key == KEY_CLOSED) return LINE_NO_MORE;
        press(e, key);
    }
}

line_end line_editor_read(line_editor *e, const char *prompt, text *lines) {
    HANDLE input = handle_of(STANDARD_INPUT);
    DWORD mode;
    if (!GetConsoleMode(input, &mode)) return LINE_NO_MORE;
    /* Here Ctrl-C is a key like any other. */
    SetConsoleMode(input, (mode | ENABLE_WINDOW_INPUT) &
                              ~(DWORD)(ENABLE_PROCESSED_INPUT | ENABLE_VIRTUAL_TERMINAL_INPUT));
    e->prompt = prompt;
    e->recalled = e->past.count;
    replace(e, 0, e->line.size, "");
    line_end end = edit(e);
    SetConsoleMode(input, mode);
    leave_row(e);
    if (end != LINE_ENTERED) return end;
    write_at_once(e->options.screen, "\n");
    text_printf(lines, "%s\n", e->line.data);
    return end;
}
