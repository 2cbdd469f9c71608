/* Whatever the damage, a salvage gives a sound scene, makes nothing up, and reports each entity
 * that is not right. Small damage costs little. */
#include "tests/faults/operations.h"
#include "tests/faults/world.h"

enum { PAGE = 4096 };

typedef enum kind { SAVED_COPY, WORKING_FILE, PACKED_SAVE, SEALED_SAVE } kind;

static const char *const kind_names[] = {"saved copy", "working file", "packed save",
                                         "sealed save"};
static const uint8_t KEY[SCN_SEAL_KEY_SIZE] = {9};

typedef struct victim {
    kind kind;
    unsigned turns;
    scn_db *db;
    scn_txn *original;
    uint64_t entities;
    uint8_t *healthy, *bytes;
    size_t healthy_size, size;
    uint64_t seed;
    size_t loss_count; /* of the last salvage */
} victim;

static victim victim_create(kind which, size_t entities) {
    victim file = {which, which == WORKING_FILE ? 12 : 2, .seed = setting("SCENEDB_SEED", 1)};
    file.db = world_create(entities, file.turns);
    scn_target target = {sizeof target, fresh_path(".save"), .packed = which == PACKED_SAVE,
                         .seal_key = which == SEALED_SAVE ? KEY : NULL};
    assert_ok(scn_db_save_to(file.db, &target, NULL, NULL, NULL));
    const char *path = which == WORKING_FILE ? scn_db_path(file.db) : target.path;
    file.healthy = (uint8_t *)read_file(path, &file.healthy_size);
    file.bytes = memcpy(malloc(file.healthy_size), file.healthy, file.size = file.healthy_size);
    file.original = scene_read(file.db);
    scn_stats stats = {sizeof stats};
    assert_ok(scn_txn_stats(file.original, &stats));
    file.entities = stats.entities;
    return file;
}

static void victim_destroy(victim *file) {
    scn_txn_abort(file->original);
    scn_db_close(file->db);
    free(file->healthy);
    free(file->bytes);
}

static scn_source source_of(const victim *file) {
    return (scn_source){sizeof(scn_source), .data = file->bytes, .size = file->size,
                        .seal_key = file->kind == SEALED_SAVE ? KEY : NULL};
}

/* Salvages the bytes, mends them, and gives the share of entities that are not right. */
static double salvage(victim *file) {
    scn_db *db;
    scn_salvage_report *report;
    scn_source source = source_of(file);
    assert_ok(scn_db_create_in_memory(NULL, &db, NULL));
    scn_txn *txn = scene_write(db);
    scn_status status = scn_txn_salvage(txn, &source, &report);
    verdict result = {0};
    if (status != SCN_NOT_A_DATABASE || file->size > 16 * PAGE) {
        assert_txn_ok(txn, status);
        result = world_judge(txn, file->original, file->turns, report);
        file->loss_count = report->loss_count;
    }
    assert_int_equal(result.made_up, 0);
    assert_int_equal(result.unreported, 0);
    scene_commit(txn);
    scn_salvage_report_destroy(report);
    scn_db_close(db);
    memcpy(file->bytes, file->healthy, file->size = file->healthy_size);
    return 1 - (double)result.right / (double)file->entities;
}

static void zero(victim *file, size_t start, size_t size) {
    memset(file->bytes + start, 0, size < file->size - start ? size : file->size - start);
}

static void flip_a_bit(victim *file, size_t at) {
    file->bytes[at] ^= (uint8_t)(1 << random_below(&file->seed, 8));
}

static void zero_a_page(victim *file, size_t at) { zero(file, at / PAGE * PAGE, PAGE); }

/* The places are spread evenly, which makes a mean of few trials steadier. */
static double mean_cost(victim *file, const char *name, void (*damage)(victim *file, size_t at),
                        uint64_t trials) {
    double total = 0, worst = 0;
    for (uint64_t done = 0; done < trials; done++) {
        damage(file, (done * file->size + random_below(&file->seed, file->size)) / trials);
        double cost = salvage(file);
        total += cost;
        if (cost > worst) worst = cost;
    }
    print_message("%s of %lu entities, %s: %lu trials cost %.3f%% on average and %.1f%% at worst\n",
                  kind_names[file->kind], file->entities, name, trials,
                  100 * total / (double)trials, 100 * worst);
    return total / (double)trials;
}

static bool is_built(kind which) {
    return which == PACKED_SAVE ? WITH_PACKED : which != SEALED_SAVE || WITH_SEALED;
}

