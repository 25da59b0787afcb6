// The functions of common.h, except those of common_inline.c.

#include "tensorflow/lite/c/common.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"

// Arrays ------------------------------------------------------------------------------------------

TfLiteIntArray *TfLiteIntArrayCreate(int size) {
    TfLiteIntArray *array = size < 0 ? NULL : malloc(TfLiteIntArrayGetSizeInBytes(size));
    if (array)
        array->size = size;
    return array;
}

static void *duplicate(const void *bytes, size_t size) {
    void *copy = bytes ? malloc(MIDGE_MAX(size, 1)) : NULL;
    return copy ? memcpy(copy, bytes, size) : NULL;
}

TfLiteIntArray *TfLiteIntArrayCopy(const TfLiteIntArray *array) {
    return array ? duplicate(array, TfLiteIntArrayGetSizeInBytes(array->size)) : NULL;
}

void TfLiteIntArrayFree(TfLiteIntArray *array) {
    free(array);
}

TfLiteFloatArray *TfLiteFloatArrayCreate(int size) {
    TfLiteFloatArray *array =
        size < 0 ? NULL : malloc(sizeof *array + (size_t)size * sizeof(float));
    if (array)
        array->size = size;
    return array;
}

TfLiteFloatArray *TfLiteFloatArrayCopy(const TfLiteFloatArray *array) {
    return array ? duplicate(array, sizeof *array + (size_t)array->size * sizeof(float)) : NULL;
}

void TfLiteFloatArrayFree(TfLiteFloatArray *array) {
    free(array);
}

// Freeing tensors ---------------------------------------------------------------------------------

enum {
    ALIGNMENT = 64,
    SLACK = 128, // Kernels that were written for TensorFlow Lite may read past the end.
};

static bool owns_data(const TfLiteTensor *tensor) {
    return tensor->allocation_type == kTfLiteDynamic ||
           tensor->allocation_type == kTfLitePersistentRo;
}

void TfLiteQuantizationFree(TfLiteQuantization *quantization) {
    if (quantization->params && quantization->type == kTfLiteAffineQuantization) {
        const TfLiteAffineQuantization *affine = quantization->params;
        free(affine->scale);
        free(affine->zero_point);
    } else if (quantization->params && quantization->type == kTfLiteMultiAxisQuantization) {
        free(((TfLiteMultiAxisQuantization *)quantization->params)->quantized_dimensions);
    }
    free(quantization->params);
    *quantization = (TfLiteQuantization){kTfLiteNoQuantization, NULL};
}

void TfLiteSparsityFree(TfLiteSparsity *sparsity) {
    if (!sparsity)
        return;
    for (int i = 0; sparsity->dim_metadata && i < sparsity->dim_metadata_size; i++) {
        if (sparsity->dim_metadata[i].format == kTfLiteDimSparseCSR) {
            free(sparsity->dim_metadata[i].array_segments);
            free(sparsity->dim_metadata[i].array_indices);
        }
    }
    free(sparsity->dim_metadata);
    free(sparsity->traversal_order);
    free(sparsity->block_map);
    free(sparsity);
}

void TfLiteTensorDataFreeWithAllocator(TfLiteTensor *tensor, TfLiteAllocator *allocator) {
    if (owns_data(tensor) && allocator && tensor->data.data)
        allocator->deallocate(allocator->data, tensor->data.data, tensor->bytes + SLACK, ALIGNMENT);
    else if (owns_data(tensor))
        free(tensor->data.data);
    tensor->data.data = NULL;
}

void TfLiteTensorDataFree(TfLiteTensor *tensor) {
    TfLiteTensorDataFreeWithAllocator(tensor, NULL);
}

void TfLiteTensorFree(TfLiteTensor *tensor) {
    TfLiteTensorDataFree(tensor);
    TfLiteQuantizationFree(&tensor->quantization);
    TfLiteSparsityFree(tensor->sparsity);
    free(tensor->dims);
    free((void *)tensor->dims_signature);
    tensor->dims_signature = tensor->dims = NULL;
    tensor->sparsity = NULL;
}

// Changing tensors --------------------------------------------------------------------------------

