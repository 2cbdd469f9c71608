/* A database file keeps old pages until it needs them again, so a key may have several records.
 * They are offered in this order: those that the newest root leads to, those on pages that are cut
 * off but not free, and those on free pages, the latest to be freed first. */
#include "storage/salvage/survey.h"

#include "storage/support/progress.h"

typedef struct key_span {
    sdb_key first, last;
} key_span;

/* The keys that a leaf answers for. Only a branch can say that they go beyond its own. */
typedef struct leaf_span {
    key_span keys;
    sdb_trust trust;
} leaf_span;

typedef struct leaf_search {
    sdb_survey survey;
    SDB_ARRAY(leaf_span) spans; /* covered once the tree's records are in: a branch may be wrong */
} leaf_search;

static bool take_entry(sdb_survey *survey, sdb_page_entry entry, sdb_trust trust,
                       sdb_key *out_key) {
    sdb_record record;
    bool is_sound = sdb_survey_record(survey, entry, &record);
    *out_key = record.key;
    if (!is_sound) return false;
    sdb_remains_offer(survey->remains, record, trust);
    uint64_t size = entry.value.data ? 0 : sizeof(sdb_page_header) + entry.value.size;
    for (uint64_t page = 0; page * survey->pages.page_size < size; page++)
        survey->facts[entry.page + page].is_taken = true;
    return true;
}

/* A damaged entry's key cannot be trusted either, so nothing is known between its neighbours. */
static void take_leaf(leaf_search *search, const sdb_page *leaf, const key_span *bounds,
                      sdb_trust trust) {
    leaf_span span = {.trust = trust};
    if (bounds) span.keys = *bounds;
    bool is_open = bounds != NULL;
    for (size_t at = 0; at < leaf->count; at++) {
        sdb_key key;
        if (take_entry(&search->survey, sdb_page_entry_at(leaf, at), trust, &key)) {
            if (!is_open) span.keys.first = key;
            span.keys.last = key;
            is_open = true;
            continue;
        }
        if (trust != SDB_TRUST_OUTDATED) sdb_remains_note_damaged(search->survey.remains, key);
        if (is_open && at > 0) sdb_array_push(&search->spans, span);
        is_open = false;
    }
    if (bounds) span.keys.last = bounds->last;
    if (is_open) sdb_array_push(&search->spans, span);
}

static void cover_spans(leaf_search *search) {
    for (size_t at = 0; at < search->spans.count; at++) {
        leaf_span span = search->spans.items[at];
        sdb_remains_cover(search->survey.remains, span.keys.first, span.keys.last, span.trust);
    }
    search->survey.remains->failed |= search->spans.failed;
    search->spans.count = 0;
}

static sdb_key key_at(const sdb_page *page, size_t index) {
    return sdb_key_decode(sdb_page_entry_at(page, index).key);
}

static void take_tree(leaf_search *search, uint64_t number, unsigned level, key_span bounds) {
    sdb_survey *survey = &search->survey;
    sdb_page page;
    if (!sdb_survey_read(survey, number, level, SDB_KEY_SIZE, &page)) return;
    sdb_page_facts *facts = &survey->facts[number];
    if (facts->is_taken || facts->freed_by) return;
    facts->is_taken = true;
    if (page.is_leaf) {
        bool fits = sdb_key_compare(bounds.first, key_at(&page, 0)) <= 0 &&
                    sdb_key_compare(key_at(&page, page.count - 1), bounds.last) <= 0;
        take_leaf(search, &page, fits ? &bounds : NULL, survey->root_trust);
        return;
    }
    for (size_t at = 0; at < page.count; at++) {
        key_span below = bounds;
        if (at > 0) below.first = key_at(&page, at);
        if (at + 1 < page.count) below.last = sdb_key_before(key_at(&page, at + 1));
        take_tree(search, sdb_page_entry_at(&page, at).page, level + 1, below);
    }
}

