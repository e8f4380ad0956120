/* Autocorrelation from scratch: 64 products are one XOR and one population count. */

enum { MAX_WORDS = LABS_MAX_LENGTH / 64 + 2, STAGED_ELEMENTS = 1024 };

/* Pack `length` elements, a set bit for 1, and leave the bits after them clear. Reads whole words. */
INLINE void pack(const int8_t *elements, int length, uint64_t *words) {
    for (int i = 0; i < length; i += 64) {
        uint64_t word = 0;
        for (int j = 0; j < 64; j += VECTOR_BYTES) word |= greater8(AT(i8s, elements + i + j), (i8s){0}) << j;
        words[i / 64] = length - i < 64 ? word & ((UINT64_C(1) << (length - i)) - 1) : word;
    }
    words[(length + 63) / 64] = 0;
}

/* Both write the PSL and the energy to `measures`, and C_1..C_{length-1} to `correlation` unless it is NULL.
 */

/* `terms[k]` is the number of products in C_k, and 0 for k = 0. */
INLINE void measure_word(uint64_t word, int length, const int16_t terms[64], int64_t *measures,
                         int64_t *correlation) {
    int16_t unlike[64];
    uint64_t shifted = word, kept = UINT64_MAX >> (64 - length);
    unlike[0] = 0;
#pragma GCC unroll 9
    for (int lag = 1; lag < 64; lag++) {
        shifted >>= 1, kept >>= 1;
        unlike[lag] = (int16_t)__builtin_popcountll((word & kept) ^ shifted);
    }
    i16s peaks = {0};
    u32s energies = {0};
    for (int lag = 0; lag < 64; lag += SHORTS) {
        i16s sums = AT(i16s, terms + lag) - 2 * AT(i16s, unlike + lag);
        peaks = max16(peaks, abs16(sums));
        energies += add_pairs((u16s)(sums * sums));
    }
    for (int lag = 1; correlation && lag < length; lag++) correlation[lag] = terms[lag] - 2 * unlike[lag];
    measures[LABS_PSL] = greatest16(peaks), measures[LABS_ENERGY] = sum32((i32s)energies);
}

INLINE void measure_words(const uint64_t *words, int length, int64_t *measures, int64_t *correlation) {
    uint64_t shifted[MAX_WORDS];
    int64_t peak = 0, energy = 0;
    for (int bit = 0, count = (length + 63) / 64; bit < 64;
         bit++) { /* one shifted copy serves every 64th lag */
        for (int i = 0; i < count; i++) shifted[i] = words[i] >> bit | words[i + 1] << 1 << (63 - bit);
        for (int lag = bit ? bit : 64; lag < length; lag += 64) {
            const uint64_t *later = shifted + lag / 64;
            int last = (length - lag - 1) / 64;
            int64_t unlike = __builtin_popcountll((words[last] ^ later[last]) << ((lag - length) & 63));
#pragma GCC unroll 4
            for (int i = 0; i < last; i++) unlike += __builtin_popcountll(words[i] ^ later[i]);
            int64_t sum = length - lag - 2 * unlike;
            if (correlation) correlation[lag] = sum;
            peak = llabs(sum) > peak ? llabs(sum) : peak;
            energy += sum * sum;
        }
    }
    measures[LABS_PSL] = peak, measures[LABS_ENERGY] = energy;
}

/* Copy elements as -1, 0, 1, or 2 for any other value, and return the LABS_SAW_ flags. */
INLINE int stage(const void *rows, labs_element element, int64_t from, int count, int8_t *restrict staged) {
    const int64_t *whole = rows;
    const double *real = rows;
    if (element == LABS_INT8) memcpy(staged, (const int8_t *)rows + from, (size_t)count);
    else if (element == LABS_INT64)
        for (int i = 0; i < count; i++)
            staged[i] = (int8_t)((uint64_t)whole[from + i] + 1 > 2 ? 2 : whole[from + i]);
    else
        for (int i = 0; i < count; i++)
            staged[i] =
                (int8_t)(2 - (real[from + i] == 1) - 2 * (real[from + i] == 0) - 3 * (real[from + i] == -1));
    uint8_t minus_one = 0, zero = 0, other = 0;
    for (int i = 0; i < count; i++) {
        minus_one |= staged[i] == -1, zero |= staged[i] == 0;
        other |= (uint8_t)(staged[i] + 1) > 2;
    }
    return minus_one * LABS_SAW_MINUS_ONE | zero * LABS_SAW_ZERO | other * LABS_SAW_OTHER;
}

static int measure_rows(const void *rows, labs_element element, int64_t count, int length, int64_t *measures,
                        int64_t *correlations) {
    int8_t staged[STAGED_ELEMENTS + 64];
    uint64_t words[MAX_WORDS];
    int64_t total = count * length, staged_from = 0, staged_to = 0;
    int flags = 0;
    int16_t terms[64] = {0};
    for (int lag = 1; lag < length && lag < 64; lag++) terms[lag] = (int16_t)(length - lag);
    for (int64_t row = 0; row < count; row++) {
        for (int done = 0; done < length; done += STAGED_ELEMENTS) {
            int64_t from = row * length + done;
            int part = length - done < STAGED_ELEMENTS ? length - done : STAGED_ELEMENTS;
            if (from + part > staged_to) { /* short rows are staged many at a time */
                staged_from = from,
                staged_to = from + STAGED_ELEMENTS < total ? from + STAGED_ELEMENTS : total;
                flags |= stage(rows, element, from, (int)(staged_to - from), staged);
            }
            pack(staged + (from - staged_from), part, words + done / 64);
        }
        int64_t *correlation = correlations ? correlations + row * length : NULL;
        if (correlation) correlation[0] = length;
        if (length <= 64) measure_word(words[0], length, terms, measures + 2 * row, correlation);
        else measure_words(words, length, measures + 2 * row, correlation);
    }
    return flags;
}
