/* Where the scene model keeps what: its columns, sets, counters and log topics. These numbers are
 * the file format. */
#ifndef SDB_CATALOG_H
#define SDB_CATALOG_H

#include "db/core/txn.h"
#include "scenedb/change.h"
#include "storage/structures/bitmap.h"
#include "storage/structures/blobs.h"
#include "storage/structures/pairs.h"

typedef enum sdb_column_number {
    SDB_COLUMN_LINKS = SDB_FIRST_USER_COLUMN, /* rows: entity -> sdb_link */
    SDB_COLUMN_NAMES,                         /* blobs: entity -> name and NUL */
    SDB_COLUMN_CHILDREN,          /* blobs: parent -> its children if it is narrow, else a mark */
    SDB_COLUMN_WIDE_CHILDREN,     /* pairs: wide parent -> (sort, child) */
    SDB_COLUMN_WIDE_NAMES,        /* pairs: wide parent -> (name hash, child) */
    SDB_COLUMN_KEYS,              /* blobs: entity -> key */
    SDB_COLUMN_INDEXES,           /* pairs: sdb_index -> see there */
    SDB_COLUMN_GROUP_MEMBERS,     /* pairs: owner -> (sort, member) */
    SDB_COLUMN_GROUP_OWNERS,      /* pairs: member -> (owner, sort) */
    SDB_COLUMN_TAG_NAMES,         /* blobs: tag -> name and NUL */
    SDB_COLUMN_TAG_SUBTYPES,      /* pairs: tag -> (subtype at any depth, 0) */
    SDB_COLUMN_TAG_INSTANCES,     /* pairs: entity -> (tag, key) */
    SDB_COLUMN_TYPES,             /* blobs: component type -> definition */
    SDB_COLUMN_META,              /* blobs: slot -> name, NUL and value */
    SDB_COLUMN_INDEX_DEFINITIONS, /* blobs: a user's index -> what it is on */
    SDB_COLUMN_INDEX_ENTRIES,     /* pairs: a user's index -> (key, entity) */
    SDB_COLUMN_TRANSFORM = 32,    /* rows */
    SDB_COLUMN_POST_TRANSFORM,    /* rows */
    SDB_COLUMN_FIRST_DEFINED = 64
} sdb_column_number;

/* A row of SDB_COLUMN_LINKS. */
typedef struct sdb_link {
    scn_id parent; /* a forest for a root */
    uint64_t sort; /* orders siblings, with gaps */
} sdb_link;

typedef enum sdb_index {
    SDB_INDEX_NUMBER_KEYS = 1, /* (key, entity) */
    SDB_INDEX_TEXT_KEYS,       /* (hash, entity) */
    SDB_INDEX_TAGS,            /* (name hash, tag) */
    SDB_INDEX_TYPES,           /* (hash of a present or former name in lower case, type) */
    SDB_INDEX_META             /* (name hash, slot) */
} sdb_index;

static inline sdb_pairs sdb_pairs_of(scn_txn *txn, sdb_column_number column, uint64_t owner) {
    return (sdb_pairs){&txn->store, column, owner};
}

/* The scene is the live entities that are not shelved. */
enum { SDB_SET_ALIVE = 1, SDB_SET_SHELVED, SDB_SET_DISABLED, SDB_SET_STATIC, SDB_SET_GROUP_OWNERS };

/* A set's number and a log topic are both a kind with a subject: a type or tag number, or 0. */
enum { SDB_SUBJECT_BITS = 40 };

static inline uint64_t sdb_topic(scn_change_kind kind, uint64_t subject) {
    return (uint64_t)kind << SDB_SUBJECT_BITS | subject;
}

static inline scn_change_kind sdb_topic_kind(uint64_t topic) {
    return (scn_change_kind)(topic >> SDB_SUBJECT_BITS);
}

static inline uint64_t sdb_topic_subject(uint64_t topic) {
    return topic & (((uint64_t)1 << SDB_SUBJECT_BITS) - 1);
}

/* The entities with a component, or with exactly a tag. Also the topic of changes to it. */
static inline uint64_t sdb_component_set(uint64_t type) {
    return sdb_topic(SCN_CHANGE_COMPONENT, type);
}

static inline uint64_t sdb_tag_set(uint64_t tag) { return sdb_topic(SCN_CHANGE_TAG, tag); }

/* Logs a change to one entity. Changes to the schema and the metadata use id 0. */
static inline void sdb_note(scn_txn *txn, scn_change_kind kind, uint64_t subject, scn_id id) {
    sdb_log_note(&txn->store, sdb_topic(kind, subject), id, sdb_bit(id));
}

/* Puts `bits` of the word that holds `id` in or out of a set, logs those that changed under the
 * set's topic, and returns them. */
uint64_t sdb_set_put(scn_txn *txn, uint64_t set, scn_id id, uint64_t bits, bool member);
void sdb_set_put_chunk(scn_txn *txn, uint64_t set, const sdb_chunk *chunk, bool member);
void sdb_set_add_range(scn_txn *txn, uint64_t set, scn_id first, uint64_t count);

/* Appends the subjects of the entity's sets of one kind: its tags, or its component types. */
void sdb_subjects_of(scn_txn *txn, scn_id id, scn_change_kind kind, sdb_ids *out);

/* Indexes into the head's counters. The first two never go back, not even in a restore. */
typedef enum sdb_counter {
    SDB_COUNTER_LAST_ID,
    SDB_COUNTER_LAST_TAG_KEY,
    SDB_COUNTER_TAGS,
    SDB_COUNTER_DEFINED_TYPES,
    SDB_COUNTER_DEFINED_COLUMNS,
    SDB_COUNTER_USER_VERSION,
    SDB_COUNTER_ENTITIES,
    SDB_COUNTER_META_SLOTS,
    SDB_COUNTER_META_BYTES,
    SDB_COUNTER_INDEXES
} sdb_counter;

static inline uint64_t sdb_counter_get(const scn_txn *txn, sdb_counter counter) {
    return txn->store.head.counters[counter];
}

/* Returns the new value. */
static inline uint64_t sdb_counter_add(scn_txn *txn, sdb_counter counter, uint64_t amount) {
    return txn->store.head.counters[counter] += amount;
}

/* Reports damage if a counter is more than the file could hold, since work and memory are sized by
 * them. For a transaction that has changed nothing. */
void sdb_counters_check(scn_txn *txn);

/* Takes `count` ids or tag keys, above all that a rolled-back transaction took, and gives the
 * first. SCN_LIMIT at 2^53. */
scn_status sdb_counter_take(scn_txn *txn, sdb_counter counter, uint64_t count, uint64_t *out_first);

/* The last id and tag key never go back, so a crafted file could use them up for good. Another file
 * may raise them only this far, which no real scene comes near and which leaves as many again. */
#define SDB_MOST_BORROWED (SCN_SCENE / 2)

/* SCN_LIMIT if taking over another file's head would raise either one further. */
scn_status sdb_counters_check_borrowed(scn_txn *txn, const sdb_head *other);

/* Raises the last id or tag key to at least `last`, as a dump asks. SCN_LIMIT at 2^53. */
scn_status sdb_counter_raise(scn_txn *txn, sdb_counter counter, uint64_t last);

#endif
