/* A game that keeps its world in memory, and hands its saves to a platform as sealed bytes. */
#include <inttypes.h>
#include <scenedb.h>
#include <stdio.h>

/* Make your own from 32 random bytes. */
static const uint8_t key[SCN_SEAL_KEY_SIZE] = "an example key: do not ship this";

static scn_status play(scn_db *db, const char *statements, scn_error *error) {
    scn_session *session = NULL;
    scn_status status = scn_session_open(db, NULL, &session, error);
    if (status == SCN_OK) status = scn_session_execute(session, statements, NULL, error);
    scn_session_close(session);
    return status;
}

static scn_status save(scn_db *db, scn_buffer *out_bytes, scn_error *error) {
    scn_target target = {sizeof target, .buffer = out_bytes, .seal_key = key};
    return scn_db_save_to(db, &target, NULL, NULL, error);
}

static scn_status load(scn_db *db, const void *data, size_t size, scn_error *error) {
    scn_source source = {sizeof source, .data = data, .size = size, .seal_key = key};
    scn_peek_info info = {sizeof info};
    scn_status status = scn_peek_from(&source, &info, NULL, error);
    if (status != SCN_OK) return status;
    printf("loading %" PRIu64 " entities\n", info.entities);
    return scn_db_restore_from(db, &source, NULL, NULL, error);
}

int main(void) {
    scn_db *db = NULL;
    scn_buffer bytes = {0};
    scn_error error;
    scn_status status = scn_db_create_in_memory(NULL, &db, &error);
    if (status == SCN_OK) status = play(db, "create /Player; create /Chest", &error);
    if (status == SCN_OK) status = save(db, &bytes, &error);
    if (status == SCN_OK) status = play(db, "destroy /Chest", &error);
    if (status == SCN_OK) status = load(db, bytes.data, bytes.size, &error);
    if (status == SCN_OK) {
        ((char *)bytes.data)[bytes.size - 1] ^= 1;
        printf("a changed save: %s\n", scn_status_name(load(db, bytes.data, bytes.size, NULL)));
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    scn_buffer_free(&bytes);
    scn_db_close(db);
    return status != SCN_OK;
}
