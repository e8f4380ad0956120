/* A sprint: ordinary steps of the 16-bit engine, made on bytes, of which a vector holds twice as many.
 *
 * It copies the walk's state, steps until anything is unusual, and copies the state back. It changes no
 * run, and records nothing: it stops short of a better sequence, a limit, a score or a sum that a byte
 * cannot hold, and leaves that step to the engine. This file has what the two kinds of sprint share. */

enum {
    SPRINT_LANES = 256, /* a move's number is a byte */
    SCORE_BIAS = 128,   /* a key is a byte of biased score above a byte of tie-breaker */
    LOWEST_KEY = 0x100, /* the scores of keys outside these two were clipped */
    HIGHEST_KEY = 0xFEFF,
    BARRED = 1 << 30, /* in a key */
    NO_SCORE = 16384  /* added in a lane that holds no move */
};

typedef struct {
    _Alignas(WIDEST_VECTOR) int16_t scores[2][SPRINT_LANES + 2 * WIDEST_VECTOR];
    _Alignas(WIDEST_VECTOR) int8_t numbers[SPRINT_LANES]; /* of the moves, in the order of clip_to_bytes */
} scoreboard;

/* The walk while it sprints. A move writes its scores to `spare`, so that it can still be called off. */
typedef struct {
    int16_t *scores, *spare;
    const int8_t *numbers;
    ptrdiff_t span; /* lanes, in whole vectors */
    int key;        /* the least of the lanes' */
    int undo, earlier_undo, shuffle, tie_mask;
    bool bars_two;
    int energy, highest_energy;
    int best;              /* the best energy so far, and what the pull may hide */
    uint64_t hash, random; /* `random` has already drawn `shuffle` */
} sprinter;

/* The least key so far of the moves of one step. */
typedef struct {
    i8s shuffles, undo, earlier_undo;
    u16s least;
    int shuffle;
} contest;

INLINE i8s splat8(int value) { return (i8s){0} + (int8_t)value; }

/* `even` in the even lanes, and `odd` in the others. */
INLINE i8s alternate8(int even, int odd) { return (i8s)((u16s){0} + (uint16_t)((even & 0xFF) | odd * 256)); }

INLINE int highest_sprint_energy(int length) {
    return SPRINT_ENERGY_FLOOR + length * length / SPRINT_ENERGY_SHARE;
}

/* How many of `steps` steps, each of `evaluations`, a sprint may make. */
INLINE int sprint_allowance(const labs_search *search, int steps, int evaluations) {
    const flips_16 *w = search->state;
    if (w->energy > highest_sprint_energy(search->options.length)) return 0;
    int64_t left = search->options.max_evaluations - search->progress.evaluations - 1;
    return left >= (int64_t)steps * evaluations ? steps : (int)(left / evaluations);
}

static void prepare_scoreboard(const labs_search *search, scoreboard *board) {
    const flips_16 *w = search->state;
    for (size_t i = 0; i < sizeof board->scores[0] / sizeof(int16_t); i++)
        board->scores[0][i] = board->scores[1][i] = NO_SCORE;
    for (int j = 0; j < search->moves; j += VECTOR_BYTES) {
        i16s numbers = AT(i16s, w->number) + (int16_t)(w->first + j);
        BYTES(board->numbers + j) = clip_to_bytes(numbers, numbers + SHORTS);
    }
}

INLINE int draw_shuffle(uint64_t *random, int tie_mask) {
    return (int)(next_random(random) >> 32) & tie_mask;
}

