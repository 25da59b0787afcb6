// VAR_HANDLE, READ_VARIABLE and ASSIGN_VARIABLE.
//
// The first node to use a variable fixes its shape and memory, and steps copy to and from that
// memory. If any variable may change shape, no variable uses steps: each read or assignment is done
// during the run, between one range of steps and the next.

#include <string.h>

#include "base/text.h"
#include "ops/control/resource.h"
#include "ops/quantized.h"

static const char *name_of(const midge_file_node *handle, midge_field field) {
    return midge_table_string(midge_file_options(handle, field), field);
}

static bool same_name(const midge_file_node *a, const midge_file_node *b, midge_field field) {
    return midge_same_text(name_of(a, field), name_of(b, field));
}

static bool is_named_by_node(const midge_cell_search *search, const midge_cell *cell) {
    const midge_node *node = search->argument;
    if (cell->key.kind != MIDGE_CELL_VARIABLE || cell->key.subgraph == MIDGE_NO_SUBGRAPH)
        return false;
    const midge_subgraph subgraph =
        midge_file_subgraph(midge_source_file(node->graph), cell->key.subgraph);
    const midge_file_node other = midge_file_node_at(&subgraph, cell->key.index);
    return same_name(&node->file, &other, TFL_VAR_HANDLE_OPTIONS_SHARED_NAME) &&
           same_name(&node->file, &other, TFL_VAR_HANDLE_OPTIONS_CONTAINER);
}

static uint32_t hash_text(uint32_t hash, const char *text) {
    return midge_hash_string(hash, (midge_string){text, strlen(text)});
}

static midge_status prepare_variable_handle(midge_node *node) {
    uint32_t hash =
        hash_text(MIDGE_EMPTY_HASH, name_of(&node->file, TFL_VAR_HANDLE_OPTIONS_CONTAINER));
    hash = hash_text(hash, name_of(&node->file, TFL_VAR_HANDLE_OPTIONS_SHARED_NAME));
    const midge_cell_search search = {
        {MIDGE_CELL_VARIABLE, node->graph->file.index, midge_node_number(node)},
        hash,
        is_named_by_node,
        node};
    uint32_t number;
    if (!midge_state_search(node->graph->settings->state, &search, &number))
        return MIDGE_ERROR_MEMORY;
    return midge_give_handle(node, number);
}

static midge_tensor value_of(const midge_cell *cell) {
    midge_tensor value = {.type = (midge_type)cell->type,
                          .shape = {cell->rank},
                          .data = cell->data,
                          .bytes = cell->bytes,
                          .scale = cell->scale,
                          .zero_point =
                              cell->type == MIDGE_INT8 ? (int8_t)cell->initial : cell->initial};
    memcpy(value.shape.dims, cell->dims, sizeof cell->dims);
    return value;
}

static bool fits_cell(const midge_cell *cell, const midge_tensor *value) {
    const midge_tensor held = value_of(cell);
    return held.data && held.type == value->type && held.bytes == value->bytes &&
           midge_shape_equal(&held.shape, &value->shape);
}

static midge_status shape_like(midge_state *state, midge_cell *cell, const midge_tensor *value) {
    cell->initial = midge_type_in(value->type, MIDGE_SET_Q8) ? (uint8_t)value->zero_point : 0;
    if (!midge_state_allocate(state, cell, value->bytes))
        return MIDGE_ERROR_MEMORY;
    cell->type = (uint8_t)value->type;
    cell->rank = (uint8_t)value->shape.rank;
    memcpy(cell->dims, value->shape.dims, sizeof cell->dims);
    cell->scale = value->scale;
    return MIDGE_OK;
}

