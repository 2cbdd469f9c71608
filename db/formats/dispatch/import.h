#ifndef SDB_DISPATCH_IMPORT_H
#define SDB_DISPATCH_IMPORT_H

#include "db/formats/import/builder.h"

/* Imports an open input into its transaction, all or nothing. The options are checked and have
 * their defaults. */
scn_status sdb_import(sdb_input *input, const scn_import_options *options,
                      scn_import_report *out_report);

/* Of a glTF, Godot or Unity file, or of a folder. */
scn_status sdb_import_sources(sdb_builder *builder, scn_format format);

#endif
