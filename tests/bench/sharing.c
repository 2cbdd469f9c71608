/* Several processes on one file: readers beside a busy writer, and notify. */
#include "workloads.h"

#include "scenedb/follow.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The scene must be closed: the child opens its own. The child dies with its parent. */
static pid_t spawn(void (*run)(void *context), void *context) {
    pid_t child = fork();
    if (child < 0) die("cannot fork");
    if (child) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    run(context);
    _exit(0);
}

static void join(pid_t child) {
    int status;
    if (waitpid(child, &status, 0) != child || status != 0) die("a child process failed");
}

/* A pipe of numbers. */
typedef struct channel {
    int ends[2];
} channel;

static channel channel_open(void) {
    channel opened;
    if (pipe(opened.ends) != 0) die("cannot make a pipe");
    return opened;
}

static void channel_close(channel *closing) {
    close(closing->ends[0]);
    close(closing->ends[1]);
}

static void send_number(const channel *to, uint64_t number) {
    if (write(to->ends[1], &number, sizeof number) != sizeof number) die("cannot write a pipe");
}

static uint64_t receive_number(const channel *from) {
    uint64_t number;
    if (read(from->ends[0], &number, sizeof number) != sizeof number) die("cannot read a pipe");
    return number;
}

/* A process that waits on a child which has died would wait for ever. */
static void stop_if_child_failed(int number, siginfo_t *child, void *unused) {
    (void)number, (void)unused;
    if (child->si_code != CLD_EXITED || child->si_status != 0) _exit(1);
}

static void watch_children(bool watch) {
    struct sigaction action = {.sa_handler = SIG_DFL};
    if (watch)
        action = (struct sigaction){.sa_sigaction = stop_if_child_failed,
                                    .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP};
    sigaction(SIGCHLD, &action, NULL);
}

static void put_transform(scn_txn *txn, scn_id id, const scn_transform *value) {
    MUST(txn, scn_component_set(txn, scn_layout_transform(), &id, 1, value));
}

/* Commits a change to an entity's transform, or with `moved` false takes it back. */
static void nudge(bench_scene *scene, size_t slot, bool moved) {
    scn_transform value = scene->transforms[slot];
    value.position.y += (float)moved;
    if (scene->db) {
        scn_txn *txn = begin_write(scene->db);
        put_transform(txn, scene->entities[slot].id, &value);
        commit(txn);
        return;
    }
    static sqlite3_stmt *update; /* only ever in a child, which has one connection */
    if (!update)
        update = sql_prepare(scene->sqlite, "UPDATE transform SET blob = ?2 WHERE id = ?1");
    sql_bind(update, 1, scene->entities[slot].id);
    sqlite3_bind_blob(update, 2, &value, sizeof value, SQLITE_TRANSIENT);
    sql_run(update);
}

/* ---- readers: the processes share a list of lookups, 100 to a transaction ---- */

enum { LOOKUPS_PER_TXN = 100, MAX_READERS = 2 };

typedef struct reading {
    path_list list;
    bool in_sqlite;
    size_t reader_count, started;
    pid_t writer, readers[MAX_READERS];
    channel ready, go, answers;
    atomic_bool *stop; /* in shared memory */
    uint64_t answer;
} reading;

static bench_scene *open_in_child(reading *work) {
    bench_scene *scene = work->list.scene;
    work->in_sqlite ? sqlite_connect(scene) : scene_open_scenedb(scene);
    return scene;
}

static void keep_writing(void *context) {
    reading *work = context;
    bench_scene *scene = open_in_child(work);
    send_number(&work->ready, 0);
    for (uint64_t seed = 3; !*work->stop;) {
        size_t slot = random_below(&seed, scene->count);
        nudge(scene, slot, true);
        nudge(scene, slot, false);
    }
}

static void read_share(void *context) {
    reading *work = context;
    bench_scene *scene = open_in_child(work);
    sqlite3_stmt *lookup = sqlite_prepare_lookup(scene->sqlite);
    send_number(&work->ready, 0);
    receive_number(&work->go);
    uint64_t sum = 0;
    for (size_t first = work->started * LOOKUPS_PER_TXN; first < work->list.count;
         first += work->reader_count * LOOKUPS_PER_TXN)
        sum += lookup ? sqlite_find_paths(lookup, &work->list, first, LOOKUPS_PER_TXN)
                      : scenedb_find_paths(scene->db, &work->list, first, LOOKUPS_PER_TXN);
    send_number(&work->answers, sum);
}

static void start_processes(reading *work, bool in_sqlite) {
    work->in_sqlite = in_sqlite;
    *work->stop = false;
    for (work->started = 0; work->started < work->reader_count; work->started++) {
        work->readers[work->started] = spawn(read_share, work);
        receive_number(&work->ready);
    }
    work->writer = spawn(keep_writing, work);
    receive_number(&work->ready);
}

static void start_on_scenedb(void *work) { start_processes(work, false); }
static void start_on_sqlite(void *work) { start_processes(work, true); }

static uint64_t let_readers_run(void *context) {
    reading *work = context;
    work->answer = 0;
    for (size_t i = 0; i < work->reader_count; i++) send_number(&work->go, 0);
    for (size_t i = 0; i < work->reader_count; i++) work->answer += receive_number(&work->answers);
    return 0;
}

static uint64_t stop_processes(void *context) {
    reading *work = context;
    *work->stop = true;
    join(work->writer);
    for (size_t i = 0; i < work->reader_count; i++) join(work->readers[i]);
    return work->answer;
}

