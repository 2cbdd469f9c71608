/* What every part of the API shares: statuses, errors, ids and progress.
 *
 * These rules hold for every declaration that does not say otherwise.
 *
 * Arguments  The handle that the call works on comes first, then inputs, then outputs (out_*). A
 *            call about one entity takes it next; a call about many takes an array and its count
 *            after what they have in common. A pointer may be NULL only where that is said, or
 *            where its count or capacity is 0. Names and paths are NUL-terminated UTF-8. Inputs
 *            are copied, never kept; a callback's context is the caller's to keep alive.
 * Failures   A call that can fail returns a status. If it takes an `error`, which may be NULL, the
 *            detail goes there; otherwise it is in scn_txn_error() of the transaction in use. Any
 *            call can give SCN_MISUSE, SCN_NO_MEMORY, SCN_IO or SCN_DAMAGED, and one that writes
 *            SCN_READ_ONLY. The library never prints and never exits.
 * Atomicity  A refused call changes nothing and leaves its transaction usable. A failure midway
 *            (memory, disk, damage) poisons it: every later call gives the same status.
 * Borrowing  Text and data read through a transaction belong to it, and last until it next writes
 *            or ends. They may be passed to that next write.
 * Lists      A call that takes `out` and `capacity` stores at most `capacity` items and always
 *            reports how many there are, like snprintf.
 * Growth     A struct that starts with struct_size may gain members in a later release. Set that
 *            to sizeof the struct, also where the call fills in the rest. In options, zero is the
 *            default of every other member, and NULL means all defaults. Other structs keep their
 *            size unless they say otherwise. Any enum may gain values.
 * Handles    Each handle has a function that ends it, which accepts NULL. Handles may be ended in
 *            any order: what was opened from a database keeps the file open, and what was opened
 *            from a transaction gives SCN_MISUSE once that has ended.
 * Threads    A database and a layout may be used from many threads at once; any other handle from
 *            one thread at a time. A write transaction stays on the thread that began it. A call
 *            that takes no handle may be made from any thread. After fork(), the child's inherited
 *            handles give SCN_MISUSE.
 */
#ifndef SCENEDB_BASE_H
#define SCENEDB_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* On Windows, a user of the DLL may define SCN_DLL, which saves a jump in each call. */
#if defined(_WIN32) && defined(SCN_BUILDING)
#define SCN_API __declspec(dllexport)
#elif defined(_WIN32) && defined(SCN_DLL)
#define SCN_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SCN_API __attribute__((visibility("default")))
#else
#define SCN_API
#endif

#ifdef __cplusplus
#define SCN_BEGIN_DECLS extern "C" {
#define SCN_END_DECLS }
#else
#define SCN_BEGIN_DECLS
#define SCN_END_DECLS
#endif

#define SCN_VERSION "0.2.0"

SCN_BEGIN_DECLS

