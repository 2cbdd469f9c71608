#include "db/formats/unity/values.h"

#include "db/formats/project/objects.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* ---- What names mean ---- */

typedef enum role {
    PLAIN,
    DROPPED,
    OF_GAME_OBJECT, /* dropped there, because the entity has it */
    OF_TRANSFORM,
    NAME,
    TEXT,
    CODE,  /* a reference that mostly leads into a package */
    PAIRS, /* a map that is written as a list */
    ENABLED,
    FLAG, /* this and the next only in the engine's own classes */
    REAL,
    ROLES
} role;

/* The files spell flags and whole floats as integers. */
static const char *const names_by_role[ROLES] = {
    [DROPPED] = "m_ObjectHideFlags,m_CorrespondingSourceObject,m_PrefabInstance,m_PrefabAsset,"
                "m_PrefabParentObject,m_PrefabInternal,m_GameObject,m_EditorHideFlags,"
                "m_EditorClassIdentifier,serializedVersion,",
    [OF_GAME_OBJECT] = "m_Component,m_Layer,m_TagString,m_IsActive,",
    [OF_TRANSFORM] = "m_LocalPosition,m_LocalRotation,m_LocalScale,m_Children,m_Father,m_RootOrder,"
                     "m_LocalEulerAnglesHint,m_ConstrainProportionsScale,",
    [NAME] = "m_Name,",
    [TEXT] = "m_Text,m_text,m_MethodName,m_StringArgument,_typelessdata,m_IndexBuffer,",
    [CODE] = "m_Script,m_Shader,",
    [PAIRS] = "m_TexEnvs,m_Floats,m_Ints,m_Colors,",
    [ENABLED] = "m_Enabled,",
    [FLAG] = "enabled,m_IsTrigger,m_Convex,m_ProvidesContacts,m_UsedByEffector,m_UsedByComposite,"
             "m_AutoTiling,m_UseGravity,m_IsKinematic,m_ImplicitCom,m_ImplicitTensor,m_Simulated,"
             "m_UseAutoMass,m_UseFullKinematicContacts,m_EnableCollision,m_EnablePreprocessing,"
             "m_AutoConfigureConnectedAnchor,m_UseSpring,m_UseMotor,m_UseLimits,m_ReceiveShadows,"
             "m_DynamicOccludee,m_StaticShadowCaster,m_UpdateWhenOffscreen,m_SkinnedMotionVectors,"
             "m_FlipX,m_FlipY,m_UseWorldSpace,m_Loop,m_Autodestruct,m_Emitting,orthographic,m_HDR,"
             "m_AllowMSAA,m_AllowDynamicResolution,m_ForceIntoRT,m_OcclusionCulling,m_DrawHalo,"
             "m_UseColorTemperature,m_BoxProjection,m_PlayOnAwake,Loop,Mute,Spatialize,"
             "SpatializePostEffects,BypassEffects,BypassListenerEffects,BypassReverbZones,"
             "m_ApplyRootMotion,m_HasTransformHierarchy,m_PlayAutomatically,m_AnimatePhysics,"
             "m_PixelPerfect,m_ReceivesEvents,m_OverrideSorting,m_OverridePixelPerfect,"
             "m_CullTransparentMesh,m_Interactable,m_BlocksRaycasts,m_IgnoreParentGroups,looping,"
             "prewarm,playOnAwake,useUnscaledTime,autoRandomSeed,m_AutoBraking,m_AutoRepath,"
             "m_AutoTraverseOffMeshLink,m_Carve,m_CarveOnlyStationary,m_AnimateCrossFading,m_Fog,"
             "m_EnableInstancingVariants,m_DoubleSidedGI,m_IsReadable,m_Legacy,",
    [REAL] = "m_Intensity,m_Range,m_SpotAngle,m_InnerSpotAngle,m_BounceIntensity,m_Strength,"
             "m_Radius,m_Height,m_Mass,m_Drag,m_AngularDrag,m_LinearDrag,m_LinearDamping,"
             "m_AngularDamping,m_GravityScale,m_Density,m_Volume,m_Pitch,MinDistance,MaxDistance,"
             "field of view,near clip plane,far clip plane,orthographic size,m_Depth,m_Alpha,"
             "m_Speed,"};

static role role_of(sdb_project *project, uint32_t name) {
    for (role each = project->roles.count ? ROLES : DROPPED; each < ROLES; each++) {
        for (const char *at = names_by_role[each]; *at; at += strcspn(at, ",") + 1) {
            uint64_t key = (uint64_t)sdb_pool_name(&project->pool, at, strcspn(at, ",")) + 1;
            sdb_txn_check_memory(sdb_project_txn(project),
                                 !sdb_map_put(&project->roles, key, each));
        }
    }
    const uint64_t *found = sdb_map_find(&project->roles, (uint64_t)name + 1);
    return found ? (role)*found : PLAIN;
}

