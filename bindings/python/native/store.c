/* Deep copies of values, made without the GIL. */
#include "native.h"

struct stored_block {
    stored_block *next;
    _Alignas(scn_value) char data[];
};

/* Replaces what the value points at with a copy. The library bounds how deeply lists nest. */
static bool copy_data(value_store *store, scn_value *value) {
    bool is_keyed = value->kind == SCN_KIND_MAP || value->kind == SCN_KIND_STRUCT;
    bool is_list = is_keyed || value->kind == SCN_KIND_LIST;
    if (!is_list && value->kind != SCN_KIND_STRING && value->kind != SCN_KIND_BYTES) return true;
    if (!value->size) return true;
    size_t count = is_keyed ? 2 * value->size : value->size;
    size_t size = count * (is_list ? sizeof(scn_value) : 1);
    stored_block *block = malloc(sizeof *block + size);
    if (!block) return false;
    block->next = store->blocks;
    store->blocks = block;
    value->data = memcpy(block->data, value->data, size);
    for (size_t i = 0; is_list && i < count; i++)
        if (!copy_data(store, (scn_value *)(void *)block->data + i)) return false;
    return true;
}

scn_status value_store_add(value_store *store, const scn_value *values, size_t count) {
    if (store->count + count > store->capacity) {
        size_t capacity = (store->count + count) * 2;
        scn_value *grown = realloc(store->values, capacity * sizeof *grown);
        if (!grown) return SCN_NO_MEMORY;
        store->values = grown;
        store->capacity = capacity;
    }
    for (size_t i = 0; i < count; i++) {
        store->values[store->count] = values[i];
        if (!copy_data(store, &store->values[store->count++])) return SCN_NO_MEMORY;
    }
    return SCN_OK;
}

void value_store_clear(value_store *store) {
    while (store->blocks) {
        stored_block *block = store->blocks;
        store->blocks = block->next;
        free(block);
    }
    free(store->values);
    *store = (value_store){0};
}
