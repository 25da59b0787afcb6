// Makes connected float16 and bfloat16 nodes compute in float32, with casts only at their edges.
// Those two types are called narrow here.
//
// A widened node writes a new float32 tensor, and a CAST after it writes the old narrow one.
// Widened readers take the float32 tensor instead, so the CAST stays only if something else needs
// it. A first walk, backwards, finds the tensors whose rounding must be kept.

#include "base/limits.h"
#include "base/shape.h"
#include "graph/in_float32.h"
#include "numeric/real.h"
#include "rewrite/passes.h"

typedef enum {
    ROLE_OTHER,      // It is left as it is.
    ROLE_ARITHMETIC, // It is always widened.
    ROLE_MOVEMENT,   // It only moves elements, which is cheaper on narrow ones.
    ROLE_WIDENING,   // A cast from narrow to float32.
    ROLE_NARROWING,  // A cast from float32 to narrow.
} node_role;

// The first three say what happens to a tensor's elements, at once or after being moved.
typedef struct {
    bool decides;      // They decide something discrete, so a last bit can change a result by much.
    bool is_cast_back; // A cast widens them.
    bool wants_narrow; // They are needed in the narrow type, or only some of them are needed.

    midge_ir_tensor *wide; // The float32 tensor that readers can take instead, or NULL.
    bool is_copy;          // That tensor is only a cast of this one.
} tensor_note;

static tensor_note *note_of(const midge_ir_tensor *tensor) {
    return tensor->note;
}

static bool is_narrow(const midge_ir_tensor *tensor) {
    return tensor && midge_type_in(tensor->type, MIDGE_SET_F16);
}

// Roles -------------------------------------------------------------------------------------------

static bool fit_when_widened(midge_ir_tensor *const *tensors, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (is_narrow(tensors[i]) &&
            (size_t)midge_shape_count(&tensors[i]->shape) > MIDGE_MAX_TENSOR_BYTES / sizeof(float))
            return false;
    }
    return true;
}

static bool moves_elements(const midge_ir_node *node) {
    switch (node->opcode.builtin) {
    case TFL_OP_CUSTOM: // These have copied inputs too, but do more with them.
    case TFL_OP_REDUCE_WINDOW:
    case TFL_OP_STABLEHLO_REDUCE_WINDOW:
    case TFL_OP_STABLEHLO_SCATTER:
    case TFL_OP_UNIQUE:
        return false;
    default:
        return node->graph && midge_graph_node(node->graph, node->index).def->copied_inputs;
    }
}

static node_role role_of(const midge_ir_node *node) {
    const int32_t code = node->opcode.builtin;
    if (!node->is_pure || !fit_when_widened(node->inputs, node->input_count) ||
        !fit_when_widened(node->outputs, node->output_count))
        return ROLE_OTHER;
    if (code == TFL_OP_CAST || code == TFL_OP_DEQUANTIZE) {
        const midge_ir_tensor *input = node->inputs[0], *output = node->outputs[0];
        if (is_narrow(input))
            return output->type == MIDGE_FLOAT32 ? ROLE_WIDENING : ROLE_OTHER;
        if (is_narrow(output))
            return input->type == MIDGE_FLOAT32 ? ROLE_NARROWING : ROLE_ARITHMETIC;
    }
    if (midge_is_float_arithmetic(code))
        return ROLE_ARITHMETIC;
    return moves_elements(node) ? ROLE_MOVEMENT : ROLE_OTHER;
}

// Whether an arithmetic node's results jump as its inputs change.
static bool is_discrete(const midge_ir_node *node) {
    switch (node->opcode.builtin) {
    case TFL_OP_CEIL:
    case TFL_OP_FAKE_QUANT:
    case TFL_OP_FLOOR:
    case TFL_OP_FLOOR_DIV:
    case TFL_OP_FLOOR_MOD:
    case TFL_OP_ROUND:
    case TFL_OP_SIGN:
    case TFL_OP_TOPK_V2:
        return true;
    default:
        return !midge_type_in(node->outputs[0]->type, MIDGE_SET_FLOATS);
    }
}

