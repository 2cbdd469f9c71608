#include "storage/pages/pages.h"

#include "storage/pages/unsynced.h"

#include <inttypes.h>

#define LMDB_MAGIC 0xBEEFC0DEU
enum { LMDB_DATA_VERSION = 1, MAGIC_OF_32_BIT_FILES_AT = 12 };
enum { NODE_OVERFLOWS = 1 };
enum { TREE_INTEGER_KEYS = 0x8, TREE_NO_SUBDIR = 0x4000 };

typedef struct node_header {
    uint32_t size_or_child;
    uint16_t flags; /* in a branch, the child's high bits */
    uint16_t key_size;
} node_header;

scn_status sdb_pages_damaged(const sdb_pages *pages, uint64_t page, const char *fault,
                             scn_error *error) {
    return sdb_fail(error, SCN_DAMAGED, "%s is damaged at page %" PRIu64 ": %s",
                    pages->reader->name, page, fault);
}

static scn_status not_a_database(const sdb_pages *pages, const char *reason, scn_error *error) {
    return sdb_fail(error, SCN_NOT_A_DATABASE, "%s is not a scene database: %s",
                    pages->reader->name, reason);
}

static scn_status read_bytes(const sdb_pages *pages, uint64_t page, void *out, size_t size,
                             scn_error *error) {
    size_t got;
    SDB_TRY(sdb_reader_read(pages->reader, page * pages->page_size, out, size, &got, error));
    return got == size ? SCN_OK : sdb_pages_damaged(pages, page, "the file is cut short", error);
}

/* ---- The two meta pages ---- */

static scn_status recognise(const sdb_pages *pages, const sdb_meta *first, size_t size,
                            scn_error *error) {
    if (first->magic == LMDB_MAGIC) {
        if (size < sizeof *first)
            return sdb_pages_damaged(pages, 0, "the file is cut short", error);
        if (first->version == LMDB_DATA_VERSION) return SCN_OK;
        return not_a_database(pages, "it is from another version of LMDB", error);
    }
    sdb_meta second = {0};
    SDB_TRY(sdb_reader_read(pages->reader, SDB_MIN_PAGE_SIZE, &second, sizeof second, &(size_t){0},
                            error));
    if (second.magic == LMDB_MAGIC)
        return sdb_pages_damaged(pages, 0, "the file's header is overwritten", error);
    uint32_t early;
    memcpy(&early, (const char *)first + MAGIC_OF_32_BIT_FILES_AT, sizeof early);
    const char *reason = "it does not start like one";
    if (size == 0) reason = "it is empty";
    if (early == LMDB_MAGIC) reason = "it is a 32-bit program's LMDB file";
    if (first->magic == sdb_swap_bytes(LMDB_MAGIC) >> 32) reason = "it is a big-endian LMDB file";
    if (memcmp(first, "SQLite format 3", 16) == 0) reason = "it is a SQLite database";
    static const char lfs_pointer[] = "version https://git-lfs";
    if (memcmp(first, lfs_pointer, strlen(lfs_pointer)) == 0)
        reason = "it is a Git LFS pointer; run `git lfs pull` to get the file itself";
    return not_a_database(pages, reason, error);
}

scn_status sdb_is_lmdb_file(sdb_reader *reader, bool *out_is_lmdb, scn_error *error) {
    uint32_t magics[2] = {0};
    SDB_TRY(sdb_reader_read(reader, MAGIC_OF_32_BIT_FILES_AT, magics, sizeof magics, &(size_t){0},
                            error));
    *out_is_lmdb = magics[0] == LMDB_MAGIC || magics[1] == LMDB_MAGIC;
    return SCN_OK;
}

static bool tree_is_plausible(const sdb_btree *tree) {
    return tree->depth <= SDB_MAX_BTREE_DEPTH && (tree->depth == 0) == (tree->root == SDB_NO_PAGE);
}

bool sdb_meta_is_plausible(const sdb_meta *meta, uint64_t number, size_t page_size) {
    return meta->header.number == number && meta->header.kind == SDB_PAGE_META &&
           meta->magic == LMDB_MAGIC && meta->version == LMDB_DATA_VERSION &&
           meta->free.page_size == page_size &&
           (meta->free.flags & ~TREE_NO_SUBDIR) == TREE_INTEGER_KEYS &&
           tree_is_plausible(&meta->free) && tree_is_plausible(&meta->records) &&
           meta->commit < UINT64_MAX / 2 && (meta->commit % 2 == number || meta->commit == 0);
}

