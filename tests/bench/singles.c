/* One entity to a call, as a game's own code makes them. Each row races release 0.1, whose library
 * is loaded from $SCENEDB_RELEASED, and then EnTT. Writes are read back and rolled back. */
#include "workloads.h"

#include "scenedb.h"

#include <dlfcn.h>

enum { CALLS = 100000, HOT_ENTITIES = 16, SIBLINGS = 20000 };

/* clang-format off */
#define CALLS_USED(X) X(db_open) X(db_close) X(txn_begin_read) X(txn_begin_write) X(txn_abort) \
    X(layout_transform) X(component_get) X(component_set) X(entity_create) X(entity_destroy) \
    X(entity_children) X(tag_add)
/* clang-format on */

/* Both releases are called through such a table. */
typedef struct release {
#define DECLARE_CALL(name) __typeof__(scn_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    CALLS_USED(DECLARE_CALL)
    scn_db *db;
} release;

typedef struct singles {
    release present, released;
    const release *in_use;
    scn_txn *txn;
    const scn_layout *layout;
    registry *peer;
    size_t count;
    scn_id *ids, parent, *siblings;
    scn_transform value;
} singles;

#define TRY(call) ((call) == SCN_OK ? (void)0 : die("%s failed", #call))

static void load_released(release *out, bench_scene *scene) {
    const char *path = getenv("SCENEDB_RELEASED");
    if (!path || settings.no_baseline) return;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) die("%s", dlerror());
#define LOAD_CALL(name) *(void **)&out->name = dlsym(library, "scn_" #name);
    CALLS_USED(LOAD_CALL)
    file_path copy = scratch_path("released.scndb");
    MUST_DO(scn_db_save(scene->db, copy.text, NULL, NULL, &failure));
    TRY(out->db_open(copy.text, NULL, &out->db, NULL));
}

static uint64_t digest_position(scn_id id, const scn_transform *value) {
    uint32_t bits;
    memcpy(&bits, &value->position.x, sizeof bits);
    return id + bits;
}

/* ---- In scenedb ---- */

static void begin(singles *work, const release *which, bool writes) {
    work->in_use = which;
    work->layout = which->layout_transform();
    TRY(writes ? which->txn_begin_write(which->db, NULL, &work->txn, NULL)
               : which->txn_begin_read(which->db, &work->txn, NULL));
}

static uint64_t get_each(singles *work) {
    uint64_t sum = 0;
    scn_transform value;
    for (const scn_id *id = work->ids; id < work->ids + work->count; id++) {
        TRY(work->in_use->component_get(work->txn, work->layout, id, 1, &value, NULL));
        sum += digest_position(*id, &value);
    }
    return sum;
}

static uint64_t set_each(singles *work) {
    for (const scn_id *id = work->ids; id < work->ids + work->count; id++)
        TRY(work->in_use->component_set(work->txn, work->layout, id, 1, &work->value));
    return 0;
}

static void make_parent(singles *work) {
    TRY(work->in_use->entity_create(work->txn, SCN_SCENE, "Spawned", &work->parent));
}

static uint64_t create_each(singles *work) {
    for (scn_id *id = work->siblings; id < work->siblings + work->count; id++) {
        TRY(work->in_use->entity_create(work->txn, work->parent, NULL, id));
        TRY(work->in_use->component_set(work->txn, work->layout, id, 1, &work->value));
        TRY(work->in_use->tag_add(work->txn, "enemy", id, 1));
    }
    return 0;
}

static void make_siblings(singles *work) {
    make_parent(work);
    create_each(work);
}

/* The ids are positions among the siblings. */
static uint64_t destroy_half(singles *work) {
    for (size_t i = 0; i < work->count / 2; i++)
        TRY(work->in_use->entity_destroy(work->txn, work->siblings[work->ids[i]]));
    return 0;
}

static uint64_t count_siblings(singles *work) {
    size_t count;
    TRY(work->in_use->entity_children(work->txn, work->parent, 0, NULL, 0, &count));
    return count;
}

/* ---- The races ---- */

typedef struct single_call {
    const char *name;
    double share_of_released;
    void (*prepare)(singles *work); /* may be NULL */
    uint64_t (*run)(singles *work);
    uint64_t (*answer)(singles *work); /* NULL if it only reads */
    registry_work in_entt;
} single_call;

