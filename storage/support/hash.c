#include "storage/support/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t sdb_hash(const void *data, size_t size) {
#if defined(__x86_64__)
    if (size > XXH3_MIDSIZE_MAX && __builtin_cpu_supports("avx2")) return sdb_hash_wide(data, size);
#endif
    return XXH3_64bits(data, size);
}
