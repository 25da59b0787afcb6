// What of the C API the comparison with upstream's library cannot show.

#include "unit.h"

#include <dirent.h>

#include "digits.h"
#include "tensorflow/lite/delegates/external/external_delegate.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"

#if UINTPTR_MAX == UINT64_MAX
_Static_assert(sizeof(TfLiteTensor) == 112 && offsetof(TfLiteTensor, quantization) == 80, "layout");
_Static_assert(sizeof(TfLiteNode) == 80 && offsetof(TfLiteNode, delegate) == 64, "layout");
_Static_assert(sizeof(TfLiteRegistration) == 88 && sizeof(TfLiteRegistration_V1) == 64, "layout");
_Static_assert(sizeof(TfLiteDelegate) == 56 && sizeof(TfLiteXNNPackDelegateOptions) == 64,
               "layout");
_Static_assert(sizeof(TfLiteContext) == 200 && offsetof(TfLiteContext, GetTensor) == 160, "layout");
#endif

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    while (tasks && readdir(tasks))
        count++;
    if (tasks)
        closedir(tasks);
    return count;
}

static void the_xnnpack_stand_in_gives_its_thread_count(void **state) {
    (void)state;
    const int before = count_threads();
    if (!before)
        skip();
    TfLiteXNNPackDelegateOptions settings = TfLiteXNNPackDelegateOptionsDefault();
    settings.num_threads = 3;
    int32_t *smallest = exact_copy(&settings, sizeof settings.num_threads);
    TfLiteDelegate *delegates[] = {TfLiteXNNPackDelegateCreate((void *)smallest),
                                   TfLiteXNNPackDelegateCreate(NULL)};
    TfLiteInterpreterOptions *options = make_options();
    TfLiteInterpreterOptionsAddDelegate(options, delegates[0]);
    TfLiteInterpreterOptionsAddDelegate(options, delegates[1]);
    TfLiteInterpreter *net = create(options);
    assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
    assert_int_equal(count_threads(), before + 2);
    assert_string_equal(reported, "");
    run_and_delete(net);
    TfLiteXNNPackDelegateDelete(delegates[0]);
    TfLiteXNNPackDelegateDelete(delegates[1]);
    free(smallest);
}

static void an_external_delegate_gets_its_options(void **state) {
    (void)state;
    TfLiteExternalDelegateOptions settings = TfLiteExternalDelegateOptionsDefault(SMALL_DELEGATE);
    assert_int_equal(settings.insert(&settings, "fail", "Prepare"), kTfLiteOk);
    TfLiteDelegate *delegate = TfLiteExternalDelegateCreate(&settings);
    TfLiteInterpreter *net = create(make_options());
    assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
    assert_int_equal(TfLiteInterpreterModifyGraphWithDelegate(net, delegate), kTfLiteOk);
    assert_contains(reported, "runs without it: asked to fail at Prepare");
    run_and_delete(net);
    TfLiteExternalDelegateDelete(delegate);

    assert_int_equal(settings.insert(&settings, NULL, ""), kTfLiteError);
    settings.count = -1;
    assert_null(TfLiteExternalDelegateCreate(&settings));
    settings.count = 1;
    settings.values[0] = NULL;
    assert_null(TfLiteExternalDelegateCreate(&settings));
    settings.values[0] = "create";
    assert_null(TfLiteExternalDelegateCreate(&settings));
    settings.lib_path = "no such library";
    assert_null(TfLiteExternalDelegateCreate(&settings));
}

static void memory_can_be_capped(void **state) {
    (void)state;
    TfLiteInterpreterOptions *options = make_options();
    TfLiteInterpreterOptionsSetMaxMemory(options, 1 << 20);
    TfLiteInterpreter *net = create(options);
    for (int planned = 0; planned < 2; planned++) {
        assert_int_equal(
            TfLiteInterpreterResizeInputTensor(net, 0, (const int[]){8000, 16, 16, 1}, 4),
            kTfLiteOk);
        assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteError);
        assert_contains(reported, "max_memory is 1048576");
        assert_int_equal(TfLiteInterpreterResizeInputTensor(net, 0, (const int[]){2, 16, 16, 1}, 4),
                         kTfLiteOk);
        assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
    }
    run_and_delete(net);
}

