/* What the grammar needs to know of a function. It has no list of functions itself: whoever starts
 * a parser gives it one. */
#ifndef SDB_SIGNATURE_H
#define SDB_SIGNATURE_H

#include <stddef.h>
#include <stdint.h>

enum {
    SDB_NEEDS_SELECTOR = 1,
    SDB_TAKES_SELECTOR = 2,
    SDB_READS_POSITION = 4,  /* the entity's world position, besides its arguments */
    SDB_IS_PROPERTY = 8,     /* of its argument or, without one, of the entity */
    SDB_TAKES_ELEMENTS = 16, /* or keys, of its first argument */
    SDB_READS_ENTITY = 32,   /* something else of the entity, besides its arguments */
    SDB_ANY_NUMBER = 255
};

typedef enum sdb_aggregate {
    SDB_AGGREGATE_NONE,
    SDB_AGGREGATE_COUNT,
    SDB_AGGREGATE_SUM,
    SDB_AGGREGATE_AVG,
    SDB_AGGREGATE_MIN,
    SDB_AGGREGATE_MAX
} sdb_aggregate;

typedef struct sdb_signature {
    const char *name;
    uint8_t least, most; /* arguments */
    unsigned traits;
    sdb_aggregate aggregate;
} sdb_signature;

/* Gives each function's signature in turn, and NULL past the last. */
typedef const sdb_signature *sdb_signature_list(size_t index);

/* Both give NULL if there is none. */
const sdb_signature *sdb_signature_find(sdb_signature_list *list, const char *name);
const char *sdb_signature_nearest(sdb_signature_list *list, const char *name);

#endif
