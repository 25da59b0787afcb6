// TensorFlow Lite's C API, and Midge as its delegate, when the heap or the threads run out.

#include "sweep.h"

#include <stdio.h>

#include "base/strings.h"
#include "heap.h"
#include "host/tensors.h"
#include "models.h"
#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/c/c_api_opaque.h"
#include "tensorflow/lite/delegates/external/external_delegate.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"

TfLiteDelegate *tflite_plugin_create_delegate(const char *const *keys, const char *const *values,
                                              size_t count, void (*report)(const char *));
void tflite_plugin_destroy_delegate(TfLiteDelegate *delegate);

static midge_string file;
static char reported[512];

#define TRY(call) STEP((*reported = '\0', call) == kTfLiteOk, reported)
#define MAKE(handle, call) STEP(((handle) = (call)) != NULL, NULL)

static struct made {
    TfLiteModel *model;
    TfLiteInterpreterOptions *original;
    TfLiteInterpreterOptions *options;
    TfLiteInterpreter *net;
    TfLiteSignatureRunner *runner;
    TfLiteDelegate *delegate;
    void (*delete_delegate)(TfLiteDelegate *);
} made;

static void clean_up(void) {
    TfLiteModelDelete(made.model);
    TfLiteInterpreterOptionsDelete(made.original);
    TfLiteInterpreterOptionsDelete(made.options);
    TfLiteInterpreterDelete(made.net);
    TfLiteSignatureRunnerDelete(made.runner);
    if (made.delete_delegate)
        made.delete_delegate(made.delegate);
    made = (struct made){NULL};
}

static void report(void *user_data, const char *format, va_list arguments) {
    vsnprintf(user_data, sizeof reported, format, arguments);
}

// An operator -------------------------------------------------------------------------------------

static TfLiteTensor *tensor_in(TfLiteContext *context, const TfLiteIntArray *list, int position) {
    return &context->tensors[list->data[position]];
}

static TfLiteStatus shape_output(TfLiteContext *context, TfLiteNode *node) {
    TfLiteIntArray *dims = TfLiteIntArrayCopy(tensor_in(context, node->inputs, 0)->dims);
    TF_LITE_ENSURE_MSG(context, dims, "out of memory");
    return context->ResizeTensor(context, tensor_in(context, node->outputs, 0), dims);
}

static TfLiteStatus make_output_dynamic(TfLiteContext *context, TfLiteNode *node) {
    tensor_in(context, node->outputs, 0)->allocation_type = kTfLiteDynamic;
    return kTfLiteOk;
}

static TfLiteStatus add(TfLiteContext *context, TfLiteNode *node) {
    const TfLiteTensor *output = tensor_in(context, node->outputs, 0);
    if (output->allocation_type == kTfLiteDynamic)
        TF_LITE_ENSURE_STATUS(shape_output(context, node));
    for (size_t i = 0; i < output->bytes / sizeof(float); i++)
        output->data.f[i] = tensor_in(context, node->inputs, 0)->data.f[i] +
                            tensor_in(context, node->inputs, 1)->data.f[0];
    return kTfLiteOk;
}

// It adds so many tensors that they all have to move, and keeps the last as a temporary.
static TfLiteStatus prepare_with_temporary(TfLiteContext *context, TfLiteNode *node) {
    enum { ADDED = 40 };
    if (!node->temporaries->size) {
        int first;
        TF_LITE_ENSURE_STATUS(context->AddTensors(context, ADDED, &first));
        TfLiteIntArray *list = TfLiteIntArrayCreate(1);
        TF_LITE_ENSURE_MSG(context, list, "out of memory");
        list->data[0] = first + ADDED - 1;
        TfLiteIntArrayFree(node->temporaries);
        node->temporaries = list;
    }
    TfLiteTensor *temporary = tensor_in(context, node->temporaries, 0);
    temporary->allocation_type = kTfLiteArenaRw;
    temporary->bytes = sizeof(int);
    return shape_output(context, node);
}

// The temporary remembers which node it belongs to.
static TfLiteStatus add_with_temporary(TfLiteContext *context, TfLiteNode *node) {
    int *owner = tensor_in(context, node->temporaries, 0)->data.i32;
    assert_true(*owner == 0 || *owner == node->outputs->data[0]);
    *owner = node->outputs->data[0];
    return add(context, node);
}

static const TfLiteRegistration roomy_sum = {.prepare = prepare_with_temporary, add_with_temporary};
static const TfLiteRegistration fixed_sum = {.prepare = shape_output, add};
static const TfLiteRegistration dynamic_sum = {.prepare = make_output_dynamic, add};

