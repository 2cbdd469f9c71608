/* A picture in characters. A cell is taken to be twice as high as it is wide. */
#include "shell/render/picture.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LABELS = 40, WIDEST = 160, DEFAULT_COLUMNS = 80, DEFAULT_ROWS = 36, GUTTER = 8 };

typedef struct look {
    const char *glyph;
    style colour;
} look;

/* Shapes as well as colours, so that the entries differ without colour too. */
static const look looks[LEGEND_SIZE] = {
    {"●", STYLE_RED},  {"▲", STYLE_GREEN},   {"■", STYLE_YELLOW},
    {"◆", STYLE_BLUE}, {"▼", STYLE_MAGENTA}, {"×", STYLE_CYAN},
    {"+", STYLE_BOLD}, {"○", STYLE_PLAIN},   {"•", STYLE_PLAIN}};
static const look grades[LEGEND_TAGS] = {
    {"▁", STYLE_BLUE},   {"▂", STYLE_CYAN},    {"▃", STYLE_GREEN}, {"▄", STYLE_YELLOW},
    {"▅", STYLE_YELLOW}, {"▆", STYLE_MAGENTA}, {"█", STYLE_RED}};
static const char *const shades[] = {"░", "▒", "▓", "█"};

static look look_of(const picture *p, size_t entry) {
    return p->is_graded && entry < LEGEND_TAGS ? grades[entry] : looks[entry];
}

typedef struct drawing {
    const picture *picture;
    output *out;
    size_t columns, rows, gutter, width;
    bin *bins;
    size_t fullest;
    bool binned;
    placed_label labels[MOST_LABELS];
    size_t label_count;
} drawing;

/* Which cell along the axis each tick falls in. */
typedef struct ticks {
    double at[MOST_TICKS];
    size_t cell[MOST_TICKS];
    size_t count;
} ticks;

static ticks ticks_of(const axis *a, size_t cells, size_t cells_apart) {
    ticks t;
    t.count = axis_ticks(a, cells / cells_apart, t.at);
    for (size_t i = 0; i < t.count; i++)
        t.cell[i] = smaller((size_t)(axis_share(a, t.at[i]) * (double)cells), cells - 1);
    return t;
}

/* Appends the coordinate of the tick in that cell, if there is one. */
static bool add_tick(text *t, const ticks *all, size_t cell) {
    for (size_t i = 0; i < all->count; i++) {
        if (all->cell[i] != cell) continue;
        text_add_coordinate(t, all->at[i]);
        return true;
    }
    return false;
}

static const text *label_at(const drawing *d, size_t column, size_t row) {
    for (size_t i = 0; i < d->label_count; i++)
        if ((size_t)d->labels[i].at.x == column && (size_t)d->labels[i].at.y == row)
            return &d->labels[i].label->name;
    return NULL;
}

static void draw_cells(const drawing *d, size_t row) {
    for (size_t column = 0; column < d->columns;) {
        const text *name = label_at(d, column, row);
        const bin *b = &d->bins[row * d->columns + column];
        look chosen = look_of(d->picture, bin_entry(b));
        size_t width = name ? display_width(name->data, name->size) : 0;
        if (width)
            output_styled(d->out, STYLE_DIM, name->data);
        else if (!b->count)
            text_add(&d->out->pending, " ");
        else if (d->binned)
            output_styled(d->out, chosen.colour,
                          shades[smaller((size_t)(bin_density(b, d->fullest) * 4), 3)]);
        else
            output_styled(d->out, chosen.colour, chosen.glyph);
        column += larger(width, 1);
    }
}

static void draw_rows(const drawing *d) {
    ticks down = ticks_of(&d->picture->down, d->rows, 4);
    text tick = {0}, edge = {0};
    text_repeat(&edge, " ", d->gutter);
    text_add(&edge, "┌");
    text_repeat(&edge, "─", d->columns);
    text_add(&edge, "┐\n");
    for (size_t row = 0; row < d->rows; row++) {
        text_truncate(&tick, 0);
        bool ticked = add_tick(&tick, &down, row);
        text_printf(&edge, "%*s %s", (int)d->gutter - 1, text_string(&tick), ticked ? "┤" : "│");
        output_styled(d->out, STYLE_DIM, edge.data);
        draw_cells(d, row);
        text_truncate(&edge, 0);
        text_add(&edge, "│\n");
    }
    output_styled(d->out, STYLE_DIM, edge.data);
    text_free(&tick);
    text_free(&edge);
}

