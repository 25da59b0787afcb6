// Usage: litert_client MODEL SCENARIO
// Prints what it sees through LiteRT's CompiledModel API. test_litert.py runs it on Midge's library
// and on LiteRT's, and compares. The scenarios after "describe" need that file's models.

#define _POSIX_C_SOURCE 200809L

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "litert/c/internal/litert_accelerator.h"
#include "litert/c/litert_compiled_model.h"
#include "litert/c/litert_environment.h"
#include "litert/c/litert_model.h"
#include "litert/c/litert_options.h"
#include "litert/c/litert_profiler.h"
#include "litert/c/litert_tensor_buffer.h"
#include "litert/c/litert_tensor_buffer_requirements.h"

enum { MOST_PORTS = 16, FLAT = 0, ROWS = 1 };

#define SHOW(call) printf("%.*s: %d\n", (int)strcspn(#call, "("), #call, (int)(call))
#define MUST(call) must(call, #call)

static LiteRtEnvironment environment;
static LiteRtModel model;
static const char *path;

static void must(LiteRtStatus status, const char *call) {
    if (status == kLiteRtStatusOk)
        return;
    printf("%s has failed: %d\n", call, (int)status);
    exit(1);
}

static LiteRtStatus try_to_compile(LiteRtHwAcceleratorSet accelerators, const char *identifier,
                                   const char *payload, LiteRtCompiledModel *compiled) {
    LiteRtOptions options;
    MUST(LiteRtCreateOptions(&options));
    MUST(LiteRtSetOptionsHardwareAccelerators(options, accelerators));
    if (identifier) {
        LiteRtOpaqueOptions opaque;
        MUST(LiteRtCreateOpaqueOptions(identifier, strdup(payload), free, &opaque));
        MUST(LiteRtAddOpaqueOptions(options, opaque));
    }
    const LiteRtStatus status = LiteRtCreateCompiledModel(environment, model, options, compiled);
    LiteRtDestroyOptions(options);
    return status;
}

static LiteRtCompiledModel compile(const char *identifier, const char *payload) {
    LiteRtCompiledModel compiled;
    MUST(try_to_compile(kLiteRtHwAcceleratorCpu, identifier, payload, &compiled));
    return compiled;
}

// Any model ---------------------------------------------------------------------------------------

static void print_layout(const LiteRtLayout *layout) {
    printf("shape");
    for (unsigned axis = 0; axis < layout->rank; axis++)
        printf(" %d", (int)layout->dimensions[axis]);
    printf("\n");
}

static LiteRtRankedTensorType describe_tensor(const char *alias, LiteRtTensor tensor) {
    const char *name;
    uint32_t index;
    LiteRtRankedTensorType type;
    LiteRtQuantizationTypeId quantization;
    LiteRtQuantizationPerTensor one = {0};
    LiteRtQuantizationPerChannel many = {0};
    MUST(LiteRtGetTensorName(tensor, &name));
    MUST(LiteRtGetTensorIndex(tensor, &index));
    MUST(LiteRtGetRankedTensorType(tensor, &type));
    MUST(LiteRtGetQuantizationTypeId(tensor, &quantization));
    SHOW(LiteRtGetPerTensorQuantization(tensor, &one));
    SHOW(LiteRtGetPerChannelQuantization(tensor, &many));
    printf("%s is %s, tensor %u, type %d, quantisation %d: %g %d\n", alias, name, (unsigned)index,
           (int)type.element_type, (int)quantization, (double)one.scale, (int)one.zero_point);
    for (uint64_t i = 0; i < many.num_channels; i++)
        printf("axis %d: %g %d\n", (int)many.quantized_dimension, (double)many.scales[i],
               (int)many.zero_points[i]);
    print_layout(&type.layout);
    return type;
}

static LiteRtTensorBuffer make_buffer(const LiteRtRankedTensorType *type,
                                      LiteRtTensorBufferRequirements requirements) {
    size_t size, alignment;
    int types;
    LiteRtTensorBuffer buffer;
    MUST(LiteRtGetTensorBufferRequirementsBufferSize(requirements, &size));
    MUST(LiteRtGetTensorBufferRequirementsAlignment(requirements, &alignment));
    MUST(LiteRtGetNumTensorBufferRequirementsSupportedBufferTypes(requirements, &types));
    MUST(LiteRtCreateManagedTensorBufferFromRequirements(environment, type, requirements, &buffer));
    print_layout(&type->layout);
    printf("needs %zu bytes at %zu, in %d types\n", size, alignment, types);
    return buffer;
}

