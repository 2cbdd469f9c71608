#include "shell/terminal/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

file_facts file_describe(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0) return (file_facts){KIND_MISSING};
    file_kind kind = S_ISREG(about.st_mode)   ? KIND_REGULAR
                     : S_ISDIR(about.st_mode) ? KIND_FOLDER
                                              : KIND_DEVICE;
    return (file_facts){kind, (uint64_t)about.st_size, (uint64_t)about.st_dev, about.st_ino};
}

const char *path_last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void path_add_typed(text *path, const char *word) {
    const char *home = getenv("HOME");
    bool at_home = home && starts_with(word, "~/");
    if (at_home) text_add(path, home);
    text_add(path, word + at_home);
}

char *path_resolve(const char *path) { return realpath(path, NULL); }

void folder_list(const char *path, void (*visit)(void *context, const char *name), void *context) {
    DIR *folder = opendir(path);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) visit(context, entry->d_name);
    closedir(folder);
}

FILE *file_open(const char *path) { return fopen(path, "rb"); }
FILE *file_open_spool(void) { return tmpfile(); }
int stream_open(const char *path) { return open(path, O_RDONLY); }
int stream_open_to_append(const char *path) { return open(path, O_WRONLY | O_APPEND); }

static mode_t permissions_for(const char *path) {
    struct stat present;
    if (stat(path, &present) == 0) return present.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

int stream_create_beside(const char *path, text *out_name) {
    text_printf(out_name, "%s.XXXXXX", path);
    int fd = mkstemp(out_name->data);
    if (fd >= 0) fchmod(fd, permissions_for(path));
    return fd;
}

bool file_replace(const char *from, const char *to) { return rename(from, to) == 0; }
bool file_remove(const char *path) { return unlink(path) == 0; }

void file_remove_if_closed(const char *path, bool (*is_spare)(const char *path)) {
    (void)path, (void)is_spare;
}
