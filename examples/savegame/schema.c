#include "schema.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static const scn_enumerator stages[] = {
    {"idle", STAGE_IDLE}, {"active", STAGE_ACTIVE}, {"done", STAGE_DONE}};

static const scn_member item_members[] = {
    SCN_MEMBER(item, id, "char[16]"),
    {"count", "i32", offsetof(item, count), .former_names = (const char *const[]){"qty", NULL}},
};

static const scn_member quest_members[] = {
    SCN_MEMBER(quest, stage, "Stage"),
    SCN_MEMBER(quest, kills, "i32"),
};

static const scn_struct_desc structs[] = {
    {"Item", sizeof(item), item_members, COUNT_OF(item_members)},
    {"Quest", sizeof(quest), quest_members, COUNT_OF(quest_members)},
};

static const scn_enum_desc enums[] = {{"Stage", sizeof(stage), stages, COUNT_OF(stages)}};
static const scn_types types = {structs, COUNT_OF(structs), enums, COUNT_OF(enums)};

static const scn_member character_members[] = {
    SCN_MEMBER(saved_character, name, "char[16]"),
    SCN_MEMBER(saved_character, health, "f32"),
    SCN_MEMBER(saved_character, target, "entity"),
    SCN_MEMBER(saved_character, items, "Item[]"),
    SCN_MEMBER(saved_character, quests, "map<char[16], Quest>"),
};

const scn_layout_desc component_descs[COMPONENT_COUNT] = {
    [CHARACTER] = {sizeof(scn_layout_desc), "Character", sizeof(saved_character),
                   .members = character_members, .member_count = COUNT_OF(character_members),
                   .types = &types},
    [BURNING] = {sizeof(scn_layout_desc), "Burning", sizeof(float),
                 .members = &(scn_member){"seconds", "f32"}, .member_count = 1},
    [WEAPON] = {sizeof(scn_layout_desc), "Weapon", sizeof(float),
                .members = &(scn_member){"wear", "f32"}, .member_count = 1},
};

/* The first release counted hit points out of 100. */
static scn_status hit_points_to_health(void *context, scn_txn *txn) {
    (void)context;
    return scn_txn_execute(txn,
                           "alter Character add health: f32 = 1;"
                           "set [Character] Character.health = Character.hp / 100.0;"
                           "alter Character drop hp",
                           NULL);
}

const scn_migration migrations[MIGRATION_COUNT] = {{hit_points_to_health, NULL}};

scn_status add_prefabs(scn_txn *txn) {
    scn_id goblin;
    scn_status status = scn_entity_find(txn, "~/Goblin", &goblin);
    if (status != SCN_NOT_FOUND) return status;
    return scn_txn_execute(txn,
                           "component Mesh { file: string };"
                           "create ~/Goblin #goblin Mesh { file: \"goblin.glb\" };"
                           "create ~/Goblin/Sword Mesh { file: \"sword.glb\" }",
                           NULL);
}
