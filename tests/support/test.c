#include "tests/support/test.h"

#include "storage/support/arena.h"

#include <ftw.h>
#include <limits.h>
#include <unistd.h>

static char scratch_folder[PATH_MAX / 2];
static pid_t scratch_owner;
static sdb_arena paths;

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part)) return;
    print_error("\"%s\" does not contain \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void) {
    if (getpid() == scratch_owner) nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    if (!scratch_owner) {
        const char *base = getenv("TMPDIR");
        snprintf(scratch_folder, sizeof scratch_folder, "%s/scenedb-XXXXXX", base ? base : "/tmp");
        assert_non_null(mkdtemp(scratch_folder));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scratch_folder, name);
    return sdb_arena_copy_text(&paths, path);
}

const char *fresh_path(const char *extension) {
    static unsigned serial;
    char name[64];
    snprintf(name, sizeof name, "file%u%s", ++serial, extension);
    return scratch_path(name);
}

void write_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

char *read_file(const char *path, size_t *out_size) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    rewind(file);
    char *data = calloc(size + 1, 1);
    assert_int_equal(fread(data, 1, size, file), size);
    fclose(file);
    if (out_size) *out_size = size;
    return data;
}

uint64_t setting(const char *variable, uint64_t otherwise) {
    const char *text = getenv(variable);
    return text && *text ? strtoull(text, NULL, 0) : otherwise;
}

uint64_t random_next(uint64_t *state) {
    uint64_t mixed = *state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return mixed ^ mixed >> 31;
}

uint64_t random_below(uint64_t *state, uint64_t bound) {
    return bound ? random_next(state) % bound : 0;
}
