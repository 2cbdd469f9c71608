/* Opening a file's maps, and growing them. */
#include "storage/lmdb/environment.h"

enum { MAP_STEP = 1 << 16, LEAST_ROOM = 1 << 20, LENGTH_PATIENCE_MS = 5000 };

static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* Where a map sets the file's length, one that is shorter would cut the file. */
static uint64_t at_least_the_file(const sdb_environment *environment, uint64_t size) {
    if (!sdb_maps_extend_files()) return size;
    return larger(size, sdb_handle_size(environment->sharing.database));
}

/* So the length must not change between that look and the mapping. */
static scn_status lock_length(const sdb_sharing *sharing, scn_error *error) {
    if (!sdb_maps_extend_files() || sdb_sharing_is_guest(sharing)) return SCN_OK;
    uint64_t deadline = sdb_brief_lock_deadline(LENGTH_PATIENCE_MS);
    while (!sdb_handle_lock(sharing->signal_file, SDB_FILE_LENGTH, SDB_EXCLUSIVE)) {
        if (!sdb_back_off(deadline))
            return sdb_fail(error, SCN_BUSY,
                            "%s is busy: another process has stopped while growing it",
                            sharing->path);
    }
    return SCN_OK;
}

static void unlock_length(const sdb_sharing *sharing) {
    if (sdb_maps_extend_files() && !sdb_sharing_is_guest(sharing))
        sdb_handle_unlock(sharing->signal_file, SDB_FILE_LENGTH);
}

/* A map for reading a file that has `used_size` bytes. Reading must not lengthen the file. */
static uint64_t modest_size(const sdb_environment *environment, uint64_t used_size) {
    if (sdb_maps_extend_files()) return at_least_the_file(environment, used_size);
    uint64_t size = (used_size + larger(used_size / 4, LEAST_ROOM)) / MAP_STEP * MAP_STEP;
    uint64_t limit = environment->max_size;
    return used_size <= limit && limit < size ? limit : size;
}

static scn_status add_mapping(sdb_environment *environment, sdb_mapping **list, uint64_t size,
                              scn_error *error) {
    const sdb_sharing *sharing = &environment->sharing;
    /* LMDB would create what is missing. */
    if (environment->mappings && !sdb_sharing_is_in_place(sharing))
        return sdb_fail(error, SCN_FILE_MOVED, "%s or its lock file was replaced or deleted",
                        sharing->path);
    sdb_mapping *mapping = sdb_calloc(1, sizeof *mapping);
    if (!mapping) return sdb_no_memory(error);
    unsigned flags = sdb_sharing_is_guest(sharing) ? MDB_RDONLY | MDB_NOLOCK : 0;
    scn_status status = sdb_lmdb_open(sharing->database, flags,
                                      at_least_the_file(environment, size), &mapping->lmdb, error);
    if (status != SCN_OK) {
        sdb_free(mapping);
        return status;
    }
    mapping->size = size;
    mapping->next = *list;
    *list = mapping;
    return SCN_OK;
}

/* LMDB locks byte 0 of its lock file to say that the table is in use. The host would drop that lock
 * by so much as copying the file, and the next mapping would take the table for stale. */
static scn_status secure_table(sdb_sharing *sharing, scn_error *error) {
    if (sdb_sharing_is_guest(sharing) ||
        sdb_handle_adopt_lock(sharing->lock_file, (sdb_byte_range){0, 1}, SDB_SHARED))
        return SCN_OK;
    return sdb_fail(error, SCN_BUSY, "another program keeps %s locked", sharing->path);
}

scn_status sdb_mappings_open(sdb_environment *environment, uint64_t used_size, scn_error *error) {
    uint64_t ample = larger(larger(SDB_DEFAULT_MAX_SIZE, environment->max_size), 2 * used_size);
    sdb_mapping **list = &environment->mappings;
    SDB_TRY(lock_length(&environment->sharing, error));
    scn_status status = SCN_OK;
    if (!sdb_maps_are_free() || add_mapping(environment, list, ample, NULL) != SCN_OK)
        status = add_mapping(environment, list, modest_size(environment, used_size), error);
    unlock_length(&environment->sharing);
    if (status != SCN_OK) return status;
    return secure_table(&environment->sharing, error);
}

static void close_all(sdb_mapping **list) {
    while (*list) {
        sdb_mapping *mapping = *list;
        *list = mapping->next;
        mdb_env_close(mapping->lmdb);
        sdb_free(mapping);
    }
}

void sdb_mappings_close(sdb_environment *environment) {
    for (sdb_mapping *mapping = environment->mappings; mapping; mapping = mapping->next) {
        while (mapping->spare_count > 0) mdb_txn_abort(mapping->spare[--mapping->spare_count]);
    }
    close_all(&environment->limited);
    close_all(&environment->mappings);
}

static scn_status grow(sdb_environment *environment, uint64_t size, scn_error *error) {
    size = at_least_the_file(environment, size);
    sdb_mapping **link = &environment->mappings;
    while (*link && ((*link)->users > 0 || (*link)->size == 0)) link = &(*link)->next;
    sdb_mapping *unused = *link;
    sdb_sharing *sharing = &environment->sharing;
    uint64_t has = unused ? unused->size : 0;
    int code = has < size ? sdb_handle_prepare_map(sharing->database, has, size) : 0;
    if (code) return sdb_system_fail(error, code, "grow", sharing->path);
    if (!unused) return add_mapping(environment, &environment->mappings, size, error);

    code = mdb_env_set_mapsize(unused->lmdb, size);
    unused->size = code ? 0 : size;
    if (code) return sdb_lmdb_fail(code, sharing->path, error);
    *link = unused->next;
    unused->next = environment->mappings;
    environment->mappings = unused;
    return SCN_OK;
}

scn_status sdb_mappings_grow(sdb_environment *environment, uint64_t size, scn_error *error) {
    if (environment->mappings->size >= size) return SCN_OK;
    SDB_TRY(lock_length(&environment->sharing, error));
    scn_status status = grow(environment, size, error);
    unlock_length(&environment->sharing);
    return status;
}

scn_status sdb_mappings_catch_up(sdb_environment *environment, scn_error *error) {
    const sdb_mapping *mapping = environment->mappings;
    uint64_t used_size = mapping->size ? sdb_lmdb_used_size(mapping->lmdb)
                                       : sdb_handle_size(environment->sharing.database);
    if (used_size <= mapping->size) return SCN_OK;
    return sdb_mappings_grow(environment, modest_size(environment, used_size), error);
}

/* LMDB's only limit on a file is the size of its map. So an opening with a lower limit writes
 * through a smaller map of its own, as another process might. */
scn_status sdb_mappings_limited(sdb_environment *environment, uint64_t max_size, MDB_env **out_lmdb,
                                scn_error *error) {
    sdb_mapping *found = environment->limited;
    while (found && found->size != max_size) found = found->next;
    if (!found) {
        SDB_TRY(lock_length(&environment->sharing, error));
        scn_status status = add_mapping(environment, &environment->limited, max_size, error);
        unlock_length(&environment->sharing);
        if (status != SCN_OK) return status;
        found = environment->limited;
    }
    *out_lmdb = found->lmdb;
    return SCN_OK;
}
