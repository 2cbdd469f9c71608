/* The parser's tools: tokens, names, errors and the program that it builds. */
#include "query/parse/parser.h"

#include "storage/support/text.h"

#include <stdio.h>
#include <string.h>

enum { MOST_OUTPUTS = 2000 };

bool sdb_parser_begin(sdb_parser *parser, sdb_signature_list *functions, const char *text,
                      size_t start, size_t size, scn_error *error) {
    *parser = (sdb_parser){.functions = functions, .error = error, .peeked_from = UINT32_MAX};
    if (size > SCN_MAX_STATEMENT) {
        parser->status =
            sdb_fail(error, SCN_LIMIT, "the statement is longer than the limit of %zu MiB",
                     SCN_MAX_STATEMENT >> 20);
        return false;
    }
    sdb_program *program = parser->program = sdb_calloc(1, sizeof *program);
    if (program) {
        atomic_init(&program->holders, 1);
        program->base = start;
        program->text = sdb_arena_copy(&program->arena, text + start, size);
        parser->last_reference = &program->references;
    }
    if (!program || !program->text) {
        sdb_parser_no_memory(parser);
        return false;
    }
    uint32_t valid = (uint32_t)sdb_utf8_prefix(program->text, size);
    if (valid < size)
        sdb_parser_fail(parser, SCN_SYNTAX, (sdb_extent){valid, valid + 1},
                        "the text is not UTF-8");
    return parser->status == SCN_OK;
}

scn_status sdb_parser_finish(sdb_parser *parser, sdb_program **out_program) {
    sdb_program *program = parser->program;
    if (parser->status == SCN_OK && program->parameter_count) {
        program->parameters = sdb_arena_copy(&program->arena, parser->parameters.items,
                                             program->parameter_count * sizeof(sdb_parameter));
        if (!program->parameters) sdb_parser_no_memory(parser);
    }
    sdb_array_free(&parser->parameters);
    if (parser->status == SCN_OK && out_program) {
        *out_program = program;
    } else {
        sdb_program_release(program);
    }
    return parser->status;
}

void sdb_parser_fail(sdb_parser *parser, scn_status status, sdb_extent at, const char *format,
                     ...) {
    if (parser->status != SCN_OK) return;
    parser->status = status;
    va_list arguments;
    va_start(arguments, format);
    sdb_error_set_va(parser->error, status, format, arguments);
    va_end(arguments);
    sdb_program_point_at(parser->program, at, parser->error);
}

void sdb_parser_no_memory(sdb_parser *parser) {
    if (parser->status == SCN_OK) parser->status = sdb_no_memory(parser->error);
}

static const char *nearest_keyword(sdb_parser *parser, sdb_token token) {
    if (token.kind != SDB_TOKEN_WORD || parser->wanted.start != token.at.start) return NULL;
    return scn_nearest_name(sdb_parser_copy(parser, token.at), parser->wanted.keywords,
                            parser->wanted.keyword_count);
}

/* How to say what another language says with this token; NULL if none does. */
static const char *translation_of(const sdb_parser *parser, sdb_token token) {
    static const struct {
        const char *written, *advice;
    } habits[] = {{"&&", "write \"and\""},
                  {"||", "write \"or\", or + to join strings"},
                  {"!", "write \"not\""},
                  {"+=", "write the field on both sides, as in A.x = A.x + 1"},
                  {"-=", "write the field on both sides, as in A.x = A.x - 1"},
                  {"between ", "write x >= low and x <= high"}};
    const char *text = parser->program->text + token.at.start;
    for (size_t at = 0; at < SDB_COUNT(habits) && token.kind != SDB_TOKEN_NOT_EQUAL; at++) {
        if (!strncmp(text, habits[at].written, strlen(habits[at].written)))
            return habits[at].advice;
    }
    return NULL;
}

