/* What a random run proves of changesets. Each commit is recorded and sent as bytes to a replica,
 * and in the end all are undone, redone, combined and reverted. The oracle judges every scene. */
#ifndef CHRONICLE_H
#define CHRONICLE_H

#include "scenedb/undo.h"
#include "storage/support/array.h"
#include "tests/model/trial.h"

typedef struct chapter {
    scene scene; /* after it */
    uint64_t revision;
} chapter;

typedef struct chronicle {
    scn_db *db, *replica;
    scn_undo_stack *stack;
    SDB_ARRAY(chapter) chapters; /* the empty scene, and then one for each step */
    SDB_ARRAY(scn_changeset *) changesets;
    char *first_contents;
} chronicle;

/* Starts the stored history of an empty database. */
void chronicle_begin(chronicle *c, scn_db *db);

/* Before each commit. */
void chronicle_add(chronicle *c, const trial *t);

/* Around reopening the file, after which the undo stack has to resume. */
void chronicle_close(chronicle *c);
void chronicle_open(chronicle *c, scn_db *db);

/* With no transaction open. */
void chronicle_prove(chronicle *c, trial *t);
void chronicle_free(chronicle *c);

#endif
