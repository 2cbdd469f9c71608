/* What others commit to a live file, done to the game.
 *
 * The file lags behind the game, so only values that differ from their marks are taken. Each mark
 * then says what the file has. If the game takes the value as it is, there is no more to publish;
 * if it refuses or corrects it, the next pass puts the file right. */
#include "mirror.h"

#include <string.h>

typedef struct edits {
    mirror *mirror;
    scn_txn *txn;
    list touched;      /* of record * */
    table seen, moved; /* by key */
    table reordered;   /* by id */
} edits;

/* 0 is for what the file no longer has. */
static bool was_edited(mark *of, uint64_t hash) {
    if (of->committed == hash) return false;
    bool was_known = of->committed;
    /* A value that the running pass has recorded will land on top, so that mark stands. */
    if (of->recorded == of->committed) of->recorded = hash;
    of->committed = hash;
    return was_known && hash;
}

static bool is_current(const record *of) {
    return of && of->is_published && of->plan && node_of(of);
}

static record *record_of(const edits *all, scn_id entity) {
    record *found = table_get(&all->mirror->tree.by_entity, entity);
    return is_current(found) && found->entity == entity ? found : NULL;
}

/* ---- One node ---- */

/* Its new ancestors go first, so that it never passes under itself. */
static void take_parent(edits *all, record *of) {
    scn_id above = SCN_NO_ID;
    bool is_shelved = false;
    if (table_get(&all->moved, (uint64_t)of->key)) return;
    table_put(&all->moved, (uint64_t)of->key, of);
    if (scn_entity_is_shelved(all->txn, of->entity, &is_shelved) != SCN_OK) return;
    bool is_root = scn_entity_parent(all->txn, of->entity, &above) != SCN_OK;
    record *parent = is_root ? NULL : record_of(all, above);
    if (parent) take_parent(all, parent);
    bool has_place = parent || (is_root && !is_shelved);
    if (!was_edited(&of->marks[MARK_PARENT], has_place ? hash_parent(parent) : 0)) return;
    variant node = from_object(node_of(of)), keep_world = from_bool(false);
    variant to = from_object(parent ? node_of(parent)
                                    : gd.object_get_instance_from_id(all->mirror->tree.base));
    if (as_object(&to) && !discard(CALL(&node, is_ancestor_of, &to)))
        discard(CALL(&node, reparent, &to, &keep_world));
}

static void take_name(const edits *all, record *of) {
    const char *text;
    if (scn_entity_get_name(all->txn, of->entity, &text) != SCN_OK) return;
    if (was_edited(&of->marks[MARK_NAME], hash_text(0, text)) && *text) set_name(node_of(of), text);
}

static void take_pose(const edits *all, record *of) {
    placement stored;
    space in = of->plan->space;
    if (in == NO_SPACE) return;
    bool is_there = read_placement(all->txn, of->entity, &stored);
    const scn_vec3 *position = &stored.transform.position;
    bool moved = was_edited(&of->marks[MARK_POSITION],
                            is_there ? hash_bytes(0, position, sizeof *position) : 0);
    bool turned = was_edited(&of->marks[MARK_PLACEMENT], is_there ? hash_turn_of(&stored) : 0);
    if (!moved && !turned) return;
    pose now = pose_of(node_of(of), in);
    if (moved) now.position = *position;
    if (turned) now.turn = pose_from(&stored, &now.turn, in).turn;
    set_pose(node_of(of), in, &now);
    if (!turned) return;
    if (node_of(of)) now = pose_of(node_of(of), in);
    was_edited(&of->marks[MARK_TURN], hash_bytes(0, &now.turn, sizeof now.turn));
}

static void take_groups(const edits *all, record *of) {
    groups stored;
    if (was_edited(&of->marks[MARK_GROUPS], hash_tags(all->mirror, all->txn, of->entity, &stored)))
        restore_groups(all->mirror, all->txn, of, &stored);
    arena_reset(&all->mirror->scratch);
}

static void take_fields(const edits *all, record *of) {
    for (size_t i = 0; i < of->plan->field_count && node_of(of); i++) {
        const field *each = &of->plan->fields[i];
        scn_value stored;
        scn_status status =
            scn_field_get(all->txn, of->entity, each->component, each->name, &stored);
        if (was_edited(&of->marks[FIXED_MARKS + i], status ? 0 : hash_value(&stored, all->txn)))
            restore_field(all->mirror, node_of(of), each, &stored, true);
    }
}

