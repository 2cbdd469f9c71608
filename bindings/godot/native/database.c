/* SceneDBNative: a database with one session. */
#include "classes.h"

typedef struct database {
    scn_db *db;
    scn_session *session;
} database;

scn_db *db_of(const variant *value) {
    database *self = instance_of(&DATABASE_CLASS, value);
    return self ? self->db : NULL;
}

static variant not_open(void) { return failure(SCN_MISUSE, "the database is not open"); }

variant ids_to_variant(const scn_id *ids, size_t count) {
    variant *slots, array = array_of_size(count, &slots);
    for (size_t i = 0; slots && i < count; i++) slots[i] = from_int((int64_t)ids[i]);
    variant packed = construct(TYPE(PACKED_INT64_ARRAY), &array);
    drop(&array);
    return packed;
}

/* ---- Opening and closing ---- */

static void end(void *instance) {
    database *self = instance;
    scn_session_close(self->session);
    scn_db_close(self->db);
    *self = (database){0};
}

static variant close_database(void *self, const variant *const *arguments) {
    (void)arguments;
    end(self);
    return (variant){0};
}

static variant start(database *self, scn_status status, const char *origin, scn_error *error) {
    scn_session_options options = {sizeof options, origin};
    if (status == SCN_OK) status = scn_session_open(self->db, &options, &self->session, error);
    if (status != SCN_OK) end(self);
    return outcome(status, error);
}

/* Takes a path or "" for memory, an origin, read_only, create, relaxed, unsynced and a timeout. */
static variant open_database(void *instance, const variant *const *arguments) {
    database *self = instance;
    arena memory = {0};
    scn_error error;
    scn_db_options options = {sizeof options,
                              .read_only = as_bool(arguments[2]),
                              .create_if_missing = as_bool(arguments[3]),
                              .relaxed = as_bool(arguments[4]),
                              .unsynced = as_bool(arguments[5]),
                              .timeout_ms = (int32_t)as_int(arguments[6])};
    const char *path = text_of(&memory, arguments[0]), *origin = text_of(&memory, arguments[1]);
    end(self);
    scn_status status = *path ? scn_db_open(path, &options, &self->db, &error)
                              : scn_db_create_in_memory(&options, &self->db, &error);
    variant result = start(self, status, origin, &error);
    arena_free(&memory);
    return result;
}

static const uint8_t *key_from(const variant *bytes) {
    scn_slice key = as_bytes(bytes);
    return key.count == SCN_SEAL_KEY_SIZE ? key.data : NULL;
}

/* Takes a path, the file's bytes or null, a key or no bytes, and whether that key is optional. */
static scn_source source_from(arena *memory, const variant *const *arguments) {
    scn_source source = {sizeof source, .seal_key = key_from(arguments[2]),
                         .allow_unsealed = as_bool(arguments[3])};
    if (type_of(arguments[1]) == TYPE(PACKED_BYTE_ARRAY)) {
        scn_slice bytes = as_bytes(arguments[1]);
        source.data = bytes.data;
        source.size = bytes.count;
        source.name = text_of(memory, arguments[0]);
    } else {
        source.path = text_of(memory, arguments[0]);
    }
    return source;
}

scn_target target_from(arena *memory, const variant *const *arguments) {
    return (scn_target){sizeof(scn_target), text_of(memory, arguments[0]),
                        .packed = as_bool(arguments[1]), .seal_key = key_from(arguments[2])};
}

static variant open_copy(void *instance, const variant *const *arguments) {
    database *self = instance;
    arena memory = {0};
    scn_error error;
    scn_source source = source_from(&memory, arguments);
    end(self);
    scn_status status = scn_db_open_from(&source, NULL, &self->db, &error);
    arena_free(&memory);
    return start(self, status, NULL, &error);
}

static variant save(void *instance, const variant *const *arguments) {
    database *self = instance;
    if (!self->db) return not_open();
    arena memory = {0};
    scn_error error;
    scn_target target = target_from(&memory, arguments);
    scn_status status = scn_db_save_to(self->db, &target, NULL, NULL, &error);
    arena_free(&memory);
    return outcome(status, &error);
}

