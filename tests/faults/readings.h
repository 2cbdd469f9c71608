/* The steps that leave the database as it is. Each checks its answer whenever it gets one. */
#ifndef READINGS_H
#define READINGS_H

#include "tests/faults/operations.h"

scn_status step_reads(trial *run, unsigned number);
scn_status step_following(trial *run, unsigned number);
scn_status step_export(trial *run, unsigned number);
scn_status step_sql(trial *run, unsigned number);

#endif
