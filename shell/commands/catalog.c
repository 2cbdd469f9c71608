/* What the file holds as a whole: tags and stats. */
#include "shell/commands/commands.h"
#include "shell/state/lookup.h"

#include <stdlib.h>

bool command_tags(call *c) {
    static const column columns[] = {{"tag"}, {"entities"}};
    size_t count;
    scn_tag_info *types = list_tag_types(c, &count);
    if (!types) return false;
    table rows = call_table(c, columns, COUNT_OF(columns));
    text spelled = {0};
    for (size_t i = 0; i < count; i++) {
        text_truncate(&spelled, 0);
        text_add_tag(&spelled, types[i].tag);
        scn_value values[] = {string_value(for_people(c) ? spelled.data : types[i].tag),
                              count_value(types[i].entities)};
        if (!table_add(&rows, values)) break;
    }
    table_end(&rows);
    text_free(&spelled);
    free(types);
    return true;
}

/* The library knows no path or size of a packed save that it has loaded. */
static char *resolve_file(const shell *sh, uint64_t *size) {
    if (!has_packed_file(sh)) return NULL;
    *size = file_describe(sh->path).size;
    return path_resolve(sh->path);
}

bool command_stats(call *c) {
    static const column columns[] = {{"file"},
                                     {"file_size"},
                                     {"entities"},
                                     {"shelved"},
                                     {"groups"},
                                     {"component_types"},
                                     {"tag_types"},
                                     {"revision"},
                                     {"oldest_logged_revision"},
                                     {"user_version"},
                                     {"format_version"},
                                     {"oldest_reader_revision"},
                                     {"oldest_reader_process"}};
    scn_stats stats = {.struct_size = sizeof stats};
    size_t tag_types;
    uint64_t user_version;
    if (!ok(c, scn_txn_stats(c->txn, &stats)) ||
        !ok(c, scn_tag_list_types(c->txn, "", NULL, 0, &tag_types)) ||
        !ok(c, scn_user_version_get(c->txn, &user_version)))
        return false;
    bool has_reader = stats.oldest_reader_process != 0;
    text size = {0};
    char *packed_file = resolve_file(c->shell, &stats.file_size);
    const char *file = packed_file ? packed_file : scn_db_path(c->shell->db);
    if (!*file && for_people(c)) file = "(in memory)";
    text_add_size(&size, stats.file_size);
    scn_value values[] = {string_or_null(file),
                          for_people(c) ? string_value(size.data) : count_value(stats.file_size),
                          count_value(stats.entities),
                          count_value(stats.shelved),
                          count_value(stats.groups),
                          count_value(stats.component_types),
                          count_value(tag_types),
                          count_value(stats.revision),
                          count_value(stats.oldest_logged_revision),
                          count_value(user_version),
                          count_value(stats.format_version),
                          has_reader ? count_value(stats.oldest_reader_revision) : null_value(),
                          has_reader ? count_value(stats.oldest_reader_process) : null_value()};
    table rows = for_people(c)
                     ? table_begin(c->out, (table_format){.mode = MODE_LINE, .max_rows = 1},
                                   columns, COUNT_OF(columns))
                     : call_table(c, columns, COUNT_OF(columns));
    table_add(&rows, values);
    table_end(&rows);
    text_free(&size);
    free(packed_file);
    return true;
}
