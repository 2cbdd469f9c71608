#include "tests/support/test.h"

#include "storage/support/text.h"

enum { LONGEST = 40 };

static void a_stray_byte_is_found_at_any_place_in_text_of_any_size(void **state) {
    (void)state;
    char text[LONGEST];
    for (size_t size = 0; size <= LONGEST; size++) {
        memset(text, 'a', sizeof text);
        assert_int_equal(sdb_utf8_prefix(text, size), size);
        for (size_t at = 0; at < size; text[at++] = 'a') {
            text[at] = (char)0x80;
            assert_int_equal(sdb_utf8_prefix(text, size), at);
        }
    }
}

static void a_character_is_whole_at_any_place_unless_the_end_cuts_it(void **state) {
    (void)state;
    static const char euro[] = {(char)0xE2, (char)0x82, (char)0xAC};
    char text[LONGEST + sizeof euro];
    for (size_t size = 1; size <= LONGEST; size++) {
        for (size_t at = 0; at < size; at++) {
            memset(text, 'a', sizeof text);
            memcpy(text + at, euro, sizeof euro);
            assert_int_equal(sdb_utf8_prefix(text, size), at + sizeof euro > size ? at : size);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stray_byte_is_found_at_any_place_in_text_of_any_size),
        cmocka_unit_test(a_character_is_whole_at_any_place_unless_the_end_cuts_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
