/* One step of the solvers that look at every neighbour: score, settle, pick an admissible move, make it. */

INLINE keys_vector SIZED(lesser_keys)(keys_vector a, keys_vector b) {
#if LANE_BITS == 16
    return min32(a, b);
#else
    return b ^ ((a ^ b) & (a < b));
#endif
}

INLINE key SIZED(least_key)(keys_vector keys) {
#if LANE_BITS == 16
    return least32(keys);
#else
    key least = keys[0];
    for (int i = 1; i < WIDTH / 2; i++) least = keys[i] < least ? keys[i] : least;
    return least;
#endif
}

/* Every other one of the 2 WIDTH lanes at `from`. */
INLINE lanes SIZED(even_lanes)(const lane *from) {
    lanes low = LANES(from), high = LANES(from + WIDTH), picked = {0};
#ifdef __clang__
#pragma unroll
    for (int i = 0; i < WIDTH / 2; i++) picked[i] = low[2 * i], picked[WIDTH / 2 + i] = high[2 * i];
    return picked;
#else
    static const lane even[] = {0,  2,  4,  6,  8,  10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30,
                                32, 34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62};
    memcpy(&picked, even, sizeof picked);
    return __builtin_shuffle(low, high, picked);
#endif
}

/* A quarter of the change in energy, for the moves in the vector at lane j. docs/search.md has the identities. */
INLINE lanes SIZED(energy_scores)(const flips *w, int j, int length, bool skew) {
    lanes s = LANES(w->s + j);
    lanes single = (lane)(length - 2) + SIZED(even_lanes)(w->v + 2 * j) - s * LANES(w->h + j);
    if (!skew) return single;
    lanes across = SIZED(even_lanes)(w->c2 + 2 * j - (length - 1)) + (lane)(length & 2 ? -1 : 1);
    return LANES(w->weight + j) * (single - 8) + 8 + LANES(w->parity + j) * across - 8 * s * LANES(w->third + j);
}

INLINE key SIZED(key_of)(int64_t score, int tie_breaker) { return (key)(score * ((key)1 << LANE_BITS) + tie_breaker); }

/* Fill `keys` for the flips, and return the least. A move's tie-breaker is its number XOR `shuffle`. */
INLINE key SIZED(rank_flips)(labs_search *search, int shuffle, bool by_psl, bool skew) {
    flips *w = search->state;
    int length = search->options.length;
    int count = by_psl ? SIZED(list_contenders)(w, length, skew) : 0;
    const key_bits low_half = ~(key_bits){0} >> LANE_BITS;
    keys_vector least = (keys_vector){0} + KEY_MAX;
    for (int j = 0; j < w->scored_span; j += WIDTH) {
        lanes number = LANES(w->number + j);
        lanes scores = by_psl ? SIZED(peaks_after_flips)(w, j, w->lags, count, length, skew) : SIZED(energy_scores)(w, j, length, skew);
        key_bits high = (key_bits)larger(scores, larger(LANES(w->floor + j), (number == (lane)w->undo) ^ (-LANE_MAX - 1)));
        key_bits low = (key_bits)(number ^ (lane)shuffle);
        keys_vector even = (keys_vector)(high << LANE_BITS | (low & low_half));
        keys_vector odd = (keys_vector)((high & ~low_half) | low >> LANE_BITS);
        AT(keys_vector, w->keys + j) = even, AT(keys_vector, w->keys + j + WIDTH / 2) = odd;
        least = SIZED(lesser_keys)(least, SIZED(lesser_keys)(even, odd));
    }
    return SIZED(least_key)(least);
}

/* The least key of a flip after `rejected`. */
INLINE key SIZED(next_flip)(const flips *w, key rejected) {
    keys_vector least = (keys_vector){0} + KEY_MAX;
    for (int j = 0; j < w->scored_span; j += WIDTH / 2) /* keys up to `rejected` wrap round to the top */
        least = SIZED(lesser_keys)(least, AT(keys_vector, w->keys + j) + (key)(KEY_MAX - rejected));
    key next = (key)(SIZED(least_key)(least) - (key)(KEY_MAX - rejected));
    return next > rejected ? next : KEY_MAX;
}

INLINE key SIZED(next_slide)(const key slides[4], key rejected, key least) {
    for (int index = 0; index < 4; index++) {
        key candidate = slides[index] > rejected ? slides[index] : KEY_MAX;
        least = candidate < least ? candidate : least;
    }
    return least;
}

/* Offer every neighbour by the objective's value that its score stands for. */
OUTLINED void SIZED(offer_scores)(labs_search *search, bool by_psl) {
    const flips *w = search->state;
    for (int move = w->first; move < w->first + search->moves; move++) {
        int in_vector = move % WIDTH;
        int64_t score = w->keys[move - in_vector + in_vector % 2 * WIDTH / 2 + in_vector / 2] >> LANE_BITS;
        if (score != LANE_MAX) SIZED(offer)(search, move, by_psl ? score / 2 : w->energy + 4 * score);
    }
    for (int index = 0; search->slides && index < 4; index++) {
        int length = search->options.length;
        int64_t score = SIZED(slide_score)(w, SIZED(slide_of)(index, length), length);
        SIZED(offer)(search, w->slide_moves + index, w->energy + 4 * score);
    }
}

