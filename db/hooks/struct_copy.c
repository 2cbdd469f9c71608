#include "db/hooks/struct_copy.h"

#include "db/components/component.h"

#include <string.h>

/* Hands out the parts of a block in turn. Without a block it measures one, and lends scratch. */
typedef struct block_filler {
    unsigned char *block;
    size_t used;
    sdb_arena scratch;
} block_filler;

static void *take(void *context, size_t size) {
    block_filler *filler = context;
    size_t start = sdb_align(filler->used, alignof(sdb_most_aligned));
    filler->used = start + size;
    return filler->block ? filler->block + start : sdb_arena_alloc(&filler->scratch, 1, size);
}

static bool fill(block_filler *filler, const scn_layout *layout, sdb_bytes encoded) {
    sdb_codec codec = {"", .copy = true, .open_enums = true, .memory = &(scn_memory){take, filler}};
    void *value = sdb_codec_alloc(&codec, 1, sdb_layout_desc(layout)->size);
    return value && sdb_layout_decode(&codec, layout, encoded, value) == SCN_OK;
}

sdb_struct_copy *sdb_struct_copy_create(const scn_layout *layout, sdb_bytes encoded) {
    block_filler measured = {NULL, 0};
    if (sdb_layout_is_flat(layout)) measured.used = sdb_layout_desc(layout)->size;
    bool fits = measured.used || fill(&measured, layout, encoded);
    sdb_arena_free(&measured.scratch);
    sdb_struct_copy *copy = fits ? sdb_malloc(sizeof *copy + measured.used + encoded.size) : NULL;
    if (!copy) return NULL;
    copy->encoded = (sdb_bytes){copy->value + measured.used, encoded.size};
    memcpy(copy->value + measured.used, encoded.data, encoded.size);
    if (fill(&(block_filler){copy->value}, layout, encoded)) return copy;
    sdb_free(copy);
    return NULL;
}

bool sdb_struct_copy_equals(const sdb_struct_copy *copy, sdb_bytes encoded) {
    return copy->encoded.size == encoded.size &&
           !memcmp(copy->encoded.data, encoded.data, encoded.size);
}
