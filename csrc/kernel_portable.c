/* The kernel for any processor. Its 128-bit vectors compile to NEON on ARM and to SSE2 on x86. */
#include "search.h"

#define KERNEL labs_portable_kernel
#define KERNEL_NAME "portable"
#define VECTOR_BYTES 16
#include "kernel/vectors.h"

/* A loop that stays rolled reaches the loop vectoriser, which turns it into one instruction. */
#ifdef __clang__
#define ROLLED
#else
#define ROLLED _Pragma("GCC unroll 1")
#endif
#define LANEWISE(type, expression) \
    type result = {0}; \
    ROLLED for (size_t i = 0; i < sizeof result / sizeof result[0]; i++) result[i] = expression; \
    return result

INLINE i8s max8(i8s a, i8s b) { LANEWISE(i8s, a[i] > b[i] ? a[i] : b[i]); }
INLINE i16s max16(i16s a, i16s b) { LANEWISE(i16s, a[i] > b[i] ? a[i] : b[i]); }
INLINE i32s max32(i32s a, i32s b) { LANEWISE(i32s, a[i] > b[i] ? a[i] : b[i]); }
INLINE i32s min32(i32s a, i32s b) { LANEWISE(i32s, a[i] < b[i] ? a[i] : b[i]); }
INLINE u16s high_product(u16s a, u16s b) { LANEWISE(u16s, (uint16_t)((uint32_t)a[i] * b[i] >> 16)); }
INLINE int32_t sum32(i32s v) { return v[0] + v[1] + v[2] + v[3]; }

INLINE int32_t least32(i32s v) {
    int32_t a = v[0] < v[1] ? v[0] : v[1], b = v[2] < v[3] ? v[2] : v[3];
    return a < b ? a : b;
}

INLINE i16s abs16(i16s v) { return max16(v, -v); }

/* Each lane keeps its own bit, and one multiplication adds them up in the top lane. */
INLINE uint64_t greater8(i8s a, i8s b) {
    u64s bits = (u64s)(a > b) & 0x8040201008040201u;
    return bits[0] * 0x0101010101010101u >> 56 | bits[1] * 0x0101010101010101u >> 56 << 8;
}

INLINE uint64_t greater16(i16s a, i16s b) {
    u64s bits = (u64s)((a > b) & (i16s){1, 2, 4, 8, 16, 32, 64, 128});
    return (bits[0] | bits[1]) * 0x0001000100010001u >> 48;
}

INLINE uint64_t greater32(i32s a, i32s b) { return (uint64_t)sum32((a > b) & (i32s){1, 2, 4, 8}); }

#include "kernel/kernel.h"
