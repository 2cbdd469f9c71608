/* A game's whole world beside cereal: save_nested, load_nested, cpp_save, cpp_load and small_save.
 */
#include "characters.h"
#include "workloads.h"

#include "scenedb.h"

enum { ITEMS = 10, QUESTS = 3, KINDS_OF_ITEM = 192, KINDS_OF_QUEST = 48 };

/* Each character owns one block, which holds its lists and their text. */
typedef struct party {
    character *characters;
    size_t count;
} party;

typedef struct playing {
    party live, loaded;
    uint64_t seed;
    scn_layout *layout;
    scn_db *db;
    scn_committer *committer;
    scn_batch *batch;
    scn_ticket *ticket;
    scn_key *keys;
    scn_id *ids;
    double submitted_ms, background_ms[64];
    size_t saves;
    cpp_world *cpp, *cpp_loaded;
    binding_saver *binding;
    file_path slot, cereal_slot;
} playing;

static scn_layout *character_layout(void) {
    static const scn_member item_members[] = {SCN_MEMBER(item, id, "string"),
                                              SCN_MEMBER(item, count, "i32")};
    static const scn_member quest_members[] = {SCN_MEMBER(quest, stage, "Stage"),
                                               SCN_MEMBER(quest, progress, "i32")};
    static const scn_member members[] = {SCN_MEMBER(character, target, "entity"),
                                         SCN_MEMBER(character, position, "vec3"),
                                         SCN_MEMBER(character, health, "f32"),
                                         SCN_MEMBER(character, name, "string"),
                                         SCN_MEMBER(character, items, "Item[]"),
                                         SCN_MEMBER(character, quests, "map<string, Quest>")};
    static const scn_enumerator stages[] = {{"idle", 0}, {"active", 1}, {"done", 2}};
    scn_struct_desc structs[] = {{"Item", sizeof(item), item_members, 2},
                                 {"Quest", sizeof(quest), quest_members, 2}};
    scn_types types = {structs, 2, &(scn_enum_desc){"Stage", 0, stages, 3}, 1};
    scn_layout_desc desc = {sizeof desc,
                            "Character",
                            sizeof(character),
                            .members = members,
                            .member_count = COUNT_OF(members),
                            .types = &types};
    scn_layout *layout;
    MUST_DO(scn_layout_create(&desc, &layout, &failure));
    return layout;
}

/* ---- The game's own data ---- */

static char *keep_text(scn_slice *text, char *place) {
    text->data = memcpy(place, text->data, text->count);
    return place + text->count;
}

static character owning_copy(character c) {
    const item *old_items = c.items.data;
    const named_quest *old_quests = c.quests.data;
    size_t size = c.name.count;
    for (size_t i = 0; i < c.items.count; i++) size += sizeof(item) + old_items[i].id.count;
    for (size_t i = 0; i < c.quests.count; i++)
        size += sizeof(named_quest) + old_quests[i].name.count;
    item *items = malloc(size);
    if (!items) die("out of memory");
    named_quest *quests = (named_quest *)(items + c.items.count);
    c.items.data = memcpy(items, old_items, c.items.count * sizeof *items);
    c.quests.data = memcpy(quests, old_quests, c.quests.count * sizeof *quests);
    char *text = keep_text(&c.name, (char *)(quests + c.quests.count));
    for (size_t i = 0; i < c.items.count; i++) text = keep_text(&items[i].id, text);
    for (size_t i = 0; i < c.quests.count; i++) text = keep_text(&quests[i].name, text);
    return c;
}

static void party_free(party *all) {
    for (size_t i = 0; i < all->count; i++) free((void *)all->characters[i].items.data);
    free(all->characters);
    *all = (party){0};
}

static scn_slice join(char out[32], const char *first, const char *second) {
    return (scn_slice){out, (size_t)snprintf(out, 32, "%s%s", first, second)};
}

static float random_float(uint64_t *seed, float most) {
    return (float)random_below(seed, 1 << 24) / (1 << 24) * most;
}