void TfLiteTensorReset(TfLiteType type, const char *name, TfLiteIntArray *dims,
                       // NOLINTNEXTLINE(readability-non-const-parameter): the tensor keeps `data`.
                       TfLiteQuantizationParams params, char *data, size_t bytes,
                       TfLiteAllocationType allocation_type, const void *allocation,
                       bool is_variable, TfLiteTensor *tensor) {
    TfLiteTensorFree(tensor);
    *tensor = (TfLiteTensor){type,
                             {data},
                             dims,
                             params,
                             allocation_type,
                             bytes,
                             allocation,
                             name,
                             tensor->delegate,
                             tensor->buffer_handle,
                             tensor->data_is_stale,
                             is_variable};
}

TfLiteStatus TfLiteTensorResizeMaybeCopyWithAllocator(size_t bytes, TfLiteTensor *tensor,
                                                      bool keeps_data, TfLiteAllocator *allocator) {
    if (!owns_data(tensor))
        return kTfLiteOk;
    if (!tensor->data.data || bytes > tensor->bytes || allocator) {
        if (bytes > SIZE_MAX - SLACK)
            return kTfLiteError;
        void *data = allocator ? allocator->allocate(allocator->data, bytes + SLACK, ALIGNMENT)
                               : malloc(bytes + SLACK);
        if (!data)
            return kTfLiteError;
        if (keeps_data && tensor->data.data)
            memcpy(data, tensor->data.data, MIDGE_MIN(bytes, tensor->bytes));
        TfLiteTensorDataFreeWithAllocator(tensor, allocator);
        tensor->data.data = data;
    }
    tensor->bytes = bytes;
    return kTfLiteOk;
}

TfLiteStatus TfLiteTensorResizeMaybeCopy(size_t bytes, TfLiteTensor *tensor, bool keeps_data) {
    return TfLiteTensorResizeMaybeCopyWithAllocator(bytes, tensor, keeps_data, NULL);
}

TfLiteStatus TfLiteTensorReallocWithAllocator(size_t bytes, TfLiteTensor *tensor,
                                              TfLiteAllocator *allocator) {
    return TfLiteTensorResizeMaybeCopyWithAllocator(bytes, tensor, true, allocator);
}

TfLiteStatus TfLiteTensorRealloc(size_t bytes, TfLiteTensor *tensor) {
    return TfLiteTensorReallocWithAllocator(bytes, tensor, NULL);
}

TfLiteStatus TfLiteTensorCopy(const TfLiteTensor *from, TfLiteTensor *to) {
    if (!from || !to || from == to)
        return kTfLiteOk;
    if (from->bytes != to->bytes || (from->bytes && (!from->data.data || !to->data.data)))
        return kTfLiteError;
    TfLiteIntArray *dims = TfLiteIntArrayCopy(from->dims);
    if (from->dims && !dims)
        return kTfLiteError;
    free(to->dims);
    to->dims = dims;
    to->type = from->type;
    to->delegate = from->delegate;
    to->buffer_handle = from->buffer_handle;
    to->data_is_stale = from->data_is_stale;
    if (from->bytes)
        memcpy(to->data.data, from->data.data, from->bytes);
    return kTfLiteOk;
}

static void *clone_quantization(TfLiteQuantization quantization) {
    if (quantization.type == kTfLiteAffineQuantization) {
        TfLiteAffineQuantization *affine = duplicate(quantization.params, sizeof *affine);
        if (affine) {
            affine->scale = TfLiteFloatArrayCopy(affine->scale);
            affine->zero_point = TfLiteIntArrayCopy(affine->zero_point);
        }
        return affine;
    }
    if (quantization.type == kTfLiteMultiAxisQuantization) {
        TfLiteMultiAxisQuantization *axes = duplicate(quantization.params, sizeof *axes);
        if (axes)
            axes->quantized_dimensions = TfLiteIntArrayCopy(axes->quantized_dimensions);
        return axes;
    }
    return duplicate(quantization.params, sizeof(TfLiteBlockwiseQuantization));
}

