#include "steps/step.h"

#include "base/error.h"

// This is not inline, because static analysers would then warn that every operand may be NULL.
void *midge_address(const midge_region *regions, midge_operand operand) {
    uint8_t *base = regions[operand.region].base;
    return base ? base + operand.offset : NULL;
}

static midge_status check_cancelled(const midge_context *context) {
    if (midge_is_cancelled(context))
        return midge_fail(context->error, MIDGE_ERROR_CANCELLED, "the run was cancelled");
    return MIDGE_OK;
}

midge_status midge_run_block(const midge_step *first, uint32_t count,
                             const midge_context *context) {
    // Check even if the block is empty, or a loop with an empty body could not be cancelled.
    MIDGE_TRY(check_cancelled(context));
    for (const midge_step *step = first; step && count;) {
        const void *params = midge_step_params(step);
        const midge_status status =
            step->kind->run(&(midge_call){params, step->operands, context, step->next, NULL});
        midge_error *error = context->error;
        if (status != MIDGE_OK && error && (!step->kind->has_block || error->node < 0))
            error->node = (int32_t)step->node | (int32_t)step->inner_opcode << MIDGE_NODE_BITS;
        MIDGE_TRY(status);
        if (context->observer)
            context->observer->step_done(context->observer, step, context);
        MIDGE_TRY(check_cancelled(context));

        uint32_t passed = 1 + (step->kind->has_block ? *(const uint32_t *)params : 0);
        for (count -= passed; passed; passed--)
            step = step->next;
    }
    return MIDGE_OK;
}

midge_status midge_run_steps(const midge_step *first, const midge_context *context) {
    return midge_run_block(first, UINT32_MAX, context);
}
