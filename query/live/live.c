/* Live queries. A step asks the selector what it depends on, takes the entities that the log lists
 * under those topics as candidates, and tests only them. */
#include "scenedb/live.h"

#include "db/entities/hierarchy.h"
#include "db/follow/history.h"
#include "query/engine/match.h"
#include "storage/platform/platform.h"

struct scn_live {
    sdb_follower follower; /* its place is that of `matches` */
    scn_query *selector;
    scn_id current;
    sdb_idset matches;
    /* For the first step: all matches are news, or changes count from an earlier place. */
    bool enter_all, look_back;
    sdb_place earlier;
    sdb_ids entered, left, changed;
};

/* Entities whose matching may have changed. */
typedef struct candidates {
    bool all;
    sdb_idset singles;
    sdb_idset subtrees;
} candidates;

typedef struct step {
    scn_live *live;
    scn_txn *txn;
    bool reset;
    candidates reported; /* because of commits to report */
    candidates skipped;  /* because of the others */
    sdb_idset touched;   /* listed in a commit to report */
    sdb_idset tested;    /* every id that may enter or leave */
    sdb_idset found;     /* the matches among them */
} step;

static bool lists(const sdb_ids *sorted, uint64_t topic) {
    size_t low = 0, high = sorted->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sorted->items[middle] < topic) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < sorted->count && sorted->items[low] == topic;
}

static void add_candidates(candidates *into, const sdb_dependencies *depends,
                           const sdb_log_range *range) {
    scn_change_kind kind = sdb_topic_kind(range->topic);
    into->all |= kind == SCN_CHANGE_SCHEMA;
    if (into->all || !lists(&depends->topics, range->topic)) return;
    if (depends->reach == SDB_REACH_ANY) {
        into->all = true;
    } else if (lists(&depends->inherited, range->topic)) {
        sdb_idset_add_range(&into->subtrees, range->first, range->count);
    } else {
        sdb_idset_add_range(&into->singles, range->first, range->count);
    }
}

/* Leaves all the candidates in `singles`. */
static void add_descendants(scn_txn *txn, candidates *set) {
    if (set->all) return;
    sdb_idset reached = {0};
    sdb_idset_unite(&reached, &set->subtrees);
    for (scn_id id = 0; (id = sdb_idset_next(&set->subtrees, id));) {
        if (sdb_is_alive(txn, id)) sdb_descendants_add_to(txn, id, &reached);
    }
    sdb_idset_unite(&set->singles, &reached);
    sdb_idset_free(&reached);
}

static scn_status read_log(step *job) {
    const scn_live *live = job->live;
    sdb_place from = live->look_back ? live->earlier : live->follower.place;
    job->reset = !sdb_place_leads_to(live->follower.place, job->txn) ||
                 (live->look_back && !sdb_place_leads_to(from, job->txn));
    job->reported.all = job->reset;
    if (job->reset) return SCN_OK;

    sdb_dependencies depends = {0};
    scn_status status = sdb_query_dependencies(job->txn, live->selector, &depends);
    sdb_history history = sdb_history_between(job->txn, from.revision, scn_txn_revision(job->txn));
    for (sdb_log_range range; status == SCN_OK && sdb_history_next(&history, &range);) {
        bool skipped = sdb_follower_skips(&live->follower, &history.commit);
        if (!skipped && sdb_topic_lists_entities(range.topic))
            sdb_idset_add_range(&job->touched, range.first, range.count);
        if (history.revision > live->follower.place.revision)
            add_candidates(skipped ? &job->skipped : &job->reported, &depends, &range);
    }
    sdb_ids_free(&depends.topics);
    sdb_ids_free(&depends.inherited);
    add_descendants(job->txn, &job->reported);
    add_descendants(job->txn, &job->skipped);
    return status;
}

static scn_status test_candidates(step *job) {
    const scn_live *live = job->live;
    if (job->reported.all || job->skipped.all) {
        SDB_TRY(sdb_query_match(job->txn, live->selector, live->current, NULL, &job->found));
        sdb_idset_unite(&job->tested, &live->matches);
        sdb_idset_unite(&job->tested, &job->found);
        return SCN_OK;
    }
    sdb_idset_unite(&job->tested, &job->reported.singles);
    sdb_idset_unite(&job->tested, &job->skipped.singles);
    if (!job->tested.chunk_count) return SCN_OK;
    return sdb_query_match(job->txn, live->selector, live->current, &job->tested, &job->found);
}

