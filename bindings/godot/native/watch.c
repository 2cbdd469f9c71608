/* SceneDBNativeWatch: a live query. */
#include "classes.h"

typedef struct watch {
    scn_live *live;
    variant database;
} watch;

static void end(void *instance) {
    watch *self = instance;
    scn_live_close(self->live);
    self->live = NULL;
    drop(&self->database);
}

/* Takes a database, a selector, parameters and the hooks. */
static variant open_watch(void *instance, const variant *const *arguments) {
    watch *self = instance;
    arena memory = {0};
    parameters given;
    scn_error error;
    end(self);
    self->database = copy_of(arguments[0]);
    variant result = parameters_from(&memory, arguments[3], arguments[2], &given);
    scn_live_options options = {sizeof options, .enter_all = true, .parameters = given.values,
                                .parameter_count = given.count};
    const char *selector = text_of(&memory, arguments[1]);
    if (type_of(&result) == TYPE(NIL))
        result = outcome(
            scn_live_open(db_of(arguments[0]), selector, &options, &self->live, &error), &error);
    arena_free(&memory);
    return result;
}

/* Gives null if nothing was committed; else those that entered, left and changed. */
static variant step(void *instance, const variant *const *arguments) {
    (void)arguments;
    watch *self = instance;
    scn_error error;
    scn_txn *txn;
    if (!db_of(&self->database)) return failure(SCN_MISUSE, "the database was closed");
    scn_status status = scn_live_wait(self->live, 0, &error);
    if (status == SCN_TIMEOUT) return (variant){0};
    if (status == SCN_OK) status = scn_txn_begin_read(db_of(&self->database), &txn, &error);
    if (status != SCN_OK) return outcome(status, &error);
    scn_live_difference found;
    status = scn_live_step(self->live, txn, &found);
    variant result = status != SCN_OK ? outcome(status, scn_txn_error(txn))
                                      : ARRAY(ids_to_variant(found.entered, found.entered_count),
                                              ids_to_variant(found.left, found.left_count),
                                              ids_to_variant(found.changed, found.changed_count));
    scn_txn_abort(txn);
    return result;
}

static const method METHODS_OF_WATCH[] = {{"open", "osdo", open_watch}, {"step", "", step}, {0}};

const native_class WATCH_CLASS = {"SceneDBNativeWatch", sizeof(watch), end, METHODS_OF_WATCH};
