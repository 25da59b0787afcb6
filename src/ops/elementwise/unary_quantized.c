// The quantised element-wise operators of one input. For 8-bit types, each is a lookup table.
//
// Keep the mix of float and double in this file: it decides the last bit of the results.

#include "steps/elementwise/unary_quantized.h"

#include <math.h>

#include "numeric/activation_q16.h"
#include "numeric/gelu.h"
#include "numeric/portable_math.h"
#include "numeric/round.h"
#include "numeric/table_q16.h"
#include "ops/elementwise/unary.h"

typedef struct {
    midge_tensor input;
    midge_tensor output;
    midge_unary_params params;
} unary_node;

static void read_unary_node(const midge_node *node, unary_node *unary) {
    midge_node_read_tensor(node, midge_node_input_index(node, 0), &unary->input);
    midge_node_read_tensor(node, midge_node_output_index(node, 0), &unary->output);
    if (node->def->code != TFL_OP_QUANTIZE)
        unary->params = *(const midge_unary_params *)node->options;
    else
        unary->params =
            (midge_unary_params){.count = (uint32_t)midge_shape_count(&unary->input.shape),
                                 .function = MIDGE_UNARY_CLAMP,
                                 .range = {-INFINITY, INFINITY}};
}

static bool only_rescales(const unary_node *unary) {
    return unary->params.function <= MIDGE_UNARY_NEG;
}

midge_status midge_check_quantized_unary(midge_node *node) {
    MIDGE_TRY(midge_expect_quantized_io(node));
    unary_node unary;
    read_unary_node(node, &unary);
    const int16_t function = unary.params.function;
    if (function == MIDGE_UNARY_HARD_SWISH && unary.input.scale / 128.0f >= unary.output.scale)
        return midge_unsupported_tensor(node, &unary.input,
                                        "has a scale of 128 times the output's, or more");
    if (unary.input.type != MIDGE_INT16 || only_rescales(&unary))
        return MIDGE_OK;

    MIDGE_TRY(midge_expect_symmetric(node, &unary.output));
    if (function != MIDGE_UNARY_LOGISTIC && function != MIDGE_UNARY_TANH)
        return MIDGE_OK;
    int exponent;
    if (!midge_is_power_of_two(unary.output.scale, &exponent) || exponent != -15)
        return midge_invalid_tensor(node, &unary.output, "must have the scale 1/32768");
    return midge_expect_symmetric(node, &unary.input);
}

static MIDGE_OWN_FRAME uint32_t count_elements(const midge_node *node) {
    const midge_shape shape = midge_node_input_shape(node, 0);
    return (uint32_t)midge_shape_count(&shape);
}

static midge_status emit_lookup(midge_node *node, const midge_step_kind *kind,
                                const midge_recipe *table) {
    const midge_count_params params = {count_elements(node)};
    midge_overwrite_input(node, 0);
    const midge_operand operands[] = {midge_input_operand(node, 0), midge_output_operand(node, 0),
                                      midge_derive(node, table)};
    return midge_emit(node, kind, &params, sizeof params, operands);
}

// Straight lines ----------------------------------------------------------------------------------

static struct midge_slope slope_of(double slope) {
    return (struct midge_slope){slope < 0.0 ? -1 : 1, midge_multiplier_from_real(fabs(slope))};
}

midge_piecewise_linear midge_lines_of(const midge_node *node) {
    unary_node unary;
    read_unary_node(node, &unary);
    const midge_tensor *input = &unary.input, *output = &unary.output;
    const double ratio = node->def->code == TFL_OP_QUANTIZE
                             ? (double)input->scale / (double)output->scale
                             : (double)(input->scale / output->scale);
    double above = ratio, below = ratio;
    if (unary.params.function == MIDGE_UNARY_LEAKY_RELU)
        below = (double)(input->scale * unary.params.factor / output->scale);
    else if (unary.params.function != MIDGE_UNARY_CLAMP)
        below = -ratio;
    if (unary.params.function == MIDGE_UNARY_NEG)
        above = -ratio;

    midge_piecewise_linear lines = {input->zero_point,
                                    output->zero_point,
                                    INT32_MIN,
                                    INT32_MAX,
                                    {slope_of(above), slope_of(below)}};
    if (output->type != MIDGE_INT32) {
        const midge_q16 bounds = midge_q16_within(output, unary.params.range);
        lines.min = MIDGE_MAX(bounds.min, (int32_t)midge_type_lowest(output->type));
        lines.max = MIDGE_MIN(bounds.max, (int32_t)midge_type_highest(output->type));
    }
    return lines;
}

