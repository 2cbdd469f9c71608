/* One request of the page, and its answer. Each runs on a thread of the server's, and holds its
 * transaction only until the answer has been made, never while that is sent. */
#ifndef SHELL_REQUEST_H
#define SHELL_REQUEST_H

#include "shell/state/lookup.h"

#include <stdatomic.h>

#define EXPLORER_ORIGIN "explorer"

enum { SECRET_BYTES = 16 };

/* What the threads share. */
typedef struct explorer {
    shell *shell;
    char token[2 * SECRET_BYTES + 1];
    scn_undo_stack *undo;
    _Atomic(scn_mirror *) spare_mirror; /* kept from one SQL query to the next */
} explorer;

typedef struct request {
    explorer *explorer;
    struct mg_connection *connection;
    text body;
    text *parameters; /* those that have been decoded */
    size_t parameter_count, parameter_capacity;

    call call;
    scn_progress progress; /* cancels once the page has hung up, and on Ctrl-C */
    double next_probe;
    bool has_sent_head;

    text json;     /* the members of the answer's object */
    text binary;   /* follows the object's line */
    ids mentioned; /* entities whose names go with the answer */
} request;

void request_start(request *r, explorer *e, struct mg_connection *connection);
void request_free(request *r);

/* ---- Reading. A function that returns false has put the reason in the call. ---- */

bool read_body(request *r, size_t limit);

/* A parameter of the form in the body: "" if it is absent. It lasts as long as the request. */
const char *text_parameter(request *r, const char *name);
uint64_t number_parameter(request *r, const char *name, uint64_t otherwise);

/* JavaScript's numbers cannot hold the forests' ids, so the page calls those -1 and -2. */
scn_id place_parameter(request *r, const char *name);
void places_parameter(request *r, const char *name, ids *out_places);
scn_value place_value(scn_id target);

bool begin_reading(request *r);

/* ---- Answering ---- */

/* Each gives the HTTP status. */
int send_content(request *r, int status, const char *type, const void *bytes, size_t size);
int send_json(request *r);
int send_failure(request *r);

#endif
