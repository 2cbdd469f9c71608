#include "tests/model/nested.h"

#include "tests/support/scene.h"

#include <ctype.h>

/* Not the library's memory, which tests starve. */
static void *allocate(void *context, size_t size) {
    static struct block {
        struct block *older;
        max_align_t data[];
    } * newest;
    (void)context;
    struct block *block = calloc(1, sizeof *block + size);
    assert_non_null(block);
    block->older = newest;
    newest = block;
    return block->data;
}

static const scn_memory memory = {allocate};

static scn_value parse(const char **at);

static scn_value parse_children(const char **at, scn_kind kind) {
    scn_value children[64];
    size_t count = 0;
    for (++*at; *at += strspn(*at, " ,:"), !strchr("]}", **at); count++) {
        assert_true(count < COUNT_OF(children));
        children[count] = parse(at);
    }
    ++*at;
    return (scn_value){kind,
                       .data = memcpy(allocate(NULL, count * sizeof *children), children,
                                      count * sizeof *children),
                       .size = kind == SCN_KIND_MAP ? count / 2 : count};
}

static scn_value parse(const char **at) {
    const char *start = *at;
    if (*start == '[' || *start == '{')
        return parse_children(at, *start == '[' ? SCN_KIND_LIST : SCN_KIND_MAP);
    size_t size = *start == '"' ? strcspn(start + 1, "\"") + 2 : strcspn(start, " ,:]}");
    *at += size;
    if (*start == '"') return (scn_value){SCN_KIND_STRING, .data = start + 1, .size = size - 2};
    if (*start == '@') return ENTITY(strtoull(start + 1, NULL, 10));
    if (!strncmp(start, "null", 4)) return NONE;
    if (!strncmp(start, "true", 4) || !strncmp(start, "false", 5))
        return (scn_value){SCN_KIND_BOOL, *start == 't'};
    if (isalpha((unsigned char)*start))
        return (scn_value){SCN_KIND_STRING, .data = start, .size = size};
    return memchr(start, '.', size) ? REAL(strtod(start, NULL)) : INT(strtoll(start, NULL, 10));
}

scn_value parsed(const char *text) { return parse(&text); }

const char *part_of(scn_id id, const char *component, const char *field, const char *path) {
    scn_value steps = parsed(path), value;
    assert_txn_ok(txn, scn_field_get_at(txn, id, component, field, steps.data, steps.size, &value));
    return literal(value);
}

scn_status put_part(scn_id id, const char *component, const char *field, const char *path,
                    const char *value) {
    scn_value steps = parsed(path), given = parsed(value);
    return scn_field_set_at(txn, id, component, field, steps.data, steps.size, &given);
}

scn_status remove_part(scn_id id, const char *component, const char *field, const char *path) {
    scn_value steps = parsed(path);
    return scn_field_remove_at(txn, id, component, field, steps.data, steps.size);
}

const scn_layout *nested_layout(scn_struct_desc component, const scn_types *types) {
    return layout_of((scn_layout_desc){0, component.name, component.size, NULL, 0,
                                       component.defaults, component.former_names,
                                       component.members, component.member_count, types});
}

scn_status write_as(const scn_layout *layout, scn_id id, const char *value) {
    void *whole = allocate(NULL, scn_layout_describe(layout)->size);
    scn_value given = parsed(value);
    scn_error error;
    scn_status status = scn_layout_from_value(layout, &given, &memory, whole, &error);
    if (status != SCN_OK && status != SCN_NO_MEMORY) fail_msg("%s", error.message);
    return status == SCN_OK ? scn_component_set(txn, layout, &id, 1, whole) : status;
}

const char *read_as(const scn_layout *layout, scn_id id) {
    void *whole = allocate(NULL, scn_layout_describe(layout)->size);
    scn_value value;
    assert_txn_ok(txn, scn_component_get(txn, layout, &id, 1, whole, NULL));
    assert_ok(scn_layout_to_value(layout, whole, &memory, &value, NULL));
    return literal(value);
}

uint64_t format_version(void) {
    scn_stats stats = {sizeof stats};
    assert_ok(scn_txn_stats(txn, &stats));
    return stats.format_version;
}
