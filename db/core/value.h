/* Walking values. */
#ifndef SDB_VALUE_H
#define SDB_VALUE_H

#include "scenedb/value.h"
#include "storage/support/buffer.h"

#include <string.h>

static inline scn_value sdb_text_value(const char *text) {
    return (scn_value){SCN_KIND_STRING, .data = text, .size = strlen(text)};
}

static inline scn_value sdb_entity_value(scn_id id) {
    return (scn_value){SCN_KIND_ENTITY, (int64_t)id};
}

static inline scn_value sdb_unsigned(uint64_t count) {
    return (scn_value){count > INT64_MAX ? SCN_KIND_UINT : SCN_KIND_INT, (int64_t)count};
}

static inline bool sdb_value_is_keyed(const scn_value *value) {
    return value->kind == SCN_KIND_MAP || value->kind == SCN_KIND_STRUCT;
}

static inline bool sdb_value_nests(const scn_value *value) {
    return value->kind == SCN_KIND_LIST || sdb_value_is_keyed(value);
}

/* How many values `data` points at: a list's elements, or keys and values in turn. */
static inline size_t sdb_value_child_count(const scn_value *value) {
    if (sdb_value_is_keyed(value)) return value->size > SIZE_MAX / 2 ? SIZE_MAX : 2 * value->size;
    return value->kind == SCN_KIND_LIST ? value->size : 0;
}

/* Orders a map's keys: integers, then strings by their bytes, then entities. */
int sdb_key_order(const scn_value *a, const scn_value *b);

typedef struct sdb_brackets {
    const char *open, *after_key, *between, *close, *empty;
} sdb_brackets;

typedef struct sdb_notation {
    sdb_brackets list;
    sdb_brackets object; /* a struct, or a map whose keys are all strings */
    sdb_brackets pairs;  /* any other map */
    bool bare_names;     /* a struct's field stands without quotes where it can */
} sdb_notation;

/* scn_value_write in any notation. */
void sdb_value_write(const scn_value *value, const sdb_notation *notation,
                     const scn_value_writer *writer);

/* A writer's `text`, for a context that is an sdb_buffer. */
void sdb_write_to_buffer(void *buffer, const char *text, size_t size);

/* Whether the text is an ASCII letter or `_`, and then those or digits. */
bool sdb_is_identifier(const char *text, size_t size);

/* These add a step to a path into a field, such as items[1].count, as a statement spells it. */
void sdb_path_append_name(sdb_buffer *path, const char *name, size_t size);
void sdb_path_append_subscript(sdb_buffer *path, const scn_value *key);

#endif
