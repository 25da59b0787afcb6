// Random numbers from the counter-based generators Philox 4x32-10 and ThreeFry 2x32-20.

#ifndef MIDGE_STEPS_RANDOM_RANDOM_H
#define MIDGE_STEPS_RANDOM_RANDOM_H

#include "steps/step.h"

// Selects one Philox stream. The stream's state is the low half of its counter, a uint64.
typedef struct midge_seed {
    uint32_t key[2];
    uint32_t counter_high[2];
} midge_seed;

typedef struct midge_random_params {
    midge_seed seed;
    int32_t count;
} midge_random_params;

// Operands: float32 output, state.
extern const midge_step_kind midge_step_random_uniform;
extern const midge_step_kind midge_step_random_normal;

typedef struct midge_multinomial_params {
    midge_seed seed;
    int32_t rows;
    int32_t classes;
    int32_t samples;
    int32_t output_type;
} midge_multinomial_params;

// Operands: float32 logits, output, state, and scratch of a double for each class.
extern const midge_step_kind midge_step_multinomial;

typedef struct midge_random_bits_params {
    int32_t words;       // The number of 32-bit words in the output.
    int32_t state_count; // 2 for a key and a counter, or 3 with the counter's high half too.
    int32_t is_threefry;
} midge_random_bits_params;

// Operands: uint64 state, next state, output.
extern const midge_step_kind midge_step_random_bits;

#endif
