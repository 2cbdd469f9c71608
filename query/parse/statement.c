/* Statements. Each parser starts after its verb. */
#include "query/parse/parser.h"

#include "query/values/values.h"
#include "scenedb/entity.h"

#include <string.h>

static void parse_nothing(sdb_parser *parser, sdb_statement *statement) {
    (void)parser;
    (void)statement;
}

static void parse_subject(sdb_parser *parser, sdb_statement *statement) {
    statement->subject = sdb_parse_selector(parser);
}

static void parse_find(sdb_parser *parser, sdb_statement *statement) {
    parse_subject(parser, statement);
    sdb_parse_find_clauses(parser, &statement->find);
}

/* ---- Tags, components and their values ---- */

typedef struct item_list {
    const sdb_edit_item **end;
} item_list;

static sdb_edit_item *add_item(sdb_parser *parser, item_list *list, const sdb_reference *target,
                               uint32_t start) {
    sdb_edit_item *item = SDB_NEW_NODE(parser, item);
    *item = (sdb_edit_item){.target = target, .at = sdb_since(parser, start)};
    *list->end = item;
    list->end = &item->next;
    return item;
}

static void parse_value(sdb_parser *parser, sdb_edit_item *item, const sdb_trail *place) {
    item->value = sdb_parse_value_for(parser, place);
    item->at = sdb_since(parser, item->at.start);
}

static void parse_field_values(sdb_parser *parser, item_list *list, const sdb_word *component) {
    const sdb_trail *owner = sdb_trail_of_field(parser, component->text, NULL);
    for (bool first = true; sdb_more_entries(parser, first); first = false) {
        sdb_word field = sdb_parse_field_name(parser, owner);
        const sdb_reference *target = sdb_parser_refer(parser, component, &field);
        sdb_expect(parser, ':', "\":\"");
        parse_value(parser, add_item(parser, list, target, field.at.start),
                    sdb_trail_add(parser, owner, SDB_TRAIL_FIELD, field.text));
    }
}

/* From the dot after the component's name on. What it opens lasts until close_target. */
static sdb_edit_item *open_target(sdb_parser *parser, item_list *list, const sdb_word *component) {
    sdb_expect(parser, '.', "\".\" and a field's name");
    sdb_word field =
        sdb_parse_field_name(parser, sdb_trail_of_field(parser, component->text, NULL));
    const sdb_reference *target = sdb_parser_refer(parser, component, &field);
    sdb_edit_item *item = add_item(parser, list, target, component->at.start);
    parser->trail = sdb_trail_of_field(parser, component->text, field.text);
    sdb_parse_target_steps(parser, item);
    return item;
}

static void close_target(sdb_parser *parser) {
    parser->scope = (sdb_scope){0};
    parser->depth = 0;
}

static void parse_removed_part(sdb_parser *parser, item_list *list, const sdb_word *component) {
    const sdb_edit_item *item = open_target(parser, list, component);
    close_target(parser);
    if (!item->parts)
        sdb_parser_fail(parser, SCN_SYNTAX, item->at,
                        "remove takes a tag, a component, an element or a key; a field is changed "
                        "with set, and dropped with alter");
}

static void parse_component_item(sdb_parser *parser, item_list *list, sdb_verb verb) {
    sdb_word name = sdb_parse_identifier(parser, SDB_WANTS_COMPONENT, "a tag or a component");
    if (verb == SDB_VERB_REMOVE && sdb_peek(parser).kind == '.') {
        parse_removed_part(parser, list, &name);
        return;
    }
    add_item(parser, list, sdb_parser_refer(parser, &name, NULL), name.at.start);
    if (verb != SDB_VERB_REMOVE && sdb_accept(parser, '{')) parse_field_values(parser, list, &name);
}

static void parse_items(sdb_parser *parser, sdb_statement *statement) {
    item_list list = {&statement->items};
    bool optional = statement->verb == SDB_VERB_CREATE;
    while (sdb_peek(parser).kind != SDB_TOKEN_END || (!optional && !statement->items)) {
        uint32_t start = sdb_peek(parser).at.start;
        if (sdb_peek(parser).kind == '#') {
            add_item(parser, &list, sdb_parse_tag(parser)->reference, start);
        } else {
            parse_component_item(parser, &list, statement->verb);
        }
        sdb_accept(parser, ',');
    }
}

static void parse_subject_and_items(sdb_parser *parser, sdb_statement *statement) {
    parse_subject(parser, statement);
    parse_items(parser, statement);
}

