/* Short ways to write nested types and values. */
#ifndef NESTED_H
#define NESTED_H

#include "tests/model/stage.h"

#define NONE ((scn_value){SCN_KIND_NULL})
#define ALL(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define VALUES(...) ALL(scn_value, __VA_ARGS__)
#define MEMBERS(...) ALL(scn_member, __VA_ARGS__)
#define FORMERLY(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SLICE(literal)                                                                             \
    { (literal), sizeof(literal) - 1 }

/* A type whose members lie in order, for a program that has no struct for it. */
#define STRUCT(name, ...) ((scn_struct_desc){(name), 0, MEMBERS(__VA_ARGS__)})
#define ENUM(name, ...) ((scn_enum_desc){(name), 0, ALL(scn_enumerator, __VA_ARGS__)})

/* Reads numbers, "strings" without escapes, @ids, null, true, false, [lists] and { maps }, whose
 * keys may be bare words. It lasts until the program ends. */
scn_value parsed(const char *text);

/* Paths are lists, such as "[1, \"count\"]". */
const char *part_of(scn_id id, const char *component, const char *field, const char *path);
scn_status put_part(scn_id id, const char *component, const char *field, const char *path,
                    const char *value);
scn_status remove_part(scn_id id, const char *component, const char *field, const char *path);

/* It lasts until the stage is struck. */
const scn_layout *nested_layout(scn_struct_desc component, const scn_types *types);

/* Through the layout's struct, with the component as a literal. */
scn_status write_as(const scn_layout *layout, scn_id id, const char *value);
const char *read_as(const scn_layout *layout, scn_id id);

uint64_t format_version(void);

#endif
