/* Walking values. */
#ifndef SDB_VALUE_H
#define SDB_VALUE_H

#include "scenedb/value.h"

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

#endif
