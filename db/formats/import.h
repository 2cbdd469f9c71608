/* Telling formats apart, and the importer of each. */
#ifndef SDB_IMPORT_H
#define SDB_IMPORT_H

#include "db/formats/builder.h"
#include "scenedb/formats.h"

/* True if the file starts as a scene database does. */
scn_status sdb_path_is_database(scn_txn *txn, const char *path, bool *out_is_database);

/* SCN_BAD_INPUT, saying what the file is instead, unless it can be imported. */
scn_status sdb_input_format(sdb_input *input, scn_format *out_format);

scn_status sdb_dump_import(sdb_builder *builder);
scn_status sdb_gltf_import(sdb_builder *builder);
scn_status sdb_godot_import(sdb_builder *builder);
scn_status sdb_unity_import(sdb_builder *builder);

#endif
