/* What the library asks of the operating system, beside the open files of handle.h. */
#ifndef SDB_PLATFORM_H
#define SDB_PLATFORM_H

#include "storage/platform/streams.h"

/* ---- Processes, threads and time ---- */

/* Changes in the child of a fork. Cheap enough for every call. */
uint64_t sdb_process_generation(void);

uint64_t sdb_process_id(void);

/* Differs each time that a machine starts. 0 if the system will not tell. */
uint64_t sdb_boot_id(void);

/* The name of the program that a process runs. Empty if the system will not tell. */
typedef struct sdb_process_name {
    char text[64];
} sdb_process_name;
sdb_process_name sdb_process_name_of(uint64_t id);

/* One mutex for the whole process, which a fork never leaves locked. It does not nest. */
void sdb_process_lock(void);
void sdb_process_unlock(void);

/* Nonzero and never reused within the process. */
uint64_t sdb_thread_id(void);
unsigned sdb_processor_count(void);

/* The host's signals never go to these threads. */
typedef struct sdb_thread sdb_thread;
scn_status sdb_thread_start(void (*run)(void *context), void *context, sdb_thread **out_thread,
                            scn_error *error);
void sdb_thread_join(sdb_thread *thread);

/* Runs on the thread that added it, if that thread ends before the hook is removed. */
typedef struct sdb_exit_hook {
    void (*run)(void *context);
    void *context;
    uint64_t thread;
    struct sdb_exit_hook *next;
} sdb_exit_hook;

/* Set `run` and `context` first. False when out of memory. */
bool sdb_exit_hook_add(sdb_exit_hook *hook);

/* Any thread may call this, also for a hook that has run or was never added. It waits for a hook
 * that is running. */
void sdb_exit_hook_remove(sdb_exit_hook *hook);

/* A mutex with one condition. Creating gives NULL when out of memory. */
typedef struct sdb_monitor sdb_monitor;
sdb_monitor *sdb_monitor_create(void);
void sdb_monitor_destroy(sdb_monitor *monitor);
void sdb_monitor_enter(sdb_monitor *monitor);
void sdb_monitor_leave(sdb_monitor *monitor);
void sdb_monitor_wake_all(sdb_monitor *monitor);

/* False once the deadline has passed. It may also wake for no reason. */
bool sdb_monitor_wait(sdb_monitor *monitor, uint64_t deadline_ns);

#define SDB_MILLISECOND UINT64_C(1000000)

uint64_t sdb_monotonic_ns(void);
void sdb_sleep_ns(uint64_t duration_ns);

/* On the monotonic clock. Takes SCN_NO_WAIT and SCN_WAIT_FOREVER; the latter gives UINT64_MAX. */
uint64_t sdb_deadline_after(int32_t timeout_ms);
int64_t sdb_unix_time_ms(void);
uint64_t sdb_random(void);

/* ---- Files. Messages name the path; a missing file is SCN_NO_FILE. ---- */

/* The absolute path with links resolved, and with forward slashes on every system. The caller frees
 * it. */
scn_status sdb_path_resolve(const char *path, char **out_path, scn_error *error);
bool sdb_path_exists(const char *path);
bool sdb_path_is_folder(const char *path);

/* The path as another library must give it to the system, for the caller to free. */
scn_status sdb_path_for_system(const char *path, char **out_path, scn_error *error);

/* Changes when the file does; 0 for a missing or empty one. It does not open the file. */
uint64_t sdb_path_stamp(const char *path);

/* The two texts as one, for the caller to free; NULL when out of memory. */
char *sdb_path_with_suffix(const char *path, const char *suffix);

/* Removes a file or an empty folder. A missing one is no error. */
scn_status sdb_path_remove(const char *path, scn_error *error);

/* Makes the folder and any missing above it, for this user alone. */
scn_status sdb_folder_make(const char *path, scn_error *error);

typedef struct sdb_folder_entry {
    const char *name;
    uint64_t size;
    int64_t modified_ms; /* since 1970 */
    bool is_folder;
} sdb_folder_entry;

typedef void sdb_folder_visitor(void *context, const sdb_folder_entry *entry);

/* Visits, in no particular order, the folder's regular files whose names start with `prefix`, and
 * if asked such folders, "." and ".." among them. It leaves out links. The visitor may remove
 * files. */
scn_status sdb_folder_search(const char *path, const char *prefix, bool with_folders,
                             sdb_folder_visitor *visit, void *context, scn_error *error);

static inline scn_status sdb_folder_list(const char *path, sdb_folder_visitor *visit, void *context,
                                         scn_error *error) {
    return sdb_folder_search(path, "", false, visit, context, error);
}

/* Makes the library's folder in the user's cache, or else a private one among the temporary files.
 * The caller frees the path. */
scn_status sdb_cache_folder(char **out_path, scn_error *error);

/* Excludes other threads and processes, until it is released or its process dies. The file is made
 * if it is missing, and its holder may remove it. SCN_BUSY after the timeout. */
typedef struct sdb_lock_file sdb_lock_file;
scn_status sdb_lock_file_take(const char *path, int32_t timeout_ms, sdb_lock_file **out_lock,
                              scn_error *error);
void sdb_lock_file_release(sdb_lock_file *lock);

/* An empty temporary file beside its target, to be filled by path and then to take the target's
 * place whole and durably. One that a killed process left is removed by the folder's next draft. */
typedef struct sdb_draft sdb_draft;

/* Without `replace`, this call or the install gives SCN_EXISTS if the target is there. */
scn_status sdb_draft_open(const char *target, bool replace, sdb_draft **out_draft,
                          scn_error *error);

/* For a database that the caller has open, and will close before the install. */
scn_status sdb_draft_open_successor(const char *target, sdb_draft **out_draft, scn_error *error);
const char *sdb_draft_path(const sdb_draft *draft);
const char *sdb_draft_target(const sdb_draft *draft);

/* Does the slow part of an install early. Nothing may be written afterwards. */
scn_status sdb_draft_sync(sdb_draft *draft, scn_error *error);

/* Both end the draft. Installing gives SCN_BUSY if the target is a database that is open. */
scn_status sdb_draft_install(sdb_draft *draft, scn_error *error);
void sdb_draft_abandon(sdb_draft *draft);

#endif
