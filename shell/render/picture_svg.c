/* A picture as SVG. Sizes are in pixels. */
#include "shell/render/picture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    PLOT_WIDTH = 720,
    LOWEST_PLOT = 280,
    HIGHEST_PLOT = 720,
    LEFT = 76,
    TOP = 52,
    BOTTOM = 72,
    BIN_SIZE = 8,
    MOST_LABELS = 120
};

/* Okabe and Ito's colours, which colour-blind readers can tell apart, then two greys. */
static const char *const colours[LEGEND_SIZE] = {"#d55e00", "#0072b2", "#009e73",
                                                 "#e69f00", "#cc79a7", "#56b4e9",
                                                 "#b8ad1a", "#3d434a", "#8d96a0"};

/* From cold to hot, and darker at both ends. */
static const char *const grades[LEGEND_TAGS] = {"#27408b", "#3f7fc4", "#7bbbd6", "#e3cf6d",
                                                "#f0a14a", "#dd5a2e", "#a3162a"};

static const char *colour_of(const picture *p, size_t entry) {
    return p->is_graded && entry < LEGEND_TAGS ? grades[entry] : colours[entry];
}

typedef struct drawing {
    const picture *picture;
    text *svg;
    canvas plot;
    size_t fullest; /* 0 unless the marks are binned */
} drawing;

static void add_escaped(text *svg, const text *safe) {
    for (size_t i = 0; i < safe->size; i++) {
        switch (safe->data[i]) {
        case '&': text_add(svg, "&amp;"); break;
        case '<': text_add(svg, "&lt;"); break;
        case '>': text_add(svg, "&gt;"); break;
        case '"': text_add(svg, "&quot;"); break;
        default: text_add_bytes(svg, &safe->data[i], 1);
        }
    }
}

static void add_text(text *svg, double x, double y, const char *attributes, const text *safe) {
    text_printf(svg, "<text x=\"%.1f\" y=\"%.1f\"%s>", x, y, attributes);
    add_escaped(svg, safe);
    text_add(svg, "</text>\n");
}

SDB_PRINTF(5)
static void add_words(text *svg, double x, double y, const char *attributes, const char *format,
                      ...) {
    text words = {0};
    va_list list;
    va_start(list, format);
    text_vprintf(&words, format, list);
    va_end(list);
    add_text(svg, x, y, attributes, &words);
    text_free(&words);
}

static void draw_axis(const drawing *d, const axis *a, bool is_across) {
    double ticks[MOST_TICKS], length = is_across ? d->plot.width : d->plot.height;
    size_t count = axis_ticks(a, (size_t)(length / 80), ticks);
    for (size_t i = 0; i < count; i++) {
        double at = axis_share(a, ticks[i]) * length;
        text number = {0};
        text_add_coordinate(&number, ticks[i]);
        text_printf(d->svg, "<path d=\"M%.1f %.1f%c%.0f\" stroke=\"%s\"/>\n", is_across ? at : 0,
                    is_across ? 0 : at, is_across ? 'v' : 'h',
                    is_across ? d->plot.height : d->plot.width,
                    ticks[i] == 0 ? "#c3cad1" : "#e8ebee");
        if (is_across)
            add_text(d->svg, at, d->plot.height + 17, " text-anchor=\"middle\"", &number);
        else
            add_text(d->svg, -7, at + 4, " text-anchor=\"end\"", &number);
        text_free(&number);
    }
}

static void draw_frame(const drawing *d) {
    const picture *p = d->picture;
    text_add(d->svg, "<g id=\"axes\" fill=\"#57606a\">\n");
    draw_axis(d, &p->across, true);
    draw_axis(d, &p->down, false);
    text_printf(d->svg, "<rect width=\"%.0f\" height=\"%.0f\" fill=\"none\" stroke=\"#8d96a0\"/>\n",
                d->plot.width, d->plot.height);
    add_words(d->svg, d->plot.width / 2, d->plot.height + 38,
              " text-anchor=\"middle\" font-weight=\"bold\"", "%c →", axis_name(&p->across));
    add_words(d->svg, -7, -8, " text-anchor=\"end\" font-weight=\"bold\"", "%c %s",
              axis_name(&p->down), p->down.reversed ? "↑" : "↓");
    text_add(d->svg, "</g>\n");
}

static void draw_scale(const drawing *d) {
    double range = d->picture->across.max - d->picture->across.min, units = round_step(range / 5);
    if (!(range > 0)) return;
    double length = units / range * d->plot.width, y = d->plot.height + 36;
    text_printf(d->svg,
                "<g id=\"scale\">\n"
                "<path d=\"M0 %.1fv5h%.1fv-5\" fill=\"none\" stroke=\"#24292f\"/>\n",
                y - 4, length);
    add_words(d->svg, length + 8, y + 2, "", "%.9g %s", units, units == 1 ? "unit" : "units");
    text_add(d->svg, "</g>\n");
}

