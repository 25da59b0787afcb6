// Streams features.bin through a microWakeWord model, written as it would be for TFLite Micro. It
// does so twice, with a reset between, and writes each probability to outputs.bin.

#include <string.h>

#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/micro/system_setup.h"
#include "tensorflow/lite/schema/schema_generated.h"

extern "C" {
#include "board.h"

extern const uint8_t model_file[];
}

namespace {

constexpr int kFeatureCount = 40;
constexpr int kStride = 3;

alignas(16) uint8_t tensor_arena[26080]; // What these models' manifests usually ask for.
alignas(16) uint8_t variable_arena[1024];

using OpResolver = tflite::MicroMutableOpResolver<13>;

TfLiteStatus RegisterOps(OpResolver &resolver) {
    TF_LITE_ENSURE_STATUS(resolver.AddCallOnce());
    TF_LITE_ENSURE_STATUS(resolver.AddVarHandle());
    TF_LITE_ENSURE_STATUS(resolver.AddReadVariable());
    TF_LITE_ENSURE_STATUS(resolver.AddAssignVariable());
    TF_LITE_ENSURE_STATUS(resolver.AddReshape());
    TF_LITE_ENSURE_STATUS(resolver.AddStridedSlice());
    TF_LITE_ENSURE_STATUS(resolver.AddConcatenation());
    TF_LITE_ENSURE_STATUS(resolver.AddSplitV());
    TF_LITE_ENSURE_STATUS(resolver.AddConv2D());
    TF_LITE_ENSURE_STATUS(resolver.AddDepthwiseConv2D());
    TF_LITE_ENSURE_STATUS(resolver.AddFullyConnected(tflite::Register_FULLY_CONNECTED_INT8()));
    TF_LITE_ENSURE_STATUS(resolver.AddLogistic());
    return resolver.AddQuantize();
}

TfLiteStatus Stream(tflite::MicroInterpreter &interpreter, intptr_t outputs) {
    TfLiteTensor *input = interpreter.input(0), *output = interpreter.output(0);
    if (input->type != kTfLiteInt8 || output->type != kTfLiteUInt8 || input->dims->size != 3 ||
        input->dims->data[1] != kStride || input->dims->data[2] != kFeatureCount) {
        MicroPrintf("not a wake word model");
        return kTfLiteError;
    }
    const intptr_t features = board_open("features.bin", false);
    while (board_read(features, tflite::GetTensorData<int8_t>(input), input->bytes)) {
        TF_LITE_ENSURE_STATUS(interpreter.Invoke());
        if (!board_write(outputs, output->data.uint8, output->bytes))
            return kTfLiteError;
    }
    return kTfLiteOk;
}

} // namespace

int main() {
    tflite::InitializeTarget();
    const tflite::Model *model = tflite::GetModel(model_file);
    if (model->version() != TFLITE_SCHEMA_VERSION)
        return kTfLiteError;
    OpResolver resolver;
    TF_LITE_ENSURE_STATUS(RegisterOps(resolver));
    auto *allocator = tflite::MicroAllocator::Create(variable_arena, sizeof variable_arena);
    auto *variables = tflite::MicroResourceVariables::Create(allocator, 20);
    tflite::MicroInterpreter interpreter(model, resolver, tensor_arena, sizeof tensor_arena,
                                         variables);
    TF_LITE_ENSURE_STATUS(interpreter.AllocateTensors());

    const intptr_t outputs = board_open("outputs.bin", true);
    TF_LITE_ENSURE_STATUS(Stream(interpreter, outputs));
    TF_LITE_ENSURE_STATUS(variables->ResetAll());
    return Stream(interpreter, outputs);
}
