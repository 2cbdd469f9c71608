#include "shell/state/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(call *c, const char *path, int error) {
    return fail(c, "cannot write %s: %s", path, strerror(error));
}

static bool is_database(const char *path) {
    scn_status status = scn_peek(path, NULL, NULL, NULL);
    return status == SCN_OK || status == SCN_DAMAGED || status == SCN_NEWER_FORMAT;
}

/* A lock file is known by its name, because opening one would drop this process's locks on it. */
static bool belongs_to_database(const char *path) {
    const char *dash = strrchr(path, '-');
    if (!dash || strcmp(dash, "-lock") != 0) return is_database(path);
    text owner = {0};
    text_add_bytes(&owner, path, (size_t)(dash - path));
    bool belongs = is_database(text_string(&owner));
    text_free(&owner);
    return belongs;
}

static mode_t default_permissions(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int open_temporary(output_file *file, mode_t permissions) {
    text_printf(&file->temporary, "%s.XXXXXX", file->path.data);
    int fd = mkstemp(file->temporary.data);
    if (fd >= 0) fchmod(fd, permissions);
    return fd;
}

bool output_file_open(call *c, const char *path, output_file *file) {
    struct stat present;
    bool exists = stat(path, &present) == 0;
    /* These may lead to a regular file that already holds earlier output. */
    bool is_stream = starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/");
    bool is_special = exists && (is_stream || !S_ISREG(present.st_mode));
    char *resolved = is_special ? NULL : realpath(path, NULL);
    *file = (output_file){0};
    text_add(&file->path, resolved ? resolved : path);
    free(resolved);

    bool refused = exists && !is_special && belongs_to_database(file->path.data);
    int fd = refused ? -1
             : is_special
                 ? open(path, O_WRONLY | O_APPEND)
                 : open_temporary(file, exists ? present.st_mode & 0777 : default_permissions());
    if (fd >= 0) {
        file->out = output_open(fd);
        return true;
    }
    int error = errno;
    text_free(&file->path);
    text_free(&file->temporary);
    if (refused) return fail(c, "%s is part of a scene database, so it is not overwritten", path);
    return cannot_write(c, path, error);
}

bool output_file_close(call *c, output_file *file, bool succeeded) {
    output *out = &file->out;
    output_drain(out);
    if (succeeded && out->cut_short) succeeded = fail(c, "cancelled");
    if (succeeded && !out->error && file->temporary.size && fsync(out->fd) != 0) out->error = errno;
    output_close(out);
    if (succeeded && !out->error && file->temporary.size &&
        rename(file->temporary.data, file->path.data) != 0)
        out->error = errno;
    if (succeeded && out->error) succeeded = cannot_write(c, file->path.data, out->error);
    if (!succeeded && file->temporary.size) unlink(file->temporary.data);
    text_free(&file->path);
    text_free(&file->temporary);
    return succeeded;
}
