/* Holds the headers and the shared library to api-0.1.def. A name that is gone stops the build of
 * this program; anything else that changed fails a test. Additions pass. */
#include "tests/support/test.h"

#include "scenedb.h"

#include <dlfcn.h>

typedef enum fact_kind { VALUE, STRUCT, STRUCT_MEMBER, EXPORT } fact_kind;

typedef struct fact {
    fact_kind kind;
    const char *name;
    bool holds;
    size_t offset, size; /* as released */
    size_t size_now;
} fact;

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression,misc-redundant-expression):
 * the arguments are types, and what is compared is meant to be equal. */
#define POINTS_AT(pointer, type) _Generic((pointer), __typeof__(type) * : true, default : false)

#define ALIAS(name, type) {VALUE, #name, POINTS_AT((name *)NULL, type)},
#define NUMBER(name, number) {VALUE, #name, (name) == (number)},
#define LIMIT(name, number) {VALUE, #name, (name) >= (number)},
#define SIZE(name, size) {VALUE, #name, sizeof(name) == (size)},
#define FIXED(name, size) {STRUCT, #name, sizeof(name) == (size), 0, (size), sizeof(name)},
#define GROWING(name, size) {STRUCT, #name, sizeof(name) >= (size), 0, (size), sizeof(name)},
#define MEMBER(name, member, offset, type)                                                         \
    {STRUCT_MEMBER, #name "." #member,                                                             \
     offsetof(name, member) == (offset) && POINTS_AT(&((name *)NULL)->member, type), (offset),     \
     sizeof(type)},
#define FUNCTION(name, type) {EXPORT, #name, POINTS_AT(&name, type)},

static const fact facts[] = {
#include "api-0.1.def"
};
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression,misc-redundant-expression) */

static size_t report(const char *name, const char *fault) {
    print_error("%s %s\n", name, fault);
    return 1;
}

static void numbers_layouts_and_signatures_are_as_released(void **state) {
    (void)state;
    size_t faults = 0;
    for (size_t at = 0; at < COUNT_OF(facts); at++)
        if (!facts[at].holds) faults += report(facts[at].name, "has changed");
    assert_int_equal(faults, 0);
}

static void the_shared_library_exports_every_released_function(void **state) {
    (void)state;
    void *library = dlopen(SHARED_LIBRARY, RTLD_NOW);
    assert_non_null(library);
    size_t faults = 0;
    for (size_t at = 0; at < COUNT_OF(facts); at++) {
        if (facts[at].kind == EXPORT && !dlsym(library, facts[at].name))
            faults += report(facts[at].name, "is not exported");
    }
    assert_int_equal(faults, 0);
}

#if __has_builtin(__builtin_clear_padding)
#undef ALIAS
#undef NUMBER
#undef LIMIT
#undef SIZE
#undef FIXED
#undef GROWING
#undef MEMBER
#undef FUNCTION
#define ALIAS(name, type)
#define NUMBER(name, number)
#define LIMIT(name, number)
#define SIZE(name, size)
#define MEMBER(name, member, offset, type)
#define FUNCTION(name, type)
#define FIXED GROWING
#define GROWING(name, size)                                                                        \
    {                                                                                              \
        name sample;                                                                               \
        memset(&sample, 1, sizeof sample);                                                         \
        __builtin_clear_padding(&sample);                                                          \
        faults += check_padding(#name, (const uint8_t *)&sample);                                  \
    }

/* `in_use` has a flag for each byte of the struct as it is now. */
static size_t check_padding(const char *name, const uint8_t *in_use) {
    const fact *type = facts;
    while (strcmp(type->name, name) != 0) type++;
    for (size_t at = 0; at < type->size && at < type->size_now; at++) {
        bool released = false;
        for (const fact *member = type + 1; member->kind == STRUCT_MEMBER; member++)
            released |= at >= member->offset && at < member->offset + member->size;
        if (in_use[at] && !released) return report(name, "has a new member in its old padding");
    }
    return 0;
}
#endif

/* An old program may leave anything in padding, and its struct_size covers that. */
static void no_member_moves_into_released_padding(void **state) {
    (void)state;
#if __has_builtin(__builtin_clear_padding)
    size_t faults = 0;
#include "api-0.1.def"
    assert_int_equal(faults, 0);
#else
    skip();
#endif
}

static void a_result_struct_is_filled_only_as_far_as_both_sides_know_it(void **state) {
    (void)state;
    scn_db *db;
    scn_txn *txn;
    assert_ok(scn_db_create(fresh_path(".scndb"), NULL, &db, NULL));
    assert_ok(scn_txn_begin_read(db, &txn, NULL));

    scn_stats older = {.struct_size = offsetof(scn_stats, shelved), .entities = 7, .shelved = 7};
    assert_ok(scn_txn_stats(txn, &older));
    assert_int_equal(older.struct_size, offsetof(scn_stats, shelved));
    assert_int_equal(older.entities, 0);
    assert_int_equal(older.shelved, 7);

    struct {
        scn_stats known;
        uint64_t later;
    } newer = {{.struct_size = sizeof newer}, 7};
    assert_ok(scn_txn_stats(txn, &newer.known));
    assert_int_equal(newer.known.format_version, 1);
    assert_int_equal(newer.later, 7);
    scn_txn_abort(txn);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_layouts_and_signatures_are_as_released),
        cmocka_unit_test(the_shared_library_exports_every_released_function),
        cmocka_unit_test(no_member_moves_into_released_padding),
        cmocka_unit_test(a_result_struct_is_filled_only_as_far_as_both_sides_know_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
