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

INLINE i16s max16(i16s a, i16s b) { LANEWISE(i16s, a[i] > b[i] ? a[i] : b[i]); }
INLINE i32s max32(i32s a, i32s b) { LANEWISE(i32s, a[i] > b[i] ? a[i] : b[i]); }
INLINE i32s min32(i32s a, i32s b) { LANEWISE(i32s, a[i] < b[i] ? a[i] : b[i]); }
INLINE u16s high_product(u16s a, u16s b) { LANEWISE(u16s, (uint16_t)((uint32_t)a[i] * b[i] >> 16)); }
INLINE int32_t sum32(i32s v) { return v[0] + v[1] + v[2] + v[3]; }

INLINE int32_t least32(i32s v) {
    int32_t a = v[0] < v[1] ? v[0] : v[1], b = v[2] < v[3] ? v[2] : v[3];
    return a < b ? a : b;
}

/* One multiplication gathers the top bits of eight bytes. */
INLINE uint64_t sign_bits(i8s v) {
    u64s tops = (u64s)v & 0x8080808080808080u;
    return tops[0] * 0x0002040810204081u >> 56 | tops[1] * 0x0002040810204081u >> 56 << 8;
}

#include "kernel/kernel.h"
