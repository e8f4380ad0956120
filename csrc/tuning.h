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
    FEWEST_SPRINT_MOVES = 8,
    SPRINT_ENERGY_FLOOR = 4000,
    SPRINT_ENERGY_SHARE = 8,
};

/* Starts, and the screen. */

#endif
