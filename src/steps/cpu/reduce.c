// The substitutes for the steps of steps/reduce/reduce.h.

#include <string.h>

#include "steps/cpu/reduction.h"
#include "steps/cpu/substitutes.h"

static size_t term_count(const midge_reduction *loops) {
    return midge_loop_points(&loops->inputs, 0);
}

// Sums --------------------------------------------------------------------------------------------

static void finish_sum_f32(const midge_vector_reduction *self, const void *totals, size_t first,
                           size_t count) {
    const float divisor = (float)((const midge_sum_params *)self->call->params)->divisor;
    float *output = (float *)midge_call_operand(self->call, 1) + first;
    for (size_t i = 0; i < count; i++)
        output[i] = ((const float *)totals)[i] / divisor;
}

static void finish_sum_q8(const midge_vector_reduction *self, const void *totals, size_t first,
                          size_t count) {
    const midge_sum_params *params = self->call->params;
    self->call->context->kernels->reductions->rescale_sums(
        totals, count, -(int32_t)term_count(self->loops) * params->input.zero_point,
        params->multiplier, params->output, (uint8_t *)midge_call_operand(self->call, 1) + first);
}

static void finish_sum_q16(const midge_vector_reduction *self, const void *totals, size_t first,
                           size_t count) {
    const midge_multiplier multiplier = ((const midge_sum_params *)self->call->params)->multiplier;
    int16_t *output = (int16_t *)midge_call_operand(self->call, 1) + first;
    for (size_t i = 0; i < count; i++)
        output[i] = midge_saturate_int16(midge_rescale(((const int32_t *)totals)[i], multiplier));
}

static midge_status run_sum_f32(const midge_call *call) {
    const midge_sum_params *params = call->params;
    return midge_run_reduction(&(midge_vector_reduction){call, &params->reduction, MIDGE_SUM_F32,
                                                         .finish = finish_sum_f32});
}

static midge_status run_sum_q8(const midge_call *call) {
    const midge_sum_params *params = call->params;
    return midge_run_reduction(&(midge_vector_reduction){
        call, &params->reduction, MIDGE_SUM_U8, params->input.flip, .finish = finish_sum_q8});
}

static midge_status run_sum_q16(const midge_call *call) {
    const midge_sum_params *params = call->params;
    return midge_run_reduction(&(midge_vector_reduction){call, &params->reduction, MIDGE_SUM_I16,
                                                         .finish = finish_sum_q16});
}

static bool has_terms_up_to(const void *params, size_t most) {
    const size_t terms = term_count(&((const midge_sum_params *)params)->reduction);
    return terms > 0 && terms <= most;
}

static bool suits_sum_f32(const void *params) {
    return has_terms_up_to(params, SIZE_MAX);
}

// Quantised sums must fit in int32.
static bool suits_sum_q8(const void *params) {
    return has_terms_up_to(params, INT32_MAX / UINT8_MAX);
}

static bool suits_sum_q16(const void *params) {
    return has_terms_up_to(params, (size_t)1 << 16);
}

const midge_substitute midge_vector_sum_f32 = MIDGE_SUBSTITUTE(sum_f32, run_sum_f32, suits_sum_f32);
const midge_substitute midge_vector_sum_q8 = MIDGE_SUBSTITUTE(sum_q8, run_sum_q8, suits_sum_q8);
const midge_substitute midge_vector_sum_q16 = MIDGE_SUBSTITUTE(sum_q16, run_sum_q16, suits_sum_q16);

// Totals that need no rescaling -------------------------------------------------------------------

// Undoes the flip, and narrows the totals to the size of an input element.
static void store_totals(const midge_vector_reduction *self, const void *totals, size_t count,
                         void *output) {
    const int32_t flip = self->flip, *narrow = totals;
    switch (midge_reducer_input_bytes(self->reducer)) {
    case sizeof(uint8_t):
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)output)[i] = (uint8_t)(narrow[i] ^ flip);
        break;
    case sizeof(int16_t):
        for (size_t i = 0; i < count; i++)
            ((int16_t *)output)[i] = (int16_t)(narrow[i] ^ flip);
        break;
    case sizeof(int32_t):
        for (size_t i = 0; i < count; i++)
            ((int32_t *)output)[i] = narrow[i] ^ flip;
        break;
    default:
        for (size_t i = 0; i < count; i++)
            ((int64_t *)output)[i] = ((const int64_t *)totals)[i] ^ flip;
    }
}

static void *output_at(const midge_vector_reduction *self, size_t operand, size_t first) {
    return (uint8_t *)midge_call_operand(self->call, operand) +
           first * midge_reducer_input_bytes(self->reducer);
}

