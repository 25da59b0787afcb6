// Usage: client MODEL [DELEGATE [FAIL | stable]]
// Prints all that it sees of a model through TensorFlow Lite's C API, with whichever library it
// finds. Lines that start with "values" have floats, which need only be close.

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "opaque_operators.h"
#include "tensorflow/lite/acceleration/configuration/c/stable_delegate.h"
#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensorflow/lite/c/c_api_experimental.h"

#define SHOW(expression) printf("%s: %ld\n", #expression, (long)(expression))

// Operators ---------------------------------------------------------------------------------------

static int operators_alive;

typedef struct {
    float factor;
    int temporary;
} scaler;

// "Scale" multiplies by its first byte of options, by way of a temporary tensor.
static void *init(TfLiteContext *context, const char *options, size_t length) {
    scaler *self = malloc(sizeof *self);
    self->factor = length ? (float)options[0] : 0;
    context->AddTensors(context, 1, &self->temporary);
    operators_alive++;
    return self;
}

// Its second version also changes the sign.
static void *init_negative(TfLiteContext *context, const char *options, size_t length) {
    scaler *self = init(context, options, length);
    self->factor = -self->factor;
    return self;
}

static void free_operator(TfLiteContext *context, void *self) {
    (void)context;
    free(self);
    operators_alive--;
}

static TfLiteStatus prepare_scale(TfLiteContext *context, TfLiteNode *node) {
    const scaler *self = node->user_data;
    const TfLiteTensor *input = &context->tensors[node->inputs->data[0]];
    TF_LITE_ENSURE_TYPES_EQ(context, input->type, kTfLiteFloat32);
    TfLiteIntArrayFree(node->temporaries);
    node->temporaries = TfLiteIntArrayCreate(1);
    node->temporaries->data[0] = self->temporary;
    TfLiteTensor *temporary = &context->tensors[self->temporary];
    temporary->type = kTfLiteFloat32;
    temporary->allocation_type = kTfLiteArenaRw;
    TF_LITE_ENSURE_STATUS(
        context->ResizeTensor(context, temporary, TfLiteIntArrayCopy(input->dims)));
    return context->ResizeTensor(context, &context->tensors[node->outputs->data[0]],
                                 TfLiteIntArrayCopy(input->dims));
}

static TfLiteStatus invoke_scale(TfLiteContext *context, TfLiteNode *node) {
    const scaler *self = node->user_data;
    const TfLiteTensor *input = &context->tensors[node->inputs->data[0]];
    float *temporary = context->tensors[self->temporary].data.f;
    for (size_t i = 0; i < input->bytes / sizeof(float); i++)
        temporary[i] = self->factor * input->data.f[i];
    memcpy(context->tensors[node->outputs->data[0]].data.f, temporary, input->bytes);
    return kTfLiteOk;
}

// "Positives" keeps only those, so its output's shape depends on data.
static TfLiteStatus prepare_positives(TfLiteContext *context, TfLiteNode *node) {
    TfLiteTensor *output = &context->tensors[node->outputs->data[0]];
    if (output->allocation_type != kTfLiteDynamic)
        output->data.data = NULL;
    output->allocation_type = kTfLiteDynamic;
    return kTfLiteOk;
}

static TfLiteStatus invoke_positives(TfLiteContext *context, TfLiteNode *node) {
    const TfLiteTensor *input = &context->tensors[node->inputs->data[0]];
    TfLiteTensor *output = &context->tensors[node->outputs->data[0]];
    TfLiteIntArray *dims = TfLiteIntArrayCreate(1);
    dims->data[0] = 0;
    for (size_t i = 0; i < input->bytes / sizeof(float); i++)
        dims->data[0] += input->data.f[i] > 0;
    TF_LITE_ENSURE_STATUS(context->ResizeTensor(context, output, dims));
    for (size_t i = 0, kept = 0; i < input->bytes / sizeof(float); i++) {
        if (input->data.f[i] > 0)
            output->data.f[kept++] = input->data.f[i];
    }
    return kTfLiteOk;
}

// In place of FAKE_QUANT: fills its output with one of its options.
static TfLiteStatus invoke_builtin(TfLiteContext *context, TfLiteNode *node) {
    const TfLiteTensor *output = &context->tensors[node->outputs->data[0]];
    for (size_t i = 0; i < output->bytes / sizeof(float); i++)
        output->data.f[i] = (float)((TfLiteFakeQuantParams *)node->builtin_data)->num_bits;
    return kTfLiteOk;
}

// Tensors -----------------------------------------------------------------------------------------

