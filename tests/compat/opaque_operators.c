#include "opaque_operators.h"

#include <stdio.h>

#include "tensorflow/lite/c/c_api_opaque.h"

#define SHOW(expression) printf("%s: %ld\n", #expression, (long)(expression))

static int count_floats(const TfLiteOpaqueTensor *tensor) {
    return (int)(TfLiteOpaqueTensorByteSize(tensor) / sizeof(float));
}

static TfLiteStatus resize_like(TfLiteOpaqueContext *context, TfLiteOpaqueTensor *tensor,
                                const TfLiteOpaqueTensor *model) {
    TfLiteIntArray *dims = TfLiteIntArrayCreate(TfLiteOpaqueTensorNumDims(model));
    for (int axis = 0; axis < dims->size; axis++)
        dims->data[axis] = TfLiteOpaqueTensorDim(model, axis);
    return TfLiteOpaqueContextResizeTensor(context, tensor, dims);
}

// "Shift" adds its first byte of options, by way of a temporary tensor. ---------------------------

typedef struct {
    float offset;
    int temporary;
} shift;

static void *init_shift(void *alive, TfLiteOpaqueContext *context, const char *options,
                        size_t length) {
    shift *self = malloc(sizeof *self);
    self->offset = length ? (float)options[0] : 0;
    TfLiteOpaqueTensorBuilder *builder = TfLiteOpaqueTensorBuilderCreate();
    TfLiteOpaqueTensorBuilderSetAllocationType(
        TfLiteOpaqueTensorBuilderSetType(builder, kTfLiteFloat32), kTfLiteArenaRw);
    TfLiteOpaqueContextAddTensor(context, builder, &self->temporary);
    TfLiteOpaqueTensorBuilderDelete(builder);
    ++*(int *)alive;
    return self;
}

static void free_shift(void *alive, TfLiteOpaqueContext *context, void *self) {
    (void)context;
    free(self);
    --*(int *)alive;
}

static TfLiteStatus prepare_shift(void *alive, TfLiteOpaqueContext *context,
                                  TfLiteOpaqueNode *node) {
    const shift *self = TfLiteOpaqueNodeGetUserData(node);
    const TfLiteOpaqueTensor *input = TfLiteOpaqueNodeGetInput(context, node, 0);
    TF_LITE_OPAQUE_ENSURE(context, *(int *)alive > 0);
    TF_LITE_OPAQUE_ENSURE_TYPES_EQ(context, TfLiteOpaqueTensorType(input), kTfLiteFloat32);
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueNodeSetTemporaries(node, &self->temporary, 1));
    TF_LITE_ENSURE_STATUS(
        resize_like(context, TfLiteOpaqueContextGetOpaqueTensor(context, self->temporary), input));
    return resize_like(context, TfLiteOpaqueNodeGetOutput(context, node, 0), input);
}

static TfLiteStatus invoke_shift(void *alive, TfLiteOpaqueContext *context,
                                 TfLiteOpaqueNode *node) {
    (void)alive;
    const shift *self = TfLiteOpaqueNodeGetUserData(node);
    const TfLiteOpaqueTensor *input = TfLiteOpaqueNodeGetInput(context, node, 0);
    const int *temporaries;
    int count;
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueNodeTemporaries(node, &temporaries, &count));
    TF_LITE_OPAQUE_ENSURE_EQ(context, count, 1);
    float *sums = TfLiteOpaqueTensorData(TfLiteOpaqueContextGetOpaqueTensor(context, *temporaries));
    for (int i = 0; i < count_floats(input); i++)
        sums[i] = ((const float *)TfLiteOpaqueTensorData(input))[i] + self->offset;
    return TfLiteOpaqueTensorCopyFromBuffer(TfLiteOpaqueNodeGetOutput(context, node, 0), sums,
                                            TfLiteOpaqueTensorByteSize(input));
}

