/* A scene is a set of *cells*, each a value at an address such as "the field hp of Health on @7". A
 * changeset is the cells that differ between two scenes, with both values. So inverting swaps the
 * values, and combining keeps the first and the last.
 *
 * Addresses go by present names. To rename or add a field therefore changes a cell of every entity
 * that has the component. */
#ifndef SDB_CELLS_H
#define SDB_CELLS_H

#include "db/changesets/packed.h"
#include "db/core/txn.h"
#include "scenedb/changeset.h"

/* These numbers are the format. The first four belong to no entity. */
typedef enum sdb_aspect {
    SDB_ASPECT_NAMED_TYPE = 1, /* subject: a struct or an enum; its definition */
    SDB_ASPECT_COMPONENT_TYPE, /* subject: a component; its definition */
    SDB_ASPECT_USER_VERSION,
    SDB_ASPECT_META,  /* subject: the name */
    SDB_ASPECT_PLACE, /* an sdb_position. An entity is alive while it has one. */
    SDB_ASPECT_NAME,
    SDB_ASPECT_KEY,
    SDB_ASPECT_DISABLED, /* true, or no value; so are the next two */
    SDB_ASPECT_STATIC,
    SDB_ASPECT_TAG,       /* subject: the tag */
    SDB_ASPECT_COMPONENT, /* subject: the component. Without a field, whether the entity has it. */
    SDB_ASPECT_GROUP      /* the members of the group that the entity owns */
} sdb_aspect;

enum { SDB_BEFORE, SDB_AFTER };

typedef struct sdb_cell {
    scn_id id;
    sdb_aspect aspect;
    bool is_due;                 /* while it is applied: the second value is still to be written */
    bool is_forced;              /* and what of it does not fit may be lost */
    const char *subject, *field; /* "" where there is none */
    /* Of a tag, the instance's key, which is part of the address. Of a type, its numbers before and
     * after, in the high and the low half, so that it comes back in its place. Of a place, 1 if the
     * entity moved, and 0 if it only has another sibling before it: that is never applied, but a
     * combined changeset needs it. */
    uint64_t number;
    sdb_bytes values[2];
} sdb_cell;

typedef SDB_ARRAY(sdb_cell) sdb_cells;

/* By address. */
int sdb_cell_order(const void *left, const void *right);

/* In sorted cells: the one at `address`, or NULL. */
sdb_cell *sdb_cells_find(const sdb_cells *cells, sdb_cell address);

static inline bool sdb_cell_adds(const sdb_cell *cell) { return !cell->values[SDB_BEFORE].size; }
static inline bool sdb_cell_removes(const sdb_cell *cell) { return !cell->values[SDB_AFTER].size; }

static inline bool sdb_is_type_aspect(sdb_aspect aspect) {
    return aspect <= SDB_ASPECT_COMPONENT_TYPE;
}

static inline uint64_t sdb_type_numbers(uint64_t before, uint64_t after) {
    return before << 32 | (uint32_t)after;
}

static inline void sdb_cell_invert(sdb_cell *cell) {
    if (sdb_is_type_aspect(cell->aspect))
        cell->number = sdb_type_numbers(cell->number, cell->number >> 32);
    sdb_bytes before = cell->values[SDB_BEFORE];
    cell->values[SDB_BEFORE] = cell->values[SDB_AFTER];
    cell->values[SDB_AFTER] = before;
}

static inline bool sdb_cell_is_bystander(const sdb_cell *cell) {
    return cell->aspect == SDB_ASPECT_PLACE && !cell->number;
}

/* Where an entity stands. The siblings are SCN_NO_ID at the ends. */
typedef struct sdb_position {
    scn_id parent, previous, next;
    uint64_t index;
} sdb_position;

void sdb_position_pack(sdb_position position, sdb_buffer *out);

/* All zeros for no value. */
sdb_position sdb_position_unpack(sdb_bytes packed);

/* ---- A changeset is its bytes ---- */

struct scn_changeset {
    uint64_t last_id, last_tag_key; /* that had been handed out */
    size_t first_cell, size;
    uint8_t bytes[];
};

/* Appends the cells, which point into the changeset. */
void sdb_changeset_cells(const scn_changeset *changeset, sdb_cells *out);

typedef struct sdb_cell_writer {
    sdb_buffer cells;     /* after the start of the scn_changeset that they become */
    scn_id id;            /* of the last cell */
    sdb_map name_numbers; /* by hash */
    sdb_ids name_offsets; /* in `cells` */
} sdb_cell_writer;

sdb_cell_writer sdb_cell_writer_start(uint64_t last_id, uint64_t last_tag_key);

/* Takes cells in order, and leaves out one that changes nothing. */
void sdb_cell_write(sdb_cell_writer *writer, const sdb_cell *cell);

/* A component's and a field's names, which a writer numbers when it first meets them. */
typedef struct sdb_cell_names {
    const char *subject, *field;
    uint8_t numbers[2 * SDB_LONGEST_VARINT];
    size_t size; /* of those; 0 until then */
} sdb_cell_names;

static inline uint64_t sdb_cell_start(sdb_cell_writer *writer, scn_id id, sdb_aspect aspect) {
    uint64_t distance = id - writer->id;
    writer->id = id;
    return distance << 4 | aspect;
}

/* Writes what comes before the values in the first cell with these names. */
void sdb_cell_introduce(sdb_cell_writer *writer, scn_id id, sdb_cell_names *names);

/* sdb_cell_write in place, for a field that has changed. It gives `room` bytes for the two sized
 * values, or NULL when out of memory. sdb_cell_end takes where those end. */
static inline uint8_t *sdb_cell_begin(sdb_cell_writer *writer, scn_id id, sdb_cell_names *names,
                                      size_t room) {
    if (!names->size) {
        sdb_cell_introduce(writer, id, names);
        return sdb_buffer_extend(&writer->cells, room);
    }
    uint8_t *out =
        sdb_buffer_extend(&writer->cells, SDB_LONGEST_VARINT + sizeof names->numbers + room);
    if (!out) return NULL;
    out += sdb_varint_write(out, sdb_cell_start(writer, id, SDB_ASPECT_COMPONENT));
    memcpy(out, names->numbers, sizeof names->numbers);
    return out + names->size;
}

static inline void sdb_cell_end(sdb_cell_writer *writer, const uint8_t *end) {
    writer->cells.size = (size_t)(end - (const uint8_t *)writer->cells.data);
}

/* Makes the changeset if `status` is SCN_OK, and frees the writer. */
scn_status sdb_cell_writer_finish(sdb_cell_writer *writer, scn_status status,
                                  scn_changeset **out_changeset, scn_error *error);

#endif
