/* A child is this program again. It finds its two pipes in a variable, and reads its errand there.
 */
#include "tests/support/child.h"

#include <windows.h>

#define PIPES_VARIABLE "SCENEDB_TEST_PIPES"

/* Windows loads a program at one address for as long as it runs anywhere. */
typedef struct errand {
    child_body *run;
    void (*landmark)(void);
    size_t context_size;
    int parent;
    char scratch_folder[MAX_PATH];
} errand;

static void send_bytes(peer other, const void *bytes, size_t size) {
    DWORD sent;
    assert_true(size == 0 || WriteFile(other.to, bytes, (DWORD)size, &sent, NULL));
}

static bool receive_bytes(peer other, void *out, size_t size) {
    for (DWORD done = 0, count; done < size; done += count) {
        if (!ReadFile(other.from, (char *)out + done, (DWORD)size - done, &count, NULL))
            return false;
    }
    return true;
}

void peer_send(peer other, uint64_t number) { send_bytes(other, &number, sizeof number); }

bool peer_try_receive(peer other, uint64_t *out_number) {
    return receive_bytes(other, out_number, sizeof *out_number);
}

static void child_run_if_one(void) {
    const char *pipes = getenv(PIPES_VARIABLE);
    peer parent = {0};
    errand given;
    if (!pipes) return;
    assert_int_equal(sscanf(pipes, "%p %p", &parent.from, &parent.to), 2);
    assert_true(receive_bytes(parent, &given, sizeof given));
    assert_true(given.landmark == child_run_if_one);
    void *context = given.context_size ? malloc(given.context_size) : NULL;
    assert_true(receive_bytes(parent, context, given.context_size));
    SetHandleInformation(parent.from, HANDLE_FLAG_INHERIT, 0);
    SetHandleInformation(parent.to, HANDLE_FLAG_INHERIT, 0);
    scratch_share(given.scratch_folder);
    parent.id = given.parent;
    /* Otherwise cmocka would keep a failure's message to itself. */
    _putenv("CMOCKA_TEST_ABORT=1");
    given.run(parent, context);
    _Exit(0);
}

static void skip_test(void **state) {
    (void)state;
    skip();
}

int run_on_windows(const struct CMUnitTest *tests, size_t count, CMFixtureFunction setup,
                   CMFixtureFunction teardown) {
    static const char *const cannot_apply[] = {
        "forked_child",                          /* nothing forks */
        "a_peek_tells_what_a_load_screen_shows", /* a file that is open cannot be replaced, */
        "rows_stay_at_their_revision"            /* or removed */
    };
    child_run_if_one();
    struct CMUnitTest *chosen = memcpy(calloc(count, sizeof *tests), tests, count * sizeof *tests);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < COUNT_OF(cannot_apply); k++) {
            if (chosen[i].name && strstr(chosen[i].name, cannot_apply[k]))
                chosen[i].test_func = skip_test;
        }
    }
    int failures = _cmocka_run_group_tests("tests", chosen, count, setup, teardown);
    free(chosen);
    return failures;
}

/* Its processes end when this one does. */
static HANDLE family(void) {
    static HANDLE job;
    if (job) return job;
    job = CreateJobObjectW(NULL, NULL);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

peer child_start_copying(child_body *run, const void *context, size_t size) {
    enum { PIPE_SIZE = 1 << 16 };
    if (size == 1) size = context ? strlen(context) + 1 : 0;
    peer child = {0}, parent = {0};
    assert_true(CreatePipe(&parent.from, &child.to, NULL, PIPE_SIZE));
    assert_true(CreatePipe(&child.from, &parent.to, NULL, PIPE_SIZE));
    SetHandleInformation(parent.from, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    SetHandleInformation(parent.to, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    char pipes[64];
    snprintf(pipes, sizeof pipes, "%p %p", parent.from, parent.to);
    SetEnvironmentVariableA(PIPES_VARIABLE, pipes);

    wchar_t program[MAX_PATH];
    GetModuleFileNameW(NULL, program, MAX_PATH);
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION started;
    fflush(NULL);
    assert_true(CreateProcessW(program, NULL, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &started));
    AssignProcessToJobObject(family(), started.hProcess);
    CloseHandle(started.hThread);
    CloseHandle(parent.from);
    CloseHandle(parent.to);
    child.id = (int)started.dwProcessId;
    child.process = started.hProcess;

    errand given = {run, child_run_if_one, size, (int)GetCurrentProcessId()};
    snprintf(given.scratch_folder, sizeof given.scratch_folder, "%s", scratch_path(""));
    send_bytes(child, &given, sizeof given);
    send_bytes(child, context, size);
    return child;
}

static DWORD wait_for(peer child) {
    DWORD status = 1;
    WaitForSingleObject(child.process, INFINITE);
    GetExitCodeProcess(child.process, &status);
    CloseHandle(child.process);
    CloseHandle(child.from);
    CloseHandle(child.to);
    return status;
}

void child_finish(peer child) {
    DWORD status = wait_for(child);
    if (status == EXIT_SKIPPED) skip();
    assert_int_equal(status, 0);
}

void child_kill(peer child) {
    TerminateProcess(child.process, EXIT_KILLED);
    DWORD status = wait_for(child);
    assert_true(status == 0 || status == EXIT_KILLED);
    /* LMDB takes a reader for alive while its process can be opened, which lasts a moment more. */
    for (int waited_ms = 0; waited_ms < 2000; waited_ms += 5) {
        HANDLE remains = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)child.id);
        if (!remains) return;
        CloseHandle(remains);
        Sleep(5);
    }
}

bool run_tool(const char *const *arguments, const char *output) {
    (void)arguments, (void)output;
    return false;
}