static scn_status read_metas(sdb_pages *pages, scn_error *error) {
    sdb_meta metas[SDB_META_PAGES] = {0};
    size_t got;
    SDB_TRY(sdb_reader_read(pages->reader, 0, &metas[0], sizeof metas[0], &got, error));
    pages->meta = metas[0];
    SDB_TRY(recognise(pages, &metas[0], got, error));
    SDB_TRY(sdb_unsynced_verify(pages->reader, error));
    size_t size = pages->page_size = metas[0].free.page_size;
    if (size < SDB_MIN_PAGE_SIZE || size > SDB_MAX_PAGE_SIZE || (size & (size - 1)) != 0)
        return sdb_pages_damaged(pages, 0, "the page size is impossible", error);
    SDB_TRY(read_bytes(pages, 1, &metas[1], sizeof metas[1], error));
    bool newest = metas[1].commit > metas[0].commit;
    pages->meta = metas[newest];
    pages->other_meta = metas[!newest];
    pages->file_size = sdb_reader_size(pages->reader);

    for (uint64_t number = 0; number < SDB_META_PAGES; number++) {
        if (!sdb_meta_is_plausible(&metas[number], number, size))
            return sdb_pages_damaged(pages, number, "the file's header is malformed", error);
    }
    if (pages->meta.commit == 0 && metas[1].records.depth == 0)
        return not_a_database(pages, "it is an empty LMDB file", error);
    if (pages->meta.commit != pages->other_meta.commit + 1)
        return sdb_pages_damaged(pages, 0, "the last two commits are not consecutive", error);
    /* Pages past the end of the file can only be free ones, and the file lists each of those. */
    if (pages->meta.last_page > pages->file_size / sizeof(uint64_t))
        return sdb_pages_damaged(pages, newest, "the file is far shorter than it says", error);
    return SCN_OK;
}

bool sdb_pages_select(sdb_pages *pages, uint64_t commit) {
    if (pages->other_meta.commit == commit) {
        sdb_meta newest = pages->meta;
        pages->meta = pages->other_meta;
        pages->other_meta = newest;
    }
    return pages->meta.commit == commit;
}

/* LMDB leaves a commit's pages alone until the second commit after it has taken its meta page. */
bool sdb_pages_are_current(const sdb_pages *pages) {
    sdb_meta now;
    return read_bytes(pages, pages->meta.commit % 2, &now, sizeof now, NULL) == SCN_OK &&
           now.commit == pages->meta.commit;
}

scn_status sdb_pages_start_file(sdb_handle *handle, scn_error *error) {
    union {
        uint8_t bytes[SDB_MIN_PAGE_SIZE];
        sdb_meta meta;
    } pages[SDB_META_PAGES] = {0};
    for (uint64_t number = 0; number < SDB_META_PAGES; number++) {
        pages[number].meta = (sdb_meta){
            .header = {number, .kind = SDB_PAGE_META},
            .magic = LMDB_MAGIC,
            .version = LMDB_DATA_VERSION,
            .free = {SDB_MIN_PAGE_SIZE, TREE_INTEGER_KEYS | TREE_NO_SUBDIR, .root = SDB_NO_PAGE},
            .records = {.root = SDB_NO_PAGE},
            .last_page = SDB_META_PAGES - 1};
    }
    return sdb_handle_write(handle, 0, (sdb_bytes){pages, sizeof pages}, error);
}

void sdb_pages_disown_failed_commit(sdb_handle *handle) {
    sdb_reader reader = sdb_reader_of(handle);
    sdb_pages pages = {.reader = &reader};
    if (read_metas(&pages, NULL) != SCN_OK) return;
    sdb_meta *failed = &pages.other_meta;
    failed->records = (sdb_btree){.root = SDB_NO_PAGE};
    sdb_handle_write(handle, failed->header.number * pages.page_size,
                     (sdb_bytes){failed, sizeof *failed}, NULL);
}

/* ---- Pages of a tree ---- */

