#include "function.h"

#include <stdlib.h>
#include <string.h>

static const char *const side_names[LRT_SIDES] = {"input", "output"};

static size_t port_count(const lrt_function *self, int side) {
    return self->signature->ports[side].count;
}

static const struct LiteRtTensorT *port_of(const lrt_function *self, int side, size_t position) {
    return &self->signature->ports[side].items[position];
}

LiteRtStatus lrt_function_start(lrt_function *function, LiteRtSignature signature) {
    function->signature = signature;
    const size_t inputs = port_count(function, LRT_INPUTS);
    const size_t outputs = port_count(function, LRT_OUTPUTS);
    function->ports[LRT_INPUTS] = calloc(inputs + 1, sizeof(lrt_port_state));
    function->ports[LRT_OUTPUTS] = calloc(outputs + 1, sizeof(lrt_port_state));
    function->input_shapes = calloc(inputs + 1, sizeof *function->input_shapes);
    function->declared = calloc(inputs + outputs + 1, sizeof *function->declared);
    function->wanted = calloc(inputs + outputs + 1, sizeof *function->wanted);
    if (!function->ports[LRT_INPUTS] || !function->ports[LRT_OUTPUTS] || !function->input_shapes ||
        !function->declared || !function->wanted)
        return LRT_NO_MEMORY;
    for (size_t i = 0; i < inputs; i++)
        function->input_shapes[i] = port_of(function, LRT_INPUTS, i)->declared.tensor.shape;
    return kLiteRtStatusOk;
}

void lrt_function_free(lrt_function *function) {
    midge_interpreter_free(function->interpreter);
    for (int side = 0; side < LRT_SIDES; side++) {
        for (size_t i = 0; function->ports[side] && i < port_count(function, side); i++)
            LiteRtDestroyTensorBufferRequirements(function->ports[side][i].requirements);
        free(function->ports[side]);
    }
    free(function->input_shapes);
    free(function->declared);
    free(function->wanted);
}

LiteRtStatus lrt_run_failure(const lrt_planner *planner, const midge_error *error) {
    lrt_report(planner->log, error->message);
    if (error->status == MIDGE_ERROR_CANCELLED)
        return kLiteRtStatusCancelled;
    return error->status == MIDGE_ERROR_MEMORY ? LRT_NO_MEMORY : kLiteRtStatusErrorRuntimeFailure;
}

// Planning ----------------------------------------------------------------------------------------

static void forget_buffers(lrt_function *self) {
    for (int side = 0; side < LRT_SIDES; side++) {
        for (size_t i = 0; i < port_count(self, side); i++)
            self->ports[side][i].serial = 0;
    }
}

// Whether an earlier port of this side has the same tensor, or is an input with the same buffer.
static bool is_repeated(const lrt_function *self, int side, size_t position,
                        const LiteRtTensorBuffer *const *buffers) {
    for (size_t i = 0; i < position; i++) {
        if (port_of(self, side, i)->declared.tensor.index ==
                port_of(self, side, position)->declared.tensor.index ||
            (buffers && side == LRT_INPUTS &&
             buffers[side][i]->data == buffers[side][position]->data))
            return true;
    }
    return false;
}

// Fills `wanted`, and returns its length. Without `buffers`, no input shares with an output.
static size_t list_bound_buffers(lrt_function *self, const LiteRtTensorBuffer *const *buffers) {
    size_t count = 0;
    self->has_copies = false;
    for (int side = 0; side < LRT_SIDES; side++) {
        const size_t inputs = count;
        for (size_t i = 0; i < port_count(self, side); i++) {
            self->ports[side][i].is_copied =
                port_of(self, side, i)->declared.tensor.type == MIDGE_STRING ||
                is_repeated(self, side, i, buffers);
            self->has_copies |= self->ports[side][i].is_copied;
            if (self->ports[side][i].is_copied)
                continue;
            size_t entry = buffers ? 0 : inputs;
            while (entry < inputs &&
                   (self->wanted[entry].output != MIDGE_NO_POSITION ||
                    buffers[LRT_INPUTS][self->wanted[entry].input]->data != buffers[side][i]->data))
                entry++;
            if (entry == inputs) {
                entry = count++;
                self->wanted[entry] = (midge_bound_buffer){MIDGE_NO_POSITION, MIDGE_NO_POSITION};
            }
            *(side == LRT_INPUTS ? &self->wanted[entry].input : &self->wanted[entry].output) =
                (int32_t)i;
        }
    }
    return count;
}