static void tabulate_lines(const midge_node *node, uint8_t *table) {
    const midge_piecewise_linear lines = midge_lines_of(node);
    const int32_t lowest = (int32_t)midge_type_lowest(midge_node_input_type(node, 0));
    for (int32_t element = lowest; element < lowest + MIDGE_LOOKUP_BYTES; element++)
        table[(uint8_t)element] = (uint8_t)midge_lines_at(&lines, element);
}

static midge_status fill_lines_q8(midge_node *node, const midge_recipe *recipe, void *table) {
    (void)recipe;
    tabulate_lines(node, table);
    return MIDGE_OK;
}

midge_status midge_lower_lines_q8(midge_node *node) {
    const midge_recipe table = {fill_lines_q8, .bytes = MIDGE_LOOKUP_BYTES};
    return emit_lookup(node, &midge_step_lookup, &table);
}

midge_status midge_lower_lines(midge_node *node) {
    const midge_rescale_params params = {
        count_elements(node), (int16_t)midge_node_input_type(node, 0),
        (int16_t)midge_node_output_type(node, 0), midge_lines_of(node)};
    return midge_emit_in_place(node, &midge_step_rescale, &params, sizeof params);
}

// Curves, rounded as they would be in float32 -----------------------------------------------------

typedef double curve(double x);

static float portable_erfcf(float x) {
    return (float)midge_portable_erfc((double)x);
}

static float portable_tanhf(float x) {
    return (float)midge_portable_tanh((double)x);
}

static double gelu(double x) {
    return (double)midge_gelu((float)x, portable_erfcf);
}

static double gelu_by_tanh(double x) {
    return (double)midge_gelu_by_tanh((float)x, portable_tanhf);
}

static double logistic(double x) {
    return (double)(1.0f / (1.0f + (float)midge_portable_exp(-x)));
}

static double elu(double x) {
    return x < 0.0 ? midge_portable_expm1(x) : x;
}

static double logarithm(double x) {
    return x > 0.0 ? midge_portable_log(x) : -HUGE_VAL;
}

static double inverse_root(double x) {
    return (double)(1.0f / sqrtf((float)x));
}

static curve *curve_of(const unary_node *unary) {
    static curve *const curves[] = {
        [MIDGE_UNARY_RSQRT] = inverse_root,
        [MIDGE_UNARY_EXP] = midge_portable_exp,
        [MIDGE_UNARY_LOGISTIC] = logistic,
        [MIDGE_UNARY_TANH] = midge_portable_tanh,
        [MIDGE_UNARY_ELU] = elu,
        [MIDGE_UNARY_GELU] = gelu,
        [MIDGE_UNARY_GELU_TANH] = gelu_by_tanh,
        [MIDGE_UNARY_LOG] = logarithm,
    };
    return curves[unary->params.function];
}

// Curves of 8 bits, on values with their zero points subtracted -----------------------------------

static int32_t saturate_to_16_bits(int32_t value) {
    return midge_clamp(value, INT16_MIN, INT16_MAX);
}

// The mantissa is in Q0.15.
static midge_multiplier short_multiplier(float real) {
    const midge_multiplier full = midge_multiplier_from_real((double)real);
    return (midge_multiplier){saturate_to_16_bits(midge_shift_right_rounding(full.mantissa, 16)),
                              full.exponent};
}

