/* Saving without a hitch: a batch records changes with no transaction and no I/O, a committer
 * writes batches on a thread of its own, and a ticket tells how one went. The rules in base.h apply
 * throughout. */
#ifndef SCENEDB_BATCH_H
#define SCENEDB_BATCH_H

#include "scenedb/component.h"
#include "scenedb/entity.h"
#include "scenedb/tag.h"
#include "scenedb/types.h"

SCN_BEGIN_DECLS

typedef struct scn_batch scn_batch;
typedef struct scn_committer scn_committer;
typedef struct scn_ticket scn_ticket;

/* ---- Batches ---- */

typedef struct scn_batch_options {
    size_t struct_size;
    /* Pass over entities that no longer exist instead of failing. What would be created or attached
     * under one is passed over too; its placeholder stands for SCN_NO_ID. */
    bool skip_missing;
} scn_batch_options;

/** Makes an empty batch, which belongs to no database. End with scn_batch_destroy. Keep it from one
 *  autosave to the next: it reuses its memory. */
SCN_API scn_status scn_batch_create(const scn_batch_options *options, scn_batch **out_batch,
                                    scn_error *error);
SCN_API void scn_batch_destroy(scn_batch *batch);

/** Forgets the operations, the placeholders and any failure. */
SCN_API void scn_batch_clear(scn_batch *batch);

/** How many operations are recorded: one for each call below. */
SCN_API size_t scn_batch_count(const scn_batch *batch);

/** Why recording failed; its status is SCN_OK if it has not. Never NULL. */
SCN_API const scn_error *scn_batch_error(const scn_batch *batch);

/* ---- Recording ----
 *
 * scn_batch_X records scn_X, to be run in order. Arguments are copied now and checked against the
 * file then. Removing a tag, component or group member that is not there is no failure.
 *
 * A placeholder is an scn_id that stands for an entity whose id is not known yet. Until its batch
 * is submitted or cleared, it may be given to that batch wherever an entity can: also as a parent,
 * in an `entity` field of a struct and as a value of SCN_KIND_ENTITY.
 *
 * A name, key or string that ends in part of a character, as when a char array cut it short, loses
 * that part. Encoded bytes and the strings in a struct's `any` member are taken as they are.
 *
 * Recording fails only with SCN_MISUSE, SCN_LIMIT or SCN_NO_MEMORY. The batch then gives that
 * status for everything until it is cleared, so half a world is never saved and it is enough to
 * check the submit. The detail is in scn_batch_error(). */

/** Gives a placeholder for the entity with each key. If a key is new, its entity is created as the
 *  last root of the scene, unnamed. */
SCN_API scn_status scn_batch_key(scn_batch *batch, const scn_key *key, scn_id *out_placeholder);
SCN_API scn_status scn_batch_key_many(scn_batch *batch, const scn_key *keys, size_t count,
                                      scn_id *out_placeholders);

/** Gives a placeholder that only refers to a key: it neither creates an entity nor touches one. In
 *  a value, it stands for the entity that has the key when the whole batch is done, or for null if
 *  none has. Elsewhere it stands for the one that has the key at that step; if none has, that is a
 *  missing entity, except that destroying it is no failure. */
SCN_API scn_status scn_batch_key_ref(scn_batch *batch, const scn_key *key, scn_id *out_placeholder);
SCN_API scn_status scn_batch_key_ref_many(scn_batch *batch, const scn_key *keys, size_t count,
                                          scn_id *out_placeholders);

/** Gives a placeholder for the entity at a plain path, such as "Arm/Sword" below an instance, or
 *  "~/Goblin" from anywhere. A path that leads nowhere is a missing entity. */
SCN_API scn_status scn_batch_entity_find_relative(scn_batch *batch, scn_id start, const char *path,
                                                  scn_id *out_placeholder);

/** `out_placeholder` may be NULL. */
SCN_API scn_status scn_batch_entity_create(scn_batch *batch, scn_id parent, const char *name,
                                           scn_id *out_placeholder);
SCN_API scn_status scn_batch_entity_set_name(scn_batch *batch, scn_id entity, const char *name);
SCN_API scn_status scn_batch_entity_set_key(scn_batch *batch, scn_id entity, const scn_key *key);
SCN_API scn_status scn_batch_entity_set_enabled(scn_batch *batch, scn_id entity, bool enabled);
SCN_API scn_status scn_batch_entity_set_static(scn_batch *batch, scn_id entity, bool is_static);
SCN_API scn_status scn_batch_entity_attach(scn_batch *batch, scn_id parent, const scn_id *children,
                                           size_t count, const scn_attach_options *options);