bool sdb_unity_keeps_field(sdb_project *project, const sdb_unity_object *object, uint32_t name) {
    switch (role_of(project, name)) {
    case DROPPED: return false;
    case OF_GAME_OBJECT: return object->kind != SDB_UNITY_IS_GAME_OBJECT;
    case OF_TRANSFORM: return object->kind != SDB_UNITY_IS_TRANSFORM;
    case NAME: return object->kind == SDB_UNITY_IS_OTHER && !object->owner;
    default: return true;
    }
}

/* ---- Scalars ---- */

/* Strings and packed arrays are written bare too, so "007" and "12e4" are no numbers. */
static sdb_datum number_in(const char *text, size_t size) {
    const char *digits = text + (*text == '-');
    if (!strcmp(digits, "Infinity")) return sdb_datum_real(digits > text ? -INFINITY : INFINITY);
    if (!strcmp(text, "NaN")) return sdb_datum_real(NAN);
    if (!strcmp(text, "-0")) return sdb_datum_real(0);
    const char *rest = digits;
    while (*rest >= '0' && *rest <= '9') rest++;
    bool has_exponent = (*rest | ' ') == 'e' && (rest[1] == '-' || rest[1] == '+');
    bool is_plain = rest > digits ? *digits != '0' || rest == digits + 1 : *rest == '.';
    sdb_datum number = {SDB_DATUM_NULL};
    if (is_plain && (!*rest || *rest == '.' || has_exponent)) number = sdb_datum_number(text, size);
    return !*rest && number.kind == SDB_DATUM_REAL ? (sdb_datum){SDB_DATUM_NULL} : number;
}

/* The result's text is the one that was given, or NULL. */
static sdb_datum scalar(role meaning, bool is_script, const char *text, size_t size) {
    if (is_script && meaning >= FLAG) meaning = PLAIN;
    sdb_datum datum =
        meaning == NAME || meaning == TEXT ? (sdb_datum){SDB_DATUM_NULL} : number_in(text, size);
    if (datum.kind == SDB_DATUM_INTEGER && (meaning == ENABLED || meaning == FLAG) &&
        (uint64_t)datum.integer <= 1)
        return sdb_datum_bool(datum.integer);
    if (meaning == REAL) sdb_datum_make_real(&datum);
    if (datum.kind == SDB_DATUM_NULL) datum.kind = SDB_DATUM_TEXT;
    if (datum.kind != SDB_DATUM_INTEGER) datum.text = text;
    datum.size = (uint32_t)size;
    datum.is_untyped = true;
    return datum;
}

sdb_datum sdb_unity_scalar(sdb_project *project, const sdb_unity_object *object, uint32_t name,
                           scn_slice text) {
    return scalar(role_of(project, name), sdb_unity_is_script(object), text.data, text.count);
}

/* ---- References ---- */

static uint64_t slot_of(sdb_unity *unity, uint64_t id) {
    const uint64_t *known = sdb_map_find(&unity->slots, id);
    uint64_t slot = known ? *known : unity->slots.count;
    if (!known) sdb_txn_check_memory(unity->builder->txn, !sdb_map_put(&unity->slots, id, slot));
    return slot;
}

const char *sdb_unity_resource_key(sdb_project *project, uint64_t id) {
    char key[32];
    int size = snprintf(key, sizeof key, "%c%" PRId64, SDB_RESOURCE_KEY_MARK, (int64_t)id);
    return sdb_builder_keep(project->builder, key, (size_t)size);
}

/* The engine's own assets share a few GUIDs, so the file id tells them apart. */
static const char *built_in_id(const char *guid, int64_t id, char *out, size_t capacity) {
    static const char *const meshes[] = {"Cube",   NULL,      NULL,    NULL,  "Cylinder",
                                         "Sphere", "Capsule", "Plane", "Quad"};
    enum { FIRST_MESH = 10202 };
    if (strlen(guid) != 32 || strspn(guid, "0") != 16 || strspn(guid + 17, "0") != 15) return guid;
    uint64_t mesh = (uint64_t)id - FIRST_MESH;
    if (mesh < SDB_COUNT(meshes) && meshes[mesh]) {
        (void)snprintf(out, capacity, SDB_BUILT_IN "%s", meshes[mesh]);
    } else {
        (void)snprintf(out, capacity, SDB_BUILT_IN "%c%" PRId64, guid[16], id);
    }
    return out;
}

/* Without the package cache, nothing else tells a GUID in a package from one that is gone. */
static bool is_likely_packaged(const sdb_unity *unity, role meaning, int64_t id) {
    enum { SHADER = 4800000, COMPUTE_SHADER = 7200000, SCRIPT = 11500000 };
    return meaning == CODE || id == SHADER || id == COMPUTE_SHADER || id == SCRIPT ||
           unity->configures_package || strstr(unity->asset->path, "ProjectSettings/");
}