static TfLiteInterpreter *running;

static TfLiteStatus cancel(TfLiteContext *context, TfLiteNode *node) {
    (void)context, (void)node;
    return TfLiteInterpreterCancel(running);
}

static const TfLiteRegistration_V1 *find_builtin(void *user_data, TfLiteBuiltinOperator code,
                                                 int version) {
    (void)version;
    return code == kTfLiteBuiltinFullyConnected ? user_data : NULL;
}

static void a_resolvers_operator_can_cancel_the_run(void **state) {
    (void)state;
    TfLiteRegistration_V1 *registration =
        exact_copy(&(TfLiteRegistration_V1){.invoke = cancel}, sizeof *registration);
    TfLiteInterpreterOptions *options = make_options();
    TfLiteInterpreterOptionsSetOpResolverV1(options, find_builtin, NULL, registration);
    TfLiteInterpreterOptionsEnableCancellation(options, true);
    TfLiteModel *model = TfLiteModelCreateFromFile("examples/digits/digits.tflite");
    assert_null(TfLiteInterpreterCreateWithSelectedOps(model, options));
    assert_contains(reported, "a builtin operator is missing");
    TfLiteModelDelete(model);

    running = create(options);
    assert_int_equal(TfLiteInterpreterAllocateTensors(running), kTfLiteOk);
    assert_int_equal(TfLiteInterpreterInvoke(running), kTfLiteCancelled);
    TfLiteInterpreterDelete(running);
    free(registration);
}

// Operators in place of FULLY_CONNECTED -----------------------------------------------------------

static TfLiteInterpreter *create_with(TfLiteRegistration registration) {
    TfLiteInterpreterOptions *options = make_options();
    TfLiteInterpreterOptionsAddBuiltinOp(options, kTfLiteBuiltinFullyConnected, &registration, 1,
                                         99);
    return create(options);
}

static TfLiteTensor *output_of(TfLiteContext *context, const TfLiteNode *node) {
    return &context->tensors[node->outputs->data[0]];
}

static TfLiteStatus do_nothing(TfLiteContext *context, TfLiteNode *node) {
    (void)context, (void)node;
    return kTfLiteOk;
}

static TfLiteStatus say_cancelled(TfLiteContext *context, TfLiteNode *node) {
    (void)context, (void)node;
    return kTfLiteCancelled;
}

static TfLiteStatus make_dynamic(TfLiteContext *context, TfLiteNode *node) {
    output_of(context, node)->allocation_type = kTfLiteDynamic;
    return kTfLiteOk;
}

static TfLiteStatus change_type(TfLiteContext *context, TfLiteNode *node) {
    output_of(context, node)->type = kTfLiteUInt8;
    return kTfLiteOk;
}

static TfLiteStatus change_scale(TfLiteContext *context, TfLiteNode *node) {
    output_of(context, node)->params.scale *= 2;
    return kTfLiteOk;
}

static TfLiteStatus change_zero_points(TfLiteContext *context, TfLiteNode *node) {
    TfLiteAffineQuantization *affine = output_of(context, node)->quantization.params;
    affine->zero_point->data[0]++;
    return kTfLiteOk;
}

static void an_operators_own_cancellation_is_passed_on(void **state) {
    (void)state;
    const TfLiteRegistration registrations[] = {{.invoke = say_cancelled},
                                                {.prepare = make_dynamic, say_cancelled}};
    for (size_t i = 0; i < 2; i++) {
        TfLiteInterpreter *net = create_with(registrations[i]);
        assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
        assert_int_equal(TfLiteInterpreterInvoke(net), kTfLiteCancelled);
        TfLiteInterpreterDelete(net);
    }
}

static void an_output_must_keep_the_files_type_and_scale(void **state) {
    (void)state;
    TfLiteStatus (*const changes[])(TfLiteContext *, TfLiteNode *) = {change_type, change_scale,
                                                                      change_zero_points};
    for (size_t i = 0; i < 3; i++) {
        const char *cause = i ? "another scale or zero point" : "uint8, but the file declares int8";
        TfLiteInterpreter *net =
            create_with((TfLiteRegistration){.prepare = changes[i], do_nothing});
        assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteError);
        assert_contains(reported, cause);
        TfLiteInterpreterDelete(net);

        net = create_with((TfLiteRegistration){.invoke = changes[i]});
        assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
        assert_int_equal(TfLiteInterpreterInvoke(net), kTfLiteError);
        assert_contains(reported, cause);
        TfLiteInterpreterDelete(net);
    }
}

