/* A definition is a list in the form of an `any`: the kind of the leaf, and then the address less
 * its component. */
#include "db/indexes/indexes.h"

#include <inttypes.h>
#include <string.h>

/* In the transaction's types, a type's first index is under its number with this bit. */
#define INDEXES_KEY ((uint64_t)1 << 62)

static uint64_t type_of(const sdb_index_path *path) {
    return path->type ? path->type->number : SDB_NAMES_TYPE;
}

static uint64_t places_taken(scn_txn *txn, uint64_t type) {
    return sdb_blobs_present(&txn->store, SDB_COLUMN_INDEX_DEFINITIONS, type * SDB_MOST_INDEXES);
}

/* ---- Definitions ---- */

static void store_definition(scn_txn *txn, const sdb_field_index *index) {
    const sdb_address *address = &index->path.address;
    scn_value items[SDB_LONGEST_ADDRESS] = {{SCN_KIND_INT, index->path.leaf->kind}};
    for (size_t at = 1; at < address->count; at++) items[at] = address->steps[at];
    scn_value list = {SCN_KIND_LIST, .data = items, .size = address->count ? address->count : 1};
    sdb_codec codec = sdb_codec_for(txn, "an index", NULL);
    sdb_buffer stored = {0};
    if (sdb_txn_check_memory(txn, sdb_any_append(&codec, &list, 0, &stored) || stored.failed))
        sdb_blobs_put(&txn->store, SDB_COLUMN_INDEX_DEFINITIONS, index->number,
                      (sdb_bytes){stored.data, stored.size});
    sdb_buffer_free(&stored);
}

/* The kind of leaf that it was built for; 0 if it does not fit the type as that is now. */
static scn_type load_definition(scn_txn *txn, uint64_t number, sdb_field_index *out) {
    uint64_t type = number / SDB_MOST_INDEXES;
    sdb_codec codec = {"an index", NULL, &txn->arena};
    sdb_bytes stored = sdb_blobs_get(&txn->store, SDB_COLUMN_INDEX_DEFINITIONS, number);
    scn_value list;
    *out = (sdb_field_index){.number = number};
    scn_status status = sdb_any_from_stored(&codec, stored, 0, &list);
    if (status == SCN_OK && (list.kind != SCN_KIND_LIST || !list.size)) status = SCN_DAMAGED;
    if (status == SCN_OK)
        status = sdb_index_path_resolve(type == SDB_NAMES_TYPE ? NULL : sdb_type_get(txn, type),
                                        (sdb_address){list.data, list.size}, &txn->arena,
                                        &out->path, NULL);
    if (!sdb_txn_check_memory(txn, status == SCN_NO_MEMORY) || status != SCN_OK) return 0;
    return (scn_type)(uint8_t)((const scn_value *)list.data)->integer;
}

const sdb_field_index *sdb_indexes_of(scn_txn *txn, uint64_t type) {
    if (!sdb_has_indexes(txn)) return NULL;
    if (sdb_map_find(&txn->types, INDEXES_KEY | type))
        return sdb_map_find_pointer(&txn->types, INDEXES_KEY | type);
    sdb_field_index *first = NULL;
    for (uint64_t left = places_taken(txn, type); left; left ^= sdb_bit(sdb_highest_bit(left))) {
        uint64_t number = type * SDB_MOST_INDEXES + sdb_highest_bit(left);
        sdb_field_index *index = sdb_txn_alloc(txn, &txn->arena, 1, sizeof *index);
        scn_type kind = index ? load_definition(txn, number, index) : 0;
        if (!kind || kind != index->path.leaf->kind) {
            sdb_store_damaged(&txn->store, "index %" PRIu64 " is malformed", number);
            return NULL;
        }
        index->next = first;
        first = index;
    }
    sdb_txn_check_memory(txn, !sdb_map_put_pointer(&txn->types, INDEXES_KEY | type, first));
    return first;
}

const sdb_field_index *sdb_index_after(scn_txn *txn, const sdb_field_index *index) {
    uint64_t type = index ? type_of(&index->path) + 1 : SDB_NAMES_TYPE;
    for (index = index ? index->next : NULL;
         !index && sdb_has_indexes(txn) && type <= sdb_type_count(txn); type++)
        index = sdb_indexes_of(txn, type);
    return index;
}

const sdb_field_index *sdb_index_find(scn_txn *txn, const sdb_index_path *path) {
    const sdb_field_index *index = sdb_indexes_of(txn, type_of(path));
    while (index && !sdb_addresses_equal(index->path.address, path->address)) index = index->next;
    return index;
}

