/* Values, and how they are written for people and for programs. */
#ifndef SHELL_VALUES_H
#define SHELL_VALUES_H

#include "scenedb/value.h"
#include "shell/terminal/text.h"

#include <string.h>

static inline scn_value null_value(void) { return (scn_value){.kind = SCN_KIND_NULL}; }

static inline scn_value bool_value(bool flag) {
    return (scn_value){.kind = SCN_KIND_BOOL, .integer = flag};
}

static inline scn_value count_value(uint64_t count) {
    return (scn_value){.kind = count > INT64_MAX ? SCN_KIND_UINT : SCN_KIND_INT,
                       .integer = (int64_t)count};
}

static inline scn_value float_value(float number) {
    return (scn_value){.kind = SCN_KIND_FLOAT32, .real = number};
}

static inline scn_value string_value(const char *string) {
    return (scn_value){.kind = SCN_KIND_STRING, .data = string, .size = strlen(string)};
}

static inline scn_value string_or_null(const char *string) {
    return string && *string ? string_value(string) : null_value();
}

static inline bool is_entity(scn_id id) { return id != SCN_NO_ID && id < SCN_SCENE; }

/* Null for no entity and for a forest. */
static inline scn_value entity_value(scn_id id) {
    if (!is_entity(id)) return null_value();
    return (scn_value){.kind = SCN_KIND_ENTITY, .integer = (int64_t)id};
}

static inline scn_value list_value(const scn_value *items, size_t count) {
    return (scn_value){.kind = SCN_KIND_LIST, .data = items, .size = count};
}

static inline bool has_parts(const scn_value *value) {
    return value->kind == SCN_KIND_LIST || value->kind == SCN_KIND_MAP ||
           value->kind == SCN_KIND_STRUCT;
}

/* A list's element, or the value of a map's or struct's entry. */
static inline const scn_value *part_of(const scn_value *whole, size_t index) {
    if (whole->kind == SCN_KIND_LIST) return (const scn_value *)whole->data + index;
    return &((const scn_entry *)whole->data)[index].value;
}

/* As a statement would spell it. Safe for a terminal, like all that follows. */
void text_add_literal(text *t, const scn_value *value);

/* The same, but a string stands without quotes. */
void text_add_display(text *t, const scn_value *value);

/* Entities are numbers. What a JSON number cannot carry is a string: integers past 2^53 in decimal,
 * "NaN", "Infinity" and "-Infinity", and bytes in hexadecimal. */
void text_add_json(text *t, const scn_value *value);

/* Starts a member of the JSON object that `t` ends in. */
void text_add_json_key(text *t, const char *key);

/* A tag with its '#', and the name of a component or field, quoted where a statement needs it. */
void text_add_tag(text *t, const char *tag);
void text_add_identifier(text *t, const char *name);

/* What leads to one of a value's parts in a statement: [2], ["key"] or .field */
void text_add_step(text *t, const scn_value *whole, size_t index);

/* For a statement to run, not to print: always quoted, and exact. */
void text_add_backticked(text *t, const char *name);

/* Local time for people; UTC in the form of RFC 3339 for programs. */
void text_add_time(text *t, int64_t milliseconds, bool local);

#endif
