// Do not reorder the passes or move any rounding: both decide the exact bits of the result.

#include "steps/signal/fourier_fixed.h"

#include <string.h>

#include "numeric/fixed_point.h"
#include "steps/signal/radix.h"

// A complex number in Q0.31. An int16 goes in the top 16 bits, so both types overflow in the same
// way.
typedef struct {
    uint32_t re;
    uint32_t im;
} point;

typedef struct {
    uint32_t unit; // The lowest bit in use: 1 for int32, or 2^16 for int16.
    size_t half;   // The length of the complex transform.
    bool is_inverse;
    const void *roots;
    uint32_t overflow; // Its top bit is set once any result has wrapped around.
} fft;

// Arithmetic --------------------------------------------------------------------------------------

static point load(const fft *self, const void *array, size_t index) {
    if (self->unit == 1) {
        const uint32_t *wide = (const uint32_t *)array + 2 * index;
        return (point){wide[0], wide[1]};
    }
    const uint16_t *narrow = (const uint16_t *)array + 2 * index;
    return (point){(uint32_t)narrow[0] << 16, (uint32_t)narrow[1] << 16};
}

static void store_point(const fft *self, void *array, size_t index, point value) {
    if (self->unit == 1) {
        uint32_t *wide = (uint32_t *)array + 2 * index;
        wide[0] = value.re;
        wide[1] = value.im;
    } else {
        uint16_t *narrow = (uint16_t *)array + 2 * index;
        narrow[0] = (uint16_t)(value.re >> 16);
        narrow[1] = (uint16_t)(value.im >> 16);
    }
}

static uint32_t plus(fft *self, uint32_t a, uint32_t b) {
    self->overflow |= (a ^ (a + b)) & (b ^ (a + b));
    return a + b;
}

static uint32_t minus(fft *self, uint32_t a, uint32_t b) {
    self->overflow |= (a ^ b) & (a ^ (a - b));
    return a - b;
}

static point add_points(fft *self, point a, point b) {
    return (point){plus(self, a.re, b.re), plus(self, a.im, b.im)};
}

static point subtract_points(fft *self, point a, point b) {
    return (point){minus(self, a.re, b.re), minus(self, a.im, b.im)};
}

static point conjugate(fft *self, point a) {
    return (point){a.re, minus(self, 0, a.im)};
}

static int64_t widen_part(uint32_t part) {
    return (int32_t)part;
}

// Ties round up.
static uint32_t round_product(const fft *self, int64_t product) {
    return (uint32_t)((product + ((int64_t)self->unit << 30)) >> 31) & (0 - self->unit);
}

// Rounds down.
static uint32_t halve(const fft *self, int64_t sum) {
    return (uint32_t)(sum >> 1) & (0 - self->unit);
}

static point scale(const fft *self, point a, uint32_t factor) {
    return (point){round_product(self, widen_part(a.re) * widen_part(factor)),
                   round_product(self, widen_part(a.im) * widen_part(factor))};
}

static uint32_t reciprocal(const fft *self, size_t divisor) {
    return (uint32_t)(INT32_MAX / divisor) & (0 - self->unit);
}

// Rounds a sum of two products, and records overflow. A single product cannot overflow.
static uint32_t round_sum(fft *self, int64_t sum) {
    const uint32_t rounded = round_product(self, sum);
    self->overflow |= rounded ^ (uint32_t)((sum + ((int64_t)self->unit << 30)) >> 32);
    return rounded;
}

static point rotate(fft *self, point a, size_t root_index) {
    const point root = load(self, self->roots, root_index);
    return (point){round_sum(self, widen_part(a.re) * widen_part(root.re) -
                                       widen_part(a.im) * widen_part(root.im)),
                   round_sum(self, widen_part(a.re) * widen_part(root.im) +
                                       widen_part(a.im) * widen_part(root.re))};
}

// A point of an array, divided by 2^bits.
static point load_shifted(const fft *self, const void *array, size_t index, int bits) {
    const point a = load(self, array, index);
    return bits ? scale(self, a, 1u << (31 - bits)) : a;
}