void sdb_parser_expected(sdb_parser *parser, const char *what) {
    sdb_token token = sdb_peek(parser);
    const char *hint = nearest_keyword(parser, token), *advice = translation_of(parser, token);
    const sdb_program *program = parser->program;
    if (token.kind == SDB_TOKEN_END) {
        sdb_parser_fail(parser, SCN_SYNTAX, token.at, "expected %s, but the text ends", what);
    } else if (token.kind == SDB_TOKEN_UNCLOSED) {
        sdb_parser_fail(parser, SCN_SYNTAX, token.at, "this quote is never closed");
    } else if (token.kind < ' ' || token.kind == 0x7F) {
        sdb_parser_fail(parser, SCN_SYNTAX, token.at, "expected %s, found a control character",
                        what);
    } else if (advice) {
        sdb_parser_fail(parser, SCN_SYNTAX, token.at, "expected %s, found \"%.*s\"; %s", what,
                        SDB_SHOWN(program, token.at), advice);
    } else if (hint) {
        sdb_parser_fail(parser, SCN_SYNTAX, token.at,
                        "expected %s, found \"%.*s\"; did you mean \"%s\"?", what,
                        SDB_SHOWN(program, token.at), hint);
    } else {
        const char *quote = token.kind == SDB_TOKEN_STRING ? "" : "\"";
        sdb_parser_fail(parser, SCN_SYNTAX, token.at, "expected %s, found %s%.*s%s", what, quote,
                        SDB_SHOWN(program, token.at), quote);
    }
}

void sdb_parser_want(sdb_parser *parser, uint32_t start, unsigned names) {
    if (parser->status != SCN_OK) return;
    sdb_wanted *wanted = &parser->wanted;
    if (wanted->start != start) {
        wanted->start = start;
        wanted->names = 0;
        wanted->keyword_count = 0;
    }
    wanted->names |= names;
}

void *sdb_parser_allocate(sdb_parser *parser, size_t size, void *spare) {
    void *node = sdb_arena_alloc(&parser->program->arena, 1, size);
    if (node) return node;
    sdb_parser_no_memory(parser);
    return spare;
}

void sdb_parser_enter(sdb_parser *parser) {
    if (++parser->depth > parser->program->nesting) parser->program->nesting = parser->depth;
    if (parser->depth > SCN_MAX_NESTING)
        sdb_parser_fail(parser, SCN_LIMIT, (sdb_extent){parser->at - 1, parser->at},
                        "the nesting is deeper than the limit of %d", SCN_MAX_NESTING);
}

static sdb_token as_seen(const sdb_parser *parser, sdb_token token) {
    if (parser->status != SCN_OK) return (sdb_token){SDB_TOKEN_END, {parser->at, parser->at}};
    bool unfinished = token.kind == SDB_TOKEN_WORD || token.kind == SDB_TOKEN_UNCLOSED ||
                      token.kind == SDB_TOKEN_END;
    if (parser->completing && unfinished && !parser->program->text[token.at.end])
        token.kind = SDB_TOKEN_HOLE;
    return token;
}

sdb_token sdb_peek(sdb_parser *parser) {
    if (parser->peeked_from != parser->at) {
        parser->peeked_from = parser->at;
        parser->peeked = sdb_lex_word(parser->program->text, parser->at);
    }
    return as_seen(parser, parser->peeked);
}

sdb_token sdb_peek_step(sdb_parser *parser) {
    return as_seen(parser, sdb_lex_step(parser->program->text, parser->at));
}

bool sdb_accept(sdb_parser *parser, int kind) {
    sdb_token token = sdb_peek(parser);
    if (token.kind == kind) sdb_take(parser, token);
    return token.kind == kind;
}

void sdb_expect(sdb_parser *parser, int kind, const char *what) {
    if (!sdb_accept(parser, kind)) sdb_parser_expected(parser, what);
}

bool sdb_token_is(const sdb_parser *parser, sdb_token token, const char *text) {
    const char *written = parser->program->text + token.at.start;
    size_t size = token.at.end - token.at.start;
    return token.kind == SDB_TOKEN_WORD && *written == *text && !strncmp(written, text, size) &&
           !text[size];
}

