// What midge.mjs calls. Every argument and result is a number or an address, so that JavaScript
// needs to know the layout of no struct but midge_shape.
//
// A function that can fail returns NULL or false, and lastError then gives the message.

#define _POSIX_C_SOURCE 200809L

#include <stdlib.h>
#include <time.h>

#include "midge/describe.h"

#define EXPORT(name) __attribute__((export_name(#name)))

#pragma clang diagnostic ignored "-Wmissing-prototypes" // No C code calls these.

static midge_error error;

EXPORT(lastError) const char *last_error(void) {
    return error.message;
}

EXPORT(allocate) void *allocate(size_t size) {
    return malloc(size ? size : 1);
}

EXPORT(release) void release(void *block) {
    free(block);
}

// Models ------------------------------------------------------------------------------------------

EXPORT(openModel) midge_model *open_model(const void *bytes, size_t size) {
    midge_model *model;
    return midge_model_from_bytes(bytes, size, &model, &error) ? NULL : model;
}

EXPORT(freeModel) void free_model(midge_model *model) {
    midge_model_free(model);
}

EXPORT(signatureKey) const char *signature_key(const midge_model *model, size_t position) {
    return midge_model_signature(model, position);
}

static size_t subgraph_of(const midge_model *model, const char *signature) {
    return signature ? (size_t)midge_signature_subgraph(model, signature) : 0;
}

EXPORT(operatorName)
const char *operator_name(const midge_model *model, const char *signature, size_t node) {
    return midge_subgraph_operator(model, subgraph_of(model, signature), node);
}

// Interpreters ------------------------------------------------------------------------------------

EXPORT(createInterpreter)
midge_interpreter *create_interpreter(midge_model *model, const char *signature,
                                      midge_interpreter *share_state_with, size_t max_memory,
                                      size_t random_seed) {
    midge_options options = MIDGE_OPTIONS_INIT;
    options.signature = signature;
    options.share_state_with = share_state_with;
    options.max_memory = max_memory;
    options.random_seed = random_seed;
    midge_interpreter *interpreter;
    return midge_interpreter_create(model, &options, &interpreter, &error) ? NULL : interpreter;
}

EXPORT(freeInterpreter) void free_interpreter(midge_interpreter *interpreter) {
    midge_interpreter_free(interpreter);
}

EXPORT(resize) bool resize(midge_interpreter *interpreter, const midge_shape *shapes) {
    return midge_interpreter_resize(interpreter, shapes, &error) == MIDGE_OK;
}

EXPORT(reset) void reset(midge_interpreter *interpreter) {
    midge_reset(interpreter);
}

EXPORT(invoke) bool invoke(midge_interpreter *interpreter) {
    return midge_invoke(interpreter, &error) == MIDGE_OK;
}

__attribute__((import_module("midge"), import_name("reportStep"))) void
report_step(int32_t node, const char *kernel, double milliseconds);

static uint64_t read_clock(void *user) {
    (void)user;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void report(void *user, int32_t node, const char *kernel, uint64_t nanoseconds) {
    (void)user;
    report_step(node, kernel, (double)nanoseconds / 1e6);
}

EXPORT(invokeProfiled) bool invoke_profiled(midge_interpreter *interpreter) {
    const midge_profiler profiler = {read_clock, report, NULL};
    return midge_invoke_profiled(interpreter, &profiler, &error) == MIDGE_OK;
}

// Tensors -----------------------------------------------------------------------------------------

static midge_tensor selected;

// The functions after this one describe the tensor that it selects. It is false past the last.
EXPORT(selectTensor)
bool select_tensor(const midge_interpreter *interpreter, bool is_output, size_t position) {
    selected = is_output ? midge_output(interpreter, position) : midge_input(interpreter, position);
    return selected.type != MIDGE_TYPE_NONE;
}

EXPORT(tensorName) const char *tensor_name(void) {
    return selected.name;
}

EXPORT(tensorType) const char *tensor_type(void) {
    return midge_type_name(selected.type);
}

EXPORT(tensorShape) const midge_shape *tensor_shape(void) {
    return &selected.shape;
}

EXPORT(tensorShapeSignature)
const midge_shape *tensor_shape_signature(const midge_model *model, const char *signature) {
    static midge_shape shape;
    shape =
        midge_subgraph_tensor(model, subgraph_of(model, signature), selected.index).shape_signature;
    return &shape;
}

EXPORT(tensorScale) float tensor_scale(void) {
    return selected.scale;
}

EXPORT(tensorZeroPoint) int32_t tensor_zero_point(void) {
    return selected.zero_point;
}

EXPORT(tensorData) void *tensor_data(void) {
    return selected.data;
}

EXPORT(tensorBytes) size_t tensor_bytes(void) {
    return selected.bytes;
}

EXPORT(stringData) const char *string_data(size_t index) {
    return midge_string_at(&selected, index).bytes;
}

EXPORT(stringSize) size_t string_size(size_t index) {
    return midge_string_at(&selected, index).size;
}

// Each string is two words: its address and its size.
EXPORT(setStrings)
bool set_strings(midge_interpreter *interpreter, size_t position, const midge_string *strings,
                 size_t count) {
    return midge_set_strings(interpreter, position, strings, count, &error) == MIDGE_OK;
}