static scn_status read_run(const sdb_pages *pages, uint64_t number, uint16_t kind, void *out,
                           size_t size, scn_error *error) {
    if (number < SDB_META_PAGES || number > pages->meta.last_page)
        return sdb_pages_damaged(pages, number, "it is referred to but does not exist", error);
    SDB_TRY(read_bytes(pages, number, out, size, error));
    const sdb_page_header *header = out;
    if (header->number != number)
        return sdb_pages_damaged(pages, number, "it is blank or holds another page", error);
    if (header->kind != kind)
        return sdb_pages_damaged(pages, number, "it is the wrong kind of page", error);
    return SCN_OK;
}

static size_t node_offset(const sdb_page *page, size_t index) {
    uint16_t offset;
    memcpy(&offset, page->bytes + sizeof(sdb_page_header) + index * sizeof offset, sizeof offset);
    return offset;
}

static node_header node_header_at(const sdb_page *page, size_t offset) {
    node_header header;
    memcpy(&header, page->bytes + offset, sizeof header);
    return header;
}

/* Reads a page and counts its nodes, which are not looked at yet. */
static scn_status read_frame(const sdb_pages *pages, sdb_page *page, scn_error *error) {
    SDB_TRY(read_run(pages, page->number, page->is_leaf ? SDB_PAGE_LEAF : SDB_PAGE_BRANCH,
                     page->bytes, pages->page_size, error));
    const sdb_page_header *header = (const void *)page->bytes;
    if (header->gap_start <= sizeof *header || header->gap_start % 2 != 0 ||
        header->gap_start > header->gap_end || header->gap_end > pages->page_size)
        return sdb_pages_damaged(pages, page->number, "its header is malformed", error);
    page->count = (header->gap_start - sizeof *header) / sizeof(uint16_t);
    return SCN_OK;
}

/* The bytes that the node takes, or 0 if no such node could have been written. */
static size_t node_size(const sdb_page *page, node_header node, bool is_first, size_t key_size) {
    bool keyless = !page->is_leaf && is_first && node.key_size == 0;
    if (node.key_size != key_size && !keyless) return 0;
    size_t size = sizeof node + node.key_size;
    if (!page->is_leaf) return size;
    if (node.size_or_child % 8 != 0 || node.flags > NODE_OVERFLOWS) return 0;
    return size + (node.flags == NODE_OVERFLOWS ? sizeof(uint64_t) : node.size_or_child);
}

/* LMDB keeps the nodes packed against the end of the page, and its edits rely on that. */
static bool nodes_tile_page(const sdb_page *page, size_t page_size, size_t key_size) {
    uint16_t size_at[SDB_MAX_PAGE_SIZE / 8];
    memset(size_at, 0, page_size / 8 * sizeof *size_at);
    size_t largest = (page_size - sizeof(sdb_page_header)) / 2 - sizeof(uint16_t);
    for (size_t i = 0; i < page->count; i++) {
        size_t offset = node_offset(page, i);
        if (offset % 8 != 0 || offset >= page_size) return false;
        size_t size = node_size(page, node_header_at(page, offset), i == 0, key_size);
        if (size > largest) return false;
        size_at[offset / 8] = (uint16_t)size;
    }
    size_t at = ((const sdb_page_header *)(const void *)page->bytes)->gap_end, count = 0;
    for (; at < page_size && size_at[at / 8] != 0; count++) at += size_at[at / 8];
    return at == page_size && count == page->count;
}

scn_status sdb_page_read(const sdb_pages *pages, sdb_page *page, size_t key_size,
                         scn_error *error) {
    SDB_TRY(read_frame(pages, page, error));
    if (nodes_tile_page(page, pages->page_size, key_size)) return SCN_OK;
    return sdb_pages_damaged(pages, page->number, "its entries overlap or are malformed", error);
}

static sdb_page_entry entry_at(const sdb_page *page, size_t offset) {
    node_header header = node_header_at(page, offset);
    const uint8_t *key = page->bytes + offset + sizeof header;
    if (!page->is_leaf)
        return (sdb_page_entry){key, (uint64_t)header.flags << 32 | header.size_or_child};
    sdb_page_entry node = {key, SDB_NO_PAGE, {key + header.key_size, header.size_or_child}};
    if (header.flags == NODE_OVERFLOWS) {
        memcpy(&node.page, node.value.data, sizeof node.page);
        node.value.data = NULL;
    }
    return node;
}

sdb_page_entry sdb_page_entry_at(const sdb_page *page, size_t index) {
    return entry_at(page, node_offset(page, index));
}

