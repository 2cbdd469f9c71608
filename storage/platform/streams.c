#include "storage/platform/streams.h"

#include "storage/platform/handle.h"

#include <errno.h>
#include <string.h>

sdb_reader sdb_reader_of(sdb_handle *file) { return (sdb_reader){sdb_handle_path(file), file}; }

scn_status sdb_reader_open(const char *path, sdb_reader **out_reader, scn_error *error) {
    sdb_handle *file;
    *out_reader = NULL;
    SDB_TRY(sdb_handle_open(path, SDB_ACCESS_READ, &file, error));
    *out_reader = sdb_malloc(sizeof **out_reader);
    if (!*out_reader) {
        sdb_handle_close(file);
        return sdb_no_memory(error);
    }
    **out_reader = sdb_reader_of(file);
    return SCN_OK;
}

void sdb_reader_close(sdb_reader *reader) {
    if (reader) sdb_handle_close(reader->file);
    sdb_free(reader);
}

uint64_t sdb_reader_size(const sdb_reader *reader) { return sdb_handle_size(reader->file); }

scn_status sdb_reader_read(sdb_reader *reader, uint64_t offset, void *out, size_t size,
                           size_t *out_size, scn_error *error) {
    return sdb_handle_read(reader->file, offset, out, size, out_size, error);
}

struct sdb_writer {
    sdb_draft *draft;
    scn_error failure;
    uint64_t written;
    size_t buffered;
    char buffer[1 << 16];
};

scn_status sdb_writer_open(const char *path, sdb_writer **out_writer, scn_error *error) {
    *out_writer = NULL;
    sdb_writer *writer = sdb_calloc(1, sizeof *writer);
    if (!writer) return sdb_no_memory(error);
    scn_status status = sdb_draft_open(path, true, &writer->draft, error);
    if (status == SCN_OK)
        *out_writer = writer;
    else
        sdb_free(writer);
    return status;
}

static void flush(sdb_writer *writer) {
    sdb_bytes bytes = {writer->buffer, writer->buffered};
    if (writer->failure.status == SCN_OK) {
        if (sdb_handle_write(sdb_draft_handle(writer->draft), writer->written, bytes, NULL) !=
            SCN_OK)
            sdb_system_fail(&writer->failure, errno, "write", sdb_draft_target(writer->draft));
    }
    writer->written += bytes.size;
    writer->buffered = 0;
}

void sdb_writer_write(sdb_writer *writer, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t room = sizeof writer->buffer - writer->buffered;
        size_t count = size - done < room ? size - done : room;
        memcpy(writer->buffer + writer->buffered, (const char *)data + done, count);
        writer->buffered += count;
        done += count;
        if (count == room) flush(writer);
    }
}

scn_status sdb_writer_commit(sdb_writer *writer, scn_error *error) {
    flush(writer);
    scn_status status = writer->failure.status;
    if (status == SCN_OK) {
        status = sdb_draft_install(writer->draft, error);
        writer->draft = NULL;
    } else if (error) {
        *error = writer->failure;
    }
    sdb_writer_abandon(writer);
    return status;
}

void sdb_writer_abandon(sdb_writer *writer) {
    if (!writer) return;
    sdb_draft_abandon(writer->draft);
    sdb_free(writer);
}
