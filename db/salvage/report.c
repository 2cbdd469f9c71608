#include "db/salvage/report.h"

#include "storage/support/hash.h"

#include <string.h>

static scn_loss *find_or_add(sdb_salvage_report *report, bool is_stale, const char *what,
                             const char *subject) {
    uint64_t parts[] = {is_stale, sdb_hash(what, strlen(what)), sdb_hash(subject, strlen(subject))};
    uint64_t hash = sdb_hash(parts, sizeof parts) | 1;
    const uint64_t *place = sdb_map_find(&report->places, hash);
    if (place) return &report->losses.items[*place];
    scn_loss loss = {is_stale, what, sdb_arena_copy_text(&report->subjects, subject)};
    sdb_array_push(&report->losses, loss);
    if (report->losses.failed || !loss.subject ||
        !sdb_map_put(&report->places, hash, report->losses.count - 1)) {
        report->losses.failed = true;
        return NULL;
    }
    return sdb_array_last(&report->losses);
}

void sdb_report_loss(sdb_salvage_report *report, sdb_trust trust, const char *what,
                     const char *subject, scn_id id, uint64_t count) {
    if (trust == SDB_TRUST_PROVEN) return;
    scn_loss *loss = find_or_add(report, trust != SDB_TRUST_LOST, what, subject);
    if (!loss) return;
    loss->count += count;
    if (id && (!loss->first || id < loss->first)) loss->first = id;
    if (id > loss->last) loss->last = id;
}

void scn_salvage_report_destroy(scn_salvage_report *report) {
    sdb_salvage_report *whole = (sdb_salvage_report *)report;
    if (!whole) return;
    sdb_array_free(&whole->losses);
    sdb_map_free(&whole->places);
    sdb_arena_free(&whole->subjects);
    sdb_free(whole);
}
