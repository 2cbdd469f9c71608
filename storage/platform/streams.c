#include "storage/platform/streams.h"

#include "storage/platform/handle.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { PIECE = 1 << 16 };

scn_status sdb_source_check(const scn_source *given, scn_source *out_source, scn_error *error) {
    const uint64_t default_max_size = UINT64_C(2) << 30;
    SDB_TRY(sdb_options_read(given, out_source, sizeof *out_source, error));
    if (!!out_source->path + !!out_source->data + !!out_source->read != 1)
        return sdb_fail(error, SCN_MISUSE, "a source needs exactly one of path, data and read");
    if (out_source->path) out_source->name = out_source->path;
    if (!out_source->name) out_source->name = "the input";
    if (!out_source->max_size) out_source->max_size = default_max_size;
    return SCN_OK;
}

scn_status sdb_target_check(const scn_target *given, scn_target *out_target, scn_error *error) {
    SDB_TRY(sdb_options_read(given, out_target, sizeof *out_target, error));
    if (!!out_target->path + !!out_target->buffer + !!out_target->write != 1)
        return sdb_fail(error, SCN_MISUSE, "a target needs exactly one of path, buffer and write");
    if (!out_target->path || out_target->seal_key) out_target->packed = true;
    return SCN_OK;
}

void scn_buffer_free(scn_buffer *buffer) {
    if (!buffer) return;
    sdb_free(buffer->data);
    *buffer = (scn_buffer){0};
}

/* ---- Reading ---- */

sdb_reader sdb_reader_of(sdb_handle *file) { return (sdb_reader){sdb_handle_path(file), file}; }

scn_status sdb_reader_open_source(const scn_source *source, sdb_reader **out_reader,
                                  scn_error *error) {
    sdb_handle *file = NULL;
    *out_reader = NULL;
    if (source->path) SDB_TRY(sdb_handle_open(source->path, SDB_ACCESS_READ, &file, error));
    *out_reader = sdb_malloc(sizeof **out_reader);
    if (!*out_reader) {
        sdb_handle_close(file);
        return sdb_no_memory(error);
    }
    **out_reader = file ? sdb_reader_of(file) : (sdb_reader){source->name, .source = *source};
    return SCN_OK;
}

scn_status sdb_reader_open(const char *path, sdb_reader **out_reader, scn_error *error) {
    return sdb_reader_open_source(&(scn_source){.path = path}, out_reader, error);
}

void sdb_reader_close(sdb_reader *reader) {
    if (!reader) return;
    sdb_handle_close(reader->file);
    sdb_buffer_free(&reader->received);
    sdb_free(reader);
}

/* Asks for no more than is needed, since a peek wants only the start of a long stream. */
static scn_status receive(sdb_reader *reader, uint64_t end, scn_error *error) {
    const scn_source *source = &reader->source;
    sdb_buffer *received = &reader->received;
    while (source->read && !reader->has_ended && received->size < end) {
        size_t wanted = end - received->size < PIECE ? (size_t)(end - received->size) : PIECE;
        void *room = sdb_buffer_extend(received, wanted);
        if (!room) return sdb_no_memory(error);
        received->size -= wanted;
        int64_t given = source->read(source->context, room, wanted);
        if (given < 0 || (uint64_t)given > wanted)
            return sdb_fail(error, SCN_IO, "cannot read %s: the read function failed",
                            reader->name);
        received->size += (size_t)given;
        reader->has_ended = given == 0;
        if (received->size > source->max_size)
            return sdb_fail(error, SCN_LIMIT, "%s is longer than the limit of %" PRIu64 " bytes",
                            reader->name, source->max_size);
    }
    return SCN_OK;
}

scn_status sdb_reader_receive_all(sdb_reader *reader, scn_error *error) {
    return receive(reader, UINT64_MAX, error);
}

static sdb_bytes bytes_at_hand(const sdb_reader *reader) {
    if (reader->source.read) return (sdb_bytes){reader->received.data, reader->received.size};
    return (sdb_bytes){reader->source.data, reader->source.size};
}