static sdb_datum reference(sdb_unity *unity, role meaning, int64_t id, const sdb_json *guid) {
    char name[48];
    if (!id) return (sdb_datum){SDB_DATUM_PART};
    if (!guid || !guid->text[strspn(guid->text, "0")])
        return sdb_datum_slot((int64_t)slot_of(unity, (uint64_t)id));
    sdb_asset *asset = sdb_project_find(
        unity->project, unity->asset,
        is_likely_packaged(unity, meaning, id) ? SDB_LOOKUP_CODE : SDB_LOOKUP_REFERENCE,
        built_in_id(guid->text, id, name, sizeof name), "");
    unity->configures_package |= meaning == CODE && asset && asset->is_foreign &&
                                 !asset->is_missing &&
                                 sdb_path_has_extension(unity->asset->path, ".asset");
    bool has_parts = asset && asset->type->format == SCN_FORMAT_UNITY && !asset->type->has_nodes;
    return sdb_project_reference(unity->project, asset,
                                 has_parts ? sdb_unity_resource_key(unity->project, (uint64_t)id)
                                           : NULL);
}

static bool is_reference(const sdb_json *item, int64_t *out_id) {
    return sdb_json_is(item, SDB_JSON_OBJECT) && item->size && item->size <= 3 &&
           sdb_json_has_key(item + 1, "fileID") && sdb_json_signed(item + 1, out_id);
}

/* ---- Values ---- */

typedef struct converter {
    sdb_unity *unity;
    sdb_data_pool *pool;
    bool is_script;
} converter;

static sdb_datum convert(converter *self, const sdb_json *item, role meaning, int depth);

/* An entry is `NAME: VALUE`, or before Unity 2017 has a `first` and a `second`. */
static const sdb_json *entry_of(const sdb_json *pair, scn_slice *out_name) {
    const sdb_json *name = sdb_json_get(sdb_json_get(pair, "first"), "name");
    if (!name && (pair->kind != SDB_JSON_OBJECT || pair->size != 1)) return NULL;
    if (name && name->kind != SDB_JSON_STRING) return NULL;
    *out_name =
        name ? (scn_slice){name->text, name->size} : (scn_slice){pair[1].key, pair[1].key_size};
    return name ? sdb_json_get(pair, "second") : pair + 1;
}

static bool is_map(const sdb_json *pairs) {
    SDB_EACH_MEMBER(pair, pairs) {
        if (!entry_of(pair, &(scn_slice){0})) return false;
    }
    return true;
}

static sdb_datum convert_items(converter *self, const sdb_json *whole, role meaning, int depth) {
    size_t start = self->pool->stack.count;
    bool is_record = whole->kind == SDB_JSON_OBJECT;
    bool has_pairs = meaning == PAIRS && !self->is_script && is_map(whole);
    SDB_EACH_MEMBER(member, whole) {
        scn_slice text = {member->key, member->key_size};
        const sdb_json *item = has_pairs ? entry_of(member, &text) : member;
        uint32_t name =
            has_pairs || is_record ? sdb_pool_name(self->pool, text.data, text.count) : 0;
        if (is_record && sdb_json_has_key(member, "serializedVersion")) continue;
        role inner = has_pairs ? REAL : is_record ? role_of(self->unity->project, name) : PLAIN;
        sdb_pool_push(self->pool, name, convert(self, item, inner, depth + 1));
    }
    return sdb_pool_close(self->pool,
                          has_pairs   ? SDB_DATUM_MAP
                          : is_record ? SDB_DATUM_RECORD
                                      : SDB_DATUM_LIST,
                          start);
}

static sdb_datum convert(converter *self, const sdb_json *item, role meaning, int depth) {
    int64_t id = 0;
    if (item->kind == SDB_JSON_NULL) return (sdb_datum){SDB_DATUM_NULL};
    if (item->kind == SDB_JSON_STRING) {
        sdb_datum datum = scalar(meaning, self->is_script, item->text, item->size);
        if (!datum.text) return datum;
        sdb_datum kept = sdb_datum_text(self->pool, item->text, item->size);
        datum.text = kept.text;
        datum.size = kept.size;
        return datum;
    }
    if (is_reference(item, &id))
        return reference(self->unity, meaning, id, sdb_json_get(item, "guid"));
    if (depth < SDB_MAX_DATUM_DEPTH) return convert_items(self, item, meaning, depth);
    sdb_buffer *text = &self->unity->project->text;
    text->size = 0;
    sdb_json_append_json(item, text);
    sdb_txn_check_memory(self->unity->builder->txn, text->failed);
    return sdb_datum_text(self->pool, text->data, text->size);
}