static variant read_meta(scn_txn *txn, const variant *hooks) {
    arena memory = {0};
    size_t count = 0;
    scn_meta_list(txn, NULL, 0, &count);
    scn_named_value *values = arena_take(&memory, count, sizeof *values);
    if (!values || scn_meta_list(txn, values, count, &count) != SCN_OK) count = 0;
    variant meta = construct(TYPE(DICTIONARY), NULL), value;
    for (size_t i = 0; i < count; i++)
        if (decode(&(decoder){hooks}, &values[i].value, (declared){0}, &value))
            dictionary_put(&meta, from_string(values[i].name), value);
    arena_free(&memory);
    return meta;
}

/* Takes a source and the hooks. Gives the time in milliseconds, the version and the metadata. */
static variant peek(void *self, const variant *const *arguments) {
    (void)self;
    arena memory = {0};
    scn_error error;
    scn_txn *txn;
    scn_peek_info info = {sizeof info};
    scn_source source = source_from(&memory, arguments);
    scn_status status = scn_peek_from(&source, &info, &txn, &error);
    arena_free(&memory);
    if (status != SCN_OK) return outcome(status, &error);
    variant meta = read_meta(txn, arguments[4]);
    scn_txn_abort(txn);
    return ARRAY(from_int(info.time_ms), from_int((int64_t)info.user_version), meta);
}

/* ---- Statements ---- */

variant parameters_from(arena *memory, const variant *hooks, const variant *dictionary,
                        parameters *out) {
    variant key_array = ASK(dictionary, keys), value_array = ASK(dictionary, values);
    items keys = items_of(&key_array), values = items_of(&value_array);
    scn_named_value *named = arena_take(memory, keys.count, sizeof *named);
    encoder with = {memory, hooks, .all_bare = true};
    *out = (parameters){named, named ? keys.count : 0};
    for (size_t i = 0; i < out->count; i++)
        named[i] = (scn_named_value){text_of(memory, &keys.at[i]),
                                     encode(&with, &values.at[i], (declared){0})};
    drop(&key_array);
    drop(&value_array);
    if (memory->failed) return failure(SCN_NO_MEMORY, scn_status_text(SCN_NO_MEMORY));
    if (with.failure) return failure(SCN_LIMIT, "a parameter contains itself, or nests too deep");
    return (variant){0};
}

static scn_status run_one(scn_session *session, scn_query *query, parameters given,
                          scn_rows **out_rows, scn_error *error) {
    for (size_t i = 0; i < given.count; i++) {
        scn_status status =
            scn_query_bind(query, given.values[i].name, &given.values[i].value, error);
        if (status != SCN_OK && status != SCN_NOT_FOUND) return status;
    }
    return scn_session_run(session, query, out_rows, error);
}

/* Leaves the rows of the last statement, or NULL. */
static scn_status run_all(scn_session *session, const char *text, parameters given,
                          scn_rows **out_rows, scn_error *error) {
    for (;;) {
        scn_query *query;
        size_t consumed;
        scn_status status = scn_query_prepare(text, &query, &consumed, error);
        if (status != SCN_OK) return status == SCN_DONE ? SCN_OK : status;
        scn_rows_close(*out_rows);
        *out_rows = NULL;
        status = run_one(session, query, given, out_rows, error);
        scn_query_destroy(query);
        if (status != SCN_OK) return status;
        text += consumed;
    }
}

static variant created_by(const scn_rows *rows, arena *memory) {
    size_t count = scn_rows_created(rows, NULL, 0);
    scn_id *ids = arena_take(memory, count, sizeof *ids);
    return ids_to_variant(ids, ids ? scn_rows_created(rows, ids, count) : 0);
}

