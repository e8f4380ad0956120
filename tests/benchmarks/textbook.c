/* The baseline for speed: the published methods as their papers describe them, with one O(L) pass
 * for each neighbour, in loops that the compiler vectorises.
 *
 *   textbook METHOD LENGTH TARGET RUNS SECONDS SEED     prints one CSV row a run; SECONDS limits each
 *
 * walk-energy, walk-skew  self-avoiding walk to an energy (Bošković, Brglez and Brest 2017)
 * walk-guided, walk-psl   the same walk to a PSL, steered by energy or by PSL
 * climb                   first improvement on the sum of C^4, with kicks (Dimitrov, Baicheva and Nikolov
 * 2020) */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define INLINE static inline __attribute__((always_inline))
enum { LONGEST = 8192, PAD = 32 };
enum { WALK_ENERGY, WALK_SKEW, WALK_GUIDED, WALK_PSL, CLIMB, METHODS };

static struct {
    _Alignas(64) int16_t c[LONGEST + PAD], trial[LONGEST + PAD]; /* C_{k+1}, now and after a trial flip */
    int16_t s[2 * LONGEST + PAD], reversed[2 * LONGEST + PAD];
    uint64_t counter, key[LONGEST], seen[32 * LONGEST];
    int length, padded;
    int64_t target, best, evaluations;
    double deadline;
} run;

/* A counter through the finaliser of MurmurHash3. */
static uint64_t random_bits(void) {
    uint64_t bits = ++run.counter;
    bits = (bits ^ bits >> 33) * 0xFF51AFD7ED558CCDu;
    bits = (bits ^ bits >> 33) * 0xC4CEB9FE1A85EC53u;
    return bits ^ bits >> 33;
}

static int random_below(int bound) { return (int)((random_bits() >> 32) * (uint64_t)bound >> 32); }

static double seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void negate(int i) { run.s[i] = run.reversed[run.length - 1 - i] = (int16_t)-run.s[i]; }

INLINE void add_flip(int16_t *into, const int16_t *from, int i) {
    const int16_t *after = run.s + i + 1, *before = run.reversed + run.length - i,
                  factor = (int16_t)(-2 * run.s[i]);
#pragma GCC ivdep
    for (int k = 0; k < (run.padded & -PAD); k++)
        into[k] = (int16_t)(from[k] + factor * (after[k] + before[k]));
}

/* The sidelobes after move i go to `into`; the sequence changes only if that is run.c. */
INLINE void move(int16_t *into, int i, int method) {
    int image = run.length - 1 - i;
    bool commit = into == run.c, pair = method == WALK_SKEW && image != i;
    add_flip(into, run.c, i);
    if (commit || pair) negate(i);
    if (pair) add_flip(into, into, image), negate(commit ? image : i);
}

/* Count one evaluation, and return the cost that steers the method. */
INLINE double evaluate(const int16_t *c, int method) {
    int16_t peak = 0;
    int32_t energy = 0;
    float fourth_powers = 0;
    for (int k = 0; k < (run.padded & -PAD); k++) {
        int16_t size = (int16_t)abs(c[k]);
        float square = (float)(c[k] * c[k]);
        if (method >= WALK_GUIDED) peak = size > peak ? size : peak;
        if (method == CLIMB) fourth_powers += square * square;
        else if (method != WALK_PSL) energy += c[k] * c[k];
    }
    int value = method >= WALK_GUIDED ? peak : energy;
    if (value < run.best) run.best = value;
    run.evaluations++;
    return method == CLIMB ? (double)fourth_powers : method == WALK_PSL ? (double)peak : (double)energy;
}

static void randomise(bool skew) {
    int length = run.length;
    for (int i = 0; i < length; i++) {
        int past_middle = i - length / 2, sign = random_below(2) ? 1 : -1;
        if (skew && past_middle > 0) sign = (past_middle % 2 ? -1 : 1) * run.s[length - 1 - i];
        run.s[i] = run.reversed[length - 1 - i] = (int16_t)sign;
    }
    for (int k = 1; k < length; k++) {
        int16_t sum = 0;
        for (int i = 0; i < run.padded; i++) sum = (int16_t)(sum + run.s[i] * run.s[i + k]);
        run.c[k - 1] = sum;
    }
}

static uint64_t *find(uint64_t hash, uint64_t slots) {
    uint64_t *slot = run.seen + hash % slots;
    while (*slot && *slot != hash) slot = slot + 1 < run.seen + slots ? slot + 1 : run.seen;
    return slot;
}

INLINE void one_walk(int method) {
    int moves = method == WALK_SKEW ? run.length / 2 + 1 : run.length, previous = -1;
    uint64_t hash = random_bits(), slots = 32 * (uint64_t)moves;
    memset(run.seen, 0, slots * sizeof *run.seen);
    randomise(method == WALK_SKEW);
    evaluate(run.c, method);
    for (int step = 0; step < 8 * moves && run.best > run.target; step++) {
        int chosen = -1;
        double lowest = 1e30;
        *find(hash, slots) = hash;
        for (int left = moves, i = random_below(moves); left-- && run.best > run.target;
             i = i ? i - 1 : moves - 1) {
            if (i == previous) continue;
            move(run.trial, i, method);
            double cost = evaluate(run.trial, method);
            if (cost < lowest && !*find(hash ^ run.key[i], slots)) lowest = cost, chosen = i;
        }
        if (chosen < 0) return;
        move(run.c, previous = chosen, method);
        hash ^= run.key[chosen];
    }
}

static void climb(void) {
    randomise(false);
    double cost = evaluate(run.c, CLIMB);
    while (run.best > run.target && seconds() < run.deadline) {
        int left = run.length, i = random_below(run.length);
        for (; left && run.best > run.target; left--, i = i ? i - 1 : run.length - 1) {
            move(run.trial, i, CLIMB);
            double trial_cost = evaluate(run.trial, CLIMB);
            if (trial_cost >= cost) continue;
            cost = trial_cost;
            move(run.c, i, CLIMB);
            break;
        }
        if (left) continue;
        for (int kicks = 2 + random_below(4); kicks; kicks--) move(run.c, random_below(run.length), CLIMB);
        cost = evaluate(run.c, CLIMB);
    }
}

int main(int argc, char **argv) {
    const char *names[METHODS] = {"walk-energy", "walk-skew", "walk-guided", "walk-psl", "climb"};
    int method = 0;
    while (argc == 7 && method < METHODS && strcmp(argv[1], names[method])) method++;
    if (argc != 7 || method == METHODS || (run.length = atoi(argv[2])) < 3 || run.length > LONGEST) return 2;
    run.padded = (run.length + PAD - 2) / PAD * PAD;
    run.target = atoll(argv[3]);
    run.counter = strtoull(argv[6], NULL, 10) << 40;
    for (int i = 0; i < run.length; i++) run.key[i] = random_bits();

    puts("success,evaluations,seconds");
    for (int left = atoi(argv[4]); left > 0; left--) {
        double began = seconds();
        run.deadline = began + atof(argv[5]), run.best = INT64_MAX, run.evaluations = 0;
        while (run.best > run.target && seconds() < run.deadline) {
            if (method == WALK_ENERGY) one_walk(WALK_ENERGY);
            else if (method == WALK_SKEW) one_walk(WALK_SKEW);
            else if (method == WALK_GUIDED) one_walk(WALK_GUIDED);
            else if (method == WALK_PSL) one_walk(WALK_PSL);
            else climb();
        }
        printf("%d,%lld,%.6f\n", run.best <= run.target, (long long)run.evaluations, seconds() - began);
    }
    return 0;
}
