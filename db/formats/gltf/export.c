/* glTF 2.0 of nodes alone, numbered depth first. */
#include "db/formats/gltf/gltf.h"

#include "db/components/component.h"
#include "db/entities/tag.h"
#include "db/formats/input/json.h"
#include "db/formats/pose.h"
#include "db/scene/transform.h"

#include <math.h>

/* A node cannot shear. What it cannot hold of its entity's matrix goes to the children, so every
 * origin stays in its place. */
typedef struct residual {
    bool exists;
    sdb_matrix matrix;
} residual;

typedef struct writer {
    sdb_exporter *exporter;
    sdb_map indexes; /* entity -> node */
    sdb_ids roots;
    SDB_ARRAY(residual) residuals; /* by depth */
    sdb_json_tree extras;
    uint64_t non_finite;
} writer;

static scn_status number_node(void *context, scn_id id, scn_id parent, uint64_t depth) {
    (void)parent;
    writer *self = context;
    if (!depth) sdb_ids_push(&self->roots, id);
    if (sdb_map_put(&self->indexes, id, self->indexes.count) && !self->roots.failed) return SCN_OK;
    return sdb_no_memory(&self->exporter->txn->error);
}

static void write_indexes(writer *self, const char *key, const sdb_ids *ids) {
    sdb_buffer *out = &self->exporter->text;
    if (!ids->count) return;
    sdb_put_key(out, key);
    for (size_t at = 0; at < ids->count; at++) {
        const uint64_t *index = sdb_map_find(&self->indexes, ids->items[at]);
        sdb_put(out, at ? "," : "[");
        sdb_put_unsigned(out, index ? *index : 0);
    }
    sdb_put(out, "]");
}

/* ---- Transforms ---- */

/* Rounding can leave a part of a rotation just past 1, which glTF forbids. */
static float clamp(float part) { return part > 1 ? 1 : part < -1 ? -1 : part; }

static sdb_parts parts_of(const scn_transform *transform) {
    scn_vec3 at = transform->position;
    scn_quat turn = transform->rotation;
    double squared = (double)turn.x * turn.x + (double)turn.y * turn.y + (double)turn.z * turn.z +
                     (double)turn.w * turn.w;
    if (fabs(squared - 1) > 1e-6) {
        sdb_rotation unit = sdb_rotation_from_quat(turn);
        turn = (scn_quat){(float)unit.x, (float)unit.y, (float)unit.z, (float)unit.w};
    }
    return (sdb_parts){{at.x, at.y, at.z},
                       {clamp(turn.x), clamp(turn.y), clamp(turn.z), clamp(turn.w)},
                       {transform->scale, transform->scale, transform->scale}};
}

/* Moves the scale along each axis from `post` to `parts`, and returns what remains. */
static residual take_scale(sdb_matrix post, sdb_parts *parts) {
    residual rest = {false, sdb_matrix_identity()};
    for (size_t row = 0; row < 3; row++) {
        double largest = 0, scale = post.m[5 * row];
        for (size_t column = 0; column < 4; column++)
            largest = fmax(largest, fabs(post.m[4 * column + row]));
        if (fabs(scale) < 1e-6 * largest) scale = largest;
        parts->scale[row] *= (float)scale;
        for (size_t column = 0; column < 3 && scale != 0; column++) {
            double part = rest.matrix.m[4 * column + row] = post.m[4 * column + row] / scale;
            rest.exists |= fabs(part - (column == row)) > 1e-9;
        }
    }
    return rest;
}

static residual split(const sdb_matrix *local, sdb_parts *out_parts) {
    scn_transform transform = sdb_pose_from_matrix(local).transform;
    transform.scale = 1;
    *out_parts = parts_of(&transform);
    transform.position = (scn_vec3){0};
    transform.rotation.w = -transform.rotation.w;
    sdb_matrix inverse_rotation = sdb_matrix_from_transform(&transform), linear = *local;
    linear.m[12] = linear.m[13] = linear.m[14] = 0;
    return take_scale(sdb_matrix_multiply(&inverse_rotation, &linear), out_parts);
}

