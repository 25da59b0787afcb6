// Reads a digit, in the style of the sketches that were written for TFLite Micro's Arduino library.

#include <TensorFlowLite.h>

#include "model.h"
#include "tensorflow/lite/micro/all_ops_resolver.h"
#include "tensorflow/lite/micro/micro_error_reporter.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "tensorflow/lite/version.h"

tflite::MicroErrorReporter micro_error_reporter;
tflite::ErrorReporter *error_reporter = &micro_error_reporter;
tflite::AllOpsResolver all_ops;
tflite::MicroInterpreter *interpreter = nullptr;

constexpr int kTensorArenaSize = 8 * 1024;
uint8_t tensor_arena[kTensorArenaSize];

void setup() {
    Serial.begin(9600);
    const tflite::Model *model = tflite::GetModel(g_model);
    if (model->version() != TFLITE_SCHEMA_VERSION) {
        TF_LITE_REPORT_ERROR(error_reporter, "wrong schema version %d", model->version());
        return;
    }

    // This one fails, and the reason must reach Serial.
    tflite::MicroInterpreter(model, all_ops, tensor_arena, 1024, error_reporter).AllocateTensors();

    static tflite::MicroInterpreter static_interpreter(model, all_ops, tensor_arena,
                                                       kTensorArenaSize, error_reporter);
    if (static_interpreter.AllocateTensors() == kTfLiteOk)
        interpreter = &static_interpreter;
}

void loop() {
    if (!interpreter)
        return;
    TfLiteTensor *input = interpreter->input(0);
    memcpy(input->data.int8, g_image, input->bytes);
    if (interpreter->Invoke() != kTfLiteOk) {
        error_reporter->Report("Invoke failed");
        return;
    }
    const TfLiteTensor *output = interpreter->output(0);
    Serial.print("scores:");
    for (int i = 0; i < output->dims->data[1]; i++) {
        Serial.print(" ");
        Serial.print(output->data.int8[i]);
    }
    Serial.println("");
}
