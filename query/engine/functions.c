/* Calling a function, and the functions that read the scene. */
#include "query/engine/functions.h"

#include "db/entities/tag.h"
#include "query/engine/nested.h"
#include "query/engine/typing.h"

#include <string.h>

static scn_value text_value(const char *text) { return sdb_string(text, strlen(text)); }

static scn_value call_id(sdb_exec *exec, scn_id id) {
    (void)exec;
    return sdb_unsigned(id);
}

static scn_value call_key(sdb_exec *exec, scn_id id) {
    scn_key key;
    if (!sdb_key_get(exec->txn, id, &key)) return sdb_null();
    return key.text ? text_value(key.text) : sdb_signed(key.number);
}

static scn_value call_name(sdb_exec *exec, scn_id id) {
    return text_value(sdb_name(exec->txn, id));
}

static scn_value call_locator(sdb_exec *exec, scn_id id) {
    sdb_buffer text = {0};
    sdb_locator_append(exec->txn, id, &text);
    scn_value locator = sdb_string(text.data, text.size);
    if (text.failed || !sdb_value_keep(&locator, sdb_scratch(exec)))
        locator = sdb_exec_no_memory(exec);
    sdb_exec_work(exec, text.size / 8);
    sdb_buffer_free(&text);
    return locator;
}

static scn_value call_parent(sdb_exec *exec, scn_id id) {
    scn_id parent = sdb_link_get(exec->txn, id).parent;
    return sdb_is_forest(parent) ? sdb_null() : sdb_entity_value(parent);
}

/* Ancestors at every few levels are remembered, so that no climb is long twice. */
static scn_value call_depth(sdb_exec *exec, scn_id id) {
    enum { LEVELS_APART = 16 };
    uint64_t steps = 0, climbed = 0, depth = 0;
    for (scn_id above = id; !sdb_is_forest(above = sdb_climb(exec->txn, above, &steps));) {
        const uint64_t *known = sdb_map_find(&exec->depths, above);
        depth = ++climbed + (known ? *known : 0);
        if (known) break;
    }
    sdb_exec_work(exec, climbed);
    for (uint64_t up = 1; climbed > LEVELS_APART && up < climbed; up++) {
        id = sdb_link_get(exec->txn, id).parent;
        if ((depth - up) % LEVELS_APART == 0 && !sdb_map_put(&exec->depths, id, depth - up))
            return sdb_exec_no_memory(exec);
    }
    return sdb_unsigned(depth);
}

static scn_value call_index(sdb_exec *exec, scn_id id) {
    return sdb_unsigned(sdb_child_index(exec->txn, id));
}

static scn_value call_tags(sdb_exec *exec, scn_id id) {
    sdb_tag_instances found = {0};
    sdb_tags_of(exec->txn, id, &found);
    const scn_tag_instance *instances = found.items;
    size_t count = found.count, distinct = 0;
    scn_value *names = sdb_exec_allocate(exec, sdb_scratch(exec), count, sizeof *names);
    for (size_t at = 0; names && at < count; at++) {
        if (!at || strcmp(instances[at].tag, instances[at - 1].tag) != 0)
            names[distinct++] = text_value(instances[at].tag);
    }
    sdb_exec_check_memory(exec, found.failed);
    sdb_array_free(&found);
    return sdb_list(names, distinct);
}

static scn_value call_enabled(sdb_exec *exec, scn_id id) {
    return sdb_bool(!sdb_bitmap_has(&exec->txn->store, SDB_SET_DISABLED, id));
}

static scn_value call_static(sdb_exec *exec, scn_id id) {
    return sdb_bool(sdb_bitmap_has(&exec->txn->store, SDB_SET_STATIC, id));
}

static scn_value call_shelved(sdb_exec *exec, scn_id id) {
    return sdb_bool(sdb_is_shelved(exec->txn, id));
}

static scn_value call_alive(sdb_exec *exec, const sdb_expr *call, scn_id id) {
    scn_value entity = sdb_evaluate(exec, call->first, id);
    return sdb_bool(sdb_entity_of(exec, &entity, call->first->at) != SCN_NO_ID);
}

static scn_value call_has(sdb_exec *exec, const sdb_expr *call, scn_id id) {
    return sdb_bool(sdb_nested_any(exec, call->first->selector, id));
}

static scn_value call_count(sdb_exec *exec, const sdb_expr *call, scn_id id) {
    return sdb_unsigned(sdb_nested_count(exec, call->first->selector, id));
}

#define ON(kind) (1U << SCN_CHANGE_##kind)

#define PROPERTY(name)                                                                             \
    { name, 0, 1, SDB_IS_PROPERTY }

enum { SPATIAL = SDB_READS_ANCESTORS | SDB_READS_TRANSFORMS };