/* ---- Instances ---- */

static void add_change(sdb_unity *unity, const sdb_json *target, sdb_unity_change change) {
    int64_t id = 0;
    if (!is_reference(target, &id) || !id) return;
    change.target = (uint64_t)id;
    sdb_array_push(&unity->changes, change);
}

static void add_override(sdb_unity *unity, const sdb_json *override) {
    const sdb_json *path = sdb_json_get(override, "propertyPath"),
                   *value = sdb_json_get(override, "value");
    const sdb_json *object = sdb_json_get(override, "objectReference");
    if (!sdb_json_is(path, SDB_JSON_STRING)) return;
    sdb_data_pool *pool = &unity->project->pool;
    uint32_t name = sdb_pool_name(pool, path->text, path->size);
    sdb_unity_change change = {SDB_UNITY_SETS, .path = sdb_pool_text(pool, name)};
    int64_t id = 0;
    if (is_reference(object, &id) && id) {
        change.value =
            reference(unity, role_of(unity->project, name), id, sdb_json_get(object, "guid"));
    } else {
        bool has_text = sdb_json_is(value, SDB_JSON_STRING);
        change.value =
            sdb_datum_text(pool, has_text ? value->text : "", has_text ? value->size : 0);
    }
    add_change(unity, sdb_json_get(override, "target"), change);
}

static void keep_changes(sdb_unity *unity, const sdb_json *modification,
                         sdb_unity_instance *instance) {
    instance->changes.first = unity->changes.count;
    if (!sdb_json_is(modification, SDB_JSON_OBJECT)) return;
    SDB_EACH_MEMBER(list, modification) {
        SDB_EACH_MEMBER(each, list) {
            int64_t place = -1;
            if (sdb_json_has_key(list, "m_Modifications")) {
                add_override(unity, each);
            } else if (sdb_starts_with(list->key, list->key_size, "m_Removed")) {
                add_change(unity, each, (sdb_unity_change){SDB_UNITY_REMOVES});
            } else if (sdb_starts_with(list->key, list->key_size, "m_Added")) {
                (void)sdb_json_signed(sdb_json_get(each, "insertIndex"), &place);
                add_change(unity, sdb_json_get(each, "addedObject"),
                           (sdb_unity_change){SDB_UNITY_ADDS, .value = sdb_datum_integer(place)});
            }
        }
    }
    instance->changes.count = unity->changes.count - instance->changes.first;
}

/* ---- Documents ---- */

static void keep_record(sdb_unity *unity, const sdb_json *fields, sdb_unity_object *object) {
    converter self = {unity, &unity->project->pool, sdb_unity_is_script(object)};
    size_t start = self.pool->stack.count;
    if (fields->kind == SDB_JSON_OBJECT) {
        SDB_EACH_MEMBER(field, fields) {
            uint32_t name = sdb_pool_name(self.pool, field->key, field->key_size);
            if (!sdb_unity_keeps_field(unity->project, object, name)) continue;
            sdb_pool_push(self.pool, name, convert(&self, field, role_of(unity->project, name), 1));
        }
    }
    sdb_datum record = sdb_pool_close(self.pool, SDB_DATUM_RECORD, start);
    object->fields = sdb_pool_alloc(self.pool, 1, sizeof record);
    if (object->fields) *object->fields = record;
    unity->asset->own.bytes += fields->span * sizeof(uint64_t);
}

scn_status sdb_unity_keep_fields(sdb_unity *unity, const sdb_unity_document *document,
                                 sdb_unity_object *object) {
    const sdb_json *fields = document->fields;
    int64_t owner = 0;
    slot_of(unity, object->id);
    if (object->instance) {
        keep_changes(unity, sdb_json_get(fields, "m_Modification"), object->instance);
    } else if (!document->is_stripped && document->class_id != SDB_UNITY_PREFAB_INSTANCE &&
               document->class_id != SDB_UNITY_SCENE_ROOTS) {
        keep_record(unity, fields, object);
        bool is_main = document->file_id % SDB_UNITY_IDS_PER_CLASS == 0 &&
                       document->file_id / SDB_UNITY_IDS_PER_CLASS == document->class_id;
        if (is_main || !unity->main_id) unity->main_id = object->id;
    }
    if (object->kind == SDB_UNITY_IS_GAME_OBJECT &&
        is_reference(sdb_json_get(fields, "m_PrefabInternal"), &owner) && owner)
        sdb_ids_push(&unity->copied, (uint64_t)owner);
    sdb_txn_check_memory(unity->builder->txn, unity->changes.failed || unity->copied.failed);
    return sdb_txn_leave(unity->builder->txn, SCN_OK);
}
