#include "steps/random/random.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/type.h"
#include "numeric/portable_math.h"

// The generators are from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3" (2011).

typedef struct {
    uint32_t words[4];
} block;

static block philox(const midge_seed *seed, uint64_t counter) {
    block x = {{(uint32_t)counter, (uint32_t)(counter >> 32), seed->counter_high[0],
                seed->counter_high[1]}};
    for (uint32_t round = 0; round < 10; round++) {
        const uint64_t a = (uint64_t)x.words[2] * 0xCD9E8D57, b = (uint64_t)x.words[0] * 0xD2511F53;
        x = (block){{
            (uint32_t)(a >> 32) ^ x.words[1] ^ (seed->key[0] + round * 0x9E3779B9),
            (uint32_t)a,
            (uint32_t)(b >> 32) ^ x.words[3] ^ (seed->key[1] + round * 0xBB67AE85),
            (uint32_t)b,
        }};
    }
    return x;
}

static inline void threefry_round(uint32_t x[2], int rotation) {
    x[0] += x[1];
    x[1] = (x[1] << rotation | x[1] >> (32 - rotation)) ^ x[0];
}

// Four rounds, and then the key for that group of rounds. Groups are numbered from 1.
static MIDGE_ALWAYS_INLINE void threefry_group(uint32_t x[2], const uint32_t keys[3],
                                               uint32_t group) {
    threefry_round(x, group % 2 ? 13 : 17);
    threefry_round(x, group % 2 ? 15 : 29);
    threefry_round(x, group % 2 ? 26 : 16);
    threefry_round(x, group % 2 ? 6 : 24);
    x[0] += keys[group % 3];
    x[1] += keys[(group + 1) % 3] + group;
}

// Fills two words.
static block threefry(const midge_seed *seed, uint64_t counter) {
    const uint32_t keys[] = {seed->key[0], seed->key[1], seed->key[0] ^ seed->key[1] ^ 0x1BD11BDA};
    uint32_t x[] = {(uint32_t)counter + keys[0], (uint32_t)(counter >> 32) + keys[1]};
    threefry_group(x, keys, 1);
    threefry_group(x, keys, 2);
    threefry_group(x, keys, 3);
    threefry_group(x, keys, 4);
    threefry_group(x, keys, 5);
    return (block){{x[0], x[1]}};
}

// Turns random bits into a float in [0, 1).
static float fraction(uint32_t word) {
    return (float)(word & 0x7FFFFF) * 0x1p-23f;
}

// Each run starts a new Philox block, and does not use words left over from the last run.
static MIDGE_ALWAYS_INLINE midge_status fill_randomly(const midge_call *call, bool is_normal) {
    const midge_random_params *params = call->params;
    float *output = midge_call_operand(call, 0);
    uint64_t *counter = midge_call_operand(call, 1);
    for (int32_t done = 0; done < params->count; done += 4) {
        const block bits = philox(&params->seed, (*counter)++);
        float values[4];
        for (int32_t i = 0; i < 4; i++)
            values[i] = fraction(bits.words[i]);
        for (int32_t i = 0; is_normal && i < 4; i += 2) { // The Box-Muller transform.
            const float radius = sqrtf(-2 * logf(MIDGE_MAX(values[i], 1e-7f)));
            const float angle = (float)(2 * MIDGE_PI * (double)values[i + 1]);
            values[i] = radius * sinf(angle);
            values[i + 1] = radius * cosf(angle);
        }
        memcpy(output + done, values, (size_t)MIDGE_MIN(params->count - done, 4) * sizeof *values);
    }
    return MIDGE_OK;
}

static midge_status run_random_uniform(const midge_call *call) {
    return fill_randomly(call, false);
}

static midge_status run_random_normal(const midge_call *call) {
    return fill_randomly(call, true);
}

