/* One .tscn or .tres file: sections in brackets, each followed by lines of `property = value`. */
#include "db/formats/godot/values.h"

#include "db/formats/input/json_tree.h"
#include "db/formats/project/objects.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <stdio.h>

enum { OLDEST_FORMAT = 2, NEWEST_FORMAT = 4 };

typedef enum section_kind { HEADER, EXTERNAL, RESOURCE, NODE, CONNECTION, OTHER } section_kind;

typedef struct parser {
    sdb_godot *godot;
    sdb_input *input;
    sdb_buffer text;
    const char *next;  /* where the next token starts */
    const char *place; /* of a fault */
    sdb_buffer brackets, entry;
    sdb_godot_values values;
    sdb_godot_scene *scene;
    bool is_full, is_resource;
    const char *counted, *resource_type; /* `line` is that of the first; the second is the file's */
    uint32_t line;
    /* The section that is being read. */
    section_kind kind;
    sdb_godot_section node;
    sdb_godot_external external;
    sdb_godot_connection connection;
    uint32_t external_id;
    size_t node_count;
    scn_slice last_parent;
} parser;

#define refuse(self, at, ...)                                                                      \
    ((self)->place = (at), sdb_txn_fail((self)->input->txn, SCN_BAD_INPUT, __VA_ARGS__))

/* ---- Values ---- */

static sdb_godot_token next_token(parser *self) {
    sdb_godot_token token = sdb_godot_lex(self->next);
    self->next = sdb_godot_token_end(token);
    return token;
}

static scn_status unexpected(parser *self, sdb_godot_token token, const char *expected) {
    if (token.kind == SDB_GODOT_END)
        return refuse(self, token.text - 1, "expected %s, but the file ends: it is truncated",
                      expected);
    if (token.kind == SDB_GODOT_UNCLOSED_STRING)
        return refuse(self, token.text, "a string is never closed: the file may be truncated");
    return refuse(self, token.text, "expected %s, not: %.*s", expected,
                  sdb_excerpt_size(token.text), token.text);
}

/* Reads up to the bracket that closes `open`. */
static scn_status skip_brackets(parser *self, sdb_godot_token open) {
    sdb_buffer *wanted = &self->brackets;
    wanted->size = 0;
    for (sdb_godot_token token = open;; token = next_token(self)) {
        if (token.kind == SDB_GODOT_OPEN) {
            sdb_buffer_append_byte(wanted, *token.text == '('   ? ')'
                                           : *token.text == '[' ? ']'
                                                                : '}');
            if (wanted->failed) return sdb_no_memory(&self->input->txn->error);
        } else if (token.kind < SDB_GODOT_SEPARATOR || token.kind > SDB_GODOT_WORD) {
            char expected[] = {'\'', ((char *)wanted->data)[--wanted->size], '\'', 0};
            if (*token.text != expected[1]) return unexpected(self, token, expected);
            if (!wanted->size) return SCN_OK;
        }
    }
}

/* Gives the value's first token; the value ends at `self->next`. */
static scn_status read_value(parser *self, sdb_godot_token *out_first) {
    sdb_godot_token token = *out_first = next_token(self);
    if (token.kind == SDB_GODOT_STRING || token.kind == SDB_GODOT_NUMBER) return SCN_OK;
    if (token.kind == SDB_GODOT_OPEN) return skip_brackets(self, token);
    if (token.kind != SDB_GODOT_WORD) return unexpected(self, token, "a value");
    if (sdb_godot_token_is(token, "true") || sdb_godot_token_is(token, "false") ||
        sdb_godot_token_is(token, "null") || sdb_godot_token_is(token, "nil"))
        return SCN_OK;
    /* A constructor, perhaps with element types: Array[int]([1, 2]). */
    if (*self->next == '[') SDB_TRY(skip_brackets(self, next_token(self)));
    sdb_godot_token open = next_token(self);
    if (*open.text == '(') return skip_brackets(self, open);
    return unexpected(self, open.kind == SDB_GODOT_END ? open : token, "a value");
}

