/* A database with a mirror in a cache folder of its own. */
#ifndef MIRRORED_H
#define MIRRORED_H

#include "tests/support/scene.h"

#include "scenedb.h"

typedef struct mirrored {
    const char *path;
    const char *cache; /* the folder that mirrors go to */
    scn_db *db;
    scn_mirror *mirror;
    scn_error error;
} mirrored;

int mirrored_set_up(void **state);
int mirrored_tear_down(void **state);
#define mirrored_test(test)                                                                        \
    cmocka_unit_test_setup_teardown(test, mirrored_set_up, mirrored_tear_down)

/* For a test that needs a file, also where scenes are in memory. */
int mirrored_set_up_on_file(void **state);
#define mirrored_file_test(test)                                                                   \
    cmocka_unit_test_setup_teardown(test, mirrored_set_up_on_file, mirrored_tear_down)

/* For the file at `path`. If that is missing, it is created, unless scenes are in memory. */
void mirrored_open(mirrored *scene);
void mirrored_close(mirrored *scene);
const char *mirror_path(mirrored *scene);

scn_txn *begin_change(mirrored *scene);

/* Commits statements of the language. */
void change(mirrored *scene, const char *statements);

/* Commits `count` new roots named "bulk". */
void add_roots(mirrored *scene, size_t count);

/* Reads and closes the rows: values as literals with '|' between them and '\n' between rows. The
 * text lasts until the next call. */
const char *text_of_rows(scn_rows *rows);
const char *ask(mirrored *scene, const char *sql);
#define assert_answer(scene, sql, expected) assert_string_equal(ask((scene), (sql)), (expected))

/* Runs SQL to its end, and leaves any error in the scene. */
scn_status try_sql(mirrored *scene, const char *sql);

/* Refreshes, and says whether that built the tables anew. */
bool refresh_rebuilds(mirrored *scene);

/* Refreshes, and compares the mirror's schema and rows with those of one built from nothing. */
void assert_equals_rebuilt(mirrored *scene);

/* Runs SQL on a file as another tool would. */
void run_in_sqlite(const char *path, const char *sql);

#endif
