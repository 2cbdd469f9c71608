/* Reading a scene as cells. */
#ifndef SDB_READING_H
#define SDB_READING_H

#include "db/changesets/cells.h"
#include "db/components/component.h"

/* Set `txn`, and zero the rest. Running out of memory poisons the transaction. */
typedef struct sdb_scene_reader {
    scn_txn *txn;
    sdb_arena arena; /* of every value that it gives, until the caller resets it */
    sdb_buffer packed;
} sdb_scene_reader;

void sdb_scene_reader_free(sdb_scene_reader *reader);

/* Moves what was appended to `packed` to the arena. */
sdb_bytes sdb_scene_reader_keep(sdb_scene_reader *reader);

sdb_position sdb_position_of(scn_txn *txn, scn_id id);

/* The value at an address of any aspect but SDB_ASPECT_COMPONENT. An entity must be alive. */
sdb_bytes sdb_read_cell(sdb_scene_reader *reader, const sdb_cell *address);

/* The value that says that a flag is set, or that an entity has a tag or a component. */
sdb_bytes sdb_presence(bool is_present);

/* The value of a field's stored bytes. */
sdb_bytes sdb_read_stored(sdb_scene_reader *reader, const sdb_field *field, sdb_bytes stored);

/* These append cells that have only their first value, in no order. Their names are borrowed. */

/* Of the entity, or of the file if `id` is 0; nothing for an aspect that is the other's. */
void sdb_read_aspect(sdb_scene_reader *reader, scn_id id, sdb_aspect aspect, sdb_cells *out);

/* Nothing if the entity lacks the component. */
void sdb_read_component(sdb_scene_reader *reader, scn_id id, const sdb_type *type, sdb_cells *out);

#endif
