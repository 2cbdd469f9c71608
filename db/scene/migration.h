/* The steps from one user version to the next.
 *
 * A step is written against the schema of the release before it, but a player's file may never have
 * had that: it changes only when a layout writes. So with the program's layouts, each step first
 * gets their names, and then whatever it asks for that only they have. They are not stored whole,
 * since their types and defaults are those after the last step. */
#ifndef SDB_MIGRATION_H
#define SDB_MIGRATION_H

#include "db/core/txn.h"

/* Gives a database that has just started the options' migrations, and runs those that it needs. A
 * failure closes it and leaves NULL. */
scn_status sdb_db_migrate(const scn_db_options *options, scn_db **db, scn_error *error);

/* Warns of, or refuses, a file that is from a newer build than the one that opened `db`. */
scn_status sdb_db_check_user_version(const scn_db *db, const scn_txn *file, scn_error *error);

/* Runs those of the database's migrations that the write transaction's user version has not had,
 * and commits. It ends the transaction, whatever the status. */
scn_status sdb_txn_migrate_and_commit(scn_txn *txn, uint64_t *out_revision, scn_error *error);

/* ---- While txn->migration is set ---- */

/* Adds the component, and the field unless that is NULL, if the file lacks it and a layout has it.
 */
scn_status sdb_migration_supply(scn_txn *txn, const char *component, const char *field);

/* Brings the file's structs and enums up to the layouts'. */
scn_status sdb_migration_supply_members(scn_txn *txn);

/* Whether the file can have no value of the component, struct or enum of that name. One that the
 * file does not know is taken for a slip if it is nearly a name that it does. */
bool sdb_migration_has_no_values(scn_txn *txn, const char *name);

#endif
