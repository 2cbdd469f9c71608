/* A project in a scratch folder of its own, and questions to its import. */
#ifndef FORMATS_PROJECT_H
#define FORMATS_PROJECT_H

#include "fixture.h"

/* The calls below then use a new, empty folder. */
void project_begin(void);

#define PROJECT_TEST(name)                                                                         \
    static void name##_in_project(fixture *fx);                                                    \
    FIXTURE_TEST(name) {                                                                           \
        project_begin();                                                                           \
        name##_in_project(fx);                                                                     \
    }                                                                                              \
    static void name##_in_project(fixture *fx)

const char *project_path(const char *name);

/* With " for each '. */
const char *project_file(const char *name, const char *text);

/* "" names the folder. */
scn_import_report project_import(fixture *fx, const char *name, uint64_t flags);

/* The rows of a statement, with spaces between values, "; " between rows and ' for ". An entity is
 * its name. The statement has ' for " too. */
const char *answer(fixture *fx, const char *statement);

#define assert_answer(statement, expected) assert_string_equal(answer(fx, statement), expected)

#endif
