/* Settles the forms as types, and brings the stored schema up to them. Records with the same fields
 * are one struct, which is named after the first property that has it. */
#include "db/formats/project/forms.h"

#include "db/components/component.h"
#include "storage/support/text.h"

#include <stdio.h>

typedef struct settler {
    sdb_project *project;
    scn_txn *txn;
    sdb_map structs;      /* the text of their fields -> their name */
    sdb_map struct_names; /* folded */
    size_t stored_count;
    SDB_ARRAY(scn_struct_desc) new_structs;
    sdb_map columns; /* folded, of the record that is being checked */
    sdb_buffer text;
    sdb_valuer valuer;
} settler;

static const char *keep_text(settler *self) {
    const char *text = sdb_buffer_text(&self->text);
    sdb_txn_check_memory(self->txn, self->text.failed);
    return sdb_builder_keep(self->project->builder, text, strlen(text));
}

static const char *name_of(const settler *self, const sdb_form *member) {
    return sdb_pool_text(&self->project->pool, member->name);
}

/* ---- Names ---- */

/* Takes the names of the member's columns in SQL, unless one is taken or it cannot be a field. */
static bool claim_name(settler *self, const sdb_form *owner, const sdb_form *member) {
    scn_slice name = sdb_pool_slice(&self->project->pool, member->name);
    if (!name.count || name.count > SCN_MAX_NAME || strlen(name.data) < name.count ||
        sdb_text_equal_folded(name.data, SDB_SPILL_FIELD) ||
        sdb_text_equal_folded(name.data, "_entity"))
        return false;
    char column[SCN_MAX_NAME + 2];
    uint64_t keys[5];
    memcpy(column, name.data, name.count);
    column[name.count] = '_';
    for (size_t at = 0; at <= member->axes; at++) {
        column[name.count + 1] = " xyzw"[at];
        keys[at] =
            sdb_folded_key(column, name.count + (at ? 2 : 0)) + ((uint64_t)owner->serial << 1);
        if (sdb_map_find(&self->columns, keys[at])) return false;
    }
    for (size_t at = 0; at <= member->axes; at++)
        sdb_project_put(self->project, &self->columns, keys[at], NULL);
    return true;
}

/* "m_LocalBounds" and "local_bounds" give "LocalBounds". */
static const char *new_struct_name(settler *self, const char *property) {
    char name[80];
    size_t size = 0;
    if (sdb_starts_with(property, strlen(property), "m_")) property += 2;
    for (bool starts_word = true; *property && size < 60; property++) {
        bool is_letter = sdb_fold(*property) >= 'a' && sdb_fold(*property) <= 'z';
        if (is_letter) name[size++] = (char)(starts_word ? *property & ~' ' : *property);
        starts_word = !is_letter;
    }
    name[size] = 0;
    if (size < 3) size += (size_t)snprintf(name + size, sizeof name - size, "Value");
    uint64_t first = sdb_folded_key(name, size), *uses = sdb_map_find(&self->struct_names, first);
    for (size_t stem = size; sdb_map_find(&self->struct_names, sdb_folded_key(name, size));)
        size = stem + (size_t)snprintf(name + stem, sizeof name - stem, "_%zu", (size_t)++ * uses);
    sdb_txn_check_memory(self->txn,
                         !sdb_map_put(&self->struct_names, sdb_folded_key(name, size), 1));
    return sdb_builder_keep(self->project->builder, name, size);
}

/* ---- Forms ---- */

static void settle(settler *self, sdb_form *form, const char *property, bool is_optional);

static bool is_lacking(const sdb_form *owner, const sdb_form *member) {
    return member->has_null || (!member->initial && member->count < owner->records);
}

/* How many members there are, if they are numbers with the first of those names; else 0. */
static uint8_t count_letters(const settler *self, const sdb_form *form, const char *letters) {
    uint8_t count = 0;
    for (const sdb_form *member = form->first; member; member = member->next, count++) {
        const char *name = name_of(self, member);
        bool is_number = member->kind == SDB_DATUM_REAL || member->kind == SDB_DATUM_INTEGER;
        if (!is_number || member->has_large_integer || member->is_beyond_f32 ||
            is_lacking(form, member) || !*name || *name != letters[count] || name[1])
            return 0;
    }
    return count;
}

static uint64_t add_field_to_key(uint64_t key, const char *name, const char *spelling) {
    return sdb_text_key(spelling, strlen(spelling), sdb_text_key(name, strlen(name), key));
}

