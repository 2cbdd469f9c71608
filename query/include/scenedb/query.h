/* The query language: prepared selectors and statements, cursors, result rows, sessions, and help
 * for programs that edit statements. The rules in base.h apply throughout.
 *
 * An error's offset counts from the start of the text that was prepared. Besides the statuses of
 * the change that it makes, running a query can give SCN_NOT_FOUND (an unknown component or field),
 * SCN_WRONG_TYPE, SCN_OUT_OF_RANGE (overflow), SCN_AMBIGUOUS, SCN_CANCELLED, and SCN_INVALID (a
 * parameter without a value).
 *
 * Relative paths start at a `current` entity or forest; SCN_NO_ID stands for SCN_SCENE. */
#ifndef SCENEDB_QUERY_H
#define SCENEDB_QUERY_H

#include "scenedb/component.h"

SCN_BEGIN_DECLS

#define SCN_MAX_STATEMENT ((size_t)16 << 20) /* bytes */
#define SCN_MAX_NESTING 256                  /* brackets, calls, `not` and `-` inside each other */

/* ---- Preparing ---- */

/** A parsed statement or selector, and the values of its parameters. It belongs to no database:
 *  names are looked up each time it runs. Whatever is opened from it has its own copy. */
typedef struct scn_query scn_query;

/** Parses a statement. A selector that does not start with a name also counts as one, and runs like
 *  `find`. With `out_consumed` NULL the text must hold exactly one statement. Otherwise it gets the
 *  offset of the rest, also on SCN_SYNTAX, and SCN_DONE means that no statement was left. End with
 *  scn_query_destroy. Fails with SCN_SYNTAX or SCN_LIMIT. */
SCN_API scn_status scn_query_prepare(const char *text, scn_query **out_query, size_t *out_consumed,
                                     scn_error *error);

/** Parses a selector. With `out_consumed` NULL that must be all of the text. Otherwise anything may
 *  follow, and `*out_consumed` is where the selector ended. */
SCN_API scn_status scn_query_prepare_selector(const char *text, scn_query **out_query,
                                              size_t *out_consumed, scn_error *error);
SCN_API void scn_query_destroy(scn_query *query);

typedef enum scn_query_kind {
    SCN_QUERY_SELECTOR = 0,   /* a bare selector */
    SCN_QUERY_READ = 1,       /* find, count, explain, and meta without a value */
    SCN_QUERY_SQL = 2,        /* needs a session */
    SCN_QUERY_CHANGE = 3,     /* changes entities, and reports how many */
    SCN_QUERY_DEFINE = 4,     /* component, alter, and meta with a value */
    SCN_QUERY_TRANSACTION = 5 /* begin, commit, rollback, savepoint, release; needs a session */
} scn_query_kind;

SCN_API scn_query_kind scn_query_get_kind(const scn_query *query);

/** True for SCN_QUERY_CHANGE and SCN_QUERY_DEFINE. */
SCN_API bool scn_query_writes(const scn_query *query);

/** Lists the parameters' names, without '$', in the order they first appear. They last as long as
 *  the query. Returns how many there are. */
SCN_API size_t scn_query_parameters(const scn_query *query, const char **out_names,
                                    size_t capacity);

/** Gives `$name` a value, which stays until the next one. SCN_NOT_FOUND if the query has no such
 *  parameter; an `sql` statement accepts any name. */
SCN_API scn_status scn_query_bind(scn_query *query, const char *name, const scn_value *value,
                                  scn_error *error);

/** Takes the values of all parameters away. */
SCN_API void scn_query_unbind(scn_query *query);

/* ---- Cursors: a selector's matches, with their components as arrays of structs ---- */

typedef struct scn_cursor scn_cursor;

typedef struct scn_fetch {
    const scn_layout *layout;
    bool optional; /* the default leaves out entities that lack the component */
} scn_fetch;

