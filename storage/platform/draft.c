/* Files that appear whole or not at all: write a draft, sync it, rename it, sync the folder. */
#include "storage/platform/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sdb_draft {
    sdb_handle *handle; /* holds SDB_OWNER_LOCK, which tells a live draft from a forgotten one */
    char *target;
    char *folder;
    bool replace;
    bool is_synced;
};

static scn_status target_exists(const char *target, scn_error *error) {
    return sdb_fail(error, SCN_EXISTS, "%s already exists", target);
}

/* The draft's own name would mean nothing to the user. */
static scn_status name_target(const sdb_draft *draft, scn_status status, scn_error *error) {
    return status == SCN_OK ? SCN_OK : sdb_system_fail(error, errno, "write", draft->target);
}

static bool claim(sdb_handle *handle) {
    return sdb_handle_lock(handle, SDB_OWNER_LOCK, SDB_EXCLUSIVE) &&
           sdb_handle_is_at(handle, sdb_handle_path(handle));
}

#define DRAFT_PREFIX ".scenedb-"

/* NULL when out of memory. */
static char *numbered_path(const char *folder, unsigned long number) {
    char name[48];
    snprintf(name, sizeof name, DRAFT_PREFIX "%lu.tmp", number);
    return sdb_path_with_suffix(folder, name);
}

/* It goes by the number alone, so that it never touches a name that no draft could have. */
static void remove_if_forgotten(void *folder, const sdb_folder_entry *entry) {
    char *path = numbered_path(folder, strtoul(entry->name + strlen(DRAFT_PREFIX), NULL, 10));
    sdb_handle *handle;
    if (path && sdb_handle_open(path, SDB_ACCESS_WRITE, &handle, NULL) == SCN_OK) {
        if (claim(handle))
            sdb_handle_close_and_remove(handle);
        else
            sdb_handle_close(handle);
    }
    sdb_free(path);
}

/* SCN_EXISTS if a live draft has that number. */
static scn_status create_numbered(sdb_draft *draft, unsigned number, scn_error *error) {
    char *path = numbered_path(draft->folder, number);
    if (!path) return sdb_no_memory(error);
    scn_status status = sdb_handle_open(path, SDB_ACCESS_CREATE, &draft->handle, error);
    if (status != SCN_NO_MEMORY) name_target(draft, status, error);
    sdb_free(path);
    if (status != SCN_OK || claim(draft->handle)) return status;
    sdb_handle_close(draft->handle);
    draft->handle = NULL;
    return sdb_fail(error, SCN_EXISTS, "cannot lock a temporary file in %s", draft->folder);
}

/* Leaves `*out_target` NULL if there is none. */
static scn_status open_target(const sdb_draft *draft, sdb_handle **out_target, scn_error *error) {
    scn_status status = sdb_handle_open(draft->target, SDB_ACCESS_WRITE, out_target, error);
    return status == SCN_NO_FILE ? SCN_OK : status;
}

static scn_status require_unused(const sdb_handle *target, scn_error *error) {
    if (!sdb_handle_is_blocked(target, SDB_USE_LOCKS, SDB_EXCLUSIVE)) return SCN_OK;
    return sdb_fail(error, SCN_BUSY, "cannot replace %s: someone has it open",
                    sdb_handle_path(target));
}

static scn_status start(sdb_draft *draft, const char *target, bool is_own, scn_error *error) {
    enum { MOST_DRAFTS = 1000 };
    bool exists;
    int code = sdb_path_is_taken(target, &exists);
    if (code) return sdb_system_fail(error, code, "write", target);
    if (exists && !draft->replace) return target_exists(target, error);
    /* A link keeps leading to the file. */
    if (exists) SDB_TRY(sdb_path_resolve(target, &draft->target, error));
    if (!exists) draft->target = sdb_strdup(target);
    if (!draft->target || !(draft->folder = sdb_path_folder(draft->target)))
        return sdb_no_memory(error);

    sdb_folder_search(draft->folder, DRAFT_PREFIX, false, remove_if_forgotten, draft->folder, NULL);
    sdb_handle *old = NULL;
    if (exists) SDB_TRY(open_target(draft, &old, error));
    scn_status status = old && !is_own ? require_unused(old, error) : SCN_OK;
    for (unsigned number = 0; status == SCN_OK && !draft->handle; number++) {
        status = create_numbered(draft, number, error);
        if (status == SCN_EXISTS && number < MOST_DRAFTS) status = SCN_OK;
    }
    if (status == SCN_OK && old) sdb_handle_copy_permissions(draft->handle, old);
    sdb_handle_close(old);
    return status;
}

