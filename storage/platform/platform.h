/* Everything that the library asks of the operating system. A port replaces this folder's sources.
 */
#ifndef SDB_PLATFORM_H
#define SDB_PLATFORM_H

#include "storage/support/buffer.h"

/* ---- Processes, threads and time ---- */

/* Changes in the child of a fork. Cheap enough for every call. */
uint64_t sdb_process_generation(void);

/* Nonzero and never reused within the process. */
uint64_t sdb_thread_id(void);
unsigned sdb_processor_count(void);

typedef struct sdb_thread sdb_thread;
scn_status sdb_thread_start(void (*run)(void *context), void *context, sdb_thread **out_thread,
                            scn_error *error);
void sdb_thread_join(sdb_thread *thread);

/* A mutex with one condition. Creating gives NULL when out of memory. */
typedef struct sdb_monitor sdb_monitor;
sdb_monitor *sdb_monitor_create(void);
void sdb_monitor_destroy(sdb_monitor *monitor);
void sdb_monitor_enter(sdb_monitor *monitor);
void sdb_monitor_leave(sdb_monitor *monitor);
void sdb_monitor_wake_all(sdb_monitor *monitor);

/* False once the deadline has passed. It may also wake for no reason. */
bool sdb_monitor_wait(sdb_monitor *monitor, uint64_t deadline_ns);

uint64_t sdb_monotonic_ns(void);

/* On the monotonic clock. Takes SCN_NO_WAIT and SCN_WAIT_FOREVER; the latter gives UINT64_MAX. */
uint64_t sdb_deadline_after(int32_t timeout_ms);
int64_t sdb_unix_time_ms(void);
uint64_t sdb_random(void);

/* ---- Files. Messages name the path; a missing file is SCN_NO_FILE. ---- */

/* The absolute path with links resolved. The caller frees it. */
scn_status sdb_path_resolve(const char *path, char **out_path, scn_error *error);
bool sdb_path_exists(const char *path);

/* Reads a regular file in order or at offsets. */
typedef struct sdb_reader sdb_reader;
scn_status sdb_reader_open(const char *path, sdb_reader **out_reader, scn_error *error);
uint64_t sdb_reader_size(const sdb_reader *reader);

/* Reads fewer than `size` bytes only at the end of the file. */
scn_status sdb_reader_read(sdb_reader *reader, uint64_t offset, void *out, size_t size,
                           size_t *out_size, scn_error *error);
void sdb_reader_close(sdb_reader *reader);

/* Writes a file that replaces its target whole and durably, or not at all. */
typedef struct sdb_writer sdb_writer;
scn_status sdb_writer_open(const char *path, sdb_writer **out_writer, scn_error *error);

/* Buffered. A failure is kept for sdb_writer_commit to report. */
void sdb_writer_write(sdb_writer *writer, const void *data, size_t size);

/* Both end the writer. Committing refuses to replace a database that someone has open. */
scn_status sdb_writer_commit(sdb_writer *writer, scn_error *error);
void sdb_writer_abandon(sdb_writer *writer);

#endif
