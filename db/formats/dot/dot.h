/* A drawing of the scene for Graphviz. */
#ifndef SDB_DOT_H
#define SDB_DOT_H

#include "db/formats/export.h"

scn_status sdb_dot_export(sdb_exporter *exporter);

#endif
