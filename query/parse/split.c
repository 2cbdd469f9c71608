/* Where statements end. This looks only at quotes, brackets and comments, so that it serves for SQL
 * and for a host's own commands as well, and so that a mistake never swallows the next line. */
#include "scenedb/query.h"
#include "storage/support/error.h"

#include <string.h>

typedef struct splitter {
    const char *start; /* of the statement */
    const char *end;   /* of what it holds so far, without blanks and comments */
    bool sql;
    bool in_type; /* of an `alter`, before its default: a ">" then closes a map */
    size_t open_brackets;
    bool open_quote;
} splitter;

static bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static bool is_word_part(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
           (c & 0x80);
}

static const char *line_end(const char *at) { return at + strcspn(at, "\n"); }

static const char *skip_filler(const char *at) {
    if (!strncmp(at, "\xEF\xBB\xBF", 3)) at += 3;
    for (;;) {
        if (is_blank(*at) || *at == ';') {
            at++;
        } else if (at[0] == '-' && at[1] == '-') {
            at = line_end(at);
        } else {
            return at;
        }
    }
}

static bool starts_with_word(const char *at, const char *word) {
    return !strncmp(at, word, strlen(word)) && is_blank(at[strlen(word)]);
}

static bool ends_with_word(const splitter *split, const char *word) {
    size_t size = strlen(word);
    if ((size_t)(split->end - split->start) <= size || !is_blank(*(split->end - size - 1)))
        return false;
    const char *last = split->end - size;
    for (size_t at = 0; at < size; at++) {
        if ((split->sql ? last[at] | 0x20 : last[at]) != word[at]) return false;
    }
    return true;
}

/* Whether the last `size` bytes are all that follows a command, as in `help union`. */
static bool is_argument(const splitter *split, size_t size) {
    enum { LONGEST_COMMAND = 32 };
    if (split->end - split->start > LONGEST_COMMAND) return false;
    const char *second = split->start;
    while (second < split->end && is_word_part(*second)) second++;
    if (second == split->start || !is_blank(*second)) return false;
    while (second < split->end && is_blank(*second)) second++;
    return (size_t)(split->end - second) <= size;
}

/* A line may well end in '/', '*' or '-', as the last character of a path. */
static bool carries_on(const splitter *split) {
    static const char *const joining[] = {"and", "or", "union", "intersect", "except"};
    if (split->open_brackets || split->open_quote) return true;
    if (split->end[-1] == ',') return true;
    if (split->end[-1] == '>' && split->in_type) return false;
    if (strchr("=+<>%", split->end[-1])) return !is_argument(split, strlen("<="));
    for (size_t at = 0; at < SDB_COUNT(joining); at++) {
        if (ends_with_word(split, joining[at])) return !is_argument(split, strlen(joining[at]));
    }
    return false;
}

/* The character that ends the quote which starts here, or 0. */
static char closing_quote(const splitter *split, const char *at) {
    if (*at == '"' || *at == '`') return *at;
    if (split->sql) return (char)(*at == '[' ? ']' : *at == '\'' ? '\'' : 0);
    if (*at != '\'') return 0;
    /* In a bare file name such as Bob's.glb it is an apostrophe. */
    if (at == split->start || !is_word_part(at[-1])) return '\'';
    size_t rest = strcspn(at + 1, "'\n");
    return at[1 + rest] == '\'' ? '\'' : 0;
}

static const char *skip_quoted(splitter *split, const char *at, char closing) {
    bool escapes = !split->sql && closing != '`';
    for (at++; *at && *at != closing; at++) {
        if (escapes && *at == '\\' && at[1]) at++;
    }
    split->open_quote = !*at;
    return *at ? at + 1 : at;
}

/* Moves past one quote, comment or character. */
static const char *advance(splitter *split, const char *at) {
    if (is_blank(*at)) return at + 1;
    if (at[0] == '-' && at[1] == '-' && (split->sql || is_blank(at[-1]))) return line_end(at);
    if (split->sql && at[0] == '/' && at[1] == '*') {
        const char *closing = strstr(at + 2, "*/");
        split->open_quote = !closing;
        return closing ? closing + 2 : at + strlen(at);
    }
    char closing = closing_quote(split, at);
    if (closing) return split->end = skip_quoted(split, at, closing);
    if (*at == '=') split->in_type = false;
    if (*at == '(' || *at == '[' || *at == '{') split->open_brackets++;
    if ((*at == ')' || *at == ']' || *at == '}') && split->open_brackets) split->open_brackets--;
    return split->end = at + 1;
}

bool scn_statement_split(const char *text, scn_statement_span *out_span) {
    if (!text || !out_span) return false;
    const char *at = skip_filler(text);
    size_t start = (size_t)(at - text);
    *out_span = (scn_statement_span){.start = start, .next = start, .finished = true};
    if (!*at) return false;

    splitter split = {at, at, .sql = starts_with_word(at, "sql"),
                      .in_type = starts_with_word(at, "alter")};
    const char *carried = NULL; /* the end that is known to carry on, over blank lines too */
    while (*at && *at != ';') {
        if (*at == '\n' && split.end != carried) {
            if (!carries_on(&split)) break;
            carried = split.end;
        }
        at = advance(&split, at);
    }
    out_span->length = (size_t)(split.end - split.start);
    out_span->next = (size_t)(at - text) + (*at != '\0');
    out_span->finished = *at || !carries_on(&split);
    return true;
}

bool scn_statement_is_finished(const char *text) {
    scn_statement_span span;
    for (; scn_statement_split(text, &span); text += span.next) {
        if (!span.finished) return false;
    }
    return true;
}
