// A delegate plug-in that refers to a function which no host has, and never calls it.

#include "tensorflow/lite/c/common.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED void absent_driver_function(void);
EXPORTED TfLiteDelegate *tflite_plugin_create_delegate(const char *const *keys,
                                                       const char *const *values, size_t count,
                                                       void (*report)(const char *));
EXPORTED void tflite_plugin_destroy_delegate(TfLiteDelegate *delegate);

TfLiteDelegate *tflite_plugin_create_delegate(const char *const *keys, const char *const *values,
                                              size_t count, void (*report)(const char *)) {
    static TfLiteDelegate delegate;
    (void)keys, (void)values, (void)report;
    if (count)
        absent_driver_function();
    return &delegate;
}

void tflite_plugin_destroy_delegate(TfLiteDelegate *delegate) {
    (void)delegate;
}
