/* The values of fields in Unity's documents. An absent one leaves the output as it is. */
#ifndef SDB_UNITY_FIELDS_H
#define SDB_UNITY_FIELDS_H

#include "db/formats/unity/unity.h"

#define sdb_unity_refuse(unity, ...) sdb_txn_fail((unity)->builder->txn, SCN_BAD_INPUT, __VA_ARGS__)

scn_status sdb_unity_read_integer(sdb_unity *unity, const sdb_json *item, int64_t *out_number);

/* These take a decimal comma for a point. */
scn_status sdb_unity_read_real(sdb_unity *unity, const sdb_json *item, float *out_number);
scn_status sdb_unity_read_vector(sdb_unity *unity, const sdb_json *vector, float *out,
                                 size_t count);

/* The parts of a reference such as {fileID: 1, guid: 2f}. An absent file id is 0. */
scn_status sdb_unity_read_guid(sdb_unity *unity, const sdb_json *reference, const char **out_guid);
scn_status sdb_unity_read_reference(sdb_unity *unity, const sdb_json *reference, uint64_t *out_id);
sdb_unity_source sdb_unity_source_of(const sdb_json *reference);

/* Appends to `unity->references`. */
scn_status sdb_unity_read_references(sdb_unity *unity, const sdb_json *array, sdb_unity_list *out);

typedef enum sdb_unity_identity_field {
    SDB_UNITY_NAME = 1,
    SDB_UNITY_TAG = 2,
    SDB_UNITY_ACTIVE = 4,
    SDB_UNITY_STATIC = 8,
    SDB_UNITY_LAYER = 16
} sdb_unity_identity_field;

/* 0 for any other field. */
unsigned sdb_unity_identity_field_of(const char *field);

/* A field of a GameObject, or an instance's override of it. Any other field is ignored. */
scn_status sdb_unity_read_identity(sdb_unity *unity, const char *field, const sdb_json *value,
                                   sdb_unity_identity *identity);

#endif
