/* merge, and the same as git's merge driver. */
#include "shell/commands/commands.h"
#include "shell/state/saves.h"

typedef struct referee {
    call *call;
    scn_resolution policy;
    table rows;
    uint64_t conflicts;
} referee;

/* People get the sentence, which has all the rest. */
static scn_resolution list_conflict(void *context, const scn_conflict *conflict) {
    static const column columns[] = {{"conflict"}, {"id"},    {"message"}, {"locator"}, {"change"},
                                     {"subject"},  {"field"}, {"base"},    {"ours"},    {"theirs"}};
    referee *self = context;
    if (!self->conflicts++)
        self->rows =
            call_table(self->call, columns, for_people(self->call) ? 3 : COUNT_OF(columns));
    scn_value values[] = {string_value(scn_conflict_kind_name(conflict->kind)),
                          entity_value(conflict->entity),
                          string_value(conflict->message),
                          string_or_null(conflict->locator),
                          string_value(scn_difference_kind_name(conflict->change)),
                          string_or_null(conflict->subject),
                          string_or_null(conflict->field),
                          conflict->base,
                          conflict->ours,
                          conflict->theirs};
    table_add(&self->rows, values);
    return self->policy;
}

/* An empty base is what git gives for a file that both sides have added. `prefer` may be NULL. */
static bool merge_files(call *c, const char *their_path, const char *base_path,
                        const char *prefer) {
    referee self = {c, SCN_RESOLUTION_REFUSE};
    if (prefer)
        self.policy = strcmp(prefer, "ours") == 0 ? SCN_RESOLUTION_KEEP : SCN_RESOLUTION_REPLACE;
    scn_source theirs = scene_source(c->shell, their_path),
               base = scene_source(c->shell, base_path);
    scn_apply_options options = {
        .struct_size = sizeof options, .resolve = list_conflict, .context = &self};
    file_facts facts = file_describe(base_path);
    scn_status status = scn_txn_merge(
        c->txn, &theirs, facts.kind == KIND_REGULAR && !facts.size ? NULL : &base, &options);
    if (self.conflicts) table_end(&self.rows);
    text counted = {0};
    text_add_count(&counted, self.conflicts, "conflict", "conflicts");
    text_add(&c->note, "merged");
    if (self.conflicts)
        text_printf(&c->note, "; %s settled in favour of %s", counted.data, prefer ? prefer : "");
    bool merged =
        status == SCN_CONFLICT
            ? fail(c, "nothing was merged, because of %s; say whether to prefer ours or theirs",
                   counted.data)
            : ok_reading(c, status);
    text_free(&counted);
    return merged;
}

bool command_merge(call *c) {
    const argument *a = c->arguments;
    return merge_files(c, a[0].word.data, a[2].word.data, a[3].given ? a[3].word.data : NULL);
}

static bool load_ours(call *c, const char *path) {
    scn_format format;
    if (!ok(c, scn_file_format(c->txn, path, &format))) return false;
    if (format != SCN_FORMAT_DUMP)
        return fail(c, "--merge rewrites a dump, and %s is none; `merge` changes a database", path);
    return ok(c, scn_file_import(c->txn, path, NULL, NULL));
}

bool merge_for_git(call *c, char *const *files, const char *prefer) {
    scn_export_options as_dump = {.struct_size = sizeof as_dump, .format = SCN_FORMAT_DUMP};
    return call_end(c, call_begin(c, NEEDS_TO_WRITE) && load_ours(c, files[1]) &&
                           merge_files(c, files[2], files[0], prefer) &&
                           ok(c, scn_file_export(c->txn, files[1], &as_dump, NULL)));
}
