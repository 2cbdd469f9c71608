#ifndef SDB_HASH_H
#define SDB_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH3. Hashes are stored in files, so this never changes. */
uint64_t sdb_hash(const void *data, size_t size);

/* The same, compiled for AVX2 on x86-64. sdb_hash calls it for long input if the processor has it.
 */
uint64_t sdb_hash_wide(const void *data, size_t size);

#endif
