#include "graph/requantize.h"

#include <float.h>
#include <math.h>

enum {
    CONVERTIBLE = MIDGE_SET_Q8 | MIDGE_SET_Q16,
    INTEGERS = MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED | MIDGE_SET_Q4 | MIDGE_SET(MIDGE_UINT4),
};

bool midge_quantized_alike(const midge_tensor *a, const midge_tensor *b) {
    if (a->type != b->type || !midge_type_in(a->type, INTEGERS) || a->scale == 0.0f ||
        b->scale == 0.0f)
        return true;
    // As a fraction of the type's range.
    const float half_step = midge_type_bits(a->type) <= 8 ? 0x1p-9f : 0x1p-17f;
    return a->zero_point == b->zero_point && fabsf(a->scale - b->scale) <= half_step * b->scale;
}

// A node may drop or add channels, but each that it keeps must keep its scale and zero point.
static bool channels_alike(const midge_quantization *few, const midge_quantization *many) {
    int32_t found = 0;
    for (int32_t i = 0; i < (int32_t)many->scales.count; i++) {
        const int32_t next = few->scales.count == 1 ? 0 : found;
        found += next < (int32_t)few->scales.count &&
                 midge_quantization_scale(few, next) == midge_quantization_scale(many, i) &&
                 midge_quantization_zero_point(few, next) == midge_quantization_zero_point(many, i);
    }
    return few->scales.count == 0 ||
           (uint32_t)found == (few->scales.count == 1 ? many : few)->scales.count;
}

static bool is_convertible(const midge_tensor *tensor) {
    return midge_type_in(tensor->type, CONVERTIBLE) && tensor->scale > 0.0f &&
           tensor->scale <= FLT_MAX && tensor->zero_point >= midge_type_lowest(tensor->type) &&
           tensor->zero_point <= (int32_t)midge_type_highest(tensor->type);
}

midge_status midge_compare_quantization(midge_node *node, const midge_tensor *input,
                                        const midge_tensor *output) {
    if (input->type != output->type || !midge_type_in(input->type, INTEGERS))
        return MIDGE_OK;
    const midge_quantization a = midge_node_quantization(node, input);
    const midge_quantization b = midge_node_quantization(node, output);
    const bool a_has_fewer = a.scales.count < b.scales.count;
    if (a.scales.count > 1 || b.scales.count > 1
            ? channels_alike(a_has_fewer ? &a : &b, a_has_fewer ? &b : &a)
            : midge_quantized_alike(input, output))
        return MIDGE_OK;
    midge_node_record *record = &node->graph->nodes[node->index];
    record->requantizes = true;
    // A node that is already folded has no steps, so no conversion can be added to it.
    if (is_convertible(input) && is_convertible(output) && !record->folded)
        return MIDGE_OK;
    return midge_unsupported_tensor(node, input, "must have the scale and zero point of tensor %d",
                                    (int)output->index);
}

// Arithmetic on int32 and int64 works on the stored values, so any scales must be equal.
static bool computes_wide_integers(const midge_node *node) {
    const midge_op_def *def = node->def;
    const midge_type type = midge_node_output_type(node, 0);
    return (type == MIDGE_INT32 || type == MIDGE_INT64) && !def->copied_inputs &&
           !def->has_effects && def->code >= 0 && def->code != TFL_OP_QUANTIZE &&
           def->code != TFL_OP_CUSTOM;
}

static MIDGE_OWN_FRAME midge_status compare_copy(midge_node *node, uint32_t from, uint32_t to) {
    const midge_tensor input = midge_node_input(node, from), output = midge_node_output(node, to);
    return midge_compare_quantization(node, &input, &output);
}

midge_status midge_check_copied_inputs(midge_node *node) {
    const bool checks_all = computes_wide_integers(node);
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        for (uint32_t copy = 0;
             (checks_all || midge_copies_input(node, i)) && copy < midge_copy_count(node); copy++) {
            MIDGE_TRY(compare_copy(node, i, copy));
        }
    }
    if (node->def->copied_inputs && midge_node_requantizes(node) &&
        !node->graph->settings->lower_requantizing)
        return midge_unsupported(
            node,
            "changes a scale or zero point, which needs the registration midge_op_requantize");
    return MIDGE_OK;
}
