// Kernels written for TFLite Micro, and its profiler, log and test kit. It is written with that
// kit.

#define MIDGE_MICRO_MOST_EVENTS 4
#if __has_include("midge/midge.h") // Not the single-file build, which needs neither.
#define MIDGE_MICRO_OWN_LOG
#define MIDGE_MICRO_OWN_CLOCK
#endif

#include "tensorflow/lite/kernels/internal/common.h"
#include "tensorflow/lite/kernels/internal/portable_tensor_utils.h"
#include "tensorflow/lite/kernels/internal/reference/transpose.h"
#include "tensorflow/lite/micro/flatbuffer_utils.h"
#include "tensorflow/lite/micro/kernels/kernel_runner.h"
#include "tensorflow/lite/micro/micro_error_reporter.h"
#include "tensorflow/lite/micro/micro_profiler.h"
#include "tensorflow/lite/micro/recording_micro_interpreter.h"
#include "tensorflow/lite/micro/test_helpers.h"
#include "tensorflow/lite/micro/testing/micro_test_v2.h"

using midge_micro::MockBuilder;
using tflite::MicroInterpreter;
using tflite::micro::KernelRunner;
using tflite::testing::CreateQuantizedTensor;
using tflite::testing::CreateTensor;
using tflite::testing::IntArrayFromInts;

// The program's own port --------------------------------------------------------------------------

static char logged[4096];

// Whether the log has this text. It then forgets the log.
static bool HasLogged(const char *text) {
    const bool has = strstr(logged, text) != nullptr;
    logged[0] = '\0';
    return has;
}

void DebugLog(const char *format, va_list arguments) {
    char text[512];
    DebugVsnprintf(text, sizeof text, format, arguments);
    fputs(text, stdout);
    strncat(logged, text, sizeof logged - 1 - strlen(logged));
}

uint32_t tflite::GetCurrentTimeTicks() {
    static uint32_t ticks;
    return ticks += 5;
}

// A kernel ----------------------------------------------------------------------------------------

namespace {

alignas(16) uint8_t arena[1 << 14];
uint8_t file[4096];

// "RunningSum" adds its input, times the option `gain`, to the sums of earlier invokes.
struct Sums {
    float gain;
    int scaled; // A scratch buffer.
    size_t bytes;
    float *totals;
};

int live_nodes;

void *InitSums(TfLiteContext *context, const char *options, size_t size) {
    auto *sums = static_cast<Sums *>(context->AllocatePersistentBuffer(context, sizeof(Sums)));
    if (!sums)
        return nullptr;
    const tflite::FlexbufferWrapper map(reinterpret_cast<const uint8_t *>(options), size);
    sums->gain = size ? map["gain"].AsFloat() : 1;
    live_nodes++;
    return sums;
}

void FreeSums(TfLiteContext * /* context */, void * /* user_data */) {
    live_nodes--;
}

void ResetSums(TfLiteContext * /* context */, void *user_data) {
    auto *sums = static_cast<Sums *>(user_data);
    memset(sums->totals, 0, sums->bytes);
}

TfLiteStatus PrepareSums(TfLiteContext *context, TfLiteNode *node) {
    auto *sums = static_cast<Sums *>(node->user_data);
    tflite::MicroContext *micro = tflite::GetMicroContext(context);
    TfLiteTensor *input = micro->AllocateTempInputTensor(node, 0);
    TF_LITE_ENSURE_TYPES_EQ(context, input->type, kTfLiteFloat32);
    sums->bytes = input->bytes;
    micro->DeallocateTempTfLiteTensor(input);
    sums->totals = static_cast<float *>(micro->AllocatePersistentBuffer(sums->bytes));
    TF_LITE_ENSURE(context, sums->totals);
    ResetSums(context, sums);
    return micro->RequestScratchBufferInArena(sums->bytes, &sums->scaled);
}

// The external context, if there is one, is the status to return.
TfLiteStatus InvokeSums(TfLiteContext *context, TfLiteNode *node) {
    namespace micro = tflite::micro;
    const auto *sums = static_cast<Sums *>(node->user_data);
    const TfLiteEvalTensor *input = micro::GetEvalInput(context, node, 0);
    auto *output = micro::GetTensorData<float>(micro::GetEvalOutput(context, node, 0));
    auto *scaled = static_cast<float *>(context->GetScratchBuffer(context, sums->scaled));
    TF_LITE_ENSURE(context, reinterpret_cast<uintptr_t>(scaled) % 16 == 0);
    const int count = micro::GetTensorShape(input).FlatSize();
    for (int i = 0; i < count; i++)
        scaled[i] = sums->gain * micro::GetTensorData<float>(input)[i];
    for (int i = 0; i < count; i++)
        output[i] = sums->totals[i] += scaled[i];
    const void *status = tflite::GetMicroContext(context)->external_context();
    return status ? *static_cast<const TfLiteStatus *>(status) : kTfLiteOk;
}

TFLMRegistration RunningSum() {
    return tflite::micro::RegisterOp(InitSums, PrepareSums, InvokeSums, FreeSums, ResetSums);
}

// sum(3 * -sum(2 * x))
const tflite::Model *SumsModel(midge_type type = MIDGE_FLOAT32) {
    const midge_test_option two[] = {{"gain", 2}, {}}, three[] = {{"gain", 3}, {}};
    return MockBuilder(file)
        .Tensors(4, type, {2})
        .Node("RunningSum", {0}, {1}, nullptr, two)
        .Node("NEG", {1}, {2})
        .Node("RunningSum", {2}, {3}, nullptr, three)
        .EndSubgraph({0}, {3})
        .Finish();
}

tflite::MicroMutableOpResolver<2> SumsResolver() {
    tflite::MicroMutableOpResolver<2> resolver;
    const TFLMRegistration kernel = RunningSum();
    EXPECT_EQ(resolver.AddCustom("RunningSum", &kernel), kTfLiteOk);
    EXPECT_EQ(resolver.AddCustom("RunningSum", &kernel), kTfLiteError);
    EXPECT_EQ(resolver.AddNeg(), kTfLiteOk);
    return resolver;
}

// The second output element for the input {1, 10}.
float Step(MicroInterpreter &net) {
    net.input(0)->data.f[0] = 1;
    net.input(0)->data.f[1] = 10;
    EXPECT_EQ(net.Invoke(), kTfLiteOk);
    return net.output(0)->data.f[1];
}

} // namespace

