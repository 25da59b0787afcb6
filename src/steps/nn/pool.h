// Reference steps for pooling. Padding is ignored, both in the maximum and in the average's count.

#ifndef MIDGE_STEPS_NN_POOL_H
#define MIDGE_STEPS_NN_POOL_H

#include "numeric/element.h"
#include "steps/nn/window.h"
#include "steps/step.h"

typedef enum midge_pooling { MIDGE_POOL_AVERAGE, MIDGE_POOL_MAX } midge_pooling;

typedef struct midge_pool_params {
    midge_window window;
    int32_t channels;
    int32_t pooling;
    union {
        midge_range f32;
        midge_q8 q8; // Also the input's format. Its zero point makes loads give the stored values.
    } output;
} midge_pool_params;

// Operands: input, output.
extern const midge_step_kind midge_step_pool_f32;
extern const midge_step_kind midge_step_pool_q8;
extern const midge_step_kind midge_step_l2_pool; // The root mean square. It ignores `pooling`.

typedef struct midge_pool_q16_params {
    midge_pool_params pool;
    midge_q16 output; // Used instead of pool.output. Its zero point is 0.
} midge_pool_q16_params;

extern const midge_step_kind midge_step_pool_q16;

#endif
