/* Writer processes move amounts between accounts and reparent them, reader processes add them up,
 * and some of both are killed and replaced. This process follows the change feed.
 * SCENEDB_STRESS_COMMITS sets the length; `./dev stress` runs 100,000 commits. */
#include "stage.h"

#include "storage/platform/handle.h"

#include <unistd.h>

enum { WRITERS = 8, READERS = 32, ACCOUNTS = 64, BALANCE = 1000, COMMITS_PER_KILL = 25 };

/* Accounts lie this many ids apart, so that a transfer usually changes two records. */
enum { SPACING = 64, FIRST_REVISION = 2 };

/* In shared memory. */
static struct board {
    uint64_t commits;
    atomic_bool stop;
    _Atomic uint64_t acknowledged; /* commits that returned to their writer */
    _Atomic uint64_t snapshots;
} * board;

static scn_id accounts[ACCOUNTS];

/* Each process calls this. The board lasts until the handle closes. */
static sdb_handle *sit_down(sdb_access access) {
    sdb_handle *file;
    void *memory;
    assert_ok(sdb_handle_open(scratch_path("board"), access, &file, NULL));
    if (access == SDB_ACCESS_CREATE) assert_ok(sdb_handle_allocate(file, sizeof *board, NULL));
    assert_ok(sdb_handle_map(file, sizeof *board, &memory, NULL));
    board = memory;
    for (size_t at = 0; at < ACCOUNTS; at++) accounts[at] = (at + 1) * SPACING;
    return file;
}

/* An account's hp is its balance, and its max counts the transfers that it paid. */
static void transfer(scn_txn *txn, uint64_t *seed) {
    uint64_t from = random_below(seed, ACCOUNTS);
    scn_id pair[] = {accounts[from],
                     accounts[(from + 1 + random_below(seed, ACCOUNTS - 1)) % ACCOUNTS]};
    health values[2];
    int32_t amount = 1 + (int32_t)random_below(seed, 50);
    assert_ok(scn_component_get(txn, stage.health, pair, 2, values, NULL));
    values[0].hp -= amount;
    values[0].max++;
    values[1].hp += amount;
    assert_ok(scn_component_set(txn, stage.health, &pair[0], 1, &values[0]));
    if (!random_below(seed, 8)) usleep(100); /* invites a kill halfway */
    assert_ok(scn_component_set(txn, stage.health, &pair[1], 1, &values[1]));
    scn_status status = scn_entity_attach(txn, pair[1], &pair[0], 1, NULL);
    assert_ok(status == SCN_CYCLE ? scn_entity_detach(txn, pair[1]) : status);
}

static void keep_writing(void *text) {
    uint64_t seed = strtoull(text, NULL, 10);
    sit_down(SDB_ACCESS_WRITE);
    for (;;) {
        scn_txn *txn = writing(NULL);
        if (scn_txn_revision(txn) == FIRST_REVISION + board->commits) {
            scn_txn_abort(txn);
            return;
        }
        transfer(txn, &seed);
        finish(txn);
        board->acknowledged++;
    }
}

static void audit(scn_txn *txn) {
    health values[ACCOUNTS];
    assert_ok(scn_component_get(txn, stage.health, accounts, ACCOUNTS, values, NULL));
    int64_t total = 0, transfers = 0;
    for (size_t at = 0; at < ACCOUNTS; at++) total += values[at].hp, transfers += values[at].max;
    assert_int_equal(total, ACCOUNTS * BALANCE);
    assert_int_equal(transfers, scn_txn_revision(txn) - FIRST_REVISION);

    scn_walk *walk;
    scn_walk_options options = {sizeof options, SCN_WALK_DESCENDANTS};
    assert_ok(scn_walk_open(txn, SCN_SCENE, &options, &walk));
    size_t reached = 0;
    for (scn_id id; scn_walk_next(walk, &id) == SCN_OK;) reached++;
    assert_int_equal(reached, ACCOUNTS);
    scn_walk_close(walk);
}

static void keep_reading(void *text) {
    uint64_t seed = strtoull(text, NULL, 10);
    sit_down(SDB_ACCESS_WRITE);
    while (!board->stop) {
        uint64_t acknowledged = board->acknowledged;
        scn_txn *txn = reading();
        assert_true(scn_txn_revision(txn) >= FIRST_REVISION + acknowledged);
        usleep((useconds_t)random_below(&seed, 20000)); /* commits pass, and a kill may come */
        audit(txn);
        scn_txn_abort(txn);
        board->snapshots++;
        usleep((useconds_t)random_below(&seed, 20000));
    }
}

