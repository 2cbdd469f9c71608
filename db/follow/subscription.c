/* The change log as callers see it: single commits, and subscriptions. */
#include "scenedb/follow.h"

#include "db/entities/tag.h"
#include "db/follow/history.h"
#include "db/schema/schema.h"
#include "storage/platform/platform.h"

struct scn_subscription {
    sdb_follower follower;
    sdb_arena commit_memory;
};

const char *scn_change_kind_name(scn_change_kind kind) {
    static const char *const names[] = {[SCN_CHANGE_CREATED] = "created",
                                        [SCN_CHANGE_DESTROYED] = "destroyed",
                                        [SCN_CHANGE_MOVED] = "moved",
                                        [SCN_CHANGE_REORDERED] = "reordered",
                                        [SCN_CHANGE_RENAMED] = "renamed",
                                        [SCN_CHANGE_SHELVED] = "shelved",
                                        [SCN_CHANGE_KEY] = "key",
                                        [SCN_CHANGE_ENABLED] = "enabled",
                                        [SCN_CHANGE_STATIC] = "static",
                                        [SCN_CHANGE_TAG] = "tag",
                                        [SCN_CHANGE_COMPONENT] = "component",
                                        [SCN_CHANGE_GROUP] = "group",
                                        [SCN_CHANGE_SCHEMA] = "schema",
                                        [SCN_CHANGE_META] = "meta"};
    return (size_t)kind < SDB_COUNT(names) ? names[kind] : NULL;
}

static const char *subject_name(scn_txn *txn, uint64_t topic) {
    scn_change_kind kind = sdb_topic_kind(topic);
    if (kind == SCN_CHANGE_TAG) return sdb_tag_name(txn, sdb_topic_subject(topic));
    if (kind != SCN_CHANGE_COMPONENT && kind != SCN_CHANGE_SCHEMA) return "";
    const sdb_type *type = sdb_type_get(txn, sdb_topic_subject(topic));
    return type ? type->name : "";
}

/* Copies an entry into `arena`. Its subjects are named as the transaction knows them. */
static scn_status describe(scn_txn *txn, sdb_log_entry *entry, sdb_arena *arena, scn_commit *out) {
    size_t capacity = 0;
    sdb_log_range range;
    for (sdb_log_entry counted = *entry; sdb_log_next(&txn->store, &counted, &range);) capacity++;
    scn_change *changes = sdb_arena_alloc(arena, capacity + 1, sizeof *changes);
    scn_commit commit = {.revision = entry->revision,
                         .token = entry->token,
                         .time_ms = entry->time_ms,
                         .origin = sdb_arena_copy_text(arena, entry->origin),
                         .label = sdb_arena_copy_text(arena, entry->label),
                         .changes = changes,
                         .reset = entry->reset};
    if (!changes || !commit.origin || !commit.label) return sdb_no_memory(&txn->error);

    const char *name = NULL;
    uint64_t named_topic = 0;
    while (commit.change_count < capacity && sdb_log_next(&txn->store, entry, &range)) {
        if (!name || range.topic != named_topic)
            name = sdb_arena_copy_text(arena, subject_name(txn, range.topic));
        if (!name) return sdb_no_memory(&txn->error);
        named_topic = range.topic;
        changes[commit.change_count++] =
            (scn_change){sdb_topic_kind(range.topic), name, range.first,
                         sdb_topic_lists_entities(range.topic) ? range.count : 0};
    }
    *out = commit;
    return SCN_OK;
}

scn_status scn_log_read(scn_txn *txn, uint64_t revision, scn_commit *out_commit) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_commit);
    sdb_log_entry entry;
    /* After a restore, the types and tags that the old entries name are no longer there. */
    if (!txn->reset && sdb_log_read(&txn->store, revision, &entry))
        return sdb_txn_leave(txn, describe(txn, &entry, &txn->loans, out_commit));
    return sdb_txn_leave(txn,
                         sdb_txn_fail(txn, SCN_NOT_FOUND, "revision %llu is not in the change log",
                                      (unsigned long long)revision));
}

