/* The cache has an entry for every record that the transaction looked up, present or not. An entry
 * either borrows its payload from the view, or owns it and is waiting to be written.
 *
 * Savepoints journal a record's before-image at its first edit after the innermost one began. A
 * savepoint taken before any change needs no journal: going back to it discards everything. */
#include "storage/structures/store.h"

#include <inttypes.h>
#include <string.h>

enum {
    BUFFER_BUDGET = 32 << 20,
    MOST_ENTRIES = 1 << 18,
    FIRST_CAPACITY = 64,
    LARGEST_IDLE = 1 << 16,
    QUICK_GROWTH = 5 << 10
};

typedef struct entry {
    sdb_key key; /* space 0 in a free slot */
    void *data;
    uint32_t size;     /* 0 if there is no such record */
    uint32_t capacity; /* of an owned payload; else 0 */
    uint64_t saved_at; /* the serial of the savepoint that journalled it last */
    bool dirty;
} entry;

typedef struct before_image {
    sdb_key key;
    void *data;
    uint32_t size;
    uint64_t saved_at;
} before_image;

typedef struct savepoint {
    sdb_head head;
    uint64_t new_format;
    uint64_t serial;
    size_t journal_length;
    bool before_any_change;
} savepoint;

struct sdb_cache {
    entry *entries;
    size_t capacity;
    size_t count;
    size_t pending_count; /* entries that never spill */
    size_t buffered;      /* bytes that a spill would free */
    bool changed;
    SDB_ARRAY(before_image) journal;
    SDB_ARRAY(savepoint) savepoints;
    uint64_t last_serial;
    const void *head; /* of a reader: where its head record lies, and the token there */
    uint64_t token;
    uint64_t epoch; /* of its view */
};
typedef struct sdb_cache cache;

/* ---- Failure ---- */

void sdb_store_damaged(sdb_store *store, const char *format, ...) {
    if (sdb_store_failed(store)) return;
    va_list arguments;
    va_start(arguments, format);
    sdb_error_set_va(&store->failure, SCN_DAMAGED, format, arguments);
    va_end(arguments);
    sdb_error_set(&store->failure, SCN_DAMAGED, "the file is damaged: %s", store->failure.message);
}

void sdb_store_malformed(sdb_store *store, sdb_key key) {
    sdb_store_damaged(store, "record %016" PRIx64 ":%" PRIu64 " is malformed", key.space,
                      key.index);
}

void sdb_store_no_memory(sdb_store *store) {
    if (!sdb_store_failed(store)) (void)sdb_no_memory(&store->failure);
}

/* ---- The table ---- */

static bool is_pending(const entry *record) {
    return sdb_key_table(record->key) == SDB_TABLE_PENDING;
}

/* The key's entry, or the free slot where it would go. Neighbouring keys get neighbouring slots,
 * also when they collide, so that a scan finds them in the processor's cache. */
static inline entry *probe(entry *entries, size_t capacity, sdb_key key) {
    enum { NEIGHBOURS = 32 };
    uint64_t mixed = ((key.space ^ key.space >> 29) * 0xD6E8FEB86659FD93U + key.index / NEIGHBOURS);
    size_t at =
        (size_t)((mixed * 0x9E3779B97F4A7C15U >> 36) + key.index % NEIGHBOURS) & (capacity - 1);
    while (entries[at].key.space &&
           (entries[at].key.space != key.space || entries[at].key.index != key.index))
        at = (at + NEIGHBOURS + 1) & (capacity - 1);
    return &entries[at];
}

static void drop_payload(cache *records, entry *record) {
    if (record->capacity) sdb_free(record->data);
    if (!is_pending(record)) records->buffered -= record->capacity;
    record->data = NULL;
    record->size = record->capacity = 0;
}

typedef enum survivors { KEEP_ALL, KEEP_PENDING, KEEP_NONE } survivors;

static bool rebuild(sdb_store *store, size_t capacity, survivors keep) {
    cache *records = store->cache;
    entry *entries = sdb_calloc(capacity, sizeof *entries);
    if (!entries) {
        sdb_store_no_memory(store);
        return false;
    }
    for (size_t at = 0; at < records->capacity; at++) {
        entry *record = &records->entries[at];
        if (!record->key.space) continue;
        if (keep == KEEP_ALL || (keep == KEEP_PENDING && is_pending(record))) {
            *probe(entries, capacity, record->key) = *record;
        } else {
            drop_payload(records, record);
            records->count--;
            records->pending_count -= is_pending(record);
        }
    }
    sdb_free(records->entries);
    records->entries = entries;
    records->capacity = capacity;
    return true;
}

