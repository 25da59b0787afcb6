#include "c_api/runner.h"

#include <string.h>

#include "base/error.h"
#include "base/shape.h"
#include "base/strings.h"
#include "c_api/allocations.h"
#include "c_api/unresolved.h"
#include "runtime/heap/restart.h"

static TfLiteStatus refuse(const tflite_runner *self, const char *reason) {
    return tflite_report(&self->owner->reporter, "%s", reason);
}

static TfLiteStatus conclude(const tflite_runner *self, midge_status status,
                             const midge_error *error) {
    if (status == MIDGE_OK)
        return kTfLiteOk;
    refuse(self, error->message);
    if (status == MIDGE_ERROR_CANCELLED)
        return kTfLiteCancelled;
    return tflite_is_unresolved(&self->context.file, &self->owner->options, error)
               ? kTfLiteUnresolvedOps
               : kTfLiteError;
}

static TfLiteTensor *tensor_in(const tflite_runner *self, const TfLiteIntArray *list,
                               int position) {
    return &self->context.base.tensors[list->data[position]];
}

// Making and freeing ------------------------------------------------------------------------------

static bool start(tflite_runner *self, const midge_entry *entry) {
    const midge_subgraph *file = &entry->subgraph;
    if (!tflite_context_open(&self->context, file, self->owner->options.threads))
        return false;
    self->inputs = TfLiteIntArrayCreate((int)entry->inputs.count);
    self->outputs = tflite_array_of(file->outputs);
    self->custom_sizes = calloc((size_t)file->tensors.count + 1, sizeof *self->custom_sizes);
    const size_t ports = (size_t)entry->inputs.count + file->outputs.count + 1;
    self->bound = calloc(ports, sizeof *self->bound);
    self->wanted = calloc(ports, sizeof *self->wanted);
    const bool is_whole =
        self->inputs && self->outputs && self->custom_sizes && self->bound && self->wanted;
    for (uint32_t i = 0; is_whole && i < entry->inputs.count; i++)
        self->inputs->data[i] = midge_entry_port(entry, i).tensor;
    return is_whole;
}

tflite_runner *tflite_runner_for(const TfLiteInterpreter *owner, const midge_entry *entry,
                                 const char *signature) {
    tflite_runner **slot = &owner->runners[entry->subgraph.index];
    if (*slot || !(*slot = calloc(1, sizeof **slot)))
        return *slot;
    (*slot)->owner = (TfLiteInterpreter *)owner;
    (*slot)->signature = signature;
    if (!start(*slot, entry)) {
        tflite_runner_free(*slot);
        *slot = NULL;
    }
    return *slot;
}

void tflite_runner_free(tflite_runner *runner) {
    if (!runner)
        return;
    midge_interpreter_free(runner->net);
    tflite_context_close(&runner->context);
    free(runner->inputs);
    free(runner->outputs);
    free(runner->custom_sizes);
    free(runner->bound);
    free(runner->wanted);
    free(runner);
}

// Showing tensors ---------------------------------------------------------------------------------

// A string input owns its data, which each invoke passes to midge_set_strings.
static bool is_string_input(const tflite_runner *self, const TfLiteTensor *tensor) {
    for (int i = 0; tensor->type == kTfLiteString && i < self->inputs->size; i++) {
        if (tensor == tensor_in(self, self->inputs, i))
            return true;
    }
    return false;
}

static bool show(tflite_runner *self, int index) {
    TfLiteTensor *tensor = &self->context.base.tensors[index];
    if (tensor->allocation_type == kTfLiteMmapRo || is_string_input(self, tensor))
        return true;
    const midge_tensor actual = midge_tensor_at(self->net, index);
    if (tensor->allocation_type == kTfLiteDynamic)
        tensor->allocation_type = kTfLiteArenaRw;
    if (tensor->allocation_type != kTfLiteCustom)
        tensor->data.data = actual.data;
    tensor->bytes = actual.bytes;
    return tflite_set_shape(tensor, &actual.shape);
}

