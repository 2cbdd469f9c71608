/* Text without its letter case and its Unicode normal form, for `ilike`. */
#ifndef SDB_CASELESS_H
#define SDB_CASELESS_H

#include "query/values/values.h"

/* False in a build without utf8proc. */
bool sdb_caseless_is_available(void);

/* Replaces a string by one in the arena. Two such results are equal if the strings are a canonical
 * caseless match. Accents are composed, so that `?` takes a letter with its accent. False when out
 * of memory. */
bool sdb_make_caseless(scn_value *string, sdb_arena *arena);

#endif
