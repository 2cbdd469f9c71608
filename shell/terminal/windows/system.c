#include "shell/terminal/windows/wide.h"

#include <errno.h>
#include <fcntl.h>
#include <shellapi.h>

enum { LARGEST_TRANSFER = 1 << 20 };

static HANDLE interrupt_event;
static volatile LONG interrupt_pending;
static bool is_interactive;

char **system_start(char **arguments) {
    for (int stream = STANDARD_INPUT; stream <= STANDARD_ERROR; stream++)
        _setmode(stream, _O_BINARY);
    int count;
    wchar_t **words = CommandLineToArgvW(GetCommandLineW(), &count);
    if (!words) return NULL;
    arguments = allocate((size_t)count + 1, sizeof *arguments);
    for (int i = 0; i < count; i++) {
        text word = {0};
        text_add_wide(&word, words[i]);
        arguments[i] = word.data;
    }
    LocalFree(words);
    return arguments;
}

double seconds_now(void) {
    LARGE_INTEGER counter, frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    return (double)counter.QuadPart / (double)frequency.QuadPart;
}

/* ---- Ctrl-C ---- */

static bool is_pipe(int stream) { return GetFileType(handle_of(stream)) == FILE_TYPE_PIPE; }

/* It runs on a thread of its own. FALSE ends the program. */
static BOOL WINAPI note_interrupt(DWORD kind) {
    if (kind != CTRL_C_EVENT) return FALSE;
    bool is_second = InterlockedExchange(&interrupt_pending, 1);
    SetEvent(interrupt_event);
    if (is_pipe(STANDARD_INPUT)) CancelIoEx(handle_of(STANDARD_INPUT), NULL);
    if (is_pipe(STANDARD_OUTPUT)) CancelIoEx(handle_of(STANDARD_OUTPUT), NULL);
    return is_interactive || !is_second;
}

void catch_interrupts(bool interactive) {
    is_interactive = interactive;
    interrupt_event = CreateEventW(NULL, TRUE, FALSE, NULL);
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool interrupted(void) { return interrupt_pending; }

void interrupt_clear(void) {
    ResetEvent(interrupt_event);
    interrupt_pending = 0;
}

void wait_for_commit(int64_t descriptor) {
    WaitForMultipleObjects(2, (HANDLE[]){(HANDLE)(intptr_t)descriptor, interrupt_event}, FALSE,
                           1000);
}

bool wait_for_input(HANDLE console) {
    return WaitForMultipleObjects(2, (HANDLE[]){interrupt_event, console}, FALSE, INFINITE) !=
           WAIT_OBJECT_0;
}

/* ---- Streams ---- */

ptrdiff_t stream_read(int stream, char *out_bytes, size_t size) {
    if (interrupted()) return -1;
    return _read(stream, out_bytes, (unsigned)smaller(size, LARGEST_TRANSFER));
}

room_left stream_room(int stream, int wait_ms) {
    (void)wait_ms;
    return is_pipe(stream) ? ROOM_UNKNOWN : ROOM_SOME;
}

ptrdiff_t stream_write(int stream, const char *bytes, size_t size) {
    HANDLE target = handle_of(stream);
    DWORD written;
    if (is_terminal(stream)) {
        if (console_write(target, bytes, size)) return (ptrdiff_t)size;
    } else if (WriteFile(target, bytes, (DWORD)smaller(size, LARGEST_TRANSFER), &written, NULL)) {
        return (ptrdiff_t)written;
    }
    DWORD code = GetLastError();
    if (code == ERROR_OPERATION_ABORTED) return 0;
    errno = code == ERROR_DISK_FULL ? ENOSPC : is_pipe(stream) ? EPIPE : EIO;
    return -1;
}

bool stream_reader_has_gone(int stream) {
    (void)stream;
    return false;
}

bool stream_sync(int stream) { return _commit(stream) == 0; }
bool stream_close(int stream) { return _close(stream) == 0; }