// exp(x) for x <= 0, with the same bits on every machine. midge_portable_exp has those too, but it
// takes ten times as long. The result is 0 from about exp(-708) down.
static double weight_of_logit(double x) {
    // 1 / n!, from n = 13 down.
    static const double series[] = {1.0 / 6227020800,
                                    1.0 / 479001600,
                                    1.0 / 39916800,
                                    1.0 / 3628800,
                                    1.0 / 362880,
                                    1.0 / 40320,
                                    1.0 / 5040,
                                    1.0 / 720,
                                    1.0 / 120,
                                    1.0 / 24,
                                    1.0 / 6,
                                    1.0 / 2,
                                    1,
                                    1};
    const double log_of_two = 0.6931471805599453;
    if (x < -708)
        return 0;
    const int32_t halvings = (int32_t)(0.5 - x * (1 / log_of_two));
    const double rest = x + halvings * log_of_two, square = rest * rest;
    double odd = 0, even = 0; // Two sums, so that neither waits for the other.
    for (size_t i = 0; i < MIDGE_COUNT(series); i += 2) {
        odd = odd * square + series[i];
        even = even * square + series[i + 1];
    }
    const uint64_t bits = (uint64_t)(1023 - halvings) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return (even + odd * rest) * power;
}

// Computes the cumulative sums of the classes' weights. A logit that is not finite has the weight
// 0.
static void accumulate_weights(const float *logits, int32_t classes, double *sums) {
    float max = -FLT_MAX;
    for (int32_t i = 0; i < classes; i++)
        max = isfinite(logits[i]) ? MIDGE_MAX(logits[i], max) : max;
    double sum = 0;
    for (int32_t i = 0; i < classes; i++) {
        if (isfinite(logits[i]))
            sum += weight_of_logit((double)logits[i] - (double)max);
        sums[i] = sum;
    }
}

// The number of sums that are no greater than `value`.
static int32_t rank_of(double value, const double *sums, int32_t count) {
    int32_t low = 0;
    while (low < count) {
        const int32_t middle = low + (count - low) / 2;
        if (sums[middle] <= value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static midge_status run_multinomial(const midge_call *call) {
    const midge_multinomial_params *params = call->params;
    const float *logits = midge_call_operand(call, 0);
    void *output = midge_call_operand(call, 1);
    uint64_t *counter = midge_call_operand(call, 2);
    double *sums = midge_call_operand(call, 3);

    size_t drawn = 0;
    for (int32_t row = 0; row < params->rows; row++, logits += params->classes) {
        accumulate_weights(logits, params->classes, sums);
        if (sums[params->classes - 1] == 0)
            return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                              "row %d has no finite logit, and so no class to draw", (int)row);
        for (int32_t i = 0; i < params->samples; i++, drawn++) {
            const block bits = philox(&params->seed, *counter + drawn / 2);
            const uint32_t *pair = bits.words + drawn % 2 * 2;
            const double share = (double)((uint64_t)(pair[0] & 0xFFFFF) << 32 | pair[1]) * 0x1p-52;
            midge_store_integer((midge_type)params->output_type, output, drawn,
                                rank_of(share * sums[params->classes - 1], sums, params->classes));
        }
    }
    // TensorFlow advances the counter by this much in each run, however few blocks it uses.
    *counter += (uint64_t)params->rows * midge_round_up((size_t)params->samples, 4) * 512;
    return MIDGE_OK;
}

static midge_status run_random_bits(const midge_call *call) {
    const midge_random_bits_params *params = call->params;
    const uint64_t *state = midge_call_operand(call, 0);
    uint64_t *next = midge_call_operand(call, 1);
    uint32_t *output = midge_call_operand(call, 2);

    // If the state has no high half for the counter, Philox uses the key in its place.
    midge_seed seed;
    memcpy(seed.key, state, sizeof seed.key);
    memcpy(seed.counter_high, params->state_count == 3 ? state + 2 : state, sizeof seed.key);
    memcpy(next, state, (size_t)params->state_count * sizeof *state);
    const int32_t width = params->is_threefry ? 2 : 4;
    for (int32_t done = 0; done < params->words; done += width) {
        const uint64_t counter = next[1]++;
        const block bits = params->is_threefry ? threefry(&seed, counter) : philox(&seed, counter);
        for (int32_t i = 0; i < width && done + i < params->words; i++)
            output[done + i] = bits.words[i];
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_random_uniform = {
    .run = run_random_uniform, .name = "random_uniform", .operand_count = 2};
const midge_step_kind midge_step_random_normal = {
    .run = run_random_normal, .name = "random_normal", .operand_count = 2};
const midge_step_kind midge_step_multinomial = {
    .run = run_multinomial, .name = "multinomial", .operand_count = 4};
const midge_step_kind midge_step_random_bits = {
    .run = run_random_bits, .name = "random_bits", .operand_count = 3};
