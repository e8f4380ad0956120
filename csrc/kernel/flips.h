/* The engine that scores every neighbour in O(L) a step. Included once for each LANE_BITS, 16 and 32;
 * the names of its parts get that number as a suffix. */

#define PASTE_AGAIN(a, b) a##b
#define PASTE(a, b) PASTE_AGAIN(a, b)
#define SIZED(name) PASTE(name##_, LANE_BITS)

#if LANE_BITS == 16
#define lane int16_t
#define lanes i16s
#define key int32_t
#define keys_vector i32s
#define key_bits u32s
#define LANE_MAX INT16_MAX
#define KEY_MAX INT32_MAX
#else
#define lane int32_t
#define lanes i32s
#define key int64_t
#define keys_vector i64s
#define key_bits u64s
#define LANE_MAX INT32_MAX
#define KEY_MAX INT64_MAX
#endif
#define WIDTH (VECTOR_BYTES * 8 / LANE_BITS)
#define LANES(address) AT(lanes, address)
#define larger PASTE(max, LANE_BITS)
#define greater PASTE(greater, LANE_BITS) /* a bit a lane */
#define magnitude PASTE(abs, LANE_BITS)
#define greatest PASTE(greatest, LANE_BITS)
#define sum_of PASTE(sum, LANE_BITS)
#define SPLAT(value) ((lanes){0} + (lane)(value))

#include "flips_state.h"
#include "flips_skew.h"
#include "flips_peaks.h"
#include "flips_ranking.h"
#include "flips_load.h"
#include "flips_step.h"
#include "flips_check.h"
#include "flips_engine.h"

#undef lane
#undef lanes
#undef key
#undef keys_vector
#undef key_bits
#undef LANE_MAX
#undef KEY_MAX
#undef WIDTH
#undef LANES
#undef larger
#undef greater
#undef magnitude
#undef greatest
#undef sum_of
#undef SPLAT
#undef flips
#undef SIZED
#undef PASTE
#undef PASTE_AGAIN
