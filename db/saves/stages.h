/* Makes the reports of several steps, each with a total of its own, count up as one. */
#ifndef SDB_STAGES_H
#define SDB_STAGES_H

#include "scenedb/base.h"

typedef struct sdb_stages {
    const scn_progress *whole; /* may be NULL */
    unsigned count;
    unsigned finished;
} sdb_stages;

/* What each step reports to. Add one to `finished` between them. */
scn_progress sdb_stages_progress(sdb_stages *stages);

#endif
