/* Bringing the stored schema up to what a program wants. */
#ifndef SDB_EVOLVE_H
#define SDB_EVOLVE_H

#include "db/schema/shape.h"

/* Adds, renames and widens, and never drops or narrows. Either part of the shape may be NULL. All
 * or nothing. */
scn_status sdb_schema_evolve(scn_txn *txn, const sdb_type_set *types, const sdb_type *component,
                             bool takes_defaults);

/* Only gives what the file has the names that the shape has for it. */
scn_status sdb_schema_take_names(scn_txn *txn, const sdb_type_set *types,
                                 const sdb_type *component);

/* sdb_schema_evolve from descriptions. */
scn_status sdb_schema_declare(scn_txn *txn, const sdb_shape_source *source, bool takes_defaults);

/* Defines a component that is new, whatever its former names mean now. It takes `number` if that is
 * a dropped component's. */
scn_status sdb_schema_define_anew(scn_txn *txn, const scn_struct_desc *component, uint64_t number);

#endif
