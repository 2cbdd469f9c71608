#include "db/formats/import/detect.h"

#include <string.h>

static const char known_formats[] =
    "glTF, GLB, a Godot .tscn, a Unity text scene, a dump or a save";

/* After two sizes, a Unity binary has its format number as four big-endian bytes, and later the
 * editor's version, such as "2021.3.5f1". */
static bool is_unity_binary(const char *text, size_t size) {
    static const size_t version_offsets[] = {20, 48};
    if (sdb_starts_with(text, size, "UnityFS")) return true;
    if (size < 56 || text[0] || text[8] || text[9] || text[10] || !text[11]) return false;
    for (size_t at = 0; at < SDB_COUNT(version_offsets); at++) {
        const char *version = text + version_offsets[at];
        if (version[0] >= '0' && version[0] <= '9' && memchr(version, '.', 5)) return true;
    }
    return false;
}

static bool is_named_like_unity(const sdb_input *input) {
    return sdb_path_has_extension(input->source.name, ".unity") ||
           sdb_path_has_extension(input->source.name, ".prefab");
}

static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n'; }

/* A dump starts with a flat object that has the member "scenedb". */
static bool is_dump(const char *text, size_t size) {
    static const char key[] = "\"scenedb\"";
    for (size_t at = 1; at < size && !strchr("{[}", text[at]); at++) {
        if (!sdb_starts_with(text + at, size - at, key)) continue;
        size_t after = at + strlen(key);
        while (after < size && is_space(text[after])) after++;
        if (after < size && text[after] == ':') return true;
    }
    return false;
}

/* The offset after `mark`, which is sought from `at` on; `size` if it is not there. */
static size_t skip_past(const char *text, size_t size, size_t at, const char *mark) {
    while (at < size && !sdb_starts_with(text + at, size - at, mark)) at++;
    return at < size ? at + strlen(mark) : size;
}

/* The offset after blank space and comments: those of Godot (;) and YAML (#), and those that
 * people put before JSON, which its reader then names. */
static size_t skip_comments(const char *text, size_t size) {
    size_t at = 0;
    while (at < size) {
        if (is_space(text[at])) {
            at++;
        } else if (text[at] == ';' || text[at] == '#' ||
                   sdb_starts_with(text + at, size - at, "//")) {
            at = skip_past(text, size, at, "\n");
        } else if (sdb_starts_with(text + at, size - at, "/*")) {
            at = skip_past(text, size, at + 2, "*/");
        } else {
            break;
        }
    }
    return at;
}

static bool is_dump_in_array(const char *text, size_t size) {
    if (!sdb_starts_with(text, size, "[")) return false;
    size_t at = 1 + skip_comments(text + 1, size - 1);
    return sdb_starts_with(text + at, size - at, "{") && is_dump(text + at, size - at);
}

static bool is_json_lines(const char *text, size_t size) {
    const char *end = sdb_starts_with(text, size, "{") ? memchr(text, '\n', size) : NULL;
    return end && sdb_starts_with(end - 1, size - (size_t)(end - 1 - text), "}\n{");
}

static scn_format text_format(const char *text, size_t size) {
    if (sdb_starts_with(text, size, "{") && is_dump(text, size)) return SCN_FORMAT_DUMP;
    if (sdb_starts_with(text, size, "{") && !is_json_lines(text, size)) return SCN_FORMAT_GLTF;
    if (sdb_starts_with(text, size, "[gd_")) return SCN_FORMAT_GODOT;
    if (sdb_starts_with(text, size, "%YAML") || sdb_starts_with(text, size, "%TAG !u!") ||
        sdb_starts_with(text, size, "--- !u!"))
        return SCN_FORMAT_UNITY;
    return SCN_FORMAT_AUTO;
}

static scn_status explain_binary(sdb_input *input, const char *text, size_t size) {
    if (sdb_starts_with(text, size, "RSRC") || sdb_starts_with(text, size, "RSCC"))
        return sdb_input_fail(input, 0,
                              "this is a binary Godot resource; in Godot, use Scene > Save Scene "
                              "As and give it the extension .tscn");
    if (is_unity_binary(text, size) || (is_named_like_unity(input) && memchr(text, 0, size)))
        return sdb_input_fail(input, 0,
                              "this is a binary Unity file; to save it as text, set Edit > Project "
                              "Settings > Editor > Asset Serialization to Force Text");
    return SCN_OK;
}

/* Of a text that does not start as any format should. */
static scn_format intended_format(const char *text, size_t size) {
    if (is_dump_in_array(text, size)) return SCN_FORMAT_DUMP;
    if (!sdb_starts_with(text, size, "<<<<<<<")) return SCN_FORMAT_AUTO;
    size_t at = skip_past(text, size, 0, "\n");
    at += skip_comments(text + at, size - at);
    return text_format(text + at, size - at);
}

static void explain_text(scn_error *error, const char *text, size_t size) {
    if (is_dump_in_array(text, size)) {
        sdb_error_set(error, SCN_BAD_INPUT,
                      "this dump is one JSON array, but a dump has an object on each line, "
                      "with no '[' before them and no commas between; jq -c '.[]' converts it");
        return;
    }
    if (is_json_lines(text, size)) {
        sdb_error_set(
            error, SCN_BAD_INPUT,
            "this is JSON Lines, but a dump's first line starts with {\"scenedb\":\"dump\"");
        return;
    }
    char start[64] = "";
    if (!memchr(text, 0, size)) memcpy(start, text, size < sizeof start ? size : sizeof start - 1);
    int shown = sdb_excerpt_size(start);
    sdb_error_set(error, SCN_BAD_INPUT, "not a scene that can be imported (%s)%s%.*s",
                  known_formats, shown ? "; it starts with: " : "", shown, start);
}

scn_status sdb_input_format(sdb_input *input, scn_format *out_format) {
    if (input->is_save || input->is_folder) {
        *out_format = input->is_save ? SCN_FORMAT_SAVE : SCN_FORMAT_FOLDER;
        return SCN_OK;
    }
    sdb_bytes head;
    SDB_TRY(sdb_input_next(input, SDB_INPUT_PIECE, &head));
    sdb_input_rewind(input);
    const char *text = head.data;
    size_t start = skip_comments(text, head.size);
    *out_format = sdb_starts_with(text, head.size, "glTF")
                      ? SCN_FORMAT_GLTF
                      : text_format(text + start, head.size - start);
    if (*out_format != SCN_FORMAT_AUTO) return SCN_OK;
    if (start == head.size) return sdb_input_fail(input, 0, "the file is empty");
    if (sdb_starts_with(text, head.size, "version https://git-lfs."))
        return sdb_input_fail(input, 1,
                              "a Git LFS pointer, not the file itself; fetch it with git lfs pull");
    SDB_TRY(explain_binary(input, text, head.size));
    *out_format = intended_format(text + start, head.size - start);
    explain_text(&input->txn->error, text + start, head.size - start);
    return sdb_input_locate(input, start, SCN_BAD_INPUT);
}