/* With its header or its table of entries broken, a leaf's entries may still be anywhere in it. */
static void take_loose_entries(sdb_survey *survey, uint64_t number, sdb_trust trust) {
    size_t size = 0, page_size = survey->pages.page_size;
    sdb_reader_read(survey->pages.reader, number * page_size, survey->path, page_size, &size, NULL);
    sdb_page leaf = {number, true, .bytes = survey->path};
    for (size_t at = 0; at < size; at += 8) {
        sdb_page_entry entry;
        if (sdb_page_entry_guess(&leaf, at, size, &entry) &&
            sdb_survey_spend(survey, entry.value.data ? entry.value.size : 0))
            take_entry(survey, entry, trust, &(sdb_key){0});
    }
}

static bool take_if_leaf(leaf_search *search, uint64_t number, sdb_trust trust) {
    sdb_survey *survey = &search->survey;
    sdb_page leaf;
    if (survey->facts[number].is_taken || survey->facts[number].kind != SDB_PAGE_LEAF ||
        !sdb_survey_read(survey, number, 0, SDB_KEY_SIZE, &leaf))
        return false;
    take_leaf(search, &leaf, NULL, trust);
    cover_spans(search);
    return true;
}

static void take_cut_off_pages(leaf_search *search) {
    sdb_survey *survey = &search->survey;
    sdb_trust trust = survey->knows_free_pages ? survey->root_trust : SDB_TRUST_UNPROVEN;
    uint64_t end =
        survey->committed_pages < survey->page_count ? survey->committed_pages : survey->page_count;
    /* A file grows at its end, which is all that says which of two such pages is the newer. */
    for (uint64_t number = end; number-- > SDB_META_PAGES;) {
        sdb_page_facts *facts = &survey->facts[number];
        if (!facts->freed_by && take_if_leaf(search, number, trust)) facts->is_taken = true;
    }
    for (uint64_t number = SDB_META_PAGES; number < end; number++) {
        const sdb_page_facts *facts = &survey->facts[number];
        if (!facts->is_taken && !facts->freed_by)
            take_loose_entries(survey, number, SDB_TRUST_UNPROVEN);
    }
    sdb_search_keyless(survey, trust);
}

typedef struct free_page {
    uint64_t freed_by, number;
} free_page;

static int latest_first(const void *left, const void *right) {
    uint64_t a = ((const free_page *)left)->freed_by, b = ((const free_page *)right)->freed_by;
    return (a < b) - (a > b);
}

static void take_free_pages(leaf_search *search) {
    const sdb_survey *survey = &search->survey;
    SDB_ARRAY(free_page) pages = {0};
    for (uint64_t number = SDB_META_PAGES; number < survey->page_count; number++) {
        uint64_t freed_by = survey->facts[number].freed_by;
        if (freed_by || number >= survey->committed_pages)
            sdb_array_push(&pages, (free_page){freed_by, number});
    }
    sdb_array_sort(&pages, latest_first);
    for (size_t at = 0; at < pages.count; at++)
        take_if_leaf(search, pages.items[at].number, SDB_TRUST_OUTDATED);
    survey->remains->failed |= pages.failed;
    sdb_array_free(&pages);
}

static void take_newest_tree(leaf_search *search) {
    take_tree(search, search->survey.root, 0, (key_span){{0, 0}, SDB_LAST_KEY});
    cover_spans(search);
}

scn_status sdb_search_pages(sdb_reader *reader, const scn_progress *progress, sdb_remains *remains,
                            scn_error *error) {
    static void (*const steps[])(leaf_search *) = {take_newest_tree, take_cut_off_pages,
                                                   take_free_pages};
    leaf_search search = {.survey.remains = remains};
    scn_status status = sdb_survey_make(&search.survey, reader, error);
    for (size_t step = 0; step < SDB_COUNT(steps) && status == SCN_OK; step++) {
        if (!sdb_progress_report(progress, step, SDB_COUNT(steps)))
            status = sdb_fail(error, SCN_CANCELLED, "cancelled");
        else if (sdb_remains_next_gap(remains, &(sdb_key){0}, &(sdb_key){0}))
            steps[step](&search);
    }
    sdb_array_free(&search.spans);
    sdb_survey_free(&search.survey);
    return status;
}
