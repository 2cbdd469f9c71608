/* What the values in Godot's text mean. */
#ifndef SDB_GODOT_VALUES_H
#define SDB_GODOT_VALUES_H

#include "db/formats/godot/godot.h"
#include "db/formats/godot/lexer.h"

/* Appends what a string holds, or any other token as it is. */
void sdb_godot_append_text(sdb_buffer *out, sdb_godot_token token);

bool sdb_godot_read_real(sdb_godot_token token, double *out_real);

/* An [ext_resource] section. */
typedef struct sdb_godot_external {
    const char *path, *uid;
    sdb_asset *asset; /* in a full import */
} sdb_godot_external;

/* A [sub_resource], and the first property that refers to it. */
typedef struct sdb_godot_internal {
    sdb_asset_part part;
    uint64_t use;                          /* a hash of that property and its node; 0 for none */
    const struct sdb_godot_internal *user; /* if it is a property of another */
} sdb_godot_internal;

typedef struct sdb_godot_values {
    sdb_project *project;
    sdb_asset *file;   /* NULL for text that refers to nothing */
    sdb_map externals; /* an id as a name, plus one -> its sdb_godot_external */
    sdb_map internals; /* the same for sdb_godot_internal */
    uint64_t use;      /* these two describe the property that is being read */
    const sdb_godot_internal *user;
    bool lacks_escapes; /* the whole text is known to */
    sdb_buffer scratch;
} sdb_godot_values;

/* The same text as sdb_godot_append_text gives, with no NUL after it. It is in the token, or if it
 * has escapes in `scratch`. */
scn_slice sdb_godot_text(sdb_godot_values *values, sdb_godot_token token);

/* Reads a value whose brackets match, and moves `*next` past it. What it does not know, it keeps as
 * text. A node path is a text that `holds_path`. */
sdb_datum sdb_godot_read_datum(sdb_godot_values *values, const char **next);

/* By its id as a name. NULL when out of memory. */
sdb_godot_internal *sdb_godot_internal_of(sdb_godot_values *values, uint32_t id);

#endif
