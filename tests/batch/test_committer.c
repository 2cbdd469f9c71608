/* The background thread and its tickets. While the stage's write transaction is open the committer
 * cannot write, which stands in for a slow disk. */
#include "scenedb/save.h"
#include "tests/support/scene.h"

#include "tests/model/stage.h"
#include "tests/support/starve.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static scn_committer *committer;
static scn_batch *batch;
static scn_batch_result result;
static scn_error error;

static void start(size_t queue_limit, int32_t timeout_ms) {
    scn_committer_options options = {sizeof options, queue_limit, timeout_ms};
    assert_ok(scn_committer_open(db, &options, &committer, NULL));
    assert_ok(scn_batch_create(NULL, &batch, NULL));
}

static void stop(void) {
    scn_committer_close(committer);
    scn_batch_destroy(batch);
    committer = NULL;
    batch = NULL;
}

static scn_ticket *submit(const scn_submit_options *options) {
    scn_ticket *ticket;
    assert_ok(scn_committer_submit(committer, batch, options, &ticket, NULL));
    return ticket;
}

static scn_ticket *submit_root(const char *name) {
    scn_batch_entity_create(batch, SCN_SCENE, name, NULL);
    return submit(NULL);
}

static scn_status finish(scn_ticket *ticket) {
    result = (scn_batch_result){sizeof result};
    scn_status status = scn_ticket_wait(ticket, SCN_WAIT_FOREVER, &result, &error);
    assert_true(scn_ticket_is_done(ticket));
    scn_ticket_close(ticket);
    return status;
}

TEST(batches_commit_in_order_and_a_failure_stops_only_its_own) {
    start(0, SCN_WAIT_FOREVER);
    scn_ticket *first = submit_root("A");
    scn_batch_entity_create(batch, SCN_SCENE, "Never", NULL);
    scn_batch_entity_detach(batch, 99);
    scn_ticket *failing = submit(NULL), *last = submit_root("B");
    commit();
    assert_ok(finish(last));
    assert_true(result.committed && result.revision == 2);
    assert_int_equal(result.failed_operation, SCN_NO_OPERATION);
    assert_status(finish(failing), SCN_NOT_FOUND);
    assert_true(!result.committed && result.failed_operation == 1);
    assert_ok(finish(first));
    assert_int_equal(result.revision, 1);
    stop();
    begin();
    assert_string_equal(outline(SCN_SCENE), "A B");
}

TEST(a_large_autosave_does_not_wait_and_a_slow_disk_fills_the_queue) {
    enum { COUNT = 10000 };
    static scn_id ids[COUNT];
    static scn_transform places[COUNT];
    scn_id first = make_many(SCN_SCENE, COUNT, false);
    start(2, SCN_WAIT_FOREVER);
    scn_ticket *tickets[3];
    for (size_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            ids[i] = first + i;
            places[i] = scn_transform_from_scale((float)(round * COUNT + i));
        }
        scn_batch_component_set(batch, scn_layout_transform(), ids, COUNT, places);
        assert_status(scn_committer_submit(committer, batch, NULL, &tickets[round], &error),
                      round < 2 ? SCN_OK : SCN_QUEUE_FULL);
    }
    assert_contains(error.message, "queue is full");
    assert_false(scn_ticket_is_done(tickets[0]));
    assert_status(scn_ticket_wait(tickets[0], 1, NULL, NULL), SCN_TIMEOUT);
    assert_status(scn_ticket_resolve(tickets[0], first, &ids[0], NULL), SCN_TIMEOUT);
    assert_status(scn_committer_flush(committer, SCN_NO_WAIT, NULL), SCN_TIMEOUT);

    commit();
    assert_ok(finish(tickets[0]));
    tickets[2] = submit(NULL); /* the refused batch is intact */
    assert_ok(scn_committer_flush(committer, SCN_WAIT_FOREVER, NULL));
    for (size_t i = 1; i < 3; i++) {
        assert_true(scn_ticket_is_done(tickets[i]));
        assert_ok(finish(tickets[i]));
    }
    stop();
    begin();
    assert_string_equal(field_of(first + COUNT - 1, "Transform", "scale"), "29999.0");
}

