// What the tiled steps share: finding a task's tile, staging its input, and placing its outputs.
// *Staging* copies the input to scratch memory, padded and converted to the kernels' words.

#ifndef MIDGE_STEPS_CPU_TILE_H
#define MIDGE_STEPS_CPU_TILE_H

#include "steps/cpu/parts.h"
#include "steps/cpu/tiled.h"

// Kernels may read this many bytes past the staged input. Those bytes do not affect the results.
enum { MIDGE_STAGING_SLACK = MIDGE_MAX_LANES * MIDGE_WORD_BYTES };

// When the step of bands.h runs a tiled step, the call's `row` points to one of these.
typedef struct midge_band {
    int32_t first_row;
    uint32_t worker;     // The thread that runs all the tiles.
    size_t first_input;  // Where the input's rows start in their operand, in elements.
    size_t first_output; // The same for the output.
    // If not 0, the input's rows wrap around in a ring of this many, and the band's first is number
    // `ring_start`. Only a float depthwise layer allows that.
    uint32_t ring_rows;
    uint32_t ring_start;
} midge_band;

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
    midge_band band; // Zeros if the step runs on its own.
} midge_tiled_job;

// Runs `task` once for each tile and each of its `column_parts`.
midge_status midge_run_tiled(const midge_call *call, midge_task *task);

#define MIDGE_TILED_KIND(symbol, name_function)                                                    \
    {                                                                                              \
        .run = run, .name = (symbol), .operand_count = MIDGE_TILED_OPERANDS, .has_block = true,    \
        .kernel_name = (name_function)                                                             \
    }

// The outputs and inputs that a tile covers along one axis.
typedef struct midge_extent {
    int32_t first; // The index of the first output.
    int32_t outputs;
    // The index of the first input. It is negative if it falls in the leading padding.
    int32_t origin;
    int32_t inputs;
} midge_extent;

static inline int32_t midge_inputs_under(const midge_window_axis *axis, int32_t outputs) {
    return (outputs - 1) * axis->stride + (axis->taps - 1) * axis->dilation + 1;
}

// Which part of each int16 input is staged. An input is 256 times its high byte plus its low byte.
typedef enum midge_input_part {
    MIDGE_WHOLE_INPUT,
    MIDGE_HIGH_BYTES,
    MIDGE_LOW_BYTES
} midge_input_part;

typedef struct midge_tile {
    int32_t batch;
    midge_extent y;
    midge_extent x;
    midge_part columns; // This task's output channels within each group, in whole panels.
    uint32_t worker;
    uint32_t pixel;     // The first output pixel, numbered across all batches.
    uint8_t zero_point; // Of the input.
    midge_input_part input_part;
    const uint8_t *image; // The start of this batch's input image.
    uint8_t *results;     // Where the kernels write the tile's first pixel.
    uint8_t *scratch;
} midge_tile;

midge_tile midge_tile_at(const midge_tiled_job *job, uint32_t task, uint32_t worker);

// Moves the results to the output if they were held in scratch, and then runs the fused maps.
void midge_finish_tile(const midge_tiled_job *job, const midge_tile *tile);

// The parts of one input row under a tile, in elements: left padding, real input, right padding.
typedef struct midge_row_parts {
    size_t before;
    size_t inside;
    size_t after;
    size_t skipped; // How many elements of the input row come before the tile.
} midge_row_parts;

midge_row_parts midge_row_parts_of(const midge_convolution *shape, const midge_extent *x);

// NULL if row `y` is padding.
const uint8_t *midge_input_row(const midge_tiled_job *job, const midge_tile *tile, int32_t y);

// Stages `count` elements of padding, which hold the zero point, and returns their end.
uint8_t *midge_stage_padding(const midge_tiled_job *job, const midge_tile *tile, size_t count,
                             uint8_t *to);

// Stages all the input under a tile, and returns its end. With `splits_pixels`, a staged row holds
// its pixels 0, 2, 4 and so on, followed by pixels 1, 3, 5 and so on.
uint8_t *midge_copy_tile(const midge_tiled_job *job, const midge_tile *tile, bool splits_pixels,
                         uint8_t *to);

// The input under a tile, ready to multiply.
typedef struct midge_staged {
    const uint8_t *start;
    uint32_t row_bytes;
    uint32_t pixel_bytes;
} midge_staged;

// Whether the kernels can read the input as it is, so that only tiles with padding need a copy.
bool midge_is_usable_in_place(const midge_tiled_params *params,
                              const midge_product_kernels *products);

// Returns the input under a tile. It is copied to `room` only if it needs padding or converting.
midge_staged midge_stage_tile(const midge_tiled_job *job, const midge_tile *tile, uint8_t *room);

#endif
