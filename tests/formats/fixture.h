/* A new database with an open write transaction, and ways to see what is in it. A returned text
 * lasts until the next call that returns one for the same fixture. */
#ifndef FORMATS_FIXTURE_H
#define FORMATS_FIXTURE_H

#include "tests/support/scene.h"

#include "scenedb/formats.h"
#include "scenedb/group.h"
#include "scenedb/tag.h"
#include "scenedb/transform.h"
#include "storage/support/buffer.h"

typedef struct fixture {
    scn_db *db;
    scn_txn *txn;
    sdb_buffer warnings; /* one a line */
    sdb_buffer text;
} fixture;

fixture *fixture_open(void);

/* Checks every invariant. */
void fixture_close(fixture *self);

/* Defines a test whose body gets a fixture as `fx`. */
#define FIXTURE_TEST(name)                                                                         \
    static void name##_body(fixture *fx);                                                          \
    static void name(void **state) {                                                               \
        (void)state;                                                                               \
        fixture *fx = fixture_open();                                                              \
        name##_body(fx);                                                                           \
        fixture_close(fx);                                                                         \
    }                                                                                              \
    static void name##_body(fixture *fx)

#define OK(call) assert_txn_ok(fx->txn, call)

/* A small file that shows one thing that real files do. */
#define CASE(name) SOURCE_DIR "/tests/formats/cases/" name
#define SEED(name) SOURCE_DIR "/tests/fuzz/corpus/" name

#define assert_warned(fx, text) assert_contains(sdb_buffer_text(&(fx)->warnings), (text))

/* Writes a scratch file, making its folders, and returns its path. */
const char *text_file(const char *name, const char *text);

/* The same with " for each ', so that JSON reads well in C. */
const char *quoted_file(const char *name, const char *text);

scn_import_report import_file(fixture *fx, const char *path);

/* Commits, saves to a fresh path that it returns, and begins to write again. */
const char *save_as(fixture *fx, scn_target target);

/* The import must fail with this status and message (after "PATH: "), and change nothing. */
#define assert_refused(fx, path, status, message)                                                  \
    check_refused((fx), (path), (status), (message), __FILE__, __LINE__)
void check_refused(fixture *fx, const char *path, scn_status status, const char *message,
                   const char *file, int line);

/* The scene as "Root#tag(Child,!Disabled)". */
const char *outline(fixture *fx);

/* A field of the entity at a plain path, as a statement would spell it but with ' for ". */
const char *field_text(fixture *fx, const char *path, const char *component, const char *field);
const char *key_text(fixture *fx, const char *path);
scn_id entity_at(fixture *fx, const char *path);

/* The text of an export with ' for ". `name` gives the format, and is kept as a scratch file. */
const char *export_text(fixture *fx, const char *name, const scn_export_options *options);

/* A line for each difference: kind, locator, subject, old and new. */
const char *diff_text(fixture *fx, const char *path, scn_diff_match match);

bool is_at(const scn_mat4 *world, double x, double y, double z);

#define assert_world(fx, path, x, y, z) check_world((fx), (path), (x), (y), (z), __FILE__, __LINE__)
void check_world(fixture *fx, const char *path, double x, double y, double z, const char *file,
                 int line);

/* Both scenes must have the same names in the same order, at the same world positions. */
void assert_same_places(fixture *a, fixture *b);

#endif
