#include "closeness.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/shape.h"
#include "base/type.h"
#include "fuzz.h"
#include "numeric/real.h"
#include "runtime/heap/inspect.h"

// Tensors -----------------------------------------------------------------------------------------

static size_t real_count(const midge_tensor *tensor) {
    const bool has_reals = tensor->data && midge_type_in(tensor->type, MIDGE_SET_REAL);
    return has_reals ? (size_t)midge_shape_count(&tensor->shape) : 0;
}

bool is_same_real(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

double distance(const midge_tensor *a, const midge_tensor *b) {
    if (!midge_shape_equal(&a->shape, &b->shape) || a->bytes != b->bytes)
        return HUGE_VAL;
    if (!a->data || !b->data || !memcmp(a->data, b->data, a->bytes))
        return 0;
    double largest = real_count(a) ? 0 : HUGE_VAL;
    for (size_t i = 0; i < real_count(a); i++) {
        const double x = midge_load_real(a->type, a->data, i);
        const double y = midge_load_real(b->type, b->data, i);
        if (!is_same_real(x, y))
            largest = isunordered(x, y) ? HUGE_VAL : fmax(largest, fabs(x - y));
    }
    return largest;
}

// Above 0 if any bit differs, since a node may look at the sign of a zero or the bits of a NaN.
static double strict_distance(const midge_tensor *a, const midge_tensor *b) {
    const double apart = distance(a, b);
    return apart == 0 && a->data && b->data && memcmp(a->data, b->data, a->bytes) != 0 ? DBL_MIN
                                                                                       : apart;
}

typedef struct {
    double largest; // Of the finite elements.
    bool has_infinity;
    bool has_nan;
} extent;

static extent extent_of(const midge_tensor *tensor) {
    extent seen = {0};
    for (size_t i = 0; i < real_count(tensor); i++) {
        const double value = midge_load_real(tensor->type, tensor->data, i);
        seen.largest = isfinite(value) ? fmax(seen.largest, fabs(value)) : seen.largest;
        seen.has_infinity |= isinf(value) != 0;
        seen.has_nan |= isnan(value) != 0;
    }
    return seen;
}

// Nodes -------------------------------------------------------------------------------------------

typedef enum {
    STEEP,  // It may make much of a small difference, by rounding, comparing or dividing.
    GENTLE, // A difference grows by no more than the size of its inputs.
    SUM,    // The same for each of its terms, which may come in any order and may cancel.
} nature;

static nature nature_of(int32_t code) {
    switch (code) {
    case TFL_OP_AVERAGE_POOL_2D:
    case TFL_OP_BATCH_MATMUL:
    case TFL_OP_CONV_2D:
    case TFL_OP_CONV_3D:
    case TFL_OP_CONV_3D_TRANSPOSE:
    case TFL_OP_CUSTOM: // Of these, `cpu` takes only attention and a transposed convolution.
    case TFL_OP_DEPTHWISE_CONV_2D:
    case TFL_OP_FULLY_CONNECTED:
    case TFL_OP_MEAN:
    case TFL_OP_SUM:
    case TFL_OP_TRANSPOSE_CONV:
        return SUM;
    case TFL_OP_ABS:
    case TFL_OP_ADD:
    case TFL_OP_CONCATENATION:
    case TFL_OP_ELU:
    case TFL_OP_GELU:
    case TFL_OP_HARD_SWISH:
    case TFL_OP_LOGISTIC:
    case TFL_OP_MAXIMUM:
    case TFL_OP_MAX_POOL_2D:
    case TFL_OP_MINIMUM:
    case TFL_OP_MUL:
    case TFL_OP_NEG:
    case TFL_OP_PAD:
    case TFL_OP_PRELU:
    case TFL_OP_RELU:
    case TFL_OP_RELU6:
    case TFL_OP_RELU_N1_TO_1:
    case TFL_OP_RESHAPE:
    case TFL_OP_RESIZE_BILINEAR:
    case TFL_OP_SUB:
    case TFL_OP_TANH:
    case TFL_OP_TRANSPOSE:
        return GENTLE;
    default:
        return STEEP;
    }
}

bool is_steep(int32_t code) {
    return nature_of(code) == STEEP;
}

// What a node's inputs were like in the two runs.
typedef struct {
    double distance;
    double gain;  // The product of their sizes, each plus 1.
    double terms; // The most elements in one of them.
    bool has_infinity;
    bool has_wild_constant; // One that is not finite, has a huge scale, or has no values at hand.
    bool is_quantized;
    bool has_state;
    bool has_infinite_mask; // In the fourth input, if the node is attention.
} input_summary;

// Integers with such a scale may overflow a float in one order of multiplying and not in another.
static bool has_huge_scale(const midge_subgraph *subgraph, int32_t tensor) {
    const midge_vector scales = midge_file_quantization(subgraph, tensor).scales;
    for (uint32_t i = 0; i < scales.count; i++)
        if (midge_vector_float(scales, i) > 1e30f)
            return true;
    return false;
}

static input_summary summarize(const comparison *self, const midge_file_node *node) {
    input_summary all = {.gain = 1};
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        const int32_t index = midge_vector_int32(node->inputs, i);
        if (index < 0)
            continue;
        const midge_tensor input = midge_tensor_at(self->reference, index);
        const midge_tensor other = midge_tensor_at(self->cpu, index);
        const bool is_state = input.type == MIDGE_RESOURCE ||
                              midge_file_storage(&self->subgraph, index) == MIDGE_STORAGE_VARIABLE;
        const extent seen = extent_of(&input);
        all.distance = fmax(all.distance, is_state ? 0 : strict_distance(&input, &other));
        all.gain *= 1 + seen.largest;
        all.terms = fmax(all.terms, midge_shape_count(&input.shape));
        all.has_infinity |= seen.has_infinity;
        all.has_wild_constant |= (input.bytes && !input.data) ||
                                 (input.data == other.data && (seen.has_infinity || seen.has_nan));
        all.has_wild_constant |= has_huge_scale(&self->subgraph, index);
        all.is_quantized |= !midge_type_in(input.type, MIDGE_SET_F32 | MIDGE_SET(MIDGE_INT32));
        all.has_state |= is_state;
        all.has_infinite_mask |= i == 3 && seen.has_infinity;
    }
    return all;
}

