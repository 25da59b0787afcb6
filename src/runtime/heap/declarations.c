#include "runtime/heap/declarations.h"

#include "midge/binding.h"
#include "runtime/core/settings.h"
#include "runtime/heap/model.h"

// Describing a model's inputs and outputs ---------------------------------------------------------

static midge_tensor declared_port(const midge_model *model, const char *key, bool is_input,
                                  size_t position) {
    int32_t signature;
    if (!model || midge_find_signature(model->file, key, &signature, NULL) != MIDGE_OK)
        return (midge_tensor){.index = -1};
    const midge_entry entry = midge_file_entry(model->file, signature);
    if (position >= (is_input ? entry.inputs : entry.outputs).count)
        return (midge_tensor){.index = -1};
    midge_tensor tensor =
        midge_entry_tensor(&entry, position + (is_input ? 0 : entry.inputs.count));
    tensor.data = NULL;
    return tensor;
}

midge_tensor midge_model_input(const midge_model *model, const char *signature, size_t position) {
    return declared_port(model, signature, true, position);
}

midge_tensor midge_model_output(const midge_model *model, const char *signature, size_t position) {
    return declared_port(model, signature, false, position);
}

// Reading the declarations ------------------------------------------------------------------------

static midge_bound **allocate_table(midge_bindings *self, size_t count) {
    midge_bound **table =
        midge_allocate(&self->memory, MIDGE_LASTING, count, sizeof(midge_bound *));
    for (size_t i = 0; table && i < count; i++)
        table[i] = NULL;
    return table;
}

static midge_status declare_side(midge_bindings *self, const midge_entry *entry, midge_bound *bound,
                                 bool is_input, int32_t position, midge_error *error) {
    if (position == MIDGE_NO_POSITION)
        return MIDGE_OK;
    const char *side = is_input ? "input" : "output";
    if ((uint32_t)position >= (is_input ? entry->inputs : entry->outputs).count)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "there is no %s %d to bind", side,
                          (int)position);
    const size_t port = (size_t)position + (is_input ? 0 : entry->inputs.count);
    if (self->by_port[port])
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "%s %d is in two bound buffers", side,
                          (int)position);
    const midge_tensor tensor = midge_entry_tensor(entry, port);
    if (tensor.type == MIDGE_STRING || tensor.type == MIDGE_RESOURCE ||
        tensor.type == MIDGE_VARIANT)
        return midge_tensor_fail(error, &tensor, MIDGE_ERROR_ARGUMENT,
                                 "has type %s, which cannot be bound",
                                 midge_type_name(tensor.type));
    self->by_port[port] = bound;
    *(is_input ? &bound->input : &bound->output) = tensor.index;
    return MIDGE_OK;
}

static midge_status index_tensors(midge_bindings *self, const midge_entry *entry,
                                  midge_error *error) {
    for (size_t port = 0; port < (size_t)entry->inputs.count + entry->outputs.count; port++) {
        midge_bound **slot = &self->by_tensor[midge_entry_port(entry, port).tensor];
        if (!*slot)
            *slot = self->by_port[port];
    }
    // Two inputs that are one tensor could be given two different values.
    for (size_t port = 0; port < entry->inputs.count; port++) {
        const midge_tensor tensor = midge_entry_tensor(entry, port);
        if (midge_bound_input(self, tensor.index) != self->by_port[port])
            return midge_tensor_fail(error, &tensor, MIDGE_ERROR_ARGUMENT,
                                     "is listed as two inputs, so it cannot be bound");
    }
    return MIDGE_OK;
}

static midge_status declare_buffers(const midge_bound_buffer *declared, size_t count,
                                    const midge_entry *entry, midge_bindings *bindings,
                                    midge_error *error) {
    const size_t ports = (size_t)entry->inputs.count + entry->outputs.count;
    if (!declared)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "bound_buffers is NULL, but has a count");
    if (count > ports)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "there are %zu bound buffers, but only %zu inputs and outputs", count,
                          ports);
    bindings->count = (uint32_t)count;
    bindings->buffers =
        midge_allocate(&bindings->memory, MIDGE_LASTING, count, sizeof(midge_bound));
    bindings->order = midge_allocate(&bindings->memory, MIDGE_LASTING, count, sizeof(uint32_t));
    bindings->by_port = allocate_table(bindings, ports);
    bindings->by_tensor = allocate_table(bindings, entry->subgraph.tensors.count);
    if (!bindings->buffers || !bindings->order || !bindings->by_port || !bindings->by_tensor)
        return MIDGE_ERROR_MEMORY;

    for (size_t i = 0; i < count; i++) {
        if (declared[i].input == MIDGE_NO_POSITION && declared[i].output == MIDGE_NO_POSITION)
            return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                              "bound buffer %zu has neither an input nor an output", i);
        midge_bound *bound = &bindings->buffers[i];
        *bound = (midge_bound){.input = -1, .output = -1};
        MIDGE_TRY(declare_side(bindings, entry, bound, true, declared[i].input, error));
        MIDGE_TRY(declare_side(bindings, entry, bound, false, declared[i].output, error));
    }
    return index_tensors(bindings, entry, error);
}

midge_status midge_bindings_create(const midge_heap *heap, const midge_entry *entry,
                                   const midge_bound_buffer *declared, size_t count,
                                   midge_bindings **bindings, midge_error *error) {
    midge_memory memory = midge_memory_on_heap(heap);
    midge_bindings *self = midge_allocate(&memory, MIDGE_LASTING, 1, sizeof *self);
    if (!self)
        return MIDGE_ERROR_MEMORY;
    *self = (midge_bindings){.memory = memory};
    const midge_status status = declare_buffers(declared, count, entry, self, error);
    if (status == MIDGE_OK)
        *bindings = self;
    else
        midge_bindings_free(self);
    return status;
}

bool midge_bindings_alike(const midge_bindings *a, const midge_bindings *b) {
    if (!a || !b || a->count != b->count)
        return a == b;
    for (uint32_t i = 0; i < a->count; i++) {
        if (a->buffers[i].input != b->buffers[i].input ||
            a->buffers[i].output != b->buffers[i].output)
            return false;
    }
    return true;
}

void midge_bindings_free(midge_bindings *bindings) {
    if (!bindings)
        return;
    midge_memory memory = bindings->memory; // A copy, since the struct is freed with it.
    midge_memory_release(&memory);
}
