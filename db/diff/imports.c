#include "db/diff/imports.h"

#include "db/components/component.h"
#include "db/entities/entity.h"
#include "db/formats/project/objects.h"

bool sdb_is_bookkeeping(const char *component, const char *field) {
    /* "*" is all of it, and "" the component but not its fields. */
    static const char *const parts[][2] = {
        {"Source", "*"},           {"ImportState", "*"},          {"Signals", ""},
        {"PostTransform", ""},     {"GodotNode", "script"},       {"GodotNode", "instance"},
        {"UnityObject", "prefab"}, {"UnityObject", "components"}, {"UnityObject", "scripts"},
        {"Node2D", "position"},    {"Node2D", "rotation"},        {"Node2D", "scale"},
        {"Node2D", "skew"},        {"GltfMesh", "index"},         {"GltfCamera", "index"},
        {"GltfSkin", "index"},     {"GltfLight", "index"},        {"GltfExtras", "properties"}};
    for (size_t at = 0; at < SDB_COUNT(parts); at++) {
        if (!strcmp(component, parts[at][0]) &&
            (*parts[at][1] == '*' || !strcmp(field ? field : "", parts[at][1])))
            return true;
    }
    return false;
}

/* Null for a folder, and for a file that is no resource. */
static scn_value declaring_file(sdb_differ *differ, scn_txn *txn, scn_id id) {
    const sdb_type *type = sdb_type_find(txn, "Source");
    const sdb_field *field = type ? sdb_field_find(type, "file") : NULL;
    if (!field || !sdb_has_component(txn, type, id)) return (scn_value){SCN_KIND_NULL};
    return sdb_field_read(txn, type, field, id, &differ->arena);
}

bool sdb_is_brought_along(sdb_differ *differ, sdb_side side, scn_id id) {
    scn_txn *txn = differ->pairing.txns[side];
    scn_key key;
    if (!sdb_key_get(txn, id, &key) || !key.text) return false;
    const char *end_of_path = strstr(key.text, "//");
    bool is_top = sdb_partner(&differ->pairing, side, sdb_link_get(txn, id).parent) != SCN_NO_ID;
    if (sdb_is_shelved(txn, id)) return !is_top || !end_of_path;
    if (is_top || !end_of_path) return false;
    size_t size = (size_t)(end_of_path - key.text);
    scn_value file = declaring_file(differ, txn, id);
    return file.kind == SCN_KIND_STRING &&
           !sdb_bytes_equal((sdb_bytes){file.data, file.size}, (sdb_bytes){key.text, size});
}

bool sdb_is_imported_node(scn_txn *txn, scn_id id) {
    scn_key key;
    if (!sdb_key_get(txn, id, &key) || !key.text) return true;
    const char *end_of_path = strstr(key.text, "//");
    return end_of_path && end_of_path[2] != SDB_RESOURCE_KEY_MARK;
}

static scn_value spilled_value(sdb_differ *differ, sdb_side side, const sdb_type *type,
                               const char *name) {
    const sdb_field *field = type ? sdb_field_find(type, SDB_SPILL_FIELD) : NULL;
    scn_value map = {SCN_KIND_NULL};
    if (field)
        map = sdb_field_read(differ->pairing.txns[side], type, field, differ->ids[side],
                             &differ->arena);
    const scn_value *entries = map.data;
    for (size_t at = 0; map.kind == SCN_KIND_MAP && at < 2 * map.size; at += 2) {
        if (entries[at].kind == SCN_KIND_STRING &&
            sdb_bytes_equal((sdb_bytes){entries[at].data, entries[at].size},
                            (sdb_bytes){name, strlen(name)}))
            return entries[at + 1];
    }
    return (scn_value){SCN_KIND_NULL};
}

static scn_value without_fields(sdb_differ *differ, scn_value map, const sdb_type *other) {
    scn_value *kept = map.kind == SCN_KIND_MAP && map.size
                          ? sdb_differ_alloc(differ, 2 * map.size, sizeof *kept)
                          : NULL;
    size_t count = 0;
    for (size_t at = 0; kept && at < map.size; at++) {
        const scn_value *entry = (const scn_value *)map.data + 2 * at;
        if (other && entry->kind == SCN_KIND_STRING &&
            sdb_fields_find(other->fields, other->field_count, entry->data, entry->size))
            continue;
        memcpy(kept + 2 * count++, entry, 2 * sizeof *entry);
    }
    return (scn_value){SCN_KIND_MAP, .data = kept, .size = count};
}

void sdb_align_spilled(sdb_differ *differ, const sdb_type *const types[2],
                       const sdb_field *const fields[2], scn_value values[2]) {
    const sdb_field *named = fields[SDB_NEW] ? fields[SDB_NEW] : fields[SDB_OLD];
    for (sdb_side side = SDB_OLD; named && side <= SDB_NEW; side++) {
        if (!strcmp(named->name, SDB_SPILL_FIELD)) {
            values[side] = without_fields(differ, values[side], types[!side]);
        } else if (!fields[side]) {
            values[side] = spilled_value(differ, side, types[side], named->name);
        }
    }
}
