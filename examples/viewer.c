/* Prints where the ships of the simulation example are, as another process moves them, until the
 * last one is gone.
 *
 *     viewer FILE
 */
#include <scenedb.h>

#include <stdio.h>
#include <stdlib.h>

static scn_error error;

static void check(scn_status status, const scn_error *detail) {
    if (status == SCN_OK) return;
    fprintf(stderr, "viewer: %s\n", detail->message);
    exit(1);
}

static void show(scn_txn *txn, const scn_world *world, const char *what, const scn_id *ids,
                 size_t count) {
    for (size_t i = 0; i < count; i++) {
        char locator[256];
        scn_mat4 matrix;
        check(scn_entity_locator(txn, ids[i], locator, sizeof locator, NULL), scn_txn_error(txn));
        check(scn_world_get(world, &ids[i], 1, &matrix, &error), &error);
        printf("%s %s at %.1f %.1f\n", what, locator, matrix.m[12], matrix.m[14]);
    }
}

static void draw(scn_txn *txn, const scn_world *world, const scn_live_difference *news) {
    show(txn, world, "entered", news->entered, news->entered_count);
    show(txn, world, "changed", news->changed, news->changed_count);
    for (size_t i = 0; i < news->left_count; i++)
        printf("left @%llu\n", (unsigned long long)news->left[i]);
    fflush(stdout);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: viewer FILE\n", stderr);
        return 2;
    }
    scn_db *db;
    scn_world *world;
    scn_db_options read_only = {.struct_size = sizeof read_only, .read_only = true};
    check(scn_db_open(argv[1], &read_only, &db, &error), &error);
    check(scn_world_create(NULL, &world, &error), &error);

    scn_live *live;
    scn_live_options options = {.struct_size = sizeof options, .enter_all = true};
    check(scn_live_open(db, "#ship", &options, &live, &error), &error);
    size_t ships;
    do {
        scn_txn *txn;
        scn_live_difference news;
        check(scn_live_wait(live, SCN_WAIT_FOREVER, &error), &error);
        check(scn_txn_begin_read(db, &txn, &error), &error);
        check(scn_live_step(live, txn, &news), scn_txn_error(txn));
        check(scn_world_update(world, txn), scn_txn_error(txn));
        draw(txn, world, &news);
        scn_txn_abort(txn);
        check(scn_live_matches(live, NULL, 0, &ships, &error), &error);
    } while (ships);
    scn_live_close(live);

    scn_world_destroy(world);
    scn_db_close(db);
    return 0;
}
