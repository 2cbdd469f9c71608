#include "project.h"

#include "scenedb/query.h"

static unsigned serial;

void project_begin(void) { serial++; }

static const char *scratch_name(const char *name) {
    static char text[256];
    (void)snprintf(text, sizeof text, "project%u/%s", serial, name);
    return text;
}

const char *project_path(const char *name) { return scratch_path(scratch_name(name)); }

const char *project_file(const char *name, const char *text) {
    return quoted_file(scratch_name(name), text);
}

scn_import_report project_import(fixture *fx, const char *name, uint64_t flags) {
    scn_import_options options = {sizeof options, .flags = flags};
    scn_import_report report = {sizeof report};
    OK(scn_file_import(fx->txn, project_path(name), &options, &report));
    return report;
}

static void replace_all(char *text, char from, char to) {
    while ((text = strchr(text, from))) *text++ = to;
}

static void append_value(fixture *fx, scn_value value) {
    char text[1024];
    const char *name = text;
    if (value.kind == SCN_KIND_ENTITY) {
        OK(scn_entity_get_name(fx->txn, (scn_id)value.integer, &name));
    } else {
        scn_value_format(&value, text, sizeof text);
        replace_all(text, '"', '\'');
    }
    sdb_buffer_append_text(&fx->text, name);
}

const char *answer(fixture *fx, const char *statement) {
    char text[1024];
    scn_rows *rows = NULL;
    (void)snprintf(text, sizeof text, "%s", statement);
    replace_all(text, '\'', '"');
    OK(scn_txn_execute(fx->txn, text, &rows));
    fx->text.size = 0;
    for (const scn_value *values; scn_rows_next(rows, &values, NULL) == SCN_OK;) {
        for (size_t at = 0; at < scn_rows_column_count(rows); at++) {
            if (fx->text.size) sdb_buffer_append_text(&fx->text, at ? " " : "; ");
            append_value(fx, values[at]);
        }
    }
    scn_rows_close(rows);
    return sdb_buffer_text(&fx->text);
}
