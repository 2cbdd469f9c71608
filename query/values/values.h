/* What the language does with values, apart from any scene. */
#ifndef SDB_VALUES_H
#define SDB_VALUES_H

#include "db/core/value.h"
#include "storage/support/arena.h"

static inline scn_value sdb_null(void) { return (scn_value){.kind = SCN_KIND_NULL}; }
static inline scn_value sdb_bool(bool truth) { return (scn_value){SCN_KIND_BOOL, truth}; }
static inline scn_value sdb_signed(int64_t number) { return (scn_value){SCN_KIND_INT, number}; }
static inline scn_value sdb_float(double real) { return (scn_value){SCN_KIND_FLOAT, .real = real}; }
static inline scn_value sdb_float32(float real) {
    return (scn_value){SCN_KIND_FLOAT32, .real = real};
}

static inline scn_value sdb_string(const char *text, size_t size) {
    return (scn_value){SCN_KIND_STRING, .data = text, .size = size};
}

static inline scn_value sdb_list(const scn_value *items, size_t count) {
    return (scn_value){SCN_KIND_LIST, .data = items, .size = count};
}

static inline bool sdb_value_is_null(const scn_value *value) {
    return value->kind == SCN_KIND_NULL;
}

static inline bool sdb_value_is_float(const scn_value *value) {
    return value->kind == SCN_KIND_FLOAT || value->kind == SCN_KIND_FLOAT32;
}

/* Booleans and entities count as integers, as they do in the mirror. */
static inline bool sdb_value_is_integer(const scn_value *value) {
    return value->kind == SCN_KIND_INT || value->kind == SCN_KIND_UINT ||
           value->kind == SCN_KIND_BOOL || value->kind == SCN_KIND_ENTITY;
}

static inline bool sdb_value_is_number(const scn_value *value) {
    return sdb_value_is_integer(value) || sdb_value_is_float(value);
}

/* Of a number. */
double sdb_real_of(const scn_value *number);

/* The integer that a number's whole part is. False if there is none in 64 bits. */
bool sdb_truncate(const scn_value *number, scn_value *out_integer);

/* The nearest f32, unless that would turn a finite number into an infinity. */
double sdb_round_to_f32(const scn_value *number);

/* For messages: "a string". */
const char *sdb_kind_phrase(const scn_value *value);

/* Whether both are numbers, both strings, and so on. */
bool sdb_same_sort(const scn_value *a, const scn_value *b);

/* A total order: null, numbers with NaN last, strings, bytes, lists, and then maps and structs.
 * Those two are one sort, and compare as their entries in the order of their keys. Where `b` is a
 * literal and meets an f32, it is rounded to one first. */
int sdb_value_order(const scn_value *a, const scn_value *b, bool b_is_literal);

/* Equal for values that sdb_value_order finds equal. */
uint64_t sdb_value_hash(const scn_value *value);
bool sdb_value_has_nan(const scn_value *value);

static inline bool sdb_value_can_be_key(const scn_value *value) {
    return value->kind == SCN_KIND_STRING || value->kind == SCN_KIND_NULL ||
           (sdb_value_is_integer(value) && value->kind != SCN_KIND_BOOL);
}

/* Checks the keys of a map or struct that was put together, and sorts a map's entries in place.
 * What could be no struct becomes a map. */
scn_status sdb_entries_settle(scn_value *keyed, scn_error *error);

/* Copies what the value points to into the arena. False when out of memory. */
bool sdb_value_keep(scn_value *value, sdb_arena *arena);

/* + - * / % on two numbers, by SQLite's rules. False if an integer overflows. */
bool sdb_calculate(int operation, const scn_value *a, const scn_value *b, scn_value *out);

/* The same on floats, with NaN where that gives null. */
double sdb_calculate_floats(int operation, double a, double b);

/* How many bytes of a pattern come before its first `*` or `?`. */
size_t sdb_glob_prefix(const char *pattern, size_t size);

/* Whether the text matches a pattern of `*` and `?`, in time at most the product of the sizes. */
bool sdb_glob(const char *pattern, size_t pattern_size, const char *text, size_t text_size);

#endif