static scn_status subscribe(scn_subscription *subscription, scn_db *db,
                            const scn_subscription_options *options, scn_error *error) {
    sdb_follower *follower = &subscription->follower;
    scn_txn *txn;
    SDB_TRY(sdb_follower_start(follower, db, options->skip_origin, &txn, error));
    if (options->since) {
        follower->place = sdb_place_at(txn, options->revision);
        if (options->token) follower->place.token = options->token;
    }
    if (!sdb_place_equal(follower->place, sdb_place_of(txn))) sdb_follower_note_backlog(follower);
    return sdb_snapshot_finish(txn, SCN_OK, error);
}

scn_status scn_subscription_open(scn_db *db, const scn_subscription_options *options,
                                 scn_subscription **out_subscription, scn_error *error) {
    if (!out_subscription)
        return sdb_fail(error, SCN_MISUSE, "%s: out_subscription is NULL", __func__);
    *out_subscription = NULL;
    SDB_TRY(sdb_db_enter(db, error));
    scn_subscription_options chosen;
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, error));
    scn_subscription *subscription = sdb_calloc(1, sizeof *subscription);
    if (!subscription) return sdb_no_memory(error);
    scn_status status = subscribe(subscription, db, &chosen, error);
    if (status == SCN_OK) {
        *out_subscription = subscription;
    } else {
        scn_subscription_close(subscription);
    }
    return status;
}

void scn_subscription_close(scn_subscription *subscription) {
    if (!subscription) return;
    sdb_follower_end(&subscription->follower);
    sdb_arena_free(&subscription->commit_memory);
    sdb_free(subscription);
}

/* Moves the place up to the next commit that is not skipped, and describes that one. `out` is left
 * alone if all are skipped. */
static scn_status read_on(scn_subscription *subscription, scn_txn *txn, scn_commit *out) {
    sdb_follower *follower = &subscription->follower;
    sdb_place newest = sdb_place_of(txn);
    while (!sdb_place_equal(follower->place, newest)) {
        sdb_log_entry entry;
        if (follower->place.revision >= newest.revision ||
            !sdb_log_read(&txn->store, follower->place.revision + 1, &entry) ||
            entry.previous_token != follower->place.token) {
            *out = (scn_commit){.revision = newest.revision,
                                .token = newest.token,
                                .time_ms = sdb_unix_time_ms(),
                                .origin = "",
                                .label = "",
                                .reset = true};
            return SCN_OK;
        }
        if (!sdb_follower_skips(follower, &entry)) {
            if (entry.revision < newest.revision) sdb_follower_note_backlog(follower);
            return describe(txn, &entry, &subscription->commit_memory, out);
        }
        follower->place = (sdb_place){entry.revision, entry.token};
    }
    return SCN_OK;
}

scn_status scn_subscription_next(scn_subscription *subscription, int32_t timeout_ms,
                                 scn_commit *out_commit, scn_error *error) {
    if (!subscription || !out_commit)
        return sdb_fail(error, SCN_MISUSE, "%s: subscription or out_commit is NULL", __func__);
    sdb_follower *follower = &subscription->follower;
    SDB_TRY(sdb_db_enter(follower->db, error));
    sdb_arena_reset(&subscription->commit_memory);
    uint64_t deadline = sdb_deadline_after(timeout_ms);
    scn_commit commit = {0};
    while (!commit.origin) {
        scn_txn *txn;
        SDB_TRY(sdb_follower_await(follower, deadline, &txn, error));
        SDB_TRY(sdb_snapshot_finish(txn, read_on(subscription, txn, &commit), error));
        /* A stream of skipped commits must not outlast the timeout. */
        if (!commit.origin && sdb_monotonic_ns() >= deadline) return sdb_nothing_came(error);
    }
    follower->place = (sdb_place){commit.revision, commit.token};
    *out_commit = commit;
    return SCN_OK;
}

uint64_t scn_subscription_revision(const scn_subscription *subscription) {
    return subscription ? subscription->follower.place.revision : 0;
}

scn_status scn_subscription_descriptor(scn_subscription *subscription, int64_t *out_descriptor,
                                       scn_error *error) {
    if (!subscription) return sdb_fail(error, SCN_MISUSE, "%s: subscription is NULL", __func__);
    return sdb_follower_descriptor(&subscription->follower, out_descriptor, error);
}
