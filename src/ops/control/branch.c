// IF and STABLEHLO_CASE, which call the subgraph that their first input selects, and
// STABLEHLO_COMPOSITE, which has just one: its decomposition.

#include "ops/control/branch.h"

#include "ops/control/call.h"

typedef struct {
    MIDGE_WIDE(midge_callee *, callees); // One for each branch, or just one if the choice is known.
    uint32_t count;
} branch_options;

static uint32_t first_argument(const midge_node *node) {
    return node->def->code != TFL_OP_STABLEHLO_COMPOSITE;
}

static midge_status find_branch(midge_node *node, uint32_t branch, midge_call_site *site) {
    MIDGE_TRY(midge_find_call(node, branch, first_argument(node), site));
    return midge_expect_results(node, site);
}

static bool same_result_shapes(midge_callee a, midge_callee b) {
    for (uint32_t i = 0; i < a.graph->file.outputs.count; i++) {
        const midge_tensor from_a = midge_call_result(a, i), from_b = midge_call_result(b, i);
        if (!midge_shape_equal(&from_a.shape, &from_b.shape))
            return false;
    }
    return true;
}

// Prepares `count` branches from `first`. Sets *fixed if all of them can be planned now and their
// results have the same shapes.
static midge_status prepare_branches(midge_node *node, uint32_t first, uint32_t count,
                                     bool *fixed) {
    branch_options *self = node->options;
    self->count = count;
    self->callees =
        midge_allocate(node->graph->memory, MIDGE_TEMPORARY, count, sizeof *self->callees);
    if (!self->callees)
        return MIDGE_ERROR_MEMORY;
    *fixed = true;
    for (uint32_t i = 0; *fixed && i < count; i++) {
        midge_call_site site;
        MIDGE_TRY(find_branch(node, first + i, &site));
        MIDGE_TRY(midge_prepare_call(node, &site, &self->callees[i]));
        *fixed = self->callees[i].graph && same_result_shapes(self->callees[0], self->callees[i]);
    }
    return *fixed ? midge_take_result_shapes(node, self->callees[0]) : MIDGE_OK;
}

static midge_status prepare_known_branch(midge_node *node, uint32_t branch) {
    bool fixed;
    MIDGE_TRY(prepare_branches(node, branch, 1, &fixed));
    if (fixed)
        return MIDGE_OK;
    midge_call_site site;
    MIDGE_TRY(find_branch(node, branch, &site));
    return midge_evaluate_call(node, &site);
}

// IF is treated as a CASE whose index is the condition, so "else" is branch 0.
static midge_status prepare_choice(midge_node *node) {
    midge_tensor selector = midge_node_input(node, 0);
    const uint32_t count = midge_node_callees(node).count;
    MIDGE_TRY(midge_expect_count(node, &selector, 1));
    if (count == 0)
        return midge_invalid(node, "has no branches");
    if (!selector.data || midge_node_is_variable(node, &selector)) {
        bool fixed;
        MIDGE_TRY(prepare_branches(node, 0, count, &fixed));
        if (fixed)
            return MIDGE_OK;
        MIDGE_TRY(midge_node_read(node, &selector));
    }
    // An index out of range selects the last branch.
    const uint32_t index = (uint32_t)midge_integer_at(&selector, 0);
    return prepare_known_branch(node, MIDGE_MIN(index, count - 1));
}

static midge_status prepare_composite(midge_node *node) {
    return prepare_known_branch(node, 0);
}

midge_graph *midge_decomposition_of(const midge_node *node) {
    return ((const branch_options *)node->options)->callees[0].graph;
}

static midge_status lower_branch(midge_node *node) {
    const branch_options *self = node->options;
    if (self->count == 1)
        return midge_lower_call(node, self->callees[0], first_argument(node));

    const midge_tensor selector = midge_node_input(node, 0);
    const int32_t last = (int32_t)self->count - 1;
    for (int32_t i = 0; i <= last; i++) {
        const midge_when_params test = {.type = (int32_t)selector.type,
                                        .min = i < last ? i : 0,
                                        .max = i < last ? i : last - 1,
                                        .is_outside = i == last};
        midge_block_start block;
        MIDGE_TRY(midge_begin_when(node, midge_operand_of(node, &selector), test, &block));
        MIDGE_TRY(midge_lower_call(node, self->callees[i], first_argument(node)));
        midge_end_block(node, block);
    }
    return MIDGE_OK;
}

// Limits of IF, STABLEHLO_CASE: branches whose results differ in shape need the heap, unless the
// choice is constant. Calls nest at most 16 deep.
static const midge_op_def if_def = {TFL_OP_IF,
                                    {1, MIDGE_ANY_COUNT, MIDGE_ANY_COUNT},
                                    .has_effects = true,
                                    .options_size = sizeof(branch_options),
                                    .prepare = prepare_choice};
static const midge_op_def case_def = {TFL_OP_STABLEHLO_CASE,
                                      {1, MIDGE_ANY_COUNT, MIDGE_ANY_COUNT},
                                      .has_effects = true,
                                      .options_size = sizeof(branch_options),
                                      .prepare = prepare_choice};
// Limits of STABLEHLO_COMPOSITE: it runs its decomposition, whatever its name.
static const midge_op_def composite = {TFL_OP_STABLEHLO_COMPOSITE,
                                       {0, MIDGE_ANY_COUNT, MIDGE_ANY_COUNT},
                                       .has_effects = true,
                                       .options_size = sizeof(branch_options),
                                       .prepare = prepare_composite};

const midge_operator midge_op_if = {&if_def, MIDGE_SET(MIDGE_BOOL), .lower = lower_branch};
const midge_operator midge_op_stablehlo_case = {&case_def, MIDGE_SET(MIDGE_INT32),
                                                .lower = lower_branch};
const midge_operator midge_op_stablehlo_composite = {&composite, .lower = lower_branch};
