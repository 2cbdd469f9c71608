/* Commands that work on whole files. */
#include "shell/commands/commands.h"
#include "shell/state/lookup.h"
#include "shell/state/output_file.h"
#include "shell/state/saves.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *file_of(const call *c) { return c->arguments[0].word.data; }

bool command_import(call *c) {
    enum { FULL = 1, UPDATE, UNDER, TAG, PREFIX };
    const argument *under = &c->arguments[UNDER];
    bool updates = c->arguments[UPDATE].given;
    scn_import_options options = {.struct_size = sizeof options,
                                  .tag = c->arguments[TAG].word.data,
                                  .key_prefix = c->arguments[PREFIX].word.data,
                                  .project = c->shell->root};
    if (c->arguments[FULL].given) options.flags |= SCN_IMPORT_FULL;
    if (updates) options.flags |= SCN_IMPORT_UPDATE;
    scn_source source = scene_source(c->shell, file_of(c));
    scn_import_report report = {.struct_size = sizeof report};
    if (under->given && !find_one(c, under, &options.parent)) return false;
    if (!ok_reading(c, scn_file_import_from(c->txn, &source, &options, &report))) return false;
    text_add_entities(&c->note, report.entities);
    text_printf(&c->note, " imported from %s (%s)", file_of(c), scn_format_name(report.format));
    if (updates) {
        text_printf(&c->note, ", %" PRIu64 " destroyed, ", report.destroyed);
        text_add_count(&c->note, report.files, "file read", "files read");
    }
    if (report.unexpanded) {
        text_add_count(&c->hint, report.unexpanded, "instance is", "instances are");
        text_add(&c->hint,
                 " not expanded; `import FILE full` would see inside, and read every property");
    }
    return true;
}

/* A forest stands for its roots. */
static bool find_roots(call *c, const argument *from, ids *roots) {
    size_t count;
    if (!find_places(c, from, SIZE_MAX, roots, &count)) return false;
    scn_id forest = roots->items[0];
    if (is_entity(forest)) return true;
    if (!count_children(c, forest, &count)) return false;
    roots->items = reserve(roots->items, &roots->capacity, count, sizeof forest);
    return ok(c, scn_entity_children(c->txn, forest, 0, roots->items, count, &roots->count));
}

bool command_export(call *c) {
    const argument *from = &c->arguments[1];
    if (!may_replace(c, file_of(c), CONTENT_EXPORT)) return false;
    ids roots = {0};
    uint64_t count = 0;
    bool exported = !from->given || find_roots(c, from, &roots);
    scn_export_options options = {
        .struct_size = sizeof options, .roots = roots.items, .root_count = roots.count};
    exported = exported && ok(c, scn_file_export(c->txn, file_of(c), &options, &count));
    free(roots.items);
    text_add_entities(&c->note, count);
    text_printf(&c->note, " exported to %s", file_of(c));
    return exported;
}

/* A copy that silently lacked what the user has just typed would be a trap. */
static bool is_committed(call *c, const char *command) {
    return !open_transaction(c->shell) ||
           fail(c,
                "%s copies what is committed, and a transaction is open; commit or rollback first",
                command);
}

bool command_mirror(call *c) {
    scn_mirror *mirror = NULL;
    uint64_t revision = 0;
    if (!is_committed(c, "mirror") || !may_replace(c, file_of(c), CONTENT_MIRROR) ||
        scn_mirror_open(c->shell->db, NULL, &mirror, &c->error) != SCN_OK)
        return false;
    scn_mirror_set_progress(mirror, &shell_progress);
    scn_status status = scn_mirror_copy(mirror, file_of(c), &revision, &c->error);
    scn_mirror_close(mirror);
    text_printf(&c->note, "revision %" PRIu64 " written to %s", revision, file_of(c));
    return status == SCN_OK;
}