static uint32_t intern(parser *self, sdb_godot_token token) {
    scn_slice text = sdb_godot_text(&self->values, token);
    return sdb_godot_intern(self->godot, text.data, text.count);
}

static const char *text_of(const parser *self, uint64_t name) {
    return sdb_godot_name_text(self->godot, name).data;
}

static scn_status read_name(parser *self, sdb_godot_token token, const char *what, size_t limit,
                            uint32_t *out_name) {
    if (token.kind != SDB_GODOT_STRING) return unexpected(self, token, what);
    scn_slice text = sdb_godot_text(&self->values, token);
    *out_name = sdb_godot_intern(self->godot, text.data, text.count);
    self->place = token.text;
    self->values.file->own.bytes += text.count;
    /* The file's own text has been checked, but not what its escapes stand for. */
    if (text.count <= limit && text.data != self->values.scratch.data) return SCN_OK;
    scn_slice name = sdb_godot_name_text(self->godot, *out_name);
    return sdb_builder_check(self->godot->builder, what, name.data, name.count, limit);
}

static scn_status read_text(parser *self, sdb_godot_token token, const char *what,
                            const char **out_text) {
    uint32_t name = 0;
    SDB_TRY(read_name(self, token, what, SCN_MAX_VALUE_SIZE, &name));
    *out_text = text_of(self, name);
    return SCN_OK;
}

/* Of a value that is an ExtResource(id) which the file declares; else NULL. */
static const sdb_godot_external *external_of(parser *self, sdb_godot_token first) {
    if (!sdb_godot_token_is(first, "ExtResource")) return NULL;
    sdb_godot_token id =
        sdb_godot_lex(sdb_godot_token_end(sdb_godot_lex(sdb_godot_token_end(first))));
    return sdb_map_find_pointer(&self->values.externals, (uint64_t)intern(self, id) + 1);
}

static const char *external_path(parser *self, sdb_godot_token first) {
    const sdb_godot_external *external = external_of(self, first);
    return external ? external->path : NULL;
}

static bool read_number(sdb_godot_token token, float *out) {
    if (token.kind == SDB_GODOT_NUMBER && token.size == 1) {
        *out = (float)(*token.text - '0'); /* as most in a matrix are */
        return true;
    }
    double real = 0;
    if (!sdb_godot_read_real(token, &real)) return false;
    *out = (float)real;
    return true;
}

/* Reads the value, as read_value does, and its numbers if it is a number, a vector or a matrix. */
static scn_status read_numbers(parser *self, sdb_godot_token *out_first,
                               sdb_godot_property *property) {
    static const struct {
        const char *name;
        uint32_t count;
    } constructors[] = {{"Transform3D", 12}, {"Vector2", 2}, {"Transform", 12}, {"Vector3", 3},
                        {"Transform2D", 6},  {"Basis", 9},   {"Quaternion", 4}, {"Quat", 4}};
    sdb_godot_token first = *out_first = sdb_godot_lex(self->next);
    float numbers[12];
    size_t which = 0;
    while (which < SDB_COUNT(constructors) && !sdb_godot_token_is(first, constructors[which].name))
        which++;
    if (which == SDB_COUNT(constructors)) {
        property->number_count = read_number(first, numbers) ? 1 : 0;
        SDB_TRY(read_value(self, out_first));
    } else {
        uint32_t count = property->number_count = constructors[which].count;
        self->next = sdb_godot_token_end(first);
        sdb_godot_token token = next_token(self);
        bool is_valid = *token.text == '(';
        for (uint32_t at = 0; is_valid && at < count; at++) {
            token = next_token(self);
            is_valid = read_number(token, &numbers[at]);
            if (is_valid && at + 1 < count && *self->next == ',') { /* spares the lexer */
                self->next++;
                continue;
            }
            if (is_valid) token = next_token(self);
            is_valid = is_valid && *token.text == (at + 1 < count ? ',' : ')');
        }
        if (!is_valid && !*sdb_godot_token_end(token) && token.kind != SDB_GODOT_CLOSE)
            return unexpected(self, sdb_godot_lex(sdb_godot_token_end(token)), "')'");
        if (!is_valid)
            return refuse(self, token.text, "a %s must have %u numbers", constructors[which].name,
                          (unsigned)count);
    }
    float *kept =
        sdb_arena_alloc(&self->godot->builder->import_arena, property->number_count, sizeof *kept);
    if (!kept) return sdb_no_memory(&self->input->txn->error);
    property->numbers = memcpy(kept, numbers, property->number_count * sizeof *kept);
    return SCN_OK;
}

