/* Refusing text that cannot be stored. `what` is for the message: "a tag name". */
#ifndef SDB_TEXT_CHECKS_H
#define SDB_TEXT_CHECKS_H

#include "scenedb/base.h"

/* Refuse text that is longer than `limit` bytes or not UTF-8. */
scn_status sdb_check_text(scn_error *error, const char *what, const char *text, size_t limit);
scn_status sdb_check_sized_text(scn_error *error, const char *what, const char *text, size_t size,
                                size_t limit);

/* The same for the name of a tag, component, field or metadata value, which cannot be empty. */
scn_status sdb_check_short_name(scn_error *error, const char *what, const char *name);

#endif
