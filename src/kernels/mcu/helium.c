// The kernels for Arm's Helium (MVE). The innermost loops of the products are in assembly, since
// GCC does not generate tail-predicated loops.

#include "kernels/mcu/kernels.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_HELIUM

#include <arm_mve.h>

#include "kernels/mcu/dsp.h"

enum { VECTOR_BYTES = 16 };

// midge_rescale, with a multiplier for each lane.
static MIDGE_ALWAYS_INLINE int32x4_t rescale_lanes(int32x4_t values, int32x4_t mantissas,
                                                   int32x4_t exponents) {
    const int32x4_t right = vminq_s32(exponents, vdupq_n_s32(0));
    values = vqrdmulhq_s32(vqshlq_s32(values, vsubq_s32(exponents, right)), mantissas);
    // VRSHL rounds ties up. Subtracting 1 from negative values first rounds ties away from zero.
    return vrshlq_s32(vaddq_s32(values, vshrq_n_s32(vandq_s32(values, right), 31)), right);
}

static MIDGE_ALWAYS_INLINE int32x4_t rescale_all(int32x4_t values, midge_multiplier multiplier) {
    if (multiplier.exponent >= 0)
        return vqrdmulhq_n_s32(vqshlq_r_s32(values, multiplier.exponent), multiplier.mantissa);
    values = vqrdmulhq_n_s32(values, multiplier.mantissa);
    return vrshlq_n_s32(vaddq_s32(values, vshrq_n_s32(values, 31)), multiplier.exponent);
}

static MIDGE_ALWAYS_INLINE int32x4_t saturate_lanes(int32x4_t values, int32_t zero_point) {
    return vminq_s32(vmaxq_s32(vqaddq_n_s32(values, zero_point), vdupq_n_s32(INT8_MIN)),
                     vdupq_n_s32(INT8_MAX));
}

// Matrices ----------------------------------------------------------------------------------------

// Copies `count` bytes, 16 at a time. The destination advances by `step` bytes for each 16.
#define COPY(from, to, count, step)                                                                \
    __asm__ volatile("dlstp.8 lr, %2\n"                                                            \
                     "1: vldrb.8 q0, [%0], #16\n"                                                  \
                     "vstrb.8 q0, [%1], #" #step "\n"                                              \
                     "letp lr, 1b"                                                                 \
                     : "+&r"(from), "+&r"(to)                                                      \
                     : "r"(count)                                                                  \
                     : "lr", "q0", "memory")

// A tile is int8 [depth / 16, pixel, 16].
void midge_mcu_load_tile(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                         const int8_t *input) {
    int8_t *part = (int8_t *)tile + pixel * VECTOR_BYTES;
    COPY(input, part, weights->depth, 64);
}

// The accumulators must be in even-numbered registers, which the constraint "Te" asks for.
#define TIMES_WEIGHTS(sum)                                                                         \
    "vldrb.8 q1, [%[inputs]], #16\n"                                                               \
    "vmladava.s8 %[" #sum "], q0, q1\n"

#define NEXT_WEIGHTS                                                                               \
    "vldrb.8 q0, [%[weight]], #16\n"                                                               \
    "vaddva.s8 %[total], q0\n"

// The amount to subtract from a sum to correct for the input's zero point. Subtracting the zero
// point from each input instead would give values that do not fit in bytes.
static MIDGE_ALWAYS_INLINE uint32_t zero_point_correction(const midge_mcu_weights *weights,
                                                          uint32_t total_weight) {
    return total_weight * (uint32_t)weights->input_zero_point;
}