static const sdb_chunk *chunk_of(const sdb_idset *set, uint64_t number) {
    static const sdb_chunk nobody;
    const sdb_chunk *chunk = sdb_idset_seek(set, number);
    return chunk && chunk->number == number ? chunk : &nobody;
}

static void list_bits(sdb_ids *list, scn_id first, uint64_t bits) {
    for (; bits; bits &= bits - 1) sdb_ids_push(list, first + sdb_lowest_bit(bits));
}

static void report_chunk(const step *job, uint64_t number) {
    scn_live *live = job->live;
    const sdb_chunk *old = chunk_of(&live->matches, number), *found = chunk_of(&job->found, number);
    const sdb_chunk *tested = chunk_of(&job->tested, number);
    const sdb_chunk *touched = chunk_of(&job->touched, number);
    const sdb_chunk *reported = chunk_of(&job->reported.singles, number);
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        scn_id first = number * SDB_CHUNK_IDS + word * 64;
        uint64_t before = old->words[word];
        uint64_t after = (before & ~tested->words[word]) | found->words[word];
        if (live->enter_all) {
            list_bits(&live->entered, first, after);
            continue;
        }
        uint64_t news =
            job->reported.all ? UINT64_MAX : reported->words[word] | touched->words[word];
        list_bits(&live->entered, first, after & ~before & news);
        list_bits(&live->left, first, before & ~after & news);
        list_bits(&live->changed, first,
                  before & after & (job->reset ? UINT64_MAX : touched->words[word]));
    }
}

/* False when out of memory, with the matches as they were. */
static bool report_and_apply(step *job) {
    scn_live *live = job->live;
    sdb_idset concerned = {0};
    sdb_idset_unite(&concerned, &job->tested);
    sdb_idset_unite(&concerned, &job->touched);
    if (live->enter_all) sdb_idset_unite(&concerned, &live->matches);
    for (size_t at = 0; at < concerned.chunk_count; at++)
        report_chunk(job, concerned.chunks[at]->number);
    bool whole = !concerned.failed && !job->found.failed && !job->reported.singles.failed &&
                 !live->entered.failed && !live->left.failed && !live->changed.failed;
    sdb_idset_free(&concerned);

    /* Make room first, so that changing the matches cannot fail halfway. */
    for (size_t at = 0; at < job->found.chunk_count; at++)
        sdb_idset_add_chunk(&live->matches, &(sdb_chunk){.number = job->found.chunks[at]->number});
    whole = whole && !live->matches.failed;
    live->matches.failed = false;
    if (!whole) return false;
    sdb_idset_subtract(&live->matches, &job->tested);
    sdb_idset_unite(&live->matches, &job->found);
    return true;
}

static void clear_difference(scn_live *live) {
    sdb_ids_free(&live->entered);
    sdb_ids_free(&live->left);
    sdb_ids_free(&live->changed);
}

scn_status scn_live_step(scn_live *live, scn_txn *txn, scn_live_difference *out_difference) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, live);
    SDB_REQUIRE(txn, out_difference);
    SDB_TRY(sdb_db_enter(live->follower.db, &txn->error));
    if (txn->store.writable)
        return sdb_txn_fail(txn, SCN_MISUSE,
                            "a live query follows commits: use a read transaction");
    clear_difference(live);

    step job = {.live = live, .txn = txn};
    scn_status status = read_log(&job);
    if (status == SCN_OK) status = test_candidates(&job);
    status = sdb_txn_leave(txn, status);
    if (status == SCN_OK && !report_and_apply(&job)) status = sdb_no_memory(&txn->error);
    sdb_idset *sets[] = {&job.reported.singles,
                         &job.reported.subtrees,
                         &job.skipped.singles,
                         &job.skipped.subtrees,
                         &job.touched,
                         &job.tested,
                         &job.found};
    for (size_t at = 0; at < SDB_COUNT(sets); at++) sdb_idset_free(sets[at]);
    if (status != SCN_OK) return status;

    live->follower.place = sdb_place_of(txn);
    live->enter_all = live->look_back = false;
    *out_difference = (scn_live_difference){.revision = live->follower.place.revision,
                                            .entered = live->entered.items,
                                            .entered_count = live->entered.count,
                                            .left = live->left.items,
                                            .left_count = live->left.count,
                                            .changed = live->changed.items,
                                            .changed_count = live->changed.count,
                                            .reset = job.reset};
    return SCN_OK;
}

