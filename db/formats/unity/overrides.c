/* Following a property's path, such as m_Materials.Array.data[1], to the value that it names. */
#include "db/formats/unity/expand.h"

#include "db/formats/unity/values.h"

enum { LONGEST_ARRAY = 1 << 22 };

static sdb_data_pool *pool_of(const sdb_unity_overrider *self) {
    return &self->unity->project->pool;
}

static bool note_owned(sdb_unity_overrider *self, const void *address) {
    return sdb_txn_check_memory(self->unity->builder->txn,
                                !address || !sdb_map_put(&self->owned, (uintptr_t)address, 1));
}

/* Makes the items the whole's own, to be changed. The map has how many there is room for. */
static bool own(sdb_unity_overrider *self, sdb_datum *whole, size_t size) {
    const uint64_t *room =
        whole->items ? sdb_map_find(&self->owned, (uintptr_t)whole->items) : NULL;
    size_t old = whole->size, wanted = room ? 2 * size : size;
    if (room && size <= *room) {
        if (size > old) memset(whole->items + old, 0, (size - old) * sizeof *whole);
    } else if (!sdb_datum_resize(pool_of(self), whole, wanted) ||
               !sdb_txn_check_memory(
                   self->unity->builder->txn,
                   wanted && !sdb_map_put(&self->owned, (uintptr_t)whole->items, wanted))) {
        return false;
    }
    whole->size = (uint32_t)size;
    if (!size) whole->items = NULL;
    return true;
}

/* False if it holds something of another kind. */
static bool make_kind(sdb_datum *datum, sdb_datum_kind kind) {
    if (datum->kind == SDB_DATUM_NULL || (datum->kind == SDB_DATUM_TEXT && !datum->size))
        *datum = (sdb_datum){(uint8_t)kind, .name = datum->name};
    return datum->kind == kind;
}

static sdb_datum *member_of(sdb_unity_overrider *self, sdb_datum *record, uint32_t name) {
    const sdb_datum *found = sdb_datum_member(record, name);
    size_t at = found ? (size_t)(found - record->items) : record->size;
    if (!own(self, record, record->size + !found) || !record->items) return NULL;
    record->items[at].name = name;
    return &record->items[at];
}

static bool skip(const char **path, const char *prefix) {
    bool has_prefix = !strncmp(*path, prefix, strlen(prefix));
    if (has_prefix) *path += strlen(prefix);
    return has_prefix;
}

/* An empty text is also how the file spells a reference to nothing. */
static void assign(sdb_unity_overrider *self, const sdb_unity_item *item, sdb_datum *place,
                   sdb_datum value) {
    uint32_t name = place->name;
    if (value.kind == SDB_DATUM_SLOT) {
        value.integer -= item->base;
    } else if (value.kind == SDB_DATUM_TEXT && !value.size && place->kind != SDB_DATUM_TEXT) {
        value = (sdb_datum){sdb_datum_refers(place) ? SDB_DATUM_PART : SDB_DATUM_NULL};
    } else if (value.kind == SDB_DATUM_TEXT) {
        value = sdb_unity_scalar(self->unity->project, item->object, name,
                                 (scn_slice){value.text, value.size});
    }
    *place = value;
    place->name = name;
}

static scn_status resize(sdb_unity_overrider *self, sdb_datum *list, const sdb_datum *text) {
    sdb_datum size =
        text->kind == SDB_DATUM_TEXT ? sdb_datum_number(text->text, text->size) : *text;
    if (size.kind != SDB_DATUM_INTEGER || size.integer < 0) return SCN_OK;
    uint64_t count = size.integer > LONGEST_ARRAY ? UINT32_MAX : (uint64_t)size.integer;
    SDB_TRY(sdb_project_add_bulk(self->unity->project, self->unity->asset,
                                 (sdb_bulk){0, count * sizeof *list}));
    own(self, list, (size_t)count);
    return SCN_OK;
}

/* SCN_NOT_FOUND if the path does not fit the value. */
static scn_status follow(sdb_unity_overrider *self, const sdb_unity_item *item,
                         const sdb_unity_change *change) {
    sdb_datum *place = item->fields;
    const char *path = change->path;
    for (size_t depth = 0; place && *path; depth++, skip(&path, ".")) {
        size_t size = strcspn(path, ".");
        if (depth == SDB_MAX_DATUM_DEPTH || memchr(path, '[', size)) return SCN_NOT_FOUND;
        if (depth && !strcmp(path, "Array.size"))
            return make_kind(place, SDB_DATUM_LIST) ? resize(self, place, &change->value)
                                                    : SCN_NOT_FOUND;
        if (depth && skip(&path, "Array.data[")) {
            sdb_datum index = sdb_datum_number(path, strcspn(path, "]"));
            path += strcspn(path, ".");
            if (!make_kind(place, SDB_DATUM_LIST) || index.kind != SDB_DATUM_INTEGER)
                return SCN_NOT_FOUND;
            /* Unity keeps the overrides of elements that have since been removed. */
            if ((uint64_t)index.integer >= place->size || !own(self, place, place->size))
                return SCN_OK;
            place = &place->items[index.integer];
            continue;
        }
        uint32_t name = sdb_pool_name(pool_of(self), path, size);
        if (!depth && !sdb_unity_keeps_field(self->unity->project, item->object, name))
            return SCN_OK;
        if (!make_kind(place, SDB_DATUM_RECORD)) return SCN_NOT_FOUND;
        place = member_of(self, place, name);
        path += size;
    }
    if (place && place != item->fields) assign(self, item, place, change->value);
    return SCN_OK;
}

scn_status sdb_unity_override(sdb_unity_overrider *overrider, sdb_unity_item *item,
                              const sdb_unity_change *change) {
    if (!item->fields || item->object->instance) return SCN_OK;
    if (!sdb_map_find(&overrider->owned, (uintptr_t)item->fields)) {
        sdb_datum *copy = sdb_pool_alloc(pool_of(overrider), 1, sizeof *copy);
        if (!note_owned(overrider, copy)) return sdb_txn_no_memory(overrider->unity->builder->txn);
        *copy = *item->fields;
        item->fields = copy;
    }
    scn_status status = follow(overrider, item, change);
    if (status != SCN_NOT_FOUND) return sdb_txn_leave(overrider->unity->builder->txn, status);
    /* As for a packed array or a managed reference: the path becomes a field's name. */
    sdb_datum *place =
        member_of(overrider, item->fields, sdb_pool_word(pool_of(overrider), change->path));
    if (place) assign(overrider, item, place, change->value);
    return sdb_txn_leave(overrider->unity->builder->txn, SCN_OK);
}
