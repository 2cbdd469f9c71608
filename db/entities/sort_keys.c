/* When a gap is used up, the window of siblings to renumber doubles until its keys have room. A
 * wider window must have more room for each key, which keeps the renumbering logarithmic for each
 * insertion, on average, in any order of insertions. */
#include "db/entities/sort_keys.h"

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

static uint64_t key_at(scn_txn *txn, scn_id parent, uint64_t position) {
    scn_id id;
    return sdb_children_read(txn, parent, position, &id, 1) ? sdb_link_get(txn, id).sort : 0;
}

sdb_sort_keys sdb_sort_keys_for(scn_txn *txn, scn_id parent, uint64_t present, uint64_t position,
                                size_t count) {
    for (uint64_t reach = 0;; reach = reach ? 2 * reach : 1) {
        sdb_sort_keys keys = {position - least(position, reach),
                              position + least(present - position, reach), SDB_FIRST_SORT, 0};
        uint64_t needed = keys.end - keys.start + count;
        bool is_head = keys.start == 0, is_tail = keys.end == present;
        if (is_head && is_tail) {
            keys.step = least(SDB_SORT_STEP, SDB_FIRST_SORT / (needed | 1));
            return keys;
        }
        uint64_t low = is_head ? 0 : key_at(txn, parent, keys.start - 1);
        uint64_t high = is_tail ? 2 * SDB_FIRST_SORT : key_at(txn, parent, keys.end);
        keys.step = high > low ? least(SDB_SORT_STEP, (high - low) / (needed + 1)) : 0;
        if (keys.step <= least(8 * reach, SDB_SORT_STEP / 2)) continue;
        uint64_t width = keys.step * (needed - 1);
        keys.first = is_head   ? high - keys.step - width
                     : is_tail ? low + keys.step
                               : low + (high - low - width) / 2;
        return keys;
    }
}

void sdb_clear_longest_rise(const uint64_t *sorts, scn_id *ids, size_t count, uint64_t *work) {
    uint64_t *ends = work, *before = work + count; /* ends[n]: the lowest end of a run of n + 1 */
    size_t longest = 0;
    for (size_t at = 0; at < count; at++) {
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (sorts[ends[middle]] < sorts[at]) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        before[at] = low ? ends[low - 1] : 0;
        ends[low] = at;
        longest += low == longest;
    }
    for (uint64_t at = longest ? ends[longest - 1] : 0; longest--; at = before[at])
        ids[at] = SCN_NO_ID;
}