// An opaque delegate, which takes the first node. That must be an ADD.
// -----------------------------

static TfLiteStatus prepare_opaque(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
    return shape_output((TfLiteContext *)context, (TfLiteNode *)node);
}

static TfLiteStatus double_input(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
    const TfLiteOpaqueTensor *input = TfLiteOpaqueNodeGetInput(context, node, 0);
    float *output = TfLiteOpaqueTensorData(TfLiteOpaqueNodeGetOutput(context, node, 0));
    for (size_t i = 0; i < TfLiteOpaqueTensorByteSize(input) / sizeof(float); i++)
        output[i] = 2 * ((const float *)TfLiteOpaqueTensorData(input))[i];
    return kTfLiteOk;
}

static TfLiteStatus claim_last(TfLiteOpaqueContext *context, TfLiteOpaqueDelegate *delegate,
                               void *data) {
    (void)data;
    TfLiteIntArray *nodes;
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextGetExecutionPlan(context, &nodes));
    nodes->data[0] = nodes->data[nodes->size - 1];
    nodes->size = 1;
    TfLiteOperator *kernel = TfLiteOperatorCreate(kTfLiteBuiltinDelegate, "double", 1, NULL);
    TF_LITE_OPAQUE_ENSURE_MSG(context, kernel, "out of memory");
    TfLiteOperatorSetPrepare(kernel, prepare_opaque);
    TfLiteOperatorSetInvoke(kernel, double_input);
    return TfLiteOpaqueContextReplaceNodeSubsetsWithDelegateKernels(context, kernel, nodes,
                                                                    delegate);
}

// A life of an interpreter ------------------------------------------------------------------------

typedef enum { ALONE, STAND_IN, EXTERNAL, OPAQUE, MIDGE } delegate_kind;

typedef struct {
    const char *name;
    model_builder *build;
    delegate_kind delegate;
    const TfLiteRegistration *sum;
} life;

static void make_delegate(delegate_kind kind) {
    const TfLiteExternalDelegateOptions path = TfLiteExternalDelegateOptionsDefault(SMALL_DELEGATE);
    if (kind == STAND_IN) {
        made.delete_delegate = TfLiteXNNPackDelegateDelete;
        MAKE(made.delegate, TfLiteXNNPackDelegateCreate(&(TfLiteXNNPackDelegateOptions){2}));
    } else if (kind == EXTERNAL) {
        made.delete_delegate = TfLiteExternalDelegateDelete;
        MAKE(made.delegate, TfLiteExternalDelegateCreate(&path));
    } else if (kind == OPAQUE) {
        made.delete_delegate = TfLiteOpaqueDelegateDelete;
        MAKE(made.delegate,
             TfLiteOpaqueDelegateCreate(&(TfLiteOpaqueDelegateBuilder){NULL, claim_last}));
    } else {
        made.delete_delegate = tflite_plugin_destroy_delegate;
        MAKE(made.delegate, tflite_plugin_create_delegate(NULL, NULL, 0, NULL));
    }
}

// Adding an operator returns nothing, so a failure shows when the interpreter is made.
static TfLiteInterpreter *create(const TfLiteRegistration *sum) {
    TfLiteInterpreterOptionsDelete(made.original);
    TfLiteInterpreterOptionsDelete(made.options);
    made.options = NULL;
    made.original = TfLiteInterpreterOptionsCreate();
    if (!made.original)
        return NULL;
    TfLiteInterpreterOptionsSetErrorReporter(made.original, report, reported);
    TfLiteInterpreterOptionsAddCustomOp(made.original, "Sum", sum, 1, 1);
    made.options = TfLiteInterpreterOptionsCopy(made.original);
    return made.options ? TfLiteInterpreterCreate(made.model, made.options) : NULL;
}

static void fill(TfLiteTensor *input) {
    static const char letters[] = "acezdbba";
    if (input->type == kTfLiteString) {
        const size_t count = (size_t)TfLiteTensorDim(input, 0);
        const size_t bytes = (size_t)midge_strings_measure(count, letter, letters);
        STEP(TfLiteTensorRealloc(bytes, input) == kTfLiteOk, NULL);
        midge_strings_write(count, letter, letters, input->data.data);
        return;
    }
    fill_input(&(midge_tensor){.type = tflite_type_in_midge(input->type),
                               .shape = tflite_shape_of(input->dims),
                               input->data.data,
                               input->bytes});
}

static void observe_tensor(const TfLiteTensor *tensor) {
    assert_true(tensor->bytes > 0);
    observe(tensor->dims, TfLiteIntArrayGetSizeInBytes(tensor->dims->size));
    observe(tensor->data.data, tensor->bytes);
}