void midge_mcu_multiply_tile(const midge_mcu_weights *weights, const void *tile, uint32_t pixels,
                             int8_t *output) {
    const uint32x4_t lanes = vminq_u32(vidupq_n_u32(0, 1), vdupq_n_u32(pixels - 1));
    const uint32x4_t offsets = vmulq_n_u32(lanes, weights->channels);
    const int8_t *row = weights->values;
    for (uint32_t channel = 0; channel < weights->channels; channel++, row += weights->depth) {
        const int8_t *weight = row, *inputs = tile;
        uint32_t a = 0, b = 0, c = 0, d = 0, total = 0;
        uint32x4_t sums;
        __asm__("dlstp.8 lr, %[depth]\n"
                "1:" NEXT_WEIGHTS TIMES_WEIGHTS(a) TIMES_WEIGHTS(b) TIMES_WEIGHTS(c)
                    TIMES_WEIGHTS(d) //
                "letp lr, 1b\n"
                "vmov %q[sums][2], %q[sums][0], %[a], %[c]\n"
                "vmov %q[sums][3], %q[sums][1], %[b], %[d]"
                : [a] "+&Te"(a), [b] "+&Te"(b), [c] "+&Te"(c), [d] "+&Te"(d), [total] "+&Te"(total),
                  [weight] "+&r"(weight), [inputs] "+&r"(inputs), [sums] "=w"(sums)
                : [depth] "r"(weights->depth)
                : "lr", "q0", "q1", "memory");
        sums = vaddq_n_u32(sums, (uint32_t)weights->bias[channel] -
                                     zero_point_correction(weights, total));
        const int32x4_t results = saturate_lanes(
            rescale_all(vreinterpretq_s32_u32(sums), multiplier_at(weights, channel)),
            weights->output_zero_point);
        vstrbq_scatter_offset_s32(output + channel, offsets, results);
    }
}

void midge_mcu_multiply_vector(const midge_mcu_weights *weights, bool is_per_channel,
                               const int8_t *input, int8_t *output) {
    const midge_mcu_weights own = *weights; // Stores of bytes might change the original.
    const int8_t *row = own.values;
    for (uint32_t channel = 0; channel < own.channels; channel++, row += own.depth) {
        const int8_t *weight = row, *inputs = input;
        uint32_t sum = 0, total = 0;
        __asm__("dlstp.8 lr, %[depth]\n"
                "1:" NEXT_WEIGHTS TIMES_WEIGHTS(sum) "letp lr, 1b"
                : [sum] "+&Te"(sum), [total] "+&Te"(total), [weight] "+&r"(weight),
                  [inputs] "+&r"(inputs)
                : [depth] "r"(own.depth)
                : "lr", "q0", "q1", "memory");
        output[channel] = finish_quickly(
            sum + bias_of(&own, channel) - zero_point_correction(&own, total),
            multiplier_at(&own, is_per_channel ? channel : 0), own.output_zero_point);
    }
}

// Windows -----------------------------------------------------------------------------------------

void midge_mcu_gather(const midge_mcu_patch *patch, int8_t *window) {
    const int8_t *input = patch->input;
    const uint32_t bytes = patch->columns * patch->channels;
    const midge_mcu_tap *end = patch->taps + patch->tap_count;
    window += patch->first_weight;
    for (const midge_mcu_tap *tap = patch->taps; tap < end; tap++) {
        const int8_t *from = input + tap->input;
        int8_t *to = window + tap->weights;
        COPY(from, to, bytes, 16);
    }
}

// Takes eight channels at a time. The widening multiplies split them into even and odd channels.
void midge_mcu_depthwise(const midge_mcu_weights *weights, const midge_mcu_patch *patch,
                         int8_t *output) {
    const uint32_t whole = patch->tap_count ? patch->channels / 8 * 8 : 0;
    const uint32x4_t every_other = vidupq_n_u32(0, 2);
    for (uint32_t channel = 0; channel < whole; channel += 8) {
        int32x4_t even = vldrwq_gather_shifted_offset_s32(weights->bias + channel, every_other);
        int32x4_t odd = vldrwq_gather_shifted_offset_s32(weights->bias + channel + 1, every_other);
        const midge_mcu_tap *tap = patch->taps;
        uint32_t x, w; // A widening load takes only a low register, which is what "l" asks for.
        __asm__("dls lr, %[count]\n"
                "1: ldrd %[x], %[w], [%[tap]], #8\n"
                "add %[x], %[input]\n"
                "vldrb.s16 q0, [%[x]]\n"
                "add %[w], %[values]\n"
                "vsub.i16 q0, q0, %[zero_point]\n"
                "vldrb.s16 q1, [%[w]]\n"
                "vmullb.s16 q2, q0, q1\n"
                "vadd.i32 %q[even], %q[even], q2\n"
                "vmullt.s16 q2, q0, q1\n"
                "vadd.i32 %q[odd], %q[odd], q2\n"
                "le lr, 1b"
                : [even] "+w"(even), [odd] "+w"(odd), [tap] "+&r"(tap), [x] "=&l"(x), [w] "=&l"(w)
                : [count] "r"(patch->tap_count), [input] "r"(patch->input + channel),
                  [values] "r"(weights->values + patch->first_weight + channel),
                  [zero_point] "r"(weights->input_zero_point)
                : "lr", "q0", "q1", "q2", "memory");

        const int32_t *mantissas = weights->mantissas + channel;
        const int16x8_t exponents = vldrbq_s16(weights->exponents + channel);
        even = rescale_lanes(even, vldrwq_gather_shifted_offset_s32(mantissas, every_other),
                             vmovlbq_s16(exponents));
        odd = rescale_lanes(odd, vldrwq_gather_shifted_offset_s32(mantissas + 1, every_other),
                            vmovltq_s16(exponents));
        int16x8_t results = vqmovntq_s32(vqmovnbq_s32(exponents, even), odd);
        results = vqaddq_n_s16(results, (int16_t)weights->output_zero_point);
        results = vreinterpretq_s16_s8(vqmovnbq_s16(vreinterpretq_s8_s16(results), results));
        vstrbq_s16(output + channel, results);
    }
    if (whole < patch->channels)
        depthwise_from(whole, weights, patch, output);
}

