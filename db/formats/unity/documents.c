/* libyaml cannot read Unity's headers and some of its scalars, so the file is split here, and each
 * document is rewritten before libyaml sees it. Rewriting keeps the lines where they are. */
#include "db/formats/unity/documents.h"

#include "db/formats/unicode.h"

#include <yaml.h>

typedef struct reader {
    sdb_input *input;
    sdb_unity_visitor *visit;
    void *context;
    bool wants_all_fields;
    sdb_buffer line, body, rewritten;
    uint64_t line_number;
    bool ends_in_newline;
    sdb_unity_document document; /* its line is 0 before the first header */
    sdb_json_tree tree;
} reader;

static const char *line_end(const char *text, const char *end) {
    const char *newline = memchr(text, '\n', (size_t)(end - text));
    return newline ? newline + 1 : end;
}

static size_t indent_of(const char *line, const char *end) {
    size_t size = 0;
    while (line + size < end && line[size] == ' ') size++;
    return size;
}

/* The end of the line, and of those after it that are blank or indented more than `indent`. */
static const char *entry_end(const char *line, const char *end, size_t indent) {
    const char *last = line_end(line, end);
    for (const char *next = last; next < end; next = line_end(next, end)) {
        size_t own = indent_of(next, end);
        if (next + own < end && next[own] == '\n') continue;
        if (own <= indent) break;
        last = line_end(next, end);
    }
    return last;
}

/* ---- Rewriting ---- */

/* Unity writes \' and the halves of surrogate pairs, which YAML does not allow. */
static const char *rewrite_escape(sdb_buffer *out, const char *text, const char *end) {
    uint32_t code = 0;
    size_t size = sdb_unicode_escape_read(text, end, &code);
    if (size) {
        sdb_buffer_printf(out, "\\U%08X", code >= 0xD800 && code <= 0xDFFF ? 0xFFFDU : code);
        return text + size;
    }
    if (text[1] != '\'') sdb_buffer_append_byte(out, '\\');
    sdb_buffer_append(out, text + 1, 1);
    return text + 2;
}

/* Copies the quoted scalar at `text`, which may span lines, and returns its end. */
static const char *copy_quoted(sdb_buffer *out, const char *text, const char *end) {
    const char quote = *text, *at = text + 1;
    for (; at < end && *at != quote; at++) {
        if (quote == '\'' || *at != '\\' || at + 1 == end) continue;
        sdb_buffer_append(out, text, (size_t)(at - text));
        text = rewrite_escape(out, at, end);
        at = text - 1;
    }
    if (at < end) at++;
    sdb_buffer_append(out, text, (size_t)(at - text));
    return at;
}

static void quote_plain(sdb_buffer *out, const char *text, const char *end) {
    while (end > text && (end[-1] == '\n' || end[-1] == ' ')) end--;
    sdb_buffer_append_byte(out, '\'');
    for (const char *mark; (mark = memchr(text, '\'', (size_t)(end - text))); text = mark + 1) {
        sdb_buffer_append(out, text, (size_t)(mark + 1 - text));
        sdb_buffer_append_byte(out, '\'');
    }
    sdb_buffer_append(out, text, (size_t)(end - text));
    sdb_buffer_append_text(out, "'\n");
}

/* Unity leaves these bare even where YAML would see a comment, a list or a map in them. */
static bool holds_free_text(const char *key, size_t size) {
    return sdb_starts_with(key, size, "m_Name:") || sdb_starts_with(key, size, "value:") ||
           sdb_starts_with(key, size, "m_TagString:") ||
           sdb_starts_with(key, size, "propertyPath:");
}

/* Copies one line, or more if its value spans them, and returns where it stopped. */
static const char *rewrite_entry(sdb_buffer *out, const char *line, const char *end) {
    const char *stop = line_end(line, end), *key = line + indent_of(line, end);
    while (sdb_starts_with(key, (size_t)(stop - key), "- ")) key += 2;
    const char *colon = *key == '"' || *key == '\'' ? NULL : memchr(key, ':', (size_t)(stop - key));
    const char *value = colon ? colon + 1 + indent_of(colon + 1, end) : key;
    sdb_buffer_append(out, line, (size_t)(value - line));
    if (value < end && (*value == '"' || *value == '\'')) {
        const char quote = *value;
        /* In single quotes, a doubled one stands for itself. */
        do value = copy_quoted(out, value, end);
        while (quote == '\'' && value < end && *value == quote);
        stop = line_end(value, end);
    } else if (colon && value < end && *value != '\n' &&
               holds_free_text(key, (size_t)(stop - key))) {
        stop = entry_end(line, end, (size_t)(key - line));
        quote_plain(out, value, stop);
        return stop;
    }
    sdb_buffer_append(out, value, (size_t)(stop - value));
    return stop;
}

