#include "storage/support/hash.h"

#include "storage/support/compiler.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t sdb_hash(const void *data, size_t size) {
#if SDB_X86_EXTENSIONS
    if (size > XXH3_MIDSIZE_MAX && sdb_processor_has("avx2")) return sdb_hash_wide(data, size);
#endif
    return XXH3_64bits(data, size);
}