/* The numbers never change; later releases may add more. */
#define SCN_STATUS_LIST(X)                                                                         \
    X(SCN_OK, 0, "success")                                                                        \
    X(SCN_DONE, 1, "nothing more to read")                                                         \
    X(SCN_NOT_FOUND, 2, "not found")                                                               \
    X(SCN_EXISTS, 3, "already exists")                                                             \
    X(SCN_INVALID, 4, "a value is not allowed here")                                               \
    X(SCN_MISUSE, 5, "the API was used against its rules")                                         \
    X(SCN_SYNTAX, 6, "a statement or selector is malformed")                                       \
    X(SCN_WRONG_TYPE, 7, "types do not convert")                                                   \
    X(SCN_OUT_OF_RANGE, 8, "a value does not fit")                                                 \
    X(SCN_LIMIT, 9, "a limit was passed")                                                          \
    X(SCN_CYCLE, 10, "an entity would become its own ancestor")                                    \
    X(SCN_SPLITS_GROUP, 11, "part of a linked group would be destroyed")                           \
    X(SCN_ORPHANS_CHILD, 12, "a child would outlive its parent")                                   \
    X(SCN_AMBIGUOUS, 13, "several entities match where one is needed")                             \
    X(SCN_BUSY, 14, "another user holds the file")                                                 \
    X(SCN_CONFLICT, 15, "something was committed since the expected revision")                     \
    X(SCN_READ_ONLY, 16, "the database or transaction is read-only")                               \
    X(SCN_CANCELLED, 17, "cancelled")                                                              \
    X(SCN_TIMEOUT, 18, "the wait timed out")                                                       \
    X(SCN_QUEUE_FULL, 19, "the commit queue is full")                                              \
    X(SCN_NO_MEMORY, 20, "out of memory")                                                          \
    X(SCN_IO, 21, "the operating system reported an error")                                        \
    X(SCN_DISK_FULL, 22, "the disk is full")                                                       \
    X(SCN_FILE_FULL, 23, "the file has reached its size limit")                                    \
    X(SCN_NO_FILE, 24, "no such file")                                                             \
    X(SCN_NOT_A_DATABASE, 25, "not a scene database")                                              \
    X(SCN_DAMAGED, 26, "the file is damaged")                                                      \
    X(SCN_NEWER_FORMAT, 27, "the file needs a newer scenedb")                                      \
    X(SCN_FILE_MOVED, 28, "the open file or its lock file was replaced or deleted")                \
    X(SCN_BAD_INPUT, 29, "a file to import is malformed")                                          \
    X(SCN_UNSUPPORTED, 30, "this build or release leaves that out")                                \
    X(SCN_KEY_NEEDED, 31, "the save is sealed, and no key was given")                              \
    X(SCN_WRONG_KEY, 32, "the save was sealed with another key")                                   \
    X(SCN_NOT_SEALED, 33, "a key was given, but the file is not sealed")

typedef enum scn_status {
#define SCN_STATUS_ENUMERATOR(name, number, text) name = (number),
    SCN_STATUS_LIST(SCN_STATUS_ENUMERATOR)
#undef SCN_STATUS_ENUMERATOR
} scn_status;

typedef struct scn_error {
    scn_status status;
    int32_t offset;     /* where in the statement text the fault starts, in bytes; else -1 */
    int32_t length;     /* how many bytes it covers */
    char message[1012]; /* UTF-8 that names the cause; it may quote the user's text */
} scn_error;

/** An entity. Ids count up from 1, stay under 2^53 and are never reused. */
typedef uint64_t scn_id;

#define SCN_NO_ID ((scn_id)0)
/** The two forests, `/` and `~/`. They stand wherever a call takes a parent. */
#define SCN_SCENE ((scn_id)1 << 53)
#define SCN_SHELF (SCN_SCENE + 1)

#define SCN_MAX_NAME 255 /* bytes in the name of a component, field, tag or metadata value */

/** A timeout in milliseconds may also be one of these. As an argument, 0 does not wait either; in
 *  options it is the default. */
#define SCN_WAIT_FOREVER INT32_MAX
#define SCN_NO_WAIT (-1)

/** Long calls report now and then, on the calling thread. `total` is 0 when it is not known.
 *  Returning false cancels: the call gives SCN_CANCELLED and changes nothing. The function must not
 *  call the library. */
typedef struct scn_progress {
    bool (*report)(void *context, uint64_t done, uint64_t total);
    void *context;
} scn_progress;

/** The version of the library that is running, such as "0.2.0". Static text. */
SCN_API const char *scn_version(void);

/** The enumerator's name, such as "SCN_BUSY", and a short description. Static text. */
SCN_API const char *scn_status_name(scn_status status);
SCN_API const char *scn_status_text(scn_status status);

/** Writes `size` bytes of users' text, like snprintf, so that it is safe to show. Whatever a
 *  terminal would act on or XML cannot hold becomes a JSON escape, and bytes that are not UTF-8
 *  become U+FFFD. With `for_quotes`, " and \ are escaped too, for a JSON string or a quoted name;
 *  the caller adds the quotes. Returns the length. */
SCN_API size_t scn_text_escape(const char *text, size_t size, bool for_quotes, char *out_text,
                               size_t capacity);

SCN_END_DECLS
#endif