SCN_API scn_status scn_batch_entity_detach(scn_batch *batch, scn_id entity);

/** Puts those of the entities that are siblings in the order given, moving as few as it can. Each
 *  keeps its parent. An entity that is listed twice counts the first time. */
SCN_API scn_status scn_batch_keep_order(scn_batch *batch, const scn_id *entities, size_t count);

SCN_API scn_status scn_batch_entity_destroy(scn_batch *batch, scn_id entity);
SCN_API scn_status scn_batch_entity_destroy_tree(scn_batch *batch, scn_id entity);
SCN_API scn_status scn_batch_entity_destroy_many(scn_batch *batch, const scn_id *entities,
                                                 size_t count, uint32_t flags);

SCN_API scn_status scn_batch_tag_add(scn_batch *batch, const char *tag, const scn_id *entities,
                                     size_t count);
SCN_API scn_status scn_batch_tag_remove(scn_batch *batch, scn_id entity, const char *tag,
                                        scn_tag_match match);
SCN_API scn_status scn_batch_tag_remove_except(scn_batch *batch, scn_id entity,
                                               const char *const *tags, size_t count,
                                               scn_tag_match match);

/** `out_placeholder`, which may be NULL, stands for the new tag key in scn_batch_tag_remove_keyed
 *  and in scn_ticket_resolve. */
SCN_API scn_status scn_batch_tag_add_keyed(scn_batch *batch, scn_id entity, const char *tag,
                                           scn_tag_key *out_placeholder);
SCN_API scn_status scn_batch_tag_remove_keyed(scn_batch *batch, scn_id entity, scn_tag_key key);

SCN_API scn_status scn_batch_group_link(scn_batch *batch, scn_id owner, const scn_id *members,
                                        size_t count);
SCN_API scn_status scn_batch_group_unlink(scn_batch *batch, scn_id owner, scn_id member);

/** `out_placeholders`, which may be NULL, gets one for each copy of `prefab`. */
SCN_API scn_status scn_batch_prefab_instantiate(scn_batch *batch, scn_id prefab, scn_id parent,
                                                size_t count, scn_id *out_placeholders);

/** scn_batch_key_many, except that a new key goes to a new copy of `prefab` under `parent`. An
 *  entity that has its key already stays as and where it is. */
SCN_API scn_status scn_batch_prefab_instantiate_keyed(scn_batch *batch, scn_id prefab,
                                                      scn_id parent, const scn_key *keys,
                                                      size_t count, scn_id *out_placeholders);

SCN_API scn_status scn_batch_component_define(scn_batch *batch, const scn_layout *layout);

/** Also copies the strings and lists that the structs point to. */
SCN_API scn_status scn_batch_component_set(scn_batch *batch, const scn_layout *layout,
                                           const scn_id *entities, size_t count,
                                           const void *structs);
SCN_API scn_status scn_batch_component_set_encoded(scn_batch *batch, const scn_layout *layout,
                                                   const scn_id *entities, size_t count,
                                                   const void *encoded, size_t size);
SCN_API scn_status scn_batch_component_remove(scn_batch *batch, scn_id entity,
                                              const char *component);
SCN_API scn_status scn_batch_field_set(scn_batch *batch, scn_id entity, const char *component,
                                       const scn_named_value *fields, size_t count);

SCN_API scn_status scn_batch_meta_set(scn_batch *batch, const char *name, const scn_value *value);
SCN_API scn_status scn_batch_user_version_set(scn_batch *batch, uint64_t version);

/** Destroys the matches of a selector that the batch does not touch, so that a game can write its
 *  world without tracking deletions. This runs after all other operations, wherever it is recorded,
 *  as a destroy by query with those scn_destroy_flags: a refusal fails the whole batch.
 *
 *  A batch touches what it creates and every entity that it names, except one whose id appears only
 *  inside a value. The selector may name the component of any layout that the batch was given, even
 *  for no entities. */
SCN_API scn_status scn_batch_destroy_untouched(scn_batch *batch, const char *selector,
                                               uint32_t flags);

typedef enum scn_untouched_flags {
    /* Remove only components and tags that the batch writes somewhere, even to no entities. The
     * others may come from a prefab, a mod or a newer build. */
    SCN_UNTOUCHED_KEEP_UNMENTIONED = 1
} scn_untouched_flags;

/** Says that the entities have only what this batch gives them. After the other operations, and
 *  before scn_batch_destroy_untouched, it removes each component that the batch did not write to
 *  them and each tag instance that it did not add. `flags` are scn_untouched_flags. */
