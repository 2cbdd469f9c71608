#include "db/formats/project/forms.h"

#include "db/formats/project/update.h"
#include "storage/support/text.h"

#include <math.h>
#include <stdio.h>

/* A part that lies deeper has the type `any`. */
enum { MAX_FORM_DEPTH = 20 };

/* ---- Members ---- */

static uint64_t member_key(const sdb_form *form, uint32_t name) {
    return (uint64_t)form->serial << 32 | name;
}

sdb_form *sdb_form_member(const sdb_project *project, const sdb_form *form, sdb_form *likely,
                          uint32_t name) {
    if (likely && likely->name == name) return likely;
    return form->serial ? sdb_map_find_pointer(&project->members, member_key(form, name)) : NULL;
}

static sdb_form *member_for(sdb_project *project, sdb_form *form, sdb_form *likely, uint32_t name) {
    sdb_form *member = sdb_form_member(project, form, likely, name);
    if (member) return member;
    member = sdb_pool_alloc(&project->pool, 1, sizeof *member);
    if (!member) return NULL;
    member->name = name;
    if (!form->serial) form->serial = (uint32_t)project->members.count + 1;
    *(form->last ? &form->last->next : &form->first) = member;
    form->last = member;
    sdb_project_put(project, &project->members, member_key(form, name), member);
    return member;
}

static sdb_form *element_for(sdb_project *project, sdb_form *form) {
    if (!form->element) form->element = sdb_pool_alloc(&project->pool, 1, sizeof *form);
    return form->element;
}

/* ---- Taking values ---- */

static bool is_number(uint8_t kind) { return kind == SDB_DATUM_INTEGER || kind == SDB_DATUM_REAL; }

static void widen(sdb_form *form, uint8_t kind) {
    if (form->kind == SDB_DATUM_NULL || form->kind == kind) {
        form->kind = kind;
    } else if (is_number(form->kind) && is_number(kind)) {
        form->kind = SDB_DATUM_REAL;
    } else {
        bool is_text = (is_number(form->kind) && kind == SDB_DATUM_TEXT) ||
                       (is_number(kind) && form->kind == SDB_DATUM_TEXT);
        form->kind = is_text && form->is_untyped ? SDB_DATUM_TEXT : SDB_DATUM_ANY;
    }
}

static void take(sdb_project *project, sdb_form *form, sdb_datum *datum, int depth);

static void take_items(sdb_project *project, sdb_form *form, sdb_datum *whole, int depth) {
    if (whole->kind != SDB_DATUM_RECORD) {
        sdb_form *element = element_for(project, form);
        if (element && whole->element_kind) widen(element, whole->element_kind);
        for (size_t at = 0; element && at < whole->size; at++)
            take(project, element, &whole->items[at], depth + 1);
        return;
    }
    form->records++;
    sdb_form *member = form->first;
    for (size_t at = 0; at < whole->size; at++, member = member->next) {
        member = member_for(project, form, member, whole->items[at].name);
        if (!member) return;
        member->count++;
        take(project, member, &whole->items[at], depth + 1);
    }
}

static void take(sdb_project *project, sdb_form *form, sdb_datum *datum, int depth) {
    form->has_null |= datum->kind == SDB_DATUM_NULL;
    form->is_untyped |= datum->is_untyped;
    if (datum->kind == SDB_DATUM_NULL) return;
    widen(form, sdb_datum_refers(datum) ? SDB_DATUM_PART : datum->kind);
    if (datum->kind == SDB_DATUM_REAL) {
        form->has_wide_real |= datum->is_wide;
        form->is_beyond_f32 |= datum->is_wide && isinf((float)datum->real);
    } else if (datum->kind == SDB_DATUM_INTEGER) {
        form->has_wide_integer |= datum->is_wide;
        form->has_large_integer |=
            datum->integer > SDB_LARGEST_WHOLE_F32 || datum->integer < -SDB_LARGEST_WHOLE_F32;
    } else if (sdb_datum_nests(datum) && depth == MAX_FORM_DEPTH) {
        form->kind = SDB_DATUM_ANY;
    } else if (sdb_datum_nests(datum) && form->kind == datum->kind && datum->taken_by != form) {
        /* The instances of a prefab share most of its values. */
        datum->taken_by = form;
        take_items(project, form, datum, depth);
    }
}

void sdb_form_take(sdb_project *project, sdb_form *form, sdb_datum *datum) {
    take(project, form, datum, 0);
}

