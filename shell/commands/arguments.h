/* Reading a command's arguments as its usage describes them. */
#ifndef SHELL_ARGUMENTS_H
#define SHELL_ARGUMENTS_H

#include "shell/commands/commands.h"

#define BLANKS " \t\r\n"

typedef enum value_type {
    TAKES_SELECTOR,
    TAKES_EXPRESSION,
    TAKES_FILE,
    TAKES_NUMBER,
    TAKES_TAG,
    TAKES_CHOICE,
    TAKES_WORD
} value_type;

typedef struct parameter {
    char keyword[16]; /* "" for one that is known by its position */
    char value[32];   /* as the usage spells it */
    value_type type;
    bool optional;
    bool taken;
} parameter;

typedef struct grammar {
    parameter parameters[MAX_ARGUMENTS];
    size_t count;
} grammar;

grammar grammar_of(const topic *command);
bool takes_file(const topic *command);

/* The parameter whose keyword `at` starts with, or else the next that is known by its position.
 * NULL if none is left. */
const parameter *take_parameter(grammar *g, const char *at);

/* These take choices as a usage spells them, "a|b|c", and point at one of them. After the last
 * comes "", and NULL means that none is the word. */
const char *next_choice(const char *choices);
const char *find_choice_in_any_case(const char *choices, const char *word);

/* Fills c->arguments from c->statement. */
bool arguments_parse(call *c, const topic *command);
void arguments_free(call *c);

/* An EXPRESSION's query gives its value for each entity of the list that is bound to this name. */
#define EXPRESSION_SUBJECTS "subjects"

/* As fail_in, for an error of that query. */
bool fail_in_expression(call *c, const argument *expression);

/* Appends a bare word, or a quoted one without its quotes. Returns how many bytes it covers in
 * `at`; `out_closed` is false if a quote stays open. */
size_t read_word(const char *at, text *word, bool *out_closed);

/* The same, with "~/" expanded. */
size_t read_file_name(const char *at, text *name, bool *out_closed);

#endif
