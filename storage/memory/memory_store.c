#include "storage/memory/memory_store.h"

#include "storage/records/thread_queue.h"
#include "storage/records/watch.h"

#include <string.h>

typedef struct memory_store {
    sdb_backend base;
    sdb_memory_options options;
    sdb_monitor *monitor;
    sdb_record_tree newest; /* under the monitor */
    sdb_thread_queue writers;
    sdb_commit_signal signal;
    sdb_notifier notifier;
    uint64_t high_water_marks[SDB_HIGH_WATER_MARKS];
    char name[];
} memory_store;

typedef struct memory_view {
    sdb_view base;
    sdb_record_tree records;
    bool has_turn;
    sdb_exit_hook thread_ended;
} memory_view;

static memory_store *store_of(const sdb_view *view) { return (memory_store *)view->backend; }
static sdb_record_tree *records_of(sdb_view *view) { return &((memory_view *)view)->records; }

static sdb_record_tree copy_newest(memory_store *store) {
    sdb_monitor_enter(store->monitor);
    sdb_record_tree copy = sdb_record_tree_copy(&store->newest);
    sdb_monitor_leave(store->monitor);
    return copy;
}

/* ---- Views ---- */

static scn_status get(sdb_view *view, sdb_key key, sdb_bytes *out_payload, scn_error *error) {
    (void)error;
    *out_payload = sdb_record_tree_get(records_of(view), key);
    return SCN_OK;
}

static scn_status seek(sdb_view *view, sdb_key key, sdb_record *out_record, scn_error *error) {
    (void)error;
    *out_record = sdb_record_tree_seek(records_of(view), key);
    return SCN_OK;
}

static uint64_t count(sdb_view *view) { return records_of(view)->count; }
static uint64_t view_size(sdb_view *view) { return records_of(view)->bytes; }

static scn_status put(sdb_view *view, sdb_record record, scn_error *error) {
    return sdb_record_tree_put(records_of(view), record) ? SCN_OK : sdb_no_memory(error);
}

static scn_status remove_record(sdb_view *view, sdb_key key, scn_error *error) {
    return sdb_record_tree_remove(records_of(view), key) ? SCN_OK : sdb_no_memory(error);
}

static void discard(sdb_view *view) {
    sdb_record_tree_free(records_of(view));
    *records_of(view) = copy_newest(store_of(view));
}

/* The view is left with the old records, so that they are freed outside the monitor. */
static scn_status commit(sdb_view *view, scn_error *error) {
    memory_store *store = store_of(view);
    sdb_record_tree *changed = records_of(view), old = store->newest;
    if (changed->root == old.root) return SCN_OK;
    if (store->options.max_size && changed->bytes > store->options.max_size &&
        changed->bytes > old.bytes)
        return sdb_fail(error, SCN_FILE_FULL, "%s has reached its size limit (max_file_size)",
                        store->name);
    sdb_monitor_enter(store->monitor);
    store->newest = *changed;
    sdb_monitor_leave(store->monitor);
    *changed = old;
    sdb_notifier_announce(&store->notifier);
    return SCN_OK;
}

/* Only its own thread can commit a write, so one whose thread ends makes way for the next. */
static void give_up_turn(void *context) {
    memory_view *view = context;
    if (view->has_turn) sdb_thread_queue_leave(&store_of(&view->base)->writers);
    view->has_turn = false;
}

static void end(sdb_view *view) {
    if (view->writable && sdb_backend_enter(view->backend, NULL) == SCN_OK) {
        sdb_exit_hook_remove(&((memory_view *)view)->thread_ended);
        give_up_turn(view);
    }
    sdb_record_tree_free(records_of(view));
    sdb_free(view);
}

static scn_status begin_read(sdb_backend *backend, sdb_view **out_view, scn_error *error) {
    static const sdb_view_ops ops = {.end = end,
                                     .get = get,
                                     .seek = seek,
                                     .count = count,
                                     .size = view_size,
                                     .put = put,
                                     .remove = remove_record,
                                     .discard = discard,
                                     .commit = commit};
    memory_view *view = sdb_malloc(sizeof *view);
    if (!view) return sdb_no_memory(error);
    *view = (memory_view){{&ops, backend}, copy_newest((memory_store *)backend)};
    *out_view = &view->base;
    return SCN_OK;
}

static scn_status begin_write(sdb_backend *backend, int32_t timeout_ms, const scn_progress *waiting,
                              sdb_view **out_view, scn_error *error) {
    memory_store *store = (memory_store *)backend;
    if (store->options.read_only)
        return sdb_fail(error, SCN_READ_ONLY, "%s is open read-only", store->name);
    sdb_writer_wait wait = sdb_writer_wait_start(store->name, timeout_ms, waiting);
    SDB_TRY(sdb_thread_queue_enter(&store->writers, &wait, error));
    sdb_view *base = NULL;
    if (begin_read(backend, &base, error) == SCN_OK) {
        memory_view *view = (memory_view *)base;
        view->thread_ended = (sdb_exit_hook){give_up_turn, view};
        if (sdb_exit_hook_add(&view->thread_ended)) {
            base->writable = view->has_turn = true;
            *out_view = base;
            return SCN_OK;
        }
        end(base);
    }
    sdb_thread_queue_leave(&store->writers);
    return sdb_no_memory(error);
}

/* ---- The store ---- */

static uint64_t store_size(const sdb_backend *backend) {
    const memory_store *store = (const memory_store *)backend;
    sdb_monitor_enter(store->monitor);
    uint64_t bytes = store->newest.bytes;
    sdb_monitor_leave(store->monitor);
    return bytes;
}

static bool is_read_only(const sdb_backend *backend) {
    return ((const memory_store *)backend)->options.read_only;
}

static uint64_t *high_water_marks(sdb_backend *backend) {
    return ((memory_store *)backend)->high_water_marks;
}

static sdb_notifier *notifier(sdb_backend *backend) { return &((memory_store *)backend)->notifier; }

static void close_store(sdb_backend *backend) {
    memory_store *store = (memory_store *)backend;
    /* In a forked child, a thread that no longer exists may have been halfway through a commit. */
    if (sdb_backend_enter(backend, NULL) == SCN_OK) {
        sdb_notifier_stop(&store->notifier);
        sdb_record_tree_free(&store->newest);
    }
    sdb_monitor_destroy(store->monitor);
    sdb_free(store);
}

scn_status sdb_memory_open(sdb_record_tree *records, const sdb_memory_options *options,
                           sdb_backend **out_backend, scn_error *error) {
    static const sdb_backend_ops ops = {.close = close_store,
                                        .size = store_size,
                                        .begin_read = begin_read,
                                        .is_read_only = is_read_only,
                                        .begin_write = begin_write,
                                        .high_water_marks = high_water_marks,
                                        .notifier = notifier};
    size_t name_size = strlen(options->name) + 1;
    memory_store *store = sdb_calloc(1, sizeof *store + name_size);
    sdb_monitor *monitor = store ? sdb_monitor_create() : NULL;
    if (!monitor) {
        sdb_free(store);
        sdb_record_tree_free(records);
        return sdb_no_memory(error);
    }
    store->base = (sdb_backend){&ops, memcpy(store->name, options->name, name_size),
                                sdb_process_generation()};
    store->options = *options;
    store->monitor = store->writers.monitor = store->notifier.monitor = monitor;
    store->notifier.signal = &store->signal;
    store->newest = *records;
    *records = (sdb_record_tree){0};
    *out_backend = &store->base;
    return SCN_OK;
}
