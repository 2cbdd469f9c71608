/* The nodes of glTF 2.0, in and out. */
#ifndef SDB_GLTF_H
#define SDB_GLTF_H

#include "db/formats/export.h"
#include "db/formats/import/builder.h"

scn_status sdb_gltf_import(sdb_builder *builder);
scn_status sdb_gltf_export(sdb_exporter *exporter);

/* In a GLB, narrows the input to the JSON chunk. Leaves any other file as it is. */
scn_status sdb_glb_select_json(sdb_input *input);

#endif
