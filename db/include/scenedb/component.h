/* Components: typed fields, as whole C structs or one field at a time by name. The rules in base.h
 * apply throughout. A component or field may also be named by one of its former names. An unknown
 * one gives SCN_NOT_FOUND, a value of the wrong sort SCN_WRONG_TYPE, and one that does not fit
 * SCN_OUT_OF_RANGE. */
#ifndef SCENEDB_COMPONENT_H
#define SCENEDB_COMPONENT_H

#include "scenedb/value.h"

SCN_BEGIN_DECLS

#define SCN_MAX_FIELDS 256
#define SCN_MAX_VALUE_SIZE ((size_t)64 << 20) /* one string, bytes or list value */
#define SCN_MAX_PLAIN_SIZE ((size_t)1 << 20)  /* a component's fields of fixed size, together */

/** The comments give the member's type in a C struct. */
typedef enum scn_type {
    SCN_BOOL = 1, /* bool */
    SCN_I8 = 2,
    SCN_I16 = 3,
    SCN_I32 = 4,
    SCN_I64 = 5,
    SCN_U8 = 6,
    SCN_U16 = 7,
    SCN_U32 = 8,
    SCN_U64 = 9,
    SCN_F32 = 10,
    SCN_F64 = 11,
    SCN_VEC2 = 12,   /* 2 floats */
    SCN_VEC3 = 13,   /* 3 floats */
    SCN_VEC4 = 14,   /* 4 floats */
    SCN_QUAT = 15,   /* 4 floats: x, y, z, w */
    SCN_MAT4 = 16,   /* 16 floats, column-major */
    SCN_STRING = 17, /* scn_slice of UTF-8 */
    SCN_BYTES = 18,  /* scn_slice */
    SCN_ENTITY = 19, /* scn_id: SCN_NO_ID, or an id that the file has handed out */
    /* These only describe what is stored. A program spells them: see scenedb/types.h. */
    SCN_ARRAY = 32, /* an array or a list */
    SCN_MAP = 33,
    SCN_OPTIONAL = 34,
    SCN_STRUCT = 35,
    SCN_ENUM = 36,
    SCN_CHARS = 37,
    SCN_ANY = 38
} scn_type;

/** A string or bytes (`count` bytes), or a list (`count` elements of the field's type). */
typedef struct scn_slice {
    const void *data;
    size_t count;
} scn_slice;

/** As a field's count: a list of any length, an scn_slice in the struct. */
#define SCN_LIST UINT32_MAX

typedef struct scn_field {
    const char *name;
    scn_type type;
    uint32_t count;                  /* 0 for one value, n for an array of n, or SCN_LIST */
    size_t offset;                   /* in the struct */
    const char *const *former_names; /* ends with NULL; may be NULL */
} scn_field;