static bool show_all(tflite_runner *self) {
    bool is_shown = true;
    for (uint32_t i = 0; i < self->context.file.tensors.count; i++)
        is_shown = show(self, (int)i) && is_shown;
    return is_shown;
}

// Clears the tensors' pointers into Midge's arena, which may move when it is planned again.
static void clear_data_pointers(tflite_runner *self) {
    for (uint32_t i = 0; i < self->context.file.tensors.count; i++) {
        TfLiteTensor *tensor = &self->context.base.tensors[i];
        if (tensor->allocation_type == kTfLiteArenaRw ||
            tensor->allocation_type == kTfLiteArenaRwPersistent)
            tensor->data.data = NULL;
    }
    self->is_allocated = false;
}

TfLiteTensor *tflite_runner_tensor(tflite_runner *runner, int index) {
    return runner && (uint32_t)index < runner->context.file.tensors.count
               ? &runner->context.base.tensors[index]
               : NULL;
}

// Planning ----------------------------------------------------------------------------------------

TfLiteStatus tflite_runner_resize(tflite_runner *runner, TfLiteTensor *input, const int *dims,
                                  int32_t rank) {
    if (!runner)
        return kTfLiteError;
    if (!input || (rank && !dims))
        return refuse(runner, "there is no such input, or no shape for it");
    midge_shape shape = {rank};
    for (int32_t axis = 0; axis < MIDGE_MIN(rank, MIDGE_MAX_RANK); axis++)
        shape.dims[axis] = dims[axis];
    midge_error error;
    if (midge_shape_check(&shape, tflite_type_in_midge(input->type), &error) != MIDGE_OK)
        return tflite_report(&runner->owner->reporter, "the input %s", error.message);
    if (tflite_has_shape(input, &shape))
        return kTfLiteOk;
    clear_data_pointers(runner);
    return tflite_set_shape(input, &shape) ? kTfLiteOk : refuse(runner, TFLITE_NO_MEMORY);
}

static bool changes_only_free_axes(const TfLiteTensor *input, const int *dims, int32_t rank) {
    const TfLiteIntArray *signature = input->dims_signature;
    bool is_allowed = rank == input->dims->size;
    for (int32_t axis = 0; is_allowed && axis < rank; axis++)
        is_allowed = dims[axis] == input->dims->data[axis] ||
                     (signature->size == rank && signature->data[axis] == -1);
    return is_allowed;
}

TfLiteStatus tflite_runner_resize_strictly(tflite_runner *runner, TfLiteTensor *input,
                                           const int *dims, int32_t rank) {
    if (runner && input && (dims || !rank) && !changes_only_free_axes(input, dims, rank))
        return refuse(runner, "the input can change only along the axes that are -1 in its "
                              "dims_signature");
    return tflite_runner_resize(runner, input, dims, rank);
}

midge_interpreter *tflite_any_net(const TfLiteInterpreter *owner) {
    for (uint32_t i = 0; i < owner->subgraph_count; i++) {
        if (owner->runners[i] && owner->runners[i]->net)
            return owner->runners[i]->net;
    }
    return NULL;
}

static void copy_inputs(const tflite_runner *self, const midge_interpreter *to) {
    for (size_t i = 0; i < midge_input_count(to); i++) {
        const midge_tensor source = midge_input(self->net, i);
        const bool is_custom =
            tensor_in(self, self->inputs, (int)i)->allocation_type == kTfLiteCustom;
        if (source.type != MIDGE_STRING && source.bytes && !is_custom)
            memmove(midge_input(to, i).data, source.data, source.bytes);
    }
}

// Creates a new `net`, which shares its state with the other runners and with the old `net`.
static midge_status replace_net(tflite_runner *self, midge_options options, midge_error *error) {
    const TfLiteInterpreter *owner = self->owner;
    options.signature = self->signature;
    options.share_state_with = tflite_any_net(owner);
    midge_interpreter *net;
    MIDGE_TRY(midge_interpreter_create(owner->model, &options, &net, error));
    if (self->is_allocated)
        copy_inputs(self, net);
    midge_interpreter_free(self->net);
    self->net = net;
    self->has_current_options = true;
    return MIDGE_OK;
}

