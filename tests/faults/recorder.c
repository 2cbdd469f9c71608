#include "tests/faults/recorder.h"

#include "storage/support/buffer.h"
#include "tests/faults/intercept.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SECTOR = 512 };

typedef enum event_kind {
    WRITTEN,
    RESIZED,
    SYNCED,
    FOLDER_SYNCED,
    ACKNOWLEDGED,
    NOTHING
} event_kind;

typedef struct event {
    event_kind kind;
    ino_t file;
    ino_t named;  /* the file at the trial's path afterwards, or 0 */
    bool durable; /* a write that needs no sync */
    size_t offset, size;
    size_t data_at; /* in the recording's bytes */
} event;

struct recording {
    const char *path;
    sdb_buffer events, bytes;
    sdb_buffer pins; /* descriptors that keep the files' numbers from being used again */
};

static recording *current;

static ino_t file_at(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 ? info.st_ino : 0;
}

static void add(event happened, const void *data) {
    happened.named = file_at(current->path);
    happened.data_at = current->bytes.size;
    if (data) sdb_buffer_append(&current->bytes, data, happened.size);
    sdb_buffer_append(&current->events, &happened, sizeof happened);
}

static void pin(const char *path) {
    int descriptor = open(path, O_PATH | O_CLOEXEC);
    sdb_buffer_append(&current->pins, &descriptor, sizeof descriptor);
}

static void pin_unless_seen(int descriptor, ino_t file) {
    const event *events = current->events.data;
    for (size_t at = current->events.size / sizeof *events; at--;) {
        if (events[at].file == file) return;
    }
    char path[40];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    pin(path);
}

static void record_call(const disk_call *call) {
    struct stat info = {0};
    if (call->kind == DISK_RENAME)
        pin(current->path);
    else if (fstat(call->descriptor, &info) == 0)
        pin_unless_seen(call->descriptor, info.st_ino);
    event happened = {NOTHING, info.st_ino, .offset = (size_t)call->offset, .size = call->size};
    if (call->kind == DISK_SYNC) happened.kind = S_ISDIR(info.st_mode) ? FOLDER_SYNCED : SYNCED;
    if (call->kind == DISK_RESIZE) happened.kind = RESIZED;
    if (call->kind == DISK_WRITE) {
        happened.kind = WRITTEN;
        happened.durable = fcntl(call->descriptor, F_GETFL) & O_DSYNC;
    }
    add(happened, call->data);
}

recording *record_trial(trial *run) {
    current = calloc(1, sizeof *current);
    current->path = run->path;
    event start = {WRITTEN, file_at(run->path), .durable = true};
    char *contents = start.file ? read_file(run->path, &start.size) : NULL;
    if (contents) pin(run->path);
    add(start, contents);
    free(contents);
    watch_disk(NULL, record_call);
    for (unsigned number = 1; number <= run->operation->steps; number++) {
        assert_ok(run->operation->step(run, number));
        add((event){ACKNOWLEDGED}, NULL);
    }
    watch_disk(NULL, NULL);
    return current;
}

void recording_free(recording *tape) {
    for (size_t i = 0; i < tape->pins.size / sizeof(int); i++) close(((int *)tape->pins.data)[i]);
    sdb_buffer_free(&tape->pins);
    sdb_buffer_free(&tape->events);
    sdb_buffer_free(&tape->bytes);
    free(tape);
}

/* The last event up to `cut` of that kind, and of that file unless it is 0; else the start. */
static size_t last(const event *events, size_t cut, event_kind kind, ino_t file) {
    while (cut > 0 && (events[cut].kind != kind || (file && events[cut].file != file))) cut--;
    return cut;
}

/* Half of the cuts fall next to a sync or an acknowledgement, which writes far outnumber. */
static size_t choose_cut(const recording *tape, uint64_t *seed) {
    const event *events = tape->events.data;
    size_t cut = random_below(seed, tape->events.size / sizeof *events);
    if (random_below(seed, 2)) return cut;
    while (events[cut].kind == WRITTEN && !events[cut].durable)
        cut = random_below(seed, tape->events.size / sizeof *events);
    return cut > 0 && random_below(seed, 3) == 0 ? cut - 1 : cut;
}

static void resize(sdb_buffer *image, size_t size) {
    size_t added = size > image->size ? size - image->size : 0;
    if (added) memset(sdb_buffer_extend(image, added), 0, added);
    image->size = size;
}

static void apply(const recording *tape, const event *change, uint64_t percent_kept, uint64_t *seed,
                  sdb_buffer *image) {
    if (change->kind == RESIZED && random_below(seed, 100) < percent_kept)
        resize(image, change->offset);
    if (change->kind != WRITTEN) return;
    const char *data = (const char *)tape->bytes.data + change->data_at;
    for (size_t at = change->offset, end = at + change->size, next; at < end; at = next) {
        next = at - at % SECTOR + SECTOR < end ? at - at % SECTOR + SECTOR : end;
        if (random_below(seed, 100) >= percent_kept) continue;
        if (next > image->size) resize(image, next);
        if (image->data) memcpy((char *)image->data + at, data + (at - change->offset), next - at);
    }
}

unsigned cut_power(const recording *tape, dishonesty disk, uint64_t *seed, const char *image) {
    static const uint64_t percents_kept[] = {0, 50, 50, 90, 99, 100};
    const event *events = tape->events.data;
    size_t cut = choose_cut(tape, seed);
    size_t named_since = disk == IGNORES_FOLDER_SYNCS ? 0 : last(events, cut, FOLDER_SYNCED, 0);
    ino_t file = events[random_below(seed, 2) ? cut : named_since].named;
    size_t synced = disk == IGNORES_FILE_SYNCS ? 0 : last(events, cut, SYNCED, file);
    uint64_t percent = percents_kept[random_below(seed, COUNT_OF(percents_kept))];

    sdb_buffer contents = {0};
    unsigned acknowledged = 0;
    for (size_t i = 0; i <= cut; i++) {
        bool safe = i <= synced || (events[i].durable && disk != IGNORES_FILE_SYNCS);
        if (events[i].file == file) apply(tape, &events[i], safe ? 100 : percent, seed, &contents);
        acknowledged += events[i].kind == ACKNOWLEDGED;
    }
    unlink(image);
    if (file) write_file(image, contents.size ? contents.data : "", contents.size);
    sdb_buffer_free(&contents);
    return acknowledged;
}
