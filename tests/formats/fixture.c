#include "fixture.h"

#include "db/entities/hierarchy.h"
#include "db/scene/validate.h"
#include "scenedb/save.h"
#include "storage/platform/platform.h"

#include <math.h>

static void collect_warning(void *context, const char *message) {
    sdb_buffer_printf(&((fixture *)context)->warnings, "%s\n", message);
}

fixture *fixture_open(void) {
    fixture *self = calloc(1, sizeof *self);
    assert_non_null(self);
    scn_db_options options = {sizeof options, .relaxed = true, .warn = collect_warning,
                              .warn_context = self};
    assert_ok(scn_db_create(fresh_path(".scndb"), &options, &self->db, NULL));
    self->txn = scene_write(self->db);
    return self;
}

void fixture_close(fixture *self) {
    assert_txn_ok(self->txn, sdb_validate(self->txn));
    assert_ok(scn_txn_abort(self->txn));
    scn_db_close(self->db);
    sdb_buffer_free(&self->warnings);
    sdb_buffer_free(&self->text);
    free(self);
}

const char *text_file(const char *name, const char *text) {
    const char *path = scratch_path(name);
    char *folder = strndup(path, (size_t)(strrchr(path, '/') - path));
    assert_ok(sdb_folder_make(folder, NULL));
    free(folder);
    write_file(path, text, strlen(text));
    return path;
}

static char *replace(char *text, char from, char to) {
    for (char *at = text; (at = strchr(at, from));) *at = to;
    return text;
}

const char *quoted_file(const char *name, const char *text) {
    char *copy = replace(strdup(text), '\'', '"');
    const char *path = text_file(name, copy);
    free(copy);
    return path;
}

static const char *unquoted_text(fixture *fx) {
    sdb_buffer_text(&fx->text);
    return replace(fx->text.data, '"', '\'');
}

scn_import_report import_file(fixture *fx, const char *path) {
    scn_import_report report = {sizeof report};
    OK(scn_file_import(fx->txn, path, NULL, &report));
    return report;
}

const char *save_as(fixture *fx, scn_target target) {
    target.struct_size = sizeof target;
    target.path = fresh_path(".save");
    scene_commit(fx->txn);
    assert_ok(scn_db_save_to(fx->db, &target, NULL, NULL, NULL));
    fx->txn = scene_write(fx->db);
    return target.path;
}

void check_refused(fixture *fx, const char *path, scn_status status, const char *message,
                   const char *file, int line) {
    char *before = strdup(export_text(fx, "refused.jsonl", NULL));
    scn_status given = scn_file_import(fx->txn, path, NULL, NULL);
    scn_error error = *scn_txn_error(fx->txn);
    sdb_buffer expected = {0};
    sdb_buffer_printf(&expected, "%s: %s", path, message);
    _assert_string_equal(given == SCN_OK ? "" : replace(error.message, '"', '\''),
                         sdb_buffer_text(&expected), file, line);
    _assert_string_equal(scn_status_name(given), scn_status_name(status), file, line);
    _assert_string_equal(export_text(fx, "refused.jsonl", NULL), before, file, line);
    sdb_buffer_free(&expected);
    free(before);
}

const char *outline(fixture *fx) {
    sdb_buffer *out = &fx->text;
    sdb_descent descent = sdb_descent_begin(fx->txn, SCN_SCENE);
    uint64_t depth = 0, met = 0;
    for (out->size = 0; sdb_descent_next(&descent); depth = descent.depth) {
        scn_tag_instance tags[8];
        size_t count = 0;
        bool enabled = true;
        for (uint64_t at = depth; at > descent.depth; at--) sdb_buffer_append_text(out, ")");
        if (met++) sdb_buffer_append_text(out, descent.depth > depth ? "(" : ",");
        OK(scn_entity_get_enabled(fx->txn, descent.id, &enabled));
        sdb_buffer_printf(out, "%s%s", enabled ? "" : "!", sdb_name(fx->txn, descent.id));
        OK(scn_tag_list(fx->txn, descent.id, tags, COUNT_OF(tags), &count));
        for (size_t at = 0; at < count; at++) sdb_buffer_printf(out, "#%s", tags[at].tag);
    }
    while (depth--) sdb_buffer_append_text(out, ")");
    sdb_descent_end(&descent);
    return sdb_buffer_text(out);
}

