#include "storage/support/lowest.h"

void sdb_lowest_offer(sdb_lowest *lowest, uint64_t number) {
    sdb_ids *heap = &lowest->heap;
    size_t at = 0;
    if (heap->count < lowest->wanted) {
        if (!sdb_ids_extend(heap, 1)) return;
        for (at = heap->count - 1; at && heap->items[(at - 1) / 2] < number; at = (at - 1) / 2)
            heap->items[at] = heap->items[(at - 1) / 2];
    } else {
        if (number >= heap->items[0]) return;
        for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
            child += child + 1 < heap->count && heap->items[child + 1] > heap->items[child];
            if (heap->items[child] <= number) break;
            heap->items[at] = heap->items[child];
        }
    }
    heap->items[at] = number;
}