/* ---- Properties ---- */

/* Appends the value that was just read, with the path in each ExtResource in place of its id,
 * which the editor renumbers. */
static void append_with_paths(parser *self, sdb_godot_token token, sdb_buffer *out) {
    const char *copied = token.text;
    for (; self->values.externals.count && token.text < self->next;
         token = sdb_godot_lex(sdb_godot_token_end(token))) {
        const char *path = external_path(self, token);
        if (!path) continue;
        sdb_godot_token open = sdb_godot_lex(sdb_godot_token_end(token)),
                        id = sdb_godot_lex(sdb_godot_token_end(open));
        sdb_godot_token close = sdb_godot_lex(sdb_godot_token_end(id));
        if (*open.text != '(' || *close.text != ')' || close.text >= self->next) continue;
        sdb_buffer_append(out, copied, (size_t)(token.text - copied));
        sdb_buffer_append_text(out, "ExtResource(");
        sdb_text_quote(out, path, strlen(path));
        copied = close.text;
        token = close;
    }
    sdb_buffer_append(out, copied, (size_t)(self->next - copied));
}

/* The value is the one that was just read. */
static scn_status keep_entry(parser *self, sdb_godot_token key, sdb_godot_token first,
                             scn_slice *out_entry) {
    const char *path = external_path(self, first);
    sdb_buffer *entry = &self->entry;
    entry->size = 0;
    sdb_godot_append_text(entry, key);
    sdb_buffer_append_byte(entry, '=');
    if (path) {
        sdb_buffer_append_text(entry, path);
    } else if (first.kind == SDB_GODOT_STRING) {
        sdb_godot_append_text(entry, first);
    } else {
        append_with_paths(self, first, entry);
    }
    *out_entry = (scn_slice){
        sdb_arena_copy(&self->godot->builder->import_arena, entry->data, entry->size), entry->size};
    return out_entry->data ? SCN_OK : sdb_no_memory(&self->input->txn->error);
}

static void note_use(parser *self, sdb_godot_token key) {
    const sdb_godot_section *section = &self->node;
    uint64_t use = sdb_text_key(key.text, key.size, 0);
    self->values.user = self->kind == RESOURCE ? section->internal : NULL;
    if (section->parent.names) {
        const char *name = text_of(self, section->name), *parent = section->parent.names;
        use = sdb_text_key(name, strlen(name), sdb_text_key(parent, strlen(parent), use));
    }
    self->values.use = use;
}

static const sdb_datum *keep_datum(parser *self, sdb_godot_token key, const char *text) {
    if (self->scene->is_old) note_use(self, key);
    sdb_datum datum = sdb_godot_read_datum(&self->values, &text);
    sdb_datum *kept = sdb_pool_alloc(&self->godot->project->pool, 1, sizeof *kept);
    if (kept) *kept = datum;
    return kept;
}

static scn_status keep_property(parser *self, sdb_godot_token key) {
    sdb_godot_property property = {intern(self, key)};
    sdb_godot_token first;
    SDB_TRY(self->kind == NODE && property.name < SDB_GODOT_TOP_LEVEL
                ? read_numbers(self, &first, &property)
                : read_value(self, &first));
    if (property.name != SDB_GODOT_TRANSFORM || property.number_count != 12) {
        if (self->is_full) property.value = keep_datum(self, key, first.text);
        if (!self->is_full || property.name == SDB_GODOT_TOP_LEVEL ||
            property.name == SDB_GODOT_SCRIPT)
            SDB_TRY(keep_entry(self, key, first, &property.entry));
    }
    sdb_array_push(&self->godot->properties, property);
    self->node.property_count++;
    if (self->kind == NODE)
        self->values.file->own.bytes += sizeof property + (size_t)(self->next - key.text);
    return SCN_OK;
}

