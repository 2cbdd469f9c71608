/* The methods of SceneDBLoad. */
#include "load.h"

static const variant NOTHING;

static void end(void *instance) {
    load *self = instance;
    forget_makers(self);
    scn_txn_abort(self->txn);
    list_free(&self->rows);
    list_free(&self->spawned);
    arena_free(&self->memory);
    drop(&self->keeps_mirror);
    drop(&self->hooks);
    *self = (load){0};
}

/* ---- Reading ---- */

static scn_status add_rows(load *self, const mirror *with, const scn_id *entities, size_t count) {
    stored_node *kinds = arena_take(&self->memory, count, sizeof *kinds);
    stored_origin *origins = arena_take(&self->memory, count, sizeof *origins);
    if (!kinds || !origins) return SCN_NO_MEMORY;
    scn_status status =
        scn_component_get(self->txn, with->node_layout, entities, count, kinds, NULL);
    if (status == SCN_OK)
        status = scn_component_get(self->txn, with->origin_layout, entities, count, origins, NULL);
    for (size_t i = 0; status == SCN_OK && i < count; i++) {
        scn_key key = {0};
        row *added = list_grow(&self->rows, sizeof *added);
        if (!added) return SCN_NO_MEMORY;
        *added = (row){entities[i], .kind = kinds[i], origins[i]};
        if (scn_entity_get_key(self->txn, entities[i], &key) == SCN_OK && !key.text)
            added->key = key.number;
        status = scn_entity_get_name(self->txn, entities[i], &added->name);
    }
    arena_reset(&self->memory);
    return status;
}

static scn_status read_rows(load *self, const mirror *with, const scn_query *selector) {
    scn_cursor *cursor = NULL;
    scn_matches found;
    scn_cursor_options options = {sizeof options, .tree_order = true};
    scn_status status = scn_cursor_open(self->txn, selector, &options, &cursor);
    while (status == SCN_OK && (status = scn_cursor_next(cursor, &found)) == SCN_OK)
        status = add_rows(self, with, found.ids, found.count);
    scn_cursor_close(cursor);
    return status == SCN_DONE ? SCN_OK : status;
}

static scn_status link_rows(load *self) {
    table by_entity = {0};
    FOR_ROWS(each, self) table_put(&by_entity, each->entity, each);
    FOR_ROWS(each, self) {
        scn_id above;
        bool is_root = scn_entity_parent(self->txn, each->entity, &above) != SCN_OK;
        each->parent = is_root ? &self->top : table_get(&by_entity, above);
        each->home = table_get(&by_entity, each->origin.home);
    }
    scn_status status = by_entity.failed ? SCN_NO_MEMORY : SCN_OK;
    table_free(&by_entity);
    return status;
}

/* Takes a database, and any mirror for its layouts. Changes nothing in the game. */
static variant read_save(void *instance, const variant *const *arguments) {
    load *self = instance;
    mirror *with = instance_of(&MIRROR_CLASS, arguments[1]);
    scn_query *selector = NULL;
    scn_error error;
    end(self);
    if (!with) return failure(SCN_MISUSE, "there is no mirror");
    scn_status status = make_layouts(with, &error);
    if (status == SCN_OK) status = scn_txn_begin_read(db_of(arguments[0]), &self->txn, &error);
    if (status == SCN_OK)
        status = scn_query_prepare_selector("[GodotNode and GodotOrigin]", &selector, NULL, &error);
    if (status != SCN_OK) return outcome(status, &error);
    status = read_rows(self, with, selector);
    scn_query_destroy(selector);
    if (status == SCN_OK) status = link_rows(self);
    if (status == SCN_NO_MEMORY) return failure(status, scn_status_text(status));
    return outcome(status, scn_txn_error(self->txn));
}

/* ---- The stages, in their order. Those that give a flag tell whether each row has a node. ---- */

/* Takes the mirror that is attached to the save, and the hooks. */
static variant begin(void *instance, const variant *const *arguments) {
    load *self = instance;
    self->mirror = instance_of(&MIRROR_CLASS, arguments[0]);
    self->keeps_mirror = copy_of(arguments[0]);
    self->hooks = copy_of(arguments[1]);
    if (!self->mirror) end(self);
    return from_bool(find_by_keys(self));
}

/* Takes whether to make what the game lacks. */
static variant find(void *self, const variant *const *arguments) {
    return from_bool(find_nodes(self, as_bool(arguments[0])));
}

static variant take_spawned(void *instance, const variant *const *arguments) {
    (void)arguments;
    list *spawned = &((load *)instance)->spawned;
    variant nodes = array_of(spawned->data, spawned->count);
    list_free(spawned);
    return nodes;
}

/* Gives pairs of a home and the path of a part that it had lost. */
static variant freed_parts(void *instance, const variant *const *arguments) {
    (void)arguments;
    load *self = instance;
    variant pairs = construct(TYPE(ARRAY), NULL);
    FOR_ROWS(each, self) {
        const scn_slice *parts = each->origin.freed.data;
        for (size_t i = 0; i < each->origin.freed.count && node_of(each->record); i++)
            array_append(&pairs, ARRAY(from_object(node_of(each->record)), from_slice(parts[i])));
    }
    return pairs;
}

/* Takes nodes, and gives those that are not adopted. */
static variant strangers(void *instance, const variant *const *arguments) {
    load *self = instance;
    items nodes = items_of(arguments[0]);
    variant found = construct(TYPE(ARRAY), NULL);
    for (size_t i = 0; self->mirror && i < nodes.count; i++) {
        const record *known = find_record(&self->mirror->tree, as_object(&nodes.at[i]));
        if (!known || !known->entity) array_append(&found, copy_of(&nodes.at[i]));
    }
    return found;
}

static variant arrange_nodes(void *self, const variant *const *arguments) {
    (void)arguments;
    arrange(self);
    return NOTHING;
}

/* Restores the nodes' values, and gives the saved entities that have no node. */
static variant finish(void *instance, const variant *const *arguments) {
    (void)arguments;
    load *self = instance;
    variant missing = construct(TYPE(ARRAY), NULL);
    FOR_ROWS(each, self) {
        if (!each->origin.saved) continue;
        if (each->record)
            restore(self, each, true);
        else
            array_append(&missing, from_int((int64_t)each->entity));
    }
    /* A load's plans lack the variables that the save lacks. */
    if (self->mirror) forget_plans(self->mirror);
    end(self);
    return missing;
}

static const method METHODS_OF_LOAD[] = {{"read", "oo", read_save},
                                         {"begin", "oo", begin},
                                         {"find", "b", find},
                                         {"take_spawned", "", take_spawned},
                                         {"freed_parts", "", freed_parts},
                                         {"strangers", "a", strangers},
                                         {"arrange", "", arrange_nodes},
                                         {"finish", "", finish},
                                         {0}};

const native_class LOAD_CLASS = {"SceneDBLoad", sizeof(load), end, METHODS_OF_LOAD};
