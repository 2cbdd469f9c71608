#include "storage/support/error.h"

#include "storage/support/text.h"

#include <stdio.h>
#include <string.h>

const char *scn_version(void) { return SCN_VERSION; }

static const struct {
    const char *name;
    const char *text;
} statuses[] = {
#define STATUS_ROW(name, number, text) [number] = {#name, text},
    SCN_STATUS_LIST(STATUS_ROW)
#undef STATUS_ROW
};

const char *scn_status_name(scn_status status) {
    return (size_t)status < SDB_COUNT(statuses) ? statuses[status].name : "SCN_UNKNOWN";
}

const char *scn_status_text(scn_status status) {
    return (size_t)status < SDB_COUNT(statuses) ? statuses[status].text : "unknown status";
}

void sdb_error_set_va(scn_error *error, scn_status status, const char *format, va_list arguments) {
    if (!error) return;
    char text[sizeof error->message + 8];
    if (vsnprintf(text, sizeof text, format, arguments) < 0) text[0] = '\0';
    /* A caller's path or a damaged name may not be UTF-8, and the message must be. */
    size_t size = strlen(text);
    for (size_t at = 0; (at += sdb_utf8_prefix(text + at, size - at)) < size;) text[at] = '?';
    sdb_text_copy_out(text, size, error->message, sizeof error->message);
    error->status = status;
    error->offset = -1;
    error->length = 0;
}

void sdb_error_set(scn_error *error, scn_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    sdb_error_set_va(error, status, format, arguments);
    va_end(arguments);
}

scn_status sdb_struct_size_check(const void *given, scn_error *error) {
    enum { LARGEST_PLAUSIBLE = 4096 };
    if (!given) return SCN_OK;
    size_t size = *(const size_t *)given;
    if (size >= sizeof size && size <= LARGEST_PLAUSIBLE) return SCN_OK;
    return sdb_fail(error, SCN_MISUSE, "set struct_size to the sizeof its struct");
}

void sdb_result_write(void *out, const void *known, size_t size) {
    if (!out) return;
    size_t given_size = *(size_t *)out;
    memcpy(out, known, given_size < size ? given_size : size);
    *(size_t *)out = given_size;
}

scn_status sdb_options_read(const void *given, void *out, size_t size, scn_error *error) {
    memset(out, 0, size);
    if (!given) return SCN_OK;
    SDB_TRY(sdb_struct_size_check(given, error));
    size_t given_size = *(const size_t *)given;
    for (size_t at = size; at < given_size; at++) {
        if (((const uint8_t *)given)[at])
            return sdb_fail(error, SCN_UNSUPPORTED, "an option needs a scenedb newer than %s",
                            SCN_VERSION);
    }
    memcpy(out, given, given_size < size ? given_size : size);
    return SCN_OK;
}
