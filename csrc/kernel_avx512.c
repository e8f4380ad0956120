/* The kernel for AVX-512 (F, BW, DQ, VL). */
#include "search.h"
#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt"))), \
                             apply_to = function)
#else
#pragma GCC target("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt,prefer-vector-width=512")
#endif

#define KERNEL labs_avx512_kernel
#define KERNEL_NAME "avx512"
#define VECTOR_BYTES 64
#include "kernel/vectors.h"

INLINE i8s max8(i8s a, i8s b) { return (i8s)_mm512_max_epi8((__m512i)a, (__m512i)b); }
INLINE i16s max16(i16s a, i16s b) { return (i16s)_mm512_max_epi16((__m512i)a, (__m512i)b); }
INLINE i32s max32(i32s a, i32s b) { return (i32s)_mm512_max_epi32((__m512i)a, (__m512i)b); }
INLINE i32s min32(i32s a, i32s b) { return (i32s)_mm512_min_epi32((__m512i)a, (__m512i)b); }
INLINE u16s high_product(u16s a, u16s b) { return (u16s)_mm512_mulhi_epu16((__m512i)a, (__m512i)b); }
INLINE int32_t least32(i32s v) { return _mm512_reduce_min_epi32((__m512i)v); }
INLINE int32_t sum32(i32s v) { return _mm512_reduce_add_epi32((__m512i)v); }
INLINE uint64_t greater8(i8s a, i8s b) { return _mm512_cmpgt_epi8_mask((__m512i)a, (__m512i)b); }
INLINE uint64_t greater16(i16s a, i16s b) { return _mm512_cmpgt_epi16_mask((__m512i)a, (__m512i)b); }
INLINE uint64_t greater32(i32s a, i32s b) { return _mm512_cmpgt_epi32_mask((__m512i)a, (__m512i)b); }
INLINE i16s abs16(i16s v) { return (i16s)_mm512_abs_epi16((__m512i)v); }

#include "kernel/kernel.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
