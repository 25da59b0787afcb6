#include "steps/signal/fourier.h"

#include <math.h>

static midge_phasor add(midge_phasor a, midge_phasor b) {
    return (midge_phasor){a.re + b.re, a.im + b.im};
}

static midge_phasor subtract(midge_phasor a, midge_phasor b) {
    return (midge_phasor){a.re - b.re, a.im - b.im};
}

static midge_phasor multiply(midge_phasor a, midge_phasor b) {
    return (midge_phasor){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// A complex transform down the columns of a matrix.
typedef struct {
    size_t length;
    size_t columns;
    const midge_phasor *roots;
    size_t root_stride; // 2 if the roots are those of twice the length.
} columns_plan;

// One pass of Stockham's algorithm: joins transforms of length `done`, `radix` at a time.
static void join(const columns_plan *plan, size_t done, size_t radix, const midge_phasor *from,
                 midge_phasor *to) {
    const size_t left = plan->length / done / radix, run = left * plan->columns;
    for (size_t k = 0; k < done; k++, from += radix * run, to += run) {
        if (radix == 2) {
            const midge_phasor root = plan->roots[k * left * plan->root_stride];
            for (size_t i = 0; i < run; i++) {
                const midge_phasor even = from[i], odd = multiply(from[run + i], root);
                to[i] = add(even, odd);
                to[done * run + i] = subtract(even, odd);
            }
            continue;
        }
        for (size_t bin = 0; bin < radix * done; bin += done) {
            for (size_t i = 0; i < run; i++) {
                midge_phasor sum = from[i];
                for (size_t part = 1; part < radix; part++) {
                    const size_t turn = part * (k + bin) * left % plan->length * plan->root_stride;
                    sum = add(sum, multiply(from[part * run + i], plan->roots[turn]));
                }
                to[bin * run + i] = sum;
            }
        }
    }
}

// Returns whichever of the two arrays ends up with the result.
static const midge_phasor *transform(columns_plan plan, midge_phasor *data, midge_phasor *spare) {
    for (size_t done = 1; done < plan.length;) {
        size_t radix = 2;
        while (plan.length / done % radix)
            radix++;
        join(&plan, done, radix, data, spare);
        done *= radix;
        midge_phasor *joined = spare;
        spare = data;
        data = joined;
    }
    return data;
}

// A real signal is transformed as half as many complex samples. This gives a bin of its spectrum
// from that bin of theirs and its mirror image. On conjugates, it also leads back.
static midge_phasor untangle(midge_phasor bin, midge_phasor mirror, midge_phasor root) {
    mirror.im = -mirror.im;
    const midge_phasor even = add(bin, mirror), odd = multiply(subtract(bin, mirror), root);
    return (midge_phasor){(even.re + odd.im) / 2, (even.im - odd.re) / 2};
}

typedef struct {
    const float *samples;
    size_t stride;
    size_t count;             // Zeros follow.
    const midge_phasor *hann; // The roots of `count`, or NULL for no window.
} real_signal;

static double sample_at(const real_signal *signal, size_t index) {
    if (index >= signal->count)
        return 0;
    const double sample = (double)signal->samples[index * signal->stride];
    return signal->hann ? sample * (0.5 - 0.5 * signal->hann[index].re) : sample;
}

static void transform_real(const real_signal *signal, size_t length, const midge_phasor *roots,
                           midge_phasor *spectrum, midge_phasor *spare) {
    const size_t half = length / 2;
    if (length == 1) {
        spectrum[0] = (midge_phasor){sample_at(signal, 0), 0};
        return;
    }
    for (size_t i = 0; i < half; i++)
        spectrum[i] = (midge_phasor){sample_at(signal, 2 * i), sample_at(signal, 2 * i + 1)};
    const midge_phasor *pairs = transform((columns_plan){half, 1, roots, 2}, spectrum, spare);

    const midge_phasor sums = pairs[0];
    spectrum[0] = (midge_phasor){sums.re + sums.im, 0};
    spectrum[half] = (midge_phasor){sums.re - sums.im, 0};
    for (size_t k = 1; k <= half / 2; k++) {
        const midge_phasor low = pairs[k], high = pairs[half - k];
        spectrum[k] = untangle(low, high, roots[k]);
        spectrum[half - k] = untangle(high, low, roots[half - k]);
    }
}

static midge_status run_rfft2d(const midge_call *call) {
    const midge_rfft2d_params *params = call->params;
    const size_t input_height = (size_t)params->input_height, height = (size_t)params->height;
    const size_t input_width = (size_t)params->input_width, width = (size_t)params->width;
    const size_t bins = width / 2 + 1;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    const columns_plan columns = {height, bins, midge_call_operand(call, 3), 1};
    midge_phasor *grid = midge_call_operand(call, 4), *spare = grid + height * bins;

    for (int32_t image = 0; image < params->images; image++, input += input_height * input_width) {
        for (size_t y = 0; y < height; y++) {
            const real_signal row = y < input_height
                                        ? (real_signal){input + y * input_width, 1, input_width}
                                        : (real_signal){.count = 0};
            transform_real(&row, width, midge_call_operand(call, 2), grid + y * bins, spare);
        }
        const midge_phasor *result = transform(columns, grid, spare);
        for (size_t i = 0; i < height * bins; i++) {
            *output++ = (float)result[i].re;
            *output++ = (float)result[i].im;
        }
    }
    return MIDGE_OK;
}

// The first and last bins of a real signal's spectrum are real, whatever the input says.
static midge_phasor conjugate_bin(const float *spectrum, size_t bin, size_t last) {
    const bool is_real = bin == 0 || bin == last;
    return (midge_phasor){(double)spectrum[2 * bin], is_real ? 0 : -(double)spectrum[2 * bin + 1]};
}

// The inverse is the conjugate of the transform of the conjugate.
static midge_status run_irfft(const midge_call *call) {
    const midge_irfft_params *params = call->params;
    const size_t half = (size_t)params->length / 2;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    const midge_phasor *roots = midge_call_operand(call, 2);
    midge_phasor *work = midge_call_operand(call, 3);

    for (int32_t row = 0; row < params->rows; row++, input += params->input_width) {
        for (size_t k = 0; k < half; k++)
            work[k] = untangle(conjugate_bin(input, k, half), conjugate_bin(input, half - k, half),
                               roots[k]);
        const midge_phasor *pairs = transform((columns_plan){half, 1, roots, 2}, work, work + half);
        for (size_t i = 0; i < half; i++) {
            *output++ = (float)(pairs[i].re / (double)half);
            *output++ = (float)(-pairs[i].im / (double)half);
        }
    }
    return MIDGE_OK;
}

static midge_status run_spectrogram(const midge_call *call) {
    const midge_spectrogram_params *params = call->params;
    const size_t channels = (size_t)params->channels, bins = (size_t)params->length / 2 + 1;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    midge_phasor *spectrum = midge_call_operand(call, 4);
    real_signal frame = {
        .stride = channels, .count = (size_t)params->window, .hann = midge_call_operand(call, 3)};

    for (size_t channel = 0; channel < channels; channel++) {
        for (int32_t time = 0; time < params->frames; time++) {
            frame.samples = input + (size_t)time * (size_t)params->stride * channels + channel;
            transform_real(&frame, (size_t)params->length, midge_call_operand(call, 2), spectrum,
                           spectrum + bins);
            for (size_t k = 0; k < bins; k++) {
                const midge_phasor bin = spectrum[k];
                const float power = (float)(bin.re * bin.re + bin.im * bin.im);
                *output++ = params->is_squared ? power : sqrtf(power);
            }
        }
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_rfft2d = {.run = run_rfft2d, .name = "rfft2d", .operand_count = 5};
const midge_step_kind midge_step_irfft = {.run = run_irfft, .name = "irfft", .operand_count = 4};
const midge_step_kind midge_step_spectrogram = {
    .run = run_spectrogram, .name = "spectrogram", .operand_count = 5};
