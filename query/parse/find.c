/* The clauses of `find`: select, group by, having, order by, limit and offset. */
#include "query/parse/parser.h"

static void add_column(sdb_parser *parser, sdb_find *find, const sdb_expr *expr, const char *name) {
    sdb_parser_add_output(parser, &find->columns, expr);
    find->columns.last->name = name ? name : sdb_parser_copy(parser, expr->at);
    find->columns.last->aliased = name != NULL;
}

static void refuse_sql_habits(sdb_parser *parser) {
    sdb_token token = sdb_peek(parser);
    if (token.kind == '*')
        sdb_parser_fail(parser, SCN_SYNTAX, token.at,
                        "name the columns, as in select name(), Health.hp; the shell's show "
                        "prints all that an entity has");
    if (sdb_token_is(parser, token, "distinct") &&
        sdb_lex_word(parser->program->text, token.at.end).kind == SDB_TOKEN_WORD)
        sdb_parser_fail(parser, SCN_SYNTAX, token.at, "for distinct values, write group by VALUE");
}

static void parse_columns(sdb_parser *parser, sdb_find *find) {
    refuse_sql_habits(parser);
    do {
        const sdb_expr *expr = sdb_parse_expression(parser);
        const char *name = NULL;
        if (sdb_accept_keyword(parser, "as")) {
            sdb_token token = sdb_peek(parser);
            name = token.kind == SDB_TOKEN_STRING
                       ? sdb_take_word(parser, token).text
                       : sdb_parse_identifier(parser, 0, "a name for the column").text;
        }
        add_column(parser, find, expr, name);
    } while (sdb_accept(parser, ','));
}

static void add_call_column(sdb_parser *parser, sdb_find *find, const char *name) {
    sdb_expr *call = sdb_new_expr(parser, SDB_EXPR_CALL, parser->at);
    call->function = sdb_signature_find(parser->functions, name);
    call->varies = true;
    if (call->function->aggregate) {
        call->kind = SDB_EXPR_AGGREGATE;
        call->aggregates = true;
        call->slot = (uint32_t)find->aggregates.count;
        sdb_parser_add_output(parser, &find->aggregates, call);
    }
    add_column(parser, find, call, name);
}

void sdb_add_default_columns(sdb_parser *parser, sdb_find *find) {
    if (parser->status != SCN_OK) return;
    for (const sdb_output *key = find->groups.first; key; key = key->next)
        add_column(parser, find, key->expr, NULL);
    if (find->groups.count) {
        add_call_column(parser, find, "count");
    } else {
        add_call_column(parser, find, "id");
        add_call_column(parser, find, "locator");
    }
}

/* A bare integer stands for a column, as in SQL. */
static const sdb_expr *parse_key(sdb_parser *parser, const sdb_find *find) {
    const sdb_expr *expr = sdb_parse_expression(parser);
    if (parser->status != SCN_OK || expr->kind != SDB_EXPR_LITERAL ||
        expr->value->kind != SCN_KIND_INT)
        return expr;
    int64_t number = 1;
    for (const sdb_output *column = find->columns.first; column; column = column->next) {
        if (number++ == expr->value->integer) return column->expr;
    }
    sdb_parser_fail(parser, SCN_SYNTAX, expr->at, "there is no column %.*s",
                    SDB_SHOWN(parser->program, expr->at));
    return expr;
}

static void parse_groups(sdb_parser *parser, sdb_find *find) {
    sdb_expect_keyword(parser, "by");
    do {
        uint32_t start = sdb_peek(parser).at.start;
        const sdb_expr *key = parse_key(parser, find);
        if (key->aggregates)
            sdb_parser_fail(parser, SCN_SYNTAX, sdb_since(parser, start),
                            "rows cannot be grouped by an aggregate");
        sdb_parser_add_output(parser, &find->groups, key);
    } while (sdb_accept(parser, ','));
}

static void parse_order(sdb_parser *parser, sdb_find *find) {
    sdb_expect_keyword(parser, "by");
    do {
        sdb_parser_add_output(parser, &find->order, parse_key(parser, find));
        find->order.last->descending = sdb_accept_keyword(parser, "desc");
        if (!find->order.last->descending) sdb_accept_keyword(parser, "asc");
    } while (sdb_accept(parser, ','));
}

void sdb_parse_find_clauses(sdb_parser *parser, sdb_find *find) {
    parser->scope.aggregates = &find->aggregates;
    if (sdb_accept_keyword(parser, "select")) parse_columns(parser, find);
    parser->scope.aliases = &find->columns;
    if (sdb_accept_keyword(parser, "group")) parse_groups(parser, find);
    if (!find->columns.count) sdb_add_default_columns(parser, find);
    if (sdb_accept_keyword(parser, "having")) find->having = sdb_parse_expression(parser);
    if (sdb_accept_keyword(parser, "order")) parse_order(parser, find);
    parser->scope.aggregates = NULL;
    parser->scope.aliases = NULL;
    if (sdb_accept_keyword(parser, "limit")) find->limit = sdb_parse_expression(parser);
    if (sdb_accept_keyword(parser, "offset")) find->offset = sdb_parse_expression(parser);
    if (find->having && !sdb_find_is_grouped(find))
        sdb_parser_fail(
            parser, SCN_SYNTAX, find->having->at,
            "having needs group by; a condition on entities goes in the selector's brackets");
}
