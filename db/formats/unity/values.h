/* The fields of Unity's documents, as the values of a full import. */
#ifndef SDB_UNITY_VALUES_H
#define SDB_UNITY_VALUES_H

#include "db/formats/unity/documents.h"
#include "db/formats/unity/unity.h"

/* Gives an object its fields, or an instance its changes. A reference within the file is a slot. */
scn_status sdb_unity_keep_fields(sdb_unity *unity, const sdb_unity_document *document,
                                 sdb_unity_object *object);

/* False for a field that the entity itself holds, or that only the editor needs. */
bool sdb_unity_keeps_field(sdb_project *project, const sdb_unity_object *object, uint32_t name);

/* What the text means in a field of that name. The text must last. */
sdb_datum sdb_unity_scalar(sdb_project *project, const sdb_unity_object *object, uint32_t name,
                           scn_slice text);

/* The key of an object that is no GameObject and belongs to none. It lasts until the import ends.
 */
const char *sdb_unity_resource_key(sdb_project *project, uint64_t id);

static inline bool sdb_unity_is_script(const sdb_unity_object *object) {
    return !strcmp(object->class_name, "MonoBehaviour");
}

#endif
