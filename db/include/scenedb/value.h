/* Values whose type is known only at run time: fields by name, metadata, parameters and rows. */
#ifndef SCENEDB_VALUE_H
#define SCENEDB_VALUE_H

#include "scenedb/database.h"

SCN_BEGIN_DECLS

/** The comments name the members of scn_value that each kind uses. */
typedef enum scn_kind {
    SCN_KIND_NULL = 0,
    SCN_KIND_BOOL = 1,    /* integer: 0 or 1 */
    SCN_KIND_INT = 2,     /* integer */
    SCN_KIND_UINT = 3,    /* (uint64_t)integer; the library uses it only from 2^63 up */
    SCN_KIND_FLOAT = 4,   /* real */
    SCN_KIND_FLOAT32 = 5, /* real, which came from an f32 and prints with fewer digits */
    SCN_KIND_STRING = 6,  /* data and size: UTF-8, not NUL-terminated */
    SCN_KIND_BYTES = 7,   /* data and size */
    SCN_KIND_ENTITY = 8,  /* (scn_id)integer; a field that holds SCN_NO_ID reads as null */
    SCN_KIND_LIST = 9,    /* data points at `size` values; vectors and matrices are lists too */
    SCN_KIND_MAP = 10,    /* data points at `size` scn_entry */
    SCN_KIND_STRUCT = 11  /* the same, with field names as keys; as an input it is just a map */
} scn_kind;

/** It owns nothing. The members that its kind does not use mean nothing. */
typedef struct scn_value {
    scn_kind kind;
    int64_t integer;
    double real;
    const void *data;
    size_t size;
} scn_value;

/** Laid out as two values side by side. */
typedef struct scn_entry {
    scn_value key;
    scn_value value;
} scn_entry;

typedef struct scn_named_value {
    const char *name;
    scn_value value;
} scn_named_value;

/** Writes the value, like snprintf, as the literal that a statement reads back exactly: floats with
 *  the fewest digits (or nan, inf, -inf), strings quoted, bytes as x"00ff", entities as @42, lists
 *  in brackets, maps and structs in braces. Returns the length. Independent of the locale. */
SCN_API size_t scn_value_format(const scn_value *value, char *out_text, size_t capacity);

typedef enum scn_notation {
    SCN_NOTATION_LITERAL = 0, /* as scn_value_format */
    SCN_NOTATION_JSON = 1     /* a map is an object if its keys are strings, else [[key, value]] */
} scn_notation;

/** For a program that spells numbers and strings in its own way. */
typedef struct scn_value_writer {
    void (*text)(void *context, const char *text, size_t size); /* punctuation and plain names */
    void (*leaf)(void *context, const scn_value *value);        /* no list, map or struct */
    void *context;
} scn_value_writer;

/** Hands the value to the writer piece by piece, from left to right. */
SCN_API void scn_value_write(const scn_value *value, scn_notation notation,
                             const scn_value_writer *writer);

/* ---- Metadata: a few small named values per file, for a load screen ---- */

#define SCN_MAX_META_SIZE ((size_t)16 << 20) /* all names and values together */

/** Borrows the value. SCN_NOT_FOUND if there is none of that name. */
SCN_API scn_status scn_meta_get(scn_txn *txn, const char *name, scn_value *out_value);

/** A null value removes the name. SCN_LIMIT past SCN_MAX_META_SIZE. */
SCN_API scn_status scn_meta_set(scn_txn *txn, const char *name, const scn_value *value);

/** Lists the borrowed values in the byte order of their names. */
SCN_API scn_status scn_meta_list(scn_txn *txn, scn_named_value *out_values, size_t capacity,
                                 size_t *out_count);

SCN_END_DECLS
#endif
