#include "litert/c/litert_compiled_model.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "function.h"
#include "options.h"
#include "profiler.h"
#include "settings.h"

enum { PROFILER_EVENTS = 2048 };

struct LiteRtCompiledModelT {
    LiteRtEnvironment environment;
    LiteRtModel model;
    lrt_settings settings;
    lrt_text messages;
    lrt_planner planner;
    lrt_function *functions; // One for each signature.
    LiteRtProfiler profiler; // May be NULL.
    bool (*is_cancelled)(void *data);
    void *cancellation_data;
};

// Making and freeing ------------------------------------------------------------------------------

static LiteRtStatus check_accelerators(LiteRtOptions options) {
    LiteRtHwAcceleratorSet wanted = kLiteRtHwAcceleratorNone;
    LiteRtGetOptionsHardwareAccelerators(options, &wanted);
    if (!wanted)
        return lrt_fail(NULL, kLiteRtStatusErrorInvalidArgument, "the options name no accelerator");
    if (!(wanted & kLiteRtHwAcceleratorCpu))
        return lrt_fail(NULL, kLiteRtStatusErrorCompilation,
                        "there is no GPU or NPU accelerator: add kLiteRtHwAcceleratorCpu");
    if (wanted != kLiteRtHwAcceleratorCpu)
        lrt_report(NULL, "there is no GPU or NPU accelerator, so the model runs on the CPU");
    return kLiteRtStatusOk;
}

static void report_warning(void *log, const char *message) {
    lrt_report(log, message);
}

static LiteRtStatus start_compiled_model(LiteRtCompiledModel self, LiteRtOptions options) {
    self->settings = lrt_read_settings(options);
    const bool keeps_messages = self->settings.error_mode == kLiteRtErrorReporterModeBuffer;
    lrt_text *log = keeps_messages ? &self->messages : NULL;
    self->planner = (lrt_planner){self->model->model,
                                  {.size = sizeof(midge_options),
                                   .backends = self->settings.uses_reference ? "reference" : NULL,
                                   .threads = self->settings.threads,
                                   .warn = report_warning,
                                   .warn_user = log},
                                  log};
    self->functions = calloc(self->model->signature_count, sizeof *self->functions);
    if (!self->functions)
        return LRT_NO_MEMORY;
    for (size_t i = 0; i < self->model->signature_count; i++)
        LRT_TRY(lrt_function_start(&self->functions[i], &self->model->signatures[i]));
    return self->settings.has_profiler ? LiteRtCreateProfiler(PROFILER_EVENTS, &self->profiler)
                                       : kLiteRtStatusOk;
}

LiteRtStatus LiteRtCreateCompiledModel(LiteRtEnvironment environment, LiteRtModel model,
                                       LiteRtOptions options, LiteRtCompiledModel *compiled) {
    LRT_REQUIRE(environment && model && compiled);
    LRT_TRY(check_accelerators(options));
    LRT_TRY(lrt_check_wrapper_options(options));
    LiteRtCompiledModel self = malloc(sizeof *self);
    if (!self)
        return LRT_NO_MEMORY;
    *self = (struct LiteRtCompiledModelT){environment, model};
    atomic_fetch_add(&model->references, 1);
    const LiteRtStatus status = start_compiled_model(self, options);
    if (status == kLiteRtStatusOk)
        *compiled = self;
    else
        LiteRtDestroyCompiledModel(self);
    return status;
}

void LiteRtDestroyCompiledModel(LiteRtCompiledModel compiled) {
    if (!compiled)
        return;
    for (size_t i = 0; compiled->functions && i < compiled->model->signature_count; i++)
        lrt_function_free(&compiled->functions[i]);
    free(compiled->functions);
    free(compiled->messages.bytes);
    LiteRtDestroyProfiler(compiled->profiler);
    LiteRtDestroyModel(compiled->model);
    free(compiled);
}

LiteRtStatus LiteRtGetCompiledModelEnvironment(LiteRtCompiledModel compiled,
                                               LiteRtEnvironment *environment) {
    LRT_GIVE(compiled, environment, compiled->environment);
}

