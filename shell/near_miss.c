/* A hint for a selector that matches nothing. The selector is respelled in each of the ways that
 * people get wrong, and run again. Only a spelling that finds an entity is offered. */
#include "shell/commands/arguments.h"
#include "shell/hints.h"
#include "shell/state/lookup.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>
#include <utf8proc.h>

/* Processor time for one statement at the prompt, and for all of a script. */
static const double SEARCH_SECONDS = 0.25;
enum { LONGEST_SELECTOR = 1000, WIDEST_LOCATOR = 60 };

static double processor_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static bool is_before_deadline(void *deadline, uint64_t done, uint64_t total) {
    (void)done;
    (void)total;
    return !interrupted() && processor_seconds() < *(const double *)deadline;
}

/* ---- The words of a selector ---- */

typedef enum word_kind { WORD_OTHER, WORD_TAG, WORD_NAME, WORD_PATTERN, WORD_COMPARED } word_kind;

typedef struct word {
    word_kind kind;
    const char *start;
    size_t length;
    text value; /* without quotes */
} word;

static bool is_name_part(char c) {
    return c & 0x80 || isalnum((unsigned char)c) || (c && strchr("_-.*?", c));
}

/* Whether `done`, less the blanks at its end, ends in `ending`. */
static bool ends_in(const text *done, const char *ending) {
    size_t size = done->size, length = strlen(ending);
    while (size && strchr(BLANKS, done->data[size - 1])) size--;
    return size >= length && memcmp(done->data + size - length, ending, length) == 0;
}

static word_kind kind_after(const text *done, bool quoted) {
    int last = done->size ? (unsigned char)done->data[done->size - 1] : '/';
    if (last == '#' || ends_in(done, "#=")) return WORD_TAG;
    if (last == '/') return WORD_NAME;
    if (quoted && ends_in(done, "like")) return WORD_PATTERN;
    if (quoted && ends_in(done, "=") && !ends_in(done, "!=") && !ends_in(done, "<=") &&
        !ends_in(done, ">="))
        return WORD_COMPARED;
    return WORD_OTHER;
}

/* `done` is all that comes before the word. */
static word read_next_word(const char *at, const text *done) {
    word next = {.start = at, .length = 1};
    bool quoted = *at == '"' || *at == '\'', closed;
    if (quoted) {
        next.length = read_word(at, &next.value, &closed);
    } else if (is_name_part(*at)) {
        while (is_name_part(at[next.length])) next.length++;
        text_add_bytes(&next.value, at, next.length);
    }
    if (next.value.size) next.kind = kind_after(done, quoted);
    return next;
}

/* ---- Respellings ---- */

/* Appends another spelling of the word to `done`, or returns false to keep it. */
typedef bool respelling(call *c, const word *typed, text *done);

static bool is_quoted(const word *w) { return w->length != w->value.size; }

static void drop_from_end(text *done, const char *characters) {
    while (done->size && strchr(characters, done->data[done->size - 1]))
        text_truncate(done, done->size - 1);
}

static bool straighten(call *c, const word *typed, text *done) {
    (void)c;
    if (typed->kind == WORD_OTHER) return false;
    text plain = {0};
    text_add(&plain, typed->value.data);
    text_replace(&plain, DASHES);
    text_replace(&plain, CURLY_QUOTES);
    text_replace(&plain, (const replacement[]){{"\u00a0", " "}, {"\u200b", ""}, {0}});
    if (!is_quoted(typed)) drop_from_end(&plain, " ");
    const char *value = text_string(&plain);
    bool changed = strcmp(value, typed->value.data) != 0;
    bool wrapped = plain.size > 2 && strchr("\"'", value[0]) && value[plain.size - 1] == value[0];
    if (changed && wrapped)
        text_add_quoted(done, value + 1, plain.size - 2);
    else if (changed && (is_quoted(typed) || strpbrk(value, "\"' ")))
        text_add_quoted(done, value, plain.size);
    else if (changed)
        text_add(done, value);
    text_free(&plain);
    return changed;
}

static bool replace_wildcards(const word *typed, text *done, const replacement *pairs) {
    if (typed->kind != WORD_PATTERN) return false;
    text pattern = {0};
    text_add_replaced(&pattern, typed->value.data, pairs);
    bool changed = strcmp(pattern.data, typed->value.data) != 0;
    if (changed) text_add_quoted(done, pattern.data, pattern.size);
    text_free(&pattern);
    return changed;
}

static bool replace_percent(call *c, const word *typed, text *done) {
    (void)c;
    return replace_wildcards(typed, done, (const replacement[]){{"%", "*"}, {0}});
}

static bool replace_underscore(call *c, const word *typed, text *done) {
    (void)c;
    return replace_wildcards(typed, done, (const replacement[]){{"_", "?"}, {0}});
}

static bool equal_when_folded(const char *a, const char *b) {
    char *left = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)a);
    char *right = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)b);
    bool equal = left && right && strcmp(left, right) == 0;
    free(left);
    free(right);
    return equal;
}

/* A tag stands for its subtypes, so the parts of a type before each dot count as well. */
static bool use_stored_tag(call *c, const word *typed, text *done) {
    if (typed->kind != WORD_TAG) return false;
    size_t count = 0;
    scn_tag_info *types = list_tag_types(c, &count);
    text stored = {0}, part = {0};
    bool is_stored = false;
    for (size_t i = 0; types && i < count && !is_stored; i++) {
        for (const char *at = types[i].tag; *at; at++) {
            if (at[1] && at[1] != '.') continue;
            text_truncate(&part, 0);
            text_add_bytes(&part, types[i].tag, (size_t)(at + 1 - types[i].tag));
            if (strcmp(part.data, typed->value.data) == 0) is_stored = true;
            if (!stored.size && equal_when_folded(part.data, typed->value.data))
                text_add_tag(&stored, part.data);
        }
    }
    bool changed = stored.size && !is_stored;
    if (changed) text_add(done, stored.data + strlen("#"));
    text_free(&stored);
    text_free(&part);
    free(types);
    return changed;
}

