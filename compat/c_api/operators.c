// Each node has a context to itself, in which only its own tensors are described.

#include "c_api/operators.h"

#include <string.h>

#include "backends/foreign/operation.h"
#include "base/shape.h"
#include "base/strings.h"
#include "host/context.h"

typedef struct instance {
    tflite_context context;
    tflite_node *node;
    uint32_t index;
    struct instance *older;
} instance;

typedef struct {
    midge_custom_operator base;
    TfLiteRegistration_V1 registration;
    instance *instances;
} registered;

static TfLiteTensor *tensor_in(instance *self, const TfLiteIntArray *list, size_t position) {
    return list->data[position] < 0 ? NULL : &self->context.base.tensors[list->data[position]];
}

// Starting ----------------------------------------------------------------------------------------

static bool describe_all(instance *self, const TfLiteIntArray *list) {
    for (int i = 0; i < list->size; i++) {
        TfLiteTensor *tensor = tensor_in(self, list, (size_t)i);
        if (tensor && !tensor->dims && !tflite_describe(tensor, &self->context.file, list->data[i]))
            return false;
    }
    return true;
}

static instance *find_instance(registered *code, const midge_node *node) {
    const midge_graph *graph = node->graph;
    instance *self = code->instances;
    while (self && (self->index != node->index || self->context.file.index != graph->file.index))
        self = self->older;
    if (self || !(self = calloc(1, sizeof *self)))
        return self;
    tflite_node *made = tflite_context_open(&self->context, &graph->file, graph->settings->threads)
                            ? tflite_context_node(&self->context, node->index)
                            : NULL;
    if (!made || !describe_all(self, made->node.inputs) ||
        !describe_all(self, made->node.outputs) || !describe_all(self, made->node.intermediates)) {
        tflite_context_close(&self->context);
        free(self);
        return NULL;
    }
    // The functions come before what says which operator it is, and that stays as the file has it.
    memcpy(&made->registration, &code->registration, offsetof(TfLiteRegistration, builtin_code));
    self->node = made;
    self->index = node->index;
    self->older = code->instances;
    return code->instances = self;
}

// Preparing ---------------------------------------------------------------------------------------

static bool lend(TfLiteTensor *tensor, const midge_tensor *actual) {
    if (!tensor)
        return true;
    tensor->allocation_type =
        tensor->allocation_type == kTfLiteDynamic ? kTfLiteArenaRw : tensor->allocation_type;
    tensor->data.data = actual->data;
    tensor->bytes = actual->bytes;
    return tflite_set_shape(tensor, &actual->shape);
}

static bool has_dynamic_output(instance *self) {
    const TfLiteIntArray *outputs = self->node->node.outputs;
    for (int i = 0; i < outputs->size; i++) {
        const TfLiteAllocationType type = tensor_in(self, outputs, (size_t)i)->allocation_type;
        if (type == kTfLiteDynamic || type == kTfLitePersistentRo)
            return true;
    }
    return false;
}

static const char *give_outputs(instance *self, midge_node *node) {
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        const TfLiteTensor *result = tensor_in(self, self->node->node.outputs, i);
        const midge_shape shape = tflite_shape_of(result->dims);
        const midge_type type = midge_node_output(node, i).type;
        const bool is_whole =
            midge_shape_check(&shape, type, NULL) == MIDGE_OK &&
            (result->data.data || !result->bytes) &&
            (type == MIDGE_STRING ? midge_strings_are_valid(result->data.data, result->bytes,
                                                            (size_t)midge_shape_count(&shape))
                                  : result->bytes == midge_shape_bytes(&shape, type));
        void *data;
        if (!is_whole)
            return "it has left an output whose data does not fit its shape";
        if (midge_node_give_output(node, i, type, &shape, result->bytes, &data) != MIDGE_OK)
            return TFLITE_NO_MEMORY;
        if (result->bytes)
            memcpy(data, result->data.data, result->bytes);
    }
    return NULL;
}

// Only running it tells the shapes, so it is run as part of preparing, during each invoke.
static const char *run_while_preparing(instance *self, midge_node *node) {
    if (midge_node_await_run(node, "has outputs whose shapes depend on data") != MIDGE_OK)
        return NULL;
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        midge_tensor input = midge_node_input(node, i);
        if (input.index >= 0 && (midge_node_read(node, &input) != MIDGE_OK ||
                                 !lend(tensor_in(self, self->node->node.inputs, i), &input)))
            return TFLITE_NO_MEMORY;
    }
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        if (!tflite_allocate(tensor_in(self, self->node->node.outputs, i)))
            return TFLITE_NO_MEMORY;
    }
    const char *reason = tflite_invoke_node(&self->context, self->node);
    return reason ? reason : give_outputs(self, node);
}

