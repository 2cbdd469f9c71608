/* The inner loops over a chunk's bits. On x86-64 each has a twin that uses newer instructions, and
 * the processor chooses at run time. With AVX2, listing takes about half the time; with BMI2,
 * keeping takes a third to a fortieth. The portable ones are declared so that a test runs both. */
#ifndef SDB_BITS_H
#define SDB_BITS_H

#include "storage/support/idset.h"

/* Keeps the chunk's nth id only if bit n of `passes` is set. `passes` has two words to spare. */
void sdb_chunk_keep_nth(sdb_chunk *chunk, const uint64_t *passes);

size_t sdb_chunk_ids_portably(const sdb_chunk *chunk, uint64_t *out);
void sdb_chunk_keep_nth_portably(sdb_chunk *chunk, const uint64_t *passes);

#endif
