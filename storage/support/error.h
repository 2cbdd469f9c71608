/* Filling in an scn_error, and reading option structs of any release. */
#ifndef SDB_ERROR_H
#define SDB_ERROR_H

#include "scenedb/base.h"
#include "storage/support/compiler.h"

#include <stdarg.h>

#define SDB_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function unless the call succeeds. Only while nothing is held. */
#define SDB_TRY(call)                                                                              \
    do {                                                                                           \
        scn_status tried_ = (call);                                                                \
        if (tried_ != SCN_OK) return tried_;                                                       \
    } while (0)

/* `error` may be NULL. A long message is cut at a character boundary. The arguments may point into
 * `error`, so a caller can add context to a message. */
SDB_PRINTF(3) void sdb_error_set(scn_error *error, scn_status status, const char *format, ...);
SDB_VPRINTF(3)
void sdb_error_set_va(scn_error *error, scn_status status, const char *format, va_list arguments);

/* Fills in the error and yields the status. A macro, so that analysers see which status. */
#define sdb_fail(error, status, ...) (sdb_error_set((error), (status), __VA_ARGS__), (status))
#define sdb_no_memory(error) sdb_fail((error), SCN_NO_MEMORY, "out of memory")

/* Copies a caller's options, which may be NULL, older (shorter) or newer (longer), into `out`.
 * Refuses a struct_size that is not set, and newer options that are in use. */
scn_status sdb_options_read(const void *given, void *out, size_t size, scn_error *error);

/* Refuses a caller's struct, which may be NULL, if its struct_size is not set. */
scn_status sdb_struct_size_check(const void *given, scn_error *error);

/* Fills as much of a caller's checked struct, which may be NULL, as both sides know. */
void sdb_result_write(void *out, const void *known, size_t size);

#endif