// Whether a movement node reads or changes only part of a narrow input, as with a table or a cache.
static bool touches_part(const midge_ir_node *node) {
    for (uint32_t i = 0; i < node->input_count && node->output_count == 1; i++) {
        if (is_narrow(node->inputs[i]) && midge_shape_count(&node->inputs[i]->shape) >
                                              midge_shape_count(&node->outputs[0]->shape))
            return true;
    }
    return node->opcode.builtin == TFL_OP_DYNAMIC_UPDATE_SLICE;
}

// The walk backwards ------------------------------------------------------------------------------

static void add_uses(tensor_note *note, const tensor_note *uses) {
    note->decides |= uses->decides;
    note->is_cast_back |= uses->is_cast_back;
    note->wants_narrow |= uses->wants_narrow;
}

// What happens to the elements of the node's inputs.
static tensor_note uses_by(const midge_ir_node *node, node_role role) {
    if (role == ROLE_OTHER)
        return (tensor_note){.decides = true, .wants_narrow = true};
    if (role == ROLE_ARITHMETIC)
        return (tensor_note){.decides = is_discrete(node)};
    if (role != ROLE_MOVEMENT)
        return (tensor_note){.decides = note_of(node->outputs[0])->decides,
                             .is_cast_back = role == ROLE_WIDENING};
    tensor_note uses = {.wants_narrow = touches_part(node)};
    for (uint32_t i = 0; i < node->output_count; i++)
        add_uses(&uses, note_of(node->outputs[i]));
    return uses;
}

static void find_uses(midge_ir *ir, tensor_note *notes) {
    for (midge_ir_tensor *tensor = ir->first_tensor; tensor; tensor = tensor->next) {
        tensor->note = &notes[tensor->index];
        note_of(tensor)->wants_narrow = tensor->is_visible;
    }
    for (const midge_ir_node *node = ir->last; node; node = node->previous) {
        if (node->is_folded)
            continue;
        const tensor_note uses = uses_by(node, role_of(node));
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i])
                add_uses(note_of(node->inputs[i]), &uses);
        }
    }
}

// Widening ----------------------------------------------------------------------------------------

// Later passes look at the values of small constants, such as an epsilon.
static const float *small_values(midge_ir *ir, const midge_ir_tensor *constant) {
    const size_t count = (size_t)midge_shape_count(&constant->shape);
    float *values = constant->data && count * sizeof(float) <= MIDGE_IR_SMALL_BYTES
                        ? midge_ir_allocate(ir, count, sizeof(float))
                        : NULL;
    for (size_t i = 0; values && i < count; i++)
        values[i] = (float)midge_load_real(constant->type, constant->data, i);
    return values;
}

// A constant goes behind DEQUANTIZE, so it is expanded only if it is not packed.
static midge_ir_tensor *wide_form(midge_ir *ir, midge_ir_tensor *narrow) {
    tensor_note *note = note_of(narrow);
    if (note->wide)
        return note->wide;
    note->is_copy = true;
    note->wide = midge_ir_new_tensor(ir, MIDGE_FLOAT32, &narrow->shape);
    midge_ir_node *cast = midge_ir_add(ir, narrow->is_constant ? TFL_OP_DEQUANTIZE : TFL_OP_CAST,
                                       MIDGE_IR_INPUTS(narrow), note->wide);
    cast->is_folded = note->wide->is_constant = narrow->is_constant;
    note->wide->data = small_values(ir, narrow);
    return note->wide;
}

// Whether readers must get the tensor's values as rounded to its narrow type. A cast there and back
// again is a model's way to ask for that. Nodes also get the same values that the caller sees.
static bool keeps_rounding(const midge_ir_node *writer, const midge_ir_tensor *tensor) {
    const tensor_note *note = note_of(tensor);
    return tensor->is_visible || note->decides ||
           (writer->opcode.builtin == TFL_OP_CAST && note->is_cast_back);
}

