#include "steps/elementwise/broadcast.h"

#include <string.h>

#include "base/error.h"

typedef union {
    uint8_t bytes[256];
    float reals[256 / sizeof(float)];
} repeated_element;

static const void *repeat(const void *element, size_t size, size_t count, repeated_element *to) {
    memcpy(to->bytes, element, size);
    for (size_t done = size; done < count * size; done *= 2)
        memcpy(to->bytes + done, to->bytes, done);
    return to;
}

midge_status midge_run_spans(const midge_call *call, const midge_loop *loop, midge_span_sizes sizes,
                             midge_span_function *function) {
    const uint8_t *a = midge_call_operand(call, 0);
    const uint8_t *b = midge_call_operand(call, 1);
    uint8_t *output = midge_call_operand(call, 2);

    // Along a row, at most one input is broadcast. Its element is repeated to fill a span.
    repeated_element repeated;
    const midge_axis row = loop->axes[0];
    const size_t extent = (size_t)row.extent;
    const bool a_stands = row.strides[0] < row.strides[1];
    const bool b_stands = row.strides[1] < row.strides[0];
    const size_t room = sizeof repeated / MIDGE_MAX(sizes.a, sizes.b);
    const size_t longest = a_stands || b_stands ? MIDGE_MIN(extent, room) : extent;

    midge_span span = {.params = call->params, .error = call->context->error};
    for (midge_cursor at = midge_cursor_start(loop); !at.done; midge_cursor_next(&at)) {
        const uint8_t *a_row = a + (size_t)at.offsets[0] * sizes.a;
        const uint8_t *b_row = b + (size_t)at.offsets[1] * sizes.b;
        if (a_stands)
            a_row = repeat(a_row, sizes.a, longest, &repeated);
        if (b_stands)
            b_row = repeat(b_row, sizes.b, longest, &repeated);
        for (size_t done = 0; done < extent; done += longest) {
            span.a = a_row + (a_stands ? 0 : done * sizes.a);
            span.b = b_row + (b_stands ? 0 : done * sizes.b);
            span.output = output;
            span.count = MIDGE_MIN(longest, extent - done);
            MIDGE_TRY(function(&span));
            output += span.count * sizes.output;
        }
    }
    return MIDGE_OK;
}