bool sdb_class_declare(sdb_project *project, sdb_class *class, sdb_datum initial) {
    sdb_form *member = class ? member_for(project, &class->form, NULL, initial.name) : NULL;
    sdb_datum *kept =
        member && !member->initial ? sdb_pool_alloc(&project->pool, 1, sizeof *kept) : NULL;
    if (!kept) return false;
    *kept = initial;
    member->initial = kept;
    take(project, member, kept, 1);
    return true;
}

/* ---- Starting from a stored type ---- */

/* With a NULL form, it only tells whether an import could have made the type. */
static bool take_type(sdb_project *project, sdb_form *form, const sdb_datatype *type, int depth);

static bool take_member(sdb_project *project, sdb_form *form, const char *name,
                        const sdb_datatype *type, int depth) {
    sdb_form *member =
        form ? member_for(project, form, NULL, sdb_pool_word(&project->pool, name)) : NULL;
    if (member) member->count = form->records = 1;
    return take_type(project, member, type, depth + 1);
}

static uint8_t kind_of_type(const sdb_datatype *type) {
    switch (type->kind) {
    case SCN_BOOL: return SDB_DATUM_BOOL;
    case SCN_I32:
    case SCN_I64: return SDB_DATUM_INTEGER;
    case SCN_F32:
    case SCN_F64: return SDB_DATUM_REAL;
    case SCN_STRING: return SDB_DATUM_TEXT;
    case SCN_BYTES: return SDB_DATUM_BYTES;
    case SCN_ENTITY: return SDB_DATUM_PART;
    case SCN_ANY: return SDB_DATUM_ANY;
    case SCN_VEC2:
    case SCN_VEC3:
    case SCN_VEC4:
    case SCN_STRUCT: return SDB_DATUM_RECORD;
    case SCN_ARRAY: return sdb_is_list(type) ? SDB_DATUM_LIST : SDB_DATUM_NULL;
    case SCN_MAP: return type->key->kind == SCN_STRING ? SDB_DATUM_MAP : SDB_DATUM_NULL;
    default: return SDB_DATUM_NULL;
    }
}

static bool take_type(sdb_project *project, sdb_form *form, const sdb_datatype *type, int depth) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    bool is_optional = type->kind == SCN_OPTIONAL;
    if (is_optional) type = type->element;
    uint8_t kind = kind_of_type(type);
    /* A struct that holds itself, or holds one struct many times over, is no import's. */
    if (!kind || depth > MAX_FORM_DEPTH || ++project->stored_parts > 1 << 24) return false;
    if (form) {
        form->kind = kind;
        form->has_null = is_optional;
        form->has_wide_real = type->kind == SCN_F64;
        form->has_wide_integer = type->kind == SCN_I64;
        form->has_large_integer = kind == SDB_DATUM_INTEGER;
    }
    if (kind == SDB_DATUM_LIST || kind == SDB_DATUM_MAP)
        return take_type(project, form ? element_for(project, form) : NULL, type->element,
                         depth + 1);
    bool fits = true;
    for (size_t at = 0; fits && sdb_is_vector(type->kind) && at < type->count; at++)
        fits = take_member(project, form, axes[at % 4], &sdb_simple_types[SCN_F32], depth);
    for (size_t at = 0; fits && type->kind == SCN_STRUCT && at < type->field_count; at++)
        fits = take_member(project, form, type->fields[at].name, type->fields[at].datatype, depth);
    return fits;
}

static bool take_component(sdb_project *project, sdb_class *class, const sdb_type *type) {
    bool fits = true;
    if (class) class->form.records = 1;
    for (size_t at = 0; fits && at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        if (strcmp(field->name, SDB_SPILL_FIELD) != 0) {
            fits =
                take_member(project, class ? &class->form : NULL, field->name, field->datatype, 0);
        } else if (class) {
            class->is_spilling = true;
        } else {
            fits = !strcmp(sdb_datatype_text(field->datatype).text, "map<string, any>");
        }
    }
    return fits;
}

/* ---- Classes ---- */

static bool may_extend(sdb_project *project, const sdb_type *type) {
    uint64_t holders = 0;
    if (!sdb_is_imported_type(project, type->name))
        (void)scn_schema_count(sdb_project_txn(project), type->name, &holders);
    return !holders && take_component(project, NULL, type);
}

