/* The interactive shell: the prompt, line editing and history. */
#include "shell/complete.h"
#include "shell/run.h"

#include <errno.h>
#include <fcntl.h>
#include <histedit.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HISTORY_SIZE = 2000, WIDEST_PLACE = 36, WIDEST_FILE_NAME = 20 };

typedef struct editor {
    shell *shell;
    EditLine *line;
    History *history;
    FILE *screen;
    text history_path;
    text prompt;
    text statement; /* the earlier lines of one that is not finished */
} editor;

static editor *editor_of(EditLine *line) {
    void *self = NULL;
    el_get(line, EL_CLIENTDATA, &self);
    return self;
}

/* ---- The prompt ---- */

static char *get_prompt(EditLine *line) { return editor_of(line)->prompt.data; }

static void make_prompt(editor *e) {
    const shell *sh = e->shell;
    const char *path = sh->path ? sh->path : "(memory)";
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    const char *dot = strrchr(file, '.'), *here = current_locator(sh);
    text name = {0}, *prompt = &e->prompt;
    text_add_safe(&name, file, dot && dot > file ? (size_t)(dot - file) : strlen(file));
    text_truncate(prompt, 0);
    text_add_fitted(prompt, text_string(&name), name.size, WIDEST_FILE_NAME);
    text_add(prompt, ":");
    text_add_fitted(prompt, here, strlen(here), WIDEST_PLACE);
    text_add(prompt, open_transaction(sh) ? " (txn)> " : "> ");
    text_free(&name);
    if (!e->statement.size) return;
    size_t width = display_width(prompt->data, prompt->size);
    text_truncate(prompt, 0);
    text_repeat(prompt, " ", width - smaller(width, 5));
    text_add(prompt, "...> ");
}

/* ---- History ---- */

/* What is typed with --memory stays off the disk. */
static bool saves_history(const editor *e) { return e->shell->path != NULL; }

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
static void add_to_history(editor *e, const char *entry) {
    HistEvent event;
    history(e->history, &event, H_ENTER, entry);
    History *saved =
        saves_history(e) && e->history_path.size ? load_history(&e->history_path) : NULL;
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

static void replace_before_cursor(editor *e, const char *old, const char *completed) {
    size_t characters = mbstowcs(NULL, old, 0);
    if (characters == (size_t)-1) return;
    el_deletestr(e->line, (int)characters);
    el_insertstr(e->line, completed);
}

static unsigned char offer_choices(editor *e, const char *typed, const choices *found) {
    const char *word = typed + found->start;
    text common = {0};
    add_common_start(&common, found);
    bool advances = common.size >= strlen(word) && strcmp(text_string(&common), word) != 0;
    if (advances) replace_before_cursor(e, word, common.data);
    text_free(&common);
    if (advances || (found->count == 1 && !found->partial)) return CC_REFRESH;

    text list = {0};
    add_choice_list(&list, found, terminal_columns(fileno(e->screen)));
    fprintf(e->screen, "\n%s", text_string(&list));
    text_free(&list);
    return CC_REDISPLAY;
}

static unsigned char on_tab(EditLine *line, int key) {
    (void)key;
    editor *e = editor_of(line);
    const LineInfo *info = el_line(line);
    text typed = {0};
    text_add(&typed, text_string(&e->statement));
    text_add_bytes(&typed, info->buffer, (size_t)(info->cursor - info->buffer));
    const char *in_line = text_string(&typed) + e->statement.size;

    unsigned char result = CC_ERROR;
    if (e->statement.size && !in_line[strspn(in_line, " ")]) {
        el_insertstr(line, "  "); /* the indent of a pasted statement */
        result = CC_REFRESH;
    } else {
        choices found = complete(e->shell, text_string(&typed));
        if (found.count && found.start >= e->statement.size)
            result = offer_choices(e, text_string(&typed), &found);
        choices_free(&found);
    }
    text_free(&typed);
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

static bool editor_start(editor *e) {
    choose_locale();
    find_history(&e->history_path, saves_history(e));
    e->screen = e->shell->out.is_terminal ? stdout : stderr;
    e->history = load_history(&e->history_path);
    e->line = el_init("scenedb", stdin, e->screen, stderr);
    if (!e->history || !e->line) return false;
    el_set(e->line, EL_CLIENTDATA, e);
    el_set(e->line, EL_EDITOR, "emacs");
    el_set(e->line, EL_PROMPT, get_prompt);
    el_set(e->line, EL_HIST, history, e->history);
    el_wset(e->line, EL_GETCFN, read_key);
    set_up_keys(e->line);
    return true;
}

static void editor_end(editor *e) {
    if (e->line) el_end(e->line);
    if (e->history) history_end(e->history);
    text_free(&e->history_path);
    text_free(&e->prompt);
    text_free(&e->statement);
}

/* ---- The loop ---- */

static void run_typed(editor *e) {
    text *typed = &e->statement;
    while (typed->size && strchr(" \t\r\n", typed->data[typed->size - 1]))
        text_truncate(typed, typed->size - 1);
    if (typed->size) {
        add_to_history(e, typed->data);
        run_text(e->shell, typed->data);
    }
    text_truncate(typed, 0);
}

/* False at the end of the input. */
static bool take_line(editor *e) {
    interrupt_clear();
    place_refresh(e->shell);
    make_prompt(e);
    /* Before the prompt shows, so that no key is read by the terminal's own rules. */
    el_set(e->line, EL_PREP_TERM, 1);
    int count = 0;
    const char *line = el_gets(e->line, &count);
    el_set(e->line, EL_PREP_TERM, 0);
    if (interrupted() || !line || count <= 0) {
        fputs(interrupted() ? "^C\n" : "\n", e->screen);
        fflush(e->screen);
        text_truncate(&e->statement, 0);
        return interrupted();
    }
    fflush(e->screen);
    text_add(&e->statement, line);
    if (scn_statement_is_finished(e->statement.data)) run_typed(e);
    return true;
}

static void print_banner(const shell *sh) {
    say("scenedb %s. `help` lists the commands, Tab completes, Ctrl-D leaves.", scn_version());
    if (!sh->path)
        say("This database is in memory. It is gone when you leave, unless you `save` it.");
    else if (!sh->db)
        say("%s does not exist yet; the first command that writes creates it.", sh->path);
    else if (has_packed_file(sh))
        say("%s is a packed save, and is open read-only.", sh->path);
    else if (scn_db_is_read_only(sh->db))
        say("%s is open read-only.", sh->path);
}

bool run_interactively(shell *sh) {
    editor e = {.shell = sh};
    bool started = editor_start(&e);
    if (started) {
        print_banner(sh);
        while (!sh->quitting && sh->out.error != EPIPE && take_line(&e)) continue;
    } else {
        say_labelled(STYLE_RED, "error: ", "cannot start the line editor");
        sh->exit_status = EXIT_FAILED;
    }
    editor_end(&e);
    return started;
}
