#include "storage/packed/pack.h"

#include "storage/packed/compress.h"
#include "storage/packed/layout.h"
#include "storage/platform/streams.h"

#include <string.h>

/* Damage costs a whole block, so a save has many. Larger ones compress better. */
enum { BLOCKS_WANTED = 256, SMALLEST_BLOCK = 32 << 10, LARGEST_BLOCK = 256 << 10 };

/* Up to this size, a better level of compression takes no time that anyone would notice. */
enum { SMALL_SAVE = 1 << 20 };

typedef struct packer {
    sdb_view *view;
    const sdb_record_tree *summary;
    uint64_t revision;
    const uint8_t *key;
    sdb_packed_header header;
    sdb_writer *writer;
    sdb_compressor compressor;
    uint32_t blocks_written;
    sdb_buffer records, body; /* of the block in hand */
} packer;

static uint64_t unpacked_size_of(sdb_record record) {
    return sizeof(sdb_packed_record) + record.payload.size;
}

static bool is_in_body(const packer *p, sdb_key key) {
    if (sdb_key_table(key) == SDB_TABLE_LOG) return key.index == p->revision;
    return !sdb_record_tree_get(p->summary, key).data;
}

/* This reads no payload, so in a file it touches few pages. */
static scn_status measure_body(const packer *p, uint64_t *size, scn_error *error) {
    for (sdb_key from = {0, 0};;) {
        sdb_record record;
        SDB_TRY(sdb_view_seek(p->view, from, &record, error));
        if (!record.payload.data) return SCN_OK;
        if (is_in_body(p, record.key)) *size += unpacked_size_of(record);
        from = sdb_key_after(record.key);
    }
}

static void add_record(packer *p, sdb_record record) {
    sdb_packed_record start = {record.key, record.payload.size};
    sdb_buffer_append(&p->records, &start, sizeof start);
    sdb_buffer_append(&p->records, record.payload.data, record.payload.size);
}

/* An unsealed save's id follows from its summary, which has the revision's random token. So saving
 * one revision twice gives the same bytes. */
static void write_header(packer *p, uint64_t unpacked_size) {
    sdb_packed_header *header = &p->header;
    *header = (sdb_packed_header){.version = SDB_PACKED_VERSION,
                                  .flags = p->key ? SDB_PACKED_SEALED : 0,
                                  .save = {{sdb_hash(p->records.data, p->records.size)}},
                                  .unpacked_size = unpacked_size};
    memcpy(header->magic, SDB_PACKED_MAGIC, sizeof header->magic);
    if (p->key) {
        header->save = sdb_seal_random_id();
        sdb_seal(p->key, (sdb_nonce){header->save, 0}, sdb_packed_header_sealed_part(header),
                 header->key_check, 0);
    }
    header->hash = sdb_packed_header_hash(header);
    sdb_writer_write(p->writer, header, sizeof *header);
}

static scn_status write_block(packer *p, bool is_last, scn_error *error) {
    sdb_buffer *body = &p->body;
    if (p->records.failed) return sdb_no_memory(error);
    body->size = 0;
    SDB_TRY(sdb_compress(&p->compressor, (sdb_bytes){p->records.data, p->records.size},
                         p->header.unpacked_size <= SMALL_SAVE, body, error));
    size_t frame_size = body->size;
    if (p->key && !sdb_buffer_extend(body, SDB_SEAL_TAG_SIZE)) return sdb_no_memory(error);
    sdb_block_header header = {p->header.save, ++p->blocks_written,
                               p->header.flags | (is_last ? SDB_PACKED_LAST : 0), p->records.size,
                               body->size};
    if (p->key)
        sdb_seal(p->key, (sdb_nonce){header.save, header.number},
                 sdb_block_header_sealed_part(&header), body->data, frame_size);
    header.body_hash = sdb_hash(body->data, body->size);
    header.hash = sdb_block_header_hash(&header);
    sdb_writer_write(p->writer, &header, sizeof header);
    sdb_writer_write(p->writer, body->data, body->size);
    p->records.size = 0;
    return sdb_writer_status(p->writer, error);
}

static scn_status write_body(packer *p, const scn_progress *progress, scn_error *error) {
    sdb_scan scan = sdb_scan_start(p->view, progress);
    uint64_t block_size = p->header.unpacked_size / BLOCKS_WANTED;
    if (block_size < SMALLEST_BLOCK) block_size = SMALLEST_BLOCK;
    if (block_size > LARGEST_BLOCK) block_size = LARGEST_BLOCK;
    scn_status status;
    while ((status = sdb_scan_next(&scan, error)) == SCN_OK) {
        if (!is_in_body(p, scan.record.key)) continue;
        if (p->records.size && p->records.size + unpacked_size_of(scan.record) > block_size)
            SDB_TRY(write_block(p, false, error));
        add_record(p, scan.record);
    }
    return status == SCN_DONE ? write_block(p, true, error) : status;
}

static scn_status write_save(packer *p, const scn_progress *progress, scn_error *error) {
    for (sdb_record record = sdb_record_tree_seek(p->summary, (sdb_key){0, 0}); record.payload.data;
         record = sdb_record_tree_seek(p->summary, sdb_key_after(record.key)))
        add_record(p, record);
    if (p->records.failed) return sdb_no_memory(error);
    uint64_t body_size = 0;
    SDB_TRY(measure_body(p, &body_size, error));
    write_header(p, p->records.size + body_size);
    SDB_TRY(write_block(p, body_size == 0, error));
    return body_size ? write_body(p, progress, error) : SCN_OK;
}

scn_status sdb_pack(sdb_view *view, const sdb_record_tree *summary, uint64_t revision,
                    const scn_target *target, const scn_progress *progress, scn_error *error) {
    packer p = {view, summary, revision, target->seal_key};
    SDB_TRY(sdb_compress_require(error));
    if (p.key) SDB_TRY(sdb_seal_require(error));
    SDB_TRY(sdb_writer_open_target(target, &p.writer, error));
    scn_status status = write_save(&p, progress, error);
    sdb_compressor_free(&p.compressor);
    sdb_buffer_free(&p.records);
    sdb_buffer_free(&p.body);
    if (status == SCN_OK) return sdb_writer_commit(p.writer, error);
    sdb_writer_abandon(p.writer);
    return status;
}
