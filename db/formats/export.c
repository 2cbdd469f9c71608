#include "db/formats/export.h"

enum { DRAIN_SIZE = 64 << 10, PROGRESS_STEP = 1024 };

static scn_status write_text(sdb_exporter *exporter, size_t least) {
    if (exporter->text.failed || exporter->ids.failed || exporter->tags.failed)
        return sdb_no_memory(&exporter->txn->error);
    if (exporter->text.size < least) return SCN_OK;
    sdb_writer_write(exporter->writer, exporter->text.data, exporter->text.size);
    exporter->text.size = 0;
    return sdb_txn_leave(exporter->txn, SCN_OK);
}

scn_status sdb_export_drain(sdb_exporter *exporter) { return write_text(exporter, DRAIN_SIZE); }
scn_status sdb_export_flush(sdb_exporter *exporter) { return write_text(exporter, 1); }

void sdb_export_flags(sdb_exporter *exporter, scn_id id) {
    if (sdb_bitmap_has(&exporter->txn->store, SDB_SET_DISABLED, id)) {
        sdb_put_key(&exporter->text, "enabled");
        sdb_put(&exporter->text, "false");
    }
    if (sdb_bitmap_has(&exporter->txn->store, SDB_SET_STATIC, id)) {
        sdb_put_key(&exporter->text, "static");
        sdb_put(&exporter->text, "true");
    }
}

typedef struct walk {
    sdb_exporter *exporter;
    sdb_export_visitor *visit;
    void *context;
} walk;

static scn_status visit_one(const walk *self, scn_id id, scn_id parent, uint64_t depth) {
    sdb_exporter *exporter = self->exporter;
    if (exporter->done++ % PROGRESS_STEP == 0)
        SDB_TRY(sdb_txn_progress(exporter->txn, exporter->done - 1, exporter->total));
    exporter->entities++;
    exporter->ids.count = exporter->tags.count = 0;
    sdb_arena_reset(&exporter->arena);
    SDB_TRY(self->visit(self->context, id, parent, depth));
    return sdb_export_drain(exporter);
}

static scn_status visit_below(const walk *self, scn_id start) {
    scn_status status = SCN_OK;
    sdb_descent descent = sdb_descent_begin(self->exporter->txn, start);
    while (status == SCN_OK && sdb_descent_next(&descent))
        status = visit_one(self, descent.id, descent.parent, descent.depth + !sdb_is_forest(start));
    sdb_descent_end(&descent);
    return status;
}

scn_status sdb_export_walk(sdb_exporter *exporter, bool with_shelf, sdb_export_visitor *visit,
                           void *context) {
    walk self = {exporter, visit, context};
    exporter->entities = 0;
    for (size_t at = 0; at < exporter->roots.count; at++) {
        SDB_TRY(visit_one(&self, exporter->roots.items[at], SCN_SCENE, 0));
        SDB_TRY(visit_below(&self, exporter->roots.items[at]));
    }
    if (exporter->is_part) return SCN_OK;
    SDB_TRY(visit_below(&self, SCN_SCENE));
    return with_shelf ? visit_below(&self, SCN_SHELF) : SCN_OK;
}

scn_status sdb_export_choose_part(sdb_exporter *exporter, const scn_id *given, size_t count) {
    sdb_ids *roots = &exporter->roots;
    for (size_t at = 0; at < count; at++) {
        SDB_TRY(sdb_require_parent(exporter->txn, given[at]));
        if (sdb_is_forest(given[at])) {
            sdb_children_append_to(exporter->txn, given[at], roots);
        } else {
            sdb_ids_push(roots, given[at]);
        }
    }
    for (size_t at = 0; at < roots->count; at++) {
        if (!sdb_idset_has(&exporter->included, roots->items[at]))
            sdb_descendants_add_to(exporter->txn, roots->items[at], &exporter->included);
    }
    size_t kept = 0;
    for (size_t at = 0; at < roots->count; at++) {
        if (sdb_idset_add(&exporter->included, roots->items[at]))
            roots->items[kept++] = roots->items[at];
    }
    roots->count = kept;
    exporter->is_part = true;
    return roots->failed || exporter->included.failed ? sdb_no_memory(&exporter->txn->error)
                                                      : SCN_OK;
}

void sdb_exporter_free(sdb_exporter *exporter) {
    sdb_buffer_free(&exporter->text);
    sdb_array_free(&exporter->tags);
    sdb_ids_free(&exporter->roots);
    sdb_ids_free(&exporter->ids);
    sdb_idset_free(&exporter->included);
    sdb_arena_free(&exporter->arena);
}