typedef struct scn_cursor_options {
    size_t struct_size;
    const scn_fetch *fetch;
    size_t fetch_count;
    scn_id current;
    bool tree_order; /* depth first, the scene before the shelf; the default is by id, and faster */
} scn_cursor_options;

/** At least one match. The arrays last until the cursor's next step, or until the transaction
 *  writes or ends. They may be passed to that write. */
typedef struct scn_matches {
    size_t count;
    const scn_id *ids;
    const void *const *components; /* components[n] points at `count` structs of fetch[n] */
    const bool *const *present;    /* present[n] has `count` flags if fetch[n] is optional, else it
                                      is NULL; an absent component reads as its defaults */
} scn_matches;

/** `selector` is of kind SCN_QUERY_SELECTOR. In a write transaction the matches are those of this
 *  moment, so the caller may write as it goes: a later batch has the newest values, and leaves out
 *  entities that were destroyed or lost a required component. End with scn_cursor_close. */
SCN_API scn_status scn_cursor_open(scn_txn *txn, const scn_query *selector,
                                   const scn_cursor_options *options, scn_cursor **out_cursor);

/** SCN_DONE after the last batch. */
SCN_API scn_status scn_cursor_next(scn_cursor *cursor, scn_matches *out_matches);
SCN_API void scn_cursor_close(scn_cursor *cursor);

/** The selector's only match, or the forest that a path such as `/` or `..` leads to. SCN_NOT_FOUND
 *  for none; SCN_AMBIGUOUS, with a list in the message, for several. */
SCN_API scn_status scn_query_one(scn_txn *txn, const scn_query *selector, scn_id current,
                                 scn_id *out_id);

/* ---- Statements and their rows ---- */

typedef struct scn_rows scn_rows;

/** Runs a statement, all or nothing. A change is complete when the call returns. Rows are computed
 *  as they are read, so `txn` must last until then; if it writes meanwhile, the matches stay, less
 *  any that were destroyed. `out_rows` may be NULL. End with scn_rows_close. SCN_INVALID for a
 *  statement that needs a session. */
SCN_API scn_status scn_query_run(scn_txn *txn, const scn_query *query, scn_id current,
                                 scn_rows **out_rows);

/** Prepares and runs each statement of the text, and stops at the first that fails; those before
 *  it stay done. `out_rows`, which may be NULL, gets the rows of the last. */
SCN_API scn_status scn_txn_execute(scn_txn *txn, const char *text, scn_rows **out_rows);

/** A statement that gives no table has no columns. A name lasts as long as the rows, and is NULL
 *  past the last column. */
SCN_API size_t scn_rows_column_count(const scn_rows *rows);
SCN_API const char *scn_rows_column_name(const scn_rows *rows, size_t column);

/** Points `*out_values` at a value for each column, valid until the next call on `rows` or until
 *  their transaction writes or ends. SCN_DONE after the last row. */
SCN_API scn_status scn_rows_next(scn_rows *rows, const scn_value **out_values, scn_error *error);

/** How many entities the statement changed. */
SCN_API uint64_t scn_rows_changed(const scn_rows *rows);

/** Lists what `create` or `prefab` made, or the root of each copy that `instantiate` made. Returns
 *  how many there are. */
SCN_API size_t scn_rows_created(const scn_rows *rows, scn_id *out_ids, size_t capacity);
SCN_API void scn_rows_close(scn_rows *rows);

/* ---- Sessions: statements that look after their own transactions ---- */

/** Outside `begin` and `commit`, each statement is a transaction of its own, and the session holds
 *  no snapshot once its rows are read or closed. Between them it must stay on one thread. */
typedef struct scn_session scn_session;

typedef struct scn_session_options {
    size_t struct_size;
    const char *origin;      /* of its commits, as in scn_write_options */
    const char *mirror_path; /* the file that `sql` uses; default: one in the user's cache folder */
} scn_session_options;