typedef struct contest {
    singles *work;
    const single_call *call;
    uint64_t answer;
} contest;

static void begin_in(contest *race, const release *which) {
    begin(race->work, which, race->call->answer);
    if (race->call->prepare) race->call->prepare(race->work);
}

static void begin_present(void *race) { begin_in(race, &((contest *)race)->work->present); }
static void begin_released(void *race) { begin_in(race, &((contest *)race)->work->released); }

static uint64_t run_calls(void *context) {
    contest *race = context;
    return race->answer = race->call->run(race->work);
}

static uint64_t roll_back(void *context) {
    contest *race = context;
    if (race->call->answer) race->answer = race->call->answer(race->work);
    race->work->in_use->txn_abort(race->work->txn);
    return race->answer;
}

#if WITH_ENTT
static void begin_entt(void *context) {
    contest *race = context;
    registry_prepare(race->work->peer, race->call->in_entt, race->work->ids, race->work->count,
                     &race->work->value);
}

static uint64_t run_entt(void *context) {
    contest *race = context;
    return race->answer = registry_run(race->work->peer);
}

static uint64_t end_entt(void *context) {
    contest *race = context;
    return race->call->answer ? registry_roll_back(race->work->peer) : race->answer;
}
#endif

static void race_calls(singles *work, single_call call) {
    size_t calls = call.run == destroy_half ? work->count / 2 : work->count;
    bench_race both = {.row = {call.name, "0.1", {.within = call.share_of_released}, calls},
                       .context = &(contest){work, &call},
                       .scenedb = {run_calls, begin_present, roll_back},
                       .baseline = {run_calls, begin_released, roll_back},
                       .rounds = 9};
    if (work->released.db || settings.no_baseline) race(&both);
#if WITH_ENTT
    char name[32];
    snprintf(name, sizeof name, "%s_entt", call.name);
    both.row = (bench_row){name, "entt", .touched = calls};
    both.baseline = (bench_side){run_entt, begin_entt, end_entt};
    if (work->peer) race(&both);
#endif
}

static void choose_ids(singles *work, size_t among) {
    uint64_t seed = among;
    for (size_t i = 0; i < work->count; i++) work->ids[i] = 1 + random_below(&seed, among);
}

static void shuffle_positions(singles *work) {
    uint64_t seed = 6;
    for (size_t i = 0; i < work->count; i++) {
        size_t other = random_below(&seed, i + 1);
        work->ids[i] = work->ids[other];
        work->ids[other] = i;
    }
}

void bench_singles(bench_scene *scene) {
    scene_open_scenedb(scene);
#define OWN_CALL(name) scn_##name,
    singles work = {{CALLS_USED(OWN_CALL) scene->db},
                    .count = amount(CALLS),
                    .ids = allocate(CALLS, sizeof(scn_id)),
                    .siblings = allocate(CALLS, sizeof(scn_id)),
                    .value = {{-1, -2, -3}, 1, {0, 0, 0, 1}}};
    load_released(&work.released, scene);
#if WITH_ENTT
    if (!settings.no_baseline) work.peer = scene_in_entt(scene);
#endif
    choose_ids(&work, HOT_ENTITIES);
    race_calls(&work, (single_call){"get_hot", 1 / 3.0, NULL, get_each, NULL, REGISTRY_GET});
    choose_ids(&work, scene->count);
    race_calls(&work, (single_call){"get_one", 0.5, NULL, get_each, NULL, REGISTRY_GET});
    race_calls(&work, (single_call){"set_one", 0.5, NULL, set_each, get_each, REGISTRY_SET});
    race_calls(&work, (single_call){"create_one", 0.5, make_parent, create_each, count_siblings,
                                    REGISTRY_CREATE});
    work.count = amount(SIBLINGS);
    shuffle_positions(&work);
    race_calls(&work, (single_call){"destroy_one", 0.2, make_siblings, destroy_half, count_siblings,
                                    REGISTRY_DESTROY_HALF});
#if WITH_ENTT
    registry_destroy(work.peer);
#endif
    if (work.released.db) work.released.db_close(work.released.db);
    free(work.ids);
    free(work.siblings);
}
