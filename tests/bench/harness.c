#include "harness.h"

#include <ftw.h>
#include <glob.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

bench_settings settings;
scn_error failure;

static char scratch_folder[sizeof(file_path) / 2];
static pid_t scratch_owner;

size_t amount(size_t full) { return settings.quick ? (full + 99) / 100 : full; }

unsigned run_count(unsigned usual) {
    if (settings.runs) return settings.runs;
    return settings.quick && usual > 2 ? 2 : usual;
}

double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, compare_times);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

/* Runs a side `count` times, stores the times and gives the answer, which must not vary. */
static uint64_t take_turn(bench_side side, void *context, double *out_times, size_t count) {
    uint64_t first_answer = 0;
    for (size_t i = 0; i < count; i++) {
        if (side.before) side.before(context);
        double start = now_ms();
        uint64_t answer = side.run(context);
        out_times[i] = now_ms() - start;
        if (side.after) answer = side.after(context);
        if (i == 0) first_answer = answer;
        require_agreement("a repeated run", answer, first_answer);
    }
    return first_answer;
}

void race(const bench_race *race) {
    size_t rounds = run_count(race->rounds);
    size_t repeats = race->repeats && !settings.quick ? race->repeats : 1;
    size_t samples = rounds * repeats;
    double *ours = allocate(3 * samples, sizeof *ours), *theirs = ours + samples;
    double *fresh = theirs + samples;
    for (size_t done = 0; done < samples; done += repeats) {
        if (race->next_round) race->next_round(race->context);
        uint64_t answer = take_turn(race->scenedb, race->context, ours + done, repeats);
        if (race->fresh) take_turn(race->scenedb, race->fresh, fresh + done, repeats);
        if (settings.no_baseline) continue;
        require_agreement(race->row.name, answer,
                          take_turn(race->baseline, race->context, theirs + done, repeats));
    }
    bench_row row = race->row;
    row.scenedb_ms = median(ours, samples);
    row.baseline_ms = median(theirs, samples);
    report_row(row);
    if (race->fresh) {
        char name[32];
        snprintf(name, sizeof name, "%s_to_fresh", row.name);
        report_row((bench_row){name,
                               "fresh",
                               {.within = 3},
                               row.touched,
                               .scenedb_ms = row.scenedb_ms,
                               .baseline_ms = median(fresh, samples)});
    }
    free(ours);
}

double time_side(bench_side side, void *context, unsigned runs, uint64_t expected) {
    double *times = allocate(runs, sizeof *times);
    require_agreement("a run by itself", take_turn(side, context, times, runs), expected);
    double middle = median(times, runs);
    free(times);
    return middle;
}

uint64_t digest(uint64_t id, const void *data, size_t size) {
    uint64_t hash = mix(id) + size;
    for (size_t done = 0; done < size; done += 8) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + done, size - done < 8 ? size - done : 8);
        hash = mix(hash ^ word);
    }
    return hash;
}

uint64_t digest_ids(const scn_id *ids, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += mix(ids[i]);
    return sum;
}

void require_agreement(const char *workload, uint64_t scenedb, uint64_t baseline) {
    if (scenedb == baseline) return;
    die("the answers of %s differ: %016jx and %016jx", workload, (uintmax_t)scenedb,
        (uintmax_t)baseline);
}

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

void must(scn_status status, const scn_txn *txn, const char *call) {
    if (status == SCN_OK) return;
    const scn_error *error = txn ? scn_txn_error(txn) : &failure;
    die("%s gave %s: %s", call, scn_status_name(status), error->message);
}

void *allocate(size_t count, size_t size) {
    void *memory = reallocarray(NULL, count ? count : 1, size);
    if (!memory) die("out of memory");
    explicit_bzero(memory,
                   count * size); /* unlike calloc, it leaves no page fault to a timed run */
    return memory;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void) {
    if (getpid() == scratch_owner) nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

file_path scratch_path(const char *name) {
    if (!scratch_owner) {
        const char *base = getenv("TMPDIR");
        snprintf(scratch_folder, sizeof scratch_folder, "%s/scenedb-bench-XXXXXX",
                 base && *base ? base : "/var/tmp"); /* /tmp is often in memory, with free syncs */
        if (!mkdtemp(scratch_folder)) die("cannot make the folder %s", scratch_folder);
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    file_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", scratch_folder, name);
    return path;
}

void remove_database(const char *path) {
    char pattern[sizeof(file_path) + 1];
    snprintf(pattern, sizeof pattern, "%s*", path);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) return;
    for (size_t i = 0; i < found.gl_pathc; i++) remove(found.gl_pathv[i]);
    globfree(&found);
}

double file_megabytes(const char *path) {
    struct stat info;
    if (stat(path, &info) != 0) die("cannot find %s", path);
    return (double)info.st_size / 1e6;
}
