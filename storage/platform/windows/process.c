/* The process, its clocks and its randomness. Nothing forks here. */
#include "storage/platform/windows/win32.h"

#include <bcrypt.h>
#include <wchar.h>
#include <winternl.h>

static SRWLOCK process_lock = SRWLOCK_INIT, hooks_lock = SRWLOCK_INIT;

uint64_t sdb_process_generation(void) { return 1; }
uint64_t sdb_process_id(void) { return GetCurrentProcessId(); }

sdb_process_name sdb_process_name_of(uint64_t id) {
    sdb_process_name name = {""};
    wchar_t path[4 * MAX_PATH];
    DWORD length = SDB_COUNT(path);
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)id);
    if (!process) return name;
    const wchar_t *slash =
        QueryFullProcessImageNameW(process, 0, path, &length) ? wcsrchr(path, L'\\') : NULL;
    if (slash &&
        !WideCharToMultiByte(CP_UTF8, 0, slash + 1, -1, name.text, sizeof name.text, NULL, NULL))
        name.text[0] = '\0';
    CloseHandle(process);
    return name;
}

/* Setting the clock moves the time of the boot and its bias alike. */
uint64_t sdb_boot_id(void) {
    struct {
        uint64_t boot_time, now, zone_bias, zone, boot_time_bias, sleep_time_bias;
    } times = {0};
    if (NtQuerySystemInformation(SystemTimeOfDayInformation, &times, sizeof times, NULL) != 0)
        return 0;
    return times.boot_time - times.boot_time_bias;
}

void sdb_process_lock(void) { AcquireSRWLockExclusive(&process_lock); }
void sdb_process_unlock(void) { ReleaseSRWLockExclusive(&process_lock); }
void sdb_exit_hooks_lock(void) { AcquireSRWLockExclusive(&hooks_lock); }
void sdb_exit_hooks_unlock(void) { ReleaseSRWLockExclusive(&hooks_lock); }

/* It also runs as the process ends, when other threads are gone and may have held any lock. */
static void WINAPI thread_ended(void *thread) {
    typedef BOOLEAN(WINAPI * question)(void);
    FARPROC found = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress");
    question is_process_ending = (question)(void (*)(void))found;
    if (thread && !(is_process_ending && is_process_ending()))
        sdb_exit_hooks_run((uintptr_t)thread);
}

bool sdb_thread_call_at_exit(uint64_t thread) {
    static DWORD slot = FLS_OUT_OF_INDEXES;
    if (slot == FLS_OUT_OF_INDEXES) slot = FlsAlloc(thread_ended);
    return slot != FLS_OUT_OF_INDEXES && FlsSetValue(slot, (void *)(uintptr_t)thread);
}

unsigned sdb_processor_count(void) {
    DWORD_PTR allowed, all;
    if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) || !allowed) return 1;
    return sdb_count_bits(allowed);
}

uint64_t sdb_monotonic_ns(void) {
    const uint64_t second = 1000 * SDB_MILLISECOND;
    LARGE_INTEGER counter, frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)counter.QuadPart, rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * second + ticks % rate * second / rate;
}

int64_t sdb_unix_time_ms(void) {
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return sdb_unix_ms_of(now);
}

void sdb_sleep_ns(uint64_t duration_ns) {
    Sleep((DWORD)((duration_ns + SDB_MILLISECOND - 1) / SDB_MILLISECOND));
}

bool sdb_entropy(void *out, size_t size) {
    return BCryptGenRandom(NULL, out, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0;
}
