/* Completion. The parser reads the text with its last word as a hole, fails there, and so tells
 * what it would have taken. */
#include "db/entities/tag.h"
#include "query/engine/functions.h"
#include "query/engine/plan.h"
#include "query/engine/typing.h"
#include "query/parse/parser.h"
#include "storage/support/text.h"

#include <string.h>

enum { MOST_ITEMS = 200, MOST_LOOKED_AT = 50000 };

typedef struct completer {
    scn_completions result; /* first, since the caller holds a pointer to it */
    sdb_arena arena;
    SDB_ARRAY(scn_completion) items;
    sdb_buffer text; /* of the item being made */
    scn_txn *txn;
    const char *prefix; /* what is typed of the word, without a quote before it */
    char quote;
    uint64_t looked_at;
} completer;

static bool is_full(completer *run) {
    run->result.partial |= run->items.count >= MOST_ITEMS || run->looked_at >= MOST_LOOKED_AT;
    return run->result.partial || run->items.failed;
}

static bool fits(const completer *run, const char *name) {
    return !strncmp(name, run->prefix, strlen(run->prefix));
}

static void add_item(completer *run, scn_completion_kind kind, const char *suffix) {
    sdb_buffer_append_text(&run->text, suffix);
    scn_completion item = {sdb_arena_copy_text(&run->arena, sdb_buffer_text(&run->text)), kind};
    run->items.failed |= !item.text || run->text.failed;
    sdb_array_push(&run->items, item);
    run->text.size = 0;
}

static void offer_word(completer *run, const char *word, scn_completion_kind kind,
                       const char *suffix) {
    if (run->quote || !fits(run, word)) return;
    sdb_buffer_append_text(&run->text, word);
    add_item(run, kind, suffix);
}

static bool is_plain_word(const char *name) {
    sdb_token token = sdb_lex_word(name, 0);
    return token.kind == SDB_TOKEN_WORD && !token.at.start && !name[token.at.end] &&
           !sdb_word_is_reserved(name, token.at.end);
}

static void offer_identifier(completer *run, const char *name, scn_completion_kind kind) {
    if (!fits(run, name) || (run->quote && run->quote != '`') || is_full(run)) return;
    bool plain = !run->quote && is_plain_word(name);
    if (!plain) sdb_buffer_append_byte(&run->text, '`');
    for (; *name; name++)
        sdb_buffer_append(&run->text, *name == '`' ? "``" : name, *name == '`' ? 2 : 1);
    add_item(run, kind, plain ? "" : "`");
}

static void offer_name(completer *run, const char *name, bool bare, scn_completion_kind kind,
                       const char *suffix) {
    if (bare && !run->quote && sdb_text_is_bare(name)) {
        sdb_buffer_append_text(&run->text, name);
    } else {
        sdb_text_quote(&run->text, name, strlen(name));
    }
    add_item(run, kind, suffix);
}

/* ---- From the scene ---- */

static void offer_members(completer *run, const sdb_datatype *type) {
    for (size_t at = 0; at < type->field_count; at++)
        offer_identifier(run, type->fields[at].name, SCN_COMPLETION_FIELD);
}

static void offer_enumerators(completer *run, const sdb_datatype *type) {
    for (size_t at = 0; at < type->field_count && !is_full(run); at++) {
        if (run->quote != '`' && fits(run, type->fields[at].name))
            offer_name(run, type->fields[at].name, false, SCN_COMPLETION_FIELD, "");
    }
}

static const sdb_datatype *keep_type(completer *run, sdb_datatype type) {
    const sdb_datatype *kept = sdb_arena_copy(&run->arena, &type, sizeof type);
    run->items.failed |= !kept;
    return kept;
}

static const sdb_datatype *type_of_field(const sdb_datatype *type, const char *name) {
    const sdb_field *field =
        type && type->kind == SCN_STRUCT
            ? sdb_fields_find(type->fields, type->field_count, name, strlen(name))
            : NULL;
    return field ? sdb_without_option(field->datatype) : NULL;
}