void midge_mcu_max_pool(const midge_mcu_patch *patch, int8_t *output) {
    const uint32_t channels = patch->channels;
    for (uint32_t channel = 0; channel < channels; channel += VECTOR_BYTES) {
        const mve_pred16_t lanes = vctp8q(channels - channel);
        int8x16_t max = vdupq_n_s8(INT8_MIN);
        for (uint32_t row = 0; row < patch->tap_count; row++) {
            const int8_t *input = patch->input + patch->taps[row].input + channel;
            for (uint32_t column = 0; column < patch->columns; column++)
                max = vmaxq_s8(max, vldrbq_z_s8(input + column * channels, lanes));
        }
        vstrbq_p_s8(output + channel, max, lanes);
    }
}

void midge_mcu_average_pool(const midge_mcu_patch *patch, int8_t *output) {
    const uint32_t channels = patch->channels, whole = channels / 4 * 4;
    for (uint32_t channel = 0; channel < whole; channel += 4) {
        int32x4_t sums = vdupq_n_s32(0);
        for (uint32_t row = 0; row < patch->tap_count; row++) {
            const int8_t *input = patch->input + patch->taps[row].input + channel;
            for (uint32_t column = 0; column < patch->columns; column++)
                sums = vaddq_s32(sums, vldrbq_s32(input + column * channels));
        }
        output[channel] = average_of(vgetq_lane_s32(sums, 0), patch);
        output[channel + 1] = average_of(vgetq_lane_s32(sums, 1), patch);
        output[channel + 2] = average_of(vgetq_lane_s32(sums, 2), patch);
        output[channel + 3] = average_of(vgetq_lane_s32(sums, 3), patch);
    }
    pool_from(whole, false, patch, output);
}

// Arrays ------------------------------------------------------------------------------------------

static MIDGE_ALWAYS_INLINE int32x4_t vector_to_common_scale(int32x4_t elements, midge_q8 format,
                                                            midge_multiplier multiplier) {
    elements = vsubq_n_s32(elements, midge_q8_signed_zero_point(format));
    return rescale_all(vshlq_n_s32(elements, MIDGE_ADD_Q8_SHIFT), multiplier);
}

void midge_mcu_add(const midge_binary_q8 *numbers, const int8_t *a, const int8_t *b, size_t count,
                   int8_t *output) {
    const midge_binary_q8 q = *numbers;
    for (size_t i = 0; i < count; i += 4) {
        const mve_pred16_t lanes = vctp32q(count - i);
        const int32x4_t sums =
            vaddq_s32(vector_to_common_scale(vldrbq_z_s32(a + i, lanes), q.a, q.a_multiplier),
                      vector_to_common_scale(vldrbq_z_s32(b + i, lanes), q.b, q.b_multiplier));
        vstrbq_p_s32(output + i,
                     saturate_lanes(rescale_all(sums, q.output_multiplier),
                                    midge_q8_signed_zero_point(q.output)),
                     lanes);
    }
}

#endif
