/* selector = path {("union" | "intersect" | "except") path}
 * path     = (origin [filters] | step) {("/" | "//") step}          with no blanks
 * origin   = "~" | "~~" | "@42" | "$name" | "(" selector ")" | nothing before a "/", "#" or "["
 * step     = ("." | ".." | [name] ["@42"]) filters
 * filters  = {"[" expression "]" | tag} */
#include "query/parse/parser.h"

#include <string.h>

typedef struct path_builder {
    sdb_selector *selector;
    SDB_ARRAY(sdb_step) steps;
    sdb_step step; /* the last, which filters still join */
    bool has_step;
    bool is_operand; /* a "+" after a name is then a sum */
    sdb_expr *last_condition;
} path_builder;

static void begin_step(path_builder *path, sdb_axis axis) {
    if (path->has_step) sdb_array_push(&path->steps, path->step);
    path->step = (sdb_step){.axis = axis};
    path->has_step = true;
    path->last_condition = NULL;
}

static bool accept_adjacent(sdb_parser *parser, char c) {
    if (parser->status != SCN_OK || parser->program->text[parser->at] != c) return false;
    parser->at++;
    return true;
}

static bool is_bare_integer(const sdb_expr *expr) {
    if (expr->kind == SDB_EXPR_NEGATE) expr = expr->first;
    return expr->kind == SDB_EXPR_LITERAL && expr->value->kind == SCN_KIND_INT;
}

/* A filter speaks of its candidates, not of the rows or of an element. */
static sdb_expr *parse_condition(sdb_parser *parser) {
    sdb_scope outer = parser->scope;
    parser->scope = (sdb_scope){0};
    parser->expected = NULL;
    sdb_parser_enter(parser);
    sdb_expr *condition = sdb_parse_expression(parser);
    sdb_parser_leave(parser);
    sdb_expect(parser, ']', "\"]\"");
    /* As a condition it would hold for all, where its writer means one. */
    if (parser->status == SCN_OK && is_bare_integer(condition))
        sdb_parser_fail(parser, SCN_SYNTAX, condition->at,
                        "a number is no condition; [index() = 0] picks a first child");
    parser->scope = outer;
    return condition;
}

static void parse_filters(sdb_parser *parser, path_builder *path) {
    for (;;) {
        uint32_t start = parser->at;
        bool tag = sdb_peek_step(parser).kind == '#';
        if (!tag && !accept_adjacent(parser, '[')) return;
        sdb_expr *condition = tag ? sdb_parse_tag(parser) : parse_condition(parser);
        if (!path->has_step) begin_step(path, SDB_AXIS_SELF);
        if (!path->step.filter) path->step.filter = sdb_new_expr(parser, SDB_EXPR_AND, start);
        path->last_condition =
            sdb_add_operand(parser, path->step.filter, path->last_condition, condition);
    }
}

static bool is_name(sdb_token token) {
    return token.kind == SDB_TOKEN_WORD || token.kind == SDB_TOKEN_STRING ||
           token.kind == SDB_TOKEN_PARAMETER;
}

static bool starts_step(sdb_token token) {
    return is_name(token) || token.kind == SDB_TOKEN_ID || token.kind == '[' || token.kind == '#' ||
           token.kind == SDB_TOKEN_HOLE || token.kind == SDB_TOKEN_UNCLOSED;
}

/* Goes on over a "+" between two bare names, as in lost+found. */
static sdb_token with_pluses(sdb_parser *parser, sdb_token name) {
    const char *text = parser->program->text;
    while (name.kind == SDB_TOKEN_WORD && text[name.at.end] == '+') {
        sdb_token more = sdb_lex_step(text, name.at.end + 1);
        if (more.kind != SDB_TOKEN_WORD) break;
        name.at.end = more.at.end;
    }
    return name;
}

