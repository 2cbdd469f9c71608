/* The statements that arrange entities: move, link, unlink, prefab, instantiate, the flags and
 * destroy. */
#include "query/statements/statements.h"

#include "db/entities/group.h"
#include "query/engine/plan.h"
#include "query/engine/tree_order.h"

#include <string.h>

static uint64_t entity_count(const sdb_edit *edit) {
    return sdb_counter_get(edit->exec->txn, SDB_COUNTER_ENTITIES);
}

/* ---- The path of a new entity ---- */

const char *sdb_edit_new_name(sdb_edit *edit) {
    const sdb_selector *path = edit->statement->place;
    return sdb_exec_word(edit->exec, &path->steps[path->step_count - 1].name);
}

/* Among siblings of one name the lowest id wins, as in a plain path. */
static scn_id existing_child(sdb_exec *exec, scn_id parent, const sdb_step *step) {
    const char *name = sdb_exec_word(exec, &step->name);
    if (!step->pinned)
        return *name ? sdb_child_named(exec->txn, parent, name, strlen(name), 0) : SCN_NO_ID;
    if (sdb_is_alive(exec->txn, step->pin) && sdb_link_get(exec->txn, step->pin).parent == parent &&
        sdb_step_names(exec, step, step->pin))
        return step->pin;
    sdb_exec_fail(exec, SCN_NOT_FOUND, exec->program->statement.place->at,
                  "%s has no such child as %s@%llu", sdb_label_of(exec->txn, parent).text, name,
                  (unsigned long long)step->pin);
    return SCN_NO_ID;
}

scn_id sdb_edit_make_ancestors(sdb_edit *edit) {
    sdb_exec *exec = edit->exec;
    const sdb_selector *path = edit->statement->place;
    sdb_selector origin = *path;
    origin.step_count = 0;
    scn_id parent = sdb_find_place(exec, &origin);
    for (size_t at = 0; at + 1 < path->step_count && sdb_exec_work(exec, 1); at++) {
        const sdb_step *step = &path->steps[at];
        if (step->axis == SDB_AXIS_PARENT) {
            if (!sdb_is_forest(parent)) parent = sdb_link_get(exec->txn, parent).parent;
            continue;
        }
        scn_id child = existing_child(exec, parent, step);
        if (!child && sdb_exec_ok(exec)) {
            const char *name = sdb_exec_word(exec, &step->name);
            sdb_exec_check(exec, scn_entity_create(exec->txn, parent, name, &child), step->name.at);
            edit->changed++;
        }
        parent = child;
    }
    return parent;
}

/* ---- The hierarchy ---- */

void sdb_edit_move(sdb_edit *edit) {
    sdb_exec *exec = edit->exec;
    const sdb_statement *statement = edit->statement;
    scn_id parent = sdb_find_place(exec, statement->place);
    scn_attach_options options = {sizeof options, statement->value != NULL, statement->keep_world};
    if (statement->value)
        options.position = (size_t)sdb_evaluate_count(exec, statement->value, "a position");
    sdb_ids ids = {0};
    sdb_list_in_tree_order(exec, &edit->matches, &ids);
    if (sdb_exec_ok(exec) && ids.count)
        sdb_exec_check(exec, scn_entity_attach(exec->txn, parent, ids.items, ids.count, &options),
                       statement->place->at);
    edit->changed = ids.count;
    sdb_ids_free(&ids);
}

void sdb_edit_destroy(sdb_edit *edit) {
    sdb_edit_check(edit, sdb_destroy(edit->exec->txn, &edit->matches,
                                     edit->statement->destroy_flags, &edit->changed));
}

void sdb_edit_flag(sdb_edit *edit) {
    scn_txn *txn = edit->exec->txn;
    sdb_verb verb = edit->statement->verb;
    bool is_static = verb == SDB_VERB_STATIC || verb == SDB_VERB_DYNAMIC;
    bool value = verb == SDB_VERB_STATIC || verb == SDB_VERB_ENABLE;
    uint64_t set = is_static ? SDB_SET_STATIC : SDB_SET_DISABLED;
    /* Groups bring in more entities than the matches, and all change the same way. */
    uint64_t before = sdb_bitmap_count(&txn->store, set);
    for (scn_id id = 0; (id = sdb_idset_next(&edit->matches, id)) && sdb_exec_work(edit->exec, 1);)
        sdb_edit_check(edit, is_static ? scn_entity_set_static(txn, id, value)
                                       : scn_entity_set_enabled(txn, id, value));
    uint64_t after = sdb_bitmap_count(&txn->store, set);
    edit->changed = after > before ? after - before : before - after;
}

/* ---- Groups ---- */

static scn_id find_owner(sdb_edit *edit) {
    const sdb_selector *place = edit->statement->place;
    scn_id owner = sdb_find_place(edit->exec, place);
    if (sdb_is_forest(owner))
        sdb_exec_fail(edit->exec, SCN_INVALID, place->at, "only an entity can own a group");
    return owner;
}

void sdb_edit_link(sdb_edit *edit) {
    scn_id owner = find_owner(edit);
    uint64_t before = sdb_exec_ok(edit->exec) ? sdb_group_size(edit->exec->txn, owner) : 0;
    sdb_ids ids = {0};
    sdb_list_in_tree_order(edit->exec, &edit->matches, &ids);
    if (sdb_exec_ok(edit->exec) && ids.count) {
        sdb_edit_check(edit, scn_group_link(edit->exec->txn, owner, ids.items, ids.count));
        bool unasked_owner = !before && !sdb_idset_has(&edit->matches, owner);
        edit->changed = sdb_group_size(edit->exec->txn, owner) - before - unasked_owner;
    }
    sdb_ids_free(&ids);
}

