#include "backends/cpu/gemv.h"

#include "backends/cpu/packing.h"
#include "steps/cpu/parts.h"

static bool is_one_window(const midge_window_axis *axis) {
    return axis->output == 1 && axis->padding == 0 && axis->taps <= axis->input;
}

static bool suits_gemv(const midge_arrangement *layer) {
    const midge_tiled_params *params = &layer->params;
    const midge_convolution *shape = &params->shape;
    return layer->method == MIDGE_BY_GEMM && shape->window.batches == 1 &&
           is_one_window(&shape->window.y) && is_one_window(&shape->window.x) &&
           shape->group_outputs == shape->output_channels &&
           midge_runs_of(shape, midge_layer_products(layer)).count == 1 &&
           params->type != MIDGE_TILED_Q16 && !params->holding_bytes && !params->row_sum_factor &&
           !params->zero_taps.channels;
}

// The time goes into reading the weights, so their size decides whether threads help. Each thread
// gets several parts of a large layer, so that a slow one can be helped.
const midge_step_kind *midge_choose_gemv(midge_arrangement *layer, uint32_t threads) {
    enum { PART_BYTES = 1 << 20 };
    if (!suits_gemv(layer))
        return NULL;
    midge_tiled_params *params = &layer->params;
    const midge_product_kernels *products = midge_layer_products(layer);
    const size_t bytes = (size_t)midge_packed_bytes(layer);
    const size_t panels =
        midge_divide_up((size_t)params->shape.output_channels, midge_panel_columns(products));
    params->run_words = midge_runs_of(&params->shape, products).words;
    params->column_parts =
        (uint32_t)MIDGE_MIN(midge_round_up(midge_divide_up(bytes, PART_BYTES), threads), panels);
    params->is_parallel =
        threads > 1 && panels > 1 && midge_work_for_bytes(bytes) >= MIDGE_MIN_PARALLEL_WORK;
    return params->type == MIDGE_TILED_F32 ? &midge_step_gemv_f32 : &midge_step_gemv_q8;
}
