#include "storage/pages/unsynced.h"

#include <string.h>

static const char MAGIC[8] = {'u', 'n', 's', 'y', 'n', 'c', 'e', 'd'};

/* All zeros if there is none. */
static scn_status read_mark(sdb_reader *reader, sdb_unsynced_mark *mark, scn_error *error) {
    *mark = (sdb_unsynced_mark){0};
    SDB_TRY(sdb_reader_read(reader, SDB_UNSYNCED_MARK_AT, mark, sizeof *mark, &(size_t){0}, error));
    if (memcmp(mark->magic, MAGIC, sizeof MAGIC) != 0) *mark = (sdb_unsynced_mark){0};
    if (!mark->boot || mark->boot == sdb_boot_id()) return SCN_OK;
    return sdb_fail(error, SCN_DAMAGED,
                    "%s was open as unsynced when its machine stopped, so it may hold parts of "
                    "several commits",
                    reader->name);
}

scn_status sdb_unsynced_verify(sdb_reader *reader, scn_error *error) {
    return read_mark(reader, &(sdb_unsynced_mark){0}, error);
}

static scn_status write_mark(sdb_handle *file, sdb_unsynced_mark mark, scn_error *error) {
    return sdb_handle_write(file, SDB_UNSYNCED_MARK_AT, (sdb_bytes){&mark, sizeof mark}, error);
}

static scn_status add_mark(sdb_handle *file, scn_error *error) {
    sdb_unsynced_mark mark = {.boot = sdb_boot_id()};
    memcpy(mark.magic, MAGIC, sizeof MAGIC);
    SDB_TRY(write_mark(file, mark, error));
    SDB_TRY(sdb_handle_sync(file, error));
    mark.is_durable = true;
    return write_mark(file, mark, error);
}

static scn_status remove_mark(sdb_handle *file, scn_error *error) {
    SDB_TRY(sdb_handle_sync(file, error));
    SDB_TRY(write_mark(file, (sdb_unsynced_mark){0}, error));
    return sdb_handle_sync(file, error);
}

scn_status sdb_unsynced_set(sdb_handle *file, bool is_unsynced, scn_error *error) {
    sdb_reader reader = sdb_reader_of(file);
    sdb_unsynced_mark mark;
    SDB_TRY(read_mark(&reader, &mark, error));
    if (is_unsynced) return mark.is_durable ? SCN_OK : add_mark(file, error);
    return mark.boot ? remove_mark(file, error) : SCN_OK;
}
