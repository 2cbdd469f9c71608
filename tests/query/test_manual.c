/* Runs the examples of docs/language.md in order, and checks the results that they show. */
#include "tests/query/statements.h"

static size_t check_block(char *text) {
    size_t checked = 0;
    for (scn_statement_span span; scn_statement_split(text, &span); text += span.next) {
        char *end = text + span.start + span.length, *shown = end + strspn(end, " \n"), kept = *end;
        *end = '\0';
        bool left_out = !WITH_UNICODE && strstr(text + span.start, " ilike ");
        const char *result = left_out ? "" : run(text + span.start);
        *end = kept;
        if (left_out) continue;
        if (strncmp(shown, "--> ", 4) != 0) {
            assert_string_equal(result, "");
            continue;
        }
        shown += 4;
        if (strlen(result) != strcspn(shown, "\n") || strncmp(result, shown, strlen(result)) != 0)
            fail_msg("%.*s gives %s", (int)span.length, text + span.start, result);
        checked++;
    }
    return checked;
}

static void every_example_gives_what_it_shows(void **state) {
    (void)state;
    static const char opening[] = "```scenedb\n";
    char *page = read_file(SOURCE_DIR "/docs/language.md", NULL);
    size_t checked = 0;
    for (char *block = page, *end; (block = strstr(block, opening)); block = end + 1) {
        block += strlen(opening);
        end = block + strcspn(block, "`");
        *end = '\0';
        checked += check_block(block);
    }
    assert_true(checked >= 15);
    free(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {empty_test(every_example_gives_what_it_shows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
