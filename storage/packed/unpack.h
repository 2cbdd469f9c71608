/* Reading a packed save, which may come from anyone. */
#ifndef SDB_UNPACK_H
#define SDB_UNPACK_H

#include "storage/memory/record_tree.h"
#include "storage/packed/compress.h"
#include "storage/packed/layout.h"
#include "storage/platform/streams.h"

/* Whether the bytes start as a packed save does. */
scn_status sdb_is_packed(sdb_reader *reader, bool *out_is_packed, scn_error *error);

/* SCN_NOT_SEALED if the checked source asks for a seal. For input that has none. */
scn_status sdb_source_allow_unsealed(const scn_source *source, scn_error *error);

/* Set the first two members, and zero the rest. */
typedef struct sdb_unpacker {
    sdb_reader *reader;
    const scn_source *source; /* checked; for its key and its limit */
    sdb_packed_header header;
    sdb_compressor compressor;
    sdb_buffer body, records; /* of the block read last */
} sdb_unpacker;

void sdb_unpacker_free(sdb_unpacker *unpacker);

/* Reads the header, and refuses the version, the key or the size. */
scn_status sdb_unpack_header(sdb_unpacker *unpacker, scn_error *error);

/* After that, adds all the records to an empty tree, or only the summary's. The caller frees the
 * tree, also after a failure. `progress` may be NULL. */
scn_status sdb_unpack(sdb_unpacker *unpacker, bool summary_only, const scn_progress *progress,
                      sdb_record_tree *records, scn_error *error);

/* ---- A block at a time, for salvage ---- */

/* SCN_LIMIT if the source does not allow that many bytes. */
scn_status sdb_unpack_check_size(const sdb_unpacker *unpacker, uint64_t size, scn_error *error);

/* Checks, unseals and unpacks the body that follows a sound header at `offset`, into `records`. */
scn_status sdb_unpack_block(sdb_unpacker *unpacker, uint64_t offset, const sdb_block_header *header,
                            scn_error *error);

/* Gives the block's record at `*position`, which starts at 0, and moves on. False after the last.
 */
bool sdb_unpack_next(const sdb_unpacker *unpacker, size_t *position, sdb_record *out_record);

#endif
