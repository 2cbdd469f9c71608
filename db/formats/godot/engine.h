/* The engine's classes, with their properties and defaults, from the tables in classes/. */
#ifndef SDB_GODOT_ENGINE_H
#define SDB_GODOT_ENGINE_H

#include "db/formats/godot/godot.h"
#include "db/formats/project/forms.h"

/* The build makes these from the tables. Each ends in NUL. */
extern const unsigned char sdb_godot3_classes[], sdb_godot4_classes[];

typedef struct sdb_godot_class {
    const char *line; /* in the table, until it has been read */
    const struct sdb_godot_class *base, *root;
    sdb_class *component;
    sdb_datum no_fields; /* for each object that has only the defaults */
    sdb_datum defaults;  /* a record of those that the fields' own defaults do not give */
    bool is_node;
} sdb_godot_class;

/* One that the engine lacks is taken to extend `assumed_base`. NULL when out of memory. */
sdb_godot_class *sdb_godot_class_named(sdb_godot *godot, bool is_old, const char *name,
                                       const char *assumed_base);

/* The class or the base of it that declares a property, or NULL. */
const sdb_godot_class *sdb_godot_declarer(const sdb_godot *godot, const sdb_godot_class *class,
                                          uint32_t property);

/* In any letter case. */
bool sdb_godot_is_engine_class(sdb_godot *godot, bool is_old, scn_slice name);

#endif
