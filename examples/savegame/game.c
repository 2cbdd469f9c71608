#include "game.h"

void game_step(game *g) {
    g->frame++;
    size_t living = 0;
    for (size_t i = 0; i < g->monster_count; i++) {
        monster m = g->monsters[i];
        m.position[m.serial / 10 % 2] += 0.125F;
        m.health -= 1.0F / 256;
        if (m.health > 0) g->monsters[living++] = m;
    }
    g->monster_count = living;
    if (g->frame % 10 == 0 && living < MAX_MONSTERS)
        g->monsters[g->monster_count++] = (monster){.serial = g->frame, .health = 1};
}
