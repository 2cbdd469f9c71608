/* Entities projected on a plane, and what the two ways of drawing them share. */
#ifndef SHELL_PICTURE_H
#define SHELL_PICTURE_H

#include "shell/render/values.h"
#include "shell/terminal/output.h"

/* The legend has an entry for each of the commonest tags, and these two. In a legend of values
 * they are the other values, and null. */
enum { LEGEND_TAGS = 7, OTHER_TAGS = LEGEND_TAGS, UNTAGGED, LEGEND_SIZE };

typedef struct mark {
    scn_id id;
    float world[3];
    uint8_t entry; /* in the legend */
} mark;

typedef struct legend_entry {
    text name;      /* safe, like all text here */
    size_t count;   /* drawn as this entry */
    size_t holders; /* of the tag; some may be drawn as a rarer one */
} legend_entry;

/* "#enemy (3)", or "#enemy (3 of 5)". */
void text_add_legend_entry(text *t, const legend_entry *entry);

typedef struct label {
    const mark *mark;
    text name;
} label;

typedef struct axis {
    size_t index; /* into a mark's world position */
    double min, max;
    bool reversed; /* it grows to the left, or upwards */
} axis;

typedef struct picture {
    text title;
    text remark; /* on what was left out; may be empty */
    mark *marks;
    size_t count;
    axis across, down;
    legend_entry legend[LEGEND_SIZE];
    bool is_graded; /* the entries are numbers, in rising order */
    label *labels;  /* the most telling first */
    size_t label_count;
} picture;

/* With more marks than this, a drawing shows how many lie in each bin, and no labels. */
enum { MOST_MARKS = 5000 };

/* Sets the axes and their ranges. `plane` is like "xz", or NULL for the one that suits the marks.
 * With `trim`, a few marks so far away that they would squash the rest into a dot are dropped. */
void picture_frame(picture *p, const char *plane, bool trim);
void picture_free(picture *p);

static inline char axis_name(const axis *a) { return "xyz"[a->index]; }

/* Where a coordinate falls, from 0 at the left or top to 1. */
double axis_share(const axis *a, double coordinate);

/* The largest of 1, 2 or 5 times a power of ten that is at most `limit`. */
double round_step(double limit);

/* Lists about `wanted` round coordinates in the axis's range, and returns how many. */
enum { MOST_TICKS = 32 };
size_t axis_ticks(const axis *a, size_t wanted, double out_ticks[MOST_TICKS]);
void text_add_coordinate(text *t, double coordinate);

typedef struct bin {
    size_t count;
    size_t by_entry[LEGEND_SIZE];
} bin;

/* Row by row; the caller frees them. */
bin *picture_bins(const picture *p, size_t columns, size_t rows, size_t *out_fullest);

/* Which entry to draw a bin as: the commonest tag in it, and untagged only if all are. */
size_t bin_entry(const bin *b);

/* From 0 for one mark to 1 for the fullest bin, on a logarithmic scale. */
double bin_density(const bin *b, size_t fullest);

typedef struct rectangle {
    double x, y, width, height;
} rectangle;

/* The sizes of a drawing, in its own units. */
typedef struct canvas {
    double width, height;
    double letter_width, line_height;
    double mark_size;
    bool whole_cells; /* everything snaps to whole units */
} canvas;

rectangle mark_rectangle(const picture *p, const canvas *on, const mark *m);

typedef struct placed_label {
    const label *label;
    rectangle at;
} placed_label;

/* Puts up to `capacity` labels beside their marks, where they cover neither marks nor each other.
 * Returns how many. */
size_t place_labels(const picture *p, const canvas *on, placed_label *out_placed, size_t capacity);

/* Both may widen the axes' ranges, so that a unit is as long on one as on the other. */
void draw_in_terminal(picture *p, output *out);
void draw_svg(picture *p, output *out);

/* Widens the ranges to the shape of a drawing that is `ratio` times as wide as it is high. */
void picture_fit(picture *p, double ratio);

/* How many times as wide as high the marks' extent is. */
double picture_ratio(const picture *p);

#endif
