#include "tests/saves/game.h"

#include "scenedb.h"
#include "storage/packed/layout.h"
#include "tests/support/folder.h"

static const uint8_t KEY[SCN_SEAL_KEY_SIZE] = {1, 2, 3}, OTHER_KEY[SCN_SEAL_KEY_SIZE] = {1, 2, 4};
static scn_error failure;

/* With that many more entities below the first root. */
static scn_db *crowded_game(const char *roots, size_t crowd) {
    scn_db *db = new_game(roots);
    scn_txn *txn = scene_write(db);
    uint64_t seed = 1;
    for (size_t at = 0; at < crowd; at++) {
        scn_id id = scene_entity(txn, 1, "Walker");
        scn_transform place = {{(float)random_below(&seed, 1 << 20)}, 1, scn_quat_identity()};
        assert_ok(scn_component_set(txn, scn_layout_transform(), &id, 1, &place));
    }
    scene_commit(txn);
    return db;
}

/* Closes the database. */
static scn_buffer pack(scn_db *db, const uint8_t *key) {
    scn_buffer packed;
    scn_target target = {sizeof target, .buffer = &packed, .seal_key = key};
    assert_ok(scn_db_save_to(db, &target, NULL, NULL, NULL));
    scn_db_close(db);
    return packed;
}

static scn_source source_of(scn_buffer packed, const uint8_t *key) {
    return (scn_source){sizeof(scn_source), .data = packed.data, .size = packed.size,
                        .seal_key = key};
}

static scn_status try_open(scn_source source) {
    scn_db *db;
    scn_status status = scn_db_open_from(&source, NULL, &db, &failure);
    if (status == SCN_OK) assert_ok(scn_db_check(db, NULL, NULL));
    scn_db_close(db);
    return status;
}

static void every_reader_takes_a_packed_file(void **state) {
    (void)state;
    const char *folder = fresh_folder(), *plain = fresh_path(".scndb");
    char slot[1024];
    snprintf(slot, sizeof slot, "%s/slot1.save", folder);
    scn_db *db = crowded_game("ab", 3000), *opened;
    uint64_t revision;
    scn_target target = {sizeof target, slot, .packed = true};
    assert_ok(scn_db_save_to(db, &target, NULL, &revision, NULL));
    assert_int_equal(count_files(folder), 1);

    scn_peek_info info = {sizeof info};
    scn_txn *peeked;
    scn_value roots;
    assert_ok(scn_peek(slot, &info, &peeked, NULL));
    assert_true(info.entities == 3002 && info.revision == revision && info.file_size < 40000);
    assert_ok(scn_meta_get(peeked, "roots", &roots));
    assert_memory_equal(roots.data, "ab", 2);
    assert_status(scn_entity_find(peeked, "/a", &(scn_id){0}), SCN_MISUSE);
    assert_contains(scn_txn_error(peeked)->message, "only its metadata");
    scn_txn_abort(peeked);

    opened = open_game(slot, NULL);
    assert_true(scn_db_is_read_only(opened));
    assert_contains(scn_db_path(opened), "slot1.save");
    assert_string_equal(roots_of(opened), "ab");
    assert_ok(scn_db_save(opened, plain, NULL, NULL, NULL));
    scn_db_close(opened);
    assert_string_equal(roots_of_file(plain), "ab");
    assert_int_equal(count_files(folder), 1);

    commit_roots(db, "c");
    assert_ok(scn_db_restore(db, slot, NULL, NULL, NULL));
    assert_string_equal(roots_of(db), "ab");
    target.path = scn_db_path(db);
    assert_status(scn_db_save_to(db, &target, NULL, NULL, NULL), SCN_BUSY);
    scn_db_close(db);
}

static void one_revision_always_packs_the_same(void **state) {
    (void)state;
    for (size_t crowd = 0; crowd <= 3000; crowd += 3000) {
        scn_buffer first = pack(crowd ? crowded_game("ab", crowd) : new_game(""), NULL);
        scn_source source = source_of(first, NULL);
        scn_db *db;
        assert_ok(try_open(source));
        assert_ok(scn_db_open_from(&source, NULL, &db, NULL));
        scn_buffer second = pack(db, NULL);
        assert_int_equal(first.size, second.size);
        assert_memory_equal(first.data, second.data, first.size);
        scn_buffer_free(&first);
        scn_buffer_free(&second);
    }
}

/* ---- A caller's functions ---- */

typedef struct stream {
    sdb_buffer bytes;
    size_t position, fails_at;
} stream;

