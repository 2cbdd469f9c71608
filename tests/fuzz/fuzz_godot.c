/* Form feeds split the input into the scenes a.tscn, b.tscn and c.tscn, and the first is imported.
 */
#include "importing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"a.tscn", "b.tscn", "c.tscn"};
    static const char *paths[COUNT_OF(names)];
    if (!paths[0]) write_file(scratch_path("project.godot"), "", 0);
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        const uint8_t *feed = size ? memchr(data, '\f', size) : NULL;
        size_t part = feed ? (size_t)(feed - data) : size;
        if (!paths[at]) paths[at] = scratch_path(names[at]);
        write_file(paths[at], data, part);
        data += part + (feed != NULL);
        size -= part + (feed != NULL);
    }
    check_import(paths[0]);
    return 0;
}
