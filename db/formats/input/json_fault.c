#include "db/formats/input/json_fault.h"

#include <string.h>

enum { CONTEXT_SIZE = 256 }; /* how much is read on each side of a fault */

size_t sdb_json_non_finite_size(const char *text, size_t size) {
    static const char *const words[] = {"NaN", "-NaN", "Infinity", "-Infinity"};
    for (size_t at = 0; at < SDB_COUNT(words); at++) {
        if (sdb_starts_with(text, size, words[at])) return strlen(words[at]);
    }
    return 0;
}

static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n'; }
static bool is_punctuation(char c) { return c && strchr("{}[],:", c); }

/* yajl stops at the end of a token that is out of place, or inside one that is malformed, or just
 * before either. */
static const char *token_start(const char *start, const char *at) {
    while (is_space(*at)) at++;
    if (is_punctuation(*at)) return at;
    const char *first = at;
    while (first > start && !is_space(first[-1]) && !is_punctuation(first[-1])) first--;
    return at - first < 24 ? first : at;
}

/* The comma that stands between the last member of a container and its bracket, or NULL. */
static const char *trailing_comma(const char *start, const char *at) {
    if (*at == ',') at += 1 + strspn(at + 1, " \t\n");
    if (*at != ']' && *at != '}') return NULL;
    while (at > start && is_space(at[-1])) at--;
    return at > start && at[-1] == ',' ? at - 1 : NULL;
}

scn_status sdb_json_explain(sdb_input *input, sdb_json_fault *fault) {
    scn_error *error = &input->txn->error;
    char text[2 * CONTEXT_SIZE + 1] = "";
    uint64_t first = fault->offset > CONTEXT_SIZE ? fault->offset - CONTEXT_SIZE : 0;
    SDB_TRY(sdb_input_text(input, first, text, sizeof text - 1));
    const char *at = token_start(text, text + (fault->offset - first));
    const char *comma = trailing_comma(text, at);
    size_t non_finite = sdb_json_non_finite_size(at, strlen(at));
    if (comma) {
        at = comma;
        sdb_error_set(error, SCN_BAD_INPUT, "not valid JSON: a trailing comma before '%c'",
                      comma[1 + strspn(comma + 1, " \t\n")]);
    } else if (non_finite) {
        sdb_error_set(error, SCN_BAD_INPUT, "not valid JSON: %.*s is not a JSON number",
                      (int)non_finite, at);
    } else if (*at == '#' || (*at == '/' && (at[1] == '/' || at[1] == '*'))) {
        sdb_error_set(error, SCN_BAD_INPUT, "not valid JSON: comments are not allowed: %.*s",
                      sdb_excerpt_size(at), at);
    } else if (sdb_excerpt_size(at)) {
        sdb_error_set(error, SCN_BAD_INPUT, "%s, at: %.*s", error->message, sdb_excerpt_size(at),
                      at);
    }
    *fault = (sdb_json_fault){first + (uint64_t)(at - text), non_finite > 0};
    return SCN_OK;
}
