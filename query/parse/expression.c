/* Expressions. From the loosest binding to the tightest:
 *
 *     or    and    not    = != < <= > >= in like ilike is    + -    * / %    -x    steps */
#include "query/parse/parser.h"

#include "query/values/caseless.h"

#include <math.h>
#include <string.h>

typedef sdb_expr *parse_function(sdb_parser *parser);

sdb_expr *sdb_new_expr(sdb_parser *parser, sdb_expr_kind kind, uint32_t start) {
    sdb_expr *expr = SDB_NEW_NODE(parser, expr);
    *expr = (sdb_expr){.kind = kind, .at = sdb_since(parser, start)};
    expr->literal = kind == SDB_EXPR_LITERAL || kind == SDB_EXPR_PARAMETER ||
                    kind == SDB_EXPR_LIST || kind == SDB_EXPR_BRACES || kind == SDB_EXPR_NEGATE;
    expr->varies = kind == SDB_EXPR_TAG || kind == SDB_EXPR_COMPONENT || kind == SDB_EXPR_FIELD ||
                   kind == SDB_EXPR_NAME;
    if (sdb_kind_has_operands(kind)) expr->slot = parser->program->constant_count++;
    if (kind == SDB_EXPR_IN || kind == SDB_EXPR_ILIKE) parser->program->constant_count++;
    return expr;
}

sdb_expr *sdb_new_literal(sdb_parser *parser, scn_value value, sdb_extent at) {
    sdb_expr *expr = sdb_new_expr(parser, SDB_EXPR_LITERAL, at.start);
    scn_value *copy = sdb_parser_allocate(parser, sizeof value, NULL);
    if (copy) *copy = value;
    expr->value = copy;
    return expr;
}

sdb_expr *sdb_add_operand(sdb_parser *parser, sdb_expr *expr, sdb_expr *last, sdb_expr *operand) {
    if (last) {
        last->next = operand;
    } else {
        expr->first = operand;
    }
    expr->varies |= operand->varies && operand->join != SDB_TOKEN_ARROW;
    expr->literal &= operand->literal;
    expr->aggregates |= operand->aggregates;
    expr->at = sdb_since(parser, expr->at.start);
    return operand;
}

static sdb_expr *wrap(sdb_parser *parser, sdb_expr_kind kind, uint32_t start, sdb_expr *operand) {
    sdb_expr *expr = sdb_new_expr(parser, kind, start);
    sdb_add_operand(parser, expr, NULL, operand);
    return expr;
}

static sdb_expr *parse_nested(sdb_parser *parser, parse_function *parse) {
    sdb_parser_enter(parser);
    sdb_expr *expr = parse(parser);
    sdb_parser_leave(parser);
    return expr;
}

static bool is_adjacent(const sdb_parser *parser, uint32_t at, char c) {
    return parser->status == SCN_OK && parser->program->text[at] == c;
}

/* ---- Operands ---- */

sdb_expr *sdb_parse_tag(sdb_parser *parser) {
    uint32_t start = sdb_peek(parser).at.start;
    sdb_expect(parser, '#', "a tag");
    bool exact = is_adjacent(parser, parser->at, '=');
    parser->at += exact;
    sdb_parser_want(parser, parser->at, SDB_WANTS_TAG);
    sdb_word name = sdb_parse_bare_name(parser, "a tag's name");
    sdb_reference *reference = sdb_parser_refer(parser, &name, NULL);
    reference->is_tag = true;
    reference->exact = exact;
    sdb_expr *expr = sdb_new_expr(parser, SDB_EXPR_TAG, start);
    expr->reference = reference;
    return expr;
}

static sdb_expr *selector_expr(sdb_parser *parser, const sdb_selector *selector) {
    sdb_expr *expr = sdb_new_expr(parser, SDB_EXPR_SELECTOR, selector->at.start);
    expr->selector = selector;
    expr->varies = selector->relative;
    return expr;
}

/* Whether a selector comes next, perhaps in parentheses. With `eagerly`, a bracket or a parameter
 * starts one too. */