/* Most of a scene is data of components, which is not kept and so need not be parsed. */
static const char *needed_end(const sdb_unity_document *document, const char *text,
                              const char *end) {
    int64_t id = document->class_id;
    if (id == SDB_UNITY_GAME_OBJECT || id == SDB_UNITY_TRANSFORM ||
        id == SDB_UNITY_RECT_TRANSFORM || id == SDB_UNITY_PREFAB_INSTANCE ||
        id == SDB_UNITY_SCENE_ROOTS)
        return end;
    const char *last = id == SDB_UNITY_MONO_BEHAVIOUR ? "m_Script:" : "m_GameObject:";
    for (const char *line = text; line < end; line = line_end(line, end)) {
        size_t indent = indent_of(line, end);
        if (sdb_starts_with(line + indent, (size_t)(end - line) - indent, last))
            return entry_end(line, end, indent);
    }
    return end;
}

/* ---- Parsing ---- */

static scn_status take_event(sdb_json_tree *tree, const yaml_event_t *event, scn_error *error) {
    const yaml_char_t *text = event->data.scalar.value;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return sdb_json_tree_wants_key(tree)
                   ? sdb_json_tree_key(tree, text, event->data.scalar.length, error)
                   : sdb_json_tree_add(tree, SDB_JSON_STRING, text, event->data.scalar.length,
                                       error);
    case YAML_ALIAS_EVENT: return sdb_json_tree_add(tree, SDB_JSON_NULL, "", 0, error);
    case YAML_SEQUENCE_START_EVENT: return sdb_json_tree_add(tree, SDB_JSON_ARRAY, NULL, 0, error);
    case YAML_MAPPING_START_EVENT: return sdb_json_tree_add(tree, SDB_JSON_OBJECT, NULL, 0, error);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT: sdb_json_tree_close(tree); return SCN_OK;
    case YAML_DOCUMENT_END_EVENT:
    case YAML_STREAM_END_EVENT: return SCN_DONE;
    default: return SCN_OK;
    }
}

/* The line of the document's body, from 0, at which libyaml stopped. */
static size_t problem_line(const reader *self, const yaml_parser_t *parser) {
    if (parser->error != YAML_READER_ERROR) return parser->problem_mark.line;
    const char *text = self->rewritten.data;
    size_t line = 0;
    for (size_t at = 0; at < parser->problem_offset && at < self->rewritten.size; at++) {
        if (text[at] == '\n') line++;
    }
    return line;
}

static scn_status explain(const reader *self, const yaml_parser_t *parser) {
    if (parser->error == YAML_MEMORY_ERROR) return sdb_no_memory(&self->input->txn->error);
    const char *text = self->body.data, *end = text + self->body.size;
    uint64_t line = self->document.line + 1;
    for (size_t left = problem_line(self, parser); left; left--, line++) text = line_end(text, end);
    const char *words = text + strspn(text, " \t");
    int shown = sdb_excerpt_size(words);
    if (memchr(text, '\t', (size_t)(words - text)))
        return sdb_input_fail(
            self->input, line,
            "not valid YAML: the line is indented with a tab, where only spaces are allowed: %.*s",
            shown, words);
    bool is_in_cut_line = line == self->line_number && !self->ends_in_newline;
    if (self->document.is_last && (line > self->line_number || is_in_cut_line))
        return sdb_input_fail(self->input, self->line_number, "the file is truncated: %s",
                              parser->problem);
    return sdb_input_fail(self->input, line, "not valid YAML: %s%s%.*s", parser->problem,
                          shown ? ", at: " : "", shown, words);
}

static scn_status parse(reader *self) {
    scn_error *error = &self->input->txn->error;
    const char *text = sdb_buffer_text(&self->rewritten);
    yaml_parser_t parser;
    yaml_event_t event;
    if (self->rewritten.failed || !yaml_parser_initialize(&parser)) return sdb_no_memory(error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, self->rewritten.size);
    sdb_json_tree_clear(&self->tree);
    scn_status status = SCN_OK;
    while (status == SCN_OK && yaml_parser_parse(&parser, &event)) {
        status = take_event(&self->tree, &event, error);
        yaml_event_delete(&event);
    }
    if (status == SCN_DONE) {
        status = SCN_OK;
    } else if (status == SCN_OK) {
        status = explain(self, &parser);
    } else {
        status = sdb_input_locate_line(self->input, self->document.line, status);
    }
    yaml_parser_delete(&parser);
    return status;
}