bool sdb_word_is_reserved(const char *word, size_t size) {
    static const char *const reserved[] = {
        "and",   "as",     "at",        "by",   "except", "from",  "group", "having",
        "in",    "is",     "intersect", "keep", "like",   "limit", "not",   "or",
        "order", "select", "times",     "to",   "under",  "union", "where", "with"};
    for (size_t at = 0; at < SDB_COUNT(reserved); at++) {
        if (*word == *reserved[at] && !strncmp(word, reserved[at], size) && !reserved[at][size])
            return true;
    }
    return false;
}

bool sdb_token_is_reserved(const sdb_parser *parser, sdb_token token) {
    return token.kind == SDB_TOKEN_WORD &&
           sdb_word_is_reserved(parser->program->text + token.at.start,
                                token.at.end - token.at.start);
}

bool sdb_accept_keyword(sdb_parser *parser, const char *keyword) {
    sdb_token token = sdb_peek(parser);
    if (sdb_token_is(parser, token, keyword)) {
        sdb_take(parser, token);
        return true;
    }
    if (token.kind != SDB_TOKEN_WORD && token.kind != SDB_TOKEN_HOLE) return false;
    sdb_wanted *wanted = &parser->wanted;
    sdb_parser_want(parser, token.at.start, 0);
    if (wanted->keyword_count < SDB_MAX_WANTED_KEYWORDS)
        wanted->keywords[wanted->keyword_count++] = keyword;
    return false;
}

void sdb_expect_keyword(sdb_parser *parser, const char *keyword) {
    if (sdb_accept_keyword(parser, keyword)) return;
    char quoted[24];
    snprintf(quoted, sizeof quoted, "\"%s\"", keyword);
    sdb_parser_expected(parser, quoted);
}

const char *sdb_parser_copy(sdb_parser *parser, sdb_extent at) {
    sdb_program *program = parser->program;
    const char *copy = sdb_arena_copy(&program->arena, program->text + at.start, at.end - at.start);
    if (!copy) sdb_parser_no_memory(parser);
    return copy ? copy : "";
}

static uint32_t number_parameter(sdb_parser *parser, sdb_extent at) {
    sdb_program *program = parser->program;
    sdb_parameter parameter = {sdb_parser_copy(parser, (sdb_extent){at.start + 1, at.end}), at};
    uint32_t number;
    uint64_t key = sdb_parameter_key(program, parameter.name, &number);
    if (number) return number;
    sdb_array_push(&parser->parameters, parameter);
    program->parameters = parser->parameters.items;
    if (parser->parameters.failed ||
        !sdb_map_put(&program->parameter_numbers, key, program->parameter_count + 1)) {
        sdb_parser_no_memory(parser);
        return 0;
    }
    return ++program->parameter_count;
}

static const char *without_backticks(sdb_parser *parser, sdb_extent at) {
    char *name = (char *)sdb_parser_copy(parser, (sdb_extent){at.start + 1, at.end - 1});
    if (!*name) return name;
    char *kept = name;
    for (const char *from = name; *from; from += *from == '`' ? 2 : 1) *kept++ = *from;
    *kept = '\0';
    return name;
}

sdb_word sdb_take_word(sdb_parser *parser, sdb_token token) {
    sdb_word word = {.at = token.at};
    if (token.kind == SDB_TOKEN_PARAMETER) {
        word.parameter = number_parameter(parser, token.at);
    } else if (token.kind == SDB_TOKEN_BACKTICKED) {
        word.text = without_backticks(parser, token.at);
    } else if (token.kind == SDB_TOKEN_STRING) {
        scn_value value = sdb_take_literal(parser, token);
        word.text = value.data ? value.data : "";
        if (strlen(word.text) != value.size)
            sdb_parser_fail(parser, SCN_SYNTAX, token.at, "a name cannot hold the character NUL");
    } else {
        word.text = sdb_parser_copy(parser, token.at);
    }
    sdb_take(parser, token);
    return word;
}

sdb_word sdb_parse_identifier(sdb_parser *parser, unsigned wants, const char *what) {
    sdb_token token = sdb_peek(parser);
    if (token.kind == SDB_TOKEN_WORD || token.kind == SDB_TOKEN_BACKTICKED)
        return sdb_take_word(parser, token);
    sdb_parser_want(parser, token.at.start, wants);
    sdb_parser_expected(parser, what);
    return (sdb_word){.text = ""};
}