static const sdb_datatype *type_of_name(completer *run, const sdb_datatype *element,
                                        const char *name) {
    if (type_of_field(element, name)) return type_of_field(element, name);
    if (!strcmp(name, "it") && element) return element;
    const sdb_type *component = sdb_type_find(run->txn, name);
    if (component) return keep_type(run, sdb_fields_as_struct(component));
    const sdb_type_set *types = sdb_named_types(run->txn);
    return types ? sdb_type_set_find(types, name) : NULL;
}

/* NULL if it is not known. A component is a struct here. */
static const sdb_datatype *type_of_trail(completer *run, const sdb_trail *trail) {
    if (!trail || !run->txn) return NULL;
    const sdb_datatype *from = type_of_trail(run, trail->from);
    if (trail->step == SDB_TRAIL_NAME) return type_of_name(run, from, trail->name);
    if (!from) return NULL;
    if (trail->step == SDB_TRAIL_KEY) return from->key;
    if (trail->step == SDB_TRAIL_LIST_OF)
        return keep_type(run, (sdb_datatype){SCN_ARRAY, SCN_LIST, from});
    if (trail->step == SDB_TRAIL_FIELD && from->kind == SCN_STRUCT)
        return type_of_field(from, trail->name);
    return sdb_without_option(from->element);
}

static void offer_parts(completer *run, const sdb_wanted *wanted) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    const sdb_datatype *owner = type_of_trail(run, wanted->owner);
    if (owner && owner->key) owner = owner->key;
    if (owner && owner->field_count) {
        offer_members(run, owner);
    } else if (owner ? sdb_is_vector(owner->kind) : wanted->names & SDB_WANTS_AXIS) {
        for (size_t at = 0; at < SDB_COUNT(axes); at++)
            offer_word(run, axes[at], SCN_COMPLETION_KEYWORD, "");
    }
}

static void offer_schema(completer *run, const sdb_wanted *wanted) {
    for (uint64_t number = 1;
         wanted->names & SDB_WANTS_COMPONENT && number <= sdb_type_count(run->txn); number++) {
        const sdb_type *type = sdb_type_get(run->txn, number);
        if (!type) return;
        if (!type->dropped) offer_identifier(run, type->name, SCN_COMPLETION_COMPONENT);
    }
    const sdb_type_set *types =
        wanted->names & SDB_WANTS_NAMED_TYPE ? sdb_named_types(run->txn) : NULL;
    for (size_t at = 0; types && at < types->count; at++)
        offer_identifier(run, types->named[at]->name, SCN_COMPLETION_KEYWORD);
    if (!(wanted->names & SDB_WANTS_ELEMENT)) return;
    const sdb_datatype *element = type_of_trail(run, wanted->element);
    if (element && element->kind == SCN_STRUCT) offer_members(run, element);
    offer_word(run, "it", SCN_COMPLETION_KEYWORD, "");
    offer_word(run, "key", SCN_COMPLETION_KEYWORD, "");
}

/* A tag is in use if it, or a subtype of it, is held. */
static bool is_in_use(completer *run, const char *name) {
    sdb_ids family = {0};
    sdb_tag_family(run->txn, name, SCN_TAG_FAMILY, &family);
    size_t at = 0;
    while (at < family.count &&
           !sdb_bitmap_chunk_count(&run->txn->store, sdb_tag_set(family.items[at])))
        at++;
    bool in_use = at < family.count;
    sdb_ids_free(&family);
    return in_use;
}

static void offer_tags(completer *run) {
    for (uint64_t tag = 1; tag <= sdb_counter_get(run->txn, SDB_COUNTER_TAGS) && !is_full(run);
         tag++) {
        const char *name = sdb_tag_name(run->txn, tag);
        run->looked_at++;
        if (fits(run, name) && is_in_use(run, name))
            offer_name(run, name, true, SCN_COMPLETION_TAG, "");
    }
}

