#include "shell/explorer/json.h"

#include <inttypes.h>

enum { MOST_NAMES = 20000 };

void begin_member(text *t, const char *key, const char *opening) {
    text_add_json_key(t, key);
    text_add(t, opening);
}

void begin_element(text *t, const char *opening) {
    if (t->data[t->size - 1] != '[') text_add(t, ",");
    text_add(t, opening);
}

void put_value(text *t, const char *key, scn_value value) {
    text_add_json_key(t, key);
    text_add_json(t, &value);
}

void add_literal(request *r, const scn_value *value) {
    text literal = {0};
    text_add_literal(&literal, value);
    text_add_quoted(&r->json, literal.data, literal.size);
    text_free(&literal);
    if (value->kind == SCN_KIND_ENTITY) mention(r, (scn_id)value->integer);
}

void put_literal(request *r, const char *key, const scn_value *value) {
    text_add_json_key(&r->json, key);
    add_literal(r, value);
}

void mention(request *r, scn_id entity) {
    if (is_entity(entity) && r->mentioned.count < MOST_NAMES) ids_push(&r->mentioned, entity);
}

bool put_names(request *r) {
    call *c = &r->call;
    ids_sort(&r->mentioned);
    begin_member(&r->json, "names", "{");
    for (size_t i = 0; i < r->mentioned.count; i++) {
        scn_id entity = r->mentioned.items[i];
        const char *name = NULL;
        scn_status status = scn_entity_get_name(c->txn, entity, &name);
        if (status != SCN_NOT_FOUND && !ok(c, status)) return false;
        char key[24];
        snprintf(key, sizeof key, "%" PRIu64, entity);
        put_value(&r->json, key, status == SCN_OK ? string_value(name) : null_value());
    }
    text_add(&r->json, "}");
    return true;
}

void put_summary(request *r, const summary *f) {
    text *t = &r->json, makeup = {0};
    text_add_makeup(&r->call, &makeup, f);
    put_count(t, "id", f->id);
    put_string(t, "name", f->name);
    put_string(t, "class", text_string(&makeup));
    text_free(&makeup);
    put_flag(t, "enabled", f->enabled);
    put_count(t, "children", f->children);
    put_value(t, "tags", f->tags);
    put_value(t, "components", f->components);
}

void put_difference(request *r, const scn_difference *d) {
    put_string(&r->json, "kind", scn_difference_kind_name(d->kind));
    put_string(&r->json, "subject", d->subject);
    put_string(&r->json, "field", d->field);
    put_literal(r, "old", &d->old_value);
    put_literal(r, "new", &d->new_value);
}
