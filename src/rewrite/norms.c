// Replaces the nodes of a layer norm or an RMS norm with one fused operator.
//
// Let r be 1 / sqrt(variance + epsilon). Converters order the rest in many ways, such as
// (x - mean) * r * gain + bias, or x * r + (0 - r * mean). So this pass multiplies out a node's
// formula, and looks for the terms x * r * gain, -mean * r * gain and bias.

#include "base/shape.h"
#include "midge/operators.h"
#include "ops/nn/norm.h"
#include "rewrite/passes.h"
#include "rewrite/variance.h"

// How many nodes may lie between a norm's result and its square root, and its other operands.
enum { MOST_NODES_TO_ROOT = 4, MOST_NESTING = 6 };

// Shorter rows run faster as separate nodes, which take many square roots in one vector.
enum { LEAST_NORM_DEPTH = 32 };

typedef struct {
    midge_variance variance;
    const midge_ir_tensor *root; // It is r, or 1 / r if `is_divisor`.
    bool is_divisor;
    midge_ir_tensor *gain;
    midge_ir_tensor *bias;
} norm_pattern;

// Whether the tensor can be a gain or a bias for rows of this length.
static bool is_parameter(const midge_ir_tensor *tensor, int32_t depth) {
    return (tensor->is_constant || !tensor->writer) && tensor->type == MIDGE_FLOAT32 &&
           midge_shape_count(&tensor->shape) == depth;
}

// Multiplying out ---------------------------------------------------------------------------------

enum { FACTOR_X = 1, FACTOR_MEAN = 2, FACTOR_R = 4, MOST_TERMS = 3 };

typedef struct {
    unsigned factors;
    midge_ir_tensor *parameter; // A further factor, or NULL.
    bool is_negative;
} term;

typedef struct {
    term terms[MOST_TERMS];
    uint32_t count;
} formula;

static bool set_term(formula *result, term only) {
    *result = (formula){{only}, 1};
    return true;
}

static bool append_term(formula *result, term more) {
    if (result->count == MOST_TERMS)
        return false;
    result->terms[result->count++] = more;
    return true;
}

static bool add_formulas(const formula *a, const formula *b, bool subtracts, formula *result) {
    *result = *a;
    for (uint32_t i = 0; i < b->count; i++) {
        term more = b->terms[i];
        more.is_negative ^= subtracts;
        if (!append_term(result, more))
            return false;
    }
    return true;
}

// Fails if a term would have a factor twice, or two parameters.
static bool multiply_formulas(const formula *a, const formula *b, formula *result) {
    result->count = 0;
    for (uint32_t i = 0; i < a->count * b->count; i++) {
        const term p = a->terms[i / b->count], q = b->terms[i % b->count];
        const term product = {p.factors | q.factors, p.parameter ? p.parameter : q.parameter,
                              p.is_negative != q.is_negative};
        if ((p.factors & q.factors) || (p.parameter && q.parameter) ||
            !append_term(result, product))
            return false;
    }
    return result->count > 0;
}

// Which of a row and a column decide the value of a formula.
typedef struct {
    bool row;
    bool column;
} dependence;

static dependence dependence_of(const formula *of) {
    dependence found = {false, false};
    for (uint32_t i = 0; i < of->count; i++) {
        found.row |= of->terms[i].factors != 0;
        found.column |= (of->terms[i].factors & FACTOR_X) || of->terms[i].parameter;
    }
    return found;
}

// Whether a node's broadcasting pairs each element with the values for its own row and column.
static bool broadcasts_in_line(const midge_variance *sizes, const midge_ir_node *node,
                               const formula inputs[2], const formula *result) {
    const midge_shape *shape = &node->outputs[0]->shape;
    const dependence output = dependence_of(result);
    for (uint32_t i = 0; i < 2; i++) {
        const bool is_repeated = output.column && !dependence_of(&inputs[i]).column;
        if (!midge_broadcast_repeats(&node->inputs[i]->shape, shape,
                                     is_repeated ? sizes->depth : 1))
            return false;
    }
    return midge_shape_count(shape) ==
           (output.row ? sizes->rows : 1) * (output.column ? sizes->depth : 1);
}