// x * (clamp(x / 3, -1, 1) + 1) / 2, in 16-bit fixed point.
static int32_t hard_swish_q8(const unary_node *unary, int32_t value) {
    const int32_t fine = value * 128;
    const float fine_scale = unary->input.scale / 128.0f;
    const midge_multiplier to_output = short_multiplier(fine_scale / unary->output.scale);
    const midge_multiplier to_third = short_multiplier(fine_scale / (3.0f / 32768.0f));

    // The last doubling comes after the product, so that saturation in this shift changes no
    // result.
    const int32_t gain = MIDGE_MAX(to_third.exponent - 1, 0);
    int32_t third = saturate_to_16_bits(midge_shift_left_saturating(fine, gain));
    third = midge_multiply_q15(third, to_third.mantissa);
    third = to_third.exponent > 0 ? saturate_to_16_bits(2 * third)
                                  : midge_shift_right_rounding(third, -to_third.exponent);

    const int32_t gate = (third + (1 << 15)) / 2;
    const int32_t product = gate * midge_multiply_q15(fine, to_output.mantissa) / (1 << 15);
    return midge_shift_right_rounding(product, -to_output.exponent);
}

static int32_t rsqrt_q8(const unary_node *unary, int32_t value) {
    if (value <= 0)
        return INT32_MAX;
    const int32_t fraction_bits = 20;
    midge_multiplier root = midge_inverse_sqrt(value);
    root.exponent += fraction_bits;
    midge_multiplier to_output =
        midge_multiplier_from_real(1.0 / (double)(sqrtf(unary->input.scale) * unary->output.scale));
    to_output.exponent = MIDGE_MAX(to_output.exponent - fraction_bits, -32);
    return midge_rescale(midge_rescale(1, root), to_output);
}

static uint8_t quantize_height(const midge_tensor *output, float y) {
    return midge_q8_store_float(midge_roundf(y * (1.0f / output->scale)), midge_q8_of(output));
}

// The portable curves take over 10,000 instructions a point on a microcontroller. C libraries
// differ in the last bits of theirs, but that cannot matter if a far larger error gives the same
// element. Returns false if the portable curve is needed.
static bool estimate_q8(const unary_node *unary, float x, uint8_t *element) {
    const bool is_tanh = unary->params.function == MIDGE_UNARY_TANH;
    if (!(is_tanh || unary->params.function == MIDGE_UNARY_LOGISTIC) || !(fabsf(x) < 40.0f))
        return false;
    // tanh(x) is 2 * logistic(2 * x) - 1.
    const float factor = is_tanh ? 2.0f : 1.0f, height = factor / (1.0f + expf(-factor * x));
    const float y = is_tanh ? height - 1.0f : height;
    const float margin = (is_tanh ? 1.0f : y) * 0x1p-17f;
    *element = quantize_height(&unary->output, y - margin);
    return *element == quantize_height(&unary->output, y + margin);
}

static uint8_t curve_at_q8(const unary_node *unary, uint8_t element) {
    const midge_tensor *input = &unary->input, *output = &unary->output;
    const int32_t value = midge_q8_load(element, midge_q8_of(input));
    const midge_q8 format = midge_q8_of(output);
    switch (unary->params.function) {
    case MIDGE_UNARY_HARD_SWISH:
        return midge_q8_store(hard_swish_q8(unary, value), format);
    case MIDGE_UNARY_RSQRT:
        return midge_q8_store(rsqrt_q8(unary, value), format);
    case MIDGE_UNARY_SQRT:
        return midge_q8_store_float(midge_quantized_sqrt(value, input->scale, output->scale),
                                    format);
    default: {
        const float x = input->scale * (float)value;
        uint8_t estimate;
        return estimate_q8(unary, x, &estimate)
                   ? estimate
                   : quantize_height(output, (float)curve_of(unary)((double)x));
    }
    }
}

bool midge_unary_table(const midge_node *node, uint8_t table[MIDGE_LOOKUP_BYTES]) {
    if (node->def->code != TFL_OP_QUANTIZE &&
        !(midge_unary_of(node) && midge_unary_is_quantized(node)))
        return false;
    unary_node unary;
    read_unary_node(node, &unary);
    if (!midge_type_in(unary.input.type, MIDGE_SET_Q8) ||
        !midge_type_in(unary.output.type, MIDGE_SET_Q8))
        return false;
    if (only_rescales(&unary)) {
        tabulate_lines(node, table);
        return true;
    }
    for (size_t byte = 0; byte < MIDGE_LOOKUP_BYTES; byte++)
        table[byte] = curve_at_q8(&unary, (uint8_t)byte);
    return true;
}

static midge_status fill_curve_q8(midge_node *node, const midge_recipe *recipe, void *table) {
    (void)recipe;
    (void)midge_unary_table(node, table);
    return MIDGE_OK;
}

