#include "shell/commands/arguments.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static value_type type_of(const char *value) {
    if (strcmp(value, "SELECTOR") == 0) return TAKES_SELECTOR;
    if (strcmp(value, "EXPRESSION") == 0) return TAKES_EXPRESSION;
    if (starts_with(value, "FILE")) return TAKES_FILE;
    if (strcmp(value, "N") == 0 || strcmp(value, "REVISION") == 0) return TAKES_NUMBER;
    if (value[0] == '#') return TAKES_TAG;
    return islower((unsigned char)value[0]) ? TAKES_CHOICE : TAKES_WORD;
}

grammar grammar_of(const topic *command) {
    grammar g = {0};
    for (const char *at = strchr(command->usage, ' '); at && *at == ' '; g.count++) {
        parameter *p = &g.parameters[g.count];
        p->optional = *++at == '[';
        at += p->optional;
        size_t length = strcspn(at, " ]");
        if (p->optional && at[length] == ' ') {
            snprintf(p->keyword, sizeof p->keyword, "%.*s", (int)length, at);
            at += length + 1;
            length = strcspn(at, "]");
        }
        snprintf(p->value, sizeof p->value, "%.*s", (int)length, at);
        p->type = type_of(p->value);
        at += length + p->optional;
    }
    return g;
}

bool takes_file(const topic *command) { return strstr(command->usage, "FILE") != NULL; }

static size_t word_length(const char *at) { return strcspn(at, BLANKS); }

static bool is_word(const char *at, const char *word) {
    return *word && word_length(at) == strlen(word) && starts_with(at, word);
}

static bool read_hex4(const char *at, int32_t *out_number) {
    char digits[5] = {0};
    for (size_t i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)at[i])) return false;
        digits[i] = at[i];
    }
    *out_number = (int32_t)strtol(digits, NULL, 16);
    return true;
}

/* JSON's escapes. Any other backslash stands for itself. */
static size_t read_escape(const char *at, text *word) {
    static const char letters[] = "\"'\\/bfnrt", meanings[] = "\"'\\/\b\f\n\r\t";
    const char *letter = at[1] ? strchr(letters, at[1]) : NULL;
    int32_t high, low;
    if (at[1] == 'u' && read_hex4(at + 2, &high) && high) {
        bool pair = (high & 0xfc00) == 0xd800 && starts_with(at + 6, "\\u") &&
                    read_hex4(at + 8, &low) && (low & 0xfc00) == 0xdc00;
        text_add_character(word, pair ? 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff)) : high);
        return pair ? 12 : 6;
    }
    text_add_bytes(word, letter ? &meanings[letter - letters] : at, 1);
    return letter ? 2 : 1;
}

size_t read_word(const char *at, text *word, bool *out_closed) {
    char quote = *at;
    *out_closed = true;
    if (quote != '"' && quote != '\'' && quote != '`') {
        text_add_bytes(word, at, word_length(at));
        return word_length(at);
    }
    size_t length = 1;
    while (at[length] && at[length] != quote) {
        if (at[length] == '\\')
            length += read_escape(at + length, word);
        else
            text_add_bytes(word, at + length++, 1);
    }
    *out_closed = at[length] == quote;
    return length + *out_closed;
}

size_t read_file_name(const char *at, text *name, bool *out_closed) {
    text word = {0};
    size_t length = read_word(at, &word, out_closed);
    path_add_typed(name, text_string(&word));
    text_free(&word);
    return length;
}

const char *next_choice(const char *choices) {
    const char *bar = strchr(choices, '|');
    return bar ? bar + 1 : "";
}

const char *find_choice_in_any_case(const char *choices, const char *word) {
    for (; *choices; choices = next_choice(choices)) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(word) && starts_in_any_case(choices, word)) return choices;
    }
    return NULL;
}

/* The rest of such a name passes for the next argument. */
static const char *quoting_advice(const topic *command) {
    return takes_file(command) ? " (quote a file name that has spaces)" : "";
}

static bool check_choice(call *c, const topic *command, const parameter *p, const argument *a) {
    const char *choice = find_choice_in_any_case(p->value, a->word.data);
    if (!choice)
        return fail_at(c, a->offset, a->length, "expected %s%s", p->value,
                       p->keyword[0] ? "" : quoting_advice(command));
    return starts_with(choice, a->word.data) ||
           fail_at(c, a->offset, a->length, "expected %s; did you mean \"%.*s\"?", p->value,
                   (int)a->word.size, choice);
}

static bool read_number(const parameter *p, argument *a) {
    const char *word = text_string(&a->word);
    a->number = UINT64_MAX;
    if (strcmp(word, "all") == 0) return strcmp(p->value, "N") == 0;
    char *end;
    errno = 0;
    a->number = strtoull(word, &end, 10);
    return isdigit((unsigned char)*word) && !*end && !errno;
}