/** End with scn_session_close, which rolls back an open transaction. */
SCN_API scn_status scn_session_open(scn_db *db, const scn_session_options *options,
                                    scn_session **out_session, scn_error *error);
SCN_API void scn_session_close(scn_session *session);

/** scn_query_run for any statement. A change outside a transaction is committed when the call
 *  returns. In a read-only database, `begin` holds one snapshot. SCN_INVALID for `begin` or `sql`
 *  inside a transaction, and for `commit`, `rollback` or a savepoint outside one. */
SCN_API scn_status scn_session_run(scn_session *session, const scn_query *query,
                                   scn_rows **out_rows, scn_error *error);

/** scn_txn_execute for any statements. */
SCN_API scn_status scn_session_execute(scn_session *session, const char *text, scn_rows **out_rows,
                                       scn_error *error);

/** The transaction that `begin` opened, or NULL. Other calls may use it, but must not end it. */
SCN_API scn_txn *scn_session_txn(const scn_session *session);

/** SCN_SCENE at first. It is not checked: from a destroyed entity, relative paths match nothing. */
SCN_API scn_id scn_session_get_current(const scn_session *session);
SCN_API void scn_session_set_current(scn_session *session, scn_id current);

/** Labels the transactions that begin from now on, cut to fit the log. NULL stops that. */
SCN_API void scn_session_set_label(scn_session *session, const char *label);

/** Lets the statements that start from now on report and be cancelled. NULL stops that. */
SCN_API void scn_session_set_progress(scn_session *session, const scn_progress *progress);

/* ---- For shells and editors ---- */

typedef struct scn_statement_span {
    size_t start;  /* after blanks, comments, empty statements and a byte-order mark */
    size_t length; /* without the comment, ';' or line end after it */
    size_t next;   /* where the rest of the text starts */
    bool finished; /* false if the text ends while a bracket or quote is open, or after a comma or
                      an operator that carries the statement on to the next line */
} scn_statement_span;

/** Finds the first statement without parsing it, so it serves for a host's own commands too. The
 *  text after `sql` follows SQL's quoting. False if there is no statement. */
SCN_API bool scn_statement_split(const char *text, scn_statement_span *out_span);

/** True unless the last statement of the text needs another line. */
SCN_API bool scn_statement_is_finished(const char *text);

typedef enum scn_completion_kind {
    SCN_COMPLETION_KEYWORD = 0,
    SCN_COMPLETION_ENTITY = 1, /* a path step, quoted if need be; ends in '/' if it has children */
    SCN_COMPLETION_TAG = 2,    /* the part after '#' */
    SCN_COMPLETION_COMPONENT = 3,
    SCN_COMPLETION_FIELD = 4,
    SCN_COMPLETION_FUNCTION = 5 /* ends in "(", or in "()" if it takes no argument */
} scn_completion_kind;

typedef struct scn_completion {
    const char *text;
    scn_completion_kind kind;
} scn_completion;

typedef struct scn_completions {
    size_t start;                /* an item replaces the text from here to its end */
    const scn_completion *items; /* sorted, each once */
    size_t count;
    bool partial; /* there may be more: the search stops early so that it stays quick */
} scn_completions;

typedef struct scn_complete_options {
    size_t struct_size;
    scn_id current;
    bool selector; /* the text is a selector; the default is statements */
} scn_complete_options;

/** Lists what may finish the last word of `text`, which is all that stands before the caret. With
 *  `txn` NULL it offers only keywords and functions. End with scn_completions_destroy. */
SCN_API scn_status scn_complete(scn_txn *txn, const char *text, const scn_complete_options *options,
                                scn_completions **out_completions, scn_error *error);
SCN_API void scn_completions_destroy(scn_completions *completions);

/** The one of `names` that a mistyped word most likely meant, or NULL if none is near. */
SCN_API const char *scn_nearest_name(const char *typed, const char *const *names, size_t count);

SCN_END_DECLS
#endif
