#include "tests/support/child.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

peer child_start(child_body *run, const void *context) {
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    for (size_t i = 0; i < COUNT_OF(ends); i++) fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    scratch_path("");
    fflush(NULL);
    pid_t id = fork();
    assert_true(id >= 0);
    close(ends[id ? 1 : 0]);
    if (id) return (peer){id, ends[0]};
    /* Otherwise cmocka would catch a failure, and run the remaining tests in the child too. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS};
    for (size_t i = 0; i < COUNT_OF(faults); i++) signal(faults[i], SIG_DFL);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    run((peer){getppid(), ends[1]}, context);
    _exit(0);
}

void peer_send(peer other, uint64_t number) {
    assert_int_equal(send(other.socket, &number, sizeof number, MSG_NOSIGNAL), sizeof number);
}

bool peer_try_receive(peer other, uint64_t *out_number) {
    return recv(other.socket, out_number, sizeof *out_number, MSG_WAITALL) == sizeof *out_number;
}

static int wait_for(peer child) {
    int status = 0;
    assert_int_equal(waitpid(child.id, &status, 0), child.id);
    close(child.socket);
    return status;
}

void child_finish(peer child) {
    int status = wait_for(child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SKIPPED) skip();
    assert_int_equal(status, 0);
}

void child_kill(peer child) {
    kill(child.id, SIGKILL);
    int status = wait_for(child);
    assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
}

extern char **environ; // NOLINT(readability-redundant-declaration): only glibc declares it

bool run_tool(const char *const *arguments, const char *output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT, 0600);
    pid_t child;
    int missing = posix_spawnp(&child, *arguments, &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!missing) waitpid(child, NULL, 0);
    return !missing;
}
