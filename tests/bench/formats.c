/* Dumping and importing the scene, beside the time to merely parse the same file with the same
 * library. The answer is the number of entities, which a baseline counts by a key or a word. */
#include "workloads.h"

#if WITH_FORMATS

#include "db/formats/godot/lexer.h"
#include "scenedb/formats.h"

#include <yajl/yajl_parse.h>
#include <yaml.h>

typedef struct transfer {
    bench_scene *scene;
    file_path file, database;
    const char *counted; /* occurs once for each entity */
    uint64_t count;
    scn_db *db;
    uint64_t flags; /* of the import */
} transfer;

static transfer transfer_of(bench_scene *scene, const char *name, const char *counted) {
    return (transfer){scene, scratch_path(name), scratch_path("imported.scndb"), counted};
}

static FILE *open_file(const transfer *work, const char *mode) {
    FILE *file = fopen(work->file.text, mode);
    if (!file) die("cannot open %s", work->file.text);
    return file;
}

/* ---- Baselines ---- */

static int count_word(void *context, const unsigned char *text, size_t size) {
    transfer *work = context;
    work->count += size == strlen(work->counted) && !memcmp(text, work->counted, size);
    return 1;
}

static int ignore_string(void *context, const unsigned char *text, size_t size) {
    (void)context, (void)text, (void)size;
    return 1;
}

/* yajl converts numbers only for a caller that wants them. */
static int ignore_double(void *context, double number) {
    (void)context, (void)number;
    return 1;
}

static int ignore_integer(void *context, long long number) {
    (void)context, (void)number;
    return 1;
}

static uint64_t parse_json(void *context) {
    static const yajl_callbacks callbacks = {.yajl_integer = ignore_integer,
                                             .yajl_double = ignore_double,
                                             .yajl_string = ignore_string,
                                             .yajl_map_key = count_word};
    static unsigned char piece[64 << 10];
    transfer *work = context;
    FILE *file = open_file(work, "rb");
    yajl_handle parser = yajl_alloc(&callbacks, NULL, work);
    yajl_config(parser, yajl_allow_multiple_values, 1);
    work->count = 0;
    for (size_t size; (size = fread(piece, 1, sizeof piece, file));) {
        if (yajl_parse(parser, piece, size) != yajl_status_ok)
            die("yajl refuses %s", work->file.text);
    }
    yajl_free(parser);
    fclose(file);
    return work->count;
}

/* Unity's %TAG holds for the whole file, but YAML's for one document, so headers lose their tag. */
static int read_yaml(void *file, unsigned char *out, size_t capacity, size_t *out_size) {
    *out_size = fread(out, 1, capacity, file);
    for (unsigned char *mark = out; (mark = memchr(mark, '!', (size_t)(out + *out_size - mark)));)
        *mark = '#';
    return 1;
}

static uint64_t parse_yaml(void *context) {
    transfer *work = context;
    FILE *file = open_file(work, "rb");
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input(&parser, read_yaml, file);
    work->count = 0;
    for (bool more = true; more;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) die("libyaml: %s", parser.problem);
        if (event.type == YAML_SCALAR_EVENT)
            count_word(work, event.data.scalar.value, event.data.scalar.length);
        more = event.type != YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    fclose(file);
    return work->count;
}

/* No library parses Godot's scenes, so this is the importer's lexer, with strtod for numbers. */
static uint64_t parse_godot(void *context) {
    transfer *work = context;
    FILE *file = open_file(work, "rb");
    size_t capacity = (size_t)(file_megabytes(work->file.text) * (1 << 20)) + 64;
    char *text = malloc(capacity);
    if (!text) die("out of memory");
    text[fread(text, 1, capacity - 1, file)] = '\0';
    work->count = 0;
    for (sdb_godot_token token = sdb_godot_lex(text); token.kind != SDB_GODOT_END;
         token = sdb_godot_lex(token.text + token.size)) {
        if (token.kind == SDB_GODOT_NUMBER) ignore_double(work, strtod(token.text, NULL));
        if (token.kind == SDB_GODOT_WORD)
            count_word(work, (const unsigned char *)token.text, token.size);
    }
    free(text);
    fclose(file);
    return work->count;
}

/* ---- scenedb ---- */

static uint64_t export_file(void *context) {
    transfer *work = context;
    uint64_t count = 0;
    scn_txn *txn = begin_read(work->scene->db);
    MUST(txn, scn_file_export(txn, work->file.text, NULL, &count));
    scn_txn_abort(txn);
    return count;
}

static void create_database(void *context) {
    transfer *work = context;
    MUST_DO(scn_db_create(work->database.text, NULL, &work->db, &failure));
}

static uint64_t import_file(void *context) {
    transfer *work = context;
    scn_txn *txn = begin_write(work->db);
    scn_import_options options = {sizeof options, .flags = work->flags};
    MUST(txn, scn_file_import(txn, work->file.text, &options, NULL));
    commit(txn);
    return 0;
}

static uint64_t count_and_remove(void *context) {
    transfer *work = context;
    scn_stats stats = {sizeof stats};
    scn_txn *txn = begin_read(work->db);
    MUST(txn, scn_txn_stats(txn, &stats));
    scn_txn_abort(txn);
    scn_db_close(work->db);
    remove_database(work->database.text);
    return stats.entities - stats.shelved;
}

