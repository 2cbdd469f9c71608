#include "shell/complete.h"

#include "shell/commands/arguments.h"
#include "shell/state/lookup.h"

#include <stdlib.h>

enum { LISTED = 60, WIDEST_CHOICE = 60 };

static text *new_choice(choices *found) {
    found->items = reserve(found->items, &found->capacity, found->count + 1, sizeof(text));
    found->items[found->count] = (text){0};
    return &found->items[found->count++];
}

static void offer_word(choices *found, const char *typed, const char *word, size_t length) {
    const char *start = typed + found->start;
    if (length && strlen(start) <= length && starts_with(word, start))
        text_printf(new_choice(found), "%.*s ", (int)length, word);
}

static void offer_topics(choices *found, const char *typed, bool only_commands) {
    for (size_t i = 0; i < topic_count; i++)
        if (topics[i].run || !only_commands)
            offer_word(found, typed, topics[i].name, strlen(topics[i].name));
}

/* The library is asked about `prefix` and then the typed text from `from` on. Its choices replace
 * any that start elsewhere. */
static void offer_from_library(shell *sh, choices *found, const char *typed, size_t from,
                               const char *prefix, bool selector) {
    call c = {.shell = sh};
    /* A progress bar would be drawn over the line that is being typed. */
    if (sh->db && call_begin(&c, NEEDS_SNAPSHOT)) scn_txn_set_progress(c.txn, NULL);
    text asked = {0};
    text_printf(&asked, "%s%s", prefix, typed + from);
    scn_complete_options options = {sizeof options, current_entity(sh), selector};
    scn_completions *result = NULL;
    if (scn_complete(c.txn, text_string(&asked), &options, &result, NULL) == SCN_OK &&
        result->count && result->start >= strlen(prefix)) {
        size_t start = from + result->start - strlen(prefix);
        if (start != found->start) choices_free(found);
        found->start = start;
        found->partial = result->partial;
        for (size_t i = 0; i < result->count; i++) {
            text *choice = new_choice(found);
            text_add_safe_string(choice, result->items[i].text);
            if (result->items[i].kind == SCN_COMPLETION_KEYWORD) text_add(choice, " ");
        }
    }
    scn_completions_destroy(result);
    text_free(&asked);
    call_end(&c, false);
}

/* A folder's quote stays open, so that the next Tab goes on inside it. */
static void offer_file(choices *found, const text *path, bool quoted) {
    bool is_folder = file_describe(path->data).kind == KIND_FOLDER;
    text *choice = new_choice(found);
    text_add_quoted(choice, path->data, path->size);
    if (quoted || choice->size != path->size + 2 || strpbrk(path->data, " ;'`")) {
        if (is_folder) text_truncate(choice, choice->size - 1);
    } else {
        text_truncate(choice, 0);
        text_add(choice, path->data);
    }
    text_add(choice, is_folder ? "/" : " ");
}

typedef struct file_search {
    choices *found;
    text typed;
    bool closed; /* there is no open quote */
} file_search;

static void offer_if_meant(void *context, const char *name) {
    const file_search *search = context;
    const char *typed = text_string(&search->typed), *start = path_last_name(typed);
    if (!starts_with(name, start) || (*name == '.' && !*start)) return;
    text path = {0};
    text_printf(&path, "%s%s", typed, name + strlen(start));
    offer_file(search->found, &path, !search->closed);
    text_free(&path);
}

static void offer_files(choices *found, const char *typed) {
    file_search search = {found};
    read_file_name(typed + found->start, &search.typed, &search.closed);
    const char *path = text_string(&search.typed);
    text folder = {0};
    text_add_bytes(&folder, path, (size_t)(path_last_name(path) - path));
    folder_list(folder.size ? folder.data : ".", offer_if_meant, &search);
    found->are_files = true;
    text_free(&folder);
    text_free(&search.typed);
}

static void offer_name(choices *found, const char *typed, const char *name) {
    text spelled = {0};
    text_add_identifier(&spelled, name);
    if (starts_with(spelled.data, typed + found->start)) text_add(new_choice(found), spelled.data);
    text_free(&spelled);
}

static void offer_types(shell *sh, choices *found, const char *typed, bool with_components) {
    call c = {.shell = sh};
    if (!sh->db || !call_begin(&c, NEEDS_SNAPSHOT)) return;
    size_t count;
    const char **components = with_components ? list_schema(&c, &count) : NULL;
    for (size_t i = 0; components && i < count; i++) offer_name(found, typed, components[i]);
    free(components);
    scn_types types;
    if (scn_schema_types(c.txn, &types) != SCN_OK) types = (scn_types){0};
    for (size_t i = 0; i < types.struct_count; i++) offer_name(found, typed, types.structs[i].name);
    for (size_t i = 0; i < types.enum_count; i++) offer_name(found, typed, types.enums[i].name);
    call_end(&c, false);
}

