/* What the exporters share: the entities to write, and the text on its way to the file. */
#ifndef SDB_EXPORT_H
#define SDB_EXPORT_H

#include "db/entities/hierarchy.h"
#include "db/entities/tag.h"
#include "db/formats/output.h"
#include "storage/platform/platform.h"

typedef struct sdb_exporter {
    scn_txn *txn;
    const char *path;
    sdb_writer *writer;
    sdb_buffer text;
    bool is_part; /* only `roots` and their subtrees, which make up `included` */
    sdb_ids roots;
    sdb_idset included;
    uint64_t entities;    /* visited by the last walk */
    uint64_t done, total; /* for progress: visits in all walks */
    /* For the visitor, and emptied before each entity. */
    sdb_arena arena;
    sdb_ids ids;
    sdb_tag_instances tags;
} sdb_exporter;

/* Limits the export to the given entities that lie below no other, and their subtrees. A forest
 * stands for its own roots. */
scn_status sdb_export_choose_part(sdb_exporter *exporter, const scn_id *given, size_t count);

/* `parent` is a forest for a root of the export, whose depth is 0. */
typedef scn_status sdb_export_visitor(void *context, scn_id id, scn_id parent, uint64_t depth);

/* Visits the entities depth first. `with_shelf` does not apply to a part. */
scn_status sdb_export_walk(sdb_exporter *exporter, bool with_shelf, sdb_export_visitor *visit,
                           void *context);

/* Pass `text` on to the file: the first if there is enough of it, the second in any case. */
scn_status sdb_export_drain(sdb_exporter *exporter);
scn_status sdb_export_flush(sdb_exporter *exporter);

/* Writes the members "enabled" and "static", where they differ from a new entity's. */
void sdb_export_flags(sdb_exporter *exporter, scn_id id);

void sdb_exporter_free(sdb_exporter *exporter);

#endif
