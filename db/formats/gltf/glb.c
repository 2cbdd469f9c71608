/* The binary container of glTF. */
#include "db/formats/gltf/gltf.h"

#include <inttypes.h>

static uint32_t little_endian(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

scn_status sdb_glb_select_json(sdb_input *input) {
    uint8_t header[20], padding[3];
    SDB_TRY(sdb_input_bytes(input, 0, header, sizeof header));
    if (memcmp(header, "glTF", 4) != 0) return SCN_OK;
    uint32_t version = little_endian(header + 4), length = little_endian(header + 8);
    uint64_t end = sizeof header + (uint64_t)little_endian(header + 12);
    if (input->end >= sizeof header && version != 2)
        return sdb_input_fail(
            input, 0, "byte 4: this is GLB version %" PRIu32 ", and only version 2 can be imported",
            version);
    if (input->end >= sizeof header && memcmp(header + 16, "JSON", 4) != 0)
        return sdb_input_fail(input, 0, "byte 16: the first chunk of a GLB must be JSON");
    uint64_t promised = length > end ? length : end;
    if (input->end < promised)
        return sdb_input_fail(input, 0,
                              "byte %" PRIu64
                              ": the file is truncated; its header calls for %" PRIu64 " bytes",
                              input->end, promised);
    /* The chunk should be padded with spaces, but some writers use zeros. */
    SDB_TRY(sdb_input_bytes(input, end - sizeof padding, padding, sizeof padding));
    for (size_t at = sizeof padding; at && !padding[at - 1]; at--) end--;
    return sdb_input_select(input, sizeof header, end);
}