// Wrong calls -------------------------------------------------------------------------------------

static void calls_out_of_order_or_range_fail(void **state) {
    (void)state;
    TfLiteInterpreter *net = create(make_options());
    TfLiteTensor *input = TfLiteInterpreterGetInputTensor(net, 0);
    assert_int_equal(TfLiteTensorCopyFromBuffer(input, reported, input->bytes), kTfLiteError);
    assert_int_equal(TfLiteInterpreterInvoke(net), kTfLiteError);
    assert_null(TfLiteInterpreterGetInputTensor(net, 1));
    assert_null(TfLiteInterpreterGetOutputTensor(net, -1));
    assert_int_equal(TfLiteInterpreterResizeInputTensor(net, 1, (const int[]){1}, 1), kTfLiteError);
    assert_int_equal(TfLiteInterpreterResizeInputTensor(net, 0, (const int[]){-1}, 1),
                     kTfLiteError);
    assert_int_equal(TfLiteInterpreterResizeInputTensor(net, 0, (const int[9]){1}, 9),
                     kTfLiteError);
    assert_int_equal(TfLiteInterpreterResizeInputTensor(net, 0, (const int[]){7}, 1), kTfLiteOk);
    assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteError);
    assert_int_equal(TfLiteInterpreterResizeInputTensor(net, 0, (const int[]){2, 16, 16, 1}, 4),
                     kTfLiteOk);
    run_and_delete(net);
}

static void a_resize_takes_the_data_away_until_the_next_allocation(void **state) {
    (void)state;
    TfLiteInterpreter *net = create(make_options());
    const TfLiteTensor *output = TfLiteInterpreterGetOutputTensor(net, 0);
    int8_t scores[20];
    assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
    assert_int_equal(TfLiteTensorCopyToBuffer(output, scores, 10), kTfLiteOk);
    assert_int_equal(TfLiteTensorCopyToBuffer(output, scores, 20), kTfLiteError);
    assert_int_equal(TfLiteTensorCopyToBuffer(output, NULL, 10), kTfLiteError);
    assert_int_equal(TfLiteInterpreterResizeInputTensor(net, 0, (const int[]){2, 16, 16, 1}, 4),
                     kTfLiteOk);
    assert_int_equal(TfLiteTensorCopyToBuffer(output, scores, 10), kTfLiteError);
    assert_int_equal(TfLiteInterpreterInvoke(net), kTfLiteError);
    assert_contains(reported, "allocate the tensors first");
    assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
    assert_int_equal(TfLiteTensorCopyToBuffer(output, scores, 20), kTfLiteOk);
    TfLiteInterpreterDelete(net);
}

