#include "db/diff/imports.h"

#include "db/components/component.h"
#include "db/entities/entity.h"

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