// Extremes ----------------------------------------------------------------------------------------

static void finish_extreme(const midge_vector_reduction *self, const void *totals, size_t first,
                           size_t count) {
    const midge_extreme_params *params = self->call->params;
    void *output = midge_call_operand(self->call, 1);
    if (params->index_type == MIDGE_INT64) {
        for (size_t i = 0; i < count; i++)
            ((int64_t *)output)[first + i] = ((const int32_t *)totals)[i];
    } else if (params->index_type == MIDGE_INT32) {
        memcpy((int32_t *)output + first, totals, count * sizeof(int32_t));
    } else {
        store_totals(self, totals, count, output_at(self, 1, first));
    }
}

static midge_status run_extreme(const midge_call *call) {
    const midge_extreme_params *params = call->params;
    const midge_order order =
        midge_order_of((midge_type)params->type, params->function == MIDGE_FOLD_MIN);
    return midge_run_reduction(
        &(midge_vector_reduction){call, &params->reduction, order.reducer, order.flip,
                                  params->index_type != MIDGE_TYPE_NONE, finish_extreme});
}

static bool suits_extreme(const void *argument) {
    const midge_extreme_params *params = argument;
    return term_count(&params->reduction) > 0 && midge_has_keys((midge_type)params->type);
}

const midge_substitute midge_vector_extreme_f32 =
    MIDGE_SUBSTITUTE(extreme_f32, run_extreme, suits_extreme);
const midge_substitute midge_vector_extreme_q8 =
    MIDGE_SUBSTITUTE(extreme_q8, run_extreme, suits_extreme);
const midge_substitute midge_vector_extreme_integer =
    MIDGE_SUBSTITUTE(extreme_integer, run_extreme, suits_extreme);

// Folds -------------------------------------------------------------------------------------------

static void finish_fold(const midge_vector_reduction *self, const void *totals, size_t first,
                        size_t count) {
    const midge_fold_params *params = self->call->params;
    void *output = output_at(self, 2, first);
    if (params->divisor > 1) {
        for (size_t i = 0; i < count; i++)
            midge_store_integer((midge_type)params->type, output, i,
                                ((const int64_t *)totals)[i] / params->divisor);
        return;
    }
    store_totals(self, totals, count, output);
    for (size_t i = 0; params->type == MIDGE_BOOL && i < count; i++)
        ((uint8_t *)output)[i] = ((uint8_t *)output)[i] != 0;
}

// The reducer is MIDGE_REDUCERS if there is none.
static midge_order reducer_of_fold(const midge_fold_params *params) {
    const midge_type type = (midge_type)params->type;
    const int32_t function = params->function;
    if (type == MIDGE_BOOL)
        return midge_order_of(MIDGE_UINT8, function == MIDGE_FOLD_MIN ||
                                               function == MIDGE_FOLD_MUL ||
                                               function == MIDGE_FOLD_ALL);
    if (function == MIDGE_FOLD_MIN || function == MIDGE_FOLD_MAX)
        return midge_order_of(type, function == MIDGE_FOLD_MIN);
    const bool adds = function == MIDGE_FOLD_ADD;
    if (type == MIDGE_FLOAT32)
        return (midge_order){adds ? MIDGE_SUM_F32 : MIDGE_PRODUCT_F32};
    if (type == MIDGE_INT64)
        return (midge_order){adds ? MIDGE_SUM_I64 : MIDGE_PRODUCT_I64};
    if (type != MIDGE_INT32)
        return (midge_order){MIDGE_REDUCERS};
    if (params->divisor > 1)
        return (midge_order){MIDGE_SUM_I32_WIDE};
    return (midge_order){adds ? MIDGE_SUM_I32 : MIDGE_PRODUCT_I32};
}

// Only the windowed reductions give a fold an initial value, and `cpu` does not claim those.
static midge_status run_fold(const midge_call *call) {
    const midge_fold_params *params = call->params;
    const midge_order order = reducer_of_fold(params);
    return midge_run_reduction(&(midge_vector_reduction){call, &params->reduction, order.reducer,
                                                         order.flip, .finish = finish_fold});
}

static bool suits_fold(const void *argument) {
    const midge_fold_params *params = argument;
    return term_count(&params->reduction) > 0 && reducer_of_fold(params).reducer != MIDGE_REDUCERS;
}

const midge_substitute midge_vector_fold = {
    &midge_step_fold, {.run = run_fold, .name = "vector_fold", .operand_count = 3}, suits_fold};