/* ---- Entries ---- */

/* All that the index should hold, in order. Only with `reports` can it be cancelled. */
static scn_status list_entries(scn_txn *txn, const sdb_index_path *path, bool reports,
                               sdb_pair_list *out) {
    uint64_t set = path->type ? sdb_component_set(path->type->number) : SDB_SET_ALIVE, done = 0;
    sdb_chunk holders;
    SDB_EACH_CHUNK(&txn->store, set, &holders) {
        for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
            if (holders.words[word])
                sdb_index_path_keys(txn, path, sdb_chunk_word_id(&holders, word),
                                    holders.words[word], out);
        }
        if (reports)
            SDB_TRY(sdb_txn_progress(txn, ++done, sdb_bitmap_chunk_count(&txn->store, set)));
    }
    sdb_array_sort(out, sdb_pair_order);
    return sdb_txn_leave(txn, SCN_OK);
}

static scn_status fill(scn_txn *txn, const sdb_field_index *index, bool reports) {
    sdb_pair_list entries = {0};
    scn_status status = list_entries(txn, &index->path, reports, &entries);
    if (status == SCN_OK) {
        sdb_pairs_clear(sdb_index_entries(txn, index));
        sdb_pairs_fill(sdb_index_entries(txn, index), entries.items, entries.count);
    }
    sdb_array_free(&entries);
    return status;
}

/* ---- Making and dropping ---- */

static void count_change(scn_txn *txn, const sdb_field_index *index, uint64_t added) {
    sdb_counter_add(txn, SDB_COUNTER_INDEXES, added);
    sdb_note(txn, SCN_CHANGE_SCHEMA, index->number / SDB_MOST_INDEXES, 0);
    sdb_txn_forget_schema(txn);
}

static void remove_index(scn_txn *txn, const sdb_field_index *index) {
    sdb_pairs_clear(sdb_index_entries(txn, index));
    sdb_blobs_put(&txn->store, SDB_COLUMN_INDEX_DEFINITIONS, index->number, (sdb_bytes){0});
    count_change(txn, index, (uint64_t)-1);
}

static scn_status resolve(scn_txn *txn, sdb_address address, sdb_index_path *out) {
    const sdb_type *type = NULL;
    if (address.count) {
        const scn_value *name = address.steps;
        if (name->kind != SCN_KIND_STRING)
            return sdb_txn_fail(txn, SCN_INVALID, "an index starts with a component's name");
        const char *text = sdb_arena_copy(&txn->arena, name->data, name->size);
        if (!text) return sdb_txn_no_memory(txn);
        SDB_TRY(sdb_type_require(txn, text, &type));
    }
    return sdb_txn_leave(txn, sdb_index_path_resolve(type, address, &txn->arena, out, &txn->error));
}

