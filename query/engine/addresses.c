#include "query/engine/addresses.h"

#include "query/engine/functions.h"

#include <string.h>

static const sdb_symbol *field_of(const sdb_exec *exec, const sdb_expr *expr) {
    if (expr->kind == SDB_EXPR_PATH) expr = expr->first;
    return expr->kind == SDB_EXPR_FIELD ? sdb_symbol_of(exec, expr->reference) : NULL;
}

/* False for a step that an address cannot hold. */
static bool read_step(sdb_exec *exec, const sdb_expr *step, scn_value *out) {
    *out = sdb_null();
    if (step->join == SDB_TOKEN_EACH) return true;
    if ((step->join != '.' && step->join != '[') || !step->literal) return false;
    *out = sdb_evaluate(exec, step, SCN_SCENE);
    return out->kind == SCN_KIND_INT || out->kind == SCN_KIND_STRING;
}

bool sdb_address_of(sdb_exec *exec, const sdb_expr *expr, scn_value room[SDB_LONGEST_ADDRESS],
                    sdb_address *out) {
    *out = (sdb_address){room};
    const sdb_symbol *symbol = field_of(exec, expr);
    if (!symbol || !symbol->type) return sdb_is_own_property(expr, "name");
    room[out->count++] = sdb_string(symbol->type->name, strlen(symbol->type->name));
    room[out->count++] = sdb_string(symbol->field->name, strlen(symbol->field->name));
    for (const sdb_expr *step = expr->kind == SDB_EXPR_PATH ? expr->first->next : NULL; step;
         step = step->next) {
        if (out->count == SDB_LONGEST_ADDRESS || !read_step(exec, step, &room[out->count++]))
            return false;
    }
    return true;
}

const sdb_field_index *sdb_index_for(sdb_exec *exec, const sdb_expr *expr, sdb_arena *arena) {
    if (!sdb_has_indexes(exec->txn)) return NULL;
    const sdb_symbol *symbol = field_of(exec, expr);
    const sdb_type *type = symbol ? symbol->type : NULL;
    scn_value room[SDB_LONGEST_ADDRESS];
    sdb_address address;
    if (!sdb_indexes_of(exec->txn, type ? type->number : SDB_NAMES_TYPE) ||
        !sdb_address_of(exec, expr, room, &address))
        return NULL;
    sdb_index_path path;
    scn_status status = sdb_index_path_resolve(type, address, arena, &path, NULL);
    sdb_exec_check_memory(exec, status == SCN_NO_MEMORY);
    return status == SCN_OK ? sdb_index_find(exec->txn, &path) : NULL;
}
