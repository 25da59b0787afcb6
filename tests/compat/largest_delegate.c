// A delegate plug-in that supports every operator but DEQUANTIZE. As GPU delegates do, it asks the
// host for a preview and takes only the largest partition. It computes nothing.

#include <stdlib.h>

#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/c/common.h"

#define EXPORTED __attribute__((visibility("default")))

// For the tests to read. Making a delegate clears them.
EXPORTED int largest_delegate_most_partitions; // In any one preview.
EXPORTED int largest_delegate_kernels;
EXPORTED int largest_delegate_nodes; // In all its kernels.

EXPORTED TfLiteDelegate *tflite_plugin_create_delegate(const char *const *keys,
                                                       const char *const *values, size_t count,
                                                       void (*report)(const char *));
EXPORTED void tflite_plugin_destroy_delegate(TfLiteDelegate *delegate);

static void *init(TfLiteContext *context, const char *buffer, size_t length) {
    (void)context, (void)length;
    const TfLiteDelegateParams *params = (const void *)buffer;
    largest_delegate_kernels++;
    largest_delegate_nodes += params->nodes_to_replace->size;
    return NULL;
}

static TfLiteStatus take_largest(TfLiteContext *context, TfLiteDelegate *delegate,
                                 const TfLiteIntArray *supported) {
    TfLiteDelegateParams *partitions;
    int count;
    TF_LITE_ENSURE_STATUS(
        context->PreviewDelegatePartitioning(context, supported, &partitions, &count));
    if (count > largest_delegate_most_partitions)
        largest_delegate_most_partitions = count;
    const TfLiteIntArray *largest = count ? partitions[0].nodes_to_replace : supported;
    for (int i = 1; i < count; i++) {
        if (partitions[i].nodes_to_replace->size > largest->size)
            largest = partitions[i].nodes_to_replace;
    }
    const TfLiteRegistration registration = {init};
    return context->ReplaceNodeSubsetsWithDelegateKernels(context, registration, largest, delegate);
}

static TfLiteStatus claim(TfLiteContext *context, TfLiteDelegate *delegate) {
    TfLiteIntArray *plan;
    TF_LITE_ENSURE_STATUS(context->GetExecutionPlan(context, &plan));
    TfLiteIntArray *supported = calloc(1, sizeof *supported + (size_t)plan->size * sizeof(int));
    for (int i = 0; i < plan->size; i++) {
        TfLiteNode *node;
        TfLiteRegistration *registration;
        if (context->GetNodeAndRegistration(context, plan->data[i], &node, &registration) ==
                kTfLiteOk &&
            registration->builtin_code != kTfLiteBuiltinDequantize)
            supported->data[supported->size++] = plan->data[i];
    }
    const TfLiteStatus status = take_largest(context, delegate, supported);
    free(supported);
    return status;
}

TfLiteDelegate *tflite_plugin_create_delegate(const char *const *keys, const char *const *values,
                                              size_t count, void (*report)(const char *)) {
    (void)keys, (void)values, (void)count, (void)report;
    largest_delegate_most_partitions = largest_delegate_kernels = largest_delegate_nodes = 0;
    TfLiteDelegate *delegate = calloc(1, sizeof *delegate);
    delegate->Prepare = claim;
    return delegate;
}

void tflite_plugin_destroy_delegate(TfLiteDelegate *delegate) {
    free(delegate);
}