static bool at_selector(sdb_parser *parser, bool eagerly) {
    sdb_token token = sdb_peek(parser);
    for (int depth = 0; token.kind == '(' && depth < SCN_MAX_NESTING; depth++)
        token = sdb_lex_word(parser->program->text, token.at.end);
    switch (token.kind) {
    case '/':
    case '.':
    case '~':
    case '#': return true;
    case SDB_TOKEN_ID:
        return sdb_lex_word(parser->program->text, token.at.end).kind != SDB_TOKEN_ARROW;
    default: return eagerly && (token.kind == '[' || token.kind == SDB_TOKEN_PARAMETER);
    }
}

static sdb_expr *parse_argument(sdb_parser *parser, const sdb_signature *function) {
    bool needs = function->traits & SDB_NEEDS_SELECTOR;
    if ((needs || function->traits & SDB_TAKES_SELECTOR) && at_selector(parser, needs))
        return selector_expr(parser, sdb_parse_selector(parser));
    if (needs && !function->aggregate)
        sdb_parser_expected(parser, "a selector that starts with / . ~ @ or #, such as ./Key");
    return sdb_parse_expression(parser);
}

static void check_argument_count(sdb_parser *parser, const sdb_expr *call, size_t count) {
    const sdb_signature *function = call->function;
    if (count >= function->least && (count <= function->most || function->most == SDB_ANY_NUMBER))
        return;
    bool few = count < function->least;
    unsigned bound = few ? function->least : function->most;
    const char *side = function->least == function->most ? "" : few ? "at least " : "at most ";
    sdb_parser_fail(parser, SCN_SYNTAX, call->at, "%s() takes %s%u argument%s", function->name,
                    side, bound, bound == 1 ? "" : "s");
}

static void make_aggregate(sdb_parser *parser, sdb_expr *call) {
    if (!parser->scope.aggregates || call->aggregates) {
        sdb_parser_fail(
            parser, SCN_SYNTAX, call->at,
            "this %s() sums up rows, so it belongs directly in select, having or order by",
            call->function->name);
        return;
    }
    call->kind = SDB_EXPR_AGGREGATE;
    call->slot = (uint32_t)parser->scope.aggregates->count;
    call->varies = call->aggregates = true;
    sdb_parser_add_output(parser, parser->scope.aggregates, call);
}

static sdb_expr *parse_call(sdb_parser *parser, const sdb_word *name) {
    sdb_expr *call = sdb_new_expr(parser, SDB_EXPR_CALL, name->at.start), *last = NULL;
    const sdb_signature *function = sdb_signature_find(parser->functions, name->text);
    if (!function) {
        const char *hint = sdb_signature_nearest(parser->functions, name->text);
        sdb_parser_fail(parser, SCN_SYNTAX, name->at, "no function \"%.*s\"%s%s%s",
                        SDB_SHOWN(parser->program, name->at), hint ? "; did you mean \"" : "",
                        hint ? hint : "", hint ? "\"?" : "");
        return call;
    }
    size_t count = 0;
    bool star = function->aggregate == SDB_AGGREGATE_COUNT && sdb_accept(parser, '*');
    if (!star && sdb_peek(parser).kind != ')') {
        const sdb_trail *element = NULL;
        sdb_parser_enter(parser);
        do {
            parser->expected = element;
            last = sdb_add_operand(parser, call, last, parse_argument(parser, function));
            if (!count++ && function->traits & SDB_TAKES_ELEMENTS)
                element = sdb_trail_add(parser, parser->trail, SDB_TRAIL_ELEMENT, NULL);
        } while (sdb_accept(parser, ','));
        sdb_parser_leave(parser);
    }
    sdb_expect(parser, ')', "\",\" or \")\"");
    parser->trail = NULL;
    call->function = function;
    call->at = sdb_since(parser, name->at.start);
    call->varies |= (function->traits & (SDB_READS_POSITION | SDB_READS_ENTITY)) ||
                    (function->traits & SDB_IS_PROPERTY && !count);
    check_argument_count(parser, call, count);
    bool counts_matches =
        last && last->kind == SDB_EXPR_SELECTOR && function->traits & SDB_NEEDS_SELECTOR;
    if (function->aggregate && count <= 1 && !counts_matches) make_aggregate(parser, call);
    return call;
}

