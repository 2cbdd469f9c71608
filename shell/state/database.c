/* Opening the file when it is first needed, and the transactions of commands. */
#include "shell/state/output_file.h"
#include "shell/state/saves.h"

static const char ORIGIN[] = "shell";
enum { LONGEST_LABEL = 80 };

static void show_warning(void *context, const char *message) {
    (void)context;
    say_labelled(STYLE_YELLOW, "warning: ", message);
}

static scn_status open_file(shell *sh, bool create, scn_error *error) {
    sh->options.create_if_missing = create && !sh->options.read_only;
    bool was_missing = !file_exists(sh->path);
    scn_status status = scn_db_open(sh->path, &sh->options, &sh->db, error);
    sh->is_new = status == SCN_OK && was_missing;
    return status;
}

static scn_status open_packed(shell *sh, scn_error *error) {
    scn_source source = save_source(sh, sh->path);
    scn_db_options options = sh->options;
    options.read_only = true;
    return scn_db_open_from(&source, &options, &sh->db, error);
}

static scn_status import_path(shell *sh, scn_txn *txn, scn_import_report *report) {
    scn_import_options options = {.struct_size = sizeof options,
                                  .flags = SCN_IMPORT_FULL,
                                  .project = sh->root,
                                  .path_in_project = sh->path_in_project};
    scn_source source = scene_source(sh, sh->path);
    scn_txn_set_progress(txn, &shell_progress);
    return scn_file_import_from(txn, &source, &options, report);
}

/* Leaves the refusal as it is, unless the path is a folder or a source file. Or a dump, for --diff.
 */
static scn_status open_imported(shell *sh, scn_status refusal, scn_error *error) {
    scn_db_options options = sh->options;
    scn_txn *txn = NULL;
    scn_format format = SCN_FORMAT_AUTO;
    options.read_only = false;
    scn_status status = scn_db_create_in_memory(&options, &sh->db, error);
    if (status == SCN_OK) status = scn_txn_begin_write(sh->db, NULL, &txn, error);
    if (status != SCN_OK) return status;
    (void)scn_file_format(txn, sh->path, &format);
    if (format == SCN_FORMAT_AUTO)
        format = sh->diffs ? SCN_FORMAT_DUMP : format_by_extension(sh->path);
    sh->is_imported = format != SCN_FORMAT_AUTO && format != SCN_FORMAT_SAVE &&
                      (format != SCN_FORMAT_DUMP || sh->diffs);
    sh->in_memory = sh->out.never_spools = sh->is_imported;
    sh->has_made_up_ids = sh->is_imported && format != SCN_FORMAT_DUMP;
    scn_import_report report = {.struct_size = sizeof report};
    status = sh->is_imported ? import_path(sh, txn, &report) : refusal;
    progress_erase();
    if (status == SCN_OK && format == SCN_FORMAT_FOLDER && !report.entities && !sh->diffs) {
        sh->is_imported = false;
        status = refusal;
    }
    if (status == SCN_OK) return scn_txn_commit(txn, NULL, error);
    if (sh->is_imported) *error = *scn_txn_error(txn);
    scn_txn_abort(txn);
    return status;
}

static scn_status open_file_or_import(shell *sh, bool create, scn_error *error) {
    scn_status status = open_file(sh, create, error);
    file_kind kind = status == SCN_OK ? KIND_MISSING : file_describe(sh->path).kind;
    bool may_import = kind == KIND_FOLDER || (kind == KIND_REGULAR && status == SCN_NOT_A_DATABASE);
    return may_import ? open_imported(sh, status, error) : status;
}

static scn_status open_database(shell *sh, bool create, scn_error *error) {
    sh->options.warn = show_warning;
    sh->in_memory = !sh->path || is_packed_save(sh->path);
    sh->out.never_spools = sh->in_memory;
    if (!sh->in_memory) return open_file_or_import(sh, create, error);
    return sh->path ? open_packed(sh, error)
                    : scn_db_create_in_memory(&sh->options, &sh->db, error);
}

static bool is_other_than_a_file(const char *path) {
    file_kind kind = file_describe(path).kind;
    return kind != KIND_MISSING && kind != KIND_REGULAR;
}

static bool is_fault_of_file(const shell *sh, scn_status status) {
    switch (status) {
    case SCN_NO_FILE:
    case SCN_NOT_A_DATABASE:
    case SCN_DAMAGED:
    case SCN_NEWER_FORMAT:
    case SCN_KEY_NEEDED:
    case SCN_WRONG_KEY:
    case SCN_NOT_SEALED: return true;
    case SCN_BAD_INPUT: return sh->is_imported;
    case SCN_LIMIT:
    case SCN_UNSUPPORTED: return sh->path && sh->in_memory;
    case SCN_IO: return sh->path && is_other_than_a_file(sh->path);
    default: return false;
    }
}

static void suggest_importing(call *c) {
    const char *path = c->shell->path;
    if (format_by_extension(path) != SCN_FORMAT_AUTO)
        fail(c, "%s is not a scene database; make one of it: scenedb NEW.scndb 'import FILE'",
             path);
}

