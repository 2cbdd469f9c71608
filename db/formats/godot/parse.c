/* One .tscn file: sections in brackets, each followed by lines of `property = value`. */
#include "db/formats/godot/godot.h"

#include "db/formats/godot/lexer.h"
#include "db/formats/input/json_tree.h"
#include "db/formats/unicode.h"
#include "storage/support/number.h"
#include "storage/support/text.h"

#include <math.h>

enum { OLDEST_FORMAT = 2, NEWEST_FORMAT = 4 };

typedef enum section_kind { HEADER, EXTERNAL, NODE, OTHER } section_kind;

typedef struct parser {
    sdb_godot *godot;
    sdb_input *input;
    sdb_buffer text;
    const char *next;  /* where the next token starts */
    const char *place; /* of a fault */
    sdb_buffer scratch, brackets, entry;
    sdb_map externals; /* an ext_resource's id plus one -> its path, both as names */
    section_kind kind;
    sdb_godot_section node;
    uint32_t external_id, external_path;
    size_t node_count;
    const char *last_parent;
} parser;

#define refuse(self, at, ...)                                                                      \
    ((self)->place = (at), sdb_txn_fail((self)->input->txn, SCN_BAD_INPUT, __VA_ARGS__))

/* ---- Values ---- */

static const char *end_of(sdb_godot_token token) { return token.text + token.size; }

static bool token_is(sdb_godot_token token, const char *word) {
    return token.size == strlen(word) && !memcmp(token.text, word, token.size);
}

static sdb_godot_token next_token(parser *self) {
    sdb_godot_token token = sdb_godot_lex(self->next);
    self->next = end_of(token);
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
    if (token_is(token, "true") || token_is(token, "false") || token_is(token, "null") ||
        token_is(token, "nil"))
        return SCN_OK;
    /* A constructor, perhaps with element types: Array[int]([1, 2]). */
    if (*self->next == '[') SDB_TRY(skip_brackets(self, next_token(self)));
    sdb_godot_token open = next_token(self);
    if (*open.text == '(') return skip_brackets(self, open);
    return unexpected(self, open.kind == SDB_GODOT_END ? open : token, "a value");
}

static size_t append_escape(sdb_buffer *out, const char *text, const char *end) {
    static const char letters[] = "btnfr", meanings[] = "\b\t\n\f\r";
    uint32_t code = 0;
    uint64_t wide = 0;
    size_t size = sdb_unicode_escape_read(text, end, &code);
    if (!size && text[1] == 'U' && sdb_hex_read(text + 2, end, 6, &wide)) {
        code = (uint32_t)wide;
        size = 8;
    }
    if (size) {
        sdb_utf8_append(out, code);
        return size;
    }
    const char *letter = strchr(letters, text[1]);
    sdb_buffer_append(out, letter ? &meanings[letter - letters] : &text[1], 1);
    return 2;
}

/* Appends what a string holds, or any other token as it is. */
static void append_text(sdb_buffer *out, sdb_godot_token token) {
    const char *text = token.text, *end = end_of(token);
    if (token.kind == SDB_GODOT_STRING) {
        text += 1 + (*text != '"');
        end--;
    }
    while (text < end) {
        const char *escape =
            token.kind == SDB_GODOT_STRING ? memchr(text, '\\', (size_t)(end - text)) : NULL;
        sdb_buffer_append(out, text, (size_t)((escape ? escape : end) - text));
        text = escape ? escape + append_escape(out, escape, end) : end;
    }
}

static const char *decode(parser *self, sdb_godot_token token) {
    self->scratch.size = 0;
    append_text(&self->scratch, token);
    return sdb_buffer_text(&self->scratch);
}

static uint32_t intern(parser *self, sdb_godot_token token) {
    const char *text = decode(self, token);
    return sdb_godot_intern(self->godot, text, self->scratch.failed ? 0 : self->scratch.size);
}

