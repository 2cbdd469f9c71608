#include "db/scene/transform.h"

#include "db/components/component.h"

static const sdb_type *const transform_type = &sdb_built_in_types[SDB_TYPE_TRANSFORM - 1];
static const sdb_type *const post_type = &sdb_built_in_types[SDB_TYPE_POST_TRANSFORM - 1];

sdb_matrix sdb_local_matrix(scn_txn *txn, scn_id id) {
    const scn_transform *transform = sdb_column_get(&txn->store, transform_type->rows, id);
    const scn_mat4 *post = sdb_column_get(&txn->store, post_type->rows, id);
    sdb_matrix local = sdb_matrix_from_transform(transform ? transform : &sdb_identity_transform);
    if (!post) return local;
    sdb_matrix after = sdb_matrix_from_mat4(post);
    return sdb_matrix_multiply(&local, &after);
}

/* From the root down, as the world cache goes, so that both round alike. */
sdb_matrix sdb_world_matrix(scn_txn *txn, scn_id id) {
    sdb_ids lineage = {0};
    sdb_ancestry(txn, id, SIZE_MAX, &lineage);
    sdb_matrix world = sdb_matrix_identity();
    while (lineage.count) {
        scn_id next = lineage.items[--lineage.count];
        sdb_matrix parent = world;
        sdb_world_step(&parent, sdb_column_get(&txn->store, transform_type->rows, next),
                       sdb_column_get(&txn->store, post_type->rows, next), &world);
    }
    sdb_ids_free(&lineage);
    return world;
}

scn_status sdb_local_matrix_put(scn_txn *txn, scn_id id, const sdb_matrix *local) {
    scn_transform transform;
    scn_mat4 post;
    if (sdb_matrix_split(local, &transform, &post)) {
        sdb_rows_put(txn, post_type, id, 1, &post);
    } else {
        sdb_component_remove_word(txn, post_type, sdb_word_of(id));
    }
    sdb_rows_put(txn, transform_type, id, 1, &transform);
    sdb_store_spill_if_full(&txn->store);
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_entity_world(scn_txn *txn, scn_id entity, scn_mat4 *out_world) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, out_world);
    sdb_matrix world = sdb_world_matrix(txn, entity);
    *out_world = sdb_matrix_to_mat4(&world);
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_entity_set_local_matrix(scn_txn *txn, scn_id entity, const scn_mat4 *local) {
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    SDB_REQUIRE(txn, local);
    sdb_matrix matrix = sdb_matrix_from_mat4(local);
    return sdb_txn_leave_write(txn, sdb_local_matrix_put(txn, entity, &matrix));
}
