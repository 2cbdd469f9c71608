#include "shell/explorer/request.h"

#include "shell/explorer/json.h"

#include <civetweb.h>
#include <stdlib.h>

static const double PROBE_SECONDS = 0.2;
static const size_t UNKNOWN_SIZE = SIZE_MAX;
enum { PIECE = 1 << 16 };

static const char JSON_TYPE[] = "application/json";
static const char POLICY[] =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: same-origin\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cache-Control: no-store\r\n";

/* Content of UNKNOWN_SIZE ends where the connection does. */
static void send_head(request *r, int status, const char *type, size_t size) {
    if (r->has_sent_head) return;
    r->has_sent_head = true;
    text head = {0};
    text_printf(&head, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\n%s", status,
                mg_get_response_code_text(r->connection, status), type, POLICY);
    if (size != UNKNOWN_SIZE) text_printf(&head, "Content-Length: %zu\r\n", size);
    text_add(&head, "Connection: close\r\n\r\n");
    mg_write(r->connection, head.data, head.size);
    text_free(&head);
}

/* Only a write can tell that the page has hung up, and JSON may start with blanks. */
static bool is_still_wanted(void *context, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    request *r = context;
    if (interrupted()) return false;
    if (seconds_now() < r->next_probe) return true;
    send_head(r, 200, JSON_TYPE, UNKNOWN_SIZE);
    if (mg_write(r->connection, " ", 1) != 1) return false;
    r->next_probe = seconds_now() + PROBE_SECONDS;
    return true;
}

void request_start(request *r, explorer *e, struct mg_connection *connection) {
    *r = (request){.explorer = e,
                   .connection = connection,
                   .call = {.shell = e->shell, .progress = &r->progress},
                   .progress = {is_still_wanted, r}};
    text_add(&r->json, "{");
}

void request_free(request *r) {
    for (size_t i = 0; i < r->parameter_count; i++) text_free(&r->parameters[i]);
    free(r->parameters);
    free(r->mentioned.items);
    text_free(&r->body);
    text_free(&r->json);
    text_free(&r->binary);
}

/* ---- Reading ---- */

bool read_body(request *r, size_t limit) {
    long long announced = mg_get_request_info(r->connection)->content_length;
    bool too_large = announced > (long long)limit;
    for (int count = 1; count > 0 && !too_large;) {
        size_t before = r->body.size;
        count = mg_read(r->connection, text_extend(&r->body, PIECE), PIECE);
        text_truncate(&r->body, before + (count > 0 ? (size_t)count : 0));
        too_large = r->body.size > limit;
        if (count < 0) return fail(&r->call, "the request was cut short");
    }
    r->next_probe = seconds_now() + PROBE_SECONDS;
    if (too_large)
        return fail_as(&r->call, SCN_LIMIT, "this request may have at most %zu MiB", limit >> 20);
    /* The first half of a statement may be one too, and change much more than the whole. */
    return (long long)r->body.size >= announced || fail(&r->call, "the request was cut short");
}

const char *text_parameter(request *r, const char *name) {
    r->parameters = reserve(r->parameters, &r->parameter_capacity, r->parameter_count + 1,
                            sizeof *r->parameters);
    text *decoded = &r->parameters[r->parameter_count++];
    *decoded = (text){0};
    int size = mg_get_var(text_string(&r->body), r->body.size, name,
                          text_extend(decoded, r->body.size + 1), r->body.size + 1);
    text_truncate(decoded, size > 0 ? (size_t)size : 0);
    return decoded->data;
}

uint64_t number_parameter(request *r, const char *name, uint64_t otherwise) {
    const char *digits = text_parameter(r, name);
    return *digits ? strtoull(digits, NULL, 10) : otherwise;
}

static scn_id read_place(const char *digits) {
    long long number = strtoll(digits, NULL, 10);
    if (number == -1 || number == -2) return number == -1 ? SCN_SCENE : SCN_SHELF;
    return is_entity((scn_id)number) ? (scn_id)number : SCN_NO_ID;
}

scn_value place_value(scn_id target) {
    if (target < SCN_SCENE) return entity_value(target);
    return (scn_value){.kind = SCN_KIND_INT, .integer = target == SCN_SCENE ? -1 : -2};
}

scn_id place_parameter(request *r, const char *name) { return read_place(text_parameter(r, name)); }

void places_parameter(request *r, const char *name, ids *out_places) {
    for (const char *at = text_parameter(r, name); *at; at += strspn(at, ",")) {
        scn_id target = read_place(at);
        if (target != SCN_NO_ID) ids_push(out_places, target);
        at += strcspn(at, ",");
    }
}

bool begin_reading(request *r) {
    call *c = &r->call;
    if (scn_txn_begin_read(c->shell->db, &c->txn, &c->error) != SCN_OK) return false;
    scn_txn_set_progress(c->txn, c->progress);
    put_count(&r->json, "revision", scn_txn_revision(c->txn));
    return true;
}

/* ---- Answering ---- */

static void send_bytes(request *r, const char *bytes, size_t size) {
    for (size_t at = 0, count; at < size; at += count) {
        count = smaller(size - at, (size_t)PIECE << 6);
        if (mg_write(r->connection, bytes + at, count) != (int)count) return;
    }
}

int send_content(request *r, int status, const char *type, const void *bytes, size_t size) {
    send_head(r, status, type, size);
    send_bytes(r, bytes, size);
    return status;
}

int send_json(request *r) {
    text_add(&r->json, "}\n");
    send_head(r, 200, r->binary.size ? "application/octet-stream" : JSON_TYPE,
              r->json.size + r->binary.size);
    send_bytes(r, r->json.data, r->json.size);
    send_bytes(r, r->binary.data, r->binary.size);
    return 200;
}

static int http_status(scn_status status) {
    switch (status) {
    case SCN_READ_ONLY: return 403;
    case SCN_CONFLICT: return 409;
    case SCN_LIMIT: return 413;
    default: return 422;
    }
}

int send_failure(request *r) {
    const scn_error *error = &r->call.error;
    text *t = &r->json;
    text_truncate(t, 1);
    begin_member(t, "error", "{");
    put_string(t, "status", scn_status_name(error->status));
    put_string(t, "message", error->message);
    text_printf(t, ",\"offset\":%d,\"length\":%d}}\n", (int)error->offset, (int)error->length);
    return send_content(r, http_status(error->status), JSON_TYPE, t->data, t->size);
}
