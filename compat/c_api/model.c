// A TfLiteModel is a midge_model.

#include "c_api/options.h"
#include "midge/midge.h"

// Reports a TensorFlow version, because programs check it to see which features they can use.
const char *TfLiteVersion(void) {
    return "2.19.1+midge." MIDGE_VERSION;
}

const char *TfLiteExtensionApisVersion(void) {
    return TfLiteVersion();
}

int TfLiteSchemaVersion(void) {
    return 3;
}

TfLiteModel *TfLiteModelCreateWithErrorReporter(
    const void *bytes, size_t size,
    void (*reporter)(void *user_data, const char *format, va_list arguments), void *user_data) {
    midge_model *model;
    midge_error error;
    if (midge_model_from_bytes(bytes, size, &model, &error) != MIDGE_OK)
        tflite_report(&(tflite_reporter){reporter, user_data}, "%s", error.message);
    return (TfLiteModel *)model;
}

TfLiteModel *TfLiteModelCreateFromFileWithErrorReporter(
    const char *path, void (*reporter)(void *user_data, const char *format, va_list arguments),
    void *user_data) {
    midge_model *model;
    midge_error error;
    if (midge_model_open(path, &model, &error) != MIDGE_OK)
        tflite_report(&(tflite_reporter){reporter, user_data}, "%s", error.message);
    return (TfLiteModel *)model;
}

TfLiteModel *TfLiteModelCreate(const void *bytes, size_t size) {
    return TfLiteModelCreateWithErrorReporter(bytes, size, NULL, NULL);
}

TfLiteModel *TfLiteModelCreateFromFile(const char *path) {
    return TfLiteModelCreateFromFileWithErrorReporter(path, NULL, NULL);
}

void TfLiteModelDelete(TfLiteModel *model) {
    midge_model_free((midge_model *)model);
}
