/* The C in the README and the pages on the model and on saves comes from examples that run as
 * tests. */
#include "storage/support/buffer.h"
#include "tests/support/test.h"

#include <ctype.h>
#include <glob.h>

static const char *const pages[] = {SOURCE_DIR "/README.md", SOURCE_DIR "/docs/model.md",
                                    SOURCE_DIR "/docs/saves.md", SOURCE_DIR "/docs/packed.md",
                                    SOURCE_DIR "/docs/history.md"};

static char *without_spaces(char *text) {
    char *end = text;
    for (const char *c = text; *c; c++)
        if (!isspace((unsigned char)*c)) *end++ = *c;
    *end = '\0';
    return text;
}

static void append_files(sdb_buffer *out, const char *pattern) {
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *text = read_file(files.gl_pathv[i], NULL);
        sdb_buffer_append_text(out, text);
        free(text);
    }
    globfree(&files);
    sdb_buffer_text(out);
}

static void every_snippet_is_part_of_an_example(void **state) {
    (void)state;
    sdb_buffer examples = {0};
    append_files(&examples, SOURCE_DIR "/examples/*.c");
    append_files(&examples, SOURCE_DIR "/examples/savegame/*.[ch]");
    without_spaces(examples.data);
    size_t snippets = 0;
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        char *page = read_file(pages[i], NULL), *end = page, *start;
        while ((start = strstr(end, "```c\n")) && (end = strstr(start + 5, "```"))) {
            *end++ = '\0';
            if (!strstr(examples.data, without_spaces(start + 5)))
                fail_msg("%s: no example has %s", pages[i], start + 5);
            snippets++;
        }
        free(page);
    }
    assert_true(snippets >= COUNT_OF(pages));
    sdb_buffer_free(&examples);
}

static bool is_in_name(char c) { return isalnum((unsigned char)c) || c == '_'; }

static bool declares(const char *headers, const char *name, size_t length) {
    for (const char *c = headers; (c = strchr(c, name[0])) != NULL; c++)
        if (strncmp(c, name, length) == 0 && !is_in_name(c[length])) return true;
    return false;
}

static void every_name_is_in_a_public_header(void **state) {
    (void)state;
    sdb_buffer headers = {0};
    append_files(&headers, SOURCE_DIR "/*/include/scenedb/*.h");
    append_files(&headers, SOURCE_DIR "/bindings/cpp/include/scenedb/cpp/*.hpp");
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        char *page = read_file(pages[i], NULL);
        for (const char *name = page; (name = strcasestr(name + 1, "scn_")) != NULL;) {
            size_t length = 0;
            while (is_in_name(name[length])) length++;
            if (!declares(headers.data, name, length))
                fail_msg("%s: there is no %.*s", pages[i], (int)length, name);
        }
        free(page);
    }
    sdb_buffer_free(&headers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_snippet_is_part_of_an_example),
        cmocka_unit_test(every_name_is_in_a_public_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
