#include "query/parse/syntax.h"

#include "storage/support/text.h"

#include <string.h>

enum { LONGEST_SHOWN = 80 };

sdb_program *sdb_program_retain(sdb_program *program) {
    atomic_fetch_add(&program->holders, 1);
    return program;
}

void sdb_program_release(sdb_program *program) {
    if (!program || atomic_fetch_sub(&program->holders, 1) > 1) return;
    sdb_map_free(&program->parameter_numbers);
    sdb_arena_free(&program->arena);
    sdb_free(program);
}

uint64_t sdb_parameter_key(const sdb_program *program, const char *name, uint32_t *out_number) {
    for (uint64_t key = sdb_hash(name, strlen(name)) | 1;; key += 2) {
        const uint64_t *number = sdb_map_find(&program->parameter_numbers, key);
        *out_number = number ? (uint32_t)*number : 0;
        if (!number || !strcmp(program->parameters[*number - 1].name, name)) return key;
    }
}

uint32_t sdb_program_find_parameter(const sdb_program *program, const char *name) {
    uint32_t number;
    sdb_parameter_key(program, name, &number);
    return number;
}

void sdb_program_point_at(const sdb_program *program, sdb_extent at, scn_error *error) {
    if (!error || program->base + at.end > INT32_MAX) return;
    error->offset = (int32_t)(program->base + at.start);
    error->length = (int32_t)(at.end - at.start);
}

int sdb_extent_shown(const sdb_program *program, sdb_extent at) {
    const char *text = program->text + at.start;
    uint32_t size = 0;
    while (size < at.end - at.start && size < LONGEST_SHOWN && (uint8_t)text[size] >= ' ') size++;
    return (int)sdb_utf8_prefix(text, size);
}

static int mirrored(int operation) {
    switch (operation) {
    case '<': return '>';
    case '>': return '<';
    case SDB_TOKEN_AT_MOST: return SDB_TOKEN_AT_LEAST;
    case SDB_TOKEN_AT_LEAST: return SDB_TOKEN_AT_MOST;
    default: return operation;
    }
}

bool sdb_as_comparison(const sdb_expr *expr, sdb_comparison *out) {
    if (expr->kind != SDB_EXPR_COMPARE) return false;
    const sdb_expr *left = expr->first, *right = left->next;
    *out = left->varies ? (sdb_comparison){left, right, right->join}
                        : (sdb_comparison){right, left, mirrored(right->join)};
    return left->varies != right->varies;
}

int sdb_axis_index(const scn_value *name) {
    static const char axes[4] = {'x', 'y', 'z', 'w'};
    if (name->kind != SCN_KIND_STRING || name->size != 1) return -1;
    const char *axis = memchr(axes, *(const char *)name->data, sizeof axes);
    return axis ? (int)(axis - axes) : -1;
}
