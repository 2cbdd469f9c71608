#include "query/sql/columns.h"

#include "storage/support/text.h"

enum { MOST_COLUMNS = 2000 }; /* SQLite's default limit, which other tools have too */

typedef struct planner {
    sdb_columns *columns;
    bool matrices_as_json; /* there are too many for a column per element */
    sdb_map taken;         /* hashes of the names of columns, in lower case */
    sdb_ids claims;        /* those that the struct in hand has added */
    sdb_buffer name;
    bool failed;
} planner;

const char *sdb_leaf_column_name(const sdb_leaf *leaf, size_t nth, sdb_buffer *out) {
    out->size = 0;
    sdb_buffer_append_text(out, leaf->name);
    if (leaf->floats) sdb_field_column_suffix(leaf->field, nth, out);
    return sdb_buffer_text(out);
}

scn_type sdb_leaf_type(const sdb_leaf *leaf) {
    const sdb_datatype *type = leaf->field->datatype;
    while (type->kind == SCN_OPTIONAL) type = type->element;
    return type->kind;
}

bool sdb_leaf_is_json(const sdb_leaf *leaf) {
    scn_type type = sdb_leaf_type(leaf);
    if (sdb_is_vector(type)) return !leaf->floats;
    return !sdb_is_simple(type) && type != SCN_ENUM && type != SCN_CHARS;
}

static sdb_leaf leaf_of(const planner *self, const char *name, const sdb_field *outer,
                        const sdb_field *field, size_t offset) {
    scn_type type = field->datatype->kind;
    bool spreads = sdb_is_vector(type) && !(type == SCN_MAT4 && self->matrices_as_json);
    return (sdb_leaf){name, outer, field, offset, spreads ? sdb_type_floats(type) : 0};
}

static sdb_leaf whole_field(const planner *self, const sdb_field *field) {
    return leaf_of(self, field->name, field, field, 0);
}

/* Takes the names of the leaf's columns. False if one is taken already. */
static bool claim(planner *self, const sdb_leaf *leaf) {
    for (size_t nth = 0; nth < sdb_leaf_width(leaf); nth++) {
        sdb_leaf_column_name(leaf, nth, &self->name);
        char *text = self->name.data;
        for (size_t at = 0; at < self->name.size; at++) text[at] = (char)sdb_fold(text[at]);
        uint64_t hash = sdb_hash(text, self->name.size) | 1;
        if (sdb_map_find(&self->taken, hash)) return false;
        self->failed |= !sdb_map_put(&self->taken, hash, 0);
        sdb_ids_push(&self->claims, hash);
    }
    return true;
}

static bool is_plain_struct(const sdb_field *field) {
    return field->datatype->kind == SCN_STRUCT && field->datatype->size;
}

/* Adds the leaves of a plain struct. False as soon as one does not fit. */
static bool add_fields(planner *self, const sdb_leaf *whole) {
    sdb_columns *columns = self->columns;
    const sdb_datatype *type = whole->field->datatype;
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        self->name.size = 0;
        sdb_buffer_printf(&self->name, "%s_%s", whole->name, field->name);
        const char *name = sdb_arena_copy_text(&columns->names, sdb_buffer_text(&self->name));
        self->failed |= !name;
        if (self->failed) return false;
        sdb_leaf leaf = leaf_of(self, name, whole->outer, field, whole->offset + field->offset);
        if (is_plain_struct(field)) {
            if (!add_fields(self, &leaf)) return false;
            continue;
        }
        columns->width += sdb_leaf_width(&leaf);
        if (columns->width > MOST_COLUMNS || !claim(self, &leaf)) return false;
        sdb_array_push(&columns->leaves, leaf);
    }
    return true;
}

/* Replaces the struct's one column by those of its fields, or changes nothing. */
static bool flatten(planner *self, const sdb_leaf *whole) {
    sdb_columns *columns = self->columns;
    size_t count = columns->leaves.count, width = columns->width--;
    self->claims.count = 0;
    if (add_fields(self, whole)) return true;
    for (size_t at = 0; at < self->claims.count; at++)
        sdb_map_remove(&self->taken, self->claims.items[at]);
    columns->leaves.count = count;
    columns->width = width;
    return false;
}

static size_t width_without_flattening(const planner *self, const sdb_type *type) {
    size_t width = 1;
    for (size_t at = 0; at < type->field_count; at++) {
        sdb_leaf leaf = whole_field(self, &type->fields[at]);
        width += sdb_leaf_width(&leaf);
    }
    return width;
}

/* The component's own fields come first. The schema has made sure that their names differ. */
static void claim_own_names(planner *self, const sdb_type *type) {
    claim(self, &(sdb_leaf){"_entity"});
    for (size_t at = 0; at < type->field_count; at++) {
        sdb_leaf leaf = whole_field(self, &type->fields[at]);
        claim(self, &leaf);
    }
}

bool sdb_columns_plan(const sdb_type *type, sdb_columns *out) {
    planner self = {out};
    self.matrices_as_json = width_without_flattening(&self, type) > MOST_COLUMNS;
    *out = (sdb_columns){.width = width_without_flattening(&self, type)};
    for (size_t at = 0; at < type->field_count; at++) {
        sdb_leaf leaf = whole_field(&self, &type->fields[at]);
        if (is_plain_struct(leaf.field) && !self.taken.count) claim_own_names(&self, type);
        if (!is_plain_struct(leaf.field) || !flatten(&self, &leaf))
            sdb_array_push(&out->leaves, leaf);
    }
    bool failed = self.failed || self.claims.failed || self.name.failed || out->leaves.failed;
    sdb_map_free(&self.taken);
    sdb_ids_free(&self.claims);
    sdb_buffer_free(&self.name);
    return !failed;
}

void sdb_columns_free(sdb_columns *columns) {
    sdb_array_free(&columns->leaves);
    sdb_arena_free(&columns->names);
}
