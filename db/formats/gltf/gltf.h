/* The nodes of glTF 2.0, in and out. */
#ifndef SDB_GLTF_H
#define SDB_GLTF_H

#include "db/formats/export.h"
#include "db/formats/project/project.h"

/* Parses the builder's input. The other two then make its entities, or its objects. */
scn_status sdb_gltf_load(sdb_project *project, sdb_asset *asset);
scn_status sdb_gltf_import(sdb_project *project, sdb_asset *asset);
scn_status sdb_gltf_make_objects(sdb_project *project, sdb_asset *asset);

scn_status sdb_gltf_export(sdb_exporter *exporter);

/* In a GLB, narrows the input to the JSON chunk. Leaves any other file as it is. */
scn_status sdb_glb_select_json(sdb_input *input);

#endif
