#include <scenedb.h>
#include <stdio.h>

typedef struct health {
    int32_t hp;
} health;

int main(void) {
    const char *path = "game.scndb";
    scn_field fields[] = {SCN_FIELD(health, hp, SCN_I32)};
    scn_layout_desc desc = {sizeof desc, "Health", sizeof(health), fields, 1};
    scn_layout *layout;
    scn_db *db;
    scn_txn *txn;
    scn_rows *rows;
    scn_id goblin;
    if (scn_db_create(path, NULL, &db, NULL) && scn_db_open(path, NULL, &db, NULL)) return 1;
    if (scn_layout_create(&desc, &layout, NULL) || scn_txn_begin_write(db, NULL, &txn, NULL))
        return 1;
    scn_entity_create(txn, SCN_SCENE, "Goblin", &goblin);
    scn_component_set(txn, layout, &goblin, 1, &(health){7});
    if (scn_txn_commit(txn, NULL, NULL) || scn_txn_begin_read(db, &txn, NULL)) return 1;
    scn_txn_execute(txn, "find [Health.hp < 10] select name()", &rows);
    for (const scn_value *row; scn_rows_next(rows, &row, NULL) == SCN_OK;)
        printf("%.*s is hurt\n", (int)row->size, (const char *)row->data);
    scn_rows_close(rows);
    scn_txn_abort(txn);
    scn_layout_destroy(layout);
    scn_db_close(db);
}