static const char *text_of(const parser *self, uint64_t name) {
    return sdb_godot_name_text(self->godot, name).data;
}

static scn_status read_name(parser *self, sdb_godot_token token, const char *what, size_t limit,
                            uint32_t *out_name) {
    if (token.kind != SDB_GODOT_STRING) return unexpected(self, token, what);
    *out_name = intern(self, token);
    scn_slice name = sdb_godot_name_text(self->godot, *out_name);
    self->place = token.text;
    self->node.bytes += name.count;
    return sdb_builder_check(self->godot->builder, what, name.data, name.count, limit);
}

static scn_status read_text(parser *self, sdb_godot_token token, const char *what,
                            const char **out_text) {
    uint32_t name = 0;
    SDB_TRY(read_name(self, token, what, SCN_MAX_VALUE_SIZE, &name));
    *out_text = text_of(self, name);
    return SCN_OK;
}

/* The path of a value that is an ExtResource(id) which the file declares, or NULL. */
static const char *external_path(parser *self, sdb_godot_token first) {
    if (!token_is(first, "ExtResource")) return NULL;
    sdb_godot_token id = sdb_godot_lex(end_of(sdb_godot_lex(end_of(first))));
    const uint64_t *path = sdb_map_find(&self->externals, (uint64_t)intern(self, id) + 1);
    return path ? text_of(self, *path) : NULL;
}

