#include "tests/shell/program.h"

#include "storage/support/arena.h"
#include "tests/support/folder.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000, MOST_WORDS = 40 };

static sdb_arena texts;
static pid_t running[8];
static size_t running_count;

int enter_fresh_folder(void **state) {
    (void)state;
    const char *folder = fresh_folder();
    static const char *const unset[] = {
        "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "NO_COLOR",
        "EDITRC",         "LC_ALL",         "LC_CTYPE",        "LANG"};
    for (size_t i = 0; i < COUNT_OF(unset); i++) unsetenv(unset[i]);
    setenv("HOME", folder, 1);
    setenv("TERM", "xterm", 1);
    setenv("LSAN_OPTIONS",
           "print_suppressions=0:suppressions='" SOURCE_DIR "/tests/shell/leaks.txt'", 1);
    signal(SIGPIPE, SIG_IGN);
    return chdir(folder);
}

/* Ends what a failed test left running. */
int leave_folder(void **state) {
    (void)state;
    while (running_count) {
        pid_t id = running[--running_count];
        if (waitpid(id, NULL, WNOHANG) == 0 && kill(id, SIGKILL) == 0) waitpid(id, NULL, 0);
    }
    sdb_arena_free(&texts);
    return chdir("/");
}

void check_lacks(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part)) return;
    print_error("\"%s\" contains \"%s\"\n", text, part);
    _fail(file, line);
}

size_t count_of(const char *text, const char *part) {
    size_t count = 0, length = strlen(part);
    for (; *text; text++) count += *text == *part && strncmp(text, part, length) == 0;
    return count;
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

const char *contents_of(const char *path) {
    char *data = read_file(path, NULL);
    const char *kept = sdb_arena_copy_text(&texts, data);
    free(data);
    return kept;
}

void write_text(const char *path, const char *text) { write_file(path, text, strlen(text)); }

_Noreturn static void become(const char *program, const char *const *words) {
    char *arguments[MOST_WORDS] = {(char *)program};
    for (size_t i = 0; words[i] && i + 2 < MOST_WORDS; i++) arguments[i + 1] = (char *)words[i];
    signal(SIGPIPE, SIG_DFL);
    execv(program, arguments);
    _exit(127);
}

static pid_t spawn(const char *program, const char *const *words, int in, int out, int err) {
    pid_t id = fork();
    assert_true(id >= 0);
    if (id > 0) return id;
    dup2(in, STDIN_FILENO);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    become(program, words);
}

static int status_of(pid_t id) {
    int status = 0;
    assert_int_equal(waitpid(id, &status, 0), id);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static result run_program(const char *program, const char *const *words, const void *input,
                          size_t size) {
    const char *paths[] = {fresh_path(".in"), fresh_path(".out"), fresh_path(".err")};
    write_file(paths[0], input, size);
    int fds[3];
    for (size_t i = 0; i < 3; i++) fds[i] = open(paths[i], O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    int status = status_of(spawn(program, words, fds[0], fds[1], fds[2]));
    for (size_t i = 0; i < 3; i++) close(fds[i]);
    result done = {status, contents_of(paths[1]), contents_of(paths[2])};
    /* A sanitizer's report would otherwise pass for a command that failed. */
    assert_lacks(done.err, "Sanitizer");
    assert_lacks(done.err, "runtime error");
    return done;
}

result run_with_bytes(const void *input, size_t size, const char *const *words) {
    return run_program(PROGRAM, words, input, size);
}

result run_line(const char *line) {
    char script[4096];
    snprintf(script, sizeof script, "scenedb() { \"$0\" \"$@\"; }\n%s", line);
    return run_program("/bin/sh", WORDS("-c", script, PROGRAM), "", 0);
}

const char *output_of(result done) {
    if (done.status != 0) fail_msg("status %d: %s", done.status, done.err);
    return done.out;
}

void build_level(void) {
    people("begin", "component Health { hp: i32 = 100, max: i32 = 100 }",
           "create /Level/Hall/Goblin #enemy Health { hp: 8 }",
           "create /Level/Vault Transform { position: [12, 0, 5] }",
           "create /Level/Vault/Chest #loot Transform { position: [2, 0, 1] }",
           "create /Level/Vault/Troll #enemy.boss Health", "commit");
}

uint64_t growth_from_commits(void) {
    sdb_buffer script = {0};
    for (int i = 0; i < 40; i++) sdb_buffer_printf(&script, "meta n = %d\n", i);
    uint64_t before = size_of(DB);
    output_of(run_script(sdb_buffer_text(&script)));
    sdb_buffer_free(&script);
    return size_of(DB) - before;
}

static process track(process p) {
    assert_true(running_count < COUNT_OF(running));
    running[running_count++] = p.id;
    return p;
}

process start_piped(const char *const *words) {
    int in[2], out[2];
    assert_int_equal(pipe2(in, O_CLOEXEC), 0);
    assert_int_equal(pipe2(out, O_CLOEXEC), 0);
    process p = {spawn(PROGRAM, words, in[0], out[1], out[1]), in[1], out[0]};
    close(in[0]);
    close(out[1]);
    return track(p);
}

process start_on_terminal(unsigned short columns, const char *const *words) {
    struct winsize size = {.ws_row = 30, .ws_col = columns};
    int terminal = -1;
    pid_t id = forkpty(&terminal, NULL, NULL, &size);
    assert_true(id >= 0);
    if (id == 0) become(PROGRAM, words);
    fcntl(terminal, F_SETFD, FD_CLOEXEC);
    return track((process){id, terminal, terminal});
}

void type(process *p, const char *keys) {
    assert_int_equal(write(p->input, keys, strlen(keys)), strlen(keys));
}

/* Drops the carriage returns that a terminal adds. False at the end of the output. */
static bool read_more(process *p) {
    struct pollfd source = {.fd = p->output, .events = POLLIN};
    if (poll(&source, 1, PATIENCE_MS) <= 0)
        fail_msg("nothing more came after \"%s\"", sdb_buffer_text(&p->seen) + p->read_to);
    char bytes[65536];
    ssize_t size = read(p->output, bytes, sizeof bytes);
    for (ssize_t i = 0; i < size; i++)
        if (bytes[i] != '\r' && bytes[i]) sdb_buffer_append_byte(&p->seen, (uint8_t)bytes[i]);
    return size > 0;
}

const char *await(process *p, const char *part) {
    while (!strstr(sdb_buffer_text(&p->seen) + p->read_to, part))
        if (!read_more(p))
            fail_msg("no \"%s\" in \"%s\"", part, sdb_buffer_text(&p->seen) + p->read_to);
    char *news = sdb_arena_copy_text(&texts, sdb_buffer_text(&p->seen) + p->read_to);
    size_t size = (size_t)(strstr(news, part) - news) + strlen(part);
    news[size] = '\0';
    p->read_to += size;
    return news;
}

result finish(process *p) {
    if (p->input != p->output) close(p->input);
    while (p->output >= 0 && read_more(p)) continue;
    result done = {status_of(p->id),
                   sdb_arena_copy_text(&texts, sdb_buffer_text(&p->seen) + p->read_to), ""};
    running_count -= running[running_count - 1] == p->id;
    if (p->output >= 0) close(p->output);
    sdb_buffer_free(&p->seen);
    assert_lacks(done.out, "Sanitizer");
    return done;
}