bool sdb_page_entry_guess(const sdb_page *leaf, size_t offset, size_t end,
                          sdb_page_entry *out_entry) {
    if (offset + sizeof(node_header) > end) return false;
    size_t size = node_size(leaf, node_header_at(leaf, offset), true, SDB_KEY_SIZE);
    if (size == 0 || size > end - offset) return false;
    *out_entry = entry_at(leaf, offset);
    return true;
}

scn_status sdb_page_entry_read_overflow(const sdb_pages *pages, sdb_page_entry *node,
                                        sdb_buffer *buffer, uint64_t *out_page_count,
                                        scn_error *error) {
    size_t size = sizeof(sdb_page_header) + node->value.size;
    if (size > pages->file_size)
        return sdb_pages_damaged(pages, node->page, "its record is larger than the file", error);
    buffer->size = 0;
    sdb_page_header *header = sdb_buffer_extend(buffer, size);
    if (!header) return sdb_no_memory(error);
    SDB_TRY(read_run(pages, node->page, SDB_PAGE_OVERFLOW, header, size, error));
    uint64_t count = sdb_overflow_page_count(header);
    if (count * pages->page_size < size || count - 1 > pages->meta.last_page - node->page)
        return sdb_pages_damaged(pages, node->page, "its record has the wrong length", error);
    if ((node->page + count) * pages->page_size > pages->file_size)
        return sdb_pages_damaged(pages, node->page, "the file is cut short", error);
    node->value.data = header + 1;
    *out_page_count = count;
    return SCN_OK;
}

/* ---- Records ---- */

scn_status sdb_page_entry_verify(const sdb_pages *pages, uint64_t number, sdb_page_entry node,
                                 scn_error *error) {
    sdb_key key = sdb_key_decode(node.key);
    scn_error fault;
    scn_status status = sdb_value_size_is_valid(node.value.size)
                            ? sdb_value_verify(key, node.value, &fault)
                            : sdb_record_damaged(key, "has an impossible size", &fault);
    if (status == SCN_OK) return SCN_OK;
    return sdb_pages_damaged(pages, node.page == SDB_NO_PAGE ? number : node.page, fault.message,
                             error);
}

