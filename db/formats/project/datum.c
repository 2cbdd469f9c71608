#include "db/formats/project/datum.h"

#include "storage/support/hash.h"
#include "storage/support/number.h"

#include <math.h>

void sdb_pool_free(sdb_data_pool *pool) {
    sdb_array_free(&pool->names);
    sdb_map_free(&pool->numbers);
    sdb_ids_free(&pool->places);
    sdb_array_free(&pool->stack);
}

uint32_t sdb_pool_name(sdb_data_pool *pool, const char *text, size_t size) {
    uint64_t hash = sdb_hash(text, size) | 1;
    for (const uint64_t *number; (number = sdb_map_find(&pool->numbers, hash)); hash += 2) {
        scn_slice name = pool->names.items[*number];
        if (name.count == size && !memcmp(name.data, text, size)) return (uint32_t)*number;
    }
    size_t number = pool->names.count;
    scn_slice name = {sdb_arena_copy(&pool->builder->import_arena, text, size), size};
    if (name.data) sdb_array_push(&pool->names, name);
    if (name.data && !pool->names.failed && sdb_map_put(&pool->numbers, hash, number))
        return (uint32_t)number;
    sdb_store_no_memory(&pool->builder->txn->store);
    return 0;
}

/* Returns how many members are left. */
static size_t merge_namesakes(sdb_data_pool *pool, sdb_datum *members, size_t count) {
    while (pool->places.count <= pool->names.count && !pool->places.failed)
        sdb_ids_push(&pool->places, 0);
    if (!sdb_txn_check_memory(pool->builder->txn, pool->places.failed)) return 0;
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        uint64_t *place = &pool->places.items[members[at].name];
        if (*place >= kept || members[*place].name != members[at].name) *place = kept++;
        members[*place] = members[at];
    }
    return kept;
}

sdb_datum sdb_pool_close(sdb_data_pool *pool, sdb_datum_kind kind, size_t start) {
    sdb_datum whole = {(uint8_t)kind};
    size_t count = pool->stack.count - start;
    pool->stack.count = start;
    if (!sdb_txn_check_memory(pool->builder->txn, pool->stack.failed) || !count) return whole;
    sdb_datum *items = pool->stack.items + start;
    if (kind != SDB_DATUM_LIST) count = merge_namesakes(pool, items, count);
    whole.items = sdb_arena_copy(&pool->builder->import_arena, items, count * sizeof *items);
    if (sdb_txn_check_memory(pool->builder->txn, !whole.items)) whole.size = (uint32_t)count;
    for (size_t at = 0; at < count; at++) whole.holds_path |= items[at].holds_path;
    return whole;
}

scn_slice sdb_pool_keep_texts(sdb_data_pool *pool, const sdb_texts *texts) {
    sdb_txn_check_memory(pool->builder->txn, texts->failed);
    scn_slice *kept = texts->count ? sdb_pool_alloc(pool, texts->count, sizeof *kept) : NULL;
    if (!kept) return (scn_slice){0};
    return (scn_slice){memcpy(kept, texts->items, texts->count * sizeof *kept), texts->count};
}

sdb_datum sdb_datum_text(sdb_data_pool *pool, const char *text, size_t size) {
    const char *copy = size ? sdb_arena_copy(&pool->builder->import_arena, text, size) : "";
    if (!copy) sdb_store_no_memory(&pool->builder->txn->store);
    return (sdb_datum){SDB_DATUM_TEXT, .size = copy ? (uint32_t)size : 0, .text = copy ? copy : ""};
}

sdb_datum sdb_datum_number(const char *text, size_t size) {
    enum { DIGITS_OF_F32 = 9, DIGITS_OF_I64 = 19 };
    size_t sign = size && *text == '-', at = sign, digits = 0;
    uint64_t magnitude = 0;
    for (; at < size && text[at] >= '0' && text[at] <= '9'; at++)
        magnitude = magnitude * 10 + (uint64_t)(text[at] - '0');
    if (at == size && at > sign && at - sign <= DIGITS_OF_I64 &&
        magnitude <= (uint64_t)INT64_MAX + sign)
        return sdb_datum_integer((int64_t)(sign ? 0 - magnitude : magnitude));
    sdb_datum number = {SDB_DATUM_REAL};
    if (!sdb_parse_f64(text, size, &number.real)) return (sdb_datum){SDB_DATUM_NULL};
    for (at = 0; at < size && (text[at] | ' ') != 'e'; at++)
        digits += text[at] <= '9' && text[at] >= (digits ? '0' : '1');
    double length = fabs(number.real);
    number.is_wide = digits > DIGITS_OF_F32 || length > 3.4e38 || (length > 0 && length < 1e-45);
    return number;
}

void sdb_datum_make_real(sdb_datum *datum) {
    if (datum->kind != SDB_DATUM_INTEGER) return;
    datum->kind = SDB_DATUM_REAL;
    datum->real = (double)datum->integer;
    datum->is_wide = fabs(datum->real) > (double)SDB_LARGEST_WHOLE_F32;
}

sdb_datum *sdb_datum_member(const sdb_datum *whole, uint32_t name) {
    if (!whole || (whole->kind != SDB_DATUM_RECORD && whole->kind != SDB_DATUM_MAP)) return NULL;
    for (size_t at = 0; at < whole->size; at++) {
        if (whole->items[at].name == name) return &whole->items[at];
    }
    return NULL;
}

bool sdb_datum_resize(sdb_data_pool *pool, sdb_datum *whole, size_t size) {
    sdb_datum *items = sdb_pool_alloc(pool, size, sizeof *items);
    if (!items) return false;
    size_t kept = size < whole->size ? size : whole->size;
    if (kept) memcpy(items, whole->items, kept * sizeof *items);
    whole->items = items;
    whole->size = (uint32_t)size;
    whole->taken_by = NULL;
    return true;
}
