#include "steps/signal/front_end.h"

#include "base/error.h"
#include "numeric/fixed_point.h"

static midge_status run_taper(const midge_call *call) {
    const midge_taper_params params = *(const midge_taper_params *)call->params;
    const int16_t *input = midge_call_operand(call, 0), *window = midge_call_operand(call, 1);
    int16_t *output = midge_call_operand(call, 2);
    for (int32_t frame = 0; frame < params.frames; frame++) {
        for (int32_t i = 0; i < params.frame_size; i++)
            *output++ = midge_saturate_int16(*input++ * window[i] >> params.shift);
    }
    return MIDGE_OK;
}

static midge_status run_auto_scale(const midge_call *call) {
    const int32_t count = *(const int32_t *)call->params;
    const int16_t *input = midge_call_operand(call, 0);
    int16_t *output = midge_call_operand(call, 1);

    int32_t peak = 0;
    for (int32_t i = 0; i < count; i++)
        peak = MIDGE_MAX(peak, MIDGE_MAX(input[i], -input[i]));
    const int32_t shift = peak > 0 ? MIDGE_MAX(14 - midge_floor_log2((uint64_t)peak), 0) : 0;
    for (int32_t i = 0; i < count; i++)
        output[i] = (int16_t)(input[i] * (1 << shift));
    *(int32_t *)midge_call_operand(call, 2) = shift;
    return MIDGE_OK;
}

static midge_status run_energy(const midge_call *call) {
    const midge_energy_params params = *(const midge_energy_params *)call->params;
    const int16_t *bin = midge_call_operand(call, 0);
    uint32_t *output = midge_call_operand(call, 1);
    for (int32_t i = 0; i < params.bins; i++, bin += 2) {
        const bool is_wanted = i >= params.first && i < params.end;
        output[i] = is_wanted ? (uint32_t)(bin[0] * bin[0]) + (uint32_t)(bin[1] * bin[1]) : 0;
    }
    return MIDGE_OK;
}

static uint64_t weigh(const uint32_t *energies, const int16_t *weights, int32_t count) {
    int64_t sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum += (int64_t)energies[i] * weights[i];
    return (uint64_t)sum;
}

static midge_status run_filter_bank(const midge_call *call) {
    const midge_filter_bank_params *params = call->params;
    const uint32_t *input = midge_call_operand(call, 0);
    const int16_t *falling = midge_call_operand(call, 1), *rising = midge_call_operand(call, 2);
    const int16_t *first_bins = midge_call_operand(call, 3);
    const int16_t *first_weights = midge_call_operand(call, 4);
    const int16_t *widths = midge_call_operand(call, 5);
    uint64_t *output = midge_call_operand(call, 6);

    for (int32_t span = 0; span <= params->channels && midge_should_continue(call); span++) {
        const int32_t width = widths[span];
        const int32_t bin = width > 0 ? first_bins[span] : 0;
        const int32_t weight = width > 0 ? first_weights[span] : 0;
        if (bin < 0 || bin + width > params->bins || weight < 0 || weight + width > params->weights)
            return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                              "span %d of the filter bank lies outside its %d bins or %d weights",
                              (int)span, (int)params->bins, (int)params->weights);
        if (span > 0)
            output[span - 1] += weigh(input + bin, falling + weight, width);
        if (span < params->channels)
            output[span] = weigh(input + bin, rising + weight, width);
    }
    return MIDGE_OK;
}

// The square root, rounded to nearest. A value that fits 32 bits gives at most UINT16_MAX, and any
// other at most UINT32_MAX.
static uint32_t rounded_root(uint64_t value) {
    uint32_t root = 0;
    for (uint32_t bit = 1u << midge_floor_log2(value | 1) / 2; bit; bit >>= 1) {
        if ((uint64_t)(root | bit) * (root | bit) <= value)
            root |= bit;
    }
    return root +
           (value - (uint64_t)root * root > root && root != UINT16_MAX && root != UINT32_MAX);
}

static midge_status run_filter_bank_root(const midge_call *call) {
    const int32_t count = *(const int32_t *)call->params;
    const uint64_t *input = midge_call_operand(call, 0);
    const int32_t shift = *(const int32_t *)midge_call_operand(call, 1);
    uint32_t *output = midge_call_operand(call, 2);
    if (shift < 0 || shift > 31)
        return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                          "the scale is %d bits, expected 0 to 31", (int)shift);
    for (int32_t i = 0; i < count; i++)
        output[i] = rounded_root(input[i]) >> shift;
    return MIDGE_OK;
}

static uint64_t times(uint32_t value, int32_t weight) {
    return (uint64_t)value * (uint32_t)weight;
}

static uint32_t saturate(uint64_t value) {
    return (uint32_t)MIDGE_MIN(value, UINT32_MAX);
}

