/* map: gathers the entities' world positions, tags and names into a picture. */
#include "shell/commands/map.h"

#include "shell/commands/commands.h"
#include "shell/commands/legend.h"
#include "shell/commands/summary.h"
#include "shell/state/output_file.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_TO_CACHE = 64, /* entities */
    WIDEST_TITLE = 50,
    RANKED_DEPTH = 16
};

enum { SELECTOR, TO, PLANE, FRAME, BY };

static bool add_subtree(call *c, scn_id start, ids *entities) {
    scn_walk_options options = {.struct_size = sizeof options, .kind = SCN_WALK_DESCENDANTS};
    scn_walk *walk = NULL;
    scn_id entity;
    scn_status status = scn_walk_open(c->txn, start, &options, &walk);
    while (status == SCN_OK && (status = scn_walk_next(walk, &entity)) == SCN_OK)
        ids_push(entities, entity);
    bool added = status == SCN_DONE || ok(c, status);
    scn_walk_close(walk);
    return added;
}

/* A picture of one dot says little, so a single match comes with all that is below it. */
static bool find_entities(call *c, ids *entities) {
    size_t total;
    if (!find_places(c, &c->arguments[SELECTOR], SIZE_MAX, entities, &total)) return false;
    if (total > 1) return true;
    scn_id only = entities->items[0];
    entities->count = is_entity(only);
    return add_subtree(c, only, entities);
}

static bool locate(call *c, const ids *entities, picture *p) {
    scn_world *cache = NULL;
    bool located =
        entities->count < FEWEST_TO_CACHE || (scn_world_create(NULL, &cache, &c->error) == SCN_OK &&
                                              ok(c, scn_world_update(cache, c->txn)));
    p->marks = allocate(entities->count, sizeof *p->marks);
    for (; located && p->count < entities->count; p->count++) {
        scn_id entity = entities->items[p->count];
        scn_mat4 world = {0};
        located = cache ? scn_world_get(cache, &entity, 1, &world, &c->error) == SCN_OK
                        : ok(c, scn_entity_world(c->txn, entity, &world));
        p->marks[p->count] = (mark){entity, {world.m[12], world.m[13], world.m[14]}, UNTAGGED};
    }
    scn_world_destroy(cache);
    return located;
}

static void drop_unplaceable(picture *p) {
    size_t kept = 0;
    for (size_t i = 0; i < p->count; i++) {
        const float *world = p->marks[i].world;
        if (isfinite(world[0]) && isfinite(world[1]) && isfinite(world[2]))
            p->marks[kept++] = p->marks[i];
    }
    if (kept < p->count) text_printf(&p->remark, "%zu without a finite position", p->count - kept);
    p->count = kept;
}

/* ---- Labels ---- */

static bool is_labelled(const picture *p, const mark *m) {
    size_t across = p->across.index, down = p->down.index;
    for (const label *other = p->labels; other < p->labels + p->label_count; other++)
        if (other->mark->world[across] == m->world[across] &&
            other->mark->world[down] == m->world[down])
            return true;
    return false;
}

/* A thing's parts often lie exactly where it does, and only the thing is worth naming. */
static bool add_label(call *c, picture *p, const mark *m) {
    const char *name;
    if (is_labelled(p, m)) return true;
    if (!ok(c, scn_entity_get_name(c->txn, m->id, &name))) return false;
    if (!*name) return true;
    text safe = {0};
    text_add_safe_string(&safe, name);
    label *added = &p->labels[p->label_count++];
    added->mark = m;
    text_add_fitted(&added->name, safe.data, safe.size, WIDEST_LABEL);
    text_free(&safe);
    return true;
}

/* Entities with a telling tag come first, and then those near the roots, which name whole things.
 */
static bool make_labels(call *c, picture *p) {
    if (p->count > MOST_MARKS) return true;
    size_t *ranks = allocate(p->count, sizeof *ranks);
    bool made = true;
    for (size_t i = 0; made && i < p->count; i++) {
        size_t entry = p->marks[i].entry;
        made = depth_of(c, p->marks[i].id, RANKED_DEPTH - 1, &ranks[i]);
        if (entry == UNTAGGED || p->legend[entry].count > p->count / 2) ranks[i] += RANKED_DEPTH;
    }
    p->labels = allocate(p->count, sizeof *p->labels);
    for (size_t rank = 0; rank < 2 * RANKED_DEPTH; rank++)
        for (size_t i = 0; made && i < p->count; i++)
            if (ranks[i] == rank) made = add_label(c, p, &p->marks[i]);
    free(ranks);
    return made;
}