void bench_readers(bench_scene *scene) {
    static const char *const names[MAX_READERS][2] = {{"one_reader", "one_reader_lookups"},
                                                      {"two_readers", "two_readers_lookups"}};
    scene_open(scene);
    scene_close(scene);
    reading work = {path_list_create(scene, amount(2000) * LOOKUPS_PER_TXN),
                    .ready = channel_open(), .go = channel_open(), .answers = channel_open()};
    work.stop =
        mmap(NULL, sizeof *work.stop, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (work.stop == MAP_FAILED) die("cannot share memory");
    watch_children(true);
    for (size_t i = 0; i < MAX_READERS; i++) {
        work.reader_count = i + 1;
        race(&(bench_race){.row = {names[i][0], "sqlite", .touched = work.list.count},
                           .context = &work,
                           .scenedb = {let_readers_run, start_on_scenedb, stop_processes},
                           .baseline = {let_readers_run, start_on_sqlite, stop_processes},
                           .rounds = 3});
        report_figure(names[i][1], "/s",
                      1e3 * (double)work.list.count / row_named(names[i][0])->scenedb_ms, NULL, 0,
                      (bench_target){0});
    }
    watch_children(false);
    munmap(work.stop, sizeof *work.stop);
    channel_close(&work.ready);
    channel_close(&work.go);
    channel_close(&work.answers);
    free(work.list.paths);
}

/* ---- notify ---- */

typedef struct waking {
    bench_scene *scene;
    bool subscribes; /* else the sleeper reads the revision from a pipe */
    unsigned rounds;
    channel pipe, replies;
} waking;

static uint64_t clock_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t await_commit(scn_subscription *subscription) {
    scn_commit commit;
    MUST_DO(scn_subscription_next(subscription, SCN_WAIT_FOREVER, &commit, &failure));
    return commit.revision;
}

/* For each commit, replies with when it woke and the revision. Then with its CPU time when idle. */
static void sleep_and_wake(void *context) {
    waking *work = context;
    scn_subscription *subscription = NULL;
    if (work->subscribes) {
        scene_open_scenedb(work->scene);
        MUST_DO(scn_subscription_open(work->scene->db, NULL, &subscription, &failure));
    }
    send_number(&work->replies, 0);
    for (unsigned round = 0; round < work->rounds; round++) {
        uint64_t revision = subscription ? await_commit(subscription) : receive_number(&work->pipe);
        send_number(&work->replies, clock_ns(CLOCK_MONOTONIC));
        send_number(&work->replies, revision);
    }
    uint64_t start = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    scn_commit commit;
    if (subscription) scn_subscription_next(subscription, (int32_t)amount(1000), &commit, NULL);
    send_number(&work->replies, clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start);
    scn_subscription_close(subscription);
}

typedef struct wake_times {
    double after_commit_ms; /* from its return; 0 if the sleeper was awake by then */
    double with_commit_ms;  /* from its call */
    double idle_cpu_ms;
} wake_times;

static wake_times time_waking(bench_scene *scene, bool subscribes) {
    waking work = {scene, subscribes, 2 * run_count(100), channel_open(), channel_open()};
    double *after = allocate(2 * (size_t)work.rounds, sizeof *after), *with = after + work.rounds;
    scene_close(scene);
    pid_t sleeper = spawn(sleep_and_wake, &work);
    scene_open_scenedb(scene);
    receive_number(&work.replies);
    for (unsigned round = 0; round < work.rounds; round++) {
        usleep(1000); /* lets the other process fall asleep */
        scn_transform value = scene->transforms[0];
        value.position.y += (float)(round % 2 == 0); /* the last round takes it back */
        scn_txn *txn = begin_write(scene->db);
        put_transform(txn, scene->entities[0].id, &value);
        uint64_t revision, called = clock_ns(CLOCK_MONOTONIC);
        MUST_DO(scn_txn_commit(txn, &revision, &failure));
        uint64_t returned = clock_ns(CLOCK_MONOTONIC);
        if (!subscribes) send_number(&work.pipe, revision);
        uint64_t woke = receive_number(&work.replies);
        require_agreement("notify", receive_number(&work.replies), revision);
        after[round] = woke > returned ? (double)(woke - returned) / 1e6 : 0;
        with[round] = (double)(woke - called) / 1e6;
    }
    wake_times times = {median(after, work.rounds), median(with, work.rounds),
                        (double)receive_number(&work.replies) / 1e6};
    join(sleeper);
    channel_close(&work.pipe);
    channel_close(&work.replies);
    free(after);
    return times;
}

void bench_notify(bench_scene *scene) {
    scene_open_scenedb(scene);
    watch_children(true);
    wake_times ours = time_waking(scene, true);
    wake_times theirs = settings.no_baseline ? ours : time_waking(scene, false);
    watch_children(false);
    report_row((bench_row){"notify",
                           "pipe",
                           {.within = 10},
                           .scenedb_ms = ours.after_commit_ms,
                           .baseline_ms = theirs.after_commit_ms});
    report_row((bench_row){"notify_with_commit", "commit_and_pipe",
                           .scenedb_ms = ours.with_commit_ms,
                           .baseline_ms = theirs.with_commit_ms});
    report_figure("notify_idle_second_cpu", "ms", ours.idle_cpu_ms, NULL, 0, (bench_target){0});
}
