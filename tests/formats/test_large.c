/* Sizes at which quadratic work would not end, or recursion would overflow the stack. */
#include "fixture.h"

#include "db/core/catalog.h"

enum { DEPTH = 100000, WIDTH = 200000 };

static const char *finish(sdb_buffer *text, const char *name) {
    const char *path = quoted_file(name, sdb_buffer_text(text));
    sdb_buffer_free(text);
    return path;
}

static void destroy_all(fixture *fx, const char *root) {
    OK(scn_entity_destroy_tree(fx->txn, entity_at(fx, root)));
    assert_int_equal(sdb_counter_get(fx->txn, SDB_COUNTER_ENTITIES), 0);
}

FIXTURE_TEST(a_deep_chain_imports_dumps_and_compares) {
    sdb_buffer text = {0};
    sdb_buffer_append_text(&text, "{'asset':{},'scenes':[{'nodes':[0]}],'nodes':[");
    for (int at = 1; at < DEPTH; at++)
        sdb_buffer_printf(&text, "{'name':'n','children':[%d]},", at);
    sdb_buffer_append_text(&text, "{}]}");
    assert_int_equal(import_file(fx, finish(&text, "deep.gltf")).entities, DEPTH);
    OK(scn_file_export(fx->txn, scratch_path("deep.jsonl"), NULL, NULL));
    assert_string_equal(diff_text(fx, scratch_path("deep.jsonl"), SCN_DIFF_AUTO), "");
    destroy_all(fx, "/n");
}

FIXTURE_TEST(a_wide_gltf_imports) {
    sdb_buffer text = {0};
    sdb_buffer_append_text(
        &text, "{'asset':{},'scenes':[{'nodes':[0]}],'nodes':[{'name':'Top','children':[1");
    for (int at = 2; at <= WIDTH; at++) sdb_buffer_printf(&text, ",%d", at);
    sdb_buffer_append_text(&text, "]}");
    for (int at = 0; at < WIDTH; at++) sdb_buffer_append_text(&text, ",{}");
    sdb_buffer_append_text(&text, "]}");
    assert_int_equal(import_file(fx, finish(&text, "wide.gltf")).entities, WIDTH + 1);
    destroy_all(fx, "/Top");
}

FIXTURE_TEST(a_long_embedded_buffer_and_deep_nesting_are_skipped) {
    enum { BUFFER_SIZE = 32 << 20 };
    sdb_buffer text = {0};
    sdb_buffer_append_text(&text, "{'asset':{},'buffers':[{'uri':'");
    memset(sdb_buffer_extend(&text, BUFFER_SIZE), 'A', BUFFER_SIZE);
    sdb_buffer_append_text(&text, "'}],'extras':");
    memset(sdb_buffer_extend(&text, DEPTH), '[', DEPTH);
    memset(sdb_buffer_extend(&text, DEPTH), ']', DEPTH);
    sdb_buffer_append_text(&text, ",'scenes':[{'nodes':[0]}],'nodes':[{}]}");
    assert_int_equal(import_file(fx, finish(&text, "embedded.gltf")).entities, 1);
}

FIXTURE_TEST(deep_nesting_in_what_is_kept_is_refused) {
    sdb_buffer text = {0};
    sdb_buffer_append_text(&text, "--- !u!1 &1\nGameObject: ");
    memset(sdb_buffer_extend(&text, DEPTH), '[', DEPTH);
    assert_refused(fx, finish(&text, "nested.unity"), SCN_LIMIT,
                   "line 1: a value is nested more than 256 deep");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deep_chain_imports_dumps_and_compares),
        cmocka_unit_test(a_wide_gltf_imports),
        cmocka_unit_test(a_long_embedded_buffer_and_deep_nesting_are_skipped),
        cmocka_unit_test(deep_nesting_in_what_is_kept_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
