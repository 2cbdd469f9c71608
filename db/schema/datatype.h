/* The one description of a field's type: what it is made of, how large it is in the file and in a C
 * struct, and how it is spelled. stored.h walks values by it.
 *
 * Structs and enums are named and may refer to each other in circles. So a walk over types goes
 * through a set's list, and only a walk over a value recurses. */
#ifndef SDB_DATATYPE_H
#define SDB_DATATYPE_H

#include "scenedb/types.h"
#include "storage/support/arena.h"
#include "storage/support/buffer.h"

typedef struct sdb_datatype sdb_datatype;

/* A field of a component or a struct. An enumerator is one too, with only names and a number. */
typedef struct sdb_field {
    const char *name;
    const char *const *former_names; /* ends with NULL */
    const sdb_datatype *datatype;
    scn_type type;     /* of the elements of an array or list; else the datatype's own */
    uint32_t count;    /* as in scn_field */
    uint32_t offset;   /* in the row or the plain struct; it may be unaligned */
    uint32_t size;     /* there; 0 for a field that is not plain */
    uint64_t column;   /* the blob column of a component's field that is not plain; else 0 */
    sdb_bytes initial; /* the default, as stored; NULL data until it has been worked out */
    size_t c_offset;   /* in the program's struct */
    int32_t number;    /* of an enumerator */
    /* While the schema changes: the stored field that this replaces, and the program's for it. */
    const struct sdb_field *previous, *wanted;
} sdb_field;

/* What a value may hold, at any depth. */
enum {
    SDB_HOLDS_REFERENCE = 1,
    SDB_HOLDS_RESTRICTED = 2, /* a bool, an enum or a char array: not all bytes are values */
    SDB_HOLDS_SIZED = 4,      /* something that is not plain */
    SDB_HOLDS_MAP = 8,
    SDB_HOLDS_NAMED = 16,
    SDB_HOLDS_CHANGED = 32 /* a named type that the running change to the schema alters */
};

struct sdb_datatype {
    scn_type kind;
    uint32_t count;              /* of an array, a vector or a char array; SCN_LIST for a list */
    const sdb_datatype *element; /* of those but a char array, of a map and of an optional */
    const sdb_datatype *key;

    /* A struct or an enum. */
    const char *name;
    const char *const *former_names; /* ends with NULL */
    sdb_field *fields;
    size_t field_count;
    size_t index;                 /* among its set's named types */
    const sdb_datatype *previous; /* as in sdb_field */

    /* sdb_type_set_finish works these out. */
    uint32_t size;       /* stored; 0 unless it is plain */
    uint32_t least_size; /* stored inside another value */
    uint32_t alignment;  /* in a row */
    int depth;           /* levels that every value has */
    unsigned holds;
    size_t c_size, c_alignment; /* given for a program's struct, unless they are 0 */
    bool c_signed;              /* an enum with a negative value */
    bool verbatim;              /* the C form is the stored form */
    enum { SDB_UNMEASURED, SDB_MEASURING, SDB_MEASURED } state;
    sdb_datatype *older; /* in its set */
};

/* Types that are made together. A zeroed struct with an arena is empty. */
typedef struct sdb_type_set {
    sdb_arena *arena;
    sdb_datatype *newest;
    sdb_datatype **named;
    size_t count, capacity;
} sdb_type_set;

/* Indexed by the types up to SCN_ENTITY. */
extern const sdb_datatype sdb_simple_types[SCN_ENTITY + 1];
extern const sdb_datatype sdb_any_type;

static inline bool sdb_is_simple(scn_type type) { return type >= SCN_BOOL && type <= SCN_ENTITY; }
static inline bool sdb_is_integer(scn_type type) { return type >= SCN_I8 && type <= SCN_U64; }
static inline bool sdb_is_unsigned(scn_type type) { return type >= SCN_U8 && type <= SCN_U64; }
static inline bool sdb_is_float(scn_type type) { return type == SCN_F32 || type == SCN_F64; }
static inline bool sdb_is_vector(scn_type type) { return type >= SCN_VEC2 && type <= SCN_MAT4; }
static inline bool sdb_is_sized(scn_type type) { return type == SCN_STRING || type == SCN_BYTES; }
static inline bool sdb_is_text(scn_type type) { return type == SCN_STRING || type == SCN_CHARS; }
static inline bool sdb_is_list(const sdb_datatype *type) { return type->count == SCN_LIST; }

/* scn_type_size, and how many floats a vector or matrix has. Both are 0 for any other type. */
size_t sdb_type_size(scn_type type);
size_t sdb_type_floats(scn_type type);

static inline size_t sdb_align(size_t offset, size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

/* An array, list, map, optional or char array from `parts`. SCN_INVALID if there is no such type.
 */
scn_status sdb_type_set_add(sdb_type_set *set, sdb_datatype parts, const sdb_datatype **out_type,
                            scn_error *error);

/* A struct or an enum with no fields yet. The names are not copied. */
scn_status sdb_type_set_add_named(sdb_type_set *set, scn_type kind, const char *name,
                                  const char *const *former_names, sdb_datatype **out_type,
                                  scn_error *error);

/* By present or former name; NULL if there is none. */
sdb_datatype *sdb_type_set_find(const sdb_type_set *set, const char *name);

/* Measures the types that are new. Refuses a struct that contains itself, and what is too large. */
scn_status sdb_type_set_finish(sdb_type_set *set, scn_error *error);

void sdb_field_set_datatype(sdb_field *field, const sdb_datatype *type);

/* Gives the fields their places in a C struct whose `*size` is 0, or else checks those that they
 * have. Raises `*alignment` to theirs if it is 0. */
scn_status sdb_fields_place(const char *owner, sdb_field *fields, size_t count, size_t *size,
                            size_t *alignment, scn_error *error);

bool sdb_names_contain(const char *const *names, const char *name);

/* By present or former name; NULL if there is none. */
const sdb_field *sdb_fields_find(const sdb_field *fields, size_t count, const char *name,
                                 size_t name_size);

/* The same, failing with SCN_NOT_FOUND and a message that offers the nearest name. */
scn_status sdb_fields_require(const char *owner, const sdb_field *fields, size_t count,
                              const char *name, size_t name_size, const sdb_field **out_field,
                              scn_error *error);

/* Refuses names that differ at most in letter case. */
scn_status sdb_fields_check_names(const char *owner, const sdb_field *fields, size_t count,
                                  scn_error *error);

/* NULL if no enumerator has that number. */
const sdb_field *sdb_enumerator_of(const sdb_datatype *type, int64_t number);

/* ---- Spelling ---- */

void sdb_datatype_spell(const sdb_datatype *type, sdb_buffer *out);

/* The same in an arena; NULL when out of memory. */
const char *sdb_datatype_spelled(const sdb_datatype *type, sdb_arena *arena);

/* The same for a message, cut to fit. */
typedef struct sdb_type_text {
    char text[128];
} sdb_type_text;

sdb_type_text sdb_datatype_text(const sdb_datatype *type);

typedef struct sdb_type_resolver {
    scn_status (*find)(void *context, const char *name, const sdb_datatype **out_type);
    void *context;
} sdb_type_resolver;

/* Reads a spelling, adding to the set what it is made of. */
scn_status sdb_datatype_parse(sdb_type_set *set, const char *text, sdb_type_resolver resolver,
                              const sdb_datatype **out_type, scn_error *error);

#endif
