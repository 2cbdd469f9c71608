#include "storage/records/checksum.h"

#include "storage/support/hash.h"

uint64_t sdb_checksum_of(sdb_key key, uint64_t payload_hash) {
    uint64_t parts[] = {key.space, key.index, payload_hash};
    return sdb_hash(parts, sizeof parts);
}

uint64_t sdb_record_checksum(sdb_key key, sdb_bytes payload) {
    return sdb_checksum_of(key, sdb_hash(payload.data, payload.size));
}

scn_status sdb_value_verify(sdb_key key, sdb_bytes value, scn_error *error) {
    uint64_t stored;
    memcpy(&stored, value.data, sizeof stored);
    if (stored == sdb_record_checksum(key, sdb_value_payload(value.data, value.size)))
        return SCN_OK;
    return sdb_record_damaged(key, "does not match its checksum", error);
}
