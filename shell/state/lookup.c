#include "shell/state/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

bool add_locator(call *c, text *t, scn_id entity) {
    char small[512];
    size_t length;
    if (!ok(c, scn_entity_locator(c->txn, entity, small, sizeof small, &length))) return false;
    if (length >= sizeof small)
        return ok(c, scn_entity_locator(c->txn, entity, text_extend(t, length), length + 1, NULL));
    text_add_bytes(t, small, length);
    return true;
}

bool add_any_locator(call *c, text *t, scn_id entity) {
    bool alive;
    if (!ok(c, scn_entity_is_alive(c->txn, entity, &alive))) return false;
    if (alive) return add_locator(c, t, entity);
    text_printf(t, "@%" PRIu64, entity);
    return true;
}

bool parent_of(call *c, scn_id entity, scn_id *out_parent) {
    scn_status status = scn_entity_parent(c->txn, entity, out_parent);
    if (status != SCN_NOT_FOUND) return ok(c, status);
    bool shelved = false;
    status = scn_entity_is_shelved(c->txn, entity, &shelved);
    *out_parent = shelved ? SCN_SHELF : SCN_SCENE;
    return ok(c, status);
}

bool depth_of(call *c, scn_id entity, size_t limit, size_t *out_depth) {
    for (*out_depth = 0; *out_depth < limit; ++*out_depth) {
        if (!parent_of(c, entity, &entity)) return false;
        if (!is_entity(entity)) break;
    }
    return true;
}

bool count_children(call *c, scn_id parent, size_t *out_count) {
    return ok(c, scn_entity_children(c->txn, parent, 0, NULL, 0, out_count));
}

/* Goes on until it has met more than `limit`. Without `matches` it only counts, in the order that
 * is fastest. */
static bool read_matches(call *c, const scn_query *selector, size_t limit, ids *matches,
                         size_t *out_met) {
    scn_cursor_options options = {.struct_size = sizeof options,
                                  .current = current_entity(c->shell),
                                  .tree_order = matches != NULL};
    scn_cursor *cursor = NULL;
    scn_matches batch;
    scn_status status = scn_cursor_open(c->txn, selector, &options, &cursor);
    *out_met = 0;
    while (status == SCN_OK && *out_met <= limit &&
           (status = scn_cursor_next(cursor, &batch)) == SCN_OK) {
        for (size_t i = 0; matches && i < batch.count && matches->count < limit; i++)
            ids_push(matches, batch.ids[i]);
        *out_met += batch.count;
    }
    bool read = status == SCN_DONE || ok(c, status);
    scn_cursor_close(cursor);
    return read;
}

bool find_matches(call *c, const scn_query *selector, size_t limit, ids *matches, size_t *total) {
    size_t met;
    bool found = read_matches(c, selector, limit, matches, &met) &&
                 (met <= limit || read_matches(c, selector, SIZE_MAX, NULL, &met));
    *total += met;
    return found;
}

bool find_one(call *c, const argument *given, scn_id *out_id) {
    return ok(c, scn_query_one(c->txn, given->selector, current_entity(c->shell), out_id)) ||
           fail_in(c, given);
}

bool find_places(call *c, const argument *given, size_t limit, ids *places, size_t *total) {
    *total = 0;
    scn_id only = current_entity(c->shell);
    if (given->given) {
        if (!find_matches(c, given->selector, limit, places, total)) return fail_in(c, given);
        if (*total) return true;
        if (!find_one(c, given, &only)) {
            if (c->error.status != SCN_NOT_FOUND) return false;
            c->maybe_unmatched = true;
            return fail_at(c, given->offset, given->length, "nothing matches %s", given->word.data);
        }
    }
    ids_push(places, only);
    *total = 1;
    return true;
}

const char **list_schema(call *c, size_t *out_count) {
    if (!ok(c, scn_schema_list(c->txn, NULL, 0, out_count))) return NULL;
    const char **names = allocate(*out_count, sizeof *names);
    if (ok(c, scn_schema_list(c->txn, names, *out_count, out_count))) return names;
    free(names);
    return NULL;
}

scn_tag_info *list_tag_types(call *c, size_t *out_count) {
    if (!ok(c, scn_tag_list_types(c->txn, "", NULL, 0, out_count))) return NULL;
    scn_tag_info *types = allocate(*out_count, sizeof *types);
    if (ok(c, scn_tag_list_types(c->txn, "", types, *out_count, out_count))) return types;
    free(types);
    return NULL;
}
