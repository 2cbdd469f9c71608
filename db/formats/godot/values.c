#include "db/formats/godot/values.h"

#include "db/formats/project/objects.h"
#include "db/formats/unicode.h"
#include "storage/support/number.h"

#include <math.h>

/* ---- Tokens ---- */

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

/* A string without its quotes, or any other token. */
static scn_slice inside_of(sdb_godot_token token) {
    if (token.kind != SDB_GODOT_STRING) return (scn_slice){token.text, token.size};
    size_t start = 1 + (*token.text != '"');
    return (scn_slice){token.text + start, token.size - start - 1};
}

void sdb_godot_append_text(sdb_buffer *out, sdb_godot_token token) {
    scn_slice inside = inside_of(token);
    const char *text = inside.data, *end = text + inside.count;
    while (text < end) {
        const char *escape =
            token.kind == SDB_GODOT_STRING ? memchr(text, '\\', (size_t)(end - text)) : NULL;
        sdb_buffer_append(out, text, (size_t)((escape ? escape : end) - text));
        text = escape ? escape + append_escape(out, escape, end) : end;
    }
}

scn_slice sdb_godot_text(sdb_godot_values *values, sdb_godot_token token) {
    scn_slice inside = inside_of(token);
    if (values->lacks_escapes || !memchr(inside.data, '\\', inside.count)) return inside;
    sdb_buffer *decoded = &values->scratch;
    decoded->size = 0;
    sdb_godot_append_text(decoded, token);
    sdb_txn_check_memory(sdb_project_txn(values->project), decoded->failed);
    return decoded->failed ? sdb_slice_of("") : (scn_slice){decoded->data, decoded->size};
}

bool sdb_godot_read_real(sdb_godot_token token, double *out_real) {
    if (token.kind != SDB_GODOT_NUMBER) return false;
    char letter = token.text[*token.text == '-' || *token.text == '+'];
    if (letter != 'i' && letter != 'n') return sdb_parse_f64(token.text, token.size, out_real);
    bool is_negative = *token.text == '-' || sdb_starts_with(token.text, token.size, "inf_neg");
    *out_real = letter == 'n' ? NAN : is_negative ? -INFINITY : INFINITY;
    return true;
}

static sdb_godot_token take(const char **next) {
    sdb_godot_token token = sdb_godot_lex(*next);
    *next = sdb_godot_token_end(token);
    return token;
}

/* Moves past the bracket that closes the one that was just taken. */
static void skip_rest(const char **next) {
    for (size_t depth = 1; depth;) {
        sdb_godot_token token = take(next);
        if (token.kind == SDB_GODOT_END) return;
        depth += token.kind == SDB_GODOT_OPEN;
        depth -= token.kind == SDB_GODOT_CLOSE;
    }
}

static sdb_datum text_datum(sdb_godot_values *self, sdb_godot_token token) {
    scn_slice text = sdb_godot_text(self, token);
    sdb_datum datum = sdb_datum_text(&self->project->pool, text.data, text.count);
    datum.holds_path = *token.text == '^' || *token.text == '@';
    return datum;
}

static uint32_t name_of(sdb_godot_values *self, sdb_godot_token token) {
    scn_slice text = sdb_godot_text(self, token);
    return sdb_pool_name(&self->project->pool, text.data, text.count);
}

/* ---- Lists and maps ---- */

static sdb_datum read_any(sdb_godot_values *self, sdb_godot_token token, const char **next,
                          int depth);

/* The next token that starts an item. False after the closing bracket. */
static bool next_item(const char **next, sdb_godot_token *out_token) {
    do *out_token = take(next);
    while (out_token->kind == SDB_GODOT_SEPARATOR);
    return out_token->kind != SDB_GODOT_CLOSE && out_token->kind != SDB_GODOT_END;
}

/* Returns how many items the pool's stack had before. */
static size_t push_items(sdb_godot_values *self, const char **next, int depth) {
    size_t start = self->project->pool.stack.count;
    for (sdb_godot_token token; next_item(next, &token);)
        sdb_pool_push(&self->project->pool, 0, read_any(self, token, next, depth + 1));
    return start;
}

/* A key that is no string is spelled as in the file. */
static sdb_datum read_map(sdb_godot_values *self, const char **next, int depth) {
    sdb_data_pool *pool = &self->project->pool;
    size_t start = pool->stack.count;
    for (sdb_godot_token key, value; next_item(next, &key);) {
        if (key.kind != SDB_GODOT_STRING) {
            (void)read_any(self, key, next, depth + 1);
            key.size = (uint32_t)(*next - key.text);
        }
        uint32_t name = name_of(self, key);
        if (!next_item(next, &value)) break;
        sdb_pool_push(pool, name, read_any(self, value, next, depth + 1));
    }
    return sdb_pool_close(pool, SDB_DATUM_MAP, start);
}

