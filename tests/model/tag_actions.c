/* Random calls on tags. */
#include "tests/model/trial.h"

enum { MOST_TAGS = 3 };

static size_t pick_tags(trial *t, const char *out[MOST_TAGS]) {
    for (size_t i = 0; i < MOST_TAGS; i++) out[i] = pick_tag(t);
    return below(t, MOST_TAGS + 1);
}

static scn_tag_match pick_match(trial *t) { return one_in(t, 3) ? SCN_TAG_EXACT : SCN_TAG_FAMILY; }

static void add_keyless(trial *t) {
    refusals expected = 0;
    id_list ids = pick_entities(t, &expected);
    const char *tag = pick_tag(t);
    if (!succeeds(t, scn_tag_add(t->txn, tag, ids.ids, ids.count), expected)) return;
    for (size_t i = 0; i < ids.count; i++)
        if (!has_tag(at(&t->scene, ids.ids[i]), tag, SCN_TAG_EXACT))
            add_tag(at(&t->scene, ids.ids[i]), tag, 0);
}

static void add_keyed(trial *t) {
    refusals expected = 0;
    scn_id id = pick_entity(t, &expected);
    for (size_t count = 1 + below(t, 3); count > 0; count--) {
        const char *tag = pick_tag(t);
        scn_tag_key key;
        if (!succeeds(t, scn_tag_add_keyed(t->txn, id, tag, &key), expected)) return;
        adopt_tag_key(t, key, t->highest_tag_key);
        add_tag(at(&t->scene, id), tag, key);
    }
}

static void remove_keyed(trial *t) {
    scn_id id = pick_entity(t, &(refusals){0});
    entity *e = at(&t->scene, id);
    scn_tag_key key = e->tag_count ? e->tags[below(t, e->tag_count)].key : 0;
    if (key == 0) key = 1 + below(t, t->highest_tag_key);
    bool *keep = lasting(e->tag_count, sizeof *keep);
    for (size_t i = 0; i < e->tag_count; i++) keep[i] = e->tags[i].key != key;
    refusals expected = keep_tags(e, keep) ? 0 : REFUSAL(SCN_NOT_FOUND);
    succeeds(t, scn_tag_remove_keyed(t->txn, id, key), expected);
}

static void remove_by_type(trial *t) {
    scn_id id = pick_entity(t, &(refusals){0});
    entity *e = at(&t->scene, id);
    const char *tags[MOST_TAGS] = {0};
    size_t count = pick_tags(t, tags);
    scn_tag_match match = pick_match(t);
    bool except = count != 1 || one_in(t, 4);
    if (except && one_in(t, 2)) {
        except = false;
        count = 1;
    }
    bool *keep = lasting(e->tag_count, sizeof *keep);
    for (size_t i = 0; i < e->tag_count; i++) {
        bool listed = false;
        for (size_t n = 0; n < count; n++) listed |= tag_covers(tags[n], e->tags[i].tag, match);
        keep[i] = listed == except;
    }
    refusals expected = keep_tags(e, keep) ? 0 : REFUSAL(SCN_NOT_FOUND);
    succeeds(t,
             except ? scn_tag_remove_except(t->txn, id, tags, count, match)
                    : scn_tag_remove(t->txn, id, tags[0], match),
             expected);
}

static void ask_about_tags(trial *t) {
    refusals expected = 0;
    scn_id id = pick_entity(t, &expected);
    const char *tags[MOST_TAGS] = {0};
    size_t count = pick_tags(t, tags), held = 0;
    scn_tag_match match = pick_match(t);
    for (size_t i = 0; i < count; i++) held += has_tag(at(&t->scene, id), tags[i], match);
    bool answer;
    if (succeeds(t, scn_tag_has(t->txn, id, tags[0], match, &answer), expected))
        assert_int_equal(answer, has_tag(at(&t->scene, id), tags[0], match));
    if (succeeds(t, scn_tag_has_all(t->txn, id, tags, count, match, &answer), expected))
        assert_int_equal(answer, held == count);
    if (succeeds(t, scn_tag_has_any(t->txn, id, tags, count, match, &answer), expected))
        assert_int_equal(answer, held > 0);
}

const action tag_actions[] = {
    ACTION(add_keyless, 6),    ACTION(add_keyed, 3),      ACTION(remove_keyed, 3),
    ACTION(remove_by_type, 4), ACTION(ask_about_tags, 3), {0},
};