static void parse_assignment(sdb_parser *parser, item_list *list) {
    sdb_word name = sdb_parse_identifier(parser, SDB_WANTS_COMPONENT, "a field, such as Health.hp");
    sdb_edit_item *item;
    if (!strcmp(name.text, "key") && sdb_accept(parser, '(')) {
        sdb_expect(parser, ')', "\")\"");
        item = add_item(parser, list, NULL, name.at.start);
        parser->trail = NULL;
    } else {
        if (!strcmp(name.text, "name") && sdb_peek(parser).kind != '.')
            sdb_parser_fail(parser, SCN_SYNTAX, name.at,
                            "a name is changed with rename SELECTOR to \"NAME\"");
        item = open_target(parser, list, &name);
    }
    sdb_expect(parser, '=', "\"=\"");
    parse_value(parser, item, parser->trail);
    close_target(parser);
}

static void parse_set(sdb_parser *parser, sdb_statement *statement) {
    item_list list = {&statement->items};
    parse_subject(parser, statement);
    do {
        parse_assignment(parser, &list);
    } while (sdb_accept(parser, ','));
}

/* ---- The hierarchy ---- */

static const char *fault_in_new_path(const sdb_selector *path) {
    for (size_t at = 0; at < path->step_count; at++) {
        const sdb_step *step = &path->steps[at];
        if (step->wild) return "has no wildcards; put a name with * or ? in double quotes";
        if (step->filter) return "has no conditions; leave a space before a tag";
        if (step->axis == SDB_AXIS_DESCENDANT) return "has no //";
    }
    const sdb_step *last = path->step_count ? &path->steps[path->step_count - 1] : NULL;
    if (!last || last->pinned || !sdb_word_is_given(&last->name))
        return "ends in its name, or in \"\" for none";
    return NULL;
}

static void parse_new_path(sdb_parser *parser, sdb_statement *statement) {
    int first = sdb_peek(parser).kind;
    if (first == '#' || first == '[') sdb_parser_expected(parser, "the path of the new entity");
    statement->place = sdb_parse_path(parser);
    const char *fault = parser->status == SCN_OK ? fault_in_new_path(statement->place) : NULL;
    if (fault)
        sdb_parser_fail(parser, SCN_SYNTAX, statement->place->at, "the path of a new entity %s",
                        fault);
}

static void parse_create(sdb_parser *parser, sdb_statement *statement) {
    parse_new_path(parser, statement);
    parse_items(parser, statement);
}

static void parse_prefab(sdb_parser *parser, sdb_statement *statement) {
    parse_subject(parser, statement);
    if (sdb_accept_keyword(parser, "as")) parse_new_path(parser, statement);
}

/* The new name is an expression, or one bare name. */
static void parse_rename(sdb_parser *parser, sdb_statement *statement) {
    parse_subject(parser, statement);
    sdb_expect_keyword(parser, "to");
    sdb_token word = sdb_peek(parser);
    sdb_edit_item *item = add_item(parser, &(item_list){&statement->items}, NULL, word.at.start);
    if (word.kind == SDB_TOKEN_WORD && !parser->program->text[word.at.end]) {
        const char *name = sdb_take_word(parser, word).text;
        item->value = sdb_new_literal(parser, sdb_string(name, strlen(name)), word.at);
        item->at = word.at;
    } else {
        parse_value(parser, item, NULL);
    }
    if (word.kind == SDB_TOKEN_WORD && parser->at == word.at.end &&
        sdb_peek(parser).kind != SDB_TOKEN_END)
        sdb_parser_fail(parser, SCN_SYNTAX, (sdb_extent){word.at.start, sdb_peek(parser).at.end},
                        "put a name of several words in quotes");
}

static void parse_link(sdb_parser *parser, sdb_statement *statement) {
    parse_subject(parser, statement);
    sdb_expect_keyword(parser, "to");
    statement->place = sdb_parse_selector(parser);
}

static void parse_move(sdb_parser *parser, sdb_statement *statement) {
    parse_link(parser, statement);
    for (;;) {
        if (!statement->value && sdb_accept_keyword(parser, "at")) {
            statement->value = sdb_parse_expression(parser);
        } else if (!statement->keep_world && sdb_accept_keyword(parser, "keep")) {
            sdb_expect_keyword(parser, "world");
            statement->keep_world = true;
        } else {
            return;
        }
    }
}

static void parse_unlink(sdb_parser *parser, sdb_statement *statement) {
    parse_subject(parser, statement);
    if (sdb_accept_keyword(parser, "from")) statement->place = sdb_parse_selector(parser);
}

static void parse_instantiate(sdb_parser *parser, sdb_statement *statement) {
    parse_subject(parser, statement);
    for (;;) {
        if (!statement->place && sdb_accept_keyword(parser, "under")) {
            statement->place = sdb_parse_selector(parser);
        } else if (!statement->value && sdb_accept_keyword(parser, "times")) {
            statement->value = sdb_parse_expression(parser);
        } else {
            return;
        }
    }
}