// Plans the subgraph. A runner that is already allocated keeps its shapes, and only picks up new
// options and custom allocations.
static midge_status plan(tflite_runner *self, const midge_shape *shapes, midge_error *error) {
    midge_options options = self->owner->options;
    options.input_shapes = shapes;
    options.bound_buffers = self->wanted;
    options.bound_buffer_count = tflite_list_bound_buffers(self, self->wanted);
    MIDGE_TRY(self->has_current_options
                  ? midge_interpreter_replan(self->net, self->is_allocated ? NULL : shapes,
                                             options.bound_buffers, options.bound_buffer_count,
                                             error)
                  : replace_net(self, options, error));
    self->is_bound = false;
    self->bound_count = options.bound_buffer_count;
    memcpy(self->bound, self->wanted, self->bound_count * sizeof *self->bound);
    return self->is_allocated ? MIDGE_OK : midge_restart_sequences(self->net, error);
}

static TfLiteStatus check_custom_size(const tflite_runner *self, const TfLiteTensor *tensor) {
    const size_t given = self->custom_sizes[tensor - self->context.base.tensors];
    if (tensor->allocation_type != kTfLiteCustom || tensor->bytes <= given)
        return kTfLiteOk;
    return tflite_report(&self->owner->reporter,
                         "a tensor needs %zu bytes, but its custom allocation has %zu",
                         tensor->bytes, given);
}

// Updates the tensors of every allocated runner. Planning one interpreter may move the tensors of
// the others in its state group.
static bool refresh_state_group(const TfLiteInterpreter *owner) {
    bool is_shown = true;
    for (uint32_t i = 0; i < owner->subgraph_count; i++) {
        if (owner->runners[i] && owner->runners[i]->is_allocated)
            is_shown = show_all(owner->runners[i]) && is_shown;
    }
    return is_shown;
}

static TfLiteStatus plan_and_show(tflite_runner *self) {
    midge_shape *shapes = calloc((size_t)self->inputs->size + 1, sizeof *shapes);
    if (!shapes)
        return refuse(self, TFLITE_NO_MEMORY);
    for (int i = 0; i < self->inputs->size; i++)
        shapes[i] = tflite_shape_of(tensor_in(self, self->inputs, i)->dims);
    midge_error error;
    const midge_status status = plan(self, shapes, &error);
    free(shapes);
    self->is_allocated = self->is_allocated || status == MIDGE_OK;
    if (refresh_state_group(self->owner))
        return conclude(self, status, &error);
    clear_data_pointers(self);
    return refuse(self, TFLITE_NO_MEMORY);
}

static bool has_planned_allocations(const tflite_runner *self) {
    return tflite_list_bound_buffers(self, self->wanted) == self->bound_count &&
           !memcmp(self->wanted, self->bound, self->bound_count * sizeof *self->bound);
}

// Writing strings to an input may give it another shape, without a resize.
static bool has_planned_shapes(const tflite_runner *self) {
    for (int i = 0; i < self->inputs->size; i++) {
        const TfLiteTensor *input = tensor_in(self, self->inputs, i);
        if (input->type != kTfLiteString)
            continue;
        const midge_tensor planned = midge_input(self->net, (size_t)i);
        if (!tflite_has_shape(input, &planned.shape))
            return false;
    }
    return true;
}

TfLiteStatus tflite_runner_allocate(tflite_runner *runner) {
    if (!runner)
        return kTfLiteError;
    if (runner->is_allocated && !has_planned_shapes(runner))
        clear_data_pointers(runner);
    if (!runner->is_allocated || !runner->has_current_options || !has_planned_allocations(runner))
        TF_LITE_ENSURE_STATUS(plan_and_show(runner));
    for (uint32_t i = 0; i < runner->context.file.tensors.count; i++)
        TF_LITE_ENSURE_STATUS(check_custom_size(runner, &runner->context.base.tensors[i]));
    return kTfLiteOk;
}

// Running -----------------------------------------------------------------------------------------

