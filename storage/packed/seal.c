#include "storage/packed/seal.h"

#include "scenedb/stream.h"

#if SDB_WITH_SODIUM

#include <sodium.h>

_Static_assert(SCN_SEAL_KEY_SIZE == crypto_aead_xchacha20poly1305_ietf_KEYBYTES &&
                   SDB_SEAL_TAG_SIZE == crypto_aead_xchacha20poly1305_ietf_ABYTES &&
                   sizeof(sdb_nonce) == crypto_aead_xchacha20poly1305_ietf_NPUBBYTES,
               "the format's sizes are the cipher's");

scn_status sdb_seal_require(scn_error *error) {
    return sodium_init() < 0 ? sdb_fail(error, SCN_IO, "libsodium cannot start") : SCN_OK;
}

sdb_save_id sdb_seal_random_id(void) {
    sdb_save_id id;
    randombytes_buf(&id, sizeof id);
    return id;
}

void sdb_seal(const uint8_t *key, sdb_nonce nonce, sdb_bytes open, uint8_t *data, size_t size) {
    crypto_aead_xchacha20poly1305_ietf_encrypt(data, NULL, data, size, open.data, open.size, NULL,
                                               (const uint8_t *)&nonce, key);
}

bool sdb_unseal(const uint8_t *key, sdb_nonce nonce, sdb_bytes open, uint8_t *data, size_t size) {
    return crypto_aead_xchacha20poly1305_ietf_decrypt(data, NULL, NULL, data,
                                                      size + SDB_SEAL_TAG_SIZE, open.data,
                                                      open.size, (const uint8_t *)&nonce, key) == 0;
}

#else

scn_status sdb_seal_require(scn_error *error) {
    return sdb_fail(error, SCN_UNSUPPORTED, "sealed saves need a build with SCENEDB_SEALED");
}

sdb_save_id sdb_seal_random_id(void) { return (sdb_save_id){{0}}; }

void sdb_seal(const uint8_t *key, sdb_nonce nonce, sdb_bytes open, uint8_t *data, size_t size) {
    (void)key, (void)nonce, (void)open, (void)data, (void)size;
}

bool sdb_unseal(const uint8_t *key, sdb_nonce nonce, sdb_bytes open, uint8_t *data, size_t size) {
    (void)key, (void)nonce, (void)open, (void)data, (void)size;
    return false;
}

#endif
