#include "db/scene/validate.h"
#include "tests/support/scene.h"

/* Last, or the parameters of the others would shadow the stage's names. */
#include "tests/model/stage.h"

const char *db_path;
scn_db *db;
scn_txn *txn;

static scn_id planted[128];
static scn_layout *layouts[64];
static size_t layout_count;
static sdb_buffer text;
static sdb_arena memory;

int set_stage(void **state) {
    (void)state;
    db = scene_create();
    db_path = sdb_arena_copy_text(&memory, scn_db_path(db));
    begin();
    return 0;
}

int strike_stage(void **state) {
    (void)state;
    if (!txn && db) txn = scene_read(db);
    scn_status status = txn ? sdb_validate(txn) : SCN_OK;
    if (status != SCN_OK) print_error("%s\n", scn_txn_error(txn)->message);
    scn_txn_abort(txn);
    scn_db_close(db);
    txn = NULL;
    db = NULL;
    remove(db_path);
    while (layout_count) scn_layout_destroy(layouts[--layout_count]);
    sdb_buffer_free(&text);
    sdb_arena_free(&memory);
    return status == SCN_OK ? 0 : -1;
}

void begin(void) { txn = scene_write(db); }

uint64_t commit(void) {
    scn_txn *ending = txn;
    uint64_t revision;
    txn = NULL;
    assert_ok(scn_txn_commit(ending, &revision, NULL));
    return revision;
}

void reopen(void) {
    if (txn) commit();
    db = db ? scene_reopen(db) : scene_open(db_path);
    begin();
}

/* ---- Entities ---- */

scn_id make(scn_id parent, const char *name) { return scene_entity(txn, parent, name); }

scn_id make_many(scn_id parent, size_t count, bool chain) {
    scn_id *parents = sdb_arena_alloc(&memory, count, sizeof *parents), first;
    for (size_t i = 0; i < count; i++) parents[i] = chain && i ? SCN_NEW(i - 1) : parent;
    assert_ok(scn_entity_create_many(txn, parents, NULL, count, &first));
    return first;
}

void plant(scn_id parent, const char *trees) {
    scn_id path[16] = {parent};
    for (size_t depth = 0; *trees; trees++) {
        if (*trees == '(')
            depth++;
        else if (*trees == ')')
            depth--;
        else if (*trees != ' ')
            planted[(size_t)*trees] = path[depth + 1] = make(path[depth], (char[]){*trees, '\0'});
    }
}

scn_id the(char letter) { return planted[(size_t)letter]; }

scn_id find(const char *path) {
    scn_id id;
    assert_ok(scn_entity_find(txn, path, &id));
    return id;
}

scn_id child(scn_id parent, size_t index) {
    scn_id id = SCN_NO_ID;
    size_t count;
    assert_ok(scn_entity_children(txn, parent, index, &id, 1, &count));
    return count ? id : SCN_NO_ID;
}

bool is_alive(scn_id id) {
    bool alive;
    assert_ok(scn_entity_is_alive(txn, id, &alive));
    return alive;
}

uint64_t entity_count(void) {
    scn_stats stats = {sizeof stats};
    assert_ok(scn_txn_stats(txn, &stats));
    return stats.entities;
}

void attach_at(scn_id parent, scn_id id, size_t position) {
    scn_attach_options options = {sizeof options, .at_position = true, .position = position};
    assert_ok(scn_entity_attach(txn, parent, &id, 1, &options));
}

/* ---- Texts ---- */

static void append_name(scn_id id, size_t index) {
    const char *name;
    assert_ok(scn_entity_get_name(txn, id, &name));
    sdb_buffer_printf(&text, "%s%s", index ? " " : "", name);
}

static void append_outline(scn_id parent) {
    scn_id id;
    for (size_t i = 0; (id = child(parent, i)) != SCN_NO_ID; i++) {
        append_name(id, i);
        if (!child(id, 0)) continue;
        sdb_buffer_append_byte(&text, '(');
        append_outline(id);
        sdb_buffer_append_byte(&text, ')');
    }
}

const char *outline(scn_id parent) {
    text.size = 0;
    append_outline(parent);
    return sdb_buffer_text(&text);
}

const char *names_of(const scn_id *ids, size_t count) {
    text.size = 0;
    for (size_t i = 0; i < count; i++) append_name(ids[i], i);
    return sdb_buffer_text(&text);
}

const char *group_of(scn_id owner) {
    scn_id members[32];
    size_t count;
    assert_ok(scn_group_members(txn, owner, members, COUNT_OF(members), &count));
    assert_in_range(count, 0, COUNT_OF(members));
    return names_of(members, count);
}

const char *tags_of(scn_id id) {
    scn_tag_instance tags[32];
    size_t count;
    assert_ok(scn_tag_list(txn, id, tags, COUNT_OF(tags), &count));
    assert_in_range(count, 0, COUNT_OF(tags));
    text.size = 0;
    for (size_t i = 0; i < count; i++)
        sdb_buffer_printf(&text, "%s%s%s", i ? " " : "", tags[i].tag, tags[i].key ? "*" : "");
    return sdb_buffer_text(&text);
}

const char *literal(scn_value value) {
    size_t room = scn_value_format(&value, NULL, 0) + 1;
    text.size = 0;
    scn_value_format(&value, sdb_buffer_extend(&text, room), room);
    return text.data;
}

char *repeated(char letter, size_t count) {
    return memset(sdb_arena_alloc(&memory, count + 1, 1), letter, count);
}

/* ---- Components ---- */

const char *field_of(scn_id id, const char *component, const char *field) {
    scn_value value;
    assert_ok(scn_field_get(txn, id, component, field, &value));
    return literal(value);
}

scn_status put(scn_id id, const char *component, const char *field, scn_value value) {
    return scn_field_set(txn, id, component, &(scn_named_value){field, value}, 1);
}

void define(const char *component, const char *field, scn_type type, uint32_t count) {
    scn_field_info info = {field, type, count};
    assert_ok(scn_schema_define(txn, &(scn_component_info){component, &info, 1}));
}

const scn_layout *layout_of(scn_layout_desc desc) {
    desc.struct_size = sizeof desc;
    assert_true(layout_count < COUNT_OF(layouts));
    assert_ok(scn_layout_create(&desc, &layouts[layout_count], NULL));
    return layouts[layout_count++];
}