static void draw_bottom(const drawing *d) {
    ticks across = ticks_of(&d->picture->across, d->columns, 9);
    text edge = {0}, numbers = {0}, tick = {0};
    text_repeat(&edge, " ", d->gutter);
    text_add(&edge, "└");
    for (size_t column = 0; column < d->columns; column++) {
        text_truncate(&tick, 0);
        text_add(&edge, add_tick(&tick, &across, column) ? "┬" : "─");
        size_t start = d->gutter + 1 + column - smaller(tick.size / 2, d->gutter);
        if (!tick.size || start <= numbers.size || start + tick.size > d->width) continue;
        text_repeat(&numbers, " ", start - numbers.size);
        text_add(&numbers, tick.data);
    }
    text_printf(&edge, "┘\n%s\n", text_string(&numbers));
    output_styled(d->out, STYLE_DIM, edge.data);
    text_free(&edge);
    text_free(&numbers);
    text_free(&tick);
}

static void draw_legend(const drawing *d) {
    text *line = &d->out->pending;
    size_t used = 0;
    for (size_t i = 0; i < LEGEND_SIZE; i++) {
        const legend_entry *entry = &d->picture->legend[i];
        if (!entry->count) continue;
        text words = {0};
        text_add(&words, " ");
        text_add_legend_entry(&words, entry);
        size_t width = 1 + display_width(words.data, words.size);
        if (used && used + 3 + width > d->width) {
            text_add(line, "\n");
            used = 0;
        }
        text_add(line, used ? "   " : "");
        look chosen = look_of(d->picture, i);
        output_styled(d->out, chosen.colour, d->binned ? shades[3] : chosen.glyph);
        text_add(line, words.data);
        used += width + (used ? 3 : 0);
        text_free(&words);
    }
    text_add(line, "\n");
    if (d->binned) text_printf(line, "░▒▓█ from 1 to %zu entities in a cell\n", d->fullest);
    if (d->picture->remark.size) text_printf(line, "%s\n", d->picture->remark.data);
}

static size_t widest_tick(const axis *a, size_t rows) {
    ticks down = ticks_of(a, rows, 4);
    size_t widest = 0;
    for (size_t i = 0; i < down.count; i++) {
        text tick = {0};
        text_add_coordinate(&tick, down.at[i]);
        widest = larger(widest, tick.size);
        text_free(&tick);
    }
    return widest;
}

/* The picture takes the terminal's width, and of its height what the shape needs. */
static void choose_size(drawing *d, picture *p) {
    bool on_terminal = d->out->is_terminal;
    size_t most_rows = larger(on_terminal ? terminal_rows(d->out->fd) : DEFAULT_ROWS, 16) - 8;
    d->width = on_terminal ? smaller(output_width(d->out), WIDEST) : DEFAULT_COLUMNS;
    d->columns = d->width - GUTTER - 2;
    double wanted = ceil((double)d->columns / picture_ratio(p) / 2);
    d->rows = (size_t)fmin(fmax(wanted, 5), (double)most_rows);
    picture_fit(p, (double)d->columns / (double)(2 * d->rows));
    d->gutter = widest_tick(&p->down, d->rows) + 1;
    if (d->gutter > GUTTER) d->columns -= smaller(d->gutter - GUTTER, d->columns - 1);
}

void draw_in_terminal(picture *p, output *out) {
    drawing d = {.picture = p, .out = out, .binned = p->count > MOST_MARKS};
    choose_size(&d, p);
    d.bins = picture_bins(p, d.columns, d.rows, &d.fullest);
    canvas cells = {(double)d.columns, (double)d.rows, 1, 1, 1, true};
    d.label_count = place_labels(p, &cells, d.labels, MOST_LABELS);

    output_styled(out, STYLE_BOLD, p->title.data);
    text_printf(&out->pending, "   %c →  %c %s\n", axis_name(&p->across), axis_name(&p->down),
                p->down.reversed ? "↑" : "↓");
    draw_rows(&d);
    draw_bottom(&d);
    draw_legend(&d);
    free(d.bins);
}
