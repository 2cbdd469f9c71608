/* The methods of SceneDBMirror. */
#include "mirror.h"

#include <stdio.h>

static const variant NOTHING;

void fail(mirror *self, scn_status status, const char *message) {
    if (self->error.status != SCN_OK) return;
    self->error.status = status;
    snprintf(self->error.message, sizeof self->error.message, "%s", message);
}

static variant not_attached(void) { return failure(SCN_MISUSE, "there is no database"); }

/* ---- Starting and ending ---- */

/* Waits for what was submitted. */
static void detach(mirror *self) {
    scn_committer_close(self->committer);
    scn_subscription_close(self->subscription);
    self->committer = NULL;
    self->subscription = NULL;
    self->is_passing = false;
    self->changed.count = 0;
    drop(&self->database);
    drop(&self->hooks);
    forget_plans(self);
    table_free(&self->tree.by_entity);
    for (size_t i = 0; i < self->tree.records.count; i++)
        LIST_ITEMS(self->tree.records, record *)[i]->entity = SCN_NO_ID;
}

static void end(void *instance) {
    mirror *self = instance;
    detach(self);
    for (size_t i = 0; i < self->tickets.count; i++)
        scn_ticket_close(LIST_ITEMS(self->tickets, scn_ticket *)[i]);
    tracker_end(&self->tree);
    scn_batch_destroy(self->batch);
    scn_layout_destroy(self->node_layout);
    scn_layout_destroy(self->origin_layout);
    scn_layout_destroy(self->pose_layout);
    list_free(&self->tickets);
    list_free(&self->to_visit);
    list_free(&self->placed);
    list_free(&self->changed);
    arena_free(&self->scratch);
}

static scn_status make_layout(const char *name, const scn_member *members, size_t count,
                              size_t size, scn_layout **out_layout, scn_error *error) {
    scn_layout_desc desc = {sizeof desc, name, size, .members = members, .member_count = count};
    return *out_layout ? SCN_OK : scn_layout_create(&desc, out_layout, error);
}

scn_status make_layouts(mirror *self, scn_error *error) {
    static const scn_member node[] = {SCN_MEMBER(stored_node, type, "string"),
                                      SCN_MEMBER(stored_node, script, "string"),
                                      SCN_MEMBER(stored_node, instance, "string")};
    static const scn_member origin[] = {
        SCN_MEMBER(stored_origin, scene, "string"),   SCN_MEMBER(stored_origin, part, "string"),
        SCN_MEMBER(stored_origin, home, "entity"),    SCN_MEMBER(stored_origin, index, "i32"),
        SCN_MEMBER(stored_origin, children, "i32"),   SCN_MEMBER(stored_origin, saved, "bool"),
        SCN_MEMBER(stored_origin, freed, "string[]"), SCN_MEMBER(stored_origin, left, "string[]")};
    static const scn_member exact = SCN_MEMBER(turn, exact, "f32[9]");
    scn_status status = make_layout("GodotNode", node, COUNT_OF(node), sizeof(stored_node),
                                    &self->node_layout, error);
    if (status == SCN_OK)
        status = make_layout("GodotOrigin", origin, COUNT_OF(origin), sizeof(stored_origin),
                             &self->origin_layout, error);
    if (status != SCN_OK) return status;
    return make_layout("GodotPose", &exact, 1, sizeof(turn), &self->pose_layout, error);
}

static void track_below(mirror *self, object *node) {
    for (int64_t i = 0, count = child_count(node); i < count; i++) {
        track(&self->tree, child_at(node, i));
        track_below(self, child_at(node, i));
    }
}

/* Takes the base, the group of persistent nodes or "" to be live, and a random number. */
static variant start(void *instance, const variant *const *arguments) {
    mirror *self = instance;
    if (self->tree.base) return NOTHING;
    const char *group = text_of(&self->scratch, arguments[1]);
    self->is_live = !*group;
    self->tree.base = gd.object_get_instance_id(as_object(arguments[0]));
    self->tree.group = name_from(group);
    self->tree.seed = (uint64_t)as_int(arguments[2]);
    if (!self->is_live) track_below(self, as_object(arguments[0]));
    return NOTHING;
}

