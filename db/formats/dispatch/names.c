#include "scenedb/formats.h"
#include "storage/support/error.h"

const char *scn_format_name(scn_format format) {
    static const char *const names[] = {
        [SCN_FORMAT_DUMP] = "dump",     [SCN_FORMAT_GLTF] = "glTF", [SCN_FORMAT_GODOT] = "Godot",
        [SCN_FORMAT_UNITY] = "Unity",   [SCN_FORMAT_DOT] = "DOT",   [SCN_FORMAT_SAVE] = "save",
        [SCN_FORMAT_FOLDER] = "folder",
    };
    return (size_t)format < SDB_COUNT(names) ? names[format] : NULL;
}

const char *scn_difference_kind_name(scn_difference_kind kind) {
    static const char *const names[] = {
        [SCN_DIFFERENCE_CREATED] = "created",
        [SCN_DIFFERENCE_DESTROYED] = "destroyed",
        [SCN_DIFFERENCE_MOVED] = "moved",
        [SCN_DIFFERENCE_REORDERED] = "reordered",
        [SCN_DIFFERENCE_RENAMED] = "renamed",
        [SCN_DIFFERENCE_KEY] = "key",
        [SCN_DIFFERENCE_ENABLED] = "enabled",
        [SCN_DIFFERENCE_STATIC] = "static",
        [SCN_DIFFERENCE_TAG_ADDED] = "tag added",
        [SCN_DIFFERENCE_TAG_REMOVED] = "tag removed",
        [SCN_DIFFERENCE_COMPONENT_ADDED] = "component added",
        [SCN_DIFFERENCE_COMPONENT_REMOVED] = "component removed",
        [SCN_DIFFERENCE_FIELD] = "field",
        [SCN_DIFFERENCE_GROUP] = "group",
        [SCN_DIFFERENCE_META] = "meta",
        [SCN_DIFFERENCE_USER_VERSION] = "user version",
        [SCN_DIFFERENCE_TYPE] = "type",
    };
    return (size_t)kind < SDB_COUNT(names) ? names[kind] : NULL;
}
