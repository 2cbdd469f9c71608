/* A parsed statement. It never changes, and knows nothing of any database: what a run learns about
 * a node is kept in the run, under the node's slot.
 *
 * Whatever the text can repeat without nesting is a list here, so a walk over the tree recurses
 * only as deep as the text nests. */
#ifndef SDB_SYNTAX_H
#define SDB_SYNTAX_H

#include "query/parse/lexer.h"
#include "query/parse/signature.h"
#include "scenedb/query.h"
#include "storage/support/arena.h"
#include "storage/support/map.h"

#include <stdatomic.h>

typedef struct sdb_expr sdb_expr;
typedef struct sdb_selector sdb_selector;

/* A name as written, or the parameter that gives it. */
typedef struct sdb_word {
    const char *text;   /* NULL for a parameter, and where there is no word */
    uint32_t parameter; /* counts from 1; 0 for none */
    sdb_extent at;
} sdb_word;

static inline bool sdb_word_is_given(const sdb_word *word) { return word->text || word->parameter; }

/* A tag, component or field that each run looks up. */
typedef struct sdb_reference {
    bool is_tag, exact;
    bool is_open; /* it need not be a component, and whoever uses it decides what it is */
    uint32_t slot;
    sdb_word name, field;
    struct sdb_reference *next; /* in the program */
} sdb_reference;

typedef enum sdb_expr_kind {
    SDB_EXPR_LITERAL,
    SDB_EXPR_PARAMETER, /* number `slot`, from 1 */
    SDB_EXPR_TAG,
    SDB_EXPR_COMPONENT,
    SDB_EXPR_FIELD,
    SDB_EXPR_NAME, /* an element's part, the column `first`, or else as the two above */
    SDB_EXPR_SELECTOR,
    SDB_EXPR_ALIAS,     /* `first` is a column's expression */
    SDB_EXPR_AGGREGATE, /* number `slot` */
    SDB_EXPR_LIST,      /* this and all that follow have operands */
    SDB_EXPR_BRACES,    /* keys and values in turn */
    SDB_EXPR_CALL,
    SDB_EXPR_PATH,  /* a value, and the steps into it */
    SDB_EXPR_CHAIN, /* operands, applied left to right by their `join` */
    SDB_EXPR_NEGATE,
    SDB_EXPR_NOT,
    SDB_EXPR_AND,
    SDB_EXPR_OR,
    SDB_EXPR_COMPARE, /* by the second operand's `join` */
    SDB_EXPR_IN,
    SDB_EXPR_LIKE,
    SDB_EXPR_ILIKE,
    SDB_EXPR_IS_NULL
} sdb_expr_kind;

static inline bool sdb_kind_has_operands(sdb_expr_kind kind) { return kind >= SDB_EXPR_LIST; }

struct sdb_expr {
    sdb_expr_kind kind;
    /* The operator's token before this operand. For a step it is '.' before a name, '[' before an
     * index or a key, an arrow, SDB_TOKEN_EACH, or SDB_TOKEN_WHERE before a condition. */
    int join;
    bool varies;  /* from entity to entity */
    bool literal; /* made only of literals and parameters */
    bool aggregates;
    bool has_bare_keys; /* braces that are written as a struct */
    /* Of an expression with operands, among the constants. The right side of `in` or `ilike` has
     * the next one. */
    uint32_t slot;
    sdb_extent at;
    sdb_expr *first, *next; /* operands */
    union {
        const scn_value *value;
        const sdb_reference *reference;
        const sdb_selector *selector;
        const sdb_signature *function;
    };
};

static inline bool sdb_step_takes_many(const sdb_expr *step) {
    return step->join == SDB_TOKEN_EACH || step->join == SDB_TOKEN_WHERE;
}

/* From 0 to 3 for the names x, y, z and w; else -1. */
int sdb_axis_index(const scn_value *name);

/* A comparison with one side that is the same for all entities, turned so that it comes second. */
typedef struct sdb_comparison {
    const sdb_expr *varying, *constant;
    int operation;
} sdb_comparison;

/* False if the expression is not one. */
bool sdb_as_comparison(const sdb_expr *expr, sdb_comparison *out);

typedef enum sdb_axis {
    SDB_AXIS_CHILD,
    SDB_AXIS_DESCENDANT,
    SDB_AXIS_PARENT,
    SDB_AXIS_SELF /* only as the first step, and only with a filter */
} sdb_axis;

typedef struct sdb_step {
    sdb_axis axis;
    bool wild, pinned;
    sdb_word name; /* not given for `*` */
    scn_id pin;
    sdb_expr *filter; /* an SDB_EXPR_AND, or NULL */
} sdb_step;

typedef enum sdb_origin {
    SDB_ORIGIN_ID, /* an entity or a forest */
    SDB_ORIGIN_BOTH_FORESTS,
    SDB_ORIGIN_CURRENT,
    SDB_ORIGIN_PARAMETER,
    SDB_ORIGIN_TERMS
} sdb_origin;

typedef enum sdb_set_operator { SDB_UNION, SDB_INTERSECT, SDB_EXCEPT } sdb_set_operator;

struct sdb_selector {
    sdb_origin origin;
    scn_id id;
    sdb_word parameter;
    sdb_selector *terms;
    const sdb_step *steps;
    size_t step_count;
    sdb_set_operator join; /* as a term; SDB_UNION for the first */
    sdb_selector *next;
    bool unrooted; /* it starts with a filter, and so in the scene */
    bool relative; /* some path in it starts at the current entity */
    uint32_t slot; /* from 1 for a selector inside an expression; else 0 */
    sdb_extent at;
};

