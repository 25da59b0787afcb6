#include "steps/recurrent/sequence.h"

static void *row_of(const midge_call *call, size_t position, size_t row, int32_t width,
                    size_t element_size) {
    uint8_t *rows = midge_call_operand(call, position);
    return rows ? rows + row * (size_t)width * element_size : NULL;
}

midge_status midge_run_sequence(const midge_call *call, size_t element_size,
                                void (*advance)(const midge_time_step *time_step)) {
    const midge_sequence *sequence = call->params;
    const size_t batches = (size_t)sequence->batches;
    const size_t times = (size_t)sequence->times;
    for (size_t batch = 0; batch < batches; batch++) {
        for (size_t elapsed = 0; elapsed < times && midge_should_continue(call); elapsed++) {
            const size_t time = sequence->is_backward ? times - 1 - elapsed : elapsed;
            const size_t row =
                sequence->is_time_major ? time * batches + batch : batch * times + time;
            advance(&(midge_time_step){
                .call = call,
                .sequence = sequence,
                .batch = batch,
                .input = row_of(call, MIDGE_SEQUENCE_INPUT, row, sequence->inputs, element_size),
                .auxiliary = row_of(call, MIDGE_SEQUENCE_AUXILIARY, row, sequence->auxiliary_inputs,
                                    element_size),
                .output =
                    row_of(call, MIDGE_SEQUENCE_OUTPUT, row, sequence->output_stride, element_size),
            });
        }
    }
    return MIDGE_OK;
}
