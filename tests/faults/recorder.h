/* Records what an operation asks of the disk, and builds what a power cut could leave of it.
 *
 * The disk is taken to write a sector of 512 bytes whole or not at all. Of what was written to a
 * file since its last sync, any sectors may be lost. A name may lead to any file that it led to
 * since its folder's last sync. */
#ifndef RECORDER_H
#define RECORDER_H

#include "tests/faults/operations.h"

typedef struct recording recording;

/* Runs all of the trial's steps. */
recording *record_trial(trial *run);
void recording_free(recording *tape);

/* A disk that only pretends, for the controls. */
typedef enum dishonesty { HONEST, IGNORES_FILE_SYNCS, IGNORES_FOLDER_SYNCS } dishonesty;

/* Cuts the power at a random moment, and leaves at `image` what is then at the trial's path. Gives
 * how many steps had been acknowledged. */
unsigned cut_power(const recording *tape, dishonesty disk, uint64_t *seed, const char *image);

#endif