LiteRtStatus LiteRtCompiledModelIsFullyAccelerated(LiteRtCompiledModel compiled, bool *answer) {
    LRT_GIVE(compiled, answer, !compiled->settings.uses_reference);
}

LiteRtStatus LiteRtCompiledModelIsNonCpuFullyAccelerated(LiteRtCompiledModel compiled,
                                                         bool *answer) {
    LRT_GIVE(compiled, answer, false);
}

LiteRtStatus LiteRtCompiledModelGetProfiler(LiteRtCompiledModel compiled,
                                            LiteRtProfiler *profiler) {
    LRT_GIVE(compiled, profiler, compiled->profiler);
}

// Shapes ------------------------------------------------------------------------------------------

static LiteRtStatus check_signature(LiteRtCompiledModel self, size_t signature) {
    LRT_REQUIRE(self);
    if (signature >= self->model->signature_count)
        return lrt_fail(self->planner.log, kLiteRtStatusErrorIndexOOB, "there is no signature %zu",
                        signature);
    return kLiteRtStatusOk;
}

static LiteRtStatus check_port(LiteRtCompiledModel self, size_t signature, int side,
                               size_t position) {
    LRT_TRY(check_signature(self, signature));
    if (position >= self->model->signatures[signature].ports[side].count)
        return lrt_fail(self->planner.log, kLiteRtStatusErrorIndexOOB, "there is no %s %zu",
                        side == LRT_INPUTS ? "input" : "output", position);
    return kLiteRtStatusOk;
}

static LiteRtStatus find_type(LiteRtCompiledModel self, size_t signature, int side, size_t position,
                              LiteRtRankedTensorType *type) {
    LRT_TRY(check_port(self, signature, side, position));
    return lrt_port_type(&self->planner, &self->functions[signature], side, position, type);
}

static LiteRtStatus find_requirements(LiteRtCompiledModel self, size_t signature, int side,
                                      size_t position,
                                      LiteRtTensorBufferRequirements *requirements) {
    static const LiteRtTensorBufferType host = kLiteRtTensorBufferTypeHostMemory;
    LRT_REQUIRE(requirements);
    LiteRtRankedTensorType type;
    LRT_TRY(find_type(self, signature, side, position, &type));
    size_t size;
    if (!lrt_packed_size(&type, &size))
        return lrt_fail(self->planner.log, kLiteRtStatusErrorUnsupported,
                        "a tensor of strings, resources or variants has no fixed size");
    lrt_port_state *port = &self->functions[signature].ports[side][position];
    if (!port->requirements)
        LRT_TRY(LiteRtCreateTensorBufferRequirements(1, &host, size, 0, NULL, &port->requirements));
    port->requirements->size = size;
    *requirements = port->requirements;
    return kLiteRtStatusOk;
}

LiteRtStatus
LiteRtGetCompiledModelInputBufferRequirements(LiteRtCompiledModel compiled,
                                              LiteRtParamIndex signature, LiteRtParamIndex input,
                                              LiteRtTensorBufferRequirements *requirements) {
    return find_requirements(compiled, signature, LRT_INPUTS, input, requirements);
}

LiteRtStatus
LiteRtGetCompiledModelOutputBufferRequirements(LiteRtCompiledModel compiled,
                                               LiteRtParamIndex signature, LiteRtParamIndex output,
                                               LiteRtTensorBufferRequirements *requirements) {
    return find_requirements(compiled, signature, LRT_OUTPUTS, output, requirements);
}

static LiteRtStatus find_layout(LiteRtCompiledModel self, size_t signature, int side,
                                size_t position, LiteRtLayout *layout) {
    LiteRtRankedTensorType type;
    LRT_TRY(find_type(self, signature, side, position, &type));
    LRT_GIVE(self, layout, type.layout);
}

LiteRtStatus LiteRtGetCompiledModelInputTensorLayout(LiteRtCompiledModel compiled,
                                                     LiteRtParamIndex signature,
                                                     LiteRtParamIndex input, LiteRtLayout *layout) {
    return find_layout(compiled, signature, LRT_INPUTS, input, layout);
}

