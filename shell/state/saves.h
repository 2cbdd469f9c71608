/* Telling saves from other files, and reading them as the command line says. */
#ifndef SHELL_SAVES_H
#define SHELL_SAVES_H

#include "shell/state/shell.h"

/* Both go by the content, and hold for a damaged file too. A packed save is a save. */
bool is_save(const char *path);
bool is_packed_save(const char *path);

/* With the key and the unpack limit. */
scn_source save_source(const shell *sh, const char *path);

/* For a command that also reads scenes in other formats, which are never sealed. */
scn_source scene_source(const shell *sh, const char *path);

/* ok() for a call that reads the command's FILE. It notes if that file is the one at fault. */
bool ok_reading(call *c, scn_status status);

#endif
