#include "db/history/archive.h"

#include "db/indexes/indexes.h"
#include "db/scene/meta.h"
#include "db/schema/schema.h"

#include <inttypes.h>

enum { HISTORY_FORMAT = 2, DEFAULT_BYTES = 64 << 20, LARGEST_CHANGESET = 512 << 20 };

static sdb_key state_key(void) { return sdb_key_make(SDB_TABLE_HISTORY, 0, 0); }
static sdb_key entry_key(uint64_t revision) { return sdb_key_make(SDB_TABLE_HISTORY, 0, revision); }

bool sdb_archive_get(scn_txn *txn, sdb_archive *out_archive) {
    sdb_bytes record = sdb_store_get(&txn->store, state_key());
    *out_archive = (sdb_archive){0};
    if (record.size == sizeof *out_archive) memcpy(out_archive, record.data, record.size);
    if (record.size &&
        (record.size != sizeof *out_archive || out_archive->since > txn->store.head.revision))
        sdb_store_malformed(&txn->store, state_key());
    return record.size && !sdb_store_failed(&txn->store);
}

static void put_record(scn_txn *txn, sdb_key key, const void *data, size_t size) {
    void *payload = sdb_store_edit(&txn->store, key, sdb_padded(size));
    if (payload) memcpy(payload, data, size);
}

static void drop_oldest(scn_txn *txn, sdb_archive *archive) {
    sdb_key key = entry_key(++archive->since);
    size_t size = sdb_store_get(&txn->store, key).size;
    if (!size || size > archive->bytes) sdb_store_malformed(&txn->store, key);
    archive->bytes -= size;
    sdb_store_delete(&txn->store, key);
    sdb_store_spill_if_full(&txn->store);
}

static void drop_until(scn_txn *txn, sdb_archive *archive, uint64_t revision) {
    while (archive->since < revision && !sdb_store_failed(&txn->store)) drop_oldest(txn, archive);
}

size_t sdb_archive_room(const sdb_archive *archive) {
    return archive->max_bytes && archive->max_bytes < LARGEST_CHANGESET ? archive->max_bytes
                                                                        : LARGEST_CHANGESET;
}

/* The payload's size, or 0 if it is too large to store. */
static size_t put_entry(scn_txn *txn, sdb_purpose purpose, const scn_changeset *changeset,
                        size_t room) {
    sdb_buffer start = {0};
    sdb_varint_append(&start, (uint64_t)txn->store.head.time_ms);
    sdb_buffer_append(&start, txn->origin, strlen(txn->origin) + 1);
    sdb_buffer_append(&start, txn->label, strlen(txn->label) + 1);
    sdb_varint_append(&start, purpose.role);
    sdb_sized_append(&start, purpose.steps);
    sdb_varint_append(&start, changeset->size);
    size_t size = sdb_padded(start.size + changeset->size);
    uint8_t *payload = sdb_txn_check_memory(txn, start.failed) && size <= room
                           ? sdb_store_edit(&txn->store, entry_key(txn->store.head.revision), size)
                           : NULL;
    if (payload) {
        memcpy(payload, start.data, start.size);
        memcpy(payload + start.size, changeset->bytes, changeset->size);
    }
    sdb_buffer_free(&start);
    return payload ? size : 0;
}

void sdb_archive_append(scn_txn *txn, sdb_archive archive, sdb_purpose purpose,
                        const scn_changeset *changeset) {
    uint64_t revision = txn->store.head.revision;
    size_t size = changeset ? put_entry(txn, purpose, changeset, sdb_archive_room(&archive)) : 0;
    archive.bytes += size;
    if (!size && !sdb_store_failed(&txn->store)) {
        drop_until(txn, &archive, revision - 1);
        archive.since = revision;
        sdb_db_warn(txn->db,
                    "revision %" PRIu64
                    " is too large for the stored history, which starts again after it",
                    revision);
    }
    if (archive.max_commits && revision > archive.max_commits)
        drop_until(txn, &archive, revision - archive.max_commits);
    while (archive.max_bytes && archive.bytes > archive.max_bytes && !sdb_store_failed(&txn->store))
        drop_oldest(txn, &archive);
    put_record(txn, state_key(), &archive, sizeof archive);
    sdb_store_require_format(&txn->store, HISTORY_FORMAT);
}

