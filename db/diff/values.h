/* Comparing an old value with a new one, whose types may differ. Arrays of two are by side. */
#ifndef SDB_DIFF_VALUES_H
#define SDB_DIFF_VALUES_H

#include "db/diff/differ.h"
#include "db/schema/datatype.h"

/* The one of `others` that is the same field or enumerator, or NULL. It may have been renamed on
 * either side, which remembers the former names. */
const sdb_field *sdb_counterpart(const sdb_field *field, const sdb_field *others, size_t count);

/* For values that have no declared type. */
bool sdb_values_are_same(sdb_differ *self, const scn_value values[2]);

/* Reports each changed part of a field. On a side that lacks it, it is NULL and its value null. */
void sdb_compare_field(sdb_differ *self, const char *component, const sdb_field *const fields[2],
                       const scn_value values[2]);

#endif