typedef struct account {
    health health;
    scn_id parent;
} account;

static account read_account(scn_txn *txn, scn_id id, account known, scn_change_kind kind) {
    if (kind == SCN_CHANGE_COMPONENT)
        assert_ok(scn_component_get(txn, stage.health, &id, 1, &known.health, NULL));
    if (kind == SCN_CHANGE_MOVED && scn_entity_parent(txn, id, &known.parent) == SCN_NOT_FOUND)
        known.parent = SCN_SCENE;
    return known;
}

static void read_all(scn_txn *txn, account *copy) {
    for (size_t at = 0; at < ACCOUNTS; at++) {
        copy[at] = read_account(txn, accounts[at], copy[at], SCN_CHANGE_COMPONENT);
        copy[at] = read_account(txn, accounts[at], copy[at], SCN_CHANGE_MOVED);
    }
}

/* Rereads only what the next commit names. Returns whether that was a reset. */
static bool follow(scn_subscription *feed, account *copy) {
    scn_commit heard;
    assert_ok(scn_subscription_next(feed, 60000, &heard, NULL));
    scn_txn *txn = reading();
    if (heard.reset) read_all(txn, copy);
    for (const scn_change *change = heard.changes; change < heard.changes + heard.change_count;
         change++) {
        account *changed = &copy[change->first / SPACING - 1];
        assert_int_equal(change->count, 1);
        *changed = read_account(txn, change->first, *changed, change->kind);
    }
    scn_txn_abort(txn);
    return heard.reset;
}

static void open_accounts(account *copy) {
    scn_txn *txn = writing(NULL);
    create_many(txn, ACCOUNTS * SPACING, 0);
    for (scn_id id = 1; id <= ACCOUNTS * SPACING; id++) {
        assert_ok(id % SPACING ? scn_entity_destroy(txn, id)
                               : scn_component_set(txn, stage.health, &id, 1, &(health){BALANCE}));
    }
    read_all(txn, copy);
    assert_int_equal(finish(txn), FIRST_REVISION);
}

static peer hire(size_t post, uint64_t *seed) {
    char own_seed[24];
    snprintf(own_seed, sizeof own_seed, "%llu", (unsigned long long)random_next(seed));
    return spawn(post < WRITERS ? keep_writing : keep_reading, own_seed);
}

static void writers_and_readers_come_and_go(void **state) {
    (void)state;
    uint64_t seed = setting("SCENEDB_SEED", 6), kills[2] = {0}, resets = 0;
    sdb_handle *board_file = sit_down(SDB_ACCESS_CREATE);
    board->commits = setting("SCENEDB_STRESS_COMMITS", 1000);
    account copy[ACCOUNTS] = {0}, truth[ACCOUNTS] = {0};
    open_accounts(copy);
    scn_subscription *feed;
    assert_ok(scn_subscription_open(stage.db, NULL, &feed, NULL));

    peer staff[WRITERS + READERS];
    for (size_t post = COUNT_OF(staff); post--;) staff[post] = hire(post, &seed);
    while (scn_subscription_revision(feed) < FIRST_REVISION + board->commits) {
        resets += follow(feed, copy);
        if (!HAS_ROBUST_MUTEX || scn_subscription_revision(feed) % COMMITS_PER_KILL) continue;
        size_t post = random_below(&seed, random_below(&seed, 2) ? WRITERS : COUNT_OF(staff));
        child_kill(staff[post]);
        staff[post] = hire(post, &seed);
        kills[post < WRITERS]++;
    }
    board->stop = true;
    for (size_t post = 0; post < COUNT_OF(staff); post++) child_finish(staff[post]);

    scn_txn *txn = reading();
    audit(txn);
    read_all(txn, truth);
    assert_memory_equal(copy, truth, sizeof truth);
    assert_in_range(board->commits - board->acknowledged, 0, kills[1]);
    assert_true(board->snapshots > 0);
    assert_ok(scn_db_check(stage.db, NULL, NULL));
    scn_stats stats = {sizeof stats};
    assert_ok(scn_txn_stats(txn, &stats));
    print_message("%d commits, %d snapshots audited, %d writers and %d readers killed, %d resets, "
                  "file of %d KiB\n",
                  (int)board->commits, (int)board->snapshots, (int)kills[1], (int)kills[0],
                  (int)resets, (int)(stats.file_size / 1024));
    scn_txn_abort(txn);
    scn_subscription_close(feed);
    sdb_handle_close(board_file);
}

int main(void) {
    const struct CMUnitTest tests[] = {stage_test(writers_and_readers_come_and_go)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