sdb_word sdb_parse_field_name(sdb_parser *parser, const sdb_trail *owner) {
    if (parser->status == SCN_OK) parser->wanted.owner = owner;
    return sdb_parse_identifier(parser, SDB_WANTS_FIELD, "a field's name");
}

const sdb_trail *sdb_trail_add(sdb_parser *parser, const sdb_trail *from, sdb_trail_step step,
                               const char *name) {
    if (!parser->completing || (!from && step != SDB_TRAIL_NAME) ||
        (from && from->length == SCN_MAX_NESTING))
        return NULL;
    sdb_trail *trail = SDB_NEW_NODE(parser, trail);
    *trail = (sdb_trail){from, step, name, from ? from->length + 1 : 1};
    return trail;
}

const sdb_trail *sdb_trail_of_field(sdb_parser *parser, const char *type, const char *field) {
    const sdb_trail *owner = sdb_trail_add(parser, NULL, SDB_TRAIL_NAME, type);
    return field ? sdb_trail_add(parser, owner, SDB_TRAIL_FIELD, field) : owner;
}

/* A line end does as well as a comma. */
bool sdb_more_entries(sdb_parser *parser, bool first) {
    sdb_token next = sdb_peek(parser);
    bool new_line = memchr(parser->program->text + parser->at, '\n', next.at.start - parser->at);
    if (!first && !sdb_accept(parser, ',') && !new_line && next.kind != '}')
        sdb_parser_expected(parser, "\",\" or \"}\"");
    return !sdb_accept(parser, '}') && parser->status == SCN_OK;
}

sdb_word sdb_parse_bare_name(sdb_parser *parser, const char *what) {
    sdb_token token = sdb_peek_step(parser);
    if (token.kind == SDB_TOKEN_WORD) {
        /* The name ends at a wildcard, which in an expression is a product. */
        const char *text = parser->program->text;
        uint32_t end = token.at.start;
        while (end < token.at.end && text[end] != '*' && text[end] != '?') end++;
        token.at.end = end;
    }
    bool named = token.kind == SDB_TOKEN_STRING || token.kind == SDB_TOKEN_PARAMETER ||
                 (token.kind == SDB_TOKEN_WORD && token.at.end > token.at.start);
    if (named) return sdb_take_word(parser, token);
    if (token.kind == ' ')
        sdb_parser_fail(parser, SCN_SYNTAX, token.at, "expected %s, found a space", what);
    sdb_parser_expected(parser, what);
    return (sdb_word){.text = ""};
}

sdb_reference *sdb_parser_refer(sdb_parser *parser, const sdb_word *name, const sdb_word *field) {
    sdb_reference *reference = SDB_NEW_NODE(parser, reference);
    *reference = (sdb_reference){.slot = parser->program->reference_count++, .name = *name};
    if (field) reference->field = *field;
    *parser->last_reference = reference;
    parser->last_reference = &reference->next;
    return reference;
}

void sdb_parser_add_output(sdb_parser *parser, sdb_outputs *outputs, const sdb_expr *expr) {
    sdb_output *output = SDB_NEW_NODE(parser, output);
    *output = (sdb_output){.expr = expr, .name = ""};
    if (outputs->last) {
        outputs->last->next = output;
    } else {
        outputs->first = output;
    }
    outputs->last = output;
    if (++outputs->count > MOST_OUTPUTS)
        sdb_parser_fail(parser, SCN_LIMIT, expr->at,
                        "more columns, keys or aggregates than the limit of %d", MOST_OUTPUTS);
}

const char *scn_nearest_name(const char *typed, const char *const *names, size_t count) {
    if (!typed || !names) return NULL;
    sdb_hint hint = {.typed = typed};
    for (size_t at = 0; at < count; at++) {
        if (names[at]) sdb_hint_offer(&hint, names[at]);
    }
    return hint.best;
}
