/* The C in these pages is quoted from examples, which run as tests. */
#include "tests/support/test.h"

#include <ctype.h>

static char *read_without_blanks(const char *path) {
    char *text = read_file(path, NULL), *kept = text;
    for (const char *at = text; *at; at++) {
        if (!isspace((unsigned char)*at)) *kept++ = *at;
    }
    *kept = 0;
    return text;
}

static void assert_quotes(const char *page_path, const char *example_path) {
    char *page = read_without_blanks(page_path), *example = read_without_blanks(example_path);
    size_t blocks = 0;
    for (char *block = page, *end; (block = strstr(block, "```c")); block = end + 3, blocks++) {
        block += strlen("```c");
        end = strstr(block, "```");
        if (!end) break;
        *end = 0;
        assert_contains(example, block);
    }
    assert_true(blocks > 0);
    free(page);
    free(example);
}

static void the_pages_quote_the_examples(void **state) {
    (void)state;
    assert_quotes(SOURCE_DIR "/docs/sharing.md", SOURCE_DIR "/examples/viewer.c");
    assert_quotes(SOURCE_DIR "/docs/hooks.md", SOURCE_DIR "/examples/simulation.c");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_pages_quote_the_examples)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