midge_status midge_lower_curve_q8(midge_node *node) {
    const midge_recipe table = {fill_curve_q8, .bytes = MIDGE_LOOKUP_BYTES};
    return emit_lookup(node, &midge_step_lookup, &table);
}

// Curves of 16 bits -------------------------------------------------------------------------------

// Returns `tabulated` if it is within 1 of the exact result, and otherwise the exact result.
static int16_t steep_result(const midge_curve_q16 *source, int32_t steps, int16_t tabulated) {
    const double height = source->function(source->input_scale * steps) / source->output_scale;
    const double exact = fmin(fmax(midge_round(height), INT16_MIN), INT16_MAX);
    return (int16_t)(fabs(exact - tabulated) <= 1.0 ? tabulated : exact);
}

static midge_status fill_curve_q16(midge_node *node, const midge_recipe *recipe, void *table) {
    (void)recipe;
    unary_node unary;
    read_unary_node(node, &unary);
    // For inputs up to zero, LOG gives the lowest int16 and RSQRT the highest.
    const bool is_log = unary.params.function == MIDGE_UNARY_LOG;
    const int16_t last = is_log ? INT16_MIN : INT16_MAX;
    const double end = (double)unary.output.scale * last;
    const midge_curve_q16 description = {
        .function = curve_of(&unary),
        .input_scale = (double)unary.input.scale,
        .input_zero_point = unary.input.zero_point,
        .output_scale = (double)unary.output.scale,
        .in_float32 = true,
        .up_to_zero = is_log || unary.params.function == MIDGE_UNARY_RSQRT ? &end : NULL,
    };
    midge_bounded_table *filled = table;
    midge_table_q16_fill(&filled->table, &description);
    filled->bound = (int16_t)(description.up_to_zero ? unary.input.zero_point : INT16_MIN);
    for (int32_t steps = 0; steps <= MIDGE_STEEP_STEPS; steps++) {
        const int16_t element = (int16_t)MIDGE_MIN(filled->bound + steps, INT16_MAX);
        int16_t result = midge_table_q16_at(&filled->table, element);
        if (description.up_to_zero)
            result = (int16_t)(steps ? steep_result(&description, steps, result) : last);
        filled->near[steps] = result;
    }
    return MIDGE_OK;
}

static const midge_recipe curve_q16_recipe = {fill_curve_q16, .bytes = sizeof(midge_bounded_table)};

midge_operand midge_curve_q16_table(midge_node *node) {
    return midge_derive(node, &curve_q16_recipe);
}

midge_status midge_lower_curve_q16(midge_node *node) {
    return emit_lookup(node, &midge_step_lookup_q16, &curve_q16_recipe);
}

midge_sigmoid_params midge_sigmoid_of(const midge_node *node) {
    unary_node unary;
    read_unary_node(node, &unary);
    const bool is_tanh = unary.params.function == MIDGE_UNARY_TANH;

    // A scale close to 2^-12, or for TANH to 2^-11, is taken as exactly that.
    double multiplier = (double)unary.input.scale * (double)MIDGE_ACTIVATION_Q16_ONE;
    int exponent;
    if (midge_is_power_of_two(unary.input.scale, &exponent) &&
        (exponent == -12 || (exponent == -11 && is_tanh)))
        multiplier = 3 << (exponent + 12);

    int16_t shift = 0;
    for (; multiplier <= INT16_MAX / 2.0 && shift < 31; shift++)
        multiplier *= 2.0;
    return (midge_sigmoid_params){unary.params.count, (int32_t)MIDGE_MIN(multiplier, INT32_MAX),
                                  shift, is_tanh};
}

midge_status midge_lower_sigmoid_q16(midge_node *node) {
    const midge_sigmoid_params params = midge_sigmoid_of(node);
    return midge_emit_in_place(node, &midge_step_sigmoid_q16, &params, sizeof params);
}

midge_status midge_lower_sqrt_q16(midge_node *node) {
    unary_node unary;
    read_unary_node(node, &unary);
    const midge_sqrt_params params = {unary.params.count, unary.input.zero_point, unary.input.scale,
                                      unary.output.scale};
    return midge_emit_in_place(node, &midge_step_sqrt_q16, &params, sizeof params);
}
