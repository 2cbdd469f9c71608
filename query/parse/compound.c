/* Lists, structs and maps as they are written. */
#include "query/parse/parser.h"

#include "query/values/values.h"

#include <string.h>

static sdb_expr *open_compound(sdb_parser *parser, sdb_expr_kind kind) {
    sdb_token bracket = sdb_peek(parser);
    sdb_take(parser, bracket);
    sdb_parser_enter(parser);
    return sdb_new_expr(parser, kind, bracket.at.start);
}

static sdb_expr *close_compound(sdb_parser *parser, sdb_expr *compound) {
    sdb_parser_leave(parser);
    parser->trail = NULL;
    compound->at = sdb_since(parser, compound->at.start);
    return compound;
}

sdb_expr *sdb_parse_list(sdb_parser *parser) {
    const sdb_trail *element = sdb_trail_add(parser, parser->expected, SDB_TRAIL_ELEMENT, NULL);
    sdb_expr *list = open_compound(parser, SDB_EXPR_LIST), *last = NULL;
    while (!sdb_accept(parser, ']') && parser->status == SCN_OK) {
        last = sdb_add_operand(parser, list, last, sdb_parse_value_for(parser, element));
        if (sdb_peek(parser).kind != ']') sdb_expect(parser, ',', "\",\" or \"]\"");
    }
    return close_compound(parser, list);
}

/* A name before the colon stands for itself. Any other key is an expression, and has no name. */
static sdb_expr *parse_key(sdb_parser *parser, const sdb_trail *whole, const char **out_name) {
    sdb_token token = sdb_peek(parser);
    int next = sdb_lex_word(parser->program->text, token.at.end).kind;
    bool is_name = (token.kind == SDB_TOKEN_WORD || token.kind == SDB_TOKEN_BACKTICKED) &&
                   next == ':' && !sdb_token_is(parser, token, "null");
    *out_name = NULL;
    char first = parser->program->text[token.at.start];
    if (token.kind == SDB_TOKEN_HOLE && whole && first != '"' && first != '\'')
        sdb_parse_field_name(parser, whole);
    if (!is_name)
        return sdb_parse_value_for(parser, sdb_trail_add(parser, whole, SDB_TRAIL_KEY, NULL));
    *out_name = sdb_take_word(parser, token).text;
    return sdb_new_literal(parser, sdb_string(*out_name, strlen(*out_name)), token.at);
}

sdb_expr *sdb_parse_braces(sdb_parser *parser) {
    const sdb_trail *whole = parser->expected;
    sdb_expr *braces = open_compound(parser, SDB_EXPR_BRACES), *last = NULL;
    for (bool first = true; sdb_more_entries(parser, first); first = false) {
        const char *name;
        last = sdb_add_operand(parser, braces, last, parse_key(parser, whole, &name));
        braces->has_bare_keys = name && (first || braces->has_bare_keys);
        sdb_expect(parser, ':', "\":\"");
        const sdb_trail *place =
            sdb_trail_add(parser, whole, name ? SDB_TRAIL_FIELD : SDB_TRAIL_ELEMENT, name);
        last = sdb_add_operand(parser, braces, last, sdb_parse_value_for(parser, place));
    }
    return close_compound(parser, braces);
}
