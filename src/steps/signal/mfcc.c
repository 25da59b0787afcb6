#include "steps/signal/mfcc.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

// The mel scale, without its constant factor, which cancels out.
static double pitch(double hertz) {
    return log1p(hertz / 700);
}

// The first terms of the orthonormal DCT-II, except that the constant term is scaled like the rest.
static void cosine_transform(const midge_call *call, const double *levels, float *output) {
    const midge_mfcc_params *params = call->params;
    const midge_phasor *roots = midge_call_operand(call, 3);
    const int32_t turn = 4 * params->bands;
    const double scale = sqrt(2.0 / params->bands);
    for (int32_t term = 0; term < params->coefficients && midge_should_continue(call); term++) {
        double sum = 0;
        for (int32_t band = 0, angle = term; band < params->bands; band++) {
            sum += levels[band] * roots[angle].re;
            angle += 2 * term - (angle + 2 * term < turn ? 0 : turn);
        }
        output[term] = (float)(sum * scale);
    }
}

static midge_status run_mfcc(const midge_call *call) {
    const midge_mfcc_params *params = call->params;
    const float *power = midge_call_operand(call, 0);
    const int32_t rate = *(const int32_t *)midge_call_operand(call, 1);
    float *output = midge_call_operand(call, 2);
    if (rate <= 0)
        return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                          "the sample rate is %d, expected a positive one", (int)rate);

    const double bin_hertz = 0.5 * rate / (params->bins - 1);
    if (params->high_hertz / bin_hertz >= params->bins)
        return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                          "the upper frequency limit is above half the sample rate of %d",
                          (int)rate);
    const int32_t first = (int32_t)(params->low_hertz / bin_hertz + 1.5);
    const int32_t last = (int32_t)(params->high_hertz / bin_hertz);

    // Place each bin on a scale where band b peaks at b + 1. The first and last entries of `levels`
    // collect what falls outside the bands.
    double *places = midge_call_operand(call, 4), *levels = places + params->bins;
    const double low = pitch(params->low_hertz);
    const double spacing = (pitch(params->high_hertz) - low) / (params->bands + 1);
    for (int32_t bin = first; bin <= last; bin++)
        places[bin] = (pitch(bin * bin_hertz) - low) / spacing;

    for (int32_t frame = 0; frame < params->frames && midge_should_continue(call); frame++) {
        memset(levels, 0, ((size_t)params->bands + 2) * sizeof *levels);
        for (int32_t bin = first; bin <= last; bin++) {
            const int32_t below = midge_clamp((int32_t)places[bin], 0, params->bands);
            const double magnitude = sqrt((double)power[bin]), share = places[bin] - below;
            levels[below] += magnitude * (1 - share);
            levels[below + 1] += magnitude * share;
        }
        for (int32_t band = 1; band <= params->bands; band++)
            levels[band] = log(MIDGE_MAX(1e-12, levels[band]));
        cosine_transform(call, levels + 1, output);
        power += params->bins;
        output += params->coefficients;
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_mfcc = {.run = run_mfcc, .name = "mfcc", .operand_count = 5};
