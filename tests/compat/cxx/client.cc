// Usage: client CASE MODEL DELEGATE
// Checks the C++ API. test_cxx_api.py makes the model that each case needs.

#include <dirent.h>

#include <array>
#include <fstream>
#include <thread>

#include "tensorflow/lite/delegates/external/external_delegate.h"
#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/kernels/builtin_op_kernels.h"
#include "tensorflow/lite/kernels/internal/tensor.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/kernels/padding.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model.h"
#include "tensorflow/lite/optional_debug_tools.h"
#include "tensorflow/lite/stateful_error_reporter.h"
#include "tensorflow/lite/string_util.h"
#include "tensorflow/lite/version.h"

#define CHECK(condition) check(static_cast<bool>(condition), #condition, __LINE__)
#define MUST(call) CHECK((call) == kTfLiteOk)
#define FAILS(call, words) CHECK((call) == kTfLiteError && has_reported(words))

namespace {

using tflite::FlatBufferModel;
using tflite::Interpreter;
using tflite::InterpreterBuilder;
using tflite::ops::builtin::BuiltinOpResolver;
using Floats = std::vector<float>;

const char *model_path;
const char *delegate_path;

class Recorder : public tflite::StatefulErrorReporter {
  public:
    int Report(const char *format, va_list arguments) override {
        char line[600];
        const int length = vsnprintf(line, sizeof line, format, arguments);
        text_ += line;
        return length;
    }

    std::string message() override {
        std::string taken;
        taken.swap(text_);
        return taken;
    }

