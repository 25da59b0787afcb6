#include "steps/step.h"

#include "base/error.h"

midge_status midge_run_steps(const midge_step *first, const midge_context *context,
                             midge_observer *observer) {
    for (const midge_step *step = first; step; step = step->next) {
        const void *params = (const uint8_t *)step + midge_step_params_offset(step->kind);
        const midge_status status = step->kind->run(&(midge_call){params, step->operands, context});
        if (status != MIDGE_OK) {
            midge_error_prepend(context->error, "node %u: ", (unsigned)step->node);
            if (context->error)
                context->error->node = (int32_t)step->node;
            return status;
        }
        if (observer)
            observer->step_done(observer, step, context);
    }
    return MIDGE_OK;
}