// The layouts are always brought up to date, whatever `update_allocation` is.
LiteRtStatus LiteRtGetCompiledModelOutputTensorLayouts(LiteRtCompiledModel compiled,
                                                       LiteRtParamIndex signature, size_t count,
                                                       LiteRtLayout *layouts,
                                                       bool update_allocation) {
    (void)update_allocation;
    LRT_TRY(check_signature(compiled, signature));
    LRT_REQUIRE(layouts &&
                count == compiled->model->signatures[signature].ports[LRT_OUTPUTS].count);
    for (size_t i = 0; i < count; i++)
        LRT_TRY(find_layout(compiled, signature, LRT_OUTPUTS, i, &layouts[i]));
    return kLiteRtStatusOk;
}

static LiteRtStatus resize_input(LiteRtCompiledModel self, size_t signature, size_t input,
                                 const int *extents, size_t rank, bool is_strict) {
    LRT_TRY(check_port(self, signature, LRT_INPUTS, input));
    LRT_REQUIRE(extents && rank > 0 && rank <= MIDGE_MAX_RANK);
    midge_shape shape = {(int32_t)rank};
    for (size_t axis = 0; axis < rank; axis++) {
        if (extents[axis] <= 0)
            return lrt_fail(self->planner.log, kLiteRtStatusErrorInvalidArgument,
                            "axis %zu cannot have the extent %d", axis, extents[axis]);
        shape.dims[axis] = extents[axis];
    }
    return lrt_resize(&self->planner, &self->functions[signature], input, &shape, is_strict);
}

LiteRtStatus LiteRtCompiledModelResizeInputTensor(LiteRtCompiledModel compiled,
                                                  LiteRtParamIndex signature,
                                                  LiteRtParamIndex input, const int *extents,
                                                  size_t rank) {
    return resize_input(compiled, signature, input, extents, rank, true);
}

LiteRtStatus LiteRtCompiledModelResizeInputTensorNonStrict(LiteRtCompiledModel compiled,
                                                           LiteRtParamIndex signature,
                                                           LiteRtParamIndex input,
                                                           const int *extents, size_t rank) {
    return resize_input(compiled, signature, input, extents, rank, false);
}

// Running -----------------------------------------------------------------------------------------

typedef struct {
    LiteRtCompiledModel compiled;
    const lrt_function *function;
} watched_run;

static void after_step(void *user, int32_t node, const char *kernel, uint64_t nanoseconds) {
    const watched_run *run = user;
    LiteRtCompiledModel self = run->compiled;
    if (lrt_is_profiling(self->profiler)) {
        const size_t subgraph = run->function->signature->subgraph_number;
        const char *name = midge_subgraph_operator(self->model->model, subgraph, (size_t)node);
        lrt_record_step(self->profiler, name ? name : kernel, subgraph, (size_t)node, nanoseconds);
    }
    if (self->is_cancelled && self->is_cancelled(self->cancellation_data))
        midge_cancel(run->function->interpreter);
}

static midge_status invoke_function(LiteRtCompiledModel self, const lrt_function *function,
                                    midge_error *error) {
    if (!self->is_cancelled && !self->profiler)
        return midge_invoke(function->interpreter, error);
    if (self->profiler)
        lrt_record_end_of_run(self->profiler);
    watched_run run = {self, function};
    return midge_invoke_profiled(function->interpreter,
                                 &(midge_profiler){lrt_nanoseconds, after_step, &run}, error);
}

static bool are_bound(const lrt_port_state *ports, const LiteRtTensorBuffer *buffers,
                      size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!buffers[i] || buffers[i]->serial != ports[i].serial)
            return false;
    }
    return true;
}