// Fills the buffer, or prints it.
static void use_buffer(LiteRtTensorBuffer buffer, bool fills) {
    LiteRtRankedTensorType type;
    size_t size;
    void *data;
    MUST(LiteRtGetTensorBufferTensorType(buffer, &type));
    MUST(LiteRtGetTensorBufferPackedSize(buffer, &size));
    MUST(LiteRtLockTensorBuffer(buffer, &data, kLiteRtTensorBufferLockModeReadWrite));
    const bool is_float = type.element_type == kLiteRtElementTypeFloat32;
    fputs(fills ? "" : "values", stdout);
    for (size_t i = 0; i < size / (is_float ? sizeof(float) : 1); i++) {
        if (fills && is_float)
            ((float *)data)[i] = (float)(i % 7 + size % 5) / 8;
        else if (fills)
            ((uint8_t *)data)[i] = (uint8_t)(i * 37);
        else
            printf(" %g", is_float ? (double)((float *)data)[i] : ((uint8_t *)data)[i]);
    }
    fputs(fills ? "" : "\n", stdout);
    MUST(LiteRtUnlockTensorBuffer(buffer));
}

static void run_signature(LiteRtCompiledModel compiled, size_t index) {
    LiteRtSignature signature;
    const char *name;
    size_t input_count, output_count;
    MUST(LiteRtGetModelSignature(model, index, &signature));
    MUST(LiteRtGetSignatureKey(signature, &name));
    MUST(LiteRtGetNumSignatureInputs(signature, &input_count));
    MUST(LiteRtGetNumSignatureOutputs(signature, &output_count));
    printf("signature %s: %zu to %zu\n", name, input_count, output_count);
    MUST((LiteRtStatus)(input_count > MOST_PORTS || output_count > MOST_PORTS));

    LiteRtTensorBuffer inputs[MOST_PORTS], outputs[MOST_PORTS];
    LiteRtLayout layouts[MOST_PORTS];
    LiteRtTensor tensor;
    LiteRtTensorBufferRequirements needs;
    for (size_t i = 0; i < input_count; i++) {
        MUST(LiteRtGetSignatureInputName(signature, i, &name));
        MUST(LiteRtGetSignatureInputTensor(signature, name, &tensor));
        LiteRtRankedTensorType type = describe_tensor(name, tensor);
        MUST(LiteRtGetCompiledModelInputTensorLayout(compiled, index, i, &type.layout));
        MUST(LiteRtGetCompiledModelInputBufferRequirements(compiled, index, i, &needs));
        use_buffer(inputs[i] = make_buffer(&type, needs), true);
    }
    MUST(LiteRtGetCompiledModelOutputTensorLayouts(compiled, index, output_count, layouts, true));
    for (size_t i = 0; i < output_count; i++) {
        MUST(LiteRtGetSignatureOutputName(signature, i, &name));
        MUST(LiteRtGetSignatureOutputTensorByIndex(signature, i, &tensor));
        const LiteRtRankedTensorType type = {describe_tensor(name, tensor).element_type,
                                             layouts[i]};
        MUST(LiteRtGetCompiledModelOutputBufferRequirements(compiled, index, i, &needs));
        outputs[i] = make_buffer(&type, needs);
    }
    for (int run = 0; run < 2; run++)
        MUST(LiteRtRunCompiledModel(compiled, index, input_count, inputs, output_count, outputs));
    for (size_t i = 0; i < output_count; i++) {
        use_buffer(outputs[i], false);
        LiteRtDestroyTensorBuffer(outputs[i]);
    }
    for (size_t i = 0; i < input_count; i++)
        LiteRtDestroyTensorBuffer(inputs[i]);
}

