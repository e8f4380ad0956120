/* The public interface of the C core. build_ffi.py hands it to cffi, less its preprocessor lines.
 * Compile the sources with -fwrapv and -ffp-contract=off: results rest on both. */
#ifndef LABS_H
#define LABS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LABS_MAX_LENGTH = 131072,
    LABS_MAX_EXACT_LENGTH = 64,
    LABS_MAX_WALK_STEPS = 16777216,
    LABS_MAX_POPULATION = 1000,
    LABS_MAX_SCREEN_PEAK = 30000 /* the screen keeps sidelobes in 16 bits */
};

/* Kernels. All give the same results. */

/* Select a kernel by name, or the fastest for NULL. False if this processor has no such kernel. */
bool labs_use_kernel(const char *name);
const char *labs_kernel_name(void);
const char *labs_compiler(void);

/* Measures. */

typedef enum { LABS_INT8, LABS_INT64, LABS_FLOAT64 } labs_element;
enum { LABS_SAW_MINUS_ONE = 1, LABS_SAW_ZERO = 2, LABS_SAW_OTHER = 4 };

/* Measure `count` rows of `length` elements, reading 1 as +1 and all else as -1. Each row adds its
 * PSL and energy to `measures`, and C_0..C_{length-1} to `correlations` unless that is NULL.
 * Returns the LABS_SAW_ flags of the elements, or -1 for a length outside 1..LABS_MAX_LENGTH. */
int labs_measure(const void *rows, labs_element element, int64_t count, int length, int64_t *measures,
                 int64_t *correlations);

/* Search. */

typedef enum { LABS_PSL, LABS_ENERGY } labs_objective;
typedef enum { LABS_RUNNING, LABS_SUCCESS, LABS_LIMIT, LABS_STUCK, LABS_NO_MEMORY } labs_status;

typedef struct {
    const char *solver; /* a name in solvers.c */
    labs_objective objective;
    int length;
    bool skew;
    bool count_classes;      /* exact: count the classes that meet the target instead of stopping */
    int prefix_length;       /* elements of `given` that stay fixed */
    int given_length;        /* `prefix_length`, or `length` for a sequence to start from */
    const int8_t *given;     /* copied by labs_create */
    int64_t target;          /* negative for none */
    int64_t max_evaluations; /* 0 for none */
    double max_seconds;      /* 0 for none */
    int walk_factor;         /* a walk's most steps, as a multiple of the number of moves */
    int tenure;              /* tabu, memetic: a flip is barred for tenure..2*tenure-1 steps */
    int population;          /* memetic */
} labs_options;

typedef struct {
    int64_t evaluations;
    double seconds;
    int64_t value;
} labs_improvement;

typedef struct {
    labs_status status;
    int64_t value; /* of `sequence`, the best so far */
    int64_t evaluations;
    int64_t classes;
    double seconds;
    int8_t *sequence;
    labs_improvement *trace;
    int64_t trace_length;
} labs_progress;

typedef struct labs_search labs_search;

/* NULL if the options are invalid or memory is short. A search belongs to one thread at a time. */
labs_search *labs_create(const labs_options *options);
void labs_destroy(labs_search *search);
/* Forget the last run, and begin the one of this seed by advancing for about `seconds`. */
labs_status labs_begin(labs_search *search, uint64_t seed, double seconds);
/* Go on for about `seconds`. How a run is sliced does not change it. */
labs_status labs_advance(labs_search *search, double seconds);
/* Lives as long as the search; its pointers hold until the search next advances. */
const labs_progress *labs_progress_of(const labs_search *search);

#endif
