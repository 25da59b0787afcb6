// What of the opaque API the comparison with upstream's library cannot show.

#include "unit.h"

#include "digits.h"
#include "tensorflow/lite/c/c_api_opaque.h"
#include "tensorflow/lite/core/async/interop/c/types.h"
#include "tensorflow/lite/delegates/nnapi/nnapi_delegate_c_api.h"

typedef TfLiteStatus callback(void *user_data, TfLiteOpaqueContext *context,
                              TfLiteOpaqueNode *node);

static TfLiteOperator *make_dense(callback *invoke, void *user_data) {
    TfLiteOperator *op = TfLiteOperatorCreate(kTfLiteBuiltinFullyConnected, NULL, 1, user_data);
    assert_int_equal(TfLiteOperatorSetInvokeWithData(op, invoke), kTfLiteOk);
    return op;
}

static const TfLiteOperator *find_dense(void *op, int code, int version) {
    (void)version;
    return code == kTfLiteBuiltinFullyConnected ? op : NULL;
}

// Runs the model with `op` in place of FULLY_CONNECTED.
static void run_with(TfLiteOperator *op) {
    TfLiteInterpreterOptions *options = make_options();
    TfLiteInterpreterOptionsSetOpResolverExternal(options, find_dense, NULL, op);
    run_and_delete(create(options));
    TfLiteOperatorDelete(op);
}

// Operators ---------------------------------------------------------------------------------------

static TfLiteStatus count_call(void *calls, TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
    (void)context, (void)node;
    ++*(int *)calls;
    return kTfLiteOk;
}

static TfLiteStatus must_not_run(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
    (void)context, (void)node;
    return kTfLiteError;
}

static void must_not_free(TfLiteOpaqueContext *context, void *state) {
    (void)context, (void)state;
    fail();
}

static void a_resolver_gives_an_operator(void **state) {
    (void)state;
    int calls = 0;
    TfLiteOperator *op = make_dense(count_call, &calls);
    assert_int_equal(TfLiteOperatorGetBuiltInCode(op), kTfLiteBuiltinFullyConnected);
    assert_null(TfLiteOperatorGetCustomName(op));
    assert_int_equal(TfLiteOperatorGetVersion(op), 1);
    assert_ptr_equal(TfLiteOperatorGetUserData(op), &calls);
    TfLiteOperatorSetInvoke(op, must_not_run);
    TfLiteOperatorSetFree(op, must_not_free); // No node has any state.
    run_with(op);
    assert_int_equal(calls, 1);
}

static void an_operator_needs_a_name(void **state) {
    (void)state;
    TfLiteOperator *nameless = TfLiteOperatorCreate(kTfLiteBuiltinCustom, NULL, 1, NULL);
    TfLiteOperator *const operators[] = {NULL, nameless};
    for (size_t i = 0; i < 2; i++) {
        TfLiteInterpreterOptions *options = make_options();
        TfLiteInterpreterOptionsAddOperator(options, operators[i]);
        assert_null(create(options));
        assert_contains(reported, "operator is NULL");
    }
    TfLiteOperatorDelete(nameless);
}

// Wrong calls -------------------------------------------------------------------------------------

