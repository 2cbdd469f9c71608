/* Fields that nest: structs, enums, maps, optional values, lists of lists and `any`. The rules in
 * base.h and component.h apply throughout.
 *
 * A type is spelled as in the language, and each suffix applies to all that stands before it: the C
 * array `float m[2][3]` is "f32[3][2]". A name that is not a plain word goes in backticks.
 *
 *   Spelling    In a C struct                                      As an scn_value
 *   Item        the program's struct                               a struct
 *   Stage       the program's enum                                 the enumerator's name
 *   T[]         an scn_slice of T                                  a list
 *   T[n]        n of T                                             a list
 *   map<K, V>   an scn_slice of struct { K key; V value; }         a map
 *   T?          a pointer to T, or NULL                            the value, or null
 *   char[n]     n chars: at most n - 1 bytes of UTF-8, then a NUL  a string
 *   any         an scn_value                                       itself
 *
 * A map's keys are text, integers, enumerators or entities. They may be given in any order, and are
 * read in rising order. A char array that is not terminated loses its last byte, and one that ends
 * in part of a character loses that part. */
#ifndef SCENEDB_TYPES_H
#define SCENEDB_TYPES_H

#include "scenedb/component.h"

SCN_BEGIN_DECLS

#define SCN_MAX_VALUE_DEPTH 100  /* structs, lists, arrays, maps and T? inside each other */
#define SCN_MAX_NAMED_TYPES 4096 /* structs and enums in a file */
#define SCN_MAX_ENUMERATORS 4096 /* in one enum */

/* ---- Describing a program's types ---- */

/** A field of a component or a struct. */
typedef struct scn_member {
    const char *name;
    const char *type;                /* such as "map<string, Quest>" */
    size_t offset;                   /* in the C struct */
    const char *const *former_names; /* ends with NULL; may be NULL */
    const scn_value *default_value;  /* may be NULL; it goes before the struct's `defaults` */
} scn_member;