typedef struct {
    double absolute; // Infinite if nothing can be said.
    double relative;
    bool allows_nan;   // In the place of any value.
    bool may_skip_nan; // The reference's NaN may be missing, as where attention skips a key.
} bound;

static bound bound_of(int32_t code, bool is_on_cpu, const input_summary *inputs, double largest) {
    const nature kind = nature_of(code);
    const bound none = {HUGE_VAL};
    if (!is_on_cpu)
        return inputs->distance > 0 ? none : (bound){0};
    if (inputs->distance > 0 && (kind == STEEP || inputs->is_quantized))
        return none;
    if (inputs->has_state) { // An LSTM feeds its own errors back.
        const bound of_state = {fmax(1e-3 * inputs->gain, 1e-5 * largest)};
        return inputs->gain < 1e4 && !inputs->has_infinity ? of_state : none;
    }
    // Of two near values, only one may overflow, or be the zero that turns an infinity into NaN.
    if (kind != SUM && inputs->distance > 0 && (inputs->has_infinity || inputs->gain > 1e30))
        return none;
    if (kind != SUM)
        return (bound){1e-5 + 2 * inputs->distance * inputs->gain, 1e-5};
    // A sum may overflow in one order and not in another, and padding may meet a weight or not.
    const double size = fmax(inputs->gain, largest);
    if (size > 1e30 || inputs->has_wild_constant)
        return none;
    const bool may_meet_zero = inputs->distance > 0 && inputs->has_infinity; // As above.
    return (bound){size * (1e-4 + inputs->distance * inputs->terms), 0,
                   may_meet_zero || (code == TFL_OP_CONV_2D && inputs->has_infinity),
                   may_meet_zero || (code == TFL_OP_CUSTOM && inputs->has_infinite_mask)};
}