static void describe(void) {
    size_t signatures, subgraphs, inputs, size = 0;
    LiteRtSubgraph first;
    const void *bytes;
    MUST(LiteRtGetNumModelSignatures(model, &signatures));
    MUST(LiteRtGetNumModelSubgraphs(model, &subgraphs));
    MUST(LiteRtGetModelSubgraph(model, 0, &first));
    MUST(LiteRtGetNumSubgraphInputs(first, &inputs));
    SHOW(LiteRtGetModelMetadata(model, "min_runtime_version", &bytes, &size));
    printf("%zu subgraphs, %zu inputs, %zu bytes of metadata\n", subgraphs, inputs, size);
    LiteRtCompiledModel compiled = compile("xnnpack", "num_threads = 2\n");
    for (size_t i = 0; i < signatures; i++)
        run_signature(compiled, i);
    LiteRtDestroyCompiledModel(compiled);
}

// The model that subtracts ------------------------------------------------------------------------

// Buffers of floats, each in its own row of `memory`.
static _Alignas(64) float memory[8][16];
static LiteRtTensorBuffer made[8];
static size_t made_count;

// It holds the multiples of `first`. With 0 `rows`, it has one axis.
static LiteRtTensorBuffer floats(int32_t rows, int32_t columns, float first) {
    const LiteRtRankedTensorType type = {kLiteRtElementTypeFloat32,
                                         {rows ? 2 : 1, false, {rows ? rows : columns, columns}}};
    for (size_t i = 0; i < 16; i++)
        memory[made_count][i] = first * (float)(i + 1);
    MUST(LiteRtCreateTensorBufferFromHostMemory(
        &type, memory[made_count], (size_t)((rows ? rows : 1) * columns) * sizeof(float), NULL,
        &made[made_count]));
    return made[made_count++];
}

static void subtract(LiteRtCompiledModel compiled, size_t signature, LiteRtTensorBuffer b,
                     LiteRtTensorBuffer a, LiteRtTensorBuffer y) {
    const LiteRtStatus status =
        LiteRtRunCompiledModel(compiled, signature, 2, (LiteRtTensorBuffer[]){b, a}, 1, &y);
    printf("run: %d\n", (int)status);
    if (status == kLiteRtStatusOk)
        use_buffer(y, false);
}

static void share(LiteRtCompiledModel compiled) {
    LiteRtTensorBuffer total = floats(0, 3, 10), step = floats(0, 3, 1), other = floats(0, 4, 0);
    for (int i = 0; i < 3; i++)
        subtract(compiled, FLAT, total, step, total);
    subtract(compiled, FLAT, step, total, other);
    subtract(compiled, FLAT, step, step, other);
    subtract(compiled, FLAT, step, total, total);
}

static void resize(LiteRtCompiledModel compiled) {
    LiteRtTensorBuffer wide = floats(4, 3, 3), narrow = floats(1, 3, 1), y = floats(4, 3, 0);
    subtract(compiled, ROWS, wide, narrow, y);
    subtract(compiled, ROWS, narrow, wide, y);
    for (size_t input = 0; input < 2; input++) {
        SHOW(LiteRtCompiledModelResizeInputTensor(compiled, ROWS, input, (int[]){2, 3}, 2));
        SHOW(LiteRtCompiledModelResizeInputTensor(compiled, ROWS, input, (int[]){2, 4}, 2));
        SHOW(LiteRtCompiledModelResizeInputTensor(compiled, ROWS, input, (int[]){0, 3}, 2));
        SHOW(LiteRtCompiledModelResizeInputTensor(compiled, FLAT, input, (int[]){5}, 1));
        SHOW(LiteRtCompiledModelResizeInputTensorNonStrict(compiled, FLAT, input, (int[]){5}, 1));
    }
    run_signature(compiled, ROWS);
    run_signature(compiled, FLAT);
}

