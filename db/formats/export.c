#include "db/formats/export.h"

#include "db/formats/import.h"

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
    exporter->ids.count = exporter->tags.size = 0;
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

/* Keeps the roots that lie below no other. A forest stands for its own roots. */
static scn_status choose_part(sdb_exporter *exporter, const scn_id *given, size_t count) {
    sdb_ids *roots = &exporter->roots;
    for (size_t at = 0; at < count; at++) {
        SDB_TRY(sdb_require_parent(exporter->txn, given[at]));
        sdb_is_forest(given[at]) ? sdb_children_append_to(exporter->txn, given[at], roots)
                                 : sdb_ids_push(roots, given[at]);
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

static scn_status choose_format(scn_txn *txn, const char *path, scn_format *format) {
    static const struct {
        const char *extension;
        scn_format format;
    } known[] = {{".jsonl", SCN_FORMAT_DUMP},
                 {".gltf", SCN_FORMAT_GLTF},
                 {".dot", SCN_FORMAT_DOT},
                 {".gv", SCN_FORMAT_DOT}};
    for (size_t at = 0; at < SDB_COUNT(known); at++) {
        if (*format == SCN_FORMAT_AUTO && sdb_path_has_extension(path, known[at].extension))
            *format = known[at].format;
        if (*format == known[at].format) return SCN_OK;
    }
    if (*format != SCN_FORMAT_AUTO)
        return sdb_txn_fail(txn, SCN_INVALID, "only a dump, glTF and DOT can be exported");
    return sdb_txn_fail(txn, SCN_INVALID,
                        "%s: to export, name the file .jsonl (a dump), .gltf or .dot", path);
}

static scn_status spare_database(scn_txn *txn, const char *path) {
    bool is_database = false;
    /* If the target cannot be read, the writer says whether it can be replaced. */
    if (sdb_path_is_database(txn, path, &is_database) != SCN_OK || !is_database) return SCN_OK;
    return sdb_txn_fail(txn, SCN_EXISTS, "%s is a database, which an export never replaces", path);
}

static scn_status write_file(sdb_exporter *exporter, scn_format format) {
    SDB_TRY(format == SCN_FORMAT_DUMP   ? sdb_dump_export(exporter)
            : format == SCN_FORMAT_GLTF ? sdb_gltf_export(exporter)
                                        : sdb_dot_export(exporter));
    SDB_TRY(write_text(exporter, 1));
    return sdb_txn_progress(exporter->txn, exporter->total, exporter->total);
}

static scn_status export(sdb_exporter *exporter, const scn_export_options *given) {
    scn_txn *txn = exporter->txn;
    scn_export_options options;
    SDB_TRY(sdb_options_read(given, &options, sizeof options, &txn->error));
    if (options.root_count) SDB_REQUIRE(txn, options.roots);
    SDB_TRY(choose_format(txn, exporter->path, &options.format));
    if (options.roots) SDB_TRY(choose_part(exporter, options.roots, options.root_count));
    exporter->total = exporter->is_part ? sdb_idset_count(&exporter->included)
                                        : sdb_counter_get(txn, SDB_COUNTER_ENTITIES);
    SDB_TRY(spare_database(txn, exporter->path));
    SDB_TRY(sdb_writer_open(exporter->path, &exporter->writer, &txn->error));
    scn_status status = write_file(exporter, options.format);
    if (status == SCN_OK) return sdb_writer_commit(exporter->writer, &txn->error);
    sdb_writer_abandon(exporter->writer);
    return status;
}

scn_status scn_file_export(scn_txn *txn, const char *path, const scn_export_options *options,
                           uint64_t *out_entities) {
    if (out_entities) *out_entities = 0;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, path);
    sdb_exporter exporter = {txn, path};
    scn_status status = export(&exporter, options);
    if (status == SCN_OK && out_entities) *out_entities = exporter.entities;
    sdb_buffer_free(&exporter.text);
    sdb_buffer_free(&exporter.tags);
    sdb_ids_free(&exporter.roots);
    sdb_ids_free(&exporter.ids);
    sdb_idset_free(&exporter.included);
    sdb_arena_free(&exporter.arena);
    return sdb_txn_leave(txn, status);
}
