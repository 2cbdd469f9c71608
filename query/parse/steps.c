/* The steps into a value, which follow it with no blank unless they are arrows:
 *
 *     step = "." name | "[" expression "]" | "[*]" | "[" "where" expression "]" | "->" operand
 *
 * Each step that takes many parts counts as a level of nesting, since the rest run inside it. */
#include "query/parse/parser.h"

#include "query/values/values.h"

#include <string.h>

static bool comes_next(const sdb_parser *parser, char c) {
    return parser->status == SCN_OK && parser->program->text[parser->at] == c;
}

static sdb_expr *new_each(sdb_parser *parser, uint32_t start) {
    sdb_expr *step = sdb_new_literal(parser, sdb_null(), sdb_since(parser, start));
    step->join = SDB_TOKEN_EACH;
    return step;
}

static void open_element(sdb_parser *parser, const sdb_trail *whole) {
    const sdb_trail *element = sdb_trail_add(parser, whole, SDB_TRAIL_ELEMENT, NULL);
    parser->scope = (sdb_scope){.has_element = true, .element = element};
}

static sdb_expr *parse_inside(sdb_parser *parser, const sdb_trail *expected, int join) {
    sdb_parser_enter(parser);
    sdb_expr *step = sdb_parse_value_for(parser, expected);
    sdb_parser_leave(parser);
    step->join = join;
    return step;
}

/* After the "[". A column may be named `where`. */
static sdb_expr *parse_bracketed(sdb_parser *parser) {
    const sdb_trail *whole = parser->trail;
    uint32_t start = parser->at;
    sdb_expr *step;
    if (sdb_accept(parser, '*')) {
        step = new_each(parser, start);
    } else if (!sdb_find_alias(parser, "where") && sdb_accept_keyword(parser, "where")) {
        sdb_scope outer = parser->scope;
        open_element(parser, whole);
        step = parse_inside(parser, NULL, SDB_TOKEN_WHERE);
        parser->scope = outer;
    } else {
        step = parse_inside(parser, sdb_trail_add(parser, whole, SDB_TRAIL_KEY, NULL), '[');
    }
    sdb_expect(parser, ']', "\"]\"");
    bool keeps_shape = step->join == SDB_TOKEN_WHERE;
    parser->trail = keeps_shape ? whole : sdb_trail_add(parser, whole, SDB_TRAIL_ELEMENT, NULL);
    return step;
}

/* After the ".". */
static sdb_expr *parse_dotted(sdb_parser *parser, const sdb_expr *before) {
    sdb_parser_want(parser, sdb_peek(parser).at.start, SDB_WANTS_AXIS);
    sdb_word word = sdb_parse_field_name(parser, parser->trail);
    scn_value name = sdb_string(word.text, strlen(word.text));
    bool is_axis = sdb_axis_index(&name) >= 0;
    bool follows_property = parser->status == SCN_OK && before && before->kind == SDB_EXPR_CALL &&
                            before->join != '[' && before->join != SDB_TOKEN_WHERE &&
                            before->function->traits & SDB_IS_PROPERTY;
    if (comes_next(parser, '(') || (follows_property && !is_axis))
        sdb_parser_fail(parser, SCN_SYNTAX, word.at,
                        "a dot takes a part of a value; -> follows an entity, as in "
                        "parent()->name()");
    parser->program->names_parts |= !is_axis;
    parser->trail = sdb_trail_add(parser, parser->trail, SDB_TRAIL_FIELD, word.text);
    sdb_expr *step = sdb_new_literal(parser, name, word.at);
    step->at = word.at;
    step->join = '.';
    return step;
}

/* NULL if neither a dot nor a bracket comes next. */
static sdb_expr *parse_step(sdb_parser *parser, const sdb_expr *before) {
    bool is_dotted = comes_next(parser, '.');
    if (!is_dotted && !comes_next(parser, '[')) return NULL;
    parser->at++;
    return is_dotted ? parse_dotted(parser, before) : parse_bracketed(parser);
}

/* What follows -> speaks of the other entity, and so not of the rows or of an element. */
static sdb_expr *parse_followed(sdb_parser *parser) {
    if (!sdb_accept(parser, SDB_TOKEN_ARROW)) return NULL;
    sdb_scope outer = parser->scope;
    parser->scope = (sdb_scope){0};
    sdb_expr *operand = sdb_parse_operand(parser);
    parser->scope = outer;
    operand->join = SDB_TOKEN_ARROW;
    return operand;
}

static sdb_expr *parse_next(sdb_parser *parser, const sdb_expr *last, bool is_first) {
    /* A name or an arrow after `where` applies to each part that was kept. */
    if (!is_first && last->join == SDB_TOKEN_WHERE &&
        (comes_next(parser, '.') || sdb_peek(parser).kind == SDB_TOKEN_ARROW)) {
        parser->trail = sdb_trail_add(parser, parser->trail, SDB_TRAIL_ELEMENT, NULL);
        return new_each(parser, parser->at);
    }
    sdb_expr *step = parse_step(parser, last);
    return step ? step : parse_followed(parser);
}

sdb_expr *sdb_parse_steps(sdb_parser *parser, sdb_expr *operand) {
    uint32_t depth = parser->depth;
    sdb_expr *last = operand, *path = NULL;
    parser->expected = NULL;
    for (sdb_expr *next; (next = parse_next(parser, last, !path));) {
        if (!path) {
            path = sdb_new_expr(parser, SDB_EXPR_PATH, last->at.start);
            sdb_add_operand(parser, path, NULL, last);
        }
        last = sdb_add_operand(parser, path, last, next);
        if (last->join == SDB_TOKEN_EACH) sdb_parser_enter(parser);
    }
    parser->depth = depth;
    return path ? path : last;
}

void sdb_parse_target_steps(sdb_parser *parser, sdb_edit_item *item) {
    const sdb_trail *whole = parser->trail;
    for (sdb_expr *last = NULL, *step; (step = parse_step(parser, NULL)); last = step) {
        if (last) {
            last->next = step;
        } else {
            item->parts = step;
        }
        if (sdb_step_takes_many(step)) {
            sdb_parser_enter(parser);
            open_element(parser, whole);
            parser->trail = parser->scope.element;
        }
        if (step->join == SDB_TOKEN_WHERE && comes_next(parser, '['))
            sdb_parser_fail(parser, SCN_SYNTAX, (sdb_extent){parser->at, parser->at + 1},
                            "a change applies to all that where keeps; narrow its condition");
        whole = parser->trail;
    }
    item->at = sdb_since(parser, item->at.start);
}
