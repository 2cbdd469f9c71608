#include "game.h"

#include <stdio.h>

character *game_spawn(game *g, const char *name) {
    if (g->count == MAX_CHARACTERS) return NULL;
    character *c = &g->characters[g->count++];
    *c = (character){.serial = ++g->last_serial, .health = 1};
    snprintf(c->name, sizeof c->name, "%s", name);
    return c;
}

character *game_find(game *g, int64_t serial) {
    for (size_t i = 0; i < g->count; i++)
        if (g->characters[i].serial == serial) return &g->characters[i];
    return NULL;
}

static character *start_adventure(game *g) {
    character *hero = game_spawn(g, "Hero");
    hero->items[hero->item_count++] = (item){"torch", 1};
    hero->items[hero->item_count++] = (item){"gold", 0};
    hero->quests[hero->quest_count++] = (named_quest){"goblins", {STAGE_ACTIVE}};
    return hero;
}

static void strike(character *hero, character *goblin) {
    goblin->health -= 1.0F / 64;
    goblin->sword_wear += 1;
    goblin->burning = 0.5F;
    goblin->angry = true;
    if (goblin->health > 0) return;
    quest *hunt = &hero->quests[0].quest;
    hero->items[1].count += 5;
    if (++hunt->kills == 6) hunt->stage = STAGE_DONE;
}

void game_step(game *g) {
    character *hero = g->count ? &g->characters[0] : start_adventure(g);
    character *goblin = g->frame++ % 40 == 0 ? game_spawn(g, "Goblin") : NULL;
    if (goblin) {
        goblin->is_goblin = true;
        goblin->target = hero->serial;
    }
    if (!game_find(g, hero->target) && g->count > 1) hero->target = g->characters[1].serial;
    character *foe = game_find(g, hero->target);
    if (foe) strike(hero, foe);

    size_t living = 0;
    for (size_t i = 0; i < g->count; i++) {
        character c = g->characters[i];
        if (c.burning > 0) c.burning -= 1.0F / FRAMES_PER_SECOND;
        if (c.health > 0) g->characters[living++] = c;
    }
    g->count = living;
}
