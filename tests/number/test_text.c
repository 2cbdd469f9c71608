/* Floats as text. The C library, in the C locale, is the reference for the random cases. */
#include "tests/support/child.h"

#include "storage/support/number.h"

#include <float.h>
#include <locale.h>
#include <math.h>

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double parsed(const char *text) {
    double value = 0;
    if (!sdb_parse_f64(text, strlen(text), &value)) fail_msg("\"%s\" was refused", text);
    return value;
}

static void known_values_have_their_text(void **state) {
    (void)state;
    static const struct {
        double value;
        const char *f64, *f32;
    } cases[] = {
        {0.0, "0.0", "0.0"},
        {-0.0, "-0.0", "-0.0"},
        {1, "1.0", "1.0"},
        {-2.5, "-2.5", "-2.5"},
        {0.1, "0.1", "0.1"},
        {0.1 + 0.2, "0.30000000000000004", "0.3"},
        {16777215, "16777215.0", "16777215.0"},
        {1e20, "100000000000000000000.0", "100000000000000000000.0"},
        {1e21, "1e+21", "1e+21"},
        {1e23, "1e+23", "1e+23"},
        {1e-6, "0.000001", "0.000001"},
        {1.5e-7, "1.5e-7", "1.5e-7"},
        {0x1p-44, "5.684341886080802e-14", "5.684342e-14"},
        {FLT_MAX, "3.4028234663852886e+38", "3.4028235e+38"},
        {FLT_TRUE_MIN, "1.401298464324817e-45", "1e-45"},
        {DBL_MAX, "1.7976931348623157e+308", NULL},
        {DBL_MIN, "2.2250738585072014e-308", NULL},
        {DBL_TRUE_MIN, "5e-324", NULL},
        {INFINITY, "inf", "inf"},
        {-INFINITY, "-inf", "-inf"},
        {-NAN, "nan", "nan"},
    };
    char text[SDB_NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(sdb_format_f64(cases[i].value, text), strlen(cases[i].f64));
        assert_string_equal(text, cases[i].f64);
        if (isfinite(cases[i].value))
            assert_int_equal(bits_of(parsed(text)), bits_of(cases[i].value));
        if (!cases[i].f32) continue;
        sdb_format_f32((float)cases[i].value, text);
        assert_string_equal(text, cases[i].f32);
    }
}

static void an_f32_survives_two_roundings(void **state) {
    (void)state;
    /* Its shortest text, 7.038531e-26, becomes another f32 by way of an f64. */
    float value = 7.038531e-26F;
    char text[SDB_NUMBER_TEXT_SIZE];
    sdb_format_f32(value, text);
    assert_true((float)parsed("7.038531e-26") != value);
    assert_true((float)parsed(text) == value);
    assert_true(strtof(text, NULL) == value);
}

static int significant_digits(const char *text) {
    int count = 0, zeros = 0;
    for (; *text && *text != 'e'; text++) {
        if (*text == '0') zeros += count > 0;
        if (*text > '0') count += zeros + 1, zeros = 0;
    }
    return count;
}

static bool reads_back(const char *text, double value, bool is_f32) {
    if (!is_f32) return strtod(text, NULL) == value;
    return strtof(text, NULL) == value && (float)strtod(text, NULL) == value;
}

static void check_shortest(double value, bool is_f32) {
    if (!isfinite(value) || value == 0) return;
    char text[SDB_NUMBER_TEXT_SIZE], reference[64];
    is_f32 ? sdb_format_f32((float)value, text) : sdb_format_f64(value, text);
    if (!reads_back(text, value, is_f32)) fail_msg("%a is not %s", value, text);
    assert_int_equal(bits_of(parsed(text)), bits_of(strtod(text, NULL)));

    int digits = significant_digits(text);
    snprintf(reference, sizeof reference, "%.*e", digits - 1, value);
    if (reads_back(reference, value, is_f32) && strtold(reference, NULL) != strtold(text, NULL))
        fail_msg("%s is nearer than %s", reference, text);
    if (digits == 1) return;
    snprintf(reference, sizeof reference, "%.*e", digits - 2, value);
    if (reads_back(reference, value, is_f32)) fail_msg("%s is shorter than %s", reference, text);
}

