/* What the inspector shows: an entity's details, and each value with its type and its parts. */
#include "shell/commands/details.h"
#include "shell/explorer/routes.h"

enum {
    MOST_LINKS = 200,
    MOST_PARTS = 500,     /* of one list or map */
    MOST_VALUES = 20000,  /* past these, nothing more is unfolded */
    LONGEST_TEXT = 65536, /* bytes of a value that can be edited */
    LONGEST_ANCESTRY = 64
};

typedef struct inspection {
    request *request;
    scn_types types;
    size_t values;
} inspection;

/* Which control edits a type, and a literal to start a new value from. */
typedef struct control {
    const char *name, *blank;
} control;

static control control_for(const scn_type_info *type) {
    switch (type->type) {
    case SCN_BOOL: return (control){"bool", "false"};
    case SCN_F32:
    case SCN_F64: return (control){"float", "0"};
    case SCN_VEC2: return (control){"vector", "[0, 0]"};
    case SCN_VEC3: return (control){"vector", "[0, 0, 0]"};
    case SCN_VEC4:
    case SCN_QUAT: return (control){"vector", "[0, 0, 0, 1]"};
    case SCN_MAT4: return (control){"vector", "[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]"};
    case SCN_STRING:
    case SCN_CHARS: return (control){"string", "\"\""};
    case SCN_BYTES: return (control){"literal", "x\"\""};
    case SCN_ENTITY: return (control){"entity", "null"};
    case SCN_ARRAY: return (control){type->count == SCN_LIST ? "list" : "array", "[]"};
    case SCN_MAP: return (control){"map", "{}"};
    case SCN_STRUCT: return (control){"struct", "{}"};
    case SCN_ENUM: return (control){"enum", "\"\""};
    case SCN_OPTIONAL:
    case SCN_ANY: return (control){"literal", "null"};
    default: return (control){"integer", "0"};
    }
}

static void put_choices(inspection *in, const char *name) {
    text *t = &in->request->json;
    begin_member(t, "choices", "[");
    for (const scn_enum_desc *e = in->types.enums; e < in->types.enums + in->types.enum_count; e++)
        for (size_t i = 0; strcmp(e->name, name) == 0 && i < e->enumerator_count; i++) {
            begin_element(t, "");
            text_add_quoted(t, e->enumerators[i].name, strlen(e->enumerators[i].name));
        }
    text_add(t, "]");
}

static const scn_struct_desc *struct_named(const inspection *in, const char *name) {
    for (size_t i = 0; i < in->types.struct_count; i++)
        if (strcmp(in->types.structs[i].name, name) == 0) return &in->types.structs[i];
    return NULL;
}

static void put_text(request *r, const scn_value *value) {
    if (scn_value_format(value, NULL, 0) <= LONGEST_TEXT) put_literal(r, "text", value);
    if (has_parts(value) || value->kind == SCN_KIND_STRING || value->kind == SCN_KIND_BYTES)
        put_count(&r->json, "size", value->size);
}

static bool put_typed(inspection *in, const scn_value *value, const char *spelled);

/* A struct's fields come in the order of its `members`. All other parts are of type `element`. */
static bool put_parts(inspection *in, const scn_value *whole, const scn_struct_desc *members,
                      const char *element) {
    text *t = &in->request->json, step = {0};
    bool added = true;
    begin_member(t, "parts", "[");
    for (size_t i = 0; added && i < smaller(whole->size, MOST_PARTS); i++) {
        text_truncate(&step, 0);
        text_add_step(&step, whole, i);
        begin_element(t, "{");
        put_string(t, "step", step.data);
        bool is_member = members && i < members->member_count;
        added = put_typed(in, part_of(whole, i), is_member ? members->members[i].type : element);
        text_add(t, "}");
    }
    text_add(t, "]");
    text_free(&step);
    return added;
}

