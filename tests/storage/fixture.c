#include "tests/storage/fixture.h"

static void begin(fixture *fx) {
    sdb_view *view;
    assert_ok(sdb_view_begin_write(fx->file, SCN_NO_WAIT, NULL, &view, NULL));
    assert_ok(sdb_store_begin(&fx->store, view, true, NULL));
}

int fixture_set_up(void **state) {
    fixture *fx = *state = calloc(1, sizeof *fx);
    const char *path = fresh_path(".scndb");
    assert_ok(sdb_file_create(path, NULL, 0, NULL));
    assert_ok(sdb_file_open(path, &(sdb_file_options){.relaxed = true}, &fx->file, NULL));
    fx->random = setting("SCENEDB_SEED", 1);
    begin(fx);
    return 0;
}

int fixture_tear_down(void **state) {
    fixture *fx = *state;
    sdb_store_end(&fx->store, NULL);
    sdb_backend_close(fx->file);
    free(fx);
    return 0;
}

void fixture_commit(fixture *fx) {
    scn_error error;
    if (sdb_store_commit(&fx->store, &error) != SCN_OK) fail_msg("%s", error.message);
    sdb_store_end(&fx->store, NULL);
    begin(fx);
}

size_t fixture_count_records(fixture *fx, sdb_table table) {
    fixture_commit(fx);
    size_t count = 0;
    sdb_record record = {sdb_key_make(table, 0, 0)};
    while (sdb_view_seek(fx->store.view, record.key, &record, NULL) == SCN_OK &&
           record.payload.size && sdb_key_table(record.key) == table) {
        record.key.index++;
        count++;
    }
    return count;
}
