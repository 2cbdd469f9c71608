#include "db/formats/input/json.h"

#include "db/formats/input/json_fault.h"
#include "db/formats/unicode.h"

#include <setjmp.h>
#include <yajl/yajl_parse.h>

/* yajl holds a parser, a lexer, a stack and two buffers of two blocks each. */
enum { MAX_BLOCKS = 16 };

/* NaN becomes a string of this one byte, which is not UTF-8. Unlike null, that is no longer than
 * NaN, so the offsets of later faults stay right. */
#define NON_FINITE_MARK '\xFF'

typedef struct reader {
    sdb_json_visitor visitor;
    sdb_json_tree *tree;
    scn_error *error;
    scn_status status;
    size_t depth;    /* containers entered */
    size_t skipping; /* containers open in a value that is being skipped */
    bool advanced;   /* a token ended in the last piece */
    sdb_buffer
        rewritten; /* the last piece with escapes, then `held` bytes that wait for the next */
    size_t held;
    bool replaces_non_finite, is_in_string;
    sdb_json_fault fault;
    yajl_handle parser;
    void *blocks[MAX_BLOCKS];
    jmp_buf out_of_memory;
} reader;

/* yajl never checks an allocation, so a failed one leaves it by a jump, and its blocks are freed
 * from this list. */
static void *reallocate(void *context, void *block, size_t size) {
    reader *self = context;
    size_t slot = 0;
    while (slot < MAX_BLOCKS && self->blocks[slot] != block) slot++;
    void *moved = slot < MAX_BLOCKS ? sdb_realloc(block, size) : NULL;
    if (!moved) longjmp(self->out_of_memory, 1); /* NOLINT(cert-err52-cpp): see above */
    return self->blocks[slot] = moved;
}

static void *allocate(void *context, size_t size) { return reallocate(context, NULL, size); }

static void release(void *context, void *block) {
    reader *self = context;
    for (size_t slot = 0; slot < MAX_BLOCKS; slot++) {
        if (self->blocks[slot] == block) self->blocks[slot] = NULL;
    }
    sdb_free(block);
}

static int deliver_if_complete(reader *self) {
    if (self->status == SCN_OK && !self->tree->depth && self->visitor.take) {
        self->status = self->visitor.take(self->visitor.context, sdb_json_tree_root(self->tree));
        sdb_json_tree_clear(self->tree);
    }
    return self->status == SCN_OK;
}

static int on_value(reader *self, sdb_json_kind kind, const void *text, size_t size) {
    bool is_container = kind >= SDB_JSON_ARRAY;
    self->advanced = true;
    if (self->skipping) {
        self->skipping += is_container;
        return 1;
    }
    if (!self->tree->depth && self->visitor.choose) {
        const char *key = self->tree->key ? self->tree->key : "";
        sdb_json_choice choice =
            self->visitor.choose(self->visitor.context, self->depth, key, kind);
        if (choice != SDB_JSON_TAKE) {
            if (is_container && choice == SDB_JSON_ENTER) self->depth++;
            if (is_container && choice == SDB_JSON_SKIP) self->skipping++;
            sdb_json_tree_clear(self->tree);
            return 1;
        }
    }
    self->status = sdb_json_tree_add(self->tree, kind, text, size, self->error);
    return deliver_if_complete(self);
}

static int on_end(void *context) {
    reader *self = context;
    if (self->tree->depth) {
        sdb_json_tree_close(self->tree);
        return deliver_if_complete(self);
    }
    if (self->skipping) {
        self->skipping--;
    } else {
        self->depth--;
    }
    return 1;
}

static int on_key(void *context, const unsigned char *key, size_t size) {
    reader *self = context;
    if (!self->skipping) self->status = sdb_json_tree_key(self->tree, key, size, self->error);
    return self->status == SCN_OK;
}