const sdb_output *sdb_find_alias(const sdb_parser *parser, const char *name) {
    const sdb_output *column = parser->scope.aliases ? parser->scope.aliases->first : NULL;
    if (parser->status != SCN_OK) return NULL;
    while (column && !(column->aliased && !strcmp(column->name, name))) column = column->next;
    return column;
}

/* Whether `.field` comes next, rather than `.x` or nothing. */
static bool at_field(const sdb_parser *parser) {
    if (!is_adjacent(parser, parser->at, '.')) return false;
    sdb_token token = sdb_lex_word(parser->program->text, parser->at + 1);
    return token.at.end - token.at.start != 1 ||
           !strchr("xyzw", parser->program->text[token.at.start]);
}

static sdb_expr *parse_name(sdb_parser *parser, sdb_token token) {
    sdb_word name = sdb_take_word(parser, token), field = {0};
    const sdb_output *column = sdb_find_alias(parser, name.text);
    bool is_column = column && !at_field(parser), is_open = column || parser->scope.has_element;
    if (!is_column && sdb_token_is_reserved(parser, token)) {
        parser->at = token.at.start;
        sdb_parser_expected(parser, "a value");
    }
    if (token.kind == SDB_TOKEN_WORD && sdb_accept(parser, '(')) return parse_call(parser, &name);
    if (is_column) return wrap(parser, SDB_EXPR_ALIAS, token.at.start, (sdb_expr *)column->expr);
    parser->trail = sdb_trail_add(parser, parser->scope.element, SDB_TRAIL_NAME, name.text);
    if (is_adjacent(parser, parser->at, '.')) {
        parser->at++;
        field = sdb_parse_field_name(parser, parser->trail);
        parser->trail = sdb_trail_add(parser, parser->trail, SDB_TRAIL_FIELD, field.text);
    }
    sdb_expr_kind kind = field.text ? SDB_EXPR_FIELD : SDB_EXPR_COMPONENT;
    sdb_expr *expr = sdb_new_expr(parser, is_open ? SDB_EXPR_NAME : kind, token.at.start);
    sdb_reference *reference = sdb_parser_refer(parser, &name, &field);
    expr->reference = reference;
    reference->is_open = is_open;
    parser->program->names_parts |= is_open;
    if (column) sdb_add_operand(parser, expr, NULL, (sdb_expr *)column->expr);
    return expr;
}

static sdb_expr *parse_word(sdb_parser *parser, sdb_token token) {
    /* Not static, since NAN is no constant to some releases of MSVC. */
    const scn_named_value constants[] = {{"true", {.kind = SCN_KIND_BOOL, .integer = 1}},
                                         {"false", {.kind = SCN_KIND_BOOL}},
                                         {"null", {.kind = SCN_KIND_NULL}},
                                         {"nan", {.kind = SCN_KIND_FLOAT, .real = NAN}},
                                         {"inf", {.kind = SCN_KIND_FLOAT, .real = INFINITY}}};
    for (size_t at = 0; at < SDB_COUNT(constants); at++) {
        if (sdb_accept_keyword(parser, constants[at].name))
            return sdb_new_literal(parser, constants[at].value, token.at);
    }
    if (token.kind == SDB_TOKEN_WORD || token.kind == SDB_TOKEN_BACKTICKED)
        return parse_name(parser, token);
    if (parser->status == SCN_OK) {
        parser->wanted.value = parser->expected;
        parser->wanted.element = parser->scope.element;
    }
    sdb_parser_want(parser, token.at.start,
                    SDB_WANTS_COMPONENT | SDB_WANTS_FUNCTION | SDB_WANTS_VALUE |
                        (parser->scope.has_element ? SDB_WANTS_ELEMENT : 0));
    sdb_parser_expected(parser, "a value");
    return sdb_new_expr(parser, SDB_EXPR_LITERAL, token.at.start);
}

