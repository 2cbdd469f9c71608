/* uses(): whether an entity refers to a match, directly or through resources. */
#include "query/engine/functions.h"

#include "db/entities/tag.h"
#include "db/schema/stored.h"
#include "query/engine/nested.h"

#define RESOURCE_TAG "resource"

/* True if the visitor ended the walk with SCN_DONE. */
static bool visit_references(sdb_exec *exec, scn_id id, const sdb_reference_visitor *visitor) {
    scn_txn *txn = exec->txn;
    sdb_ids numbers = {0};
    scn_status status = SCN_OK;
    sdb_components_of(txn, id, &numbers);
    for (size_t next = 0; status == SCN_OK && next < numbers.count; next++) {
        const sdb_type *type = sdb_type_get(txn, numbers.items[next]);
        for (size_t at = 0; type && status == SCN_OK && at < type->field_count; at++) {
            const sdb_field *field = &type->fields[at];
            if (!(field->datatype->holds & SDB_HOLDS_REFERENCE)) continue;
            sdb_codec codec = {type->name, &txn->error, .last_id = UINT64_MAX, .field = field};
            sdb_part value = {field->datatype, sdb_field_stored(txn, type, field, id)};
            status = sdb_stored_visit_references(&codec, value, visitor);
        }
    }
    if (status != SCN_OK && status != SCN_DONE)
        sdb_codec_status(txn, status == SCN_NO_MEMORY ? status : SCN_DAMAGED);
    sdb_exec_check_memory(exec, numbers.failed);
    sdb_exec_work(exec, 1 + numbers.count);
    sdb_ids_free(&numbers);
    return status == SCN_DONE;
}

/* The references that resources hold, in a chain for each target. */
typedef struct edge {
    scn_id user;
    uint64_t earlier; /* the position of the target's next edge, counted from 1; or 0 */
} edge;

typedef struct graph {
    SDB_ARRAY(edge) edges;
    sdb_map latest; /* by target */
    scn_id user;
} graph;

static uint64_t latest_edge(const graph *uses, scn_id target) {
    const uint64_t *found = sdb_map_find(&uses->latest, target);
    return found ? *found : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): other visitors change the id */
static scn_status add_edge(void *context, scn_id *target) {
    graph *uses = context;
    sdb_array_push(&uses->edges, (edge){uses->user, latest_edge(uses, *target)});
    if (!uses->edges.failed && !sdb_map_put(&uses->latest, *target, uses->edges.count))
        uses->edges.failed = true;
    return SCN_OK;
}

static void read_graph(sdb_exec *exec, graph *uses) {
    sdb_ids tags = {0};
    sdb_chunk resources;
    sdb_tag_family(exec->txn, RESOURCE_TAG, SCN_TAG_FAMILY, &tags);
    for (size_t at = 0; at < tags.count; at++) {
        SDB_EACH_CHUNK(&exec->txn->store, sdb_tag_set(tags.items[at]), &resources) {
            SDB_EACH_ID(id, &resources) {
                uses->user = id;
                if (sdb_exec_ok(exec))
                    visit_references(exec, id, &(sdb_reference_visitor){add_edge, uses});
            }
        }
    }
    sdb_exec_check_memory(exec, tags.failed || uses->edges.failed);
    sdb_ids_free(&tags);
}

/* Adds each resource from which references through resources lead into the set. */
static void add_resources_that_use(sdb_exec *exec, sdb_idset *used) {
    graph uses = {0};
    sdb_ids pending = {0};
    read_graph(exec, &uses);
    for (scn_id id = 0; uses.edges.count && (id = sdb_idset_next(used, id));)
        sdb_ids_push(&pending, id);
    while (pending.count && sdb_exec_work(exec, 1)) {
        uint64_t at = latest_edge(&uses, pending.items[--pending.count]);
        for (; at; at = uses.edges.items[at - 1].earlier) {
            scn_id user = uses.edges.items[at - 1].user;
            if (!sdb_idset_has(used, user) && sdb_idset_add(used, user))
                sdb_ids_push(&pending, user);
        }
    }
    sdb_exec_check_memory(exec, pending.failed || used->failed);
    sdb_ids_free(&pending);
    sdb_array_free(&uses.edges);
    sdb_map_free(&uses.latest);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): other visitors change the id */
static scn_status stop_at_member(void *set, scn_id *id) {
    return sdb_idset_has(set, *id) ? SCN_DONE : SCN_OK;
}

/* The selector's memo is this call's alone, so it can hold the resources too. */
scn_value sdb_call_uses(sdb_exec *exec, const sdb_expr *call, scn_id id) {
    if (!id || sdb_is_forest(id)) return sdb_null();
    const sdb_selector *selector = call->first->selector;
    sdb_memo *memo = &exec->memos[selector->slot];
    sdb_idset own = {0}, *used = selector->relative ? &own : &memo->matches;
    if (!memo->matched) {
        sdb_nested_matches(exec, selector, id, &own);
        add_resources_that_use(exec, used);
    }
    bool found = visit_references(exec, id, &(sdb_reference_visitor){stop_at_member, used});
    sdb_idset_free(&own);
    return sdb_bool(found);
}
