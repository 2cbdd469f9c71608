/* Form feeds split the input into the files of a project. It is imported, and then updated after
 * its two scenes and its two prefabs have changed places. */
#include "importing.h"

#include "storage/platform/platform.h"

static const char *const names[] = {"a.tscn",   "b.tscn",   "c.tres", "d.gltf",
                                    "e.prefab", "f.prefab", "g.mat"};
static const char *paths[COUNT_OF(names)], *folder;

static void prepare(void) {
    folder = scratch_path("game");
    require(NULL, sdb_folder_make(folder, NULL) == SCN_OK);
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        char name[32], meta[] = {'g', 'u', 'i', 'd', ':', ' ', (char)('1' + at), '\n'};
        (void)snprintf(name, sizeof name, "game/%s.meta", names[at]);
        if (at >= 4) write_file(scratch_path(name), meta, sizeof meta);
        (void)snprintf(name, sizeof name, "game/%s", names[at]);
        paths[at] = scratch_path(name);
    }
}

static bool import_folder(scn_txn *txn, uint64_t flags) {
    unsigned reports = 0;
    scn_import_options options = {sizeof options, .flags = flags};
    scn_txn_set_progress(txn, &(scn_progress){is_small, &reports});
    scn_status status = scn_file_import(txn, folder, &options, NULL);
    scn_txn_set_progress(txn, NULL);
    require(txn, status == SCN_OK || status == SCN_CANCELLED || status == SCN_LIMIT);
    require(txn, sdb_validate(txn) == SCN_OK);
    return status == SCN_OK;
}

static void swap_files(size_t first) {
    size_t sizes[2];
    char *texts[] = {read_file(paths[first], &sizes[0]), read_file(paths[first + 1], &sizes[1])};
    for (size_t at = 0; at < 2; at++) {
        write_file(paths[first + !at], texts[at], sizes[at]);
        free(texts[at]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static scn_db *db;
    if (!db) prepare();
    if (!db) db = scene_create();
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        const uint8_t *feed = size ? memchr(data, '\f', size) : NULL;
        size_t part = feed ? (size_t)(feed - data) : size;
        write_file(paths[at], data, part);
        data += part + (feed != NULL);
        size -= part + (feed != NULL);
    }
    scn_txn *txn = scene_write(db);
    if (import_folder(txn, 0)) {
        check_exports(txn);
        swap_files(0);
        swap_files(4);
        import_folder(txn, SCN_IMPORT_UPDATE);
    }
    scn_txn_abort(txn);
    return 0;
}
