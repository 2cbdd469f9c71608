/* schema and types: the stored types as the statements that define them, or as rows. */
#include "shell/commands/commands.h"
#include "shell/state/lookup.h"
#include "shell/state/named_types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_INLINE_ENUM = 70 };

/* ---- For people ---- */

static bool has_any(const char *const *names) { return names && *names; }

/* Ends a line. Either may be NULL. No statement declares a former name, so those are comments. */
static void print_comment(output *out, const char *remark, const char *const *former_names) {
    text comment = {0};
    if (remark) text_printf(&comment, "  -- %s", remark);
    for (size_t i = 0; former_names && former_names[i]; i++) {
        text_add(&comment, i ? ", " : remark ? "; formerly " : "  -- formerly ");
        text_add_identifier(&comment, former_names[i]);
    }
    if (comment.size) output_styled(out, STYLE_DIM, comment.data);
    text_add(&out->pending, "\n");
    text_free(&comment);
}

static void print_head(output *out, const char *keyword, const char *name) {
    text_printf(&out->pending, "%s ", keyword);
    text_add_style(&out->pending, out->colour, STYLE_CYAN);
    text_add_identifier(&out->pending, name);
    text_add_style(&out->pending, out->colour, STYLE_PLAIN);
}

/* With its stored number, unless that is the next in turn. */
static void add_enumerator(text *t, const scn_enum_desc *type, size_t index) {
    const scn_enumerator *each = &type->enumerators[index];
    text_add_identifier(t, each->name);
    if (each->value != (index ? (int64_t)each[-1].value + 1 : 0))
        text_printf(t, " = %" PRId32, each->value);
    if (index + 1 < type->enumerator_count) text_add(t, ",");
}

static void print_enum(output *out, const scn_enum_desc *type) {
    text inline_form = {0};
    bool has_comments = false;
    for (size_t i = 0; i < type->enumerator_count; i++) {
        text_add(&inline_form, " ");
        add_enumerator(&inline_form, type, i);
        has_comments |= has_any(type->enumerators[i].former_names);
    }
    bool is_inline = !has_comments && strlen(type->name) + inline_form.size <= WIDEST_INLINE_ENUM;
    print_head(out, "enum", type->name);
    text_add(&out->pending, " {");
    if (is_inline) text_printf(&out->pending, "%s }", text_string(&inline_form));
    text_free(&inline_form);
    print_comment(out, NULL, type->former_names);
    if (is_inline) return;
    for (size_t i = 0; i < type->enumerator_count; i++) {
        text_add(&out->pending, "  ");
        add_enumerator(&out->pending, type, i);
        print_comment(out, NULL, type->enumerators[i].former_names);
    }
    text_add(&out->pending, "}\n");
}

static bool holds_struct(const scn_value *value) {
    for (size_t i = 0; has_parts(value) && i < value->size; i++)
        if (holds_struct(part_of(value, i))) return true;
    return value->kind == SCN_KIND_STRUCT;
}

/* `remark` may be NULL. */
static void print_definition(output *out, const char *keyword, const scn_struct_desc *type,
                             const char *remark, bool with_struct_defaults) {
    text *line = &out->pending;
    print_head(out, keyword, type->name);
    text_add(line, type->member_count ? " {" : " {}");
    print_comment(out, remark, type->former_names);
    for (size_t i = 0; i < type->member_count; i++) {
        const scn_member *member = &type->members[i];
        text_add(line, "  ");
        text_add_identifier(line, member->name);
        text_add(line, ": ");
        text_add_safe_string(line, member->type);
        if (with_struct_defaults || !holds_struct(member->default_value)) {
            text_add(line, " = ");
            text_add_literal(line, member->default_value);
        }
        if (i + 1 < type->member_count) text_add(line, ",");
        print_comment(out, NULL, member->former_names);
    }
    if (type->member_count) text_add(line, "}\n");
}

static bool has_struct_default(const scn_struct_desc *type) {
    for (size_t i = 0; i < type->member_count; i++)
        if (holds_struct(type->members[i].default_value)) return true;
    return false;
}

/* A statement can name only types that exist. So a circle of structs starts with an empty one, and
 * a default that could hold an unfinished struct waits until they are all whole. */
static void print_named_types(output *out, const type_set *set) {
    for (size_t i = 0; i < set->all.enum_count; i++)
        if (set->has_enum[i]) print_enum(out, &set->all.enums[i]);
    bool has_circle = false;
    for (size_t i = 0; i < set->all.struct_count; i++) {
        if (!set->is_used_early[i]) continue;
        has_circle = true;
        print_definition(out, "struct", &(scn_struct_desc){set->all.structs[i].name},
                         "its fields follow", true);
    }
    for (size_t i = 0; i < set->struct_count; i++)
        print_definition(out, "struct", &set->all.structs[set->order[i]], NULL, !has_circle);
    for (size_t i = 0; has_circle && i < set->struct_count; i++) {
        const scn_struct_desc *type = &set->all.structs[set->order[i]];
        if (has_struct_default(type))
            print_definition(out, "struct", type, "with all its defaults", true);
    }
}

static void print_component(output *out, const scn_struct_desc *type, uint64_t entities) {
    text remark = {0};
    text_add_entities(&remark, entities);
    print_definition(out, "component", type, remark.data, true);
    text_free(&remark);
}

/* Those of one component, or for NULL all. */
static bool print_indexes(call *c, const char *only) {
    scn_rows *rows = NULL;
    const scn_value *row;
    scn_status status = scn_txn_execute(c->txn, "index", &rows);
    ok(c, status);
    while (status == SCN_OK && (status = scn_rows_next(rows, &row, &c->error)) == SCN_OK) {
        if (only && (row[1].kind != SCN_KIND_STRING || strcmp(row[1].data, only) != 0)) continue;
        text_add(&c->out->pending, "index ");
        text_add_safe(&c->out->pending, row[0].data, row[0].size);
        text_add(&c->out->pending, "\n");
    }
    scn_rows_close(rows);
    return status == SCN_DONE;
}