/** Describes a member that holds one value and has the field's name. */
#define SCN_FIELD(struct_type, member, type)                                                       \
    { #member, (type), 0, offsetof(struct_type, member), NULL }

typedef struct scn_layout_desc {
    size_t struct_size;
    const char *name; /* of the component */
    size_t size;      /* of the C struct */
    const scn_field *fields;
    size_t field_count;
    const void *defaults;            /* a struct; NULL for zeros and identity rotations */
    const char *const *former_names; /* ends with NULL; may be NULL */
    /* More fields, of any type, after those above: see scenedb/types.h. With members alone, a
     * `size` of 0 means that they lie in order as a C compiler places them, whatever their offsets
     * say. */
    const struct scn_member *members;
    size_t member_count;
    const struct scn_types *types; /* the structs and enums that they name; may be NULL */
} scn_layout_desc;

/** How a program's struct maps to a component. It belongs to no database and never changes. Its
 *  fields are matched to the stored ones by name, so it may cover only some of them. */
typedef struct scn_layout scn_layout;

/** Copies the description. End with scn_layout_destroy at any time: whatever was given the layout
 *  keeps it for as long as it needs to. Fails with SCN_INVALID, SCN_LIMIT, or SCN_EXISTS for names
 *  that collide. */
SCN_API scn_status scn_layout_create(const scn_layout_desc *desc, scn_layout **out_layout,
                                     scn_error *error);
SCN_API void scn_layout_destroy(scn_layout *layout);

/** Stores the component type, or brings the stored one up to the layout: adds, renames and widens
 *  fields and takes the layout's defaults. It never drops or narrows a field. Writing through a
 *  layout does the same but for the defaults of existing fields, so this call is optional. */
SCN_API scn_status scn_component_define(scn_txn *txn, const scn_layout *layout);

/** Reads `count` structs; strings and lists in them are borrowed. Fields that the file lacks take
 *  the layout's defaults. An entity without the component gives SCN_NOT_FOUND, unless `out_found`
 *  is given: it then gets false there and the defaults as its struct. */
SCN_API scn_status scn_component_get(scn_txn *txn, const scn_layout *layout, const scn_id *entities,
                                     size_t count, void *out_structs, bool *out_found);

/** Adds or overwrites the component on `count` entities. Fields outside the layout are kept. */
SCN_API scn_status scn_component_set(scn_txn *txn, const scn_layout *layout, const scn_id *entities,
                                     size_t count, const void *structs);

typedef struct scn_component_value {
    const scn_layout *layout;
    const void *value; /* a struct; NULL for the layout's defaults */
} scn_component_value;

/** Adds several components to one entity, skipping those that it has. `out_skipped`, which may be
 *  NULL, gets a flag for each. */
SCN_API scn_status scn_component_add(scn_txn *txn, scn_id entity,
                                     const scn_component_value *components, size_t count,
                                     bool *out_skipped);

/** SCN_NOT_FOUND if the entity lacks it. */
SCN_API scn_status scn_component_remove(scn_txn *txn, scn_id entity, const char *component);

/** False also for a component that the file does not know. */
SCN_API scn_status scn_component_has(scn_txn *txn, scn_id entity, const char *component,
                                     bool *out_has);

/** Lists the borrowed names of the entity's components, in the order their types were defined. */
SCN_API scn_status scn_component_list(scn_txn *txn, scn_id entity, const char **out_names,
                                      size_t capacity, size_t *out_count);

/* ---- Fields by name ---- */

/** Borrows the value. SCN_NOT_FOUND if the entity lacks the component. */
SCN_API scn_status scn_field_get(scn_txn *txn, scn_id entity, const char *component,
                                 const char *field, scn_value *out_value);

/** Sets `count` fields, first adding the component with its defaults if the entity lacks it. */
SCN_API scn_status scn_field_set(scn_txn *txn, scn_id entity, const char *component,
                                 const scn_named_value *fields, size_t count);

/* ---- The stored schema ---- */

/** The type as the language spells it, such as "vec3"; NULL if there is none. Static text. */
SCN_API const char *scn_type_name(scn_type type);

/** The bytes that one value takes in a C struct, for the types up to SCN_ENTITY; else 0. */
SCN_API size_t scn_type_size(scn_type type);

/** scn_schema_describe tells more about a field whose type is past SCN_ENTITY. */
typedef struct scn_field_info {
    const char *name;
    scn_type type;
    uint32_t count;                  /* as in scn_field */
    scn_value default_value;         /* as an input, null means zero or the identity rotation */
    const char *const *former_names; /* ends with NULL; as an input it may be NULL */
} scn_field_info;

typedef struct scn_component_info {
    const char *name;
    const scn_field_info *fields;
    size_t field_count;
    const char *const *former_names; /* ends with NULL; as an input it may be NULL */
} scn_component_info;

/** Lists the borrowed names of all component types in the order they were defined. */
SCN_API scn_status scn_schema_list(scn_txn *txn, const char **out_names, size_t capacity,
                                   size_t *out_count);

/** Borrows the description of a stored type. */
SCN_API scn_status scn_schema_get(scn_txn *txn, const char *component,
                                  scn_component_info *out_info);

/** How many entities, in the scene or on the shelf, have the component. */
SCN_API scn_status scn_schema_count(scn_txn *txn, const char *component, uint64_t *out_count);

/** scn_component_define for a caller that has no struct. Names that differ only in letter case,
 *  and fields whose SQL columns would collide, give SCN_EXISTS. The built-in types cannot change.
 */
SCN_API scn_status scn_schema_define(scn_txn *txn, const scn_component_info *info);

/** The file remembers the old name. SCN_EXISTS if the new one is taken. */
SCN_API scn_status scn_schema_rename_field(scn_txn *txn, const char *component, const char *field,
                                           const char *new_name);

/** Deletes the field and its values. */
SCN_API scn_status scn_schema_drop_field(scn_txn *txn, const char *component, const char *field);

/** The file remembers the old name. SCN_EXISTS if the new one is taken. */
SCN_API scn_status scn_schema_rename(scn_txn *txn, const char *component, const char *new_name);

/** Removes the component from every entity, and forgets its fields and names. */
SCN_API scn_status scn_schema_drop(scn_txn *txn, const char *component);

/** Keeps an index of a field's numbers, strings, enums or entities, which queries use where it
 * pays. `path` leads into the field as for scn_field_get_at, and a null step stands for each
 * element. With NULL for both `component` and `field` it indexes the entities' names. Making one
 * that exists changes nothing. The statement `index` lists them. */
SCN_API scn_status scn_index_create(scn_txn *txn, const char *component, const char *field,
                                    const scn_value *path, size_t depth);

/** SCN_NOT_FOUND if there is no such index. One also goes when its field does. */
SCN_API scn_status scn_index_drop(scn_txn *txn, const char *component, const char *field,
                                  const scn_value *path, size_t depth);

SCN_END_DECLS
#endif
