/* Bytes on their way in and out. */
#ifndef SDB_STREAMS_H
#define SDB_STREAMS_H

#include "storage/support/buffer.h"

/* Reads a regular file in order or at offsets. */
typedef struct sdb_reader {
    const char *name; /* for messages */
    struct sdb_handle *file;
} sdb_reader;

scn_status sdb_reader_open(const char *path, sdb_reader **out_reader, scn_error *error);
void sdb_reader_close(sdb_reader *reader);

/* A reader of a file that stays the caller's. It needs no closing. */
sdb_reader sdb_reader_of(struct sdb_handle *file);

uint64_t sdb_reader_size(const sdb_reader *reader);

/* Reads fewer than `size` bytes only at the end. */
scn_status sdb_reader_read(sdb_reader *reader, uint64_t offset, void *out, size_t size,
                           size_t *out_size, scn_error *error);

/* Writes a file that replaces its target whole and durably, or not at all. */
typedef struct sdb_writer sdb_writer;
scn_status sdb_writer_open(const char *path, sdb_writer **out_writer, scn_error *error);

/* Buffered. A failure is kept for sdb_writer_commit to report. */
void sdb_writer_write(sdb_writer *writer, const void *data, size_t size);

/* Both end the writer. Committing refuses to replace a database that someone has open. */
scn_status sdb_writer_commit(sdb_writer *writer, scn_error *error);
void sdb_writer_abandon(sdb_writer *writer);

#endif
