/* One step of the solvers that look at every neighbour: score, settle, pick an admissible move, make it. */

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
    if (solver.steers_by_psl) {
        if (RARELY(score / 2 < search->progress.value)) SIZED(offer_scores)(search, true);
    } else if (search->options.objective == LABS_ENERGY) {
        if (RARELY(w->energy + 4 * score < search->progress.value)) SIZED(offer_scores)(search, false);
    } else if (!solver.slides || SIZED(worth_testing)(search)) {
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
    if (solver.memory == ONLY_DOWNHILL) return score < 0;
    if (solver.memory == TABU_LIST) {
        if (search->barred_until[move] > search->step && w->energy + 4 * score >= search->walk_energy)
            return false;
        int tenure = search->options.tenure;
        search->barred_until[move] = search->step + 1 + tenure + random_below(search, tenure);
        return true;
    }
    if (!slides || move < w->slide_moves)
        return enter(search, hash_after_flip(search, w->drift + move, w->s[move]));
    SIZED(slide) slide = SIZED(slide_of)(move - w->slide_moves, search->options.length);
    const uint64_t *keys = search->keys + w->drift;
    return abs(w->drift + slide.direction) < MAX_DRIFT &&
           enter(search, search->hash - (uint64_t)w->s[slide.dropped] * keys[slide.dropped] +
                             (uint64_t)slide.value * keys[slide.added]);
}

/* The last three arguments are constants, so each solver compiles to a loop of its own. */
INLINE bool SIZED(step)(labs_search *search, labs_solver solver, bool skew, bool slides) {
    flips *w = search->state;
    const int length = search->options.length;
    const int shuffle = (int)(next_random(&search->random) >> 32) & w->tie_mask;
    if (RARELY(!solver.steers_by_psl && w->energy > w->safe_energy)) return false;

    key best_flip = SIZED(rank_flips)(search, shuffle, solver.steers_by_psl, skew);
    key best = best_flip, slide_keys[4];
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
        if (solver.memory == ONLY_DOWNHILL) return false;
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
        SIZED(flip)(w, move, length, skew, !solver.steers_by_psl);
    }
    if (!solver.steers_by_psl) w->energy += 4 * (int64_t)(best >> LANE_BITS);
    if (solver.memory == TABU_LIST && w->energy < search->walk_energy) {
        search->walk_energy = w->energy;
        if (search->solver->has_population) SIZED(write_current)(search, search->scratch);
    }
    return true;
}

#define STEP(name, solver, skew, slides) \
    static bool SIZED(name)(labs_search * search) { return SIZED(step)(search, solver, skew, slides); }
STEP(saw_step, (labs_solver){0}, false, false)
STEP(slide_step, (labs_solver){.slides = true}, false, true)
STEP(skew_saw_step, (labs_solver){0}, true, false)
STEP(skew_slide_step, (labs_solver){.slides = true}, true, false)
STEP(psl_step, (labs_solver){.steers_by_psl = true}, false, false)
STEP(tabu_step, (labs_solver){.memory = TABU_LIST}, false, false)
STEP(any_step, *search->solver, search->options.skew, false)
#undef STEP

static void SIZED(advance_flips)(labs_search *search, int work) {
    labs_solver solver = *search->solver;
    bool skew = search->options.skew;
#define WALK(name) walk(search, work, SIZED(load_flips), SIZED(name))
    if (search->slides) WALK(slide_step);
    else if (solver.slides && skew) WALK(skew_slide_step);
    else if (solver.steers_by_psl && !skew) WALK(psl_step);
    else if (solver.memory == TABU_LIST && !skew) WALK(tabu_step);
    else if (solver.memory != VISITED_SET || solver.steers_by_psl || solver.slides) WALK(any_step);
    else if (skew) WALK(skew_saw_step);
    else WALK(saw_step);
#undef WALK
}

static const labs_engine SIZED(flips_engine) = {SIZED(prepare_flips), SIZED(advance_flips),
                                                SIZED(write_current)};