static character random_character(uint64_t *seed, int64_t serial, size_t count) {
    static const char *const syllables[] = {"al", "bran", "cor", "dun", "el",  "fen", "gar", "hal",
                                            "is", "jor",  "kel", "lin", "mor", "nor", "os",  "wyn"};
    static const char *const materials[] = {"iron_",  "oak_",    "steel_", "bone_",
                                            "elven_", "rusty_",  "gold_",  "fire_",
                                            "frost_", "cursed_", "fine_",  "old_"};
    static const char *const things[] = {"sword", "axe",   "bow",  "arrow",  "shield", "helm",
                                         "boots", "ring",  "key",  "potion", "scroll", "dagger",
                                         "staff", "cloak", "lamp", "coin"};
    static const char *const deeds[QUESTS] = {"deliver_", "find_", "repair_"};
    char texts[1 + ITEMS + QUESTS][32], (*text)[32] = texts;
    item items[ITEMS];
    named_quest quests[QUESTS];
    for (size_t i = 0; i < ITEMS; i++) {
        size_t kind = random_below(seed, KINDS_OF_ITEM);
        items[i].id = join(*text++, materials[kind / 16], things[kind % 16]);
        items[i].count = random_below(seed, 2) ? 1 : 1 + (int32_t)random_below(seed, 99);
    }
    for (size_t i = 0; i < QUESTS; i++) {
        quests[i].name =
            join(*text++, deeds[i], things[random_below(seed, KINDS_OF_QUEST / QUESTS)]);
        quests[i].state.stage = (int32_t)random_below(seed, 3);
        quests[i].state.progress = (int32_t)random_below(seed, 20);
    }
    character c = {serial, 1 + (int64_t)random_below(seed, count), .items = {items, ITEMS},
                   .quests = {quests, QUESTS}};
    size_t name = random_below(seed, 256);
    c.name = join(*text, syllables[name / 16], syllables[name % 16]);
    c.health = random_float(seed, 100);
    for (size_t i = 0; i < 3; i++) c.position[i] = random_float(seed, 4000);
    return owning_copy(c);
}

/* Everyone moves, and one in ten uses up an item. */
static void play_on(void *context) {
    playing *work = context;
    for (size_t i = 0; i < work->live.count; i++) {
        character *c = &work->live.characters[i];
        c->position[0] += random_float(&work->seed, 1);
        if (!random_below(&work->seed, 10)) ((item *)c->items.data)->count--;
    }
    cpp_world_assign(work->cpp, work->live.characters, work->live.count);
}

static uint64_t digest_character(const character *c, size_t index) {
    uint64_t sum = digest(index, &c->serial, sizeof c->serial);
    sum = digest(sum + (uint64_t)c->target_serial, c->position, sizeof c->position);
    sum = digest(digest(sum, &c->health, sizeof c->health), c->name.data, c->name.count);
    const item *items = c->items.data;
    const named_quest *quests = c->quests.data;
    for (size_t i = 0; i < c->items.count; i++)
        sum = digest(sum + (uint64_t)items[i].count, items[i].id.data, items[i].id.count);
    for (size_t i = 0; i < c->quests.count; i++)
        sum = digest(digest(sum, &quests[i].state, sizeof(quest)), quests[i].name.data,
                     quests[i].name.count);
    return sum;
}

/* ---- scenedb ---- */

/* All that the game's thread does, as docs/saves.md advises. */
static uint64_t save_scenedb(void *context) {
    playing *work = context;
    character *characters = work->live.characters;
    size_t count = work->live.count;
    scn_batch *batch = work->batch;
    for (size_t i = 0; i < count; i++) work->keys[i].number = characters[i].target_serial;
    scn_batch_key_ref_many(batch, work->keys, count, work->ids);
    for (size_t i = 0; i < count; i++) {
        characters[i].target = work->ids[i];
        work->keys[i].number = characters[i].serial;
    }
    scn_batch_key_many(batch, work->keys, count, work->ids);
    scn_batch_component_set(batch, work->layout, work->ids, count, characters);
    scn_batch_keep_order(batch, work->ids, count);
    scn_batch_remove_untouched(batch, work->ids, count, 0);
    scn_batch_destroy_untouched(batch, "[Character]", 0);
    scn_submit_options options = {sizeof options, .save_path = work->slot.text};
    MUST_DO(scn_committer_submit(work->committer, batch, &options, &work->ticket, &failure));
    work->submitted_ms = now_ms();
    return 0;
}

