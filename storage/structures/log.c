/* An entry is a header, the origin and the label with a NUL after each, and then for each topic in
 * order these varints: the topic, the number of ranges, and for each range the gap since the last
 * one and its length. */
#include "storage/structures/log.h"

#include "storage/platform/platform.h"
#include "storage/structures/words.h"

#include <string.h>

enum { MOST_ENTRIES = 4096, FEWEST_BYTES = 512 << 10, MOST_BYTES = 4 << 20, FLAG_RESET = 1 };

static const uint64_t ID_LIMIT = (uint64_t)1 << 53;

typedef struct entry_header {
    uint64_t token;
    uint64_t previous_token;
    int64_t time_ms;
    uint32_t flags;
    uint32_t body_size;
} entry_header;

static sdb_key entry_key(uint64_t revision) { return sdb_key_make(SDB_TABLE_LOG, 0, revision); }

static void keep_recent(sdb_recent_notes *recent, sdb_recent_note note) {
    enum { MOST_RECENT = 1 << 16 };
    sdb_array_push(&recent->notes, note);
    if (recent->notes.failed || recent->notes.count > MOST_RECENT) sdb_recent_notes_drop(recent);
}

void sdb_log_note(sdb_store *store, uint64_t topic, uint64_t id, uint64_t bits) {
    if (!bits) return;
    if (store->recent.wanted) keep_recent(&store->recent, (sdb_recent_note){topic, id, bits});
    sdb_key key = sdb_key_make(SDB_TABLE_PENDING, topic, id / SDB_CHUNK_IDS);
    sdb_words record = sdb_words_read(store, key);
    uint64_t word = sdb_words_at(record, id);
    if (bits & ~word) sdb_words_put(store, key, record, id, word | bits);
}

/* ---- Writing ---- */

typedef struct range_writer {
    sdb_buffer bytes;
    uint64_t count;
    uint64_t written_end; /* of the last range in `bytes` */
    uint64_t first, end;  /* of the range that may still grow */
} range_writer;

static void close_range(range_writer *ranges) {
    if (ranges->first == ranges->end) return;
    sdb_varint_append(&ranges->bytes, ranges->first - ranges->written_end);
    sdb_varint_append(&ranges->bytes, ranges->end - ranges->first);
    ranges->written_end = ranges->end;
    ranges->count++;
}

static void add_word(range_writer *ranges, uint64_t first_id, uint64_t bits) {
    while (bits) {
        unsigned start = sdb_lowest_bit(bits);
        uint64_t carried = bits + sdb_bit(start); /* clears the lowest stretch of ones */
        if (first_id + start != ranges->end) {
            close_range(ranges);
            ranges->first = first_id + start;
        }
        ranges->end = first_id + (carried ? sdb_lowest_bit(carried) : 64);
        bits &= carried;
    }
}

/* `keys` are one topic's. */
static void encode_topic(sdb_store *store, const sdb_key *keys, size_t count, sdb_buffer *body) {
    range_writer ranges = {0};
    for (size_t at = 0; at < count; at++) {
        sdb_words record = sdb_words_read(store, keys[at]);
        for (uint64_t mask = record.mask; mask; mask &= mask - 1) {
            uint64_t first_id = keys[at].index * SDB_CHUNK_IDS + 64 * sdb_lowest_bit(mask);
            add_word(&ranges, first_id, *record.words++);
        }
    }
    close_range(&ranges);
    if (ranges.count) {
        sdb_varint_append(body, keys->space & (((uint64_t)1 << 56) - 1));
        sdb_varint_append(body, ranges.count);
        sdb_buffer_append(body, ranges.bytes.data, ranges.bytes.size);
    }
    body->failed |= ranges.bytes.failed;
    sdb_buffer_free(&ranges.bytes);
}

static void encode_notes(sdb_store *store, size_t most_bytes, sdb_buffer *body) {
    sdb_keys list = {0};
    sdb_store_pending_keys(store, &list);
    const sdb_key *keys = list.items;
    size_t count = list.count;
    for (size_t first = 0, end = 0; first < count && body->size <= most_bytes; first = end) {
        while (end < count && keys[end].space == keys[first].space) end++;
        encode_topic(store, keys + first, end - first, body);
    }
    sdb_array_free(&list);
}

static bool log_exceeds(const sdb_head *head, uint64_t entries, uint64_t bytes) {
    return head->revision - head->log_oldest >= entries || head->log_bytes > bytes;
}

/* The newest entry always stays. */
static void trim(sdb_store *store, uint64_t entries, uint64_t bytes) {
    sdb_head *head = &store->head;
    while (head->log_oldest < head->revision && log_exceeds(head, entries, bytes)) {
        sdb_key key = entry_key(head->log_oldest++);
        size_t size = sdb_store_get(store, key).size;
        if (!size) {
            sdb_store_malformed(store, key);
            return;
        }
        head->log_bytes -= size;
        sdb_store_delete(store, key);
    }
}

