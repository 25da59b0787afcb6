#include "backends/cpu/checked_maps.h"

#include "backends/cpu/chain.h"
#include "backends/cpu/maps.h"
#include "base/shape.h"
#include "steps/cpu/integer_checks.h"

bool midge_is_checked_map(const midge_node *node) {
    const int32_t code = node->def->code;
    return (code == TFL_OP_DIV || code == TFL_OP_FLOOR_DIV || code == TFL_OP_FLOOR_MOD ||
            code == TFL_OP_POW) &&
           midge_node_input(node, 0).type != MIDGE_FLOAT32 && midge_is_map(node);
}

midge_status midge_lower_checked_map(midge_node_group *fused) {
    midge_node *node = &fused->nodes[0];
    const midge_tensor b = midge_node_input(node, 1);
    const midge_integer_check_params params = {(uint32_t)midge_shape_count(&b.shape),
                                               midge_type_size(b.type)};
    const midge_operand operand = midge_operand_of(node, &b);
    MIDGE_TRY(midge_emit(node,
                         node->def->code == TFL_OP_POW ? &midge_step_vector_check_exponents
                                                       : &midge_step_vector_check_divisors,
                         &params, sizeof params, &operand));
    return midge_lower_chain(fused);
}
