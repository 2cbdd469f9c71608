/* What each system's folder gives the sources here, beyond platform.h and handle.h. An int is 0 or
 * the system's error number. */
#ifndef SDB_SYSTEM_H
#define SDB_SYSTEM_H

#include "storage/platform/handle.h"

/* Above SDB_USE_LOCKS_END, so that neither counts as use. */
#define SDB_GATE_LOCK ((sdb_byte_range){SDB_USE_LOCKS_END, 1})
#define SDB_OWNER_LOCK ((sdb_byte_range){SDB_USE_LOCKS_END + 1, 1})

/* SCN_BUSY, with no message, if another is inside. Its own holder may enter again. */
scn_status sdb_handle_try_gate(sdb_handle *handle, scn_error *error);

/* The folder that holds `path`, with the separator, for the caller to free. NULL when out of
 * memory. */
char *sdb_path_folder(const char *path);

/* Whether anything has that name, even a link that leads nowhere. */
int sdb_path_is_taken(const char *path, bool *out_is_taken);

/* Renames atomically. SCN_EXISTS if something has the new name. */
scn_status sdb_path_move_to_free_name(const char *from, const char *to, scn_error *error);

/* Renames over the handle's file, inside its gate, and closes the handle. */
scn_status sdb_path_move_over(const char *from, sdb_handle *old, const char *to, scn_error *error);

/* Makes the renames in a folder durable. */
int sdb_folder_sync(const char *path);

/* False if the system has none to give. */
bool sdb_entropy(void *out, size_t size);

/* Exit hooks are listed under a mutex of their own, which a fork never leaves locked. */
void sdb_exit_hooks_lock(void);
void sdb_exit_hooks_unlock(void);

/* Has this thread call sdb_exit_hooks_run with that id as it ends, or with 0 not call it. The
 * caller holds the mutex. False when out of memory. */
bool sdb_thread_call_at_exit(uint64_t thread);
void sdb_exit_hooks_run(uint64_t thread);

#endif
