/* The tabu of a self-avoiding walk: an open-addressed set of 64-bit hashes, at most a quarter full. */
#ifndef LABS_VISITED_H
#define LABS_VISITED_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uint64_t *slots; /* 0 marks a free one */
    uint64_t mask;
    int shift;
} visited_set;

static inline int visited_bits(int entries) { return 64 - __builtin_clzll(4 * (uint64_t)entries + 3); }

/* Empty the set. A short walk uses, and clears, only as many slots as it needs. */
static inline void visited_clear(visited_set *set, int entries) {
    set->shift = 64 - visited_bits(entries);
    set->mask = UINT64_MAX >> set->shift;
    memset(set->slots, 0, (set->mask + 1) * sizeof *set->slots);
}

/* The slot that holds `hash`, or the free one where it belongs. */
static inline uint64_t *visited_slot(const visited_set *set, uint64_t hash) {
    uint64_t at = hash >> set->shift;
    while (set->slots[at] && set->slots[at] != hash) at = (at + 1) & set->mask;
    return set->slots + at;
}

/* Add `hash`; false if it was there already. */
static inline bool visited_add(visited_set *set, uint64_t hash) {
    uint64_t *slot = visited_slot(set, hash);
    if (*slot) return false;
    *slot = hash;
    return true;
}

#endif
