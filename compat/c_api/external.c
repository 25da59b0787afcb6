#include "c_api/options.h"
#include "host/adapter.h"
#include "tensorflow/lite/delegates/external/external_delegate.h"

TfLiteStatus TfLiteExternalDelegateOptionsInsert(TfLiteExternalDelegateOptions *options,
                                                 const char *key, const char *value) {
    if (!options || !key || !value || options->count < 0 ||
        options->count >= kExternalDelegateMaxOptions)
        return kTfLiteError;
    options->keys[options->count] = key;
    options->values[options->count++] = value;
    return kTfLiteOk;
}

TfLiteExternalDelegateOptions TfLiteExternalDelegateOptionsDefault(const char *path) {
    return (TfLiteExternalDelegateOptions){path, .insert = TfLiteExternalDelegateOptionsInsert};
}

// The caller gets `base`, a copy of the plug-in's TfLiteDelegate. `loaded` leads back to the
// original, for Prepare and for deleting it.
typedef struct {
    TfLiteDelegate base;
    midge_delegate *loaded;
} external;

static TfLiteStatus prepare(TfLiteContext *context, TfLiteDelegate *delegate) {
    TfLiteDelegate *original = midge_delegate_plugin(((external *)delegate)->loaded)->user;
    return original->Prepare(context, original);
}

TfLiteDelegate *TfLiteExternalDelegateCreate(const TfLiteExternalDelegateOptions *options) {
    const bool is_valid =
        options && options->count >= 0 && options->count <= kExternalDelegateMaxOptions;
    external *self = is_valid ? malloc(sizeof *self) : NULL;
    if (!self)
        return NULL;
    midge_error error;
    if (midge_delegate_load(options->lib_path, options->keys, options->values,
                            (size_t)options->count, &self->loaded, &error) != MIDGE_OK) {
        tflite_report(NULL, "%s", error.message);
        free(self);
        return NULL;
    }
    const TfLiteDelegate *original = midge_delegate_plugin(self->loaded)->user;
    self->base = (TfLiteDelegate){original->data_,
                                  original->Prepare ? prepare : NULL,
                                  original->CopyFromBufferHandle,
                                  original->CopyToBufferHandle,
                                  original->FreeBufferHandle,
                                  original->flags};
    return &self->base;
}

void TfLiteExternalDelegateDelete(TfLiteDelegate *delegate) {
    if (delegate)
        midge_delegate_free(((external *)delegate)->loaded);
    free(delegate);
}