/* Writes a world whose keys are its letters. 'T' owns a group with 'S'. */
static scn_status autosave(const char *world, uint32_t flags) {
    scn_id ids[128] = {0};
    for (const char *letter = world; *letter; letter++) {
        scn_id *id = &ids[(size_t)*letter];
        scn_batch_key(batch, &(scn_key){.number = *letter}, id);
        scn_batch_entity_set_name(batch, *id, (char[]){*letter, '\0'});
        scn_batch_tag_add(batch, "saved", id, 1);
    }
    if (ids['T'] && ids['S']) scn_batch_group_link(batch, ids['T'], &ids['S'], 1);
    scn_batch_destroy_untouched(batch, "#saved", flags);
    return finish(submit(NULL));
}

static void reload_and_expect(const char *roots) {
    stop();
    reopen();
    assert_string_equal(outline(SCN_SCENE), roots);
    commit();
    start(0, 0);
}

TEST(a_world_written_by_key_has_no_duplicates_and_loses_the_deleted) {
    plant(SCN_SCENE, "L");
    reload_and_expect("L");
    assert_ok(autosave("ABTS", 0));
    reload_and_expect("L A B T S");
    assert_ok(autosave("ATSC", 0));
    reload_and_expect("L A T S C");

    assert_status(autosave("ATD", 0), SCN_SPLITS_GROUP);
    assert_contains(error.message, "/T");
    assert_contains(error.message, "/S");
    reload_and_expect("L A T S C");
    assert_ok(autosave("ATD", SCN_DESTROY_UNLINK));
    assert_int_equal(result.destroyed, 2);
    reload_and_expect("L A T D");
    stop();
}

TEST(a_copy_is_saved_after_the_commit) {
    commit();
    start(0, 0);
    scn_submit_options options = {sizeof options, .save_path = scratch_path("slot.scndb")};
    scn_batch_entity_create(batch, SCN_SCENE, "A", NULL);
    assert_ok(finish(submit(&options)));
    scn_peek_info info = {sizeof info};
    assert_ok(scn_peek(options.save_path, &info, NULL, NULL));
    assert_true(info.revision == result.revision && info.entities == 1);

    options.save_path = scratch_path("no such folder/slot.scndb");
    scn_id placeholder, id;
    scn_batch_entity_create(batch, SCN_SCENE, "B", &placeholder);
    scn_ticket *ticket = submit(&options);
    stop();
    assert_ok(scn_ticket_resolve(ticket, placeholder, &id, NULL));
    assert_int_not_equal(finish(ticket), SCN_OK);
    assert_true(result.committed && result.revision == 2 && id == 2);
    assert_contains(error.message, "the copy is not saved");
}

static scn_ticket *submit_to(scn_target target) {
    target.struct_size = sizeof target;
    scn_batch_entity_create(batch, SCN_SCENE, NULL, NULL);
    return submit(&(scn_submit_options){sizeof(scn_submit_options), .save_target = &target});
}

static uint64_t entities_in(scn_source source) {
    scn_peek_info info = {sizeof info};
    source.struct_size = sizeof source;
    assert_ok(scn_peek_from(&source, &info, NULL, NULL));
    return info.entities;
}

static void skip_unless_built(scn_target target) {
    scn_buffer probe = {0};
    target.struct_size = sizeof target;
    target.buffer = &probe;
    scn_status status = scn_db_save_to(db, &target, NULL, NULL, NULL);
    scn_buffer_free(&probe);
    if (status == SCN_UNSUPPORTED) skip();
}

static bool write_to_file(void *context, const void *data, size_t size) {
    return context && fwrite(data, 1, size, context) == size;
}

TEST(a_copy_goes_to_a_buffer_or_a_function) {
    skip_unless_built((scn_target){0});
    commit();
    start(0, 0);
    scn_buffer buffer = {0};
    assert_ok(finish(submit_to((scn_target){.buffer = &buffer})));
    assert_int_equal(entities_in((scn_source){.data = buffer.data, .size = buffer.size}), 1);
    scn_buffer_free(&buffer);

    const char *path = fresh_path(".save");
    FILE *file = fopen(path, "wb");
    assert_ok(finish(submit_to((scn_target){.write = write_to_file, .context = file})));
    assert_int_equal(fclose(file), 0);
    assert_int_equal(entities_in((scn_source){.path = path}), 2);
    assert_status(finish(submit_to((scn_target){.write = write_to_file})), SCN_IO);
    assert_true(result.committed);
    stop();
}

