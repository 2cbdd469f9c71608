#include "storage/packed/compress.h"

#if SDB_WITH_ZSTD

#include <zstd.h>
#include <zstd_errors.h>

scn_status sdb_compress_require(scn_error *error) {
    (void)error;
    return SCN_OK;
}

scn_status sdb_compress(sdb_compressor *compressor, sdb_bytes plain, bool thorough, sdb_buffer *out,
                        scn_error *error) {
    enum { QUICK_LEVEL = 1, THOROUGH_LEVEL = 5 };
    if (!compressor->compressing) compressor->compressing = ZSTD_createCCtx();
    size_t room = ZSTD_compressBound(plain.size);
    void *frame = compressor->compressing ? sdb_buffer_extend(out, room) : NULL;
    if (!frame) return sdb_no_memory(error);
    size_t size = ZSTD_compressCCtx(compressor->compressing, frame, room, plain.data, plain.size,
                                    thorough ? THOROUGH_LEVEL : QUICK_LEVEL);
    /* With room for the worst case, only an allocation can fail. */
    if (ZSTD_isError(size)) return sdb_no_memory(error);
    out->size -= room - size;
    return SCN_OK;
}

scn_status sdb_decompress(sdb_compressor *compressor, sdb_bytes frame, void *out, size_t size,
                          scn_error *error) {
    if (!compressor->decompressing) compressor->decompressing = ZSTD_createDCtx();
    if (!compressor->decompressing) return sdb_no_memory(error);
    size_t got = ZSTD_decompressDCtx(compressor->decompressing, out, size, frame.data, frame.size);
    if (ZSTD_getErrorCode(got) == ZSTD_error_memory_allocation) return sdb_no_memory(error);
    return got == size ? SCN_OK : SCN_DAMAGED;
}

void sdb_compressor_free(sdb_compressor *compressor) {
    ZSTD_freeCCtx(compressor->compressing);
    ZSTD_freeDCtx(compressor->decompressing);
}

#else

scn_status sdb_compress_require(scn_error *error) {
    return sdb_fail(error, SCN_UNSUPPORTED, "packed saves need a build with SCENEDB_PACKED");
}

scn_status sdb_compress(sdb_compressor *compressor, sdb_bytes plain, bool thorough, sdb_buffer *out,
                        scn_error *error) {
    (void)compressor, (void)plain, (void)thorough, (void)out;
    return sdb_compress_require(error);
}

scn_status sdb_decompress(sdb_compressor *compressor, sdb_bytes frame, void *out, size_t size,
                          scn_error *error) {
    (void)compressor, (void)frame, (void)out, (void)size;
    return sdb_compress_require(error);
}

void sdb_compressor_free(sdb_compressor *compressor) { (void)compressor; }

#endif
