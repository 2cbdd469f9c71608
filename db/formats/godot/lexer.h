/* The tokens of Godot's text resources. The text is under 4 GiB, and only ends in a NUL. */
#ifndef SDB_GODOT_LEXER_H
#define SDB_GODOT_LEXER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum sdb_godot_token_kind {
    SDB_GODOT_END,
    SDB_GODOT_OPEN, /* any bracket */
    SDB_GODOT_CLOSE,
    SDB_GODOT_EQUALS,
    SDB_GODOT_SEPARATOR,
    SDB_GODOT_STRING, /* with its quotes, and the mark of a name or path before them */
    SDB_GODOT_NUMBER, /* also a colour */
    SDB_GODOT_WORD,
    SDB_GODOT_UNCLOSED_STRING,
    SDB_GODOT_STRAY
} sdb_godot_token_kind;

/* Small enough to be passed in registers. */
typedef struct sdb_godot_token {
    sdb_godot_token_kind kind;
    uint32_t size;
    const char *text;
} sdb_godot_token;

static inline const char *sdb_godot_token_end(sdb_godot_token token) {
    return token.text + token.size;
}

static inline bool sdb_godot_token_is(sdb_godot_token token, const char *word) {
    return token.size == strlen(word) && !memcmp(token.text, word, token.size);
}

/* The token at `text`, after blank space and comments. */
sdb_godot_token sdb_godot_lex(const char *text);

/* The same where a section or a property starts: there a word runs up to the '='. */
sdb_godot_token sdb_godot_lex_statement(const char *text);

#endif
