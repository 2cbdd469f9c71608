/* A ticket is shared by its caller and by whoever runs its batch. */
#ifndef SDB_TICKET_H
#define SDB_TICKET_H

#include "query/batch/arguments.h"

/* Written by the thread that runs the batch, and constant once the ticket is finished. */
typedef struct sdb_outcome {
    scn_error error;
    scn_batch_result result;
    sdb_placeholders placeholders;
} sdb_outcome;

/* NULL when out of memory. Each reference ends with scn_ticket_close. */
scn_ticket *sdb_ticket_create(void);
scn_ticket *sdb_ticket_retain(scn_ticket *ticket);
sdb_outcome *sdb_ticket_outcome(scn_ticket *ticket);

/* Publishes the outcome, wakes those who wait and calls the ticket's function. */
void sdb_ticket_finish(scn_ticket *ticket);

#endif