/** Describes a member that has the field's name. */
#define SCN_MEMBER(struct_type, member, type)                                                      \
    { #member, (type), offsetof(struct_type, member), NULL, NULL }

typedef struct scn_struct_desc {
    const char *name;
    size_t size; /* of the C struct; 0 if the members lie in order as a C compiler places them */
    const scn_member *members;
    size_t member_count;
    const void *defaults;            /* a struct; may be NULL */
    const char *const *former_names; /* ends with NULL; may be NULL */
    size_t alignment;                /* up to 16; 0 for that of the strictest member */
} scn_struct_desc;

typedef struct scn_enumerator {
    const char *name;
    int32_t value;                   /* in the program; the file goes by the name */
    const char *const *former_names; /* ends with NULL; may be NULL */
} scn_enumerator;

/** The first enumerator is the default. One that the file has and the program lacks reads as a
 *  value that the program does not use, counting up from `enumerator_count`. Writing that value to
 *  the same file stores that enumerator again. Any other value gives SCN_OUT_OF_RANGE. */
typedef struct scn_enum_desc {
    const char *name;
    size_t size; /* of the C enum: 1, 2, 4 or 8; 0 for 4 */
    const scn_enumerator *enumerators;
    size_t enumerator_count;
    const char *const *former_names; /* ends with NULL; may be NULL */
} scn_enum_desc;

/** They may name each other, and themselves, in any order. All of a program's layouts can share one
 *  of these: each takes only the types that it uses. */
typedef struct scn_types {
    const scn_struct_desc *structs;
    size_t struct_count;
    const scn_enum_desc *enums;
    size_t enum_count;
} scn_types;

/** Borrows the layout's component as a struct, with its size, offsets and defaults filled in. */
SCN_API const scn_struct_desc *scn_layout_describe(const scn_layout *layout);

/* ---- Whole components, for bindings ---- */

/** Where a result goes. `allocate` gives memory aligned for any type, or NULL. */
typedef struct scn_memory {
    void *(*allocate)(void *context, size_t size);
    void *context;
} scn_memory;

/** Between a layout's struct and a value of the kind SCN_KIND_STRUCT. Fields that a value omits
 * take their defaults. An enumerator that the layout lacks is an integer. The result points only
 * into `memory` and the layout. */
SCN_API scn_status scn_layout_to_value(const scn_layout *layout, const void *from_struct,
                                       const scn_memory *memory, scn_value *out_value,
                                       scn_error *error);
SCN_API scn_status scn_layout_from_value(const scn_layout *layout, const scn_value *value,
                                         const scn_memory *memory, void *out_struct,
                                         scn_error *error);

/** scn_component_get and scn_component_set with bytes in place of structs, for a binding that reads
 *  and writes its objects itself. The bytes are each entity's fields in the layout's order and
 *  types, as "Values" in docs/format.md stores a struct, with the program's values for enumerators.
 *  Those that are read are borrowed. Malformed ones give SCN_INVALID. */
SCN_API scn_status scn_component_get_encoded(scn_txn *txn, const scn_layout *layout,
                                             const scn_id *entities, size_t count,
                                             scn_slice *out_encoded, bool *out_found);
SCN_API scn_status scn_component_set_encoded(scn_txn *txn, const scn_layout *layout,
                                             const scn_id *entities, size_t count,
                                             const void *encoded, size_t size);

/* ---- Parts of a field ---- */

/** A path is `depth` steps: a string for a struct's field, an integer for an index, or a map's key.
 *  A field that the struct lacks gives SCN_NOT_FOUND, and a step of the wrong sort SCN_WRONG_TYPE.
 *  A key or index that is missing, or anything inside a null, reads as null. */
SCN_API scn_status scn_field_get_at(scn_txn *txn, scn_id entity, const char *component,
                                    const char *field, const scn_value *path, size_t depth,
                                    scn_value *out_value);

/** Adds what is missing on the way, with its defaults: the component, a key, a value in place of a
 *  null, or an element just past a list's end. An index beyond that gives SCN_OUT_OF_RANGE. */
SCN_API scn_status scn_field_set_at(scn_txn *txn, scn_id entity, const char *component,
                                    const char *field, const scn_value *path, size_t depth,
                                    const scn_value *value);

/** Removes a list's element or a map's key. SCN_NOT_FOUND if there is none. */
SCN_API scn_status scn_field_remove_at(scn_txn *txn, scn_id entity, const char *component,
                                       const char *field, const scn_value *path, size_t depth);

typedef struct scn_referrer {
    scn_id entity;
    const char *component;
    const char *field;
} scn_referrer;

/** Lists the fields that refer to the entity, at any depth and in either forest, by component, then
 *  field, then id. The names are borrowed. It reads every field that can hold a reference. */
SCN_API scn_status scn_entity_referrers(scn_txn *txn, scn_id entity, scn_referrer *out_referrers,
                                        size_t capacity, size_t *out_count);

/* ---- The stored schema ---- */

/** Stores structs and enums, or adds to the stored ones, as scn_schema_define does for a component.
 *  Then it does the same for `component`. Either may be NULL. Their members may also name types
 *  that the file has. Every stored value is brought up to date. All or nothing. */
SCN_API scn_status scn_schema_declare(scn_txn *txn, const scn_types *types,
                                      const scn_struct_desc *component);

/** Borrow a component's description, and those of all structs and enums in the order they were
 *  defined. Every member has a `default_value`. An enumerator's value is its stored number. */
SCN_API scn_status scn_schema_describe(scn_txn *txn, const char *component,
                                       scn_struct_desc *out_component);
SCN_API scn_status scn_schema_types(scn_txn *txn, scn_types *out_types);

/** The outermost level of a type. What does not apply is 0 or NULL. */
typedef struct scn_type_info {
    scn_type type;
    uint32_t count;      /* of an array, a vector or a char array; SCN_LIST for a list */
    const char *name;    /* of a struct or enum */
    const char *key;     /* of a map, spelled */
    const char *element; /* of an array, list, vector, map or T?, spelled */
} scn_type_info;

/** Takes a spelling apart. The text is borrowed. */
SCN_API scn_status scn_schema_type_info(scn_txn *txn, const char *type, scn_type_info *out_info);

/** Renames a struct's field or an enum's enumerator. The file remembers the old name. */
SCN_API scn_status scn_schema_rename_member(scn_txn *txn, const char *type, const char *member,
                                            const char *new_name);

/** Deletes a struct's field and its values. An enumerator cannot be dropped. */
SCN_API scn_status scn_schema_drop_member(scn_txn *txn, const char *type, const char *member);

SCN_END_DECLS
#endif
