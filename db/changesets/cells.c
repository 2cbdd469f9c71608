/* A changeset's bytes, and what needs nothing else. See "Changesets" in docs/format.md. */
#include "db/changesets/cells.h"

#include "scenedb/entity.h"
#include "storage/support/hash.h"

static const char magic[7] = {'s', 'c', 'n', 'e', 'd', 'i', 't'};
enum { VERSION = 1, CHECKSUM_AT = 8, BODY_AT = 16 };

int sdb_cell_order(const void *left, const void *right) {
    const sdb_cell *a = left, *b = right;
    if (a->id != b->id) return a->id < b->id ? -1 : 1;
    if (a->aspect != b->aspect) return a->aspect < b->aspect ? -1 : 1;
    int order = a->subject == b->subject ? 0 : strcmp(a->subject, b->subject);
    if (order) return order;
    if (a->aspect == SDB_ASPECT_TAG) return (a->number > b->number) - (a->number < b->number);
    return strcmp(a->field, b->field);
}

/* In sorted cells: the first that is not before `address`. */
static size_t cells_seek(const sdb_cells *cells, const sdb_cell *address) {
    size_t low = 0;
    for (size_t high = cells->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sdb_cell_order(&cells->items[middle], address) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

sdb_cell *sdb_cells_find(const sdb_cells *cells, sdb_cell address) {
    size_t at = cells_seek(cells, &address);
    return at < cells->count && !sdb_cell_order(&cells->items[at], &address) ? &cells->items[at]
                                                                             : NULL;
}

void sdb_position_pack(sdb_position position, sdb_buffer *out) {
    scn_value parts[] = {sdb_entity_value(position.parent), sdb_entity_value(position.previous),
                         sdb_entity_value(position.next), sdb_unsigned(position.index)};
    sdb_value_pack(&(scn_value){SCN_KIND_LIST, .data = parts, .size = SDB_COUNT(parts)}, out);
}

sdb_position sdb_position_unpack(sdb_bytes packed) {
    sdb_decoder in = sdb_decoder_of(packed);
    uint64_t parts[5] = {0};
    for (size_t at = 0; in.left && at < SDB_COUNT(parts); at++)
        parts[at] = (uint64_t)sdb_head_unpack(&in).integer;
    return (sdb_position){parts[1], parts[2], parts[3], parts[4]};
}

static bool has_subject(sdb_aspect aspect) {
    return sdb_is_type_aspect(aspect) || aspect == SDB_ASPECT_META || aspect == SDB_ASPECT_TAG ||
           aspect == SDB_ASPECT_COMPONENT;
}

static bool has_number(sdb_aspect aspect) {
    return sdb_is_type_aspect(aspect) || aspect == SDB_ASPECT_PLACE || aspect == SDB_ASPECT_TAG;
}

/* ---- Writing ---- */

sdb_cell_writer sdb_cell_writer_start(uint64_t last_id, uint64_t last_tag_key) {
    sdb_cell_writer writer = {0};
    sdb_buffer_extend(&writer.cells, offsetof(scn_changeset, bytes) + BODY_AT);
    sdb_varint_append(&writer.cells, last_id);
    sdb_varint_append(&writer.cells, last_tag_key);
    if (writer.cells.failed) return writer;
    scn_changeset *made = writer.cells.data;
    made->last_id = last_id;
    made->last_tag_key = last_tag_key;
    made->first_cell = writer.cells.size - offsetof(scn_changeset, bytes);
    return writer;
}

/* Gives its number, from 1. */
static uint64_t write_name(sdb_cell_writer *writer, const char *name) {
    size_t size = strlen(name), count = writer->name_offsets.count;
    uint64_t hash = sdb_hash(name, size) | 1;
    const uint64_t *known = sdb_map_find(&writer->name_numbers, hash);
    if (known && !writer->cells.failed &&
        !strcmp((const char *)writer->cells.data + writer->name_offsets.items[*known], name)) {
        sdb_varint_append(&writer->cells, *known + 1);
        return *known + 1;
    }
    sdb_varint_append(&writer->cells, 0);
    sdb_ids_push(&writer->name_offsets, writer->cells.size);
    sdb_buffer_append(&writer->cells, name, size + 1);
    if (writer->name_offsets.failed || !sdb_map_put(&writer->name_numbers, hash, count))
        writer->cells.failed = true;
    return count + 1;
}

/* An entity that has moved may be back beside the same siblings because they moved too. */
static bool changes_nothing(const sdb_cell *cell) {
    bool has_moved = cell->aspect == SDB_ASPECT_PLACE && cell->number && !sdb_cell_adds(cell);
    return !has_moved && sdb_bytes_equal(cell->values[SDB_BEFORE], cell->values[SDB_AFTER]);
}

void sdb_cell_introduce(sdb_cell_writer *writer, scn_id id, sdb_cell_names *names) {
    sdb_varint_append(&writer->cells, sdb_cell_start(writer, id, SDB_ASPECT_COMPONENT));
    names->size = sdb_varint_write(names->numbers, write_name(writer, names->subject));
    names->size += sdb_varint_write(names->numbers + names->size, write_name(writer, names->field));
}

void sdb_cell_write(sdb_cell_writer *writer, const sdb_cell *cell) {
    if (changes_nothing(cell)) return;
    sdb_buffer *out = &writer->cells;
    sdb_varint_append(out, sdb_cell_start(writer, cell->id, cell->aspect));
    if (has_subject(cell->aspect)) write_name(writer, cell->subject);
    if (cell->aspect == SDB_ASPECT_COMPONENT) write_name(writer, cell->field);
    if (has_number(cell->aspect)) sdb_varint_append(out, cell->number);
    sdb_sized_append(out, cell->values[SDB_BEFORE]);
    sdb_sized_append(out, cell->values[SDB_AFTER]);
}

static uint64_t checksum_of(const uint8_t *bytes, size_t size) {
    return sdb_hash(bytes + BODY_AT, size - BODY_AT);
}

/* Takes the buffer's memory. */
static scn_status assemble(sdb_buffer *cells, scn_changeset **out, scn_error *error) {
    scn_changeset *made = *out = cells->failed ? NULL : sdb_realloc(cells->data, cells->size);
    if (!made) return sdb_no_memory(error);
    made->size = cells->size - offsetof(scn_changeset, bytes);
    *cells = (sdb_buffer){0};
    memcpy(made->bytes, magic, sizeof magic);
    made->bytes[sizeof magic] = VERSION;
    uint64_t checksum = checksum_of(made->bytes, made->size);
    memcpy(made->bytes + CHECKSUM_AT, &checksum, sizeof checksum);
    return SCN_OK;
}

scn_status sdb_cell_writer_finish(sdb_cell_writer *writer, scn_status status,
                                  scn_changeset **out_changeset, scn_error *error) {
    if (status == SCN_OK) status = assemble(&writer->cells, out_changeset, error);
    sdb_buffer_free(&writer->cells);
    sdb_map_free(&writer->name_numbers);
    sdb_ids_free(&writer->name_offsets);
    return status;
}

/* ---- Reading ---- */

typedef struct cell_reader {
    sdb_decoder in;
    scn_id id;
    SDB_ARRAY(const char *) names;
} cell_reader;

static cell_reader reader_of(const scn_changeset *changeset) {
    size_t start = changeset->first_cell;
    return (cell_reader){
        sdb_decoder_of((sdb_bytes){changeset->bytes + start, changeset->size - start})};
}

static const char *read_name(cell_reader *reader) {
    uint64_t number = sdb_decode_bounded(&reader->in, reader->names.count);
    if (number) return reader->names.items[number - 1];
    const char *name = sdb_decode_text(&reader->in, SCN_MAX_NAME);
    sdb_array_push(&reader->names, name);
    if (reader->names.failed) sdb_decode_fail(&reader->in);
    return name;
}

/* False after the last, and after a failure. */
static bool read_cell(cell_reader *reader, sdb_cell *out) {
    if (!reader->in.left) return false;
    uint64_t start = sdb_decode_varint(&reader->in);
    reader->id += start >> 4;
    *out = (sdb_cell){reader->id, (sdb_aspect)(start & 15), .subject = "", .field = ""};
    if (has_subject(out->aspect)) out->subject = read_name(reader);
    if (out->aspect == SDB_ASPECT_COMPONENT) out->field = read_name(reader);
    if (has_number(out->aspect)) out->number = sdb_decode_varint(&reader->in);
    out->values[SDB_BEFORE] = sdb_decode_sized(&reader->in);
    out->values[SDB_AFTER] = sdb_decode_sized(&reader->in);
    return !reader->in.failed;
}

void sdb_changeset_cells(const scn_changeset *changeset, sdb_cells *out) {
    cell_reader reader = reader_of(changeset);
    for (sdb_cell cell; read_cell(&reader, &cell);) sdb_array_push(out, cell);
    out->failed |= reader.names.failed;
    sdb_array_free(&reader.names);
}

/* ---- Checking ---- */

static bool is_text(scn_value value) {
    return value.kind == SCN_KIND_STRING && value.size <= SCN_MAX_ENTITY_NAME &&
           (!value.size || !memchr(value.data, 0, value.size));
}

/* Whether a list starts with `count` entities, none of them above `highest`. */
static bool lists_entities(sdb_bytes packed, size_t count, scn_id highest) {
    sdb_decoder in = sdb_decoder_of(packed);
    bool does = sdb_head_unpack(&in).kind == SCN_KIND_LIST;
    while (does && count--) {
        scn_value element = sdb_head_unpack(&in);
        does = element.kind == SCN_KIND_ENTITY && (scn_id)element.integer <= highest;
    }
    return does;
}

static bool suits(const scn_changeset *changeset, const sdb_cell *cell, sdb_bytes packed) {
    if (!sdb_packed_is_valid(packed)) return false;
    if (!packed.size)
        return cell->aspect != SDB_ASPECT_USER_VERSION && !sdb_cell_is_bystander(cell);
    scn_value head = sdb_packed_head(packed);
    switch (cell->aspect) {
    case SDB_ASPECT_NAMED_TYPE:
    case SDB_ASPECT_COMPONENT_TYPE: return head.kind == SCN_KIND_STRUCT;
    case SDB_ASPECT_USER_VERSION: return head.kind == SCN_KIND_INT || head.kind == SCN_KIND_UINT;
    case SDB_ASPECT_META: return head.kind != SCN_KIND_NULL;
    case SDB_ASPECT_PLACE:
        return head.size == 4 && lists_entities(packed, 3, SCN_SHELF) &&
               sdb_position_unpack(packed).parent;
    case SDB_ASPECT_NAME: return is_text(head) && head.size;
    case SDB_ASPECT_KEY: return is_text(head) || head.kind == SCN_KIND_INT;
    case SDB_ASPECT_GROUP:
        return head.size && lists_entities(packed, head.size, changeset->last_id);
    default: return *cell->field || (head.kind == SCN_KIND_BOOL && head.integer);
    }
}

static bool is_sound(const scn_changeset *changeset, const sdb_cell *cell) {
    if (!cell->aspect || cell->aspect > SDB_ASPECT_GROUP) return false;
    if ((cell->aspect < SDB_ASPECT_PLACE) != !cell->id || cell->id > changeset->last_id)
        return false;
    if (has_subject(cell->aspect) && !*cell->subject) return false;
    if (cell->aspect == SDB_ASPECT_TAG && cell->number > changeset->last_tag_key) return false;
    return !changes_nothing(cell) && suits(changeset, cell, cell->values[SDB_BEFORE]) &&
           suits(changeset, cell, cell->values[SDB_AFTER]);
}

static scn_status check_body(scn_changeset *changeset, scn_error *error) {
    sdb_decoder in =
        sdb_decoder_of((sdb_bytes){changeset->bytes + BODY_AT, changeset->size - BODY_AT});
    changeset->last_id = sdb_decode_bounded(&in, SCN_SCENE - 1);
    changeset->last_tag_key = sdb_decode_bounded(&in, SCN_SCENE - 1);
    changeset->first_cell = changeset->size - in.left;
    cell_reader reader = {in};
    size_t fault_at = changeset->first_cell;
    for (sdb_cell cell, last = {.subject = "", .field = ""}; read_cell(&reader, &cell);
         last = cell) {
        if (!is_sound(changeset, &cell) || sdb_cell_order(&last, &cell) >= 0) {
            sdb_decode_fail(&reader.in);
        } else {
            fault_at = changeset->size - reader.in.left;
        }
    }
    bool lacks_memory = reader.names.failed;
    sdb_array_free(&reader.names);
    if (lacks_memory) return sdb_no_memory(error);
    if (!reader.in.failed) return SCN_OK;
    return sdb_fail(error, SCN_BAD_INPUT, "the changeset is malformed from byte %zu on", fault_at);
}

static scn_status enter(const void *given, scn_changeset **out_changeset, scn_error *error) {
    if (out_changeset) *out_changeset = NULL;
    if (given && out_changeset) return SCN_OK;
    return sdb_fail(error, SCN_MISUSE, "a changeset, or the place for one, is NULL");
}

scn_status scn_changeset_from_bytes(const void *data, size_t size, scn_changeset **out_changeset,
                                    scn_error *error) {
    SDB_TRY(enter(size ? data : "", out_changeset, error));
    const uint8_t *bytes = data;
    uint64_t checksum;
    if (size < BODY_AT || memcmp(bytes, magic, sizeof magic) != 0 || !bytes[sizeof magic])
        return sdb_fail(error, SCN_BAD_INPUT, "these bytes are not a changeset");
    if (bytes[sizeof magic] > VERSION)
        return sdb_fail(error, SCN_NEWER_FORMAT,
                        "the changeset has version %d, and scenedb %s reads up to version %d",
                        bytes[sizeof magic], SCN_VERSION, VERSION);
    memcpy(&checksum, bytes + CHECKSUM_AT, sizeof checksum);
    if (checksum != checksum_of(bytes, size))
        return sdb_fail(error, SCN_BAD_INPUT,
                        "the changeset is damaged or cut short: its checksum is wrong");
    scn_changeset *made = sdb_malloc(sizeof *made + size);
    if (!made) return sdb_no_memory(error);
    made->size = size;
    memcpy(made->bytes, bytes, size);
    scn_status status = check_body(made, error);
    if (status == SCN_OK) *out_changeset = made;
    if (status != SCN_OK) sdb_free(made);
    return status;
}

const void *scn_changeset_bytes(const scn_changeset *changeset, size_t *out_size) {
    if (out_size) *out_size = changeset ? changeset->size : 0;
    return changeset ? changeset->bytes : NULL;
}

void scn_changeset_destroy(scn_changeset *changeset) { sdb_free(changeset); }

bool scn_changeset_is_empty(const scn_changeset *changeset) {
    return !changeset || changeset->first_cell == changeset->size;
}

/* ---- Inverting and combining ---- */

scn_status scn_changeset_inverse(const scn_changeset *changeset, scn_changeset **out_changeset,
                                 scn_error *error) {
    SDB_TRY(enter(changeset, out_changeset, error));
    cell_reader reader = reader_of(changeset);
    sdb_cell_writer writer = sdb_cell_writer_start(changeset->last_id, changeset->last_tag_key);
    for (sdb_cell cell; read_cell(&reader, &cell);) {
        sdb_cell_invert(&cell);
        sdb_cell_write(&writer, &cell);
    }
    writer.cells.failed |= reader.names.failed;
    sdb_array_free(&reader.names);
    return sdb_cell_writer_finish(&writer, SCN_OK, out_changeset, error);
}

static uint64_t greater(uint64_t a, uint64_t b) { return a > b ? a : b; }

static scn_status join(const scn_changeset *first, const scn_changeset *second, scn_changeset **out,
                       scn_error *error) {
    sdb_cell_writer writer =
        sdb_cell_writer_start(greater(first->last_id, second->last_id),
                              greater(first->last_tag_key, second->last_tag_key));
    cell_reader earlier = reader_of(first), later = reader_of(second);
    sdb_cell a, b;
    for (bool has_a = read_cell(&earlier, &a), has_b = read_cell(&later, &b); has_a || has_b;) {
        int order = !has_b ? -1 : !has_a ? 1 : sdb_cell_order(&a, &b);
        if (!order) {
            b.values[SDB_BEFORE] = a.values[SDB_BEFORE];
            if (b.aspect == SDB_ASPECT_PLACE) b.number |= a.number;
            if (sdb_is_type_aspect(b.aspect)) b.number = sdb_type_numbers(a.number >> 32, b.number);
        }
        sdb_cell_write(&writer, order < 0 ? &a : &b);
        if (order <= 0) has_a = read_cell(&earlier, &a);
        if (order >= 0) has_b = read_cell(&later, &b);
    }
    writer.cells.failed |= earlier.names.failed || later.names.failed;
    sdb_array_free(&earlier.names);
    sdb_array_free(&later.names);
    return sdb_cell_writer_finish(&writer, SCN_OK, out, error);
}

/* By halves, so that a cell is copied a logarithmic number of times. */
static scn_status combine(const scn_changeset *const *list, size_t count, scn_changeset **out,
                          scn_error *error) {
    static const scn_changeset nothing;
    if (count <= 2)
        return join(count ? list[0] : &nothing, count > 1 ? list[1] : &nothing, out, error);
    scn_changeset *first = NULL, *second = NULL;
    scn_status status = combine(list, count / 2, &first, error);
    if (status == SCN_OK) status = combine(list + count / 2, count - count / 2, &second, error);
    if (status == SCN_OK) status = join(first, second, out, error);
    scn_changeset_destroy(first);
    scn_changeset_destroy(second);
    return status;
}

scn_status scn_changeset_combine(const scn_changeset *const *changesets, size_t count,
                                 scn_changeset **out_changeset, scn_error *error) {
    SDB_TRY(enter(count ? (const void *)changesets : "", out_changeset, error));
    for (size_t at = 0; at < count; at++) SDB_TRY(enter(changesets[at], out_changeset, error));
    return combine(changesets, count, out_changeset, error);
}
