/* libsodium's XChaCha20-Poly1305, or in a build without it SCN_UNSUPPORTED. */
#ifndef SDB_SEAL_H
#define SDB_SEAL_H

#include "storage/support/buffer.h"

enum { SDB_SEAL_TAG_SIZE = 16 };

typedef struct sdb_save_id {
    uint64_t words[2];
} sdb_save_id;

/* A sealed save's id is random, and each part of it has its own number, so none is used twice. */
typedef struct sdb_nonce {
    sdb_save_id save;
    uint64_t part;
} sdb_nonce;

/* Call this before the others. */
scn_status sdb_seal_require(scn_error *error);
sdb_save_id sdb_seal_random_id(void);

/* Encrypts `size` bytes in place and puts the tag after them. The tag also covers `open`. */
void sdb_seal(const uint8_t *key, sdb_nonce nonce, sdb_bytes open, uint8_t *data, size_t size);

/* The reverse. False if the key is another, or anything was changed. */
bool sdb_unseal(const uint8_t *key, sdb_nonce nonce, sdb_bytes open, uint8_t *data, size_t size);

#endif
