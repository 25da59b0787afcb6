#include "c_api/allocations.h"

#include "base/error.h"

static bool has_item(const TfLiteIntArray *list, int item) {
    int position = 0;
    while (position < list->size && list->data[position] != item)
        position++;
    return position < list->size;
}

TfLiteStatus tflite_set_allocation(tflite_runner *runner, int index,
                                   const TfLiteCustomAllocation *allocation, int64_t flags) {
    if (!runner)
        return kTfLiteError;
    TfLiteTensor *tensor = tflite_runner_tensor(runner, index);
    const bool is_port = has_item(runner->inputs, index) || has_item(runner->outputs, index);
    if (!is_port || tensor->type == kTfLiteString || tensor->allocation_type == kTfLiteMmapRo)
        return tflite_report(&runner->owner->reporter,
                             "tensor %d is not an input or an output of numbers", index);
    const bool must_align = !(flags & kTfLiteCustomAllocationFlagsSkipAlignCheck);
    if (!allocation || !allocation->data ||
        (must_align && (uintptr_t)allocation->data % MIDGE_HEAP_ALIGNMENT))
        return tflite_report(&runner->owner->reporter,
                             "a custom allocation is NULL, or is not aligned to 64");
    tensor->allocation_type = kTfLiteCustom;
    tensor->data.data = allocation->data;
    runner->custom_sizes[index] = allocation->bytes;
    runner->is_bound = false;
    return kTfLiteOk;
}

// NULL unless the tensor at this position has a custom allocation.
static void *allocation_at(const tflite_runner *self, const TfLiteIntArray *list, int position) {
    const TfLiteTensor *tensor = &self->context.base.tensors[list->data[position]];
    return tensor->allocation_type == kTfLiteCustom ? tensor->data.data : NULL;
}

// Returns the position in `list` of the tensor whose custom allocation is `data`. Returns
// MIDGE_NO_POSITION if `data` is unaligned, or unless exactly one tensor in `list` uses it.
static int32_t find_user(const tflite_runner *self, const TfLiteIntArray *list, const void *data) {
    if (!data || (uintptr_t)data % MIDGE_BINDING_ALIGNMENT)
        return MIDGE_NO_POSITION;
    int32_t found = MIDGE_NO_POSITION;
    for (int i = 0; i < list->size; i++) {
        if (allocation_at(self, list, i) != data)
            continue;
        if (found != MIDGE_NO_POSITION)
            return MIDGE_NO_POSITION;
        found = i;
    }
    return found;
}

static midge_bound_buffer users_of(const tflite_runner *self, const void *data) {
    return (midge_bound_buffer){find_user(self, self->inputs, data),
                                find_user(self, self->outputs, data)};
}

size_t tflite_list_bound_buffers(const tflite_runner *runner, midge_bound_buffer *buffers) {
    size_t count = 0;
    for (int i = 0; i < runner->inputs->size; i++) {
        const midge_bound_buffer users = users_of(runner, allocation_at(runner, runner->inputs, i));
        if (users.input == i)
            buffers[count++] = users;
    }
    for (int i = 0; i < runner->outputs->size; i++) {
        const midge_bound_buffer users =
            users_of(runner, allocation_at(runner, runner->outputs, i));
        if (users.output == i && users.input == MIDGE_NO_POSITION)
            buffers[count++] = users;
    }
    return count;
}

midge_status tflite_bind_allocations(const tflite_runner *runner, midge_error *error) {
    for (size_t i = 0; i < runner->bound_count; i++) {
        const midge_bound_buffer users = runner->bound[i];
        const int index = users.input != MIDGE_NO_POSITION ? runner->inputs->data[users.input]
                                                           : runner->outputs->data[users.output];
        midge_binding binding = {sizeof binding, MIDGE_HOST_MEMORY,
                                 runner->context.base.tensors[index].data.data,
                                 runner->custom_sizes[index]};
        if (users.output != MIDGE_NO_POSITION) {
            if (allocation_at(runner, runner->outputs, users.output) != binding.data)
                return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                                  "input %d and output %d no longer share their custom "
                                  "allocation: allocate the tensors again",
                                  (int)users.input, (int)users.output);
            binding.bytes =
                MIDGE_MAX(binding.bytes, runner->custom_sizes[runner->outputs->data[users.output]]);
        }
        MIDGE_TRY(midge_bind(runner->net, i, &binding, error));
    }
    return MIDGE_OK;
}