static void misuse_buffers(LiteRtCompiledModel compiled) {
    LiteRtTensorBuffer x = floats(0, 3, 1), y = floats(0, 3, 0), small = floats(0, 2, 1), unused;
    subtract(compiled, FLAT, x, small, y);
    subtract(compiled, FLAT, x, x, small);
    subtract(compiled, ROWS, x, x, y);
    subtract(compiled, 7, x, x, y);
    SHOW(LiteRtRunCompiledModel(compiled, FLAT, 1, &x, 1, &y));
    SHOW(LiteRtRunCompiledModel(compiled, FLAT, 2, NULL, 1, &y));
    subtract(compiled, FLAT, x, floats(0, 3, 3), y);

    LiteRtRankedTensorType type = {kLiteRtElementTypeFloat32, {1, false, {3}}};
    void *data;
    SHOW(LiteRtCreateTensorBufferFromHostMemory(&type, memory[7], 8, NULL, &unused));
    SHOW(LiteRtCreateTensorBufferFromHostMemory(&type, &memory[7][1], 12, NULL, &unused));
    type.layout.dimensions[0] = -1;
    SHOW(LiteRtCreateTensorBufferFromHostMemory(&type, memory[7], 12, NULL, &unused));
    SHOW(LiteRtUnlockTensorBuffer(x));
    SHOW(LiteRtLockTensorBuffer(x, &data, kLiteRtTensorBufferLockModeRead));
    SHOW(LiteRtLockTensorBuffer(x, &data, kLiteRtTensorBufferLockModeRead));
    SHOW(LiteRtUnlockTensorBuffer(x));
    SHOW(LiteRtDuplicateTensorBuffer(x));
    LiteRtDestroyTensorBuffer(x);
    SHOW(LiteRtClearTensorBuffer(x));
    use_buffer(x, false);
}

static void misuse_handles(LiteRtCompiledModel compiled) {
    LiteRtModel other;
    LiteRtCompiledModel unused;
    LiteRtSignature signature;
    LiteRtTensor tensor;
    LiteRtTensorBufferRequirements needs;
    LiteRtLayout layouts[2];
    size_t count;
    SHOW(LiteRtCreateModelFromFile(environment, NULL, &other));
    SHOW(LiteRtCreateModelFromFile(environment, "missing.tflite", &other));
    SHOW(LiteRtCreateModelFromBuffer(environment, "this is not a model", 19, &other));
    SHOW(LiteRtCreateCompiledModel(NULL, model, NULL, &unused));
    SHOW(LiteRtCreateCompiledModel(environment, NULL, NULL, &unused));
    SHOW(LiteRtGetNumModelSignatures(NULL, &count));
    SHOW(LiteRtGetNumModelSignatures(model, NULL));
    SHOW(LiteRtGetModelSignature(model, 2, &signature));
    SHOW(LiteRtGetModelSignature(model, 1, &signature));
    SHOW(LiteRtGetSignatureInputTensorByIndex(signature, 2, &tensor));
    SHOW(LiteRtGetSignatureInputTensor(signature, "y", &tensor));
    SHOW(LiteRtGetCompiledModelInputBufferRequirements(compiled, 0, 2, &needs));
    SHOW(LiteRtGetCompiledModelOutputBufferRequirements(compiled, 2, 0, &needs));
    SHOW(LiteRtGetCompiledModelOutputTensorLayouts(compiled, 0, 2, layouts, true));
    SHOW(LiteRtCompiledModelResizeInputTensor(compiled, 0, 2, (int[]){3}, 1));
    SHOW(LiteRtRunCompiledModel(NULL, 0, 0, NULL, 0, NULL));
    SHOW(LiteRtGetTensorBufferSize(NULL, &count));
}

static void choose_options(LiteRtCompiledModel compiled) {
    bool answer;
    LiteRtProfiler profiler;
    char *messages;
    MUST(LiteRtCompiledModelIsFullyAccelerated(compiled, &answer));
    SHOW(answer);
    MUST(LiteRtCompiledModelGetProfiler(compiled, &profiler));
    SHOW(profiler != NULL);
    LiteRtParamIndex count;
    LiteRtAccelerator accelerator;
    LiteRtHwAcceleratorSet hardware;
    const char *name;
    MUST(LiteRtGetNumAccelerators(environment, &count));
    SHOW(LiteRtGetAccelerator(environment, count, &accelerator));
    // LiteRT may list a GPU first.
    MUST(LiteRtGetAccelerator(environment, count - 1, &accelerator));
    MUST(LiteRtGetAcceleratorHardwareSupport(accelerator, &hardware));
    MUST(LiteRtGetAcceleratorName(accelerator, &name));
    printf("accelerator: %s, %d\n", name, hardware);
    SHOW(try_to_compile(kLiteRtHwAcceleratorNone, NULL, NULL, &compiled));
    SHOW(try_to_compile(kLiteRtHwAcceleratorNpu, NULL, NULL, &compiled));
    MUST(try_to_compile(kLiteRtHwAcceleratorNpu | kLiteRtHwAcceleratorCpu, NULL, NULL, &compiled));
    run_signature(compiled, FLAT);
    LiteRtDestroyCompiledModel(compiled);

    compiled = compile("xnnpack", "kernel_mode = \"reference\"\n");
    MUST(LiteRtCompiledModelIsFullyAccelerated(compiled, &answer));
    SHOW(answer);
    LiteRtDestroyCompiledModel(compiled);

    compiled = compile("runtime_options_string", "error_reporter_mode = 2\n");
    MUST(LiteRtCompiledModelReportError(compiled, "number %d", 5));
    MUST(LiteRtCompiledModelGetErrorMessages(compiled, &messages));
    printf("messages: %d\n", strstr(messages, "number 5") != NULL);
    free(messages);
    SHOW(LiteRtCompiledModelClearErrors(compiled));
    LiteRtDestroyCompiledModel(compiled);
}

