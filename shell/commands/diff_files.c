/* scenedb --diff: the newer file opens as the database, and is compared with the older. */
#include "shell/commands/commands.h"

#include <stdlib.h>

enum { GIT_PATH, GIT_OLD, GIT_NEW = 4, GIT_NEW_PATH = 7 };

static bool is_nothing(const char *path) {
    return !strcmp(path, "/dev/null") || !strcmp(path, "nul");
}

/* Git's files are temporary, so its path tells the project. The path's folders may be gone. */
static void place_in_project(shell *sh, const char *path, text *folder) {
    char *root = sh->root ? path_resolve(sh->root) : NULL;
    size_t size = (size_t)(path_last_name(path) - path);
    for (;; size--) {
        if (size && path[size - 1] != '/') continue;
        text_truncate(folder, 0);
        text_printf(folder, "%.*s.", (int)size, path);
        char *found = path_resolve(folder->data);
        bool is_project = found && (!sh->root || (root && !strcmp(found, root)));
        free(found);
        if (is_project || !size) {
            if (!sh->root) sh->root = folder->data;
            break;
        }
    }
    sh->path_in_project = path + size;
    free(root);
}

static void print_title(call *c, const char *path) {
    text title = {0};
    text_add(&title, "diff ");
    text_add_safe_string(&title, path);
    output_styled(c->out, STYLE_BOLD, title.data);
    text_add(&c->out->pending, "\n");
    text_free(&title);
}

static bool compare(call *c, const char *older, const char *newer, const char *name) {
    if (is_nothing(older) || is_nothing(newer)) {
        const char *present = is_nothing(older) ? newer : older;
        if (!is_nothing(present) && !file_exists(present))
            return fail(c, "there is no file %s", present);
        if (!is_nothing(present)) diff_whole_file(c, name ? name : present, is_nothing(older));
        return true;
    }
    c->shell->path = newer;
    c->shell->options.read_only = c->shell->never_undoes = true;
    if (!call_begin(c, NEEDS_SNAPSHOT)) return false;
    scn_diff_options options = {.struct_size = sizeof options};
    if (c->shell->has_made_up_ids) options.match = SCN_DIFF_BY_KEY;
    return call_end(c, diff_with_file(c, older, options));
}

bool is_from_git(int count) {
    return count == 7 || count == 9 || (count == 1 && getenv("GIT_DIFF_PATH_TOTAL"));
}

bool diff_files(call *c, char *const *words, int count) {
    if (!is_from_git(count)) return compare(c, words[0], words[1], NULL);
    if (count == 1) {
        say("%s is unmerged", words[GIT_PATH]);
        return true;
    }
    const char *path = words[count > GIT_NEW_PATH ? GIT_NEW_PATH : GIT_PATH];
    text folder = {0};
    place_in_project(c->shell, path, &folder);
    if (for_people(c)) print_title(c, path);
    bool compared = compare(c, words[GIT_OLD], words[GIT_NEW], path);
    /* Git would stop at a failure, and show none of the other files. */
    if (!compared && !c->shell->wants_exit_code && c->error.status != SCN_CANCELLED) {
        output_drain(c->out);
        say_labelled(STYLE_YELLOW, "warning: ", c->error.message);
        compared = true;
    }
    c->shell->root = NULL;
    text_free(&folder);
    return compared;
}
