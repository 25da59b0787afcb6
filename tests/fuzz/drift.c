#include "drift.h"

#include <math.h>
#include <string.h>

#include "base/shape.h"
#include "base/type.h"
#include "closeness.h"
#include "fuzz.h"
#include "numeric/real.h"

// What is known of the nodes that lie between a pass's work and a tensor. All zero if none do.
typedef struct {
    double rounding; // The sum of their relative errors. Infinite if nothing can be said.
    double size;     // The largest value that any of them has read or written, or divided by.
} drift;

// A sum of values this large may overflow float32 in one order of adding, and not in another.
#define MAY_OVERFLOW 0x1p120

static const drift unbounded = {HUGE_VAL};

typedef struct {
    const midge_subgraph *subgraph;
    const midge_interpreter *rewritten;
    const midge_interpreter *kept;
    drift *tensors;
    bool state_may_differ;
} tracker;

// Operators ---------------------------------------------------------------------------------------

// Whether a small change in its inputs makes only a small change in its outputs.
static bool is_continuous(int32_t code, const midge_file_node *node) {
    switch (code) {
    case TFL_OP_BATCH_TO_SPACE_ND:
    case TFL_OP_BROADCAST_TO:
    case TFL_OP_CAST:
    case TFL_OP_DEQUANTIZE:
    case TFL_OP_DIV:
    case TFL_OP_EXPAND_DIMS:
    case TFL_OP_RSQRT:
    case TFL_OP_SELECT:
    case TFL_OP_SELECT_V2:
    case TFL_OP_SLICE:
    case TFL_OP_SPACE_TO_BATCH_ND:
    case TFL_OP_SPLIT:
    case TFL_OP_SQRT:
    case TFL_OP_SQUARE:
    case TFL_OP_SQUARED_DIFFERENCE:
    case TFL_OP_SQUEEZE:
    case TFL_OP_STRIDED_SLICE:
        return true;
    case TFL_OP_SOFTMAX: {
        const midge_field beta = TFL_SOFTMAX_OPTIONS_BETA;
        return fabsf(midge_table_float(midge_file_options(node, beta), beta)) <= 4;
    }
    default:
        return code != TFL_OP_CUSTOM && !is_steep(code);
    }
}

static bool divides_by(int32_t code, uint32_t position) {
    return code == TFL_OP_DIV ? position == 1 : code == TFL_OP_RSQRT || code == TFL_OP_SQRT;
}

// A mask's huge negative values pass through these without making any error larger.
static bool passes_masks(int32_t code) {
    return code == TFL_OP_ADD || code == TFL_OP_SELECT || code == TFL_OP_SELECT_V2 ||
           code == TFL_OP_SOFTMAX;
}

// Tracking ----------------------------------------------------------------------------------------

static double size_of(const midge_tensor *tensor, int32_t code, bool is_divisor) {
    if (!tensor->data)
        return tensor->bytes ? HUGE_VAL : 0;
    double size = 0;
    for (int32_t i = 0; i < midge_shape_count(&tensor->shape); i++) {
        const double value = midge_load_real(tensor->type, tensor->data, (size_t)i);
        if (isnan(value))
            return HUGE_VAL;
        if (value > -1e30 || !passes_masks(code))
            size = fmax(size, is_divisor ? fmax(fabs(value), 1 / fabs(value)) : fabs(value));
    }
    return size;
}

static double rounding_of(midge_type type) {
    if (type == MIDGE_BFLOAT16)
        return 0x1p-7;
    return type == MIDGE_FLOAT16 ? 0x1p-10 : 0x1p-19;
}

// Adds a tensor that a node reads or writes to what is known of that node.
static void include(drift *all, const midge_tensor *tensor, int32_t code, bool is_divisor) {
    if (!midge_type_in(tensor->type, MIDGE_SET_REAL))
        return;
    all->rounding += rounding_of(tensor->type);
    all->size = fmax(all->size, size_of(tensor, code, is_divisor));
}