  private:
    std::string text_;
};

Recorder &recorder() {
    static Recorder only;
    return only;
}

bool has_reported(const char *words) {
    const std::string message = recorder().message();
    fprintf(stderr, "reported: %s\n", message.c_str());
    return message.find(words) != std::string::npos;
}

void check(bool is_true, const char *text, int line) {
    if (is_true)
        return;
    fprintf(stderr, "line %d: %s\n%s\n", line, text, recorder().message().c_str());
    _Exit(1);
}

FlatBufferModel::Ptr open_model() {
    auto model = FlatBufferModel::BuildFromFile(model_path, &recorder());
    CHECK(model);
    return model;
}

// The model and the resolver are gone by the time that the interpreter runs.
Interpreter::Ptr build(const tflite::OpResolver &resolver = BuiltinOpResolver()) {
    Interpreter::Ptr net;
    MUST(InterpreterBuilder(*open_model(), resolver)(&net));
    return net;
}

void fill(TfLiteTensor *tensor, const Floats &values) {
    MUST(TfLiteTensorCopyFromBuffer(tensor, values.data(), values.size() * sizeof(float)));
}

Floats values_of(const TfLiteTensor *tensor) {
    return Floats(tensor->data.f, tensor->data.f + tflite::NumElements(tensor));
}

Floats run(Interpreter &net, const Floats &input) {
    fill(net.input_tensor(0), input);
    MUST(net.Invoke());
    return values_of(net.output_tensor(0));
}

// y = -(x * x), for an x of shape [-1, 2] ---------------------------------------------------------

void tensors() {
    const auto net = build();
    const Interpreter &constant = *net;
    CHECK(net->inputs().size() == 1 && net->outputs().size() == 1 && net->variables().empty());
    CHECK(net->tensors_size() == 3 && net->subgraphs_size() == 1);
    CHECK(net->GetInputName(0) == std::string("x") && net->GetOutputName(0) == std::string("y"));
    FAILS(net->Invoke(), "allocate the tensors first");

    MUST(net->AllocateTensors());
    net->typed_input_tensor<float>(0)[0] = 2;
    net->typed_tensor<float>(net->inputs()[0])[1] = 3;
    MUST(net->Invoke());
    CHECK(net->typed_output_tensor<float>(0)[0] == -4);
    CHECK(constant.typed_output_tensor<const float>(0)[1] == -9);
    CHECK(!net->typed_input_tensor<uint8_t>(0) && !net->typed_input_tensor<float>(1));
    CHECK(!net->tensor(3) && !net->tensor(-1) && !net->output_tensor(1) && !net->GetInputName(-1));
}

void resizing() {
    const auto net = build();
    const int x = net->inputs()[0];
    FAILS(net->ResizeInputTensorStrict(x, {1, 3}), "only along the axes");
    FAILS(net->ResizeInputTensor(x, {-1, 2}), "the input");
    FAILS(net->ResizeInputTensor(7, {1, 2}), "no such input");
    MUST(net->ResizeInputTensorStrict(x, {2, 2}));
    MUST(net->AllocateTensors());
    CHECK(run(*net, {1, 2, 3, 4}) == Floats({-1, -4, -9, -16}));
    MUST(net->ResizeInputTensor(x, {3}));
    MUST(net->AllocateTensors());
    CHECK(run(*net, {1, 2, 3}) == Floats({-1, -4, -9}));
}

void callers_memory() {
    const auto net = build();
    const int x = net->inputs()[0], y = net->outputs()[0];
    const Floats input = {1, 2, 3, 4};
    const char *bytes = reinterpret_cast<const char *>(input.data());
    alignas(64) float output[4] = {};
    FAILS(net->SetTensorParametersReadOnly(x, kTfLiteInt32, "", {2, 2}, {}, bytes, 16), "own type");
    FAILS(net->SetTensorParametersReadOnly(y, kTfLiteFloat32, "", {2, 2}, {}, bytes, 16), "input");
    MUST(net->SetTensorParametersReadOnly(x, kTfLiteFloat32, "", {2, 2}, {}, bytes, 16));
    MUST(net->SetCustomAllocationForTensor(y, {output, sizeof output}));
    MUST(net->AllocateTensors());
    MUST(net->Invoke());
    CHECK(Floats(output, output + 4) == Floats({-1, -4, -9, -16}));
}

void inner_tensors() {
    tflite::InterpreterOptions options;
    options.SetPreserveAllTensors();
    Interpreter::Ptr net;
    MUST(InterpreterBuilder(*open_model(), BuiltinOpResolver(), &options)(&net));
    MUST(net->AllocateTensors());
    run(*net, {2, 3});
    CHECK(net->nodes_size() == 2 && !net->node_and_registration(2));
    const auto *square = net->node_and_registration(net->execution_plan()[0]);
    CHECK(square->second.builtin_code == tflite::BuiltinOperator_MUL);
    CHECK(values_of(net->tensor(square->first.outputs->data[0])) == Floats({4, 9}));
    tflite::PrintInterpreterState(net.get());
}

void models() {
    CHECK(!FlatBufferModel::BuildFromFile("absent.tflite", &recorder()) && has_reported("absent"));
    std::ifstream stream(model_path, std::ios::binary);
    const std::string file(std::istreambuf_iterator<char>(stream), {});
    CHECK(!FlatBufferModel::BuildFromBuffer(file.data(), file.size() / 2, &recorder()));
    CHECK(!recorder().message().empty());

    static int wanted_size;
    struct : tflite::TfLiteVerifier {
        bool Verify(const char *, int size, tflite::ErrorReporter *) override {
            return size == wanted_size;
        }
    } verifier;
    CHECK(!FlatBufferModel::VerifyAndBuildFromFile(model_path, &verifier));
    wanted_size = static_cast<int>(file.size());
    const auto model =
        FlatBufferModel::VerifyAndBuildFromBuffer(file.data(), file.size(), &verifier);
    CHECK(model && model->allocation()->base() == file.data());
    CHECK(model->GetModel()->version() == TFLITE_SCHEMA_VERSION);
    CHECK(model->GetMinimumRuntime() == "2.3.0" && model->ReadAllMetadata().at("note") == "kept");
    CHECK(std::string(TfLiteVersion()).find(TFLITE_VERSION_STRING) == 0);

    Interpreter::Ptr net(new Interpreter(&recorder()));
    FAILS(net->AllocateTensors(), "no model");
    MUST(InterpreterBuilder(tflite::GetModel(file.data()), BuiltinOpResolver())(&net));
    MUST(net->AllocateTensors());
    CHECK(run(*net, {1, 2}) == Floats({-1, -4}));
    CHECK(InterpreterBuilder(nullptr, BuiltinOpResolver(), &recorder())(&net) == kTfLiteError);
    CHECK(!net && !recorder().message().empty());
}

void resolvers() {
    const auto model = open_model();
    tflite::MutableOpResolver resolver, more;
    resolver.AddBuiltin(tflite::BuiltinOperator_MUL, tflite::ops::builtin::Register_MUL());
    Interpreter::Ptr net = build();
    FAILS(InterpreterBuilder(*model, resolver)(&net), "NEG");
    CHECK(!net);

    TfLiteRegistration sevens = {};
    sevens.invoke = [](TfLiteContext *context, TfLiteNode *node) {
        std::fill_n(tflite::GetOutput(context, node, 0)->data.f, 2, 7.0F);
        return kTfLiteOk;
    };
    resolver.AddBuiltin(tflite::BuiltinOperator_NEG, tflite::ops::builtin::Register_NEG());
    more.AddBuiltin(tflite::BuiltinOperator_NEG, &sevens, 1, 2);
    resolver.AddAll(more);
    CHECK(!resolver.FindOp(tflite::BuiltinOperator_NEG, 3));
    net = build(resolver);
    MUST(net->AllocateTensors());
    CHECK(run(*net, {1, 2}) == Floats({7, 7}));
}

// The small delegate takes the MUL.
void delegates() {
    const TfLiteExternalDelegateOptions options =
        TfLiteExternalDelegateOptionsDefault(delegate_path);
    static int offers;
    static TfLiteStatus (*own_prepare)(TfLiteContext *, TfLiteDelegate *);
    Interpreter::TfLiteDelegatePtr delegate(TfLiteExternalDelegateCreate(&options),
                                            TfLiteExternalDelegateDelete);
    delegate->flags = kTfLiteDelegateFlagsNone; // So that no call of AllocateTensors is needed.
    own_prepare = delegate->Prepare;
    delegate->Prepare = [](TfLiteContext *context, TfLiteDelegate *self) {
        offers++;
        return own_prepare(context, self);
    };

    const auto model = open_model();
    const BuiltinOpResolver resolver;
    InterpreterBuilder builder(*model, resolver);
    builder.AddDelegate(delegate.get());
    Interpreter::Ptr net;
    MUST(builder(&net));
    CHECK(offers > 0 && run(*net, {1, 2}) == Floats({-1, -4}));

    net = build();
    offers = 0;
    CHECK(net->ModifyGraphWithDelegate(nullptr) == kTfLiteDelegateError);
    MUST(net->ModifyGraphWithDelegate(std::move(delegate)));
    CHECK(offers > 0 && run(*net, {1, 2}) == Floats({-1, -4}));
    CHECK(recorder().message().empty()); // Midge would warn if it had dropped the delegate.
}

// Threads -----------------------------------------------------------------------------------------

int count_threads() {
    DIR *tasks = opendir("/proc/self/task");
    CHECK(tasks);
    int count = 0;
    while (const dirent *task = readdir(tasks))
        count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

// The model has 8-bit images as its input, and scratch memory for each thread.
void threads() {
    const auto net = build();
    const int x = net->inputs()[0];
    const tflite::TfLiteIntArrayView declared(net->tensor(x)->dims);
    std::vector<int> dims(declared.begin(), declared.end());
    const auto allocate = [&](int batch) {
        dims[0] = batch;
        MUST(net->ResizeInputTensor(x, dims));
        MUST(net->AllocateTensors());
        for (size_t i = 0; i < net->tensor(x)->bytes; i++)
            net->tensor(x)->data.uint8[i] = static_cast<uint8_t>(i * i / 97);
    };
    const auto scores = [&] {
        memset(net->output_tensor(0)->data.raw, 0, net->output_tensor(0)->bytes);
        MUST(net->Invoke());
        return std::string(net->output_tensor(0)->data.raw, net->output_tensor(0)->bytes);
    };
    allocate(2);
    const std::string for_two = scores();
    allocate(1);
    const std::string for_one = scores();
    CHECK(for_one != std::string(for_one.size(), 0) && count_threads() == 1);

    // Programs keep these pointers across SetNumThreads, and may have filled the input already.
    const void *input = net->tensor(x)->data.raw, *output = net->output_tensor(0)->data.raw;
    FAILS(net->SetNumThreads(-2), "at least -1");
    MUST(net->SetNumThreads(3));
    MUST(net->AllocateTensors());
    CHECK(count_threads() == 3 && scores() == for_one);
    CHECK(net->tensor(x)->data.raw == input && net->output_tensor(0)->data.raw == output);

    // The plans that were made for one thread must not be used again.
    allocate(2);
    CHECK(scores() == for_two);
    allocate(1);
    CHECK(scores() == for_one && count_threads() == 3);
}

// y is the sum of all of x so far.
void state() {
    Interpreter::Ptr net;
    MUST(InterpreterBuilder(*open_model(), BuiltinOpResolver())(&net, 2));
    MUST(net->AllocateTensors());
    CHECK(count_threads() == 2 && net->variables().size() == 1);
    CHECK(run(*net, {1, 1, 1}) == Floats({1, 2, 3}));
    MUST(net->SetNumThreads(1));
    CHECK(run(*net, {1, 1, 1}) == Floats({4, 5, 6}));
    MUST(net->ResetVariableTensors());
    CHECK(run(*net, {1, 1, 1}) == Floats({1, 2, 3}));
}

// The model loops for ever.
void cancelling() {
    const auto net = build();
    MUST(net->AllocateTensors());
    int polls = 0;
    net->SetCancellationFunction(&polls,
                                 [](void *count) { return ++*static_cast<int *>(count) == 5; });
    FAILS(net->Invoke(), "cancellation function");
    CHECK(polls == 5);

    net->SetCancellationFunction(nullptr, nullptr);
    MUST(net->EnableCancellation());
    std::atomic<bool> is_done(false);
    std::thread canceller([&] {
        for (; !is_done; std::this_thread::yield())
            MUST(net->Cancel());
    });
    CHECK(net->Invoke() == kTfLiteCancelled);
    is_done = true;
    canceller.join();
}

// Custom operators --------------------------------------------------------------------------------

// Multiplies a column by a row.
TfLiteStatus prepare_outer(TfLiteContext *context, TfLiteNode *node) {
    TF_LITE_ENSURE_EQ(context, tflite::NumInputs(node), 2);
    const TfLiteTensor *column, *row;
    TfLiteTensor *output;
    TF_LITE_ENSURE_OK(context, tflite::GetInputSafe(context, node, 0, &column));
    TF_LITE_ENSURE_OK(context, tflite::GetInputSafe(context, node, 1, &row));
    TF_LITE_ENSURE_OK(context, tflite::GetOutputSafe(context, node, 0, &output));
    CHECK(!tflite::IsConstantTensor(column) && tflite::IsConstantTensor(row));
    CHECK(!tflite::GetOptionalInputTensor(context, node, 2) &&
          !tflite::HaveSameShapes(column, row));
    TfLiteIntArray *shape;
    TF_LITE_ENSURE_OK(context, tflite::CalculateShapeForBroadcast(context, column, row, &shape));
    return context->ResizeTensor(context, output, shape);
}

TfLiteStatus invoke_outer(TfLiteContext *context, TfLiteNode *node) {
    TfLiteTensor *output = tflite::GetOutput(context, node, 0);
    const auto shape = tflite::RuntimeShape::ExtendedShape(4, tflite::GetTensorShape(output));
    for (int y = 0; y < shape.Dims(2); y++) {
        for (int x = 0; x < shape.Dims(3); x++)
            tflite::GetTensorData<float>(output)[tflite::Offset(shape, 0, 0, y, x)] =
                tflite::GetInput(context, node, 0)->data.f[y] *
                tflite::GetInput(context, node, 1)->data.f[x];
    }
    return kTfLiteOk;
}

// Spells out the positive elements.
TfLiteStatus prepare_spell(TfLiteContext *context, TfLiteNode *node) {
    tflite::SetTensorToDynamic(tflite::GetOutput(context, node, 0));
    return kTfLiteOk;
}

TfLiteStatus invoke_spell(TfLiteContext *context, TfLiteNode *node) {
    tflite::DynamicBuffer words;
    for (const float value : values_of(tflite::GetInput(context, node, 0))) {
        const std::string digits = std::to_string(static_cast<int>(value));
        if (value > 0)
            words.AddJoinedString({{"n", 1}, {digits.data(), digits.size()}}, '=');
    }
    return words.WriteToTensorAsVector(tflite::GetOutput(context, node, 0));
}

std::vector<std::string> strings_of(const TfLiteTensor *tensor) {
    std::vector<std::string> strings;
    for (int i = 0; i < tflite::GetStringCount(tensor); i++) {
        const tflite::StringRef text = tflite::GetString(tensor, i);
        strings.emplace_back(text.str, text.len);
    }
    return strings;
}

// Spell(Outer(x, [1, -1, 10])), for an x of shape [2, 1].
void custom_operators() {
    CHECK(build()->AllocateTensors() == kTfLiteUnresolvedOps && has_reported("Outer"));
    TfLiteRegistration outer = {}, spell = {};
    outer.prepare = prepare_outer;
    outer.invoke = invoke_outer;
    spell.prepare = prepare_spell;
    spell.invoke = invoke_spell;
    BuiltinOpResolver resolver;
    resolver.AddCustom("Outer", &outer);
    resolver.AddCustom("Spell", &spell);
    const auto net = build(resolver);
    MUST(net->AllocateTensors());
    fill(net->input_tensor(0), {2, -3});
    MUST(net->SetNumThreads(2));
    MUST(net->Invoke());
    CHECK(strings_of(net->output_tensor(0)) == std::vector<std::string>({"n=2", "n=20", "n=3"}));

    MUST(net->ResizeInputTensor(net->inputs()[0], {1, 2}));
    FAILS(net->AllocateTensors(), "the extents 2 and 3 do not broadcast");
}

// The sizes are TensorFlow's: SAME gives ceil(size / stride), with any odd padding at the far edge.
void padding() {
    using Ints = std::array<int, 6>;
    const auto pad = [](TfLitePadding kind, int dilation) {
        int height, width;
        const TfLitePaddingValues found = tflite::ComputePaddingHeightWidth(
            2, 1, dilation, dilation, 10, 7, 3, 4, kind, &height, &width);
        return Ints{
            height, width, found.height, found.height_offset, found.width, found.width_offset};
    };
    CHECK(pad(kTfLitePaddingSame, 1) == Ints({5, 7, 0, 1, 1, 1}));
    CHECK(pad(kTfLitePaddingSame, 2) == Ints({5, 7, 1, 1, 3, 0}));
    CHECK(pad(kTfLitePaddingValid, 2) == Ints({3, 1, 0, 0, 0, 0}));
}

// Strings and signatures --------------------------------------------------------------------------

// The model gathers the strings 1 and 0 from its input, whose declared shape is [2].
void strings() {
    const auto net = build();
    MUST(net->AllocateTensors());
    tflite::DynamicBuffer buffer;
    MUST(buffer.AddString("", 0));
    MUST(buffer.AddString("a\0b", 3));
    MUST(buffer.WriteToTensor(net->input_tensor(0), nullptr));
    MUST(net->Invoke());
    const std::vector<std::string> swapped = {std::string("a\0b", 3), ""};
    CHECK(strings_of(net->output_tensor(0)) == swapped);
    CHECK(tflite::GetString(net->output_tensor(0), 2).len == 0);

    MUST(buffer.AddString("third", 5));
    MUST(buffer.WriteToTensorAsVector(net->input_tensor(0)));
    FAILS(net->Invoke(), "allocate again");
    MUST(net->AllocateTensors());
    MUST(net->Invoke());
    CHECK(strings_of(net->output_tensor(0)) == swapped);
}

// "minus" and "over" each take z and a, of shape [-1, 2].
void signatures() {
    const auto net = build();
    CHECK(net->signature_keys().size() == 2 && *net->signature_keys()[1] == "over");
    tflite::SignatureRunner *over = net->GetSignatureRunner("over");
    CHECK(over == net->GetSignatureRunner("over") && !net->GetSignatureRunner("times"));
    CHECK(net->GetSignatureRunner(nullptr)->signature_key() == "minus");
    CHECK(net->GetSubgraphIndexFromSignature("over") == 1 &&
          net->signature_inputs("times").empty());
    CHECK(over->input_size() == 2 && over->input_names()[0] == std::string("a"));
    CHECK(over->output_size() == 1 && over->output_names()[0] == std::string("result"));
    CHECK(net->tensor(static_cast<int>(net->signature_inputs("minus").at("z"))) ==
          net->input_tensor_by_signature("z", "minus"));
    CHECK(!over->input_tensor("result") && has_reported("no input named \"result\""));

    FAILS(over->ResizeInputTensorStrict("z", {3}), "only along the axes");
    MUST(over->ResizeInputTensor("z", {3}));
    MUST(over->ResizeInputTensor("a", {1}));
    alignas(64) float z[3] = {2, 4, 6}, result[3] = {};
    MUST(over->SetCustomAllocationForInputTensor("z", {z, sizeof z}));
    MUST(over->SetCustomAllocationForOutputTensor("result", {result, sizeof result}));
    MUST(over->AllocateTensors());
    fill(over->input_tensor("a"), {2});
    MUST(over->Invoke());
    CHECK(Floats(result, result + 3) == Floats({1, 2, 3}));
    CHECK(net->output_tensor_by_signature("result", "over")->data.f == result);
}

// y = -x, and neither tensor has a name.
void no_signatures() {
    const auto net = build();
    tflite::SignatureRunner *runner = net->GetSignatureRunner(nullptr);
    CHECK(net->signature_keys().empty() && runner == net->GetSignatureRunner(nullptr));
    MUST(runner->AllocateTensors());
    fill(runner->input_tensor("input0"), {5});
    MUST(runner->Invoke());
    CHECK(values_of(runner->output_tensor("output0")) == Floats({-5}));
}

} // namespace

int main(int argc, char **argv) {
#define CASE(name)                                                                                 \
    { #name, name }
    // clang-format off
    const std::map<std::string, void (*)()> cases = {
        CASE(tensors), CASE(resizing), CASE(callers_memory), CASE(inner_tensors), CASE(models),
        CASE(resolvers), CASE(delegates), CASE(threads), CASE(state), CASE(cancelling),
        CASE(custom_operators), CASE(padding), CASE(strings), CASE(signatures), CASE(no_signatures),
    };
    // clang-format on
    CHECK(argc == 4 && cases.count(argv[1]));
    model_path = argv[2];
    delegate_path = argv[3];
    cases.find(argv[1])->second();
}