static void show_tensor(const TfLiteTensor *tensor) {
    const TfLiteQuantizationParams params = TfLiteTensorQuantizationParams(tensor);
    printf("%s %s %zu bytes, %g %d,", TfLiteTensorName(tensor),
           TfLiteTypeGetName(TfLiteTensorType(tensor)), TfLiteTensorByteSize(tensor),
           (double)params.scale, params.zero_point);
    for (int axis = 0; axis < TfLiteTensorNumDims(tensor); axis++)
        printf(" %d", TfLiteTensorDim(tensor, axis));
    if (tensor->quantization.type == kTfLiteAffineQuantization)
        printf(", %d scales",
               ((TfLiteAffineQuantization *)tensor->quantization.params)->scale->size);
    printf("\n");
}

static void fill(TfLiteTensor *tensor, int seed) {
    float *values = calloc(tensor->bytes + sizeof(float), 1);
    for (size_t i = 0; tensor->type == kTfLiteFloat32 && i < tensor->bytes / sizeof(float); i++)
        values[i] = (float)((i * 37 + (size_t)seed * 11) % 101) / 50 - 1;
    SHOW(TfLiteTensorCopyFromBuffer(tensor, values, tensor->bytes + 1));
    SHOW(TfLiteTensorCopyFromBuffer(tensor, values, tensor->bytes));
    free(values);
}

static void show_output(const TfLiteTensor *tensor) {
    show_tensor(tensor);
    float *values = calloc(tensor->bytes + sizeof(float), 1);
    SHOW(TfLiteTensorCopyToBuffer(tensor, values, tensor->bytes + 1));
    SHOW(TfLiteTensorCopyToBuffer(tensor, values, tensor->bytes));
    printf("values");
    for (size_t i = 0;
         tensor->type == kTfLiteFloat32 && i < tensor->bytes / sizeof(float) && i < 20000; i++)
        printf(" %.9g", (double)values[i]);
    printf("\n");
    free(values);
}

// Running -----------------------------------------------------------------------------------------

static void run(TfLiteInterpreter *net, int seed) {
    for (int i = 0; i < TfLiteInterpreterGetInputTensorCount(net); i++)
        fill(TfLiteInterpreterGetInputTensor(net, i), seed + i);
    SHOW(TfLiteInterpreterInvoke(net));
    for (int i = 0; i < TfLiteInterpreterGetOutputTensorCount(net); i++)
        show_output(TfLiteInterpreterGetOutputTensor(net, i));
}

static void run_resized(TfLiteInterpreter *net) {
    const TfLiteTensor *input = TfLiteInterpreterGetInputTensor(net, 0);
    if (!input->dims_signature || !input->dims_signature->size ||
        input->dims_signature->data[0] != -1)
        return;
    TfLiteIntArray *dims = TfLiteIntArrayCopy(input->dims);
    dims->data[0] = 3;
    SHOW(TfLiteInterpreterResizeInputTensor(net, 0, dims->data, dims->size));
    TfLiteIntArrayFree(dims);
    show_tensor(input);
    SHOW(TfLiteInterpreterInvoke(net));
    SHOW(TfLiteInterpreterAllocateTensors(net));
    SHOW(input == TfLiteInterpreterGetInputTensor(net, 0));
    run(net, 5);
}

static void run_in_own_memory(TfLiteInterpreter *net) {
    static _Alignas(64) float memory[256];
    const int index = TfLiteInterpreterGetInputTensorIndex(net, 0);
    if (TfLiteInterpreterGetTensor(net, index)->bytes > sizeof memory)
        return;
    SHOW(TfLiteInterpreterSetCustomAllocationForTensor(
        net, index, &(TfLiteCustomAllocation){memory + 1, sizeof memory - 4}, 0));
    SHOW(TfLiteInterpreterSetCustomAllocationForTensor(
        net, index, &(TfLiteCustomAllocation){memory, sizeof memory}, 0));
    SHOW(TfLiteInterpreterAllocateTensors(net));
    SHOW(TfLiteTensorData(TfLiteInterpreterGetTensor(net, index)) == memory);
    run(net, 7);
}

static void run_signature(const TfLiteInterpreter *net, const char *key) {
    printf("signature %s\n", key);
    TfLiteSignatureRunner *runner = TfLiteInterpreterGetSignatureRunner(net, key);
    SHOW(TfLiteSignatureRunnerGetInputTensor(runner, "no such name") == NULL);
    SHOW(TfLiteSignatureRunnerResizeInputTensor(runner, "no such name", (const int[]){1}, 1));
    SHOW(TfLiteSignatureRunnerAllocateTensors(runner));
    for (int i = 0; i < (int)TfLiteSignatureRunnerGetInputCount(runner); i++) {
        puts(TfLiteSignatureRunnerGetInputName(runner, i));
        fill(TfLiteSignatureRunnerGetInputTensor(runner,
                                                 TfLiteSignatureRunnerGetInputName(runner, i)),
             i);
    }
    SHOW(TfLiteSignatureRunnerInvoke(runner));
    for (int i = 0; i < (int)TfLiteSignatureRunnerGetOutputCount(runner); i++) {
        puts(TfLiteSignatureRunnerGetOutputName(runner, i));
        show_output(TfLiteSignatureRunnerGetOutputTensor(
            runner, TfLiteSignatureRunnerGetOutputName(runner, i)));
    }
    TfLiteSignatureRunnerDelete(runner);
}