uint64_t sdb_reader_size(const sdb_reader *reader) {
    if (reader->file) return sdb_handle_size(reader->file);
    return reader->source.read && !reader->has_ended ? 0 : bytes_at_hand(reader).size;
}

scn_status sdb_reader_read(sdb_reader *reader, uint64_t offset, void *out, size_t size,
                           size_t *out_size, scn_error *error) {
    if (reader->file) return sdb_handle_read(reader->file, offset, out, size, out_size, error);
    SDB_TRY(receive(reader, offset + size, error));
    sdb_bytes bytes = bytes_at_hand(reader);
    size_t left = offset < bytes.size ? bytes.size - (size_t)offset : 0;
    *out_size = size < left ? size : left;
    if (*out_size) memcpy(out, (const char *)bytes.data + offset, *out_size);
    return SCN_OK;
}

/* ---- Writing ---- */

struct sdb_writer {
    scn_target target;
    sdb_draft *draft;
    scn_error failure;
    uint64_t written;
    sdb_buffer waiting; /* for a target's buffer, everything */
};

scn_status sdb_writer_open_target(const scn_target *target, sdb_writer **out_writer,
                                  scn_error *error) {
    *out_writer = NULL;
    sdb_writer *writer = sdb_calloc(1, sizeof *writer);
    if (!writer) return sdb_no_memory(error);
    writer->target = *target;
    scn_status status =
        target->path ? sdb_draft_open(target->path, true, &writer->draft, error) : SCN_OK;
    if (status == SCN_OK)
        *out_writer = writer;
    else
        sdb_free(writer);
    return status;
}

scn_status sdb_writer_open(const char *path, sdb_writer **out_writer, scn_error *error) {
    return sdb_writer_open_target(&(scn_target){.path = path}, out_writer, error);
}

static void deliver(sdb_writer *writer, sdb_bytes bytes) {
    const scn_target *target = &writer->target;
    if (writer->failure.status != SCN_OK || !bytes.size) return;
    if (target->write) {
        if (!target->write(target->context, bytes.data, bytes.size))
            sdb_error_set(&writer->failure, SCN_IO, "the write function failed");
    } else if (sdb_handle_write(sdb_draft_handle(writer->draft), writer->written, bytes, NULL) !=
               SCN_OK) {
        /* The draft's own name would mean nothing to the user. */
        sdb_system_fail(&writer->failure, errno, "write", sdb_draft_target(writer->draft));
    }
    writer->written += bytes.size;
}

static void flush(sdb_writer *writer) {
    deliver(writer, (sdb_bytes){writer->waiting.data, writer->waiting.size});
    writer->waiting.size = 0;
}

void sdb_writer_write(sdb_writer *writer, const void *data, size_t size) {
    if (!writer->target.buffer && writer->waiting.size + size > PIECE) flush(writer);
    if (!writer->target.buffer && size > PIECE) {
        deliver(writer, (sdb_bytes){data, size});
        return;
    }
    sdb_buffer_append(&writer->waiting, data, size);
    if (writer->waiting.failed && writer->failure.status == SCN_OK)
        (void)sdb_no_memory(&writer->failure);
}

scn_status sdb_writer_status(const sdb_writer *writer, scn_error *error) {
    if (writer->failure.status != SCN_OK && error) *error = writer->failure;
    return writer->failure.status;
}

scn_status sdb_writer_commit(sdb_writer *writer, scn_error *error) {
    if (!writer->target.buffer) flush(writer);
    scn_status status = sdb_writer_status(writer, error);
    if (status == SCN_OK && writer->draft) {
        status = sdb_draft_install(writer->draft, error);
        writer->draft = NULL;
    } else if (status == SCN_OK && writer->target.buffer) {
        *writer->target.buffer = (scn_buffer){writer->waiting.data, writer->waiting.size};
        writer->waiting = (sdb_buffer){0};
    }
    sdb_writer_abandon(writer);
    return status;
}

void sdb_writer_abandon(sdb_writer *writer) {
    if (!writer) return;
    sdb_draft_abandon(writer->draft);
    sdb_buffer_free(&writer->waiting);
    sdb_free(writer);
}
