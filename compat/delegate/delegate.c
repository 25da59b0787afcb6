// Midge as a delegate plug-in for LiteRT (the "host"). This file reads the delegate's options and
// decides which nodes it claims.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "delegate/kernel.h"
#include "host/stable_settings.h"
#include "runtime/core/settings.h"
#include "runtime/heap/inspect.h"
#include "tensorflow/lite/delegates/utils/experimental/stable_delegate/stable_delegate_interface.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED TfLiteDelegate *tflite_plugin_create_delegate(const char *const *keys,
                                                       const char *const *values, size_t count,
                                                       void (*report)(const char *));
EXPORTED void tflite_plugin_destroy_delegate(TfLiteDelegate *delegate);

typedef struct {
    TfLiteDelegate base;
    uint32_t threads; // 0 means the host's thread count.
    char backends[64];
} midge_as_delegate;

// Claiming ----------------------------------------------------------------------------------------

// Tests whether Midge can run a node by planning it alone, as a small model. If `reference` is
// among the chosen back ends, only that one is tried, because it packs no weights.
static bool can_run(TfLiteContext *context, int index, const TfLiteNode *node,
                    const tflite_handover *handover) {
    const bool takes_all = strstr(handover->options.backends, "reference") != NULL;
    const midge_options options = {sizeof options,
                                   takes_all ? "reference" : handover->options.backends};
    tflite_excerpt excerpt;
    midge_interpreter *net = NULL;
    bool is_supported =
        tflite_write_excerpt(context, &index, 1, node->outputs, handover->weight_producers,
                             &excerpt, NULL) == MIDGE_OK &&
        midge_interpreter_create(excerpt.model, &options, &net, NULL) == MIDGE_OK;
    if (is_supported) {
        const uint32_t last =
            midge_file_subgraph(midge_model_file(excerpt.model), 0).nodes.count - 1;
        const char *backend = midge_node_backend(net, last); // NULL if its shapes depend on data.
        const bool is_folded = backend && !strcmp(backend, "folded");
        // Leave a folded node that has a computed input, such as SHAPE, to the host. The host then
        // knows the value while preparing, and can make use of it.
        is_supported = is_folded ? excerpt.inputs->size == 0
                                 : backend && (takes_all || strcmp(backend, "reference") != 0);
    }
    midge_interpreter_free(net);
    tflite_free_excerpt(&excerpt);
    return is_supported;
}

static bool expands_weights(const TfLiteContext *context, const TfLiteNode *node, int32_t code,
                            const int *weight_producers) {
    if ((code != TFL_OP_DEQUANTIZE && code != TFL_OP_DENSIFY) || node->inputs->data[0] < 0)
        return false;
    const int input = node->inputs->data[0];
    return context->tensors[input].allocation_type == kTfLiteMmapRo ||
           (code == TFL_OP_DEQUANTIZE && weight_producers[input] >= 0);
}

// Marks the outputs of the host's graph. TfLiteContext does not list them, so preview a partition
// that contains every node, and take its outputs.
static TfLiteStatus mark_host_outputs(TfLiteContext *context, const TfLiteIntArray *all_nodes,
                                      bool *is_for_host) {
    if (!context->PreviewDelegatePartitioning) {
        memset(is_for_host, true, context->tensors_size * sizeof *is_for_host);
        return kTfLiteOk;
    }
    TfLiteDelegateParams *partitions;
    int count;
    TF_LITE_ENSURE_STATUS(
        context->PreviewDelegatePartitioning(context, all_nodes, &partitions, &count));
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < partitions[i].output_tensors->size; k++)
            is_for_host[partitions[i].output_tensors->data[k]] = true;
    }
    return kTfLiteOk;
}

static TfLiteStatus claim(TfLiteContext *context, const tflite_handover *handover,
                          TfLiteIntArray *nodes, bool *is_for_host) {
    TF_LITE_ENSURE_STATUS(mark_host_outputs(context, nodes, is_for_host));
    const int offered = nodes->size;
    nodes->size = 0;
    for (int i = 0; i < offered; i++) {
        const int index = nodes->data[i];
        TfLiteNode *node;
        TfLiteRegistration *registration;
        TF_LITE_ENSURE_STATUS(
            context->GetNodeAndRegistration(context, index, &node, &registration));
        const bool is_ours = node->outputs->size && tflite_can_write(context, node, registration) &&
                             can_run(context, index, node, handover);
        if (is_ours)
            nodes->data[nodes->size++] = index;
        if (is_ours &&
            expands_weights(context, node, registration->builtin_code, handover->weight_producers))
            handover->weight_producers[node->outputs->data[0]] = index;
        for (int k = 0; k < node->inputs->size; k++) {
            const int input = node->inputs->data[k];
            if (input < 0)
                continue;
            is_for_host[input] = is_for_host[input] || !is_ours;
            handover->is_kept[input] =
                handover->weight_producers[input] >= 0 && !is_for_host[input];
        }
    }
    return kTfLiteOk;
}