SDB_NEVER_INLINE static entry *load(sdb_store *store, sdb_key key) {
    cache *records = store->cache;
    if (2 * records->count >= records->capacity) {
        bool forget = !store->writable && records->count >= MOST_ENTRIES;
        if (!rebuild(store, (forget ? 1 : 4) * records->capacity, forget ? KEEP_NONE : KEEP_ALL))
            return NULL;
    }
    entry loaded = {.key = key};
    if (!is_pending(&loaded)) {
        sdb_bytes payload;
        if (sdb_view_get(store->view, key, &payload, &store->failure) != SCN_OK) return NULL;
        if (payload.size > UINT32_MAX / 4) {
            sdb_store_malformed(store, key);
            return NULL;
        }
        loaded.data = (void *)payload.data;
        loaded.size = (uint32_t)payload.size;
    }
    entry *record = probe(records->entries, records->capacity, key);
    *record = loaded;
    records->count++;
    records->pending_count += is_pending(record);
    return record;
}

static inline entry *find(sdb_store *store, sdb_key key) {
    if (sdb_store_failed(store)) return NULL;
    entry *record = probe(store->cache->entries, store->cache->capacity, key);
    return record->key.space ? record : load(store, key);
}

static sdb_bytes payload_of(const entry *record) {
    return record ? (sdb_bytes){record->data, record->size} : (sdb_bytes){0};
}

SDB_NEVER_INLINE static sdb_bytes load_payload(sdb_store *store, sdb_key key) {
    return payload_of(find(store, key));
}

sdb_bytes sdb_store_get(sdb_store *store, sdb_key key) {
    if (sdb_store_failed(store)) return (sdb_bytes){0};
    const entry *record = probe(store->cache->entries, store->cache->capacity, key);
    return record->key.space ? payload_of(record) : load_payload(store, key);
}

bool sdb_store_is_buffered(sdb_store *store, sdb_key key) {
    const entry *record = find(store, key);
    return record && record->dirty;
}

/* ---- Changing records ---- */

/* The innermost savepoint, if it needs a journal. */
static const savepoint *journalling(const cache *records) {
    if (!records->savepoints.count) return NULL;
    const savepoint *innermost = sdb_array_last(&records->savepoints);
    return innermost->before_any_change ? NULL : innermost;
}

static bool journal(sdb_store *store, entry *record) {
    const savepoint *innermost = journalling(store->cache);
    if (!innermost || record->saved_at >= innermost->serial) return true;
    void *copy = record->size ? sdb_malloc(record->size) : NULL;
    before_image *image =
        copy || !record->size ? sdb_array_extend(&store->cache->journal, 1) : NULL;
    if (!image) {
        sdb_free(copy);
        sdb_store_no_memory(store);
        return false;
    }
    if (copy) memcpy(copy, record->data, record->size);
    *image = (before_image){record->key, copy, record->size, record->saved_at};
    record->saved_at = innermost->serial;
    return true;
}

/* Rewriting a damaged record would give it a good checksum, so the old one is verified first. */
static entry *find_to_change(sdb_store *store, sdb_key key) {
    entry *record = find(store, key);
    if (!record) return NULL;
    sdb_record old = {key, {record->data, record->size}};
    if (!record->dirty && record->size &&
        sdb_view_verify(store->view, old, &store->failure) != SCN_OK)
        return NULL;
    if (!journal(store, record)) return NULL;
    record->dirty = store->cache->changed = true;
    store->edits++;
    return record;
}

/* A record that grows at all tends to fill up, so a small one takes long strides. */
static bool own_payload(sdb_store *store, entry *record, size_t size) {
    size_t capacity = record->capacity ? size + (size < QUICK_GROWTH ? 3 * size : size / 2) : size;
    void *data = capacity > UINT32_MAX ? NULL
                 : record->capacity    ? sdb_realloc(record->data, capacity)
                                       : sdb_malloc(capacity);
    if (!data) {
        sdb_store_no_memory(store);
        return false;
    }
    if (!record->capacity && record->size)
        memcpy(data, record->data, record->size < size ? record->size : size);
    if (!is_pending(record)) store->cache->buffered += capacity - record->capacity;
    record->data = data;
    record->capacity = (uint32_t)capacity;
    return true;
}

static inline void *resize(entry *record, size_t size) {
    size_t old_size = record->size;
    record->size = (uint32_t)size;
    if (size > old_size) memset((char *)record->data + old_size, 0, size - old_size);
    return record->data;
}

SDB_NEVER_INLINE static void *begin_edit(sdb_store *store, sdb_key key, size_t size) {
    entry *record = find_to_change(store, key);
    if (!record || (size > record->capacity && !own_payload(store, record, size))) return NULL;
    return resize(record, size);
}

