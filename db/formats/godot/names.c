/* Names are numbered, so that nodes and properties compare and index by number. */
#include "db/formats/godot/godot.h"

#include "storage/support/hash.h"

uint32_t sdb_godot_intern(sdb_godot *godot, const char *text, size_t size) {
    uint64_t hash = sdb_hash(text, size) | 1;
    for (const uint64_t *number; (number = sdb_map_find(&godot->name_numbers, hash)); hash += 2) {
        scn_slice name = sdb_godot_name_text(godot, *number);
        if (name.count == size && !memcmp(name.data, text, size)) return (uint32_t)*number;
    }
    size_t number = godot->names.count;
    scn_slice name = {sdb_arena_copy(&godot->builder->import_arena, text, size), size};
    if (name.data) sdb_array_push(&godot->names, name);
    if (name.data && !godot->names.failed && sdb_map_put(&godot->name_numbers, hash, number))
        return (uint32_t)number;
    sdb_store_no_memory(&godot->builder->txn->store);
    return 0;
}