static variant read_rows(scn_rows *rows, const variant *hooks, arena *memory) {
    variant names = construct(TYPE(ARRAY), NULL);
    size_t width = scn_rows_column_count(rows);
    for (size_t i = 0; i < width; i++)
        array_append(&names, from_string(scn_rows_column_name(rows, i)));
    list read = {0};
    scn_error error;
    scn_status status;
    const scn_value *values;
    while ((status = scn_rows_next(rows, &values, &error)) == SCN_OK) {
        variant *row = list_grow(&read, sizeof *row), *cells = NULL;
        if (!row) break;
        *row = array_of_size(width, &cells);
        for (size_t i = 0; cells && i < width; i++)
            decode(&(decoder){hooks}, &values[i], (declared){0}, &cells[i]);
    }
    variant result = ARRAY(names, array_of(read.data, read.count),
                           from_int((int64_t)scn_rows_changed(rows)), created_by(rows, memory));
    list_free(&read);
    if (status == SCN_DONE) return result;
    drop(&result);
    return status ? outcome(status, &error) : failure(SCN_NO_MEMORY, "there are too many rows");
}

/* Takes statements, parameters and the hooks. Gives the last one's columns, its rows, how many
 * entities it changed and those that it created; or null if there was none. */
static variant run(void *instance, const variant *const *arguments) {
    database *self = instance;
    arena memory = {0};
    parameters given;
    scn_rows *rows = NULL;
    scn_error error;
    const char *text = text_of(&memory, arguments[0]);
    variant result = parameters_from(&memory, arguments[2], arguments[1], &given);
    if (type_of(&result) == TYPE(NIL))
        result = self->db ? outcome(run_all(self->session, text, given, &rows, &error), &error)
                          : not_open();
    if (type_of(&result) == TYPE(NIL) && rows) result = read_rows(rows, arguments[2], &memory);
    scn_rows_close(rows);
    arena_free(&memory);
    return result;
}

/* ---- What no statement tells ---- */

static variant list_fields(scn_txn *txn, const char *component) {
    variant fields = construct(TYPE(DICTIONARY), NULL);
    scn_struct_desc described;
    if (scn_schema_describe(txn, component, &described) != SCN_OK) return fields;
    for (size_t i = 0; i < described.member_count; i++)
        dictionary_put(&fields, from_string(described.members[i].name),
                       from_string(described.members[i].type));
    return fields;
}

static variant list_components(scn_txn *txn) {
    arena memory = {0};
    size_t count = 0;
    scn_schema_list(txn, NULL, 0, &count);
    const char **names = arena_take(&memory, count, sizeof *names);
    if (!names || scn_schema_list(txn, names, count, &count) != SCN_OK) count = 0;
    variant components = construct(TYPE(DICTIONARY), NULL);
    for (size_t i = 0; i < count; i++)
        dictionary_put(&components, from_string(names[i]), list_fields(txn, names[i]));
    arena_free(&memory);
    return components;
}

/* Gives the schema and the user version. */
static variant describe(void *instance, const variant *const *arguments) {
    (void)arguments;
    database *self = instance;
    if (!self->db) return not_open();
    scn_error error;
    scn_txn *open = scn_session_txn(self->session), *txn = open;
    scn_status status = open ? SCN_OK : scn_txn_begin_read(self->db, &txn, &error);
    if (status != SCN_OK) return outcome(status, &error);
    uint64_t version = 0;
    scn_user_version_get(txn, &version);
    variant result = ARRAY(list_components(txn), from_int((int64_t)version));
    if (!open) scn_txn_abort(txn);
    return result;
}

static variant is_open(void *self, const variant *const *arguments) {
    (void)arguments;
    return from_bool(((database *)self)->db);
}

static variant is_in_transaction(void *instance, const variant *const *arguments) {
    (void)arguments;
    database *self = instance;
    return from_bool(self->db && scn_session_txn(self->session));
}

static const method METHODS_OF_DATABASE[] = {{"open", "ssbbbbi", open_database},
                                             {"open_copy", "svyb", open_copy},
                                             {"peek", "svybo", peek},
                                             {"close", "", close_database},
                                             {"save", "sby", save},
                                             {"run", "sdo", run},
                                             {"describe", "", describe},
                                             {"is_open", "", is_open},
                                             {"is_in_transaction", "", is_in_transaction},
                                             {0}};

const native_class DATABASE_CLASS = {"SceneDBNative", sizeof(database), end, METHODS_OF_DATABASE};
