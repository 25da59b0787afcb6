// A custom operator: the median of each float's last few values, which it keeps from run to run.

#include <midge/custom.h>
#include <string.h>

typedef struct {
    uint32_t count; // Of the input's elements.
    uint32_t window;
} params;

typedef struct {
    uint32_t filled;
    uint32_t next;
    float history[]; // [window, count].
} state;

static const char *prepare(midge_custom_preparation *node) {
    const midge_operation *operation = node->operation;
    const midge_tensor input = operation->input(operation, 0);
    if (operation->input_count != 1 || operation->output_count != 1 ||
        input.type != MIDGE_FLOAT32 || operation->output(operation, 0).type != MIDGE_FLOAT32)
        return "takes one float32 input and gives one float32 output";
    double window = 3;
    operation->number(operation, "window", 0, &window);
    if (!(window >= 1 && window <= 255) || input.bytes > 1 << 20)
        return "needs a window from 1 to 255, and at most 1 MiB of input";

    const params own = {(uint32_t)(input.bytes / sizeof(float)), (uint32_t)window};
    *(params *)node->params = own;
    node->output_shapes[0] = input.shape;
    node->state_bytes = sizeof(state) + own.window * input.bytes;
    node->scratch_bytes = own.window * sizeof(float);
    return NULL;
}

static const char *run(const midge_custom_call *call) {
    const params *own = call->params;
    state *past = call->state;
    memcpy(past->history + past->next * own->count, call->inputs[0].data, call->inputs[0].bytes);
    past->next = (past->next + 1) % own->window;
    past->filled += past->filled < own->window;

    float *sorted = call->scratch, *output = call->outputs[0].data;
    for (uint32_t i = 0; i < own->count; i++) {
        for (uint32_t time_step = 0; time_step < past->filled; time_step++) {
            const float value = past->history[time_step * own->count + i];
            uint32_t at = time_step;
            for (; at > 0 && sorted[at - 1] > value; at--)
                sorted[at] = sorted[at - 1];
            sorted[at] = value;
        }
        output[i] = sorted[past->filled / 2];
    }
    return NULL;
}

static const midge_custom_operator moving_median = {
    .size = sizeof moving_median,
    .name = "MovingMedian",
    .params_bytes = sizeof(params),
    .prepare = prepare,
    .run = run,
};

const midge_custom_operator *const midge_custom_operators[] = {&moving_median, NULL};