// Outputs whose size depends on data --------------------------------------------------------------

static LiteRtTensorBuffer managed(LiteRtElementType element_type, int32_t count, size_t size,
                                  const void *contents) {
    const LiteRtRankedTensorType type = {element_type, {1, false, {count}}};
    void *data;
    MUST(LiteRtCreateManagedTensorBuffer(environment, kLiteRtTensorBufferTypeHostMemory, &type,
                                         size, &made[made_count]));
    MUST(LiteRtGetTensorBufferHostMemory(made[made_count], &data));
    memcpy(data, contents, size);
    return made[made_count++];
}

typedef struct {
    int32_t count;
    int32_t offsets[3];
    char text[8];
} two_strings;

static void run_one_to_one(LiteRtCompiledModel compiled, LiteRtTensorBuffer x,
                           LiteRtTensorBuffer y) {
    SHOW(LiteRtRunCompiledModel(compiled, 0, 1, &x, 1, &y));
    use_buffer(y, false);
}

// The model swaps two strings.
static void swap_strings(LiteRtCompiledModel compiled) {
    const LiteRtElementType string = kLiteRtElementTypeTfString;
    const two_strings blank = {0}, words = {2, {16, 19, 23}, "redblue"};
    LiteRtTensorBuffer x = managed(string, 2, sizeof words, &words), unused;
    LiteRtTensorBuffer y = managed(string, 2, sizeof blank, &blank);
    run_one_to_one(compiled, x, y);
    run_one_to_one(compiled, y, x);
    run_one_to_one(compiled, x, managed(string, 2, 22, &blank));
    SHOW(LiteRtCreateTensorBufferFromHostMemory(&(LiteRtRankedTensorType){string, {1, false, {2}}},
                                                memory[7], 15, NULL, &unused));
}

static void damage_strings(LiteRtCompiledModel compiled) {
    const two_strings damaged[] = {{1, {16, 19, 23}}, {2, {16, 19, 99}}, {2, {19, 16, 23}}};
    for (size_t i = 0; i < sizeof damaged / sizeof *damaged; i++) {
        LiteRtTensorBuffer x = managed(kLiteRtElementTypeTfString, 2, sizeof *damaged, &damaged[i]);
        SHOW(LiteRtRunCompiledModel(compiled, 0, 1, &x, 1, &x));
    }
}

// The model gives the distinct values of its input, as each of two outputs.
static void repeat_an_output(LiteRtCompiledModel compiled) {
    LiteRtTensorBuffer x = floats(0, 3, 1), first = floats(0, 3, 0);
    for (int32_t room = 3; room >= 2; room--) {
        LiteRtTensorBuffer outputs[] = {first, floats(0, room, 0)};
        SHOW(LiteRtRunCompiledModel(compiled, 0, 1, &x, 2, outputs));
        use_buffer(outputs[1], false);
    }
}

// What LiteRT does differently, or crashes on -----------------------------------------------------

static bool is_set(void *flag) {
    return *(const bool *)flag;
}

