/* explore: starts the server, and decides which requests it answers.
 *
 * Every path starts with the run's token. So the page's modules, which can send no header, are
 * guarded like the routes, and no cookie shows the token to other ports of this machine. */
#include "shell/commands/commands.h"
#include "shell/explorer/page.h"
#include "shell/explorer/routes.h"
#include "shell/terminal/desktop.h"

#include <civetweb.h>
#include <stdlib.h>

enum { PORT, NO_BROWSER };
enum { LARGEST_FORM = 8 << 20, LARGEST_SAVE = 512 << 20 };

typedef struct route {
    const char *path;
    bool (*answer)(request *r);
    need needs;
    bool takes_save; /* as its body, in place of a form */
} route;

static const route routes[] = {
    {"api/commits", route_commits, NEEDS_FILE},
    {"api/compare", route_compare, NEEDS_SNAPSHOT, true},
    {"api/complete", route_complete, NEEDS_SNAPSHOT},
    {"api/entities", route_entities, NEEDS_SNAPSHOT},
    {"api/entity", route_entity, NEEDS_SNAPSHOT},
    {"api/history", route_history, NEEDS_SNAPSHOT},
    {"api/map", route_map, NEEDS_SNAPSHOT},
    {"api/meta", route_meta, NEEDS_SNAPSHOT},
    {"api/query", route_query, NEEDS_FILE},
    {"api/redo", route_redo, NEEDS_FILE},
    {"api/scene", route_scene, NEEDS_SNAPSHOT},
    {"api/tree", route_tree, NEEDS_SNAPSHOT},
    {"api/undo", route_undo, NEEDS_FILE},
};

static int refuse(request *r, int status, const char *reason) {
    return send_content(r, status, "text/plain; charset=utf-8", reason, strlen(reason));
}

/* ---- Who may ask ---- */

/* Another name that leads here is that of a site which has pointed it at this machine. */
static bool is_own_host(const char *host, int port) {
    size_t length = strcspn(host, ":");
    char expected[8];
    snprintf(expected, sizeof expected, ":%d", port);
    return length == strlen("localhost") &&
           (starts_with(host, "localhost") || starts_with(host, "127.0.0.1")) &&
           (host[length] ? strcmp(host + length, expected) == 0 : port == 80);
}

static bool is_own_origin(const char *origin, const char *host) {
    static const char scheme[] = "http://";
    return !origin || (starts_with(origin, scheme) && strcmp(origin + strlen(scheme), host) == 0);
}

/* What follows "/TOKEN/", or NULL. The time that it takes tells nothing of the token. */
static const char *after_token(const char *path, const char *token) {
    size_t length = strlen(token);
    if (!path || strlen(path) < length + 2 || path[0] != '/' || path[length + 1] != '/')
        return NULL;
    int difference = 0;
    for (size_t i = 0; i < length; i++) difference |= path[i + 1] ^ token[i];
    return difference ? NULL : path + length + 2;
}

/* ---- Answering ---- */

static int send_page(request *r, const char *path) {
    static const replacement types[] = {{".html", "text/html; charset=utf-8"},
                                        {".css", "text/css; charset=utf-8"},
                                        {".js", "text/javascript; charset=utf-8"},
                                        {".svg", "image/svg+xml"}};
    for (const page_file *file = page_files; file->name; file++) {
        if (strcmp(file->name, *path ? path : "index.html") != 0) continue;
        for (size_t i = 0; i < COUNT_OF(types); i++)
            if (strcmp(strrchr(file->name, '.'), types[i].from) == 0)
                return send_content(r, 200, types[i].to, file->bytes, file->size);
    }
    return refuse(r, 404, "There is no such page.\n");
}

/* It would cut a statement short. */
static bool has_nul(const text *form) {
    return strlen(text_string(form)) < form->size || strstr(text_string(form), "%00");
}

/* CivetWeb's own threads may have as little as 100 KiB, and a statement can need much more. */
enum { STACK_SIZE = 8 << 20 };

typedef struct errand {
    request *request;
    const route *route;
    bool is_done;
} errand;

static void make_answer(void *context) {
    errand *e = context;
    request *r = e->request;
    e->is_done = (e->route->needs != NEEDS_SNAPSHOT || begin_reading(r)) && e->route->answer(r) &&
                 (!r->call.txn || put_names(r));
    scn_txn_abort(r->call.txn);
}

