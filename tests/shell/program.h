/* Runs the real program: to its end, beside the test, or on a pseudo-terminal. Each test has an
 * empty working folder, which is also its home. Text that is returned lasts until the test ends. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include "storage/support/buffer.h"
#include "tests/support/test.h"

#include <sys/types.h>

#define DB "scene.scndb"
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

int enter_fresh_folder(void **state);
int leave_folder(void **state);
#define shell_test(function)                                                                       \
    cmocka_unit_test_setup_teardown(function, enter_fresh_folder, leave_folder)

#define assert_lacks(text, part) check_lacks((text), (part), __FILE__, __LINE__)
void check_lacks(const char *text, const char *part, const char *file, int line);

size_t count_of(const char *text, const char *part);
bool file_exists(const char *path);
const char *contents_of(const char *path);
void write_text(const char *path, const char *text);

typedef struct result {
    int status;
    const char *out, *err;
} result;

result run_with_bytes(const void *input, size_t size, const char *const *words);
#define run(...) run_with_bytes("", 0, WORDS(__VA_ARGS__))
#define run_script(text) run_with_bytes((text), strlen(text), WORDS(DB))

/* Runs a line of /bin/sh, in which `scenedb` is the program. */
result run_line(const char *line);

/* Standard output, of a run that has to succeed. */
const char *output_of(result done);
#define people(...) output_of(run(DB, __VA_ARGS__))
#define jsonl(...) output_of(run("--mode", "jsonl", DB, __VA_ARGS__))

/* /Level with Hall (@2: Goblin) and Vault (@4: Chest, Troll), and the component Health. */
void build_level(void);

/* By how many bytes 40 small commits grow the file. Under a held snapshot each takes new pages. */
uint64_t growth_from_commits(void);
enum { SMALL_GROWTH = 128 << 10 };

typedef struct process {
    pid_t id;
    int input, output; /* standard error goes with the output */
    sdb_buffer seen;
    size_t read_to;
} process;

process start_piped(const char *const *words);
process start_on_terminal(unsigned short columns, const char *const *words);
void type(process *p, const char *keys);

/* Waits for `part` to be printed, and returns all that came since the last wait, up to its end. */
const char *await(process *p, const char *part);

/* Waits for the end. The result's `out` is what came since the last wait. */
result finish(process *p);

#endif