/* ---- Constructors ---- */

typedef struct constructor {
    const char *names;   /* each between spaces */
    const char *letters; /* of the members of a record */
    enum { ONE, BOX, MANY } shape;
    sdb_datum_kind element;
} constructor;

static const constructor constructors[] = {
    {" Vector2 Vector2i ", "xy"},
    {" Vector3 Vector3i ", "xyz"},
    {" Color ", "rgba"},
    {" Vector4 Vector4i Quaternion Quat ", "xyzw"},
    {" Plane ", "xyzd"},
    {" Rect2 Rect2i ", "xy", BOX},
    {" AABB ", "xyz", BOX},
    {" PackedVector2Array PoolVector2Array ", "xy", MANY},
    {" PackedVector3Array PoolVector3Array ", "xyz", MANY},
    {" PackedVector4Array ", "xyzw", MANY},
    {" PackedColorArray PoolColorArray ", "rgba", MANY},
    {" PackedInt32Array PackedInt64Array PoolIntArray ", "", MANY, SDB_DATUM_INTEGER},
    {" PackedStringArray PoolStringArray ", "", MANY, SDB_DATUM_TEXT},
    {" PackedFloat32Array PackedFloat64Array PoolRealArray Transform3D Transform Transform2D Basis"
     " Projection ",
     "", MANY, SDB_DATUM_REAL},
};

static const constructor *find_constructor(sdb_godot_token word) {
    char spaced[32] = " ";
    if (word.size + 3 > sizeof spaced) return NULL;
    memcpy(spaced + 1, word.text, word.size);
    spaced[word.size + 1] = ' ';
    for (size_t at = 0; at < SDB_COUNT(constructors); at++) {
        if (strstr(constructors[at].names, spaced)) return &constructors[at];
    }
    return NULL;
}

/* Makes records of the numbers that were pushed, if they divide so. Returns how many, or 0. */
static size_t group(sdb_data_pool *pool, size_t start, const char *letters) {
    size_t size = strlen(letters), count = pool->stack.count - start;
    sdb_datum *members =
        size && count % size == 0 ? sdb_pool_alloc(pool, count, sizeof *members) : NULL;
    if (!members || pool->stack.failed) return 0;
    for (size_t at = 0; at < count; at++) {
        members[at] = pool->stack.items[start + at];
        members[at].name =
            at < size ? sdb_pool_name(pool, letters + at, 1) : members[at - size].name;
    }
    pool->stack.count = start;
    for (size_t at = 0; at < count; at += size)
        sdb_pool_push(pool, 0,
                      (sdb_datum){SDB_DATUM_RECORD, .size = (uint32_t)size, .items = members + at});
    return count / size;
}

static sdb_datum construct(sdb_data_pool *pool, const constructor *known, size_t start) {
    size_t records = group(pool, start, known->letters);
    if (known->shape == ONE && records == 1) return pool->stack.items[--pool->stack.count];
    if (known->shape == BOX && records == 2) {
        pool->stack.items[start].name = sdb_pool_word(pool, "position");
        pool->stack.items[start + 1].name = sdb_pool_word(pool, "size");
        return sdb_pool_close(pool, SDB_DATUM_RECORD, start);
    }
    sdb_datum list = sdb_pool_close(pool, SDB_DATUM_LIST, start);
    list.element_kind = (uint8_t)known->element;
    return list;
}

static void append_base64(sdb_buffer *out, sdb_godot_token token) {
    uint32_t bits = 0, count = 0;
    for (const char *at = token.text + 1; at < sdb_godot_token_end(token); at++) {
        int digit = *at >= 'a'   ? *at - 'a' + 26
                    : *at >= 'A' ? *at - 'A'
                    : *at >= '0' ? *at - '0' + 52
                                 : 62 + (*at == '/');
        if (*at == '=' || *at == '"') break;
        bits = bits << 6 | ((uint32_t)digit & 63);
        count += 6;
        if (count >= 8) sdb_buffer_append_byte(out, (uint8_t)(bits >> (count -= 8)));
    }
}

static sdb_datum read_bytes(sdb_godot_values *self, const char **next) {
    sdb_buffer *bytes = &self->scratch;
    bytes->size = 0;
    for (sdb_godot_token token; next_item(next, &token);) {
        if (token.kind == SDB_GODOT_OPEN) skip_rest(next);
        if (token.kind == SDB_GODOT_STRING) append_base64(bytes, token);
        if (token.kind == SDB_GODOT_NUMBER)
            sdb_buffer_append_byte(bytes,
                                   (uint8_t)sdb_datum_number(token.text, token.size).integer);
    }
    sdb_txn_check_memory(sdb_project_txn(self->project), bytes->failed);
    sdb_datum datum = sdb_datum_text(&self->project->pool, bytes->data, bytes->size);
    datum.kind = SDB_DATUM_BYTES;
    return datum;
}

