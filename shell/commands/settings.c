/* The dot commands, which steer the shell itself. */
#include "shell/commands/commands.h"

bool command_mode(call *c) {
    shell *sh = c->shell;
    const argument *name = &c->arguments[0], *raw = &c->arguments[1];
    mode chosen = sh->mode;
    if (!name->given) {
        static const column columns[] = {{"mode"}};
        const char *current = sh->raw_csv ? "csv raw" : mode_name(chosen);
        scn_value value = string_value(current);
        print_answer(c, current, columns, &value, 1);
        return true;
    }
    mode_from_name(name->word.data, &chosen);
    if (raw->given && chosen != MODE_CSV)
        return fail_at(c, raw->offset, raw->length, "only csv has a raw form");
    sh->mode = chosen;
    sh->raw_csv = raw->given;
    return true;
}

bool command_maxrows(call *c) {
    const argument *limit = &c->arguments[0];
    if (limit->given && !limit->number)
        return fail_at(c, limit->offset, limit->length, "expected 1 or more, or `all`");
    c->shell->max_rows = (size_t)limit->number;
    return true;
}

bool command_timer(call *c) {
    const argument *state = &c->arguments[0];
    c->shell->timer = state->given ? strcmp(state->word.data, "on") == 0 : !c->shell->timer;
    if (!state->given) text_printf(&c->note, "the timer is %s", c->shell->timer ? "on" : "off");
    return true;
}

bool command_once(call *c) {
    text_truncate(&c->shell->once, 0);
    text_add(&c->shell->once, c->arguments[0].word.data);
    return true;
}

bool command_quit(call *c) {
    c->shell->quitting = true;
    return true;
}
