#include "tests/support/test.h"

#include "storage/platform/platform.h"
#include "storage/support/arena.h"

#include <ftw.h>
#include <unistd.h>

enum { PATH_SIZE = 2048 };

static char scratch_folder[PATH_SIZE / 2]; /* ends with a slash */
static uint64_t scratch_owner;
static unsigned last_serial;
static sdb_arena paths;

static const char *with_plain_slashes(const char *text) {
#ifdef _WIN32
    char *copy = sdb_arena_copy_text(&paths, text);
    for (char *slash = copy; (slash = strchr(slash, '\\'));) *slash = '/';
    text = copy;
#endif
    return text;
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(with_plain_slashes(text), with_plain_slashes(part))) return;
    print_error("\"%s\" does not contain \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(path) != 0 && rmdir(path) != 0;
}

static void remove_scratch(void) {
    if (sdb_process_id() != scratch_owner) return;
    scratch_folder[strlen(scratch_folder) - 1] = '\0';
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void make_scratch(void) {
    const char *base = getenv("TMPDIR");
#ifdef _WIN32
    base = with_plain_slashes(getenv("TEMP"));
    snprintf(scratch_folder, sizeof scratch_folder, "%s/scenedb-%08x", base,
             (unsigned)sdb_random());
    assert_int_equal(mkdir(scratch_folder), 0);
#else
    snprintf(scratch_folder, sizeof scratch_folder - 1, "%s/scenedb-XXXXXX", base ? base : "/tmp");
    assert_non_null(mkdtemp(scratch_folder));
#endif
    scratch_folder[strlen(scratch_folder)] = '/';
    scratch_owner = sdb_process_id();
    atexit(remove_scratch);
}

void scratch_share(const char *folder) {
    snprintf(scratch_folder, sizeof scratch_folder, "%s", folder);
    last_serial = (unsigned)sdb_process_id() * 1000;
}

const char *scratch_path(const char *name) {
    if (!*scratch_folder) make_scratch();
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s%s", scratch_folder, name);
    return sdb_arena_copy_text(&paths, path);
}

const char *fresh_path(const char *extension) {
    char name[64];
    snprintf(name, sizeof name, "file%u%s", ++last_serial, extension);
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