static bool read_selector(call *c, argument *a) {
    const char *at = c->statement + a->offset;
    if (scn_query_prepare_selector(at, &a->selector, &a->length, &c->error) != SCN_OK)
        return fail_in(c, a);
    text_add_bytes(&a->word, at, a->length);
    return true;
}

static const char BEFORE_EXPRESSION[] = "find $" EXPRESSION_SUBJECTS " select (";

bool fail_in_expression(call *c, const argument *expression) {
    if (c->error.offset < 0) return false;
    size_t offset = larger((size_t)c->error.offset, strlen(BEFORE_EXPRESSION));
    c->error.offset = (int32_t)(offset - strlen(BEFORE_EXPRESSION));
    return fail_in(c, expression);
}

static bool prepare_expression(call *c, argument *a) {
    text statement = {0};
    text_printf(&statement, "%s%.*s\n)", BEFORE_EXPRESSION, (int)a->length,
                c->statement + a->offset);
    bool prepared = scn_query_prepare(statement.data, &a->selector, NULL, &c->error) == SCN_OK;
    text_free(&statement);
    return prepared || fail_in_expression(c, a);
}

/* It ends with the statement, or where the parser stops at one of the command's keywords. */
static bool read_expression(call *c, const grammar *g, argument *a) {
    a->length = strlen(c->statement + a->offset);
    bool prepared = prepare_expression(c, a);
    size_t stop = c->error.offset > 0 ? smaller((size_t)c->error.offset, a->offset + a->length) : 0;
    for (size_t i = 0; !prepared && stop > a->offset && i < g->count; i++) {
        if (!is_word(c->statement + stop, g->parameters[i].keyword)) continue;
        a->length = stop - a->offset;
        while (strchr(BLANKS, c->statement[a->offset + a->length - 1])) a->length--;
        prepared = prepare_expression(c, a);
    }
    text_add_bytes(&a->word, c->statement + a->offset, a->length);
    return prepared;
}

static bool read_value(call *c, const grammar *g, const parameter *p, argument *a) {
    const char *at = c->statement + a->offset;
    if (p->type == TAKES_SELECTOR) return read_selector(c, a);
    if (p->type == TAKES_EXPRESSION) return read_expression(c, g, a);
    bool closed;
    size_t hash = p->type == TAKES_TAG && *at == '#';
    a->length = p->type == TAKES_FILE ? read_file_name(at, &a->word, &closed)
                                      : hash + read_word(at + hash, &a->word, &closed);
    if (!closed) return fail_at(c, a->offset, a->length, "this quote is never closed");
    if (p->type == TAKES_NUMBER && !read_number(p, a))
        return fail_at(c, a->offset, a->length, "expected a whole number");
    if (!a->word.size) return fail_at(c, a->offset, a->length, "expected %s", p->value);
    return true;
}

const parameter *take_parameter(grammar *g, const char *at) {
    parameter *next = NULL;
    for (size_t i = 0; i < g->count; i++) {
        parameter *p = &g->parameters[i];
        bool is_named =
            is_word(at, p->keyword) ||
            (p->optional && !p->keyword[0] && p->type == TAKES_CHOICE && is_word(at, p->value));
        if (!p->taken && (is_named || (!next && !p->keyword[0]))) next = p;
    }
    if (next) next->taken = true;
    return next;
}

static size_t skip_blanks(const call *c, size_t at) {
    return at + strspn(c->statement + at, BLANKS);
}

bool arguments_parse(call *c, const topic *command) {
    grammar g = grammar_of(command);
    size_t at = skip_blanks(c, first_word_length(c->statement));
    while (c->statement[at]) {
        const parameter *p = take_parameter(&g, c->statement + at);
        if (!p)
            return fail_at(c, at, word_length(c->statement + at), "expected: %s%s", command->usage,
                           quoting_advice(command));
        at = skip_blanks(c, at + strlen(p->keyword));
        if (!c->statement[at])
            return fail_at(c, at, 1, "expected %s after `%s`", p->value, p->keyword);
        argument *a = &c->arguments[p - g.parameters];
        *a = (argument){.given = true, .offset = at};
        if (!read_value(c, &g, p, a)) return false;
        if (p->type == TAKES_CHOICE && !check_choice(c, command, p, a)) return false;
        at = skip_blanks(c, at + a->length);
    }
    for (size_t i = 0; i < g.count; i++)
        if (!g.parameters[i].optional && !c->arguments[i].given)
            return fail_at(c, at, 1, "expected: %s", command->usage);
    return true;
}

void arguments_free(call *c) {
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        text_free(&c->arguments[i].word);
        scn_query_destroy(c->arguments[i].selector);
    }
}