static void write_entry(sdb_store *store, const sdb_buffer *body, bool reset, uint64_t budget) {
    sdb_head *head = &store->head;
    size_t size = sdb_padded(sizeof(entry_header) + body->size);
    entry_header *header = sdb_store_edit(store, entry_key(head->revision + 1), size);
    if (!header) return;
    *header = (entry_header){sdb_random(), head->token, sdb_unix_time_ms(), reset ? FLAG_RESET : 0,
                             (uint32_t)body->size};
    memcpy(header + 1, body->data, body->size);
    head->revision++;
    head->token = header->token;
    head->time_ms = header->time_ms;
    head->log_bytes += size;
    if (!head->log_oldest) head->log_oldest = head->revision;
    /* An eighth at a time, so that most commits leave the old end's pages alone. */
    budget = budget < FEWEST_BYTES ? FEWEST_BYTES : budget < MOST_BYTES ? budget : MOST_BYTES;
    if (log_exceeds(head, MOST_ENTRIES, budget)) trim(store, MOST_ENTRIES / 8 * 7, budget / 8 * 7);
}

bool sdb_log_append(sdb_store *store, const char *origin, const char *label, bool reset,
                    uint64_t budget) {
    sdb_buffer body = {0};
    sdb_buffer_append(&body, origin, strlen(origin) + 1);
    sdb_buffer_append(&body, label, strlen(label) + 1);
    size_t texts = body.size;
    if (!reset && !sdb_store_failed(store)) encode_notes(store, MOST_BYTES, &body);
    /* Starting again costs a follower no more than a change too large to list. */
    bool unlisted = reset || body.size > MOST_BYTES;
    if (unlisted) body.size = texts;
    bool changed = unlisted || body.size > texts;
    if (body.failed) {
        sdb_store_no_memory(store);
    } else if (changed) {
        write_entry(store, &body, unlisted, budget);
        if (reset) trim(store, 0, 0);
    }
    sdb_buffer_free(&body);
    return changed;
}

/* ---- Reading ---- */

bool sdb_log_read(sdb_store *store, uint64_t revision, sdb_log_entry *out_entry) {
    if (!revision || revision < store->head.log_oldest || revision > store->head.revision)
        return false;
    sdb_bytes record = sdb_store_get(store, entry_key(revision));
    const entry_header *header = record.data;
    if (record.size > sizeof *header &&
        record.size == sdb_padded(sizeof *header + header->body_size)) {
        sdb_decoder body = sdb_decoder_of((sdb_bytes){header + 1, header->body_size});
        const char *origin = sdb_decode_text(&body, SDB_MAX_LOG_TEXT);
        const char *label = sdb_decode_text(&body, SDB_MAX_LOG_TEXT);
        *out_entry = (sdb_log_entry){revision,
                                     header->token,
                                     header->previous_token,
                                     header->time_ms,
                                     header->flags & FLAG_RESET,
                                     origin,
                                     label,
                                     .body = body};
        if (!body.failed) return true;
    }
    sdb_store_malformed(store, entry_key(revision));
    return false;
}

bool sdb_log_next(sdb_store *store, sdb_log_entry *entry, sdb_log_range *out_range) {
    sdb_decoder *body = &entry->body;
    if (!entry->ranges_left) {
        if (!body->left) return false;
        entry->last = (sdb_log_range){.topic = sdb_decode_varint(body)};
        entry->ranges_left = sdb_decode_varint(body);
    }
    uint64_t end = entry->last.first + entry->last.count;
    uint64_t gap = sdb_decode_varint(body), count = sdb_decode_varint(body);
    if (body->failed || !entry->ranges_left || !count || entry->last.topic >> 56 ||
        gap > ID_LIMIT - end || count > ID_LIMIT - end - gap) {
        sdb_store_malformed(store, entry_key(entry->revision));
        return false;
    }
    entry->ranges_left--;
    *out_range = entry->last = (sdb_log_range){entry->last.topic, end + gap, count};
    return true;
}

void sdb_log_pending(sdb_store *store, sdb_log_ranges *out_ranges) {
    sdb_buffer body = {0};
    encode_notes(store, SIZE_MAX, &body);
    if (body.failed) sdb_store_no_memory(store);
    sdb_log_entry entry = {.body = sdb_decoder_of((sdb_bytes){body.data, body.size})};
    for (sdb_log_range range; !body.failed && sdb_log_next(store, &entry, &range);)
        sdb_array_push(out_ranges, range);
    sdb_buffer_free(&body);
}

uint64_t sdb_log_mark(sdb_store *store) {
    store->recent.wanted = true;
    return store->recent.first_mark + store->recent.notes.count;
}

bool sdb_log_since(sdb_store *store, uint64_t mark, sdb_log_ranges *out_ranges) {
    const sdb_recent_notes *recent = &store->recent;
    if (mark < recent->first_mark) return false;
    for (size_t at = (size_t)(mark - recent->first_mark); at < recent->notes.count; at++) {
        sdb_recent_note note = recent->notes.items[at];
        for (; note.bits; note.bits &= note.bits - 1) {
            uint64_t id = note.id / 64 * 64 + sdb_lowest_bit(note.bits);
            sdb_array_push(out_ranges, (sdb_log_range){note.topic, id, 1});
        }
    }
    return true;
}

bool sdb_log_continues(sdb_store *store, uint64_t revision, uint64_t token) {
    if (revision > store->head.revision) return false;
    for (; revision < store->head.revision; revision++) {
        sdb_log_entry entry;
        if (!sdb_log_read(store, revision + 1, &entry) || entry.reset ||
            entry.previous_token != token)
            return false;
        token = entry.token;
    }
    return token == store->head.token;
}