/* The next pass finds the node gone. If the game has called that off, it is published anew. */
static void take_destruction(record *of) {
    variant node = from_object(node_of(of));
    discard(ASK(&node, queue_free));
    of->is_published = false;
    forget_marks(of);
}

static void take_order(const edits *all, scn_id parent) {
    enum { PAGE = 256 };
    record *above = record_of(all, parent);
    if (!above) return;
    scn_id children[PAGE];
    size_t left = 0, first = 0;
    int64_t index = 0;
    do {
        if (scn_entity_children(all->txn, parent, first, children, PAGE, &left) != SCN_OK) return;
        for (size_t i = 0; i < left && i < PAGE; i++) {
            object *child = node_of(record_of(all, children[i]));
            if (!child || !node_of(above) || parent_of(child) != node_of(above)) continue;
            variant node = from_object(node_of(above)), moved = from_object(child);
            variant to = from_int(index++);
            discard(CALL(&node, move_child, &moved, &to));
        }
        first += PAGE;
    } while (left > PAGE);
}

/* ---- The commits ---- */

static void touch(edits *all, record *of) {
    if (!of || table_get(&all->seen, (uint64_t)of->key)) return;
    table_put(&all->seen, (uint64_t)of->key, of);
    LIST_PUSH(all->touched, record *, of);
}

static void note_commit(edits *all, const scn_commit *commit) {
    const list *records = &all->mirror->tree.records;
    for (size_t i = 0; commit->reset && i < records->count; i++)
        touch(all, LIST_ITEMS(*records, record *)[i]);
    for (size_t i = 0; i < commit->change_count; i++) {
        const scn_change *change = &commit->changes[i];
        for (scn_id id = change->first; id < change->first + change->count; id++) {
            record *of = record_of(all, id);
            touch(all, of);
            if (of && (change->kind == SCN_CHANGE_MOVED || change->kind == SCN_CHANGE_REORDERED))
                table_put(&all->reordered, id, of);
        }
    }
}

static void take_orders(const edits *all) {
    table done = {0};
    for (size_t i = 0; i < all->reordered.capacity; i++) {
        scn_id moved = all->reordered.slots[i].key, parent;
        if (!moved || scn_entity_parent(all->txn, moved, &parent) != SCN_OK) continue;
        if (!table_get(&done, parent)) take_order(all, parent);
        table_put(&done, parent, &done);
    }
    table_free(&done);
}

/* Each step runs the game's code, which may free any node. */
static void take_all(edits *all) {
    for (size_t i = 0; i < all->touched.count; i++) {
        record *of = LIST_ITEMS(all->touched, record *)[i];
        bool is_alive = true;
        if (is_current(of)) scn_entity_is_alive(all->txn, of->entity, &is_alive);
        if (!is_alive) take_destruction(of);
        if (is_current(of)) take_parent(all, of);
        if (is_current(of)) take_name(all, of);
        if (is_current(of)) take_pose(all, of);
        if (is_current(of)) take_groups(all, of);
        if (is_current(of)) take_fields(all, of);
    }
    take_orders(all);
}

/* Reads the log at least as far as a snapshot, which is taken only if there is news. */
static void gather(edits *all) {
    mirror *self = all->mirror;
    scn_commit commit;
    scn_error error;
    scn_status status;
    while ((status = scn_subscription_next(self->subscription, 0, &commit, &error)) == SCN_OK) {
        /* Another game's entities are not edits, and its clearing of the file destroys no node. */
        if (strncmp(commit.origin, COMMIT_ORIGIN, strlen(COMMIT_ORIGIN)) == 0) {
            fail(self, SCN_EXISTS, "another game has taken over the file");
            return;
        }
        note_commit(all, &commit);
        scn_txn_abort(all->txn);
        status = scn_txn_begin_read(db_of(&self->database), &all->txn, &error);
        if (status != SCN_OK) break;
    }
    if (status != SCN_TIMEOUT) fail(self, status, error.message);
}

bool take_edits(mirror *self) {
    edits all = {self};
    gather(&all);
    bool has_news = all.txn && self->error.status == SCN_OK;
    if (has_news) take_all(&all);
    scn_txn_abort(all.txn);
    list_free(&all.touched);
    table_free(&all.seen);
    table_free(&all.moved);
    table_free(&all.reordered);
    return has_news;
}
