/* Every algorithm, written once. A kernel_*.c file defines a few vector primitives, then includes this. */

#include "reductions.h"

#include "measure.h"
#include "walk.h"

#define LANE_BITS 16
#include "flips.h"
#undef LANE_BITS
#define LANE_BITS 32
#include "flips.h"
#undef LANE_BITS

#include "convolve.h"
#include "exact.h"
#include "screen.h"

/* 16-bit lanes serve where no sequence at all can overflow them, and where the starts are ours and
 * a typical one (energy L²/2) has a quarter of the energy that could. */
static bool fits_16_bits(const labs_search *search) {
    int64_t length = search->options.length, safe = safe_energy_16(search);
    return safe >= (search->options.given_length ? length * length * length / 3 : 2 * length * length);
}

static const labs_engine *engine_for(const labs_search *search) {
    if (search->solver->engine == EXACT_ENGINE) return &exact_engine;
    if (search->solver->engine == SCREEN_ENGINE) return &screen_engine;
    return fits_16_bits(search) ? &flips_engine_16 : &flips_engine_32;
}

const labs_kernel KERNEL = {KERNEL_NAME, measure_rows, engine_for};
