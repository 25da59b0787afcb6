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

// The caller gets `base`, whose functions call those of the plug-in's own TfLiteDelegate.
typedef struct {
    TfLiteDelegate base;
    midge_delegate *loaded;
} external;

static TfLiteDelegate *original_of(TfLiteDelegate *delegate) {
    return midge_delegate_plugin(((external *)delegate)->loaded)->user;
}

static TfLiteStatus prepare(TfLiteContext *context, TfLiteDelegate *delegate) {
    return original_of(delegate)->Prepare(context, original_of(delegate));
}

static TfLiteStatus copy_from_handle(TfLiteContext *context, TfLiteDelegate *delegate,
                                     TfLiteBufferHandle handle, TfLiteTensor *tensor) {
    return original_of(delegate)->CopyFromBufferHandle(context, original_of(delegate), handle,
                                                       tensor);
}

static TfLiteStatus copy_to_handle(TfLiteContext *context, TfLiteDelegate *delegate,
                                   TfLiteBufferHandle handle, TfLiteTensor *tensor) {
    return original_of(delegate)->CopyToBufferHandle(context, original_of(delegate), handle,
                                                     tensor);
}

static void free_handle(TfLiteContext *context, TfLiteDelegate *delegate,
                        TfLiteBufferHandle *handle) {
    original_of(delegate)->FreeBufferHandle(context, original_of(delegate), handle);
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
    const TfLiteDelegate *original = original_of(&self->base);
    self->base = (TfLiteDelegate){original->data_,
                                  original->Prepare ? prepare : NULL,
                                  original->CopyFromBufferHandle ? copy_from_handle : NULL,
                                  original->CopyToBufferHandle ? copy_to_handle : NULL,
                                  original->FreeBufferHandle ? free_handle : NULL,
                                  original->flags};
    return &self->base;
}

void TfLiteExternalDelegateDelete(TfLiteDelegate *delegate) {
    if (delegate)
        midge_delegate_free(((external *)delegate)->loaded);
    free(delegate);
}
