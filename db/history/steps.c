#include "db/history/steps.h"

#include "storage/support/text.h"

bool sdb_step_list_reserve(sdb_step_list *list, size_t more) {
    if (list->forgotten > list->steps.count / 2) {
        list->steps.count -= list->forgotten;
        memmove(list->steps.items, list->steps.items + list->forgotten,
                list->steps.count * sizeof(sdb_step));
        list->forgotten = 0;
    }
    list->steps.failed = false;
    return sdb_array_reserve(&list->steps, more);
}

static void forget_oldest(sdb_steps *steps, sdb_step_list *list) {
    sdb_step *step = &list->steps.items[list->forgotten++];
    steps->bytes -= step->info.bytes;
    scn_changeset_destroy(step->changeset);
}

static void forget_all(sdb_steps *steps, sdb_step_list *list) {
    while (sdb_step_count(list)) forget_oldest(steps, list);
}

static void trim(sdb_steps *steps) {
    while (steps->bytes > steps->max_bytes && sdb_step_count(&steps->lists[SDB_DONE])) {
        forget_oldest(steps, &steps->lists[SDB_DONE]);
        steps->has_forgotten = true;
    }
}

void sdb_steps_add(sdb_steps *steps, uint64_t revision, const char *label, scn_changeset *changeset,
                   bool replaces_last) {
    sdb_step_list *done = &steps->lists[SDB_DONE];
    forget_all(steps, &steps->lists[SDB_UNDONE]);
    if (!replaces_last) {
        done->steps.items[done->steps.count++] = (sdb_step){{revision}};
        sdb_text_copy_out(label, strlen(label), sdb_step_at(done, 0)->info.label,
                          sizeof(sdb_step_at(done, 0)->info.label));
    }
    sdb_step *step = sdb_step_at(done, 0);
    scn_changeset_destroy(step->changeset);
    step->changeset = changeset;
    steps->bytes -= step->info.bytes;
    steps->bytes += step->info.bytes = sizeof *step + changeset->size;
    trim(steps);
}

void sdb_steps_move(sdb_steps *steps, int from, size_t nth) {
    sdb_step_list *source = &steps->lists[from], *target = &steps->lists[!from];
    sdb_step *step = sdb_step_at(source, nth);
    target->steps.items[target->steps.count++] = *step;
    memmove(step, step + 1, nth * sizeof *step);
    source->steps.count--;
}

void sdb_steps_clear(sdb_steps *steps) {
    for (int side = SDB_DONE; side <= SDB_UNDONE; side++) {
        forget_all(steps, &steps->lists[side]);
        sdb_array_free(&steps->lists[side].steps);
        steps->lists[side].forgotten = 0;
    }
    steps->has_forgotten = true;
}

/* ---- Resuming ---- */

/* Two programs with one origin may have taken turns, so a step is not always the next. */
static bool replay_moves(sdb_steps *steps, sdb_purpose purpose) {
    int from = purpose.role == SDB_ROLE_UNDO ? SDB_DONE : SDB_UNDONE;
    const sdb_step_list *list = &steps->lists[from];
    for (sdb_decoder in = sdb_decoder_of(purpose.steps); in.left;) {
        uint64_t revision = sdb_decode_varint(&in);
        size_t nth = 0;
        while (nth < sdb_step_count(list) && sdb_step_at(list, nth)->info.revision != revision)
            nth++;
        if (!sdb_step_list_reserve(&steps->lists[!from], 1)) return false;
        if (nth < sdb_step_count(list)) sdb_steps_move(steps, from, nth);
    }
    return true;
}

static scn_status replay(sdb_steps *steps, scn_txn *txn, const sdb_archive_entry *entry) {
    sdb_step_list *done = &steps->lists[SDB_DONE];
    if (entry->purpose.role >= SDB_ROLE_UNDO)
        return replay_moves(steps, entry->purpose) ? SCN_OK : sdb_no_memory(&txn->error);
    if (!sdb_step_list_reserve(done, 1)) return sdb_no_memory(&txn->error);
    scn_changeset *own, *whole = NULL;
    SDB_TRY(sdb_archive_changeset(txn, entry, &own));
    sdb_decoder in = sdb_decoder_of(entry->purpose.steps);
    scn_status status = SCN_OK;
    if (in.left && sdb_step_count(done) &&
        sdb_step_at(done, 0)->info.revision == sdb_decode_varint(&in)) {
        status =
            scn_changeset_combine((const scn_changeset *[]){sdb_step_at(done, 0)->changeset, own},
                                  2, &whole, &txn->error);
        if (status == SCN_OK) sdb_steps_add(steps, 0, "", whole, true);
    } else if (!scn_changeset_is_empty(own)) {
        sdb_steps_add(steps, entry->commit.revision, entry->commit.label, own, false);
        return SCN_OK;
    }
    scn_changeset_destroy(own);
    return status;
}

/* Newer steps have made the earlier undone ones obsolete. */
static bool take_over(sdb_steps *earlier, sdb_steps *steps) {
    if (steps->bytes) forget_all(earlier, &earlier->lists[SDB_UNDONE]);
    for (int side = SDB_DONE; side <= SDB_UNDONE; side++) {
        if (!sdb_step_list_reserve(&earlier->lists[side], sdb_step_count(&steps->lists[side])))
            return false;
    }
    for (int side = SDB_DONE; side <= SDB_UNDONE; side++) {
        sdb_step_list *from = &steps->lists[side], *to = &earlier->lists[side], emptied;
        while (sdb_step_count(from))
            to->steps.items[to->steps.count++] = from->steps.items[from->forgotten++];
        emptied = *from;
        *from = *to;
        *to = emptied;
    }
    steps->bytes += earlier->bytes;
    trim(steps);
    return true;
}

scn_status sdb_steps_resume(sdb_steps *steps, scn_txn *txn, const char *origin, uint64_t revision) {
    sdb_steps earlier = {.max_bytes = steps->max_bytes};
    sdb_archive archive;
    sdb_archive_entry entry;
    scn_status status = SCN_OK;
    if (steps->has_forgotten || !sdb_archive_get(txn, &archive)) return sdb_txn_leave(txn, SCN_OK);
    while (status == SCN_OK && archive.since < revision &&
           sdb_archive_read(txn, ++archive.since, &entry)) {
        if (!strcmp(entry.commit.origin, origin)) status = replay(&earlier, txn, &entry);
    }
    status = sdb_txn_leave(txn, status);
    if (status == SCN_OK && !take_over(&earlier, steps)) status = sdb_no_memory(&txn->error);
    sdb_steps_clear(&earlier);
    return status;
}
