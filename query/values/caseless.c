#include "query/values/caseless.h"

bool sdb_caseless_is_available(void) { return SDB_WITH_UNICODE; }

#if SDB_WITH_UNICODE

#include <utf8proc.h>

/* As utf8proc_map, which would allocate outside the library's allocator. */
static bool map(scn_value *string, utf8proc_option_t options, sdb_arena *arena) {
    utf8proc_int32_t *codes;
    utf8proc_ssize_t size = (utf8proc_ssize_t)string->size, count = size, room;
    do {
        room = count;
        codes = sdb_arena_alloc(arena, (size_t)room + 1, sizeof *codes);
        if (!codes) return false;
        count = utf8proc_decompose(string->data, size, codes, room, options);
    } while (count > room);
    /* Only a damaged file holds text that is not UTF-8. It is compared as it is. */
    if (count >= 0)
        *string = sdb_string((const char *)codes, (size_t)utf8proc_reencode(codes, count, options));
    return true;
}

/* Accents are put in order first, because folding turns one of them, U+0345, into a letter. */
bool sdb_make_caseless(scn_value *string, sdb_arena *arena) {
    return map(string, UTF8PROC_STABLE | UTF8PROC_DECOMPOSE, arena) &&
           map(string, UTF8PROC_STABLE | UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE, arena);
}

#else

/* Never reached: the parser refuses `ilike`. */
bool sdb_make_caseless(scn_value *string, sdb_arena *arena) {
    (void)string, (void)arena;
    return false;
}

#endif
