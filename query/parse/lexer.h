/* Tokens. Paths and expressions spell names differently, so the parser says which it expects. The
 * text ends in NUL and is at most SCN_MAX_STATEMENT bytes long. */
#ifndef SDB_LEXER_H
#define SDB_LEXER_H

#include <stddef.h>
#include <stdint.h>

/* A token of one character is that character. */
enum {
    SDB_TOKEN_END = 0,
    SDB_TOKEN_WORD = 256,
    SDB_TOKEN_BACKTICKED,
    SDB_TOKEN_STRING,
    SDB_TOKEN_BYTES,
    SDB_TOKEN_INTEGER,
    SDB_TOKEN_FLOAT,
    SDB_TOKEN_ID,        /* @42 */
    SDB_TOKEN_PARAMETER, /* $name */
    SDB_TOKEN_ARROW,
    SDB_TOKEN_NOT_EQUAL,
    SDB_TOKEN_AT_MOST,
    SDB_TOKEN_AT_LEAST,
    SDB_TOKEN_UNCLOSED, /* a quote and the rest of the text */
    SDB_TOKEN_BAD_NUMBER,
    /* The rest never come from the lexer. */
    SDB_TOKEN_HOLE, /* the word that is being completed */
    SDB_TOKEN_EACH, /* [*] */
    SDB_TOKEN_WHERE /* [where ...] */
};

/* A part of the text, in bytes. */
typedef struct sdb_extent {
    uint32_t start, end;
} sdb_extent;

typedef struct sdb_token {
    int kind;
    sdb_extent at;
} sdb_token;

/* The token of a statement or an expression, after any blanks and comments. */
sdb_token sdb_lex_word(const char *text, uint32_t from);

/* The token of a path right at `from`. A word is a bare name, which may hold wildcards. */
sdb_token sdb_lex_step(const char *text, uint32_t from);

#endif
