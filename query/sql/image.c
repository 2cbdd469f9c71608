#include "query/sql/image.h"

#include "query/sql/forks.h"
#include "query/sql/refresh.h"
#include "storage/platform/platform.h"
#include "storage/support/progress.h"

#include <inttypes.h>
#include <stdio.h>

/* An image is one allocation, and SQLite makes none of 2 GiB. Its default limit is half that. */
enum { LARGEST_IMAGE = 0x7FFF0000 };

struct sdb_image {
    atomic_uint references;
    char name[64];
    sdb_sql keeper; /* idle: SQLite frees the image with its last connection */
    sdb_head head;
};

typedef struct shared_mirror {
    sdb_extension extension;
    sdb_monitor *monitor;
    bool is_held;     /* by a thread that refreshes it */
    sdb_image *image; /* only the holder may use it; NULL until one is built */
} shared_mirror;

/* ---- Images ---- */

void sdb_image_connect(const sdb_image *image, bool writable, sdb_sql *sql) {
    sql->label = "the mirror in memory";
    sdb_sql_open_in_memory(sql, image->name, writable);
}

uint64_t sdb_image_revision(const sdb_image *image) { return image->head.revision; }

void sdb_image_release(sdb_image *image) {
    if (!image || atomic_fetch_sub(&image->references, 1) > 1) return;
    sdb_sql_close(&image->keeper, NULL);
    sdb_free(image);
}

/* NULL when out of memory; any other failure is the keeper's. SQLite's names are shared by the
 * process, and so by any other copy of this library in it. */
static sdb_image *create_image(void) {
    static atomic_uint_fast64_t serial;
    sdb_image *image = sdb_calloc(1, sizeof *image);
    if (!image) return NULL;
    atomic_init(&image->references, 1);
    snprintf(image->name, sizeof image->name, "/scenedb-%p-%" PRIu64, (void *)&serial,
             (uint64_t)atomic_fetch_add(&serial, 1));
    sdb_image_connect(image, true, &image->keeper);
    if (sdb_sql_ok(&image->keeper))
        sqlite3_file_control(image->keeper.db, "main", SQLITE_FCNTL_SIZE_LIMIT,
                             &(sqlite3_int64){LARGEST_IMAGE});
    return image;
}

/* ---- Refreshing ---- */

static void replace_image(shared_mirror *mirror, sdb_image *image) {
    sdb_image_release(mirror->image);
    mirror->image = image;
}

/* Puts a new image in place: a copy of the present one, or else one that is built. */
static scn_status renew(shared_mirror *mirror, scn_db *db, const scn_progress *progress,
                        scn_error *error) {
    sdb_image *image = create_image();
    if (!image) return sdb_no_memory(error);
    sdb_sql sql = {.progress = *progress, .failure = image->keeper.failure}, present = {0};
    sdb_image_connect(image, true, &sql);
    if (mirror->image) {
        image->head = mirror->image->head;
        sdb_sql_run(&sql, "PRAGMA page_size = %d", SDB_MIRROR_PAGE_SIZE);
        sdb_image_connect(mirror->image, false, &present);
        sdb_sql_copy(&present, &sql);
    } else {
        sdb_mirror_build(&sql, db, &image->head);
    }
    scn_status status = sdb_sql_close(&sql, error);
    if (status == SCN_OK)
        replace_image(mirror, image);
    else
        sdb_image_release(image);
    return status;
}

/* Drops the image if it cannot catch up. A rollback is relied on only after cancelling. */
static scn_status catch_up(shared_mirror *mirror, scn_db *db, const scn_progress *progress,
                           scn_error *error) {
    if (atomic_load(&mirror->image->references) > 1) SDB_TRY(renew(mirror, db, progress, error));
    sdb_sql sql = {.progress = *progress};
    sdb_head head = {0};
    sdb_image_connect(mirror->image, true, &sql);
    bool caught_up = sdb_mirror_catch_up(&sql, db, &head);
    scn_status status = sdb_sql_close(&sql, error);
    if (status == SCN_OK && caught_up)
        mirror->image->head = head;
    else if (status != SCN_CANCELLED)
        replace_image(mirror, NULL);
    return status;
}

static scn_status refresh(shared_mirror *mirror, scn_db *db, const scn_progress *progress,
                          scn_error *error) {
    if (mirror->image) {
        const sdb_head *head = &mirror->image->head;
        bool is_current;
        SDB_TRY(sdb_mirror_is_current(db, head->revision, head->token, &is_current, error));
        if (!is_current) SDB_TRY(catch_up(mirror, db, progress, error));
    }
    return mirror->image ? SCN_OK : renew(mirror, db, progress, error);
}

/* ---- Sharing ---- */

static void destroy(sdb_extension *extension) {
    shared_mirror *mirror = (shared_mirror *)extension;
    if (sdb_sqlite_enter(NULL) == SCN_OK) {
        sdb_image_release(mirror->image);
        sdb_sqlite_leave();
    }
    if (mirror->monitor) sdb_monitor_destroy(mirror->monitor);
    sdb_free(mirror);
}

/* NULL when out of memory. */
static shared_mirror *mirror_of(scn_db *db) {
    sdb_extension *present = db->mirror;
    if (present) return (shared_mirror *)present;
    shared_mirror *made = sdb_malloc(sizeof *made);
    if (!made) return NULL;
    *made = (shared_mirror){{destroy}, sdb_monitor_create()};
    if (made->monitor && atomic_compare_exchange_strong(&db->mirror, &present, &made->extension))
        return made;
    destroy(&made->extension);
    return (shared_mirror *)present;
}

/* False if another thread still holds it after a short wait. */
static bool try_to_hold(shared_mirror *mirror) {
    uint64_t deadline = sdb_deadline_after(SDB_WAIT_BETWEEN_REPORTS_MS);
    sdb_monitor_enter(mirror->monitor);
    while (mirror->is_held && sdb_monitor_wait(mirror->monitor, deadline)) continue;
    bool was_free = !mirror->is_held;
    mirror->is_held = true;
    sdb_monitor_leave(mirror->monitor);
    return was_free;
}

static void let_go(shared_mirror *mirror) {
    sdb_monitor_enter(mirror->monitor);
    mirror->is_held = false;
    sdb_monitor_wake_all(mirror->monitor);
    sdb_monitor_leave(mirror->monitor);
}

scn_status sdb_image_take(scn_db *db, const scn_progress *progress, sdb_image **out_image,
                          scn_error *error) {
    shared_mirror *mirror = mirror_of(db);
    if (!mirror) return sdb_no_memory(error);
    while (!try_to_hold(mirror)) {
        if (!sdb_progress_report(progress, 0, 0))
            return sdb_fail(error, SCN_CANCELLED, "cancelled");
    }
    scn_status status = refresh(mirror, db, progress, error);
    if (status == SCN_OK) {
        atomic_fetch_add(&mirror->image->references, 1);
        *out_image = mirror->image;
    }
    let_go(mirror);
    return status;
}
