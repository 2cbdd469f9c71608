/* The kill test cannot replace the system's calls here, so it kills at random times only. */
#include "tests/faults/intercept.h"

void watch_disk(int (*before)(disk_call *call), void (*after)(const disk_call *call)) {
    (void)before, (void)after;
}