static void small_damage_costs_little(void **state) {
    (void)state;
    for (kind which = SAVED_COPY; which <= SEALED_SAVE && is_built(which); which++) {
        victim file = victim_create(which, trial_count(3000, 100000));
        assert_true(salvage(&file) == 0 && file.loss_count == 0);
        uint64_t trials = trial_count(12, which == SAVED_COPY ? 400 : 60);
        double flipped = mean_cost(&file, "a bit flipped", flip_a_bit, trials);
        double zeroed = mean_cost(&file, "a page zeroed", zero_a_page, trials);
        /* In a small scene, each record is a large share. A packed save loses a block at a time. */
        double allowed = trial_count(0, 1) && which == SAVED_COPY ? 0.01
                         : trial_count(0, 1)                      ? 0.05
                                                                  : 0.6;
        assert_true(flipped < allowed && zeroed < allowed);
        assert_true(flipped + zeroed > 0);
        victim_destroy(&file);
    }
}

static uint16_t kind_of_page(const victim *file, size_t start) {
    uint64_t number;
    uint16_t page_kind;
    memcpy(&number, file->bytes + start, sizeof number);
    memcpy(&page_kind, file->bytes + start + 10, sizeof page_kind);
    return number == start / PAGE ? page_kind : 0;
}

static void zero_branches(victim *file) {
    enum { BRANCH = 1 };
    size_t zeroed = 0;
    for (size_t start = 0; start < file->size; start += PAGE) {
        if (kind_of_page(file, start) != BRANCH) continue;
        zero(file, start, PAGE);
        zeroed++;
    }
    assert_true(zeroed > 0);
}

static void headers_and_branches_are_not_needed(void **state) {
    (void)state;
    for (kind which = SAVED_COPY; which <= WORKING_FILE; which++) {
        victim file = victim_create(which, 6000);
        for (size_t lost = 1; lost <= 3; lost++) {
            if (lost & 1) zero(&file, 0, PAGE);
            if (lost & 2) zero(&file, PAGE, PAGE);
            assert_true(salvage(&file) == 0);
        }
        zero_branches(&file);
        assert_true(salvage(&file) == 0);
        /* Now nothing tells a working file's old pages from its new ones. */
        zero_branches(&file);
        zero(&file, 0, 2 * (size_t)PAGE);
        /* One entity in nine has empty notes, which a mix of commits cannot vouch for. */
        assert_true(salvage(&file) <= (which == SAVED_COPY ? 0 : 0.05 + 1.0 / 9));
        assert_true(file.loss_count > 0);
        victim_destroy(&file);
    }
}

static uint64_t count_salvaged_transforms(victim *file) {
    const char *statement = "count [Transform] union ~//*[Transform]";
    scn_db *db;
    scn_rows *rows;
    const scn_value *row;
    scn_source source = source_of(file);
    assert_ok(scn_db_create_in_memory(NULL, &db, NULL));
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_txn_salvage(txn, &source, NULL));
    assert_txn_ok(txn, scn_txn_execute(txn, statement, &rows));
    assert_ok(scn_rows_next(rows, &row, NULL));
    uint64_t count = (uint64_t)row->integer;
    scn_rows_close(rows);
    scn_txn_abort(txn);
    scn_db_close(db);
    return count;
}

/* The first leaf holds the keys of all the links and transforms, whose pages lie elsewhere. */
static void large_records_outlive_their_leaf(void **state) {
    (void)state;
    victim file = victim_create(SAVED_COPY, 6000);
    for (uint8_t *found; (found = memmem(file.bytes, file.size, "scenedb", 8));)
        zero_a_page(&file, (size_t)(found - file.bytes));
    /* Only the short last run of each was inside the leaf. */
    assert_true(count_salvaged_transforms(&file) > 5500);
    salvage(&file);
    victim_destroy(&file);
}

/* Links come first in a save, then transforms, then the rest. */
static void a_file_cut_short_gives_what_is_left(void **state) {
    (void)state;
    for (kind which = SAVED_COPY; which <= SEALED_SAVE && is_built(which); which++) {
        victim file = victim_create(which, trial_count(6000, 100000));
        uint64_t parts = trial_count(4, 40), placed = 0;
        for (uint64_t kept = 1; kept < parts; kept++) {
            file.size = file.size * kept / parts;
            uint64_t now = which == WORKING_FILE ? 0 : count_salvaged_transforms(&file);
            assert_true(now >= placed);
            placed = now;
            if (which == WORKING_FILE) file.size = file.healthy_size - file.size / 4;
            salvage(&file);
        }
        assert_true(which == WORKING_FILE || placed > file.entities * 3 / 4);
        victim_destroy(&file);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(small_damage_costs_little),
                                       cmocka_unit_test(headers_and_branches_are_not_needed),
                                       cmocka_unit_test(large_records_outlive_their_leaf),
                                       cmocka_unit_test(a_file_cut_short_gives_what_is_left)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
