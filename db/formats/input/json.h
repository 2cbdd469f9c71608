/* Streams JSON through yajl, and hands over the parts that the caller asks for as small trees. */
#ifndef SDB_JSON_H
#define SDB_JSON_H

#include "db/formats/input/input.h"
#include "db/formats/input/json_tree.h"

typedef enum sdb_json_choice {
    SDB_JSON_SKIP,
    SDB_JSON_ENTER, /* choose again for each member; a scalar is skipped */
    SDB_JSON_TAKE
} sdb_json_choice;

typedef struct sdb_json_visitor {
    /* NULL takes every value of a file that has several. `key` is "" outside an object. */
    sdb_json_choice (*choose)(void *context, size_t depth, const char *key, sdb_json_kind kind);
    /* The value lasts until this returns. A refusal gets the path and the line before its message.
     */
    scn_status (*take)(void *context, const sdb_json *value);
    void *context;
    /* Unless this is NULL, NaN and Infinity are read as null. Looking for them would slow every
     * file, so when the first is met, this is told its line and the reading starts again. */
    void (*restart)(void *context, uint64_t line);
} sdb_json_visitor;

scn_status sdb_json_read(sdb_input *input, sdb_json_visitor visitor);

/* Reads one value from memory into an empty tree. */
scn_status sdb_json_parse(sdb_bytes text, sdb_json_tree *tree, scn_error *error);

#endif
