/* The change log: for each recent commit, the ids that it touched under each topic. The layer above
 * gives topics their meaning. */
#ifndef SDB_LOG_H
#define SDB_LOG_H

#include "storage/structures/store.h"
#include "storage/support/encoding.h"

enum { SDB_MAX_LOG_TEXT = 255 };

/* Notes that `bits` of the word that holds `id` changed. `topic` is below 2^56. */
void sdb_log_note(sdb_store *store, uint64_t topic, uint64_t id, uint64_t bits);

/* Turns the notes into the next revision's entry, and trims old entries to about `budget` bytes,
 * within fixed bounds. With `reset`, the entry says that anything may have changed, and all older
 * ones go: their topics may now mean something else. False if there was nothing to log. */
bool sdb_log_append(sdb_store *store, const char *origin, const char *label, bool reset,
                    uint64_t budget);

typedef struct sdb_log_range {
    uint64_t topic;
    uint64_t first;
    uint64_t count;
} sdb_log_range;

typedef SDB_ARRAY(sdb_log_range) sdb_log_ranges;

/* Appends what was noted and is not yet committed. */
void sdb_log_pending(sdb_store *store, sdb_log_ranges *out_ranges);

/* The second appends only what was noted after the first gave `mark`. It is false, with nothing
 * appended, after a rollback or very many notes. */
uint64_t sdb_log_mark(sdb_store *store);
bool sdb_log_since(sdb_store *store, uint64_t mark, sdb_log_ranges *out_ranges);

/* Borrowed from the store. */
typedef struct sdb_log_entry {
    uint64_t revision;
    uint64_t token;
    uint64_t previous_token;
    int64_t time_ms; /* since 1970, UTC */
    bool reset;
    const char *origin;
    const char *label;
    /* How far sdb_log_next has read. */
    sdb_decoder body;
    sdb_log_range last;
    uint64_t ranges_left;
} sdb_log_entry;

/* False if the log does not hold that revision. */
bool sdb_log_read(sdb_store *store, uint64_t revision, sdb_log_entry *out_entry);

/* The next range, by topic and then id. False after the last. */
bool sdb_log_next(sdb_store *store, sdb_log_entry *entry, sdb_log_range *out_range);

/* True if the log leads from that revision, with that token, to the head with no gap and no reset.
 * A follower that gets false starts again from the current state. */
bool sdb_log_continues(sdb_store *store, uint64_t revision, uint64_t token);

#endif