static void parse_name_and_pin(sdb_parser *parser, path_builder *path) {
    sdb_step *step = &path->step;
    sdb_token token = sdb_peek_step(parser);
    if (!path->is_operand) token = with_pluses(parser, token);
    if (is_name(token)) {
        step->name = sdb_take_word(parser, token);
        if (token.kind == SDB_TOKEN_WORD) {
            const char *name = step->name.text;
            step->wild = strpbrk(name, "*?") != NULL;
            if (!name[strspn(name, "*")]) step->name.text = NULL;
        }
        token = sdb_peek_step(parser);
    }
    if (token.kind == SDB_TOKEN_ID) {
        step->pinned = true;
        step->pin = (scn_id)sdb_take_literal(parser, token).integer;
    }
}

static void parse_step(sdb_parser *parser, path_builder *path, sdb_axis axis) {
    sdb_token token = sdb_peek_step(parser);
    bool self = sdb_token_is(parser, token, "."), parent = sdb_token_is(parser, token, "..");
    if (token.kind == SDB_TOKEN_HOLE) {
        sdb_parser_want(parser, token.at.start, SDB_WANTS_STEP);
        parser->wanted.path = sdb_since(parser, path->selector->at.start);
    }
    if (token.kind == SDB_TOKEN_UNCLOSED) sdb_parser_expected(parser, "a name");
    if (token.kind == SDB_TOKEN_HOLE || !starts_step(token) ||
        ((self || parent) && axis == SDB_AXIS_DESCENDANT)) {
        sdb_parser_fail(parser, SCN_SYNTAX, token.at, "expected a name or * after //");
    } else if (self || parent) {
        sdb_take(parser, token);
        if (parent) begin_step(path, SDB_AXIS_PARENT);
    } else {
        begin_step(path, axis);
        parse_name_and_pin(parser, path);
    }
    parse_filters(parser, path);
}

static void parse_relative_start(sdb_parser *parser, path_builder *path, sdb_token token) {
    if (sdb_token_is_reserved(parser, token))
        sdb_parser_fail(parser, SCN_SYNTAX, token.at,
                        "expected a selector, found the keyword \"%.*s\"; a child of that name is "
                        "written ./%.*s",
                        SDB_SHOWN(parser->program, token.at), SDB_SHOWN(parser->program, token.at));
    if (!starts_step(token)) sdb_parser_expected(parser, "a selector");
    path->selector->origin = SDB_ORIGIN_CURRENT;
    path->selector->relative = true;
    parse_step(parser, path, SDB_AXIS_CHILD);
}

static void parse_origin(sdb_parser *parser, path_builder *path) {
    sdb_selector *selector = path->selector;
    sdb_token token = sdb_peek_step(parser);
    selector->id = SCN_SCENE;
    switch (token.kind) {
    case '/': return;
    case '#':
    case '[':
        selector->unrooted = true;
        begin_step(path, SDB_AXIS_DESCENDANT);
        break;
    case '~':
        sdb_take(parser, token);
        selector->id = SCN_SHELF;
        if (!accept_adjacent(parser, '~')) return;
        selector->origin = SDB_ORIGIN_BOTH_FORESTS;
        token = sdb_peek_step(parser);
        if (token.kind == '#' || token.kind == '[') begin_step(path, SDB_AXIS_DESCENDANT);
        break;
    case SDB_TOKEN_ID: selector->id = (scn_id)sdb_take_literal(parser, token).integer; break;
    case SDB_TOKEN_PARAMETER:
        selector->origin = SDB_ORIGIN_PARAMETER;
        selector->parameter = sdb_take_word(parser, token);
        break;
    case '(':
        sdb_take(parser, token);
        sdb_parser_enter(parser);
        selector->origin = SDB_ORIGIN_TERMS;
        selector->terms = sdb_parse_selector(parser);
        selector->relative = selector->terms->relative;
        sdb_parser_leave(parser);
        sdb_expect(parser, ')', "\")\"");
        break;
    default: parse_relative_start(parser, path, token); return;
    }
    parse_filters(parser, path);
}

