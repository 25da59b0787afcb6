#include "steps/cpu/matmul.h"

#include <string.h>

#include "steps/cpu/parts.h"

enum { TILE_ROWS = 48 };

static void pack(const midge_kernels *kernels, const midge_matmul_params *params, const uint8_t *matrix, uint8_t *panel) {
    const midge_product_kernels *products = &kernels->f32->products;
    const size_t full = (size_t)products->lanes * products->panel_vectors;
    const size_t depth = params->depth, size = sizeof(float);
    for (size_t first = 0; first < params->columns; first += full) {
        const size_t columns = MIDGE_MIN(params->columns - first, full);
        const size_t stride = midge_round_up(columns, products->lanes) * size;
        memset(panel, 0, stride > columns * size ? (1 + depth) * stride : stride);
        if (params->is_right_transposed)
            kernels->arrays->transpose_words(&(midge_move){matrix + first * depth * size, (ptrdiff_t)(depth * size),
                panel + stride, (ptrdiff_t)stride, columns, depth * size});
        else
            kernels->arrays->copy_rows(&(midge_move){matrix + first * size, (ptrdiff_t)(params->columns * size),
                panel + stride, (ptrdiff_t)stride, depth, columns * size});
        panel += (1 + depth) * stride;
    }
}

static void multiply(const void *job, uint32_t task, uint32_t worker) {
    const midge_call *call = job;
    const midge_matmul_params *params = call->params;
    const midge_kernels *kernels = call->context->kernels;
    const size_t product = task / params->row_parts;
    const midge_cursor batch = midge_cursor_at(&params->batches, product);
    const size_t row_bytes = params->depth * sizeof(float);
    const uint8_t *left = midge_call_operand(call, MIDGE_MATMUL_LEFT);
    const uint8_t *right = midge_call_operand(call, MIDGE_MATMUL_RIGHT);
    uint8_t *output = midge_call_operand(call, MIDGE_MATMUL_OUTPUT);
    uint8_t *panels = (uint8_t *)midge_call_operand(call, MIDGE_MATMUL_SCRATCH) + (size_t)worker * params->worker_bytes;
    pack(kernels, params, right + (size_t)batch.offsets[1] * params->columns * row_bytes, panels);

    const midge_part rows = midge_part_of(params->rows, kernels->f32->products.tile_rows, params->row_parts, task % params->row_parts);
    uint32_t offsets[TILE_ROWS];
    for (size_t i = 0; i < TILE_ROWS; i++)
        offsets[i] = (uint32_t)(i * row_bytes);
    for (size_t row = rows.first; row < rows.first + rows.count; row += TILE_ROWS) {
        const size_t first = (product * params->rows + row) * params->columns;
        const midge_gemm gemm = {
            .input = left + ((size_t)batch.offsets[0] * params->rows + row) * row_bytes,
            .row_offsets = offsets,
            .run_offsets = offsets,
            .rows = (uint32_t)MIDGE_MIN(rows.first + rows.count - row, TILE_ROWS),
            .runs = 1,
            .run_words = params->depth,
            .columns = params->columns,
            .weights = panels,
            .output = output + first * sizeof(float),
            .output_stride = params->columns * sizeof(float),
            .epilogue.range = params->range,
        };
        kernels->f32->products.gemm(&gemm);
        midge_run_maps(call, worker, first, (size_t)gemm.rows * gemm.columns);
    }
}

static midge_status run(const midge_call *call) {
    const midge_matmul_params *params = call->params;
    midge_parallel_for(params->is_parallel ? call->context->parallel : NULL, multiply, call, params->products * params->row_parts);
    return MIDGE_OK;
}

static const char *name(const midge_kernels *kernels) {
    return kernels->f32->products.gemm_name;
}

const midge_step_kind midge_step_matmul_f32 = {.run = run, .name = "matmul_f32", .operand_count = MIDGE_MATMUL_OPERANDS, .has_block = true, .kernel_name = name};