/* Most edits are of a record that the transaction owns and has journalled already. */
void *sdb_store_edit(sdb_store *store, sdb_key key, size_t size) {
    if (sdb_store_failed(store)) return NULL;
    entry *record = probe(store->cache->entries, store->cache->capacity, key);
    const savepoint *innermost = journalling(store->cache);
    if (size > record->capacity || (innermost && record->saved_at < innermost->serial))
        return begin_edit(store, key, size);
    store->edits++;
    return resize(record, size);
}

void sdb_store_delete(sdb_store *store, sdb_key key) {
    entry *record = sdb_store_get(store, key).size ? find_to_change(store, key) : NULL;
    if (record) drop_payload(store->cache, record);
}

/* ---- Writing out ---- */

static int compare_keys(const void *left, const void *right) {
    return sdb_key_compare(*(const sdb_key *)left, *(const sdb_key *)right);
}

static void dirty_keys(sdb_store *store, bool pending, sdb_keys *keys) {
    const cache *records = store->cache;
    for (size_t at = 0; at < records->capacity; at++) {
        const entry *record = &records->entries[at];
        if (record->dirty && is_pending(record) == pending) sdb_array_push(keys, record->key);
    }
    if (keys->failed) sdb_store_no_memory(store);
    sdb_array_sort(keys, compare_keys);
}

void sdb_store_pending_keys(sdb_store *store, sdb_keys *keys) { dirty_keys(store, true, keys); }

void sdb_store_buffered_keys(sdb_store *store, sdb_keys *keys) { dirty_keys(store, false, keys); }

/* Afterwards the cache's borrowed payloads are stale. */
static void write_buffer(sdb_store *store) {
    cache *records = store->cache;
    sdb_keys keys = {0};
    dirty_keys(store, false, &keys);
    for (size_t at = 0; at < keys.count && !sdb_store_failed(store); at++) {
        entry *record = probe(records->entries, records->capacity, keys.items[at]);
        if (record->size) {
            sdb_view_put(store->view, record->key, (sdb_bytes){record->data, record->size},
                         &store->failure);
        } else {
            sdb_view_delete(store->view, record->key, &store->failure);
        }
        /* LMDB's copy of the next record can then use this memory, which is already paged in. */
        drop_payload(records, record);
    }
    sdb_array_free(&keys);
}

SDB_NEVER_INLINE static void spill(sdb_store *store) {
    if (sdb_store_failed(store) || !store->writable) return;
    write_buffer(store);
    rebuild(store, store->cache->capacity, KEEP_PENDING);
    store->edits++;
}

void sdb_store_spill_if_full(sdb_store *store) {
    const cache *records = store->cache;
    if (records->buffered >= BUFFER_BUDGET ||
        records->count - records->pending_count >= MOST_ENTRIES)
        spill(store);
}

/* ---- Savepoints ---- */

/* Of the images from `first` on, keeps those that the savepoint of that serial still needs: the
 * first of each record since it began. */
static void trim_journal(cache *records, size_t first, uint64_t serial) {
    before_image *images = records->journal.items;
    size_t kept = first;
    for (size_t at = first; at < records->journal.count; at++) {
        if (images[at].saved_at < serial) {
            images[kept++] = images[at];
        } else {
            sdb_free(images[at].data);
        }
    }
    records->journal.count = kept;
}

size_t sdb_store_savepoint(sdb_store *store) {
    cache *records = store->cache;
    savepoint point = {store->head, store->new_format, ++records->last_serial,
                       records->journal.count, !records->changed};
    sdb_array_push(&records->savepoints, point);
    if (records->savepoints.failed) sdb_store_no_memory(store);
    return records->savepoints.count;
}

static void restore(sdb_store *store, before_image *image) {
    entry *record = find(store, image->key);
    if (!record) return;
    drop_payload(store->cache, record);
    *record = (entry){image->key, image->data, image->size, image->size, image->saved_at, true};
    if (!is_pending(record)) store->cache->buffered += image->size;
    image->data = NULL;
}

void sdb_store_rollback(sdb_store *store, size_t depth) {
    if (sdb_store_failed(store)) return;
    cache *records = store->cache;
    const savepoint *point = &records->savepoints.items[depth - 1];
    if (point->before_any_change) {
        if (rebuild(store, FIRST_CAPACITY, KEEP_NONE)) {
            sdb_view_discard(store->view);
            records->changed = false;
        }
    } else {
        before_image *images = records->journal.items;
        for (size_t at = records->journal.count; at > point->journal_length; at--)
            restore(store, &images[at - 1]);
    }
    trim_journal(records, point->journal_length, 0);
    records->savepoints.count = depth;
    store->head = point->head;
    sdb_recent_notes_drop(&store->recent);
    store->new_format = point->new_format;
    store->edits++;
}