static TfLiteStatus give_strings(tflite_runner *self, int position, const TfLiteTensor *input) {
    const midge_tensor planned = midge_input(self->net, (size_t)position);
    const midge_tensor given = {.type = MIDGE_STRING,
                                .shape = planned.shape,
                                .data = input->data.data,
                                .bytes = input->bytes};
    const size_t count = (size_t)midge_shape_count(&given.shape);
    if (!given.data || !midge_strings_are_valid(given.data, given.bytes, count))
        return tflite_report(&self->owner->reporter,
                             "input %d does not hold %zu strings: resize it, and allocate again",
                             position, count);
    midge_string *strings = calloc(count + 1, sizeof *strings);
    if (!strings)
        return refuse(self, TFLITE_NO_MEMORY);
    for (size_t i = 0; i < count; i++)
        strings[i] = midge_string_at(&given, i);
    midge_error error;
    const midge_status status =
        midge_set_strings(self->net, (size_t)position, strings, count, &error);
    free(strings);
    return conclude(self, status, &error);
}

static bool has_handle(const TfLiteTensor *tensor) {
    return tensor->delegate && tensor->buffer_handle != kTfLiteNullBufferHandle;
}

static void copy_unless_bound(void *to, const void *from, size_t bytes) {
    if (to != from && bytes)
        memmove(to, from, bytes);
}

static TfLiteStatus give_input(tflite_runner *self, int position) {
    TfLiteTensor *input = tensor_in(self, self->inputs, position);
    TF_LITE_ENSURE_STATUS(check_custom_size(self, input));
    if (has_handle(input) && input->delegate->CopyFromBufferHandle)
        TF_LITE_ENSURE_STATUS(input->delegate->CopyFromBufferHandle(
            &self->context.base, input->delegate, input->buffer_handle, input));
    if (input->allocation_type == kTfLiteCustom)
        copy_unless_bound(midge_input(self->net, (size_t)position).data, input->data.data,
                          input->bytes);
    return input->type == kTfLiteString ? give_strings(self, position, input) : kTfLiteOk;
}

static TfLiteStatus take_output(tflite_runner *self, int position) {
    TfLiteTensor *output = tensor_in(self, self->outputs, position);
    TF_LITE_ENSURE_STATUS(check_custom_size(self, output));
    if (output->allocation_type == kTfLiteCustom)
        copy_unless_bound(output->data.data,
                          midge_tensor_at(self->net, self->outputs->data[position]).data,
                          output->bytes);
    if (has_handle(output) && output->delegate->CopyToBufferHandle)
        return output->delegate->CopyToBufferHandle(&self->context.base, output->delegate,
                                                    output->buffer_handle, output);
    return kTfLiteOk;
}

TfLiteStatus tflite_runner_invoke(tflite_runner *runner) {
    if (!runner)
        return kTfLiteError;
    if (!runner->is_allocated)
        return refuse(runner, "cannot invoke: allocate the tensors first");
    midge_error error;
    if (!runner->is_bound)
        TF_LITE_ENSURE_STATUS(conclude(runner, tflite_bind_allocations(runner, &error), &error));
    runner->is_bound = true;
    for (int i = 0; i < runner->inputs->size; i++)
        TF_LITE_ENSURE_STATUS(give_input(runner, i));
    const midge_status status = tflite_invoke_polling(runner->net, &runner->owner->poll, &error);
    // Update the outputs even if the run failed, since it may have freed the previous outputs.
    bool is_shown = true;
    for (int i = 0; i < runner->outputs->size; i++)
        is_shown = show(runner, runner->outputs->data[i]) && is_shown;
    TF_LITE_ENSURE_STATUS(is_shown ? conclude(runner, status, &error)
                                   : refuse(runner, TFLITE_NO_MEMORY));
    for (int i = 0; i < runner->outputs->size; i++)
        TF_LITE_ENSURE_STATUS(take_output(runner, i));
    return kTfLiteOk;
}

TfLiteStatus tflite_runner_cancel(const tflite_runner *runner) {
    if (!runner || !runner->owner->can_cancel)
        return kTfLiteError;
    midge_cancel(runner->net);
    return kTfLiteOk;
}
