// RANDOM_UNIFORM, RANDOM_STANDARD_NORMAL and MULTINOMIAL. Each node keeps its own generator state.

#include "ops/movement/axes.h"
#include "steps/random/random.h"

static int64_t seed_in(const midge_node *node, midge_field field) {
    return midge_table_integer(midge_file_options(&node->file, field), field);
}

static midge_seed read_seed(const midge_node *node) {
    const int64_t first = seed_in(node, TFL_RANDOM_OPTIONS_SEED);
    const int64_t second = seed_in(node, TFL_RANDOM_OPTIONS_SEED2);
    // Without seeds, each node has its own stream, which the interpreter's seed decides.
    const uint64_t seed = node->graph->settings->random_seed;
    if (first == 0 && second == 0)
        return (midge_seed){{midge_node_number(node), 1 + (uint32_t)seed},
                            {node->graph->file.index, 1 + (uint32_t)(seed >> 32)}};
    // LiteRT keeps only the low half of each seed, and extends its sign.
    const int32_t key = (int32_t)first, stream = (int32_t)second;
    return (midge_seed){{(uint32_t)key, key < 0 ? UINT32_MAX : 0},
                        {(uint32_t)stream, stream < 0 ? UINT32_MAX : 0}};
}

static midge_status prepare_fill(midge_node *node) {
    midge_shape shape;
    MIDGE_TRY(midge_read_extents(node, 0, &shape));
    return midge_node_set_output(node, 0, MIDGE_FLOAT32, &shape);
}

static midge_status lower_fill(midge_node *node, const midge_step_kind *kind) {
    const midge_tensor output = midge_node_output(node, 0);
    const midge_random_params params = {read_seed(node), midge_shape_count(&output.shape)};
    const midge_operand operands[] = {midge_operand_of(node, &output),
                                      midge_node_state(node, sizeof(uint64_t))};
    return midge_emit(node, kind, &params, sizeof params, operands);
}

static midge_status lower_uniform(midge_node *node) {
    return lower_fill(node, &midge_step_random_uniform);
}

static midge_status lower_normal(midge_node *node) {
    return lower_fill(node, &midge_step_random_normal);
}

static midge_status prepare_multinomial(midge_node *node) {
    const midge_tensor logits = midge_node_input(node, 0), output = midge_node_output(node, 0);
    MIDGE_TRY(midge_expect_rank(node, &logits, 2));
    if (logits.shape.dims[1] == 0)
        return midge_invalid_tensor(node, &logits, "has no classes");
    midge_shape shape = {2, {logits.shape.dims[0]}};
    MIDGE_TRY(midge_read_list(node, 1, 1, &shape.dims[1]));
    return midge_node_set_output(node, 0, midge_index_type(&output), &shape);
}

static midge_status lower_multinomial(midge_node *node) {
    const midge_tensor logits = midge_node_input(node, 0), output = midge_node_output(node, 0);
    if (output.bytes == 0)
        return MIDGE_OK;
    const midge_multinomial_params params = {
        .seed = read_seed(node),
        .rows = logits.shape.dims[0],
        .classes = logits.shape.dims[1],
        .samples = output.shape.dims[1],
        .output_type = (int32_t)output.type,
    };
    const midge_operand operands[] = {
        midge_operand_of(node, &logits),
        midge_operand_of(node, &output),
        midge_node_state(node, sizeof(uint64_t)),
        midge_scratch(node, (uint64_t)params.classes * sizeof(double)),
    };
    return midge_emit(node, &midge_step_multinomial, &params, sizeof params, operands);
}

// Limits of RANDOM_UNIFORM, RANDOM_STANDARD_NORMAL, MULTINOMIAL: in a fixed buffer, a node without
// seeds always draws the same sequence unless `midge_options.random_seed` is set.
static const midge_op_def uniform = {
    TFL_OP_RANDOM_UNIFORM, {1, 1, 1}, .has_effects = true, .prepare = prepare_fill};

static const midge_op_def normal = {
    TFL_OP_RANDOM_STANDARD_NORMAL, {1, 1, 1}, .has_effects = true, .prepare = prepare_fill};

// Limits of MULTINOMIAL: a row with no finite logit fails the run.
static const midge_op_def multinomial = {
    TFL_OP_MULTINOMIAL, {2, 2, 1}, .has_effects = true, .prepare = prepare_multinomial};

const midge_operator midge_op_random_uniform = {&uniform, MIDGE_SET(MIDGE_INT32),
                                                .lower = lower_uniform};
const midge_operator midge_op_random_standard_normal = {&normal, MIDGE_SET(MIDGE_INT32),
                                                        .lower = lower_normal};
const midge_operator midge_op_multinomial = {&multinomial, MIDGE_SET_F32,
                                             .lower = lower_multinomial};