static void list_owners(sdb_edit *edit, scn_id member, sdb_ids *out) {
    size_t count = 0;
    sdb_edit_check(edit, scn_group_owners(edit->exec->txn, member, NULL, 0, &count));
    scn_id *owners = count ? sdb_ids_extend(out, count) : NULL;
    if (owners)
        sdb_edit_check(edit, scn_group_owners(edit->exec->txn, member, owners, count, &count));
    sdb_exec_check_memory(edit->exec, out->failed);
}

/* An owner that leaves ends its group, so owners leave last. */
void sdb_edit_unlink(sdb_edit *edit) {
    sdb_exec *exec = edit->exec;
    scn_id only = edit->statement->place ? find_owner(edit) : SCN_NO_ID;
    sdb_ids owners = {0}, ending = {0};
    for (scn_id id = 0; (id = sdb_idset_next(&edit->matches, id)) && sdb_exec_work(exec, 1);) {
        bool left = false;
        owners.count = 0;
        list_owners(edit, id, &owners);
        for (size_t at = 0; at < owners.count && sdb_exec_ok(exec); at++) {
            scn_id owner = owners.items[at];
            if (only && owner != only) continue;
            left = true;
            if (owner == id) sdb_ids_push(&ending, id);
            if (owner != id) sdb_edit_check(edit, scn_group_unlink(exec->txn, owner, id));
        }
        edit->changed += left;
    }
    sdb_exec_check_memory(exec, ending.failed);
    for (size_t at = 0; at < ending.count && sdb_exec_work(exec, 1); at++)
        sdb_edit_check(edit, scn_group_unlink(exec->txn, ending.items[at], ending.items[at]));
    sdb_ids_free(&owners);
    sdb_ids_free(&ending);
}

/* ---- Copies ---- */

/* The copy is made before its ancestors, which might lie inside the original. */
void sdb_edit_prefab(sdb_edit *edit) {
    sdb_exec *exec = edit->exec;
    scn_txn *txn = exec->txn;
    const sdb_selector *place = edit->statement->place;
    uint64_t before = entity_count(edit);
    scn_id original = sdb_only_match(exec, &edit->matches, edit->statement->subject->at, false);
    scn_id prefab = SCN_NO_ID, parent = SCN_SHELF;
    if (!sdb_exec_ok(exec) || !sdb_edit_check(edit, scn_prefab_create(txn, original, SCN_SHELF,
                                                                      place ? "" : NULL, &prefab)))
        return;
    if (place) parent = sdb_edit_make_ancestors(edit);
    if (place && sdb_exec_ok(exec) && !sdb_is_shelved(txn, parent))
        sdb_exec_fail(exec, SCN_INVALID, place->at,
                      "a prefab lives on the shelf, so its path starts with ~/");
    if (place && sdb_exec_ok(exec) && parent != SCN_SHELF)
        sdb_exec_check(exec, scn_entity_attach(txn, parent, &prefab, 1, NULL), place->at);
    const char *name = place ? sdb_edit_new_name(edit) : NULL;
    if (name && sdb_exec_ok(exec))
        sdb_exec_check(exec, scn_entity_set_name(txn, prefab, name), place->at);
    sdb_ids_push(&edit->created, prefab);
    edit->changed = entity_count(edit) - before;
}

static void copy_each(sdb_edit *edit, const sdb_ids *originals, scn_id parent, uint64_t times) {
    for (size_t at = 0; at < originals->count && sdb_exec_work(edit->exec, times); at++) {
        scn_id *roots = sdb_ids_extend(&edit->created, (size_t)times);
        if (sdb_exec_check_memory(edit->exec, !roots))
            sdb_edit_check(edit, scn_prefab_instantiate(edit->exec->txn, originals->items[at],
                                                        parent, (size_t)times, roots));
    }
}

/* A later original might hold the parent, and must not take the earlier copies along. So the copies
 * of several originals are made as roots, and moved afterwards. */
static void copy_as_roots_first(sdb_edit *edit, const sdb_ids *originals, scn_id parent,
                                uint64_t times) {
    scn_txn *txn = edit->exec->txn;
    scn_id forest = sdb_is_shelved(txn, parent) ? SCN_SHELF : SCN_SCENE;
    uint64_t first = sdb_child_count(txn, forest);
    copy_each(edit, originals, forest, times);
    if (!sdb_exec_ok(edit->exec)) return;
    size_t count = (size_t)(sdb_child_count(txn, forest) - first);
    scn_id *copies = sdb_exec_allocate(edit->exec, &edit->exec->arena, count, sizeof *copies);
    if (copies)
        sdb_edit_check(edit, scn_entity_attach(txn, parent, copies,
                                               sdb_children_read(txn, forest, first, copies, count),
                                               NULL));
}

void sdb_edit_instantiate(sdb_edit *edit) {
    enum { MOST_COPIES = 1000000000 };
    sdb_exec *exec = edit->exec;
    const sdb_statement *statement = edit->statement;
    scn_id parent = statement->place ? sdb_find_place(exec, statement->place) : exec->current;
    uint64_t times =
        statement->value ? sdb_evaluate_count(exec, statement->value, "a number of copies") : 1;
    uint64_t before = entity_count(edit);
    if (times > MOST_COPIES)
        sdb_exec_fail(exec, SCN_LIMIT, statement->value->at, "more copies than the limit of %d",
                      MOST_COPIES);
    sdb_ids originals = {0};
    sdb_list_in_tree_order(exec, &edit->matches, &originals);
    if (times && originals.count > 1 && !sdb_is_forest(parent)) {
        copy_as_roots_first(edit, &originals, parent, times);
    } else if (times) {
        copy_each(edit, &originals, parent, times);
    }
    edit->changed = entity_count(edit) - before;
    sdb_ids_free(&originals);
}