/* ---- The command ---- */

static bool comes_from(call *c, scn_id entity, const char *component) {
    bool has = false;
    scn_component_has(c->txn, entity, component, &has);
    return has;
}

/* As the editor that it came from shows it: Godot's 2D has y downwards, and Unity, which is
 * left-handed, has z upwards when seen from above. */
static void orient(call *c, picture *p) {
    bool flat = true;
    for (size_t i = 0; i < p->count; i++) flat &= p->marks[i].world[2] == 0;
    scn_id sample = p->marks[p->count / 2].id;
    if (axis_name(&p->down) == 'y' && flat && comes_from(c, sample, "GodotNode"))
        p->down.reversed = false;
    if (axis_name(&p->down) == 'z' && comes_from(c, sample, "UnityObject")) p->down.reversed = true;
}

static void make_title(call *c, picture *p) {
    const argument *selector = &c->arguments[SELECTOR];
    text safe = {0};
    text_add_safe_string(&safe, selector->given ? selector->word.data : current_locator(c->shell));
    text_add_fitted(&p->title, safe.data, safe.size, WIDEST_TITLE);
    text_add(&p->title, " · ");
    text_add_entities(&p->title, p->count);
    if (c->arguments[BY].given) {
        text_truncate(&safe, 0);
        text_add_safe_string(&safe, c->arguments[BY].word.data);
        text_add(&p->title, " by ");
        text_add_fitted(&p->title, safe.data, safe.size, WIDEST_TITLE);
    }
    text_free(&safe);
}

bool map_locate(call *c, picture *p) {
    ids entities = {0};
    bool located = find_entities(c, &entities) && locate(c, &entities, p);
    free(entities.items);
    return located;
}

bool map_arrange(call *c, picture *p) {
    const argument *plane = &c->arguments[PLANE], *frame = &c->arguments[FRAME];
    drop_unplaceable(p);
    if (!p->count) return true;
    picture_frame(p, plane->word.data, !frame->given);
    orient(c, p);
    const argument *by = &c->arguments[BY];
    return by->given ? legend_by_value(c, p, by) : legend_by_tags(c, p);
}

static bool prepare_picture(call *c, picture *p) {
    make_title(c, p);
    return map_arrange(c, p) &&
           (p->count || fail(c, "there is no entity with a position to draw")) && make_labels(c, p);
}

static bool write_svg(call *c, picture *p, const char *path) {
    output_file file;
    if (!prepare_picture(c, p) || !output_file_open(c, path, &file)) return false;
    draw_svg(p, &file.out);
    text_add_entities(&c->note, p->count);
    text_printf(&c->note, " drawn in %s", path);
    return output_file_close(c, &file, true);
}

static bool list_marks(call *c, const picture *p) {
    static const column columns[] = {{"id"}, {"locator"}, {"world"}, {"tags"}, {"value"}};
    const argument *by = &c->arguments[BY];
    scn_rows *by_values = by->given ? values_open(c, p, by) : NULL;
    if (by->given && !by_values) return false;
    table rows = call_table(c, columns, COUNT_OF(columns) - !by->given);
    summary f = {0};
    bool listed = true;
    for (const mark *m = p->marks; m < p->marks + p->count; m++) {
        const scn_value none = null_value(),
                        *value = by->given ? values_next(c, by_values, by) : &none;
        listed = value && summary_read(c, m->id, &f);
        if (!listed) break;
        scn_value world[] = {float_value(m->world[0]), float_value(m->world[1]),
                             float_value(m->world[2])};
        scn_value values[] = {entity_value(m->id), string_value(f.locator.data),
                              list_value(world, 3), f.tags, *value};
        if (!table_add(&rows, values)) break;
    }
    table_end(&rows);
    scn_rows_close(by_values);
    summary_free(&f);
    return listed;
}

static bool draw(call *c, picture *p) {
    const argument *to = &c->arguments[TO];
    if (to->given) return write_svg(c, p, to->word.data);
    if (!for_people(c)) return list_marks(c, p);
    if (!prepare_picture(c, p)) return false;
    draw_in_terminal(p, c->out);
    return true;
}

bool command_map(call *c) {
    const argument *to = &c->arguments[TO];
    const char *extension = to->given ? strrchr(to->word.data, '.') : ".svg";
    if (!extension || !equal_in_any_case(extension, ".svg"))
        return fail_at(c, to->offset, to->length, "a map is written as SVG; end the name in .svg");
    picture p = {0};
    bool drawn = map_locate(c, &p) && draw(c, &p);
    picture_free(&p);
    return drawn;
}
