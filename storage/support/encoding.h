/* Varints, sized bytes and NUL-terminated text, for records of no fixed shape. A varint has seven
 * bits a byte, lowest first; the top bit says that another byte follows. */
#ifndef SDB_ENCODING_H
#define SDB_ENCODING_H

#include "storage/support/buffer.h"

enum { SDB_LONGEST_VARINT = 10 };

/* Returns the number of bytes written. */
static inline size_t sdb_varint_write(uint8_t *out, uint64_t number) {
    size_t size = 0;
    for (; number >= 0x80; number >>= 7) out[size++] = (uint8_t)(number | 0x80);
    out[size] = (uint8_t)number;
    return size + 1;
}

void sdb_varint_append(sdb_buffer *out, uint64_t number);

/* The size as a varint, then the bytes. */
void sdb_sized_append(sdb_buffer *out, sdb_bytes bytes);

/* Reading past the end, or anything malformed, sets `failed`; from then on everything is empty. */
typedef struct sdb_decoder {
    const uint8_t *next;
    size_t left;
    bool failed;
} sdb_decoder;

static inline sdb_decoder sdb_decoder_of(sdb_bytes bytes) {
    return (sdb_decoder){bytes.data, bytes.size, false};
}

static inline void sdb_decode_fail(sdb_decoder *decoder) {
    decoder->left = 0;
    decoder->failed = true;
}

static inline uint64_t sdb_decode_varint(sdb_decoder *decoder) {
    if (decoder->left && *decoder->next < 0x80) return decoder->left--, *decoder->next++;
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && decoder->left; shift += 7) {
        uint8_t byte = *decoder->next++;
        decoder->left--;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return number;
    }
    sdb_decode_fail(decoder);
    return 0;
}

/* A varint that is at most `limit`. */
uint64_t sdb_decode_bounded(sdb_decoder *decoder, uint64_t limit);
sdb_bytes sdb_decode_bytes(sdb_decoder *decoder, uint64_t size);
sdb_bytes sdb_decode_sized(sdb_decoder *decoder);

/* UTF-8 of at most `limit` bytes. */
const char *sdb_decode_text(sdb_decoder *decoder, size_t limit);

#endif