// Kernels in an interpreter -----------------------------------------------------------------------

TEST(Kernels, EachNodeHasItsOwnOptionsAndState) {
    const auto resolver = SumsResolver();
    {
        MicroInterpreter net(SumsModel(), resolver, arena, sizeof arena);
        ASSERT_EQ(net.AllocateTensors(), kTfLiteOk);
        EXPECT_EQ(live_nodes, 2);
        EXPECT_EQ(Step(net), -60);
        EXPECT_EQ(Step(net), -180);
        EXPECT_EQ(net.Reset(), kTfLiteOk);
        EXPECT_EQ(Step(net), -60);
    }
    EXPECT_EQ(live_nodes, 0);
}

TEST(Kernels, InvokeReturnsTheKernelsStatus) {
    const auto resolver = SumsResolver();
    MicroInterpreter net(SumsModel(), resolver, arena, sizeof arena);
    TfLiteStatus status = tflite::kTfLiteAbort;
    ASSERT_EQ(net.SetMicroExternalContext(&status), kTfLiteOk);
    EXPECT_EQ(net.Invoke(), tflite::kTfLiteAbort);
    EXPECT_FALSE(HasLogged("the kernel failed"));
    status = kTfLiteError;
    EXPECT_EQ(net.Invoke(), kTfLiteError);
    EXPECT_TRUE(HasLogged("the kernel failed in invoke"));
}

TEST(Kernels, ARefusalNamesTheNodeAndFreesTheKernels) {
    const auto resolver = SumsResolver();
    MicroInterpreter net(SumsModel(MIDGE_INT32), resolver, arena, sizeof arena);
    EXPECT_EQ(net.AllocateTensors(), kTfLiteError);
    EXPECT_TRUE(HasLogged("node 0 (RunningSum) of subgraph 0 failed in prepare"));
    EXPECT_EQ(live_nodes, 0);
}

TEST(Kernels, EverySmallerArenaIsRefused) {
    const auto resolver = SumsResolver();
    const tflite::Model *model = SumsModel();
    size_t size = 0;
    while (size < sizeof arena && MicroInterpreter(model, resolver, arena, size).Invoke()) {
        EXPECT_TRUE(HasLogged("the arena has"));
        size += 8;
    }
    EXPECT_EQ(live_nodes, 0);
    MicroInterpreter roomy(model, resolver, arena, sizeof arena);
    ASSERT_EQ(roomy.AllocateTensors(), kTfLiteOk);
    EXPECT_EQ(tflite::AlignSizeUp(roomy.arena_used_bytes(), 8), size);
}

