#include "db/core/text_checks.h"

#include "storage/support/text.h"

#include <string.h>

scn_status sdb_check_sized_text(scn_error *error, const char *what, const char *text, size_t size,
                                size_t limit) {
    if (size > limit)
        return sdb_fail(error, SCN_LIMIT, "%s of %zu bytes is over the limit of %zu", what, size,
                        limit);
    size_t valid = sdb_utf8_prefix(text, size);
    if (valid == size) return SCN_OK;
    return sdb_fail(error, SCN_INVALID, "%s is not UTF-8 at byte %zu", what, valid);
}

scn_status sdb_check_text(scn_error *error, const char *what, const char *text, size_t limit) {
    return sdb_check_sized_text(error, what, text, strlen(text), limit);
}

scn_status sdb_check_short_name(scn_error *error, const char *what, const char *name) {
    if (!name) return sdb_fail(error, SCN_MISUSE, "%s is NULL", what);
    if (!*name) return sdb_fail(error, SCN_INVALID, "%s cannot be empty", what);
    return sdb_check_text(error, what, name, SCN_MAX_NAME);
}
