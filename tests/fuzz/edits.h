/* Reads a fuzzer's input as small edits to a healthy file, which reach further than raw bytes do.
 */
#ifndef EDITS_H
#define EDITS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    EDIT_SET_BYTE,
    EDIT_FLIP_BIT,
    EDIT_ADD,
    EDIT_SET_WORD,
    EDIT_COPY_WORD,
    EDIT_RESIZE,
    EDIT_KINDS
};

typedef struct edit {
    uint8_t place; /* which page or record */
    uint8_t kind;
    uint16_t offset;
    uint16_t value;
} edit;

static inline bool take_edit(const uint8_t **data, size_t *size, edit *out_edit) {
    if (*size < sizeof *out_edit) return false;
    memcpy(out_edit, *data, sizeof *out_edit);
    *data += sizeof *out_edit;
    *size -= sizeof *out_edit;
    /* Most of what gives a page or a record its shape is at its start. */
    if (out_edit->kind & 0x80) out_edit->offset %= 160;
    out_edit->kind %= EDIT_KINDS;
    return true;
}

/* `size` is a multiple of 8. */
static inline void apply_edit(edit change, uint8_t *bytes, size_t size) {
    size_t at = change.offset % size;
    uint64_t word = ((uint64_t)1 << (change.value >> 10)) + (change.value & 0x3FF) - 2;
    switch (change.kind) {
    case EDIT_SET_BYTE: bytes[at] = (uint8_t)change.value; break;
    case EDIT_FLIP_BIT: bytes[at] ^= (uint8_t)(1U << change.value % 8); break;
    case EDIT_ADD: bytes[at] = (uint8_t)(bytes[at] + change.value % 17 - 8); break;
    case EDIT_SET_WORD: memcpy(bytes + at / 8 * 8, &word, sizeof word); break;
    default: memmove(bytes + at / 8 * 8, bytes + change.value % size / 8 * 8, 8); break;
    }
}

#endif
