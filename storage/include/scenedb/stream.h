/* Where a save or a scene is read from and written to: a file, bytes in memory, or the caller's own
 * function. The rules in base.h apply. */
#ifndef SCENEDB_STREAM_H
#define SCENEDB_STREAM_H

#include "scenedb/base.h"

SCN_BEGIN_DECLS

/** The bytes in a key that seals packed saves. Choose them at random; a password will not do. */
#define SCN_SEAL_KEY_SIZE 32

/** Set one of `path`, `data` and `read`. The content tells what kind of file it is. */
typedef struct scn_source {
    size_t struct_size;
    const char *path;
    const void *data;
    size_t size;
    /* Stores the next bytes, at most `capacity`, and returns how many: 0 at the end, or a negative
     * number to fail with SCN_IO. It runs on the calling thread, and must not call the library. */
    int64_t (*read)(void *context, void *out, size_t capacity);
    void *context;
    const char *name; /* what messages call `data` or `read`; default "the input" */
    /* Opens a sealed save. Without it that gives SCN_KEY_NEEDED, and with another SCN_WRONG_KEY.
     * Given a key, anything that is not sealed gives SCN_NOT_SEALED, unless `allow_unsealed`. */
    const uint8_t *seal_key;
    bool allow_unsealed;
    /* SCN_LIMIT if a packed save unpacks to more bytes, or `read` gives more. Default 2 GiB. */
    uint64_t max_size;
} scn_source;

/** Bytes that the library allocated. Freeing also empties the struct, and accepts NULL. */
typedef struct scn_buffer {
    void *data;
    size_t size;
} scn_buffer;

SCN_API void scn_buffer_free(scn_buffer *buffer);

/** Set one of `path`, `buffer` and `write`. The last two always get a packed save. */
typedef struct scn_target {
    size_t struct_size;
    const char *path;   /* replaced whole and durably, or not at all */
    scn_buffer *buffer; /* filled in if the call succeeds; end it with scn_buffer_free */
    /* Takes the next bytes, and returns false to fail with SCN_IO. It must not call the library.
     * After a failure, what it has taken is not a save: every reader refuses it. */
    bool (*write)(void *context, const void *data, size_t size);
    void *context;
    bool packed;             /* compressed, and the same on every machine */
    const uint8_t *seal_key; /* also encrypts and authenticates it, which implies `packed` */
    bool with_history;       /* keeps the stored history, if there is one */
} scn_target;

SCN_END_DECLS
#endif