static void run(void) {
    TRY(TfLiteInterpreterAllocateTensors(made.net));
    observe(TfLiteInterpreterGetOutputTensor(made.net, 0)->dims->data, sizeof(int));
    fill(TfLiteInterpreterGetInputTensor(made.net, 0));
    TRY(TfLiteInterpreterInvoke(made.net));
    observe_tensor(TfLiteInterpreterGetOutputTensor(made.net, 0));
}

static void run_signature(const char *key) {
    MAKE(made.runner, TfLiteInterpreterGetSignatureRunner(made.net, key));
    TRY(TfLiteSignatureRunnerAllocateTensors(made.runner));
    fill(TfLiteSignatureRunnerGetInputTensor(made.runner, "x"));
    TRY(TfLiteSignatureRunnerInvoke(made.runner));
    observe_tensor(TfLiteSignatureRunnerGetOutputTensor(made.runner, "y"));
}

static void live(const void *argument) {
    const life *self = argument;
    MAKE(made.model, TfLiteModelCreateWithErrorReporter(file.bytes, file.size, report, reported));
    MAKE(made.net, create(self->sum));
    if (self->delegate != ALONE) {
        make_delegate(self->delegate);
        TRY(TfLiteInterpreterModifyGraphWithDelegate(made.net, made.delegate));
    }
    run();
    midge_shape shape = tflite_shape_of(TfLiteInterpreterGetInputTensor(made.net, 0)->dims);
    shape.dims[0] *= 2;
    TRY(TfLiteInterpreterResizeInputTensor(made.net, 0, shape.dims, shape.rank));
    run();
    if (TfLiteInterpreterGetSignatureCount(made.net))
        run_signature("get");
}

static midge_string two_sums_model(void) {
    return alternating_model("Sum", 2);
}

static const life lives[] = {
    {"int8 on threads", digits_model, STAND_IN},
    {"a shape that depends on data", where_model},
    {"signatures", variable_model},
    {"strings", table_model},
    {"an operator", custom_model, .sum = &fixed_sum},
    {"an operator with a dynamic output", custom_model, .sum = &dynamic_sum},
    {"operators with temporaries", two_sums_model, .sum = &roomy_sum},
    {"an external delegate", sums_model, EXTERNAL},
    {"an opaque delegate", sums_model, OPAQUE},
    {"Midge as the delegate", sums_model, MIDGE},
};

static void survives_faults(void **state) {
    const life *self = *state;
    file = self->build();
    sweep_faults(&(scenario){live, clean_up, self, .falls_back = self->delegate >= EXTERNAL});
}

// Growth ------------------------------------------------------------------------------------------

static size_t peak_with(int nodes) {
    file = alternating_model("Sum", nodes);
    const size_t before = heap.peak_bytes = heap.live_bytes;
    made.model = TfLiteModelCreate(file.bytes, file.size);
    made.net = create(&fixed_sum);
    assert_int_equal(TfLiteInterpreterAllocateTensors(made.net), kTfLiteOk);
    clean_up();
    return heap.peak_bytes - before;
}

static void operators_take_memory_in_proportion(void **state) {
    (void)state;
    assert_in_range(peak_with(400), 0, 11 * peak_with(40));
}

static void an_opaque_delegates_kernels_do_not_pile_up(void **state) {
    (void)state;
    file = sums_model();
    made.model = TfLiteModelCreate(file.bytes, file.size);
    made.delete_delegate = TfLiteOpaqueDelegateDelete;
    made.delegate = TfLiteOpaqueDelegateCreate(&(TfLiteOpaqueDelegateBuilder){NULL, claim_last});
    size_t held[2];
    for (size_t i = 0; i < MIDGE_COUNT(held); i++) {
        TfLiteInterpreter *net = create(NULL);
        assert_int_equal(TfLiteInterpreterModifyGraphWithDelegate(net, made.delegate), kTfLiteOk);
        assert_int_equal(TfLiteInterpreterAllocateTensors(net), kTfLiteOk);
        TfLiteInterpreterDelete(net);
        held[i] = heap.live_bytes;
    }
    assert_int_equal(held[1], held[0]);
    clean_up();
}

int main(void) {
    struct CMUnitTest tests[MIDGE_COUNT(lives) + 2] = {
        cmocka_unit_test(operators_take_memory_in_proportion),
        cmocka_unit_test(an_opaque_delegates_kernels_do_not_pile_up)};
    for (size_t i = 0; i < MIDGE_COUNT(lives); i++)
        tests[i + 2] =
            (struct CMUnitTest){lives[i].name, survives_faults, .initial_state = (void *)&lives[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
