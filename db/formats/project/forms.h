/* Types that are inferred from values. A form is the narrowest type that holds all the values that
 * it has taken. A class is the form of a component. */
#ifndef SDB_FORMS_H
#define SDB_FORMS_H

#include "db/formats/project/project.h"
#include "db/schema/schema.h"

/* The field for the properties that cannot be fields themselves. */
#define SDB_SPILL_FIELD "_more"

typedef struct sdb_form {
    uint8_t kind; /* of sdb_datum_kind; SDB_DATUM_PART for any reference */
    bool has_null, is_untyped;
    bool has_wide_real, has_wide_integer;
    bool has_large_integer, is_beyond_f32; /* which an f32 would round; would make an infinity */
    uint32_t serial;
    uint64_t records;                     /* that it has taken */
    struct sdb_form *element;             /* of a list or a map */
    struct sdb_form *first, *last, *next; /* its members, and the next of its owner's */

    /* As a member. */
    uint32_t name;
    uint64_t count;           /* of the records that had it */
    const sdb_datum *initial; /* what the others have; NULL for null */

    /* Once it is settled. */
    const char *spelling;
    uint8_t axes;           /* of a record that is stored as a vector */
    bool is_spilled;        /* a class's member that is no field */
    const sdb_field *field; /* else, while the schema stays as it is */
    uint64_t written;       /* the last of the writer's steps that gave it a value */
} sdb_form;

typedef struct sdb_class {
    const char *name; /* in the database */
    sdb_form form;
    bool is_used, is_spilling;
    const char *last_holder; /* for an engine to tell a second one on an object: that one's key */
    const sdb_type *type;    /* as `field` */
    const struct sdb_component *last_plain; /* that has only its defaults, for others to share */
    sdb_ids new_holders;                    /* the new entities that have it */
} sdb_class;

/* The class for a name in a file. Names that differ only in letter case are one class. One that
 * the importer needs for itself, or that the user's own component has, gets a suffix. It starts out
 * as what the database has. NULL when out of memory. */
sdb_class *sdb_project_class(sdb_project *project, scn_slice name);

/* The same for a script, whose name may be that of one of the engine's classes. */
sdb_class *sdb_project_script_class(sdb_project *project, scn_slice name, bool is_taken);

/* The classes Instance and Signals. */
sdb_class *sdb_project_instance_class(sdb_project *project);
sdb_class *sdb_project_signals_class(sdb_project *project);

/* Gives the class a field whose default is that named value. False if it has a default already. */
bool sdb_class_declare(sdb_project *project, sdb_class *class, sdb_datum initial);

void sdb_form_take(sdb_project *project, sdb_form *form, sdb_datum *datum);

/* `likely` is tried first, and may be NULL. NULL if there is no such member. */
sdb_form *sdb_form_member(const sdb_project *project, const sdb_form *form, sdb_form *likely,
                          uint32_t name);

/* Stores the type of each class that is used, and converts the values that the database has. */
scn_status sdb_project_store_classes(sdb_project *project);

/* ---- Values ---- */

/* Set all but the last member, which is kept between calls and then freed. */
typedef struct sdb_valuer {
    sdb_project *project;
    const sdb_asset *asset; /* whose slots references mean */
    int64_t base;
    sdb_arena arena; /* for the results */
} sdb_valuer;

/* The datum as a value of a settled form that has taken it, or of `any` if that is NULL. */
scn_value sdb_datum_value(sdb_valuer *valuer, const sdb_form *form, const sdb_datum *datum);

/* The other way. `type` is NULL for `any`. */
sdb_datum sdb_value_datum(sdb_project *project, const sdb_datatype *type, const scn_value *value);

#endif
