// Usage: overhead_steps MODEL SIGNATURE_INDEX CACHE_SETS <INPUTS
// Steps a model through Midge's own API, and then through CompiledModel. count.py has the method.

#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "litert/c/litert_compiled_model.h"
#include "litert/c/litert_environment.h"
#include "litert/c/litert_model.h"
#include "litert/c/litert_options.h"
#include "litert/c/litert_tensor_buffer.h"
#include "midge/binding.h"

enum { STEPS = 6, MOST_PORTS = 256, MOST_SETS = 2, INPUTS = 0, OUTPUTS = 1, SIDES = 2 };

#define MUST(call) must(!(call), #call)

typedef struct {
    midge_tensor declared;
    int partner;           // For a cache, its position on the other side. Otherwise -1.
    void *values;          // What a step copies to or from a port that is not a cache.
    void *sets[MOST_SETS]; // A cache's memory.
} port;

static port ports[SIDES][MOST_PORTS];
static size_t counts[SIDES];
static size_t set_count;

static void must(bool has_succeeded, const char *call) {
    if (has_succeeded)
        return;
    fprintf(stderr, "%s has failed\n", call);
    exit(1);
}

static void *zeros(size_t bytes) {
    enum { ALIGNMENT = LITERT_HOST_MEMORY_BUFFER_ALIGNMENT };
    void *memory = aligned_alloc(ALIGNMENT, (bytes / ALIGNMENT + 1) * ALIGNMENT);
    MUST(!memory);
    return memset(memory, 0, bytes);
}

static void list_ports(const midge_model *model, const char *signature, int side) {
    for (size_t i = 0; i < MOST_PORTS; i++) {
        const midge_tensor declared =
            (side == INPUTS ? midge_model_input : midge_model_output)(model, signature, i);
        if (declared.type == MIDGE_TYPE_NONE)
            return;
        ports[side][counts[side]++] = (port){declared, -1, zeros(declared.bytes)};
    }
}

// An output with the name of an input is a cache. The other inputs come from standard input.
static void fill_ports(void) {
    for (size_t i = 0; i < counts[INPUTS]; i++) {
        port *input = &ports[INPUTS][i];
        for (size_t o = 0; o < counts[OUTPUTS]; o++) {
            port *output = &ports[OUTPUTS][o];
            if (strcmp(input->declared.name, output->declared.name) != 0)
                continue;
            input->partner = (int)o;
            output->partner = (int)i;
            for (size_t set = 0; set < set_count; set++)
                input->sets[set] = output->sets[(set + 1) % set_count] =
                    zeros(input->declared.bytes);
        }
        if (input->partner < 0)
            MUST(fread(input->values, input->declared.bytes, 1, stdin) != 1);
    }
}

static void copy_port(int side, const port *self, void *data) {
    memcpy(side == INPUTS ? data : self->values, side == INPUTS ? self->values : data,
           self->declared.bytes);
}

static void count(void (*step)(size_t set)) {
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < STEPS; i++)
            step(i % set_count);
        (void)getppid();
    }
}

// Midge's own API ---------------------------------------------------------------------------------

static midge_interpreter *net;
static midge_bound_buffer bound[2 * MOST_PORTS];
static size_t bound_count;
static void *own_data[SIDES][MOST_PORTS];

static void bind_caches(size_t set) {
    for (size_t i = 0; i < bound_count; i++) {
        const port *cache = bound[i].input == MIDGE_NO_POSITION ? &ports[OUTPUTS][bound[i].output]
                                                                : &ports[INPUTS][bound[i].input];
        const midge_binding binding = {sizeof binding, MIDGE_HOST_MEMORY, cache->sets[set],
                                       cache->declared.bytes};
        MUST(midge_bind(net, i, &binding, NULL));
    }
}

