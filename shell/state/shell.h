/* The state of one run of the program, and of one statement in it. */
#ifndef SHELL_SHELL_H
#define SHELL_SHELL_H

#include "scenedb.h"
#include "shell/render/table.h"
#include "shell/terminal/files.h"

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_BAD_FILE = 3,
    EXIT_BAD_SEAL = 4,
    EXIT_PIPE_CLOSED = 141
};

typedef struct ids {
    scn_id *items;
    size_t count, capacity;
} ids;

/* Where the shell stands, remembered for when that entity is gone. */
typedef struct place {
    text locator;
    ids ancestors; /* nearest first, and the forest last */
    scn_id previous;
} place;

typedef struct shell {
    const char *path; /* NULL with --memory */
    scn_db_options options;
    scn_db *db; /* NULL while the file does not exist */
    scn_session *session;
    scn_undo_stack *undo;
    bool never_undoes; /* so its commits need not be recorded */
    bool is_new;       /* this run made the file, and nothing has been committed yet */
    bool in_memory;    /* with --memory, and once `path` has turned out to be a packed save */
    bool diffs, wants_exit_code; /* with --diff, and --exit-code */
    bool is_imported;            /* `path` is a folder or a source file, and was read into memory */
    bool has_made_up_ids;        /* and was no dump */
    bool has_warned_of_writing;
    const char *root, *path_in_project; /* for source files; or NULL */
    place place;

    const char *key_file; /* NULL without a key */
    uint8_t key[SCN_SEAL_KEY_SIZE];
    bool allow_unsealed;
    uint64_t unpack_limit; /* 0 for the library's default */

    mode mode;
    bool raw_csv;
    size_t max_rows; /* 0 until `.maxrows` sets it */
    bool timer;
    text once; /* the file for the next statement's results */
    output out;

    bool merges; /* with --merge */
    bool interactive;
    bool quitting;
    bool has_findings; /* an assertion has failed, or --exit-code has met a difference */
    unsigned script_depth;
    double hint_seconds; /* of processor time, spent on looking for near misses */
    int exit_status;     /* for the last failure */
} shell;

static inline const uint8_t *seal_key(const shell *sh) { return sh->key_file ? sh->key : NULL; }
static inline bool has_packed_file(const shell *sh) {
    return sh->path && sh->in_memory && !sh->is_imported;
}

enum { MAX_ARGUMENTS = 6, TERMINAL_ROWS = 40 };

typedef struct argument {
    bool given;
    size_t offset, length; /* in the statement */
    text word;             /* a file's or tag's name without quoting, else the text as typed */
    uint64_t number;       /* UINT64_MAX for "all" */
    scn_query *selector;
} argument;

typedef struct call {
    shell *shell;
    const char *statement;
    argument arguments[MAX_ARGUMENTS]; /* in the order of the command's usage */
    scn_txn *txn;
    const scn_progress *progress; /* the transaction's, for the shell's own long loops */
    output *out;
    text note;            /* for standard error, once the statement has succeeded */
    text hint;            /* for standard error, such as at a FILE that was probably mistyped */
    text refused_file;    /* the failure is about this file, which is not the database */
    scn_error error;      /* a failure whose status is SCN_OK has been reported already */
    bool maybe_unmatched; /* the result is one that a selector without matches gives */
    bool bad_file;        /* the failure is that the database cannot be opened, or is damaged */
} call;

/* Functions that take a call return false after putting the reason in its error. */

SDB_PRINTF(2) bool fail(call *c, const char *format, ...);
SDB_PRINTF(3) bool fail_as(call *c, scn_status status, const char *format, ...);
SDB_PRINTF(4) bool fail_at(call *c, size_t offset, size_t length, const char *format, ...);

/* Takes the status of a library call on the call's transaction. */
bool ok(call *c, scn_status status);

/* Makes an error's offset, which counts from the argument, count from the statement. */
bool fail_in(call *c, const argument *cause);

static inline bool for_people(const call *c) { return is_for_people(c->shell->mode); }

/* How much a command shows: what `.maxrows` says or else one of these, and to programs all. */
size_t row_limit(const call *c, size_t on_terminal, size_t elsewhere);
table call_table(call *c, const column *columns, size_t count);

/* A result that is one line for people and one row for programs. */
void print_answer(call *c, const char *line, const column *columns, const scn_value *values,
                  size_t count);

void ids_push(ids *list, scn_id id);

/* Sorts them, and keeps each once. */
void ids_sort(ids *list);
int compare_ids(const void *a, const void *b);

/* ---- database.c ---- */

typedef enum need { NEEDS_NOTHING, NEEDS_FILE, NEEDS_SNAPSHOT, NEEDS_TO_WRITE } need;

/* Opens the file unless it is open. With `create`, a missing one is made. */
bool database_open(call *c, bool create);
void database_close(shell *sh);

/* The transaction that `begin` opened, or NULL. */
scn_txn *open_transaction(const shell *sh);

/* Says so if there was a transaction to roll back. */
void roll_back(shell *sh);

/* Sets c->txn to the open transaction or else to a new one, which call_end ends. */
bool call_begin(call *c, need needed);
bool call_end(call *c, bool succeeded);

/* After each statement: a file that was made for work that failed is removed again. */
void database_keep_or_remove(shell *sh, bool succeeded);

/* ---- place.c ---- */

scn_id current_entity(const shell *sh);
const char *current_locator(const shell *sh);

/* A place is an entity or a forest. */
bool place_exists(call *c, scn_id target);
bool place_set(call *c, scn_id target);

/* If the current entity is gone, says so, moves up and returns true. */
bool place_refresh(shell *sh);

#endif