static bool ignore_case(call *c, const word *typed, text *done) {
    (void)c;
    if (typed->kind == WORD_OTHER || typed->kind == WORD_TAG) return false;
    const char *value = typed->value.data;
    /* `ilike` would take these for wildcards. */
    bool is_literal = typed->kind != WORD_PATTERN && is_quoted(typed);
    if (is_literal && strpbrk(value, "*?")) return false;
    if (!value[strspn(value, "*?.-_0123456789")] || ends_in(done, "ilike")) return false;

    if (typed->kind == WORD_NAME) {
        text_add(done, "*[name()");
    } else {
        drop_from_end(done, BLANKS "=");
        if (typed->kind == WORD_PATTERN) text_truncate(done, done->size - strlen("like"));
        drop_from_end(done, BLANKS);
    }
    text_add(done, " ilike ");
    text_add_quoted(done, value, typed->value.size);
    if (typed->kind == WORD_NAME) text_add(done, "]");
    return true;
}

/* Each builds on those before it, as mistakes come together. */
static const struct {
    respelling *apply;
    const char *reason;
} RESPELLINGS[] = {{straighten, "curly quotes, dashes and no-break spaces count as part of a name"},
                   {replace_percent, "`like` takes * and ?, not % and _"},
                   {use_stored_tag, "letter case and the form of accents count in a tag"},
                   {ignore_case, "letter case and the form of accents count"},
                   {replace_underscore, "`like` takes * and ?, not % and _"}};

static bool respell(call *c, text *selector, respelling *apply) {
    text done = {0};
    bool changed = false;
    for (const char *at = text_string(selector); *at;) {
        word next = read_next_word(at, &done);
        if (apply(c, &next, &done))
            changed = true;
        else
            text_add_bytes(&done, next.start, next.length);
        at += next.length;
        text_free(&next.value);
    }
    text_free(selector);
    *selector = done;
    return changed;
}

/* ---- The search ---- */

/* SCN_DONE if there is none. */
static scn_status first_match(call *c, const char *selector, scn_id *out_entity) {
    scn_cursor_options options = {.struct_size = sizeof options,
                                  .current = current_entity(c->shell)};
    scn_query *query = NULL;
    scn_cursor *cursor = NULL;
    scn_matches batch;
    scn_status status = scn_query_prepare_selector(selector, &query, NULL, NULL);
    if (status == SCN_OK) status = scn_cursor_open(c->txn, query, &options, &cursor);
    if (status == SCN_OK) status = scn_cursor_next(cursor, &batch);
    if (status == SCN_OK) *out_entity = batch.ids[0];
    scn_cursor_close(cursor);
    scn_query_destroy(query);
    return status;
}

static void offer(call *c, const char *reason, const char *selector, scn_id entity) {
    text locator = {0}, fitted = {0};
    if (add_locator(c, &locator, entity)) {
        text_add_fitted(&fitted, locator.data, locator.size, WIDEST_LOCATOR);
        say_hint("%s; `%s` finds %s", reason, selector, fitted.data);
    }
    text_free(&locator);
    text_free(&fitted);
}

static void search(call *c, text *selector, double deadline) {
    scn_progress limit = {is_before_deadline, &deadline};
    scn_txn_set_progress(c->txn, &limit);
    text typed = {0};
    text_add(&typed, selector->data);
    for (size_t i = 0; i < COUNT_OF(RESPELLINGS) && processor_seconds() < deadline; i++) {
        scn_id near, exact;
        if (!respell(c, selector, RESPELLINGS[i].apply) ||
            first_match(c, selector->data, &near) != SCN_OK)
            continue;
        /* The result may have been empty for another reason, such as `limit 0`. */
        if (first_match(c, typed.data, &exact) == SCN_DONE)
            offer(c, RESPELLINGS[i].reason, selector->data, near);
        break;
    }
    scn_txn_set_progress(c->txn, &shell_progress);
    text_free(&typed);
}

/* Where the selector starts that a statement works on, or that it failed at. */
static const char *selector_start(const call *finished, bool succeeded) {
    const char *at = finished->statement;
    if (!succeeded) return at + finished->error.offset;
    at += first_word_length(at);
    at += strspn(at, BLANKS);
    if (starts_with(finished->statement, "destroy") && starts_with(at, "tree "))
        at += strlen("tree ");
    return at + strspn(at, BLANKS);
}

void hint_at_near_miss(const call *finished, bool succeeded) {
    shell *sh = finished->shell;
    if (sh->interactive) sh->hint_seconds = 0;
    if (!sh->db || sh->hint_seconds >= SEARCH_SECONDS) return;
    double start = processor_seconds();
    const char *at = selector_start(finished, succeeded);
    scn_query *query = NULL;
    size_t length;
    call c = {.shell = sh};
    if (scn_query_prepare_selector(at, &query, &length, NULL) == SCN_OK &&
        length <= LONGEST_SELECTOR && call_begin(&c, NEEDS_SNAPSHOT)) {
        text selector = {0};
        text_add_bytes(&selector, at, length);
        search(&c, &selector, start + SEARCH_SECONDS - sh->hint_seconds);
        text_free(&selector);
        call_end(&c, false);
    }
    scn_query_destroy(query);
    sh->hint_seconds += processor_seconds() - start;
}