static void offer_entity(completer *run, scn_id id, bool starts_path) {
    const char *name = sdb_name(run->txn, id);
    run->looked_at++;
    if (!*name || !fits(run, name)) return;
    /* There it would read as a comment or a keyword. */
    bool misread = starts_path && (*name == '-' || !strcmp(name, "tree") ||
                                   sdb_word_is_reserved(name, strlen(name)));
    offer_name(run, name, !misread, SCN_COMPLETION_ENTITY,
               sdb_child_count(run->txn, id) ? "/" : "");
}

static void offer_below(completer *run, scn_id parent, bool any_depth, bool starts_path) {
    /* The index finds a whole name however many siblings it has. */
    scn_id exact = *run->prefix
                       ? sdb_child_named(run->txn, parent, run->prefix, strlen(run->prefix), 0)
                       : SCN_NO_ID;
    if (exact) offer_entity(run, exact, starts_path);
    sdb_descent descent = sdb_descent_begin(run->txn, parent);
    while (sdb_descent_next(&descent) && !is_full(run)) {
        offer_entity(run, descent.id, starts_path);
        descent.skip = !any_depth;
    }
    sdb_descent_end(&descent);
    run->looked_at++;
}

/* `path` is what stands before the step: nothing, or a selector and a slash or two. */
static void offer_steps(completer *run, const char *path, size_t size, scn_id current) {
    bool any_depth = size > 1 && path[size - 2] == '/';
    const char *text = size ? sdb_arena_copy(&run->arena, path, size - any_depth) : ".";
    scn_query *query = NULL;
    scn_status status = text ? scn_query_prepare_selector(text, &query, NULL, NULL) : SCN_NO_MEMORY;
    run->items.failed |= status == SCN_NO_MEMORY;
    if (status != SCN_OK) return;
    sdb_exec exec;
    sdb_idset parents = {0};
    if (sdb_exec_begin(&exec, run->txn, query, current))
        sdb_collect(&exec, exec.program->statement.subject,
                    &(sdb_plan_options){exec.current, .forests = true}, &parents);
    for (scn_id id = 0; sdb_exec_ok(&exec) && (id = sdb_idset_next(&parents, id)) && !is_full(run);)
        offer_below(run, id, any_depth, !size);
    sdb_idset_free(&parents);
    /* A path that cannot run has nothing below it to offer. */
    run->items.failed |= sdb_exec_end(&exec) == SCN_NO_MEMORY;
    scn_query_destroy(query);
}

/* ---- Putting it together ---- */

static void offer_language(completer *run, const sdb_wanted *wanted, char before) {
    bool glued = before && strchr(")]}\"'`*?~/", before) && !(wanted->names & SDB_WANTS_FUNCTION);
    for (size_t at = 0; !glued && at < wanted->keyword_count; at++)
        offer_word(run, wanted->keywords[at], SCN_COMPLETION_KEYWORD, "");
    for (size_t at = 0; wanted->names & SDB_WANTS_FUNCTION && sdb_function_at(at); at++) {
        const sdb_signature *function = sdb_function_at(at);
        offer_word(run, function->name, SCN_COMPLETION_FUNCTION,
                   function->traits & SDB_IS_PROPERTY || !function->most ? "()" : "(");
    }
}