static scn_status start(scn_live *live, scn_db *db, const char *selector,
                        const scn_live_options *options, scn_error *error) {
    if (options->parameter_count && !options->parameters)
        return sdb_fail(error, SCN_MISUSE, "scn_live_open: parameters is NULL");
    SDB_TRY(scn_query_prepare_selector(selector, &live->selector, NULL, error));
    for (size_t at = 0; at < options->parameter_count; at++) {
        const scn_named_value *parameter = &options->parameters[at];
        SDB_TRY(scn_query_bind(live->selector, parameter->name, &parameter->value, error));
    }
    SDB_TRY(sdb_query_require_selector(live->selector, error));
    live->current = options->current ? options->current : SCN_SCENE;
    live->enter_all = options->enter_all;

    scn_txn *txn;
    SDB_TRY(sdb_follower_start(&live->follower, db, options->skip_origin, &txn, error));
    if (options->since && !options->enter_all) {
        live->earlier = sdb_place_at(txn, options->revision);
        live->look_back = !sdb_place_equal(live->earlier, live->follower.place);
    }
    if (live->enter_all || live->look_back) sdb_follower_note_backlog(&live->follower);
    scn_status status = sdb_query_match(txn, live->selector, live->current, NULL, &live->matches);
    if (status == SCN_OK && live->matches.failed) status = sdb_no_memory(&txn->error);
    return sdb_snapshot_finish(txn, status, error);
}

scn_status scn_live_open(scn_db *db, const char *selector, const scn_live_options *options,
                         scn_live **out_live, scn_error *error) {
    if (!out_live) return sdb_fail(error, SCN_MISUSE, "%s: out_live is NULL", __func__);
    *out_live = NULL;
    SDB_TRY(sdb_db_enter(db, error));
    scn_live_options chosen;
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, error));
    scn_live *live = sdb_calloc(1, sizeof *live);
    if (!live) return sdb_no_memory(error);
    scn_status status = start(live, db, selector, &chosen, error);
    if (status == SCN_OK) {
        *out_live = live;
    } else {
        scn_live_close(live);
    }
    return status;
}

void scn_live_close(scn_live *live) {
    if (!live) return;
    clear_difference(live);
    sdb_idset_free(&live->matches);
    scn_query_destroy(live->selector);
    sdb_follower_end(&live->follower);
    sdb_free(live);
}

scn_status scn_live_wait(scn_live *live, int32_t timeout_ms, scn_error *error) {
    if (!live) return sdb_fail(error, SCN_MISUSE, "%s: live is NULL", __func__);
    SDB_TRY(sdb_db_enter(live->follower.db, error));
    if (live->enter_all || live->look_back) return SCN_OK;
    scn_txn *txn;
    SDB_TRY(sdb_follower_await(&live->follower, sdb_deadline_after(timeout_ms), &txn, error));
    sdb_follower_note_backlog(&live->follower); /* the step is due until it is taken */
    return sdb_snapshot_finish(txn, SCN_OK, error);
}

scn_status scn_live_matches(const scn_live *live, scn_id *out_ids, size_t capacity,
                            size_t *out_count, scn_error *error) {
    if (!live || !out_count || (capacity && !out_ids))
        return sdb_fail(error, SCN_MISUSE, "%s: an argument is NULL", __func__);
    *out_count = sdb_idset_list(&live->matches, out_ids, capacity);
    return SCN_OK;
}

scn_status scn_live_descriptor(scn_live *live, int64_t *out_descriptor, scn_error *error) {
    if (!live) return sdb_fail(error, SCN_MISUSE, "%s: live is NULL", __func__);
    return sdb_follower_descriptor(&live->follower, out_descriptor, error);
}
