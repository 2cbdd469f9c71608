/* A layout's struct as encoded bytes or as a value, apart from any file. */
#include "db/components/layout.h"

static scn_status encode(sdb_codec *codec, const scn_layout *layout, const void *from_struct,
                         sdb_buffer *out) {
    for (size_t at = 0; at < layout->shape->field_count; at++) {
        const sdb_field *field = codec->field = &layout->shape->fields[at];
        size_t start = sdb_part_begin(field->datatype, out);
        SDB_TRY(sdb_member_to_stored(codec, field->datatype,
                                     (const char *)from_struct + field->c_offset, out));
        sdb_part_end(field->datatype, out, start);
    }
    return out->failed ? sdb_no_memory(codec->error) : SCN_OK;
}

scn_status sdb_layout_encode_for_batch(const scn_layout *layout, const void *structs, size_t count,
                                       sdb_buffer *out, scn_error *error) {
    sdb_codec codec = {layout->desc.name, error, .trims_strings = true};
    for (size_t at = 0; at < count; at++)
        SDB_TRY(encode(&codec, layout, (const char *)structs + at * layout->desc.size, out));
    return SCN_OK;
}

scn_status sdb_layout_decode(const sdb_codec *codec, const scn_layout *layout, sdb_bytes encoded,
                             void *out_struct) {
    sdb_decoder in = sdb_decoder_of(encoded);
    for (size_t at = 0; at < layout->shape->field_count; at++) {
        const sdb_field *field = &layout->shape->fields[at];
        sdb_codec named = sdb_codec_at(codec, layout->desc.name, field);
        sdb_part part = {field->datatype, sdb_part_read(field->datatype, &in)};
        SDB_TRY(sdb_member_from_stored(&named, part, (char *)out_struct + field->c_offset));
    }
    return SCN_OK;
}

/* References may be a batch's placeholders, and enumerators a file's. */
static scn_status begin(const scn_layout *layout, const void *from, const scn_memory *memory,
                        const void *to, scn_error *error, sdb_codec *out_codec) {
    if (!layout || !from || !memory || !memory->allocate || !to)
        return sdb_fail(error, SCN_MISUSE,
                        "the layout, the memory, the struct or the value is NULL");
    *out_codec =
        (sdb_codec){layout->desc.name,  error,           .copy = true, .last_id = UINT64_MAX,
                    .open_enums = true, .memory = memory};
    return SCN_OK;
}

scn_status scn_layout_to_value(const scn_layout *layout, const void *from_struct,
                               const scn_memory *memory, scn_value *out_value, scn_error *error) {
    sdb_codec codec;
    SDB_TRY(begin(layout, from_struct, memory, out_value, error, &codec));
    sdb_datatype whole = sdb_fields_as_struct(layout->shape);
    sdb_buffer encoded = {0};
    scn_status status =
        encode(&(sdb_codec){layout->desc.name, error}, layout, from_struct, &encoded);
    if (status == SCN_OK)
        status =
            sdb_value_from_part(&codec, (sdb_part){&whole, sdb_appended(&encoded, 0)}, out_value);
    sdb_buffer_free(&encoded);
    return status;
}

scn_status scn_layout_from_value(const scn_layout *layout, const scn_value *value,
                                 const scn_memory *memory, void *out_struct, scn_error *error) {
    sdb_codec codec;
    SDB_TRY(begin(layout, value, memory, out_struct, error, &codec));
    sdb_datatype whole = sdb_fields_as_struct(layout->shape);
    sdb_buffer encoded = {0};
    scn_status status = sdb_value_to_part(&codec, &whole, value, &encoded);
    if (status == SCN_OK)
        status = sdb_layout_decode(&codec, layout, sdb_appended(&encoded, 0), out_struct);
    sdb_buffer_free(&encoded);
    return status;
}
