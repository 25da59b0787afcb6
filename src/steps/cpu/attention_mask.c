#include "steps/cpu/attention_mask.h"

#include <math.h>
#include <string.h>

#include "kernels/maps.h"

// A mask value at or below this removes its key. Converters write -infinity, or a large fraction of
// the lowest float. A milder value, such as -10000, could be outweighed by a score, so it is just
// added to the score.
#define REMOVING_MASK (-1e30f)

enum { LONGEST_STEP = 512 };

typedef enum { LEAVES_SCORE, CHANGES_SCORE, REMOVES_KEY } mask_effect;

static mask_effect effect_of(const midge_attention_params *params, const uint8_t *element) {
    if (params->is_mask_boolean && (*element != 0) != params->fills_where)
        return LEAVES_SCORE;
    const float value =
        params->is_mask_boolean ? params->fill : *(const float *)(const void *)element;
    if (value * MIDGE_MIN(params->beta, 1.0f) <= REMOVING_MASK)
        return REMOVES_KEY;
    return value == 0 && !params->is_mask_boolean ? LEAVES_SCORE : CHANGES_SCORE;
}

// How many elements at one end of `keys` have this effect. It tests runs of equal elements with
// memcmp, longest first.
static size_t count_with(mask_effect effect, const midge_attention_params *params,
                         const uint8_t *mask, midge_key_range keys, bool from_end) {
    const size_t size = midge_attention_mask_size(params);
    size_t count = 0;
    for (size_t step = LONGEST_STEP; step; step /= 8) {
        for (; count + step <= keys.end - keys.first; count += step) {
            const uint8_t *run =
                mask + (from_end ? keys.end - count - step : keys.first + count) * size;
            if (effect_of(params, run) != effect ||
                (step > 1 && memcmp(run, run + size, (step - 1) * size) != 0))
                break;
        }
    }
    return count;
}

static size_t mask_stride(const midge_attention_params *params) {
    return (size_t)params->axes[MIDGE_AXIS_OF_KEYS].strides[MIDGE_ATTENTION_MASK];
}

midge_mask_summary midge_summarize_mask(const midge_attention_params *params, const uint8_t *mask) {
    const midge_key_range all = {0, (size_t)params->axes[MIDGE_AXIS_OF_KEYS].extent};
    if (!mask || mask_stride(params) != 1)
        return (midge_mask_summary){mask, all, mask ? 0 : all.end};
    midge_key_range kept = all;
    kept.end -= count_with(REMOVES_KEY, params, mask, kept, true);
    if (!kept.end)
        return (midge_mask_summary){mask, all, 0};
    kept.first += count_with(REMOVES_KEY, params, mask, kept, false);
    return (midge_mask_summary){mask, kept,
                                kept.first + count_with(LEAVES_SCORE, params, mask, kept, false)};
}

static const midge_map_numbers no_clamp = {.range = {-INFINITY, INFINITY}};

static size_t clamp_key(size_t key, midge_key_range keys) {
    return MIDGE_MIN(MIDGE_MAX(key, keys.first), keys.end);
}

void midge_apply_mask(const midge_attention_params *params, const midge_kernels *kernels,
                      const midge_mask_summary *summary, midge_key_range keys, float *scores) {
    const size_t first = clamp_key(summary->plain_end, keys);
    const size_t end = clamp_key(summary->kept.end, keys);
    for (size_t i = 0; i < clamp_key(summary->kept.first, keys) - keys.first; i++)
        scores[i] = -INFINITY;
    for (size_t i = end - keys.first; i < keys.end - keys.first; i++)
        scores[i] = -INFINITY;
    if (first == end)
        return;

    const uint8_t *mask =
        summary->mask + first * mask_stride(params) * midge_attention_mask_size(params);
    scores += first - keys.first;
    if (mask_stride(params) != 1)
        midge_mask_scores(params, mask, (int32_t)(end - first), scores);
    else if (params->is_mask_boolean)
        kernels->arrays->fill_masked(scores, end - first, mask, params->fills_where, params->fill);
    else
        midge_apply_map(kernels->maps, MIDGE_MAP_ADD, scores, mask, scores, end - first, &no_clamp);
}

void midge_apply_cap(const midge_attention_params *params, const midge_kernels *kernels,
                     size_t count, float *scores) {
    if (params->cap == 0)
        return;
    midge_apply_map(kernels->maps, MIDGE_MAP_TANH, scores, NULL, scores, count, &no_clamp);
    kernels->arrays->scale_row(scores, count, params->cap, scores);
}
