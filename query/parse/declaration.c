/* The statements that define and change types. Each parser starts after its verb.
 *
 *     type = (word | "char" "[" size "]" | "map" "<" type "," type ">") {"[" [size] "]" | "?"} */
#include "query/parse/parser.h"

#include "scenedb/component.h"

#include <inttypes.h>

/* ---- Types ---- */

typedef struct type_builder {
    sdb_declaration *field;
    sdb_buffer spelling;
    const sdb_trail *trail;
} type_builder;

/* After the "[". */
static void parse_size(sdb_parser *parser, type_builder *type) {
    sdb_token token = sdb_peek(parser);
    if (token.kind != SDB_TOKEN_INTEGER) {
        sdb_parser_expected(parser, "a size or \"]\"");
        return;
    }
    uint64_t size = (uint64_t)sdb_take_literal(parser, token).integer;
    if (!size || size >= SCN_LIST)
        sdb_parser_fail(parser, size ? SCN_LIMIT : SCN_SYNTAX, token.at,
                        size ? "the array is larger than the limit of a value"
                             : "an array has at least one element; [] makes a list");
    sdb_expect(parser, ']', "\"]\"");
    sdb_buffer_printf(&type->spelling, "[%" PRIu64 "]", size);
}

static void parse_type(sdb_parser *parser, type_builder *type);

static void parse_map(sdb_parser *parser, type_builder *type) {
    sdb_expect(parser, '<', "\"<\", as in map<string, i32>");
    sdb_parser_enter(parser);
    sdb_buffer_append_text(&type->spelling, "map<");
    if (parser->status == SCN_OK) parse_type(parser, type);
    sdb_expect(parser, ',', "\",\" and the type of the map's values");
    sdb_buffer_append_byte(&type->spelling, ',');
    if (parser->status == SCN_OK) parse_type(parser, type);
    sdb_parser_leave(parser);
    /* The "=" before a default may follow at once. */
    if (sdb_peek(parser).kind == SDB_TOKEN_AT_LEAST) {
        parser->at = sdb_peek(parser).at.start + 1;
    } else {
        sdb_expect(parser, '>', "\">\"");
    }
    sdb_buffer_append_byte(&type->spelling, '>');
    type->trail = sdb_trail_add(parser, type->trail, SDB_TRAIL_LIST_OF, NULL);
}

static void parse_chars(sdb_parser *parser, type_builder *type) {
    sdb_expect(parser, '[', "a size, as in char[16]");
    if (sdb_peek(parser).kind == ']') sdb_parser_expected(parser, "a size, as in char[16]");
    sdb_buffer_append_text(&type->spelling, "char");
    parse_size(parser, type);
}

static void parse_named_type(sdb_parser *parser, type_builder *type) {
    sdb_word_list *named = SDB_NEW_NODE(parser, words);
    named->word = sdb_parse_identifier(parser, SDB_WANTS_NAMED_TYPE,
                                       "a type such as i32, f32, vec3 or string");
    named->next = type->field->named_types;
    type->field->named_types = named;
    type->trail = sdb_trail_of_field(parser, named->word.text, NULL);
    /* In backticks, or else `Entity` would be read as the built-in type. */
    sdb_buffer_append_byte(&type->spelling, '`');
    for (const char *next = named->word.text; *next; next++)
        sdb_buffer_append(&type->spelling, *next == '`' ? "``" : next, *next == '`' ? 2 : 1);
    sdb_buffer_append_byte(&type->spelling, '`');
}

static bool accept_built_in(sdb_parser *parser, type_builder *type) {
    for (scn_type kind = SCN_BOOL; kind <= SCN_ENTITY + 1; kind++) {
        const char *name = kind <= SCN_ENTITY ? scn_type_name(kind) : "any";
        if (!sdb_accept_keyword(parser, name)) continue;
        sdb_buffer_append_text(&type->spelling, name);
        return true;
    }
    return false;
}

static void parse_type(sdb_parser *parser, type_builder *type) {
    type->trail = NULL;
    if (sdb_accept_keyword(parser, "map")) {
        parse_map(parser, type);
    } else if (sdb_accept_keyword(parser, "char")) {
        parse_chars(parser, type);
    } else if (!accept_built_in(parser, type)) {
        parse_named_type(parser, type);
    }
    for (;;) {
        if (sdb_accept(parser, '?')) {
            sdb_buffer_append_byte(&type->spelling, '?');
            continue;
        }
        if (!sdb_accept(parser, '[')) return;
        type->trail = sdb_trail_add(parser, type->trail, SDB_TRAIL_LIST_OF, NULL);
        if (sdb_accept(parser, ']')) {
            sdb_buffer_append_text(&type->spelling, "[]");
        } else {
            parse_size(parser, type);
        }
    }
}

/* ---- Fields and members ---- */

static sdb_word parse_member_name(sdb_parser *parser, const char *what) {
    sdb_token token = sdb_peek(parser);
    if (token.kind == SDB_TOKEN_STRING) return sdb_take_word(parser, token);
    return sdb_parse_identifier(parser, 0, what);
}

