/* The nodes of glTF 2.0, in and out. */
#ifndef SDB_GLTF_H
#define SDB_GLTF_H

#include "db/formats/export.h"
#include "db/formats/import/builder.h"

scn_status sdb_gltf_import(sdb_builder *builder);
scn_status sdb_gltf_export(sdb_exporter *exporter);

#endif
