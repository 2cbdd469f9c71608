/* Importing a database or a packed save. */
#ifndef SDB_IMPORT_SAVE_H
#define SDB_IMPORT_SAVE_H

#include "db/formats/import/builder.h"

scn_status sdb_save_import(sdb_builder *builder);

#endif