TEST(Kernels, MidgesOwnCustomOperatorsJoinAResolver) {
    midge_custom_operator halve = {sizeof halve, "Halve"};
    halve.run = [](const midge_custom_call *call) -> const char * {
        for (int i = 0; i < 2; i++)
            static_cast<float *>(call->outputs[0].data)[i] =
                static_cast<const float *>(call->inputs[0].data)[i] / 2;
        return nullptr;
    };
    const TFLMRegistration kernel = RunningSum();
    tflite::MicroMutableOpResolver<2> resolver;
    ASSERT_EQ(resolver.AddCustom(&halve), kTfLiteOk);
    ASSERT_EQ(resolver.AddCustom("RunningSum", &kernel), kTfLiteOk);
    MockBuilder model(file);
    model.Tensors(3, MIDGE_FLOAT32, {2}).Node("Halve", {0}, {1}).Node("RunningSum", {1}, {2});
    MicroInterpreter net(model.EndSubgraph({0}, {2}).Finish(), resolver, arena, sizeof arena);
    ASSERT_EQ(net.AllocateTensors(), kTfLiteOk);
    EXPECT_EQ(Step(net), 5);
    EXPECT_EQ(Step(net), 10);
}

// What applications use around the interpreter ----------------------------------------------------

TEST(Applications, TheProfilerGetsAnEventForEachNode) {
    const auto resolver = SumsResolver();
    tflite::MicroProfiler profiler;
    MicroInterpreter net(SumsModel(), resolver, arena, sizeof arena, nullptr, &profiler);
    ASSERT_EQ(net.Invoke(), kTfLiteOk);
    profiler.LogCsv();
    EXPECT_TRUE(HasLogged("\n0,RunningSum,5\n1,NEG,5\n2,RunningSum,5\n"));
    profiler.LogTicksPerTagCsv();
    EXPECT_TRUE(HasLogged("\nRunningSum, 10\nNEG, 5\n\"total number of ticks\", 15\n"));
    ASSERT_EQ(net.Invoke(), kTfLiteOk);
    profiler.Log();
    EXPECT_TRUE(HasLogged("2 more events did not fit"));
}

TEST(Applications, ABranchIsPartOfItsCallersEvent) {
    tflite::MicroMutableOpResolver<3> resolver;
    resolver.AddIf();
    resolver.AddAdd();
    resolver.AddMul();
    tflite::MicroProfiler profiler;
    MicroInterpreter net(tflite::testing::GetSimpleModelWithSubgraphsAndIf(), resolver, arena,
                         sizeof arena, nullptr, &profiler);
    ASSERT_EQ(net.AllocateTensors(), kTfLiteOk);
    for (int condition = 0; condition < 2; condition++) {
        net.input(0)->data.b[0] = condition;
        net.input(1)->data.f[0] = 3;
        net.input(2)->data.f[0] = 4;
        ASSERT_EQ(net.Invoke(), kTfLiteOk);
        EXPECT_EQ(net.output(0)->data.f[0], condition ? 7 : 12);
    }
    profiler.LogTicksPerTagCsv();
    EXPECT_TRUE(HasLogged(".\"\nIF, 10\n\"total"));
}

TEST(Applications, TheRecordedPartsAddUpToTheArena) {
    using Type = tflite::RecordedAllocationType;
    const auto resolver = SumsResolver();
    tflite::RecordingMicroInterpreter net(SumsModel(), resolver, arena, sizeof arena);
    ASSERT_EQ(net.AllocateTensors(), kTfLiteOk);
    EXPECT_EQ(Step(net), -60);
    const tflite::RecordingMicroAllocator &allocator = net.GetMicroAllocator();
    size_t total = tflite::RecordingMicroAllocator::GetDefaultTailUsage();
    for (int type = 0; type < static_cast<int>(Type::kNumAllocationTypes); type++)
        total += allocator.GetRecordedAllocation(static_cast<Type>(type)).used_bytes;
    EXPECT_EQ(total, net.arena_used_bytes());
    EXPECT_GT(allocator.GetRecordedAllocation(Type::kPersistentBufferData).used_bytes, 0);
}

TEST(Applications, GetModelWithASizeRefusesATruncatedFile) {
    const auto *start = reinterpret_cast<const uint8_t *>(SumsModel());
    const auto size = static_cast<size_t>(file + sizeof file - start);
    EXPECT_EQ(tflite::GetModel(start, size)->version(), TFLITE_SCHEMA_VERSION);
    const tflite::Model *truncated = tflite::GetModel(start, size / 2);
    EXPECT_EQ(truncated->version(), 0);
    const auto resolver = SumsResolver();
    EXPECT_EQ(MicroInterpreter(truncated, resolver, arena, sizeof arena).Invoke(), kTfLiteError);
}

