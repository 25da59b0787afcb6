#include "steps/signal/hadamard.h"

#include <math.h>
#include <string.h>

static midge_status run_hadamard(const midge_call *call) {
    const midge_hadamard_params params = *(const midge_hadamard_params *)call->params;
    const size_t size = (size_t)params.size;
    const float scale = (float)(1 / sqrt(params.size));
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);

    for (int32_t block = 0; block < params.blocks; block++, input += size, output += size) {
        memmove(output, input, size * sizeof *output);
        for (size_t half = 1; half < size; half *= 2) {
            for (float *low = output; low < output + size; low += 2 * half) {
                for (size_t i = 0; i < half; i++) {
                    const float gap = low[i] - low[half + i];
                    low[i] += low[half + i];
                    low[half + i] = gap;
                }
            }
        }
        for (size_t i = 0; i < size; i++)
            output[i] *= scale;
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_hadamard = {
    .run = run_hadamard, .name = "hadamard", .operand_count = 2};