sdb_expr *sdb_parse_operand(sdb_parser *parser) {
    parser->trail = NULL;
    sdb_token token = sdb_peek(parser);
    sdb_expr *expr;
    switch (token.kind) {
    case '#': return sdb_parse_tag(parser);
    case '/':
    case '.':
    case '~': return selector_expr(parser, sdb_parse_operand_path(parser));
    case SDB_TOKEN_ID:
        if (is_adjacent(parser, token.at.end, '/'))
            return selector_expr(parser, sdb_parse_operand_path(parser));
        /* fall through */
    case SDB_TOKEN_INTEGER:
    case SDB_TOKEN_FLOAT:
    case SDB_TOKEN_BAD_NUMBER:
    case SDB_TOKEN_STRING:
    case SDB_TOKEN_BYTES: return sdb_new_literal(parser, sdb_take_literal(parser, token), token.at);
    case SDB_TOKEN_PARAMETER: {
        uint32_t number = sdb_take_word(parser, token).parameter;
        expr = sdb_new_expr(parser, SDB_EXPR_PARAMETER, token.at.start);
        expr->slot = number;
        return expr;
    }
    case '[': return sdb_parse_list(parser);
    case '{': return sdb_parse_braces(parser);
    case '(':
        sdb_take(parser, token);
        expr = parse_nested(parser, sdb_parse_expression);
        sdb_expect(parser, ')', "\")\"");
        expr->at = sdb_since(parser, token.at.start);
        return expr;
    default: return parse_word(parser, token);
    }
}

/* ---- Operators ---- */

static sdb_expr *parse_signed(sdb_parser *parser) {
    uint32_t start = sdb_peek(parser).at.start;
    if (sdb_accept(parser, '+')) return parse_nested(parser, parse_signed);
    if (!sdb_accept(parser, '-')) return sdb_parse_steps(parser, sdb_parse_operand(parser));
    return wrap(parser, SDB_EXPR_NEGATE, start, parse_nested(parser, parse_signed));
}

static sdb_expr *parse_chain(sdb_parser *parser, const char *operators, parse_function *parse) {
    sdb_expr *last = parse(parser), *chain = NULL;
    for (;;) {
        int join = sdb_peek(parser).kind;
        if (!join || join >= SDB_TOKEN_WORD || !strchr(operators, join))
            return chain ? chain : last;
        if (!chain) chain = wrap(parser, SDB_EXPR_CHAIN, last->at.start, last);
        sdb_accept(parser, join);
        sdb_expr *next = parse(parser);
        next->join = join;
        last = sdb_add_operand(parser, chain, last, next);
    }
}

static sdb_expr *parse_product(sdb_parser *parser) {
    return parse_chain(parser, "*/%", parse_signed);
}
static sdb_expr *parse_sum(sdb_parser *parser) { return parse_chain(parser, "+-", parse_product); }

static bool is_comparison(int kind) {
    return kind == '=' || kind == '<' || kind == '>' || kind == SDB_TOKEN_NOT_EQUAL ||
           kind == SDB_TOKEN_AT_MOST || kind == SDB_TOKEN_AT_LEAST;
}

static sdb_expr *binary(sdb_parser *parser, sdb_expr_kind kind, sdb_expr *left, sdb_expr *right) {
    sdb_expr *expr = wrap(parser, kind, left->at.start, left);
    sdb_add_operand(parser, expr, left, right);
    return expr;
}

/* The word is not reserved: before a colon it names the next field between braces. */
static bool accept_ilike(sdb_parser *parser) {
    sdb_token token = sdb_peek(parser);
    if (sdb_token_is(parser, token, "ilike") &&
        sdb_lex_word(parser->program->text, token.at.end).kind == ':')
        return false;
    if (!sdb_accept_keyword(parser, "ilike")) return false;
    if (!sdb_caseless_is_available())
        sdb_parser_fail(parser, SCN_UNSUPPORTED, token.at,
                        "this build of scenedb leaves ilike out (SCENEDB_UNICODE is off); for "
                        "ASCII text, write lower(TEXT) like PATTERN");
    return true;
}

