// Each node gets its own TfLiteContext, so an operator can change its tensors without affecting
// other nodes.

#include "c_api/operators.h"

#include <string.h>

#include "backends/foreign/operation.h"
#include "base/shape.h"
#include "base/strings.h"
#include "host/nodes.h"
#include "steps/control/foreign.h"

typedef struct {
    tflite_context context;
    tflite_node *node;
} instance;

// All nodes of one subgraph that use a registered operator.
typedef struct {
    tflite_context whole;
    // Indexed by node number. An entry is NULL until its node is first prepared.
    instance *instances[];
} site;

typedef struct registered {
    midge_custom_operator base;
    tflite_kernel kernel;
    int version;
    struct registered *next; // In the order of the file's operator codes.
    // Indexed by subgraph. The array and its entries are allocated on first use.
    site **sites;
    uint32_t site_count;
} registered;

static TfLiteTensor *tensor_in(instance *self, const TfLiteIntArray *list, size_t position) {
    return list->data[position] < 0 ? NULL : &self->context.base.tensors[list->data[position]];
}

// Starting ----------------------------------------------------------------------------------------

static void free_instance(instance *self) {
    if (self)
        tflite_context_close(&self->context);
    free(self);
}

static void free_site(site *self) {
    if (!self)
        return;
    for (uint32_t i = 0; i < self->whole.file.nodes.count; i++)
        free_instance(self->instances[i]);
    tflite_context_close(&self->whole);
    free(self);
}

static site *make_site(const midge_graph *graph) {
    const midge_subgraph file = midge_source_subgraph(graph);
    site *self = calloc(1, sizeof *self + file.nodes.count * sizeof(instance *));
    if (self && tflite_context_open(&self->whole, &file, graph->settings->threads))
        return self;
    free_site(self);
    return NULL;
}

static site *find_site(registered *code, const midge_graph *graph) {
    const uint32_t count = midge_file_vector(graph->file.file, TFL_MODEL_SUBGRAPHS).count;
    if (!code->sites && !(code->sites = calloc(count, sizeof(site *))))
        return NULL;
    code->site_count = count;
    site **slot = &code->sites[graph->file.index];
    return *slot ? *slot : (*slot = make_site(graph));
}

static instance *make_instance(const registered *code, site *place, uint32_t index) {
    instance *self = malloc(sizeof *self);
    if (!self || !tflite_context_open_part(&self->context, &place->whole, &index, 1) ||
        !(self->node = tflite_context_node(&self->context, index))) {
        free_instance(self);
        return NULL;
    }
    tflite_set_kernel(self->node, &code->kernel);
    return self;
}

static instance *find_instance(registered *code, const midge_node *node) {
    site *place = find_site(code, node->graph);
    const uint32_t number = midge_node_number(node);
    if (place && !place->instances[number])
        place->instances[number] = make_instance(code, place, number);
    return place ? place->instances[number] : NULL;
}

// Finds the registration for the node's version. Midge matches by name alone, so it passes the
// first registration with that name, whatever its version.
static registered *find_version(registered *first, const midge_operation *operation) {
    while (first &&
           (first->version != operation->version || strcmp(first->base.name, operation->name) != 0))
        first = first->next;
    return first;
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

// Handles a node whose output shapes are known only after it has run. The node is prepared again
// during each invoke, and runs as part of that preparation.
static const char *run_while_preparing(instance *self, midge_node *node) {
    if (midge_node_await_run(node, "has outputs whose shapes depend on data") != MIDGE_OK)
        return midge_reason_needs_data;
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
    registered *code = find_version(preparation->user, operation);
    if (!code)
        return "it is registered, but not for this node's version";
    instance *self = *(instance **)preparation->params = find_instance(code, node);
    if (!self)
        return TFLITE_NO_MEMORY;
    tflite_context_enter(&self->context);
    const TfLiteNode *own = &self->node->node;
    for (size_t i = 0; i < operation->input_count; i++) {
        const midge_tensor input = operation->input(operation, i);
        TfLiteTensor *tensor = tensor_in(self, own->inputs, i);
        if (!lend(tensor, &input))
            return TFLITE_NO_MEMORY;
    }
    // An output may still point into Midge's arena from an earlier run, so clear its pointer.
    for (size_t i = 0; i < operation->output_count; i++) {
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
    tflite_context_enter(&self->context);
    const TfLiteNode *own = &self->node->node;
    // If two plans contain this node, the other plan may have prepared it for different shapes.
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

static bool find_kernel(const TfLiteInterpreterOptions *options, midge_opcode opcode, int version,
                        tflite_kernel *kernel) {
    *kernel = (tflite_kernel){{NULL}};
    const TfLiteOperator *op =
        ask(options->opaque_resolver, options->resolver_data, opcode, version);
    if (op) {
        kernel->opaque = *op;
        return true;
    }
    const void *registration = ask(options->resolver, options->resolver_data, opcode, version);
    if (registration) {
        if (options->resolver_is_v1)
            kernel->classic = *(const TfLiteRegistration_V1 *)registration;
        else
            *kernel = tflite_kernel_of(registration);
        return true;
    }
    for (const tflite_added_operator *added = options->operators; added; added = added->older) {
        if (added->code == opcode.builtin && added->min_version <= version &&
            version <= added->max_version &&
            (opcode.builtin != TFL_OP_CUSTOM || !strcmp(added->name, opcode.custom_name))) {
            *kernel = added->kernel;
            if (added->op)
                kernel->opaque = *added->op;
            return true;
        }
    }
    return false;
}

const char *tflite_resolve_operators(midge_file file, const TfLiteInterpreterOptions *options,
                                     const midge_custom_operator ***list) {
    const uint32_t codes = midge_file_vector(file, TFL_MODEL_OPERATOR_CODES).count;
    const midge_custom_operator **next = *list =
        calloc((size_t)codes + 1, sizeof(midge_custom_operator *));
    for (uint32_t i = 0; next && i < codes; i++) {
        const midge_opcode opcode = midge_file_opcode(file, i);
        const int version = midge_file_opcode_version(file, i);
        tflite_kernel kernel;
        if (!find_kernel(options, opcode, version, &kernel) || !midge_opcode_name(opcode))
            continue;
        registered *code = malloc(sizeof *code);
        if (!code)
            return TFLITE_NO_MEMORY;
        *code = (registered){
            {sizeof code->base, midge_opcode_name(opcode), sizeof(instance *), code, prepare, run}};
        code->kernel = kernel;
        code->version = version;
        if (next > *list)
            ((registered *)next[-1]->user)->next = code;
        *next++ = &code->base;
    }
    return next ? NULL : TFLITE_NO_MEMORY;
}

void tflite_free_operators(const midge_custom_operator **list) {
    for (size_t i = 0; list && list[i]; i++) {
        registered *code = list[i]->user;
        for (uint32_t k = 0; k < code->site_count; k++)
            free_site(code->sites[k]);
        free(code->sites);
        free(code);
    }
    free(list);
}