static const char *prepare(midge_custom_preparation *preparation) {
    const midge_operation *operation = preparation->operation;
    midge_node *node = midge_node_view_of(operation)->node;
    instance *self = *(instance **)preparation->params = find_instance(preparation->user, node);
    if (!self)
        return TFLITE_NO_MEMORY;
    const TfLiteNode *own = &self->node->node;
    for (size_t i = 0; i < operation->input_count; i++) {
        const midge_tensor input = operation->input(operation, i);
        TfLiteTensor *tensor = tensor_in(self, own->inputs, i);
        if (!lend(tensor, &input))
            return TFLITE_NO_MEMORY;
    }
    for (size_t i = 0; i < operation->output_count; i++) { // It may have been lent Midge's memory.
        TfLiteTensor *tensor = tensor_in(self, own->outputs, i);
        tensor->data.data = tensor->allocation_type == kTfLiteArenaRw ? NULL : tensor->data.data;
    }
    const void *options = operation->is_custom ? own->custom_initial_data : own->builtin_data;
    const char *reason = self->node->is_started
                             ? NULL
                             : tflite_start_node(&self->context, self->node, options,
                                                 (size_t)own->custom_initial_data_size);
    reason = reason ? reason : tflite_prepare_node(&self->context, self->node);
    if (reason || has_dynamic_output(self))
        return reason ? reason : run_while_preparing(self, node);
    for (size_t i = 0; i < operation->output_count; i++)
        preparation->output_shapes[i] = tflite_shape_of(tensor_in(self, own->outputs, i)->dims);
    return NULL;
}

// Running -----------------------------------------------------------------------------------------

static const char *run(const midge_custom_call *call) {
    instance *self = *(instance *const *)call->params;
    const TfLiteNode *own = &self->node->node;
    // It was last prepared for other shapes if two plans have this node.
    bool is_stale = false;
    for (size_t i = 0; i < call->input_count; i++) {
        TfLiteTensor *tensor = tensor_in(self, own->inputs, i);
        is_stale = is_stale || (tensor && !tflite_has_shape(tensor, &call->inputs[i].shape));
        if (!lend(tensor, &call->inputs[i]))
            return TFLITE_NO_MEMORY;
    }
    const char *reason = is_stale ? tflite_prepare_node(&self->context, self->node) : NULL;
    if (reason || has_dynamic_output(self))
        return reason ? reason : "it has made an output dynamic after it was prepared";
    for (size_t i = 0; i < call->output_count; i++) {
        if (!lend(tensor_in(self, own->outputs, i), &call->outputs[i]))
            return TFLITE_NO_MEMORY;
    }
    reason = tflite_invoke_node(&self->context, self->node);
    for (size_t i = 0; !reason && i < call->output_count; i++) {
        if (tensor_in(self, own->outputs, i)->data.data != call->outputs[i].data)
            reason = "it has resized an output that its prepare function did not make dynamic";
    }
    return reason;
}

// Resolving ---------------------------------------------------------------------------------------

static const void *ask(tflite_resolver resolver, void *user_data, midge_opcode opcode,
                       int version) {
    if (opcode.builtin == TFL_OP_CUSTOM)
        return resolver.find_custom ? resolver.find_custom(user_data, opcode.custom_name, version)
                                    : NULL;
    return resolver.find_builtin
               ? resolver.find_builtin(user_data, (TfLiteBuiltinOperator)opcode.builtin, version)
               : NULL;
}

static const void *find_registration(const TfLiteInterpreterOptions *options, midge_opcode opcode,
                                     int version) {
    const void *found = ask(options->resolver, options->resolver_data, opcode, version);
    for (const tflite_added_operator *added = options->operators; added && !found;
         added = added->older) {
        if (added->code == opcode.builtin && added->min_version <= version &&
            version <= added->max_version &&
            (opcode.builtin != TFL_OP_CUSTOM || !strcmp(added->name, opcode.custom_name)))
            found = &added->registration;
    }
    return found;
}

const char *tflite_resolve_operators(midge_file file, const TfLiteInterpreterOptions *options,
                                     const midge_custom_operator ***list) {
    const uint32_t codes = midge_file_vector(file, TFL_MODEL_OPERATOR_CODES).count;
    const midge_custom_operator **next = *list =
        calloc((size_t)codes + 1, sizeof(midge_custom_operator *));
    for (uint32_t i = 0; next && i < codes; i++) {
        const midge_opcode opcode = midge_file_opcode(file, i);
        const int version = midge_file_opcode_version(file, i);
        if (ask(options->opaque_resolver, options->resolver_data, opcode, version))
            return TFLITE_NO_OPAQUE_API;
        const void *registration = find_registration(options, opcode, version);
        if (!registration || !midge_opcode_name(opcode))
            continue;
        registered *code = malloc(sizeof *code);
        if (!code)
            return TFLITE_NO_MEMORY;
        *code = (registered){
            {sizeof code->base, midge_opcode_name(opcode), sizeof(instance *), code, prepare, run}};
        memcpy(&code->registration, registration, sizeof code->registration);
        *next++ = &code->base;
    }
    return next ? NULL : TFLITE_NO_MEMORY;
}

void tflite_free_operators(const midge_custom_operator **list) {
    for (size_t i = 0; list && list[i]; i++) {
        registered *code = list[i]->user;
        for (instance *each; (each = code->instances); free(each)) {
            code->instances = each->older;
            tflite_context_close(&each->context);
        }
        free(code);
    }
    free(list);
}
