/* A record is a key and a payload, whose size is a nonzero multiple of 8 and which is 8-aligned. */
#ifndef SDB_RECORD_H
#define SDB_RECORD_H

#include "storage/support/buffer.h"

/* The top byte of a key's space; the other 56 bits tell apart the structures of one table. */
typedef enum sdb_table {
    SDB_TABLE_FORMAT = 0x00, /* one record: the magic and the format version */
    SDB_TABLE_COLUMN = 0x10,
    SDB_TABLE_BLOBS = 0x20,
    SDB_TABLE_LARGE_BLOB = 0x21,
    SDB_TABLE_BITMAP = 0x30,
    SDB_TABLE_PAIR_NODE = 0x40,
    SDB_TABLE_LOG = 0xE0,
    SDB_TABLE_HEAD = 0xE1, /* beside the log's end, so that a commit finds both on one page */
    SDB_TABLE_HISTORY = 0xE2,
    SDB_TABLE_PENDING = 0xFF /* what a transaction has changed so far; never written */
} sdb_table;

typedef struct sdb_key {
    uint64_t space;
    uint64_t index;
} sdb_key;

static inline sdb_key sdb_key_make(sdb_table table, uint64_t structure, uint64_t index) {
    return (sdb_key){(uint64_t)table << 56 | structure, index};
}

static inline sdb_table sdb_key_table(sdb_key key) { return (sdb_table)(key.space >> 56); }

static inline int sdb_key_compare(sdb_key a, sdb_key b) {
    if (a.space != b.space) return a.space < b.space ? -1 : 1;
    /* GCC 12 for Arm can turn (a > b) - (a < b) into a signed comparison. */
    return a.index < b.index ? -1 : a.index > b.index;
}

static inline sdb_key sdb_key_after(sdb_key key) {
    return (sdb_key){key.space + (key.index == UINT64_MAX), key.index + 1};
}

typedef SDB_ARRAY(sdb_key) sdb_keys;

typedef struct sdb_record {
    sdb_key key;
    sdb_bytes payload;
} sdb_record;

/* Gives SCN_DAMAGED: "record KEY" and then `fault`. */
scn_status sdb_record_damaged(sdb_key key, const char *fault, scn_error *error);

/* Returns `status`. If that is SCN_DAMAGED, it also makes the message name the way out. */
scn_status sdb_advise_salvage(scn_status status, scn_error *error);

/* ---- The format record, which is the first of every store ---- */

/* A store starts at the first version, and rises when it first holds something that needs it. */
enum { SDB_FIRST_FORMAT = 1, SDB_NEWEST_FORMAT = 2 };

typedef struct sdb_format {
    char magic[8];
    uint64_t version;
} sdb_format;

static inline sdb_key sdb_format_key(void) { return sdb_key_make(SDB_TABLE_FORMAT, 0, 0); }
static inline sdb_format sdb_format_make(uint64_t version) {
    return (sdb_format){"scenedb", version};
}

/* 0 if the payload is not a format record's. */
uint64_t sdb_format_version(sdb_bytes payload);

/* Refuses, by the file's name, a format record that is missing, foreign or too new. */
scn_status sdb_format_verify(sdb_bytes payload, const char *name, scn_error *error);

#endif