SCN_API scn_status scn_batch_remove_untouched(scn_batch *batch, const scn_id *entities,
                                              size_t count, uint32_t flags);

/** Runs the batch now, all or nothing, as part of a write transaction. The batch is left as it is.
 *  `out_ticket`, which may be NULL, gets a finished ticket whose revision is 0; it gets NULL only
 *  if the batch could not be started. */
SCN_API scn_status scn_batch_apply(scn_txn *txn, const scn_batch *batch, scn_ticket **out_ticket);

/* ---- The committer. It may be used from many threads at once. ---- */

typedef struct scn_committer_options {
    size_t struct_size;
    size_t queue_limit; /* unfinished batches, with the one being written; default 8 */
    int32_t timeout_ms; /* how long a batch waits for another writer; default: the database's */
} scn_committer_options;

/** Starts the background thread. End with scn_committer_close. SCN_READ_ONLY if `db` is. */
SCN_API scn_status scn_committer_open(scn_db *db, const scn_committer_options *options,
                                      scn_committer **out_committer, scn_error *error);

/** Waits until every submitted batch has finished, then stops the thread. */
SCN_API void scn_committer_close(scn_committer *committer);

typedef struct scn_submit_options {
    size_t struct_size;
    const char *save_path; /* after the commit, save a copy of the database there */
    const char *origin;    /* these four as in scn_write_options */
    const char *label;
    bool expect_revision;
    uint64_t expected_revision;
    /* In place of save_path: any target. Its path and key are copied, and the key's copy is wiped.
     * A `write` function runs on the committer's thread, and its context must last until the batch
     * has finished. A `buffer` needs a ticket, and must last until that finishes or is abandoned.
     */
    const scn_target *save_target;
} scn_submit_options;

/** Queues the batch's operations and returns at once, leaving the batch empty. Batches commit in
 *  order, each all or nothing; one that fails does not stop the next. `out_ticket` may be NULL.
 *  Fails with SCN_QUEUE_FULL or the batch's own failure, and leaves the batch as it was. */
SCN_API scn_status scn_committer_submit(scn_committer *committer, scn_batch *batch,
                                        const scn_submit_options *options, scn_ticket **out_ticket,
                                        scn_error *error);

/** Waits until the batches submitted so far have finished, as before a quickload. SCN_TIMEOUT if
 *  they have not; their own failures are on their tickets. */
SCN_API scn_status scn_committer_flush(scn_committer *committer, int32_t timeout_ms,
                                       scn_error *error);

/* ---- Tickets. One may be used from many threads at once, and may outlive its committer. ---- */

/** Polls; never waits. */
SCN_API bool scn_ticket_is_done(const scn_ticket *ticket);

#define SCN_NO_OPERATION SIZE_MAX

typedef struct scn_batch_result {
    size_t struct_size;
    bool committed;          /* true after a failure if only saving the copy failed */
    uint64_t revision;       /* the durable revision that holds the batch */
    size_t failed_operation; /* its index from 0, or SCN_NO_OPERATION */
    uint64_t skipped;        /* how often skip_missing passed over an entity */
    uint64_t destroyed;      /* entities */
} scn_batch_result;

/** Waits for the batch and gives its status and error, as often as it is asked. SCN_TIMEOUT, which
 *  no batch fails with, means that it has not finished. `result` may be NULL; set its struct_size
 *  before the call. It is filled in for a failed batch too. */
SCN_API scn_status scn_ticket_wait(scn_ticket *ticket, int32_t timeout_ms, scn_batch_result *result,
                                   scn_error *error);

/** The id that a placeholder of the ticket's batch stands for; any other id gives itself. Does not
 *  wait: SCN_TIMEOUT until the batch has finished, and its status if it did not commit. */
SCN_API scn_status scn_ticket_resolve(scn_ticket *ticket, scn_id placeholder, scn_id *out_id,
                                      scn_error *error);

/** Calls `done` exactly once, even if the ticket is closed first: on the committer's thread when
 *  the batch finishes, or before returning if it has. This is the way to a future or a task. `done`
 *  may use and close tickets and submit batches, but must not wait for a later batch, or flush or
 *  close the committer. SCN_MISUSE if an earlier function is still waiting to be called. */
SCN_API scn_status scn_ticket_notify(scn_ticket *ticket, void (*done)(void *context), void *context,
                                     scn_error *error);

/** Gives up the handle. The batch goes on. Unless a function is waiting to be called, this abandons
 *  the ticket: a target's `buffer` that has not been filled in yet is left alone. */
SCN_API void scn_ticket_close(scn_ticket *ticket);

SCN_END_DECLS
#endif
