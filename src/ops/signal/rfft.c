// SignalRfft and SignalIrfft transform the last axis. A spectrum holds pairs of real elements.

#include <math.h>

#include "ops/custom.h"
#include "ops/signal/roots.h"
#include "steps/signal/fourier.h"
#include "steps/signal/fourier_fixed.h"

static bool has_only_small_factors(int32_t length) {
    for (int32_t factor = 2; factor <= 5; factor++) {
        while (length % factor == 0)
            length /= factor;
    }
    return length == 1;
}

static midge_status prepare_real_fft(midge_node *node, bool is_inverse) {
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_min_rank(node, &input, 1));
    int32_t length;
    MIDGE_TRY(midge_custom_integer_in(node, "fft_length", 2, MIDGE_MAX_ROOTS, &length));
    if (length % 2 != 0 || !has_only_small_factors(length))
        return midge_unsupported(
            node, "has fft_length %d, expected an even one with no prime factor above 5",
            (int)length);

    midge_shape shape = input.shape;
    const int32_t width = shape.dims[shape.rank - 1];
    if (is_inverse && (width < length + 2 || width % 2 != 0))
        return midge_invalid_tensor(node, &input, "has rows of %d, expected at least %d pairs",
                                    (int)width, (int)(length / 2 + 1));
    *(midge_fixed_fft_params *)node->options = (midge_fixed_fft_params){
        .rows = midge_shape_product(&shape, 0, shape.rank - 1),
        .input_width = width,
        .length = length,
        .element_bytes = (int32_t)midge_type_size(input.type),
    };
    shape.dims[shape.rank - 1] = is_inverse ? length : length + 2;
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status prepare_rfft(midge_node *node) {
    return prepare_real_fft(node, false);
}

static midge_status prepare_irfft(midge_node *node) {
    return prepare_real_fft(node, true);
}

// Floats ------------------------------------------------------------------------------------------

static midge_status lower_rfft_f32(midge_node *node) {
    const midge_fixed_fft_params *fft = node->options;
    const midge_rfft2d_params params = {
        .images = fft->rows,
        .input_height = 1,
        .input_width = fft->input_width,
        .height = 1,
        .width = fft->length,
    };
    const midge_operand operands[] = {
        midge_input_operand(node, 0),
        midge_output_operand(node, 0),
        midge_roots(node, params.width),
        midge_roots(node, params.height),
        midge_scratch(node, ((size_t)fft->length + 2) * sizeof(midge_phasor)),
    };
    return midge_emit(node, &midge_step_rfft2d, &params, sizeof params, operands);
}

static midge_status lower_irfft_f32(midge_node *node) {
    const midge_fixed_fft_params *fft = node->options;
    const midge_irfft_params params = {fft->rows, fft->input_width, fft->length};
    const midge_operand operands[] = {
        midge_input_operand(node, 0),
        midge_output_operand(node, 0),
        midge_roots(node, fft->length),
        midge_scratch(node, (size_t)fft->length * sizeof(midge_phasor)),
    };
    return midge_emit(node, &midge_step_irfft, &params, sizeof params, operands);
}

// Integers ----------------------------------------------------------------------------------------

// recipe->variant says whether the roots are for the inverse. Each angle is computed with the same
// operations as in TFLite Micro. A root that is a rounding tie, such as cos 60 degrees, depends on
// the error in its angle.
static midge_status fill_fixed_roots(midge_node *node, const midge_recipe *recipe, void *roots) {
    const midge_type type = midge_node_input_type(node, 0);
    const double one = type == MIDGE_INT16 ? INT16_MAX : INT32_MAX;
    const int32_t half = ((const midge_fixed_fft_params *)node->options)->length / 2;
    for (int32_t k = 0; k < half + half / 2; k++) {
        const double angle =
            k < half ? 2 * MIDGE_PI * k / half : MIDGE_PI * ((double)(k - half + 1) / half + 0.5);
        const midge_phasor root = midge_portable_phasor(recipe->variant ? angle : -angle);
        midge_store_integer(type, roots, 2 * (size_t)k, (int64_t)floor(one * root.re + 0.5));
        midge_store_integer(type, roots, 2 * (size_t)k + 1, (int64_t)floor(one * root.im + 0.5));
    }
    return MIDGE_OK;
}

static midge_status lower_fixed(midge_node *node, const midge_step_kind *kind, bool is_inverse) {
    const midge_fixed_fft_params *params = node->options;
    const size_t half = (size_t)params->length / 2, pair_bytes = 2 * (size_t)params->element_bytes;
    const midge_recipe roots = {
        .fill = fill_fixed_roots, .variant = is_inverse, .bytes = (half + half / 2) * pair_bytes};
    const midge_operand operands[] = {
        midge_input_operand(node, 0),
        midge_output_operand(node, 0),
        midge_derive(node, &roots),
        midge_scratch(node, half * pair_bytes),
    };
    return midge_emit(node, kind, params, sizeof *params, operands);
}

static midge_status lower_rfft_fixed(midge_node *node) {
    return lower_fixed(node, &midge_step_rfft_fixed, false);
}

static midge_status lower_irfft_fixed(midge_node *node) {
    return lower_fixed(node, &midge_step_irfft_fixed, true);
}

// Limits of SignalRfft: the length is even, has no prime factor above 5, and is at most 2^24.
static const midge_op_def rfft = {TFL_OP_CUSTOM,
                                  {1, 1, 1},
                                  .options_size = sizeof(midge_fixed_fft_params),
                                  .custom_name = "SignalRfft",
                                  .prepare = prepare_rfft};

// Limits of SignalIrfft: the length is even, has no prime factor above 5, and is at most 2^24.
static const midge_op_def irfft = {TFL_OP_CUSTOM,
                                   {1, 1, 1},
                                   .options_size = sizeof(midge_fixed_fft_params),
                                   .custom_name = "SignalIrfft",
                                   .prepare = prepare_irfft};

enum { FIXED_POINT = MIDGE_SET(MIDGE_INT16) | MIDGE_SET(MIDGE_INT32) };

const midge_operator midge_op_signal_rfft_f32 = {&rfft, MIDGE_SET_F32, .lower = lower_rfft_f32};
const midge_operator midge_op_signal_rfft_any = {&rfft, FIXED_POINT, .lower = lower_rfft_fixed};
const midge_operator midge_op_signal_irfft_f32 = {&irfft, MIDGE_SET_F32, .lower = lower_irfft_f32};
const midge_operator midge_op_signal_irfft_any = {&irfft, FIXED_POINT, .lower = lower_irfft_fixed};
