// The broadcasting loop of binary steps. It cuts the work into spans in which nothing is broadcast,
// so each function needs only one plain loop, which the compiler can vectorise.

#ifndef MIDGE_STEPS_ELEMENTWISE_BROADCAST_H
#define MIDGE_STEPS_ELEMENTWISE_BROADCAST_H

#include "steps/loop.h"
#include "steps/step.h"

// `count` adjacent elements of each operand. The output may be either input.
typedef struct midge_span {
    const void *a;
    const void *b;
    void *output;
    size_t count;
    const void *params;
    midge_error *error;
} midge_span;

typedef midge_status midge_span_function(const midge_span *span);

// The bytes per element of each operand.
typedef struct midge_span_sizes {
    size_t a;
    size_t b;
    size_t output;
} midge_span_sizes;

// For a step whose operands are a, b and the output. The loop has the strides of a and b in
// elements, and the output is written in order.
midge_status midge_run_spans(const midge_call *call, const midge_loop *loop, midge_span_sizes sizes,
                             midge_span_function *function);

#endif