static scn_status open_draft(const char *target, bool replace, bool is_own, sdb_draft **out_draft,
                             scn_error *error) {
    *out_draft = NULL;
    sdb_draft *draft = sdb_calloc(1, sizeof *draft);
    if (!draft) return sdb_no_memory(error);
    draft->replace = replace;
    scn_status status = start(draft, target, is_own, error);
    if (status == SCN_OK)
        *out_draft = draft;
    else
        sdb_draft_abandon(draft);
    return status;
}

scn_status sdb_draft_open(const char *target, bool replace, sdb_draft **out_draft,
                          scn_error *error) {
    return open_draft(target, replace, false, out_draft, error);
}

scn_status sdb_draft_open_successor(const char *target, sdb_draft **out_draft, scn_error *error) {
    return open_draft(target, true, true, out_draft, error);
}

sdb_handle *sdb_draft_handle(const sdb_draft *draft) { return draft->handle; }
const char *sdb_draft_target(const sdb_draft *draft) { return draft->target; }
const char *sdb_draft_path(const sdb_draft *draft) { return sdb_handle_path(draft->handle); }

static scn_status move_to_free_name(const sdb_draft *draft, scn_error *error) {
    scn_status status = sdb_path_move_to_free_name(sdb_draft_path(draft), draft->target, error);
    return status == SCN_EXISTS ? target_exists(draft->target, error) : status;
}

/* The gate keeps anyone from opening the target between the test and the rename. SCN_EXISTS if the
 * name has gone to another file meanwhile. It closes `old`. */
static scn_status move_over(const sdb_draft *draft, sdb_handle *old, scn_error *error) {
    enum { PATIENCE_MS = 1000 };
    scn_status status = sdb_handle_enter_gate(old, sdb_deadline_after(PATIENCE_MS), error);
    if (status == SCN_OK && !sdb_handle_is_at(old, draft->target))
        status = target_exists(draft->target, error);
    if (status == SCN_OK) status = require_unused(old, error);
    if (status == SCN_OK)
        return sdb_path_move_over(sdb_draft_path(draft), old, draft->target, error);
    sdb_handle_close(old);
    return status;
}

static scn_status move_into_place(const sdb_draft *draft, scn_error *error) {
    enum { ATTEMPTS = 100 };
    if (!draft->replace) return move_to_free_name(draft, error);
    scn_status status = SCN_EXISTS;
    for (int attempt = 0; attempt < ATTEMPTS && status == SCN_EXISTS; attempt++) {
        sdb_handle *old;
        SDB_TRY(open_target(draft, &old, error));
        status = old ? move_over(draft, old, error) : move_to_free_name(draft, error);
    }
    return status;
}

static scn_status sync_folder(const sdb_draft *draft, scn_error *error) {
    int code = sdb_folder_sync(draft->folder);
    return code ? sdb_system_fail(error, code, "sync the folder of", draft->target) : SCN_OK;
}

scn_status sdb_draft_sync(sdb_draft *draft, scn_error *error) {
    if (!draft->is_synced) SDB_TRY(name_target(draft, sdb_handle_sync(draft->handle, NULL), error));
    draft->is_synced = true;
    return SCN_OK;
}

scn_status sdb_draft_install(sdb_draft *draft, scn_error *error) {
    scn_status status = sdb_draft_sync(draft, error);
    if (status == SCN_OK) status = move_into_place(draft, error);
    if (status == SCN_OK) status = sync_folder(draft, error);
    sdb_draft_abandon(draft);
    return status;
}

void sdb_draft_abandon(sdb_draft *draft) {
    if (!draft) return;
    sdb_handle_close_and_remove(draft->handle);
    sdb_free(draft->target);
    sdb_free(draft->folder);
    sdb_free(draft);
}
