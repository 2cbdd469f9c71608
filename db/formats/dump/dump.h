/* The text dump, which docs/formats.md specifies. */
#ifndef SDB_DUMP_H
#define SDB_DUMP_H

#include "db/formats/export.h"
#include "db/formats/import/merge.h"
#include "db/formats/input/json_tree.h"
#include "db/schema/codec.h"

/* A dump is of the first version unless it holds a nested type or an index. */
enum { SDB_FIRST_DUMP_VERSION = 1, SDB_NESTED_DUMP_VERSION = 2 };

scn_status sdb_dump_import(sdb_builder *builder);
scn_status sdb_dump_export(sdb_exporter *exporter);

/* ---- What the files of the importer share ---- */

typedef struct sdb_dump_reader {
    sdb_builder *builder;
    sdb_merge merge;
    bool has_begun, has_ended;
    sdb_map types;  /* name hash -> sdb_rows */
    sdb_idset seen; /* the dump's ids of the entities so far */
    sdb_idset seen_tag_keys;
    sdb_ids members;
    /* A member's `default_value` here is its JSON. */
    SDB_ARRAY(scn_struct_desc) structs;
    SDB_ARRAY(scn_enum_desc) enums;
    size_t declared; /* how many of those the file has been given */
} sdb_dump_reader;

#define sdb_dump_refuse(reader, ...)                                                               \
    sdb_txn_fail((reader)->builder->txn, SCN_BAD_INPUT, __VA_ARGS__)

/* Passes a status on, as SCN_BAD_INPUT if it says that something is invalid. */
scn_status sdb_dump_blame(sdb_dump_reader *reader, scn_status status);

/* Reads one of the dump's ids, and gives the id that it has here. */
scn_status sdb_dump_read_id(sdb_dump_reader *reader, const sdb_json *item, uint64_t *out_dumped,
                            scn_id *out_id);

/* Appends the stored form of a value of that type, which is yet to be normalised. */
scn_status sdb_dump_read_typed(sdb_dump_reader *reader, const sdb_datatype *type,
                               const sdb_json *item, sdb_buffer *out);

/* Reads one of a layout's fields into its struct. What it points to is the builder's. */
scn_status sdb_dump_read_field(sdb_dump_reader *reader, const sdb_rows *rows,
                               const sdb_field *field, const sdb_json *item, void *out_struct);

/* Reads a value that tells its own kind. */
scn_status sdb_dump_read_value(sdb_dump_reader *reader, const sdb_json *item, scn_value *out_value);

/* The text of a string that passes sdb_builder_check and is not empty. */
scn_status sdb_dump_read_name(sdb_dump_reader *reader, const sdb_json *item, const char *what,
                              const char **out_name);

/* Refuses a member of `object` that is not in `keys`, which ends with NULL, and stores each of the
 * others at its key's position in `out_members`. An absent or null one is NULL. */
scn_status sdb_dump_read_members(sdb_dump_reader *reader, const sdb_json *object,
                                 const char *const *keys, const sdb_json **out_members);

/* Read a line that defines a struct or an enum. They may name each other, so they are stored
 * together when a line of another kind comes. */
scn_status sdb_dump_read_struct(sdb_dump_reader *reader, const sdb_json *line);
scn_status sdb_dump_read_enum(sdb_dump_reader *reader, const sdb_json *line);
scn_status sdb_dump_declare_types(sdb_dump_reader *reader);

/* The reader of defaults for a merge, whose context is the dump's reader. */
scn_status sdb_dump_read_default(void *reader, const sdb_codec *codec, const void *item,
                                 sdb_buffer *out);

/* Reads a line that defines a component type. */
scn_status sdb_dump_read_schema(sdb_dump_reader *reader, const sdb_json *line);
scn_status sdb_dump_add_type(sdb_dump_reader *reader, sdb_rows *rows);

/* NULL if the dump has not defined it. */
sdb_rows *sdb_dump_find_type(const sdb_dump_reader *reader, const char *name, size_t size);

#endif
