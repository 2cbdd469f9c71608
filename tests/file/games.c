#include "tests/file/games.h"

#include "scenedb/component.h"

scn_error refusal;

const char *game_file(unsigned commits) {
    const char *path = fresh_path(".scndb");
    scn_db *db;
    scn_db_options options = {.struct_size = sizeof options, .relaxed = true};
    assert_ok(scn_db_create(path, &options, &db, NULL));
    while (commits-- > 0) assert_ok(game_add(db, 1));
    scn_db_close(db);
    return path;
}

scn_db *game_open(const char *path, int32_t timeout_ms) {
    scn_db *db;
    scn_db_options options = {
        .struct_size = sizeof options, .relaxed = true, .timeout_ms = timeout_ms};
    if (scn_db_open(path, &options, &db, &refusal) != SCN_OK) fail_msg("%s", refusal.message);
    return db;
}

scn_status game_add(scn_db *db, size_t entities) {
    scn_txn *txn;
    scn_status status = scn_txn_begin_write(db, NULL, &txn, &refusal);
    if (status != SCN_OK) return status;
    for (scn_id id; entities > 0; entities--) scn_entity_create(txn, SCN_SCENE, "Thing", &id);
    return scn_txn_commit(txn, NULL, &refusal);
}

scn_status game_count(scn_db *db, uint64_t *out_entities) {
    scn_txn *txn;
    scn_stats stats = {.struct_size = sizeof stats};
    scn_status status = scn_txn_begin_read(db, &txn, &refusal);
    if (status == SCN_OK) status = scn_txn_stats(txn, &stats);
    scn_txn_abort(txn);
    *out_entities = stats.entities;
    return status;
}

uint64_t game_entities(scn_db *db) {
    uint64_t entities;
    assert_ok(game_count(db, &entities));
    return entities;
}

scn_status game_add_ballast(scn_txn *txn, unsigned mebibytes) {
    enum { SIZE = 1 << 20 };
    static const char bytes[SIZE];
    static const scn_field field = {"bytes", SCN_BYTES};
    static const scn_layout_desc desc = {sizeof desc, "Ballast", sizeof(scn_slice), &field, 1};
    scn_layout *layout = NULL;
    scn_id pile, id;
    scn_status status = scn_layout_create(&desc, &layout, NULL);
    if (status == SCN_OK) status = scn_entity_create(txn, SCN_SCENE, "Ballast", &pile);
    for (; mebibytes > 0 && status == SCN_OK; mebibytes--) {
        status = scn_entity_create(txn, pile, NULL, &id);
        if (status == SCN_OK)
            status = scn_component_set(txn, layout, &id, 1, &(scn_slice){bytes, SIZE});
    }
    scn_layout_destroy(layout);
    return status;
}

void copy_over(const char *from, const char *to) {
    /* Windows lets nobody cut a file that is mapped. */
    FILE *cut = fopen(to, "wb");
    if (!cut && !CAN_FORK) skip();
    fclose(cut);
    size_t size;
    char *bytes = read_file(from, &size);
    write_file(to, bytes, size);
    free(bytes);
}

void assert_same_bytes(const char *path, const char *other) {
    size_t size, other_size;
    char *bytes = read_file(path, &size), *other_bytes = read_file(other, &other_size);
    assert_int_equal(size, other_size);
    assert_int_equal(memcmp(bytes, other_bytes, size), 0);
    free(bytes);
    free(other_bytes);
}

const char *beside(const char *path, const char *suffix) {
    char name[256];
    snprintf(name, sizeof name, "%s%s", strrchr(path, '/') + 1, suffix);
    return scratch_path(name);
}