/* NULL if the record can be no struct. */
static const char *spell_struct(settler *self, sdb_form *form, const char *property) {
    bool is_colour = count_letters(self, form, "rgba") == 4;
    size_t count = 0;
    uint64_t key = 1;
    for (sdb_form *member = form->first; member; member = member->next) {
        if (is_colour) member->kind = SDB_DATUM_REAL;
        if (is_colour) member->has_wide_real = false;
        if (++count > SCN_MAX_FIELDS || !claim_name(self, form, member)) return NULL;
    }
    scn_member *members = sdb_pool_alloc(&self->project->pool, count, sizeof *members);
    if (!count || !members) return NULL;
    count = 0;
    for (sdb_form *member = form->first; member; member = member->next) {
        settle(self, member, name_of(self, member), is_lacking(form, member));
        members[count++] = (scn_member){name_of(self, member), member->spelling};
        key = add_field_to_key(key, name_of(self, member), member->spelling);
    }
    const char *spelling = sdb_map_find_pointer(&self->structs, key);
    if (spelling || self->stored_count + self->new_structs.count == SCN_MAX_NAMED_TYPES)
        return spelling;
    const char *name = new_struct_name(self, is_colour ? "Color" : property);
    sdb_array_push(&self->new_structs, (scn_struct_desc){name, 0, members, count});
    self->text.size = 0;
    sdb_datatype_spell(&(sdb_datatype){SCN_STRUCT, .name = name}, &self->text);
    spelling = keep_text(self);
    sdb_project_put(self->project, &self->structs, key, (void *)spelling);
    return spelling;
}

static const char *spell(settler *self, sdb_form *form, const char *property) {
    static const char *const vectors[] = {NULL, NULL, "vec2", "vec3", "vec4"};
    switch (form->kind) {
    case SDB_DATUM_BOOL: return "bool";
    case SDB_DATUM_INTEGER: return form->has_wide_integer ? "i64" : "i32";
    case SDB_DATUM_REAL: return form->has_wide_real || form->has_large_integer ? "f64" : "f32";
    case SDB_DATUM_TEXT: return "string";
    case SDB_DATUM_BYTES: return "bytes";
    case SDB_DATUM_PART: return "entity";
    case SDB_DATUM_RECORD:
        form->axes = count_letters(self, form, "xyzw");
        if (form->axes < 2) form->axes = 0;
        return form->axes ? vectors[form->axes] : spell_struct(self, form, property);
    case SDB_DATUM_LIST:
    case SDB_DATUM_MAP:
        if (!form->element) return NULL;
        settle(self, form->element, property, form->element->has_null);
        self->text.size = 0;
        sdb_buffer_printf(&self->text, form->kind == SDB_DATUM_MAP ? "map<string, %s>" : "%s[]",
                          form->element->spelling);
        return keep_text(self);
    default: return NULL;
    }
}

static void settle(settler *self, sdb_form *form, const char *property, bool is_optional) {
    form->spelling = spell(self, form, property);
    if (!form->spelling) {
        form->kind = SDB_DATUM_ANY;
        form->spelling = "any";
    } else if (is_optional && form->kind != SDB_DATUM_PART) {
        self->text.size = 0;
        sdb_buffer_printf(&self->text, "%s?", form->spelling);
        form->spelling = keep_text(self);
    }
}

static void settle_class(settler *self, sdb_class *class) {
    size_t count = 0;
    for (sdb_form *member = class->form.first; member; member = member->next) {
        member->is_spilled = count == SCN_MAX_FIELDS - 1;
        if (!member->is_spilled) {
            settle(self, member, name_of(self, member), is_lacking(&class->form, member));
            member->is_spilled = !claim_name(self, &class->form, member);
        }
        count += !member->is_spilled;
        class->is_spilling |= member->is_spilled;
    }
}

static scn_status learn_stored_structs(settler *self) {
    sdb_arena *arena = &self->project->builder->import_arena;
    const sdb_type_set *stored = sdb_named_types(self->txn);
    self->stored_count = stored ? stored->count : 0;
    for (size_t at = 0; at < self->stored_count; at++) {
        const sdb_datatype *type = stored->named[at];
        const char *spelling = "";
        uint64_t key = 1;
        for (size_t field = 0; type->kind == SCN_STRUCT && field < type->field_count; field++) {
            spelling = spelling ? sdb_datatype_spelled(type->fields[field].datatype, arena) : NULL;
            if (spelling) key = add_field_to_key(key, type->fields[field].name, spelling);
        }
        spelling = spelling ? sdb_datatype_spelled(type, arena) : NULL;
        if (!spelling || !sdb_map_put_pointer(&self->structs, key, (void *)spelling) ||
            !sdb_map_put(&self->struct_names, sdb_folded_key(type->name, strlen(type->name)), 1))
            return sdb_txn_no_memory(self->txn);
    }
    return sdb_txn_leave(self->txn, SCN_OK);
}

