/* Negacyclic convolution of 2n real numbers in O(n log n).
 *
 * The two halves of an array are the real and imaginary parts of a polynomial modulo x^n - i. Halving
 * splits it into residues modulo x^BLOCK - w, which are multiplied directly. No lane ever meets another,
 * so vectors of every width round alike and every kernel gives the same bits. */

enum { BLOCK = 16, FLOAT_LANES = VECTOR_BYTES / sizeof(float) };

typedef struct {
    float re, im;
} root;

/* Node 1 is x^n - i; node m, x^k - w, has the children 2m and 2m+1, x^(k/2) -+ sqrt(w). Fills in each w.
 * Square roots are correctly rounded everywhere; sines and cosines are not. */
static void fill_roots(root *roots, int node, double re, double im, int nodes) {
    if (node >= nodes) return;
    roots[node] = (root){(float)re, (float)im};
    double large = __builtin_sqrt((1 + __builtin_fabs(re)) / 2), small = im / (2 * large);
    fill_roots(roots, 2 * node, re >= 0 ? large : small, re >= 0 ? small : large, nodes);
    fill_roots(roots, 2 * node + 1, re >= 0 ? -large : -small, re >= 0 ? -small : -large, nodes);
}

INLINE void split(float *re, float *im, int half, root w) {
    for (int i = 0; i < half; i += FLOAT_LANES) {
        floats high_re = AT(floats, re + half + i), high_im = AT(floats, im + half + i);
        floats turned_re = high_re * w.re - high_im * w.im, turned_im = high_re * w.im + high_im * w.re;
        floats low_re = AT(floats, re + i), low_im = AT(floats, im + i);
        AT(floats, re + i) = low_re + turned_re, AT(floats, re + half + i) = low_re - turned_re;
        AT(floats, im + i) = low_im + turned_im, AT(floats, im + half + i) = low_im - turned_im;
    }
}

/* The inverse of split, times two. */
INLINE void join(float *re, float *im, int half, root w) {
    for (int i = 0; i < half; i += FLOAT_LANES) {
        floats low_re = AT(floats, re + i), low_im = AT(floats, im + i);
        floats high_re = AT(floats, re + half + i), high_im = AT(floats, im + half + i);
        floats gap_re = low_re - high_re, gap_im = low_im - high_im;
        AT(floats, re + i) = low_re + high_re, AT(floats, re + half + i) = gap_re * w.re + gap_im * w.im;
        AT(floats, im + i) = low_im + high_im, AT(floats, im + half + i) = gap_im * w.re - gap_re * w.im;
    }
}

/* Lay out w*a before a, so that a times x^t modulo x^BLOCK - w is a load t places back. */
INLINE void unroll_block(const float *re, const float *im, root w, float wrapped[2][2 * BLOCK]) {
    for (int i = 0; i < BLOCK; i += FLOAT_LANES) {
        AT(floats, wrapped[0] + i) = AT(floats, re + i) * w.re - AT(floats, im + i) * w.im;
        AT(floats, wrapped[1] + i) = AT(floats, re + i) * w.im + AT(floats, im + i) * w.re;
        AT(floats, wrapped[0] + BLOCK + i) = AT(floats, re + i);
        AT(floats, wrapped[1] + BLOCK + i) = AT(floats, im + i);
    }
}

INLINE void multiply_block(float *re, float *im, float wrapped[2][2 * BLOCK], const float *by_re,
                           const float *by_im) {
    for (int i = 0; i < BLOCK; i += FLOAT_LANES) {
        floats sum_re = {0}, sum_im = {0};
        for (int t = 0; t < BLOCK; t++) {
            floats a_re = AT(floats, wrapped[0] + BLOCK + i - t),
                   a_im = AT(floats, wrapped[1] + BLOCK + i - t);
            sum_re += a_re * by_re[t] - a_im * by_im[t];
            sum_im += a_re * by_im[t] + a_im * by_re[t];
        }
        AT(floats, re + i) = sum_re, AT(floats, im + i) = sum_im;
    }
}

/* Replace `a` by the convolution of `a` and `b`, times n / BLOCK, and spoil `b`. Imaginary parts lie
 * `apart` floats after the real ones. Call it with node 1 and size n, a power of two from 2 BLOCK. */
static void convolve(float *a, float *b, int apart, const root *roots, int node, int size) {
    int half = size / 2;
    split(a, a + apart, half, roots[2 * node]);
    split(b, b + apart, half, roots[2 * node]);
    if (half > BLOCK) {
        convolve(a, b, apart, roots, 2 * node, half);
        convolve(a + half, b + half, apart, roots, 2 * node + 1, half);
    } else {
        _Alignas(WIDEST_VECTOR) float wrapped[2][2][2 * BLOCK];
        for (int side = 0; side < 2; side++)
            unroll_block(a + side * BLOCK, a + apart + side * BLOCK, roots[2 * node + side], wrapped[side]);
        for (int side = 0; side < 2; side++)
            multiply_block(a + side * BLOCK, a + apart + side * BLOCK, wrapped[side], b + side * BLOCK,
                           b + apart + side * BLOCK);
    }
    join(a, a + apart, half, roots[2 * node]);
}