TEST(Applications, AnOlderProgramsReporterGetsTheMessages) {
    class Counter : public tflite::ErrorReporter {
      public:
        int Report(const char * /* format */, va_list /* arguments */) override {
            return ++count_;
        }
        int count() const {
            return count_;
        }

      private:
        int count_ = 0;
    } reporter;
    const tflite::MicroMutableOpResolver<1> empty;
    EXPECT_EQ(MicroInterpreter(SumsModel(), empty, arena, sizeof arena, &reporter).Invoke(),
              kTfLiteError);
    EXPECT_EQ(reporter.count(), 1);
}

// The test kit ------------------------------------------------------------------------------------

TEST(Kit, TheStatefulModelGivesTheMedianAndCountsItsInvokes) {
    tflite::testing::TestingOpResolver resolver;
    ASSERT_EQ(tflite::testing::GetTestingOpResolver(resolver), kTfLiteOk);
    MicroInterpreter net(tflite::testing::GetSimpleStatefulModel(), resolver, arena, sizeof arena);
    ASSERT_EQ(net.AllocateTensors(), kTfLiteOk);
    for (int invokes = 1; invokes <= 2; invokes++) {
        memcpy(net.input(0)->data.raw, "\x09\x01\x04", 3);
        ASSERT_EQ(net.Invoke(), kTfLiteOk);
        EXPECT_EQ(net.output(0)->data.uint8[0], 4);
        EXPECT_EQ(net.output(1)->data.i32[0], invokes);
    }
}

TEST(Kit, ARunnerRunsAKernel) {
    int shape[] = {1, 2}, inputs[] = {1, 0}, outputs[] = {1, 1};
    float x[] = {1, 10}, y[2] = {};
    TfLiteTensor tensors[] = {CreateTensor(x, IntArrayFromInts(shape)),
                              CreateTensor(y, IntArrayFromInts(shape))};
    KernelRunner runner(RunningSum(), tensors, 2, IntArrayFromInts(inputs),
                        IntArrayFromInts(outputs), nullptr);
    EXPECT_EQ(runner.Invoke(), kTfLiteError);
    ASSERT_EQ(runner.InitAndPrepare(), kTfLiteOk);
    EXPECT_TRUE(runner.Invoke() == kTfLiteOk && runner.Invoke() == kTfLiteOk && y[1] == 20);
    EXPECT_TRUE(runner.Reset() == kTfLiteOk && runner.Invoke() == kTfLiteOk && y[1] == 10);
    EXPECT_TRUE(runner.Free() == kTfLiteOk && live_nodes == 0);
}

TEST(Kit, ARunnerRunsABuiltinWithItsOptionsAndScales) {
    int shape[] = {1, 2}, inputs[] = {2, 0, 0}, outputs[] = {1, 1};
    const float values[] = {-2, 1.5F};
    int8_t x[2], y[2] = {};
    TfLiteTensor tensors[] = {CreateQuantizedTensor(values, x, IntArrayFromInts(shape), 0.5F, 3),
                              CreateQuantizedTensor(y, IntArrayFromInts(shape), 0.25F, -7)};
    TfLiteAddParams params = {kTfLiteActRelu};
    KernelRunner runner(tflite::Register_ADD(), tensors, 2, IntArrayFromInts(inputs),
                        IntArrayFromInts(outputs), &params);
    ASSERT_EQ(runner.InitAndPrepare(), kTfLiteOk);
    ASSERT_EQ(runner.Invoke(), kTfLiteOk);
    EXPECT_EQ(y[0], -7);
    EXPECT_EQ(y[1], 5);
}

TEST(Kit, ACopiedRunnerShowsAWaitingCircularBuffer) {
    int slot[] = {4, 1, 1, 1, 1}, slots[] = {4, 1, 2, 1, 1}, inputs[] = {1, 0}, outputs[] = {1, 1};
    int8_t x[] = {7}, y[2] = {};
    TfLiteTensor tensors[] = {CreateQuantizedTensor(x, IntArrayFromInts(slot), 1),
                              CreateQuantizedTensor(y, IntArrayFromInts(slots), 1)};
    const KernelRunner original(*tflite::Register_CIRCULAR_BUFFER(), tensors, 2,
                                IntArrayFromInts(inputs), IntArrayFromInts(outputs), nullptr);
    KernelRunner runner = original;
    ASSERT_EQ(runner.InitAndPrepare(), kTfLiteOk);
    EXPECT_EQ(runner.Invoke(), tflite::kTfLiteAbort);
    EXPECT_TRUE(y[0] == 0 && y[1] == 7);
}

