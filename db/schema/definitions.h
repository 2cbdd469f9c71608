/* The stored form of a component's definition. See "Components" in docs/format.md. */
#ifndef SDB_DEFINITIONS_H
#define SDB_DEFINITIONS_H

#include "db/schema/schema.h"

void sdb_definition_encode(const sdb_type *type, sdb_buffer *out);

/* Fills in all but the row, and gives the fields. NULL if it is malformed, or after a failure. */
sdb_field *sdb_definition_decode(scn_txn *txn, uint64_t number, sdb_type *out_type);

#endif