/* Takes a database, the hooks and the origin of commits. */
static variant attach(void *instance, const variant *const *arguments) {
    mirror *self = instance;
    scn_db *db = db_of(arguments[0]);
    scn_error error;
    detach(self);
    self->database = copy_of(arguments[0]);
    self->hooks = copy_of(arguments[1]);
    snprintf(self->origin, sizeof self->origin, "%s", text_of(&self->scratch, arguments[2]));
    scn_batch_options recording = {sizeof recording, .skip_missing = self->is_live};
    scn_subscription_options following = {sizeof following, .skip_origin = self->origin};
    scn_committer_options queueing = {sizeof queueing, .queue_limit = 64};
    scn_status status = make_layouts(self, &error);
    if (status == SCN_OK && !self->batch)
        status = scn_batch_create(&recording, &self->batch, &error);
    if (status == SCN_OK && self->is_live)
        status = scn_subscription_open(db, &following, &self->subscription, &error);
    if (status == SCN_OK) status = scn_committer_open(db, &queueing, &self->committer, &error);
    return outcome(status, &error);
}

/* ---- Following the tree ---- */

static variant node_added(void *instance, const variant *const *arguments) {
    mirror *self = instance;
    object *node = as_object(arguments[0]);
    record *known = find_record(&self->tree, node);
    if (!known && !self->is_live) track(&self->tree, node);
    if (!known) return NOTHING;
    known->has_left = false;
    /* It may have moved from where the walk has yet to go to where it has been. */
    if (self->is_passing && known->visited != self->pass) {
        LIST_PUSH(self->to_visit, uint64_t, known->node);
        self->is_out_of_order = true;
    }
    return NOTHING;
}

static variant node_removed(void *self, const variant *const *arguments) {
    note_leaving(&((mirror *)self)->tree, as_object(arguments[0]));
    return NOTHING;
}

static variant sweep(void *instance, const variant *const *arguments) {
    (void)arguments;
    mirror *self = instance;
    if (!self->is_passing && !self->changed.count) tracker_sweep(&self->tree);
    return NOTHING;
}

/* ---- Passes ---- */

static variant begin(void *instance, const variant *const *arguments) {
    (void)arguments;
    mirror *self = instance;
    if (!self->committer) return not_attached();
    begin_pass(self);
    return NOTHING;
}

/* Takes a budget in microseconds, or 0 for none. */
static variant step(void *instance, const variant *const *arguments) {
    mirror *self = instance;
    return from_bool(!self->is_passing || step_pass(self, (uint64_t)as_int(arguments[0])));
}

static variant cancel(void *self, const variant *const *arguments) {
    (void)arguments;
    ((mirror *)self)->is_passing = false;
    return NOTHING;
}

/* Takes a name and a value, which goes into the pass. */
static variant put_meta(void *instance, const variant *const *arguments) {
    mirror *self = instance;
    if (!self->is_passing) return NOTHING;
    encoder with = {&self->scratch, &self->hooks};
    scn_value value = encode(&with, arguments[1], (declared){0});
    if (with.failure) fail(self, SCN_LIMIT, "the metadata contains itself, or nests too deep");
    scn_batch_meta_set(self->batch, text_of(&self->scratch, arguments[0]), &value);
    return NOTHING;
}

static variant submit_with(mirror *self, scn_submit_options *options) {
    scn_ticket **ticket = list_grow(&self->tickets, sizeof(scn_ticket *));
    if (!ticket) fail(self, SCN_NO_MEMORY, scn_status_text(SCN_NO_MEMORY));
    scn_error error = self->error;
    scn_status status = error.status;
    options->origin = self->origin;
    if (status == SCN_OK)
        status = scn_committer_submit(self->committer, self->batch, options, ticket, &error);
    if (status == SCN_OK) return from_bool(true);
    if (ticket) self->tickets.count--;
    self->error.status = SCN_OK;
    settle_marks(self, NULL);
    return outcome(status, &error);
}

/* Ends the pass. Takes a target and the user version. */
static variant save(void *instance, const variant *const *arguments) {
    mirror *self = instance;
    if (!self->is_passing) return not_attached();
    finish_pass(self);
    scn_batch_user_version_set(self->batch, (uint64_t)as_int(arguments[3]));
    scn_target target = target_from(&self->scratch, arguments);
    return submit_with(self,
                       &(scn_submit_options){sizeof(scn_submit_options), .save_target = &target});
}

/* Ends a live pass. Gives false if there is nothing to commit. It never overwrites an edit that the
 * game has not had: the commit fails instead. */
