/* Edits a packed save and gives it to every reader. Each edit goes to the header, to a block's
 * header, to its compressed bytes or to its records, and the hashes are then put right. */
#include "tests/fuzz/fuzz.h"

#include "scenedb.h"
#include "storage/packed/unpack.h"
#include "tests/fuzz/edits.h"
#include "tests/support/scene.h"

enum { MOST_BLOCKS = 8 };
enum { HEADER, BLOCK_HEADER, BODY, RECORDS, PARTS };

typedef struct save {
    sdb_packed_header header;
    size_t count;
    sdb_block_header blocks[MOST_BLOCKS];
    sdb_buffer records[MOST_BLOCKS];
} save;

static const save *healthy_save(void) {
    static save healthy;
    if (healthy.count) return &healthy;
    scn_db *db = scene_create();
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_txn_execute(txn,
                                       "component Note { text: string }; meta turn = 3\n"
                                       "create ~/Orc #enemy Transform Note { text: \"hi\" }; "
                                       "instantiate ~/Orc under / times 500",
                                       NULL));
    scene_commit(txn);
    scn_buffer packed;
    assert_ok(
        scn_db_save_to(db, &(scn_target){sizeof(scn_target), .buffer = &packed}, NULL, NULL, NULL));
    scn_db_close(db);

    scn_source source = {.data = packed.data, .size = packed.size, .max_size = UINT64_MAX};
    sdb_unpacker unpacker = {&(sdb_reader){.source = source}, &source};
    memcpy(&healthy.header, packed.data, sizeof healthy.header);
    for (size_t offset = sizeof healthy.header; offset < packed.size; healthy.count++) {
        sdb_block_header *block = &healthy.blocks[healthy.count];
        memcpy(block, (char *)packed.data + offset, sizeof *block);
        assert_ok(sdb_unpack_block(&unpacker, offset, block, NULL));
        sdb_buffer_append(&healthy.records[healthy.count], unpacker.records.data,
                          unpacker.records.size);
        offset += sizeof *block + block->body_size;
    }
    sdb_unpacker_free(&unpacker);
    scn_buffer_free(&packed);
    return &healthy;
}

static void edit_part(sdb_bytes input, size_t part, size_t block, void *bytes, size_t size) {
    const uint8_t *data = input.data;
    for (edit next; size >= 8 && take_edit(&data, &input.size, &next);) {
        if (next.place % PARTS == part &&
            (part == HEADER || next.place / PARTS % healthy_save()->count == block))
            apply_edit(next, bytes, size / 8 * 8);
    }
}

static void append_block(sdb_bytes input, size_t at, sdb_buffer *out) {
    static sdb_compressor compressor;
    sdb_block_header block = healthy_save()->blocks[at];
    sdb_buffer records = {0}, body = {0};
    sdb_buffer_append(&records, healthy_save()->records[at].data, block.unpacked_size);
    edit_part(input, RECORDS, at, records.data, records.size);
    assert_ok(
        sdb_compress(&compressor, (sdb_bytes){records.data, records.size}, false, &body, NULL));
    edit_part(input, BODY, at, body.data, body.size);
    block.body_size = body.size;
    block.body_hash = sdb_hash(body.data, body.size);
    edit_part(input, BLOCK_HEADER, at, &block, sizeof block);
    block.hash = sdb_block_header_hash(&block);
    sdb_buffer_append(out, &block, sizeof block);
    sdb_buffer_append(out, body.data, body.size);
    sdb_buffer_free(&records);
    sdb_buffer_free(&body);
}

static void read_in_every_way(const scn_source *source) {
    scn_db *db;
    scn_txn *txn;
    if (scn_peek_from(source, NULL, &txn, NULL) == SCN_OK) scn_txn_abort(txn);
    if (scn_db_open_from(source, NULL, &db, NULL) == SCN_OK) scn_db_check(db, NULL, NULL);
    scn_db_close(db);
    assert_ok(scn_db_create_in_memory(NULL, &db, NULL));
    txn = scene_write(db);
    if (scn_txn_salvage(txn, source, NULL) == SCN_DAMAGED) abort();
    scn_txn_restore_from(txn, source);
    scn_txn_abort(txn);
    scn_db_close(db);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!WITH_PACKED) return 0;
    sdb_bytes input = {data, size};
    sdb_buffer packed = {0};
    sdb_packed_header header = healthy_save()->header;
    edit_part(input, HEADER, 0, &header, sizeof header);
    header.hash = sdb_packed_header_hash(&header);
    sdb_buffer_append(&packed, &header, sizeof header);
    for (size_t at = 0; at < healthy_save()->count; at++) append_block(input, at, &packed);
    read_in_every_way(&(scn_source){sizeof(scn_source), .data = packed.data, .size = packed.size,
                                    .max_size = 64 << 20});
    sdb_buffer_free(&packed);
    return 0;
}