TEST(Kit, ATransposedConvolutionNeedsNoShapeTensor) {
    int none[] = {1, 0}, pixel[] = {4, 1, 1, 1, 1}, row[] = {4, 1, 1, 2, 1};
    int inputs[] = {3, 0, 1, 2}, outputs[] = {1, 3};
    float weights[] = {2, 3}, x[] = {5}, y[2] = {};
    TfLiteTensor tensors[] = {CreateTensor<int32_t>(nullptr, IntArrayFromInts(none)),
                              CreateTensor(weights, IntArrayFromInts(row)),
                              CreateTensor(x, IntArrayFromInts(pixel)),
                              CreateTensor(y, IntArrayFromInts(row))};
    TfLiteTransposeConvParams params = {kTfLitePaddingValid, 1, 1};
    KernelRunner runner(tflite::Register_TRANSPOSE_CONV(), tensors, 4, IntArrayFromInts(inputs),
                        IntArrayFromInts(outputs), &params);
    ASSERT_EQ(runner.InitAndPrepare(), kTfLiteOk);
    ASSERT_EQ(runner.Invoke(), kTfLiteOk);
    EXPECT_TRUE(y[0] == 10 && y[1] == 15);
}

TEST(Kit, ARunnerFillsInAShapeUnlessTheOperatorChecksIt) {
    int shape[] = {2, 1, 2}, open[] = {2, 1, -1}, scalar[] = {0};
    int unary[] = {1, 0}, with_axis[] = {2, 0, 2}, outputs[] = {1, 1};
    float x[2] = {}, y[2] = {};
    const int32_t axis = 0;
    TfLiteTensor tensors[] = {CreateTensor(x, IntArrayFromInts(shape)),
                              CreateTensor(y, IntArrayFromInts(open)),
                              CreateTensor(&axis, IntArrayFromInts(scalar))};
    KernelRunner negation(tflite::Register_NEG(), tensors, 3, IntArrayFromInts(unary),
                          IntArrayFromInts(outputs), nullptr);
    ASSERT_EQ(negation.InitAndPrepare(), kTfLiteOk);
    EXPECT_TRUE(TfLiteIntArrayEqual(tensors[1].dims, tensors[0].dims));
    KernelRunner expansion(tflite::Register_EXPAND_DIMS(), tensors, 3, IntArrayFromInts(with_axis),
                           IntArrayFromInts(outputs), nullptr);
    EXPECT_EQ(expansion.InitAndPrepare(), kTfLiteError);
    EXPECT_TRUE(HasLogged("output 0 has another shape"));
}

TEST(Kit, FixedPointHelpersKeepTheValue) {
    int32_t multiplier;
    int shift;
    tflite::QuantizeMultiplier(0.375, &multiplier, &shift);
    EXPECT_EQ(tflite::MultiplyByQuantizedMultiplier(-1000, multiplier, shift), -375);
    EXPECT_EQ(tflite::DoubleFromFractionAndShift(multiplier, shift), 0.375);
    EXPECT_EQ(tflite::IntegerFrExp(-3, &shift), -(3 << 29));
    EXPECT_EQ(shift, 2);
    tflite::PreprocessSoftmaxScaling(1, 0.25, 5, &multiplier, &shift);
    EXPECT_TRUE(multiplier == 1 << 30 && shift == 25);
    EXPECT_EQ(tflite::CalculateInputRadius(5, shift), 62);
    const int8_t weights[] = {1, 2, 3, -4};
    int32_t biases[] = {10, 20};
    tflite::tensor_utils::MatrixScalarMultiplyAccumulate(weights, 5, 2, 2, biases);
    EXPECT_TRUE(biases[0] == 25 && biases[1] == 15);
}

TEST(Kit, TheReferenceTransposeMovesAxes) {
    const int from[] = {2, 1, 3}, to[] = {3, 2, 1};
    char result[7] = {};
    tflite::reference_ops::Transpose({3, {2, 0, 1}}, {3, from}, "abcdef", {3, to}, result);
    EXPECT_STREQ(result, "adbecf");
}

TF_LITE_MICRO_TESTS_MAIN
