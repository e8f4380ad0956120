/* The kernel for AVX2. */
#include "search.h"
#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,bmi,bmi2,popcnt"))), apply_to = function)
#else
#pragma GCC target("avx2,bmi,bmi2,popcnt")
#endif

#define KERNEL labs_avx2_kernel
#define KERNEL_NAME "avx2"
#define VECTOR_BYTES 32
#include "kernel/vectors.h"

INLINE i8s max8(i8s a, i8s b) { return (i8s)_mm256_max_epi8((__m256i)a, (__m256i)b); }
INLINE i16s max16(i16s a, i16s b) { return (i16s)_mm256_max_epi16((__m256i)a, (__m256i)b); }
INLINE i32s max32(i32s a, i32s b) { return (i32s)_mm256_max_epi32((__m256i)a, (__m256i)b); }
INLINE i32s min32(i32s a, i32s b) { return (i32s)_mm256_min_epi32((__m256i)a, (__m256i)b); }
INLINE u16s high_product(u16s a, u16s b) { return (u16s)_mm256_mulhi_epu16((__m256i)a, (__m256i)b); }
INLINE uint64_t greater8(i8s a, i8s b) { return (uint32_t)_mm256_movemask_epi8((__m256i)(a > b)); }
INLINE uint64_t greater32(i32s a, i32s b) { return (uint32_t)_mm256_movemask_ps((__m256)(a > b)); }
INLINE i16s abs16(i16s v) { return (i16s)_mm256_abs_epi16((__m256i)v); }

INLINE uint64_t greater16(i16s a, i16s b) {
    __m256i truth = (__m256i)(a > b);
    return (uint32_t)_mm_movemask_epi8(
        _mm_packs_epi16(_mm256_castsi256_si128(truth), _mm256_extracti128_si256(truth, 1)));
}

INLINE i8s abs8(i8s v) { return (i8s)_mm256_abs_epi8((__m256i)v); }
INLINE i8s signed8(i8s v, i8s signs) { return (i8s)_mm256_sign_epi8((__m256i)v, (__m256i)signs); }
INLINE u64s add_bytes(i8s v) { return (u64s)_mm256_sad_epu8((__m256i)v, _mm256_setzero_si256()); }
INLINE i16s widen_low(i8s v) { return (i16s)_mm256_cvtepi8_epi16(_mm256_castsi256_si128((__m256i)v)); }
INLINE i16s widen_high(i8s v) { return (i16s)_mm256_cvtepi8_epi16(_mm256_extracti128_si256((__m256i)v, 1)); }
INLINE i8s clip_to_bytes(i16s a, i16s b) { return (i8s)_mm256_packus_epi16((__m256i)a, (__m256i)b); }
INLINE u16s pair_low(i8s a, i8s b) { return (u16s)_mm256_unpacklo_epi8((__m256i)a, (__m256i)b); }
INLINE u16s pair_high(i8s a, i8s b) { return (u16s)_mm256_unpackhi_epi8((__m256i)a, (__m256i)b); }
INLINE u16s min_u16(u16s a, u16s b) { return (u16s)_mm256_min_epu16((__m256i)a, (__m256i)b); }

INLINE int least_u16(u16s v) {
    __m128i eight =
        _mm_min_epu16(_mm256_castsi256_si128((__m256i)v), _mm256_extracti128_si256((__m256i)v, 1));
    return (uint16_t)_mm_cvtsi128_si32(_mm_minpos_epu16(eight));
}

#define FOLD(operation, v) \
    __m128i four = operation(_mm256_castsi256_si128((__m256i)v), _mm256_extracti128_si256((__m256i)v, 1)); \
    __m128i two = operation(four, _mm_shuffle_epi32(four, 0x4E)); \
    return _mm_cvtsi128_si32(operation(two, _mm_shuffle_epi32(two, 0xB1)))

INLINE int32_t least32(i32s v) { FOLD(_mm_min_epi32, v); }
INLINE int32_t sum32(i32s v) { FOLD(_mm_add_epi32, v); }
#undef FOLD

#include "kernel/kernel.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