bool sdb_archive_read(scn_txn *txn, uint64_t revision, sdb_archive_entry *out_entry) {
    sdb_decoder in = sdb_decoder_of(sdb_store_get(&txn->store, entry_key(revision)));
    out_entry->commit.revision = revision;
    out_entry->commit.time_ms = (int64_t)sdb_decode_varint(&in);
    out_entry->commit.origin = sdb_decode_text(&in, SDB_MAX_LOG_TEXT);
    out_entry->commit.label = sdb_decode_text(&in, SDB_MAX_LOG_TEXT);
    out_entry->purpose.role = (sdb_role)sdb_decode_bounded(&in, SDB_ROLE_REDO);
    out_entry->purpose.steps = sdb_decode_sized(&in);
    out_entry->changeset = sdb_decode_sized(&in);
    if (in.failed) sdb_store_malformed(&txn->store, entry_key(revision));
    return !sdb_store_failed(&txn->store);
}

scn_status sdb_archive_changeset(scn_txn *txn, const sdb_archive_entry *entry,
                                 scn_changeset **out_changeset) {
    scn_status status = scn_changeset_from_bytes(entry->changeset.data, entry->changeset.size,
                                                 out_changeset, &txn->error);
    if (status == SCN_BAD_INPUT)
        sdb_store_malformed(&txn->store, entry_key(entry->commit.revision));
    return sdb_txn_leave(txn, status);
}

void sdb_archive_validate(scn_txn *txn) {
    sdb_archive archive;
    sdb_archive_entry entry;
    if (!sdb_archive_get(txn, &archive)) return;
    while (archive.since < txn->store.head.revision &&
           sdb_archive_read(txn, ++archive.since, &entry)) {
        scn_changeset *changeset = NULL;
        sdb_txn_check_memory(txn, sdb_archive_changeset(txn, &entry, &changeset) == SCN_NO_MEMORY);
        scn_changeset_destroy(changeset);
        archive.bytes -= sdb_store_get(&txn->store, entry_key(archive.since)).size;
    }
    if (archive.bytes) sdb_store_damaged(&txn->store, "the stored history and its size disagree");
}

/* ---- Turning it on and off ---- */

static bool holds_map(const scn_value *value) {
    for (size_t at = 0; value->kind == SCN_KIND_LIST && at < value->size; at++) {
        if (holds_map((const scn_value *)value->data + at)) return true;
    }
    return sdb_value_is_keyed(value);
}

uint64_t sdb_scene_format(scn_txn *txn) {
    if (sdb_has_indexes(txn)) return SDB_INDEX_FORMAT;
    bool is_nested = sdb_blobs_get(&txn->store, SDB_COLUMN_TYPES, 0).size;
    for (uint64_t number = 1; !is_nested && number <= sdb_type_count(txn); number++) {
        const sdb_type *type = sdb_type_get(txn, number);
        is_nested = !type || sdb_type_is_nested(type);
    }
    const scn_named_value *values;
    size_t count = 0;
    if (!is_nested && sdb_meta_values(txn, &txn->loans, &values, &count) != SCN_OK)
        sdb_store_no_memory(&txn->store);
    for (size_t at = 0; !is_nested && !sdb_store_failed(&txn->store) && at < count; at++)
        is_nested = holds_map(&values[at].value);
    return is_nested ? SDB_NESTED_FORMAT : SDB_FIRST_FORMAT;
}

scn_status scn_history_start(scn_txn *txn, const scn_history_options *options) {
    scn_history_options limits;
    sdb_archive archive;
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(sdb_options_read(options, &limits, sizeof limits, &txn->error));
    if (!limits.max_bytes && !limits.max_commits) limits.max_bytes = DEFAULT_BYTES;
    if (!sdb_archive_get(txn, &archive)) archive.since = txn->store.head.revision;
    if (archive.max_bytes != limits.max_bytes || archive.max_commits != limits.max_commits) {
        archive.max_bytes = limits.max_bytes;
        archive.max_commits = limits.max_commits;
        put_record(txn, state_key(), &archive, sizeof archive);
        sdb_note(txn, SCN_CHANGE_META, 0, 0);
    }
    return sdb_txn_leave_write(txn, SCN_OK);
}

