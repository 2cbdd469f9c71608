/* zstd, or in a build without it SCN_UNSUPPORTED. */
#ifndef SDB_COMPRESS_H
#define SDB_COMPRESS_H

#include "storage/support/buffer.h"

/* What zstd keeps between blocks. A zeroed struct is ready. */
typedef struct sdb_compressor {
    void *compressing, *decompressing;
} sdb_compressor;

scn_status sdb_compress_require(scn_error *error);

/* Appends one frame. `thorough` spends more time for fewer bytes. */
scn_status sdb_compress(sdb_compressor *compressor, sdb_bytes plain, bool thorough, sdb_buffer *out,
                        scn_error *error);

/* SCN_DAMAGED, with no message, unless the frame holds exactly `size` bytes. */
scn_status sdb_decompress(sdb_compressor *compressor, sdb_bytes frame, void *out, size_t size,
                          scn_error *error);
void sdb_compressor_free(sdb_compressor *compressor);

#endif
