/* The declared types of a program's expressions, worked out before it runs. They give the names in
 * `where` their meaning, catch a misspelt field or enumerator whatever the scene holds, and let a
 * value that is written out stand for one of the type that it meets. */
#ifndef SDB_TYPING_H
#define SDB_TYPING_H

#include "query/engine/exec.h"

void sdb_check_types(sdb_exec *exec);

/* Without any `?` around it; NULL if it is not known. `any` is also the type of what lies inside
 * `any`, and of an element of which nothing is declared. */
const sdb_datatype *sdb_type_of(const sdb_exec *exec, const sdb_expr *expr);

static inline const sdb_datatype *sdb_without_option(const sdb_datatype *type) {
    return type && type->kind == SCN_OPTIONAL ? type->element : type;
}

static inline bool sdb_is_any(const sdb_datatype *type) { return type && type->kind == SCN_ANY; }

scn_value sdb_evaluate_conformed(sdb_exec *exec, const sdb_expr *whole, const sdb_expr *operand,
                                 scn_id id);

/* The value of an operand of a comparison, an `in` or a call. If it is written out and meets a
 * declared type, its structs have all their fields and its enumerators their present names. */
static inline scn_value sdb_evaluate_operand(sdb_exec *exec, const sdb_expr *whole,
                                             const sdb_expr *operand, scn_id id) {
    return exec->typings ? sdb_evaluate_conformed(exec, whole, operand, id)
                         : sdb_evaluate(exec, operand, id);
}

#endif
