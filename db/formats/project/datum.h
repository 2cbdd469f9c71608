/* The value of a property as a file gives it, before it has a type in the database. */
#ifndef SDB_DATUM_H
#define SDB_DATUM_H

#include "db/formats/import/builder.h"

/* A value that is nested deeper is kept as its text. */
enum { SDB_MAX_DATUM_DEPTH = 48 };

typedef enum sdb_datum_kind {
    SDB_DATUM_NULL,
    SDB_DATUM_BOOL,
    SDB_DATUM_INTEGER,
    SDB_DATUM_REAL,
    SDB_DATUM_TEXT,
    SDB_DATUM_BYTES,
    SDB_DATUM_LIST,
    SDB_DATUM_RECORD, /* whose names belong to its type */
    SDB_DATUM_MAP,    /* whose names are data */
    SDB_DATUM_PART, /* a reference to a file or to something in it; to nothing if `part` is NULL */
    SDB_DATUM_SLOT, /* a reference within the expanded scene: see sdb_component */
    SDB_DATUM_ANY   /* only as a type */
} sdb_datum_kind;

typedef struct sdb_datum {
    uint8_t kind;
    uint8_t element_kind; /* of a list, if the file says so even when it is empty */
    bool is_wide;         /* a number that needs 64 bits */
    bool is_untyped;      /* a text or a number from a file that spells both alike */
    bool holds_path;      /* it is, or holds, the text of a path to a node */
    uint32_t name;        /* in a record or a map */
    uint32_t size;        /* of the text or the items */
    union {
        int64_t integer;
        double real;
        struct sdb_datum *items;
        struct sdb_asset_part *part;
    };
    union {
        const char *text;          /* also of a number, if formatting it might give another */
        struct sdb_form *taken_by; /* the type that the items are known to fit */
    };
} sdb_datum;

typedef SDB_ARRAY(sdb_datum) sdb_data;
typedef SDB_ARRAY(scn_slice) sdb_texts;

/* Makes values in the builder's lasting memory, and numbers their names. Running out of memory
 * poisons the transaction, and gives some other value or name. Set `builder` and zero the rest. */
typedef struct sdb_data_pool {
    sdb_builder *builder;
    sdb_texts names; /* each with a NUL after it */
    sdb_map numbers;
    sdb_ids places; /* by name: where it may be in the record that is being closed */
    sdb_data stack; /* the items of the values that are open */
} sdb_data_pool;

void sdb_pool_free(sdb_data_pool *pool);

uint32_t sdb_pool_name(sdb_data_pool *pool, const char *text, size_t size);

static inline uint32_t sdb_pool_word(sdb_data_pool *pool, const char *text) {
    return sdb_pool_name(pool, text, strlen(text));
}

static inline scn_slice sdb_pool_slice(const sdb_data_pool *pool, uint64_t name) {
    return name < pool->names.count ? pool->names.items[name] : sdb_slice_of("");
}

static inline const char *sdb_pool_text(const sdb_data_pool *pool, uint64_t name) {
    return sdb_pool_slice(pool, name).data;
}

static inline void *sdb_pool_alloc(sdb_data_pool *pool, size_t count, size_t size) {
    return sdb_txn_alloc(pool->builder->txn, &pool->builder->import_arena, count, size);
}

static inline void sdb_pool_push(sdb_data_pool *pool, uint32_t name, sdb_datum item) {
    item.name = name;
    sdb_array_push(&pool->stack, item);
}

static inline void sdb_pool_add(sdb_data_pool *pool, const char *name, sdb_datum item) {
    sdb_pool_push(pool, sdb_pool_word(pool, name), item);
}

/* Makes a list, record or map of what was pushed since the stack had `start` items. Of two members
 * with one name, the last value counts. */
sdb_datum sdb_pool_close(sdb_data_pool *pool, sdb_datum_kind kind, size_t start);

/* A lasting copy of the list, but not of its texts. */
scn_slice sdb_pool_keep_texts(sdb_data_pool *pool, const sdb_texts *texts);

/* Copies the text. */
sdb_datum sdb_datum_text(sdb_data_pool *pool, const char *text, size_t size);

/* A decimal integer that fits 64 bits, or else a real number; null if the text is neither. */
sdb_datum sdb_datum_number(const char *text, size_t size);

static inline sdb_datum sdb_datum_bool(bool value) {
    return (sdb_datum){SDB_DATUM_BOOL, .integer = value};
}

static inline sdb_datum sdb_datum_integer(int64_t value) {
    return (sdb_datum){SDB_DATUM_INTEGER, .is_wide = value < INT32_MIN || value > INT32_MAX,
                       .integer = value};
}

static inline sdb_datum sdb_datum_real(double value) {
    return (sdb_datum){SDB_DATUM_REAL, .real = value};
}

static inline sdb_datum sdb_datum_slot(int64_t slot) {
    return (sdb_datum){SDB_DATUM_SLOT, .integer = slot};
}

/* An f32 holds every integer up to this. */
enum { SDB_LARGEST_WHOLE_F32 = 1 << 24 };

/* Makes an integer a real number, and leaves any other value as it is. */
void sdb_datum_make_real(sdb_datum *datum);

static inline bool sdb_datum_nests(const sdb_datum *datum) {
    return datum->kind >= SDB_DATUM_LIST && datum->kind <= SDB_DATUM_MAP;
}

static inline bool sdb_datum_refers(const sdb_datum *datum) {
    return datum->kind == SDB_DATUM_PART || datum->kind == SDB_DATUM_SLOT;
}

/* NULL if `whole` is NULL, is no record or map, or lacks the member. */
sdb_datum *sdb_datum_member(const sdb_datum *whole, uint32_t name);

/* Gives a list, record or map its own `size` items, which may then be changed. Those that are new
 * are null. False when out of memory. */
bool sdb_datum_resize(sdb_data_pool *pool, sdb_datum *whole, size_t size);

#endif