static midge_status run_denoise(const midge_call *call) {
    const midge_denoise_params params = *(const midge_denoise_params *)call->params;
    const uint32_t *input = midge_call_operand(call, 0);
    uint32_t *output = midge_call_operand(call, 1), *noise_output = midge_call_operand(call, 2);
    uint32_t *noise = midge_call_operand(call, 3);

    for (int32_t i = 0; i < params.channels; i++) {
        const uint32_t signal = saturate((uint64_t)input[i] << params.noise_bits);
        const uint64_t blend = times(signal, params.signal_weights[i % 2]) +
                               times(noise[i], params.noise_weights[i % 2]);
        const uint32_t mean = saturate(blend >> params.fraction_bits);
        const uint32_t removed = MIDGE_MIN(mean, signal);
        const uint32_t least = saturate(times(input[i], params.floor) >> params.fraction_bits);
        output[i] = MIDGE_MAX((signal - removed) >> params.noise_bits, least);
        noise_output[i] = noise[i] = params.clamps_noise ? removed : mean;
    }
    return MIDGE_OK;
}

// The `bits` bits after the leading one, which is at position `octave`.
static int32_t mantissa(uint32_t value, int32_t octave, int32_t bits) {
    return (int32_t)((uint64_t)value << bits >> octave) - (1 << bits);
}

// From Q12 to Q6: x^2 / 4 below 2, and x - 1 from there on.
static uint32_t compress(uint32_t ratio) {
    return ratio < 2 << 12 ? ratio * ratio >> 20 : (ratio >> 6) - (1 << 6);
}

// The table starts with the gains for a noise of 0, 1 and 2. Each octave n >= 1 then has a
// parabola: its value, slope and curvature are entries 4n - 2, 4n - 1 and 4n.
static midge_status run_pcan(const midge_call *call) {
    const midge_pcan_params params = *(const midge_pcan_params *)call->params;
    const uint32_t *input = midge_call_operand(call, 0), *noise = midge_call_operand(call, 1);
    const int16_t *table = midge_call_operand(call, 2);
    uint32_t *output = midge_call_operand(call, 3);

    for (int32_t i = 0; i < params.channels; i++) {
        const int32_t octave = noise[i] > 2 ? midge_floor_log2(noise[i]) : 0;
        const int32_t last = octave ? 4 * octave : (int32_t)noise[i];
        if (last >= params.table_size)
            return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                              "the noise %lu is past the end of the table of %d gains",
                              (unsigned long)noise[i], (int)params.table_size);
        int32_t gain = table[last];
        if (octave) {
            const int32_t along = mantissa(noise[i], octave, 10);
            const int32_t slope = table[last - 1] * 32 + (table[last] * along >> 5);
            gain = midge_saturate_int16(table[last - 2] +
                                        (((int64_t)slope * along + (1 << 14)) >> 15));
        }
        output[i] = compress(saturate(times(input[i], MIDGE_MAX(gain, 0)) >> params.shift));
    }
    return MIDGE_OK;
}

// The natural logarithm of value * 2^shift, in Q16. As in TFLite Micro, the interpolation between
// table entries has only 1/128 of its proper slope.
static uint32_t natural_log(uint32_t value, int32_t shift, const uint16_t *table) {
    enum { LN_2 = 45426, SEGMENT = (1 << 16) / MIDGE_LOG_SEGMENTS };
    const int32_t octave = midge_floor_log2(value), along = mantissa(value, octave, 16);
    const uint16_t *ends = table + along / SEGMENT;
    const int32_t bulge = ends[0] + ((ends[1] - ends[0]) * (along % SEGMENT) >> 16);
    return (uint32_t)((times(LN_2, ((octave + shift) << 16) + along + bulge) + (1 << 15)) >> 16);
}

static midge_status run_filter_bank_log(const midge_call *call) {
    const midge_filter_bank_log_params params = *(const midge_filter_bank_log_params *)call->params;
    const uint32_t *input = midge_call_operand(call, 0);
    int16_t *output = midge_call_operand(call, 1);
    const uint16_t *table = midge_call_operand(call, 2);
    for (int32_t i = 0; i < params.channels; i++) {
        const uint32_t level = input[i] ? natural_log(input[i], params.input_shift, table) : 0;
        const uint64_t scaled = (times(level, params.output_scale) + (1 << 15)) >> 16;
        output[i] = (int16_t)MIDGE_MIN(scaled, INT16_MAX);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_taper = {.run = run_taper, .name = "taper", .operand_count = 3};
const midge_step_kind midge_step_auto_scale = {
    .run = run_auto_scale, .name = "auto_scale", .operand_count = 3};
const midge_step_kind midge_step_energy = {.run = run_energy, .name = "energy", .operand_count = 2};
const midge_step_kind midge_step_filter_bank = {
    .run = run_filter_bank, .name = "filter_bank", .operand_count = 7};
const midge_step_kind midge_step_filter_bank_root = {
    .run = run_filter_bank_root, .name = "filter_bank_root", .operand_count = 3};
const midge_step_kind midge_step_denoise = {
    .run = run_denoise, .name = "denoise", .operand_count = 4};
const midge_step_kind midge_step_pcan = {.run = run_pcan, .name = "pcan", .operand_count = 4};
const midge_step_kind midge_step_filter_bank_log = {
    .run = run_filter_bank_log, .name = "filter_bank_log", .operand_count = 3};
