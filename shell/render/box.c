#include "shell/render/box.h"

#include <stdlib.h>

enum {
    PAGE_ROWS = 1000, /* measured together, then printed; later pages can only widen a column */
    PAGE_BYTES = 8 << 20,
    NARROWEST = 8,       /* a column is not squeezed further */
    WIDEST_PADDING = 200 /* off a terminal, longer values stick out instead of being cut */
};

typedef struct cell {
    size_t start, size; /* in the page's text */
    bool is_null;
} cell;

typedef struct box_column {
    size_t natural; /* of its widest value */
    size_t width;
    bool has_text; /* a column of numbers is aligned to the right */
} box_column;

struct box {
    output *out;
    const text *headings;
    box_column *columns;
    size_t count;
    text page;
    cell *cells;
    size_t cell_count, cell_capacity;
    bool as_lines, started, was_cut;
};

box *box_begin(output *out, const text *headings, size_t count, bool as_lines) {
    box *b = allocate(1, sizeof *b);
    *b = (box){.out = out, .headings = headings, .count = count, .as_lines = as_lines};
    b->columns = allocate(count, sizeof *b->columns);
    b->cells = reserve(NULL, &b->cell_capacity, count, sizeof *b->cells);
    for (size_t i = 0; i < count; i++)
        b->columns[i].natural = display_width(headings[i].data, headings[i].size);
    return b;
}

static size_t total_width(const box *b, size_t limit) {
    size_t total = 1;
    for (size_t i = 0; i < b->count; i++) total += smaller(b->columns[i].natural, limit) + 3;
    return total;
}

/* The widest columns give way first. False if even the narrowest box is too wide. */
static bool fit_columns(box *b) {
    size_t room = output_width(b->out), limit = b->out->is_terminal ? room : WIDEST_PADDING;
    while (limit > NARROWEST && total_width(b, limit) > room) limit--;
    for (size_t i = 0; i < b->count; i++)
        b->columns[i].width = smaller(b->columns[i].natural, limit);
    return total_width(b, limit) <= room;
}

static void add_rule(box *b, const char *left, const char *middle, const char *right) {
    text rule = {0};
    for (size_t i = 0; i < b->count; i++) {
        text_add(&rule, i ? middle : left);
        text_repeat(&rule, "─", b->columns[i].width + 2);
    }
    text_add(&rule, right);
    output_styled(b->out, STYLE_DIM, rule.data);
    text_add(&b->out->pending, "\n");
    text_free(&rule);
}

static void add_cell(box *b, size_t index, const char *safe, size_t size, style chosen) {
    const box_column *column = &b->columns[index];
    text *line = &b->out->pending, fitted = {0};
    size_t used = text_add_fitted(&fitted, safe, size, b->out->is_terminal ? column->width : size);
    size_t padding = column->width - smaller(used, column->width);
    b->was_cut |= b->out->is_terminal && prefix_that_fits(safe, size, column->width) < size;

    if (index == 0) output_styled(b->out, STYLE_DIM, "│");
    text_repeat(line, " ", 1 + (column->has_text ? 0 : padding));
    output_styled(b->out, chosen, text_string(&fitted));
    text_repeat(line, " ", 1 + (column->has_text ? padding : 0));
    output_styled(b->out, STYLE_DIM, "│");
    if (index + 1 == b->count) text_add(line, "\n");
    text_free(&fitted);
}

static void print_boxed(box *b) {
    if (!b->started) {
        add_rule(b, "┌", "┬", "┐");
        for (size_t i = 0; i < b->count; i++)
            add_cell(b, i, text_string(&b->headings[i]), b->headings[i].size, STYLE_BOLD);
        if (b->cell_count) add_rule(b, "├", "┼", "┤");
    }
    for (const cell *c = b->cells; c != b->cells + b->cell_count;)
        for (size_t i = 0; i < b->count; i++, c++)
            add_cell(b, i, text_string(&b->page) + c->start, c->size,
                     c->is_null ? STYLE_DIM : STYLE_PLAIN);
}

static void print_lines(box *b) {
    text *line = &b->out->pending;
    size_t widest = 0;
    for (size_t i = 0; i < b->count; i++)
        widest = larger(widest, display_width(b->headings[i].data, b->headings[i].size));
    for (const cell *c = b->cells; c != b->cells + b->cell_count;) {
        if (b->started || c != b->cells) text_add(line, "\n");
        for (const text *heading = b->headings; heading < b->headings + b->count; heading++, c++) {
            text_repeat(line, " ", widest - display_width(heading->data, heading->size));
            output_styled(b->out, STYLE_BOLD, text_string(heading));
            text_add(line, " = ");
            text_add_bytes(line, text_string(&b->page) + c->start, c->size);
            text_add(line, "\n");
        }
    }
}

static void print_page(box *b) {
    if (!b->as_lines && !fit_columns(b) && !b->started) b->as_lines = true;
    if (b->as_lines)
        print_lines(b);
    else
        print_boxed(b);
    b->started = true;
    b->cell_count = 0;
    text_truncate(&b->page, 0);
}

static bool is_number(scn_kind kind) {
    return kind == SCN_KIND_INT || kind == SCN_KIND_UINT || kind == SCN_KIND_FLOAT ||
           kind == SCN_KIND_FLOAT32;
}

void box_add(box *b, const scn_value *values) {
    b->cells = reserve(b->cells, &b->cell_capacity, b->cell_count + b->count, sizeof *b->cells);
    for (size_t i = 0; i < b->count; i++) {
        cell c = {.start = b->page.size, .is_null = values[i].kind == SCN_KIND_NULL};
        text_add_display(&b->page, &values[i]);
        c.size = b->page.size - c.start;
        b->cells[b->cell_count++] = c;

        box_column *column = &b->columns[i];
        size_t width = display_width(text_string(&b->page) + c.start, c.size);
        column->natural = larger(column->natural, width);
        column->has_text |= !c.is_null && !is_number(values[i].kind);
    }
    if (b->cell_count >= PAGE_ROWS * b->count || b->page.size >= PAGE_BYTES) print_page(b);
}

void box_flush(box *b) {
    if (b->cell_count) print_page(b);
}

bool box_end(box *b) {
    print_page(b);
    if (!b->as_lines) add_rule(b, "└", "┴", "┘");
    bool was_cut = b->was_cut;
    text_free(&b->page);
    free(b->cells);
    free(b->columns);
    free(b);
    return was_cut;
}