// Whether the tensor is a single factor, or is 0, 1 or -1.
static bool read_factor(norm_pattern *found, midge_ir_tensor *tensor, formula *result) {
    float scalar;
    if (midge_is_scalar(tensor, &scalar)) {
        *result = (formula){{{.is_negative = scalar < 0}}, scalar != 0};
        return scalar == 0 || scalar == 1 || scalar == -1;
    }
    if (midge_match_reshapes(NULL, tensor) == found->variance.x)
        return set_term(result, (term){FACTOR_X});
    if (is_parameter(tensor, found->variance.depth))
        return set_term(result, (term){.parameter = tensor});
    if (midge_match_reshapes(&found->variance.match, tensor) == found->root)
        return !found->is_divisor && set_term(result, (term){FACTOR_R});
    return midge_match_row_mean(&found->variance, tensor) && set_term(result, (term){FACTOR_MEAN});
}

static bool is_arithmetic(const midge_ir_node *node) {
    return midge_is_replaceable(node, TFL_OP_ADD) || midge_is_replaceable(node, TFL_OP_SUB) ||
           midge_is_replaceable(node, TFL_OP_MUL) || midge_is_replaceable(node, TFL_OP_DIV);
}

// NOLINTNEXTLINE(misc-no-recursion): `nesting` bounds it.
static bool multiply_out(norm_pattern *found, midge_ir_tensor *tensor, int nesting,
                         formula *result) {
    if (read_factor(found, tensor, result))
        return true;
    if (nesting == MOST_NESTING)
        return false;
    midge_match *match = &found->variance.match;
    tensor = midge_match_reshapes(match, tensor);
    formula inputs[2] = {0};
    const midge_ir_node *node = midge_match_writer(match, tensor, TFL_OP_NEG);
    if (node)
        return multiply_out(found, node->inputs[0], nesting + 1, &inputs[1]) &&
               add_formulas(&inputs[0], &inputs[1], true, result);

    if (!is_arithmetic(tensor->writer))
        return false;
    const int32_t code = tensor->writer->opcode.builtin;
    node = midge_match_writer(match, tensor, code);
    if (!node || !multiply_out(found, node->inputs[0], nesting + 1, &inputs[0]))
        return false;
    const bool has_second = code == TFL_OP_DIV
                                ? found->is_divisor &&
                                      midge_match_reshapes(match, node->inputs[1]) == found->root &&
                                      set_term(&inputs[1], (term){FACTOR_R})
                                : multiply_out(found, node->inputs[1], nesting + 1, &inputs[1]);
    const bool is_sum = code == TFL_OP_ADD || code == TFL_OP_SUB;
    return has_second &&
           (is_sum ? add_formulas(&inputs[0], &inputs[1], code == TFL_OP_SUB, result)
                   : multiply_formulas(&inputs[0], &inputs[1], result)) &&
           broadcasts_in_line(&found->variance, node, inputs, result);
}

// Matching ----------------------------------------------------------------------------------------

static const term *find_term(const formula *in, unsigned factors, bool is_negative) {
    for (uint32_t i = 0; i < in->count; i++) {
        if (in->terms[i].factors == factors && in->terms[i].is_negative == is_negative)
            return &in->terms[i];
    }
    return NULL;
}

static bool match_terms(norm_pattern *found, const formula *result) {
    const term *scaled = find_term(result, FACTOR_X | FACTOR_R, false);
    const term *shift = find_term(result, FACTOR_MEAN | FACTOR_R, true);
    const term *bias = find_term(result, 0, false);
    if (!scaled || (shift != NULL) != found->variance.is_centered ||
        (shift && shift->parameter != scaled->parameter))
        return false;
    found->gain = scaled->parameter;
    found->bias = bias ? bias->parameter : NULL;
    return result->count == 1u + (shift != NULL) + (found->bias != NULL);
}