bool database_open(call *c, bool create) {
    shell *sh = c->shell;
    if (sh->db) return true;
    scn_status status = open_database(sh, create, &c->error);
    c->bad_file = is_fault_of_file(sh, status);
    /* The library names some causes itself, such as a Git LFS pointer. */
    if (status == SCN_NOT_A_DATABASE && !strstr(c->error.message, "LFS")) suggest_importing(c);
    scn_session_options options = {.struct_size = sizeof options, .origin = ORIGIN};
    if (status == SCN_OK) status = scn_session_open(sh->db, &options, &sh->session, &c->error);
    scn_undo_options undo = {
        .struct_size = sizeof undo, .origin = ORIGIN, .max_bytes = 1 << 30, .resume = true};
    if (status == SCN_OK && !sh->never_undoes)
        status = scn_undo_stack_open(sh->db, &undo, &sh->undo, &c->error);
    if (status == SCN_OK)
        scn_session_set_progress(sh->session, &shell_progress);
    else
        database_close(sh);
    return status == SCN_OK;
}

/* Holding the writer lock keeps out another process that has found the file meanwhile: it has
 * either committed already, and the file stays, or it will be told that the file is gone. */
static bool remove_if_unwritten(scn_db *db) {
    scn_write_options options = {.struct_size = sizeof options,
                                 .timeout_ms = SCN_NO_WAIT,
                                 .expect_revision = true,
                                 .expected_revision = 0};
    scn_txn *txn = NULL;
    if (scn_txn_begin_write(db, &options, &txn, NULL) != SCN_OK) return false;
    bool removed = file_remove(scn_db_path(db));
    scn_txn_abort(txn);
    return removed;
}

static bool is_unwritten(const char *path) {
    scn_peek_info info = {.struct_size = sizeof info};
    return scn_peek(path, &info, NULL, NULL) == SCN_OK && info.revision == 0;
}

void database_close(shell *sh) {
    scn_session_close(sh->session);
    scn_undo_stack_close(sh->undo);
    bool is_left = sh->is_new && !remove_if_unwritten(sh->db);
    scn_db_close(sh->db);
    if (is_left) file_remove_if_closed(sh->path, is_unwritten);
    sh->session = NULL;
    sh->undo = NULL;
    sh->db = NULL;
    sh->is_new = false;
    sh->place.previous = SCN_NO_ID;
}

void database_keep_or_remove(shell *sh, bool succeeded) {
    if (!sh->is_new || open_transaction(sh)) return;
    if (succeeded)
        sh->is_new = false;
    else
        database_close(sh);
}

scn_txn *open_transaction(const shell *sh) {
    return sh->session ? scn_session_txn(sh->session) : NULL;
}

void roll_back(shell *sh) {
    if (!open_transaction(sh)) return;
    scn_session_execute(sh->session, "rollback", NULL, NULL);
    say_labelled(STYLE_YELLOW, "warning: ", "the open transaction was rolled back");
    database_keep_or_remove(sh, false);
}

/* The statement is the commit's label, so that `log` tells what was done. */
static bool begin_write(call *c) {
    text line = {0}, label = {0};
    text_add_safe(&line, c->statement, smaller(strcspn(c->statement, "\n"), 240));
    text_add_fitted(&label, text_string(&line), line.size, LONGEST_LABEL);
    scn_write_options options = {
        .struct_size = sizeof options, .origin = ORIGIN, .waiting = &shell_progress};
    if (label.size <= SCN_MAX_NAME) options.label = label.data;
    scn_status status = scn_txn_begin_write(c->shell->db, &options, &c->txn, &c->error);
    text_free(&line);
    text_free(&label);
    return status == SCN_OK;
}

static bool may_write_to_import(call *c) {
    shell *sh = c->shell;
    if (sh->options.read_only) return fail(c, "%s is open read-only", sh->path);
    if (!sh->has_warned_of_writing)
        say_labelled(STYLE_YELLOW, "warning: ",
                     "this scene was imported into memory, so changes to it are not saved; `save "
                     "FILE` keeps them in a database");
    sh->has_warned_of_writing = true;
    return true;
}

bool call_begin(call *c, need needed) {
    if (needed == NEEDS_NOTHING) return true;
    if (!database_open(c, needed == NEEDS_TO_WRITE)) return false;
    if (needed == NEEDS_FILE) return true;
    if (needed == NEEDS_TO_WRITE && c->shell->is_imported && !may_write_to_import(c)) return false;
    c->txn = open_transaction(c->shell);
    if (!c->txn && needed == NEEDS_TO_WRITE && !begin_write(c)) return false;
    if (!c->txn && scn_txn_begin_read(c->shell->db, &c->txn, &c->error) != SCN_OK) return false;
    c->progress = &shell_progress;
    scn_txn_set_progress(c->txn, c->progress);
    return true;
}

bool call_end(call *c, bool succeeded) {
    scn_txn *txn = c->txn;
    c->txn = NULL;
    if (!txn || txn == open_transaction(c->shell)) return succeeded;
    if (succeeded && interrupted()) succeeded = fail(c, "cancelled");
    if (succeeded) return scn_txn_commit(txn, NULL, &c->error) == SCN_OK;
    scn_txn_abort(txn);
    return false;
}