static TfLiteSparsity *clone_sparsity(const TfLiteSparsity *sparsity) {
    TfLiteSparsity *copy = duplicate(sparsity, sizeof *copy);
    if (!copy)
        return NULL;
    copy->traversal_order = TfLiteIntArrayCopy(copy->traversal_order);
    copy->block_map = TfLiteIntArrayCopy(copy->block_map);
    copy->dim_metadata =
        duplicate(copy->dim_metadata, (size_t)copy->dim_metadata_size * sizeof *copy->dim_metadata);
    for (int i = 0; copy->dim_metadata && i < copy->dim_metadata_size; i++) {
        TfLiteDimensionMetadata *level = &copy->dim_metadata[i];
        if (level->format == kTfLiteDimSparseCSR) {
            level->array_segments = TfLiteIntArrayCopy(level->array_segments);
            level->array_indices = TfLiteIntArrayCopy(level->array_indices);
        }
    }
    return copy;
}

TfLiteTensor TfLiteTensorClone(TfLiteTensor tensor) {
    if (owns_data(&tensor))
        tensor.data.data = duplicate(tensor.data.data, tensor.bytes);
    tensor.dims = TfLiteIntArrayCopy(tensor.dims);
    tensor.dims_signature = TfLiteIntArrayCopy(tensor.dims_signature);
    tensor.quantization.params = clone_quantization(tensor.quantization);
    tensor.sparsity = clone_sparsity(tensor.sparsity);
    return tensor;
}

// Describing tensors ------------------------------------------------------------------------------

const TfLiteIntArray *TfLiteTensorGetDimsSignature(const TfLiteTensor *tensor) {
    return tensor->dims_signature && tensor->dims_signature->size ? tensor->dims_signature
                                                                  : tensor->dims;
}

typedef struct {
    TfLiteAllocationStrategy strategy;
    TfLiteRunStability address;
    TfLiteRunStability data;
    TfLiteRunStep data_known;
    TfLiteRunStep shape_known;
} traits;

static traits traits_of(const TfLiteTensor *tensor) {
#define TRAITS(strategy, address, data, data_known, shape_known)                                   \
    {                                                                                              \
        kTfLiteAllocationStrategy##strategy, kTfLiteRunStability##address,                         \
            kTfLiteRunStability##data, kTfLiteRunStep##data_known, kTfLiteRunStep##shape_known     \
    }
    static const traits known[] = {
        [kTfLiteMemNone] = TRAITS(None, AcrossRuns, AcrossRuns, Init, Init),
        [kTfLiteMmapRo] = TRAITS(MMap, AcrossRuns, AcrossRuns, Init, Init),
        [kTfLiteArenaRw] = TRAITS(Arena, Unstable, SingleRun, Eval, Prepare),
        [kTfLiteArenaRwPersistent] = TRAITS(Arena, Unstable, AcrossRuns, Eval, Prepare),
        [kTfLiteDynamic] = TRAITS(Malloc, SingleRun, SingleRun, Eval, Eval),
        [kTfLitePersistentRo] = TRAITS(Malloc, SingleRun, SingleRun, Prepare, Prepare),
        [kTfLiteVariantObject] = TRAITS(New, AcrossRuns, SingleRun, Eval, Eval),
    };
    return known[(size_t)tensor->allocation_type < MIDGE_COUNT(known) ? tensor->allocation_type
                                                                      : kTfLiteCustom];
}

TfLiteAllocationStrategy TfLiteTensorGetAllocationStrategy(const TfLiteTensor *tensor) {
    return traits_of(tensor).strategy;
}

TfLiteRunStability TfLiteTensorGetBufferAddressStability(const TfLiteTensor *tensor) {
    return traits_of(tensor).address;
}

TfLiteRunStability TfLiteTensorGetDataStability(const TfLiteTensor *tensor) {
    return traits_of(tensor).data;
}

TfLiteRunStep TfLiteTensorGetDataKnownStep(const TfLiteTensor *tensor) {
    return traits_of(tensor).data_known;
}

TfLiteRunStep TfLiteTensorGetShapeKnownStep(const TfLiteTensor *tensor) {
    return traits_of(tensor).shape_known;
}

// Operators and delegates -------------------------------------------------------------------------

void *TfLiteKernelInitFailed(void) {
    return (void *)UINTPTR_MAX; // NOLINT(performance-no-int-to-ptr): it is never followed.
}

TfLiteDelegate TfLiteDelegateCreate(void) {
    return (TfLiteDelegate){NULL};
}
