/* The table, the JSON lines and the growth report. */
#include "scene.h"

enum { MAX_ROWS = 512, MAX_ROW_NAME = 48 };

static bench_row rows[MAX_ROWS];
static char row_names[MAX_ROWS][MAX_ROW_NAME];
static size_t row_count;
static unsigned targets_met, targets_missed;

static bench_row held[MAX_ROWS]; /* a figure's numbers stand in place of the times */
static char held_names[MAX_ROWS][MAX_ROW_NAME];
static size_t held_count;
static bool is_holding;

void report_hold(bool holds) {
    if (holds) held_count = 0;
    is_holding = holds;
}

/* False if the row is not to be shown. */
static bool choose_schema(bench_row *row) {
    if (!row->baseline || strncmp(row->baseline, "sqlite", 6) != 0) return !is_holding;
    if (is_holding) {
        snprintf(held_names[held_count], MAX_ROW_NAME, "%s", row->name);
        held[held_count++] = *row;
        return false;
    }
    for (size_t i = 0; i < held_count; i++) {
        if (strcmp(held_names[i], row->name) != 0) continue;
        *held_names[i] = '\0';
        if (held[i].baseline_ms / held[i].scenedb_ms >= row->baseline_ms / row->scenedb_ms) break;
        row->scenedb_ms = held[i].scenedb_ms;
        row->baseline_ms = held[i].baseline_ms;
        row->baseline = "one_table";
    }
    return true;
}

static FILE *table(void) { return settings.json ? stderr : stdout; }

void report_heading(void) {
    if (settings.json) return;
    printf("\n%zu entities\n%-24s %13s %13s %-14s %-15s %s\n", settings.zones * ZONE_SIZE,
           "workload", "scenedb", "baseline", "", "ratio", "target");
}

static void print_comparison(double value, double baseline, bench_target target, bool judged) {
    bool as_speedup = target.speedup > 0 || (target.within == 0 && value < baseline);
    double ratio = as_speedup ? baseline / value : value / baseline;
    fprintf(table(), ratio < 0.1 ? "%7.4fx %-6s" : "%7.2fx %-6s", ratio,
            as_speedup ? "faster" : "of it");
    if (!judged || (target.speedup == 0 && target.within == 0)) return;
    bool met = as_speedup ? ratio >= target.speedup : ratio <= target.within;
    fprintf(table(), " %s %gx: %s", as_speedup ? "at least" : "at most",
            target.speedup + target.within, met ? "met" : "MISSED");
    ++*(met ? &targets_met : &targets_missed);
}

static int decimals(double value) { return value < 1 ? 4 : value < 100 ? 2 : 0; }

static void print_row(const bench_row *row, const char *unit) {
    double value = row->scenedb_ms, baseline = row->baseline_ms;
    fprintf(table(), "%-24s %10.*f %s", row->name, decimals(value), value, unit);
    if (row->baseline && !settings.no_baseline) {
        fprintf(table(), " %10.*f %s %-14s ", decimals(baseline), baseline, unit, row->baseline);
        print_comparison(value, baseline, row->target, settings.zones == REFERENCE_ZONES);
    }
    fputc('\n', table());
    fflush(table());
}

void report_figure(const char *name, const char *unit, double value, const char *baseline,
                   double baseline_value, bench_target target) {
    bench_row row = {name, baseline, target, .scenedb_ms = value, .baseline_ms = baseline_value};
    if (choose_schema(&row)) print_row(&row, unit);
}

static void print_json(const bench_row *row) {
    printf("{\"workload\": \"%s\", \"entities\": %zu, \"scenedb_ms\": %.6f, \"baseline\": \"%s\", "
           "\"baseline_ms\": ",
           row->name, row->entities, row->scenedb_ms, row->baseline);
    if (settings.no_baseline)
        puts("null}");
    else
        printf("%.6f}\n", row->baseline_ms);
    fflush(stdout);
}

void report_row(bench_row row) {
    if (!choose_schema(&row)) return;
    if (row_count == MAX_ROWS) die("too many rows");
    snprintf(row_names[row_count], MAX_ROW_NAME, "%s", row.name);
    row.name = row_names[row_count];
    row.entities = settings.zones * ZONE_SIZE;
    rows[row_count++] = row;
    if (settings.json)
        print_json(&row);
    else
        print_row(&row, "ms");
}

static const bench_row *row_at_size(const char *name, size_t zones) {
    for (size_t i = 0; i < row_count; i++)
        if (rows[i].entities == zones * ZONE_SIZE && strcmp(rows[i].name, name) == 0)
            return &rows[i];
    return NULL;
}

const bench_row *row_named(const char *name) { return row_at_size(name, settings.zones); }

static double unit_cost_ns(const bench_row *row) {
    return row->scenedb_ms * 1e6 / (double)(row->touched ? row->touched : 1);
}

void report_growth(size_t middle_zones) {
    fprintf(table(), "\nGrowth: time per entity touched, or per run where the work is fixed\n");
    for (const bench_row *middle = rows; middle < rows + row_count; middle++) {
        if (middle->entities != middle_zones * ZONE_SIZE) continue;
        for (const bench_row *row = rows; row < rows + row_count; row++) {
            if (row == middle || strcmp(row->name, middle->name) != 0) continue;
            /* In a tiny scene the cost of a transaction outweighs that of its entities. */
            bool has_target = row->entities * 10 >= middle->entities;
            fprintf(table(), "%-24s %9zu entities %12.2f ns against %12.2f ", row->name,
                    row->entities, unit_cost_ns(row), unit_cost_ns(middle));
            print_comparison(unit_cost_ns(row), unit_cost_ns(middle), (bench_target){.within = 2},
                             has_target);
            fputc('\n', table());
        }
    }
}

void report_summary(void) {
    if (settings.json || settings.no_baseline) return;
    printf("\nAll answers agree.");
    if (targets_met + targets_missed)
        printf(" %u of %u targets met.", targets_met, targets_met + targets_missed);
    putchar('\n');
}
