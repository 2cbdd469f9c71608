#include "db/formats/input/json_tree.h"

#include "storage/support/number.h"
#include "storage/support/text.h"

static bool has_digits(const sdb_json *item) {
    return sdb_json_is(item, SDB_JSON_NUMBER) || sdb_json_is(item, SDB_JSON_STRING);
}

bool sdb_json_real(const sdb_json *item, double *out_number) {
    return has_digits(item) && sdb_parse_f64(item->text, item->size, out_number);
}

/* Some writers give whole numbers as 3.0 or 3e2. */
static bool read_whole_real(const char *text, size_t size, uint64_t *out_number) {
    double real = 0;
    if (!sdb_parse_f64(text, size, &real) || !(real >= 0 && real < 0x1p53)) return false;
    *out_number = (uint64_t)real;
    return (double)*out_number == real;
}

static bool read_magnitude(const char *text, size_t size, uint64_t *out_number) {
    uint64_t number = 0;
    for (size_t at = 0; at < size; at++) {
        unsigned digit = (unsigned)(text[at] - '0');
        if (digit > 9) return at && read_whole_real(text, size, out_number);
        if (number > (UINT64_MAX - digit) / 10) return false;
        number = number * 10 + digit;
    }
    *out_number = number;
    return size > 0;
}

bool sdb_json_unsigned(const sdb_json *item, uint64_t *out_number) {
    return has_digits(item) && read_magnitude(item->text, item->size, out_number);
}

bool sdb_json_signed(const sdb_json *item, int64_t *out_number) {
    if (!has_digits(item)) return false;
    bool negative = item->text[0] == '-';
    uint64_t magnitude = 0;
    if (!read_magnitude(item->text + negative, item->size - negative, &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *out_number = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

void sdb_json_append_json(const sdb_json *item, sdb_buffer *out) {
    if (item->kind == SDB_JSON_STRING) {
        sdb_text_quote(out, item->text, item->size);
    } else if (item->kind < SDB_JSON_ARRAY) {
        sdb_buffer_append(out, item->text, item->size);
    } else {
        bool is_object = item->kind == SDB_JSON_OBJECT;
        sdb_buffer_append_byte(out, is_object ? '{' : '[');
        SDB_EACH_MEMBER(member, item) {
            if (member > item + 1) sdb_buffer_append_byte(out, ',');
            if (is_object) {
                sdb_text_quote(out, member->key, member->key_size);
                sdb_buffer_append_byte(out, ':');
            }
            sdb_json_append_json(member, out);
        }
        sdb_buffer_append_byte(out, is_object ? '}' : ']');
    }
}

static sdb_json *innermost(const sdb_json_tree *tree) {
    return &tree->values.items[tree->open[tree->depth - 1]];
}

scn_status sdb_json_tree_key(sdb_json_tree *tree, const void *key, size_t size, scn_error *error) {
    tree->key = sdb_arena_copy(&tree->texts, key, size);
    tree->key_size = size;
    return tree->key ? SCN_OK : sdb_no_memory(error);
}

scn_status sdb_json_tree_add(sdb_json_tree *tree, sdb_json_kind kind, const void *text, size_t size,
                             scn_error *error) {
    bool is_container = kind >= SDB_JSON_ARRAY;
    if (is_container && tree->depth == SDB_MAX_JSON_DEPTH)
        return sdb_fail(error, SCN_LIMIT, "a value is nested more than %d deep",
                        SDB_MAX_JSON_DEPTH);
    const char *copy = is_container ? "" : sdb_arena_copy(&tree->texts, text, size);
    sdb_json *item = copy ? sdb_array_extend(&tree->values, 1) : NULL;
    if (!item) return sdb_no_memory(error);
    *item = (sdb_json){kind, 1, tree->key ? tree->key : "", tree->key_size, copy, size};
    tree->key = NULL;
    tree->key_size = 0;
    if (tree->depth) innermost(tree)->size++;
    if (is_container) tree->open[tree->depth++] = tree->values.count - 1;
    return SCN_OK;
}

void sdb_json_tree_close(sdb_json_tree *tree) {
    innermost(tree)->span = tree->values.count - tree->open[tree->depth - 1];
    tree->depth--;
}

bool sdb_json_tree_wants_key(const sdb_json_tree *tree) {
    return tree->depth && !tree->key && innermost(tree)->kind == SDB_JSON_OBJECT;
}

void sdb_json_tree_clear(sdb_json_tree *tree) {
    sdb_arena_reset(&tree->texts);
    tree->values.count = tree->key_size = tree->depth = 0;
    tree->key = NULL;
}

void sdb_json_tree_free(sdb_json_tree *tree) {
    sdb_array_free(&tree->values);
    sdb_arena_free(&tree->texts);
}