static void go_further(LiteRtCompiledModel compiled) {
    LiteRtTensorBuffer x = floats(0, 3, 1), y = floats(0, 3, 0), integers;
    const LiteRtRankedTensorType type = {kLiteRtElementTypeInt32, {1, false, {3}}};
    MUST(LiteRtCreateManagedTensorBuffer(NULL, kLiteRtTensorBufferTypeHostMemory, &type, 12,
                                         &integers));
    subtract(compiled, FLAT, x, NULL, y);
    subtract(compiled, FLAT, x, x, NULL);
    subtract(compiled, FLAT, x, integers, y);
    LiteRtDestroyTensorBuffer(integers);
    SHOW(
        LiteRtCreateManagedTensorBuffer(NULL, kLiteRtTensorBufferTypeDmaBuf, &type, 12, &integers));

    LiteRtStatus (*missing)(void);
    void *self = dlopen(NULL, RTLD_NOW), *symbol = dlsym(self, "LiteRtCreateManagedEvent");
    memcpy(&missing, &symbol, sizeof missing);
    SHOW(missing());
    dlclose(self);

    // The C++ wrappers' SetWeightInMemoryMap stores a pointer at this offset.
    LiteRtOptions options;
    LiteRtCompiledModel refused;
    MUST(LiteRtCreateOptions(&options));
    MUST(LiteRtSetOptionsHardwareAccelerators(options, kLiteRtHwAcceleratorCpu));
    memcpy((char *)options + 136, &path, sizeof path);
    SHOW(LiteRtCreateCompiledModel(environment, model, options, &refused));
    LiteRtDestroyOptions(options);

    bool is_cancelled = true;
    MUST(LiteRtSetCompiledModelCancellationFunction(compiled, &is_cancelled, is_set));
    subtract(compiled, FLAT, x, x, y);
    is_cancelled = false;
    subtract(compiled, FLAT, x, x, y);

    compiled = compile("runtime_options_string", "enable_profiling = true\n");
    LiteRtProfiler profiler;
    ProfiledEventData events[2];
    const char *summary;
    int count;
    MUST(LiteRtCompiledModelGetProfiler(compiled, &profiler));
    for (int run = 0; run < 3; run++) {
        MUST(LiteRtRunCompiledModel(compiled, FLAT, 2, (LiteRtTensorBuffer[]){x, x}, 1, &y));
        if (run == 0)
            MUST(LiteRtStartProfiler(profiler));
    }
    MUST(LiteRtGetNumProfilerEvents(profiler, &count));
    MUST(LiteRtGetProfilerEvents(profiler, 2, events));
    MUST(LiteRtGetProfileSummary(profiler, compiled, &summary));
    printf("%d events of %s: %d\n", count, events[1].tag, strstr(summary, " 2  SUB\n") != NULL);
    free((void *)summary);
    LiteRtDestroyCompiledModel(compiled);

    LiteRtModel part;
    const int file = open(path, O_RDONLY);
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    SHOW(LiteRtCreateModelFromFd(NULL, file, 0, size / 2, &part));
    MUST(LiteRtCreateModelFromFd(NULL, file, 0, size, &part));
    LiteRtDestroyModel(part);
    close(file);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*play)(LiteRtCompiledModel compiled);
    } scenarios[] = {{"share", share},
                     {"resize", resize},
                     {"buffers", misuse_buffers},
                     {"handles", misuse_handles},
                     {"options", choose_options},
                     {"strings", swap_strings},
                     {"damaged strings", damage_strings},
                     {"repeated output", repeat_an_output},
                     {"further", go_further}};
    if (argc != 3)
        return 2;
    path = argv[1];
    void *self = dlopen(NULL, RTLD_NOW);
    fprintf(stderr, "library: %s\n", dlsym(self, "LrtCreateCpuOptions") ? "midge" : "litert");
    dlclose(self);
    MUST(LiteRtCreateEnvironment(0, NULL, &environment));
    const LiteRtStatus status = LiteRtCreateModelFromFile(environment, path, &model);
    printf("open: %d\n", (int)status);
    if (status == kLiteRtStatusOk && !strcmp(argv[2], "describe"))
        describe();
    for (size_t i = 0; status == kLiteRtStatusOk && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[2], scenarios[i].name) != 0)
            continue;
        LiteRtCompiledModel compiled = compile(NULL, NULL);
        scenarios[i].play(compiled);
        LiteRtDestroyCompiledModel(compiled);
    }
    while (made_count)
        LiteRtDestroyTensorBuffer(made[--made_count]);
    if (status == kLiteRtStatusOk)
        LiteRtDestroyModel(model);
    LiteRtDestroyEnvironment(environment);
    return 0;
}