static int on_null(void *context) { return on_value(context, SDB_JSON_NULL, "null", 4); }
static int on_object(void *context) { return on_value(context, SDB_JSON_OBJECT, NULL, 0); }
static int on_array(void *context) { return on_value(context, SDB_JSON_ARRAY, NULL, 0); }

static int on_bool(void *context, int value) {
    return on_value(context, SDB_JSON_BOOL, value ? "true" : "false", value ? 4 : 5);
}

/* As text, because yajl's own doubles follow the locale. */
static int on_number(void *context, const char *text, size_t size) {
    return on_value(context, SDB_JSON_NUMBER, text, size);
}

static int on_string(void *context, const unsigned char *text, size_t size) {
    const reader *self = context;
    if (self->replaces_non_finite && size == 1 && (char)*text == NON_FINITE_MARK)
        return on_null(context);
    return on_value(context, SDB_JSON_STRING, text, size);
}

static void start(reader *self) {
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_bool,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    yajl_alloc_funcs memory = {allocate, reallocate, release, self};
    self->parser = yajl_alloc(&callbacks, &memory, self);
    /* Its check lets overlong forms through, so callers check the text that they keep. */
    yajl_config(self->parser, yajl_dont_validate_strings, 1);
    yajl_config(self->parser, yajl_allow_multiple_values,
                self->visitor.take && !self->visitor.choose);
}

static scn_status explain(reader *self) {
    char *message = (char *)yajl_get_error(self->parser, 0, NULL, 0);
    const char *colon = strchr(message, ':');
    const char *cause = colon ? colon + 2 : message;
    size_t size = strlen(cause);
    while (size && (cause[size - 1] == '\n' || cause[size - 1] == '.')) size--;
    sdb_error_set(self->error, SCN_BAD_INPUT, "not valid JSON: %.*s", (int)size, cause);
    yajl_free_error(self->parser, (unsigned char *)message);
    return SCN_BAD_INPUT;
}

/* An empty piece ends the text. */
static scn_status feed(reader *self, sdb_bytes piece) {
    if (setjmp(self->out_of_memory)) { /* NOLINT(cert-err52-cpp): see reallocate */
        return sdb_no_memory(self->error);
    }
    if (!self->parser) start(self);
    yajl_status result = piece.size ? yajl_parse(self->parser, piece.data, piece.size)
                                    : yajl_complete_parse(self->parser);
    if (result != yajl_status_error) return self->status;
    if (piece.size) return explain(self);
    return sdb_fail(self->error, SCN_BAD_INPUT, "the JSON ends early: the file is truncated");
}

static void finish(reader *self) {
    for (size_t slot = 0; slot < MAX_BLOCKS; slot++) sdb_free(self->blocks[slot]);
    sdb_buffer_free(&self->rewritten);
}

/* yajl makes a wrong character of half a surrogate pair, so that becomes U+FFFD first. Returns how
 * much is settled: the rest starts an escape that may go on in the next piece. */
static size_t replace_lone_surrogates(char *text, size_t size, bool is_last) {
    static const char replacement[6] = {'\\', 'u', 'F', 'F', 'F', 'D'};
    size_t at = 0;
    for (char *escape; at < size && (escape = memchr(text + at, '\\', size - at));) {
        at = (size_t)(escape - text);
        if (!is_last && size - at < 2 * sizeof replacement) return at;
        uint32_t code = 0;
        size_t length = sdb_unicode_escape_read(escape, text + size, &code);
        if (code >= 0xD800 && code <= 0xDFFF) memcpy(escape, replacement, sizeof replacement);
        at += length ? length : 2;
    }
    return size;
}

/* Returns how much is settled, as above. No escape in the text is cut. */
static size_t replace_non_finite(reader *self, char *text, size_t size, bool is_last) {
    for (size_t at = 0; at < size; at++) {
        if (text[at] == '"') self->is_in_string = !self->is_in_string;
        if (self->is_in_string) {
            if (text[at] == '\\') at++;
        } else if (text[at] == 'N' || text[at] == 'I' || text[at] == '-') {
            if (!is_last && size - at < strlen("-Infinity")) return at;
            size_t length = sdb_json_non_finite_size(text + at, size - at);
            if (!length) continue;
            memset(text + at, ' ', length);
            text[at] = text[at + 2] = '"';
            text[at + 1] = NON_FINITE_MARK;
            at += length - 1;
        }
    }
    return size;
}

