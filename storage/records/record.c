#include "storage/records/record.h"

#include <inttypes.h>
#include <string.h>

_Static_assert(sizeof(size_t) == 8 && SDB_LITTLE_ENDIAN,
               "the file format is that of 64-bit little-endian machines");

scn_status sdb_record_damaged(sdb_key key, const char *fault, scn_error *error) {
    return sdb_fail(error, SCN_DAMAGED, "record %016" PRIx64 ":%" PRIx64 " %s", key.space,
                    key.index, fault);
}

scn_status sdb_advise_salvage(scn_status status, scn_error *error) {
    static const char advice[] = "; scenedb NEW_FILE 'salvage FILE' recovers what it can";
    if (status == SCN_DAMAGED && error && !strstr(error->message, advice))
        sdb_error_set(error, status, "%s%s", error->message, advice);
    return status;
}

uint64_t sdb_format_version(sdb_bytes payload) {
    sdb_format found, ours = sdb_format_make(0);
    if (payload.size < sizeof found) return 0;
    memcpy(&found, payload.data, sizeof found);
    return memcmp(found.magic, ours.magic, sizeof ours.magic) == 0 ? found.version : 0;
}

scn_status sdb_format_verify(sdb_bytes payload, const char *name, scn_error *error) {
    uint64_t version = sdb_format_version(payload);
    if (!version)
        return sdb_fail(error, SCN_NOT_A_DATABASE,
                        "%s is not a scene database: it is another program's LMDB file", name);
    if (version > SDB_NEWEST_FORMAT)
        return sdb_fail(error, SCN_NEWER_FORMAT,
                        "%s has format version %" PRIu64 ", and scenedb %s reads up to version %d",
                        name, version, SCN_VERSION, SDB_NEWEST_FORMAT);
    return SCN_OK;
}
