/* Recursive descent, shared by the grammars of selectors, expressions and statements.
 *
 * Failure is sticky: after the first, every token is the end of the text and every node is a spare
 * one, so the grammar needs no checks. What was tried in vain at the last token is remembered, and
 * gives both the hint in an error and the candidates of a completion. */
#ifndef SDB_PARSER_H
#define SDB_PARSER_H

#include "query/parse/syntax.h"
#include "storage/support/buffer.h"

enum {
    SDB_WANTS_STEP = 1,
    SDB_WANTS_TAG = 2,
    SDB_WANTS_COMPONENT = 4,
    SDB_WANTS_FIELD = 8,
    SDB_WANTS_FUNCTION = 16,
    SDB_WANTS_NAMED_TYPE = 32,
    SDB_WANTS_VALUE = 64,
    SDB_WANTS_AXIS = 128,
    SDB_WANTS_ELEMENT = 256,
    SDB_MAX_WANTED_KEYWORDS = 48
};

/* How a value is reached from a component, a struct or an enum, so that completion can work out
 * its type. NULL stands for a value of which nothing is known. */
typedef enum sdb_trail_step {
    SDB_TRAIL_NAME, /* a part of the element `from`, which may be NULL; or else a type */
    SDB_TRAIL_FIELD,
    SDB_TRAIL_ELEMENT,
    SDB_TRAIL_KEY,
    SDB_TRAIL_LIST_OF
} sdb_trail_step;

typedef struct sdb_trail {
    const struct sdb_trail *from;
    sdb_trail_step step;
    const char *name;
    uint32_t length;
} sdb_trail;

typedef struct sdb_wanted {
    uint32_t start;
    unsigned names;
    const char *keywords[SDB_MAX_WANTED_KEYWORDS];
    size_t keyword_count;
    const sdb_trail *owner;   /* whose field is wanted */
    const sdb_trail *element; /* whose parts a bare name may be */
    const sdb_trail *value;   /* what the wanted value is to be */
    sdb_extent path;          /* what stands before the wanted step */
} sdb_wanted;

/* What a name may mean, besides a component. */
typedef struct sdb_scope {
    sdb_outputs *aggregates;    /* NULL where none is allowed */
    const sdb_outputs *aliases; /* NULL where none is visible */
    bool has_element;           /* of a list or a map, as in `where` */
    const sdb_trail *element;
} sdb_scope;

typedef struct sdb_parser {
    sdb_program *program;
    sdb_signature_list *functions;
    scn_error *error;
    scn_status status;
    bool completing;
    uint32_t at; /* the end of the last token taken */
    uint32_t peeked_from;
    sdb_token peeked;
    uint32_t depth;
    bool in_expression;
    sdb_scope scope;
    const sdb_trail *trail;    /* of the operand that was read last */
    const sdb_trail *expected; /* of the operand that comes next */
    sdb_reference **last_reference;
    SDB_ARRAY(sdb_parameter) parameters;
    sdb_wanted wanted;
    struct {
        sdb_expr expr;
        sdb_selector selector;
        sdb_reference reference;
        sdb_output output;
        sdb_edit_item item;
        sdb_declaration declaration;
        sdb_word_list words;
        sdb_trail trail;
    } spare;
} sdb_parser;

/* Makes a program around a copy of a part of the text. False, with the status set, if it cannot. */
bool sdb_parser_begin(sdb_parser *parser, sdb_signature_list *functions, const char *text,
                      size_t start, size_t size, scn_error *error);

/* Gives up the program unless it was parsed and `out_program` takes it. */
scn_status sdb_parser_finish(sdb_parser *parser, sdb_program **out_program);

SDB_PRINTF(4)
void sdb_parser_fail(sdb_parser *parser, scn_status status, sdb_extent at, const char *format, ...);
void sdb_parser_no_memory(sdb_parser *parser);

/* Fails with "expected `what`, found" the next token. */
void sdb_parser_expected(sdb_parser *parser, const char *what);

/* Notes the kinds of names that may stand at `start`. */
void sdb_parser_want(sdb_parser *parser, uint32_t start, unsigned names);

void *sdb_parser_allocate(sdb_parser *parser, size_t size, void *spare);
#define SDB_NEW_NODE(parser, member)                                                               \
    sdb_parser_allocate((parser), sizeof(parser)->spare.member, &(parser)->spare.member)

/* Every `enter` needs its `leave`. */
void sdb_parser_enter(sdb_parser *parser);
static inline void sdb_parser_leave(sdb_parser *parser) { parser->depth--; }

sdb_token sdb_peek(sdb_parser *parser);
sdb_token sdb_peek_step(sdb_parser *parser);
static inline void sdb_take(sdb_parser *parser, sdb_token token) { parser->at = token.at.end; }
bool sdb_accept(sdb_parser *parser, int kind);
void sdb_expect(sdb_parser *parser, int kind, const char *what);
bool sdb_accept_keyword(sdb_parser *parser, const char *keyword);
void sdb_expect_keyword(sdb_parser *parser, const char *keyword);
bool sdb_token_is(const sdb_parser *parser, sdb_token token, const char *text);

