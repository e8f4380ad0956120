/* The one place that knows which kernels this processor can run. */
#include "search.h"

static const labs_kernel *current = &labs_portable_kernel;

/* Fills `kernels`, fastest first, and returns how many. */
static int available(const labs_kernel *kernels[3]) {
    int count = 0;
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        kernels[count++] = &labs_avx512_kernel;
    if (avx2) kernels[count++] = &labs_avx2_kernel;
#endif
    kernels[count++] = &labs_portable_kernel;
    return count;
}

bool labs_use_kernel(const char *name) {
    const labs_kernel *kernels[3];
    for (int i = 0, count = available(kernels); i < count; i++)
        if (!name || !strcmp(name, kernels[i]->name)) {
            current = kernels[i];
            return true;
        }
    return false;
}

const labs_kernel *labs_current_kernel(void) { return current; }

const char *labs_kernel_name(void) { return current->name; }

const char *labs_compiler(void) {
#ifdef __clang__
    return "clang " __clang_version__;
#else
    return "gcc " __VERSION__;
#endif
}

int labs_measure(const void *rows, labs_element element, int64_t count, int length, int64_t *measures,
                 int64_t *correlations) {
    if (length < 1 || length > LABS_MAX_LENGTH) return -1;
    return current->measure(rows, element, count, length, measures, correlations);
}
