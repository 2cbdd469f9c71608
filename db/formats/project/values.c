/* Between a datum and the scn_value that a field takes. */
#include "db/formats/project/forms.h"

#include "db/core/value.h"
#include "db/formats/project/objects.h"
#include "storage/support/number.h"

static scn_value text_value(const void *text, size_t size) {
    return (scn_value){SCN_KIND_STRING, .data = text, .size = size};
}

static scn_value entity_value(scn_id id) {
    return (scn_value){id ? SCN_KIND_ENTITY : SCN_KIND_NULL, (int64_t)id};
}

static scn_value number_value(const sdb_datum *datum) {
    if (datum->kind == SDB_DATUM_INTEGER) return (scn_value){SCN_KIND_INT, datum->integer};
    return (scn_value){SCN_KIND_FLOAT, .real = datum->real};
}

static scn_value number_as_text(sdb_valuer *self, const sdb_datum *datum) {
    if (datum->text) return text_value(datum->text, datum->size);
    scn_value number = number_value(datum);
    char *text =
        sdb_txn_alloc(sdb_project_txn(self->project), &self->arena, SDB_NUMBER_TEXT_SIZE, 1);
    return text ? text_value(text, scn_value_format(&number, text, SDB_NUMBER_TEXT_SIZE))
                : text_value("", 0);
}

static scn_value number_as(sdb_valuer *self, const sdb_form *form, const sdb_datum *datum) {
    if (form && form->kind == SDB_DATUM_TEXT) return number_as_text(self, datum);
    scn_value number = number_value(datum);
    if (!form && number.kind == SCN_KIND_FLOAT && !datum->is_wide)
        return (scn_value){SCN_KIND_FLOAT32, .real = (float)number.real};
    return number;
}

static scn_value items_value(sdb_valuer *self, const sdb_form *form, const sdb_datum *whole) {
    bool is_list = whole->kind == SDB_DATUM_LIST, is_vector = form && form->axes;
    size_t width = is_list || is_vector ? 1 : 2;
    scn_value *values = sdb_txn_alloc(sdb_project_txn(self->project), &self->arena,
                                      width * whole->size, sizeof *values);
    if (!values) return (scn_value){SCN_KIND_NULL};
    sdb_form *member = form ? form->first : NULL;
    for (size_t at = 0; at < whole->size; at++) {
        const sdb_datum *item = &whole->items[at];
        const sdb_form *inner = form ? form->element : NULL;
        if (form && whole->kind == SDB_DATUM_RECORD) {
            inner = member = sdb_form_member(self->project, form, member, item->name);
            member = member ? member->next : NULL;
        }
        scn_slice name = sdb_pool_slice(&self->project->pool, item->name);
        if (is_vector) {
            values[(*(const char *)name.data - 'x') & 3] = number_value(item); /* w comes last */
        } else {
            if (!is_list) values[2 * at] = text_value(name.data, name.count);
            values[width * at + width - 1] = sdb_datum_value(self, inner, item);
        }
    }
    return (scn_value){width == 1 ? SCN_KIND_LIST : SCN_KIND_MAP, .data = values,
                       .size = whole->size};
}

scn_value sdb_datum_value(sdb_valuer *valuer, const sdb_form *form, const sdb_datum *datum) {
    if (form && form->kind == SDB_DATUM_ANY) form = NULL;
    switch (datum->kind) {
    case SDB_DATUM_BOOL: return (scn_value){SCN_KIND_BOOL, datum->integer};
    case SDB_DATUM_INTEGER:
    case SDB_DATUM_REAL: return number_as(valuer, form, datum);
    case SDB_DATUM_TEXT: return text_value(datum->text, datum->size);
    case SDB_DATUM_BYTES:
        return (scn_value){SCN_KIND_BYTES, .data = datum->text, .size = datum->size};
    case SDB_DATUM_LIST:
    case SDB_DATUM_RECORD:
    case SDB_DATUM_MAP: return items_value(valuer, form, datum);
    case SDB_DATUM_PART: return entity_value(sdb_part_entity(valuer->project, datum->part));
    case SDB_DATUM_SLOT:
        return entity_value(sdb_slot_entity(valuer->asset, valuer->base + datum->integer));
    default: return (scn_value){SCN_KIND_NULL};
    }
}

/* ---- From the database ---- */

static sdb_datum items_datum(sdb_project *project, const sdb_datatype *type,
                             const scn_value *whole) {
    sdb_data_pool *pool = &project->pool;
    const scn_value *values = whole->data;
    bool is_keyed = sdb_value_is_keyed(whole), is_vector = type && sdb_is_vector(type->kind);
    bool is_struct = type && type->kind == SCN_STRUCT;
    size_t start = pool->stack.count;
    for (size_t at = 0; at < whole->size; at++) {
        char key[SDB_NUMBER_TEXT_SIZE] = {"xyzw"[at % 4]};
        scn_value name = is_keyed ? values[2 * at] : text_value(key, 1);
        if (name.kind != SCN_KIND_STRING)
            name = text_value(key, scn_value_format(&name, key, sizeof key));
        const sdb_datatype *inner = is_struct ? type->fields[at].datatype
                                    : type    ? type->element
                                              : NULL;
        sdb_datum item = sdb_value_datum(project, inner, &values[is_keyed ? 2 * at + 1 : at]);
        sdb_pool_push(pool, sdb_pool_name(pool, name.data, name.size), item);
    }
    if (is_struct || is_vector) return sdb_pool_close(pool, SDB_DATUM_RECORD, start);
    return sdb_pool_close(pool, is_keyed ? SDB_DATUM_MAP : SDB_DATUM_LIST, start);
}

sdb_datum sdb_value_datum(sdb_project *project, const sdb_datatype *type, const scn_value *value) {
    char digits[SDB_NUMBER_TEXT_SIZE];
    sdb_datum datum = sdb_datum_real(value->real);
    if (type && type->kind == SCN_OPTIONAL) type = type->element;
    switch (value->kind) {
    case SCN_KIND_NULL: return (sdb_datum){SDB_DATUM_NULL};
    case SCN_KIND_BOOL: return sdb_datum_bool(value->integer);
    case SCN_KIND_INT:
    case SCN_KIND_UINT: return sdb_datum_integer(value->integer);
    case SCN_KIND_FLOAT: datum.is_wide = true; return datum;
    case SCN_KIND_FLOAT32:
        /* The number that the file had, should the field now be an f64. */
        (void)sdb_parse_f64(digits, sdb_format_f32((float)value->real, digits), &datum.real);
        return datum;
    case SCN_KIND_STRING:
    case SCN_KIND_BYTES:
        datum = sdb_datum_text(&project->pool, value->data, value->size);
        if (value->kind == SCN_KIND_BYTES) datum.kind = SDB_DATUM_BYTES;
        return datum;
    case SCN_KIND_ENTITY:
        datum = (sdb_datum){SDB_DATUM_PART};
        datum.part = sdb_pool_alloc(&project->pool, 1, sizeof *datum.part);
        if (datum.part) datum.part->entity = (scn_id)value->integer;
        return datum;
    default: return items_datum(project, type && type->kind != SCN_ANY ? type : NULL, value);
    }
}
