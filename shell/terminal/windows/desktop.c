#include "shell/terminal/desktop.h"

#include "shell/terminal/windows/wide.h"

#include <bcrypt.h>
#include <shellapi.h>

bool secret_bytes(unsigned char *out_bytes, size_t size) {
    return BCryptGenRandom(NULL, out_bytes, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0;
}

void browser_open(const char *address) {
    wchar_t *wide = widen(address, strlen(address));
    ShellExecuteW(NULL, L"open", wide, NULL, NULL, SW_SHOWNORMAL);
    free(wide);
}

void wait_for_interrupt(void) {
    while (!interrupted()) Sleep(100);
}

static DWORD WINAPI run_job(void *work) {
    ((job *)work)->run(((job *)work)->context);
    return 0;
}

bool run_with_stack(job *work, size_t stack_size) {
    HANDLE thread =
        CreateThread(NULL, stack_size, run_job, work, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread) return false;
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
    return true;
}
