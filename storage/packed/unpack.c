#include "storage/packed/unpack.h"

#include "storage/support/progress.h"

#include <inttypes.h>
#include <string.h>

static scn_status damaged(const sdb_unpacker *u, uint64_t offset, const char *fault,
                          scn_error *error) {
    return sdb_fail(error, SCN_DAMAGED, "%s is damaged at byte %" PRIu64 ": %s", u->source->name,
                    offset, fault);
}

static scn_status read_exactly(sdb_unpacker *u, uint64_t offset, void *out, size_t size,
                               scn_error *error) {
    size_t got;
    SDB_TRY(sdb_reader_read(u->reader, offset, out, size, &got, error));
    return got == size ? SCN_OK : damaged(u, offset + got, "it is cut short", error);
}

scn_status sdb_is_packed(sdb_reader *reader, bool *out_is_packed, scn_error *error) {
    char magic[SDB_PACKED_MAGIC_SIZE] = {0};
    SDB_TRY(sdb_reader_read(reader, 0, magic, sizeof magic, &(size_t){0}, error));
    *out_is_packed = memcmp(magic, SDB_PACKED_MAGIC, sizeof magic) == 0;
    return SCN_OK;
}

void sdb_unpacker_free(sdb_unpacker *u) {
    sdb_compressor_free(&u->compressor);
    sdb_buffer_free(&u->body);
    sdb_buffer_free(&u->records);
}

/* ---- The header ---- */

scn_status sdb_source_allow_unsealed(const scn_source *source, scn_error *error) {
    if (!source->seal_key || source->allow_unsealed) return SCN_OK;
    return sdb_fail(error, SCN_NOT_SEALED, "%s is not sealed, so the key cannot tell who wrote it",
                    source->name);
}

static scn_status require_key(const sdb_unpacker *u, scn_error *error) {
    SDB_TRY(sdb_seal_require(error));
    if (u->source->seal_key) return SCN_OK;
    return sdb_fail(error, SCN_KEY_NEEDED, "%s is sealed, and opens only with its key",
                    u->source->name);
}

static scn_status check_key(const sdb_unpacker *u, scn_error *error) {
    sdb_packed_header header = u->header;
    if (!(header.flags & SDB_PACKED_SEALED)) return sdb_source_allow_unsealed(u->source, error);
    SDB_TRY(require_key(u, error));
    if (sdb_unseal(u->source->seal_key, (sdb_nonce){header.save, 0},
                   sdb_packed_header_sealed_part(&header), header.key_check, 0))
        return SCN_OK;
    return sdb_fail(error, SCN_WRONG_KEY, "%s was sealed with another key", u->source->name);
}

/* The hash comes first, so that damage is not taken for a newer version or a wrong key. */
scn_status sdb_unpack_header(sdb_unpacker *u, scn_error *error) {
    const sdb_packed_header *header = &u->header;
    SDB_TRY(read_exactly(u, 0, &u->header, sizeof u->header, error));
    if (header->hash != sdb_packed_header_hash(header))
        return damaged(u, 0, "its header does not match its checksum", error);
    if (header->version > SDB_PACKED_VERSION)
        return sdb_fail(error, SCN_NEWER_FORMAT,
                        "%s is a packed save of version %" PRIu32
                        ", and scenedb %s reads up to version %d",
                        u->source->name, header->version, SCN_VERSION, SDB_PACKED_VERSION);
    if (!header->version || header->flags & ~(uint32_t)SDB_PACKED_SEALED)
        return damaged(u, 0, "its header is malformed", error);
    SDB_TRY(sdb_compress_require(error));
    return check_key(u, error);
}

scn_status sdb_unpack_check_size(const sdb_unpacker *u, uint64_t size, scn_error *error) {
    if (size <= u->source->max_size) return SCN_OK;
    return sdb_fail(error, SCN_LIMIT,
                    "%s would unpack to %" PRIu64 " bytes, which is over the limit of %" PRIu64,
                    u->source->name, size, u->source->max_size);
}

/* ---- Blocks ---- */

/* In pieces, so that memory is taken only for bytes that are really there. */
static scn_status read_body(sdb_unpacker *u, uint64_t offset, uint64_t size, scn_error *error) {
    enum { PIECE = 1 << 20 };
    for (u->body.size = 0; u->body.size < size;) {
        size_t done = u->body.size, wanted = size - done < PIECE ? (size_t)(size - done) : PIECE;
        void *room = sdb_buffer_extend(&u->body, wanted);
        if (!room) return sdb_no_memory(error);
        SDB_TRY(read_exactly(u, offset + done, room, wanted, error));
    }
    return SCN_OK;
}

bool sdb_unpack_next(const sdb_unpacker *u, size_t *position, sdb_record *out_record) {
    size_t left = u->records.size - *position;
    if (left <= sizeof(sdb_packed_record)) return false;
    const sdb_packed_record *start = (const void *)((const char *)u->records.data + *position);
    if (!start->size || start->size % 8 != 0 || start->size > left - sizeof *start) return false;
    *out_record = (sdb_record){start->key, {start + 1, start->size}};
    *position += sizeof *start + start->size;
    return true;
}

