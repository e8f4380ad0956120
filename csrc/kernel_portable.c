/* The kernel for any processor. Its 128-bit vectors compile to NEON on ARM and to SSE2 on x86. */
#include "search.h"

#define KERNEL labs_portable_kernel
#define KERNEL_NAME "portable"
#define VECTOR_BYTES 16
#include "kernel/vectors.h"

/* A loop that stays rolled reaches the loop vectoriser, which turns it into one instruction. */
#ifdef __clang__
#define ROLLED
#define SHUFFLE __builtin_shufflevector
#else
#define ROLLED _Pragma("GCC unroll 1")
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (i8s){__VA_ARGS__})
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

INLINE i8s abs8(i8s v) { return (v ^ (v < 0)) - (v < 0); }
INLINE i8s signed8(i8s v, i8s signs) { return ((v ^ (signs < 0)) - (signs < 0)) & (signs != 0); }
INLINE u16s min_u16(u16s a, u16s b) { LANEWISE(u16s, a[i] < b[i] ? a[i] : b[i]); }
INLINE u16s pair_low(i8s a, i8s b) {
    return (u16s)SHUFFLE(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}
INLINE u16s pair_high(i8s a, i8s b) {
    return (u16s)SHUFFLE(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}
INLINE i16s widen_low(i8s v) { return (i16s)pair_low(v, v) >> 8; }
INLINE i16s widen_high(i8s v) { return (i16s)pair_high(v, v) >> 8; }
INLINE i16s clip16(i16s v) { return 255 - max16(255 - max16(v, (i16s){0}), (i16s){0}); }

INLINE i8s clip_to_bytes(i16s a, i16s b) {
    return SHUFFLE((i8s)clip16(a), (i8s)clip16(b), 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
}

INLINE u64s add_bytes(i8s v) {
    u16s pairs = ((u16s)v & 0xFF) + ((u16s)v >> 8);
    u64s fours = (u64s)(((u32s)pairs & 0xFFFF) + ((u32s)pairs >> 16));
    return (fours & 0xFFFFFFFF) + (fours >> 32);
}

INLINE int least_u16(u16s v) {
    u64s halves = (u64s)v, four = (u64s)min_u16(v, (u16s)(u64s){halves[1], halves[0]});
    u64s two = (u64s)min_u16((u16s)four, (u16s)(four >> 32));
    return min_u16((u16s)two, (u16s)(two >> 16))[0];
}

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