/* How many of the page's nodes come at or before `key`. A branch's first node always does. */
static size_t count_up_to(const sdb_page *page, sdb_key key) {
    size_t low = page->is_leaf ? 0 : 1, high = page->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sdb_key_compare(sdb_key_decode(sdb_page_entry_at(page, middle).key), key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static scn_status start_descent(const sdb_pages *pages, sdb_buffer *buffer, sdb_page *out_page,
                                scn_error *error) {
    buffer->size = 0;
    *out_page = (sdb_page){.number = pages->meta.records.root,
                           .bytes = sdb_buffer_extend(buffer, pages->page_size)};
    return out_page->bytes ? SCN_OK : sdb_no_memory(error);
}

static scn_status read_record(const sdb_pages *pages, const sdb_page *leaf, size_t index,
                              sdb_buffer *buffer, sdb_record *out_record, scn_error *error) {
    sdb_page_entry node = sdb_page_entry_at(leaf, index);
    out_record->key = sdb_key_decode(node.key);
    sdb_stored_key key = sdb_key_encode(out_record->key); /* the run takes the leaf's memory */
    node.key = &key;
    uint64_t run;
    if (!node.value.data) SDB_TRY(sdb_page_entry_read_overflow(pages, &node, buffer, &run, error));
    SDB_TRY(sdb_page_entry_verify(pages, leaf->number, node, error));
    out_record->payload = sdb_value_payload(node.value.data, node.value.size);
    return SCN_OK;
}

typedef enum side { AT_OR_BEFORE, AFTER } side;

/* The nearest record on one side of the place where `key` belongs; an empty payload if there is
 * none. When the leaf has none on that side, it is at the edge of the nearest subtree there. */
static scn_status read_beside(const sdb_pages *pages, sdb_key key, side wanted, sdb_buffer *buffer,
                              sdb_record *out_record, scn_error *error) {
    *out_record = (sdb_record){0};
    sdb_page page;
    SDB_TRY(start_descent(pages, buffer, &page, error));
    uint64_t subtree = SDB_NO_PAGE;
    unsigned subtree_level = 0;
    bool to_edge = false;
    for (unsigned level = pages->meta.records.depth; level > 0;) {
        page.is_leaf = level == 1;
        SDB_TRY(sdb_page_read(pages, &page, SDB_KEY_SIZE, error));
        size_t edge = wanted == AFTER ? 0 : page.count - 1;
        /* Stepping back from the first node wraps, and so lands outside the page. */
        size_t at = to_edge ? edge : count_up_to(&page, key) - 1;
        if (page.is_leaf) {
            at += !to_edge && wanted == AFTER;
            if (at < page.count) return read_record(pages, &page, at, buffer, out_record, error);
            page.number = subtree;
            level = subtree_level;
            to_edge = true;
            continue;
        }
        size_t sibling = wanted == AFTER ? at + 1 : at - 1;
        level--;
        if (sibling < page.count) {
            subtree = sdb_page_entry_at(&page, sibling).page;
            subtree_level = level;
        }
        page.number = sdb_page_entry_at(&page, at).page;
    }
    return SCN_OK;
}

/* A damaged key would hide its record. So one counts as missing only between two sound ones. */
scn_status sdb_pages_get(const sdb_pages *pages, sdb_key key, sdb_buffer *buffer,
                         sdb_bytes *out_payload, scn_error *error) {
    *out_payload = (sdb_bytes){NULL, 0};
    sdb_record before, after;
    SDB_TRY(read_beside(pages, key, AT_OR_BEFORE, buffer, &before, error));
    if (sdb_key_compare(before.key, key) == 0) {
        *out_payload = before.payload;
        return SCN_OK;
    }
    SDB_TRY(read_beside(pages, key, AFTER, buffer, &after, error));
    if (sdb_key_compare(before.key, key) < 0 &&
        (!after.payload.data || sdb_key_compare(key, after.key) < 0))
        return SCN_OK;
    return sdb_pages_damaged(pages, pages->meta.records.root, "keys below it are out of order",
                             error);
}

/* Another program's pages break our rules without being damaged, so only the way to the first
 * record is looked at. Leaves the payload empty if that cannot be a format record. */
static scn_status read_first_record(const sdb_pages *pages, sdb_buffer *buffer,
                                    sdb_record *out_record, scn_error *error) {
    if (pages->meta.records.flags != 0 || pages->meta.records.depth == 0) return SCN_OK;
    sdb_page page;
    SDB_TRY(start_descent(pages, buffer, &page, error));
    size_t room = 0;
    for (unsigned level = pages->meta.records.depth; !page.is_leaf; level--) {
        if (room > 0) page.number = sdb_page_entry_at(&page, 0).page;
        page.is_leaf = level <= 1;
        SDB_TRY(read_frame(pages, &page, error));
        if (node_offset(&page, 0) > pages->page_size - sizeof(node_header))
            return sdb_pages_damaged(pages, page.number, "an entry lies outside it", error);
        room = pages->page_size - node_offset(&page, 0);
    }
    sdb_page_entry node;
    if (!sdb_page_entry_guess(&page, pages->page_size - room, pages->page_size, &node))
        return SCN_OK;
    if (!node.value.data || sdb_key_compare(sdb_key_decode(node.key), sdb_format_key()) != 0)
        return SCN_OK;
    SDB_TRY(sdb_page_entry_verify(pages, page.number, node, error));
    out_record->payload = sdb_value_payload(node.value.data, node.value.size);
    return SCN_OK;
}

static scn_status open_once(sdb_pages *pages, scn_error *error) {
    SDB_TRY(read_metas(pages, error));
    sdb_buffer buffer = {0};
    sdb_record first = {0};
    scn_status status = read_first_record(pages, &buffer, &first, error);
    if (status == SCN_OK) status = sdb_format_verify(first.payload, pages->reader->name, error);
    sdb_buffer_free(&buffer);
    return status;
}

scn_status sdb_pages_open(sdb_reader *reader, sdb_pages *out_pages, scn_error *error) {
    /* A writer at work can look like damage, but not twice in the same way. */
    sdb_pages before = {0};
    for (;;) {
        *out_pages = (sdb_pages){.reader = reader};
        scn_status status = open_once(out_pages, error);
        if (status != SCN_DAMAGED && status != SCN_NOT_A_DATABASE) return status;
        if (memcmp(&before, out_pages, sizeof before) == 0) return status;
        before = *out_pages;
    }
}