// These two run the same operators on the same values as before.
static bool may_round_differently(const char *pass) {
    return pass && strcmp(pass, "inline") != 0 && strcmp(pass, "order") != 0;
}

static void track_node(tracker *self, uint32_t index) {
    const midge_file_node node = midge_file_node_at(self->subgraph, index);
    const int32_t code = midge_file_opcode(self->subgraph->file, node.opcode_index).builtin;
    const bool is_rewritten =
        may_round_differently(midge_rewritten_by(self->rewritten, (int32_t)index));
    drift inherited = {0}, own = {0};
    bool has_state = calls_subgraphs(code) || code == TFL_OP_CUSTOM, is_quantized = false;
    for (uint32_t i = 0; i < node.inputs.count; i++) {
        const int32_t number = midge_vector_int32(node.inputs, i);
        if (number < 0)
            continue;
        const midge_tensor input = midge_tensor_at(self->kept, number);
        inherited.rounding = fmax(inherited.rounding, self->tensors[number].rounding);
        inherited.size = fmax(inherited.size, self->tensors[number].size);
        include(&own, &input, code, divides_by(code, i));
        has_state |= input.type == MIDGE_RESOURCE ||
                     midge_file_storage(self->subgraph, number) == MIDGE_STORAGE_VARIABLE;
        is_quantized |= input.scale != 0;
    }
    const bool inputs_drift = inherited.rounding > 0;
    if (!inputs_drift && !is_rewritten)
        return;
    self->state_may_differ |= has_state;
    const bool has_bound = !inputs_drift || (is_continuous(code, &node) && !is_quantized);
    for (uint32_t i = 0; i < node.outputs.count; i++) {
        const midge_tensor output =
            midge_tensor_at(self->kept, midge_vector_int32(node.outputs, i));
        drift *result = &self->tensors[output.index];
        if (!midge_type_in(output.type, MIDGE_SET_REAL)) {
            *result = inputs_drift ? unbounded : (drift){0};
            continue;
        }
        *result = (drift){inherited.rounding + own.rounding, fmax(inherited.size, own.size)};
        include(result, &output, code, false);
        if (!has_bound || result->size > MAY_OVERFLOW)
            *result = unbounded;
    }
}

// Comparing ---------------------------------------------------------------------------------------

static bool any_is_unbounded(const tracker *self) {
    for (uint32_t i = 0; i < self->subgraph->tensors.count; i++) {
        if (self->tensors[i].rounding == HUGE_VAL)
            return true;
    }
    return false;
}

// An error may be that of the largest value, and may then be multiplied by that value.
static void compare_output(const tracker *self, size_t port) {
    const midge_tensor found = midge_output(self->rewritten, port);
    const midge_tensor expected = midge_output(self->kept, port);
    const drift known = self->tensors[expected.index];
    const double allowed = known.rounding * (1 + known.size) * (1 + known.size);
    const double apart = distance(&found, &expected);
    require(apart <= allowed, "rewriting moves tensor %d by %g, where %g is allowed", found.index,
            apart, allowed);
}

bool compare_rewritten(const midge_subgraph *subgraph, const subject *rewritten,
                       const subject *kept) {
    tracker self = {subgraph, rewritten->net, kept->net,
                    calloc((size_t)subgraph->tensors.count + 1, sizeof(drift))};
    require(self.tensors, "there is no memory to follow %u tensors", subgraph->tensors.count);
    for (uint32_t index = 0; index < subgraph->nodes.count; index++)
        track_node(&self, index);
    const bool has_run = rewritten->status == MIDGE_OK;
    require(has_run || self.state_may_differ || any_is_unbounded(&self),
            "only the rewritten model fails: %s", rewritten->error.message);
    const bool is_in_step = has_run && !self.state_may_differ;
    for (size_t port = 0; is_in_step && port < midge_output_count(self.kept); port++)
        compare_output(&self, port);
    free(self.tensors);
    return is_in_step;
}