static void race_import(transfer *work, const char *name, const char *baseline,
                        uint64_t (*parse)(void *context), size_t count) {
    race(&(bench_race){.row = {name, baseline, {.within = 3}, count},
                       .context = work,
                       .scenedb = {import_file, create_database, count_and_remove},
                       .baseline = {parse},
                       .rounds = count < work->scene->count ? 7 : 3});
    remove(work->file.text);
}

void bench_dump(bench_scene *scene) {
    transfer work = transfer_of(scene, "scene.jsonl", "id");
    scene_open_scenedb(scene);
    race(&(bench_race){.row = {"dump", "yajl", {.within = 3}, scene->count},
                       .context = &work,
                       .scenedb = {export_file},
                       .baseline = {parse_json},
                       .rounds = 3});
    race_import(&work, "import_dump", "yajl", parse_json, scene->count);
}

void bench_import_gltf(bench_scene *scene) {
    transfer work = transfer_of(scene, "scene.gltf", "name");
    scene_open_scenedb(scene);
    export_file(&work);
    race_import(&work, "import_gltf", "yajl", parse_json, scene->count);
}

/* ---- The scene as Godot and Unity would save it ---- */

/* The first entity is the root, and the other zones are its children. */
static void write_godot_path(FILE *file, const bench_scene *scene, uint32_t slot) {
    uint32_t parent = scene->entities[slot].parent;
    if (parent != NO_SLOT && parent != 0) {
        write_godot_path(file, scene, parent);
        fputc('/', file);
    }
    fputs(slot ? scene->entities[slot].name : ".", file);
}

static void race_godot(bench_scene *scene, const char *name, uint64_t flags, size_t count) {
    transfer work = transfer_of(scene, "scene.tscn", "node");
    work.flags = flags;
    FILE *file = open_file(&work, "wb");
    fputs("[gd_scene format=3]\n", file);
    for (size_t slot = 0; slot < count; slot++) {
        const scene_entity *entity = &scene->entities[slot];
        scn_vec3 at = scene->transforms[slot].position;
        fprintf(file, "\n[node name=\"%s\" type=\"Node3D\"%s", entity->name,
                slot ? " parent=\"" : "");
        if (slot) write_godot_path(file, scene, entity->parent == NO_SLOT ? 0 : entity->parent);
        fprintf(file, "%s%s]\ntransform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, %g, %g, %g)\n",
                slot ? "\"" : "", entity->tags & 1 << ENEMY ? " groups=[\"enemy\"]" : "", at.x,
                at.y, at.z);
        if (entity->has_health) fprintf(file, "hp = %d\n", entity->health.hp);
    }
    fclose(file);
    race_import(&work, name, "lexer", parse_godot, count);
}

void bench_import_godot(bench_scene *scene) { race_godot(scene, "import_godot", 0, scene->count); }

void bench_full_godot(bench_scene *scene) {
    race_godot(scene, "full_godot", SCN_IMPORT_FULL, scene->count / 10);
}

static void write_unity_object(FILE *file, const bench_scene *scene, size_t slot) {
    const scene_entity *entity = &scene->entities[slot];
    scn_vec3 at = scene->transforms[slot].position;
    size_t object = 2 * slot + 1, father = entity->parent == NO_SLOT ? 0 : 2 * entity->parent + 2;
    fprintf(
        file,
        "--- !u!1 &%zu\nGameObject:\n  m_Component:\n  - component: {fileID: %zu}\n"
        "  m_Layer: 0\n  m_Name: %s\n  m_TagString: %s\n  m_IsActive: 1\n"
        "--- !u!4 &%zu\nTransform:\n  m_GameObject: {fileID: %zu}\n"
        "  m_LocalRotation: {x: 0, y: 0, z: 0, w: 1}\n  m_LocalPosition: {x: %g, y: %g, z: %g}\n"
        "  m_LocalScale: {x: 1, y: 1, z: 1}\n  m_Father: {fileID: %zu}\n  m_RootOrder: %u\n",
        object, object + 1, entity->name, entity->tags & 1 << ENEMY ? "enemy" : "Untagged",
        object + 1, object, at.x, at.y, at.z, father, entity->position);
}

/* A tenth of the scene, as YAML is that much slower to parse. */
static void race_unity(bench_scene *scene, const char *name, uint64_t flags) {
    transfer work = transfer_of(scene, "scene.unity", "GameObject");
    work.flags = flags;
    FILE *file = open_file(&work, "wb");
    size_t count = scene->count / 10;
    fputs("%YAML 1.1\n", file);
    for (size_t slot = 0; slot < count; slot++) write_unity_object(file, scene, slot);
    fclose(file);
    race_import(&work, name, "libyaml", parse_yaml, count);
}

void bench_import_unity(bench_scene *scene) { race_unity(scene, "import_unity", 0); }
void bench_full_unity(bench_scene *scene) { race_unity(scene, "full_unity", SCN_IMPORT_FULL); }

#else

void bench_dump(bench_scene *scene) { (void)scene; }
void bench_import_gltf(bench_scene *scene) { (void)scene; }
void bench_import_godot(bench_scene *scene) { (void)scene; }
void bench_import_unity(bench_scene *scene) { (void)scene; }
void bench_full_godot(bench_scene *scene) { (void)scene; }
void bench_full_unity(bench_scene *scene) { (void)scene; }

#endif
