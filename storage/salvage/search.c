#include "storage/salvage/search.h"

#include "storage/packed/unpack.h"
#include "storage/pages/unsynced.h"
#include "storage/salvage/survey.h"
#include "storage/support/progress.h"

#include <string.h>

/* ---- A packed save. Its blocks are found by the hashes of their headers. ---- */

typedef struct block_search {
    sdb_unpacker unpacker;
    sdb_remains *remains;
    bool knows_save;
    sdb_save_id save;
    uint64_t unpacked_size;
    uint32_t last_number; /* of the block taken last, and the key after its records */
    sdb_key next_key;
} block_search;

/* SCN_DONE if there is no block from `*offset` on. A part that cannot be read is passed over. */
static scn_status find_block(sdb_reader *reader, uint64_t *offset, sdb_block_header *out_header) {
    enum { STRIDE = 4096 };
    uint8_t window[STRIDE + sizeof *out_header];
    for (; *offset < sdb_reader_size(reader); *offset += STRIDE) {
        size_t size = 0;
        sdb_reader_read(reader, *offset, window, sizeof window, &size, NULL);
        for (size_t at = 0; at < STRIDE && at + sizeof *out_header <= size; at++) {
            memcpy(out_header, window + at, sizeof *out_header);
            if (!out_header->number || out_header->hash != sdb_block_header_hash(out_header))
                continue;
            *offset += at;
            return SCN_OK;
        }
    }
    return SCN_DONE;
}

static void take_records(block_search *search, const sdb_block_header *header) {
    bool follows = header->number == search->last_number + 1;
    sdb_key first = search->next_key;
    sdb_record record = {0};
    for (size_t position = 0; sdb_unpack_next(&search->unpacker, &position, &record);) {
        sdb_remains_offer(search->remains, record, SDB_TRUST_PROVEN);
        if (!follows) first = record.key;
        follows = true;
    }
    sdb_key last = header->flags & SDB_PACKED_LAST ? SDB_LAST_KEY : record.key;
    /* The summary's records are picked from all over. */
    if (header->number == SDB_SUMMARY_BLOCK && !(header->flags & SDB_PACKED_LAST)) return;
    sdb_remains_cover(search->remains, first, last, SDB_TRUST_PROVEN);
    search->last_number = header->number;
    search->next_key = sdb_key_after(record.key);
}

static scn_status take_block(block_search *search, uint64_t offset, const sdb_block_header *header,
                             scn_error *error) {
    if (search->knows_save && memcmp(&header->save, &search->save, sizeof search->save) != 0)
        return SCN_OK;
    SDB_TRY(sdb_unpack_check_size(&search->unpacker, header->unpacked_size, error));
    search->unpacked_size += header->unpacked_size;
    SDB_TRY(sdb_unpack_check_size(&search->unpacker, search->unpacked_size, error));
    scn_status status = sdb_unpack_block(&search->unpacker, offset, header, error);
    if (status == SCN_DAMAGED || status == SCN_IO) return SCN_OK;
    SDB_TRY(status);
    search->knows_save = true;
    search->save = header->save;
    take_records(search, header);
    return SCN_OK;
}

static scn_status take_blocks(block_search *search, const scn_progress *progress,
                              scn_error *error) {
    sdb_reader *reader = search->unpacker.reader;
    scn_status status = sdb_unpack_header(&search->unpacker, error);
    if (status != SCN_OK && status != SCN_DAMAGED && status != SCN_IO) return status;
    search->knows_save = status == SCN_OK;
    search->save = search->unpacker.header.save;
    uint64_t size = sdb_reader_size(reader);
    sdb_block_header header;
    for (uint64_t offset = 0; find_block(reader, &offset, &header) == SCN_OK;) {
        if (!sdb_progress_report(progress, offset, size))
            return sdb_fail(error, SCN_CANCELLED, "cancelled");
        if (header.body_size > size - offset) break;
        SDB_TRY(take_block(search, offset, &header, error));
        offset += sizeof header + header.body_size;
    }
    return SCN_OK;
}

static scn_status search_blocks(const scn_source *source, sdb_reader *reader,
                                const scn_progress *progress, sdb_remains *remains,
                                scn_error *error) {
    block_search search = {{reader, source}, remains, .last_number = SDB_SUMMARY_BLOCK};
    scn_status status = take_blocks(&search, progress, error);
    sdb_unpacker_free(&search.unpacker);
    return status;
}

/* ---- Either kind. The start of the file, which would tell, may be what is damaged. ---- */

scn_status sdb_search_save(const scn_source *source, sdb_reader *reader,
                           const scn_progress *progress, sdb_remains *remains, scn_error *error) {
    bool is_packed = false;
    SDB_TRY(sdb_reader_receive_all(reader, error));
    sdb_is_packed(reader, &is_packed, NULL);
    if (!is_packed) SDB_TRY(sdb_search_pages(reader, progress, remains, error));
    if (remains->records.count) {
        if (sdb_unsynced_verify(reader, NULL) == SCN_DAMAGED) remains->best = SDB_TRUST_UNPROVEN;
        SDB_TRY(sdb_source_allow_unsealed(source, error));
    } else if (!remains->failed) {
        sdb_remains_free(remains);
        SDB_TRY(search_blocks(source, reader, progress, remains, error));
    }
    if (remains->failed) return sdb_no_memory(error);
    if (!remains->records.count)
        return sdb_fail(error, SCN_NOT_A_DATABASE, "%s has no record of a scene that can be read",
                        source->name);
    sdb_bytes format = sdb_record_tree_get(&remains->records, sdb_format_key());
    return format.data ? sdb_format_verify(format, source->name, error) : SCN_OK;
}
