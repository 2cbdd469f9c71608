#include "shell/render/picture.h"

#include <math.h>
#include <stdlib.h>

enum { X, Y, Z };
enum { SAMPLE = 4096 };

typedef struct spread {
    double min, max;
    double low, high; /* between which all but the outermost lie */
} spread;

static int compare_floats(const void *a, const void *b) {
    float left = *(const float *)a, right = *(const float *)b;
    return (left > right) - (left < right);
}

static spread measure(const picture *p, size_t index) {
    spread s = {INFINITY, -INFINITY};
    for (size_t i = 0; i < p->count; i++) {
        s.min = fmin(s.min, p->marks[i].world[index]);
        s.max = fmax(s.max, p->marks[i].world[index]);
    }
    /* The step is irrational, so that the sample does not keep time with a grid of entities. */
    float sample[SAMPLE];
    size_t count = smaller(p->count, SAMPLE);
    for (size_t i = 0; i < count; i++) {
        double share = fmod((double)i * 0.6180339887498949, 1);
        sample[i] =
            p->marks[count < p->count ? (size_t)(share * (double)p->count) : i].world[index];
    }
    qsort(sample, count, sizeof *sample, compare_floats);
    size_t outermost = count < 10 ? 0 : larger(count / 40, 1);
    s.low = sample[outermost];
    s.high = sample[count - 1 - outermost];
    return s;
}

/* From above, unless the scene is nearly flat in another plane. A stray camera or light does not
 * make a 2D scene deep. */
static const char *suitable_plane(const spread spreads[3]) {
    double size[3], bulk = 0;
    for (size_t i = 0; i < 3; i++) bulk += size[i] = spreads[i].high - spreads[i].low;
    for (size_t i = 0; i < 3 && bulk == 0; i++) size[i] = spreads[i].max - spreads[i].min;
    if (size[Z] * 4 < size[Y] && size[Z] <= size[X]) return "xy";
    if (size[X] * 4 < size[Y]) return "zy";
    return "xz";
}

static bool contains(const axis *a, const mark *m) {
    return m->world[a->index] >= a->min && m->world[a->index] <= a->max;
}

static void trim_marks(picture *p, const spread *across, const spread *down) {
    double reach = 4 * fmax(across->high - across->low, down->high - down->low);
    if (reach == 0) return;
    axis near_across = {p->across.index, across->low - reach, across->high + reach};
    axis near_down = {p->down.index, down->low - reach, down->high + reach};
    size_t kept = 0;
    for (size_t i = 0; i < p->count; i++)
        if (contains(&near_across, &p->marks[i]) && contains(&near_down, &p->marks[i]))
            p->marks[kept++] = p->marks[i];
    if (kept == p->count) return;
    text_printf(&p->remark, "%s%zu far outside the frame; `frame all` shows everything",
                p->remark.size ? "; " : "", p->count - kept);
    p->count = kept;
}

static void widen(axis *a, double size) {
    double middle = (a->min + a->max) / 2;
    a->min = middle - size / 2;
    a->max = middle + size / 2;
}

static double axis_size(const axis *a) { return a->max - a->min; }

void picture_frame(picture *p, const char *plane, bool trim) {
    spread spreads[3] = {measure(p, X), measure(p, Y), measure(p, Z)};
    if (!plane) plane = suitable_plane(spreads);
    size_t across = (size_t)(plane[0] - 'x'), down = (size_t)(plane[1] - 'x');
    p->across.index = across;
    p->down.index = down;
    if (trim) trim_marks(p, &spreads[across], &spreads[down]);

    spread wide = measure(p, across), high = measure(p, down);
    p->across = (axis){across, wide.min, wide.max, false};
    p->down = (axis){down, high.min, high.max, down == Y};
    double margin = fmax(axis_size(&p->across), axis_size(&p->down)) * 0.08;
    if (margin == 0) margin = fmax(2, fmax(fabs(wide.max), fabs(high.max)) / 1000);
    widen(&p->across, axis_size(&p->across) + margin);
    widen(&p->down, axis_size(&p->down) + margin);
}

double picture_ratio(const picture *p) { return axis_size(&p->across) / axis_size(&p->down); }

void picture_fit(picture *p, double ratio) {
    if (picture_ratio(p) < ratio)
        widen(&p->across, axis_size(&p->down) * ratio);
    else
        widen(&p->down, axis_size(&p->across) / ratio);
}

void picture_free(picture *p) {
    text_free(&p->title);
    text_free(&p->remark);
    free(p->marks);
    for (size_t i = 0; i < LEGEND_SIZE; i++) text_free(&p->legend[i].name);
    for (size_t i = 0; i < p->label_count; i++) text_free(&p->labels[i].name);
    free(p->labels);
}

void text_add_legend_entry(text *t, const legend_entry *entry) {
    text_printf(t, "%s (%zu", entry->name.data, entry->count);
    if (entry->holders > entry->count) text_printf(t, " of %zu", entry->holders);
    text_add(t, ")");
}

/* ---- Axes ---- */

/* fmax drops the NaN of a range too small for the coordinates' precision. */
double axis_share(const axis *a, double coordinate) {
    double share = fmin(fmax((coordinate - a->min) / axis_size(a), 0), 1);
    return a->reversed ? 1 - share : share;
}

double round_step(double limit) {
    double power = pow(10, floor(log10(limit)));
    return power * (limit >= 5 * power ? 5 : limit >= 2 * power ? 2 : 1);
}