void sdb_store_release(sdb_store *store, size_t depth) {
    if (sdb_store_failed(store)) return;
    cache *records = store->cache;
    size_t first = records->savepoints.items[depth - 1].journal_length;
    records->savepoints.count = depth - 1;
    const savepoint *outer = journalling(records);
    trim_journal(records, first, outer ? outer->serial : 0);
}

/* ---- The format version. Its record's key is a free slot's, so it stays out of the table. ---- */

static uint64_t stored_format(sdb_store *store) {
    sdb_bytes payload = {0};
    if (!sdb_store_failed(store))
        sdb_view_get(store->view, sdb_format_key(), &payload, &store->failure);
    return sdb_format_version(payload);
}

uint64_t sdb_store_format(sdb_store *store) {
    return store->new_format ? store->new_format : stored_format(store);
}

void sdb_store_require_format(sdb_store *store, uint64_t version) {
    if (sdb_store_format(store) < version) store->new_format = version;
}

static void write_format(sdb_store *store) {
    if (!store->new_format || store->new_format == stored_format(store) || sdb_store_failed(store))
        return;
    sdb_format format = sdb_format_make(store->new_format);
    sdb_view_put(store->view, sdb_format_key(), (sdb_bytes){&format, sizeof format},
                 &store->failure);
}

/* ---- Beginning and ending ---- */

sdb_key sdb_head_key(void) { return sdb_key_make(SDB_TABLE_HEAD, 0, 0); }

static void read_head(sdb_store *store) {
    sdb_bytes head = sdb_store_get(store, sdb_head_key());
    if (head.size == sizeof store->head) {
        memcpy(&store->head, head.data, head.size);
        store->cache->head = head.data;
        store->cache->token = store->head.token;
        store->cache->epoch = store->view->epoch;
    } else if (head.size) {
        sdb_store_malformed(store, sdb_head_key());
    }
}

scn_status sdb_store_begin(sdb_store *store, sdb_view *view, bool writable, scn_error *error) {
    store->view = view;
    store->head = (sdb_head){0};
    store->new_format = 0;
    store->failure.status = SCN_OK;
    store->writable = writable;
    store->edits = 0;
    store->cache = sdb_calloc(1, sizeof *store->cache);
    if (!store->cache) {
        sdb_store_no_memory(store);
    } else if (rebuild(store, FIRST_CAPACITY, KEEP_NONE)) {
        read_head(store);
    }
    if (!sdb_store_failed(store)) return SCN_OK;
    if (error) *error = store->failure;
    sdb_store_end(store, NULL);
    return store->failure.status;
}

scn_status sdb_store_commit(sdb_store *store, scn_error *error) {
    void *head = sdb_store_edit(store, sdb_head_key(), sizeof store->head);
    if (head) {
        memcpy(head, &store->head, sizeof store->head);
        store->view->is_committing = true;
        write_buffer(store);
        write_format(store);
    }
    if (sdb_store_failed(store)) {
        if (error) *error = store->failure;
        return store->failure.status;
    }
    sdb_view *view = store->view;
    store->view = NULL;
    return sdb_view_commit(view, error);
}

void sdb_cache_free(cache *records) {
    if (!records) return;
    for (size_t at = 0; records->changed && at < records->capacity; at++) {
        if (records->entries[at].capacity) sdb_free(records->entries[at].data);
    }
    trim_journal(records, 0, 0);
    sdb_array_free(&records->journal);
    sdb_array_free(&records->savepoints);
    sdb_free(records->entries);
    sdb_free(records);
}

/* Each commit has its own token, so the same token at the same address is the same snapshot. */
bool sdb_store_reuse_cache(sdb_store *store, cache *idle) {
    cache *fresh = store->cache;
    bool fits = idle && idle->head && idle->head == fresh->head && idle->token == fresh->token &&
                idle->epoch == fresh->epoch;
    if (fits) store->cache = idle;
    sdb_cache_free(fits ? fresh : idle);
    return fits;
}

void sdb_store_end(sdb_store *store, cache **out_idle) {
    sdb_view_end(store->view);
    store->view = NULL;
    cache *records = store->cache;
    store->cache = NULL;
    sdb_recent_notes_drop(&store->recent);
    if (out_idle && records && !store->writable && !sdb_store_failed(store) &&
        records->capacity <= LARGEST_IDLE)
        *out_idle = records;
    else
        sdb_cache_free(records);
    /* Whoever still holds the store finds nothing, as after any failure. */
    if (!sdb_store_failed(store))
        sdb_error_set(&store->failure, SCN_MISUSE, "the transaction has ended");
}