static void offer_wanted(completer *run, sdb_parser *parser, scn_id current) {
    const sdb_wanted *wanted = &parser->wanted;
    const char *text = parser->program->text, *word = text + wanted->start;
    sdb_token token = wanted->names & (SDB_WANTS_STEP | SDB_WANTS_TAG)
                          ? sdb_lex_step(text, wanted->start)
                          : sdb_lex_word(text, wanted->start);
    if (text[token.at.end] || token.kind == SDB_TOKEN_STRING) return;
    run->result.start = parser->program->base + wanted->start;
    if (token.kind == SDB_TOKEN_UNCLOSED) run->quote = *word;
    run->prefix = word + (run->quote != 0);
    const sdb_datatype *value =
        wanted->names & SDB_WANTS_VALUE ? type_of_trail(run, wanted->value) : NULL;
    if (value && value->kind == SCN_ENUM) offer_enumerators(run, value);
    /* Where an enumerator fits, that is what is meant. */
    if (run->items.count) return;
    if (wanted->names & SDB_WANTS_FIELD) offer_parts(run, wanted);
    offer_language(run, wanted, (char)(wanted->start ? word[-1] : 0));
    if (!run->txn) return;
    offer_schema(run, wanted);
    if (wanted->names & SDB_WANTS_TAG) offer_tags(run);
    if (wanted->names & SDB_WANTS_STEP)
        offer_steps(run, text + wanted->path.start, wanted->path.end - wanted->path.start, current);
}

static int order_items(const void *left, const void *right) {
    return strcmp(((const scn_completion *)left)->text, ((const scn_completion *)right)->text);
}

static void publish(completer *run) {
    scn_completion *items = run->items.items;
    size_t count = run->items.count;
    sdb_array_sort(&run->items, order_items);
    for (size_t at = 0; at < count; at++) {
        if (!at || order_items(&items[at], &items[run->result.count - 1]))
            items[run->result.count++] = items[at];
    }
    run->result.items = items;
}

/* Where the statement that the text ends in starts. SIZE_MAX if it ends in a comment. */
static size_t last_statement(const char *text) {
    size_t at = 0;
    scn_statement_span span;
    for (; scn_statement_split(text + at, &span); at += span.next) {
        bool ended = span.finished && span.next > span.start + span.length &&
                     strchr(";\n", text[at + span.next - 1]);
        if (!ended) break;
    }
    size_t end = at + span.start + span.length;
    const char *line = strrchr(text + (span.length ? end : at), '\n');
    bool in_comment = strstr(line ? line : text + (span.length ? end : at), "--") != NULL;
    return in_comment ? SIZE_MAX : at + span.start;
}

scn_status scn_complete(scn_txn *txn, const char *text, const scn_complete_options *options,
                        scn_completions **out_completions, scn_error *error) {
    if (out_completions) *out_completions = NULL;
    if (!text || !out_completions)
        return sdb_fail(error, SCN_MISUSE, "scn_complete: text or out_completions is NULL");
    scn_complete_options chosen;
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, error));
    scn_status status = txn ? sdb_txn_enter(txn) : SCN_OK;
    completer *run = sdb_calloc(1, sizeof *run);
    if (!run) return sdb_no_memory(error);
    size_t size = strlen(text), start = last_statement(text);
    run->txn = txn;
    run->result.start = size;
    if (status == SCN_OK && start != SIZE_MAX) {
        sdb_parser parser;
        if (sdb_parser_begin(&parser, sdb_function_at, text, start, size - start, NULL)) {
            parser.completing = true;
            if (chosen.selector) {
                sdb_parse_bare_selector(&parser);
            } else {
                sdb_parse_statement(&parser);
            }
            if (parser.status != SCN_NO_MEMORY) offer_wanted(run, &parser, chosen.current);
        }
        run->items.failed |= sdb_parser_finish(&parser, NULL) == SCN_NO_MEMORY;
        if (txn) status = sdb_txn_leave(txn, SCN_OK);
    }
    if (status != SCN_OK && error) *error = *scn_txn_error(txn);
    if (status == SCN_OK && run->items.failed) status = sdb_no_memory(error);
    if (status != SCN_OK) {
        scn_completions_destroy(&run->result);
        return status;
    }
    publish(run);
    *out_completions = &run->result;
    return SCN_OK;
}

void scn_completions_destroy(scn_completions *completions) {
    completer *run = (completer *)completions;
    if (!run) return;
    sdb_array_free(&run->items);
    sdb_buffer_free(&run->text);
    sdb_arena_free(&run->arena);
    sdb_free(run);
}