size_t axis_ticks(const axis *a, size_t wanted, double out_ticks[MOST_TICKS]) {
    double step = round_step(2 * axis_size(a) / (double)larger(wanted, 2));
    double first = ceil(a->min / step);
    size_t count = 0;
    for (; count < MOST_TICKS && (first + (double)count) * step <= a->max; count++)
        out_ticks[count] = (first + (double)count) * step;
    return count;
}

void text_add_coordinate(text *t, double coordinate) {
    text_printf(t, "%.9g", coordinate == 0 ? 0 : coordinate);
}

/* ---- Bins ---- */

static size_t cell_of(const axis *a, const mark *m, size_t cells) {
    return smaller((size_t)(axis_share(a, m->world[a->index]) * (double)cells), cells - 1);
}

bin *picture_bins(const picture *p, size_t columns, size_t rows, size_t *out_fullest) {
    bin *bins = allocate(columns * rows, sizeof *bins);
    *out_fullest = 0;
    for (const mark *m = p->marks; m < p->marks + p->count; m++) {
        bin *b = &bins[cell_of(&p->down, m, rows) * columns + cell_of(&p->across, m, columns)];
        b->by_entry[m->entry]++;
        *out_fullest = larger(*out_fullest, ++b->count);
    }
    return bins;
}

size_t bin_entry(const bin *b) {
    size_t best = 0;
    for (size_t i = 1; i < UNTAGGED; i++)
        if (b->by_entry[i] >= b->by_entry[best]) best = i;
    return b->by_entry[best] ? best : UNTAGGED;
}

double bin_density(const bin *b, size_t fullest) {
    return fullest > 1 ? log((double)b->count) / log((double)fullest) : 0;
}

/* ---- Labels ---- */

rectangle mark_rectangle(const picture *p, const canvas *on, const mark *m) {
    if (on->whole_cells)
        return (rectangle){(double)cell_of(&p->across, m, (size_t)on->width),
                           (double)cell_of(&p->down, m, (size_t)on->height), 1, 1};
    double half = on->mark_size / 2;
    return (rectangle){axis_share(&p->across, m->world[p->across.index]) * on->width - half,
                       axis_share(&p->down, m->world[p->down.index]) * on->height - half,
                       on->mark_size, on->mark_size};
}

static bool overlap(rectangle a, rectangle b) {
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

typedef struct layout {
    const canvas *canvas;
    rectangle *taken; /* the marks, then the labels */
    size_t count;
} layout;

/* A letter's width stays clear at both ends. */
static bool is_free(const layout *l, rectangle r) {
    const canvas *on = l->canvas;
    if (r.x < 0 || r.y < 0 || r.x + r.width > on->width || r.y + r.height > on->height)
        return false;
    rectangle padded = {r.x - on->letter_width * 0.5, r.y, r.width + on->letter_width, r.height};
    for (size_t i = 0; i < l->count; i++)
        if (overlap(padded, l->taken[i])) return false;
    return true;
}

static bool find_room(const layout *l, rectangle spot, const label *name, rectangle *out_room) {
    const canvas *on = l->canvas;
    double width = (double)display_width(name->name.data, name->name.size) * on->letter_width;
    double gap = on->whole_cells ? 1 : on->letter_width * 0.6, height = on->line_height;
    double beside = spot.y + (spot.height - height) / 2,
           centred = spot.x + (spot.width - width) / 2;
    const rectangle tries[] = {{spot.x + spot.width + gap, beside, width, height},
                               {spot.x - gap - width, beside, width, height},
                               {centred, spot.y - height - 0.01, width, height},
                               {centred, spot.y + spot.height + 0.01, width, height}};
    /* In a grid of letters, a name above or below a mark is hard to match to it. */
    for (size_t i = 0; i < (on->whole_cells ? 2 : COUNT_OF(tries)); i++) {
        *out_room = tries[i];
        if (is_free(l, tries[i])) return true;
    }
    return false;
}

/* Coin, Coin2 and Coin.003 are alike. */
static size_t stem_size(const text *name) {
    size_t size = name->size;
    while (size && strchr("0123456789._- ()", name->data[size - 1])) size--;
    return size;
}

/* One label for a spot, and in a crowded picture one for each neighbourhood of things that are
 * alike, leave room for those that say more. */
static bool is_redundant(const picture *p, const canvas *on, const label *name,
                         const placed_label *placed, size_t count) {
    size_t stem = stem_size(&name->name);
    rectangle spot = mark_rectangle(p, on, name->mark);
    rectangle around = {spot.x - on->width / 6, spot.y - on->height / 6, on->width / 3,
                        on->height / 3};
    for (size_t i = 0; i < count; i++) {
        const label *other = placed[i].label;
        bool alike =
            stem_size(&other->name) == stem && !memcmp(other->name.data, name->name.data, stem);
        bool crowded = p->label_count > 40;
        if (overlap(alike && crowded ? around : spot, mark_rectangle(p, on, other->mark)))
            return true;
    }
    return false;
}

size_t place_labels(const picture *p, const canvas *on, placed_label *out_placed, size_t capacity) {
    if (!p->label_count) return 0;
    layout l = {on, allocate(p->count + capacity, sizeof(rectangle)), p->count};
    for (size_t i = 0; i < p->count; i++) l.taken[i] = mark_rectangle(p, on, &p->marks[i]);
    size_t count = 0;
    for (const label *name = p->labels; name < p->labels + p->label_count && count < capacity;
         name++) {
        rectangle room;
        if (is_redundant(p, on, name, out_placed, count) ||
            !find_room(&l, mark_rectangle(p, on, name->mark), name, &room))
            continue;
        l.taken[l.count++] = room;
        out_placed[count++] = (placed_label){name, room};
    }
    free(l.taken);
    return count;
}
