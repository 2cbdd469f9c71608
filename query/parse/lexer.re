#include "query/parse/lexer.h"

/*!re2c
    re2c:define:YYCTYPE = uint8_t;
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    // The parser has checked that the text is UTF-8, so any high byte is part of a letter.
    letter = [A-Za-z_\x80-\xff];
    digit = [0-9];
    blank = [ \t\r\n\f\v];
    exponent = [eE] [+-]? digit+;
    integer = digit+ | "0x" [0-9A-Fa-f]+;
    float = digit* "." digit+ exponent? | digit+ exponent;
    parameter = "$" (letter | digit)+;
    id = "@" digit+;
    escape = "\\" [^\x00];
    open_double = ["] ([^"\\\x00] | escape)*;
    open_single = ['] ([^'\\\x00] | escape)*;
    open_backtick = "`" ([^`\x00] | "``")*;
    string = open_double ["] | open_single ['];
    unclosed = (open_double | open_single) "\\"?;
*/

#define TOKEN(kind) ((sdb_token){(kind), {(uint32_t)(start - base), (uint32_t)(cursor - base)}})

sdb_token sdb_lex_word(const char *text, uint32_t from) {
    const uint8_t *base = (const uint8_t *)text, *cursor = base + from, *marker = cursor;
    for (;;) {
        const uint8_t *start = cursor;
        /*!re2c
            blank+ ("--" [^\n\x00]*)?    { continue; }
            [\x00]                       { cursor = start; return TOKEN(SDB_TOKEN_END); }
            "x" string                   { return TOKEN(SDB_TOKEN_BYTES); }
            letter (letter | digit)*     { return TOKEN(SDB_TOKEN_WORD); }
            open_backtick "`"            { return TOKEN(SDB_TOKEN_BACKTICKED); }
            string                       { return TOKEN(SDB_TOKEN_STRING); }
            unclosed | open_backtick     { return TOKEN(SDB_TOKEN_UNCLOSED); }
            integer                      { return TOKEN(SDB_TOKEN_INTEGER); }
            float                        { return TOKEN(SDB_TOKEN_FLOAT); }
            (integer | float) letter (letter | digit)* { return TOKEN(SDB_TOKEN_BAD_NUMBER); }
            id                           { return TOKEN(SDB_TOKEN_ID); }
            parameter                    { return TOKEN(SDB_TOKEN_PARAMETER); }
            "->"                         { return TOKEN(SDB_TOKEN_ARROW); }
            "=="                         { return TOKEN('='); }
            "!=" | "<>"                  { return TOKEN(SDB_TOKEN_NOT_EQUAL); }
            "<="                         { return TOKEN(SDB_TOKEN_AT_MOST); }
            ">="                         { return TOKEN(SDB_TOKEN_AT_LEAST); }
            *                            { return TOKEN(*start); }
        */
    }
}

sdb_token sdb_lex_step(const char *text, uint32_t from) {
    const uint8_t *base = (const uint8_t *)text, *start = base + from;
    const uint8_t *cursor = start;
    /*!re2c
        bare = (letter | digit | [.*?-])+;

        [\x00]       { cursor = start; return TOKEN(SDB_TOKEN_END); }
        bare         { return TOKEN(SDB_TOKEN_WORD); }
        bare "->"    { cursor -= 2; return TOKEN(SDB_TOKEN_WORD); }
        "->"         { return TOKEN(SDB_TOKEN_ARROW); }
        string       { return TOKEN(SDB_TOKEN_STRING); }
        unclosed     { return TOKEN(SDB_TOKEN_UNCLOSED); }
        id           { return TOKEN(SDB_TOKEN_ID); }
        parameter    { return TOKEN(SDB_TOKEN_PARAMETER); }
        *            { return TOKEN(*start); }
    */
}
