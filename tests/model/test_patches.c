/* Old saves load after a patch, and new saves load in the old build. */
#include "tests/support/scene.h"

#include "tests/model/stage.h"

static scn_type stored_type(const char *component) {
    scn_component_info info;
    assert_ok(scn_schema_get(txn, component, &info));
    return info.fields[0].type;
}

TEST(reading_adapts_in_memory_and_writes_nothing) {
    typedef struct later {
        double armor;
        int64_t hp;
    } later;
    scn_id id = make(SCN_SCENE, NULL);
    define("Health", "hp", SCN_I8, 0);
    assert_ok(put(id, "Health", "hp", INT(-5)));
    uint64_t revision = commit();
    begin();
    later value;
    const scn_layout *layout =
        LAYOUT("Health", later, &(later){2.5}, SCN_FIELD(later, armor, SCN_F64),
               SCN_FIELD(later, hp, SCN_I64));
    assert_ok(scn_component_get(txn, layout, &id, 1, &value, NULL));
    assert_true(value.hp == -5 && value.armor == 2.5);
    assert_int_equal(stored_type("Health"), SCN_I8);
    assert_int_equal(commit(), revision);
}

TEST(a_narrower_struct_works_until_a_value_does_not_fit) {
    scn_id id = make(SCN_SCENE, NULL);
    define("Health", "hp", SCN_I64, 0);
    const scn_layout *narrow = LAYOUT("Health", int8_t, NULL, {"hp", SCN_I8});
    int8_t hp = -7;
    assert_ok(scn_component_define(txn, narrow));
    assert_ok(scn_component_set(txn, narrow, &id, 1, &hp));
    assert_int_equal(stored_type("Health"), SCN_I64);
    assert_string_equal(field_of(id, "Health", "hp"), "-7");
    assert_ok(put(id, "Health", "hp", INT(128)));
    assert_refused(scn_component_get(txn, narrow, &id, 1, &hp, NULL), SCN_OUT_OF_RANGE, "hp");
}

TEST(a_change_of_sign_loses_no_value) {
    plant(SCN_SCENE, "A B");
    define("Gold", "n", SCN_U16, 0);
    assert_ok(put(the('A'), "Gold", "n", INT(65535)));
    assert_ok(scn_component_set(txn, LAYOUT("Gold", int16_t, NULL, {"n", SCN_I16}), IDS(the('B')),
                                &(int16_t){-1}));
    assert_string_equal(field_of(the('A'), "Gold", "n"), "65535");
    assert_string_equal(field_of(the('B'), "Gold", "n"), "-1");
}

TEST(an_integer_widens_to_a_float) {
    scn_id id = make(SCN_SCENE, NULL);
    define("Health", "hp", SCN_I32, 0);
    assert_ok(put(id, "Health", "hp", INT(16777217)));
    assert_ok(scn_component_define(txn, LAYOUT("Health", double, NULL, {"hp", SCN_F64})));
    assert_string_equal(field_of(id, "Health", "hp"), "16777217.0");
}

TEST(types_that_cannot_convert_are_refused_with_both_named) {
    scn_id id = make(SCN_SCENE, NULL);
    define("Health", "hp", SCN_STRING, 0);
    assert_ok(put(id, "Health", "hp", TEXT("full")));
    const scn_layout *layout = LAYOUT("Health", int32_t, NULL, {"hp", SCN_I32});
    int32_t hp = 0;
    assert_refused(scn_component_get(txn, layout, &id, 1, &hp, NULL), SCN_WRONG_TYPE, "string");
    assert_refused(scn_component_set(txn, layout, &id, 1, &hp), SCN_WRONG_TYPE, "i32");
    assert_string_equal(field_of(id, "Health", "hp"), "\"full\"");
}

TEST(the_file_remembers_a_components_former_name) {
    scn_id id = make(SCN_SCENE, NULL);
    const scn_layout *old = LAYOUT("Hp", int32_t, NULL, {"n", SCN_I32});
    assert_ok(scn_component_set(txn, old, &id, 1, &(int32_t){7}));
    scn_component_info renamed = {"Health", .former_names = (const char *[]){"Hp", NULL}};
    assert_ok(scn_schema_define(txn, &renamed));
    reopen();
    assert_string_equal(field_of(id, "Health", "n"), "7");
    assert_ok(scn_component_set(txn, old, &id, 1, &(int32_t){8}));
    assert_ok(scn_schema_get(txn, "Hp", &renamed));
    assert_string_equal(renamed.name, "Health");
    assert_string_equal(field_of(id, "Health", "n"), "8");
}