static bool write_stream(void *context, const void *data, size_t size) {
    stream *to = context;
    sdb_buffer_append(&to->bytes, data, size);
    return to->bytes.size < to->fails_at;
}

/* A few bytes at a time, as a socket might. */
static int64_t read_stream(void *context, void *out, size_t capacity) {
    stream *from = context;
    size_t size = from->bytes.size - from->position;
    if (size > capacity) size = capacity;
    if (size > 77) size = 77;
    memcpy(out, (const char *)from->bytes.data + from->position, size);
    from->position += size;
    return from->position < from->fails_at ? (int64_t)size : -1;
}

static void functions_carry_a_save_and_a_peek_reads_only_its_start(void **state) {
    (void)state;
    size_t peeked[2];
    for (size_t at = 0; at < 2; at++) {
        scn_db *db = crowded_game("ab", at ? 60000 : 10);
        stream pipe = {.fails_at = SIZE_MAX};
        scn_target target = {sizeof target, .write = write_stream, .context = &pipe};
        scn_source source = {sizeof source, .read = read_stream, .context = &pipe};
        assert_ok(scn_db_save_to(db, &target, NULL, NULL, NULL));
        commit_roots(db, "c");
        assert_ok(scn_db_restore_from(db, &source, NULL, NULL, NULL));
        assert_string_equal(roots_of(db), "ab");

        scn_txn *txn;
        pipe.position = 0;
        assert_ok(scn_peek_from(&source, NULL, &txn, NULL));
        assert_ok(scn_meta_get(txn, "roots", &(scn_value){0}));
        scn_txn_abort(txn);
        peeked[at] = pipe.position;

        pipe.position = 0;
        pipe.fails_at = pipe.bytes.size / 2;
        assert_status(try_open(source), SCN_IO);
        assert_contains(failure.message, "read function");
        pipe.bytes.size = 0;
        assert_status(scn_db_save_to(db, &target, NULL, NULL, NULL), SCN_IO);
        sdb_buffer_free(&pipe.bytes);
        scn_db_close(db);
    }
    assert_in_range(peeked[1], 100, 2 * peeked[0]);
}

static void a_cancelled_save_leaves_the_old_one(void **state) {
    (void)state;
    const char *slot = saved_game("old");
    scn_db *db = crowded_game("ab", 10);
    reports seen = {.cancel_at = 1};
    scn_progress progress = progress_into(&seen);
    scn_target target = {sizeof target, slot, .packed = true};
    assert_status(scn_db_save_to(db, &target, &progress, NULL, NULL), SCN_CANCELLED);
    assert_string_equal(roots_of_file(slot), "old");
    target.buffer = &(scn_buffer){0};
    assert_status(scn_db_save_to(db, &target, NULL, NULL, NULL), SCN_MISUSE);
    scn_db_close(db);
}

/* ---- Refusals ---- */

static void assert_any_change_is_refused(const uint8_t *key) {
    scn_buffer packed = pack(crowded_game("ab", 30), key);
    uint8_t *bytes = packed.data;
    for (size_t at = 0; at < packed.size; at++) {
        scn_status expected = at < SDB_PACKED_MAGIC_SIZE ? SCN_NOT_A_DATABASE : SCN_DAMAGED;
        bytes[at] ^= (uint8_t)(1 << at % 8);
        assert_status(try_open(source_of(packed, key)), expected);
        bytes[at] ^= (uint8_t)(1 << at % 8);
        assert_status(try_open(source_of((scn_buffer){bytes, at}, key)), expected);
    }
    uint8_t *longer = memcpy(calloc(1, packed.size + 1), bytes, packed.size);
    assert_status(try_open(source_of((scn_buffer){longer, packed.size + 1}, key)), SCN_DAMAGED);
    assert_ok(try_open(source_of(packed, key)));
    free(longer);
    scn_buffer_free(&packed);
}

static void any_change_is_refused(void **state) {
    (void)state;
    assert_any_change_is_refused(NULL);
    if (WITH_SEALED) assert_any_change_is_refused(KEY);
}

static void a_huge_claim_and_a_newer_version_are_refused(void **state) {
    (void)state;
    scn_buffer packed = pack(crowded_game("ab", 30), NULL);
    sdb_packed_header *header = packed.data;
    scn_source source = source_of(packed, NULL);
    source.max_size = header->unpacked_size;
    assert_ok(try_open(source));
    source.max_size--;
    assert_status(try_open(source), SCN_LIMIT);

    header->unpacked_size = UINT64_C(1) << 40;
    header->hash = sdb_packed_header_hash(header);
    assert_status(try_open(source_of(packed, NULL)), SCN_LIMIT);
    assert_contains(failure.message, "1099511627776 bytes");

    header->version++;
    header->hash = sdb_packed_header_hash(header);
    assert_status(try_open(source_of(packed, NULL)), SCN_NEWER_FORMAT);
    scn_buffer_free(&packed);
}