/* False unless the stored numbers can be written as they are. */
static bool read_exact_parts(scn_txn *txn, scn_id id, sdb_parts *out_parts) {
    scn_transform transform = sdb_identity_transform;
    scn_mat4 post;
    bool found = false;
    (void)scn_component_get(txn, scn_layout_transform(), &id, 1, &transform, &found);
    *out_parts = parts_of(&transform);
    if (scn_component_get(txn, scn_layout_post_transform(), &id, 1, &post, &found) != SCN_OK ||
        !found)
        return true;
    return post.m[12] == 0 && post.m[13] == 0 && post.m[14] == 0 &&
           !take_scale(sdb_matrix_from_mat4(&post), out_parts).exists;
}

static bool are_finite(const float *numbers, size_t count) {
    while (count && isfinite(numbers[count - 1])) count--;
    return !count;
}

static void write_numbers(writer *self, const char *key, const float *numbers, const float *usual,
                          size_t count) {
    if (!are_finite(numbers, count)) {
        self->non_finite++;
    } else if (memcmp(numbers, usual, count * sizeof *numbers) != 0) {
        sdb_put_key(&self->exporter->text, key);
        sdb_put_floats(&self->exporter->text, numbers, count);
    }
}

static void write_transform(writer *self, scn_id id, size_t depth) {
    scn_txn *txn = self->exporter->txn;
    const residual *above = depth ? &self->residuals.items[depth - 1] : NULL;
    bool becomes_root = !depth && !sdb_is_forest(sdb_link_get(txn, id).parent);
    bool inherits = above && above->exists;
    sdb_parts parts, usual = sdb_parts_identity();
    residual rest = {false};
    if (becomes_root || inherits || !read_exact_parts(txn, id, &parts)) {
        sdb_matrix local = becomes_root ? sdb_world_matrix(txn, id) : sdb_local_matrix(txn, id);
        if (inherits) local = sdb_matrix_multiply(&above->matrix, &local);
        rest = split(&local, &parts);
    }
    self->residuals.count = depth;
    sdb_array_push(&self->residuals, rest);
    write_numbers(self, "translation", parts.position, usual.position, 3);
    write_numbers(self, "rotation", parts.rotation, usual.rotation, 4);
    write_numbers(self, "scale", parts.scale, usual.scale, 3);
}

/* ---- Extras ---- */

/* Writes the members of imported extras as they came. False if that would lose or hide something,
 * so the component is to be written like any other. */
static bool write_own_extras(writer *self, const sdb_type *type, scn_id id) {
    static const char *const reserved[] = {"tags", "components", "enabled", "static"};
    sdb_exporter *exporter = self->exporter;
    const sdb_field *field = sdb_field_find(type, "json");
    if (!field || field->type != SCN_STRING || field->count) return false;
    scn_value json = sdb_field_read(exporter->txn, type, field, id, &exporter->arena);
    sdb_json_tree_clear(&self->extras);
    scn_status status = sdb_json_parse((sdb_bytes){json.data, json.size}, &self->extras, NULL);
    exporter->text.failed |= status == SCN_NO_MEMORY;
    if (status != SCN_OK) return false;
    const sdb_json *object = sdb_json_tree_root(&self->extras);
    if (!sdb_json_is(object, SDB_JSON_OBJECT)) return false;
    SDB_EACH_MEMBER(member, object) {
        for (size_t at = 0; at < SDB_COUNT(reserved); at++) {
            if (sdb_json_has_key(member, reserved[at])) return false;
        }
    }
    sdb_json_append_json(object, &exporter->text);
    if (!exporter->text.failed) exporter->text.size--; /* reopens the object */
    return true;
}

/* Opens an object or array under a key, and returns the mark that drop_or_close takes. */
static size_t open_member(sdb_buffer *out, const char *key, const char *bracket) {
    size_t mark = out->size;
    sdb_put_key(out, key);
    sdb_put(out, bracket);
    return mark;
}

