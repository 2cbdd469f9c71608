/* A small game that keeps its own structs. It goes on from its last autosave, autosaves in the
 * background, quicksaves, lists its slots, quickloads, and loads a save of its first release. The
 * files go in the current folder. */
#include "saves.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const slots[] = {"quick.scndb", "old.scndb", "spare.scndb"};

static void show(const char *moment, const game *g) {
    printf("%s: frame %" PRId64 ", %zu characters", moment, g->frame, g->count);
    const character *hero = &g->characters[0];
    if (g->count) printf("; %s, health %.2f", hero->name, hero->health);
    for (size_t i = 0; i < hero->item_count; i++)
        printf(", %" PRId32 " %s", hero->items[i].count, hero->items[i].id);
    for (size_t i = 0; i < hero->quest_count; i++)
        printf(", %s %s", hero->quests[i].name,
               hero->quests[i].quest.stage == STAGE_DONE ? "done" : "to do");
    printf("\n");
}

static bool play(saves *s, game *g, int seconds) {
    for (int frame = 1; frame <= seconds * FRAMES_PER_SECOND; frame++) {
        game_step(g);
        if (!saves_poll(s, SCN_NO_WAIT)) return false;
        bool autosave_due = frame % FRAMES_PER_SECOND == 0;
        if (autosave_due && !s->pending && !saves_start(s, g, NULL)) return false;
    }
    return true;
}

/* Stands in for a file that a player kept from the first release. */
static bool write_old_save(const char *path) {
    scn_db *db = NULL;
    scn_txn *txn = NULL;
    scn_status status = scn_db_create(path, NULL, &db, NULL);
    if (status == SCN_EXISTS) return true;
    if (status == SCN_OK) status = scn_txn_begin_write(db, NULL, &txn, NULL);
    if (status == SCN_OK)
        status = scn_txn_execute(txn,
                                 "struct Item { id: char[16], qty: i16 };"
                                 "component Character { name: char[16], hp: i32, items: Item[] };"
                                 "create /Ada Character { name: \"Ada\", hp: 75,"
                                 "                        items: [{ id: \"rope\", qty: 2 }] };"
                                 "meta frame = 600; meta serial = 1",
                                 NULL);
    if (status == SCN_OK) status = scn_entity_set_key(txn, 1, &(scn_key){.number = 1});
    if (status == SCN_OK)
        status = scn_txn_commit(txn, NULL, NULL);
    else
        scn_txn_abort(txn);
    scn_db_close(db);
    return status == SCN_OK;
}

static bool run(saves *s, game *g) {
    if (!saves_load(s, g)) return false;
    show("started", g);
    if (!play(s, g, 5) || !saves_start(s, g, slots[0])) return false;
    show("quicksaved", g);
    if (!play(s, g, 3) || !saves_poll(s, SCN_WAIT_FOREVER)) return false;
    show("played on", g);

    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++) saves_describe(slots[i]);
    if (!saves_quickload(s, g, slots[1])) return false;
    show("loaded the old save", g);
    if (!saves_quickload(s, g, slots[0])) return false;
    show("quickloaded", g);
    return true;
}

int main(void) {
    static game g;
    saves s;
    bool played = saves_open(&s, "current.scndb") && write_old_save(slots[1]) && run(&s, &g);
    return saves_close(&s) && played ? 0 : 1;
}