static TfLiteStatus prepare(TfLiteContext *context, TfLiteDelegate *delegate) {
    const midge_as_delegate *self = delegate->data_;
    TfLiteIntArray *plan;
    TF_LITE_ENSURE_STATUS(context->GetExecutionPlan(context, &plan));
    const size_t count = context->tensors_size + 1;
    const tflite_handover handover = {
        .options = {sizeof(midge_options), self->backends, .overwrite_inputs = true,
                    .threads = self->threads
                                   ? self->threads
                                   : (uint32_t)midge_clamp(context->recommended_num_threads, 1,
                                                           MIDGE_MAX_THREADS)},
        .weight_producers = malloc(count * sizeof(int)),
        .is_kept = calloc(2 * count, sizeof(bool)),
    };
    TfLiteIntArray *nodes = TfLiteIntArrayCopy(plan);
    TfLiteStatus status = kTfLiteError;
    if (handover.weight_producers && handover.is_kept && nodes) {
        memset(handover.weight_producers, -1, count * sizeof(int));
        status = claim(context, &handover, nodes, handover.is_kept + count);
    }
    tflite_current_handover = &handover;
    if (status == kTfLiteOk)
        status = context->ReplaceNodeSubsetsWithDelegateKernels(context, tflite_midge_kernel, nodes,
                                                                delegate);
    tflite_current_handover = NULL;
    free(nodes);
    free(handover.weight_producers);
    free(handover.is_kept);
    return status;
}

// Options -----------------------------------------------------------------------------------------

static midge_status read_option(midge_as_delegate *self, const char *key, const char *value,
                                midge_error *error) {
    if (!strcmp(key, "backends")) {
        if (snprintf(self->backends, sizeof self->backends, "%s", value) >=
            (int)sizeof self->backends)
            return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the list of backends is too long");
        return midge_read_settings(&(midge_options){.backends = self->backends},
                                   &(midge_settings){0}, error);
    }
    if (strcmp(key, "threads") != 0)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "there is no option \"%.*s\": choose from backends, threads", 80, key);
    char *end;
    const long threads = strtol(value, &end, 10);
    self->threads = (uint32_t)threads;
    if (*end || threads < 1 || threads > MIDGE_MAX_THREADS)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "threads takes a whole number from 1 to %d, not \"%.*s\"",
                          MIDGE_MAX_THREADS, 80, value);
    return MIDGE_OK;
}

TfLiteDelegate *tflite_plugin_create_delegate(const char *const *keys, const char *const *values,
                                              size_t count, void (*report)(const char *)) {
    midge_as_delegate *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (midge_as_delegate){
        {self, prepare, .flags = kTfLiteDelegateFlagsAllowDynamicTensors}, 0, "cpu,reference"};
    for (size_t i = 0; i < count; i++) {
        midge_error error;
        if (read_option(self, keys[i], values[i], &error) == MIDGE_OK)
            continue;
        if (report)
            report(error.message);
        free(self);
        return NULL;
    }
    return &self->base;
}

void tflite_plugin_destroy_delegate(TfLiteDelegate *delegate) {
    free(delegate);
}

// As a stable delegate ----------------------------------------------------------------------------

static TfLiteDelegate *create_stable(const void *settings) {
    midge_as_delegate *self =
        (midge_as_delegate *)tflite_plugin_create_delegate(NULL, NULL, 0, NULL);
    if (self)
        self->threads =
            (uint32_t)midge_clamp(tflite_stable_threads(settings), 0, MIDGE_MAX_THREADS);
    return (TfLiteDelegate *)self;
}

// Midge reports its errors to the context, and has no error numbers.
static int get_errno(TfLiteDelegate *delegate) {
    (void)delegate;
    return 0;
}

static const TfLiteDelegatePlugin stable_functions = {create_stable, tflite_plugin_destroy_delegate,
                                                      get_errno};

const TfLiteStableDelegate TFL_TheStableDelegate = {
    TFL_STABLE_DELEGATE_ABI_VERSION, "midge_delegate", MIDGE_VERSION, &stable_functions};
