#include "db/formats/godot/lexer.h"

/*!re2c
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    blank = [ \t\r\n]+ | ";" [^\n\x00]*;
    string = ["] ([^"\\\x00] | "\\" [^\x00])* ["];
    digits = [0-9]+;
    // Godot 3 adds ".0" to what the C library prints, which on Windows may be "-nan(ind)".
    non_finite = ("inf" | "inf_neg" | "nan" ("(" [a-z]+ ")")?) ".0"?;
    number = [-+]? ((digits ("." [0-9]*)? | "." digits) ([eE] [-+]? digits)? | non_finite);
*/

#define TOKEN(kind) ((sdb_godot_token){(kind), (uint32_t)((const char *)cursor - text), text})

sdb_godot_token sdb_godot_lex(const char *text) {
    const unsigned char *cursor = (const unsigned char *)text, *marker = cursor;
    for (;; text = (const char *)cursor) {
        /*!re2c
            "\x00"                    { return (sdb_godot_token){SDB_GODOT_END, 0, text}; }
            blank                     { continue; }
            [[({]                     { return TOKEN(SDB_GODOT_OPEN); }
            [\])}]                    { return TOKEN(SDB_GODOT_CLOSE); }
            "="                       { return TOKEN(SDB_GODOT_EQUALS); }
            [,:]                      { return TOKEN(SDB_GODOT_SEPARATOR); }
            [&^@]? string             { return TOKEN(SDB_GODOT_STRING); }
            [&^@]? ["]                { return TOKEN(SDB_GODOT_UNCLOSED_STRING); }
            number | "#" [0-9a-fA-F]+ { return TOKEN(SDB_GODOT_NUMBER); }
            [A-Za-z_] [A-Za-z0-9_]*   { return TOKEN(SDB_GODOT_WORD); }
            *                         { return TOKEN(SDB_GODOT_STRAY); }
        */
    }
}

sdb_godot_token sdb_godot_lex_statement(const char *text) {
    const unsigned char *cursor = (const unsigned char *)text, *marker = cursor;
    for (;; text = (const char *)cursor) {
        /*!re2c
            blank { continue; }
            [^ \t\r\n;="[\x00] ([^=\n\x00]* [^ \t\r\n=\x00])? { return TOKEN(SDB_GODOT_WORD); }
            * { return sdb_godot_lex(text); }
        */
    }
}