static scn_status read_property(parser *self, sdb_godot_token key) {
    if (key.kind != SDB_GODOT_WORD && key.kind != SDB_GODOT_STRING)
        return unexpected(self, key, "a property or a [section]");
    sdb_godot_token first, equals = next_token(self);
    if (equals.kind != SDB_GODOT_EQUALS ||
        memchr(sdb_godot_token_end(key), '\n', (size_t)(equals.text - sdb_godot_token_end(key))))
        return unexpected(self, equals.kind == SDB_GODOT_END ? equals : key, "'property = value'");
    return self->kind == NODE || self->kind == RESOURCE ? keep_property(self, key)
                                                        : read_value(self, &first);
}

/* ---- Sections ---- */

static scn_status read_groups(parser *self, sdb_godot_token token) {
    for (; token.text < self->next; token = sdb_godot_lex(sdb_godot_token_end(token))) {
        uint32_t name = 0;
        if (token.kind != SDB_GODOT_STRING) continue;
        SDB_TRY(read_name(self, token, "a group name", SCN_MAX_NAME, &name));
        if (!*text_of(self, name)) continue;
        sdb_ids_push(&self->godot->groups, name);
        self->node.group_count++;
    }
    return SCN_OK;
}

static bool read_integer(parser *self, sdb_godot_token token, int64_t *out_number) {
    scn_slice text = sdb_godot_text(&self->values, token);
    return sdb_json_signed(&(sdb_json){SDB_JSON_STRING, .text = text.data, .size = text.count},
                           out_number);
}

/* Paths are too many to be worth numbering, but neighbours often have the same. */
static scn_status read_parent(parser *self, sdb_godot_token token) {
    if (token.kind != SDB_GODOT_STRING) return unexpected(self, token, "a parent's path");
    scn_slice path = sdb_godot_text(&self->values, token), *last = &self->last_parent;
    if (!last->data || path.count != last->count ||
        memcmp(path.data, last->data, path.count) != 0) {
        const char *kept = sdb_builder_keep(self->godot->builder, path.data, path.count);
        *last = sdb_slice_of(kept);
    }
    self->node.parent.names = last->data;
    self->values.file->own.bytes += token.size;
    return SCN_OK;
}

static int32_t read_id(parser *self, sdb_godot_token token) {
    int64_t id = 0;
    return read_integer(self, token, &id) && id >= INT32_MIN && id <= INT32_MAX ? (int32_t)id : 0;
}

/* The numbers in the value that was just read. */
static scn_slice read_ids(parser *self, sdb_godot_token token) {
    size_t count = 0, room = (size_t)(self->next - token.text) / 2;
    int32_t *ids = sdb_pool_alloc(&self->godot->project->pool, room, sizeof *ids);
    for (; ids && token.text < self->next; token = sdb_godot_lex(sdb_godot_token_end(token))) {
        if (token.kind == SDB_GODOT_NUMBER && count < room) ids[count++] = read_id(self, token);
    }
    return (scn_slice){ids, count};
}

static scn_status read_node_field(parser *self, sdb_godot_token key, sdb_godot_token value) {
    sdb_godot_section *node = &self->node;
    int64_t index = 0;
    if (sdb_godot_token_is(key, "name"))
        return read_name(self, value, "a name", SCN_MAX_ENTITY_NAME, &node->name);
    if (sdb_godot_token_is(key, "parent")) return read_parent(self, value);
    if (sdb_godot_token_is(key, "type")) return read_text(self, value, "a type", &node->type);
    if (sdb_godot_token_is(key, "groups")) return read_groups(self, value);
    if (sdb_godot_token_is(key, "instance_placeholder")) {
        node->is_deferred = true;
        return read_text(self, value, "a path", &node->instance);
    }
    if (sdb_godot_token_is(key, "index")) {
        if (!read_integer(self, value, &index)) return unexpected(self, value, "an index");
        node->index = index >= 0 && index < SDB_GODOT_NONE ? (uint32_t)index : SDB_GODOT_NONE;
    } else if (sdb_godot_token_is(key, "unique_id")) {
        node->unique_id = read_id(self, value);
    } else if (sdb_godot_token_is(key, "parent_id_path")) {
        node->parent.ids = read_ids(self, value);
    } else if (sdb_godot_token_is(key, "instance")) {
        const sdb_godot_external *external = external_of(self, value);
        if (!external && !sdb_godot_token_is(value, "SubResource"))
            return unexpected(self, value, "an ExtResource that the file declares");
        node->instance = external ? external->path : "";
        node->instance_uid = external ? external->uid : NULL;
    }
    return SCN_OK;
}

