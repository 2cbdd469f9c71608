/* A ticket is shared by its caller and by whoever runs its batch. */
#ifndef SDB_TICKET_H
#define SDB_TICKET_H

#include "query/batch/arguments.h"

/* Written by the thread that runs the batch, and constant once the ticket is finished. */
typedef struct sdb_outcome {
    scn_error error;
    scn_batch_result result;
    sdb_placeholders placeholders;
    scn_buffer saved; /* the ticket's own, unless finishing hands it over */
} sdb_outcome;

/* NULL when out of memory. `recipient`, which may be NULL, is the caller's place for `saved`. */
scn_ticket *sdb_ticket_create(scn_buffer *recipient);

/* A reference beside the caller's. */
scn_ticket *sdb_ticket_retain(scn_ticket *ticket);
void sdb_ticket_release(scn_ticket *ticket);
sdb_outcome *sdb_ticket_outcome(scn_ticket *ticket);

/* Publishes the outcome, wakes those who wait and calls the ticket's function. */
void sdb_ticket_finish(scn_ticket *ticket);

#endif