static void widen_node(midge_ir *ir, midge_ir_node *node, node_role role) {
    midge_ir_insert_before(ir, node);
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (is_narrow(node->inputs[i]))
            midge_ir_set_input(ir, node, i, wide_form(ir, node->inputs[i]));
    }
    for (uint32_t i = 0; i < node->output_count; i++) {
        midge_ir_tensor *narrow = node->outputs[i];
        if (!is_narrow(narrow))
            continue;
        midge_ir_tensor *wide = midge_ir_new_tensor(ir, MIDGE_FLOAT32, &narrow->shape);
        midge_ir_set_output(ir, node, i, wide);
        midge_ir_node *cast = midge_ir_add(ir, TFL_OP_CAST, MIDGE_IR_INPUTS(wide), narrow);
        if (!ir->status)
            midge_ir_move_before(ir, node, cast);
        // Moved elements that decide something were rounded before they were moved.
        if (role == ROLE_MOVEMENT ? !narrow->is_visible : !keeps_rounding(node, narrow))
            note_of(narrow)->wide = wide;
    }
}

// It is widened if its elements are computed in float32 already, or all needed in it afterwards.
static bool repays_widening(const midge_ir_node *node) {
    bool has_computed = false, has_stored = false;
    for (uint32_t i = 0; i < node->input_count; i++) {
        const midge_ir_tensor *input = node->inputs[i];
        if (!is_narrow(input) || input->is_constant)
            continue;
        const bool is_computed = note_of(input)->wide && !note_of(input)->is_copy;
        has_computed |= is_computed;
        has_stored |= !is_computed;
    }
    return (has_computed && !has_stored) || !uses_by(node, ROLE_MOVEMENT).wants_narrow;
}

static void drop_widening(midge_ir *ir, midge_ir_node *cast) {
    tensor_note *input = note_of(cast->inputs[0]);
    midge_ir_tensor *output = cast->outputs[0];
    if (!input->wide && cast->opcode.builtin == TFL_OP_CAST) { // DEQUANTIZE has no vector step.
        input->wide = output;
        input->is_copy = true;
        return;
    }
    midge_ir_insert_before(ir, cast);
    midge_ir_add_reshape(ir, wide_form(ir, cast->inputs[0]), output);
    midge_ir_remove(ir, cast);
    note_of(output)->wide = input->wide;
}

// Lets a node read past the widening casts that were dropped. Their RESHAPEs then go too.
static void read_past_casts(midge_ir *ir, midge_ir_node *node) {
    for (uint32_t i = 0; i < node->input_count; i++) {
        const midge_ir_tensor *input = node->inputs[i];
        if (input && input->type == MIDGE_FLOAT32 && note_of(input)->wide)
            midge_ir_set_input(ir, node, i, note_of(input)->wide);
    }
}

static void visit(midge_ir *ir, midge_ir_node *node) {
    const node_role role = role_of(node);
    if (role == ROLE_OTHER)
        return;
    read_past_casts(ir, node);
    if (role == ROLE_WIDENING)
        drop_widening(ir, node);
    else if (role == ROLE_NARROWING && !keeps_rounding(node, node->outputs[0]))
        note_of(node->outputs[0])->wide = node->inputs[0];
    else if (role == ROLE_ARITHMETIC || (role == ROLE_MOVEMENT && repays_widening(node)))
        widen_node(ir, node, role);
}

void midge_widen(midge_ir *ir) {
    const midge_ir_tensor *tensor = ir->first_tensor;
    while (tensor && !is_narrow(tensor))
        tensor = tensor->next;
    tensor_note *notes = tensor ? midge_ir_allocate(ir, ir->tensor_count, sizeof *notes) : NULL;
    if (!notes)
        return;
    find_uses(ir, notes);
    for (midge_ir_node *node = ir->first, *next; node && !ir->status; node = next) {
        next = node->next; // This passes over the casts that are added after the node.
        if (!node->is_folded)
            visit(ir, node);
    }
}
