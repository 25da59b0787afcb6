// The edges of the TFLite Micro facade, on the desktop. The arguments are the digits model, and
// one whose output for an input of 0 counts its runs.

#include <stdio.h>
#include <stdlib.h>

#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

#define CHECK(condition) Check(condition, #condition)

// So that every method is compiled.
template class tflite::MicroMutableOpResolver<1>;

namespace {

using tflite::MicroInterpreter;
using Resolver = tflite::MicroMutableOpResolver<5>;

alignas(16) uint8_t file[1 << 16];
alignas(16) uint8_t arena[1 << 16];

void Check(bool holds, const char *condition) {
    if (!holds) {
        printf("false: %s\n", condition);
        exit(EXIT_FAILURE);
    }
}

Resolver MakeResolver() {
    Resolver resolver;
    CHECK(resolver.AddConv2D() == kTfLiteOk);
    CHECK(resolver.AddConv2D(tflite::Register_CONV_2D_INT8()) == kTfLiteError);
    resolver.AddFullyConnected();
    resolver.AddMaxPool2D();
    resolver.AddReshape();
    resolver.AddSoftmax();
    CHECK(resolver.AddAbs() == kTfLiteError);
    CHECK(resolver.GetRegistrationLength() == 5);
    return resolver;
}

void CheckTensors(MicroInterpreter &net) {
    CHECK(net.inputs_size() == 1 && net.outputs_size() == 1 && !net.input(0) && !net.output(0));
    CHECK(net.Invoke() == kTfLiteOk);
    CHECK(!net.input(1) && !net.output(1));
    CHECK(!net.typed_input_tensor<float>(0) && !net.typed_output_tensor<int8_t>(-1));
    CHECK(net.typed_input_tensor<int8_t>(0) == net.input_tensor(0)->data.int8);

    const TfLiteTensor *scores = net.output(0);
    CHECK(scores->bytes == 10 && scores->dims->size == 2 && scores->dims->data[1] == 10);
    CHECK(scores->params.scale == 1.0F / 256 && scores->params.zero_point == -128);
    const auto *affine = static_cast<const TfLiteAffineQuantization *>(scores->quantization.params);
    CHECK(affine->scale->data[0] == 1.0F / 256 && affine->zero_point->data[0] == -128);
}

void CheckArenaSize(const tflite::Model *model, const Resolver &resolver, uint8_t *start) {
    MicroInterpreter roomy(model, resolver, start, sizeof arena / 2);
    CheckTensors(roomy);
    const size_t used = roomy.arena_used_bytes();
    CHECK(MicroInterpreter(model, resolver, start, used).Invoke() == kTfLiteOk);
    MicroInterpreter tight(model, resolver, start, used - 1);
    CHECK(tight.AllocateTensors() == kTfLiteError && !tight.input(0));
    printf("%zu\n", used);
}

void CheckSharing(const tflite::Model *model, const Resolver &resolver) {
    tflite::MicroAllocator *allocator = tflite::MicroAllocator::Create(arena, sizeof arena);
    MicroInterpreter first(model, resolver, allocator), second(model, resolver, allocator);
    CheckTensors(first);
    const size_t used = allocator->used_bytes();
    CheckTensors(second);
    CHECK(first.input(0)->data.uint8 < arena + used && second.input(0)->data.uint8 >= arena + used);
    CHECK(memcmp(first.output(0)->data.raw, second.output(0)->data.raw, 10) == 0);
    CHECK(first.Reset() == kTfLiteOk && first.Invoke() == kTfLiteOk);
}

float Count(MicroInterpreter &net) {
    CHECK(net.AllocateTensors() == kTfLiteOk);
    memset(net.input(0)->data.raw, 0, net.input(0)->bytes);
    CHECK(net.Invoke() == kTfLiteOk);
    return net.output(0)->data.f[0];
}

void CheckResetAll(const tflite::Model *counter) {
    tflite::MicroMutableOpResolver<7> resolver;
    resolver.AddCallOnce();
    resolver.AddVarHandle();
    resolver.AddReadVariable();
    resolver.AddAssignVariable();
    resolver.AddMul();
    resolver.AddNeg();
    resolver.AddSub();
    tflite::MicroAllocator *allocator = tflite::MicroAllocator::Create(arena, sizeof arena);
    auto *variables = tflite::MicroResourceVariables::Create(allocator, 1);
    MicroInterpreter first(counter, resolver, allocator, variables);
    CHECK(Count(first) == 1 && Count(first) == 2);
    {
        MicroInterpreter second(counter, resolver, allocator, variables);
        CHECK(Count(second) == 1 && variables->ResetAll() == kTfLiteOk);
        CHECK(Count(first) == 1 && Count(second) == 1);
    }
    CHECK(variables->ResetAll() == kTfLiteOk && Count(first) == 1);
}

const tflite::Model *Load(const char *path) {
    FILE *stream = fopen(path, "rb");
    CHECK(stream && fread(file, 1, sizeof file, stream) && fclose(stream) == 0);
    return tflite::GetModel(file);
}

void CheckRefusals(const tflite::Model *model, const Resolver &resolver) {
    CHECK(!tflite::MicroAllocator::Create(arena, 1));
    CHECK(!tflite::MicroResourceVariables::Create(nullptr, 1));
    CHECK(MicroInterpreter(model, resolver, nullptr).Invoke() == kTfLiteError);
    CHECK(MicroInterpreter(nullptr, resolver, arena, sizeof arena).Invoke() == kTfLiteError);
    const Resolver empty;
    CHECK(MicroInterpreter(model, empty, arena, sizeof arena).Invoke() == kTfLiteError);

    memset(file, 0xFF, sizeof file);
    MicroInterpreter erased(model, resolver, arena, sizeof arena);
    CHECK(model->version() == 0 && erased.initialization_status() == kTfLiteError);
    CHECK(erased.AllocateTensors() == kTfLiteError);
}

} // namespace

int main(int count, char **arguments) {
    CHECK(count == 3);
    CheckResetAll(Load(arguments[2]));
    const tflite::Model *model = Load(arguments[1]);
    CHECK(model->version() == TFLITE_SCHEMA_VERSION);

    Resolver resolver;
    resolver = MakeResolver();
    CheckArenaSize(model, Resolver(resolver), arena);
    CheckArenaSize(model, resolver, arena + 3);
    CheckSharing(model, resolver);
    CheckRefusals(model, resolver);
}
