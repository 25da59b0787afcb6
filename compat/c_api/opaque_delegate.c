// An opaque delegate is a classic TfLiteDelegate whose functions call those of its builder.
//
// TensorFlow Lite's own TfLiteOpaqueDelegateCreate leaves `Prepare` NULL instead. That is how a
// host knows a delegate that contains TensorFlow Lite's opaque functions, which would crash on
// Midge.

#include <stdatomic.h>
#include <string.h>

#include "host/context.h"
#include "tensorflow/lite/c/c_api_opaque.h"

typedef struct owned_kernel {
    struct owned_kernel *next;
    TfLiteOperator *op;
} owned_kernel;

typedef struct {
    TfLiteDelegate base;
    TfLiteOpaqueDelegateBuilder builder;
    // The kernels that Prepare has handed over. Several interpreters may add to the list at once.
    _Atomic(owned_kernel *) kernels;
} opaque_delegate;

static TfLiteStatus prepare_opaque(TfLiteContext *context, TfLiteDelegate *delegate) {
    // The host may be another program, such as the command `midge`, that has loaded this library
    // only because the delegate needs it. Every context of TensorFlow Lite's has an `impl_`.
    TF_LITE_ENSURE_MSG(
        context, !context->impl_ && !strcmp(((tflite_context *)context)->release, MIDGE_VERSION),
        "it uses the libtensorflowlite_c of Midge " MIDGE_VERSION
        ", which works only with that release as the host");
    const TfLiteOpaqueDelegateBuilder *builder = delegate->opaque_delegate_builder;
    TF_LITE_ENSURE_MSG(context, builder->Prepare, "it has no Prepare function");
    return builder->Prepare((TfLiteOpaqueContext *)context, delegate, builder->data);
}

static TfLiteStatus copy_from_handle(TfLiteContext *context, TfLiteDelegate *delegate,
                                     TfLiteBufferHandle handle, TfLiteTensor *tensor) {
    const TfLiteOpaqueDelegateBuilder *builder = delegate->opaque_delegate_builder;
    return builder->CopyFromBufferHandle((TfLiteOpaqueContext *)context, delegate, builder->data,
                                         handle, (TfLiteOpaqueTensor *)tensor);
}

static TfLiteStatus copy_to_handle(TfLiteContext *context, TfLiteDelegate *delegate,
                                   TfLiteBufferHandle handle, TfLiteTensor *tensor) {
    const TfLiteOpaqueDelegateBuilder *builder = delegate->opaque_delegate_builder;
    return builder->CopyToBufferHandle((TfLiteOpaqueContext *)context, delegate, builder->data,
                                       handle, (TfLiteOpaqueTensor *)tensor);
}

static void free_handle(TfLiteContext *context, TfLiteDelegate *delegate,
                        TfLiteBufferHandle *handle) {
    const TfLiteOpaqueDelegateBuilder *builder = delegate->opaque_delegate_builder;
    builder->FreeBufferHandle((TfLiteOpaqueContext *)context, delegate, builder->data, handle);
}

TfLiteOpaqueDelegate *TfLiteOpaqueDelegateCreate(const TfLiteOpaqueDelegateBuilder *builder) {
    opaque_delegate *self = builder ? malloc(sizeof *self) : NULL;
    if (!self)
        return NULL;
    self->base = (TfLiteDelegate){builder->data,
                                  prepare_opaque,
                                  builder->CopyFromBufferHandle ? copy_from_handle : NULL,
                                  builder->CopyToBufferHandle ? copy_to_handle : NULL,
                                  builder->FreeBufferHandle ? free_handle : NULL,
                                  builder->flags,
                                  &self->builder};
    self->builder = *builder;
    atomic_init(&self->kernels, NULL);
    return &self->base;
}

void *TfLiteOpaqueDelegateGetData(const TfLiteOpaqueDelegate *delegate) {
    return delegate ? delegate->data_ : NULL;
}

void TfLiteOpaqueDelegateDelete(TfLiteOpaqueDelegate *delegate) {
    owned_kernel *kernel = delegate ? atomic_load(&((opaque_delegate *)delegate)->kernels) : NULL;
    while (kernel) {
        owned_kernel *next = kernel->next;
        TfLiteOperatorDelete(kernel->op);
        free(kernel);
        kernel = next;
    }
    free(delegate);
}

// Kernels -----------------------------------------------------------------------------------------

// Midge calls Prepare several times where TensorFlow Lite calls it once. A delegate that has made
// its kernel in advance then hands the same one over again, so a kernel must last as long as the
// delegate. A delegate that makes a new kernel in each call gets its repeats deleted at once.
static bool take_over(opaque_delegate *self, TfLiteOperator *op) {
    owned_kernel *first = atomic_load(&self->kernels);
    for (const owned_kernel *owned = first; owned; owned = owned->next) {
        if (owned->op == op)
            return true;
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): no
        // padding.
        if (!memcmp(owned->op, op, sizeof *op)) {
            TfLiteOperatorDelete(op);
            return true;
        }
    }
    owned_kernel *added = malloc(sizeof *added);
    if (!added) {
        TfLiteOperatorDelete(op);
        return false;
    }
    *added = (owned_kernel){first, op};
    while (!atomic_compare_exchange_weak(&self->kernels, &added->next, added)) {
    }
    return true;
}

TfLiteStatus TfLiteOpaqueContextReplaceNodeSubsetsWithDelegateKernels(
    TfLiteOpaqueContext *context, TfLiteOperator *kernel, const TfLiteIntArray *nodes,
    TfLiteOpaqueDelegate *delegate) {
    TfLiteContext *base = (TfLiteContext *)context;
    if (!base)
        return kTfLiteError;
    TF_LITE_ENSURE_MSG(base, kernel && delegate, "a delegate or its kernel is NULL");
    TfLiteOperator copy = *kernel;
    if (delegate->Prepare == prepare_opaque)
        TF_LITE_ENSURE_MSG(base, take_over((opaque_delegate *)delegate, kernel), TFLITE_NO_MEMORY);
    TF_LITE_ENSURE_MSG(base, nodes, "the list of nodes to replace is NULL");
    return base->ReplaceNodeSubsetsWithDelegateKernels(
        base, (TfLiteRegistration){.registration_external = &copy}, nodes, delegate);
}
