// What the tests of the public API share.

#ifndef MIDGE_TESTS_API_H
#define MIDGE_TESTS_API_H

#include "unit.h"

#include <midge/testing.h>

#define DIGITS_PATH "examples/digits/digits.tflite"

#define OPTIONS(...) ((const midge_test_option[]){__VA_ARGS__, {NULL}})

static midge_error error;

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != MIDGE_OK)                                                                    \
            fail_msg("%s", error.message);                                                         \
    } while (0)

#define assert_fails(call, expected_status, reason)                                                \
    do {                                                                                           \
        assert_int_equal(call, expected_status);                                                   \
        assert_int_equal(error.status, expected_status);                                           \
        assert_contains(error.message, reason);                                                    \
    } while (0)

static inline midge_string finish_file(midge_builder *builder) {
    midge_string file;
    assert_ok(midge_builder_finish(builder, &file, &error));
    return file;
}

// On the heap.
static inline midge_interpreter *create_from(midge_string file, const midge_options *options) {
    midge_model *model;
    midge_interpreter *net;
    assert_ok(midge_model_from_bytes(file.bytes, file.size, &model, &error));
    assert_ok(midge_interpreter_create(model, options, &net, &error));
    midge_model_free(model);
    return net;
}

#endif
