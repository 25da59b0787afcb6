#include "backends/cpu/winograd.h"

#include <stdlib.h>

#include "base/cpu_features.h"

enum { TAPS = 3 };

// Choosing ----------------------------------------------------------------------------------------

static bool suits_winograd(const midge_window_axis *axis) {
    return axis->taps == TAPS && axis->stride == 1 && axis->dilation == 1;
}

static double block_count(const midge_window *window, size_t block) {
    return (double)midge_divide_up((size_t)window->y.output, block) *
           (double)midge_divide_up((size_t)window->x.output, block);
}

// Whether integers come out exact, whatever the weights and inputs are: the transformed weights
// must fit 16 bits, and 4 or 64 times each sum must fit 32 bits. kernels/winograd.h says why.
static bool is_exact(const midge_arrangement *layer, size_t block) {
    const int64_t weight = -INT8_MIN + abs(layer->weights_zero_point);
    const int64_t sum =
        weight * MIDGE_WINOGRAD_CENTRE * TAPS * TAPS * layer->params.shape.input_channels;
    return weight * (block == 2 ? 3 * 3 : 12 * 12) <= INT16_MAX &&
           sum * (block == 2 ? 4 : 64) <= INT32_MAX;
}

// Integer weights grow to 3.6 or 8 times their size. Large ones must serve enough blocks to be
// worth the memory, and the time that packing takes.
static bool is_worth_memory(const midge_convolution *shape, size_t block) {
    enum { SMALL_BYTES = 192 * 1024, ENOUGH_BLOCKS = 25 };
    return (double)(midge_plane_count(block) * sizeof(int16_t)) * shape->input_channels *
                   shape->output_channels <=
               (double)SMALL_BYTES ||
           block_count(&shape->window, block) >= (double)ENOUGH_BLOCKS;
}

// The vector operations for one image. The constants are fitted to timings.
static double winograd_cost(const midge_convolution *shape, const midge_product_kernels *products,
                            size_t block) {
    const bool is_float = products->depth == 1;
    // What transforming costs for each plane and vector. The integers' planes for wide vectors are
    // too large for the L1 cache.
    const double patch_cost = 3, block_cost = MIDGE_MAX(is_float ? 0 : 0.8 * products->lanes, 4.25);
    // Weights beyond `cached_words` come from memory, and a vector of them costs `fetch_cost`.
    const double cached_words = is_float ? 1 << 18 : 1 << 15;
    const double fetch_cost = is_float ? 12 : 1.5 * products->lanes;

    const size_t planes = midge_plane_count(block);
    const size_t words = (size_t)shape->input_channels / products->depth;
    const double blocks = block_count(&shape->window, block);
    const double inputs = (double)midge_divide_up(words, products->lanes);
    const double outputs = (double)midge_divide_up((size_t)shape->output_channels, products->lanes);
    const bool is_cached = (double)planes * (double)words * shape->output_channels <= cached_words;
    const double multiplying = (double)words * MIDGE_MAX(outputs, 1.25) *
                               (is_cached ? blocks : MIDGE_MAX(blocks, fetch_cost));
    const double transforming = blocks * (patch_cost * inputs + block_cost * outputs);
    const double rescaling =
        is_float ? 0 : blocks * outputs * (double)(block * block) * products->header_words;
    return (double)planes * (multiplying + transforming) + rescaling;
}

uint8_t midge_choose_winograd_block(const midge_arrangement *layer, double gemm_cost) {
    const midge_tiled_params *params = &layer->params;
    const midge_convolution *shape = &params->shape;
    if (!suits_winograd(&shape->window.y) || !suits_winograd(&shape->window.x))
        return 0;
    double least = 0.8 * gemm_cost;
    if (params->type == MIDGE_TILED_F32)
        return winograd_cost(shape, &layer->kernels->f32->products, 2) < least ? 2 : 0;

    // Arm's instructions for bytes, which take signed inputs, are four or more times as fast as
    // those for 16 bits. Matrix instructions, as in I8MM and AMX, are faster still.
    const midge_q8_kernels *direct = layer->kernels->q8;
    if (params->type == MIDGE_TILED_Q16 || shape->input_channels % 2 || direct->has_signed_inputs ||
        direct->products.step_words > 1 || (layer->kernels->features & MIDGE_CPU_AMX))
        return 0;
    uint8_t best = 0;
    for (uint8_t block = 2; block <= 4; block += 2) {
        const double cost = winograd_cost(shape, &layer->kernels->q8_wide->products, block);
        if (is_exact(layer, block) && is_worth_memory(shape, block) && cost < least) {
            least = 0.9 * cost; // Larger blocks take more memory.
            best = block;
        }
    }
    return best;
}

// Transforming ------------------------------------------------------------------------------------

// These two transform `count` filters of three taps. `taps` holds three arrays of `count` elements,
// and `results` gets an array for each point.

// Evaluates each filter at 0, 1, -1 and infinity, and halves the values at 1 and -1.
static void evaluate_floats(const float *restrict taps, size_t count, float *restrict results) {
    for (size_t i = 0; i < count; i++) {
        const float first = taps[i], middle = taps[count + i], last = taps[2 * count + i];
        const float even = 0.5f * first + 0.5f * last, odd = 0.5f * middle;
        results[i] = first;
        results[count + i] = even + odd;
        results[2 * count + i] = even - odd;
        results[3 * count + i] = last;
    }
}

static void evaluate_integers(size_t block, const int16_t *restrict taps, size_t count,
                              int16_t *restrict results) {
    // The factors of the three taps for each point.
    static const int16_t for_2[][TAPS] = {{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}};
    static const int16_t for_4[][TAPS] = {{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4},
                                          {1, 2, 4}, {1, -2, 4},   {0, 0, 6}};
    for (size_t point = 0; point < midge_patch_size(block); point++, results += count) {
        const int16_t *factors = block == 2 ? for_2[point] : for_4[point];
        for (size_t i = 0; i < count; i++)
            results[i] = (int16_t)(factors[0] * taps[i] + factors[1] * taps[count + i] +
                                   factors[2] * taps[2 * count + i]);
    }
}

static void evaluate(const midge_tiled_params *params, void *taps, size_t first_tap, size_t count,
                     void *results, size_t first_result) {
    if (params->type == MIDGE_TILED_F32)
        evaluate_floats((float *)taps + first_tap, count, (float *)results + first_result);
    else
        evaluate_integers(params->winograd_block, (int16_t *)taps + first_tap, count,
                          (int16_t *)results + first_result);
}

void midge_transform_filter(const midge_arrangement *layer, void *taps, void *planes) {
    const midge_tiled_params *params = &layer->params;
    const size_t inputs = (size_t)params->shape.input_channels, row = TAPS * inputs;
    const size_t patch = midge_patch_size(params->winograd_block), rows = TAPS * row;
    evaluate(params, taps, 0, row, taps, rows);
    for (size_t y = 0; y < patch; y++)
        evaluate(params, taps, rows + y * row, inputs, planes, y * patch * inputs);
}