static scn_status create(scn_txn *txn, sdb_field_index index, bool reports) {
    if (sdb_index_find(txn, &index.path)) return SCN_OK;
    uint64_t type = type_of(&index.path), free_places = ~places_taken(txn, type);
    if (!free_places)
        return sdb_txn_fail(txn, SCN_LIMIT, "a component has at most %d indexes", SDB_MOST_INDEXES);
    index.number = type * SDB_MOST_INDEXES + sdb_lowest_bit(free_places);
    SDB_TRY(fill(txn, &index, reports));
    sdb_store_require_format(&txn->store, SDB_INDEX_FORMAT);
    store_definition(txn, &index);
    count_change(txn, &index, 1);
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status sdb_index_create(scn_txn *txn, sdb_address address) {
    sdb_field_index index = {0};
    SDB_TRY(resolve(txn, address, &index.path));
    return create(txn, index, true);
}

scn_status sdb_index_drop(scn_txn *txn, sdb_address address) {
    sdb_index_path path;
    SDB_TRY(resolve(txn, address, &path));
    const sdb_field_index *index = sdb_index_find(txn, &path);
    if (index) {
        remove_index(txn, index);
        return sdb_txn_leave(txn, SCN_OK);
    }
    sdb_buffer text = {0};
    sdb_index_path_spell(&path, &text);
    sdb_error_set(&txn->error, SCN_NOT_FOUND, "there is no index on %s", sdb_buffer_text(&text));
    sdb_buffer_free(&text);
    return sdb_txn_leave(txn, SCN_NOT_FOUND);
}

static scn_status change(scn_txn *txn, const char *component, const char *field,
                         const scn_value *path, size_t depth,
                         scn_status (*apply)(scn_txn *, sdb_address)) {
    SDB_TRY(sdb_txn_enter_write(txn));
    if (!component && !field && !depth) return apply(txn, (sdb_address){0});
    SDB_REQUIRE(txn, component);
    SDB_REQUIRE(txn, field);
    if (depth) SDB_REQUIRE(txn, path);
    if (depth > SCN_MAX_VALUE_DEPTH)
        return sdb_txn_fail(txn, SCN_LIMIT, "a path has at most %d steps", SCN_MAX_VALUE_DEPTH);
    scn_value steps[SDB_LONGEST_ADDRESS] = {
        {SCN_KIND_STRING, .data = component, .size = strlen(component)},
        {SCN_KIND_STRING, .data = field, .size = strlen(field)}};
    for (size_t at = 0; at < depth; at++) {
        if (path[at].kind == SCN_KIND_STRING) SDB_REQUIRE(txn, path[at].data);
        steps[SDB_FIRST_INNER_STEP + at] = path[at];
    }
    return apply(txn, (sdb_address){steps, SDB_FIRST_INNER_STEP + depth});
}

scn_status scn_index_create(scn_txn *txn, const char *component, const char *field,
                            const scn_value *path, size_t depth) {
    return change(txn, component, field, path, depth, sdb_index_create);
}

scn_status scn_index_drop(scn_txn *txn, const char *component, const char *field,
                          const scn_value *path, size_t depth) {
    return change(txn, component, field, path, depth, sdb_index_drop);
}

void sdb_indexes_follow_type(scn_txn *txn, uint64_t type, bool values_were_rewritten) {
    if (!sdb_has_indexes(txn)) return;
    for (uint64_t left = places_taken(txn, type); left; left &= left - 1) {
        sdb_field_index index;
        scn_type kind =
            load_definition(txn, type * SDB_MOST_INDEXES + sdb_lowest_bit(left), &index);
        if (!kind) {
            remove_index(txn, &index);
            continue;
        }
        if (values_were_rewritten || kind != index.path.leaf->kind) fill(txn, &index, false);
        store_definition(txn, &index);
    }
}

void sdb_indexes_bring_back(scn_txn *txn, const sdb_field_index *first) {
    const sdb_type *type = sdb_type_find(txn, first->path.type->name);
    for (const char *const *former = first->path.type->former_names; !type && *former; former++)
        type = sdb_type_find(txn, *former);
    for (const sdb_field_index *old = first; type && old; old = old->next) {
        sdb_field_index index = {0};
        scn_status status = sdb_index_path_follow(&old->path, type, &txn->arena, &index.path);
        if (sdb_txn_check_memory(txn, status == SCN_NO_MEMORY) && status == SCN_OK)
            create(txn, index, false);
    }
}

/* ---- Validating ---- */

static void validate_index(scn_txn *txn, const sdb_field_index *index) {
    sdb_pairs stored = sdb_index_entries(txn, index);
    sdb_pair_list wanted = {0};
    sdb_pairs_validate(stored);
    bool agrees = list_entries(txn, &index->path, false, &wanted) == SCN_OK &&
                  sdb_pairs_count(stored) == wanted.count;
    for (size_t done = 0; agrees && done < wanted.count;) {
        sdb_pair_span span = sdb_pairs_at(stored, done);
        agrees = span.count && span.count <= wanted.count - done &&
                 !memcmp(span.pairs, wanted.items + done, span.count * sizeof(sdb_pair));
        done += span.count;
    }
    sdb_array_free(&wanted);
    if (agrees) return;
    sdb_buffer text = {0};
    sdb_index_path_spell(&index->path, &text);
    sdb_store_damaged(&txn->store, "the index on %s and its values disagree",
                      sdb_buffer_text(&text));
    sdb_buffer_free(&text);
}

void sdb_indexes_validate(scn_txn *txn) {
    uint64_t count = 0;
    for (uint64_t type = SDB_NAMES_TYPE; type <= sdb_type_count(txn); type++)
        count += sdb_count_bits(places_taken(txn, type));
    if (count != sdb_counter_get(txn, SDB_COUNTER_INDEXES))
        sdb_store_damaged(&txn->store, "it has %" PRIu64 " indexes and counts %" PRIu64, count,
                          sdb_counter_get(txn, SDB_COUNTER_INDEXES));
    if (count && sdb_store_format(&txn->store) < SDB_INDEX_FORMAT)
        sdb_store_damaged(&txn->store, "an index needs a newer format than the file has");
    for (const sdb_field_index *index = NULL; (index = sdb_index_after(txn, index));)
        validate_index(txn, index);
}