// "Spell" writes each positive input as a string, and "Read" reads strings as numbers. ------------

static TfLiteStatus make_output_dynamic(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
    TfLiteOpaqueTensorSetAllocationTypeToDynamic(TfLiteOpaqueNodeGetOutput(context, node, 0));
    return kTfLiteOk;
}

static TfLiteStatus invoke_spell(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
    enum { MOST = 18 };
    const TfLiteOpaqueTensor *input = TfLiteOpaqueNodeGetInput(context, node, 0);
    const float *values = TfLiteOpaqueTensorData(input);
    char texts[MOST][48];
    const char *strings[MOST];
    int lengths[MOST], count = 0;
    for (int i = 0; i < count_floats(input) && i < MOST; i++) {
        strings[count] = texts[count];
        lengths[count] = snprintf(texts[count], sizeof texts[count], "%.2g", (double)values[i]);
        count += values[i] > 0;
    }
    return TfLiteOpaqueTensorWriteStrings(TfLiteOpaqueNodeGetOutput(context, node, 0), strings,
                                          count, lengths);
}

static TfLiteStatus invoke_read(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
    const TfLiteOpaqueTensor *input = TfLiteOpaqueNodeGetInput(context, node, 0);
    TfLiteOpaqueTensor *output = TfLiteOpaqueNodeGetOutput(context, node, 0);
    TF_LITE_ENSURE_STATUS(resize_like(context, output, input));
    for (int i = 0; i < TfLiteOpaqueTensorGetStringCount(input); i++) {
        const char *string;
        int length;
        char text[48];
        TF_LITE_ENSURE_STATUS(TfLiteOpaqueTensorGetString(input, i, &string, &length));
        snprintf(text, sizeof text, "%.*s", length, string);
        ((float *)TfLiteOpaqueTensorData(output))[i] = strtof(text, NULL);
    }
    return kTfLiteOk;
}

// "Look" prints all that it can find out. It has no outputs that matter. --------------------------

static void show_list(const char *name, const int *items, int count) {
    printf("%s:", name);
    for (int i = 0; i < count; i++)
        printf(" %d", items[i]);
    printf("\n");
}

static void show_tensor(const TfLiteOpaqueTensor *tensor) {
    const TfLiteQuantizationParams params = TfLiteOpaqueTensorGetQuantizationParams(tensor);
    printf("%s: type %d, %zu bytes, variable %d, quantization %d %g %d\n",
           TfLiteOpaqueTensorName(tensor), TfLiteOpaqueTensorType(tensor),
           TfLiteOpaqueTensorByteSize(tensor), TfLiteOpaqueTensorIsVariable(tensor),
           TfLiteOpaqueTensorGetQuantization(tensor).type, (double)params.scale, params.zero_point);
    printf("allocation %d %d %d %d %d %d\n", TfLiteOpaqueTensorGetAllocationType(tensor),
           TfLiteOpaqueTensorGetAllocationStrategy(tensor),
           TfLiteOpaqueTensorGetBufferAddressStability(tensor),
           TfLiteOpaqueTensorGetDataStability(tensor), TfLiteOpaqueTensorGetDataKnownStep(tensor),
           TfLiteOpaqueTensorGetShapeKnownStep(tensor));
    int32_t rank, extent;
    SHOW(TfLiteOpaqueTensorGetNumDimsSignature(tensor, &rank));
    SHOW(rank);
    for (int axis = 0; axis < TfLiteOpaqueTensorNumDims(tensor); axis++) {
        TfLiteOpaqueTensorGetDimSignature(tensor, axis, &extent);
        printf("axis of %d, declared %d\n", TfLiteOpaqueTensorDim(tensor, axis), extent);
    }
}

