/* The interactive shell: the prompt, what Tab does, and the loop. */
#include "shell/complete.h"
#include "shell/run.h"
#include "shell/terminal/line_editor.h"

#include <errno.h>

enum { WIDEST_PLACE = 36, WIDEST_FILE_NAME = 20 };

typedef struct editor {
    shell *shell;
    line_editor *line;
    int screen;
    text prompt;
    text statement; /* the earlier lines of one that is not finished */
} editor;

static void make_prompt(editor *e) {
    const shell *sh = e->shell;
    const char *file = sh->path ? path_last_name(sh->path) : "(memory)";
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

static tab_answer offer_choices(const editor *e, const char *word, const choices *found) {
    tab_answer answer = {.found = true, .erased = strlen(word)};
    text *common = &answer.inserted;
    add_common_start(common, found);
    if (common->size >= strlen(word) && strcmp(text_string(common), word) != 0) return answer;
    text_free(common);
    answer.erased = 0;
    if (found->count > 1 || found->partial)
        add_choice_list(&answer.list, found, terminal_columns(e->screen));
    return answer;
}

static tab_answer on_tab(void *context, const char *before_cursor) {
    editor *e = context;
    tab_answer answer = {.found = e->statement.size && !before_cursor[strspn(before_cursor, " ")]};
    if (answer.found) {
        text_add(&answer.inserted, "  "); /* the indent of a pasted statement */
        return answer;
    }
    text typed = {0};
    text_printf(&typed, "%s%s", text_string(&e->statement), before_cursor);
    choices found = complete(e->shell, text_string(&typed));
    if (found.count && found.start >= e->statement.size)
        answer = offer_choices(e, text_string(&typed) + found.start, &found);
    choices_free(&found);
    text_free(&typed);
    return answer;
}

static void run_typed(editor *e) {
    text *typed = &e->statement;
    while (typed->size && strchr(" \t\r\n", typed->data[typed->size - 1]))
        text_truncate(typed, typed->size - 1);
    if (typed->size) {
        line_editor_remember(e->line, typed->data);
        run_text(e->shell, typed->data);
    }
    text_truncate(typed, 0);
}

/* False at the end of the input. */
static bool take_line(editor *e) {
    interrupt_clear();
    place_refresh(e->shell);
    make_prompt(e);
    line_end end = line_editor_read(e->line, e->prompt.data, &e->statement);
    if (end != LINE_ENTERED) {
        write_at_once(e->screen, end == LINE_CANCELLED ? "^C\n" : "\n");
        text_truncate(&e->statement, 0);
    } else if (scn_statement_is_finished(e->statement.data)) {
        run_typed(e);
    }
    return end != LINE_NO_MORE;
}

static void print_banner(const shell *sh) {
    say("scenedb %s. `help` lists the commands, Tab completes, Ctrl-D leaves.", scn_version());
    if (!sh->path)
        say("This database is in memory. It is gone when you leave, unless you `save` it.");
    else if (!sh->db)
        say("%s does not exist yet; the first command that writes creates it.", sh->path);
    else if (sh->is_imported)
        say("%s was imported into memory. Changes are not saved, unless you `save` them.",
            sh->path);
    else if (has_packed_file(sh))
        say("%s is a packed save, and is open read-only.", sh->path);
    else if (scn_db_is_read_only(sh->db))
        say("%s is open read-only.", sh->path);
}

bool run_interactively(shell *sh) {
    editor e = {.shell = sh, .screen = sh->out.is_terminal ? STANDARD_OUTPUT : STANDARD_ERROR};
    /* What is typed with --memory stays off the disk. */
    e.line = line_editor_open(&(line_editor_options){e.screen, sh->path != NULL, on_tab, &e});
    if (!e.line) {
        say_labelled(STYLE_RED, "error: ", "cannot start the line editor");
        sh->exit_status = EXIT_FAILED;
        return false;
    }
    print_banner(sh);
    while (!sh->quitting && sh->out.error != EPIPE && take_line(&e)) continue;
    line_editor_close(e.line);
    text_free(&e.prompt);
    text_free(&e.statement);
    return true;
}
