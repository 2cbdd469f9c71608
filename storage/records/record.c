#include "storage/records/record.h"

#include "storage/support/text.h"

#include <inttypes.h>

_Static_assert(sizeof(size_t) == 8 && SDB_LITTLE_ENDIAN,
               "the file format is that of 64-bit little-endian machines");

uint64_t sdb_record_checksum(sdb_key key, sdb_bytes payload) {
    uint64_t parts[] = {key.space, key.index, sdb_hash(payload.data, payload.size)};
    return sdb_hash(parts, sizeof parts);
}

scn_status sdb_record_damaged(sdb_key key, const char *fault, scn_error *error) {
    return sdb_fail(error, SCN_DAMAGED, "record %016" PRIx64 ":%" PRIx64 " %s", key.space,
                    key.index, fault);
}

scn_status sdb_record_verify(sdb_key key, sdb_bytes payload, scn_error *error) {
    uint64_t stored;
    memcpy(&stored, (const char *)payload.data - SDB_CHECKSUM_SIZE, sizeof stored);
    if (stored == sdb_record_checksum(key, payload)) return SCN_OK;
    return sdb_record_damaged(key, "does not match its checksum", error);
}

typedef struct format {
    char magic[8];
    uint64_t version;
} format;

static const format this_format = {"scenedb", SDB_FORMAT_VERSION};

sdb_record sdb_format_record(void) {
    return (sdb_record){sdb_key_make(SDB_TABLE_FORMAT, 0, 0), {&this_format, sizeof this_format}};
}

scn_status sdb_format_verify(sdb_record first, const char *path, scn_error *error) {
    format found = {{0}, 0};
    if (first.payload.size >= sizeof found) memcpy(&found, first.payload.data, sizeof found);
    if (memcmp(found.magic, this_format.magic, sizeof found.magic) != 0 || found.version == 0)
        return sdb_fail(error, SCN_NOT_A_DATABASE,
                        "%s is not a scene database: it is another program's LMDB file", path);
    if (found.version > SDB_FORMAT_VERSION)
        return sdb_fail(error, SCN_NEWER_FORMAT,
                        "%s has format version %" PRIu64 ", and scenedb %s reads up to version %d",
                        path, found.version, SCN_VERSION, SDB_FORMAT_VERSION);
    return SCN_OK;
}
