/* Types as text: a name or `map<K, V>`, then any of the suffixes `[]`, `[n]` and `?`. */
#include "db/core/value.h"
#include "db/schema/datatype.h"
#include "storage/support/text.h"

#include <string.h>

/* Like the language's other words, these ignore letter case. */
static const sdb_datatype *built_in(const char *name) {
    for (scn_type type = SCN_BOOL; type <= SCN_ENTITY; type++) {
        if (sdb_text_equal_folded(sdb_simple_types[type].name, name))
            return &sdb_simple_types[type];
    }
    return sdb_text_equal_folded(name, "any") ? &sdb_any_type : NULL;
}

static bool is_keyword(const char *name) {
    return built_in(name) || sdb_text_equal_folded(name, "char") ||
           sdb_text_equal_folded(name, "map");
}

static void spell_name(const char *name, sdb_buffer *out) {
    if (sdb_is_identifier(name, strlen(name)) && !is_keyword(name)) {
        sdb_buffer_append_text(out, name);
        return;
    }
    sdb_buffer_append_byte(out, '`');
    for (; *name; name++) {
        if (*name == '`') sdb_buffer_append_byte(out, '`');
        sdb_buffer_append(out, name, 1);
    }
    sdb_buffer_append_byte(out, '`');
}

void sdb_datatype_spell(const sdb_datatype *type, sdb_buffer *out) {
    switch (type->kind) {
    case SCN_ARRAY:
        sdb_datatype_spell(type->element, out);
        if (sdb_is_list(type)) {
            sdb_buffer_append_text(out, "[]");
        } else {
            sdb_buffer_printf(out, "[%u]", (unsigned)type->count);
        }
        break;
    case SCN_MAP:
        sdb_buffer_append_text(out, "map<");
        sdb_datatype_spell(type->key, out);
        sdb_buffer_append_text(out, ", ");
        sdb_datatype_spell(type->element, out);
        sdb_buffer_append_text(out, ">");
        break;
    case SCN_OPTIONAL:
        sdb_datatype_spell(type->element, out);
        sdb_buffer_append_text(out, "?");
        break;
    case SCN_CHARS: sdb_buffer_printf(out, "char[%u]", (unsigned)type->count); break;
    case SCN_STRUCT:
    case SCN_ENUM: spell_name(type->name, out); break;
    default: sdb_buffer_append_text(out, type->name);
    }
}

const char *sdb_datatype_spelled(const sdb_datatype *type, sdb_arena *arena) {
    sdb_buffer text = {0};
    sdb_datatype_spell(type, &text);
    const char *copy = text.failed ? NULL : sdb_arena_copy(arena, text.data, text.size);
    sdb_buffer_free(&text);
    return copy;
}

sdb_type_text sdb_datatype_text(const sdb_datatype *type) {
    sdb_type_text out;
    sdb_buffer whole = {0};
    sdb_datatype_spell(type, &whole);
    const char *text = sdb_buffer_text(&whole);
    sdb_text_copy_out(text, strlen(text), out.text, sizeof out.text);
    sdb_buffer_free(&whole);
    return out;
}

/* ---- Reading ---- */

typedef struct parser {
    const char *text, *next;
    sdb_type_set *set;
    sdb_type_resolver resolver;
    scn_error *error;
    int levels; /* made so far; a type is a chain of them, but for its maps' keys */
} parser;

static scn_status refuse(const parser *in, const char *expected) {
    return sdb_fail(in->error, SCN_INVALID, "the type \"%.255s\" needs %s at byte %zu", in->text,
                    expected, (size_t)(in->next - in->text));
}

static bool accept(parser *in, char wanted) {
    while (*in->next == ' ') in->next++;
    if (*in->next != wanted) return false;
    in->next++;
    return true;
}

static scn_status deepen(parser *in) {
    if (++in->levels <= SCN_MAX_VALUE_DEPTH) return SCN_OK;
    return sdb_fail(in->error, SCN_LIMIT, "a type nests past the limit of %d", SCN_MAX_VALUE_DEPTH);
}

static scn_status read_name(parser *in, char name[SCN_MAX_NAME + 1], bool *out_quoted) {
    size_t size = 0;
    *out_quoted = accept(in, '`');
    for (; *in->next; in->next++) {
        if (!*out_quoted && strchr(" []<>,?`", *in->next)) break;
        if (*in->next == '`' && in->next[1] != '`') break;
        if (*in->next == '`') in->next++;
        if (size == SCN_MAX_NAME) return refuse(in, "a shorter name");
        name[size++] = *in->next;
    }
    name[size] = '\0';
    if (*out_quoted && !accept(in, '`')) return refuse(in, "a backtick");
    return size ? SCN_OK : refuse(in, "a name");
}

/* After the "[". */
static scn_status read_count(parser *in, uint32_t *out_count) {
    uint64_t count = 0;
    *out_count = SCN_LIST;
    if (accept(in, ']')) return SCN_OK;
    for (; *in->next >= '0' && *in->next <= '9' && count < SCN_LIST; in->next++)
        count = count * 10 + (uint64_t)(*in->next - '0');
    if (!count || count >= SCN_LIST) return refuse(in, "a length");
    *out_count = (uint32_t)count;
    return accept(in, ']') ? SCN_OK : refuse(in, "\"]\"");
}

static scn_status read_type(parser *in, const sdb_datatype **out_type);

static scn_status read_map(parser *in, const sdb_datatype **out_type) {
    sdb_datatype map = {SCN_MAP};
    SDB_TRY(deepen(in));
    SDB_TRY(read_type(in, &map.key));
    if (!accept(in, ',')) return refuse(in, "\",\"");
    SDB_TRY(read_type(in, &map.element));
    if (!accept(in, '>')) return refuse(in, "\">\"");
    return sdb_type_set_add(in->set, map, out_type, in->error);
}

static scn_status read_base(parser *in, const sdb_datatype **out_type) {
    char name[SCN_MAX_NAME + 1];
    bool quoted;
    SDB_TRY(read_name(in, name, &quoted));
    if (!quoted && sdb_text_equal_folded(name, "map") && accept(in, '<'))
        return read_map(in, out_type);
    if (!quoted && sdb_text_equal_folded(name, "char")) {
        sdb_datatype chars = {SCN_CHARS};
        if (accept(in, '[')) SDB_TRY(read_count(in, &chars.count));
        return sdb_type_set_add(in->set, chars, out_type, in->error);
    }
    *out_type = quoted ? NULL : built_in(name);
    return *out_type ? SCN_OK : in->resolver.find(in->resolver.context, name, out_type);
}

static scn_status read_type(parser *in, const sdb_datatype **out_type) {
    SDB_TRY(read_base(in, out_type));
    for (;;) {
        sdb_datatype outer = {SCN_OPTIONAL, .element = *out_type};
        if (accept(in, '[')) {
            outer.kind = SCN_ARRAY;
            SDB_TRY(read_count(in, &outer.count));
        } else if (!accept(in, '?')) {
            return SCN_OK;
        }
        SDB_TRY(deepen(in));
        SDB_TRY(sdb_type_set_add(in->set, outer, out_type, in->error));
    }
}

scn_status sdb_datatype_parse(sdb_type_set *set, const char *text, sdb_type_resolver resolver,
                              const sdb_datatype **out_type, scn_error *error) {
    parser in = {text, text, set, resolver, error};
    SDB_TRY(read_type(&in, out_type));
    return *in.next ? refuse(&in, "its end") : SCN_OK;
}
