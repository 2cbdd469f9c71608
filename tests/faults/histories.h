/* Operations on the stored history, an undo stack and a merge. */
#ifndef HISTORIES_H
#define HISTORIES_H

#include "tests/faults/operations.h"

scn_status step_history(trial *run, unsigned number);
scn_status step_merge(trial *run, unsigned number);

#endif
