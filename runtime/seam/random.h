/* SplitMix64 (Steele, Lea and Flood, 2014): the one generator and bit mixer of the project. */
#ifndef SUBLOOP_SEAM_RANDOM_H
#define SUBLOOP_SEAM_RANDOM_H

#include <stdint.h>

static inline uint64_t mix64(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Folds a word into a running hash. The order of words matters. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    return mix64(hash + 0x9e3779b97f4a7c15U + word * 0xff51afd7ed558ccdU);
}

static inline uint64_t random_next(uint64_t *state) {
    *state += 0x9e3779b97f4a7c15U;
    return mix64(*state);
}

/* From 0 to count - 1. */
static inline uint64_t random_below(uint64_t *state, uint64_t count) {
    return (uint64_t)(__extension__((unsigned __int128)random_next(state) * count) >> 64);
}

/* From low to high inclusive. */
static inline int64_t random_between(uint64_t *state, int64_t low, int64_t high) {
    uint64_t count = (uint64_t)high - (uint64_t)low + 1;
    return (int64_t)((uint64_t)low + (count ? random_below(state, count) : random_next(state)));
}

#endif
