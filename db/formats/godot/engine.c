#include "db/formats/godot/engine.h"

#include "db/formats/godot/space.h"
#include "db/formats/godot/values.h"
#include "storage/support/hash.h"

/* The low bits of a key in `godot->classes`. */
enum { IS_OLD = 2, IS_UNKNOWN = 4, KEY_BITS = 7 };

static uint64_t class_key(bool is_old, scn_slice name) {
    return (sdb_folded_key(name.data, name.count) & ~(uint64_t)KEY_BITS) | 1 |
           (is_old ? IS_OLD : 0);
}

static scn_slice first_word(const char *text) { return (scn_slice){text, strcspn(text, " \n")}; }

static sdb_godot_class *find_listed(sdb_godot *godot, bool is_old, scn_slice name) {
    const char *line = (const char *)(is_old ? sdb_godot3_classes : sdb_godot4_classes);
    bool is_indexed = sdb_map_find(&godot->classes, class_key(is_old, sdb_slice_of("Node")));
    while (!is_indexed && (line = strchr(line, '\n')) && *++line) {
        sdb_godot_class *class = sdb_pool_alloc(&godot->project->pool, 1, sizeof *class);
        if (!class) return NULL;
        class->line = line;
        sdb_project_put(godot->project, &godot->classes, class_key(is_old, first_word(line)),
                        class);
    }
    return sdb_map_find_pointer(&godot->classes, class_key(is_old, name));
}

bool sdb_godot_is_engine_class(sdb_godot *godot, bool is_old, scn_slice name) {
    return find_listed(godot, is_old, name) != NULL;
}

static uint64_t declarer_key(const sdb_godot_class *class, uint32_t property) {
    const uint64_t parts[] = {(uintptr_t) class, property};
    return sdb_hash(parts, sizeof parts) | 1;
}

const sdb_godot_class *sdb_godot_declarer(const sdb_godot *godot, const sdb_godot_class *class,
                                          uint32_t property) {
    while (class && !sdb_map_find(&godot->declarers, declarer_key(class, property)))
        class = class->base;
    return class;
}

static void start_class(sdb_godot *godot, sdb_godot_class *class, scn_slice name,
                        const sdb_godot_class *base) {
    *class = (sdb_godot_class){NULL,
                               base,
                               base ? base->root : class,
                               sdb_project_class(godot->project, name),
                               {SDB_DATUM_RECORD},
                               {SDB_DATUM_RECORD}};
    class->is_node = base ? base->is_node : sdb_starts_with(name.data, name.count, "Node");
}

/* Leaves on the pool's stack a default that the field cannot have as its own. */
static void take_default(sdb_godot *godot, const sdb_godot_class *class, bool is_own,
                         sdb_datum value) {
    bool is_path = class->is_node && value.kind == SDB_DATUM_TEXT && value.holds_path;
    sdb_datum initial = value;
    if (is_path || value.kind == SDB_DATUM_NULL)
        initial = (sdb_datum){SDB_DATUM_PART, .name = value.name};
    if (!is_own || !sdb_class_declare(godot->project, class->component, initial) ||
        (is_path && value.size))
        sdb_pool_push(&godot->project->pool, value.name, value);
}

/* The Transform holds the place of a 3D node. */
static bool is_in_pose(const sdb_godot_class *class, uint32_t property) {
    const char *name = class->component->name;
    return (!strcmp(name, "Node3D") || !strcmp(name, "Spatial")) &&
           sdb_godot_part_size(SDB_GODOT_3D, property);
}

static void read_properties(sdb_godot *godot, sdb_godot_class *class, const char *next) {
    sdb_data_pool *pool = &godot->project->pool;
    sdb_godot_values values = {godot->project};
    size_t start = pool->stack.count;
    while (*next == ' ') {
        sdb_godot_token word = sdb_godot_lex(next);
        bool is_quoted = word.kind == SDB_GODOT_STRING;
        uint32_t name = sdb_pool_name(pool, word.text + is_quoted, word.size - (is_quoted ? 2 : 0));
        bool is_own = !sdb_godot_declarer(godot, class->base, name);
        if (is_own)
            sdb_project_put(godot->project, &godot->declarers, declarer_key(class, name), class);
        next = sdb_godot_token_end(word);
        if (*next != '=') continue;
        next++;
        sdb_datum value = sdb_godot_read_datum(&values, &next);
        value.name = name;
        if (!is_in_pose(class, name)) take_default(godot, class, is_own, value);
    }
    class->defaults = sdb_pool_close(pool, SDB_DATUM_RECORD, start);
    sdb_buffer_free(&values.scratch);
}

static sdb_godot_class *read_listed(sdb_godot *godot, bool is_old, scn_slice name) {
    sdb_godot_class *class = find_listed(godot, is_old, name);
    if (!class || !class->line) return class;
    name = first_word(class->line);
    scn_slice base = first_word(class->line + name.count + 1);
    start_class(godot, class, name, read_listed(godot, is_old, base));
    if (!class->component) return class;
    read_properties(godot, class, (const char *)base.data + base.count);
    if (!class->base)
        sdb_class_declare(godot->project, class->component,
                          (sdb_datum){SDB_DATUM_PART, .name = SDB_GODOT_SCRIPT});
    return class;
}

sdb_godot_class *sdb_godot_class_named(sdb_godot *godot, bool is_old, const char *name,
                                       const char *assumed_base) {
    sdb_godot_class *class = read_listed(godot, is_old, sdb_slice_of(name));
    if (class) return class;
    sdb_godot_class *base = read_listed(godot, is_old, sdb_slice_of(assumed_base));
    uint64_t key = sdb_text_key(name, strlen(name), (uintptr_t)base) | IS_UNKNOWN;
    class = sdb_map_find_pointer(&godot->classes, key);
    if (class || !base) return class;
    class = sdb_pool_alloc(&godot->project->pool, 1, sizeof *class);
    if (class) start_class(godot, class, sdb_slice_of(name), base);
    sdb_project_put(godot->project, &godot->classes, key, class);
    return class;
}