// Any index is wrong for an interpreter that is NULL.
static void try_index(TfLiteInterpreter *net, int index) {
    TfLiteSignatureRunner *runner = TfLiteInterpreterGetSignatureRunner(net, NULL);
    TfLiteTensor *tensor = TfLiteInterpreterGetTensor(net, index);
    assert_false(tensor || TfLiteInterpreterGetInputTensor(net, index) ||
                 TfLiteInterpreterGetOutputTensor(net, index) ||
                 TfLiteInterpreterGetVariableTensor(net, index) ||
                 TfLiteInterpreterGetSignatureKey(net, index) ||
                 TfLiteInterpreterGetSignatureRunner(net, "absent") ||
                 TfLiteSignatureRunnerGetInputName(runner, index) ||
                 TfLiteSignatureRunnerGetOutputName(runner, index) ||
                 TfLiteSignatureRunnerGetInputTensor(runner, NULL) ||
                 TfLiteSignatureRunnerGetOutputTensor(runner, "absent"));
    assert_false(TfLiteTensorType(tensor) || TfLiteTensorByteSize(tensor) ||
                 TfLiteTensorData(tensor) || TfLiteTensorName(tensor) ||
                 TfLiteTensorQuantizationParams(tensor).zero_point);
    assert_int_equal(TfLiteTensorNumDims(tensor), -1);
    assert_int_equal(TfLiteTensorDim(TfLiteInterpreterGetInputTensor(net, 0), index), -1);
    assert_int_equal(TfLiteInterpreterGetInputTensorIndex(net, index), -1);
    assert_int_equal(TfLiteInterpreterGetOutputTensorIndex(net, index), -1);

    const int dims[9] = {1};
    TfLiteOpaqueDelegate *delegate = NULL;
    const TfLiteStatus statuses[] = {
        TfLiteInterpreterResizeInputTensor(net, index, dims, 1),
        TfLiteInterpreterResizeInputTensor(net, 0, dims, index),
        TfLiteInterpreterResizeInputTensor(net, 0, NULL, 1),
        TfLiteSignatureRunnerResizeInputTensor(runner, "absent", dims, 1),
        TfLiteInterpreterSetCustomAllocationForTensor(net, index, NULL, 0),
        TfLiteInterpreterSetCustomAllocationForTensor(net, 0, NULL, 0),
        TfLiteInterpreterSetBufferHandle(net, tensor, 0, delegate),
        TfLiteInterpreterGetBufferHandle(net, index, &(TfLiteBufferHandle){0}, &delegate),
        TfLiteInterpreterGetBufferHandle(net, 0, NULL, NULL),
        TfLiteInterpreterEnsureTensorDataIsReadable(net, index),
        TfLiteInterpreterModifyGraphWithDelegate(net, NULL),
        TfLiteInterpreterInvoke(net),
        TfLiteInterpreterCancel(net),
        TfLiteSignatureRunnerInvoke(runner),
        TfLiteSignatureRunnerCancel(runner),
        TfLiteTensorCopyFromBuffer(tensor, dims, 0),
        TfLiteTensorCopyToBuffer(tensor, reported, 0),
    };
    assert_all_fail(statuses, sizeof statuses);
    TfLiteSignatureRunnerDelete(runner);
}

static void indices_out_of_range_give_nothing(void **state) {
    (void)state;
    TfLiteInterpreter *net = create(make_options());
    const int indices[] = {INT32_MIN, -1, 1000, INT32_MAX};
    for (size_t i = 0; i < sizeof indices / sizeof indices[0]; i++)
        try_index(net, indices[i]);
    TfLiteSignatureRunner *outliving = TfLiteInterpreterGetSignatureRunner(net, NULL);
    run_and_delete(net);
    TfLiteSignatureRunnerDelete(outliving);
}

static void a_handle_that_is_null_has_nothing_and_does_nothing(void **state) {
    (void)state;
    try_index(NULL, 0);
    assert_false(TfLiteInterpreterCreate(NULL, NULL) || TfLiteModelCreate(NULL, 1) ||
                 TfLiteModelCreateFromFile(NULL) || TfLiteExternalDelegateCreate(NULL));
    assert_false(
        TfLiteInterpreterGetInputTensorCount(NULL) || TfLiteInterpreterGetOutputTensorCount(NULL) ||
        TfLiteInterpreterGetVariableTensorCount(NULL) || TfLiteInterpreterGetSignatureCount(NULL) ||
        TfLiteSignatureRunnerGetInputCount(NULL) || TfLiteSignatureRunnerGetOutputCount(NULL));
    const TfLiteStatus statuses[] = {
        TfLiteInterpreterAllocateTensors(NULL),
        TfLiteInterpreterResetVariableTensors(NULL),
        TfLiteSignatureRunnerAllocateTensors(NULL),
        TfLiteInterpreterOptionsEnableCancellation(NULL, true),
        TfLiteExternalDelegateOptionsInsert(NULL, "", ""),
    };
    assert_all_fail(statuses, sizeof statuses);

    const TfLiteRegistration registration = {.invoke = cancel};
    TfLiteInterpreterOptionsSetNumThreads(NULL, 1);
    TfLiteInterpreterOptionsSetErrorReporter(NULL, report, NULL);
    TfLiteInterpreterOptionsSetOpResolverV1(NULL, find_builtin, NULL, NULL);
    TfLiteInterpreterOptionsAddDelegate(NULL, NULL);
    TfLiteInterpreterOptionsAddOperator(NULL, NULL);
    TfLiteInterpreterOptionsAddCustomOp(NULL, "", &registration, 1, 1);
    TfLiteInterpreterOptions *options = make_options();
    TfLiteInterpreterOptionsAddCustomOp(options, NULL, &registration, 1, 1);
    assert_null(create(options));
    assert_contains(reported, "name of a custom operator is NULL");
}