/* Whether it is a word that begins a clause or joins two operands. */
bool sdb_word_is_reserved(const char *word, size_t size);
bool sdb_token_is_reserved(const sdb_parser *parser, sdb_token token);

/* From `start` to the end of the last token taken. */
static inline sdb_extent sdb_since(const sdb_parser *parser, uint32_t start) {
    return (sdb_extent){start, parser->at > start ? parser->at : start};
}

/* A copy of a part of the text; "" after a failure. */
const char *sdb_parser_copy(sdb_parser *parser, sdb_extent at);

/* NULL unless the text is being completed. `name` may be NULL. */
const sdb_trail *sdb_trail_add(sdb_parser *parser, const sdb_trail *from, sdb_trail_step step,
                               const char *name);
const sdb_trail *sdb_trail_of_field(sdb_parser *parser, const char *type, const char *field);

/* Whether another entry comes before the closing brace, which it takes. */
bool sdb_more_entries(sdb_parser *parser, bool first);

/* Takes a word, a quoted name or a parameter. */
sdb_word sdb_take_word(sdb_parser *parser, sdb_token token);

/* Takes a number, a string, bytes or an id. */
scn_value sdb_take_literal(sdb_parser *parser, sdb_token token);

/* A word or a name in backticks. `wants` is for sdb_parser_want. */
sdb_word sdb_parse_identifier(sdb_parser *parser, unsigned wants, const char *what);
sdb_word sdb_parse_field_name(sdb_parser *parser, const sdb_trail *owner);

/* A name as a tag has it, right at the parser's position. */
sdb_word sdb_parse_bare_name(sdb_parser *parser, const char *what);

/* `field` may be NULL. */
sdb_reference *sdb_parser_refer(sdb_parser *parser, const sdb_word *name, const sdb_word *field);
void sdb_parser_add_output(sdb_parser *parser, sdb_outputs *outputs, const sdb_expr *expr);

/* ---- The grammars ---- */

sdb_expr *sdb_new_expr(sdb_parser *parser, sdb_expr_kind kind, uint32_t start);
sdb_expr *sdb_new_literal(sdb_parser *parser, scn_value value, sdb_extent at);

/* Makes `operand` the next one after `last`, or the first if that is NULL, and returns it. */
sdb_expr *sdb_add_operand(sdb_parser *parser, sdb_expr *expr, sdb_expr *last, sdb_expr *operand);

sdb_expr *sdb_parse_expression(sdb_parser *parser);

/* The same for a value that is to be stored in `place`. */
sdb_expr *sdb_parse_value_for(sdb_parser *parser, const sdb_trail *place);

/* From the '[' or '{' on (compound.c). */
sdb_expr *sdb_parse_list(sdb_parser *parser);
sdb_expr *sdb_parse_braces(sdb_parser *parser);

/* A value with no operator or step after it. */
sdb_expr *sdb_parse_operand(sdb_parser *parser);
const sdb_output *sdb_find_alias(const sdb_parser *parser, const char *name);

/* The operand that was just read, with any steps into it (steps.c). */
sdb_expr *sdb_parse_steps(sdb_parser *parser, sdb_expr *operand);

/* The steps into the item's field that is to be changed, whose trail is the parser's. Each that
 * takes many parts opens a scope and a level of nesting, which the caller closes. */
void sdb_parse_target_steps(sdb_parser *parser, sdb_edit_item *item);

/* From the '#' on. */
sdb_expr *sdb_parse_tag(sdb_parser *parser);

/* One path; one that an operator may follow; and paths joined by set operators. */
sdb_selector *sdb_parse_path(sdb_parser *parser);
sdb_selector *sdb_parse_operand_path(sdb_parser *parser);
sdb_selector *sdb_parse_selector(sdb_parser *parser);

/* Fill in the program's statement. The first reads all of the text. */
void sdb_parse_statement(sdb_parser *parser);
void sdb_parse_bare_selector(sdb_parser *parser);
void sdb_parse_component(sdb_parser *parser, sdb_statement *statement);
void sdb_parse_struct(sdb_parser *parser, sdb_statement *statement);
void sdb_parse_enum(sdb_parser *parser, sdb_statement *statement);
void sdb_parse_alter(sdb_parser *parser, sdb_statement *statement);
void sdb_parse_index(sdb_parser *parser, sdb_statement *statement);
void sdb_parse_drop(sdb_parser *parser, sdb_statement *statement);
void sdb_parse_find_clauses(sdb_parser *parser, sdb_find *find);
void sdb_add_default_columns(sdb_parser *parser, sdb_find *find);
void sdb_expect_end(sdb_parser *parser, const char *what);

#endif
