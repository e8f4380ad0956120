/* Better PSLs are found almost only beside the sequences whose sidelobes overshoot least, so `slide`
 * tests the neighbours of those alone. The gate tracks that quantile of the overshoot. */

enum {
    GATE_FRACTION_BITS = 8,
    GATE_RISE = 16,
    ONE_FLIP_OVERSHOOT = 4 /* doubled, like all overshoots */
};

INLINE bool is_below_gate(int gate, int overshoot) { return overshoot <= gate >> GATE_FRACTION_BITS; }

INLINE bool is_worth_testing(int gate, int overshoot) {
    return is_below_gate(gate, overshoot) || overshoot <= ONE_FLIP_OVERSHOOT;
}

INLINE int next_gate(int gate, int overshoot, int length) {
    int steps_a_test = length <= LONGEST_SELDOM_TESTED ? SHORT_STEPS_A_TEST : LONG_STEPS_A_TEST;
    return gate + GATE_RISE - is_below_gate(gate, overshoot) * steps_a_test * GATE_RISE;
}