static void start_own(midge_model *model, const char *signature) {
    for (int32_t i = 0; i < (int32_t)counts[INPUTS]; i++) {
        const int32_t partner = ports[INPUTS][i].partner;
        if (partner >= 0 && set_count == 1) {
            bound[bound_count++] = (midge_bound_buffer){i, partner};
        } else if (partner >= 0) {
            bound[bound_count++] = (midge_bound_buffer){i, MIDGE_NO_POSITION};
            bound[bound_count++] = (midge_bound_buffer){MIDGE_NO_POSITION, partner};
        }
    }
    midge_options options = MIDGE_OPTIONS_INIT;
    options.signature = signature;
    options.bound_buffers = bound;
    options.bound_buffer_count = bound_count;
    MUST(midge_interpreter_create(model, &options, &net, NULL));
    bind_caches(0);
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < counts[side]; i++)
            own_data[side][i] = (side == INPUTS ? midge_input : midge_output)(net, i).data;
    }
}

static void copy_own(int side) {
    for (size_t i = 0; i < counts[side]; i++) {
        if (ports[side][i].partner < 0)
            copy_port(side, &ports[side][i], own_data[side][i]);
    }
}

static void step_own(size_t set) {
    if (set_count > 1)
        bind_caches(set);
    copy_own(INPUTS);
    MUST(midge_invoke(net, NULL));
    copy_own(OUTPUTS);
}

// CompiledModel -----------------------------------------------------------------------------------

static LiteRtCompiledModel compiled;
static size_t signature_index;
static LiteRtTensorBuffer buffers[MOST_SETS][SIDES][MOST_PORTS];

static void make_buffers(LiteRtSignature signature, int side, size_t position) {
    const port *self = &ports[side][position];
    LiteRtTensor tensor;
    LiteRtRankedTensorType type;
    MUST((side == INPUTS ? LiteRtGetSignatureInputTensorByIndex
                         : LiteRtGetSignatureOutputTensorByIndex)(signature, position, &tensor));
    MUST(LiteRtGetRankedTensorType(tensor, &type));
    for (size_t set = 0; set < set_count; set++)
        MUST(LiteRtCreateTensorBufferFromHostMemory(
            &type, self->partner < 0 ? zeros(self->declared.bytes) : self->sets[set],
            self->declared.bytes, NULL, &buffers[set][side][position]));
}

static void start_compiled(const char *path) {
    LiteRtEnvironment environment;
    LiteRtModel model;
    LiteRtOptions options;
    LiteRtSignature signature;
    MUST(LiteRtCreateEnvironment(0, NULL, &environment));
    MUST(LiteRtCreateModelFromFile(environment, path, &model));
    MUST(LiteRtCreateOptions(&options));
    MUST(LiteRtSetOptionsHardwareAccelerators(options, kLiteRtHwAcceleratorCpu));
    MUST(LiteRtCreateCompiledModel(environment, model, options, &compiled));
    MUST(LiteRtGetModelSignature(model, signature_index, &signature));
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < counts[side]; i++)
            make_buffers(signature, side, i);
    }
}

static void copy_compiled(size_t set, int side) {
    for (size_t i = 0; i < counts[side]; i++) {
        if (ports[side][i].partner >= 0)
            continue;
        void *data;
        MUST(LiteRtLockTensorBuffer(buffers[set][side][i], &data,
                                    kLiteRtTensorBufferLockModeReadWrite));
        copy_port(side, &ports[side][i], data);
        MUST(LiteRtUnlockTensorBuffer(buffers[set][side][i]));
    }
}

static void step_compiled(size_t set) {
    copy_compiled(set, INPUTS);
    MUST(LiteRtRunCompiledModel(compiled, signature_index, counts[INPUTS], buffers[set][INPUTS],
                                counts[OUTPUTS], buffers[set][OUTPUTS]));
    copy_compiled(set, OUTPUTS);
}

int main(int argc, char **argv) {
    MUST(argc != 4);
    signature_index = strtoul(argv[2], NULL, 10);
    set_count = strtoul(argv[3], NULL, 10);
    MUST(set_count < 1 || set_count > MOST_SETS);
    midge_model *model;
    MUST(midge_model_open(argv[1], &model, NULL));
    const char *signature = midge_model_signature(model, signature_index);
    list_ports(model, signature, INPUTS);
    list_ports(model, signature, OUTPUTS);
    fill_ports();
    start_own(model, signature);
    count(step_own);
    start_compiled(argv[1]);
    count(step_compiled);
    return 0;
}
