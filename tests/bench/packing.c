/* Packed saves against zstd on the plain copy, and a commit in memory against a durable one. */
#include "workloads.h"

#include "scenedb/save.h"

#if WITH_SEALED

#include <zstd.h>

typedef struct packing {
    scn_db *db; /* the plain copy */
    scn_buffer packed;
    scn_db *unpacked;
    char *plain, *compressed, *decompressed;
    size_t plain_size, compressed_size, entities;
} packing;

static float random_float(uint64_t *seed, float range) {
    return ((float)random_below(seed, 1 << 24) / (float)(1 << 23) - 1) * range;
}

/* Positions with all their bits in use, and a heading: what an editor or physics leaves behind. */
static void scatter(scn_db *db, size_t count) {
    uint64_t seed = 1;
    scn_txn *txn = begin_write(db);
    for (scn_id id = 1; id <= count; id++) {
        scn_transform place = {
            {random_float(&seed, 50), random_float(&seed, 5), random_float(&seed, 50)},
            1,
            scn_quat_from_axis_angle((scn_vec3){0, 1, 0}, random_float(&seed, 3.14F))};
        MUST(txn, scn_component_set(txn, scn_layout_transform(), &id, 1, &place));
    }
    commit(txn);
}

static packing packing_create(bench_scene *scene) {
    packing work = {.entities = scene->count};
    file_path path = scratch_path("plain.scndb");
    scene_open_scenedb(scene);
    scatter(scene->db, scene->count);
    MUST_DO(scn_db_save(scene->db, path.text, NULL, NULL, &failure));
    FILE *file = fopen(path.text, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0) die("cannot open %s", path.text);
    work.plain_size = (size_t)ftell(file);
    work.plain = allocate(work.plain_size, 1);
    rewind(file);
    if (!fread(work.plain, work.plain_size, 1, file)) die("cannot read %s", path.text);
    fclose(file);
    MUST_DO(scn_db_open(path.text, NULL, &work.db, &failure));
    return work;
}

/* Each side writes to memory that it allocates, so the disk plays no part. */
static uint64_t pack_with(packing *work, const uint8_t *key) {
    scn_buffer_free(&work->packed);
    scn_target target = {sizeof target, .buffer = &work->packed, .seal_key = key};
    MUST_DO(scn_db_save_to(work->db, &target, NULL, NULL, &failure));
    return work->entities;
}

static uint64_t pack(void *work) { return pack_with(work, NULL); }

static uint64_t pack_sealed(void *work) {
    static const uint8_t key[SCN_SEAL_KEY_SIZE] = {7};
    return pack_with(work, key);
}

static uint64_t compress(void *context) {
    packing *work = context;
    size_t room = ZSTD_compressBound(work->plain_size);
    free(work->compressed);
    work->compressed = malloc(room);
    work->compressed_size = ZSTD_compress(work->compressed, room, work->plain, work->plain_size, 1);
    return ZSTD_isError(work->compressed_size) ? 0 : work->entities;
}

static uint64_t unpack(void *context) {
    packing *work = context;
    scn_source source = {sizeof source, .data = work->packed.data, .size = work->packed.size};
    MUST_DO(scn_db_open_from(&source, NULL, &work->unpacked, &failure));
    return 0;
}

static uint64_t count_unpacked(void *context) {
    packing *work = context;
    scn_stats stats = {sizeof stats};
    scn_txn *txn = begin_read(work->unpacked);
    MUST(txn, scn_txn_stats(txn, &stats));
    scn_txn_abort(txn);
    scn_db_close(work->unpacked);
    return stats.entities;
}

static uint64_t decompress(void *context) {
    packing *work = context;
    work->decompressed = malloc(work->plain_size);
    return ZSTD_decompress(work->decompressed, work->plain_size, work->compressed,
                           work->compressed_size);
}

static uint64_t compare_decompressed(void *context) {
    packing *work = context;
    bool is_same = memcmp(work->decompressed, work->plain, work->plain_size) == 0;
    free(work->decompressed);
    return is_same ? work->entities : 0;
}

void bench_pack(bench_scene *scene) {
    packing work = packing_create(scene);
    race(&(bench_race){.row = {"pack_sealed", "pack", {.within = 1.3}, scene->count},
                       .context = &work,
                       .scenedb = {pack_sealed},
                       .baseline = {pack},
                       .rounds = 7});
    race(&(bench_race){.row = {"pack", "zstd -1", {.within = 1.5}, scene->count},
                       .context = &work,
                       .scenedb = {pack},
                       .baseline = {compress},
                       .rounds = 7});
    report_figure("packed", "MB", (double)work.packed.size / 1e6, "plain copy",
                  (double)work.plain_size / 1e6, (bench_target){.within = 0.35});
    race(&(bench_race){.row = {"unpack", "zstd -d", {.within = 2.5}, scene->count},
                       .context = &work,
                       .scenedb = {unpack, .after = count_unpacked},
                       .baseline = {decompress, .after = compare_decompressed},
                       .rounds = 7});
    scn_buffer_free(&work.packed);
    scn_db_close(work.db);
    free(work.plain);
    free(work.compressed);
}

#else

void bench_pack(bench_scene *scene) { (void)scene; }

#endif

typedef struct committing {
    bench_scene *scene;
    scn_db *in_memory;
    uint64_t seed;
} committing;

/* Each commit moves one entity, anywhere in the scene. */
static uint64_t commit_values(const committing *work, scn_db *db) {
    uint64_t seed = work->seed, revision = 0;
    for (size_t done = 0; done < amount(200); done++) {
        scn_id id = 1 + random_below(&seed, work->scene->count);
        scn_transform place = {{(float)seed}, 1, scn_quat_identity()};
        scn_txn *txn = begin_write(db);
        MUST(txn, scn_component_set(txn, scn_layout_transform(), &id, 1, &place));
        MUST_DO(scn_txn_commit(txn, &revision, &failure));
    }
    return revision;
}

static uint64_t commit_in_memory(void *work) {
    return commit_values(work, ((committing *)work)->in_memory);
}

static uint64_t commit_durably(void *work) {
    return commit_values(work, ((committing *)work)->scene->db);
}

static void choose_entities(void *work) { ((committing *)work)->seed += 1000; }

void bench_commit_memory(bench_scene *scene) {
    committing work = {scene};
    scene_open_scenedb(scene);
    scn_source source = {sizeof source, scene->path.text};
    MUST_DO(scn_db_open_from(&source, NULL, &work.in_memory, &failure));
    race(&(bench_race){.row = {"commit_memory", "durable", {.speedup = 20}},
                       .context = &work,
                       .scenedb = {commit_in_memory},
                       .baseline = {commit_durably},
                       .next_round = choose_entities,
                       .rounds = 9});
    scn_db_close(work.in_memory);
}
