/* The current entity. */
#include "shell/state/lookup.h"

enum { REMEMBERED_ANCESTORS = 256 };

scn_id current_entity(const shell *sh) {
    return sh->session ? scn_session_get_current(sh->session) : SCN_SCENE;
}

const char *current_locator(const shell *sh) {
    scn_id current = current_entity(sh);
    if (is_entity(current)) return text_string(&sh->place.locator);
    return current == SCN_SHELF ? "~/" : "/";
}

bool place_set(call *c, scn_id target) {
    place *here = &c->shell->place;
    scn_session_set_current(c->shell->session, target);
    text_truncate(&here->locator, 0);
    here->ancestors.count = 0;
    for (scn_id at = target; is_entity(at) && here->ancestors.count < REMEMBERED_ANCESTORS;) {
        if (!parent_of(c, at, &at)) return false;
        ids_push(&here->ancestors, at);
    }
    return add_locator(c, &here->locator, target);
}

bool place_exists(call *c, scn_id target) {
    bool alive = true;
    if (is_entity(target)) scn_entity_is_alive(c->txn, target, &alive);
    return alive;
}

static void move_up(call *c) {
    place *here = &c->shell->place;
    text gone = here->locator;
    here->locator = (text){0};
    size_t at = 0;
    while (at < here->ancestors.count && !place_exists(c, here->ancestors.items[at])) at++;
    place_set(c, at < here->ancestors.count ? here->ancestors.items[at] : SCN_SCENE);
    say("%s was destroyed; moved up to %s", text_string(&gone), current_locator(c->shell));
    text_free(&gone);
}

/* A failure to read is left for the next statement to report. */
bool place_refresh(shell *sh) {
    call c = {.shell = sh};
    scn_id current = current_entity(sh);
    if (!is_entity(current) || !call_begin(&c, NEEDS_SNAPSHOT)) return false;
    bool gone = !place_exists(&c, current);
    if (gone)
        move_up(&c);
    else
        place_set(&c, current);
    call_end(&c, false);
    return gone;
}
