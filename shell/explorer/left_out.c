/* Stands in for this folder in a build without SCENEDB_EXPLORER. */
#include "shell/commands/commands.h"

bool command_explore(call *c) {
    return fail(c, "this scenedb was built without the explorer (SCENEDB_EXPLORER)");
}
