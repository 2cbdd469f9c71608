/* Bytes on their way in and out: a file, memory, or a caller's function. */
#ifndef SDB_STREAMS_H
#define SDB_STREAMS_H

#include "scenedb/stream.h"
#include "storage/support/buffer.h"

/* Copy a caller's struct, and refuse one that does not name exactly one place. A source also gets
 * its defaults, and its `name` is then the path if it has one. */
scn_status sdb_source_check(const scn_source *given, scn_source *out_source, scn_error *error);
scn_status sdb_target_check(const scn_target *given, scn_target *out_target, scn_error *error);

/* Reads in order or at offsets. What a caller's function gives is kept, so it can be read again. */
typedef struct sdb_reader {
    const char *name;        /* for messages */
    struct sdb_handle *file; /* or else `source` says where the bytes are */
    scn_source source;
    sdb_buffer received;
    bool has_ended;
} sdb_reader;

/* A checked source, whose bytes and name must last as long as the reader unless it is a file. */
scn_status sdb_reader_open_source(const scn_source *source, sdb_reader **out_reader,
                                  scn_error *error);
scn_status sdb_reader_open(const char *path, sdb_reader **out_reader, scn_error *error);
void sdb_reader_close(sdb_reader *reader);

/* A reader of a file that stays the caller's. It needs no closing. */
sdb_reader sdb_reader_of(struct sdb_handle *file);

/* Takes all that a caller's function has left to give. Until then its size is not known, and 0. */
scn_status sdb_reader_receive_all(sdb_reader *reader, scn_error *error);
uint64_t sdb_reader_size(const sdb_reader *reader);

/* Reads fewer than `size` bytes only at the end. */
scn_status sdb_reader_read(sdb_reader *reader, uint64_t offset, void *out, size_t size,
                           size_t *out_size, scn_error *error);

/* Writes to a checked target. A file is replaced whole and durably, or not at all. */
typedef struct sdb_writer sdb_writer;
scn_status sdb_writer_open_target(const scn_target *target, sdb_writer **out_writer,
                                  scn_error *error);
scn_status sdb_writer_open(const char *path, sdb_writer **out_writer, scn_error *error);

/* Buffered. A failure is kept for the other calls to report. */
void sdb_writer_write(sdb_writer *writer, const void *data, size_t size);
scn_status sdb_writer_status(const sdb_writer *writer, scn_error *error);

/* Both end the writer. Committing refuses to replace a database that someone has open. */
scn_status sdb_writer_commit(sdb_writer *writer, scn_error *error);
void sdb_writer_abandon(sdb_writer *writer);

#endif
