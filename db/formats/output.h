/* Values as JSON, in the dump's spelling, which loses nothing. */
#ifndef SDB_OUTPUT_H
#define SDB_OUTPUT_H

#include "db/schema/schema.h"

#include <string.h>

enum { SDB_INTEGER_TEXT_SIZE = 24 };

/* The largest integer that JavaScript holds exactly. */
#define SDB_SAFE_INTEGER (((int64_t)1 << 53) - 1)

/* The quiet NaNs that are spelled "nan"; any other has its bits written out. */
#define SDB_PLAIN_NAN32 0x7FC00000U
#define SDB_PLAIN_NAN64 0x7FF8000000000000U

/* Like "%d", without the cost of printf. Returns the length. */
size_t sdb_format_signed(int64_t number, char out[SDB_INTEGER_TEXT_SIZE]);

/* For a literal, whose length the compiler knows. */
static inline void sdb_put(sdb_buffer *out, const char *text) {
    sdb_buffer_append(out, text, strlen(text));
}

void sdb_put_unsigned(sdb_buffer *out, uint64_t number);
void sdb_put_string(sdb_buffer *out, const char *text);

/* A comma, unless a container has just begun. */
void sdb_put_separator(sdb_buffer *out);

/* A separator, the key and a colon. */
void sdb_put_key(sdb_buffer *out, const char *key);

/* An array of `count` f32s, which may be unaligned. */
void sdb_put_floats(sdb_buffer *out, const void *floats, size_t count);

/* A value of any kind, in a form that tells the kind. */
void sdb_put_value(sdb_buffer *out, const scn_value *value);

typedef struct sdb_field_writer {
    scn_txn *txn;
    sdb_buffer *out;
    sdb_arena *arena;
    const sdb_map *numbers; /* what to write for an entity, which is null if absent; NULL for ids */
} sdb_field_writer;

/* A field's value from its stored bytes. */
void sdb_put_field(const sdb_field_writer *writer, const sdb_field *field, sdb_bytes stored);

/* The component's name as a key, and an object of its fields. */
void sdb_put_component(const sdb_field_writer *writer, const sdb_type *type, scn_id id);

#endif
