/* A damaged file gives a status or exactly the right data: no signal, no hang, and no write. */
#include "tests/faults/operations.h"

#include "scenedb/value.h"
#include "storage/pages/pages.h"
#include "tests/support/folder.h"
#include "tests/support/scene.h"

#include <unistd.h>

typedef struct victim {
    uint8_t *bytes;
    size_t size, page_size;
    uint64_t number; /* of the trial */
    uint64_t seed;
    bool has_free_pages;
} victim;

static uint8_t *random_page(victim *file) {
    return file->bytes + random_below(&file->seed, file->size / file->page_size) * file->page_size;
}

static void flip(uint8_t *bytes, uint64_t bit) { bytes[bit / 8] ^= (uint8_t)(1U << bit % 8); }

static void flip_any_bit(victim *file) {
    flip(file->bytes, random_below(&file->seed, 8 * file->size));
}

static void flip_page_header_bit(victim *file) {
    flip(random_page(file), random_below(&file->seed, 8 * (sizeof(sdb_page_header) + 16)));
}

/* The full count is each bit of both once. The stride is prime to that count. */
enum { META_BITS = SDB_META_PAGES * sizeof(sdb_meta) * 8 };

static void flip_meta_bit(victim *file) {
    uint64_t bit = file->number * 37 % META_BITS;
    flip(file->bytes + bit % 2 * file->page_size, bit / 2);
}

static void flip_commit_number_bit(victim *file) {
    flip(file->bytes + file->number % 2 * file->page_size + offsetof(sdb_meta, commit),
         file->number / 2);
}

static void cut_short(victim *file) {
    file->size = random_below(&file->seed, 2) ? random_below(&file->seed, file->size)
                                              : (size_t)(random_page(file) - file->bytes);
}

static void zero_page(victim *file) { memset(random_page(file), 0, file->page_size); }

static void zero_sector(victim *file) {
    memset(file->bytes + random_below(&file->seed, file->size / 512) * 512, 0, 512);
}

static void swap_pages(victim *file) {
    uint8_t *a = random_page(file), *b = random_page(file), held[SDB_MAX_PAGE_SIZE];
    while (a == b) b = random_page(file);
    memcpy(held, a, file->page_size);
    memcpy(a, b, file->page_size);
    memcpy(b, held, file->page_size);
}

static void assert_is_refusal(scn_status status, const scn_error *error) {
    if (status != SCN_DAMAGED && status != SCN_NOT_A_DATABASE) fail_msg("%s", error->message);
}

/* A peek skips the walk, so damage can lead it to a free page that an earlier commit left. A saved
 * copy has none. */
static void assert_peek_is_right(const char *path, bool has_free_pages) {
    scn_peek_info info = {.struct_size = sizeof info};
    scn_txn *txn;
    scn_error error;
    scn_status status = scn_peek(path, &info, &txn, &error);
    if (status != SCN_OK) {
        assert_is_refusal(status, &error);
    } else if (!has_free_pages) {
        scn_value turn, picture;
        assert_ok(scn_meta_get(txn, "turn", &turn));
        assert_ok(scn_meta_get(txn, "picture", &picture));
        assert_int_equal(info.revision, 3);
        assert_int_equal(turn.integer, 2);
        assert_int_equal(picture.size, 5002);
    }
    scn_txn_abort(txn);
}

/* True if the damage was reported; otherwise it touched nothing that matters. */
static bool open_damaged(const victim *file, trial *run) {
    write_file(run->path, file->bytes, file->size);
    assert_peek_is_right(run->path, file->has_free_pages);
    uint64_t found;
    scn_status status = fingerprint(run->path, &found, &run->error);
    size_t size;
    char *after = read_file(run->path, &size);
    assert_int_equal(size, file->size);
    assert_int_equal(memcmp(after, file->bytes, size), 0);
    assert_int_equal(count_files(run->folder), 1);
    free(after);
    if (status != SCN_OK) {
        assert_is_refusal(status, &run->error);
        return true;
    }
    assert_int_equal(found, run->operation->fingerprints[0]);
    /* Only a write reads the list of free pages. */
    assert_ok(run->operation->step(run, 1));
    trial_end(run);
    assert_int_equal(steps_done(run->operation, run->path, &run->error), 1);
    return false;
}

static void damage(const char *path) {
    static const struct {
        const char *name;
        void (*apply)(victim *file);
        uint64_t quick, full;
    } kinds[] = {
        {"any bit", flip_any_bit, 30, 40000},
        {"a bit at the start of a page", flip_page_header_bit, 30, 15000},
        {"a bit of the file's header", flip_meta_bit, 30, META_BITS},
        {"a bit of a commit's number", flip_commit_number_bit, 8, 128},
        {"cut short", cut_short, 10, 2500},
        {"a page zeroed", zero_page, 10, 2500},
        {"a sector zeroed", zero_sector, 10, 2500},
        {"two pages swapped", swap_pages, 10, 2500},
    };
    trial run = trial_begin(operation_named("calls"), fresh_folder());
    size_t size;
    char *healthy = read_file(path, &size);
    victim file = {malloc(size), .page_size = ((const sdb_meta *)(void *)healthy)->free.page_size,
                   .seed = setting("SCENEDB_SEED", 1), .has_free_pages = path == aged_game()};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        uint64_t count = trial_count(kinds[i].quick, kinds[i].full), reported = 0;
        for (file.number = 0; file.number < count; file.number++) {
            memcpy(file.bytes, healthy, file.size = size);
            kinds[i].apply(&file);
            alarm(60);
            reported += open_damaged(&file, &run);
        }
        print_message("%s: %lu files of %zu bytes, %lu refused, %lu right\n", kinds[i].name, count,
                      size, reported, count - reported);
    }
    alarm(0);
    free(file.bytes);
    free(healthy);
}

static void damage_to_a_working_file_is_reported_or_harmless(void **state) {
    (void)state;
    damage(aged_game());
}

static void damage_to_a_saved_copy_is_reported_or_harmless(void **state) {
    (void)state;
    const char *copy = fresh_path(".scndb");
    scn_db *db = scene_open(aged_game());
    assert_ok(scn_db_save(db, copy, NULL, NULL, NULL));
    scn_db_close(db);
    damage(copy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_to_a_working_file_is_reported_or_harmless),
        cmocka_unit_test(damage_to_a_saved_copy_is_reported_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