static variant publish(void *instance, const variant *const *arguments) {
    (void)arguments;
    mirror *self = instance;
    if (!self->is_passing || !self->subscription) return not_attached();
    finish_pass(self);
    if (!self->changed.count && self->error.status == SCN_OK) return from_bool(false);
    scn_submit_options options = {sizeof options, .expect_revision = true,
                                  .expected_revision =
                                      scn_subscription_revision(self->subscription)};
    return submit_with(self, &options);
}

/* Takes whether to wait. Gives true once the oldest commit is done, and false until then. */
static variant poll(void *instance, const variant *const *arguments) {
    mirror *self = instance;
    scn_ticket **tickets = self->tickets.data;
    scn_error error;
    if (!self->tickets.count) return from_bool(false);
    int32_t timeout = as_bool(arguments[0]) ? SCN_WAIT_FOREVER : SCN_NO_WAIT;
    scn_status status = scn_ticket_wait(tickets[0], timeout, NULL, &error);
    if (status == SCN_TIMEOUT) return from_bool(false);
    settle_marks(self, status == SCN_OK ? tickets[0] : NULL);
    scn_ticket_close(tickets[0]);
    self->tickets.count--;
    for (size_t i = 0; i < self->tickets.count; i++) tickets[i] = tickets[i + 1];
    return status == SCN_OK ? from_bool(true) : outcome(status, &error);
}

/* Marks are in doubt during a commit, so edits wait for its end. */
static variant follow(void *instance, const variant *const *arguments) {
    (void)arguments;
    mirror *self = instance;
    if (!self->subscription || self->tickets.count || self->error.status) return from_bool(false);
    bool has_news = take_edits(self);
    return self->error.status ? outcome(self->error.status, &self->error) : from_bool(has_news);
}

static variant replan(void *self, const variant *const *arguments) {
    (void)arguments;
    if (!((mirror *)self)->is_passing) forget_plans(self);
    return NOTHING;
}

static variant scenes(void *instance, const variant *const *arguments) {
    (void)arguments;
    const table *texts = &((mirror *)instance)->tree.texts;
    variant paths = construct(TYPE(ARRAY), NULL);
    for (size_t i = 0; i < texts->capacity; i++)
        if (texts->slots[i].key) array_append(&paths, from_string(texts->slots[i].value));
    return paths;
}

/* ---- Who is who, for the scripts ---- */

static variant node_with_key(void *self, const variant *const *arguments) {
    const table *by_key = &((mirror *)self)->tree.by_key;
    return from_object(node_of(table_get(by_key, (uint64_t)as_int(arguments[0]))));
}

/* Takes a home and a path. */
static variant part_of(void *instance, const variant *const *arguments) {
    mirror *self = instance;
    const char *part = text_of(&self->scratch, arguments[1]);
    const record *found = find_part(&self->tree, as_object(arguments[0]), part);
    arena_reset(&self->scratch);
    return from_object(node_of(found));
}

/* Takes a node. Gives null unless it is a part. */
static variant home_of(void *instance, const variant *const *arguments) {
    mirror *self = instance;
    const record *of = track(&self->tree, as_object(arguments[0]));
    return from_object(of ? node_of(table_get(&self->tree.by_node, of->home)) : NULL);
}

/* Takes a node or null, a home or null, a scene and a path. With no node, the part was freed. */
static variant graft(void *instance, const variant *const *arguments) {
    mirror *self = instance;
    track_as_part(&self->tree, as_object(arguments[0]), as_object(arguments[1]),
                  text_of(&self->scratch, arguments[2]), text_of(&self->scratch, arguments[3]));
    arena_reset(&self->scratch);
    return NOTHING;
}

static const method METHODS_OF_MIRROR[] = {{"start", "nsi", start},
                                           {"attach", "oos", attach},
                                           {"node_added", "n", node_added},
                                           {"node_removed", "n", node_removed},
                                           {"sweep", "", sweep},
                                           {"begin", "", begin},
                                           {"step", "i", step},
                                           {"cancel", "", cancel},
                                           {"put_meta", "sv", put_meta},
                                           {"save", "sbyi", save},
                                           {"publish", "", publish},
                                           {"poll", "b", poll},
                                           {"follow", "", follow},
                                           {"replan", "", replan},
                                           {"scenes", "", scenes},
                                           {"node_with_key", "i", node_with_key},
                                           {"part_of", "ns", part_of},
                                           {"home_of", "n", home_of},
                                           {"graft", "vvss", graft},
                                           {0}};

const native_class MIRROR_CLASS = {"SceneDBMirror", sizeof(mirror), end, METHODS_OF_MIRROR};
