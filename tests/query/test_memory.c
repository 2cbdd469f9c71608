/* Fails the first allocation of a statement, then the second, until none is left to fail. */
#include "tests/query/statements.h"

#include "query/values/values.h"
#include "tests/support/starve.h"

/* Any piece of an arena may be the one that needs a new block, so each counts as an allocation. */
void *__real_sdb_arena_alloc(sdb_arena *arena, size_t count, size_t size);
void *__real_sdb_arena_copy(sdb_arena *arena, const void *data, size_t size);
void *__wrap_sdb_arena_alloc(sdb_arena *arena, size_t count, size_t size);
void *__wrap_sdb_arena_copy(sdb_arena *arena, const void *data, size_t size);

static uint64_t denied_pieces;

static bool can_allocate(void) {
    bool denied = starve_denies();
    denied_pieces += denied;
    return !denied;
}

void *__wrap_sdb_arena_alloc(sdb_arena *arena, size_t count, size_t size) {
    return can_allocate() ? __real_sdb_arena_alloc(arena, count, size) : NULL;
}

void *__wrap_sdb_arena_copy(sdb_arena *arena, const void *data, size_t size) {
    return can_allocate() ? __real_sdb_arena_copy(arena, data, size) : NULL;
}

/* Of all cells, and of the number of changes. */
static scn_status digest(scn_txn *txn, const char *script, uint64_t *out_digest) {
    scn_rows *rows;
    scn_status status = scn_txn_execute(txn, script, &rows);
    *out_digest = scn_rows_changed(rows);
    for (const scn_value *row;
         status == SCN_OK && (status = scn_rows_next(rows, &row, NULL)) == SCN_OK;) {
        for (size_t column = 0; column < scn_rows_column_count(rows); column++)
            *out_digest = *out_digest * 31 + sdb_value_hash(&row[column]);
    }
    scn_rows_close(rows);
    return status == SCN_DONE ? SCN_OK : status;
}

/* A statement may get by without the memory, but then its result must be the right one. */
static void sweep(const char *script) {
    uint64_t expected = 0, found;
    bool fired = true;
    for (uint64_t nth = 0; nth < 2 || fired; nth++) {
        scn_txn *txn = scene_write(db);
        starve_arm(nth);
        scn_status status = digest(txn, script, &found);
        fired = starve_disarm();
        if (!nth) expected = found;
        if (status == SCN_OK ? found != expected : !fired || status != SCN_NO_MEMORY)
            fail_msg("allocation %d of %s: %s", (int)nth, script, scn_status_name(status));
        scn_txn_abort(txn);
    }
}

static void statements_fail_cleanly(void **state) {
    (void)state;
    static const char *const scripts[] = {
        "find (#enemy union /Level/*[Health or not #x]/\"Chest\") except //Bones/../O*",
        "find //*[has(.//Key) or count(../* union /Player) > 3 or id() in ./..//*] select tags(), "
        "depth()",
        "find [Health.hp in [30, 80] or key() = 'k'] select name() + 'x', world() * 2, "
        "distance(#loot)",
        "find //* select parent() as p, sum(world()), min(name()) group by p having count() order "
        "by 3",
        "find //*[Health.hp < 90] select Target.entity->`Health`.hp, x'00' order by name() limit 2",
        "explain count /Level//*[#enemy and inside([0, 0], [1, 1])]",
        "create /a/b #t Health { hp: 1 }; set //Goblin Transform.position.x = id(), key() = name()",
        "add //Chest #t Health; remove #enemy #enemy Health; rename #t to c; move #t to /; count "
        "/c",
        "link #enemy to /Player; unlink //Ogre; prefab /Player as ~/a/b; instantiate ~/* under "
        "/Level",
        "component L { l: u64[40] }; add /Level L; find /Level//* select @1->L.l[id()]",
        "component C { a: i8[2] = [1, 2] }; alter C add b: string; meta m = [1]; meta",
        "enum E { a, b = 3 }; struct S { e: E = 'b', l: S[] }; alter S rename to T; "
        "component N { m: map<E, T?> = { a: { l: [{}] } }, x: any }; add /Player N; "
        "set [N] N.m[*].l[where e = 'b'].e = 'a', N.m.b.l[0] = {}, N.x = { k: [1, 2] }; "
        "remove [N] N.x.k[where it = 1]; find [N.m.b = { l: [{}] } and 'a' in N.m] select "
        "keys(N.m), values(N.m), N.m[where key = 'a'], total(N.x.k[*]), without(N.m, 'b')",
        "index Health.hp; index name(); rename //Key to 'K'; set #enemy Health.hp = 3; index",
        "index name(); index Health.hp; find //G*[Health.hp in [5, 30]]; drop index name()",
        "index Health.hp; find [Health] order by Health.hp desc limit 2",
        "find [Health.hp * 2 > 5 and name() like '*e*'] order by name(), id() limit 3",
        "find //* select sum(Health.hp) group by name()",
        "drop component Health; count ~~#enemy",
    };
    for (size_t at = 0; at < COUNT_OF(scripts); at++) sweep(scripts[at]);
    if (WITH_UNICODE) sweep("find [name() ilike '\\u0390*' or 'KEY' ilike name()]");
    assert_true(denied_pieces > 0);
}

static void binding_and_completion_fail_cleanly(void **state) {
    (void)state;
    bool fired = true;
    for (uint64_t nth = 1; fired; nth++) {
        scn_txn *txn = scene_read(db);
        scn_completions *completions = NULL;
        scn_query *query;
        starve_arm(nth);
        scn_status status = scn_query_prepare("count $a/$b", &query, NULL, NULL);
        if (status == SCN_OK)
            status = scn_query_bind(query, "b",
                                    &(scn_value){SCN_KIND_STRING, .data = "b", .size = 1}, NULL);
        if (status == SCN_OK) status = scn_complete(txn, "find /Level/R", NULL, &completions, NULL);
        fired = starve_disarm();
        assert_status(status, fired && status != SCN_OK ? SCN_NO_MEMORY : SCN_OK);
        if (completions) assert_int_equal(completions->count, 2);
        scn_completions_destroy(completions);
        scn_query_destroy(query);
        scn_txn_abort(txn);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {level_test(statements_fail_cleanly),
                                       level_test(binding_and_completion_fail_cleanly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
