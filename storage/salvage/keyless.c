/* A large record has pages of its own, but its key and its size are in a leaf, with those of a
 * hundred others. When that leaf is lost, both are found by trying: the checksum covers them. */
#include "storage/salvage/survey.h"

#include "storage/support/hash.h"

enum {
    MOST_KEYS = 1 << 20,
    MOST_STRUCTURES = 1 << 16,
    SPARE_STRUCTURES = 80, /* beyond the highest that was seen, which may be a built-in one */
    SPARE_INDEXES = 1024,
    MOST_TRAILING_ZEROS = 256,
    WORK_PER_KEY = 16
};

/* The tables that have large records. Those of the last are under ids, which are many. */
static const sdb_table tables[] = {SDB_TABLE_COLUMN, SDB_TABLE_BLOBS, SDB_TABLE_PAIR_NODE,
                                   SDB_TABLE_LARGE_BLOB};

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

/* The highest structure and the highest index that the table is likely to have. */
static sdb_key likely_limits(const sdb_record_tree *records, sdb_table table) {
    sdb_key first = sdb_key_make(table, 0, 0), highest = {0, 0};
    for (sdb_record record = sdb_record_tree_seek(records, first);
         record.payload.data && sdb_key_table(record.key) == table;
         record = sdb_record_tree_seek(records, sdb_key_after(record.key))) {
        highest.space = record.key.space - first.space;
        if (record.key.index > highest.index) highest.index = record.key.index;
    }
    uint64_t structures = least(highest.space + SPARE_STRUCTURES, MOST_STRUCTURES);
    return (sdb_key){table == SDB_TABLE_PAIR_NODE ? 0 : structures,
                     2 * least(highest.index, MOST_KEYS) + SPARE_INDEXES};
}

static void list_missing_keys(const sdb_remains *remains, sdb_table table, sdb_keys *keys) {
    sdb_key limits = likely_limits(&remains->records, table);
    for (uint64_t structure = 0; structure <= limits.space; structure++) {
        sdb_key key = sdb_key_make(table, structure, 0), last;
        for (uint64_t space = key.space; sdb_remains_next_gap(remains, &key, &last) &&
                                         key.space == space && key.index <= limits.index;) {
            uint64_t end = last.space == space ? least(last.index, limits.index) : limits.index;
            for (; key.index <= end; key.index++) {
                if (keys->count == MOST_KEYS) return;
                sdb_array_push(keys, key);
            }
        }
    }
}

typedef struct guesses {
    sdb_keys keys;
    size_t next; /* records often lie in the order of their keys */
} guesses;

static bool try_keys(sdb_survey *survey, guesses *guess, sdb_bytes value, sdb_trust trust) {
    sdb_bytes payload = sdb_value_payload(value.data, value.size);
    uint64_t hash = sdb_hash(payload.data, payload.size), checksum = *(const uint64_t *)value.data;
    for (size_t tried = 0; tried < guess->keys.count && sdb_survey_spend(survey, WORK_PER_KEY);
         tried++) {
        if (guess->next == guess->keys.count) guess->next = 0;
        sdb_key key = guess->keys.items[guess->next++];
        if (sdb_checksum_of(key, hash) != checksum) continue;
        sdb_remains_offer(survey->remains, (sdb_record){key, payload}, trust);
        return true;
    }
    return false;
}

/* LMDB fills the rest of the last page with zeros, so the record ends at or soon after the last
 * word that is not. */
static void identify(sdb_survey *survey, guesses *guess, uint64_t number, sdb_trust trust) {
    sdb_page_header header;
    size_t got = 0, page_size = survey->pages.page_size;
    sdb_reader_read(survey->pages.reader, number * page_size, &header, sizeof header, &got, NULL);
    if (got != sizeof header) return;
    uint64_t room = sdb_overflow_page_count(&header) * page_size - sizeof header;
    const uint64_t *words = sdb_survey_read_overflow(survey, number, room);
    if (!words) return;
    size_t size = room;
    while (size > 2 * sizeof *words && !words[size / sizeof *words - 1]) size -= sizeof *words;
    for (uint64_t end = least(size + MOST_TRAILING_ZEROS, room);
         size <= end && sdb_survey_spend(survey, size); size += sizeof *words) {
        if (try_keys(survey, guess, (sdb_bytes){words, size}, trust)) return;
    }
}

void sdb_search_keyless(sdb_survey *survey, sdb_trust trust) {
    guesses guess = {0};
    for (size_t at = 0; at < SDB_COUNT(tables); at++)
        list_missing_keys(survey->remains, tables[at], &guess.keys);
    survey->remains->failed |= guess.keys.failed;
    for (uint64_t number = SDB_META_PAGES;
         guess.keys.count && number < least(survey->page_count, survey->committed_pages);
         number++) {
        const sdb_page_facts *facts = &survey->facts[number];
        if (facts->kind == SDB_PAGE_OVERFLOW && !facts->is_taken && !facts->freed_by)
            identify(survey, &guess, number, trust);
    }
    sdb_array_free(&guess.keys);
}
