#include "backends/cpu/quantized_softmax.h"

#include "base/shape.h"
#include "ops/nn/softmax.h"

bool midge_is_quantized_softmax(const midge_node *node) {
    // The reference step is faster on int16 rows that fill only a small part of a vector.
    enum { LEAST_Q16_DEPTH = 8 };
    if (node->def->code != TFL_OP_SOFTMAX)
        return false;
    const midge_tensor input = midge_node_input(node, 0);
    if (input.type == MIDGE_INT16)
        return midge_shape_from_end(&input.shape, 0) >= LEAST_Q16_DEPTH;
    return midge_type_in(input.type, MIDGE_SET_Q8) && midge_node_output(node, 0).type == input.type;
}

static midge_status fill_weights(midge_node *node, const midge_recipe *recipe, void *constant) {
    (void)node;
    midge_tabulate_softmax(recipe->argument, constant);
    return MIDGE_OK;
}

midge_operand midge_read_quantized_softmax(midge_node *node, midge_quantized_softmax *softmax) {
    const midge_type type = midge_node_input(node, 0).type;
    if (type == MIDGE_INT16) {
        *softmax = (midge_quantized_softmax){{.q16 = midge_softmax_q16_of(node)}, true};
        return midge_softmax_tables_operand(node);
    }
    *softmax = (midge_quantized_softmax){
        {.q8 = midge_softmax_q8_of(node, (int32_t)midge_type_lowest(type))}};
    return midge_derive(node, &(midge_recipe){fill_weights, &softmax->of.q8,
                                              .bytes = sizeof(midge_softmax_weights)});
}

midge_status midge_lower_quantized_softmax(midge_node_group *fused) {
    midge_node *node = midge_last_node(fused);
    midge_quantized_softmax params;
    midge_overwrite_input(node, 0);
    const midge_operand operands[] = {midge_input_operand(node, 0), midge_output_operand(node, 0),
                                      midge_read_quantized_softmax(node, &params)};
    return midge_emit(node, &midge_step_quantized_softmax, &params, sizeof params, operands);
}