/* The caller fills in the scores and the key. */
INLINE sprinter begin_sprint(const labs_search *search, scoreboard *board, bool bars_two) {
    const flips_16 *w = search->state;
    sprinter run = {.scores = board->scores[0] + WIDEST_VECTOR,
                    .spare = board->scores[1] + WIDEST_VECTOR,
                    .numbers = board->numbers,
                    .span = round_up(search->moves, VECTOR_BYTES),
                    .undo = w->undo,
                    .earlier_undo = w->earlier_undo,
                    .bars_two = bars_two,
                    .tie_mask = w->tie_mask & 0xFF,
                    .energy = (int)w->energy,
                    .highest_energy = highest_sprint_energy(search->options.length),
                    .best = (int)search->progress.value + w->most_pull,
                    .hash = search->hash,
                    .random = search->random};
    run.shuffle = draw_shuffle(&run.random, run.tie_mask);
    return run;
}

INLINE void end_sprint(labs_search *search, const sprinter *run, int64_t evaluations) {
    flips_16 *w = search->state;
    w->undo = run->undo, w->earlier_undo = run->earlier_undo, w->energy = run->energy;
    search->hash = run->hash, search->random = run->random - RANDOM_STRIDE;
    search->progress.evaluations += evaluations;
}

INLINE contest begin_contest(int shuffle, int undo, int earlier_undo) {
    return (contest){.shuffles = splat8(shuffle),
                     .undo = splat8(undo),
                     .earlier_undo = splat8(earlier_undo),
                     .least = ~(u16s){0},
                     .shuffle = shuffle};
}

/* The contest of the next step, from which `undo` is barred. */
INLINE contest next_contest(const sprinter *run, int undo) {
    uint64_t random = run->random;
    return begin_contest(draw_shuffle(&random, run->tie_mask), undo, run->undo);
}

/* The move is made: take its scores. */
INLINE void end_contest(sprinter *run, const contest *c, int undo) {
    int16_t *old = run->scores;
    run->scores = run->spare, run->spare = old;
    if (run->bars_two) run->earlier_undo = run->undo;
    run->key = least_u16(c->least), run->undo = undo;
    run->shuffle = c->shuffle, run->random += RANDOM_STRIDE;
}

/* Enter the moves of the bytes at lane j, with their keys less `from`. Those below it wrap to the top. */
INLINE void enter_scores(contest *c, const sprinter *run, ptrdiff_t j, i16s low, i16s high, uint16_t from) {
    i8s numbers = BYTES(run->numbers + j), ties = numbers ^ c->shuffles;
    i8s scores = clip_to_bytes(low, high) | (numbers == c->undo);
    if (run->bars_two) scores |= numbers == c->earlier_undo;
    c->least = min_u16(c->least, min_u16(pair_low(ties, scores) - from, pair_high(ties, scores) - from));
}

/* The least key that is `from` or more. */
INLINE int least_key_from(const sprinter *run, int from) {
    contest c = begin_contest(run->shuffle, run->undo, run->earlier_undo);
    for (ptrdiff_t j = 0; j < run->span; j += VECTOR_BYTES)
        enter_scores(&c, run, j, AT(i16s, run->scores + j), AT(i16s, run->scores + j + SHORTS),
                     (uint16_t)from);
    return least_u16(c.least) + from;
}

/* Write the scores at lane j after a move, from those at `before` and their changes. */
INLINE void rescore(contest *c, const sprinter *run, ptrdiff_t j, const int16_t *before, i16s low,
                    i16s high) {
    low += AT(i16s, before + j), high += AT(i16s, before + j + SHORTS);
    AT(i16s, run->spare + j) = low, AT(i16s, run->spare + j + SHORTS) = high;
    enter_scores(c, run, j, low, high, 0);
}

INLINE int key_for(int score, int move, int shuffle) { return (score + SCORE_BIAS) * 256 + (move ^ shuffle); }
INLINE int score_in(int key) { return (key >> 8) - SCORE_BIAS; }
INLINE int move_in(int key, int shuffle) { return (key ^ shuffle) & 0xFF; }
INLINE bool is_clipped(int key) { return key < LOWEST_KEY || key > HIGHEST_KEY; }
INLINE int lesser(int a, int b) { return a < b ? a : b; }
