#include "tracker.h"

#include <stdlib.h>
#include <string.h>

static uint64_t id_of(object *node) { return node ? gd.object_get_instance_id(node) : 0; }

object *node_of(const record *of) {
    object *node = of && of->node ? gd.object_get_instance_from_id(of->node) : NULL;
    return node && !is_queued_for_deletion(node) ? node : NULL;
}

record *find_record(const tracker *tree, object *node) {
    return table_get(&tree->by_node, id_of(node));
}

record *find_part(const tracker *tree, object *home, const char *part) {
    return table_get(&tree->by_part, hash_text(id_of(home), part));
}

/* ---- Groups ---- */

bool has_name(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0) return true;
    return false;
}

/* Keeps the array, and so the names whose addresses find it again. */
static const groups *learn_groups(tracker *tree, handle array, uint64_t identity) {
    static const groups none;
    items all = items_of_raw(&array);
    groups *set = arena_take(&tree->lasting, 1, sizeof *set);
    const char **names = arena_take(&tree->lasting, all.count, sizeof *names);
    if (!set || !names || !table_put(&tree->group_sets, identity, set)) {
        drop_raw(TYPE(ARRAY), &array);
        return &none;
    }
    *set = (groups){.names = names, .engine_array = array};
    for (size_t i = 0; i < all.count; i++) {
        const char *name = text_of(&tree->lasting, &all.at[i]);
        if (name[0] == '_' || strlen(name) > SCN_MAX_NAME) continue;
        names[set->count++] = name;
        set->hash += hash_text(0, name);
    }
    return set;
}

const groups *groups_of(tracker *tree, object *node) {
    handle array = {0};
    GET(node, Node_get_groups, &array);
    items all = items_of_raw(&array);
    uint64_t identity = 1;
    for (size_t i = 0; i < all.count; i++) {
        handle name = {0};
        unwrap(&all.at[i], &name);
        identity = hash_number(identity, (uintptr_t)name.pointer);
        drop_raw(TYPE(STRING_NAME), &name);
    }
    const groups *known = table_get(&tree->group_sets, identity);
    if (!known) return learn_groups(tree, array, identity);
    drop_raw(TYPE(ARRAY), &array);
    return known;
}

/* ---- Records ---- */

static const char *intern(tracker *tree, const char *text) {
    if (!*text) return "";
    uint64_t hash = hash_text(0, text);
    const char *known = table_get(&tree->texts, hash);
    if (known) return known;
    known = arena_text(&tree->lasting, text);
    table_put(&tree->texts, hash, (void *)known);
    return known;
}

static const char *scene_file_of(tracker *tree, object *node) {
    handle path = {0};
    GET(node, Node_get_scene_file_path, &path);
    const char *text = intern(tree, text_of_string(&tree->scratch, &path));
    drop_raw(TYPE(STRING), &path);
    return text;
}

/* Random, so that no two runs of a game share one, and exact as a number in JSON. */
static int64_t new_key(tracker *tree) { return (int64_t)(hash_number(0, ++tree->seed) >> 11) + 1; }

static void index_record(tracker *tree, record *added) {
    table_put(&tree->by_node, added->node, added);
    table_put(&tree->by_key, (uint64_t)added->key, added);
    table_put(&tree->by_entity, added->entity, added);
    if (added->home) table_put(&tree->by_part, hash_text(added->home, added->part), added);
}

static record *keep_record(tracker *tree, const record *contents, const char *part) {
    size_t part_size = strlen(part) + 1;
    record *added = malloc(sizeof *added + part_size);
    record **slot = added ? list_grow(&tree->records, sizeof(record *)) : NULL;
    if (!slot) {
        free(added);
        tree->failed = true;
        return NULL;
    }
    *slot = added;
    *added = *contents;
    memcpy(added->part, part, part_size);
    index_record(tree, added);
    return added;
}

static record *add_record(tracker *tree, object *node, uint64_t home, const char *scene,
                          const char *part) {
    record *former = home ? table_get(&tree->by_part, hash_text(home, part)) : NULL;
    if (former) former->home = 0;
    record seen = {id_of(node), new_key(tree), home, node ? scene_file_of(tree, node) : "", scene};
    seen.was_persistent = !node || is_in_group(node, &tree->group);
    seen.has_left = !node;
    if (node && seen.was_persistent) seen.first_groups = groups_of(tree, node);
    record *added = keep_record(tree, &seen, part);
    arena_reset(&tree->scratch);
    return added;
}

