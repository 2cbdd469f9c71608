/* Makes one of the library's allocations fail. A program that uses this gets its own allocator. */
#ifndef STARVE_H
#define STARVE_H

#include <stdbool.h>
#include <stdint.h>

/* The nth allocation from now fails; 0 for none. */
void starve_arm(uint64_t nth);

/* Returns whether one failed. A first allocation that never came fails the test: a sweep that
 * starves nothing proves nothing. */
bool starve_disarm(void);

/* Counts as an allocation, and says whether it is the one to fail. */
bool starve_denies(void);

#endif
