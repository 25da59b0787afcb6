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
        // The first two rounds go together, since their inner loops would be too short for vectors.
        for (float *four = output; size >= 4 && four < output + size; four += 4) {
            const float a = four[0] + four[1], b = four[0] - four[1];
            const float c = four[2] + four[3], d = four[2] - four[3];
            const float results[] = {a + c, b + d, a - c, b - d};
            memcpy(four, results, sizeof results);
        }
        for (size_t half = size >= 4 ? 4 : 1; half < size; half *= 2) {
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