// Its inputs are commands, weights, two of scratch, and the image.
static TfLiteStatus mock_ethos_u(TfLiteContext *context, TfLiteNode *node) {
    const TfLiteTensor *tensors = context->tensors;
    const int *inputs = node->inputs->data;
    // The model's offline plan puts the input and the output at the start of the scratch.
    const int8_t first = *tensors[inputs[2]].data.int8;
    memset(tensors[inputs[3]].data.data, 3, tensors[inputs[3]].bytes);
    *tensors[inputs[2]].data.int8 = (int8_t)(first + 20);
    return kTfLiteOk;
}

static void an_operator_gets_the_scratch_of_a_model_from_vela(void **state) {
    (void)state;
    TfLiteModel *model =
        TfLiteModelCreateFromFile(corpus_path("refuse/refuse_vela_person_detect.tflite"));
    TfLiteInterpreterOptions *options = make_options();
    TfLiteInterpreterOptionsAddCustomOp(options, "ethos-u",
                                        &(TfLiteRegistration){.invoke = mock_ethos_u}, 1, 1);
    TfLiteInterpreter *net = TfLiteInterpreterCreate(model, options);
    assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
    *TfLiteInterpreterGetInputTensor(net, 0)->data.int8 = 100;
    assert_int_equal(TfLiteInterpreterInvoke(net), kTfLiteOk);
    assert_int_equal(*TfLiteInterpreterGetOutputTensor(net, 0)->data.int8, 120);
    TfLiteInterpreterDelete(net);
    TfLiteInterpreterOptionsDelete(options);
    TfLiteModelDelete(model);
}

static void a_clone_owns_its_parts(void **state) {
    (void)state;
    TfLiteInterpreter *net = create(make_options());
    TfLiteTensor clone = TfLiteTensorClone(*TfLiteInterpreterGetInputTensor(net, 0));
    TfLiteInterpreterDelete(net);
    assert_true(TfLiteIntArrayEqualsArray(clone.dims, 4, (const int[]){1, 16, 16, 1}));
    assert_true(((TfLiteAffineQuantization *)clone.quantization.params)->scale->data[0] ==
                clone.params.scale);

    clone.allocation_type = kTfLiteDynamic;
    assert_int_equal(TfLiteTensorRealloc(4, &clone), kTfLiteOk);
    clone.data.i32[0] = 42;
    assert_int_equal(TfLiteTensorRealloc(4000, &clone), kTfLiteOk);
    TfLiteTensor second = TfLiteTensorClone(clone);
    clone.data.i32[0]++;
    assert_int_equal(second.data.i32[0], 42);
    assert_int_equal(TfLiteTensorCopy(&clone, &second), kTfLiteOk);
    assert_int_equal(second.data.i32[0], 43);
    assert_int_equal(TfLiteTensorGetAllocationStrategy(&second), kTfLiteAllocationStrategyMalloc);
    TfLiteTensorFree(&clone);
    TfLiteTensorFree(&second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_xnnpack_stand_in_gives_its_thread_count),
        cmocka_unit_test(an_external_delegate_gets_its_options),
        cmocka_unit_test(memory_can_be_capped),
        cmocka_unit_test(a_resolvers_operator_can_cancel_the_run),
        cmocka_unit_test(an_operators_own_cancellation_is_passed_on),
        cmocka_unit_test(an_output_must_keep_the_files_type_and_scale),
        cmocka_unit_test(calls_out_of_order_or_range_fail),
        cmocka_unit_test(a_resize_takes_the_data_away_until_the_next_allocation),
        cmocka_unit_test(indices_out_of_range_give_nothing),
        cmocka_unit_test(a_handle_that_is_null_has_nothing_and_does_nothing),
        cmocka_unit_test(an_operator_gets_the_scratch_of_a_model_from_vela),
        cmocka_unit_test(a_clone_owns_its_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
