/* Makes one allocation fail. Link the test with --wrap=malloc,--wrap=calloc,--wrap=realloc. */
#ifndef STARVE_H
#define STARVE_H

#include <stdbool.h>
#include <stdint.h>

/* The nth allocation from now fails; 0 for none. */
void starve_arm(uint64_t nth);

/* Returns whether one failed. */
bool starve_disarm(void);

#endif