static int run_route(request *r, const route *chosen) {
    call *c = &r->call;
    errand e = {r, chosen};
    if (read_body(r, chosen->takes_save ? LARGEST_SAVE : LARGEST_FORM) &&
        (chosen->takes_save || !has_nul(&r->body) || fail(c, "text cannot hold a NUL")) &&
        !run_with_stack(&(job){make_answer, &e}, STACK_SIZE))
        fail(c, "the system gives no more threads");
    return e.is_done ? send_json(r) : send_failure(r);
}

static int answer(request *r) {
    const struct mg_request_info *asked = mg_get_request_info(r->connection);
    const char *host = mg_get_header(r->connection, "Host");
    if (!host || !is_own_host(host, asked->server_port))
        return refuse(r, 403, "Refused: the Host is not this server's address.\n");
    if (!is_own_origin(mg_get_header(r->connection, "Origin"), host))
        return refuse(r, 403, "Refused: the Origin is another page.\n");
    const char *path = after_token(asked->local_uri, r->explorer->token);
    if (!path)
        return refuse(r, 403,
                      "Refused: the token is missing, or from another run.\n"
                      "Open the whole address that scenedb printed.\n");
    if (strcmp(asked->request_method, "GET") == 0) return send_page(r, path);
    if (strcmp(asked->request_method, "POST") != 0) return refuse(r, 405, "Use GET or POST.\n");
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(path, routes[i].path) == 0) return run_route(r, &routes[i]);
    return refuse(r, 404, "There is no such route.\n");
}

/* It takes every request, so the library never looks for a file. */
static int take_request(struct mg_connection *connection) {
    request r;
    request_start(&r, mg_get_user_data(mg_get_context(connection)), connection);
    int status = answer(&r);
    request_free(&r);
    return status;
}

/* ---- The command ---- */

static int keep_quiet(const struct mg_connection *connection, const char *message) {
    (void)connection, (void)message;
    return 1;
}

static bool make_token(call *c, explorer *e) {
    unsigned char secret[SECRET_BYTES];
    if (!secret_bytes(secret, sizeof secret)) return fail(c, "the system gives no random bytes");
    for (size_t i = 0; i < sizeof secret; i++) snprintf(e->token + 2 * i, 3, "%02x", secret[i]);
    return true;
}

static void announce(call *c, const explorer *e, const struct mg_context *server) {
    struct mg_server_port listening = {0};
    mg_get_server_ports(server, 1, &listening);
    text address = {0};
    text_printf(&address, "http://127.0.0.1:%d/%s/", listening.port, e->token);
    scn_value value = string_value(address.data);
    print_answer(c, address.data, &(column){"address"}, &value, 1);
    output_drain(c->out);
    if (is_terminal(STANDARD_ERROR)) say("the explorer is at that address; Ctrl-C stops it");
    if (!c->arguments[NO_BROWSER].given) browser_open(address.data);
    text_free(&address);
}

static bool serve(call *c, explorer *e, unsigned port) {
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    /* Each open page keeps a thread waiting for commits. */
    const char *options[] = {"listening_ports", address, "num_threads", "32",
                             "tcp_nodelay",     "1",     NULL};
    struct mg_callbacks callbacks = {.begin_request = take_request, .log_message = keep_quiet};
    struct mg_context *server = mg_start(&callbacks, e, options);
    if (!server && !port) return fail(c, "cannot listen on 127.0.0.1");
    if (!server)
        return fail(c,
                    "cannot listen on port %u, which may be in use; without `port`, a free one "
                    "is chosen",
                    port);
    announce(c, e, server);
    wait_for_interrupt();
    if (is_terminal(STANDARD_ERROR)) write_at_once(STANDARD_ERROR, "\rstopping\n");
    mg_stop(server);
    interrupt_clear();
    return true;
}

bool command_explore(call *c) {
    const argument *port = &c->arguments[PORT];
    if (port->number > UINT16_MAX)
        return fail_at(c, port->offset, port->length, "a port is at most %d", UINT16_MAX);
    if (open_transaction(c->shell))
        return fail(c, "the explorer sees only what is committed; commit or rollback first");
    explorer e = {.shell = c->shell};
    scn_undo_options undo = {.struct_size = sizeof undo, .origin = EXPLORER_ORIGIN, .resume = true};
    if (scn_undo_stack_open(c->shell->db, &undo, &e.undo, &c->error) != SCN_OK) return false;
    mg_init_library(0);
    bool served = make_token(c, &e) && serve(c, &e, (unsigned)port->number);
    mg_exit_library();
    scn_mirror_close(e.spare_mirror);
    scn_undo_stack_close(e.undo);
    return served;
}
