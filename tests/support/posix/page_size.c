/* Preloaded, this tells LMDB that pages have SCENEDB_PAGE_SIZE bytes. qemu's own option will not
 * do: with it, a map ends where its file did when it was made. */
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

long sysconf(int name) {
    const char *size = getenv("SCENEDB_PAGE_SIZE");
    if (name == _SC_PAGESIZE && size) return strtol(size, NULL, 10);
    long (*real)(int);
    *(void **)&real = dlsym(RTLD_NEXT, "sysconf");
    return real(name);
}