static sdb_class *class_named(sdb_project *project, scn_slice name, const char *suffix) {
    enum { LONGEST = SCN_MAX_NAME - 40 };
    char text[SCN_MAX_NAME + 1];
    size_t size = sdb_utf8_without_cut(name.data, name.count < LONGEST ? name.count : LONGEST);
    const char *nul = memchr(name.data, 0, size);
    if (nul) size = (size_t)(nul - (const char *)name.data);
    memcpy(text, name.data, size);
    size += sdb_text_copy_out(suffix, strlen(suffix), text + size, sizeof text - size);
    uint64_t key = sdb_folded_key(text, size);
    sdb_class *class = sdb_map_find_pointer(&project->classes, key);
    if (class) return class;
    scn_txn *txn = sdb_project_txn(project);
    const sdb_type *stored = sdb_type_find_folded(txn, text);
    if (stored ? !may_extend(project, stored) : sdb_type_find(txn, text) != NULL) {
        if (size >= LONGEST) size = (size_t)snprintf(text, sizeof text, "_%x", (unsigned)key);
        class = class_named(project, (scn_slice){text, size}, "_imported");
    } else if ((class = sdb_pool_alloc(&project->pool, 1, sizeof *class))) {
        const char *spelled = stored ? stored->name : text;
        class->name = sdb_builder_keep(project->builder, spelled, strlen(spelled));
        class->form.kind = SDB_DATUM_RECORD;
        if (stored) take_component(project, class, stored);
        sdb_array_push(&project->class_list, class);
    }
    if (!sdb_txn_check_memory(txn, project->class_list.failed)) return NULL;
    sdb_project_put(project, &project->classes, key, class);
    return class;
}

sdb_class *sdb_project_script_class(sdb_project *project, scn_slice name, bool is_taken) {
    static const char *const reserved[] = {"",          "Transform",   "PostTransform", "Source",
                                           "Asset",     "ImportState", "Instance",      "Signals",
                                           "GodotNode", "GltfMesh",    "UnityObject",   "GltfSkin",
                                           "GltfLight", "GltfCamera",  "GltfExtras"};
    char text[16];
    if (sdb_text_copy_out(name.data, name.count, text, sizeof text) < sizeof text) {
        for (size_t at = 0; at < SDB_COUNT(reserved); at++)
            is_taken |= sdb_text_equal_folded(text, reserved[at]);
    }
    return class_named(project, name, is_taken || !*text ? "_script" : "");
}

sdb_class *sdb_project_class(sdb_project *project, scn_slice name) {
    return sdb_project_script_class(project, name, false);
}

sdb_class *sdb_project_instance_class(sdb_project *project) {
    sdb_data_pool *pool = &project->pool;
    sdb_class *class = class_named(project, sdb_slice_of("Instance"), "");
    if (!class || class->is_used) return class;
    class->is_used = true;
    sdb_class_declare(project, class,
                      (sdb_datum){SDB_DATUM_PART, .name = sdb_pool_word(pool, "source")});
    sdb_class_declare(
        project, class,
        (sdb_datum){SDB_DATUM_LIST, SDB_DATUM_PART, .name = sdb_pool_word(pool, "bases")});
    sdb_class_declare(project, class,
                      (sdb_datum){SDB_DATUM_BOOL, .name = sdb_pool_word(pool, "expanded")});
    return class;
}

sdb_class *sdb_project_signals_class(sdb_project *project) {
    sdb_data_pool *pool = &project->pool;
    sdb_class *class = class_named(project, sdb_slice_of("Signals"), "");
    if (!class || class->is_used) return class;
    class->is_used = true;
    uint32_t name = sdb_pool_word(pool, "connections");
    sdb_class_declare(project, class, (sdb_datum){SDB_DATUM_LIST, .name = name});
    /* The list has its type also in a project without connections. */
    size_t start = pool->stack.count;
    sdb_pool_add(pool, "signal", sdb_datum_text(pool, "", 0));
    sdb_pool_add(pool, "to", (sdb_datum){SDB_DATUM_PART});
    sdb_pool_add(pool, "method", sdb_datum_text(pool, "", 0));
    sdb_datum example = sdb_pool_close(pool, SDB_DATUM_RECORD, start);
    sdb_form *list = sdb_form_member(project, &class->form, NULL, name);
    if (list && list->element) take(project, list->element, &example, 2);
    return class;
}