TEST(the_path_and_the_key_of_a_target_are_copied) {
    const uint8_t key[SCN_SEAL_KEY_SIZE] = {1, 2, 3};
    skip_unless_built((scn_target){.seal_key = key});
    start(0, SCN_WAIT_FOREVER);
    const char *path = fresh_path(".save");
    char *lent_path = strdup(path);
    uint8_t lent_key[SCN_SEAL_KEY_SIZE] = {1, 2, 3};
    scn_ticket *ticket = submit_to((scn_target){.path = lent_path, .seal_key = lent_key});
    lent_path[0] = 0;
    lent_key[0] = 0;
    commit();
    assert_ok(finish(ticket));
    free(lent_path);
    assert_int_equal(entities_in((scn_source){.path = path, .seal_key = key}), 1);
    assert_status(scn_peek(path, NULL, NULL, NULL), SCN_KEY_NEEDED);
    stop();
}

static void note_size(void *context) {
    scn_buffer *buffers = context;
    buffers[1].size = buffers[0].size;
}

TEST(an_abandoned_ticket_leaves_its_buffer_alone) {
    skip_unless_built((scn_target){0});
    start(0, SCN_WAIT_FOREVER);
    scn_buffer abandoned = {0}, awaited[2] = {{0}};
    scn_ticket_close(submit_to((scn_target){.buffer = &abandoned}));
    scn_ticket *ticket = submit_to((scn_target){.buffer = awaited});
    assert_ok(scn_ticket_notify(ticket, note_size, awaited, NULL));
    scn_ticket_close(ticket);
    commit();
    stop();
    assert_null(abandoned.data);
    assert_int_equal(entities_in((scn_source){.data = awaited[0].data, .size = awaited[1].size}),
                     2);
    scn_buffer_free(awaited);
}

TEST(a_target_that_cannot_work_is_refused_at_once) {
    start(0, 0);
    scn_batch_entity_create(batch, SCN_SCENE, NULL, NULL);
    scn_target target = {sizeof target};
    scn_submit_options options = {sizeof options, .save_target = &target};
    assert_status(scn_committer_submit(committer, batch, &options, NULL, &error), SCN_MISUSE);
    assert_contains(error.message, "exactly one");
    target.buffer = &(scn_buffer){0};
    assert_status(scn_committer_submit(committer, batch, &options, NULL, &error), SCN_MISUSE);
    assert_contains(error.message, "needs a ticket");
    options.save_path = "unused";
    assert_status(scn_committer_submit(committer, batch, &options, NULL, &error), SCN_MISUSE);
    assert_contains(error.message, "not both");
    assert_int_equal(scn_batch_count(batch), 1);
    stop();
}

TEST(a_save_to_a_buffer_that_runs_out_of_memory_leaves_it_empty) {
    skip_unless_built((scn_target){0});
    commit();
    uint64_t nth = 0;
    for (bool fired = true; fired;) {
        scn_buffer buffer = {0};
        scn_target target = {sizeof target, .buffer = &buffer};
        scn_submit_options options = {sizeof options, .label = "autosave", .save_target = &target};
        scn_ticket *ticket;
        start(0, 0);
        starve_arm(++nth);
        scn_status status = scn_committer_submit(committer, batch, &options, &ticket, NULL);
        if (status == SCN_OK) status = finish(ticket);
        stop();
        fired = starve_disarm();
        assert_true(status == SCN_OK || (fired && status == SCN_NO_MEMORY));
        assert_int_equal(buffer.data != NULL, status == SCN_OK);
        scn_buffer_free(&buffer);
    }
}

TEST(a_busy_file_or_a_newer_revision_fails_the_ticket) {
    start(0, SCN_NO_WAIT);
    assert_status(finish(submit_root("A")), SCN_BUSY);
    make(SCN_SCENE, "B");
    commit();
    assert_status(
        finish(submit(&(scn_submit_options){sizeof(scn_submit_options), .expect_revision = true})),
        SCN_CONFLICT);
    stop();
}

TEST(closing_flushes_whatever_was_closed_first) {
    scene_require_file();
    start(0, SCN_WAIT_FOREVER);
    for (const char *name = "A\0B\0C\0"; *name; name += 2) scn_ticket_close(submit_root(name));
    scn_db_close(db);
    db = NULL;
    commit();
    stop();
    reopen();
    assert_string_equal(outline(SCN_SCENE), "A B C");
}

