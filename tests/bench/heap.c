/* Peak heap, counted exactly: this program's malloc stands in front of glibc's, for LMDB too. */
#include "workloads.h"

#include "scenedb/save.h"

#if defined(__GLIBC__) && !defined(WITH_SANITIZERS)

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);

static bool counting; /* never while something is timed */
static atomic_llong in_use, peak;

static void *count_in(void *memory) {
    if (!counting) return memory;
    long long size = (long long)malloc_usable_size(memory),
              now = atomic_fetch_add(&in_use, size) + size;
    if (now > peak) peak = now;
    return memory;
}

static void count_out(void *memory) {
    if (counting) in_use -= (long long)malloc_usable_size(memory);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
#pragma GCC visibility push(default)
void *malloc(size_t size) { return count_in(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return count_in(__libc_calloc(count, size)); }

void *realloc(void *memory, size_t size) {
    count_out(memory);
    return count_in(__libc_realloc(memory, size));
}

void *memalign(size_t alignment, size_t size) { return count_in(__libc_memalign(alignment, size)); }
void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

int posix_memalign(void **out, size_t alignment, size_t size) {
    *out = memalign(alignment, size);
    return *out ? 0 : ENOMEM;
}

void free(void *memory) {
    count_out(memory);
    __libc_free(memory);
}
#pragma GCC visibility pop
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void build(bench_scene *scene) {
    scenedb_reset(scene);
    scenedb_load(scene);
}

static void run_statement(bench_scene *scene, const char *text, bool writes) {
    scene_open_scenedb(scene);
    scn_txn *txn = writes ? begin_write(scene->db) : begin_read(scene->db);
    scn_rows *rows;
    const scn_value *values;
    scn_status status;
    MUST(txn, scn_txn_execute(txn, text, &rows));
    while ((status = scn_rows_next(rows, &values, &failure)) != SCN_DONE) MUST_DO(status);
    scn_rows_close(rows);
    if (writes)
        commit(txn);
    else
        scn_txn_abort(txn);
}

static void find_all(bench_scene *scene) {
    run_statement(scene, "find //* select name(), Transform.position.x", false);
}

static void save_all(bench_scene *scene) {
    scene_open_scenedb(scene);
    scn_txn *txn = begin_write(scene->db);
    for (size_t first = 0; first < scene->count; first += ZONE_SIZE) {
        scn_id ids[ZONE_SIZE];
        for (size_t i = 0; i < ZONE_SIZE; i++) {
            ids[i] = scene->entities[first + i].id;
            scene->transforms[first + i].position.x += 0.125F;
        }
        MUST(txn, scn_component_set(txn, scn_layout_transform(), ids, ZONE_SIZE,
                                    scene->transforms + first));
    }
    commit(txn);
}

static void pack(bench_scene *scene) {
    file_path path = scratch_path("heap.save");
    scn_target target = {sizeof target, path.text, .packed = WITH_SEALED};
    scene_open_scenedb(scene);
    MUST_DO(scn_db_save_to(scene->db, &target, NULL, NULL, &failure));
    remove(path.text);
}

static void destroy_all(bench_scene *scene) { run_statement(scene, "destroy tree /*", true); }

/* Each step starts from a closed file, so that all that the library holds is counted. */
void bench_heap(bench_scene *scene) {
    static const struct {
        const char *name;
        void (*run)(bench_scene *scene);
    } steps[] = {{"peak_heap_build", build},       {"peak_heap_open", scene_open_scenedb},
                 {"peak_heap_find_all", find_all}, {"peak_heap_pack", pack},
                 {"peak_heap_save_all", save_all}, {"peak_heap_destroy_all", destroy_all}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        scene_close(scene);
        in_use = peak = 0;
        counting = true;
        steps[i].run(scene);
        counting = false;
        report_figure(steps[i].name, "MB", (double)peak / 1e6, NULL, 0, (bench_target){0});
    }
}

#else

void bench_heap(bench_scene *scene) {
    (void)scene;
    fputs("Peak heap is measured only with glibc and without sanitizers.\n", stderr);
}

#endif
