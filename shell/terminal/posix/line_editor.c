/* The line editor on libedit. */
#include "shell/terminal/line_editor.h"

#include "shell/terminal/posix/posix.h"

#include <errno.h>
#include <histedit.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct line_editor {
    line_editor_options options;
    EditLine *line;
    History *history;
    FILE *screen;
    text history_path;
    const char *prompt;
};

static line_editor *editor_of(EditLine *line) {
    void *self = NULL;
    el_get(line, EL_CLIENTDATA, &self);
    return self;
}

static const char *get_prompt(EditLine *line) { return editor_of(line)->prompt; }

/* ---- History ---- */

/* The file is in the XDG state folder. */
static void find_history(text *path, bool make_folder) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/')
        text_printf(path, "%s/scenedb/history", state);
    else if (home && *home)
        text_printf(path, "%s/.local/state/scenedb/history", home);
    for (size_t at = 1; make_folder && at < path->size; at++) {
        if (path->data[at] != '/') continue;
        path->data[at] = '\0';
        mkdir(path->data, 0700);
        path->data[at] = '/';
    }
}

static History *load_history(const text *path) {
    History *entries = history_init();
    HistEvent event;
    if (!entries) return NULL;
    history(entries, &event, H_SETSIZE, HISTORY_SIZE);
    history(entries, &event, H_SETUNIQUE, 1);
    if (path->size) history(entries, &event, H_LOAD, path->data);
    return entries;
}

/* The file is read again each time, so that shells that are open together all keep their entries.
 */
void line_editor_remember(line_editor *e, const char *entry) {
    HistEvent event;
    history(e->history, &event, H_ENTER, entry);
    History *saved =
        e->options.saves_history && e->history_path.size ? load_history(&e->history_path) : NULL;
    if (!saved) return;
    text temporary = {0};
    text_printf(&temporary, "%s.%ld", e->history_path.data, (long)getpid());
    history(saved, &event, H_ENTER, entry);
    if (history(saved, &event, H_SAVE, temporary.data) < 0 ||
        rename(temporary.data, e->history_path.data) != 0)
        unlink(temporary.data);
    history_end(saved);
    text_free(&temporary);
}

/* ---- Keys ---- */

/* Stands in for libedit's own reading, which can miss a Ctrl-C that comes just before it. */
static int read_key(EditLine *line, wchar_t *out_key) {
    for (mbstate_t state = {0};;) {
        wake reason = wait_for_input(STDIN_FILENO, 0);
        if (reason == WAKE_INTERRUPTED) {
            errno = EINTR;
            return -1;
        }
        if (reason == WAKE_REDRAW) {
            el_set(line, EL_PREP_TERM, 0);
            el_set(line, EL_PREP_TERM, 1);
            el_resize(line);
            fputs("\r", editor_of(line)->screen);
            el_set(line, EL_REFRESH);
            continue;
        }
        char byte;
        if (read(STDIN_FILENO, &byte, 1) != 1) return 0;
        size_t result = mbrtowc(out_key, &byte, 1, &state);
        if (result <= 1) return 1;
        if (result == (size_t)-1) state = (mbstate_t){0};
    }
}

static unsigned char on_tab(EditLine *line, int key) {
    (void)key;
    const line_editor *e = editor_of(line);
    const LineInfo *info = el_line(line);
    text before = {0};
    text_add_bytes(&before, info->buffer, (size_t)(info->cursor - info->buffer));
    tab_answer answer = e->options.on_tab(e->options.context, text_string(&before));
    size_t characters = mbstowcs(NULL, text_string(&before) + before.size - answer.erased, 0);
    if (answer.inserted.size && characters != (size_t)-1) {
        el_deletestr(line, (int)characters);
        el_insertstr(line, answer.inserted.data);
    }
    if (answer.list.size) fprintf(e->screen, "\n%s", answer.list.data);
    unsigned char result = answer.list.size ? CC_REDISPLAY : answer.found ? CC_REFRESH : CC_ERROR;
    text_free(&before);
    text_free(&answer.inserted);
    text_free(&answer.list);
    return result;
}

static void bind_keys(EditLine *line) {
    static const char *const keys[][2] = {
        {"^R", "em-inc-search-prev"},      {"^W", "ed-delete-prev-word"},
        {"\\e[3~", "ed-delete-next-char"}, {"\\e[1~", "ed-move-to-beg"},
        {"\\e[4~", "ed-move-to-end"},      {"\\e[1;5C", "em-next-word"},
        {"\\e[1;5D", "ed-prev-word"}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) el_set(line, EL_BIND, keys[i][0], keys[i][1], NULL);
}

/* The user's keys win over ours. But `bind -v` or `bind -e` in the file resets every key, so Tab,
 * which has no other use here, is bound last. */
static void set_up_keys(EditLine *line) {
    el_set(line, EL_ADDFN, "scenedb-complete", "Complete from the scene", on_tab);
    bind_keys(line);
    el_source(line, NULL);
    el_set(line, EL_BIND, "^I", "scenedb-complete", NULL);
}

/* libedit drops what the locale cannot spell, and names are UTF-8 whatever the locale says. */
static void choose_locale(void) {
    static const char *const locales[] = {"", "C.UTF-8", "en_US.UTF-8"};
    for (size_t i = 0; i < COUNT_OF(locales); i++)
        if (setlocale(LC_CTYPE, locales[i]) && strcmp(nl_langinfo(CODESET), "UTF-8") == 0) return;
}

line_editor *line_editor_open(const line_editor_options *options) {
    line_editor *e = allocate(1, sizeof *e);
    e->options = *options;
    choose_locale();
    find_history(&e->history_path, options->saves_history);
    e->screen = options->screen == STANDARD_OUTPUT ? stdout : stderr;
    e->history = load_history(&e->history_path);
    e->line = el_init("scenedb", stdin, e->screen, stderr);
    if (!e->history || !e->line) {
        line_editor_close(e);
        return NULL;
    }
    el_set(e->line, EL_CLIENTDATA, e);
    el_set(e->line, EL_EDITOR, "emacs");
    el_set(e->line, EL_PROMPT, get_prompt);
    el_set(e->line, EL_HIST, history, e->history);
    el_wset(e->line, EL_GETCFN, read_key);
    set_up_keys(e->line);
    return e;
}

void line_editor_close(line_editor *e) {
    if (e->line) el_end(e->line);
    if (e->history) history_end(e->history);
    text_free(&e->history_path);
    free(e);
}

line_end line_editor_read(line_editor *e, const char *prompt, text *lines) {
    e->prompt = prompt;
    /* Before the prompt shows, so that no key is read by the terminal's own rules. */
    el_set(e->line, EL_PREP_TERM, 1);
    int count = 0;
    const char *line = el_gets(e->line, &count);
    el_set(e->line, EL_PREP_TERM, 0);
    fflush(e->screen);
    if (interrupted()) return LINE_CANCELLED;
    if (!line || count <= 0) return LINE_NO_MORE;
    text_add(lines, line);
    return LINE_ENTERED;
}
