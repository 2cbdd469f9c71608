#include "workloads.h"

typedef struct workload {
    const char *name;
    void (*run)(bench_scene *scene);
    unsigned flags;
} workload;

#define DESCRIBE_WORKLOAD(name, flags) {#name, bench_##name, flags},
static const workload workloads[] = {WORKLOADS(DESCRIBE_WORKLOAD)};

enum { MAX_ZONES = 100000 };

static bool chosen[COUNT_OF(workloads)];

static _Noreturn void usage(FILE *out, int status) {
    fputs("usage: bench [OPTION...]\n"
          "  --json          one object a line; figures that are not times go to standard error\n"
          "  --zones N       the size of the scene, at 1,011 entities a zone; default 1000\n"
          "  --growth        run at 1/1000, 1/10, 1 and 10 times that size, and compare\n"
          "  --only A,B      just these workloads\n"
          "  --runs N        rounds of each workload\n"
          "  --no-baseline   scenedb alone, for a profiler; answers are not compared\n"
          "  --quick         little work, only to compare answers\n"
          "Files go under $TMPDIR, or else /var/tmp. Workloads:\n ",
          out);
    for (size_t i = 0; i < COUNT_OF(workloads); i++) fprintf(out, " %s", workloads[i].name);
    fputc('\n', out);
    exit(status);
}

static size_t read_count(const char *option, const char *text, size_t limit) {
    char *end;
    unsigned long count = strtoul(text, &end, 10);
    if (!*end && count >= 1 && count <= limit) return count;
    fprintf(stderr, "bench: %s takes a number from 1 to %zu\n", option, limit);
    exit(2);
}

static void choose(char *names) {
    for (char *name = strtok(names, ","); name; name = strtok(NULL, ",")) {
        size_t i = 0;
        while (i < COUNT_OF(workloads) && strcmp(workloads[i].name, name) != 0) i++;
        if (i == COUNT_OF(workloads)) {
            fprintf(stderr, "bench: no workload \"%s\"\n", name);
            usage(stderr, 2);
        }
        chosen[i] = true;
    }
}

static void run_at_size(size_t zones) {
    unsigned left_out = (WITH_SQL ? 0U : NEEDS_SQL) | (WITH_FORMATS ? 0U : NEEDS_FORMATS) |
                        (WITH_SEALED ? 0U : NEEDS_SEALED);
    settings.zones = zones;
    report_heading();
    bench_scene *scenes[2] = {NULL}; /* by `one_table` */
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        if (!chosen[i] || workloads[i].flags & left_out) continue;
        bool runs_twice = workloads[i].flags & BOTH_SCHEMAS && !settings.no_baseline;
        for (int one_table = runs_twice; one_table >= 0; one_table--) {
            bench_scene **scene = &scenes[one_table];
            if (!*scene) *scene = scene_create(one_table ? "flat" : "scene", zones);
            (*scene)->one_table = one_table;
            report_hold(one_table);
            workloads[i].run(*scene);
            if (!(workloads[i].flags & SPOILS)) continue;
            scene_destroy(*scene);
            *scene = NULL;
        }
    }
    scene_destroy(scenes[0]);
    scene_destroy(scenes[1]);
}

static void run_growth(size_t middle) {
    if (middle >= 1000) run_at_size(middle / 1000);
    if (middle >= 10) run_at_size(middle / 10);
    run_at_size(middle);
    run_at_size(middle * 10);
    report_growth(middle);
}

int main(int argc, char **argv) {
    size_t zones = REFERENCE_ZONES;
    bool growth = false, only = false;
    for (int i = 1; i < argc; i++) {
        const char *option = argv[i];
        bool has_value = i + 1 < argc;
        if (strcmp(option, "--json") == 0)
            settings.json = true;
        else if (strcmp(option, "--growth") == 0)
            growth = true;
        else if (strcmp(option, "--quick") == 0)
            settings.quick = true;
        else if (strcmp(option, "--no-baseline") == 0)
            settings.no_baseline = true;
        else if (strcmp(option, "--zones") == 0 && has_value)
            zones = read_count(option, argv[++i], MAX_ZONES);
        else if (strcmp(option, "--runs") == 0 && has_value)
            settings.runs = (unsigned)read_count(option, argv[++i], 1000000);
        else if (strcmp(option, "--only") == 0 && has_value)
            only = true, choose(argv[++i]);
        else if (strcmp(option, "--help") == 0)
            usage(stdout, 0);
        else
            usage(stderr, 2);
    }
    for (size_t i = 0; i < COUNT_OF(workloads) && !only; i++)
        chosen[i] = !growth || workloads[i].flags & GROWS;

    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* saves SQLite a mutex on every allocation */
    growth ? run_growth(zones) : run_at_size(zones);
    report_summary();
    return 0;
}
