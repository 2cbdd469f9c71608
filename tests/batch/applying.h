/* A batch for each test, which is applied in the stage's transaction. */
#ifndef APPLYING_H
#define APPLYING_H

#include "tests/model/stage.h"

static scn_batch *batch;
static scn_ticket *ticket;
static scn_batch_result result;

static inline void start(bool skip_missing) {
    scn_batch_destroy(batch);
    assert_ok(scn_batch_create(&(scn_batch_options){sizeof(scn_batch_options), skip_missing},
                               &batch, NULL));
}

static inline int set_up(void **state) {
    start(false);
    return set_stage(state);
}

static inline int tear_down(void **state) {
    scn_batch_destroy(batch);
    scn_ticket_close(ticket);
    batch = NULL;
    ticket = NULL;
    return strike_stage(state);
}

#undef STAGED
#define STAGED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

static inline scn_status apply(void) {
    scn_ticket_close(ticket);
    scn_status status = scn_batch_apply(txn, batch, &ticket);
    result = (scn_batch_result){sizeof result};
    if (ticket) assert_status(scn_ticket_wait(ticket, SCN_NO_WAIT, &result, NULL), status);
    scn_batch_clear(batch);
    return status;
}

static inline scn_id resolved(scn_id placeholder) {
    scn_id id;
    assert_ok(scn_ticket_resolve(ticket, placeholder, &id, NULL));
    return id;
}

static inline scn_id create(scn_id parent, const char *name) {
    scn_id placeholder;
    assert_ok(scn_batch_entity_create(batch, parent, name, &placeholder));
    return placeholder;
}

static inline scn_id keyed(const char *text) {
    scn_id placeholder;
    assert_ok(scn_batch_key(batch, &(scn_key){text}, &placeholder));
    scn_batch_entity_set_name(batch, placeholder, text);
    return placeholder;
}

#endif
