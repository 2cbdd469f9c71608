/* What db/diff needs of db/formats/import/detect.h, which it should include instead. */
#ifndef SDB_IMPORT_H
#define SDB_IMPORT_H

#include "db/core/txn.h"
#include "db/formats/unicode.h"
#include "scenedb/formats.h"
#include "storage/platform/platform.h"

#include <string.h>

scn_status sdb_path_is_database(scn_txn *txn, const char *path, bool *out_is_database);

#endif