/* ---- Components ---- */

/* A value of a field whose type changes. */
typedef struct carried {
    scn_id entity;
    const sdb_form *member;
    sdb_datum value;
} carried;

typedef SDB_ARRAY(carried) carried_values;

/* The schema cannot convert to `any` or to text, so the field is dropped and defined again. */
static scn_status drop_if_changed(settler *self, const sdb_class *class, const sdb_form *member,
                                  carried_values *out) {
    const sdb_type *type = sdb_type_find(self->txn, class->name);
    const sdb_field *field = type ? sdb_field_find(type, name_of(self, member)) : NULL;
    if (!field || strcmp(field->name, name_of(self, member)) != 0) return SCN_OK;
    self->text.size = 0;
    sdb_datatype_spell(field->datatype, &self->text);
    if (!strcmp(sdb_buffer_text(&self->text), member->spelling)) return SCN_OK;
    sdb_chunk chunk;
    SDB_EACH_CHUNK(&self->txn->store, sdb_component_set(type->number), &chunk) {
        SDB_EACH_ID(id, &chunk) {
            scn_value value = sdb_field_read(self->txn, type, field, id, &self->valuer.arena);
            sdb_datum kept = sdb_value_datum(self->project, field->datatype, &value);
            sdb_array_push(out, (carried){id, member, kept});
        }
    }
    sdb_txn_check_memory(self->txn, out->failed || self->text.failed);
    return scn_schema_drop_field(self->txn, class->name, name_of(self, member));
}

static scn_status store_class(settler *self, const sdb_class *class, carried_values *values) {
    scn_member members[SCN_MAX_FIELDS];
    scn_struct_desc desc = {class->name, 0, members};
    values->count = 0;
    for (const sdb_form *member = class->form.first; member; member = member->next) {
        if (member->is_spilled) continue;
        SDB_TRY(drop_if_changed(self, class, member, values));
        scn_value *initial = NULL;
        if (member->initial)
            initial = sdb_txn_alloc(self->txn, &self->valuer.arena, 1, sizeof *initial);
        if (initial) *initial = sdb_datum_value(&self->valuer, member, member->initial);
        members[desc.member_count++] =
            (scn_member){name_of(self, member), member->spelling, .default_value = initial};
    }
    if (class->is_spilling)
        members[desc.member_count++] = (scn_member){SDB_SPILL_FIELD, "map<string, any>"};
    SDB_TRY(scn_schema_declare(self->txn, NULL, &desc));
    for (const carried *each = values->items; each && each < values->items + values->count;
         each++) {
        scn_named_value field = {name_of(self, each->member),
                                 sdb_datum_value(&self->valuer, each->member, &each->value)};
        SDB_TRY(scn_field_set(self->txn, each->entity, class->name, &field, 1));
    }
    sdb_arena_reset(&self->valuer.arena);
    return SCN_OK;
}

static scn_status store_classes(settler *self, carried_values *values) {
    sdb_class **classes = self->project->class_list.items;
    size_t count = self->project->class_list.count;
    SDB_TRY(learn_stored_structs(self));
    for (size_t at = 0; at < count; at++) {
        if (classes[at]->is_used) settle_class(self, classes[at]);
    }
    sdb_txn_check_memory(self->txn, self->new_structs.failed);
    SDB_TRY(scn_schema_declare(
        self->txn, &(scn_types){self->new_structs.items, self->new_structs.count}, NULL));
    for (size_t at = 0; at < count; at++) {
        if (classes[at]->is_used) SDB_TRY(store_class(self, classes[at], values));
    }
    return SCN_OK;
}

scn_status sdb_project_store_classes(sdb_project *project) {
    settler self = {project, sdb_project_txn(project), .valuer = {project}};
    carried_values values = {0};
    scn_status status = store_classes(&self, &values);
    sdb_array_free(&values);
    sdb_map_free(&self.structs);
    sdb_map_free(&self.struct_names);
    sdb_map_free(&self.columns);
    sdb_array_free(&self.new_structs);
    sdb_buffer_free(&self.text);
    sdb_arena_free(&self.valuer.arena);
    return status;
}