static void drop_or_close(sdb_buffer *out, size_t mark, const char *bracket) {
    if (out->failed) return;
    char last = ((const char *)out->data)[out->size - 1];
    if (last == '{' || last == '[') {
        out->size = mark;
    } else {
        sdb_put(out, bracket);
    }
}

static void write_tags(sdb_exporter *exporter, scn_id id) {
    size_t mark = open_member(&exporter->text, "tags", "[");
    sdb_tags_of(exporter->txn, id, &exporter->tags);
    const scn_tag_instance *tags = exporter->tags.items;
    for (size_t at = 0; at < exporter->tags.count; at++) {
        sdb_put_separator(&exporter->text);
        sdb_put_string(&exporter->text, tags[at].tag);
    }
    drop_or_close(&exporter->text, mark, "]");
}

static void write_extras(writer *self, scn_id id) {
    sdb_exporter *exporter = self->exporter;
    scn_txn *txn = exporter->txn;
    sdb_buffer *out = &exporter->text;
    const sdb_type *own = sdb_type_find(txn, "GltfExtras");
    size_t extras = open_member(out, "extras", "");
    if (!own || !sdb_has_component(txn, own, id) || !write_own_extras(self, own, id)) {
        own = NULL;
        sdb_put(out, "{");
    }
    sdb_export_flags(exporter, id);
    write_tags(exporter, id);
    size_t components = open_member(out, "components", "{");
    sdb_field_writer fields = {txn, out, &exporter->arena, &self->indexes};
    exporter->ids.count = 0;
    sdb_components_of(txn, id, &exporter->ids);
    for (size_t at = 0; at < exporter->ids.count; at++) {
        const sdb_type *type = sdb_type_get(txn, exporter->ids.items[at]);
        if (type && type->number > SDB_BUILT_IN_TYPES && (!own || own->number != type->number))
            sdb_put_component(&fields, type, id);
    }
    drop_or_close(out, components, "}");
    drop_or_close(out, extras, "}");
}

/* ---- The file ---- */

static scn_status write_node(void *context, scn_id id, scn_id parent, uint64_t depth) {
    (void)parent;
    writer *self = context;
    sdb_exporter *exporter = self->exporter;
    const char *name = sdb_name(exporter->txn, id);
    sdb_put(&exporter->text, exporter->entities == 1 ? ",\n\"nodes\":[\n{" : ",\n{");
    if (*name) {
        sdb_put_key(&exporter->text, "name");
        sdb_put_string(&exporter->text, name);
    }
    sdb_children_append_to(exporter->txn, id, &exporter->ids);
    write_indexes(self, "children", &exporter->ids);
    write_transform(self, id, (size_t)depth);
    write_extras(self, id);
    sdb_put(&exporter->text, "}");
    return self->residuals.failed ? sdb_no_memory(&exporter->txn->error) : SCN_OK;
}

static scn_status write_file(writer *self) {
    sdb_exporter *exporter = self->exporter;
    exporter->total *= 2;
    SDB_TRY(sdb_export_walk(exporter, false, number_node, self));
    sdb_put(&exporter->text, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"scenedb\"},\n"
                             "\"scene\":0,\n\"scenes\":[{");
    write_indexes(self, "nodes", &self->roots);
    sdb_put(&exporter->text, "}]");
    SDB_TRY(sdb_export_walk(exporter, false, write_node, self));
    sdb_put(&exporter->text, exporter->entities ? "\n]}\n" : "}\n");
    if (self->non_finite)
        sdb_db_warn(exporter->txn->db,
                    "%s: glTF has no NaN or infinity, so a position, rotation or scale that holds "
                    "one is left out",
                    exporter->path);
    return SCN_OK;
}

scn_status sdb_gltf_export(sdb_exporter *exporter) {
    writer self = {exporter};
    scn_status status = write_file(&self);
    sdb_map_free(&self.indexes);
    sdb_ids_free(&self.roots);
    sdb_array_free(&self.residuals);
    sdb_json_tree_free(&self.extras);
    return status;
}