// Finds the variable. On its first use, gives it the type, shape and quantisation of `value`.
static midge_status find_variable(midge_node *node, const midge_tensor *value, midge_cell **cell) {
    midge_state *state = node->graph->settings->state;
    if (!midge_type_in(value->type, MIDGE_SET_PLAIN))
        return midge_unsupported_tensor(node, value, "has type %s, which a variable cannot have",
                                        midge_type_name(value->type));
    if (value->type == MIDGE_INT16)
        MIDGE_TRY(midge_expect_no_zero_points(node, value));
    state->has_variables = true;
    if (state->variables_vary)
        MIDGE_TRY(midge_node_await_run(node, "uses a variable"));
    MIDGE_TRY(midge_read_handle(node, MIDGE_CELL_VARIABLE, cell));
    (*cell)->is_elastic = state->variables_vary;
    // The first use is compared too, so that an invalid scale fails now and not in a later plan.
    if (!(*cell)->data)
        MIDGE_TRY(shape_like(state, *cell, value));
    const midge_tensor held = value_of(*cell);
    if (midge_quantized_alike(value, &held))
        return MIDGE_OK;
    return midge_unsupported_tensor(
        node, value, "must have the scale and zero point of its variable, which must be valid");
}

static midge_status prepare_read(midge_node *node) {
    const midge_tensor output = midge_node_output(node, 0);
    midge_cell *cell;
    MIDGE_TRY(find_variable(node, &output, &cell));
    const midge_tensor value = value_of(cell);
    return cell->is_elastic ? midge_give_copy(node, 0, &value)
                            : midge_node_set_output(node, 0, value.type, &value.shape);
}

static midge_status prepare_assign(midge_node *node) {
    midge_tensor value = midge_node_input(node, 1);
    midge_cell *cell;
    MIDGE_TRY(find_variable(node, &value, &cell));
    if (!cell->is_elastic)
        return fits_cell(cell, &value)
                   ? MIDGE_OK
                   : midge_node_await_run(node, "changes the shape of a variable");

    MIDGE_TRY(midge_node_read(node, &value));
    if (!fits_cell(cell, &value))
        MIDGE_TRY(shape_like(node->graph->settings->state, cell, &value));
    if (value.bytes)
        memcpy(cell->data, value.data, value.bytes);
    midge_node_finish(node);
    return MIDGE_OK;
}

static midge_status lower_read(midge_node *node) {
    midge_cell *cell;
    MIDGE_TRY(midge_read_handle(node, MIDGE_CELL_VARIABLE, &cell));
    const midge_operand from = midge_operand_at(node, cell->data);
    return midge_emit_bytes(node, from, midge_output_operand(node, 0), cell->bytes);
}

static midge_status lower_assign(midge_node *node) {
    midge_cell *cell;
    MIDGE_TRY(midge_read_handle(node, MIDGE_CELL_VARIABLE, &cell));
    const midge_operand from = midge_input_operand(node, 1);
    return midge_emit_bytes(node, from, midge_operand_at(node, cell->data), cell->bytes);
}

static const midge_op_def handle = {
    TFL_OP_VAR_HANDLE, {0, 0, 1}, .prepare = prepare_variable_handle};
// Limits of READ_VARIABLE, ASSIGN_VARIABLE: the value has any type of whole bytes but string. A
// variable needs the heap if it changes shape, or if its handle is the result of a call. One that
// has not been assigned reads as zeros. All its uses have one scale and zero point, and an int16
// one has the zero point 0.
static const midge_op_def read_def = {
    TFL_OP_READ_VARIABLE, {1, 1, 1}, .has_effects = true, .prepare = prepare_read};
static const midge_op_def assign = {
    TFL_OP_ASSIGN_VARIABLE, {2, 2, 0}, .has_effects = true, .prepare = prepare_assign};

enum { HANDLES = MIDGE_SET(MIDGE_RESOURCE) | MIDGE_SET(MIDGE_INT32) };

const midge_operator midge_op_var_handle = {&handle};
const midge_operator midge_op_read_variable = {&read_def, HANDLES, .lower = lower_read};
const midge_operator midge_op_assign_variable = {&assign, HANDLES, .lower = lower_assign};