/* The recursion ends within SCN_MAX_VALUE_DEPTH. */
static bool put_typed(inspection *in, const scn_value *value, const char *spelled) {
    call *c = &in->request->call;
    text *t = &in->request->json;
    scn_type_info type, element;
    if (!ok(c, scn_schema_type_info(c->txn, spelled, &type))) return false;
    put_string(t, "type", spelled);
    if (type.type == SCN_OPTIONAL) {
        put_flag(t, "optional", true);
        if (!ok(c, scn_schema_type_info(c->txn, type.element, &type))) return false;
        put_string(t, "blank", control_for(&type).blank);
    }
    put_string(t, "control", control_for(&type).name);
    put_text(in->request, value);
    if (type.type == SCN_ENUM) put_choices(in, type.name);
    if (type.type == SCN_ARRAY || type.type == SCN_MAP) {
        if (!ok(c, scn_schema_type_info(c->txn, type.element, &element))) return false;
        put_string(t, "blank_part", control_for(&element).blank);
    }
    if (++in->values > MOST_VALUES || !has_parts(value)) return true;
    return put_parts(in, value, type.type == SCN_STRUCT ? struct_named(in, type.name) : NULL,
                     type.element ? type.element : "any");
}

static bool put_components(request *r, const details *s) {
    call *c = &r->call;
    inspection in = {r};
    bool added = ok(c, scn_schema_types(c->txn, &in.types));
    begin_member(&r->json, "values", "[");
    for (size_t i = 0; added && i < s->summary.components.size; i++) {
        const char *name = details_component_name(s, i);
        scn_entry room[SCN_MAX_FIELDS];
        scn_value fields;
        scn_struct_desc members;
        begin_element(&r->json, "{");
        put_string(&r->json, "name", name);
        added = details_read_component(c, s, i, room, &fields) &&
                ok(c, scn_schema_describe(c->txn, name, &members)) &&
                put_parts(&in, &fields, &members, "any");
        text_add(&r->json, "}");
    }
    text_add(&r->json, "]");
    return added;
}

static void put_entities(request *r, const char *key, const scn_id *entities, size_t count) {
    begin_member(&r->json, key, "{");
    put_count(&r->json, "total", count);
    begin_member(&r->json, "links", "[");
    for (size_t i = 0; i < smaller(count, MOST_LINKS); i++) {
        begin_element(&r->json, "{");
        put_count(&r->json, "id", entities[i]);
        text_add(&r->json, "}");
        mention(r, entities[i]);
    }
    text_add(&r->json, "]}");
}

static void put_referrers(request *r, const details *s) {
    text through = {0};
    begin_member(&r->json, "referrers", "{");
    put_count(&r->json, "total", s->referrer_count);
    begin_member(&r->json, "links", "[");
    for (size_t i = 0; i < smaller(s->referrer_count, MOST_LINKS); i++) {
        const reference *from = &s->referrers[i];
        text_truncate(&through, 0);
        text_printf(&through, "%s.%s%s", from->component, from->field, text_string(&from->steps));
        begin_element(&r->json, "{");
        put_count(&r->json, "id", from->from);
        put_string(&r->json, "through", through.data);
        text_add(&r->json, "}");
        mention(r, from->from);
    }
    text_add(&r->json, "]}");
    text_free(&through);
}

/* The nearest first. */
static bool put_ancestors(request *r, scn_id parent) {
    scn_id ancestors[LONGEST_ANCESTRY];
    size_t count = 0;
    while (is_entity(parent) && count < COUNT_OF(ancestors)) {
        ancestors[count++] = parent;
        if (!parent_of(&r->call, parent, &parent)) return false;
    }
    put_entities(r, "ancestors", ancestors, count);
    return true;
}

static bool put_details(request *r, const details *s) {
    text *t = &r->json;
    scn_value name = string_value(s->summary.name);
    put_summary(r, &s->summary);
    put_string(t, "locator", s->summary.locator.data);
    put_literal(r, "name_text", &name);
    put_literal(r, "key", &s->key);
    put_flag(t, "static", s->is_static);
    put_flag(t, "shelved", s->shelved);
    put_value(t, "world", list_value(s->world, 3));
    put_entities(r, "members", s->members.items, s->members.count);
    put_entities(r, "owners", s->owners.items, s->owners.count);
    put_referrers(r, s);
    return put_ancestors(r, s->parent) && put_components(r, s);
}

bool route_entity(request *r) {
    call *c = &r->call;
    scn_id entity = place_parameter(r, "id");
    references all = {0};
    details s = {0};
    bool done = references_find(c, &(ids){&entity, 1, 1}, &all) &&
                details_read(c, entity, &s, &all) && put_details(r, &s);
    details_free(&s);
    references_free(&all);
    return done;
}
