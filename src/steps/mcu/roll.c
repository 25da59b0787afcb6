#include "steps/mcu/roll.h"

#include "base/error.h"

_Static_assert(MIDGE_MCU_MOST_ROLLED <= 16, "a stage needs a bit for each other stage");

bool midge_mcu_stage_reads(const midge_mcu_stage *stage, midge_operand memory) {
    const midge_step *step = stage->step;
    return midge_mcu_is_same_memory(step->operands[MIDGE_MCU_INPUT], memory) ||
           (step->kind == &midge_step_mcu_by_rows &&
            midge_mcu_is_same_memory(step->operands[MIDGE_MCU_OTHER_INPUT], memory));
}

void midge_mcu_start_schedule(midge_mcu_schedule *schedule, const midge_step *first,
                              uint32_t steps) {
    midge_mcu_stage *stages = schedule->end = schedule->stages;
    bool is_inner = false;
    for (const midge_step *step = first; steps > 0; steps--, step = step->next) {
        if (!is_inner) {
            midge_mcu_stage *own = schedule->end++;
            *own = (midge_mcu_stage){step};
            for (uint32_t i = 0; stages + i < own; i++) {
                if (midge_mcu_stage_reads(own, stages[i].step->operands[MIDGE_MCU_OUTPUT]))
                    own->writers |= (uint16_t)(1u << i);
                if (midge_mcu_stage_reads(&stages[i], step->operands[MIDGE_MCU_OUTPUT]))
                    own->readers |= (uint16_t)(1u << i);
            }
        }
        is_inner = step->kind == &midge_step_mcu_by_rows;
    }
}

int32_t midge_mcu_oldest_byte(const midge_mcu_stage *stage) {
    const midge_mcu_layer *layer = midge_mcu_stage_layer(stage);
    return stage->next_row == layer->window.y.output
               ? INT32_MAX
               : midge_mcu_oldest_row(stage) * layer->window.x.input * layer->input_channels;
}

// Whether the rows that a stage reads next are written, and the row that it overwrites is read.
static bool is_stage_ready(const midge_mcu_stage *stages, const midge_mcu_stage *own) {
    const midge_window_axis *y = &midge_mcu_stage_layer(own)->window.y;
    if (own->next_row == y->output)
        return false;
    const int64_t end = (int64_t)own->next_row * y->stride - y->padding + midge_window_span(y);
    const int32_t rows = (int32_t)MIDGE_MIN(end, y->input);
    for (uint32_t i = (uint32_t)(own - stages), left = own->writers | own->readers; left;) {
        const uint32_t bit = 1u << --i;
        if ((own->writers & bit && stages[i].next_row < rows) ||
            (own->readers & bit &&
             midge_mcu_oldest_byte(&stages[i]) < midge_mcu_end_of_next_row(own)))
            return false;
        left &= ~bit;
    }
    return true;
}

// The latest stage that is ready goes first, so that rows are kept no longer than they must be. A
// stage waits only for earlier ones, so one is ready until all have finished.
midge_mcu_stage *midge_mcu_next_stage(midge_mcu_schedule *schedule) {
    for (midge_mcu_stage *stage = schedule->end; stage > schedule->stages;) {
        if (is_stage_ready(schedule->stages, --stage))
            return stage;
    }
    return NULL;
}

static midge_status run_roll(const midge_call *call) {
    midge_mcu_schedule schedule;
    midge_mcu_start_schedule(&schedule, call->following,
                             ((const midge_mcu_roll *)call->params)->block_steps);
    for (midge_mcu_stage *at; (at = midge_mcu_next_stage(&schedule)) != NULL; at->next_row++) {
        const midge_step *step = at->step;
        MIDGE_TRY(step->kind->run(&(midge_call){midge_step_params(step), step->operands,
                                                call->context, step->next, &at->next_row}));
    }
    return MIDGE_OK;
}

static midge_status run_by_rows(const midge_call *call) {
    const midge_mcu_by_rows *params = call->params;
    const midge_step *step = call->following;
    const int32_t rows[] = {params->layer.input_rows, params->other_input_rows,
                            params->layer.output_rows};
    midge_operand operands[MIDGE_COUNT(rows)];
    for (size_t i = 0; i < MIDGE_COUNT(rows); i++)
        operands[i] =
            midge_operand_plus(step->operands[i], (size_t)(*call->row % rows[i]) *
                                                      (size_t)params->layer.output_channels);
    return step->kind->run(&(midge_call){midge_step_params(step), operands, call->context});
}

const midge_step_kind midge_step_mcu_roll = {
    .run = run_roll, .name = "mcu_roll", .has_block = true};
const midge_step_kind midge_step_mcu_by_rows = {
    .run = run_by_rows, .name = "mcu_by_rows", .operand_count = 3};