TEST(fields_are_renamed_and_dropped_by_name) {
    scn_id id = make(SCN_SCENE, NULL);
    define("Health", "hp", SCN_I32, 0);
    define("Health", "note", SCN_STRING, 0);
    assert_ok(put(id, "Health", "hp", INT(7)));
    assert_ok(put(id, "Health", "note", TEXT("old")));
    assert_status(scn_schema_rename_field(txn, "Health", "hp", "note"), SCN_EXISTS);
    assert_ok(scn_schema_rename_field(txn, "Health", "hp", "life"));
    assert_ok(scn_schema_drop_field(txn, "Health", "note"));
    define("Health", "note", SCN_STRING, 0);
    assert_string_equal(field_of(id, "Health", "life"), "7");
    assert_string_equal(field_of(id, "Health", "hp"), "7");
    assert_string_equal(field_of(id, "Health", "note"), "\"\"");
}

TEST(the_built_in_types_cannot_change) {
    scn_component_info extended = {"Transform", &(scn_field_info){"skew", SCN_F32}, 1};
    assert_refused(scn_schema_define(txn, &extended), SCN_INVALID, "Transform");
    assert_status(scn_schema_drop_field(txn, "Transform", "scale"), SCN_INVALID);
    assert_status(scn_schema_rename_field(txn, "PostTransform", "matrix", "m"), SCN_INVALID);
    assert_ok(scn_component_define(txn, scn_layout_transform()));
}

/* ---- Migrations ---- */

/* Appends its digit to the number in Log.n of entity 1; 0 fails instead. */
static scn_status append_digit(void *context, scn_txn *migrating) {
    int digit = *(const char *)context - '0';
    scn_value n;
    assert_ok(scn_field_get(migrating, 1, "Log", "n", &n));
    n.integer = n.integer * 10 + digit;
    assert_ok(scn_field_set(migrating, 1, "Log", &(scn_named_value){"n", n}, 1));
    return digit ? SCN_OK : SCN_CANCELLED;
}

static scn_status open_with(char *digits, bool read_only) {
    scn_migration steps[4];
    for (size_t i = 0; digits[i]; i++) steps[i] = (scn_migration){append_digit, &digits[i]};
    scn_db_options options = {sizeof options, read_only, .migrations = steps,
                              .migration_count = strlen(digits)};
    if (txn) commit();
    scn_db_close(db);
    db = NULL;
    return scn_db_open(db_path, &options, &db, NULL);
}

static void assert_migrated(const char *digits, uint64_t version, uint64_t revision) {
    uint64_t actual;
    assert_ok(scn_txn_begin_read(db, &txn, NULL));
    assert_string_equal(field_of(1, "Log", "n"), digits);
    assert_ok(scn_user_version_get(txn, &actual));
    assert_int_equal(actual, version);
    assert_int_equal(scn_txn_revision(txn), revision);
}

static void write_version_1(void) {
    define("Log", "n", SCN_I32, 0);
    assert_ok(put(make(SCN_SCENE, NULL), "Log", "n", INT(0)));
    assert_ok(scn_user_version_set(txn, 1));
}

TEST(migrations_that_the_file_has_not_had_run_in_one_commit) {
    scene_require_file();
    write_version_1();
    assert_ok(open_with("123", true));
    assert_migrated("0", 1, 1);
    assert_ok(open_with("123", false));
    assert_migrated("23", 3, 2);
    assert_ok(open_with("123", false));
    assert_migrated("23", 3, 2);
    assert_ok(open_with("1", false));
    assert_migrated("23", 3, 2);
}

TEST(a_failed_migration_undoes_them_all) {
    scene_require_file();
    write_version_1();
    assert_status(open_with("120", false), SCN_CANCELLED);
    assert_ok(open_with("", false));
    assert_migrated("0", 1, 1);
}

TEST(a_new_file_needs_no_migration) {
    commit();
    scn_db_close(db);
    scn_migration steps[2] = {{append_digit, "0"}, {append_digit, "0"}};
    scn_db_options options = {sizeof options, .migrations = steps, .migration_count = 2};
    assert_ok(scn_db_create(fresh_path(".scndb"), &options, &db, NULL));
    begin();
    uint64_t version;
    assert_ok(scn_user_version_get(txn, &version));
    assert_int_equal(version, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(reading_adapts_in_memory_and_writes_nothing),
        STAGED(a_narrower_struct_works_until_a_value_does_not_fit),
        STAGED(a_change_of_sign_loses_no_value),
        STAGED(an_integer_widens_to_a_float),
        STAGED(types_that_cannot_convert_are_refused_with_both_named),
        STAGED(the_file_remembers_a_components_former_name),
        STAGED(fields_are_renamed_and_dropped_by_name),
        STAGED(the_built_in_types_cannot_change),
        STAGED(migrations_that_the_file_has_not_had_run_in_one_commit),
        STAGED(a_failed_migration_undoes_them_all),
        STAGED(a_new_file_needs_no_migration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