static void the_status_tells_what_is_wrong_with_the_key(void **state) {
    (void)state;
    if (!WITH_SEALED) skip();
    scn_buffer sealed = pack(new_game("Secret"), KEY), open = pack(new_game("a"), NULL);
    assert_null(memmem(sealed.data, sealed.size, "roots", 5));
    assert_non_null(memmem(open.data, open.size, "roots", 5));
    scn_source plain = {sizeof plain, saved_game("a"), .seal_key = KEY};
    const struct {
        scn_source source;
        scn_status status;
    } cases[] = {{source_of(sealed, KEY), SCN_OK},
                 {source_of(sealed, NULL), SCN_KEY_NEEDED},
                 {source_of(sealed, OTHER_KEY), SCN_WRONG_KEY},
                 {source_of(open, KEY), SCN_NOT_SEALED},
                 {plain, SCN_NOT_SEALED}};
    scn_db *db = new_game("");
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        scn_source source = cases[at].source;
        assert_status(try_open(source), cases[at].status);
        assert_status(scn_peek_from(&source, NULL, NULL, NULL), cases[at].status);
        assert_status(scn_db_restore_from(db, &source, NULL, NULL, NULL), cases[at].status);
        source.allow_unsealed = true;
        assert_status(try_open(source),
                      cases[at].status == SCN_NOT_SEALED ? SCN_OK : cases[at].status);
    }
    assert_string_equal(roots_of(db), "Secret");
    scn_db_close(db);
    scn_buffer_free(&sealed);
    scn_buffer_free(&open);
}

static sdb_block_header second_block(scn_buffer packed, uint8_t **out_start) {
    sdb_block_header block;
    *out_start = (uint8_t *)packed.data + sizeof(sdb_packed_header);
    memcpy(&block, *out_start, sizeof block);
    *out_start += sizeof block + block.body_size;
    memcpy(&block, *out_start, sizeof block);
    return block;
}

/* The hashes are no secret, so a cheat can put them right. */
static void a_change_with_good_hashes_breaks_the_seal(void **state) {
    (void)state;
    if (!WITH_SEALED) skip();
    scn_buffer sealed = pack(crowded_game("ab", 30), KEY);
    uint8_t *start;
    sdb_block_header block = second_block(sealed, &start);
    start[sizeof block] ^= 1;
    block.body_hash = sdb_hash(start + sizeof block, block.body_size);
    block.hash = sdb_block_header_hash(&block);
    memcpy(start, &block, sizeof block);
    assert_status(try_open(source_of(sealed, KEY)), SCN_DAMAGED);
    assert_contains(failure.message, "changed after it was sealed");

    block.flags &= ~(uint32_t)SDB_PACKED_SEALED;
    block.hash = sdb_block_header_hash(&block);
    memcpy(start, &block, sizeof block);
    assert_status(try_open(source_of(sealed, KEY)), SCN_DAMAGED);
    assert_contains(failure.message, "out of place");
    scn_buffer_free(&sealed);
}

static void a_part_that_was_left_out_is_named(void **state) {
    (void)state;
    if (WITH_SEALED) skip();
    scn_db *db = new_game("a");
    scn_target target = {sizeof target, fresh_path(".save"), .seal_key = KEY};
    assert_status(scn_db_save_to(db, &target, NULL, NULL, &failure), SCN_UNSUPPORTED);
    assert_contains(failure.message, WITH_PACKED ? "SCENEDB_SEALED" : "SCENEDB_PACKED");
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_that_was_left_out_is_named),
        cmocka_unit_test(every_reader_takes_a_packed_file),
        cmocka_unit_test(one_revision_always_packs_the_same),
        cmocka_unit_test(functions_carry_a_save_and_a_peek_reads_only_its_start),
        cmocka_unit_test(a_cancelled_save_leaves_the_old_one),
        cmocka_unit_test(any_change_is_refused),
        cmocka_unit_test(a_huge_claim_and_a_newer_version_are_refused),
        cmocka_unit_test(the_status_tells_what_is_wrong_with_the_key),
        cmocka_unit_test(a_change_with_good_hashes_breaks_the_seal)};
    return _cmocka_run_group_tests("tests", tests, WITH_PACKED ? COUNT_OF(tests) : 1, NULL, NULL);
}