static int64_t serial_of(scn_txn *txn, scn_id entity) {
    scn_key key;
    MUST(txn, scn_entity_get_key(txn, entity, &key));
    return key.number;
}

/* From a closed file, with its check, to data that the game owns. */
static uint64_t load_scenedb(void *context) {
    playing *work = context;
    scn_db *db;
    scn_query *selector;
    scn_cursor *cursor;
    uint64_t total;
    MUST_DO(scn_db_open(work->slot.text, &(scn_db_options){sizeof(scn_db_options), true}, &db,
                        &failure));
    MUST_DO(scn_query_prepare_selector("[Character]", &selector, NULL, &failure));
    scn_txn *txn = begin_read(db);
    MUST(txn, scn_schema_count(txn, "Character", &total));
    party *loaded = &work->loaded;
    loaded->characters = allocate(total, sizeof(character));
    scn_cursor_options options = {sizeof options, &(scn_fetch){work->layout}, 1,
                                  .tree_order = true};
    MUST(txn, scn_cursor_open(txn, selector, &options, &cursor));
    scn_status status;
    for (scn_matches matches; (status = scn_cursor_next(cursor, &matches)) == SCN_OK;) {
        for (size_t i = 0; i < matches.count; i++) {
            character c = owning_copy(((const character *)matches.components[0])[i]);
            c.serial = serial_of(txn, matches.ids[i]);
            c.target_serial = serial_of(txn, c.target);
            loaded->characters[loaded->count++] = c;
        }
    }
    if (status != SCN_DONE) MUST(txn, status);
    scn_cursor_close(cursor);
    scn_query_destroy(selector);
    scn_txn_abort(txn);
    scn_db_close(db);
    return 0;
}

static uint64_t digest_loaded(void *context) {
    party *loaded = &((playing *)context)->loaded;
    uint64_t sum = 0;
    for (size_t i = 0; i < loaded->count; i++) sum += digest_character(&loaded->characters[i], i);
    party_free(loaded);
    return sum;
}

static uint64_t finish_scenedb(void *context) {
    playing *work = context;
    MUST_DO(scn_ticket_wait(work->ticket, SCN_WAIT_FOREVER, NULL, &failure));
    if (work->saves < COUNT_OF(work->background_ms))
        work->background_ms[work->saves++] = now_ms() - work->submitted_ms;
    scn_ticket_close(work->ticket);
    load_scenedb(work);
    return digest_loaded(work);
}

/* ---- cereal ---- */

static uint64_t save_cereal(void *context) { return cereal_save(((playing *)context)->cpp); }

static uint64_t load_cereal(void *context) {
    playing *work = context;
    cereal_load(work->cpp_loaded, work->cereal_slot.text);
    return 0;
}

static uint64_t digest_cpp(void *context) {
    playing *work = context;
    uint64_t sum = cpp_world_digest(work->cpp_loaded, digest_character);
    cpp_world_assign(work->cpp_loaded, NULL, 0);
    return sum;
}

static uint64_t finish_cereal(void *context) {
    playing *work = context;
    cereal_write_saved(work->cpp, work->cereal_slot.text);
    load_cereal(work);
    return digest_cpp(work);
}

/* ---- scenedb.hpp ---- */

static uint64_t save_binding(void *context) {
    playing *work = context;
    binding_save(work->binding, work->cpp, work->slot.text);
    return 0;
}

static uint64_t load_binding(void *context) {
    playing *work = context;
    binding_load(work->cpp_loaded, work->slot.text);
    return 0;
}

static uint64_t finish_binding(void *context) {
    binding_wait(((playing *)context)->binding);
    load_binding(context);
    return digest_cpp(context);
}

/* ---- Workloads ---- */

