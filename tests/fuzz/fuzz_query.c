/* Any text is split, completed, prepared, and run on a small scene, which must stay valid. */
#include "tests/fuzz/fuzz.h"

#include "db/scene/validate.h"
#include "scenedb/query.h"

static const char SCENE[] =
    "component Health { hp: i32 = 100, max: u64, armor: f32 }\n"
    "component Target { entity: entity, label: string, route: vec3[], data: bytes, on: bool[2] }\n"
    "create /Level/Goblin #enemy.melee Health { hp: 30 } Transform { position: [1, 0, 2] }\n"
    "create /Level/Goblin #dead Health { hp: -1, armor: nan }\n"
    "create /Level/\"Door (1)\"/Lamp Target { entity: @2, label: 'a=1', route: [[1, 2, 3]] }\n"
    "enum Stage { idle, done }; struct Item { id: char[8], count: i32 = 1, to: entity, of: Item[] "
    "}\n"
    "struct Base { hp: i16, stage: Stage, at: vec2[2] }\n"
    "component Bag { items: Item[], by: map<Stage, Item?>, base: Base, grid: u8[][], x: any }\n"
    "add //Goblin Bag { items: [{ id: 'a', to: @3, of: [{}] }, {}], by: { done: {}, idle: null },\n"
    "  grid: [[1, 2], []], x: { a: [1, 'x', { 2: @2 }] } }\n"
    "create /Camp/\"\"; link /Level/* to /Level; prefab /Level as ~/Goblin";

static void require(bool condition) {
    if (!condition) abort();
}

static scn_db *scene(void) {
    static scn_db *db;
    if (db) return db;
    scn_txn *txn;
    require(scn_db_create(fresh_path("scndb"), NULL, &db, NULL) == SCN_OK);
    require(scn_txn_begin_write(db, NULL, &txn, NULL) == SCN_OK);
    require(scn_txn_execute(txn, SCENE, NULL) == SCN_OK);
    require(scn_txn_commit(txn, NULL, NULL) == SCN_OK);
    return db;
}

static bool is_still_short(void *context, uint64_t done, uint64_t total) {
    (void)context;
    (void)total;
    return done < 5000;
}

static void check_error(const scn_error *error, size_t size) {
    require(error->status != SCN_DAMAGED && error->status != SCN_MISUSE && *error->message);
    require(error->offset < 0 || (size_t)error->offset + (size_t)error->length <= size);
}

static void bind_all(scn_query *query) {
    static const scn_value values[] = {{SCN_KIND_INT, 2},
                                       {SCN_KIND_STRING, .data = "Goblin", .size = 6},
                                       {SCN_KIND_LIST, .data = values, .size = 1},
                                       {SCN_KIND_MAP, .data = values + 1, .size = 1},
                                       {SCN_KIND_NULL}};
    const char *names[8];
    size_t count = scn_query_parameters(query, names, COUNT_OF(names));
    for (size_t at = 0; at < count && at < COUNT_OF(names); at++) {
        const scn_value *value = &values[(unsigned char)names[at][0] % COUNT_OF(values)];
        require(scn_query_bind(query, names[at], value, NULL) == SCN_OK);
    }
}

static void run_statements(scn_txn *txn, const char *text) {
    bool wrote = false;
    for (size_t consumed = 0; *text; text += consumed) {
        scn_query *query;
        scn_error error;
        scn_status status = scn_query_prepare(text, &query, &consumed, &error);
        if (status == SCN_DONE) break;
        require(consumed > 0);
        if (status != SCN_OK) {
            check_error(&error, strlen(text));
            continue;
        }
        bind_all(query);
        status = scn_query_run(txn, query, 2, NULL);
        if (status != SCN_OK) check_error(scn_txn_error(txn), strlen(text));
        wrote |= status == SCN_OK && scn_query_writes(query);
        scn_query_destroy(query);
    }
    scn_txn_set_progress(txn, NULL);
    if (wrote) require(sdb_validate(txn) == SCN_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    if (!text) return 0;
    if (size) memcpy(text, data, size);
    scn_txn *txn;
    require(scn_txn_begin_write(scene(), NULL, &txn, NULL) == SCN_OK);
    scn_txn_set_progress(txn, &(scn_progress){is_still_short});

    scn_completions *completions;
    scn_statement_is_finished(text);
    require(scn_complete(txn, text, NULL, &completions, NULL) == SCN_OK);
    require(completions->start <= size);
    scn_completions_destroy(completions);

    scn_query *selector;
    size_t consumed;
    if (scn_query_prepare_selector(text, &selector, &consumed, NULL) == SCN_OK)
        require(consumed <= size);
    scn_query_destroy(selector);

    run_statements(txn, text);
    scn_txn_abort(txn);
    free(text);
    return 0;
}
