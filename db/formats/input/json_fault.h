/* Naming the mistakes that people and exporters make in JSON, which yajl calls a bad token. */
#ifndef SDB_JSON_FAULT_H
#define SDB_JSON_FAULT_H

#include "db/formats/input/input.h"

/* The length of the NaN or Infinity, with or without a minus, that `text` starts with; else 0. */
size_t sdb_json_non_finite_size(const char *text, size_t size);

typedef struct sdb_json_fault {
    uint64_t offset;
    bool is_non_finite;
} sdb_json_fault;

/* The transaction's error has yajl's words for a fault at `fault->offset`. Makes it say what stands
 * there, and moves the offset to the start of that. Fails only if the file cannot be read again. */
scn_status sdb_json_explain(sdb_input *input, sdb_json_fault *fault);

#endif
