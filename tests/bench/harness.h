/* Races scenedb against a baseline, compares their answers and prints the medians. Any failure ends
 * the program, so workloads need no error paths. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include "scenedb/database.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { REFERENCE_ZONES = 1000 }; /* the size at which the targets hold */

typedef struct bench_settings {
    size_t zones;
    unsigned runs; /* 0 leaves it to each race */
    bool json;
    bool quick; /* little work, for comparing answers only */
    bool no_baseline;
} bench_settings;

extern bench_settings settings;

/* `full`, or a small share of it in a quick run. */
size_t amount(size_t full);

/* ---- Rows ---- */

/* At most one member is set. */
typedef struct bench_target {
    double speedup; /* at least this many times the baseline's speed */
    double within;  /* at most this many times the baseline's time or size */
} bench_target;

typedef struct bench_row {
    const char *name;
    const char *baseline;
    bench_target target;
    size_t touched; /* the entities that a run touches; 0 where the work is fixed */
    size_t entities;
    double scenedb_ms;
    double baseline_ms;
} bench_row;

/* Prints and remembers a row, and fills in `entities`. */
void report_row(bench_row row);

/* Prints something that is not a time, to standard error under --json. `baseline` may be NULL. */
void report_figure(const char *name, const char *unit, double value, const char *baseline,
                   double baseline_value, bench_target target);

/* An earlier row at the present size, or NULL. Valid until the next row. */
const bench_row *row_named(const char *name);

/* While `holds`, rows and figures against SQLite are kept back. Each then takes the place of the
 * next one with its name if SQLite did better in it, and its baseline says "one_table". */
void report_hold(bool holds);

void report_heading(void);

/* Compares each row's time per entity touched, at each size, with that at `middle_zones`. */
void report_growth(size_t middle_zones);
void report_summary(void);

/* ---- Races ---- */

/* Only `run` is timed. The side's answer is what `after` returns, or else what `run` does. */
typedef struct bench_side {
    uint64_t (*run)(void *context);
    void (*before)(void *context);
    uint64_t (*after)(void *context);
} bench_side;

typedef struct bench_race {
    bench_row row; /* without the times */
    void *context;
    bench_side scenedb;
    bench_side baseline;
    void (*next_round)(void *context); /* chooses the work of the next round; may be NULL */
    unsigned rounds;                   /* the sides take turns this many times */
    unsigned repeats;                  /* runs in a turn, for work that changes nothing; 0 is 1 */
    void *fresh; /* for an aged scene: a context in a fresh one, which then gets a turn too */
} bench_race;

void race(const bench_race *race);

/* The median time of one side alone, whose answer must be `expected`. */
double time_side(bench_side side, void *context, unsigned runs, uint64_t expected);

/* How often to run something that a full run repeats `usual` times. */
unsigned run_count(unsigned usual);

double now_ms(void);

/* Sorts the samples. */
double median(double *samples, size_t count);

/* ---- Answers ---- */

/* A good hash, and the source of all that is random here. */
static inline uint64_t mix(uint64_t number) {
    number += 0x9E3779B97F4A7C15U;
    number = (number ^ number >> 30) * 0xBF58476D1CE4E5B9U;
    number = (number ^ number >> 27) * 0x94D049BB133111EBU;
    return number ^ number >> 31;
}

static inline size_t random_below(uint64_t *state, size_t bound) { return mix(++*state) % bound; }

/* A fact about an entity. Answers are sums of these, so the order of facts does not matter. */
uint64_t digest(uint64_t id, const void *data, size_t size);
uint64_t digest_ids(const scn_id *ids, size_t count);
void require_agreement(const char *workload, uint64_t scenedb, uint64_t baseline);

/* ---- Failing, memory and files ---- */

__attribute__((format(printf, 1, 2))) _Noreturn void die(const char *format, ...);

/* For a call on a transaction, and for one that fills in `&failure`. */
#define MUST(txn, call) must((call), (txn), #call)
#define MUST_DO(call) must((call), NULL, #call)
void must(scn_status status, const scn_txn *txn, const char *call);
extern scn_error failure;

/* Zeroed, with every page touched. */
void *allocate(size_t count, size_t size);

typedef struct file_path {
    char text[1024];
} file_path;

/* In a folder under $TMPDIR that is removed when the program exits. */
file_path scratch_path(const char *name);

/* Also removes what scenedb and SQLite keep beside the file. */
void remove_database(const char *path);
double file_megabytes(const char *path);

#endif
