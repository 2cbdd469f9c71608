#include "storage/support/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t sdb_hash_wide(const void *data, size_t size) { return XXH3_64bits(data, size); }