static LiteRtStatus plan_for(lrt_planner *planner, lrt_function *self,
                             const LiteRtTensorBuffer *const *buffers) {
    forget_buffers(self);
    const size_t count = list_bound_buffers(self, buffers), bytes = count * sizeof *self->wanted;
    if (self->is_planned && count == self->declared_count &&
        !memcmp(self->wanted, self->declared, bytes))
        return kLiteRtStatusOk;

    midge_options options = planner->options;
    options.signature = self->signature->key;
    options.input_shapes = self->input_shapes;
    options.bound_buffers = self->wanted;
    options.bound_buffer_count = count;
    midge_error error;
    if (self->interpreter
            ? midge_interpreter_replan(self->interpreter, self->input_shapes, self->wanted, count,
                                       &error)
            : midge_interpreter_create(planner->model, &options, &self->interpreter, &error))
        return lrt_run_failure(planner, &error);
    planner->options.share_state_with = self->interpreter;
    memcpy(self->declared, self->wanted, bytes);
    self->declared_count = count;
    self->is_planned = true;
    return kLiteRtStatusOk;
}

// Shapes ------------------------------------------------------------------------------------------

static bool fits_signature(const midge_shape *shape, const midge_shape *signature) {
    bool fits = shape->rank == signature->rank;
    for (int32_t axis = 0; fits && axis < shape->rank; axis++)
        fits = signature->dims[axis] == -1 || signature->dims[axis] == shape->dims[axis];
    return fits;
}

LiteRtStatus lrt_resize(lrt_planner *planner, lrt_function *function, size_t input,
                        const midge_shape *shape, bool is_strict) {
    const struct LiteRtTensorT *port = port_of(function, LRT_INPUTS, input);
    if (fits_signature(shape, &function->input_shapes[input]))
        return kLiteRtStatusOk;
    if (is_strict && !fits_signature(shape, &port->declared.shape_signature))
        return lrt_fail(planner->log, kLiteRtStatusErrorInvalidArgument,
                        "input \"%s\" may change only along its dynamic axes", port->alias);
    function->input_shapes[input] = *shape;
    function->is_planned = false;
    forget_buffers(function);
    return kLiteRtStatusOk;
}

LiteRtStatus lrt_port_type(lrt_planner *planner, lrt_function *function, int side, size_t position,
                           LiteRtRankedTensorType *type) {
    type->element_type = lrt_element_type(port_of(function, side, position)->declared.tensor.type);
    if (side == LRT_INPUTS) {
        type->layout = lrt_layout_of(&function->input_shapes[position]);
        return kLiteRtStatusOk;
    }
    if (!function->is_planned)
        LRT_TRY(plan_for(planner, function, NULL));
    const midge_tensor output = midge_output(function->interpreter, position);
    type->layout = lrt_layout_of(&output.shape);
    return kLiteRtStatusOk;
}

// Binding -----------------------------------------------------------------------------------------

static LiteRtStatus accept_buffer(lrt_planner *planner, lrt_function *self, int side,
                                  size_t position, LiteRtTensorBuffer buffer) {
    const struct LiteRtTensorT *port = port_of(self, side, position);
    if (!buffer)
        return lrt_fail(planner->log, kLiteRtStatusErrorInvalidArgument,
                        "the buffer of %s \"%s\" is NULL", side_names[side], port->alias);
    if (buffer->type.element_type != lrt_element_type(port->declared.tensor.type))
        return lrt_fail(planner->log, kLiteRtStatusErrorRuntimeFailure,
                        "%s \"%s\" is %s, but its buffer has another type", side_names[side],
                        port->alias, midge_type_name(port->declared.tensor.type));
    if (side == LRT_OUTPUTS)
        return kLiteRtStatusOk;
    midge_shape shape = {(int32_t)buffer->type.layout.rank};
    memcpy(shape.dims, buffer->type.layout.dimensions, (size_t)shape.rank * sizeof *shape.dims);
    return lrt_resize(planner, self, position, &shape, true) == kLiteRtStatusOk
               ? kLiteRtStatusOk
               : kLiteRtStatusErrorRuntimeFailure;
}

