/* The routes of docs/explorer.md. Each adds the members of its answer. */
#ifndef SHELL_ROUTES_H
#define SHELL_ROUTES_H

#include "shell/explorer/json.h"

bool route_commits(request *r);
bool route_compare(request *r);
bool route_complete(request *r);
bool route_entities(request *r);
bool route_entity(request *r);
bool route_history(request *r);
bool route_map(request *r);
bool route_meta(request *r);
bool route_query(request *r);
bool route_redo(request *r);
bool route_scene(request *r);
bool route_tree(request *r);
bool route_undo(request *r);

/* The labels of what undo and redo would do. */
bool put_next_steps(request *r);

/* The metadata of any transaction, as a member "meta". */
bool put_meta(request *r, scn_txn *txn);

#endif
