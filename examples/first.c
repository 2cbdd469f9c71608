#include <scenedb.h>
#include <stdio.h>

int main(void) {
    scn_db_options options = {sizeof options, .create_if_missing = true};
    scn_db *db = NULL;
    scn_session *session = NULL;
    scn_rows *rows = NULL;
    scn_error error;
    const scn_value *row;
    const char *script = "component Health { hp: i32 = 100 };"
                         "create /Goblin Health { hp: 7 };"
                         "find [Health.hp < 10] select name()";

    scn_status status = scn_db_open("game.scndb", &options, &db, &error);
    if (status == SCN_OK) status = scn_session_open(db, NULL, &session, &error);
    if (status == SCN_OK) status = scn_session_execute(session, script, &rows, &error);
    while (status == SCN_OK && (status = scn_rows_next(rows, &row, &error)) == SCN_OK)
        printf("%.*s is hurt\n", (int)row->size, (const char *)row->data);
    if (status != SCN_DONE) fprintf(stderr, "%s\n", error.message);

    scn_rows_close(rows);
    scn_session_close(session);
    scn_db_close(db);
    return status != SCN_DONE;
}
