/* What the file holds as a whole: schema, tags and stats. */
#include "shell/commands/commands.h"
#include "shell/state/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_type(text *t, const scn_field_info *field) {
    text_add(t, scn_type_name(field->type));
    if (field->count == SCN_LIST)
        text_add(t, "[]");
    else if (field->count)
        text_printf(t, "[%" PRIu32 "]", field->count);
}

/* As the statement that defines it. */
static void print_definition(output *out, const scn_component_info *info, uint64_t entities) {
    text *line = &out->pending, part = {0};
    text_add(line, "component ");
    text_add_identifier(&part, info->name);
    output_styled(out, STYLE_CYAN, part.data);
    text_add(line, info->field_count ? " {  " : " {}  ");
    text_truncate(&part, 0);
    text_add(&part, "-- ");
    text_add_entities(&part, entities);
    output_styled(out, STYLE_DIM, part.data);
    text_free(&part);
    for (size_t i = 0; i < info->field_count; i++) {
        text_add(line, i ? ",\n  " : "\n  ");
        text_add_identifier(line, info->fields[i].name);
        text_add(line, ": ");
        add_type(line, &info->fields[i]);
        text_add(line, " = ");
        text_add_literal(line, &info->fields[i].default_value);
    }
    text_add(line, info->field_count ? "\n}\n" : "\n");
}

/* A row for each field, or one with nulls if there is none. */
static void add_field_rows(table *rows, const scn_component_info *info, uint64_t entities) {
    for (size_t i = 0; i < larger(info->field_count, 1); i++) {
        const scn_field_info *field = info->field_count ? &info->fields[i] : NULL;
        text type = {0};
        if (field) add_type(&type, field);
        scn_value values[] = {string_value(info->name), string_or_null(field ? field->name : NULL),
                              string_or_null(type.data),
                              field ? field->default_value : null_value(), count_value(entities)};
        table_add(rows, values);
        text_free(&type);
    }
}

static bool describe(call *c, const char *const *names, size_t count) {
    static const column columns[] = {{"component"}, {"field"}, {"type"}, {"default"}, {"entities"}};
    table rows = {0};
    if (!for_people(c)) rows = call_table(c, columns, COUNT_OF(columns));
    bool described = true;
    for (size_t i = 0; described && i < count && output_step(c->out); i++) {
        scn_component_info info;
        uint64_t entities;
        described = ok(c, scn_schema_get(c->txn, names[i], &info)) &&
                    ok(c, scn_schema_count(c->txn, names[i], &entities));
        if (described && for_people(c)) print_definition(c->out, &info, entities);
        if (described && !for_people(c)) add_field_rows(&rows, &info, entities);
    }
    if (!for_people(c)) table_end(&rows);
    return described;
}

bool command_schema(call *c) {
    const argument *only = &c->arguments[0];
    if (only->given) {
        const char *name = text_string(&only->word);
        scn_component_info info;
        if (ok(c, scn_schema_get(c->txn, name, &info))) return describe(c, &name, 1);
        return fail_at(c, only->offset, only->length, "%s", c->error.message);
    }
    size_t count;
    const char **names = list_schema(c, &count);
    bool described = names && describe(c, names, count);
    free(names);
    return described;
}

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

static void add_size(text *t, uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes / 1024;
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < COUNT_OF(units); unit++) size /= 1024;
    text_printf(t, "%" PRIu64 " (%.1f %s)", bytes, size, units[unit]);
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
    add_size(&size, stats.file_size);
    scn_value values[] = {string_value(scn_db_path(c->shell->db)),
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
    return true;
}
