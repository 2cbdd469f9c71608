/* The usual legend of `map`: the commonest tags. */
#include "shell/commands/legend.h"
#include "shell/state/lookup.h"

#include <stdlib.h>

enum { READS_PER_REPORT = 1024 };

typedef struct tag_counts {
    scn_tag_info *types; /* by name; `entities` counts those in the picture */
    size_t type_count;
    const char *chosen[LEGEND_TAGS]; /* the commonest first */
    scn_tag_instance *held;          /* by the entity last read */
    size_t held_count, held_capacity;
    size_t reads;
} tag_counts;

static bool read_tags(call *c, tag_counts *tags, scn_id entity) {
    do {
        tags->held =
            reserve(tags->held, &tags->held_capacity, tags->held_count, sizeof *tags->held);
        if (!ok(c,
                scn_tag_list(c->txn, entity, tags->held, tags->held_capacity, &tags->held_count)))
            return false;
    } while (tags->held_count > tags->held_capacity);
    return ++tags->reads % READS_PER_REPORT || c->progress->report(c->progress->context, 0, 0) ||
           fail(c, "cancelled");
}

static int compare_to_type(const void *name, const void *type) {
    return strcmp(name, ((const scn_tag_info *)type)->tag);
}

static int commonest_first(const void *a, const void *b) {
    const scn_tag_info *left = a, *right = b;
    if (left->entities != right->entities) return left->entities > right->entities ? -1 : 1;
    return strcmp(left->tag, right->tag);
}

/* Also marks the tagged entities as OTHER_TAGS. */
static bool choose_tags(call *c, picture *p, tag_counts *tags) {
    for (size_t i = 0; i < tags->type_count; i++) tags->types[i].entities = 0;
    for (size_t i = 0; tags->type_count && i < p->count; i++) {
        if (!read_tags(c, tags, p->marks[i].id)) return false;
        for (size_t t = 0; t < tags->held_count; t++) {
            scn_tag_info *type = bsearch(tags->held[t].tag, tags->types, tags->type_count,
                                         sizeof *type, compare_to_type);
            if (type) type->entities++;
            p->marks[i].entry = OTHER_TAGS;
        }
    }
    qsort(tags->types, tags->type_count, sizeof *tags->types, commonest_first);
    for (size_t i = 0; i < LEGEND_TAGS; i++) {
        tags->chosen[i] = i < tags->type_count ? tags->types[i].tag : "";
        p->legend[i].holders = i < tags->type_count ? (size_t)tags->types[i].entities : 0;
    }
    return true;
}

/* The rarest of its tags says most about an entity: a whole level may share another. */
static uint8_t entry_for(const tag_counts *tags) {
    for (uint8_t entry = LEGEND_TAGS; entry-- > 0;)
        for (size_t t = 0; t < tags->held_count; t++)
            if (strcmp(tags->held[t].tag, tags->chosen[entry]) == 0) return entry;
    return OTHER_TAGS;
}

static void name_entries(picture *p, const tag_counts *tags) {
    for (size_t i = 0; i < LEGEND_TAGS; i++) {
        text spelled = {0};
        text_add_tag(&spelled, tags->chosen[i]);
        text_add_fitted(&p->legend[i].name, spelled.data, spelled.size, WIDEST_LABEL);
        text_free(&spelled);
    }
    text_add(&p->legend[OTHER_TAGS].name, "other tags");
    text_add(&p->legend[UNTAGGED].name, "untagged");
}

bool legend_by_tags(call *c, picture *p) {
    tag_counts tags = {0};
    tags.types = list_tag_types(c, &tags.type_count);
    bool made = tags.types && choose_tags(c, p, &tags);
    for (mark *m = p->marks; made && m < p->marks + p->count; m++) {
        if (m->entry != UNTAGGED) {
            made = read_tags(c, &tags, m->id);
            if (made) m->entry = entry_for(&tags);
        }
        p->legend[m->entry].count++;
    }
    if (made) name_entries(p, &tags);
    free(tags.types);
    free(tags.held);
    return made;
}
