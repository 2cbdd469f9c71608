/* An editor drags a lamp while a game plays on in the same scene. The editor then takes the drag
 * back, and only that. */
#include <scenedb.h>
#include <stdio.h>
#include <stdlib.h>

static scn_error error;

static void check(scn_status status) {
    if (status == SCN_OK) return;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static scn_session *open_session(scn_db *db, const char *origin) {
    scn_session *session;
    check(scn_session_open(db, &(scn_session_options){sizeof(scn_session_options), origin},
                           &session, &error));
    return session;
}

static void run(scn_session *session, const char *statements) {
    check(scn_session_execute(session, statements, NULL, &error));
}

static void print_lamp(scn_session *session) {
    scn_rows *rows;
    const scn_value *row;
    check(scn_session_execute(session, "find /Lamp select world().x, Light.fuel", &rows, &error));
    check(scn_rows_next(rows, &row, &error));
    printf("the lamp is at %g, with %d fuel\n", row[0].real, (int)row[1].integer);
    scn_rows_close(rows);
}

int main(void) {
    scn_db *db;
    check(scn_db_create_in_memory(NULL, &db, &error));
    scn_session *editor = open_session(db, "editor"), *game = open_session(db, "game");
    run(game, "component Light { fuel: i32 = 100 }; create /Lamp Light Transform");

    scn_undo_stack *stack;
    scn_undo_options options = {sizeof options, .origin = "editor"};
    check(scn_undo_stack_open(db, &options, &stack, &error));

    check(scn_undo_stack_begin_step(stack, "Move the lamp", &error));
    for (int frame = 0; frame < 30; frame++) {
        run(editor, "set /Lamp Transform.position.x = Transform.position.x + 1");
        run(game, "set /Lamp Light.fuel = Light.fuel - 1");
    }
    check(scn_undo_stack_end_step(stack, &error));
    print_lamp(editor); /* at 30, with 70 fuel */

    check(scn_undo_stack_undo(stack, 1, NULL, NULL, NULL, &error));
    print_lamp(editor); /* at 0, with 70 fuel */

    scn_undo_stack_close(stack);
    scn_session_close(editor);
    scn_session_close(game);
    scn_db_close(db);
}
