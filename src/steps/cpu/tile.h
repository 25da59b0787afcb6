// What the tiled steps share: finding a task's tile, staging the input under it, and placing its
// outputs.

#ifndef MIDGE_STEPS_CPU_TILE_H
#define MIDGE_STEPS_CPU_TILE_H

#include "steps/cpu/parts.h"
#include "steps/cpu/tiled.h"

// Kernels may read this far past what has been staged, though they make no use of it.
enum { MIDGE_STAGING_SLACK = MIDGE_MAX_LANES * MIDGE_WORD_BYTES };

typedef struct midge_tiled_job {
    const midge_call *call;
    const midge_tiled_params *params;
    const midge_kernels *kernels;
    const midge_product_kernels *products;
    const uint8_t *input;
    const uint8_t *weights;
    uint8_t *output;
    uint8_t *scratch;
    const void *extra;
    midge_task *task;
} midge_tiled_job;

// Runs `task` for each part of the columns of each tile.
midge_status midge_run_tiled(const midge_call *call, midge_task *task);

#define MIDGE_TILED_KIND(symbol, name_function)                                                    \
    {                                                                                              \
        .run = run, .name = (symbol), .operand_count = MIDGE_TILED_OPERANDS, .has_block = true,    \
        .kernel_name = (name_function)                                                             \
    }

// A tile along one axis.
typedef struct midge_extent {
    int32_t first; // Of its outputs.
    int32_t outputs;
    int32_t origin; // Of the inputs under it, counting the padding.
    int32_t inputs;
} midge_extent;

static inline int32_t midge_inputs_under(const midge_window_axis *axis, int32_t outputs) {
    return (outputs - 1) * axis->stride + (axis->taps - 1) * axis->dilation + 1;
}

// What is staged of each int16 input, which is 256 times its high byte plus its low one.
typedef enum midge_input_part {
    MIDGE_WHOLE_INPUT,
    MIDGE_HIGH_BYTES,
    MIDGE_LOW_BYTES
} midge_input_part;

typedef struct midge_tile {
    int32_t batch;
    midge_extent y;
    midge_extent x;
    midge_part columns; // Of each group: a whole number of panels.
    uint32_t worker;
    uint32_t pixel;     // Its first, numbered through all batches.
    uint8_t zero_point; // Of the input.
    midge_input_part input_part;
    const uint8_t *image; // The input's batch.
    uint8_t *results;     // Where the kernels write its first pixel.
    uint8_t *scratch;
} midge_tile;

midge_tile midge_tile_at(const midge_tiled_job *job, uint32_t task, uint32_t worker);

// Places the results if they are held, and runs the step's maps on them.
void midge_finish_tile(const midge_tiled_job *job, const midge_tile *tile);

// A row under a tile, in elements: padding, then some of the input's row, then padding again.
typedef struct midge_row_parts {
    size_t before;
    size_t inside;
    size_t after;
    size_t skipped; // Of the input's row.
} midge_row_parts;

midge_row_parts midge_row_parts_of(const midge_convolution *shape, const midge_extent *x);

// NULL if row `y` is padding.
const uint8_t *midge_input_row(const midge_tiled_job *job, const midge_tile *tile, int32_t y);

// Writes elements of the kernels' words that stand for zero, and returns their end.
uint8_t *midge_stage_padding(const midge_tiled_job *job, const midge_tile *tile, size_t count,
                             uint8_t *to);

// Stages one row under a tile, and returns its end.
uint8_t *midge_stage_row(const midge_tiled_job *job, const midge_tile *tile,
                         const midge_row_parts *parts, int32_t y, uint8_t *to);

// The input under a tile, ready to multiply.
typedef struct midge_staged {
    const uint8_t *start;
    uint32_t row_bytes;
    uint32_t pixel_bytes;
} midge_staged;

// Whether the input is in the kernels' form already, so that only padding calls for a copy.
bool midge_is_usable_in_place(const midge_tiled_params *params,
                              const midge_product_kernels *products);

// Uses `room` only if it has to.
midge_staged midge_stage_tile(const midge_tiled_job *job, const midge_tile *tile, uint8_t *room);

#endif
