/* The exact PSL of every neighbour. Like `c2`, peaks and bounds here are doubled. */

enum { SIZED(SIEVE_LAGS) = 12 }; /* each leaves about a third of the flips, so these leave none */

INLINE lanes SIZED(magnitude)(lanes values) { return larger(values, -values); }

/* One bit for each true lane, at the lane's first byte. */
INLINE uint64_t SIZED(true_lanes)(lanes truth) {
    return sign_bits((i8s)truth) & (LANE_BITS == 16 ? 0x5555555555555555u : 0x1111111111111111u);
}

INLINE int SIZED(greatest)(lanes magnitudes) {
#if LANE_BITS == 16
    return -least32(-((i32s)larger(magnitudes, (lanes)((u32s)magnitudes >> 16)) & 0xFFFF));
#else
    return -least32(-magnitudes);
#endif
}

INLINE lanes SIZED(sidelobe_peaks)(const flips *w) {
    lanes peaks = {0};
    for (int k = 1; k <= w->span; k += WIDTH) peaks = larger(peaks, SIZED(magnitude)(LANES(w->c2 + k)));
    return peaks;
}

/* List at least `most` of the lags whose sidelobe is above `level`, if there are so many. */
INLINE int SIZED(list_lags)(flips *w, int level, int most, int length, bool skew) {
    int count = 0;
    for (int k = 1; k < length && count < most; k += WIDTH) {
        lanes lags = LANES(w->number + k), above = SIZED(magnitude)(LANES(w->c2 + k)) > (lane)level;
        if (level < 0) above = lags < (lane)length;
        if (skew) above &= (lags & 1) == 0; /* odd lags stay zero */
        for (uint64_t bits = SIZED(true_lanes)(above); bits; bits &= bits - 1)
            w->lags[count++] = k + __builtin_ctzll(bits) / (int)sizeof(lane);
    }
    return count;
}

/* List every lag that can hold the peak after a move, which shifts a sidelobe by at most `reach`. */
INLINE int SIZED(list_contenders)(flips *w, int reach, int length, bool skew) {
    int level = SIZED(greatest)(SIZED(sidelobe_peaks)(w)) - 2 * reach;
    return SIZED(list_lags)(w, level > 0 ? level : -1, length, length, skew);
}

/* For the flips in the vector at lane j, the peak over the listed lags. */
INLINE lanes SIZED(peaks_after_flips)(const flips *w, int j, int count, int length, bool skew) {
    const lane *s = w->s + j;
    lanes own = 4 * (skew ? LANES(s) * LANES(w->weight + j) : LANES(s));
    lanes peaks = LANES(w->floor + j), to_image = (lane)(length - 1) - 2 * LANES(w->number + j);
    for (int n = 0; n < count; n++) {
        int k = w->lags[n];
        lanes ahead = skew ? LANES(s + k) & (to_image != (lane)k) : LANES(s + k);
        peaks = larger(peaks, SIZED(magnitude)(w->c2[k] - own * (ahead + LANES(s - k))));
    }
    return peaks;
}

INLINE int SIZED(reach)(bool skew) { return skew ? 16 : 8; }

static __attribute__((noinline)) void SIZED(offer_flips)(labs_search *search, int from) {
    flips *w = search->state;
    int length = search->options.length;
    bool skew = search->options.skew;
    int count = SIZED(list_contenders)(w, SIZED(reach)(skew), length, skew);
    lanes peaks = SIZED(peaks_after_flips)(w, from, count, length, skew);
    if (!SIZED(true_lanes)(peaks < (lane)(2 * search->progress.value))) return;
    for (int i = 0; i < WIDTH; i++) SIZED(offer)(search, from + i, peaks[i] / 2);
}

/* Settle every flip. A better neighbour must mend each sidelobe that is too high now, so those few
 * lags sieve out nearly all. */
INLINE void SIZED(test_flips)(labs_search *search, bool skew) {
    flips *w = search->state;
    int length = search->options.length, bound = 2 * (int)search->progress.value - 2, count = -1;
    if (SIZED(true_lanes)(SIZED(sidelobe_peaks)(w) > (lane)(bound + SIZED(reach)(skew)))) return;
    for (int j = 0; j < w->scored_span; j += WIDTH) {
        if (count < 0) count = SIZED(list_lags)(w, bound, SIZED(SIEVE_LAGS), length, skew);
        if (RARELY(SIZED(true_lanes)(SIZED(peaks_after_flips)(w, j, count, length, skew) <= (lane)bound))) {
            SIZED(offer_flips)(search, j);
            count = -1; /* the list was overwritten */
        }
    }
}

INLINE void SIZED(test_slides)(labs_search *search) {
    const flips *w = search->state;
    int length = search->options.length;
    for (int index = 0; index < 4; index++) {
        SIZED(slide) move = SIZED(slide_of)(index, length);
        const lane *lost = move.direction > 0 ? w->s + move.dropped : w->mirror - move.dropped;
        const lane *gained = move.direction > 0 ? w->mirror - move.added : w->s;
        lane old = (lane)(2 * w->s[move.dropped]), value = (lane)(2 * move.value);
        lanes peaks = {0};
        for (int k = 1; k < length; k += WIDTH) {
            lanes after = LANES(w->c2 + k) - old * LANES(lost + k) + value * LANES(gained + k);
            peaks = larger(peaks, SIZED(magnitude)(after) & (LANES(w->number + k) < (lane)length));
        }
        if (RARELY(!SIZED(true_lanes)(peaks >= (lane)(2 * search->progress.value))))
            SIZED(offer)(search, w->slide_moves + index, SIZED(greatest)(peaks) / 2);
    }
}

/* Whether the sequence is among the few whose sidelobes overshoot the bound least; better neighbours
 * are found almost only there. `gate` tracks that quantile of the overshoot, in 256ths. */
INLINE bool SIZED(worth_testing)(labs_search *search) {
    flips *w = search->state;
    lane bound = (lane)(2 * search->progress.value - 2);
    lanes overshoot = {0};
    for (int k = 1; k <= w->span; k += WIDTH)
        overshoot += larger(SIZED(magnitude)(LANES(w->c2 + k)) - bound, (lanes){0});
#if LANE_BITS == 16
    int total = sum32(((i32s)overshoot & 0xFFFF) + (i32s)((u32s)overshoot >> 16));
#else
    int total = sum32(overshoot);
#endif
    bool low = total <= w->gate >> 8;
    w->gate += low ? 16 - search->options.tune[8] * 16 : 16;
    return low || total <= search->options.tune[9];
}
