/* What tests take from POSIX and MinGW lacks. The build includes it in each test's sources, and
 * makes empty headers of the usual names. A call that has no meaning on Windows skips its test. */
#ifndef POSIX_H
#define POSIX_H

#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void *memmem(const void *bytes, size_t size, const void *part, size_t part_size);
char *strndup(const char *text, size_t most);
char *strsep(char **rest, const char *separators);
int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
int link(const char *path, const char *alias);

#define strtod(text, end) _strtod_l(text, end, NULL) /* MinGW's own is not exact */

FILE *open_utf8(const char *path, const char *mode);
#define fopen open_utf8
int set_length(const char *path, int64_t size);
#define truncate set_length

#define SIGKILL 9
enum { EXIT_KILLED = 128 + SIGKILL };
int kill(int id, int signal_number);

#define RTLD_NOW 0
void *dlopen(const char *path, int flags);
void *dlsym(void *library, const char *name);
int dlclose(void *library);
const char *dlerror(void);

/* For one descriptor, which is an event's handle. */
#define POLLIN 1
struct pollfd {
    int fd;
    short events, revents;
};
int poll(struct pollfd *descriptor, size_t count, int timeout_ms);

#define RUSAGE_SELF 0
struct rusage {
    long ru_nvcsw;
};

int skip_on_windows(const char *call, ...);
#define fork() skip_on_windows("fork")
#define waitpid(...) skip_on_windows("waitpid", __VA_ARGS__)
#define posix_spawnp(...) skip_on_windows("posix_spawnp", __VA_ARGS__)
#define getrusage(...) skip_on_windows("count of sleeps", __VA_ARGS__)
#define mkfifo(...) skip_on_windows("mkfifo", __VA_ARGS__)
#define symlink(...) skip_on_windows("symlink", __VA_ARGS__) /* it needs a privilege */

#endif
