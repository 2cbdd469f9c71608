/* Each query of docs/formats.md finds the one entity that is meant for it. */
#include "fixture.h"

#include "scenedb/query.h"

static void import_samples(fixture *fx) {
    import_file(
        fx, quoted_file(
                "a.gltf",
                "{'asset':{},'scenes':[{'nodes':[0,1]}],'nodes':[{'extras':{'Collider':'Box'}},"
                "{'extras':{'Collider':'Mesh'},'extensions':{'KHR_lights_punctual':{'light':0}}}],"
                "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot'}]}}}"));
    import_file(fx, quoted_file("a.tscn", "[gd_scene]\n[ext_resource path='res://Coin.gd' "
                                          "id=1]\n[node name='Coin' type='Node3D']\n"
                                          "script = ExtResource(1)\n[node name='Glow' "
                                          "type='Node3D' parent='.']\nvisible = false\n"));
    import_file(
        fx,
        text_file(
            "a.unity",
            "--- !u!1 &1\nGameObject:\n  m_Layer: 5\n  m_Component:\n  - component: {fileID: 2}\n"
            "--- !u!54 &2\nRigidbody:\n  m_GameObject: {fileID: 1}\n"));
}

FIXTURE_TEST(the_documented_queries_find_what_they_say) {
    char *page = read_file(SOURCE_DIR "/docs/formats.md", NULL), *rest = page;
    size_t queries = 0;
    import_samples(fx);
    for (char *line; (line = strsep(&rest, "\n"));) {
        scn_rows *rows = NULL;
        const scn_value *values = NULL;
        if (strncmp(line, "find [", strlen("find [")) != 0) continue;
        OK(scn_txn_execute(fx->txn, line, &rows));
        OK(scn_rows_next(rows, &values, NULL));
        assert_status(scn_rows_next(rows, &values, NULL), SCN_DONE);
        scn_rows_close(rows);
        queries++;
    }
    assert_int_equal(queries, 5);
    free(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_documented_queries_find_what_they_say)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