static sdb_selector *new_selector(sdb_parser *parser, uint32_t start) {
    sdb_selector *selector = SDB_NEW_NODE(parser, selector);
    *selector = (sdb_selector){.at = {start, start}};
    if (parser->in_expression) selector->slot = ++parser->program->selector_count;
    return selector;
}

/* Catches `/Door (1)`, `/a&b` and `#a*` here, where the message can say what to do. */
static void refuse_glued_text(sdb_parser *parser) {
    char next = parser->program->text[parser->at];
    if (parser->in_expression || !next || strchr(" \t\r\n\f\v);", next)) return;
    sdb_extent at = {parser->at, parser->at + !(next & 0x80)};
    if (next == ',')
        sdb_parser_fail(parser, SCN_SYNTAX, at,
                        "join selectors with union, and put a name with a comma in double quotes");
    sdb_parser_fail(parser, SCN_SYNTAX, at,
                    "a selector cannot go on like this; put a name with such characters in double "
                    "quotes");
}

static sdb_selector *parse_path(sdb_parser *parser, bool is_operand) {
    parser->at = sdb_peek(parser).at.start;
    path_builder path = {.selector = new_selector(parser, parser->at), .is_operand = is_operand};
    parse_origin(parser, &path);
    while (accept_adjacent(parser, '/')) {
        if (accept_adjacent(parser, '/')) {
            parse_step(parser, &path, SDB_AXIS_DESCENDANT);
        } else if (starts_step(sdb_peek_step(parser))) {
            parse_step(parser, &path, SDB_AXIS_CHILD);
        }
    }
    refuse_glued_text(parser);

    sdb_selector *selector = path.selector;
    if (path.has_step) {
        sdb_array_push(&path.steps, path.step);
        selector->steps = sdb_arena_copy(&parser->program->arena, path.steps.items,
                                         path.steps.count * sizeof path.step);
        if (!selector->steps || path.steps.failed) sdb_parser_no_memory(parser);
    }
    selector->step_count = parser->status == SCN_OK ? path.steps.count : 0;
    selector->at = sdb_since(parser, selector->at.start);
    sdb_array_free(&path.steps);
    return selector;
}

sdb_selector *sdb_parse_path(sdb_parser *parser) { return parse_path(parser, false); }
sdb_selector *sdb_parse_operand_path(sdb_parser *parser) { return parse_path(parser, true); }

static bool accept_set_operator(sdb_parser *parser, sdb_set_operator *out_operator) {
    static const char *const keywords[] = {
        [SDB_UNION] = "union", [SDB_INTERSECT] = "intersect", [SDB_EXCEPT] = "except"};
    for (*out_operator = SDB_UNION; *out_operator <= SDB_EXCEPT; ++*out_operator) {
        if (sdb_accept_keyword(parser, keywords[*out_operator])) return true;
    }
    return false;
}

sdb_selector *sdb_parse_selector(sdb_parser *parser) {
    sdb_selector *last = sdb_parse_path(parser);
    sdb_set_operator join;
    if (!accept_set_operator(parser, &join)) return last;

    sdb_selector *whole = new_selector(parser, last->at.start);
    whole->origin = SDB_ORIGIN_TERMS;
    whole->terms = last;
    whole->relative = last->relative;
    do {
        last = last->next = sdb_parse_path(parser);
        last->join = join;
        whole->relative |= last->relative;
    } while (accept_set_operator(parser, &join));
    whole->at = sdb_since(parser, whole->at.start);
    return whole;
}

void sdb_parse_bare_selector(sdb_parser *parser) {
    sdb_statement *statement = &parser->program->statement;
    statement->kind = SCN_QUERY_SELECTOR;
    statement->subject = sdb_parse_selector(parser);
    sdb_add_default_columns(parser, &statement->find);
}
