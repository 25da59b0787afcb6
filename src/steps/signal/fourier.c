#include "steps/signal/fourier.h"

#include <math.h>
#include <string.h>

#include "steps/signal/radix.h"

static midge_phasor add_phasors(midge_phasor a, midge_phasor b) {
    return (midge_phasor){a.re + b.re, a.im + b.im};
}

static midge_phasor subtract_phasors(midge_phasor a, midge_phasor b) {
    return (midge_phasor){a.re - b.re, a.im - b.im};
}

static midge_phasor multiply_phasors(midge_phasor a, midge_phasor b) {
    return (midge_phasor){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// A complex transform down the columns of a matrix.
typedef struct {
    size_t length;
    size_t columns;
    const midge_phasor *roots;
    size_t root_stride; // 2 if the roots are those of twice the length.
} columns_plan;

// One pass of Stockham's FFT, which joins transforms of length `done`, `radix` at a time. For each
// of their bins, it combines `radix` consecutive runs of `run` points.
typedef struct {
    size_t done;
    size_t radix;
    size_t run;
    const midge_phasor *roots;
    size_t root_stride; // The index of exp(-2 pi i / (done * radix)) in `roots`.
} pass;

static void join_twos(pass at, const midge_phasor *restrict from, midge_phasor *restrict to) {
    for (size_t k = 0; k < at.done; k++, from += 2 * at.run, to += at.run) {
        const midge_phasor root = at.roots[k * at.root_stride];
        for (size_t i = 0; i < at.run; i++) {
            const midge_phasor even = from[i], odd = multiply_phasors(from[at.run + i], root);
            to[i] = add_phasors(even, odd);
            to[at.done * at.run + i] = subtract_phasors(even, odd);
        }
    }
}

static void join_fours(pass at, const midge_phasor *restrict from, midge_phasor *restrict to) {
    const size_t quarter = at.done * at.run;
    for (size_t k = 0; k < at.done; k++, from += 4 * at.run, to += at.run) {
        const size_t turn = k * at.root_stride;
        const midge_phasor roots[] = {at.roots[turn], at.roots[2 * turn], at.roots[3 * turn]};
        for (size_t i = 0; i < at.run; i++) {
            midge_phasor a = from[i], b = from[at.run + i];
            midge_phasor c = from[2 * at.run + i], d = from[3 * at.run + i];
            if (k > 0) { // Otherwise the roots are 1.
                b = multiply_phasors(b, roots[0]);
                c = multiply_phasors(c, roots[1]);
                d = multiply_phasors(d, roots[2]);
            }
            const midge_phasor turned_gap = {b.im - d.im, d.re - b.re};
            to[i] = add_phasors(add_phasors(a, c), add_phasors(b, d));
            to[quarter + i] = add_phasors(subtract_phasors(a, c), turned_gap);
            to[2 * quarter + i] = subtract_phasors(add_phasors(a, c), add_phasors(b, d));
            to[3 * quarter + i] = subtract_phasors(subtract_phasors(a, c), turned_gap);
        }
    }
}

static void join_any(pass at, const midge_phasor *restrict from, midge_phasor *restrict to) {
    const size_t length = at.done * at.radix;
    for (size_t bin = 0; bin < length; bin++, to += at.run) {
        const midge_phasor *parts = from + bin % at.done * at.radix * at.run;
        memcpy(to, parts, at.run * sizeof *to);
        for (size_t part = 1; part < at.radix; part++) {
            const midge_phasor root = at.roots[part * bin % length * at.root_stride];
            for (size_t i = 0; i < at.run; i++)
                to[i] = add_phasors(to[i], multiply_phasors(parts[part * at.run + i], root));
        }
    }
}

// Returns whichever of the two arrays ends up with the result.
static const midge_phasor *transform(columns_plan plan, midge_phasor *data, midge_phasor *spare) {
    for (size_t done = 1, left = plan.length; left > 1;) {
        const size_t radix = midge_fourier_radix(left);
        left /= radix;
        const pass at = {done, radix, left * plan.columns, plan.roots, left * plan.root_stride};
        (radix == 4 ? join_fours : radix == 2 ? join_twos : join_any)(at, data, spare);
        done *= radix;
        midge_phasor *joined = spare;
        spare = data;
        data = joined;
    }
    return data;
}

// A real signal is transformed as half as many complex samples. This turns two mirrored bins of
// that complex transform into the matching bins of the real signal's spectrum. Applied to
// conjugates, it does the reverse.
static void untangle(midge_phasor low, midge_phasor high, midge_phasor root, midge_phasor *bin,
                     midge_phasor *mirror) {
    high.im = -high.im;
    const midge_phasor even = add_phasors(low, high),
                       odd = multiply_phasors(subtract_phasors(low, high), root);
    *bin = (midge_phasor){(even.re + odd.im) / 2, (even.im - odd.re) / 2};
    *mirror = (midge_phasor){(even.re - odd.im) / 2, (even.im + odd.re) / -2};
}

typedef struct {
    const float *samples;
    size_t stride;
    size_t count;             // Samples past this count are zeros.
    const midge_phasor *hann; // The roots of `count`, or NULL for no window.
} real_signal;

static double sample_at(const real_signal *signal, size_t index) {
    const double sample = (double)signal->samples[index * signal->stride];
    return signal->hann ? sample * (0.5 - 0.5 * signal->hann[index].re) : sample;
}

static void read_pairs(real_signal signal, size_t count, midge_phasor *pairs) {
    const size_t whole = MIDGE_MIN(signal.count / 2, count);
    for (size_t i = 0; i < whole; i++)
        pairs[i] = (midge_phasor){sample_at(&signal, 2 * i), sample_at(&signal, 2 * i + 1)};
    for (size_t i = whole; i < count; i++)
        pairs[i] = (midge_phasor){2 * i < signal.count ? sample_at(&signal, 2 * i) : 0, 0};
}

static void transform_real(const real_signal *signal, size_t length, const midge_phasor *roots,
                           midge_phasor *spectrum, midge_phasor *spare) {
    const size_t half = length / 2;
    if (length == 1) {
        spectrum[0] = (midge_phasor){signal->count ? sample_at(signal, 0) : 0, 0};
        return;
    }
    read_pairs(*signal, half, spectrum);
    const midge_phasor *pairs = transform((columns_plan){half, 1, roots, 2}, spectrum, spare);

    const midge_phasor sums = pairs[0];
    spectrum[0] = (midge_phasor){sums.re + sums.im, 0};
    spectrum[half] = (midge_phasor){sums.re - sums.im, 0};
    for (size_t k = 1; k <= half / 2; k++)
        untangle(pairs[k], pairs[half - k], roots[k], &spectrum[k], &spectrum[half - k]);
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
        for (size_t k = 0; k <= half / 2; k++)
            untangle(conjugate_bin(input, k, half), conjugate_bin(input, half - k, half), roots[k],
                     &work[k], &work[half - k]);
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