/* Empty only at the end. */
static scn_status next_piece(reader *self, sdb_input *input, size_t wanted, sdb_bytes *out_piece) {
    sdb_buffer *rewritten = &self->rewritten;
    for (sdb_bytes read;;) {
        SDB_TRY(sdb_input_next(input, wanted, &read));
        *out_piece = read;
        bool has_escape = read.size && memchr(read.data, '\\', read.size);
        if (!self->held && !has_escape && !self->replaces_non_finite) return SCN_OK;
        if (self->held)
            memmove(rewritten->data, (char *)rewritten->data + rewritten->size - self->held,
                    self->held);
        rewritten->size = self->held;
        sdb_buffer_append(rewritten, read.data, read.size);
        if (rewritten->failed) return sdb_no_memory(self->error);
        size_t settled = replace_lone_surrogates(rewritten->data, rewritten->size, !read.size);
        if (self->replaces_non_finite)
            settled = replace_non_finite(self, rewritten->data, settled, !read.size);
        *out_piece = (sdb_bytes){rewritten->data, settled};
        self->held = rewritten->size - out_piece->size;
        if (settled || !read.size) return SCN_OK;
    }
}

static scn_status feed_all(reader *self, sdb_input *input) {
    uint64_t offset = 0;
    size_t wanted = SDB_INPUT_PIECE;
    sdb_bytes piece;
    do {
        SDB_TRY(next_piece(self, input, wanted, &piece));
        self->advanced = false;
        scn_status status = feed(self, piece);
        if (status == SCN_NO_MEMORY) return status;
        if (status != SCN_OK) {
            offset += piece.size ? yajl_get_bytes_consumed(self->parser) : 0;
            self->fault.offset = offset ? offset - 1 : 0;
            bool is_syntax = piece.size && self->status == SCN_OK;
            if (is_syntax) SDB_TRY(sdb_json_explain(input, &self->fault));
            return sdb_input_locate(input, self->fault.offset, status);
        }
        offset += piece.size;
        /* yajl scans an unfinished token again for each piece. Doubling keeps that linear for the
         * very long strings of embedded buffers. */
        wanted = self->advanced ? SDB_INPUT_PIECE : 2 * wanted;
    } while (piece.size);
    return SCN_OK;
}

static scn_status read_once(sdb_input *input, sdb_json_visitor visitor, bool replaces_non_finite,
                            sdb_json_fault *out_fault) {
    sdb_json_tree tree = {0};
    reader self = {.visitor = visitor,
                   .tree = &tree,
                   .error = &input->txn->error,
                   .replaces_non_finite = replaces_non_finite};
    sdb_input_rewind(input);
    scn_status status = feed_all(&self, input);
    *out_fault = self.fault;
    finish(&self);
    sdb_json_tree_free(&tree);
    return status;
}

scn_status sdb_json_read(sdb_input *input, sdb_json_visitor visitor) {
    sdb_json_fault fault;
    sdb_input_place place;
    scn_status status = read_once(input, visitor, false, &fault);
    if (status != SCN_BAD_INPUT || !fault.is_non_finite || !visitor.restart) return status;
    SDB_TRY(sdb_input_find_place(input, fault.offset, &place));
    visitor.restart(visitor.context, place.line);
    return read_once(input, visitor, true, &fault);
}

scn_status sdb_json_parse(sdb_bytes text, sdb_json_tree *tree, scn_error *error) {
    reader self = {.tree = tree, .error = error};
    scn_status status = feed(&self, text);
    if (status == SCN_OK) status = feed(&self, (sdb_bytes){0});
    finish(&self);
    return status;
}
