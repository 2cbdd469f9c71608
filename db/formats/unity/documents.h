/* Unity's YAML: one document for each object, under a header such as "--- !u!4 &12 stripped". */
#ifndef SDB_UNITY_DOCUMENTS_H
#define SDB_UNITY_DOCUMENTS_H

#include "db/formats/input/input.h"
#include "db/formats/input/json_tree.h"

enum {
    SDB_UNITY_GAME_OBJECT = 1,
    SDB_UNITY_TRANSFORM = 4,
    SDB_UNITY_MONO_BEHAVIOUR = 114,
    SDB_UNITY_RECT_TRANSFORM = 224,
    SDB_UNITY_PREFAB_INSTANCE = 1001,
    SDB_UNITY_SCENE_ROOTS = 1660057539
};

/* The file id of an asset, or of a part of an old model, is its class times this, and a little. */
enum { SDB_UNITY_IDS_PER_CLASS = 100000 };

typedef struct sdb_unity_document {
    int64_t class_id, file_id;
    bool is_stripped, is_last;
    uint64_t line;
    /* Its key is the class's name. Unless all fields are wanted, a class that is not listed above
     * may end after m_GameObject, and a MonoBehaviour after m_Script. */
    const sdb_json *fields;
} sdb_unity_document;

/* A refusal gets the path and the document's line before its message. */
typedef scn_status sdb_unity_visitor(void *context, const sdb_unity_document *document);

/* Unity ends every file with a newline, so the lack of one is a sign of truncation. */
scn_status sdb_unity_read(sdb_input *input, bool wants_all_fields, sdb_unity_visitor *visit,
                          void *context, bool *out_ends_in_newline);

#endif