static void parse_destroy(sdb_parser *parser, sdb_statement *statement) {
    /* In `destroy tree.001` the word is the start of a name. */
    sdb_token name = sdb_lex_step(parser->program->text, sdb_peek(parser).at.start);
    char after = parser->program->text[name.at.end];
    if (name.at.end == sdb_peek(parser).at.end && after != '@' &&
        sdb_accept_keyword(parser, "tree")) {
        statement->destroy_flags = SCN_DESTROY_TREE;
        if (after && strchr("/[#", after))
            sdb_parser_fail(parser, SCN_SYNTAX, name.at,
                            "leave a space after \"tree\"; a child of that name is written ./tree");
    }
    parse_subject(parser, statement);
    for (;;) {
        if (sdb_accept_keyword(parser, "with")) {
            sdb_expect_keyword(parser, "groups");
            statement->destroy_flags |= SCN_DESTROY_WITH_GROUPS;
        } else if (sdb_accept_keyword(parser, "unlink")) {
            statement->destroy_flags |= SCN_DESTROY_UNLINK;
        } else if (sdb_accept_keyword(parser, "keep")) {
            sdb_expect_keyword(parser, "children");
            statement->destroy_flags |= SCN_DESTROY_KEEP_CHILDREN;
        } else {
            return;
        }
    }
}

/* ---- Metadata ---- */

static void parse_meta(sdb_parser *parser, sdb_statement *statement) {
    sdb_token token = sdb_peek(parser);
    if (token.kind == SDB_TOKEN_END) return;
    parser->at = token.at.start;
    statement->name = token.kind == SDB_TOKEN_BACKTICKED ? sdb_take_word(parser, token)
                                                         : sdb_parse_bare_name(parser, "a name");
    if (!sdb_accept(parser, '=')) return;
    statement->verb = SDB_VERB_SET_META;
    statement->kind = SCN_QUERY_DEFINE;
    statement->value = sdb_parse_expression(parser);
}

/* ---- Sessions ---- */

static void parse_savepoint(sdb_parser *parser, sdb_statement *statement) {
    statement->name = sdb_parse_identifier(parser, 0, "the savepoint's name");
}

static void parse_rollback(sdb_parser *parser, sdb_statement *statement) {
    if (!sdb_accept_keyword(parser, "to")) return;
    statement->verb = SDB_VERB_ROLLBACK_TO;
    parse_savepoint(parser, statement);
}

static void parse_sql(sdb_parser *parser, sdb_statement *statement) {
    const char *text = parser->program->text;
    uint32_t start = parser->at + (uint32_t)strspn(text + parser->at, " \t\r\n");
    if (!text[start]) sdb_parser_expected(parser, "an SQL query");
    parser->at = start + (uint32_t)strlen(text + start);
    statement->name = (sdb_word){.text = text + start, .at = sdb_since(parser, start)};
}

/* ---- Choosing among them ---- */