typedef struct calls {
    int count;
    scn_status flush;
} calls;

static void count_call(void *context) {
    calls *seen = context;
    seen->count++;
    seen->flush = scn_committer_flush(committer, SCN_WAIT_FOREVER, NULL);
}

TEST(a_tickets_function_is_called_once_early_or_late) {
    start(0, SCN_WAIT_FOREVER);
    calls early = {0}, late = {0};
    scn_ticket *closed = submit_root("A"), *kept = submit_root("B");
    assert_ok(scn_ticket_notify(closed, count_call, &early, NULL));
    assert_status(scn_ticket_notify(closed, count_call, &late, NULL), SCN_MISUSE);
    scn_ticket_close(closed);
    assert_int_equal(early.count, 0);
    commit();
    assert_ok(scn_committer_flush(committer, SCN_WAIT_FOREVER, NULL));
    assert_true(early.count == 1 && early.flush == SCN_MISUSE);
    assert_ok(scn_ticket_notify(kept, count_call, &late, NULL));
    assert_true(late.count == 1 && late.flush == SCN_OK);
    scn_ticket_close(kept);
    stop();
}

enum { THREADS = 4, BATCHES_EACH = 25 };

static void *submit_many(void *unused) {
    scn_batch *own;
    scn_batch_create(NULL, &own, NULL);
    for (int i = 0; i < BATCHES_EACH; i++) {
        scn_batch_entity_create(own, SCN_SCENE, NULL, NULL);
        while (scn_committer_submit(committer, own, NULL, NULL, NULL) == SCN_QUEUE_FULL)
            scn_committer_flush(committer, SCN_WAIT_FOREVER, NULL);
    }
    scn_batch_destroy(own);
    return unused;
}

TEST(many_threads_share_a_committer) {
    commit();
    start(3, 0);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, submit_many, NULL), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    stop();
    begin();
    assert_int_equal(entity_count(), THREADS * BATCHES_EACH);
}

TEST(a_forked_child_neither_submits_nor_hangs) {
    start(0, SCN_WAIT_FOREVER);
    scn_ticket *ticket = submit_root("A");
    pid_t pid = fork();
    if (pid == 0) {
        bool refused = scn_committer_submit(committer, batch, NULL, NULL, NULL) == SCN_MISUSE &&
                       scn_ticket_wait(ticket, SCN_WAIT_FOREVER, NULL, NULL) == SCN_MISUSE;
        scn_committer_close(committer);
        _exit(!refused);
    }
    int outcome;
    assert_int_equal(waitpid(pid, &outcome, 0), pid);
    assert_int_equal(outcome, 0);
    commit();
    assert_ok(finish(ticket));
    stop();
}

TEST(a_read_only_database_has_no_committer) {
    scene_require_file();
    commit();
    scn_db_close(db);
    assert_ok(scn_db_open(db_path, &(scn_db_options){sizeof(scn_db_options), true}, &db, NULL));
    assert_status(scn_committer_open(db, NULL, &committer, NULL), SCN_READ_ONLY);
    assert_status(scn_committer_submit(NULL, NULL, NULL, NULL, NULL), SCN_MISUSE);
    assert_status(scn_ticket_wait(NULL, 0, NULL, NULL), SCN_MISUSE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(batches_commit_in_order_and_a_failure_stops_only_its_own),
        STAGED(a_large_autosave_does_not_wait_and_a_slow_disk_fills_the_queue),
        STAGED(a_world_written_by_key_has_no_duplicates_and_loses_the_deleted),
        STAGED(a_copy_is_saved_after_the_commit),
        STAGED(a_copy_goes_to_a_buffer_or_a_function),
        STAGED(the_path_and_the_key_of_a_target_are_copied),
        STAGED(an_abandoned_ticket_leaves_its_buffer_alone),
        STAGED(a_target_that_cannot_work_is_refused_at_once),
        STAGED(a_save_to_a_buffer_that_runs_out_of_memory_leaves_it_empty),
        STAGED(a_busy_file_or_a_newer_revision_fails_the_ticket),
        STAGED(closing_flushes_whatever_was_closed_first),
        STAGED(a_tickets_function_is_called_once_early_or_late),
        STAGED(many_threads_share_a_committer),
        STAGED(a_forked_child_neither_submits_nor_hangs),
        STAGED(a_read_only_database_has_no_committer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
