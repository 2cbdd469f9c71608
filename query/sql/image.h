/* The mirror of a database in memory, which all its handles share. An image is one SQLite database
 * in memory. It changes only while no rows read it: otherwise a copy takes its place. */
#ifndef SDB_SQL_IMAGE_H
#define SDB_SQL_IMAGE_H

#include "db/core/txn.h"
#include "query/sql/connection.h"

typedef struct sdb_image sdb_image;

/* Gives an image of the newest revision, which stays as it is until it is released. */
scn_status sdb_image_take(scn_db *db, const scn_progress *progress, sdb_image **out_image,
                          scn_error *error);
void sdb_image_release(sdb_image *image);

uint64_t sdb_image_revision(const sdb_image *image);

/* Opens a connection that has only its progress set. */
void sdb_image_connect(const sdb_image *image, bool writable, sdb_sql *sql);

#endif
