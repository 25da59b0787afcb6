// Measures AllocateTensors and Invoke on a Cortex-M4, for test_start.py and test_ethos_u.py.
//
// job.bin holds a Job, and then the model. result.bin gets a Result.

#include <string.h>

#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

extern "C" {
#include "board.h"
#include "meter.h"
}

namespace {

struct Job {
    uint32_t model_bytes;
    uint32_t arena_bytes;
    char operators[504]; // The operators to add, such as " CONV_2D SOFTMAX ".
};

struct Result {
    cost allocate;
    cost invoke;
    uint32_t arena_used_bytes;
};

// The model and the arena are in the board's second RAM, so the code has the flash to itself.
constexpr uintptr_t kModelAddress = 0x21000000, kArenaAddress = 0x21800000;

uint8_t *At(uintptr_t address) {
    return reinterpret_cast<uint8_t *>(address); // NOLINT(performance-no-int-to-ptr)
}

tflite::MicroInterpreter *interpreter;
TfLiteStatus status;

void Allocate() {
    status = interpreter->AllocateTensors();
}

void Invoke() {
    status = interpreter->Invoke();
}

} // namespace

int main() {
    Job job;
    const intptr_t file = board_open("job.bin", false);
    if (!board_read(file, &job, sizeof job) ||
        !board_read(file, At(kModelAddress), job.model_bytes))
        return 1;

    tflite::MicroMutableOpResolver<64> resolver;
#define MIDGE_MICRO_OPERATOR(method, name, ...)                                                    \
    if (strstr(job.operators, " " #name " "))                                                      \
        resolver.Add##method();
#include "tensorflow/lite/micro/kernels/micro_ops.def"
    if (strstr(job.operators, " ETHOSU "))
        resolver.AddEthosU();

    tflite::MicroInterpreter own(tflite::GetModel(At(kModelAddress)), resolver, At(kArenaAddress),
                                 job.arena_bytes);
    interpreter = &own;
    Result result = {measure(Allocate)};
    if (status != kTfLiteOk) {
        board_print("AllocateTensors failed\n");
        return 1;
    }
    if (own.input(0)->type == kTfLiteFloat32)
        own.input(0)->data.f[0] = 1.0f; // One model loops for ever on 0.
    result.invoke = measure(Invoke);
    result.arena_used_bytes = static_cast<uint32_t>(own.arena_used_bytes());
    return status != kTfLiteOk ||
           !board_write(board_open("result.bin", true), &result, sizeof result);
}
