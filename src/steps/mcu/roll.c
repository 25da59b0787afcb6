#include "base/error.h"
#include "steps/mcu/steps.h"

typedef struct {
    const midge_step *step;
    int32_t next_row;
} stage;

static const midge_window_axis *row_axis_of(const stage *layer) {
    return &((const midge_mcu_layer *)midge_step_params(layer->step))->window.y;
}

// How many input rows must be ready before the layer can compute its next output row.
static int32_t rows_needed(const stage *layer) {
    const midge_window_axis *y = row_axis_of(layer);
    const int64_t end = (int64_t)layer->next_row * y->stride - y->padding + midge_window_span(y);
    return (int32_t)MIDGE_MIN(end, y->input);
}

// A layer computes a row only when the next layer needs it. So no row of a ring buffer is
// overwritten while it is still needed.
static midge_status run_roll(const midge_call *call) {
    const uint32_t count = ((const midge_mcu_roll *)call->params)->block_steps;
    stage stages[MIDGE_MCU_MOST_ROLLED] = {{call->following, 0}};
    stage *last = stages;
    for (uint32_t i = 1; i < count; i++, last++)
        last[1].step = last->step->next;

    for (stage *at = last; last->next_row < row_axis_of(last)->output;) {
        if (at > stages && at[-1].next_row < rows_needed(at)) {
            at--;
            continue;
        }
        const midge_step *step = at->step;
        MIDGE_TRY(step->kind->run(&(midge_call){midge_step_params(step), step->operands,
                                                call->context, NULL, &at->next_row}));
        at->next_row++;
        at += at < last;
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_mcu_roll = {
    .run = run_roll, .name = "mcu_roll", .has_block = true};
