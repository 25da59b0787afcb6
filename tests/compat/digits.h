// Interpreters of the digits model, for the tests of TensorFlow Lite's C API.

#ifndef MIDGE_TESTS_COMPAT_DIGITS_H
#define MIDGE_TESTS_COMPAT_DIGITS_H

#include "unit.h"

#include <stdio.h>

#include "tensorflow/lite/c/c_api_experimental.h"

static char reported[512];

static inline void report(void *user_data, const char *format, va_list arguments) {
    vsnprintf(user_data, sizeof reported, format, arguments);
}

static inline TfLiteInterpreterOptions *make_options(void) {
    TfLiteInterpreterOptions *options = TfLiteInterpreterOptionsCreate();
    TfLiteInterpreterOptionsSetErrorReporter(options, report, memset(reported, 0, sizeof reported));
    return options;
}

// Takes the options. The model and a copy of them go at once too.
static inline TfLiteInterpreter *create(TfLiteInterpreterOptions *options) {
    TfLiteModel *model = TfLiteModelCreateFromFile("examples/digits/digits.tflite");
    TfLiteInterpreterOptions *copy = TfLiteInterpreterOptionsCopy(options);
    TfLiteInterpreterOptionsDelete(options);
    TfLiteInterpreter *net = TfLiteInterpreterCreate(model, copy);
    TfLiteInterpreterOptionsDelete(copy);
    TfLiteModelDelete(model);
    return net;
}

static inline void run_and_delete(TfLiteInterpreter *net) {
    assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
    assert_int_equal(TfLiteInterpreterInvoke(net), kTfLiteOk);
    TfLiteInterpreterDelete(net);
}

static inline void assert_all_fail(const TfLiteStatus *statuses, size_t size) {
    for (size_t i = 0; i < size / sizeof *statuses; i++) {
        if (statuses[i] == kTfLiteOk)
            fail_msg("call %zu has succeeded", i);
    }
}

#endif
