// A classic delegate plug-in for float ADD and MUL of equal shapes, which any host can load. It
// also has the custom operator Product, which multiplies.
//
// Its option `fail` names the stage at which to fail: create, claim, Prepare, init, prepare or
// invoke. With `cancel`, it cancels each run. With `result`, its results are 1% too large.

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/c/builtin_op_data.h"

#define EXPORTED __attribute__((visibility("default")))

// For the tests to read.
EXPORTED int small_delegate_nodes_run;
EXPORTED int small_delegate_kernels_alive;

EXPORTED TfLiteDelegate *tflite_plugin_create_delegate(const char *const *keys,
                                                       const char *const *values, size_t count,
                                                       void (*report)(const char *));
EXPORTED void tflite_plugin_destroy_delegate(TfLiteDelegate *delegate);

typedef struct {
    TfLiteDelegate base;
    char fail[16];
} small_delegate;

static bool fails_at(const TfLiteDelegate *delegate, const char *stage) {
    return !strcmp(((const small_delegate *)delegate->data_)->fail, stage);
}

typedef struct {
    int a, b, result;
    bool multiplies, rectifies;
} operation;

typedef struct {
    int count;
    operation operations[];
} kernel;

static TfLiteIntArray *copy_array(const TfLiteIntArray *array) {
    const size_t bytes = sizeof *array + (size_t)array->size * sizeof(int);
    return memcpy(malloc(bytes), array, bytes);
}

static TfLiteFusedActivation activation_of(const TfLiteNode *node) {
    return node->builtin_data ? ((TfLiteMulParams *)node->builtin_data)->activation
                              : kTfLiteActNone;
}

static void *init(TfLiteContext *context, const char *buffer, size_t length) {
    (void)length;
    const TfLiteDelegateParams *params = (const void *)buffer;
    if (fails_at(params->delegate, "init"))
        return (void *)UINTPTR_MAX; // NOLINT(performance-no-int-to-ptr): TfLiteKernelInitFailed().
    const TfLiteIntArray *nodes = params->nodes_to_replace;
    kernel *self = malloc(sizeof *self + (size_t)nodes->size * sizeof(operation));
    for (self->count = 0; self->count < nodes->size; self->count++) {
        TfLiteNode *node;
        TfLiteRegistration *registration;
        context->GetNodeAndRegistration(context, nodes->data[self->count], &node, &registration);
        self->operations[self->count] = (operation){
            node->inputs->data[0], node->inputs->data[1], node->outputs->data[0],
            registration->builtin_code != kTfLiteBuiltinAdd, activation_of(node) == kTfLiteActRelu};
    }
    small_delegate_kernels_alive++;
    return self;
}

static void free_kernel(TfLiteContext *context, void *self) {
    (void)context;
    free(self);
    small_delegate_kernels_alive--;
}

static TfLiteStatus prepare(TfLiteContext *context, TfLiteNode *node) {
    TF_LITE_ENSURE_MSG(context, !fails_at(node->delegate, "prepare"), "asked to fail at %s",
                       "prepare");
    const kernel *self = node->user_data;
    for (const operation *each = self->operations; each < self->operations + self->count; each++) {
        const TfLiteTensor *a = &context->tensors[each->a];
        TF_LITE_ENSURE_EQ(context, a->bytes, context->tensors[each->b].bytes);
        TF_LITE_ENSURE_STATUS(
            context->ResizeTensor(context, &context->tensors[each->result], copy_array(a->dims)));
    }
    return kTfLiteOk;
}

