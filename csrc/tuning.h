/* Every tuned number, with what was measured to choose it. Changing one that alters runs means raising
 * the version of its solver in labsreport/search/solvers.py. */
#ifndef LABS_TUNING_H
#define LABS_TUNING_H

/* The walks over flips and slides. */
enum {
    /* Lags that sieve the flips for a better PSL. Each leaves about a third, so together they leave none. */
    SIEVE_LAGS = 8,
    STEPS_A_TEST = 8,
    SLIDE_HANDICAP_SHARE = 8,
    FEWEST_MOVES_TO_BAR_TWO = 16,
    LONGEST_TO_BAR_TWO = 160,
    FEWEST_SPRINT_MOVES = 8,
    SPRINT_ENERGY_FLOOR = 4000,
    SPRINT_ENERGY_SHARE = 8,
};

/* Starts, and the screen. */
enum {
    PSL_CHIRPS_FROM = 75,
    ENERGY_CHIRPS_FROM = 105,
    CHIRP_RAMP = 32,
    CHIRP_WALK_SHARE = 4,
    MOSTLY_LEGENDRE_LENGTH = 700,
    LEGENDRE_SHARE = 8,
    SHORTEST_PHASED_LENGTH = 2500,
    GENTLE_PERCENT = 75,
    GENTLE_EXPONENT = 8,
    GENTLE_TENURE = 6,
    STEEP_EXPONENT = 24,
};
static const double CHIRP_PULL = 0.06, SKEW_CHIRP_PULL = 0.16, CHIRP_PULL_SPREAD = 0.5;
static const double CHIRP_RATE_SPREAD = 0.05, CHIRP_BEND = 0.02, CHIRP_BEND_SPREAD = 0.07;

/* The portfolio. */
enum {
    SHORTEST_EDITED_LENGTH = 12,
    FARTHEST_SKEW_LENGTH = 5,
    MOST_ADDED_ELEMENTS = 2,
    FREE_WALK_WEIGHT = 3,
    FREE_STEP_COST = 2,
    SUFFICED_SLOWDOWN = 256,
    WALKS_A_POLISH = 16,
    GATE_RISES = 1024,
    POLISH_STEPS_AN_ELEMENT = 1,
};
static const int SKEW_WEIGHTS[FARTHEST_SKEW_LENGTH + 1] = {16, 8, 3, 2, 1, 1};
static const double SKEW_SUFFICIENT_AT_0 = 300, SKEW_EFFORT_GROWTH = 1.16;

#endif