// The context and the node may be NULL.
static TfLiteStatus call_wrongly(void *calls, TfLiteOpaqueContext *context,
                                 TfLiteOpaqueNode *node) {
    TfLiteOpaqueTensor *output = TfLiteOpaqueNodeGetOutput(context, node, 0);
    assert_false(TfLiteOpaqueNodeGetInput(context, node, 3) ||
                 TfLiteOpaqueNodeGetOutput(context, node, -1) ||
                 TfLiteOpaqueContextGetOpaqueTensor(context, -1) ||
                 TfLiteOpaqueContextGetOpaqueTensor(context, INT32_MAX) ||
                 TfLiteOpaqueTensorGetStringCount(output));
    assert_int_equal(TfLiteOpaqueTensorDim(output, 2), -1);

    TfLiteOpaqueTensorBuilder *builder = TfLiteOpaqueTensorBuilderCreate();
    TfLiteIntArray *negative = TfLiteIntArrayCreate(1), *list;
    negative->data[0] = -1;
    TfLiteOpaqueContext *acquired;
    TfLiteOperator *op;
    const char *text;
    int number;
    size_t size;
    const TfLiteStatus statuses[] = {
        TfLiteOpaqueTensorGetDimSignature(output, 2, &number),
        TfLiteOpaqueTensorGetNumDimsSignature(output, NULL),
        TfLiteOpaqueTensorGetString(output, 0, &text, &number),
        TfLiteOpaqueTensorWriteString(output, "text", 4),
        TfLiteOpaqueTensorCopyToBuffer(output, &number, 1),
        TfLiteOpaqueNodeInputs(node, NULL, &number),
        TfLiteOpaqueNodeSetTemporaries(node, NULL, 1),
        TfLiteOpaqueNodeSetTemporaries(node, &number, -1),
        TfLiteOpaqueNodeGetCustomInitialData(node, NULL, NULL),
        TfLiteOpaqueContextAddTensor(context, NULL, &number),
        TfLiteOpaqueContextAddTensor(
            context, TfLiteOpaqueTensorBuilderSetAllocationType(builder, kTfLiteDynamic), &number),
        TfLiteOpaqueContextResizeTensor(context, output, negative),
        TfLiteOpaqueContextResizeTensor(context, output, NULL),
        TfLiteOpaqueContextResizeTensor(context, NULL, TfLiteIntArrayCreate(0)),
        TfLiteOpaqueContextGetSizeOfType(context, kTfLiteString, &size),
        TfLiteOpaqueContextGetMetadata(context, "absent", &text, &size),
        TfLiteOpaqueContextGetMetadata(context, NULL, &text, &size),
        TfLiteOpaqueContextGetExecutionPlan(context, &list),
        TfLiteOpaqueContextGetNodeAndRegistration(context, 1000, &(TfLiteOpaqueNode *){NULL}, &op),
        TfLiteOpaqueContextAcquireSubgraphContext(context, 1, &acquired),
        TfLiteOpaqueContextReleaseSubgraphContext(context, 1),
        TfLiteOpaqueContextReplaceNodeSubsetsWithDelegateKernels(context, NULL, NULL, NULL),
    };
    assert_all_fail(statuses, sizeof statuses);
    TfLiteOpaqueTensorBuilderDelete(builder);
    return count_call(calls, context, node);
}

static void wrong_calls_fail(void **state) {
    (void)state;
    int calls = 0;
    call_wrongly(&calls, NULL, NULL);
    run_with(make_dense(call_wrongly, &calls));
    assert_int_equal(calls, 2);
}

static void strings_can_be_written_over_themselves(void **state) {
    (void)state;
    TfLiteTensor tensor = {.type = kTfLiteString};
    TfLiteOpaqueTensor *opaque = (TfLiteOpaqueTensor *)&tensor;
    assert_int_equal(TfLiteOpaqueTensorWriteStrings(opaque, (const char *[]){NULL, "second"}, 2,
                                                    (const int[]){0, 6}),
                     kTfLiteOk);
    const char *text;
    int length;
    assert_int_equal(TfLiteOpaqueTensorGetString(opaque, 1, &text, &length), kTfLiteOk);
    assert_int_equal(TfLiteOpaqueTensorWriteString(opaque, text, -1), kTfLiteError);
    assert_int_equal(TfLiteOpaqueTensorWriteString(opaque, text, length), kTfLiteOk);
    assert_int_equal(TfLiteOpaqueTensorGetString(opaque, 1, &text, &length), kTfLiteError);
    assert_int_equal(TfLiteOpaqueTensorGetString(opaque, 0, &text, &length), kTfLiteOk);
    assert_int_equal(length, 6);
    assert_memory_equal(text, "second", 6);
    assert_true(TfLiteIntArrayEqualsArray(tensor.dims, 1, (const int[]){1}));
    TfLiteTensorFree(&tensor);
}

// Delegates ---------------------------------------------------------------------------------------

static TfLiteStatus claim_nothing(TfLiteOpaqueContext *context, TfLiteOpaqueDelegate *delegate,
                                  void *calls) {
    (void)delegate;
    return count_call(calls, context, NULL);
}

static void report_to_context(TfLiteContext *context, const char *format, ...) {
    (void)context;
    snprintf(reported, sizeof reported, "%s", format);
}

static void assert_runs_without(TfLiteDelegate *delegate, const char *reason) {
    TfLiteInterpreterOptions *options = make_options();
    TfLiteInterpreterOptionsAddDelegate(options, delegate);
    run_and_delete(create(options));
    assert_contains(reported, reason);
}