static void text_is_shortest_and_nearest(void **state) {
    (void)state;
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        double power = ldexp(1, exponent);
        check_shortest(power, false);
        check_shortest(nextafter(power, 0), false);
        if (exponent < -149 || exponent > 127) continue;
        check_shortest(power, true);
        check_shortest(nextafterf((float)power, 0), true);
    }
    uint64_t seed = setting("SCENEDB_SEED", 1);
    for (uint64_t round = setting("SCENEDB_NUMBERS", 5000); round > 0; round--) {
        uint64_t bits = random_next(&seed);
        double any_f64, plain = (double)(bits % 100000000) / pow(10, (double)(bits >> 60));
        float any_f32;
        memcpy(&any_f64, &bits, sizeof any_f64);
        memcpy(&any_f32, &bits, sizeof any_f32);
        check_shortest(any_f64, false);
        check_shortest(any_f32, true);
        check_shortest(plain, false);
        check_shortest((float)plain, true);
    }
}

static void every_decimal_form_is_read(void **state) {
    (void)state;
    static const char *const texts[] = {"+1",
                                        ".5",
                                        "5.",
                                        "-0",
                                        "007",
                                        "1E3",
                                        "1e+3",
                                        "1e400",
                                        "-1e400",
                                        "1e-400",
                                        "2.4703282292062328e-324",
                                        "9007199254740993",
                                        "18446744073709551616",
                                        "0e99999999999999999999",
                                        "1e99999999999999999999",
                                        "1e-99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_int_equal(bits_of(parsed(texts[i])), bits_of(strtod(texts[i], NULL)));

    double value = 0;
    assert_true(sdb_parse_f64("1.25x", 3, &value));
    assert_true(value == 1.2);
}

static void any_digits_at_any_size_read_as_the_nearest(void **state) {
    (void)state;
    assert_true(parsed("3.839223843572815e-239") == 3.839223843572815e-239);
    uint64_t seed = setting("SCENEDB_SEED", 1);
    for (uint64_t round = setting("SCENEDB_NUMBERS", 5000); round > 0; round--) {
        char text[900];
        size_t count = 1 + random_below(&seed, round % 8 ? 24 : 850);
        for (size_t i = 0; i < count; i++) text[i] = (char)('0' + random_below(&seed, 10));
        int magnitude = (int)random_below(&seed, 650) - 335;
        snprintf(text + count, sizeof text - count, "e%d", magnitude - (int)count);
        if (bits_of(parsed(text)) != bits_of(strtod(text, NULL))) fail_msg("%s", text);
    }
}

static void a_distant_digit_breaks_a_tie(void **state) {
    (void)state;
    char text[3000];
    snprintf(text, sizeof text, "9007199254740993.%02000d", 0);
    assert_true(parsed(text) == 9007199254740992.0);
    snprintf(text, sizeof text, "9007199254740993.%02000d", 1);
    assert_true(parsed(text) == 9007199254740994.0);
    snprintf(text, sizeof text, "0.%02000de2000", 7);
    assert_true(parsed(text) == 7);
    snprintf(text, sizeof text, "7%02000de-2000", 0);
    assert_true(parsed(text) == 7);
}

static void other_text_is_refused(void **state) {
    (void)state;
    static const char *const texts[] = {"",   "-",  ".",     "e5",   "1e",  "1e+", "1,5",
                                        " 1", "1 ", "1.2.3", "0x10", "--1", "nan", "inf"};
    double value;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(sdb_parse_f64(texts[i], strlen(texts[i]), &value));
}

/* Compiles a locale of its own, since few machines but Windows have one with a decimal comma. */
static bool use_comma_locale(void) {
    static const char definition[] = "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\n"
                                     "grouping 3\nEND LC_NUMERIC\n";
    const char *source = scratch_path("comma.def");
    write_file(source, definition, strlen(definition));
    const char *arguments[] = {"localedef",           "--quiet", "-c", "-i", source,
                               scratch_path("comma"), NULL};
    if (!run_tool(arguments, fresh_path(".txt"))) return setlocale(LC_NUMERIC, "German") != NULL;
    setenv("LOCPATH", scratch_path(""), 1);
    bool found = setlocale(LC_NUMERIC, "comma") != NULL;
    unsetenv("LOCPATH");
    return found;
}

static void the_locale_does_not_matter(void **state) {
    if (!use_comma_locale()) skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    known_values_have_their_text(state);
    a_distant_digit_breaks_a_tie(state);
    other_text_is_refused(state);
    setlocale(LC_NUMERIC, "C");
}

/* glibc never frees its copy of LOCPATH. */
const char *__lsan_default_suppressions(void);
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:argz_add_sep\n";
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values_have_their_text),
        cmocka_unit_test(an_f32_survives_two_roundings),
        cmocka_unit_test(text_is_shortest_and_nearest),
        cmocka_unit_test(every_decimal_form_is_read),
        cmocka_unit_test(any_digits_at_any_size_read_as_the_nearest),
        cmocka_unit_test(a_distant_digit_breaks_a_tie),
        cmocka_unit_test(other_text_is_refused),
        cmocka_unit_test(the_locale_does_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