// Multiplies points by 2^bits, and saturates them.
static void amplify(const fft *self, void *array, size_t count, int bits) {
    for (size_t i = 0; i < count; i++) {
        const point a = load(self, array, i);
        store_point(self, array, i,
                    (point){(uint32_t)midge_shift_left_saturating((int32_t)a.re, bits),
                            (uint32_t)midge_shift_left_saturating((int32_t)a.im, bits)});
    }
}

// The complex transform ---------------------------------------------------------------------------

// Gives centre + i * offset and centre - i * offset.
static void straddle(fft *self, point centre, point offset, point *above, point *below) {
    *above = (point){minus(self, centre.re, offset.im), plus(self, centre.im, offset.re)};
    *below = (point){plus(self, centre.re, offset.im), minus(self, centre.im, offset.re)};
}

// Transforms 2, 3, 4 or 5 points in place.
static void butterfly(fft *self, size_t radix, point *x) {
    const point first = x[0];
    if (radix == 2) {
        x[0] = add_points(self, first, x[1]);
        x[1] = subtract_points(self, first, x[1]);
        return;
    }
    const point sum = add_points(self, x[1], x[radix - 1]),
                gap = subtract_points(self, x[1], x[radix - 1]);
    if (radix == 4) {
        const point middle = x[2];
        x[0] = add_points(self, add_points(self, first, middle), sum);
        x[2] = subtract_points(self, add_points(self, first, middle), sum);
        straddle(self, subtract_points(self, first, middle), gap, &x[self->is_inverse ? 1 : 3],
                 &x[self->is_inverse ? 3 : 1]);
        return;
    }
    const point once = load(self, self->roots, self->half / radix);
    if (radix == 3) {
        const point mean = {halve(self, widen_part(sum.re)), halve(self, widen_part(sum.im))};
        x[0] = add_points(self, first, sum);
        straddle(self, subtract_points(self, first, mean), scale(self, gap, once.im), &x[1], &x[2]);
        return;
    }
    const point twice = load(self, self->roots, self->half / radix * 2);
    const point inner_sum = add_points(self, x[2], x[3]),
                inner_gap = subtract_points(self, x[2], x[3]);
    x[0] = add_points(self, first, add_points(self, sum, inner_sum));
    straddle(
        self,
        add_points(self, first,
                   add_points(self, scale(self, sum, once.re), scale(self, inner_sum, twice.re))),
        add_points(self, scale(self, gap, once.im), scale(self, inner_gap, twice.im)), &x[1],
        &x[4]);
    straddle(
        self,
        add_points(self, first,
                   add_points(self, scale(self, sum, twice.re), scale(self, inner_sum, once.re))),
        subtract_points(self, scale(self, gap, twice.im), scale(self, inner_gap, once.im)), &x[2],
        &x[3]);
}

// Stockham's algorithm. Returns whichever of the two arrays ends up with the result.
static const void *transform_fixed(fft *self, void *data, void *spare) {
    for (size_t done = 1, left = self->half; left > 1;) {
        const size_t radix = midge_fourier_radix(left);
        const uint32_t share = reciprocal(self, radix);
        left /= radix;
        for (size_t k = 0; k < done; k++) {
            for (size_t i = 0; i < left; i++) {
                point x[5];
                for (size_t part = 0; part < radix; part++) {
                    x[part] = scale(self, load(self, data, (k * radix + part) * left + i), share);
                    if (part > 0)
                        x[part] = rotate(self, x[part], part * k * left);
                }
                butterfly(self, radix, x);
                for (size_t part = 0; part < radix; part++)
                    store_point(self, spare, (part * done + k) * left + i, x[part]);
            }
        }
        done *= radix;
        void *joined = spare;
        spare = data;
        data = joined;
    }
    return data;
}

// Real signals, as half as many complex samples ---------------------------------------------------

// Bin `k` and its mirror image, as the halves of their sum and of their rotated difference.
typedef struct {
    point even;
    point odd;
} parts;

static parts split_bins(fft *self, point bin, point mirror, size_t k) {
    const uint32_t one_half = reciprocal(self, 2);
    const point low = scale(self, bin, one_half);
    const point high = scale(self, conjugate(self, mirror), one_half);
    return (parts){add_points(self, low, high),
                   rotate(self, subtract_points(self, low, high), self->half + k - 1)};
}

static point sum_and_gap(fft *self, uint32_t a, uint32_t b) {
    return (point){plus(self, a, b), minus(self, a, b)};
}

