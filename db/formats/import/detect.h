/* Telling a file's format from its content. */
#ifndef SDB_DETECT_H
#define SDB_DETECT_H

#include "db/formats/input/input.h"
#include "scenedb/formats.h"

/* SCN_BAD_INPUT, saying what the file is instead, unless it can be imported. Even then `out_format`
 * may name a format: the one that the file would have, once it is repaired. */
scn_status sdb_input_format(sdb_input *input, scn_format *out_format);

#endif