LiteRtStatus LiteRtRunCompiledModel(LiteRtCompiledModel compiled, LiteRtParamIndex signature,
                                    size_t input_count, LiteRtTensorBuffer *inputs,
                                    size_t output_count, LiteRtTensorBuffer *outputs) {
    LRT_REQUIRE((inputs || !input_count) && (outputs || !output_count));
    LRT_TRY(check_signature(compiled, signature));
    lrt_function *function = &compiled->functions[signature];
    const lrt_ports *ports = function->signature->ports;
    if (input_count != ports[LRT_INPUTS].count || output_count != ports[LRT_OUTPUTS].count)
        return lrt_fail(compiled->planner.log, kLiteRtStatusErrorRuntimeFailure,
                        "the signature takes %zu input and %zu output buffers, not %zu and %zu",
                        ports[LRT_INPUTS].count, ports[LRT_OUTPUTS].count, input_count,
                        output_count);
    if (!function->is_planned || !are_bound(function->ports[LRT_INPUTS], inputs, input_count) ||
        !are_bound(function->ports[LRT_OUTPUTS], outputs, output_count))
        LRT_TRY(lrt_bind(&compiled->planner, function,
                         (const LiteRtTensorBuffer *const[]){inputs, outputs}));
    if (function->has_copies)
        LRT_TRY(lrt_copy_inputs(&compiled->planner, function, inputs));
    midge_error error;
    if (invoke_function(compiled, function, &error) != MIDGE_OK)
        return lrt_run_failure(&compiled->planner, &error);
    if (function->has_copies)
        LRT_TRY(lrt_copy_outputs(&compiled->planner, function, outputs));
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtRunCompiledModelWithOptions(LiteRtCompiledModel compiled,
                                               LiteRtParamIndex signature, size_t input_count,
                                               LiteRtTensorBuffer *inputs, size_t output_count,
                                               LiteRtTensorBuffer *outputs, LiteRtOptions options) {
    (void)options;
    return LiteRtRunCompiledModel(compiled, signature, input_count, inputs, output_count, outputs);
}

LiteRtStatus LiteRtRunCompiledModelAsync(LiteRtCompiledModel compiled, LiteRtParamIndex signature,
                                         size_t input_count, LiteRtTensorBuffer *inputs,
                                         size_t output_count, LiteRtTensorBuffer *outputs,
                                         bool *is_async) {
    if (is_async)
        *is_async = false;
    return LiteRtRunCompiledModel(compiled, signature, input_count, inputs, output_count, outputs);
}

LiteRtStatus LiteRtRunCompiledModelAsyncWithOptions(LiteRtCompiledModel compiled,
                                                    LiteRtParamIndex signature, size_t input_count,
                                                    LiteRtTensorBuffer *inputs, size_t output_count,
                                                    LiteRtTensorBuffer *outputs, bool *is_async,
                                                    LiteRtOptions options) {
    (void)options;
    return LiteRtRunCompiledModelAsync(compiled, signature, input_count, inputs, output_count,
                                       outputs, is_async);
}

LiteRtStatus LiteRtSetCompiledModelCancellationFunction(LiteRtCompiledModel compiled, void *data,
                                                        bool (*is_cancelled)(void *data)) {
    LRT_REQUIRE(compiled && is_cancelled);
    compiled->is_cancelled = is_cancelled;
    compiled->cancellation_data = data;
    return kLiteRtStatusOk;
}

// Messages ----------------------------------------------------------------------------------------

LiteRtStatus LiteRtCompiledModelReportError(LiteRtCompiledModel compiled, const char *format, ...) {
    LRT_REQUIRE(compiled && format);
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    lrt_report(compiled->planner.log, message);
    return kLiteRtStatusOk;
}

static LiteRtStatus check_keeps_messages(LiteRtCompiledModel self) {
    LRT_REQUIRE(self && self->settings.error_mode != kLiteRtErrorReporterModeNone);
    return self->planner.log ? kLiteRtStatusOk : kLiteRtStatusErrorUnsupported;
}

LiteRtStatus LiteRtCompiledModelGetErrorMessages(LiteRtCompiledModel compiled, char **messages) {
    LRT_REQUIRE(messages);
    LRT_TRY(check_keeps_messages(compiled));
    *messages = lrt_copy_text(compiled->messages.bytes ? compiled->messages.bytes : "");
    return *messages ? kLiteRtStatusOk : LRT_NO_MEMORY;
}

LiteRtStatus LiteRtCompiledModelClearErrors(LiteRtCompiledModel compiled) {
    LRT_TRY(check_keeps_messages(compiled));
    free(compiled->messages.bytes);
    compiled->messages = (lrt_text){NULL, 0};
    return kLiteRtStatusOk;
}
