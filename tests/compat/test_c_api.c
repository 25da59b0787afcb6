// What of the C API the comparison with upstream's library cannot show.

#include "unit.h"

#include <dirent.h>
#include <stdio.h>

#include "tensorflow/lite/c/c_api_experimental.h"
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

static char reported[512];

static void report(void *user_data, const char *format, va_list arguments) {
    vsnprintf(user_data, sizeof reported, format, arguments);
}

static TfLiteInterpreterOptions *make_options(void) {
    TfLiteInterpreterOptions *options = TfLiteInterpreterOptionsCreate();
    TfLiteInterpreterOptionsSetErrorReporter(options, report, memset(reported, 0, sizeof reported));
    return options;
}

// Takes the options. The model and a copy of them go at once too.
static TfLiteInterpreter *create(TfLiteInterpreterOptions *options) {
    TfLiteModel *model = TfLiteModelCreateFromFile("examples/digits/digits.tflite");
    TfLiteInterpreterOptions *copy = TfLiteInterpreterOptionsCopy(options);
    TfLiteInterpreterOptionsDelete(options);
    TfLiteInterpreter *net = TfLiteInterpreterCreate(model, copy);
    TfLiteInterpreterOptionsDelete(copy);
    TfLiteModelDelete(model);
    return net;
}

static void run_and_delete(TfLiteInterpreter *net) {
    assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
    assert_int_equal(TfLiteInterpreterInvoke(net), kTfLiteOk);
    TfLiteInterpreterDelete(net);
}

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

    settings.values[0] = "create";
    assert_null(TfLiteExternalDelegateCreate(&settings));
    settings.lib_path = "no such library";
    assert_null(TfLiteExternalDelegateCreate(&settings));
}

static void the_opaque_api_is_refused_in_words(void **state) {
    (void)state;
    TfLiteOpaqueDelegate *delegate =
        TfLiteOpaqueDelegateCreate(&(TfLiteOpaqueDelegateBuilder){reported});
    assert_ptr_equal(TfLiteOpaqueDelegateGetData(delegate), reported);
    TfLiteInterpreterOptions *options = make_options();
    TfLiteInterpreterOptionsAddDelegate(options, delegate);
    run_and_delete(create(options));
    assert_contains(reported, "opaque API");
    TfLiteOpaqueDelegateDelete(delegate);

    options = make_options();
    TfLiteInterpreterOptionsAddOperator(options, NULL);
    assert_null(create(options));
    assert_contains(reported, "opaque API");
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
        cmocka_unit_test(the_opaque_api_is_refused_in_words),
        cmocka_unit_test(a_resolvers_operator_can_cancel_the_run),
        cmocka_unit_test(calls_out_of_order_or_range_fail),
        cmocka_unit_test(a_clone_owns_its_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