// Whether `last` computes a norm in which `root` is the square root of the variance, or its
// inverse.
static bool match_with_root(norm_pattern *found, const midge_ir_node *last,
                            const midge_ir_node *root) {
    const bool is_power = midge_is_replaceable(root, TFL_OP_POW);
    const bool is_divisor = midge_is_replaceable(root, TFL_OP_SQRT) ||
                            (is_power && midge_scalar_equals(root->inputs[1], 0.5f));
    if (!is_divisor && !midge_is_replaceable(root, TFL_OP_RSQRT) &&
        !(is_power && midge_scalar_equals(root->inputs[1], -0.5f)))
        return false;
    *found = (norm_pattern){{midge_match_start(last)}, root->outputs[0], is_divisor};
    formula result;
    return midge_match_writer(&found->variance.match, found->root, root->opcode.builtin) &&
           midge_match_variance(&found->variance, root->inputs[0]) &&
           found->variance.depth >= LEAST_NORM_DEPTH &&
           multiply_out(found, last->outputs[0], 0, &result) && match_terms(found, &result) &&
           midge_match_is_closed(&found->variance.match);
}

// Tries each square root that `node` reads, directly or through arithmetic.
// NOLINTNEXTLINE(misc-no-recursion): `distance` bounds it.
static bool match_norm(norm_pattern *found, const midge_ir_node *last, const midge_ir_node *node,
                       int distance) {
    if (!is_arithmetic(node))
        return distance > 0 && match_with_root(found, last, node);
    for (uint32_t i = 0; i < 2 && distance < MOST_NODES_TO_ROOT; i++) {
        const midge_ir_node *writer = midge_match_reshapes(NULL, node->inputs[i])->writer;
        if (writer && match_norm(found, last, writer, distance + 1))
            return true;
    }
    return false;
}

// Replacing ---------------------------------------------------------------------------------------

// Adds a fused norm whose output has the shape of its input, and a RESHAPE if `result` has another.
static midge_ir_node *add_norm(midge_ir *ir, const midge_op_def *def,
                               midge_ir_tensor *const inputs[MIDGE_NORM_INPUTS],
                               midge_ir_tensor *result) {
    const midge_shape *shape = &inputs[MIDGE_NORM_X]->shape;
    midge_ir_tensor *output = midge_shape_equal(shape, &result->shape)
                                  ? result
                                  : midge_ir_new_tensor(ir, MIDGE_FLOAT32, shape);
    midge_ir_node *node = midge_ir_add_fused(ir, def, (midge_ir_inputs){inputs, MIDGE_NORM_INPUTS},
                                             output, (midge_vector){0});
    if (output != result)
        midge_ir_add_reshape(ir, output, result);
    return node;
}

static void replace_norm(midge_ir *ir, midge_ir_node *last, const norm_pattern *found) {
    const midge_variance *variance = &found->variance;
    midge_ir_insert_before(ir, last);
    midge_ir_tensor *x = variance->x;
    if (midge_shape_from_end(&x->shape, 0) != variance->depth) {
        x = midge_ir_new_tensor(ir, MIDGE_FLOAT32,
                                &(midge_shape){2, {variance->rows, variance->depth}});
        midge_ir_add_reshape(ir, variance->x, x);
    }
    midge_ir_tensor *const inputs[] = {
        x, midge_ir_literal(ir, MIDGE_FLOAT32, &(midge_shape){0}, &variance->epsilon), found->gain,
        found->bias};
    add_norm(ir,
             variance->is_centered ? midge_op_midge_layer_norm.def : midge_op_midge_rms_norm.def,
             inputs, last->outputs[0]);
    midge_ir_remove(ir, last);
}

