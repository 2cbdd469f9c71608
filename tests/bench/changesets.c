/* What recording adds to a commit, and what undoing one costs: against a plain commit, and against
 * SQLite's session extension. */
#include "saves.h"

#include "scenedb/history.h"
#include "scenedb/undo.h"

typedef struct editing {
    saving moves; /* first, so that this is a context for its functions too */
    scn_undo_stack *stack;
    uint64_t digest_before; /* of the moved entities */
    void *changeset;        /* SQLite's last */
    int changeset_size;
} editing;

typedef struct edit_size {
    const char *name;
    size_t share; /* of the scene, as a divisor; 0 for one entity */
    bool scattered;
    unsigned rounds;
} edit_size;

static const edit_size SIZES[] = {
    {"one", 0, false, 301}, {"scattered", 100, true, 7}, {"clustered", 100, false, 21}};

static editing editing_begin(bench_scene *scene, const edit_size *size) {
    editing work = {
        saving_begin(scene, size->share ? scene->count / size->share : 1, size->scattered)};
    scn_undo_options options = {sizeof options, "editor"};
    MUST_DO(scn_undo_stack_open(scene->db, &options, &work.stack, &failure));
    return work;
}

static void editing_end(editing *work) {
    scn_undo_stack_close(work->stack);
    sqlite3_free(work->changeset);
    saving_end(&work->moves);
}

static uint64_t commit_moves(const saving *moves, const char *origin) {
    scn_write_options options = {sizeof options, .origin = origin};
    scn_txn *txn;
    MUST_DO(scn_txn_begin_write(moves->scene->db, &options, &txn, &failure));
    MUST(txn,
         scn_component_set(txn, scn_layout_transform(), moves->ids, moves->count, moves->values));
    commit(txn);
    return 0;
}

static uint64_t commit_recorded(void *context) { return commit_moves(context, "editor"); }
static uint64_t commit_plain(void *context) { return commit_moves(context, "game"); }

/* Where both sides write to one database, each makes moves of its own, and checks them itself. */
static uint64_t check_moved(void *context) {
    const saving *moves = context;
    require_agreement("a commit", read_scenedb(context),
                      digest_transforms(moves->ids, moves->values, moves->count));
    return 0;
}

static uint64_t undo(void *context) {
    editing *work = context;
    MUST_DO(scn_undo_stack_undo(work->stack, 1, NULL, NULL, NULL, &failure));
    return 0;
}

static void edit(void *context) {
    editing *work = context;
    move_entities(context);
    work->digest_before = read_scenedb(context);
    commit_recorded(context);
}

static uint64_t check_undone(void *context) {
    require_agreement("an undo", read_scenedb(context), ((editing *)context)->digest_before);
    return 0;
}

static void keep_history(void *context, bool on) {
    scn_txn *txn = begin_write(((saving *)context)->scene->db);
    MUST(txn, on ? scn_history_start(txn, NULL) : scn_history_stop(txn));
    commit(txn);
}

static void move_with_history(void *context) {
    keep_history(context, true);
    move_entities(context);
}

static uint64_t check_and_drop_history(void *context) {
    keep_history(context, false);
    return check_moved(context);
}

#ifdef SQLITE_ENABLE_SESSION
static uint64_t record_sqlite(void *context) {
    editing *work = context;
    sqlite3 *db = work->moves.scene->sqlite;
    sqlite3_session *session;
    if (sqlite3session_create(db, "main", &session) || sqlite3session_attach(session, NULL))
        die("opening a session: %s", sqlite3_errmsg(db));
    save_sqlite(context);
    sqlite3_free(work->changeset);
    if (sqlite3session_changeset(session, &work->changeset_size, &work->changeset))
        die("making a changeset: %s", sqlite3_errmsg(db));
    sqlite3session_delete(session);
    return 0;
}

static int refuse(void *context, int conflict, sqlite3_changeset_iter *change) {
    (void)context, (void)conflict, (void)change;
    return SQLITE_CHANGESET_ABORT;
}

static uint64_t undo_sqlite(void *context) {
    editing *work = context;
    sqlite3 *db = work->moves.scene->sqlite;
    if (sqlite3changeset_apply_v2(db, work->changeset_size, work->changeset, NULL, refuse, NULL,
                                  NULL, NULL, SQLITE_CHANGESETAPPLY_INVERT))
        die("applying a changeset: %s", sqlite3_errmsg(db));
    return 0;
}

static void edit_both(void *context) {
    edit(context);
    if (!settings.no_baseline) record_sqlite(context);
}

static void race_session(bench_scene *scene, bool undoes) {
    for (const edit_size *size = SIZES; size < SIZES + COUNT_OF(SIZES); size++) {
        editing work = editing_begin(scene, size);
        char name[32];
        snprintf(name, sizeof name, "%s_%s_sqlite", undoes ? "undo" : "record", size->name);
        race(&(bench_race){
            .row = {name, "sqlite_session", .touched = size->share ? work.moves.count : 0},
            .context = &work,
            .scenedb = {undoes ? undo : commit_recorded, .after = read_scenedb},
            .baseline = {undoes ? undo_sqlite : record_sqlite, .after = read_sqlite},
            .next_round = undoes ? edit_both : move_entities,
            .rounds = size->rounds});
        editing_end(&work);
    }
}
#else
static void race_session(bench_scene *scene, bool undoes) { (void)scene, (void)undoes; }
#endif

/* It leaves SQLite behind. The targets are for one entity and for many. */
static void race_plain(bench_scene *scene, const char *verb, bench_side side, double one,
                       double many) {
    for (const edit_size *size = SIZES; size < SIZES + COUNT_OF(SIZES); size++) {
        editing work = editing_begin(scene, size);
        char name[32];
        snprintf(name, sizeof name, "%s_%s", verb, size->name);
        bench_row row = {name,
                         "plain_commit",
                         {.within = size->share ? many : one},
                         size->share ? work.moves.count : 0};
        race(&(bench_race){
            row, &work, side, {commit_plain, move_entities, check_moved}, .rounds = size->rounds});
        editing_end(&work);
    }
}

void bench_record(bench_scene *scene) {
    race_session(scene, false);
    race_plain(scene, "record", (bench_side){commit_recorded, move_entities, check_moved}, 1.3,
               1.3);
    race_plain(scene, "history",
               (bench_side){commit_plain, move_with_history, check_and_drop_history}, 0, 0);
}

void bench_undo(bench_scene *scene) {
    race_session(scene, true);
    race_plain(scene, "undo", (bench_side){undo, edit, check_undone}, 2, 0);
}
