#include "storage/salvage/survey.h"

#include "storage/structures/store.h"

bool sdb_survey_spend(sdb_survey *survey, uint64_t work) {
    if (work > survey->work_left) return false;
    survey->work_left -= work;
    return true;
}

/* A bad sector is damage like any other. */
static bool read_at(const sdb_survey *survey, uint64_t offset, void *out, size_t size) {
    size_t got;
    return sdb_reader_read(survey->pages.reader, offset, out, size, &got, NULL) == SCN_OK &&
           got == size;
}

bool sdb_survey_read(sdb_survey *survey, uint64_t number, unsigned level, size_t key_size,
                     sdb_page *out_page) {
    if (number >= survey->page_count || level >= SDB_MAX_BTREE_DEPTH) return false;
    *out_page = (sdb_page){.number = number,
                           .is_leaf = survey->facts[number].kind == SDB_PAGE_LEAF,
                           .bytes = survey->path + level * survey->pages.page_size};
    return sdb_page_read(&survey->pages, out_page, key_size, NULL) == SCN_OK;
}

const void *sdb_survey_read_overflow(sdb_survey *survey, uint64_t number, uint64_t size) {
    if (number >= survey->page_count || size > survey->pages.file_size ||
        !sdb_survey_spend(survey, size))
        return NULL;
    survey->overflow.size = 0;
    void *bytes = sdb_buffer_extend(&survey->overflow, size);
    survey->remains->failed |= !bytes;
    uint64_t offset = number * survey->pages.page_size + sizeof(sdb_page_header);
    return bytes && read_at(survey, offset, bytes, size) ? bytes : NULL;
}

bool sdb_survey_record(sdb_survey *survey, sdb_page_entry entry, sdb_record *out_record) {
    sdb_bytes value = entry.value;
    out_record->key = sdb_key_decode(entry.key);
    if (!sdb_value_size_is_valid(value.size)) return false;
    if (!value.data) value.data = sdb_survey_read_overflow(survey, entry.page, value.size);
    if (!value.data || sdb_value_verify(out_record->key, value, NULL) != SCN_OK) return false;
    out_record->payload = sdb_value_payload(value.data, value.size);
    return true;
}

/* ---- Pages. Each starts with its own number. ---- */

static uint16_t kind_at(const sdb_survey *survey, uint64_t number, size_t page_size) {
    sdb_page_header header;
    bool is_page = read_at(survey, number * page_size, &header, sizeof header);
    return is_page && header.number == number ? header.kind : 0;
}

static size_t likeliest_page_size(const sdb_survey *survey) {
    enum { SAMPLE = 256 };
    size_t best = SDB_MIN_PAGE_SIZE, most = 0;
    for (size_t size = SDB_MIN_PAGE_SIZE; size <= SDB_MAX_PAGE_SIZE; size *= 2) {
        size_t fitting = 0;
        for (uint64_t number = 1; number < SAMPLE; number++)
            fitting += kind_at(survey, number, size) != 0;
        if (fitting <= most) continue;
        best = size;
        most = fitting;
    }
    return best;
}

/* ---- The root. The head is the last record of every commit, and tells its revision. ---- */

/* The leaf at one edge of a tree, or SDB_NO_PAGE. */
static uint64_t edge_leaf(sdb_survey *survey, uint64_t number, bool rightmost, sdb_page *out_leaf) {
    for (unsigned level = 0; level < SDB_MAX_BTREE_DEPTH; level++) {
        if (!sdb_survey_read(survey, number, 0, SDB_KEY_SIZE, out_leaf)) break;
        if (out_leaf->is_leaf) return number;
        number = sdb_page_entry_at(out_leaf, rightmost ? out_leaf->count - 1 : 0).page;
    }
    return SDB_NO_PAGE;
}

/* One more than the revision of the head at the tree's end; 0 if there is none. */
static uint64_t age_of(sdb_survey *survey, uint64_t root) {
    sdb_page leaf;
    sdb_record head;
    if (edge_leaf(survey, root, true, &leaf) == SDB_NO_PAGE) return 0;
    sdb_page_entry last = sdb_page_entry_at(&leaf, leaf.count - 1);
    if (sdb_key_compare(sdb_key_decode(last.key), sdb_head_key()) != 0 ||
        !sdb_survey_record(survey, last, &head))
        return 0;
    return *(const uint64_t *)head.payload.data + 1;
}

static bool starts_the_file(sdb_survey *survey, uint64_t root) {
    sdb_page leaf;
    return edge_leaf(survey, root, false, &leaf) != SDB_NO_PAGE &&
           sdb_key_compare(sdb_key_decode(sdb_page_entry_at(&leaf, 0).key), sdb_format_key()) == 0;
}

