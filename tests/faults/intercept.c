#include "tests/faults/intercept.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */

#define REPLACES __attribute__((visibility("default")))

/* ---- Memory. The loader allocates before the sanitizers have started. ---- */

#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
__attribute__((weak)) void *__interceptor_malloc(size_t size);
__attribute__((weak)) void *__interceptor_calloc(size_t count, size_t size);
__attribute__((weak)) void *__interceptor_realloc(void *memory, size_t size);
#define NEXT(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

static _Atomic uint64_t allocations, first_failing, last_failing;
static _Thread_local bool spared;

void fail_allocation(uint64_t nth, bool and_later) {
    allocations = 0;
    last_failing = and_later ? UINT64_MAX : nth;
    first_failing = nth;
}

bool stop_failing_allocations(void) {
    uint64_t first = atomic_exchange(&first_failing, 0);
    return allocations >= first;
}

UNCHECKED static bool allocation_fails(void) {
    if (!first_failing || spared) return false;
    uint64_t number = ++allocations;
    if (number < first_failing || number > last_failing) return false;
    errno = ENOMEM;
    return true;
}

REPLACES UNCHECKED void *malloc(size_t size) {
    return allocation_fails() ? NULL : NEXT(malloc)(size);
}

REPLACES UNCHECKED void *calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL : NEXT(calloc)(count, size);
}

REPLACES UNCHECKED void *realloc(void *memory, size_t size) {
    return allocation_fails() ? NULL : NEXT(realloc)(memory, size);
}

/* AddressSanitizer calls this as a thread starts, and dies if it cannot allocate. */
REPLACES UNCHECKED int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
    int (*next)(pthread_t, pthread_attr_t *);
    spared = true;
    *(void **)&next = dlsym(RTLD_NEXT, __func__);
    int code = next(thread, attributes);
    spared = false;
    return code;
}

/* ---- The disk ---- */

static int (*before_call)(disk_call *call);
static void (*after_call)(const disk_call *call);
static _Thread_local bool in_hook;

void watch_disk(int (*before)(disk_call *call), void (*after)(const disk_call *call)) {
    before_call = before;
    after_call = after;
}

static bool is_watched(const disk_call *call) {
    struct stat info;
    if (in_hook || (!before_call && !after_call)) return false;
    return call->kind == DISK_RENAME ||
           (call->descriptor > STDERR_FILENO && fstat(call->descriptor, &info) == 0 &&
            (S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)));
}

static bool is_allowed(disk_call *call) {
    if (!before_call || !is_watched(call)) return true;
    in_hook = true;
    int code = before_call(call);
    in_hook = false;
    if (code) errno = code;
    return !code;
}

static long report(const disk_call *call, long result) {
    if (result >= 0 && after_call && is_watched(call)) {
        in_hook = true;
        after_call(call);
        in_hook = false;
    }
    return result;
}

REPLACES ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset) {
    disk_call call = {DISK_WRITE, descriptor, data, size, offset};
    if (!is_allowed(&call)) return -1;
    return report(&call, syscall(SYS_pwrite64, descriptor, data, call.size, offset));
}

REPLACES ssize_t pwrite64(int descriptor, const void *data, size_t size, off64_t offset) {
    return pwrite(descriptor, data, size, offset);
}

/* LMDB seeks and gathers when it writes several pages at once. */
REPLACES ssize_t writev(int descriptor, const struct iovec *parts, int count) {
    if (!is_watched(&(disk_call){DISK_WRITE, descriptor}))
        return syscall(SYS_writev, descriptor, parts, count);
    off_t start = lseek(descriptor, 0, SEEK_CUR);
    ssize_t done = 0;
    for (int i = 0; i < count; i++) {
        ssize_t written = pwrite(descriptor, parts[i].iov_base, parts[i].iov_len, start + done);
        if (written < 0 && done == 0) return -1;
        if (written > 0) done += written;
        if (written != (ssize_t)parts[i].iov_len) break;
    }
    lseek(descriptor, start + done, SEEK_SET);
    return done;
}

/* No trial outlives the machine, so the real sync would only take time. */
REPLACES int fsync(int descriptor) {
    disk_call call = {DISK_SYNC, descriptor};
    return is_allowed(&call) ? (int)report(&call, 0) : -1;
}

REPLACES int fdatasync(int descriptor) { return fsync(descriptor); }

REPLACES int ftruncate64(int descriptor, off64_t size) {
    disk_call call = {DISK_RESIZE, descriptor, .offset = size};
    return is_allowed(&call) ? (int)report(&call, syscall(SYS_ftruncate, descriptor, size)) : -1;
}

REPLACES int renameat2(int from_folder, const char *from, int to_folder, const char *to,
                       unsigned flags) {
    disk_call call = {DISK_RENAME, -1};
    if (!is_allowed(&call)) return -1;
    return (int)report(&call, syscall(SYS_renameat2, from_folder, from, to_folder, to, flags));
}

REPLACES int rename(const char *from, const char *to) {
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