sdb_godot_internal *sdb_godot_internal_of(sdb_godot_values *values, uint32_t id) {
    sdb_project *project = values->project;
    sdb_godot_internal *internal = sdb_map_find_pointer(&values->internals, (uint64_t)id + 1);
    if (internal) return internal;
    scn_slice name = sdb_pool_slice(&project->pool, id);
    char *key = sdb_pool_alloc(&project->pool, name.count + 2, 1);
    internal = key ? sdb_pool_alloc(&project->pool, 1, sizeof *internal) : NULL;
    if (!internal) return NULL;
    *key = SDB_RESOURCE_KEY_MARK;
    memcpy(key + 1, name.data, name.count);
    internal->part = (sdb_asset_part){values->file, key};
    sdb_project_put(project, &values->internals, (uint64_t)id + 1, internal);
    return internal;
}

static sdb_datum refer_to_internal(sdb_godot_values *self, uint32_t id) {
    sdb_godot_internal *internal = sdb_godot_internal_of(self, id);
    if (internal && !internal->use) {
        internal->use = self->use += 2;
        internal->user = self->user;
    }
    return (sdb_datum){SDB_DATUM_PART, .part = internal ? &internal->part : NULL};
}

/* Of a constructor that takes one token. False for any other. */
static bool read_reference(sdb_godot_values *self, sdb_godot_token word, sdb_godot_token argument,
                           sdb_datum *out) {
    sdb_project *project = self->project;
    if (sdb_godot_token_is(word, "NodePath")) {
        *out = text_datum(self, argument);
        out->holds_path = true;
    } else if (sdb_godot_token_is(word, "SubResource")) {
        *out = refer_to_internal(self, name_of(self, argument));
    } else if (sdb_godot_token_is(word, "ExtResource")) {
        const sdb_godot_external *external =
            sdb_map_find_pointer(&self->externals, (uint64_t)name_of(self, argument) + 1);
        if (!external) return false;
        *out = sdb_project_reference(project, external->asset, NULL);
    } else {
        return false;
    }
    return true;
}

static sdb_datum read_constructor(sdb_godot_values *self, sdb_godot_token word, const char **next,
                                  int depth) {
    sdb_data_pool *pool = &self->project->pool;
    sdb_datum datum = {SDB_DATUM_NULL};
    if (**next == '[') {
        ++*next;
        skip_rest(next);
    }
    if (*sdb_godot_lex(*next).text != '(') return text_datum(self, word);
    take(next);
    const constructor *known = find_constructor(word);
    if (known && depth < SDB_MAX_DATUM_DEPTH)
        return construct(pool, known, push_items(self, next, depth));
    if (sdb_godot_token_is(word, "PackedByteArray") || sdb_godot_token_is(word, "PoolByteArray"))
        return read_bytes(self, next);
    sdb_godot_token first = sdb_godot_lex(*next);
    bool is_typed = sdb_godot_token_is(word, "Array") || sdb_godot_token_is(word, "Dictionary");
    if (is_typed && first.kind == SDB_GODOT_OPEN) {
        datum = read_any(self, take(next), next, depth + 1);
    } else if (!read_reference(self, word, first, &datum)) {
        skip_rest(next);
        return sdb_datum_text(pool, word.text, (size_t)(*next - word.text));
    }
    skip_rest(next);
    return datum;
}

static sdb_datum read_any(sdb_godot_values *self, sdb_godot_token token, const char **next,
                          int depth) {
    sdb_data_pool *pool = &self->project->pool;
    if (token.kind == SDB_GODOT_NUMBER) {
        sdb_datum number = sdb_datum_number(token.text, token.size);
        if (number.kind) return number;
        if (sdb_godot_read_real(token, &number.real)) return sdb_datum_real(number.real);
    } else if (token.kind == SDB_GODOT_OPEN && depth >= SDB_MAX_DATUM_DEPTH) {
        skip_rest(next);
        return sdb_datum_text(pool, token.text, (size_t)(*next - token.text));
    } else if (token.kind == SDB_GODOT_OPEN) {
        return *token.text == '{'
                   ? read_map(self, next, depth)
                   : sdb_pool_close(pool, SDB_DATUM_LIST, push_items(self, next, depth));
    } else if (sdb_godot_token_is(token, "true") || sdb_godot_token_is(token, "false")) {
        return sdb_datum_bool(*token.text == 't');
    } else if (sdb_godot_token_is(token, "null") || sdb_godot_token_is(token, "nil")) {
        return (sdb_datum){SDB_DATUM_NULL};
    } else if (token.kind == SDB_GODOT_WORD) {
        return read_constructor(self, token, next, depth);
    }
    return text_datum(self, token);
}

sdb_datum sdb_godot_read_datum(sdb_godot_values *values, const char **next) {
    return read_any(values, take(next), next, 0);
}