// The host gives no memory to the tensors inside a partition.
static TfLiteStatus invoke(TfLiteContext *context, TfLiteNode *node) {
    TF_LITE_ENSURE_MSG(context, !fails_at(node->delegate, "invoke"), "asked to fail at %s",
                       "invoke");
    if (fails_at(node->delegate, "cancel"))
        return kTfLiteCancelled;
    const kernel *self = node->user_data;
    const float error = fails_at(node->delegate, "result") ? 1.01F : 1;
    float **results = calloc(context->tensors_size, sizeof *results);
    for (const operation *each = self->operations; each < self->operations + self->count; each++) {
        const float *a = results[each->a] ? results[each->a] : context->tensors[each->a].data.f;
        const float *b = results[each->b] ? results[each->b] : context->tensors[each->b].data.f;
        const size_t count = context->tensors[each->a].bytes / sizeof(float);
        float *result = results[each->result] = calloc(count + 1, sizeof(float));
        for (size_t i = 0; i < count; i++)
            result[i] = error * fmaxf(each->multiplies ? a[i] * b[i] : a[i] + b[i],
                                      each->rectifies ? 0 : -INFINITY);
        small_delegate_nodes_run++;
    }
    for (int i = 0; i < node->outputs->size; i++) {
        const TfLiteTensor *output = &context->tensors[node->outputs->data[i]];
        if (results[node->outputs->data[i]])
            memcpy(output->data.f, results[node->outputs->data[i]], output->bytes);
    }
    for (size_t i = 0; i < context->tensors_size; i++)
        free(results[i]);
    free(results);
    return kTfLiteOk;
}

static bool is_supported(const TfLiteContext *context, const TfLiteNode *node,
                         const TfLiteRegistration *registration) {
    const int32_t code = registration->builtin_code;
    const bool is_own =
        code == kTfLiteBuiltinCustom && !strcmp(registration->custom_name, "Product");
    if (code != kTfLiteBuiltinAdd && code != kTfLiteBuiltinMul && !is_own)
        return false;
    const TfLiteTensor *a = &context->tensors[node->inputs->data[0]],
                       *b = &context->tensors[node->inputs->data[1]];
    return a->type == kTfLiteFloat32 && a->dims->size == b->dims->size && a->bytes == b->bytes &&
           activation_of(node) <= kTfLiteActRelu;
}

static TfLiteStatus claim(TfLiteContext *context, TfLiteDelegate *delegate) {
    TF_LITE_ENSURE_MSG(context, !fails_at(delegate, "Prepare"), "asked to fail at %s", "Prepare");
    TfLiteIntArray *plan;
    TF_LITE_ENSURE_STATUS(context->GetExecutionPlan(context, &plan));
    TfLiteIntArray *claimed = copy_array(plan);
    claimed->size = 0;
    for (int i = 0; i < plan->size && !fails_at(delegate, "claim"); i++) {
        TfLiteNode *node;
        TfLiteRegistration *registration;
        if (context->GetNodeAndRegistration(context, plan->data[i], &node, &registration) ==
                kTfLiteOk &&
            is_supported(context, node, registration))
            claimed->data[claimed->size++] = plan->data[i];
    }
    const TfLiteRegistration registration = {
        init, free_kernel, prepare, invoke, NULL, kTfLiteBuiltinDelegate, "small", 1};
    const TfLiteStatus status =
        context->ReplaceNodeSubsetsWithDelegateKernels(context, registration, claimed, delegate);
    free(claimed);
    return status;
}

TfLiteDelegate *tflite_plugin_create_delegate(const char *const *keys, const char *const *values,
                                              size_t count, void (*report)(const char *)) {
    const char *stage = count && !strcmp(keys[0], "fail") ? values[0] : "";
    if (!strcmp(stage, "create")) {
        if (report)
            report("asked to fail at create");
        return NULL;
    }
    small_delegate *self = calloc(1, sizeof *self);
    self->base = (TfLiteDelegate){self, claim, .flags = kTfLiteDelegateFlagsAllowDynamicTensors};
    strncpy(self->fail, stage, sizeof self->fail - 1);
    return &self->base;
}

void tflite_plugin_destroy_delegate(TfLiteDelegate *delegate) {
    free(delegate);
}