/* Where the statement may be about an enum or not, a colon tells a field from a member. */
static sdb_declaration *parse_declaration(sdb_parser *parser, const sdb_statement *statement) {
    bool of_enum = statement->named_kind == SCN_ENUM;
    bool of_either = statement->verb == SDB_VERB_ADD_FIELD && !statement->named_kind;
    sdb_declaration *field = SDB_NEW_NODE(parser, declaration);
    *field = (sdb_declaration){parse_member_name(parser, of_enum ? "a member" : "a field's name")};
    type_builder type = {field};
    int next = sdb_peek(parser).kind;
    if (!of_enum && !(of_either && (next == SDB_TOKEN_END || next == '='))) {
        sdb_expect(parser, ':', "\":\" and a type");
        parse_type(parser, &type);
        field->type = sdb_arena_copy_text(&parser->program->arena, sdb_buffer_text(&type.spelling));
        if (!field->type || type.spelling.failed) sdb_parser_no_memory(parser);
        sdb_buffer_free(&type.spelling);
    }
    if (sdb_accept(parser, '=')) field->initial = sdb_parse_value_for(parser, type.trail);
    return field;
}

static void parse_declarations(sdb_parser *parser, sdb_statement *statement) {
    const sdb_declaration **end = &statement->declarations;
    for (bool first = true; sdb_more_entries(parser, first); first = false) {
        sdb_declaration *field = parse_declaration(parser, statement);
        *end = field;
        end = &field->next;
    }
}

/* ---- Statements ---- */

void sdb_parse_component(sdb_parser *parser, sdb_statement *statement) {
    statement->name = sdb_parse_identifier(parser, 0, "the component's name");
    if (sdb_accept(parser, '{')) parse_declarations(parser, statement);
}

void sdb_parse_struct(sdb_parser *parser, sdb_statement *statement) {
    statement->named_kind = SCN_STRUCT;
    statement->name = sdb_parse_identifier(parser, 0, "the struct's name");
    if (sdb_accept(parser, '{')) parse_declarations(parser, statement);
}

void sdb_parse_enum(sdb_parser *parser, sdb_statement *statement) {
    statement->named_kind = SCN_ENUM;
    statement->name = sdb_parse_identifier(parser, 0, "the enum's name");
    sdb_expect(parser, '{', "\"{\" and the enum's members");
    parse_declarations(parser, statement);
}

static sdb_token token_after(const sdb_parser *parser, sdb_token token) {
    return sdb_lex_word(parser->program->text, token.at.end);
}

/* In `alter struct add x: i32` the word is a component's name. */
static scn_type parse_named_kind(sdb_parser *parser) {
    sdb_token next = token_after(parser, sdb_peek(parser));
    if (sdb_token_is(parser, next, "add") || sdb_token_is(parser, next, "drop") ||
        sdb_token_is(parser, next, "rename"))
        return 0;
    if (sdb_accept_keyword(parser, "struct")) return SCN_STRUCT;
    return sdb_accept_keyword(parser, "enum") ? SCN_ENUM : 0;
}

/* In `rename to to b` the first word is a field's name. */
static bool accept_type_renaming(sdb_parser *parser) {
    sdb_token next = token_after(parser, sdb_peek(parser));
    if (sdb_token_is(parser, next, "to") && token_after(parser, next).kind != SDB_TOKEN_END)
        return false;
    return sdb_accept_keyword(parser, "to");
}

void sdb_parse_alter(sdb_parser *parser, sdb_statement *statement) {
    statement->named_kind = parse_named_kind(parser);
    unsigned wants = SDB_WANTS_NAMED_TYPE | (statement->named_kind ? 0 : SDB_WANTS_COMPONENT);
    sdb_word name = sdb_parse_identifier(parser, wants, "a component"), field = {0};
    const sdb_trail *owner = sdb_trail_of_field(parser, name.text, NULL);
    if (sdb_accept_keyword(parser, "add")) {
        statement->declarations = parse_declaration(parser, statement);
    } else if (sdb_accept_keyword(parser, "drop")) {
        statement->verb = SDB_VERB_DROP_FIELD;
        field = sdb_parse_field_name(parser, owner);
    } else if (sdb_accept_keyword(parser, "rename")) {
        statement->verb = SDB_VERB_RENAME_TYPE;
        if (!accept_type_renaming(parser)) {
            statement->verb = SDB_VERB_RENAME_FIELD;
            field = sdb_parse_field_name(parser, owner);
            sdb_expect_keyword(parser, "to");
        }
        statement->name = sdb_parse_identifier(parser, 0, "the new name");
    } else {
        sdb_parser_expected(parser, "\"add\", \"drop\" or \"rename\"");
    }
    sdb_reference *altered = sdb_parser_refer(parser, &name, &field);
    altered->is_open = true;
    statement->altered = altered;
}

void sdb_parse_index(sdb_parser *parser, sdb_statement *statement) {
    if (sdb_peek(parser).kind == SDB_TOKEN_END) return;
    statement->verb = SDB_VERB_INDEX;
    statement->kind = SCN_QUERY_DEFINE;
    statement->value = sdb_parse_expression(parser);
}

void sdb_parse_drop(sdb_parser *parser, sdb_statement *statement) {
    if (sdb_accept_keyword(parser, "index")) {
        statement->verb = SDB_VERB_DROP_INDEX;
        statement->value = sdb_parse_expression(parser);
        return;
    }
    if (!sdb_accept_keyword(parser, "component"))
        sdb_parser_expected(parser, "\"component\" or \"index\" (entities go with destroy)");
    sdb_word name = sdb_parse_identifier(parser, SDB_WANTS_COMPONENT, "a component");
    statement->altered = sdb_parser_refer(parser, &name, NULL);
}