static const sdb_function scene_functions[] = {
    {PROPERTY("id"), .property = call_id},
    {PROPERTY("key"), .changes = ON(KEY), .property = call_key},
    {PROPERTY("name"), .changes = ON(RENAMED), .property = call_name},
    {PROPERTY("locator"), SDB_READS_OTHERS, ON(RENAMED) | ON(MOVED), .property = call_locator},
    {PROPERTY("parent"), .changes = ON(MOVED), .property = call_parent},
    {PROPERTY("depth"), SDB_READS_ANCESTORS, ON(MOVED), .property = call_depth},
    {PROPERTY("index"), SDB_READS_OTHERS, ON(MOVED) | ON(REORDERED), .property = call_index},
    {PROPERTY("tags"), SDB_READS_TAGS, .property = call_tags},
    {PROPERTY("enabled"), .changes = ON(ENABLED), .property = call_enabled},
    {PROPERTY("static"), .changes = ON(STATIC), .property = call_static},
    {PROPERTY("shelved"), .property = call_shelved},
    {PROPERTY("world"), SPATIAL, ON(MOVED), .property = sdb_call_world},
    {PROPERTY("world_scale"), SPATIAL, ON(MOVED), .property = sdb_call_world_scale},
    {PROPERTY("world_rotation"), SPATIAL, ON(MOVED), .property = sdb_call_world_rotation},
    {{"distance", 1, 1, SDB_READS_POSITION | SDB_TAKES_SELECTOR},
     SPATIAL,
     ON(MOVED),
     .lazy = sdb_call_distance},
    {{"inside", 2, 2, SDB_READS_POSITION}, SPATIAL, ON(MOVED), .lazy = sdb_call_inside},
    {{"alive", 1, 1}, SDB_READS_OTHERS, .lazy = call_alive},
    {{"has", 1, 1, SDB_NEEDS_SELECTOR}, .lazy = call_has},
    {{"uses", 1, 1, SDB_NEEDS_SELECTOR | SDB_READS_ENTITY},
     SDB_READS_OTHERS | SDB_READS_TAGS | SDB_READS_COMPONENTS,
     .lazy = sdb_call_uses},
    {{"count", 0, 1, SDB_NEEDS_SELECTOR, SDB_AGGREGATE_COUNT}, .lazy = call_count},
};

const sdb_signature *sdb_function_at(size_t index) {
    if (index < SDB_COUNT(scene_functions)) return &scene_functions[index].signature;
    index -= SDB_COUNT(scene_functions);
    if (index < SDB_COLLECTION_FUNCTIONS) return &sdb_collection_functions[index].signature;
    const sdb_function *function = &sdb_plain_functions()[index - SDB_COLLECTION_FUNCTIONS];
    return function->signature.name ? &function->signature : NULL;
}

bool sdb_is_own_property(const sdb_expr *expr, const char *name) {
    return expr->kind == SDB_EXPR_CALL && !expr->first && !strcmp(expr->function->name, name);
}

static scn_value call_strictly(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    sdb_call call = {exec, expr};
    for (const sdb_expr *argument = expr->first; argument; argument = argument->next) call.count++;
    scn_value *value = sdb_exec_allocate(exec, sdb_scratch(exec), call.count, sizeof *value);
    if (!value) return sdb_null();
    call.arguments = value;
    for (const sdb_expr *argument = expr->first; argument; argument = argument->next, value++) {
        *value = sdb_evaluate_operand(exec, expr, argument, id);
        if (sdb_value_is_null(value)) return *value;
    }
    return sdb_function_of(expr)->strict(&call);
}

static scn_value call_shallowly(sdb_exec *exec, const sdb_expr *call, scn_id id) {
    sdb_lazy argument;
    sdb_evaluate_lazily(exec, call->first, id, &argument);
    if (sdb_lazy_kind(exec, &argument) == SCN_KIND_NULL) return sdb_null();
    return sdb_function_of(call)->shallow(exec, call, &argument);
}

scn_value sdb_refuse_argument(sdb_exec *exec, const sdb_expr *call, const char *wanted,
                              const scn_value *given) {
    return sdb_exec_fail(exec, SCN_WRONG_TYPE, call->at, "%s() takes %s, not %s",
                         call->function->name, wanted, sdb_kind_phrase(given));
}

scn_value sdb_function_call(sdb_exec *exec, const sdb_expr *call, scn_id id) {
    const sdb_function *function = sdb_function_of(call);
    if (function->lazy) return function->lazy(exec, call, id);
    if (function->shallow) return call_shallowly(exec, call, id);
    if (!function->property) return call_strictly(exec, call, id);
    if (call->first) {
        scn_value entity = sdb_evaluate(exec, call->first, id);
        id = sdb_entity_of(exec, &entity, call->first->at);
    }
    return id && !sdb_is_forest(id) ? function->property(exec, id) : sdb_null();
}
