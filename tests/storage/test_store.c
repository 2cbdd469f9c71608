/* The write buffer, its savepoints, and the change log. */
#include "tests/storage/fixture.h"

#include "storage/structures/log.h"

enum { RECORDS = 24, DEEPEST = 6, LARGE = 3 << 20 };

/* A record is `size` bytes that start and end with `mark`. */
typedef struct snapshot {
    size_t sizes[RECORDS];
    uint64_t marks[RECORDS];
    uint64_t counter;
} snapshot;

static sdb_key key_of(size_t record) { return sdb_key_make(SDB_TABLE_COLUMN, 1, record); }

static void check_records(fixture *fx, const snapshot *expected) {
    for (size_t at = 0; at < RECORDS; at++) {
        sdb_bytes record = sdb_store_get(&fx->store, key_of(at));
        const uint64_t *words = record.data;
        assert_int_equal(record.size, expected->sizes[at]);
        if (!record.size) continue;
        assert_int_equal(words[0], expected->marks[at]);
        assert_int_equal(words[record.size / 8 - 1], expected->marks[at]);
    }
    assert_int_equal(fx->store.head.counters[0], expected->counter);
}

/* True if the buffer spilled. */
static bool change_a_record(fixture *fx, snapshot *now, size_t unit) {
    size_t at = random_below(&fx->random, RECORDS);
    now->sizes[at] = unit * random_below(&fx->random, 4);
    now->marks[at] = now->counter = fx->store.head.counters[0] = random_next(&fx->random);
    if (now->sizes[at]) {
        uint64_t *words = sdb_store_edit(&fx->store, key_of(at), now->sizes[at]);
        words[0] = words[now->sizes[at] / 8 - 1] = now->marks[at];
    } else {
        sdb_store_delete(&fx->store, key_of(at));
    }
    sdb_store_spill_if_full(&fx->store);
    return now->sizes[at] && !sdb_store_is_buffered(&fx->store, key_of(at));
}

/* Returns how many rollbacks came after a spill. */
static int play_savepoints(fixture *fx, int steps, size_t unit) {
    snapshot now = {{0}}, saved[DEEPEST + 1];
    size_t depth = 0;
    int after_spill = 0;
    bool spilled = false;
    for (int step = 0; step < steps; step++) {
        uint64_t choice = random_below(&fx->random, 40);
        size_t target = depth ? 1 + random_below(&fx->random, depth) : 0;
        if (choice < 6 && depth < DEEPEST) {
            depth = sdb_store_savepoint(&fx->store);
            saved[depth] = now;
        } else if (choice < 9 && target) {
            after_spill += spilled;
            sdb_store_rollback(&fx->store, target);
            now = saved[depth = target];
        } else if (choice < 13 && target) {
            sdb_store_release(&fx->store, target);
            depth = target - 1;
        } else if (choice == 13 && unit < LARGE) {
            fixture_commit(fx);
            depth = 0;
        } else {
            spilled |= change_a_record(fx, &now, unit);
        }
        check_records(fx, &now);
    }
    fixture_commit(fx);
    check_records(fx, &now);
    return after_spill;
}

static void savepoints_bring_back_what_was_there(void **state) {
    assert_int_equal(play_savepoints(*state, 4000, 16), 0);
}

static void savepoints_work_across_spills(void **state) {
    assert_true(play_savepoints(*state, 60, LARGE) > 0);
}

static void a_failure_is_sticky(void **state) {
    fixture *fx = *state;
    assert_non_null(sdb_store_edit(&fx->store, key_of(0), 8));
    sdb_store_damaged(&fx->store, "the first");
    sdb_store_no_memory(&fx->store);
    assert_int_equal(sdb_store_get(&fx->store, key_of(0)).size, 0);
    assert_null(sdb_store_edit(&fx->store, key_of(1), 8));
    scn_error error;
    assert_status(sdb_store_commit(&fx->store, &error), SCN_DAMAGED);
    assert_string_equal(error.message, "the file is damaged: the first");
}

static void the_log_gives_ranges_by_topic(void **state) {
    fixture *fx = *state;
    assert_false(sdb_log_append(&fx->store, "", "", false, 0));
    sdb_log_note(&fx->store, 9, 4032, UINT64_MAX << 60);
    sdb_log_note(&fx->store, 9, 4096, 0x0B);
    sdb_log_note(&fx->store, 2, 0, 1);
    assert_true(sdb_log_append(&fx->store, "editor", "paint", false, 0));
    fixture_commit(fx);

    static const sdb_log_range expected[] = {{2, 0, 1}, {9, 4092, 6}, {9, 4099, 1}};
    sdb_log_entry entry;
    sdb_log_range range;
    assert_true(sdb_log_read(&fx->store, 1, &entry));
    assert_string_equal(entry.origin, "editor");
    assert_string_equal(entry.label, "paint");
    for (size_t at = 0; at < COUNT_OF(expected); at++) {
        assert_true(sdb_log_next(&fx->store, &entry, &range));
        assert_memory_equal(&range, &expected[at], sizeof range);
    }
    assert_false(sdb_log_next(&fx->store, &entry, &range));
    assert_true(sdb_log_continues(&fx->store, 0, 0));
    assert_true(sdb_log_continues(&fx->store, 1, entry.token));
    assert_false(sdb_log_continues(&fx->store, 1, entry.token + 1));
}

static void the_log_is_bounded(void **state) {
    fixture *fx = *state;
    sdb_log_note(&fx->store, 1, 1, 2);
    for (int commit = 0; commit < 10000; commit++) sdb_log_append(&fx->store, "", "", false, 0);
    size_t entries = fixture_count_records(fx, SDB_TABLE_LOG);
    assert_in_range(entries, 3584, 4096);
    assert_int_equal(fx->store.head.log_oldest, 10001 - entries);
    assert_false(sdb_log_continues(&fx->store, 0, 0));
}

static void a_change_too_large_to_list_is_a_reset(void **state) {
    fixture *fx = *state;
    for (uint64_t id = 0; id < 4400000; id += 64) sdb_log_note(&fx->store, 1, id, UINT64_MAX / 3);
    assert_true(sdb_log_append(&fx->store, "", "", false, 0));
    sdb_log_entry entry;
    assert_true(sdb_log_read(&fx->store, 1, &entry));
    assert_true(entry.reset);
    assert_false(sdb_log_continues(&fx->store, 0, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        store_test(savepoints_bring_back_what_was_there),
        store_test(savepoints_work_across_spills),
        store_test(a_failure_is_sticky),
        store_test(the_log_gives_ranges_by_topic),
        store_test(the_log_is_bounded),
        store_test(a_change_too_large_to_list_is_a_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
