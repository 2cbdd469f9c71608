/* Saving and loading the game. Each function that can fail prints why and returns false. */
#ifndef SAVES_H
#define SAVES_H

#include "schema.h"

typedef struct saves {
    scn_db *db; /* the running game, which each autosave brings up to date */
    scn_layout *layouts[COMPONENT_COUNT];
    scn_committer *committer;
    scn_batch *batch;
    scn_ticket *pending; /* the save that is being written, or NULL */
} saves;

/* Without a path, the running game is kept in memory and only slots reach the disk. Closing waits
 * for the pending save, and is right after a failed open too. */
bool saves_open(saves *s, const char *path);
bool saves_close(saves *s);

/* Starts a save in the background, once the pending one has finished. With a `slot`, a copy goes to
 * that file too. */
bool saves_start(saves *s, const game *g, const char *slot);

/* Collects the pending save if it finishes within the timeout. */
bool saves_poll(saves *s, int32_t timeout_ms);

/* Goes on from the last autosave, or from a slot. */
bool saves_load(saves *s, game *g);
bool saves_quickload(saves *s, game *g, const char *slot);

/* Prints a line of the load screen. */
void saves_describe(const char *slot);

#endif
