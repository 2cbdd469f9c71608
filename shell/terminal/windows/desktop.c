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