/* The untagged go first and the rarest tags last, so that they lie on top. */
static void draw_marks(const drawing *d) {
    const picture *p = d->picture;
    text_add(d->svg, "<g id=\"marks\" stroke=\"#fff\" stroke-width=\"0.6\">\n");
    for (size_t turn = 0; turn < LEGEND_SIZE; turn++) {
        size_t entry = turn < 2 ? UNTAGGED - turn : turn - 2;
        for (const mark *m = p->marks; m < p->marks + p->count; m++) {
            if (m->entry != entry) continue;
            rectangle r = mark_rectangle(p, &d->plot, m);
            text_printf(d->svg,
                        "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%s\" fill=\"%s\">"
                        "<title>@%" PRIu64 "</title></circle>\n",
                        r.x + r.width / 2, r.y + r.height / 2, entry == UNTAGGED ? "3.2" : "4.8",
                        colour_of(p, entry), m->id);
        }
    }
    text_add(d->svg, "</g>\n");
}

static void draw_bins(drawing *d) {
    size_t columns = (size_t)d->plot.width / BIN_SIZE, rows = (size_t)d->plot.height / BIN_SIZE;
    bin *bins = picture_bins(d->picture, columns, rows, &d->fullest);
    text_add(d->svg, "<g id=\"bins\" shape-rendering=\"crispEdges\">\n");
    for (size_t i = 0; i < columns * rows; i++) {
        if (!bins[i].count) continue;
        text_printf(d->svg,
                    "<rect x=\"%zu\" y=\"%zu\" width=\"%d\" height=\"%d\" fill=\"%s\" "
                    "opacity=\"%.2f\"/>\n",
                    i % columns * BIN_SIZE, i / columns * BIN_SIZE, BIN_SIZE, BIN_SIZE,
                    colour_of(d->picture, bin_entry(&bins[i])),
                    0.2 + 0.8 * bin_density(&bins[i], d->fullest));
    }
    text_add(d->svg, "</g>\n");
    free(bins);
}

/* Letters of one width let the room for a label be known without a font at hand. */
static void draw_labels(const drawing *d) {
    placed_label labels[MOST_LABELS];
    size_t count = place_labels(d->picture, &d->plot, labels, MOST_LABELS);
    text_add(
        d->svg,
        "<g id=\"labels\" font-family=\"monospace\" font-size=\"11\" "
        "stroke=\"#fff\" stroke-width=\"3\" stroke-linejoin=\"round\" paint-order=\"stroke\">\n");
    for (size_t i = 0; i < count; i++)
        add_text(d->svg, labels[i].at.x, labels[i].at.y + 10, "", &labels[i].label->name);
    text_add(d->svg, "</g>\n");
}

static void draw_legend(const drawing *d) {
    double x = d->plot.width + 24, y = 12;
    text_add(d->svg, "<g id=\"legend\">\n");
    for (size_t i = 0; i < LEGEND_SIZE; i++) {
        const legend_entry *entry = &d->picture->legend[i];
        if (!entry->count) continue;
        text_printf(d->svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"5\" fill=\"%s\"/>\n", x, y - 4,
                    colour_of(d->picture, i));
        text words = {0};
        text_add_legend_entry(&words, entry);
        add_text(d->svg, x + 12, y, "", &words);
        text_free(&words);
        y += 21;
    }
    if (d->fullest) add_words(d->svg, x - 5, y + 8, "", "1 to %zu in a square", d->fullest);
    text_add(d->svg, "</g>\n");
}

static int legend_width(const picture *p) {
    size_t letters = p->count > MOST_MARKS ? 24 : 0;
    for (size_t i = 0; i < LEGEND_SIZE; i++) {
        text words = {0};
        if (p->legend[i].count) text_add_legend_entry(&words, &p->legend[i]);
        letters = larger(letters, display_width(words.data, words.size));
        text_free(&words);
    }
    return 52 + 8 * (int)letters;
}

void draw_svg(picture *p, output *out) {
    double height = fmin(fmax(PLOT_WIDTH / picture_ratio(p), LOWEST_PLOT), HIGHEST_PLOT);
    height = ceil(height / BIN_SIZE) * BIN_SIZE;
    picture_fit(p, PLOT_WIDTH / height);
    drawing d = {p, &out->pending, {PLOT_WIDTH, height, 6.7, 13, 8, false}};
    int full_width = LEFT + PLOT_WIDTH + legend_width(p), full_height = TOP + (int)height + BOTTOM;

    text_printf(d.svg,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\" "
                "fill=\"#24292f\">\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                "<g transform=\"translate(%d %d)\">\n",
                full_width, full_height, full_width, full_height, LEFT, TOP);
    add_text(d.svg, 0, -24, " font-size=\"15\" font-weight=\"bold\"", &p->title);
    draw_frame(&d);
    draw_scale(&d);
    if (p->count > MOST_MARKS)
        draw_bins(&d);
    else
        draw_marks(&d);
    draw_labels(&d);
    draw_legend(&d);
    if (p->remark.size) add_text(d.svg, 0, height + 60, " fill=\"#57606a\"", &p->remark);
    text_add(d.svg, "</g>\n</svg>\n");
}
