#include "steps/search/search.h"

#include <math.h>
#include <string.h>

#include "numeric/real.h"

typedef struct {
    midge_type type;
    const void *elements;
} typed_array;

static int descending_numbers(const void *argument, uint32_t a, uint32_t b) {
    const typed_array *numbers = argument;
    return midge_compare_numbers(numbers->type,
                                 midge_load_number(numbers->type, numbers->elements, b),
                                 midge_load_number(numbers->type, numbers->elements, a));
}

int midge_descending_f32(const void *argument, uint32_t a, uint32_t b) {
    const float *values = argument;
    return isunordered(values[a], values[b]) ? !isnan(values[b]) - !isnan(values[a])
                                             : MIDGE_COMPARE(values[b], values[a]);
}

void midge_rank_greatest(uint32_t *ranking, uint32_t wanted, midge_type type, const void *elements,
                         uint32_t count) {
    if (type == MIDGE_FLOAT32)
        midge_rank_first(ranking, wanted, count, midge_descending_f32, elements);
    else
        midge_rank_first(ranking, wanted, count, descending_numbers,
                         &(typed_array){type, elements});
}

static midge_status run_top(const midge_call *call) {
    const midge_top_params params = *(const midge_top_params *)call->params;
    const midge_type type = (midge_type)params.type;
    const size_t size = midge_type_size(type);
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *values = midge_call_operand(call, 1);
    void *indices = midge_call_operand(call, 2);
    uint32_t *ranking = midge_call_operand(call, 3);

    size_t output = 0;
    for (uint32_t row = 0; row < params.rows; row++, input += params.row_length * size) {
        midge_rank_greatest(ranking, params.wanted, type, input, params.row_length);
        for (uint32_t i = 0; i < params.wanted; i++, output++) {
            memcpy(values + output * size, input + ranking[i] * size, size);
            midge_store_integer((midge_type)params.index_type, indices, output, ranking[i]);
        }
    }
    return MIDGE_OK;
}

static midge_status run_find_buckets(const midge_call *call) {
    const midge_bucket_params params = *(const midge_bucket_params *)call->params;
    const midge_type type = (midge_type)params.type;
    const void *input = midge_call_operand(call, 0);
    const float *boundaries = midge_call_operand(call, 1);
    int32_t *output = midge_call_operand(call, 2);

    for (uint32_t i = 0; i < params.count; i++) {
        // As in TensorFlow Lite, an integer is rounded to the boundaries' type.
        const double value = midge_type_in(type, MIDGE_SET_REAL)
                                 ? midge_load_real(type, input, i)
                                 : (double)(float)midge_load_integer(type, input, i);
        // The search takes the same steps for any value, so a processor can predict its branches.
        uint32_t low = 0;
        for (uint32_t left = params.boundary_count + 1; left > 1; left -= left / 2)
            low += (uint32_t) !(value < (double)boundaries[low + left / 2 - 1]) * (left / 2);
        output[i] = (int32_t)low;
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_top = {.run = run_top, .name = "top", .operand_count = 4};
const midge_step_kind midge_step_find_buckets = {
    .run = run_find_buckets, .name = "find_buckets", .operand_count = 3};