static const struct {
    const char *keyword;
    sdb_verb verb;
    scn_query_kind kind;
    void (*parse)(sdb_parser *parser, sdb_statement *statement);
} verbs[] = {
    {"find", SDB_VERB_FIND, SCN_QUERY_READ, parse_find},
    {"count", SDB_VERB_COUNT, SCN_QUERY_READ, parse_subject},
    {"create", SDB_VERB_CREATE, SCN_QUERY_CHANGE, parse_create},
    {"set", SDB_VERB_SET, SCN_QUERY_CHANGE, parse_set},
    {"add", SDB_VERB_ADD, SCN_QUERY_CHANGE, parse_subject_and_items},
    {"remove", SDB_VERB_REMOVE, SCN_QUERY_CHANGE, parse_subject_and_items},
    {"rename", SDB_VERB_RENAME, SCN_QUERY_CHANGE, parse_rename},
    {"move", SDB_VERB_MOVE, SCN_QUERY_CHANGE, parse_move},
    {"link", SDB_VERB_LINK, SCN_QUERY_CHANGE, parse_link},
    {"unlink", SDB_VERB_UNLINK, SCN_QUERY_CHANGE, parse_unlink},
    {"prefab", SDB_VERB_PREFAB, SCN_QUERY_CHANGE, parse_prefab},
    {"instantiate", SDB_VERB_INSTANTIATE, SCN_QUERY_CHANGE, parse_instantiate},
    {"enable", SDB_VERB_ENABLE, SCN_QUERY_CHANGE, parse_subject},
    {"disable", SDB_VERB_DISABLE, SCN_QUERY_CHANGE, parse_subject},
    {"static", SDB_VERB_STATIC, SCN_QUERY_CHANGE, parse_subject},
    {"dynamic", SDB_VERB_DYNAMIC, SCN_QUERY_CHANGE, parse_subject},
    {"destroy", SDB_VERB_DESTROY, SCN_QUERY_CHANGE, parse_destroy},
    {"component", SDB_VERB_DECLARE, SCN_QUERY_DEFINE, sdb_parse_component},
    {"struct", SDB_VERB_DECLARE, SCN_QUERY_DEFINE, sdb_parse_struct},
    {"enum", SDB_VERB_DECLARE, SCN_QUERY_DEFINE, sdb_parse_enum},
    {"alter", SDB_VERB_ADD_FIELD, SCN_QUERY_DEFINE, sdb_parse_alter},
    {"drop", SDB_VERB_DROP_COMPONENT, SCN_QUERY_DEFINE, sdb_parse_drop},
    {"index", SDB_VERB_LIST_INDEXES, SCN_QUERY_READ, sdb_parse_index},
    {"meta", SDB_VERB_GET_META, SCN_QUERY_READ, parse_meta},
    {"begin", SDB_VERB_BEGIN, SCN_QUERY_TRANSACTION, parse_nothing},
    {"commit", SDB_VERB_COMMIT, SCN_QUERY_TRANSACTION, parse_nothing},
    {"rollback", SDB_VERB_ROLLBACK, SCN_QUERY_TRANSACTION, parse_rollback},
    {"savepoint", SDB_VERB_SAVEPOINT, SCN_QUERY_TRANSACTION, parse_savepoint},
    {"release", SDB_VERB_RELEASE, SCN_QUERY_TRANSACTION, parse_savepoint},
    {"sql", SDB_VERB_SQL, SCN_QUERY_SQL, parse_sql},
};

static bool parse_verb(sdb_parser *parser, sdb_statement *statement) {
    statement->at = sdb_peek(parser).at;
    for (size_t at = 0; at < SDB_COUNT(verbs); at++) {
        if (!sdb_accept_keyword(parser, verbs[at].keyword)) continue;
        statement->verb = verbs[at].verb;
        statement->kind = verbs[at].kind;
        verbs[at].parse(parser, statement);
        return true;
    }
    return false;
}

static void parse_without_verb(sdb_parser *parser) {
    sdb_token token = sdb_peek(parser);
    if (sdb_token_is(parser, token, "select") || sdb_token_is(parser, token, "SELECT"))
        sdb_parser_fail(parser, SCN_SYNTAX, token.at,
                        "write \"sql SELECT ...\" for SQL, or \"find SELECTOR select ...\"");
    if (token.kind == SDB_TOKEN_WORD || token.kind == SDB_TOKEN_END ||
        (token.kind == SDB_TOKEN_HOLE && parser->program->text[token.at.start] != '"'))
        sdb_parser_expected(parser, "a statement");
    sdb_parse_bare_selector(parser);
}

void sdb_expect_end(sdb_parser *parser, const char *what) {
    static const char *const clauses[] = {"select", "group", "having", "order", "limit", "offset"};
    sdb_token token = sdb_peek(parser);
    for (size_t at = 0; at < SDB_COUNT(clauses); at++) {
        if (sdb_token_is(parser, token, clauses[at]))
            sdb_parser_fail(parser, SCN_SYNTAX, token.at,
                            "\"%s\" is out of place; only find has such clauses, in the order "
                            "select, group by, having, order by, limit, offset",
                            clauses[at]);
    }
    if (sdb_token_is(parser, token, "where"))
        sdb_parser_fail(parser, SCN_SYNTAX, token.at,
                        "a condition goes in brackets, as in #enemy[Health.hp < 10]");
    if (token.kind == '[' || token.kind == '/' || token.kind == '(' || token.kind == '#')
        sdb_parser_fail(
            parser, SCN_SYNTAX, token.at,
            "expected %s, found \"%c\"; a selector holds no spaces outside brackets and "
            "quotes",
            what, token.kind);
    sdb_expect(parser, SDB_TOKEN_END, what);
}

void sdb_parse_statement(sdb_parser *parser) {
    sdb_statement *statement = &parser->program->statement;
    statement->explain = sdb_accept_keyword(parser, "explain");
    if (!parse_verb(parser, statement)) parse_without_verb(parser);
    sdb_expect_end(parser, "the end of the statement");
    if (!statement->explain) return;
    statement->kind = SCN_QUERY_READ;
    if (!statement->subject)
        sdb_parser_fail(parser, SCN_SYNTAX, statement->at,
                        "only a statement with a selector has a plan to explain");
}