static void compare_tensor(const midge_tensor *found, const midge_tensor *expected, bound limit) {
    if (limit.absolute == HUGE_VAL || distance(found, expected) == 0)
        return;
    require(real_count(found) && midge_shape_equal(&found->shape, &expected->shape),
            "cpu gives tensor %d other bits", found->index);
    if (midge_type_size(found->type) == 2 && limit.absolute > 0)
        limit.relative += 0x1p-7; // It may round to the next float16 or bfloat16.
    for (size_t i = 0; i < real_count(found); i++) {
        const double a = midge_load_real(found->type, found->data, i);
        const double b = midge_load_real(found->type, expected->data, i);
        require(is_same_real(a, b) || (limit.allows_nan && isnan(a)) ||
                    (limit.may_skip_nan && isnan(b)) ||
                    (isfinite(b) && fabs(a - b) <= limit.absolute + limit.relative * fabs(b)),
                "cpu gives element %zu of tensor %d as %g, not %g", i, found->index, a, b);
    }
}

bool calls_subgraphs(int32_t code) {
    return code == TFL_OP_CALL_ONCE || code == TFL_OP_IF || code == TFL_OP_WHILE ||
           code == TFL_OP_STABLEHLO_CASE || code == TFL_OP_STABLEHLO_COMPOSITE;
}

// This activation makes 1 of the least rounding error below zero.
static bool is_lstm_with_sign_bit(const midge_file_node *node) {
    static const midge_field fields[] = {
        TFL_LSTM_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_FUSED_ACTIVATION_FUNCTION,
    };
    for (size_t i = 0; i < MIDGE_COUNT(fields); i++) {
        if (midge_table_integer(midge_file_options(node, fields[i]), fields[i]) ==
            TFL_ACTIVATION_SIGN_BIT)
            return true;
    }
    return false;
}

// Returns whether its outputs are the same.
static bool compare_node(comparison *self, uint32_t index) {
    const midge_file_node node = midge_file_node_at(&self->subgraph, index);
    const int32_t code = midge_file_opcode(self->subgraph.file, node.opcode_index).builtin;
    const bool is_on_cpu = !strcmp(midge_node_backend(self->cpu, index), "cpu");
    input_summary inputs = summarize(self, &node);
    // The nodes of a subgraph are out of sight. A custom operator may keep state of its own.
    const bool may_have_state =
        inputs.has_state || calls_subgraphs(code) || (code == TFL_OP_CUSTOM && !is_on_cpu);
    if (calls_subgraphs(code) || (may_have_state && self->states_may_differ) ||
        (is_on_cpu && is_lstm_with_sign_bit(&node)))
        inputs.distance = HUGE_VAL;
    self->states_may_differ |= may_have_state && (inputs.distance > 0 || is_on_cpu);
    self->fusion_may_show |= code == TFL_OP_DEPTHWISE_CONV_2D && inputs.has_wild_constant;

    bool is_same = true;
    for (uint32_t i = 0; i < node.outputs.count; i++) {
        const int32_t output = midge_vector_int32(node.outputs, i);
        const midge_tensor found = midge_tensor_at(self->cpu, output);
        const midge_tensor expected = midge_tensor_at(self->reference, output);
        if (inputs.distance < HUGE_VAL)
            compare_tensor(&found, &expected,
                           bound_of(code, is_on_cpu, &inputs, extent_of(&expected).largest));
        is_same &= strict_distance(&found, &expected) == 0;
        self->states_may_differ |=
            !is_same && midge_file_storage(&self->subgraph, output) == MIDGE_STORAGE_VARIABLE;
    }
    return is_same;
}

bool compare_nodes(comparison *self, uint32_t end) {
    bool is_same = true;
    for (uint32_t index = 0; index < end; index++)
        is_same &= compare_node(self, index);
    if (end < self->subgraph.nodes.count) {
        const midge_file_node next = midge_file_node_at(&self->subgraph, end);
        is_same &=
            !calls_subgraphs(midge_file_opcode(self->subgraph.file, next.opcode_index).builtin);
    }
    return is_same && !self->states_may_differ;
}
