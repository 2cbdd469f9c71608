/* Reads the pages of an LMDB 0.9 file without trusting them.
 *
 * Pages are copied, not mapped, so that a bad sector or a short file is a status and not a signal.
 * Nothing here takes a lock: the caller holds a snapshot, or asks sdb_pages_are_current after. */
#ifndef SDB_PAGES_H
#define SDB_PAGES_H

#include "storage/memory/record_tree.h"
#include "storage/platform/handle.h"
#include "storage/records/checksum.h"

enum {
    SDB_META_PAGES = 2,
    SDB_MAX_BTREE_DEPTH = 16,
    SDB_MIN_PAGE_SIZE = 4096,
    SDB_MAX_PAGE_SIZE = 32768
};
enum { SDB_PAGE_BRANCH = 1, SDB_PAGE_LEAF = 2, SDB_PAGE_OVERFLOW = 4, SDB_PAGE_META = 8 };
#define SDB_NO_PAGE UINT64_MAX

typedef struct sdb_page_header {
    uint64_t number;
    uint16_t unused;
    uint16_t kind;
    /* The gap between the node offsets and the nodes; of an overflow run, its length in pages. */
    uint16_t gap_start, gap_end;
} sdb_page_header;

static inline uint64_t sdb_overflow_page_count(const sdb_page_header *header) {
    return (uint64_t)header->gap_end << 16 | header->gap_start;
}

typedef struct sdb_btree {
    uint32_t page_size; /* only in the tree of free pages */
    uint16_t flags;
    uint16_t depth;
    uint64_t branch_pages, leaf_pages, overflow_pages;
    uint64_t entries;
    uint64_t root;
} sdb_btree;

/* Commit n is described on page n % 2. */
typedef struct sdb_meta {
    sdb_page_header header;
    uint32_t magic;
    uint32_t version;
    uint64_t address, map_size;
    sdb_btree free, records;
    uint64_t last_page;
    uint64_t commit;
} sdb_meta;

bool sdb_meta_is_plausible(const sdb_meta *meta, uint64_t number, size_t page_size);

/* One commit of a file. */
typedef struct sdb_pages {
    sdb_reader *reader;
    uint64_t file_size;
    size_t page_size;
    sdb_meta meta, other_meta;
} sdb_pages;

/* Reads the newest commit's description, refusing by name what is not a database of ours. */
scn_status sdb_pages_open(sdb_reader *reader, sdb_pages *out_pages, scn_error *error);

/* Turns to the commit before; false unless it or the newest is `commit`. */
bool sdb_pages_select(sdb_pages *pages, uint64_t commit);

/* False if a writer may have reused the commit's pages by now. */
bool sdb_pages_are_current(const sdb_pages *pages);

/* Gives SCN_DAMAGED, naming the file and the page. */
scn_status sdb_pages_damaged(const sdb_pages *pages, uint64_t page, const char *fault,
                             scn_error *error);

/* A page of a tree, in memory of page_size bytes. Its nodes lie inside it, apart and aligned. */
typedef struct sdb_page {
    uint64_t number;
    bool is_leaf;
    size_t count;
    uint8_t *bytes;
} sdb_page;

/* Set `number`, `is_leaf` and `bytes` first. */
scn_status sdb_page_read(const sdb_pages *pages, sdb_page *page, size_t key_size, scn_error *error);

typedef struct sdb_page_entry {
    const void *key; /* means nothing in a branch's first node */
    uint64_t page;   /* a branch's child, the start of a leaf's overflow run, or SDB_NO_PAGE */
    sdb_bytes value; /* with no data if it is in an overflow run */
} sdb_page_entry;

sdb_page_entry sdb_page_entry_at(const sdb_page *page, size_t index);

/* For a leaf that has not been checked: false unless a record's entry could start at that offset,
 * which is a multiple of 8, and fit before `end`. */
bool sdb_page_entry_guess(const sdb_page *leaf, size_t offset, size_t end,
                          sdb_page_entry *out_entry);

/* Reads a node's overflow run into `buffer`, and points its value there. */
scn_status sdb_page_entry_read_overflow(const sdb_pages *pages, sdb_page_entry *node,
                                        sdb_buffer *buffer, uint64_t *out_page_count,
                                        scn_error *error);

/* Checks the size and the checksum of the record in a node of page `number`. */
scn_status sdb_page_entry_verify(const sdb_pages *pages, uint64_t number, sdb_page_entry node,
                                 scn_error *error);

/* The checked payload of a record, inside `buffer`; {NULL, 0} if there is no such record. */
scn_status sdb_pages_get(const sdb_pages *pages, sdb_key key, sdb_buffer *buffer,
                         sdb_bytes *out_payload, scn_error *error);

/* Checks every page and record of the commit (walk.c). Progress is in pages, and may be NULL. */
scn_status sdb_pages_check(const sdb_pages *pages, const scn_progress *progress, scn_error *error);

/* The same, and adds each record to the tree. */
scn_status sdb_pages_load(const sdb_pages *pages, const scn_progress *progress,
                          sdb_record_tree *copies, scn_error *error);

/* Whether the bytes start as an LMDB file does, of any word size. */
scn_status sdb_is_lmdb_file(sdb_reader *reader, bool *out_is_lmdb, scn_error *error);

/* Starts an empty file as LMDB would, but with the smallest pages whatever the system's are. Runs
 * of rows are cut to fill those, and LMDB 0.9.24 can fail to split its largest. */
scn_status sdb_pages_start_file(sdb_handle *handle, scn_error *error);

/* After LMDB failed to write a commit's description, and put half of the old one back. */
void sdb_pages_disown_failed_commit(sdb_handle *handle);

#endif