// A gain or bias that follows ---------------------------------------------------------------------

// The operator of a norm that this pass has added, or NULL for any other node.
static const midge_op_def *def_of_norm(const midge_ir_node *node) {
    const midge_op_def *const defs[] = {midge_op_midge_layer_norm.def, midge_op_midge_rms_norm.def};
    for (size_t i = 0; node && i < MIDGE_COUNT(defs); i++) {
        if (node->opcode.custom_name == defs[i]->custom_name)
            return defs[i];
    }
    return NULL;
}

// Whether the one reader of `tensor` is all that needs it, or the `source` that it is a reshape of.
static bool has_one_use(const midge_ir_tensor *tensor, const midge_ir_tensor *source) {
    for (; tensor->reads == 1 && !tensor->is_visible; tensor = tensor->writer->inputs[0]) {
        if (tensor == source)
            return true;
    }
    return false;
}

// Whether a tensor could be written as late as `place`, because no earlier node reads it.
static bool can_wait_until(const midge_ir_tensor *tensor, const midge_ir_node *place) {
    enum { MOST_NODES_PASSED = 8 };
    const midge_ir_node *node = tensor->writer->next;
    for (int passed = 0; node != place && passed < MOST_NODES_PASSED; passed++, node = node->next) {
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i] == tensor)
                return false;
        }
    }
    return node == place;
}

// Makes a MUL or ADD part of the fused norm that its input `side` comes from. If other nodes read
// the norm's result without gain and bias, that becomes its second output.
static bool join_norm(midge_ir *ir, midge_ir_node *node, uint32_t side, uint32_t role) {
    midge_ir_tensor *value = midge_match_reshapes(NULL, node->inputs[side]);
    midge_ir_tensor *parameter = node->inputs[!side], *result = node->outputs[0];
    midge_ir_node *old = value->writer;
    const midge_op_def *def = def_of_norm(old);
    if (!def || value != old->outputs[0] || old->inputs[role] || old->inputs[MIDGE_NORM_BIAS] ||
        !is_parameter(parameter, midge_shape_from_end(&value->shape, 0)) ||
        midge_shape_count(&result->shape) != midge_shape_count(&value->shape) ||
        !midge_broadcast_repeats(&parameter->shape, &result->shape, 1))
        return false;
    const bool is_shared = !has_one_use(node->inputs[side], value);
    midge_ir_tensor *second = is_shared ? value : old->output_count > 1 ? old->outputs[1] : NULL;
    // A parameter that a node writes, such as a DEQUANTIZE, may not exist yet at the old norm.
    if ((is_shared && old->inputs[MIDGE_NORM_GAIN]) ||
        (parameter->writer && second && !can_wait_until(second, node)))
        return false;

    midge_ir_tensor *inputs[MIDGE_NORM_INPUTS];
    for (uint32_t i = 0; i < MIDGE_NORM_INPUTS; i++)
        inputs[i] = i == role ? parameter : old->inputs[i];
    midge_ir_insert_before(ir, parameter->writer ? node : old);
    midge_ir_node *joined = add_norm(ir, def, inputs, result);
    if (second)
        midge_ir_add_output(ir, joined, second);
    midge_ir_remove(ir, old);
    midge_ir_remove(ir, node);
    return true;
}

void midge_fuse_norm(midge_ir *ir, midge_ir_node *node) {
    norm_pattern found;
    if (match_norm(&found, node, node, 0)) {
        replace_norm(ir, node, &found);
    } else if (midge_is_replaceable(node, TFL_OP_MUL) || midge_is_replaceable(node, TFL_OP_ADD)) {
        const uint32_t role =
            node->opcode.builtin == TFL_OP_MUL ? MIDGE_NORM_GAIN : MIDGE_NORM_BIAS;
        if (!join_norm(ir, node, 0, role))
            join_norm(ir, node, 1, role);
    }
}