scn_id entity_at(fixture *fx, const char *path) {
    scn_id id = SCN_NO_ID;
    OK(scn_entity_find(fx->txn, path, &id));
    return id;
}

static void append_value(sdb_buffer *out, const scn_value *value) {
    char text[1024];
    assert_true(scn_value_format(value, text, sizeof text) < sizeof text);
    sdb_buffer_append_text(out, text);
}

const char *field_text(fixture *fx, const char *path, const char *component, const char *field) {
    scn_value value;
    OK(scn_field_get(fx->txn, entity_at(fx, path), component, field, &value));
    fx->text.size = 0;
    append_value(&fx->text, &value);
    return unquoted_text(fx);
}

const char *key_text(fixture *fx, const char *path) {
    scn_key key;
    return scn_entity_get_key(fx->txn, entity_at(fx, path), &key) == SCN_OK ? key.text : "";
}

const char *export_text(fixture *fx, const char *name, const scn_export_options *options) {
    const char *path = scratch_path(name);
    OK(scn_file_export(fx->txn, path, options, NULL));
    char *text = read_file(path, NULL);
    fx->text.size = 0;
    sdb_buffer_append_text(&fx->text, text);
    free(text);
    return unquoted_text(fx);
}

const char *diff_text(fixture *fx, const char *path, scn_diff_match match) {
    sdb_buffer *out = &fx->text;
    scn_diff *diff = NULL;
    const scn_difference *row = NULL;
    scn_status status;
    OK(scn_diff_open(fx->txn, path, &(scn_diff_options){sizeof(scn_diff_options), match}, &diff));
    for (out->size = 0; (status = scn_diff_next(diff, &row)) == SCN_OK;) {
        sdb_buffer_printf(out, "%s%s%s%s%s%s%s", scn_difference_kind_name(row->kind),
                          *row->locator ? " " : "", row->locator, *row->subject ? " " : "",
                          row->subject, *row->field ? "." : "", row->field);
        if (row->old_value.kind || row->new_value.kind) {
            sdb_buffer_append_text(out, " ");
            append_value(out, &row->old_value);
            sdb_buffer_append_text(out, " > ");
            append_value(out, &row->new_value);
        }
        sdb_buffer_append_text(out, "\n");
    }
    assert_status(status, SCN_DONE);
    assert_status(scn_diff_next(diff, &row), SCN_DONE);
    scn_diff_close(diff);
    return unquoted_text(fx);
}

bool is_at(const scn_mat4 *world, double x, double y, double z) {
    double tolerance = 1e-4 * fmax(fmax(1, fabs(x)), fmax(fabs(y), fabs(z)));
    return fabs(world->m[12] - x) <= tolerance && fabs(world->m[13] - y) <= tolerance &&
           fabs(world->m[14] - z) <= tolerance;
}

void check_world(fixture *fx, const char *path, double x, double y, double z, const char *file,
                 int line) {
    scn_mat4 world;
    OK(scn_entity_world(fx->txn, entity_at(fx, path), &world));
    if (is_at(&world, x, y, z)) return;
    print_error("%s is at %g, %g, %g\n", path, world.m[12], world.m[13], world.m[14]);
    _fail(file, line);
}

void assert_same_places(fixture *a, fixture *b) {
    sdb_descent left = sdb_descent_begin(a->txn, SCN_SCENE),
                right = sdb_descent_begin(b->txn, SCN_SCENE);
    while (sdb_descent_next(&left)) {
        scn_mat4 expected, world;
        assert_true(sdb_descent_next(&right));
        assert_int_equal(left.depth, right.depth);
        assert_string_equal(sdb_name(a->txn, left.id), sdb_name(b->txn, right.id));
        assert_ok(scn_entity_world(a->txn, left.id, &expected));
        assert_ok(scn_entity_world(b->txn, right.id, &world));
        if (!is_at(&world, expected.m[12], expected.m[13], expected.m[14]))
            fail_msg("%s is elsewhere", sdb_label_of(a->txn, left.id).text);
    }
    assert_false(sdb_descent_next(&right));
    sdb_descent_end(&left);
    sdb_descent_end(&right);
}