scn_status scn_history_stop(scn_txn *txn) {
    sdb_archive archive;
    SDB_TRY(sdb_txn_enter_write(txn));
    if (sdb_archive_get(txn, &archive)) {
        drop_until(txn, &archive, txn->store.head.revision);
        sdb_store_delete(&txn->store, state_key());
        txn->store.new_format = sdb_scene_format(txn);
        sdb_note(txn, SCN_CHANGE_META, 0, 0);
    }
    return sdb_txn_leave_write(txn, SCN_OK);
}

scn_status scn_history_get_info(scn_txn *txn, scn_history_info *info) {
    sdb_archive archive;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, info);
    SDB_TRY(sdb_struct_size_check(info, &txn->error));
    bool is_on = sdb_archive_get(txn, &archive);
    scn_history_info known = {
        sizeof known, is_on, archive.since, archive.bytes, archive.max_bytes, archive.max_commits};
    sdb_result_write(info, &known, sizeof known);
    return sdb_txn_leave(txn, SCN_OK);
}

/* ---- Reading it ---- */

/* `lead` is 1 if the revision's own entry is needed, and 0 if only the later ones are. */
static scn_status require_reach(scn_txn *txn, uint64_t revision, uint64_t lead) {
    sdb_archive archive;
    uint64_t newest = txn->store.head.revision;
    if (!sdb_archive_get(txn, &archive))
        return sdb_txn_leave(
            txn,
            sdb_txn_fail(txn, SCN_NOT_FOUND, "the file keeps no history; `history on` starts one"));
    if (revision > newest)
        return sdb_txn_fail(txn, SCN_NOT_FOUND,
                            "there is no revision %" PRIu64 "; the newest is %" PRIu64, revision,
                            newest);
    if (revision >= archive.since + lead) return SCN_OK;
    return sdb_txn_fail(txn, SCN_NOT_FOUND,
                        "the history has only what came after revision %" PRIu64, archive.since);
}

scn_status scn_history_read(scn_txn *txn, uint64_t revision, scn_history_entry *out_entry,
                            scn_changeset **out_changeset) {
    sdb_archive_entry entry;
    if (out_changeset) *out_changeset = NULL;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_TRY(require_reach(txn, revision, 1));
    if (!sdb_archive_read(txn, revision, &entry)) return sdb_txn_leave(txn, SCN_DAMAGED);
    entry.commit.origin = sdb_txn_lend_text(txn, entry.commit.origin);
    entry.commit.label = sdb_txn_lend_text(txn, entry.commit.label);
    if (out_entry) *out_entry = entry.commit;
    SDB_TRY(sdb_txn_leave(txn, SCN_OK));
    return out_changeset ? sdb_archive_changeset(txn, &entry, out_changeset) : SCN_OK;
}

scn_status scn_history_since(scn_txn *txn, uint64_t revision, scn_changeset **out_changeset) {
    if (out_changeset) *out_changeset = NULL;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_changeset);
    SDB_TRY(require_reach(txn, revision, 0));
    SDB_ARRAY(scn_changeset *) list = {0};
    scn_status status = SCN_OK;
    for (uint64_t newest = txn->store.head.revision;
         status == SCN_OK && revision < newest + txn->store.writable; revision++) {
        scn_changeset **next = sdb_array_extend(&list, 1);
        if (!next) break;
        status = revision < newest ? scn_history_read(txn, revision + 1, NULL, next)
                                   : scn_txn_changeset(txn, next);
        if (status == SCN_OK) status = sdb_txn_progress(txn, list.count, 0);
    }
    if (list.failed) status = sdb_no_memory(&txn->error);
    if (status == SCN_OK)
        status = scn_changeset_combine((const scn_changeset *const *)list.items, list.count,
                                       out_changeset, &txn->error);
    for (size_t at = 0; at < list.count; at++) scn_changeset_destroy(list.items[at]);
    sdb_array_free(&list);
    return status;
}

scn_status scn_history_revert(scn_txn *txn, uint64_t revision) {
    scn_changeset *since, *back = NULL;
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(scn_history_since(txn, revision, &since));
    scn_status status = scn_changeset_inverse(since, &back, &txn->error);
    if (status == SCN_OK) status = scn_changeset_apply(txn, back, NULL);
    scn_changeset_destroy(since);
    scn_changeset_destroy(back);
    return status;
}
