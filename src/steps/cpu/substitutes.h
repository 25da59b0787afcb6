// A *substitute* is a faster step, with vector kernels and threads, that takes the same parameters
// and operands as a reference step. So it can replace that step in a plan.

#ifndef MIDGE_STEPS_CPU_SUBSTITUTES_H
#define MIDGE_STEPS_CPU_SUBSTITUTES_H

#include "kernels/kernels.h"
#include "steps/step.h"

typedef struct midge_substitute {
    const midge_step_kind *reference;
    midge_step_kind kind;
    bool (*suits)(const void *params); // Whether it handles these parameters. NULL means always.
} midge_substitute;

extern const midge_substitute midge_vector_add_f32, midge_vector_add_i32;
extern const midge_substitute midge_vector_cast, midge_vector_copy;
extern const midge_substitute midge_vector_pool_f32, midge_vector_pool_q8, midge_vector_pool_q16,
    midge_vector_l2_pool;
extern const midge_substitute midge_vector_cumsum_f32, midge_vector_cumsum_integer,
    midge_vector_fold_segments;
extern const midge_substitute midge_vector_log_softmax_f32, midge_vector_l2_norm_f32,
    midge_vector_local_norm;
extern const midge_substitute midge_vector_sum_f32, midge_vector_sum_q8, midge_vector_sum_q16;
extern const midge_substitute midge_vector_extreme_f32, midge_vector_extreme_q8,
    midge_vector_extreme_integer, midge_vector_fold;
extern const midge_substitute midge_vector_softmax_f32;
extern const midge_substitute midge_vector_norm, midge_vector_rotary;
extern const midge_substitute midge_vector_lstm_f32, midge_vector_lstm_hybrid;
extern const midge_substitute midge_vector_rnn_f32, midge_vector_rnn_hybrid;
extern const midge_substitute midge_vector_svdf_f32, midge_vector_svdf_hybrid;
extern const midge_substitute midge_vector_resize_nearest, midge_vector_resize_bilinear_f32,
    midge_vector_resize_bilinear_u8, midge_vector_resize_bilinear_i8,
    midge_vector_resize_bilinear_i16;
extern const midge_substitute midge_vector_gather, midge_vector_scatter, midge_vector_scatter_add;

// The initializer of the substitute for midge_step_<step>, which has an input and an output.
#define MIDGE_SUBSTITUTE(step, run_function, suits)                                                \
    {                                                                                              \
        &midge_step_##step, {.run = (run_function), .name = "vector_" #step, .operand_count = 2},  \
            suits                                                                                  \
    }

#endif
