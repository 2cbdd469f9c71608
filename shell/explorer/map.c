/* The marks of `map`, as arrays that the page can use as they are. */
#include "shell/commands/map.h"

#include "shell/commands/arguments.h"
#include "shell/explorer/routes.h"

#include <inttypes.h>

static void put_legend(text *t, const picture *p) {
    begin_member(t, "legend", "[");
    for (const legend_entry *entry = p->legend; entry < p->legend + LEGEND_SIZE; entry++) {
        begin_element(t, "{");
        put_string(t, "name", text_string(&entry->name));
        put_count(t, "count", entry->count);
        text_add(t, "}");
    }
    text_add(t, "]");
    put_flag(t, "graded", p->is_graded);
}

static void put_picture(request *r, const picture *p) {
    text *t = &r->json;
    put_count(t, "count", p->count);
    put_string(t, "plane", (char[]){axis_name(&p->across), axis_name(&p->down), 0});
    put_flag(t, "upwards", p->down.reversed);
    put_string(t, "remark", text_string(&p->remark));
    put_legend(t, p);

    size_t world_size = sizeof p->marks->world;
    char *entities = text_extend(&r->binary, p->count * (sizeof(double) + world_size + 1));
    char *worlds = entities + p->count * sizeof(double), *entries = worlds + p->count * world_size;
    for (size_t i = 0; i < p->count; i++) {
        double id = (double)p->marks[i].id;
        memcpy(entities + i * sizeof id, &id, sizeof id);
        memcpy(worlds + i * world_size, p->marks[i].world, world_size);
        entries[i] = (char)p->marks[i].entry;
    }
}

bool route_map(request *r) {
    call *c = &r->call;
    scn_id under = place_parameter(r, "under");
    const char *by = text_parameter(r, "by");
    text statement = {0};
    if (is_entity(under))
        text_printf(&statement, "map @%" PRIu64, under);
    else
        text_add(&statement, under == SCN_SHELF ? "map ~/" : "map /");
    text_printf(&statement, " frame all%s%s", *by ? " by " : "", by);
    c->statement = statement.data;

    picture p = {0};
    bool done = arguments_parse(c, find_command("map")) && map_locate(c, &p) && map_arrange(c, &p);
    if (done) put_picture(r, &p);
    /* A fault's place counts from the expression, and is negative outside it. */
    if (!done) c->error.offset -= (int32_t)(statement.size - strlen(by));
    picture_free(&p);
    arguments_free(c);
    text_free(&statement);
    return done;
}