/* What follows `in`. A path that an arrow follows is a value. */
static sdb_expr *parse_choices(sdb_parser *parser) {
    if (!at_selector(parser, false)) return parse_sum(parser);
    sdb_expr *path = selector_expr(parser, sdb_parse_path(parser));
    return sdb_peek(parser).kind == SDB_TOKEN_ARROW ? sdb_parse_steps(parser, path) : path;
}

/* `is null`, `in`, `like` and `ilike`, each with its `not`. */
static sdb_expr *parse_worded_test(sdb_parser *parser, sdb_expr *left) {
    bool is = sdb_accept_keyword(parser, "is"), negated = sdb_accept_keyword(parser, "not");
    sdb_expr *test = left;
    if (is) {
        sdb_expect_keyword(parser, "null");
        test = wrap(parser, SDB_EXPR_IS_NULL, left->at.start, left);
    } else if (sdb_accept_keyword(parser, "in")) {
        parser->expected = sdb_trail_add(parser, parser->trail, SDB_TRAIL_LIST_OF, NULL);
        test = binary(parser, SDB_EXPR_IN, left, parse_choices(parser));
    } else if (sdb_accept_keyword(parser, "like")) {
        test = binary(parser, SDB_EXPR_LIKE, left, parse_sum(parser));
    } else if (accept_ilike(parser)) {
        test = binary(parser, SDB_EXPR_ILIKE, left, parse_sum(parser));
    } else if (negated) {
        sdb_parser_expected(parser, "\"in\", \"like\" or \"ilike\"");
    }
    return negated ? wrap(parser, SDB_EXPR_NOT, left->at.start, test) : test;
}

static sdb_expr *parse_comparison(sdb_parser *parser) {
    sdb_expr *left = parse_sum(parser);
    int join = sdb_peek(parser).kind;
    if (!is_comparison(join)) return parse_worded_test(parser, left);
    sdb_accept(parser, join);
    parser->expected = parser->trail;
    sdb_expr *right = parse_sum(parser);
    right->join = join;
    if (is_comparison(sdb_peek(parser).kind))
        sdb_parser_fail(parser, SCN_SYNTAX, sdb_peek(parser).at,
                        "comparisons do not chain; write a < b and b < c");
    return binary(parser, SDB_EXPR_COMPARE, left, right);
}

static sdb_expr *parse_not(sdb_parser *parser) {
    uint32_t start = sdb_peek(parser).at.start;
    if (!sdb_accept_keyword(parser, "not")) return parse_comparison(parser);
    return wrap(parser, SDB_EXPR_NOT, start, parse_nested(parser, parse_not));
}

static sdb_expr *parse_logic(sdb_parser *parser, sdb_expr_kind kind, parse_function *parse) {
    sdb_expr *last = parse(parser), *whole = NULL;
    while (sdb_accept_keyword(parser, kind == SDB_EXPR_AND ? "and" : "or")) {
        if (!whole) whole = wrap(parser, kind, last->at.start, last);
        last = sdb_add_operand(parser, whole, last, parse(parser));
    }
    return whole ? whole : last;
}

static sdb_expr *parse_and(sdb_parser *parser) {
    return parse_logic(parser, SDB_EXPR_AND, parse_not);
}

sdb_expr *sdb_parse_expression(sdb_parser *parser) {
    bool was_in_expression = parser->in_expression;
    parser->in_expression = true;
    sdb_expr *expr = parse_logic(parser, SDB_EXPR_OR, parse_and);
    parser->in_expression = was_in_expression;
    return expr;
}

sdb_expr *sdb_parse_value_for(sdb_parser *parser, const sdb_trail *place) {
    parser->expected = place;
    return sdb_parse_expression(parser);
}
