// Adding a tensor with the opaque API.

#include "tensorflow/lite/c/c_api_opaque.h"

struct TfLiteOpaqueTensorBuilder {
    TfLiteTensor tensor;
};

TfLiteOpaqueTensorBuilder *TfLiteOpaqueTensorBuilderCreate(void) {
    TfLiteOpaqueTensorBuilder *builder = malloc(sizeof *builder);
    if (builder)
        builder->tensor = (TfLiteTensor){.buffer_handle = kTfLiteNullBufferHandle};
    return builder;
}

void TfLiteOpaqueTensorBuilderDelete(TfLiteOpaqueTensorBuilder *builder) {
    free(builder);
}

TfLiteOpaqueTensorBuilder *TfLiteOpaqueTensorBuilderSetType(TfLiteOpaqueTensorBuilder *builder,
                                                            TfLiteType type) {
    if (builder)
        builder->tensor.type = type;
    return builder;
}

TfLiteOpaqueTensorBuilder *TfLiteOpaqueTensorBuilderSetData(TfLiteOpaqueTensorBuilder *builder,
                                                            void *data) {
    if (builder)
        builder->tensor.data.data = data;
    return builder;
}

TfLiteOpaqueTensorBuilder *
TfLiteOpaqueTensorBuilderSetAllocationType(TfLiteOpaqueTensorBuilder *builder,
                                           TfLiteAllocationType type) {
    if (builder)
        builder->tensor.allocation_type = type;
    return builder;
}

TfLiteOpaqueTensorBuilder *
TfLiteOpaqueTensorBuilderSetQuantizationParams(TfLiteOpaqueTensorBuilder *builder,
                                               TfLiteQuantizationParams params) {
    if (builder)
        builder->tensor.params = params;
    return builder;
}

TfLiteOpaqueTensorBuilder *
TfLiteOpaqueTensorBuilderSetQuantization(TfLiteOpaqueTensorBuilder *builder,
                                         TfLiteQuantization quantization) {
    if (builder)
        builder->tensor.quantization = quantization;
    return builder;
}

TfLiteStatus TfLiteOpaqueContextAddTensor(TfLiteOpaqueContext *context,
                                          TfLiteOpaqueTensorBuilder *builder, int *index) {
    TfLiteContext *base = (TfLiteContext *)context;
    if (!base)
        return kTfLiteError;
    TF_LITE_ENSURE_MSG(base, builder, "the builder of an added tensor is NULL");
    const TfLiteAllocationType type = builder->tensor.allocation_type;
    const bool is_in_arena = type == kTfLiteArenaRw || type == kTfLiteArenaRwPersistent;
    TF_LITE_ENSURE_MSG(base, builder->tensor.data.data ? type == kTfLiteDynamic : is_in_arena,
                       "an added tensor must be kTfLiteDynamic with data, or kTfLiteArenaRw or "
                       "kTfLiteArenaRwPersistent without");
    int added;
    TF_LITE_ENSURE_STATUS(base->AddTensors(base, 1, &added));
    base->tensors[added] = builder->tensor;
    if (index)
        *index = added;
    return kTfLiteOk;
}
