#include "db/components/evolve.h"
#include "db/diff/scenes.h"
#include "db/merge/merger.h"

/* Passes one side's additions on to the base and to the other side. */
typedef struct evolver {
    sdb_merger *merger;
    scn_txn *giver, **taker; /* the two sides */
    sdb_scene_reader base_reader, giver_reader;
} evolver;

static bool is_changed(evolver *self, sdb_aspect aspect, const char *name) {
    sdb_cell address = {0, aspect, .subject = name};
    self->base_reader.txn = self->merger->base;
    return !sdb_bytes_equal(sdb_read_cell(&self->base_reader, &address),
                            sdb_read_cell(&self->giver_reader, &address));
}

/* The stored fields of what a description means in a scene. Their name is NULL if there are none.
 */
static sdb_datatype fields_in(scn_txn *scene, sdb_aspect aspect, const scn_struct_desc *described) {
    const char *const *former = described->former_names;
    for (const char *name = described->name; name; name = *former++) {
        const sdb_type *component =
            aspect == SDB_ASPECT_COMPONENT_TYPE ? sdb_type_find(scene, name) : NULL;
        const sdb_type_set *types = aspect == SDB_ASPECT_NAMED_TYPE ? sdb_named_types(scene) : NULL;
        const sdb_datatype *named = types ? sdb_type_set_find(types, name) : NULL;
        if (component || named) return named ? *named : sdb_fields_as_struct(component);
    }
    return (sdb_datatype){0};
}

static bool has_field(const sdb_datatype *type, const scn_member *member) {
    const char *const *former = member->former_names;
    for (const char *name = member->name; name; name = *former++) {
        if (sdb_fields_find(type->fields, type->field_count, name, strlen(name))) return true;
    }
    return false;
}

/* What the taker has dropped is not to come back. False if that is the whole type. */
static bool leave_out_dropped(evolver *self, sdb_aspect aspect, scn_struct_desc *described) {
    sdb_datatype base = fields_in(self->merger->base, aspect, described),
                 taker = fields_in(*self->taker, aspect, described);
    scn_member *kept = sdb_txn_alloc(self->merger->ours, &self->giver_reader.arena,
                                     described->member_count, sizeof *kept);
    size_t count = 0;
    for (size_t at = 0; kept && at < described->member_count; at++) {
        const scn_member *member = &described->members[at];
        if (!has_field(&base, member) || has_field(&taker, member)) kept[count++] = *member;
    }
    described->members = kept;
    described->member_count = count;
    return kept && (taker.name || !base.name);
}

static scn_status make_writable(scn_txn *ours, scn_txn **scene) {
    scn_txn *copy;
    if ((*scene)->store.writable) return SCN_OK;
    SDB_TRY(sdb_scene_copy(ours, *scene, &copy));
    scn_txn_abort(*scene);
    *scene = copy;
    return SCN_OK;
}

/* A type that does not convert is left to the changeset, which knows whether that is a conflict. */
static scn_status evolve_both(evolver *self, sdb_shape_source for_base,
                              sdb_shape_source for_taker) {
    sdb_merger *merger = self->merger;
    SDB_TRY(sdb_merger_check(merger));
    SDB_TRY(make_writable(merger->ours, &merger->base));
    SDB_TRY(make_writable(merger->ours, self->taker));
    for_base.txn = merger->base;
    for_taker.txn = *self->taker;
    size_t savepoint = sdb_txn_atomic_begin(for_taker.txn);
    scn_status status = sdb_schema_declare(for_taker.txn, &for_taker, false);
    if (status == SCN_OK) status = sdb_schema_declare(for_base.txn, &for_base, false);
    sdb_txn_atomic_finish(for_taker.txn, savepoint, status);
    return sdb_merger_check(merger);
}

static scn_status give_named_types(evolver *self) {
    scn_txn *ours = self->merger->ours;
    scn_types all;
    SDB_TRY(sdb_scene_status(ours, self->giver, scn_schema_types(self->giver, &all)));
    scn_struct_desc *structs =
        sdb_arena_alloc(&self->giver_reader.arena, all.struct_count, sizeof *structs);
    if (!structs) return sdb_txn_no_memory(ours);
    scn_types for_taker = {structs, all.struct_count, all.enums, all.enum_count};
    bool differ = false;
    for (size_t at = 0; at < all.struct_count; at++) {
        structs[at] = all.structs[at];
        leave_out_dropped(self, SDB_ASPECT_NAMED_TYPE, &structs[at]);
        differ |= is_changed(self, SDB_ASPECT_NAMED_TYPE, structs[at].name);
    }
    for (size_t at = 0; at < all.enum_count; at++)
        differ |= is_changed(self, SDB_ASPECT_NAMED_TYPE, all.enums[at].name);
    if (!differ) return SCN_OK;
    return evolve_both(self, (sdb_shape_source){NULL, &all, true},
                       (sdb_shape_source){NULL, &for_taker, true});
}

static scn_status give_component(evolver *self, const sdb_type *type) {
    scn_struct_desc whole;
    if (!type || type->dropped || !is_changed(self, SDB_ASPECT_COMPONENT_TYPE, type->name))
        return SCN_OK;
    SDB_TRY(sdb_scene_status(self->merger->ours, self->giver,
                             scn_schema_describe(self->giver, type->name, &whole)));
    scn_struct_desc for_taker = whole;
    if (!leave_out_dropped(self, SDB_ASPECT_COMPONENT_TYPE, &for_taker)) return SCN_OK;
    return evolve_both(self, (sdb_shape_source){&whole}, (sdb_shape_source){&for_taker});
}

static scn_status give_all(sdb_merger *merger, scn_txn *giver, scn_txn **taker) {
    evolver self = {merger, giver, taker, .giver_reader = {giver}};
    scn_status status = give_named_types(&self);
    for (uint64_t number = SDB_BUILT_IN_TYPES + 1;
         status == SCN_OK && number <= sdb_type_count(giver) && !sdb_store_failed(&giver->store);
         number++)
        status = give_component(&self, sdb_type_get(giver, number));
    sdb_scene_reader_free(&self.base_reader);
    sdb_scene_reader_free(&self.giver_reader);
    return status == SCN_OK ? sdb_merger_check(merger) : status;
}

scn_status sdb_merger_evolve(sdb_merger *merger) {
    SDB_TRY(give_all(merger, merger->theirs, &merger->ours));
    return give_all(merger, merger->ours, &merger->theirs);
}