/* Settle the neighbours against the best so far. `score` is the least of theirs. */
INLINE void SIZED(settle)(labs_search *search, int64_t score, labs_solver solver, bool skew, bool slides) {
    flips *w = search->state;
    int settled = search->moves + 4 * slides;
    if (solver == LABS_SAW_PSL) {
        if (RARELY(score / 2 < search->progress.value)) SIZED(offer_scores)(search, true);
    } else if (search->options.objective == LABS_ENERGY) {
        if (RARELY(w->energy + 4 * score < search->progress.value)) SIZED(offer_scores)(search, false);
    } else if (solver != LABS_SLIDE || SIZED(worth_testing)(search)) {
        SIZED(test_flips)(search, skew);
        if (slides) SIZED(test_slides)(search);
    } else {
        settled = 1; /* only the sequence itself, which overshoots */
    }
    spend(search, settled);
}

/* Whether the solver's memory lets it take this move; if so, the move is remembered. */
INLINE bool SIZED(admit)(labs_search *search, int move, int64_t score, labs_solver solver, bool slides) {
    flips *w = search->state;
    if (solver == LABS_DESCENT) return score < 0;
    if (solver == LABS_TABU) {
        if (search->barred_until[move] > search->step && w->energy + 4 * score >= search->walk_energy) return false;
        int tenure = search->options.tenure;
        search->barred_until[move] = search->step + 1 + tenure + random_below(search, tenure);
        return true;
    }
    if (!slides || move < w->slide_moves) return enter(search, hash_after_flip(search, w->drift + move, w->s[move]));
    SIZED(slide) slide = SIZED(slide_of)(move - w->slide_moves, search->options.length);
    const uint64_t *keys = search->keys + w->drift;
    return abs(w->drift + slide.direction) < MAX_DRIFT &&
           enter(search, search->hash - (uint64_t)w->s[slide.dropped] * keys[slide.dropped] + (uint64_t)slide.value * keys[slide.added]);
}

/* The last three arguments are constants, so each solver compiles to a loop of its own. */
INLINE bool SIZED(step)(labs_search *search, labs_solver solver, bool skew, bool slides) {
    flips *w = search->state;
    const int length = search->options.length, shuffle = (int)(next_random(&search->random) >> 32) & w->tie_mask;
    if (RARELY(solver != LABS_SAW_PSL && w->energy > w->safe_energy)) return false;

    key slide_keys[4], best_flip = SIZED(rank_flips)(search, shuffle, solver == LABS_SAW_PSL, skew), best = best_flip;
    int64_t lowest = best_flip >> LANE_BITS;
    /* Slides lead less far than flips and cost more, so one must win by this much. */
    const int handicap = length / 8;
    for (int index = 0; slides && index < 4; index++) {
        int move = w->slide_moves + index;
        int64_t score = SIZED(slide_score)(w, SIZED(slide_of)(index, length), length);
        slide_keys[index] = move == w->undo ? KEY_MAX : SIZED(key_of)(score + handicap, move ^ shuffle);
        best = slide_keys[index] < best ? slide_keys[index] : best;
        lowest = score < lowest ? score : lowest;
    }
    SIZED(settle)(search, lowest, solver, skew, slides);

    int move;
    for (;;) {
        if (RARELY(best >> LANE_BITS == LANE_MAX)) return false;
        move = ((int)best & w->tie_mask) ^ shuffle;
        if (SIZED(admit)(search, move, best >> LANE_BITS, solver, slides)) break;
        if (solver == LABS_DESCENT) return false;
        if (best == best_flip) best_flip = SIZED(next_flip)(w, best);
        best = slides ? SIZED(next_slide)(slide_keys, best, best_flip) : best_flip;
    }

    if (slides && move >= w->slide_moves) {
        SIZED(slide) slide = SIZED(slide_of)(move - w->slide_moves, length);
        w->undo = w->slide_moves + (slide.direction > 0 ? 2 : 0) + (w->s[slide.dropped] > 0);
        w->energy -= 4 * handicap;
        SIZED(make_slide)(w, slide);
    } else {
        w->undo = move;
        SIZED(flip)(w, move, length, skew, solver != LABS_SAW_PSL);
    }
    if (solver != LABS_SAW_PSL) w->energy += 4 * (int64_t)(best >> LANE_BITS);
    if (solver == LABS_TABU && w->energy < search->walk_energy) {
        search->walk_energy = w->energy;
        if (search->options.solver == LABS_MEMETIC) SIZED(write_current)(search, search->scratch);
    }
    return true;
}

#define STEP(name, solver, skew, slides) \
    static bool SIZED(name)(labs_search *search) { return SIZED(step)(search, solver, skew, slides); }
STEP(saw_step, LABS_SAW, false, false)
STEP(slide_step, LABS_SLIDE, false, true)
STEP(skew_saw_step, LABS_SAW, true, false)
STEP(skew_slide_step, LABS_SLIDE, true, false)
STEP(psl_step, LABS_SAW_PSL, false, false)
STEP(tabu_step, LABS_TABU, false, false)
STEP(any_step, keeps_tabu_list(search) ? LABS_TABU : search->options.solver, search->options.skew, false)
#undef STEP

static void SIZED(advance_flips)(labs_search *search, int work) {
    labs_solver solver = search->options.solver;
    bool skew = search->options.skew;
#define WALK(name) walk(search, work, SIZED(load_flips), SIZED(name))
    if (search->slides) WALK(slide_step);
    else if (solver == LABS_SAW && !skew) WALK(saw_step);
    else if (solver == LABS_SAW) WALK(skew_saw_step);
    else if (solver == LABS_SLIDE && skew) WALK(skew_slide_step);
    else if (solver == LABS_SAW_PSL && !skew) WALK(psl_step);
    else if (keeps_tabu_list(search) && !skew) WALK(tabu_step);
    else WALK(any_step);
#undef WALK
}

static const labs_engine SIZED(flips_engine) = {SIZED(prepare_flips), SIZED(advance_flips), SIZED(write_current)};