/* An entry of `select`, `group by` or `order by`, or an aggregate. */
typedef struct sdb_output {
    const sdb_expr *expr;
    const char *name;
    bool aliased, descending;
    struct sdb_output *next;
} sdb_output;

typedef struct sdb_outputs {
    sdb_output *first, *last;
    size_t count;
} sdb_outputs;

typedef struct sdb_find {
    sdb_outputs columns, groups, order, aggregates;
    const sdb_expr *having, *limit, *offset;
} sdb_find;

static inline bool sdb_find_is_grouped(const sdb_find *find) {
    return find->groups.count || find->aggregates.count;
}

/* What `create`, `set`, `add` or `remove` does with one tag, component or field. */
typedef struct sdb_edit_item {
    const sdb_reference *target; /* NULL for key(), and for the name in `rename` */
    const sdb_expr *parts;       /* the steps into the field, linked by `next` */
    const sdb_expr *value;
    sdb_extent at;
    const struct sdb_edit_item *next;
} sdb_edit_item;

typedef struct sdb_word_list {
    sdb_word word;
    const struct sdb_word_list *next;
} sdb_word_list;

/* A field, or a member of an enum. */
typedef struct sdb_declaration {
    sdb_word name;
    const char *type;                 /* as scenedb/types.h spells it; NULL for an enum's member */
    const sdb_word_list *named_types; /* the structs and enums in it */
    const sdb_expr *initial;          /* the default, or the member's number */
    const struct sdb_declaration *next;
} sdb_declaration;

typedef enum sdb_verb {
    SDB_VERB_FIND,
    SDB_VERB_COUNT,
    SDB_VERB_CREATE,
    SDB_VERB_SET,
    SDB_VERB_ADD,
    SDB_VERB_REMOVE,
    SDB_VERB_RENAME,
    SDB_VERB_MOVE,
    SDB_VERB_LINK,
    SDB_VERB_UNLINK,
    SDB_VERB_PREFAB,
    SDB_VERB_INSTANTIATE,
    SDB_VERB_ENABLE,
    SDB_VERB_DISABLE,
    SDB_VERB_STATIC,
    SDB_VERB_DYNAMIC,
    SDB_VERB_DESTROY,
    SDB_VERB_DECLARE,
    SDB_VERB_ADD_FIELD,
    SDB_VERB_DROP_FIELD,
    SDB_VERB_RENAME_FIELD,
    SDB_VERB_RENAME_TYPE,
    SDB_VERB_DROP_COMPONENT,
    SDB_VERB_LIST_INDEXES,
    SDB_VERB_INDEX,
    SDB_VERB_DROP_INDEX,
    SDB_VERB_GET_META,
    SDB_VERB_SET_META,
    SDB_VERB_BEGIN,
    SDB_VERB_COMMIT,
    SDB_VERB_ROLLBACK,
    SDB_VERB_SAVEPOINT,
    SDB_VERB_ROLLBACK_TO,
    SDB_VERB_RELEASE,
    SDB_VERB_SQL
} sdb_verb;

typedef struct sdb_statement {
    sdb_verb verb;
    scn_query_kind kind;
    bool explain, keep_world;
    uint32_t destroy_flags;
    sdb_extent at; /* of the verb */
    const sdb_selector *subject;
    const sdb_selector *place; /* after `to`, `under`, `from`, `as` or `create` */
    const sdb_expr *value;     /* a position, a number of copies, metadata, or what is indexed */
    const sdb_edit_item *items;
    const sdb_declaration *declarations;
    const sdb_reference *altered;
    scn_type named_kind; /* SCN_STRUCT or SCN_ENUM if the statement says so; else 0 */
    sdb_word name;       /* of a type, metadata or a savepoint; a new name; or the SQL */
    sdb_find find;
} sdb_statement;

typedef struct sdb_parameter {
    const char *name;
    sdb_extent at; /* where it first appears */
} sdb_parameter;

typedef struct sdb_program {
    atomic_uint holders;
    sdb_arena arena;
    const char *text;
    size_t base; /* where `text` stood in the caller's */
    sdb_statement statement;
    sdb_reference *references;
    const sdb_parameter *parameters;
    sdb_map parameter_numbers; /* from the name's hash, or the next free number after it */
    uint32_t reference_count, parameter_count, selector_count, constant_count;
    uint32_t nesting;
    bool names_parts; /* with `where`, or with a name that is not an axis */
} sdb_program;

sdb_program *sdb_program_retain(sdb_program *program);
void sdb_program_release(sdb_program *program);

/* Counts from 1; 0 if the program has no such parameter. */
uint32_t sdb_program_find_parameter(const sdb_program *program, const char *name);

/* The same, and the name's key in `parameter_numbers`: its own, or a free one. */
uint64_t sdb_parameter_key(const sdb_program *program, const char *name, uint32_t *out_number);

/* Points an error, which may be NULL, at a part of the program's text. */
void sdb_program_point_at(const sdb_program *program, sdb_extent at, scn_error *error);

/* For quoting a part of the text in a message, as "%.*s". */
int sdb_extent_shown(const sdb_program *program, sdb_extent at);
#define SDB_SHOWN(program, at) sdb_extent_shown((program), (at)), (program)->text + (at).start

#endif
