#include "shell/render/table.h"

#include "shell/render/box.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const mode_names[] = {"box", "line", "csv", "json", "jsonl"};

const char *mode_name(mode chosen) { return mode_names[chosen]; }

bool mode_from_name(const char *name, mode *out_mode) {
    for (size_t i = 0; i < COUNT_OF(mode_names); i++) {
        if (strcmp(name, mode_names[i]) != 0) continue;
        *out_mode = (mode)i;
        return true;
    }
    return false;
}

/* ---- CSV ---- */

static bool has_any(const char *bytes, size_t size, const char *set) {
    for (; *set; set++)
        if (size && memchr(bytes, *set, size)) return true;
    return false;
}

/* Spreadsheets skip leading blanks before they look for a formula. */
static bool could_be_formula(const char *bytes, size_t size) {
    size_t at = 0;
    while (at < size && (bytes[at] == ' ' || bytes[at] == '\n')) at++;
    return at < size && has_any(bytes + at, 1, "=+-@\t\r");
}

/* The empty string is quoted, which tells it from null. */
static void add_csv_field(text *line, const char *bytes, size_t size, bool neutralise) {
    bool quoted = !size || has_any(bytes, size, ",;\"\r\n\t");
    if (quoted) text_add(line, "\"");
    if (neutralise && could_be_formula(bytes, size)) text_add(line, "'");
    for (size_t at = 0; at < size; at++) {
        if (bytes[at] == '"') text_add(line, "\"");
        *text_extend(line, 1) = bytes[at];
    }
    if (quoted) text_add(line, "\"");
}

static void add_csv_value(table *rows, const scn_value *value) {
    text *line = &rows->out->pending, cell = {0};
    bool is_string = value->kind == SCN_KIND_STRING;
    if (is_string && rows->out->is_terminal)
        text_add_safe(&cell, value->data, value->size);
    else if (is_string)
        text_add_bytes(&cell, value->data, value->size);
    else if (value->kind != SCN_KIND_NULL)
        text_add_json(&cell, value);

    size_t json_quote = !is_string && cell.size && cell.data[0] == '"';
    if (value->kind != SCN_KIND_NULL)
        add_csv_field(line, text_string(&cell) + json_quote, cell.size - 2 * json_quote,
                      is_string && !rows->format.raw_csv);
    else if (rows->column_count == 1)
        text_add(line, "\"\""); /* readers skip an empty line */
    text_free(&cell);
}

/* Without values it writes the header. */
static void add_csv_row(table *rows, const scn_value *values) {
    for (size_t i = 0; i < rows->column_count; i++) {
        if (i) text_add(&rows->out->pending, ",");
        scn_value value = values ? values[i] : string_value(text_string(&rows->headings[i]));
        add_csv_value(rows, &value);
    }
    text_add(&rows->out->pending, "\n");
}

/* ---- JSON ---- */

static void add_json_row(table *rows, const scn_value *values) {
    text *line = &rows->out->pending;
    if (rows->format.mode == MODE_JSON) text_add(line, rows->shown ? ",\n" : "\n");
    text_add(line, "{");
    for (size_t i = 0; i < rows->column_count; i++) {
        text_add_json_key(line, text_string(&rows->headings[i]));
        if (rows->columns[i].is_json && values[i].kind == SCN_KIND_STRING)
            text_add_bytes(line, values[i].data, values[i].size);
        else
            text_add_json(line, &values[i]);
    }
    text_add(line, rows->format.mode == MODE_JSON ? "}" : "}\n");
}

/* ---- Any mode ---- */

static bool is_taken(const table *rows, size_t index) {
    const char *name = text_string(&rows->headings[index]);
    for (size_t i = 0; i < index; i++)
        if (strcmp(text_string(&rows->headings[i]), name) == 0) return true;
    return false;
}

/* A program that reads by name would lose one of two columns "id", so the second is "id_2". */
static void make_heading(table *rows, size_t index) {
    text *heading = &rows->headings[index];
    if (is_for_people(rows->format.mode)) {
        text_add_safe_string(heading, rows->columns[index].name);
        return;
    }
    text_add(heading, rows->columns[index].name);
    size_t size = heading->size;
    for (size_t copy = 2; is_taken(rows, index); copy++) {
        text_truncate(heading, size);
        text_printf(heading, "_%zu", copy);
    }
}

table table_begin(output *out, table_format chosen, const column *columns, size_t count) {
    table rows = {.out = out, .format = chosen, .columns = columns, .column_count = count};
    rows.headings = allocate(count, sizeof(text));
    for (size_t i = 0; i < count; i++) make_heading(&rows, i);

    if (is_for_people(chosen.mode))
        rows.box = box_begin(out, rows.headings, count, chosen.mode == MODE_LINE);
    if (chosen.mode == MODE_CSV) add_csv_row(&rows, NULL);
    if (chosen.mode == MODE_JSON) text_add(&out->pending, "[");
    return rows;
}

/* The total is nice to know, but not worth a wait. */
static bool count_hidden_row(table *rows) {
    if (!rows->hidden++) rows->count_till = seconds_now() + 0.2;
    if (rows->hidden % 256 == 0 && seconds_now() > rows->count_till) rows->uncounted = true;
    return !rows->uncounted && !interrupted();
}

bool table_add(table *rows, const scn_value *values) {
    if (rows->shown >= rows->format.max_rows) return count_hidden_row(rows);
    if (rows->box)
        box_add(rows->box, values);
    else if (rows->format.mode == MODE_CSV)
        add_csv_row(rows, values);
    else
        add_json_row(rows, values);
    rows->shown++;
    return output_step(rows->out);
}

void table_flush(table *rows) {
    if (rows->box) box_flush(rows->box);
}

static void add_footer(const table *rows, bool was_cut) {
    text footer = {0};
    if (rows->hidden) {
        text_printf(&footer, "%" PRIu64 " of %s%" PRIu64 " rows; `.maxrows all` shows the rest\n",
                    rows->shown, rows->uncounted ? "at least " : "", rows->shown + rows->hidden);
    } else if (rows->out->is_terminal && (rows->shown == 0 || rows->shown > 5)) {
        text_printf(&footer, "%" PRIu64 " rows\n", rows->shown);
    }
    if (was_cut) text_add(&footer, "`.mode line` shows values whole\n");
    output_styled(rows->out, STYLE_DIM, text_string(&footer));
    text_free(&footer);
}

void table_end(table *rows) {
    if (rows->box) add_footer(rows, box_end(rows->box));
    if (rows->format.mode == MODE_JSON)
        text_add(&rows->out->pending, rows->shown ? "\n]\n" : "]\n");
    for (size_t i = 0; i < rows->column_count; i++) text_free(&rows->headings[i]);
    free(rows->headings);
}