static void offer_value(shell *sh, choices *found, const char *typed, const parameter *p) {
    switch (p->type) {
    case TAKES_SELECTOR:
    case TAKES_TAG: offer_from_library(sh, found, typed, found->start, "", true); break;
    case TAKES_EXPRESSION:
        offer_from_library(sh, found, typed, found->start, "find . select ", false);
        break;
    case TAKES_FILE: offer_files(found, typed); break;
    case TAKES_CHOICE:
        for (const char *at = p->value; *at; at = next_choice(at))
            offer_word(found, typed, at, strcspn(at, "|"));
        break;
    case TAKES_WORD:
        if (strcmp(p->value, "TOPIC") == 0)
            offer_topics(found, typed, false);
        else if (strcmp(p->value, "COMPONENT") == 0 || strcmp(p->value, "TYPE") == 0)
            offer_types(sh, found, typed, strcmp(p->value, "COMPONENT") == 0);
        break;
    case TAKES_NUMBER: break;
    }
}

/* Where the value ends, or the end of the text if it is still being typed. */
static size_t skip_value(const char *typed, size_t at, const parameter *p) {
    size_t length = strlen(typed + at);
    if (p->type == TAKES_SELECTOR) {
        scn_query *selector = NULL;
        size_t consumed;
        if (scn_query_prepare_selector(typed + at, &selector, &consumed, NULL) == SCN_OK &&
            typed[at + consumed] == ' ')
            length = consumed;
        scn_query_destroy(selector);
    } else {
        text name = {0};
        bool closed;
        length = read_file_name(typed + at, &name, &closed);
        text_free(&name);
    }
    return at + length;
}

static void offer_arguments(shell *sh, choices *found, const char *typed, size_t at,
                            const topic *command) {
    grammar g = grammar_of(command);
    for (;;) {
        at += strspn(typed + at, BLANKS);
        found->start = at;
        const parameter *p = take_parameter(&g, typed + at);
        if (!p || (p->keyword[0] && !typed[at + strlen(p->keyword)])) {
            if (p) offer_word(found, typed, p->keyword, strlen(p->keyword));
            break;
        }
        at += strlen(p->keyword);
        at += strspn(typed + at, BLANKS);
        found->start = at;
        at = skip_value(typed, at, p);
        if (typed[at]) continue;
        offer_value(sh, found, typed, p);
        if (p->keyword[0] || !p->optional || found->count) return;
        break;
    }
    for (size_t i = 0; i < g.count; i++) {
        const parameter *p = &g.parameters[i];
        if (!p->taken) offer_word(found, typed, p->keyword, strlen(p->keyword));
    }
}

/* Where the statement that the cursor is in starts. */
static size_t last_statement(const char *typed) {
    size_t at = 0;
    for (scn_statement_span span; scn_statement_split(typed + at, &span); at += span.next) {
        bool ended = span.finished && span.next > span.start + span.length &&
                     strchr(";\n", typed[at + span.next - 1]);
        if (!ended) return at + span.start;
    }
    return strlen(typed);
}

static int compare_choices(const void *a, const void *b) {
    return strcmp(text_string(a), text_string(b));
}

static void sort_choices(choices *found) {
    if (!found->count) return;
    qsort(found->items, found->count, sizeof(text), compare_choices);
    size_t kept = 1;
    for (size_t i = 1; i < found->count; i++) {
        if (compare_choices(&found->items[i], &found->items[kept - 1]) != 0)
            found->items[kept++] = found->items[i];
        else
            text_free(&found->items[i]);
    }
    found->count = kept;
}

choices complete(shell *sh, const char *typed) {
    size_t start = last_statement(typed), word = first_word_length(typed + start);
    choices found = {.start = start};
    const topic *command = find_command(typed + start);
    if (command && typed[start + word]) {
        offer_arguments(sh, &found, typed, start + word, command);
    } else {
        offer_topics(&found, typed, true);
        if (typed[start] != '.' || !found.count)
            offer_from_library(sh, &found, typed, start, "", false);
    }
    sort_choices(&found);
    return found;
}

void choices_free(choices *found) {
    for (size_t i = 0; i < found->count; i++) text_free(&found->items[i]);
    free(found->items);
    found->items = NULL;
    found->count = found->capacity = 0;
}

/* Of sorted choices, the first and the last differ soonest. */
void add_common_start(text *t, const choices *found) {
    if (found->partial) return;
    const char *first = text_string(&found->items[0]);
    const char *last = text_string(&found->items[found->count - 1]);
    size_t size = 0;
    while (first[size] && first[size] == last[size]) size++;
    while (size && (first[size] & 0xc0) == 0x80) size--;
    text_add_bytes(t, first, size);
}

/* A file is listed without its folder. */
static const char *listed_part(const choices *found, size_t index) {
    const text *choice = &found->items[index];
    size_t at = found->are_files ? choice->size - 1 : 0;
    while (at && choice->data[at - 1] != '/') at--;
    return text_string(choice) + at;
}

void add_choice_list(text *t, const choices *found, size_t width) {
    size_t count = smaller(found->count, LISTED), widest = 1;
    for (size_t i = 0; i < count; i++)
        widest =
            larger(widest, display_width(listed_part(found, i), strlen(listed_part(found, i))));
    widest = smaller(widest, WIDEST_CHOICE);
    size_t across = larger(width / (widest + 2), 1), down = (count + across - 1) / across;
    for (size_t row = 0; row < down; row++) {
        for (size_t i = row; i < count; i += down) {
            const char *name = listed_part(found, i);
            size_t used = text_add_fitted(t, name, strlen(name), widest);
            if (i + down < count) text_repeat(t, " ", widest + 2 - used);
        }
        text_add(t, "\n");
    }
    if (count < found->count || found->partial)
        text_add(t, "… and more; type further to narrow it\n");
}
