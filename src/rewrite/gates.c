// Replaces the nodes of an activation that multiplies x by a gate with one operator:
//
//     x * logistic(x)                                            midge.silu
//     x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3)))      GELU, in its approximate form
//
// Models bracket the second in many ways, so this pass multiplies it out as a polynomial.

#include <float.h>
#include <math.h>

#include "base/shape.h"
#include "midge/operators.h"
#include "rewrite/match.h"
#include "rewrite/passes.h"

// The bits of a term's number: the power of x, and whether the tanh is a factor.
enum { POWER_MASK = 3, WITH_TANH = 4, TERMS = 8 };

typedef struct {
    float coefficients[TERMS];
} gate_polynomial;

static const gate_polynomial tanh_argument = {{[1] = 0.797884561f, [3] = 0.797884561f * 0.044715f}};
static const gate_polynomial gelu_polynomial = {{[1] = 0.5f, [1 | WITH_TANH] = 0.5f}};

typedef struct {
    midge_match match;
    midge_ir_tensor *x;
    int visits_left;
} gelu_search;

static bool is_close(const gate_polynomial *a, const gate_polynomial *b) {
    for (size_t i = 0; i < TERMS; i++) {
        const float wanted = b->coefficients[i];
        if (!(fabsf(a->coefficients[i] - wanted) <= 4 * FLT_EPSILON * wanted))
            return false;
    }
    return true;
}

// Adds a term. Fails if it is there already, since then the two might cancel.
static bool add_term(gate_polynomial *sum, size_t term, float coefficient) {
    if (coefficient != 0 && sum->coefficients[term] != 0)
        return false;
    sum->coefficients[term] += coefficient;
    return true;
}

static bool add_polynomials(const gate_polynomial *a, const gate_polynomial *b,
                            gate_polynomial *sum) {
    *sum = *a;
    for (size_t i = 0; i < TERMS; i++) {
        if (!add_term(sum, i, b->coefficients[i]))
            return false;
    }
    return true;
}

static bool multiply_polynomials(const gate_polynomial *a, const gate_polynomial *b,
                                 gate_polynomial *product) {
    *product = (gate_polynomial){{0}};
    for (size_t i = 0; i < TERMS; i++) {
        for (size_t j = 0; j < TERMS; j++) {
            if (a->coefficients[i] == 0 || b->coefficients[j] == 0)
                continue;
            if ((i & POWER_MASK) + (j & POWER_MASK) > POWER_MASK || (i & j & WITH_TANH) ||
                !add_term(product, i + j, a->coefficients[i] * b->coefficients[j]))
                return false;
        }
    }
    return true;
}

static bool set_monomial(gate_polynomial *result, size_t term, float coefficient) {
    *result = (gate_polynomial){{0}};
    return add_term(result, term, coefficient);
}

// The power of x that the tensor is, if it is x or a SQUARE or POW of x. Otherwise 0.
static size_t match_power(gelu_search *state, const midge_ir_tensor *tensor) {
    if (tensor == state->x)
        return 1;
    const midge_ir_node *square = midge_match_writer(&state->match, tensor, TFL_OP_SQUARE);
    const midge_ir_node *power = midge_match_writer(&state->match, tensor, TFL_OP_POW);
    if ((!square && !power) || tensor->writer->inputs[0] != state->x)
        return 0;
    if (square || midge_scalar_equals(power->inputs[1], 2))
        return 2;
    return midge_scalar_equals(power->inputs[1], 3) ? 3 : 0;
}

// NOLINTNEXTLINE(misc-no-recursion): `visits_left` bounds it.
static bool read_polynomial(gelu_search *state, const midge_ir_tensor *tensor,
                            gate_polynomial *result) {
    if (state->visits_left-- <= 0)
        return false;
    float scalar;
    if (midge_is_scalar(tensor,
                        &scalar)) // A vast or tiny one could make a partial result overflow.
        return scalar >= 0x1p-6f && scalar <= 0x1p6f && set_monomial(result, 0, scalar);
    const size_t power = match_power(state, tensor);
    if (power)
        return set_monomial(result, power, 1);

    gate_polynomial a, b;
    const midge_ir_node *node = midge_match_writer(&state->match, tensor, TFL_OP_TANH);
    if (node)
        return read_polynomial(state, node->inputs[0], &a) && is_close(&a, &tanh_argument) &&
               set_monomial(result, WITH_TANH, 1);
    const midge_ir_node *sum = midge_match_writer(&state->match, tensor, TFL_OP_ADD);
    node = sum ? sum : midge_match_writer(&state->match, tensor, TFL_OP_MUL);
    return node && read_polynomial(state, node->inputs[0], &a) &&
           read_polynomial(state, node->inputs[1], &b) &&
           (sum ? add_polynomials : multiply_polynomials)(&a, &b, result);
}

static bool can_replace(const midge_match *match, const midge_ir_tensor *x) {
    return x->type == MIDGE_FLOAT32 &&
           midge_shape_equal(&x->shape, &match->nodes[0]->outputs[0]->shape) &&
           midge_match_is_closed(match);
}

static bool is_gelu_of(const midge_ir_node *node, midge_ir_tensor *x) {
    gelu_search state = {midge_match_start(node), x, MIDGE_MATCH_MAX_NODES};
    gate_polynomial result;
    return read_polynomial(&state, node->outputs[0], &result) &&
           is_close(&result, &gelu_polynomial) && can_replace(&state.match, x);
}

// Returns x if a MUL computes GELU(x), and otherwise NULL. The x is a factor, or a factor of one.
static midge_ir_tensor *match_gelu(const midge_ir_node *node) {
    for (uint32_t side = 0; side < 2; side++) {
        if (is_gelu_of(node, node->inputs[side]))
            return node->inputs[side];
        const midge_ir_node *inner = node->inputs[side]->writer;
        for (uint32_t i = 0; i < 2 && midge_is_replaceable(inner, TFL_OP_MUL); i++) {
            if (is_gelu_of(node, inner->inputs[i]))
                return inner->inputs[i];
        }
    }
    return NULL;
}

// Returns x if a MUL computes x * logistic(x), and otherwise NULL.
static midge_ir_tensor *match_silu(const midge_ir_node *node) {
    for (uint32_t side = 0; side < 2; side++) {
        midge_match match = midge_match_start(node);
        const midge_ir_node *gate = midge_match_writer(&match, node->inputs[side], TFL_OP_LOGISTIC);
        if (gate && gate->inputs[0] == node->inputs[!side] && can_replace(&match, gate->inputs[0]))
            return gate->inputs[0];
    }
    return NULL;
}

void midge_fuse_gate(midge_ir *ir, midge_ir_node *node) {
    if (!midge_is_replaceable(node, TFL_OP_MUL))
        return;
    midge_ir_tensor *silu_input = match_silu(node);
    midge_ir_tensor *x = silu_input ? silu_input : match_gelu(node);
    if (!x)
        return;
    midge_ir_insert_before(ir, node);
    if (silu_input)
        midge_ir_add_fused(ir, midge_op_midge_silu.def, MIDGE_IR_INPUTS(x), node->outputs[0],
                           (midge_vector){0});
    else
        midge_ir_set_option(ir, midge_ir_add(ir, TFL_OP_GELU, MIDGE_IR_INPUTS(x), node->outputs[0]),
                            (midge_flat_value){TFL_GELU_OPTIONS_APPROXIMATE, true});
    midge_ir_remove(ir, node);
}