/* ---- For programs ---- */

/* A row for each field, or one with nulls if there is none. */
static void add_component_rows(table *rows, const scn_struct_desc *type, uint64_t entities) {
    for (size_t i = 0; i < larger(type->member_count, 1); i++) {
        const scn_member *field = type->member_count ? &type->members[i] : NULL;
        scn_value values[] = {string_value(type->name), string_or_null(field ? field->name : NULL),
                              string_or_null(field ? field->type : NULL),
                              field ? *field->default_value : null_value(), count_value(entities)};
        table_add(rows, values);
    }
}

/* An enumerator is a member without a type, and an empty struct has one without a name. */
static void add_member_row(table *rows, const char *kind, const char *name, scn_member member) {
    size_t count = 0;
    while (member.former_names && member.former_names[count]) count++;
    scn_value *former = allocate(count, sizeof *former);
    for (size_t i = 0; i < count; i++) former[i] = string_value(member.former_names[i]);
    scn_value values[] = {string_value(kind),
                          string_value(name),
                          string_or_null(member.name),
                          string_or_null(member.type),
                          member.default_value ? *member.default_value : null_value(),
                          list_value(former, count)};
    table_add(rows, values);
    free(former);
}

static void list_named_types(call *c, const type_set *set) {
    static const column columns[] = {{"kind"}, {"name"},    {"member"},
                                     {"type"}, {"default"}, {"former_names"}};
    table rows = call_table(c, columns, COUNT_OF(columns));
    for (size_t i = 0; i < set->all.enum_count; i++) {
        const scn_enum_desc *type = &set->all.enums[i];
        for (size_t m = 0; set->has_enum[i] && m < type->enumerator_count; m++) {
            const scn_enumerator *each = &type->enumerators[m];
            add_member_row(&rows, "enum", type->name,
                           (scn_member){each->name, .former_names = each->former_names});
        }
    }
    for (size_t i = 0; i < set->struct_count; i++) {
        const scn_struct_desc *type = &set->all.structs[set->order[i]];
        for (size_t m = 0; m < larger(type->member_count, 1); m++)
            add_member_row(&rows, "struct", type->name,
                           type->member_count ? type->members[m] : (scn_member){0});
    }
    table_end(&rows);
}

/* ---- The commands ---- */

static bool add_all_types(call *c, type_set *set) {
    for (size_t i = 0; i < set->all.enum_count; i++) set->has_enum[i] = true;
    for (size_t i = 0; i < set->all.struct_count; i++)
        if (!type_set_add_struct(c, set, i)) return false;
    return true;
}

/* Only a struct or an enum counts. */
static bool add_type_by_name(call *c, type_set *set, const argument *name) {
    text spelled = {0};
    text_add_backticked(&spelled, name->word.data);
    bool added = type_set_add(c, set, spelled.data);
    text_free(&spelled);
    return added || fail_at(c, name->offset, name->length, "%s", c->error.message);
}

bool command_types(call *c) {
    const argument *only = &c->arguments[0];
    type_set set;
    bool found = type_set_open(c, &set) &&
                 (only->given ? add_type_by_name(c, &set, only) : add_all_types(c, &set));
    if (found && for_people(c)) print_named_types(c->out, &set);
    if (found && !for_people(c)) list_named_types(c, &set);
    type_set_free(&set);
    return found;
}

/* `only` is a component, or NULL for all that the file has. */
static bool print_types_for(call *c, const scn_struct_desc *only) {
    type_set set;
    bool found = type_set_open(c, &set) && (only || add_all_types(c, &set));
    for (size_t i = 0; found && only && i < only->member_count; i++)
        found = type_set_add(c, &set, only->members[i].type);
    if (found) print_named_types(c->out, &set);
    type_set_free(&set);
    return found;
}

static bool describe(call *c, const char *const *names, size_t count) {
    static const column columns[] = {{"component"}, {"field"}, {"type"}, {"default"}, {"entities"}};
    table rows = {0};
    if (!for_people(c)) rows = call_table(c, columns, COUNT_OF(columns));
    bool described = true;
    for (size_t i = 0; described && i < count && output_step(c->out); i++) {
        scn_struct_desc type;
        uint64_t entities;
        described = ok(c, scn_schema_describe(c->txn, names[i], &type)) &&
                    ok(c, scn_schema_count(c->txn, names[i], &entities));
        if (described && for_people(c)) print_component(c->out, &type, entities);
        if (described && !for_people(c)) add_component_rows(&rows, &type, entities);
    }
    if (!for_people(c)) table_end(&rows);
    return described;
}

/* A name that no component has may be a struct's or an enum's. */
static bool describe_one(call *c, const argument *name) {
    scn_struct_desc type;
    if (ok(c, scn_schema_describe(c->txn, name->word.data, &type)))
        return (!for_people(c) || print_types_for(c, &type)) && describe(c, &type.name, 1) &&
               (!for_people(c) || print_indexes(c, type.name));
    scn_error no_component = c->error;
    return command_types(c) || fail_at(c, name->offset, name->length, "%s", no_component.message);
}

bool command_schema(call *c) {
    if (c->arguments[0].given) return describe_one(c, &c->arguments[0]);
    size_t count;
    const char **names = list_schema(c, &count);
    bool described = names && (!for_people(c) || print_types_for(c, NULL)) &&
                     describe(c, names, count) && (!for_people(c) || print_indexes(c, NULL));
    free(names);
    return described;
}