static const char *path_below(tracker *tree, const record *parent, object *node) {
    const char *name = name_of(&tree->scratch, node);
    size_t above = strlen(parent->part), own = strlen(name) + 1;
    char *path = above ? arena_take(&tree->scratch, above + 1 + own, 1) : NULL;
    if (!path) return name;
    memcpy(path, parent->part, above + 1);
    path[above] = '/';
    memcpy(path + above + 1, name, own);
    return path;
}

record *track(tracker *tree, object *node) {
    record *known = find_record(tree, node);
    object *above = known ? NULL : parent_of(node), *owner = NULL;
    if (!above) return known;
    if (id_of(above) == tree->base) return add_record(tree, node, 0, "", "");
    record *parent = track(tree, above);
    if (!parent) return NULL;
    bool is_parent_home = !parent->part[0];
    const char *scene = is_parent_home ? parent->instance : parent->scene;
    GET(node, Node_get_owner, &owner);
    if (!owner || !*scene) return add_record(tree, node, 0, "", "");
    return add_record(tree, node, is_parent_home ? parent->node : parent->home, scene,
                      path_below(tree, parent, node));
}

record *track_as_part(tracker *tree, object *node, object *home, const char *scene,
                      const char *part) {
    return add_record(tree, node, id_of(home), intern(tree, scene), part);
}

record *track_twin(tracker *tree, object *node, const record *model, int64_t key) {
    record twin = {.node = id_of(node),
                   .instance = model->instance,
                   .scene = "",
                   .first_groups = model->first_groups,
                   .was_persistent = model->first_groups,
                   .plan = model->plan};
    record *added = keep_record(tree, &twin, "");
    if (added) set_key(tree, added, key ? key : new_key(tree));
    return added;
}

void set_key(tracker *tree, record *of, int64_t key) {
    if (of->key == key || !key) return;
    record *former = table_get(&tree->by_key, (uint64_t)key);
    if (former) {
        former->key = new_key(tree);
        table_put(&tree->by_key, (uint64_t)former->key, former);
    }
    table_put(&tree->by_key, (uint64_t)of->key, NULL);
    of->key = key;
    table_put(&tree->by_key, (uint64_t)key, of);
}

void set_entity(tracker *tree, record *of, scn_id entity) {
    of->entity = entity;
    table_put(&tree->by_entity, entity, of);
}

void note_leaving(const tracker *tree, object *node) {
    record *leaving = find_record(tree, node);
    if (!leaving) return;
    leaving->has_left = true;
    if (leaving->home && is_in_group(node, &tree->group)) leaving->was_persistent = true;
}

/* ---- Forgetting ---- */

static bool exists(uint64_t id) { return id && gd.object_get_instance_from_id(id); }

static void free_indexes(tracker *tree) {
    tree->failed = tracker_has_failed(tree);
    table_free(&tree->by_node);
    table_free(&tree->by_key);
    table_free(&tree->by_part);
    table_free(&tree->by_entity);
}

static void free_record(record *ended) {
    free(ended->marks);
    free(ended);
}

void tracker_sweep(tracker *tree) {
    if (tree->records.count < 2 * tree->settled + 256) return;
    record **records = tree->records.data;
    size_t kept = 0;
    for (size_t i = 0; i < tree->records.count; i++) {
        record *each = records[i];
        if (exists(each->node) || each->is_published || (is_lost(each) && exists(each->home)))
            records[kept++] = each;
        else
            free_record(each);
    }
    bool has_shrunk = kept < tree->records.count;
    tree->settled = tree->records.count = kept;
    if (has_shrunk) free_indexes(tree);
    for (size_t i = 0; has_shrunk && i < kept; i++) index_record(tree, records[i]);
}

bool tracker_has_failed(const tracker *tree) {
    return tree->failed || tree->by_node.failed || tree->by_key.failed || tree->by_part.failed ||
           tree->by_entity.failed || tree->group_sets.failed || tree->lasting.failed;
}

void tracker_end(tracker *tree) {
    for (size_t i = 0; i < tree->records.count; i++)
        free_record(LIST_ITEMS(tree->records, record *)[i]);
    for (size_t i = 0; i < tree->group_sets.capacity; i++) {
        groups *set = tree->group_sets.slots[i].value;
        if (set) drop_raw(TYPE(ARRAY), &set->engine_array);
    }
    free_indexes(tree);
    list_free(&tree->records);
    table_free(&tree->texts);
    table_free(&tree->group_sets);
    arena_free(&tree->lasting);
    arena_free(&tree->scratch);
    drop_raw(TYPE(STRING_NAME), &tree->group);
}
