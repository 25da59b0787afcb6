#include <stdlib.h>

#include "tensorflow/lite/delegates/nnapi/nnapi_delegate_c_api.h"

TfLiteNnapiDelegateOptions TfLiteNnapiDelegateOptionsDefault(void) {
    return (TfLiteNnapiDelegateOptions){kUndefined, .disallow_nnapi_cpu = 1,
                                        .max_number_delegated_partitions = 3};
}

static TfLiteStatus decline(TfLiteContext *context, TfLiteDelegate *delegate) {
    (void)delegate;
    TF_LITE_KERNEL_LOG(context, "Midge does not use NNAPI");
    return kTfLiteDelegateError;
}

TfLiteDelegate *TfLiteNnapiDelegateCreate(const TfLiteNnapiDelegateOptions *options) {
    (void)options;
    TfLiteDelegate *delegate = malloc(sizeof *delegate);
    if (delegate)
        *delegate = (TfLiteDelegate){.Prepare = decline};
    return delegate;
}

void TfLiteNnapiDelegateDelete(TfLiteDelegate *delegate) {
    free(delegate);
}
