/* SceneDBNativeUndo: an undo stack. */
#include "classes.h"

typedef struct undo {
    scn_undo_stack *stack;
    variant database;
} undo;

static void end(void *instance) {
    undo *self = instance;
    scn_undo_stack_close(self->stack);
    self->stack = NULL;
    drop(&self->database);
}

/* NULL once its database was closed, which the library then refuses. */
static scn_undo_stack *stack_of(void *instance) {
    undo *self = instance;
    if (!db_of(&self->database)) end(self);
    return self->stack;
}

/* Takes a database and the most bytes to keep. */
static variant open_stack(void *instance, const variant *const *arguments) {
    undo *self = instance;
    scn_error error;
    scn_undo_options options = {sizeof options, .max_bytes = (uint64_t)as_int(arguments[1])};
    end(self);
    self->database = copy_of(arguments[0]);
    return outcome(scn_undo_stack_open(db_of(arguments[0]), &options, &self->stack, &error),
                   &error);
}

static variant begin_step(void *self, const variant *const *arguments) {
    arena memory = {0};
    scn_error error;
    const char *label = text_of(&memory, arguments[0]);
    scn_status status = scn_undo_stack_begin_step(stack_of(self), label, &error);
    arena_free(&memory);
    return outcome(status, &error);
}

static variant end_step(void *self, const variant *const *arguments) {
    (void)arguments;
    scn_error error;
    return outcome(scn_undo_stack_end_step(stack_of(self), &error), &error);
}

/* Takes whether to redo, how many steps, and an scn_resolution. */
static variant travel(void *self, const variant *const *arguments) {
    scn_error error;
    scn_apply_options options = {sizeof options, (scn_resolution)as_int(arguments[2])};
    scn_status status = (as_bool(arguments[0]) ? scn_undo_stack_redo : scn_undo_stack_undo)(
        stack_of(self), (size_t)as_int(arguments[1]), &options, NULL, NULL, &error);
    return outcome(status, &error);
}

/* Takes whether to list those that were undone. */
static variant labels(void *self, const variant *const *arguments) {
    arena memory = {0};
    size_t room = 0, count = 0;
    bool undone = as_bool(arguments[0]);
    scn_undo_stack_list(stack_of(self), undone, NULL, 0, &room, NULL);
    scn_undo_step *steps = arena_take(&memory, room, sizeof *steps);
    if (steps) scn_undo_stack_list(stack_of(self), undone, steps, room, &count, NULL);
    variant found = construct(TYPE(ARRAY), NULL);
    for (size_t i = 0; i < count && i < room; i++)
        array_append(&found, from_string(steps[i].label));
    arena_free(&memory);
    return found;
}

static variant clear(void *self, const variant *const *arguments) {
    (void)arguments;
    scn_error error;
    return outcome(scn_undo_stack_clear(stack_of(self), &error), &error);
}

static const method METHODS_OF_UNDO[] = {{"open", "oi", open_stack},
                                         {"begin_step", "s", begin_step},
                                         {"end_step", "", end_step},
                                         {"travel", "bii", travel},
                                         {"labels", "b", labels},
                                         {"clear", "", clear},
                                         {0}};

const native_class UNDO_CLASS = {"SceneDBNativeUndo", sizeof(undo), end, METHODS_OF_UNDO};