static bool read_number(sdb_godot_token token, float *out) {
    if (token.kind != SDB_GODOT_NUMBER) return false;
    bool has_sign = *token.text == '-' || *token.text == '+';
    char letter = token.text[has_sign];
    double real = letter == 'n' ? NAN
                  : *token.text == '-' || sdb_starts_with(token.text, token.size, "inf_neg")
                      ? -INFINITY
                      : INFINITY;
    if (letter != 'i' && letter != 'n' && !sdb_parse_f64(token.text, token.size, &real))
        return false;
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
    while (which < SDB_COUNT(constructors) && !token_is(first, constructors[which].name)) which++;
    if (which == SDB_COUNT(constructors)) {
        property->number_count = read_number(first, numbers) ? 1 : 0;
        SDB_TRY(read_value(self, out_first));
    } else {
        uint32_t count = property->number_count = constructors[which].count;
        self->next = end_of(first);
        sdb_godot_token token = next_token(self);
        bool is_valid = *token.text == '(';
        for (uint32_t at = 0; is_valid && at < count; at++) {
            token = next_token(self);
            is_valid = read_number(token, &numbers[at]);
            if (is_valid) token = next_token(self);
            is_valid = is_valid && *token.text == (at + 1 < count ? ',' : ')');
        }
        if (!is_valid && !*end_of(token) && token.kind != SDB_GODOT_CLOSE)
            return unexpected(self, sdb_godot_lex(end_of(token)), "')'");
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
    for (; self->externals.count && token.text < self->next; token = sdb_godot_lex(end_of(token))) {
        const char *path = external_path(self, token);
        if (!path) continue;
        sdb_godot_token open = sdb_godot_lex(end_of(token)), id = sdb_godot_lex(end_of(open));
        sdb_godot_token close = sdb_godot_lex(end_of(id));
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
    append_text(entry, key);
    sdb_buffer_append_byte(entry, '=');
    if (path) {
        sdb_buffer_append_text(entry, path);
    } else if (first.kind == SDB_GODOT_STRING) {
        append_text(entry, first);
    } else {
        append_with_paths(self, first, entry);
    }
    *out_entry = (scn_slice){
        sdb_arena_copy(&self->godot->builder->import_arena, entry->data, entry->size), entry->size};
    return out_entry->data ? SCN_OK : sdb_no_memory(&self->input->txn->error);
}

static scn_status read_node_property(parser *self, sdb_godot_token key) {
    sdb_godot_property property = {intern(self, key)};
    sdb_godot_token first;
    SDB_TRY(property.name < SDB_GODOT_TOP_LEVEL ? read_numbers(self, &first, &property)
                                                : read_value(self, &first));
    if (property.name != SDB_GODOT_TRANSFORM || property.number_count != 12)
        SDB_TRY(keep_entry(self, key, first, &property.entry));
    sdb_array_push(&self->godot->properties, property);
    self->node.property_count++;
    self->node.bytes += sizeof property + property.entry.count;
    return SCN_OK;
}

static scn_status read_property(parser *self, sdb_godot_token key) {
    if (key.kind != SDB_GODOT_WORD && key.kind != SDB_GODOT_STRING)
        return unexpected(self, key, "a property or a [section]");
    sdb_godot_token first, equals = next_token(self);
    if (equals.kind != SDB_GODOT_EQUALS ||
        memchr(end_of(key), '\n', (size_t)(equals.text - end_of(key))))
        return unexpected(self, equals.kind == SDB_GODOT_END ? equals : key, "'property = value'");
    return self->kind == NODE ? read_node_property(self, key) : read_value(self, &first);
}

/* ---- Sections ---- */

static scn_status read_groups(parser *self, sdb_godot_token token) {
    for (; token.text < self->next; token = sdb_godot_lex(end_of(token))) {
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
    const char *text = decode(self, token);
    return sdb_json_signed(&(sdb_json){SDB_JSON_STRING, .text = text, .size = strlen(text)},
                           out_number);
}

/* Paths are too many to be worth numbering, but neighbours often have the same. */
static scn_status read_parent(parser *self, sdb_godot_token token) {
    if (token.kind != SDB_GODOT_STRING) return unexpected(self, token, "a parent's path");
    const char *path = decode(self, token);
    if (!self->last_parent || strcmp(path, self->last_parent) != 0)
        self->last_parent = sdb_builder_keep(self->godot->builder, path, strlen(path));
    self->node.parent = self->last_parent;
    self->node.bytes += token.size;
    return SCN_OK;
}

static scn_status read_node_field(parser *self, sdb_godot_token key, sdb_godot_token value) {
    sdb_godot_section *node = &self->node;
    int64_t index = 0;
    if (token_is(key, "name"))
        return read_name(self, value, "a name", SCN_MAX_ENTITY_NAME, &node->name);
    if (token_is(key, "parent")) return read_parent(self, value);
    if (token_is(key, "type")) return read_text(self, value, "a type", &node->type);
    if (token_is(key, "groups")) return read_groups(self, value);
    if (token_is(key, "instance_placeholder")) {
        node->is_deferred = true;
        return read_text(self, value, "a path", &node->instance);
    }
    if (token_is(key, "index")) {
        if (!read_integer(self, value, &index)) return unexpected(self, value, "an index");
        node->index = index >= 0 && index < SDB_GODOT_NONE ? (uint32_t)index : SDB_GODOT_NONE;
    } else if (token_is(key, "instance")) {
        node->instance = token_is(value, "SubResource") ? "" : external_path(self, value);
        if (!node->instance)
            return unexpected(self, value, "an ExtResource that the file declares");
    }
    return SCN_OK;
}

static scn_status read_field(parser *self, sdb_godot_token key, sdb_godot_token value) {
    int64_t format = 0;
    if (self->kind == NODE) return read_node_field(self, key, value);
    if (self->kind == EXTERNAL && token_is(key, "id")) self->external_id = intern(self, value);
    if (self->kind == EXTERNAL &&
        (token_is(key, "path") || (token_is(key, "uid") && self->external_path == SDB_GODOT_NONE)))
        return read_name(self, value, "a path", SCN_MAX_ENTITY_NAME, &self->external_path);
    if (self->kind == HEADER && token_is(key, "format") &&
        (!read_integer(self, value, &format) || format < OLDEST_FORMAT || format > NEWEST_FORMAT))
        return refuse(
            self, value.text,
            "this is format %.20s, and only formats %d to %d (Godot 3 and 4) can be imported",
            decode(self, value), OLDEST_FORMAT, NEWEST_FORMAT);
    return SCN_OK;
}

static scn_status check_node(parser *self, const char *place) {
    const sdb_godot_section *node = &self->node;
    if (node->name == SDB_GODOT_NONE) return refuse(self, place, "a node has no name");
    if (self->node_count++)
        return node->parent
                   ? SCN_OK
                   : refuse(self, place, "a second node has no parent; a scene has one root");
    if (node->parent) return refuse(self, place, "the first node must be the root, with no parent");
    return SCN_OK;
}

static void finish_section(parser *self) {
    if (self->kind == NODE) sdb_array_push(&self->godot->sections, self->node);
}

static scn_status read_section(parser *self) {
    sdb_godot_token value, key, word = next_token(self);
    if (word.kind != SDB_GODOT_WORD) return unexpected(self, word, "the name of a section");
    if (token_is(word, "gd_resource"))
        return refuse(self, word.text, "this is a Godot resource, not a scene");
    finish_section(self);
    self->kind = token_is(word, "node")           ? NODE
                 : token_is(word, "ext_resource") ? EXTERNAL
                 : token_is(word, "gd_scene")     ? HEADER
                                                  : OTHER;
    self->external_id = self->external_path = SDB_GODOT_NONE;
    self->node = (sdb_godot_section){SDB_GODOT_NONE, SDB_GODOT_NONE, SDB_GODOT_NONE,
                                     .first_group = self->godot->groups.count,
                                     .first_property = self->godot->properties.count};
    while (*(key = next_token(self)).text != ']') {
        if (key.kind != SDB_GODOT_WORD) return unexpected(self, key, "']'");
        sdb_godot_token equals = next_token(self);
        if (equals.kind != SDB_GODOT_EQUALS) return unexpected(self, equals, "'='");
        SDB_TRY(read_value(self, &value));
        SDB_TRY(read_field(self, key, value));
    }
    if (self->external_path != SDB_GODOT_NONE &&
        !sdb_map_put(&self->externals, (uint64_t)self->external_id + 1, self->external_path))
        return sdb_no_memory(&self->input->txn->error);
    return self->kind == NODE ? check_node(self, word.text) : SCN_OK;
}

/* ---- The file ---- */

static scn_status read_statements(parser *self) {
    const char *text = self->next = sdb_buffer_text(&self->text);
    size_t size = strlen(text), valid = sdb_utf8_prefix(text, size);
    if (self->text.failed) return sdb_no_memory(&self->input->txn->error);
    if (valid < self->text.size)
        return refuse(self, text + valid,
                      valid < size ? "the text is not valid UTF-8"
                                   : "the text holds a NUL character");
    for (;;) {
        sdb_godot_token token = sdb_godot_lex_statement(self->next);
        self->next = end_of(token);
        if (token.kind == SDB_GODOT_END) break;
        SDB_TRY(*token.text == '[' ? read_section(self) : read_property(self, token));
    }
    finish_section(self);
    if (self->node_count) return SCN_OK;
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

scn_status sdb_godot_parse(sdb_godot *godot, sdb_input *input) {
    parser self = {godot, input, .kind = OTHER};
    scn_status status = read_text_of_file(&self);
    if (status == SCN_OK) status = read_statements(&self);
    if (self.scratch.failed || self.entry.failed || godot->sections.failed ||
        godot->properties.failed || godot->groups.failed)
        status = sdb_no_memory(&input->txn->error);
    if (status != SCN_OK && status != SCN_NO_MEMORY && self.place) status = locate(&self, status);
    sdb_buffer_free(&self.text);
    sdb_buffer_free(&self.scratch);
    sdb_buffer_free(&self.brackets);
    sdb_buffer_free(&self.entry);
    sdb_map_free(&self.externals);
    return sdb_txn_leave(input->txn, status);
}
