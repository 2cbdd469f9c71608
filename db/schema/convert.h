/* Converting stored values between two versions of a type: a program's and the file's, or the
 * file's before and after a change. Fields and enumerators are matched once, into a plan. */
#ifndef SDB_CONVERT_H
#define SDB_CONVERT_H

#include "db/schema/stored.h"

/* For each of the wanted fields or enumerators, the stored one or NULL: by name, present or former.
 */
void sdb_fields_match(const sdb_field *wanted, size_t wanted_count, const sdb_field *stored,
                      size_t stored_count, const sdb_field **out_matches);

/* How two types that convert are related. */
typedef enum sdb_relation {
    SDB_UNRELATED,
    SDB_EQUAL_LEAVES,
    SDB_NUMBERS, /* also a bool and an integer */
    SDB_TEXTS,
    SDB_INTEGER_AND_ENUM,
    SDB_ENUMS,
    SDB_STRUCTS,
    SDB_VECTOR_AND_STRUCT, /* whose first fields are the vector's floats */
    SDB_MAPS,
    SDB_SEQUENCES, /* arrays and lists, or vectors, or optionals */
    SDB_WRAPS,     /* the second is a list or an optional, and the first its element */
    SDB_UNWRAPS
} sdb_relation;

/* It looks at the outermost level only. */
sdb_relation sdb_relation_of(const sdb_datatype *from, const sdb_datatype *to);

/* The narrowest number that holds the values of both, or `stored` if no integer type does. 0 if
 * they do not convert. */
scn_type sdb_type_widen(scn_type stored, scn_type wanted);

typedef struct sdb_conversion sdb_conversion;

/* Plans that share their parts. Set the arena and the error, and zero the rest. */
typedef struct sdb_planner {
    sdb_arena *arena;
    scn_error *error;
    sdb_conversion *first, *last;
} sdb_planner;

/* The plans between a stored field's type and a wanted one's. Both are NULL if the bytes are the
 * same. SCN_WRONG_TYPE if the types do not convert, at any depth. */
typedef struct sdb_conversions {
    const sdb_conversion *to_wanted, *to_stored;
} sdb_conversions;

scn_status sdb_conversions_plan(sdb_planner *planner, const char *owner, const sdb_field *stored,
                                const sdb_field *wanted, sdb_conversions *out);

/* What supplies the parts that a value lacks. Any of the bytes may be NULL. */
typedef struct sdb_fallback {
    sdb_bytes value; /* of the new type: a default, or what is being overwritten */
    /* It is being overwritten by a program that saw only part of it, and keeps what that program
     * did not change. `seen_default` is what the program reads in place of a part that is absent.
     */
    bool is_overwritten;
    sdb_bytes seen_default;
} sdb_fallback;

/* Appends the converted value, normalised. The value and the fallback must have been checked. A
 * NULL plan copies it. */
scn_status sdb_stored_convert(const sdb_codec *codec, const sdb_conversion *plan, sdb_bytes stored,
                              sdb_fallback fallback, sdb_buffer *out);

/* The rest is for the two files that implement the above. */

typedef struct sdb_renumbering {
    int32_t from, to;
} sdb_renumbering;

struct sdb_conversion {
    const sdb_datatype *from, *to;
    sdb_relation relation;
    bool is_same;    /* the bytes do not change */
    bool is_partial; /* `to` has room for what `from` cannot express */
    sdb_conversion *back, *element, *key;
    sdb_conversion **fields;  /* for each of a struct's in `to`; NULL where `from` lacks it */
    uint16_t *sources;        /* and its index in `from` */
    sdb_renumbering *numbers; /* of an enum */
    size_t number_count;
    /* Of the direction from stored to wanted: for messages, and the planner's next. */
    const char *owner;
    const sdb_field *stored, *wanted;
    sdb_conversion *next;
};

#endif
