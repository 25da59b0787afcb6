#include "c_api/polling.h"

#include "base/error.h"

typedef struct {
    midge_interpreter *net;
    const tflite_poll *poll;
    bool is_stopped;
} polled_run;

static uint64_t no_clock(void *user) {
    (void)user;
    return 0;
}

static void poll_after_step(void *user, int32_t node, const char *kernel, uint64_t ticks) {
    (void)node, (void)kernel, (void)ticks;
    polled_run *run = user;
    run->is_stopped = run->is_stopped || run->poll->should_stop(run->poll->user_data);
    if (run->is_stopped)
        midge_cancel(run->net);
}

midge_status tflite_invoke_polling(midge_interpreter *net, const tflite_poll *poll,
                                   midge_error *error) {
    if (!poll->should_stop)
        return midge_invoke(net, error);
    polled_run run = {net, poll, poll->should_stop(poll->user_data)};
    if (!run.is_stopped) {
        const midge_status status =
            midge_invoke_profiled(net, &(midge_profiler){no_clock, poll_after_step, &run}, error);
        if (!run.is_stopped)
            return status;
    }
    // TensorFlow Lite gives kTfLiteError for this, and keeps kTfLiteCancelled for Cancel.
    return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the cancellation function has stopped the run");
}