static scn_status read_external_field(parser *self, sdb_godot_token key, sdb_godot_token value) {
    bool is_uid = sdb_godot_token_is(key, "uid");
    uint32_t name = 0;
    if (sdb_godot_token_is(key, "id")) self->external_id = intern(self, value);
    if (!is_uid && !sdb_godot_token_is(key, "path")) return SCN_OK;
    if (is_uid && self->external.path && value.kind != SDB_GODOT_STRING) return SCN_OK;
    SDB_TRY(read_name(self, value, "a path", SCN_MAX_ENTITY_NAME, &name));
    if (is_uid) self->external.uid = text_of(self, name);
    if (!is_uid || !self->external.path) self->external.path = text_of(self, name);
    return SCN_OK;
}

static scn_status read_connection_field(parser *self, sdb_godot_token key, sdb_godot_token value) {
    sdb_godot_connection *made = &self->connection;
    if (sdb_godot_token_is(key, "from_uid_path")) made->from.ids = read_ids(self, value);
    if (sdb_godot_token_is(key, "to_uid_path")) made->to.ids = read_ids(self, value);
    const char **text = sdb_godot_token_is(key, "signal")   ? &made->signal
                        : sdb_godot_token_is(key, "method") ? &made->method
                        : sdb_godot_token_is(key, "from")   ? &made->from.names
                        : sdb_godot_token_is(key, "to")     ? &made->to.names
                                                            : NULL;
    return text ? read_text(self, value, "a name", text) : SCN_OK;
}

static scn_status read_field(parser *self, sdb_godot_token key, sdb_godot_token value) {
    int64_t format = 0;
    if (self->kind == NODE) return read_node_field(self, key, value);
    if (self->kind == EXTERNAL) return read_external_field(self, key, value);
    if (self->kind == CONNECTION) return read_connection_field(self, key, value);
    if (self->kind == RESOURCE && sdb_godot_token_is(key, "id")) {
        self->node.name = intern(self, value);
        self->node.internal = sdb_godot_internal_of(&self->values, self->node.name);
    }
    if (self->kind == RESOURCE && sdb_godot_token_is(key, "type"))
        return read_text(self, value, "a type", &self->node.type);
    if (self->kind == HEADER && self->is_resource && sdb_godot_token_is(key, "type"))
        return read_text(self, value, "a type", &self->resource_type);
    if (self->kind == HEADER && sdb_godot_token_is(key, "format") &&
        (!read_integer(self, value, &format) || format < OLDEST_FORMAT || format > NEWEST_FORMAT))
        return refuse(
            self, value.text,
            "this is format %.20s, and only formats %d to %d (Godot 3 and 4) can be imported",
            text_of(self, intern(self, value)), OLDEST_FORMAT, NEWEST_FORMAT);
    self->scene->is_old |= format == OLDEST_FORMAT;
    return SCN_OK;
}

static scn_status check_node(parser *self, const char *place) {
    const sdb_godot_section *node = &self->node;
    if (node->name == SDB_GODOT_NONE) return refuse(self, place, "a node has no name");
    if (self->node_count++)
        return node->parent.names
                   ? SCN_OK
                   : refuse(self, place, "a second node has no parent; a scene has one root");
    if (node->parent.names)
        return refuse(self, place, "the first node must be the root, with no parent");
    return SCN_OK;
}

