#include "steps/cpu/many_rows.h"

#include "kernels/many_rows.h"

static midge_gemm_size largest_job(const midge_tiled_params *params,
                                   const midge_product_kernels *products) {
    const midge_runs runs = midge_runs_of(&params->shape, products);
    return (midge_gemm_size){(size_t)params->tile_height * (size_t)params->tile_width,
                             midge_saturate_size((uint64_t)runs.count * runs.words),
                             (size_t)params->shape.group_outputs};
}

static bool may_use_many_rows(const midge_tiled_params *params,
                              const midge_product_kernels *products) {
    return products->many_rows && midge_input_bytes(params) == 1 &&
           params->shape.group_outputs == params->shape.output_channels;
}

size_t midge_many_rows_scratch_bytes(const midge_tiled_params *params,
                                     const midge_product_kernels *products) {
    return may_use_many_rows(params, products)
               ? products->many_rows->scratch_bytes(largest_job(params, products))
               : 0;
}

// Limits ------------------------------------------------------------------------------------------

static size_t span_count(const midge_tiled_params *params, const midge_product_kernels *products) {
    return may_use_many_rows(params, products) && products->many_rows->find_limits
               ? midge_divide_up(largest_job(params, products).words, MIDGE_SPAN_WORDS)
               : 0;
}

size_t midge_limits_bytes(const midge_tiled_params *params, const midge_product_kernels *products) {
    return span_count(params, products) * MIDGE_SPAN_LIMITS * MIDGE_WORD_BYTES;
}

static size_t limits_offset(const midge_tiled_params *params, const midge_product_kernels *products,
                            size_t words) {
    return (size_t)midge_panels_bytes(products, (uint32_t)params->shape.group_outputs,
                                      midge_stored_words(products, words));
}

typedef struct {
    const midge_many_rows_kernels *kernels;
    midge_byte_panels weights;
    int32_t *limits;
} limits_job;

static void find_span_limits(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const limits_job *job = argument;
    job->kernels->find_limits(&job->weights, task, job->limits);
}

void midge_pack_limits(const midge_tiled_params *params, const midge_product_kernels *products,
                       midge_parallel *parallel, uint8_t *panels) {
    const size_t spans = span_count(params, products);
    if (!spans)
        return;
    const midge_gemm_size size = largest_job(params, products);
    void *limits = panels + limits_offset(params, products, size.words);
    const limits_job job = {
        products->many_rows, {panels, size.words, size.columns, params->byte_zero_point}, limits};
    midge_parallel_for(parallel, find_span_limits, &job, (uint32_t)spans);
}

// Running -----------------------------------------------------------------------------------------

bool midge_multiply_many_rows(const midge_tiled_job *job, const midge_gemm *gemm,
                              uint8_t *scratch) {
    if (gemm->rows <= MIDGE_MAX_FEW_ROWS ||
        !midge_many_rows_scratch_bytes(job->params, job->products))
        return false;
    const void *limits = job->weights + limits_offset(job->params, job->products,
                                                      (size_t)gemm->runs * gemm->run_words);
    return job->products->many_rows->gemm(gemm, job->params->byte_zero_point, limits, scratch);
}
