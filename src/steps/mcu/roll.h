// The order in which rolled layers compute their rows. A run follows it, and planning rehearses it
// to find how many rows of each tensor must be kept.

#ifndef MIDGE_STEPS_MCU_ROLL_H
#define MIDGE_STEPS_MCU_ROLL_H

#include "steps/mcu/steps.h"

// Makes a layer of the element-wise step that follows it, whose operands are two inputs and an
// output, and whose parameters are for one row. To the layer, a row is a single pixel.
typedef struct midge_mcu_by_rows {
    midge_mcu_layer layer;
    int32_t other_input_rows;
} midge_mcu_by_rows;

// Operands: MIDGE_MCU_INPUT, MIDGE_MCU_OUTPUT and MIDGE_MCU_OTHER_INPUT.
extern const midge_step_kind midge_step_mcu_by_rows;

enum { MIDGE_MCU_OTHER_INPUT = 2 };

// A layer of a roll, and how far it has got.
typedef struct midge_mcu_stage {
    const midge_step *step;
    int32_t next_row;
    // These have a bit for each earlier stage.
    uint16_t writers; // Those that write memory that this stage reads.
    uint16_t readers; // Those that read the memory that this stage overwrites.
} midge_mcu_stage;

typedef struct midge_mcu_schedule {
    midge_mcu_stage stages[MIDGE_MCU_MOST_ROLLED];
    midge_mcu_stage *end;
} midge_mcu_schedule;

// `first` and `steps` give the block of a midge_step_mcu_roll.
void midge_mcu_start_schedule(midge_mcu_schedule *schedule, const midge_step *first,
                              uint32_t steps);

// The stage that computes a row next, or NULL at the end. The caller advances its `next_row`.
midge_mcu_stage *midge_mcu_next_stage(midge_mcu_schedule *schedule);

static inline const midge_mcu_layer *midge_mcu_stage_layer(const midge_mcu_stage *stage) {
    return midge_step_params(stage->step);
}

static inline bool midge_mcu_is_same_memory(midge_operand a, midge_operand b) {
    return a.region == b.region && a.offset == b.offset;
}

bool midge_mcu_stage_reads(const midge_mcu_stage *stage, midge_operand memory);

static inline bool midge_mcu_stage_writes(const midge_mcu_stage *stage, midge_operand memory) {
    return midge_mcu_is_same_memory(stage->step->operands[MIDGE_MCU_OUTPUT], memory);
}

// The first input row that a stage has yet to read.
static inline int32_t midge_mcu_oldest_row(const midge_mcu_stage *stage) {
    const midge_window_axis *y = &midge_mcu_stage_layer(stage)->window.y;
    return MIDGE_MAX(stage->next_row * y->stride - y->padding, 0);
}

// The start of that row in a whole tensor. It is INT32_MAX once the stage has finished.
int32_t midge_mcu_oldest_byte(const midge_mcu_stage *stage);

// The end of the stage's next output row in a whole tensor.
static inline int32_t midge_mcu_end_of_next_row(const midge_mcu_stage *stage) {
    const midge_mcu_layer *layer = midge_mcu_stage_layer(stage);
    return (stage->next_row + 1) * layer->window.x.output * layer->output_channels;
}

#endif
