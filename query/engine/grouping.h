/* `group by`, aggregates and `having`. */
#ifndef SDB_GROUPING_H
#define SDB_GROUPING_H

#include "query/engine/sorter.h"
#include "query/engine/stream.h"

/* Reads the stream to its end, and gives the sorter a row for each group: the keys of `order by`,
 * the keys of `group by`, then the columns. */
void sdb_group_rows(sdb_exec *exec, const sdb_find *find, sdb_stream *stream, sdb_sorter *sorter);

#endif