static void show_context(TfLiteOpaqueContext *context) {
    const int *items;
    int count;
    printf("subgraph \"%s\"\n", TfLiteOpaqueContextGetName(context));
    SHOW(TfLiteOpaqueContextGetNumNodes(context));
    SHOW(TfLiteOpaqueContextGetNumTensors(context));
    SHOW(TfLiteOpaqueContextGetInputs(context, &items, &count));
    show_list("inputs", items, count);
    SHOW(TfLiteOpaqueContextGetOutputs(context, &items, &count));
    show_list("outputs", items, count);
    SHOW(TfLiteOpaqueContextGetVariables(context, &items, &count));
    show_list("variables", items, count);
    for (int type = kTfLiteNoType; type <= kTfLiteBFloat16; type++) {
        size_t bytes = 0;
        SHOW(TfLiteOpaqueContextGetSizeOfType(context, (TfLiteType)type, &bytes));
        SHOW(bytes);
    }
    TfLiteIntArray *plan;
    SHOW(TfLiteOpaqueContextGetExecutionPlan(context, &plan));
    SHOW(TfLiteOpaqueContextMarkSubgraphAsDelegationSkippable(context, 0));
    SHOW(TfLiteOpaqueContextMarkSubgraphAsDelegationSkippable(context, 1));
}

static TfLiteStatus invoke_look(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
    show_context(context);
    for (int i = -1; i <= TfLiteOpaqueNodeNumberOfInputs(node); i++) {
        SHOW(TfLiteOpaqueNodeGetInputTensorIndex(node, i));
        if (TfLiteOpaqueNodeGetInput(context, node, i))
            show_tensor(TfLiteOpaqueNodeGetInput(context, node, i));
    }
    const void *options;
    int size;
    SHOW(TfLiteOpaqueNodeGetCustomInitialData(node, &options, &size));
    printf("options %.*s\n", size, (const char *)options);
    return TfLiteOpaqueTensorCopyFromBuffer(TfLiteOpaqueNodeGetOutput(context, node, 0),
                                            &(float){1}, sizeof(float));
}

// Registering -------------------------------------------------------------------------------------

static TfLiteOperator *operators[4];

static TfLiteOperator *make(const char *name,
                            TfLiteStatus (*prepare)(TfLiteOpaqueContext *, TfLiteOpaqueNode *),
                            TfLiteStatus (*invoke)(TfLiteOpaqueContext *, TfLiteOpaqueNode *)) {
    TfLiteOperator *op = TfLiteOperatorCreate(kTfLiteBuiltinCustom, name, 1, NULL);
    TfLiteOperatorSetPrepare(op, prepare);
    TfLiteOperatorSetInvoke(op, invoke);
    return op;
}

void add_opaque_operators(TfLiteInterpreterOptions *options, int *alive) {
    // The library that this is compared with is TensorFlow 2.17, whose Create takes no user data.
    operators[0] = TfLiteOperatorCreateWithData(kTfLiteBuiltinCustom, "Shift", 1, alive);
    TfLiteInterpreterOptionsAddOperator(options, operators[0]);
    TfLiteOperatorSetInitWithData(operators[0], init_shift);
    TfLiteOperatorSetFreeWithData(operators[0], free_shift);
    TfLiteOperatorSetPrepareWithData(operators[0], prepare_shift);
    TfLiteOperatorSetInvokeWithData(operators[0], invoke_shift);

    TfLiteInterpreterOptionsAddOperator(
        options, operators[1] = make("Spell", make_output_dynamic, invoke_spell));
    TfLiteInterpreterOptionsAddOperator(options, operators[2] = make("Look", NULL, invoke_look));
    operators[3] = make("Read", make_output_dynamic, invoke_read);
    TfLiteInterpreterOptionsAddCustomOp(
        options, "Read", &(TfLiteRegistration){.registration_external = operators[3]}, 1, 1);
}

void delete_opaque_operators(void) {
    for (size_t i = 0; i < sizeof operators / sizeof(TfLiteOperator *); i++)
        TfLiteOperatorDelete(operators[i]);
}