/* With `whole`, a cut in data that is not needed is noticed too. */
static scn_status finish_document(reader *self, bool whole) {
    sdb_unity_document *document = &self->document;
    const char *text = sdb_buffer_text(&self->body), *end = text + self->body.size;
    if (self->body.failed) return sdb_no_memory(&self->input->txn->error);
    if (!whole && !self->wants_all_fields) end = needed_end(document, text, end);
    self->rewritten.size = 0;
    while (text < end) text = rewrite_entry(&self->rewritten, text, end);
    SDB_TRY(parse(self));
    self->body.size = 0;
    const sdb_json *root = sdb_json_tree_root(&self->tree);
    if (!sdb_json_is(root, SDB_JSON_OBJECT) || !root->size)
        return sdb_input_fail(self->input, document->line, "the object has no class and fields%s",
                              document->is_last ? ": the file is truncated" : "");
    document->fields = root + 1;
    return sdb_input_locate_line(self->input, document->line, self->visit(self->context, document));
}

/* ---- Splitting ---- */

static bool read_header_number(const char **text, const char *mark, int64_t *out_number) {
    *text += strspn(*text, " ");
    if (strncmp(*text, mark, strlen(mark)) != 0) return false;
    sdb_json digits = {SDB_JSON_NUMBER, .text = *text + strlen(mark)};
    digits.size = strspn(digits.text, "-0123456789");
    *text = digits.text + digits.size;
    return sdb_json_signed(&digits, out_number);
}

static scn_status begin_document(reader *self, const char *header) {
    sdb_unity_document *document = &self->document;
    if (document->line) SDB_TRY(finish_document(self, false));
    *document = (sdb_unity_document){.line = self->line_number};
    header += strlen("---");
    if (!read_header_number(&header, "!u!", &document->class_id) ||
        !read_header_number(&header, "&", &document->file_id))
        return sdb_input_fail(self->input, self->line_number,
                              "expected a header such as \"--- !u!1 &123\": the file is truncated, "
                              "or is not from Unity");
    document->is_stripped = strstr(header, "stripped") != NULL;
    return SCN_OK;
}

static scn_status take_line(reader *self, const char *text, size_t size) {
    self->line_number++;
    if (size && *text != ' ') {
        SDB_TRY(sdb_input_check_conflict(self->input, self->line_number, text, size));
        if (sdb_starts_with(text, size, "---")) {
            char header[96] = "";
            memcpy(header, text, size < sizeof header ? size : sizeof header - 1);
            return begin_document(self, header);
        }
    }
    if (!self->document.line) return SCN_OK;
    sdb_buffer_append(&self->body, text, size);
    sdb_buffer_append_byte(&self->body, '\n');
    return SCN_OK;
}

/* `self->line` holds the start of a line that the piece before left unfinished. */
static scn_status take_piece(reader *self, const char *text, const char *end) {
    for (const char *newline; (newline = memchr(text, '\n', (size_t)(end - text)));
         text = newline + 1) {
        size_t size = (size_t)(newline - text);
        if (self->line.size) {
            sdb_buffer_append(&self->line, text, size);
            text = self->line.data;
            size = self->line.size;
            self->line.size = 0;
        }
        SDB_TRY(take_line(self, text, size));
    }
    sdb_buffer_append(&self->line, text, (size_t)(end - text));
    return self->line.failed ? sdb_no_memory(&self->input->txn->error) : SCN_OK;
}

static scn_status read_all(reader *self) {
    sdb_bytes piece;
    do {
        SDB_TRY(sdb_input_next(self->input, SDB_INPUT_PIECE, &piece));
        SDB_TRY(take_piece(self, piece.data, (const char *)piece.data + piece.size));
    } while (piece.size);
    self->ends_in_newline = !self->line.size;
    if (self->line.size) SDB_TRY(take_line(self, self->line.data, self->line.size));
    if (!self->document.line)
        return sdb_input_fail(
            self->input, self->line_number,
            "there is no Unity object: the file is truncated, or is not from Unity");
    self->document.is_last = true;
    return finish_document(self, !self->ends_in_newline);
}

scn_status sdb_unity_read(sdb_input *input, bool wants_all_fields, sdb_unity_visitor *visit,
                          void *context, bool *out_ends_in_newline) {
    reader self = {input, visit, context, wants_all_fields};
    scn_status status = read_all(&self);
    *out_ends_in_newline = self.ends_in_newline;
    sdb_buffer_free(&self.line);
    sdb_buffer_free(&self.body);
    sdb_buffer_free(&self.rewritten);
    sdb_json_tree_free(&self.tree);
    return status;
}