/* A root leads to both the format record and a head. Returns the newest head's age. */
static uint64_t find_root_among_pages(sdb_survey *survey) {
    uint64_t newest = 0;
    for (uint64_t number = SDB_META_PAGES; number < survey->page_count; number++) {
        uint16_t kind = survey->facts[number].kind;
        uint64_t age =
            kind == SDB_PAGE_LEAF || kind == SDB_PAGE_BRANCH ? age_of(survey, number) : 0;
        if (age > newest) {
            newest = age;
            survey->root = SDB_NO_PAGE;
        }
        if (!age || age < newest || !starts_the_file(survey, number)) continue;
        /* An old root can lead to a page that was used again. */
        survey->root_trust = survey->root == SDB_NO_PAGE ? SDB_TRUST_PROVEN : SDB_TRUST_UNPROVEN;
        survey->root = number;
    }
    return newest;
}

/* The header that describes the newest commit. False if that is lost, and has been looked for. */
static bool find_newest_commit(sdb_survey *survey, sdb_meta *out_meta) {
    sdb_meta metas[SDB_META_PAGES];
    bool is_sound[SDB_META_PAGES];
    uint64_t ages[SDB_META_PAGES];
    size_t page_size = survey->pages.page_size;
    for (uint64_t at = 0; at < SDB_META_PAGES; at++) {
        is_sound[at] = read_at(survey, at * page_size, &metas[at], sizeof metas[at]) &&
                       sdb_meta_is_plausible(&metas[at], at, page_size);
        ages[at] = is_sound[at] ? age_of(survey, metas[at].records.root) : 0;
    }
    survey->root_trust = SDB_TRUST_PROVEN;
    if (is_sound[0] && is_sound[1]) {
        /* Unlike the commits' numbers, the heads have checksums. */
        bool by_head = ages[0] && ages[1] && ages[0] != ages[1];
        *out_meta = metas[by_head ? ages[1] > ages[0] : metas[1].commit > metas[0].commit];
        return true;
    }
    uint64_t newest = find_root_among_pages(survey), left = is_sound[1];
    if (!is_sound[left] || ages[left] < newest) return false;
    *out_meta = metas[left];
    survey->root_trust = ages[left] ? SDB_TRUST_PROVEN : SDB_TRUST_UNPROVEN;
    return true;
}

/* ---- Free pages. False if some of the tree cannot be read. ---- */

static bool note_free_list(sdb_survey *survey, sdb_page_entry entry) {
    size_t size = entry.value.size;
    const uint64_t *list = entry.value.data;
    if (!list) list = sdb_survey_read_overflow(survey, entry.page, size);
    uint64_t commit = *(const uint64_t *)entry.key;
    if (!list || !commit || !size || list[0] >= size / sizeof *list) return false;
    for (uint64_t at = 1; at <= list[0]; at++) {
        if (list[at] < survey->page_count) survey->facts[list[at]].freed_by = commit;
    }
    return true;
}

static bool note_free_pages(sdb_survey *survey, uint64_t number, unsigned level) {
    sdb_page page;
    if (!sdb_survey_read(survey, number, level, sizeof(uint64_t), &page) ||
        survey->facts[number].is_taken)
        return false;
    survey->facts[number].is_taken = true;
    bool is_whole = true;
    for (size_t at = 0; at < page.count; at++) {
        sdb_page_entry entry = sdb_page_entry_at(&page, at);
        is_whole &= page.is_leaf ? note_free_list(survey, entry)
                                 : note_free_pages(survey, entry.page, level + 1);
    }
    return is_whole;
}

scn_status sdb_survey_make(sdb_survey *survey, sdb_reader *reader, scn_error *error) {
    enum { WORK_PER_BYTE = 512 };
    sdb_pages *pages = &survey->pages;
    *pages = (sdb_pages){reader, sdb_reader_size(reader)};
    pages->page_size = likeliest_page_size(survey);
    survey->page_count = (pages->file_size + pages->page_size - 1) / pages->page_size;
    pages->meta.last_page = survey->page_count;
    survey->work_left = WORK_PER_BYTE * pages->file_size;
    survey->committed_pages = survey->page_count;
    survey->root = SDB_NO_PAGE;
    survey->facts = sdb_calloc(survey->page_count, sizeof *survey->facts);
    survey->path = sdb_malloc(SDB_MAX_BTREE_DEPTH * pages->page_size);
    if (!survey->facts || !survey->path) return sdb_no_memory(error);
    for (uint64_t number = SDB_META_PAGES; number < survey->page_count; number++)
        survey->facts[number].kind = kind_at(survey, number, pages->page_size);

    sdb_meta meta;
    if (!find_newest_commit(survey, &meta)) return SCN_OK;
    survey->root = meta.records.root;
    survey->knows_free_pages = meta.free.depth == 0 || note_free_pages(survey, meta.free.root, 0);
    survey->committed_pages = meta.last_page + 1;
    return SCN_OK;
}

void sdb_survey_free(sdb_survey *survey) {
    sdb_free(survey->facts);
    sdb_free(survey->path);
    sdb_buffer_free(&survey->overflow);
}