static bool holds_records_in_order(const sdb_unpacker *u) {
    size_t position = 0;
    sdb_key least = {0, 0};
    for (sdb_record record; sdb_unpack_next(u, &position, &record);
         least = sdb_key_after(record.key)) {
        if (sdb_key_compare(record.key, least) < 0 ||
            sdb_key_table(record.key) == SDB_TABLE_PENDING)
            return false;
    }
    return position && position == u->records.size;
}

scn_status sdb_unpack_block(sdb_unpacker *u, uint64_t offset, const sdb_block_header *header,
                            scn_error *error) {
    SDB_TRY(sdb_unpack_check_size(u, header->unpacked_size, error));
    SDB_TRY(read_body(u, offset + sizeof *header, header->body_size, error));
    sdb_bytes frame = {u->body.data, u->body.size};
    if (frame.size == 0 || sdb_hash(frame.data, frame.size) != header->body_hash)
        return damaged(u, offset, "a block does not match its checksum", error);
    if (header->flags & SDB_PACKED_SEALED) {
        SDB_TRY(require_key(u, error));
        if (frame.size < SDB_SEAL_TAG_SIZE ||
            !sdb_unseal(u->source->seal_key, (sdb_nonce){header->save, header->number},
                        sdb_block_header_sealed_part(header), u->body.data,
                        frame.size - SDB_SEAL_TAG_SIZE))
            return damaged(u, offset, "a block was changed after it was sealed", error);
        frame.size -= SDB_SEAL_TAG_SIZE;
    } else {
        SDB_TRY(sdb_source_allow_unsealed(u->source, error));
    }
    u->records.size = 0;
    if (!sdb_buffer_extend(&u->records, header->unpacked_size)) return sdb_no_memory(error);
    scn_status status =
        sdb_decompress(&u->compressor, frame, u->records.data, u->records.size, error);
    if (status == SCN_DAMAGED || (status == SCN_OK && !holds_records_in_order(u)))
        return damaged(u, offset, "a block is malformed", error);
    return status;
}

static scn_status read_block_header(sdb_unpacker *u, uint64_t offset, uint32_t number,
                                    uint64_t bytes_left, sdb_block_header *out, scn_error *error) {
    SDB_TRY(read_exactly(u, offset, out, sizeof *out, error));
    if (out->hash != sdb_block_header_hash(out))
        return damaged(u, offset, "a block's header does not match its checksum", error);
    if (memcmp(&out->save, &u->header.save, sizeof out->save) != 0)
        return damaged(u, offset, "a block is from another save", error);
    if (out->number != number || (out->flags & ~(uint32_t)SDB_PACKED_LAST) != u->header.flags ||
        out->unpacked_size > bytes_left ||
        (out->unpacked_size == bytes_left) != ((out->flags & SDB_PACKED_LAST) != 0))
        return damaged(u, offset, "a block is out of place", error);
    return SCN_OK;
}

static scn_status add_records(const sdb_unpacker *u, uint64_t offset, sdb_record_tree *records,
                              scn_error *error) {
    sdb_record record;
    for (size_t position = 0; sdb_unpack_next(u, &position, &record);) {
        uint64_t count = records->count;
        if (!sdb_record_tree_put(records, record)) return sdb_no_memory(error);
        if (records->count == count) return damaged(u, offset, "a record stands twice", error);
    }
    return SCN_OK;
}

static scn_status check_format(const sdb_unpacker *u, const sdb_record_tree *records,
                               scn_error *error) {
    sdb_bytes format = sdb_record_tree_get(records, sdb_format_key());
    if (sdb_format_version(format)) return sdb_format_verify(format, u->source->name, error);
    return damaged(u, sizeof u->header, "it has no format record", error);
}

static scn_status require_end(sdb_unpacker *u, uint64_t offset, scn_error *error) {
    size_t more;
    SDB_TRY(sdb_reader_read(u->reader, offset, &(char){0}, 1, &more, error));
    return more ? damaged(u, offset, "there is more after its end", error) : SCN_OK;
}

scn_status sdb_unpack(sdb_unpacker *u, bool summary_only, const scn_progress *progress,
                      sdb_record_tree *records, scn_error *error) {
    uint64_t offset = sizeof u->header, done = 0, total = u->header.unpacked_size;
    if (!summary_only) SDB_TRY(sdb_unpack_check_size(u, total, error));
    sdb_block_header block = {0};
    for (uint32_t number = SDB_SUMMARY_BLOCK; !(block.flags & SDB_PACKED_LAST); number++) {
        if (!sdb_progress_report(progress, done, total))
            return sdb_fail(error, SCN_CANCELLED, "cancelled");
        SDB_TRY(read_block_header(u, offset, number, total - done, &block, error));
        SDB_TRY(sdb_unpack_block(u, offset, &block, error));
        SDB_TRY(add_records(u, offset, records, error));
        if (number == SDB_SUMMARY_BLOCK) SDB_TRY(check_format(u, records, error));
        if (summary_only) return SCN_OK;
        offset += sizeof block + block.body_size;
        done += block.unpacked_size;
    }
    return require_end(u, offset, error);
}
