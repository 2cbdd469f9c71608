#include "shell/commands/field_value.h"

#include "shell/state/lookup.h"

enum {
    LINES_OFF_TERMINAL = 100,
    WIDEST_LINE = 100,
    WIDEST_LABEL = 32, /* a longer one sticks out */
    LONGEST_VALUE = 400,
    LONG_STRING_LIST = 60
};

/* One value can be a whole tile map. */
static bool cuts_values(const call *c) {
    return c->shell->mode == MODE_BOX && c->shell->max_rows != SIZE_MAX;
}

/* For one field. */
static size_t line_limit(const call *c) {
    return cuts_values(c) ? row_limit(c, TERMINAL_ROWS, LINES_OFF_TERMINAL) : SIZE_MAX;
}

static void note_cut(call *c) {
    if (!c->note.size) text_add(&c->note, "long values were cut; `.mode line` shows them whole");
}

static void print_literal(call *c, const scn_value *value) {
    text literal = {0};
    text_add_literal(&literal, value);
    size_t shown = literal.size;
    if (cuts_values(c)) shown = prefix_that_fits(literal.data, literal.size, LONGEST_VALUE);
    text_add_bytes(&c->out->pending, literal.data, shown);
    if (shown < literal.size) {
        text_printf(&c->out->pending, "… %zu more bytes", literal.size - shown);
        note_cut(c);
    }
    text_free(&literal);
}

static bool is_long_string_list(const scn_value *value) {
    if (value->kind != SCN_KIND_LIST) return false;
    const scn_value *items = value->data;
    size_t letters = 0;
    for (size_t i = 0; i < value->size && items[i].kind == SCN_KIND_STRING; i++)
        letters += items[i].size + 4;
    return letters > LONG_STRING_LIST;
}

/* A line for each, as suits the properties that importers keep. */
static void print_strings(call *c, const scn_value *list, size_t indent) {
    const scn_value *items = list->data;
    size_t shown = smaller(list->size, line_limit(c));
    text *line = &c->out->pending;
    text_add(line, "[");
    for (size_t i = 0; i < shown; i++) {
        print_literal(c, &items[i]);
        if (i + 1 == list->size) break;
        text_add(line, ",\n");
        text_repeat(line, " ", indent + 1);
    }
    if (shown < list->size) {
        text_printf(line, "… %zu more", list->size - shown);
        note_cut(c);
    }
    text_add(line, "]");
}

/* A reference is followed by where it leads. */
static bool print_folded(call *c, const scn_value *value, size_t indent) {
    if (is_long_string_list(value))
        print_strings(c, value, indent);
    else
        print_literal(c, value);
    if (value->kind != SCN_KIND_ENTITY) return true;
    bool alive;
    if (!ok(c, scn_entity_is_alive(c->txn, (scn_id)value->integer, &alive))) return false;
    text_add(&c->out->pending, alive ? "  " : "  (destroyed)");
    return !alive || add_locator(c, &c->out->pending, (scn_id)value->integer);
}

/* ---- Unfolding. The recursion ends within SCN_MAX_VALUE_DEPTH. ---- */

static bool is_flat_list(const scn_value *value) {
    if (value->kind != SCN_KIND_LIST) return false;
    for (size_t i = 0; i < value->size; i++)
        if (has_parts(part_of(value, i))) return false;
    return true;
}

static bool stays_folded(const call *c, const scn_value *value, size_t indent) {
    if (!has_parts(value) || !value->size || is_flat_list(value)) return true;
    if (value->size > WIDEST_LINE) return false;
    text literal = {0};
    text_add_literal(&literal, value);
    size_t width = indent + display_width(literal.data, literal.size);
    text_free(&literal);
    return width <= smaller(output_width(c->out), WIDEST_LINE);
}

/* Returns its width. A field goes without its dot. */
static size_t add_label(text *line, const scn_value *whole, size_t index) {
    text step = {0};
    text_add_step(&step, whole, index);
    const char *label = step.data + (whole->kind == SCN_KIND_STRUCT);
    size_t width = display_width(label, strlen(label));
    text_add(line, label);
    text_free(&step);
    return width;
}

static size_t label_column(const scn_value *whole, size_t count, size_t width) {
    text labels = {0};
    for (size_t i = 0; i < count; i++)
        width = larger(width, smaller(add_label(&labels, whole, i), WIDEST_LABEL) + 2);
    text_free(&labels);
    return width;
}

static void start_line(call *c, size_t indent) {
    text_add(&c->out->pending, "\n");
    text_repeat(&c->out->pending, " ", indent);
}

static bool print_parts(call *c, const scn_value *whole, size_t indent, size_t *lines_left);

static bool print_part(call *c, const scn_value *whole, size_t index, size_t indent, size_t width,
                       size_t *lines_left) {
    const scn_value *value = part_of(whole, index);
    start_line(c, indent);
    size_t used = add_label(&c->out->pending, whole, index);
    width = larger(width, used + 2);
    if (!stays_folded(c, value, indent + width))
        return print_parts(c, value, indent + 2, lines_left);
    text_repeat(&c->out->pending, " ", width - used);
    return print_folded(c, value, indent + width);
}

static bool print_parts(call *c, const scn_value *whole, size_t indent, size_t *lines_left) {
    size_t width = label_column(whole, smaller(whole->size, *lines_left), 0), shown = 0;
    for (; shown < whole->size && *lines_left; shown++) {
        --*lines_left;
        if (!print_part(c, whole, shown, indent, width, lines_left)) return false;
    }
    if (shown == whole->size) return true;
    start_line(c, indent);
    text_printf(&c->out->pending, "… %zu more", whole->size - shown);
    note_cut(c);
    return true;
}

bool print_fields(call *c, const scn_value *fields, size_t indent, size_t least_width) {
    size_t width = label_column(fields, fields->size, least_width);
    for (size_t i = 0; i < fields->size; i++) {
        size_t lines_left = line_limit(c);
        if (!print_part(c, fields, i, indent, width, &lines_left)) return false;
    }
    return true;
}
