/* What is known of each page of a damaged database file, and reading one without trusting it. */
#ifndef SDB_SURVEY_H
#define SDB_SURVEY_H

#include "storage/pages/pages.h"
#include "storage/salvage/remains.h"

typedef struct sdb_page_facts {
    uint16_t kind;     /* as its header says, if that has the right number; else 0 */
    bool is_taken;     /* its records have been looked at */
    uint64_t freed_by; /* the commit that replaced it; 0 if none is known to have */
} sdb_page_facts;

typedef struct sdb_survey {
    sdb_pages pages;
    sdb_page_facts *facts;
    uint64_t page_count;
    uint64_t committed_pages; /* a killed writer may have left more, which belong to no commit */
    uint64_t root;            /* of the newest commit's records, or SDB_NO_PAGE */
    sdb_trust root_trust;     /* in that being the newest */
    bool knows_free_pages;    /* all of them, so that any other page is in use */
    uint8_t *path;            /* room for a page at each level of a tree */
    sdb_buffer overflow;
    uint64_t work_left; /* in bytes hashed, so that a crafted file cannot take for ever */
    sdb_remains *remains;
} sdb_survey;

/* Finds the size of a page, the kind of each, the root and the free pages (survey.c). Free the
 * survey also after a failure. */
scn_status sdb_survey_make(sdb_survey *survey, sdb_reader *reader, scn_error *error);
void sdb_survey_free(sdb_survey *survey);

/* Reads a leaf or a branch into the room of a level, from 0. False unless it is well formed. */
bool sdb_survey_read(sdb_survey *survey, uint64_t number, unsigned level, size_t key_size,
                     sdb_page *out_page);

/* Takes the work from what is left. False if there is not that much. */
bool sdb_survey_spend(sdb_survey *survey, uint64_t work);

/* The first `size` bytes after a page's header, until the next call; NULL if they cannot be had. */
const void *sdb_survey_read_overflow(sdb_survey *survey, uint64_t number, uint64_t size);

/* A leaf entry's record, until the next call. False unless its checksum holds. */
bool sdb_survey_record(sdb_survey *survey, sdb_page_entry entry, sdb_record *out_record);

/* Offers each record of the file to the remains, the newest first (leaves.c). */
scn_status sdb_search_pages(sdb_reader *reader, const scn_progress *progress, sdb_remains *remains,
                            scn_error *error);

/* Finds the keys of the large records whose leaf is gone (keyless.c). */
void sdb_search_keyless(sdb_survey *survey, sdb_trust trust);

#endif
