/* A growable array of any type: `typedef SDB_ARRAY(sdb_key) sdb_keys;`. A zeroed struct is empty.
 *
 * Running out of memory sets `failed` and makes later additions do nothing, so one check at the end
 * is enough. The macros take a pointer to the array, and may evaluate it and a count repeatedly. */
#ifndef SDB_ARRAY_H
#define SDB_ARRAY_H

#include "storage/support/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): they take any type */
#define SDB_ARRAY(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
        bool failed;                                                                               \
    }

#define sdb_array_item_size(array) sizeof(*(array)->items)
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

/* Makes room for `more` items. False after a failure. */
#define sdb_array_reserve(array, more)                                                             \
    (!(array)->failed &&                                                                           \
     (((array)->items && (size_t)(more) <= (array)->capacity - (array)->count) ||                  \
      ((array)->items = sdb_array_grow((array)->items, sdb_array_item_size(array), (array)->count, \
                                       (more), &(array)->capacity, &(array)->failed),              \
       !(array)->failed && (array)->items)))

/* Appends an item, whose expression must not change the array. */
#define sdb_array_push(array, ...)                                                                 \
    do {                                                                                           \
        if (!sdb_array_reserve(array, 1)) break;                                                   \
        (array)->items[(array)->count] = (__VA_ARGS__);                                            \
        (array)->count++;                                                                          \
    } while (0)

/* Appends `more` uninitialised items and gives the first, or NULL. */
#define sdb_array_extend(array, more)                                                              \
    (sdb_array_reserve(array, more) ? (array)->items + (((array)->count += (more)) - (more)) : NULL)

/* The last item of an array that has some. */
#define sdb_array_last(array) (&(array)->items[(array)->count - 1])

#define sdb_array_sort(array, compare)                                                             \
    sdb_sort((array)->items, (array)->count, sdb_array_item_size(array), (compare))

#define sdb_array_free(array)                                                                      \
    (sdb_free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0,      \
     (void)((array)->failed = false))

/* Returns the items with room for `more`, or sets `*failed` and returns them as they were. */
void *sdb_array_grow(void *items, size_t item_size, size_t count, size_t more, size_t *capacity,
                     bool *failed);

/* qsort, which also accepts NULL with a count of 0. */
void sdb_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *left, const void *right));

/* Ids, or other numbers. */
typedef SDB_ARRAY(uint64_t) sdb_ids;

static inline void sdb_ids_push(sdb_ids *ids, uint64_t id) { sdb_array_push(ids, id); }
uint64_t *sdb_ids_extend(sdb_ids *ids, size_t count);
void sdb_ids_sort(sdb_ids *ids);
void sdb_ids_sort_once_each(sdb_ids *ids);
void sdb_ids_free(sdb_ids *ids);

#endif