static void explore(TfLiteInterpreter *net) {
    for (int i = 0; i < TfLiteInterpreterGetInputTensorCount(net); i++) {
        SHOW(TfLiteInterpreterInputTensorIndices(net)[i]);
        show_tensor(TfLiteInterpreterGetInputTensor(net, i));
    }
    SHOW(TfLiteInterpreterOutputTensorIndices(net)[0]);
    SHOW(TfLiteInterpreterGetVariableTensorCount(net));
    SHOW(TfLiteInterpreterGetSignatureRunner(net, "no such key") == NULL);
    SHOW(TfLiteInterpreterCancel(net));
    const TfLiteStatus allocated = TfLiteInterpreterAllocateTensors(net);
    SHOW(allocated);
    if (allocated != kTfLiteOk)
        return;
    run(net, 0);
    run(net, 1);
    SHOW(TfLiteInterpreterResetVariableTensors(net));
    run(net, 0);
    for (int i = 0; i < TfLiteInterpreterGetSignatureCount(net); i++)
        run_signature(net, TfLiteInterpreterGetSignatureKey(net, i));
    run_resized(net);
    run_in_own_memory(net);
}

// Starting ----------------------------------------------------------------------------------------

static void report(void *stream, const char *format, va_list arguments) {
    vfprintf(stream, format, arguments);
    fputc('\n', stream);
}

// Not every build of TensorFlow Lite has the functions that load plug-ins.
static TfLiteDelegate *load_delegate(void *library, const char *failure,
                                     void (**destroy)(TfLiteDelegate *)) {
    if (failure && !strcmp(failure, "stable")) {
        const TfLiteStableDelegate *stable = dlsym(library, "TFL_TheStableDelegate");
        printf("%s %s\n", stable->delegate_name, stable->delegate_abi_version);
        *destroy = stable->delegate_plugin->destroy;
        return stable->delegate_plugin->create(NULL);
    }
    TfLiteDelegate *(*create)(const char *const *, const char *const *, size_t,
                              void (*)(const char *));
    const void *symbols[] = {dlsym(library, "tflite_plugin_create_delegate"),
                             dlsym(library, "tflite_plugin_destroy_delegate")};
    memcpy(&create, &symbols[0], sizeof create);
    memcpy(destroy, &symbols[1], sizeof *destroy);
    return create((const char *[]){"fail"}, &failure, failure != NULL, NULL);
}

int main(int argc, char **argv) {
    fprintf(stderr, "%s\n", TfLiteVersion());
    TfLiteModel *model = TfLiteModelCreateFromFile(argv[1]);
    SHOW(model != NULL);
    TfLiteInterpreterOptions *options = TfLiteInterpreterOptionsCreate();
    TfLiteInterpreterOptionsSetNumThreads(options, 2);
    TfLiteInterpreterOptionsSetErrorReporter(options, report, stderr);
    const TfLiteRegistration scale = {init, free_operator, prepare_scale, invoke_scale};
    TfLiteInterpreterOptionsAddCustomOp(options, "Scale", &scale, 1, 1);
    TfLiteInterpreterOptionsAddCustomOp(
        options, "Scale",
        &(TfLiteRegistration){init_negative, free_operator, prepare_scale, invoke_scale}, 2, 2);
    TfLiteInterpreterOptionsAddCustomOp(
        options, "Positives", &(TfLiteRegistration){.prepare = prepare_positives, invoke_positives},
        1, 1);
    TfLiteInterpreterOptionsAddBuiltinOp(options, kTfLiteBuiltinFakeQuant,
                                         &(TfLiteRegistration){.invoke = invoke_builtin}, 1, 2);
    add_opaque_operators(options, &operators_alive);

    void *library = argc > 2 ? dlopen(argv[2], RTLD_NOW) : NULL;
    void (*destroy)(TfLiteDelegate *) = NULL;
    TfLiteDelegate *delegate = library ? load_delegate(library, argv[3], &destroy) : NULL;
    if (delegate)
        TfLiteInterpreterOptionsAddDelegate(options, delegate);

    TfLiteInterpreter *net = TfLiteInterpreterCreate(model, options);
    TfLiteInterpreterOptionsDelete(options);
    SHOW(net != NULL);
    if (net)
        explore(net);
    TfLiteInterpreterDelete(net);
    TfLiteModelDelete(model);
    delete_opaque_operators();
    SHOW(operators_alive);
    if (delegate)
        destroy(delegate);
    const int *nodes_run = library ? dlsym(library, "small_delegate_nodes_run") : NULL;
    if (nodes_run)
        printf("nodes run %d, kernels alive %d\n", *nodes_run,
               *(int *)dlsym(library, "small_delegate_kernels_alive"));
    return 0;
}