LiteRtStatus lrt_bind(lrt_planner *planner, lrt_function *function,
                      const LiteRtTensorBuffer *const buffers[LRT_SIDES]) {
    for (int side = 0; side < LRT_SIDES; side++) {
        for (size_t i = 0; i < port_count(function, side); i++)
            LRT_TRY(accept_buffer(planner, function, side, i, buffers[side][i]));
    }
    LRT_TRY(plan_for(planner, function, buffers));
    for (size_t i = 0; i < function->declared_count; i++) {
        const midge_bound_buffer entry = function->declared[i];
        LiteRtTensorBuffer buffer = entry.output == MIDGE_NO_POSITION
                                        ? buffers[LRT_INPUTS][entry.input]
                                        : buffers[LRT_OUTPUTS][entry.output];
        const midge_binding binding = {sizeof binding, MIDGE_HOST_MEMORY, buffer->data,
                                       buffer->size};
        midge_error error;
        if (midge_bind(function->interpreter, i, &binding, &error) != MIDGE_OK)
            return lrt_run_failure(planner, &error);
    }
    for (int side = 0; side < LRT_SIDES; side++) {
        for (size_t i = 0; i < port_count(function, side); i++)
            function->ports[side][i].serial = buffers[side][i]->serial;
    }
    return kLiteRtStatusOk;
}

// Copying -----------------------------------------------------------------------------------------

// The buffer has the input's shape, and holds its strings as a tensor does.
static LiteRtStatus copy_strings_in(const lrt_planner *planner, const lrt_function *self,
                                    size_t position, LiteRtTensorBuffer buffer) {
    const midge_tensor given = {.type = MIDGE_STRING, .data = buffer->data, .bytes = buffer->size};
    size_t count;
    LRT_TRY(LiteRtGetNumLayoutElements(&buffer->type.layout, &count));
    midge_string *strings = calloc(count + 1, sizeof *strings);
    if (!strings)
        return LRT_NO_MEMORY;
    bool is_whole = !midge_string_at(&given, count).bytes;
    for (size_t i = 0; i < count; i++) {
        strings[i] = midge_string_at(&given, i);
        is_whole = is_whole && strings[i].bytes;
    }
    LiteRtStatus status = kLiteRtStatusOk;
    midge_error error;
    if (!is_whole)
        status = lrt_fail(planner->log, kLiteRtStatusErrorRuntimeFailure,
                          "the buffer of input \"%s\" does not hold %zu strings",
                          port_of(self, LRT_INPUTS, position)->alias, count);
    else if (midge_set_strings(self->interpreter, position, strings, count, &error) != MIDGE_OK)
        status = lrt_run_failure(planner, &error);
    free(strings);
    return status;
}

LiteRtStatus lrt_copy_inputs(const lrt_planner *planner, const lrt_function *function,
                             const LiteRtTensorBuffer *buffers) {
    for (size_t i = 0; i < port_count(function, LRT_INPUTS); i++) {
        if (!function->ports[LRT_INPUTS][i].is_copied)
            continue;
        const midge_tensor input = midge_input(function->interpreter, i);
        if (input.type == MIDGE_STRING)
            LRT_TRY(copy_strings_in(planner, function, i, buffers[i]));
        else if (input.data)
            memmove(input.data, buffers[i]->data, input.bytes);
    }
    return kLiteRtStatusOk;
}

LiteRtStatus lrt_copy_outputs(const lrt_planner *planner, const lrt_function *function,
                              const LiteRtTensorBuffer *buffers) {
    for (size_t i = 0; i < port_count(function, LRT_OUTPUTS); i++) {
        if (!function->ports[LRT_OUTPUTS][i].is_copied)
            continue;
        // Its size may depend on data, so it is known only now.
        const midge_tensor output = midge_output(function->interpreter, i);
        if (output.bytes > buffers[i]->size)
            return lrt_fail(planner->log, kLiteRtStatusErrorRuntimeFailure,
                            "output \"%s\" has %zu bytes, but its buffer has only %zu",
                            port_of(function, LRT_OUTPUTS, i)->alias, output.bytes,
                            buffers[i]->size);
        if (output.data)
            memmove(buffers[i]->data, output.data, output.bytes);
    }
    return kLiteRtStatusOk;
}