static void untangle_fixed(fft *self, const void *pairs, void *spectrum) {
    const point sums = scale(self, load(self, pairs, 0), reciprocal(self, 2));
    const point ends = sum_and_gap(self, sums.re, sums.im);
    store_point(self, spectrum, 0, (point){ends.re, 0});
    store_point(self, spectrum, self->half, (point){ends.im, 0});
    for (size_t k = 1; k <= self->half / 2; k++) {
        const parts bin =
            split_bins(self, load(self, pairs, k), load(self, pairs, self->half - k), k);
        const int64_t even_re = widen_part(bin.even.re), even_im = widen_part(bin.even.im);
        const int64_t odd_re = widen_part(bin.odd.re), odd_im = widen_part(bin.odd.im);
        store_point(self, spectrum, k,
                    (point){halve(self, even_re + odd_re), halve(self, even_im + odd_im)});
        store_point(self, spectrum, self->half - k,
                    (point){halve(self, even_re - odd_re), halve(self, odd_im - even_im)});
    }
}

static void tangle(fft *self, const void *spectrum, int shift, void *pairs) {
    const point sums = sum_and_gap(self, load_shifted(self, spectrum, 0, shift).re,
                                   load_shifted(self, spectrum, self->half, shift).re);
    store_point(self, pairs, 0, scale(self, sums, reciprocal(self, 2)));
    for (size_t k = 1; k <= self->half / 2; k++) {
        const parts bin = split_bins(self, load_shifted(self, spectrum, k, shift),
                                     load_shifted(self, spectrum, self->half - k, shift), k);
        store_point(self, pairs, k, add_points(self, bin.even, bin.odd));
        store_point(self, pairs, self->half - k,
                    conjugate(self, subtract_points(self, bin.even, bin.odd)));
    }
}

// Transforms one row, after dividing it by 2^quieter.
static MIDGE_ALWAYS_INLINE void transform_row(const midge_call *call, fft *self, const void *input,
                                              int shift, void *output) {
    const midge_fixed_fft_params *params = call->params;
    const size_t element = (size_t)params->element_bytes;
    const size_t signal_bytes = (size_t)params->length * element;
    void *work = midge_call_operand(call, 3);
    if (self->is_inverse) {
        tangle(self, input, shift, work);
        memmove(output, transform_fixed(self, work, output), signal_bytes);
        return;
    }
    memset(work, 0, signal_bytes);
    memcpy(work, input, MIDGE_MIN((size_t)params->input_width * element, signal_bytes));
    for (size_t i = 0; shift && i < self->half; i++)
        store_point(self, work, i, load_shifted(self, work, i, shift));
    untangle_fixed(self, transform_fixed(self, work, output), output);
}

// Two samples make one complex point, so a row above 0.7 of full scale can overflow during the
// transform. Such a row is retried at half its level, and then at a quarter, which cannot overflow.
static MIDGE_ALWAYS_INLINE midge_status run_rows(const midge_call *call, bool is_inverse) {
    enum { MOST_BITS = 2 };
    const midge_fixed_fft_params *params = call->params;
    const size_t element = (size_t)params->element_bytes;
    fft self = {element == sizeof(int32_t) ? 1 : 1u << 16, (size_t)params->length / 2, is_inverse,
                midge_call_operand(call, 2)};
    const size_t output_points = self.half + !is_inverse;
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);

    for (int32_t row = 0; row < params->rows; row++) {
        int shift = 0;
        for (;; shift++) {
            self.overflow = 0;
            transform_row(call, &self, input, shift, output);
            if (!(self.overflow >> 31) || shift == MOST_BITS)
                break;
        }
        if (shift)
            amplify(&self, output, output_points, shift);
        input += (size_t)params->input_width * element;
        output += 2 * output_points * element;
    }
    return MIDGE_OK;
}

static midge_status run_rfft_fixed(const midge_call *call) {
    return run_rows(call, false);
}

static midge_status run_irfft_fixed(const midge_call *call) {
    return run_rows(call, true);
}

const midge_step_kind midge_step_rfft_fixed = {
    .run = run_rfft_fixed, .name = "rfft_fixed", .operand_count = 4};
const midge_step_kind midge_step_irfft_fixed = {
    .run = run_irfft_fixed, .name = "irfft_fixed", .operand_count = 4};