static void finish_section(parser *self) {
    if (self->kind == NODE) sdb_array_push(&self->godot->sections, self->node);
    if (self->kind == RESOURCE) sdb_array_push(&self->godot->resources, self->node);
    if (self->kind == CONNECTION) sdb_array_push(&self->godot->connections, self->connection);
}

static void add_external(parser *self) {
    sdb_project *project = self->godot->project;
    sdb_godot_external *kept = sdb_pool_alloc(&project->pool, 1, sizeof *kept);
    if (!kept) return;
    *kept = self->external;
    if (self->is_full)
        kept->asset = sdb_project_find(project, self->values.file, SDB_LOOKUP_REFERENCE,
                                       kept->uid ? kept->uid : "", kept->path);
    sdb_project_put(project, &self->values.externals, (uint64_t)self->external_id + 1, kept);
}

static section_kind kind_of(const parser *self, sdb_godot_token word) {
    if (sdb_godot_token_is(word, "node")) return NODE;
    if (sdb_godot_token_is(word, "ext_resource")) return EXTERNAL;
    if (sdb_godot_token_is(word, "gd_scene") || sdb_godot_token_is(word, "gd_resource"))
        return HEADER;
    if (!self->is_full) return OTHER;
    if (sdb_godot_token_is(word, "connection")) return CONNECTION;
    return sdb_godot_token_is(word, "sub_resource") || sdb_godot_token_is(word, "resource")
               ? RESOURCE
               : OTHER;
}

static uint32_t line_of(parser *self, const char *place) {
    uint32_t line = self->line;
    for (const char *at = self->counted; at < place; at++) line += *at == '\n';
    self->counted = place;
    return self->line = line;
}

static scn_status read_section(parser *self) {
    sdb_godot_token value, key, word = next_token(self);
    if (word.kind != SDB_GODOT_WORD) return unexpected(self, word, "the name of a section");
    self->is_resource |= sdb_godot_token_is(word, "gd_resource");
    if (self->is_resource && !self->is_full)
        return refuse(self, word.text, "this is a Godot resource, not a scene");
    finish_section(self);
    self->kind = kind_of(self, word);
    self->external_id = SDB_GODOT_NONE;
    self->external = (sdb_godot_external){0};
    self->connection = (sdb_godot_connection){"", "", {"."}, {"."}};
    self->node = (sdb_godot_section){SDB_GODOT_NONE,
                                     SDB_GODOT_NONE,
                                     self->is_full ? line_of(self, word.text) : 0,
                                     .type = self->kind == RESOURCE ? self->resource_type : NULL,
                                     .file = self->values.file,
                                     .first_group = self->godot->groups.count,
                                     .first_property = self->godot->properties.count};
    while (*(key = next_token(self)).text != ']') {
        if (key.kind != SDB_GODOT_WORD) return unexpected(self, key, "']'");
        sdb_godot_token equals = next_token(self);
        if (equals.kind != SDB_GODOT_EQUALS) return unexpected(self, equals, "'='");
        SDB_TRY(read_value(self, &value));
        SDB_TRY(read_field(self, key, value));
    }
    if (self->external.path) add_external(self);
    return self->kind == NODE ? check_node(self, word.text) : SCN_OK;
}

/* ---- The file ---- */

/* Growing these arrays step by step would cost more than this search. Properties are a guess. */
static void reserve_nodes(parser *self, const char *text) {
    size_t count = 0;
    while ((text = strstr(text + 1, "[node "))) count++;
    (void)sdb_array_reserve(&self->godot->sections, count);
    (void)sdb_array_reserve(&self->godot->properties, 2 * count);
}

