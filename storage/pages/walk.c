/* Checks all that LMDB takes on trust when it reads or writes: that both trees are well formed and
 * in order, and that each page is either in use or free, exactly once. Also every checksum. */
#include "storage/pages/pages.h"

#include "storage/support/idset.h"
#include "storage/support/progress.h"

typedef struct walk {
    const sdb_pages *pages;
    const scn_progress *progress;
    scn_error *error;
    sdb_record_tree *copies; /* may be NULL */
    uint64_t *seen;          /* a bit for each page */
    uint64_t seen_count, reported_count;
    uint8_t *path; /* room for a page at each level */
    sdb_buffer overflow;
    bool previous_root_freed;
    /* The tree being walked. */
    bool in_free_tree;
    sdb_btree counted;
    sdb_key floor; /* the least that the next key may be */
} walk;

static scn_status damaged(const walk *w, uint64_t page, const char *fault) {
    return sdb_pages_damaged(w->pages, page, fault, w->error);
}

static scn_status mark(walk *w, uint64_t first, uint64_t count) {
    enum { PAGES_PER_REPORT = 1024 };
    for (uint64_t page = first; page < first + count; page++) {
        if (w->seen[page / 64] & sdb_bit(page))
            return damaged(w, page, "it is in use twice, or both in use and free");
        w->seen[page / 64] |= sdb_bit(page);
    }
    w->seen_count += count;
    if (w->seen_count < w->reported_count) return SCN_OK;
    w->reported_count = w->seen_count + PAGES_PER_REPORT;
    if (sdb_progress_report(w->progress, w->seen_count, w->pages->meta.last_page + 1))
        return SCN_OK;
    return sdb_fail(w->error, SCN_CANCELLED, "the check was cancelled");
}

/* The tree of free pages is keyed by the commit that freed them. */
static sdb_key key_of(const walk *w, sdb_page_entry node) {
    if (!w->in_free_tree) return sdb_key_decode(node.key);
    return (sdb_key){0, *(const uint64_t *)node.key};
}

/* Keys are met in order, those of branches too. A branch's key may equal the next leaf's. */
static scn_status pass_key(walk *w, const sdb_page *page, sdb_key key) {
    bool is_last_possible = key.space == UINT64_MAX && key.index == UINT64_MAX;
    if (sdb_key_compare(key, w->floor) < 0 || is_last_possible)
        return damaged(w, page->number, "its keys are out of order");
    w->floor = page->is_leaf ? sdb_key_after(key) : key;
    return SCN_OK;
}

/* A count, then that many page numbers from the highest down. */
static scn_status visit_free_list(walk *w, uint64_t holder, sdb_page_entry node) {
    const sdb_meta *meta = &w->pages->meta;
    const uint64_t *list = node.value.data;
    uint64_t commit = key_of(w, node).index, above = meta->last_page + 1;
    if (commit == 0 || commit > meta->commit || node.value.size == 0 ||
        list[0] >= node.value.size / sizeof *list)
        return damaged(w, holder, "its list of free pages is malformed");
    for (uint64_t i = 1; i <= list[0]; above = list[i++]) {
        if (list[i] >= above) return damaged(w, holder, "its list of free pages is out of order");
        SDB_TRY(mark(w, list[i], 1));
        if (commit == meta->commit && list[i] == w->pages->other_meta.records.root)
            w->previous_root_freed = true;
    }
    return SCN_OK;
}

static scn_status visit_entry(walk *w, const sdb_page *leaf, sdb_page_entry node) {
    w->counted.entries++;
    if (!node.value.data) {
        uint64_t count;
        SDB_TRY(sdb_page_entry_read_overflow(w->pages, &node, &w->overflow, &count, w->error));
        SDB_TRY(mark(w, node.page, count));
        w->counted.overflow_pages += count;
    }
    if (w->in_free_tree) return visit_free_list(w, leaf->number, node);
    SDB_TRY(sdb_page_entry_verify(w->pages, leaf->number, node, w->error));
    sdb_record record = {key_of(w, node), sdb_value_payload(node.value.data, node.value.size)};
    return !w->copies || sdb_record_tree_put(w->copies, record) ? SCN_OK : sdb_no_memory(w->error);
}

/* Leaves are at level 1. The recursion is at most SDB_MAX_BTREE_DEPTH deep. */
static scn_status visit_page(walk *w, uint64_t number, unsigned level) {
    sdb_page page = {.number = number,
                     .is_leaf = level == 1,
                     .bytes = w->path + (level - 1) * w->pages->page_size};
    size_t key_size = w->in_free_tree ? sizeof(uint64_t) : SDB_KEY_SIZE;
    SDB_TRY(sdb_page_read(w->pages, &page, key_size, w->error));
    SDB_TRY(mark(w, number, 1));
    if (!page.is_leaf && page.count < 2) return damaged(w, number, "it is a branch of one page");
    ++*(page.is_leaf ? &w->counted.leaf_pages : &w->counted.branch_pages);
    for (size_t i = 0; i < page.count; i++) {
        sdb_page_entry node = sdb_page_entry_at(&page, i);
        if (page.is_leaf || i > 0) SDB_TRY(pass_key(w, &page, key_of(w, node)));
        SDB_TRY(page.is_leaf ? visit_entry(w, &page, node) : visit_page(w, node.page, level - 1));
    }
    return SCN_OK;
}

static scn_status visit_tree(walk *w, const sdb_btree *tree) {
    w->in_free_tree = tree == &w->pages->meta.free;
    w->floor = (sdb_key){0, 0};
    w->counted = (sdb_btree){tree->page_size, tree->flags, tree->depth, .root = tree->root};
    if (tree->depth > 0) SDB_TRY(visit_page(w, tree->root, tree->depth));
    if (memcmp(&w->counted, tree, sizeof *tree) == 0) return SCN_OK;
    return damaged(w, w->pages->meta.header.number, "its counts of pages and records are wrong");
}

static scn_status visit_file(walk *w) {
    const sdb_meta *meta = &w->pages->meta, *other = &w->pages->other_meta;
    SDB_TRY(mark(w, 0, SDB_META_PAGES));
    SDB_TRY(visit_tree(w, &meta->records));
    SDB_TRY(visit_tree(w, &meta->free));
    for (uint64_t page = 0; w->seen_count <= meta->last_page; page++) {
        if (!(w->seen[page / 64] & sdb_bit(page)))
            return damaged(w, page, "it is neither in use nor free");
    }
    /* Each commit frees the root of the one before. Without this test, one flipped bit in a
     * commit's number could pass the older of the two off as the newest. */
    if (other->commit < meta->commit && other->records.depth > 0 && !w->previous_root_freed)
        return damaged(w, other->header.number, "the last two commits do not fit together");
    return SCN_OK;
}

scn_status sdb_pages_load(const sdb_pages *pages, const scn_progress *progress,
                          sdb_record_tree *copies, scn_error *error) {
    walk w = {.pages = pages,
              .progress = progress,
              .error = error,
              .copies = copies,
              .seen = sdb_calloc(pages->meta.last_page / 64 + 1, sizeof(uint64_t)),
              .path = sdb_malloc(SDB_MAX_BTREE_DEPTH * pages->page_size)};
    scn_status status;
    if (w.seen && w.path)
        status = visit_file(&w);
    else
        status = sdb_no_memory(error);
    sdb_buffer_free(&w.overflow);
    sdb_free(w.path);
    sdb_free(w.seen);
    return status;
}

scn_status sdb_pages_check(const sdb_pages *pages, const scn_progress *progress, scn_error *error) {
    return sdb_pages_load(pages, progress, NULL, error);
}