static void delegates_that_cannot_work_are_left_out(void **state) {
    (void)state;
    int calls = 0;
    // This is what TensorFlow Lite's own TfLiteOpaqueDelegateCreate makes.
    TfLiteOpaqueDelegateBuilder builder = {&calls, claim_nothing};
    assert_runs_without(&(TfLiteDelegate){.opaque_delegate_builder = &builder},
                        "own copy of the opaque API");

    // A context of TensorFlow Lite's has an `impl_`.
    TfLiteDelegate *delegate = TfLiteOpaqueDelegateCreate(&builder);
    TfLiteContext foreign = {.impl_ = &calls, .ReportError = report_to_context};
    assert_int_equal(delegate->Prepare(&foreign, delegate), kTfLiteError);
    assert_contains(reported, "only with that release as the host");
    assert_int_equal(calls, 0);
    TfLiteOpaqueDelegateDelete(delegate);

    delegate = TfLiteOpaqueDelegateCreate(&(TfLiteOpaqueDelegateBuilder){NULL});
    assert_runs_without(delegate, "no Prepare function");
    TfLiteOpaqueDelegateDelete(delegate);

    const TfLiteNnapiDelegateOptions defaults = TfLiteNnapiDelegateOptionsDefault();
    delegate = TfLiteNnapiDelegateCreate(&defaults);
    assert_runs_without(delegate, "does not use NNAPI");
    TfLiteNnapiDelegateDelete(delegate);
}

// The device has one buffer for the model's input and one for its output.
typedef struct {
    int8_t buffers[2][256];
    int freed;
} device;

static TfLiteStatus copy_from(TfLiteOpaqueContext *context, TfLiteOpaqueDelegate *delegate,
                              void *data, TfLiteBufferHandle handle, TfLiteOpaqueTensor *tensor) {
    (void)context, (void)delegate;
    return TfLiteOpaqueTensorCopyFromBuffer(tensor, ((device *)data)->buffers[handle],
                                            TfLiteOpaqueTensorByteSize(tensor));
}

static TfLiteStatus copy_to(TfLiteOpaqueContext *context, TfLiteOpaqueDelegate *delegate,
                            void *data, TfLiteBufferHandle handle, TfLiteOpaqueTensor *tensor) {
    (void)context, (void)delegate;
    return TfLiteOpaqueTensorCopyToBuffer(tensor, ((device *)data)->buffers[handle],
                                          TfLiteOpaqueTensorByteSize(tensor));
}

static void free_handle(TfLiteOpaqueContext *context, TfLiteOpaqueDelegate *delegate, void *data,
                        TfLiteBufferHandle *handle) {
    (void)context, (void)delegate;
    ((device *)data)->freed++;
    *handle = kTfLiteNullBufferHandle;
}

static void an_opaque_delegate_has_buffer_handles(void **state) {
    (void)state;
    device memory = {{{5, 6, 7}}};
    TfLiteDelegate *delegate = TfLiteOpaqueDelegateCreate(
        &(TfLiteOpaqueDelegateBuilder){&memory, NULL, copy_from, copy_to, free_handle});
    TfLiteInterpreter *net = create(make_options());
    TfLiteTensor *input = TfLiteInterpreterGetInputTensor(net, 0);
    TfLiteTensor *output = (TfLiteTensor *)TfLiteInterpreterGetOutputTensor(net, 0);
    assert_int_equal(TfLiteInterpreterSetBufferHandle(net, input, 0, delegate), kTfLiteOk);
    assert_int_equal(TfLiteInterpreterSetBufferHandle(net, output, 1, delegate), kTfLiteOk);
    assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
    assert_int_equal(TfLiteInterpreterInvoke(net), kTfLiteOk);
    assert_memory_equal(input->data.data, memory.buffers[0], input->bytes);
    assert_memory_equal(output->data.data, memory.buffers[1], output->bytes);
    assert_memory_not_equal(memory.buffers[1], (const int8_t[10]){0}, 10);
    TfLiteInterpreterDelete(net);
    assert_int_equal(memory.freed, 2);
    TfLiteOpaqueDelegateDelete(delegate);
}

static void handles_keep_their_pointers(void **state) {
    TfLiteBackendBuffer *buffer = TfLiteBackendBufferCreate();
    TfLiteSynchronization *fence = TfLiteSynchronizationCreate();
    assert_false(TfLiteBackendBufferGetPtr(buffer) || TfLiteSynchronizationGetPtr(fence));
    TfLiteBackendBufferSetPtr(buffer, reported);
    TfLiteSynchronizationSetPtr(fence, state);
    assert_ptr_equal(TfLiteBackendBufferGetPtr(buffer), reported);
    assert_ptr_equal(TfLiteSynchronizationGetPtr(fence), state);
    TfLiteBackendBufferDelete(buffer);
    TfLiteSynchronizationDelete(fence);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_resolver_gives_an_operator),
        cmocka_unit_test(an_operator_needs_a_name),
        cmocka_unit_test(wrong_calls_fail),
        cmocka_unit_test(strings_can_be_written_over_themselves),
        cmocka_unit_test(delegates_that_cannot_work_are_left_out),
        cmocka_unit_test(an_opaque_delegate_has_buffer_handles),
        cmocka_unit_test(handles_keep_their_pointers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