bool command_save(call *c) {
    const shell *sh = c->shell;
    scn_target target = {.struct_size = sizeof target, .path = file_of(c)};
    target.packed = c->arguments[1].given;
    target.with_history = c->arguments[2].given;
    if (target.packed) target.seal_key = seal_key(sh);
    uint64_t revision;
    if (!is_committed(c, "save") || !may_replace(c, file_of(c), CONTENT_DATABASE) ||
        scn_db_save_to(sh->db, &target, &shell_progress, &revision, &c->error) != SCN_OK)
        return false;
    text_printf(&c->note, "revision %" PRIu64 " saved to %s", revision, file_of(c));
    if (target.packed) text_add(&c->note, target.seal_key ? ", packed and sealed" : ", packed");
    if (!target.packed && seal_key(sh))
        say_labelled(STYLE_YELLOW, "warning: ",
                     "this save is plain, so it is not sealed; `save FILE packed` uses the key");
    return true;
}

bool command_restore(call *c) {
    scn_stats stats = {.struct_size = sizeof stats};
    scn_source source = save_source(c->shell, file_of(c));
    if (!ok_reading(c, scn_txn_restore_from(c->txn, &source)) ||
        !ok(c, scn_txn_stats(c->txn, &stats)))
        return false;
    text_add_entities(&c->note, stats.entities);
    text_printf(&c->note, " restored from %s", file_of(c));
    return true;
}

bool command_check(call *c) {
    static const column columns[] = {{"check"}};
    if (scn_db_check(c->shell->db, &shell_progress, &c->error) != SCN_OK) return false;
    if (open_transaction(c->shell)) text_add(&c->note, "only what is committed was checked");
    scn_value verdict = string_value("ok");
    print_answer(c, "ok", columns, &verdict, 1);
    return true;
}

static bool read_file_size(call *c, uint64_t *out_size) {
    scn_stats stats = {.struct_size = sizeof stats};
    bool read = call_end(c, call_begin(c, NEEDS_SNAPSHOT) && ok(c, scn_txn_stats(c->txn, &stats)));
    *out_size = stats.file_size;
    return read;
}

bool command_compact(call *c) {
    static const column columns[] = {{"size_before"}, {"size_after"}};
    if (open_transaction(c->shell))
        return fail(
            c, "compact rewrites the file, and a transaction is open; commit or rollback first");
    if (has_packed_file(c->shell))
        return fail(c, "%s is a packed save, which has no free space to give up", c->shell->path);
    uint64_t before, after;
    if (!read_file_size(c, &before) ||
        scn_db_compact(c->shell->db, &shell_progress, &c->error) != SCN_OK ||
        !read_file_size(c, &after))
        return false;
    text line = {0};
    text_add_size(&line, before);
    text_add(&line, " → ");
    text_add_size(&line, after);
    scn_value sizes[] = {count_value(before), count_value(after)};
    print_answer(c, line.data, columns, sizes, COUNT_OF(columns));
    if (c->shell->in_memory) text_add(&c->note, "a database in memory has no file to shrink");
    text_free(&line);
    return true;
}

static void print_losses(call *c, const scn_salvage_report *report) {
    static const column columns[] = {{"state"}, {"what"},  {"subject"},
                                     {"count"}, {"first"}, {"last"}};
    table rows = call_table(c, columns, COUNT_OF(columns));
    rows.format.max_rows = SIZE_MAX; /* there is no second chance to see them */
    for (size_t i = 0; i < report->loss_count; i++) {
        const scn_loss *loss = &report->losses[i];
        scn_value values[] = {string_value(loss->is_stale ? "stale" : "lost"),
                              string_value(loss->what),
                              string_or_null(loss->subject),
                              loss->count ? count_value(loss->count) : null_value(),
                              entity_value(loss->first),
                              entity_value(loss->last)};
        if (!table_add(&rows, values)) break;
    }
    table_end(&rows);
}

/* It commits before it reports, so that a report is never about a database that was not made. */
bool command_salvage(call *c) {
    scn_source source = save_source(c->shell, file_of(c));
    scn_salvage_report *report = NULL;
    bool done = call_end(c, ok_reading(c, scn_txn_salvage(c->txn, &source, &report)));
    if (done) {
        if (report->loss_count || !for_people(c)) print_losses(c, report);
        text_add_entities(&c->note, report->entities);
        text_printf(&c->note, " salvaged from %s%s", file_of(c),
                    report->loss_count ? "" : "; nothing was lost");
    }
    scn_salvage_report_destroy(report);
    return done;
}
