/* `group by`, aggregates and `having`. */
#ifndef SDB_GROUPING_H
#define SDB_GROUPING_H

#include "query/engine/plan.h"
#include "query/engine/sorter.h"

/* Runs the plan, and gives the sorter a row for each group: the keys of `order by`,
 * the keys of `group by`, then the columns. */
void sdb_group_rows(sdb_exec *exec, const sdb_find *find, sdb_plan *plan, sdb_sorter *sorter);

#endif