/* Both sides have saved once. */
static playing start_playing(size_t count) {
    playing work = {.live = {allocate(count, sizeof(character)), count},
                    .seed = mix(count),
                    .layout = character_layout(),
                    .keys = allocate(count, sizeof(scn_key)),
                    .ids = allocate(count, sizeof(scn_id)),
                    .cpp = cpp_world_create(),
                    .cpp_loaded = cpp_world_create(),
                    .slot = scratch_path("characters.slot"),
                    .cereal_slot = scratch_path("characters.cereal")};
    for (size_t i = 0; i < count; i++)
        work.live.characters[i] = random_character(&work.seed, (int64_t)i + 1, count);
    MUST_DO(scn_db_create(scratch_path("characters.scndb").text, NULL, &work.db, &failure));
    MUST_DO(scn_committer_open(work.db, NULL, &work.committer, &failure));
    MUST_DO(scn_batch_create(NULL, &work.batch, &failure));
    play_on(&work);
    save_scenedb(&work);
    save_cereal(&work);
    require_agreement("the first save", finish_scenedb(&work), finish_cereal(&work));
    return work;
}

/* The slot is then the binding's. */
static playing start_playing_in_cpp(size_t count) {
    playing work = start_playing(count);
    work.binding = binding_create(scratch_path("characters.cpp.scndb").text);
    save_binding(&work);
    binding_wait(work.binding);
    return work;
}

static void stop_playing(playing *work) {
    binding_destroy(work->binding);
    scn_batch_destroy(work->batch);
    scn_committer_close(work->committer);
    scn_db_close(work->db);
    scn_layout_destroy(work->layout);
    cpp_world_destroy(work->cpp);
    cpp_world_destroy(work->cpp_loaded);
    party_free(&work->live);
    free(work->keys);
    free(work->ids);
    remove_database(scratch_path("characters.").text);
}

void bench_save_nested(bench_scene *scene) {
    (void)scene;
    playing work = start_playing(amount(20000));
    race(&(bench_race){{"save_nested", "cereal", {.within = 1}},
                       &work,
                       {save_scenedb, .after = finish_scenedb},
                       {save_cereal, .after = finish_cereal},
                       play_on,
                       .rounds = 11});
    report_figure("save_nested_background", "ms", median(work.background_ms, work.saves), NULL, 0,
                  (bench_target){0});
    stop_playing(&work);
}

void bench_load_nested(bench_scene *scene) {
    (void)scene;
    playing work = start_playing(amount(20000));
    race(&(bench_race){{"load_nested", "cereal", {.within = 2}},
                       &work,
                       {load_scenedb, .after = digest_loaded},
                       {load_cereal, .after = digest_cpp},
                       .rounds = 11});
    stop_playing(&work);
}

void bench_cpp_save(bench_scene *scene) {
    (void)scene;
    playing work = start_playing_in_cpp(amount(20000));
    race(&(bench_race){{"cpp_save", "cereal", {.within = 1}},
                       &work,
                       {save_binding, .after = finish_binding},
                       {save_cereal, .after = finish_cereal},
                       play_on,
                       .rounds = 11});
    stop_playing(&work);
}

void bench_cpp_load(bench_scene *scene) {
    (void)scene;
    playing work = start_playing_in_cpp(amount(20000));
    race(&(bench_race){{"cpp_load", "cereal", {.within = 2}},
                       &work,
                       {load_binding, .after = digest_cpp},
                       {load_cereal, .after = digest_cpp},
                       .rounds = 11});
    stop_playing(&work);
}

void bench_small_save(bench_scene *scene) {
    (void)scene;
    playing work = start_playing(amount(2000));
    scn_target packed = {sizeof packed, work.slot.text, .packed = true};
    scn_status status = scn_db_save_to(work.db, &packed, NULL, NULL, &failure);
    if (status != SCN_UNSUPPORTED) {
        MUST_DO(status);
        load_scenedb(&work);
        require_agreement("small_save", digest_loaded(&work), finish_cereal(&work));
        report_figure("small_save", "kB", file_megabytes(work.slot.text) * 1e3, "cereal",
                      file_megabytes(work.cereal_slot.text) * 1e3, (bench_target){.within = 0.5});
    }
    stop_playing(&work);
}