static scn_status read_statements(parser *self) {
    const char *text = self->next = self->counted = sdb_buffer_text(&self->text);
    size_t size = strlen(text), valid = sdb_utf8_prefix(text, size);
    if (self->text.failed) return sdb_no_memory(&self->input->txn->error);
    if (size > UINT32_MAX) {
        self->place = text;
        return sdb_txn_fail(self->input->txn, SCN_LIMIT, "a Godot file must be smaller than 4 GiB");
    }
    if (valid < self->text.size)
        return refuse(self, text + valid,
                      valid < size ? "the text is not valid UTF-8"
                                   : "the text holds a NUL character");
    if (size) reserve_nodes(self, text);
    self->values.lacks_escapes = !memchr(text, '\\', size);
    for (;;) {
        sdb_godot_token token = sdb_godot_lex_statement(self->next);
        self->next = sdb_godot_token_end(token);
        if (token.kind == SDB_GODOT_END) break;
        SDB_TRY(*token.text == '[' ? read_section(self) : read_property(self, token));
    }
    finish_section(self);
    if (self->is_resource && self->kind != RESOURCE)
        return refuse(self, self->next - 1, "there is no [resource]: the file may be truncated");
    if (self->node_count || self->is_resource) return SCN_OK;
    return refuse(self, self->next - (size > 0),
                  "the scene has no node: the file may be truncated");
}

static scn_status read_text_of_file(parser *self) {
    sdb_bytes piece;
    (void)sdb_buffer_extend(&self->text,
                            (size_t)self->input->end + 1); /* room, to copy only once */
    self->text.size = 0;
    do {
        SDB_TRY(sdb_input_next(self->input, SDB_INPUT_PIECE, &piece));
        sdb_buffer_append(&self->text, piece.data, piece.size);
    } while (piece.size);
    return SCN_OK;
}

static scn_status locate(const parser *self, scn_status status) {
    const char *start = self->text.data;
    uint64_t line = 1;
    for (const char *at = start; at < self->place; at++) {
        if (*at != '\n') continue;
        line++;
        start = at + 1;
    }
    SDB_TRY(sdb_input_check_conflict(self->input, line, start, strlen(start)));
    return sdb_input_locate_line(self->input, line, status);
}

/* Godot 3 numbers sub-resources anew at each save, so they are known by what uses them. Each stands
 * before its users. */
static void key_by_use(parser *self) {
    for (size_t at = self->godot->resources.count; at-- > self->scene->first_resource;) {
        sdb_godot_internal *internal = self->godot->resources.items[at].internal;
        if (!internal || !internal->use) continue;
        const char *above = internal->user ? internal->user->part.key : "";
        char key[24];
        int size = snprintf(key, sizeof key, "%c%016" PRIx64, SDB_RESOURCE_KEY_MARK,
                            sdb_text_key(above, strlen(above), internal->use));
        internal->part.key = sdb_builder_keep(self->godot->builder, key, (size_t)size);
    }
}

scn_status sdb_godot_parse(sdb_godot *godot, sdb_asset *asset, sdb_godot_scene *scene) {
    sdb_input *input = godot->builder->input;
    parser self = {godot,
                   input,
                   .values = {godot->project, asset},
                   .scene = scene,
                   .is_full = godot->project->is_full,
                   .line = 1,
                   .kind = OTHER};
    *scene = (sdb_godot_scene){godot->sections.count, 0, godot->resources.count, 0,
                               godot->connections.count};
    scn_status status = read_text_of_file(&self);
    if (status == SCN_OK) status = read_statements(&self);
    if (self.entry.failed || godot->sections.failed || godot->properties.failed ||
        godot->groups.failed || godot->resources.failed || godot->connections.failed)
        status = sdb_no_memory(&input->txn->error);
    if (status != SCN_OK && status != SCN_NO_MEMORY && self.place) status = locate(&self, status);
    sdb_buffer_free(&self.text);
    sdb_buffer_free(&self.brackets);
    sdb_buffer_free(&self.entry);
    sdb_buffer_free(&self.values.scratch);
    sdb_map_free(&self.values.externals);
    sdb_map_free(&self.values.internals);
    if (scene->is_old) key_by_use(&self);
    scene->section_count = godot->sections.count - scene->first_section;
    scene->resource_count = godot->resources.count - scene->first_resource;
    scene->connection_count = godot->connections.count - scene->first_connection;
    asset->own.objects = scene->section_count;
    return sdb_txn_leave(input->txn, status);
}
