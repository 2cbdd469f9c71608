/* The explorer's routes, so that the sanitizers see them. tests/browser has the page and the
 * refusals. */
#include "tests/shell/program.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct server {
    process process;
    unsigned port;
    char token[33];
    sdb_buffer answer;
} server;

static server serve(void) {
    server s = {start_piped(WORDS(DB, "explore no browser"))};
    const char *line = await(&s.process, "\n");
    if (strstr(line, "built without")) {
        finish(&s.process);
        skip();
    }
    char *path;
    s.port = (unsigned)strtoul(strrchr(line, ':') + 1, &path, 10);
    snprintf(s.token, sizeof s.token, "%s", path + 1);
    return s;
}

static void stop(server *s) {
    kill(s->process.id, SIGINT);
    assert_string_equal(output_of(finish(&s->process)), "");
    sdb_buffer_free(&s->answer);
}

static const char *post_bytes(server *s, const char *route, const void *body, size_t size) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)s->port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(connection, (struct sockaddr *)&address, sizeof address), 0);
    dprintf(connection,
            "POST /%s/api/%s HTTP/1.1\r\nHost: localhost:%u\r\nContent-Length: %zu\r\n\r\n",
            s->token, route, s->port, size);
    assert_int_equal(write(connection, body, size), size);
    sdb_buffer_free(&s->answer);
    char piece[4096];
    for (ssize_t count; (count = read(connection, piece, sizeof piece)) > 0;)
        sdb_buffer_append(&s->answer, piece, (size_t)count);
    close(connection);
    return sdb_buffer_text(&s->answer);
}

static const char *post(server *s, const char *route, const char *form) {
    return post_bytes(s, route, form, strlen(form));
}

static void every_route_answers(void **state) {
    (void)state;
    static const char *const exchanges[][3] = {
        {"scene", "", "\"entities\":6"},
        {"meta", "", "\"meta\":[]"},
        {"tree", "reveal=3&anchor=3", "\"anchor\":3,\"total\":6"},
        {"entities", "ids=3,99&paths=1", "\"locator\":\"/Level/Hall/Goblin\"}]"},
        {"entity", "id=3", "\"step\":\".hp\",\"type\":\"i32\",\"control\":\"integer\""},
        {"entity", "id=99", "SCN_NOT_FOUND"},
        {"map", "by=Health.hp", "\"count\":6"},
        {"map", "by=Health.hq", "\"offset\":7"},
        {"complete", "text=find [Hea", "{\"text\":\"Health\",\"kind\":\"component\"}"},
        {"query", "text=count $selection&selection=3,5", "\"matches\":[3,1,5,1]"},
        {"query", "text=rename @3 to 'A'&check=find @3 select name()&was=1", "SCN_CONFLICT"},
        {"query", "text=rename @3 to 'A'&check=find @99&was=1", "destroyed this entity"},
        {"query", "text=rename @3 to 'A'&check=find @3 select name()&was=\"Goblin\"",
         "\"changed\":1"},
        {"history", "id=3", "\"origin\":\"explorer\",\"label\":\"\",\"kind\":\"renamed\""},
        {"commits", "since=2", "\"summary\":\"1 renamed\""},
        {"undo", "", "200 OK"},
        {"query", "text=count //Goblin", "\"rows\":[[\"1\"]]"},
        {"redo", "", "200 OK"},
        {"query", "text=SELECT name FROM entities WHERE id = 3&sql=1",
         HAS_SQL ? "\\\"A\\\"" : "SCN_UNSUPPORTED"},
    };
    build_level();
    people("history on", "save old.save packed");
    server s = serve();
    for (size_t i = 0; i < SDB_COUNT(exchanges); i++)
        assert_contains(post(&s, exchanges[i][0], exchanges[i][1]), exchanges[i][2]);

    char save[8192];
    FILE *file = fopen("old.save", "rb");
    size_t size = fread(save, 1, sizeof save, file);
    fclose(file);
    assert_contains(post_bytes(&s, "compare", save, size),
                    HAS_FORMATS ? "\"kind\":\"renamed\"" : "SCN_UNSUPPORTED");
    assert_contains(post_bytes(&s, "compare", save, size / 2), "\"error\"");
    stop(&s);
}

static void a_refused_undo_does_not_bar_earlier_ones(void **state) {
    (void)state;
    build_level();
    server s = serve();
    post(&s, "query", "text=rename @2 to 'Mine'");
    post(&s, "query", "text=rename @3 to 'Mine'");
    people("rename @2 union @3 to 'Theirs'");
    assert_contains(post(&s, "undo", ""), "SCN_CONFLICT");
    assert_contains(post(&s, "undo", "conflicts=keep"), "200 OK");
    assert_contains(post(&s, "undo", "conflicts=replace"), "200 OK");
    assert_contains(post(&s, "query", "text=count /Level/Hall/Theirs"), "\"rows\":[[\"1\"]]");
    stop(&s);
}

static void the_deepest_statement_has_stack_enough(void **state) {
    (void)state;
    enum { DEPTH = 250 };
    sdb_buffer form = {0};
    sdb_buffer_printf(&form, "text=find /Level select ");
    for (int i = 0; i < 2 * DEPTH; i++)
        sdb_buffer_printf(&form, "%s", i < DEPTH ? "abs(" : i == DEPTH ? "-7)" : ")");
    build_level();
    server s = serve();
    assert_contains(post(&s, "query", sdb_buffer_text(&form)), "\"rows\":[[\"7\"]]");
    sdb_buffer_free(&form);
    stop(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(every_route_answers),
        shell_test(a_refused_undo_does_not_bar_earlier_ones),
        shell_test(the_deepest_statement_has_stack_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
