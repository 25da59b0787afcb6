#include "c_api/options.h"

#include <stdio.h>
#include <string.h>

TfLiteStatus tflite_report(const tflite_reporter *reporter, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (reporter && reporter->function) {
        reporter->function(reporter->user_data, format, arguments);
    } else {
        fputs("ERROR: ", stderr);
        vfprintf(stderr, format, arguments);
        fputc('\n', stderr);
    }
    va_end(arguments);
    return kTfLiteError;
}

TfLiteInterpreterOptions *TfLiteInterpreterOptionsCreate(void) {
    return calloc(1, sizeof(TfLiteInterpreterOptions));
}

static tflite_added_operator *copy_operator(const tflite_added_operator *original,
                                            const char *name) {
    tflite_added_operator *copy = malloc(sizeof *copy + strlen(name) + 1);
    if (copy) {
        *copy = *original;
        memcpy(copy->name, name, strlen(name) + 1);
    }
    return copy;
}

TfLiteInterpreterOptions *TfLiteInterpreterOptionsCopy(const TfLiteInterpreterOptions *options) {
    TfLiteInterpreterOptions *copy = TfLiteInterpreterOptionsCreate();
    if (!copy || !options)
        return copy;
    *copy = *options;
    for (tflite_added_operator **link = &copy->operators; *link; link = &(*link)->older) {
        *link = copy_operator(*link, (*link)->name);
        if (!*link) {
            TfLiteInterpreterOptionsDelete(copy);
            return NULL;
        }
    }
    return copy;
}

void TfLiteInterpreterOptionsDelete(TfLiteInterpreterOptions *options) {
    for (tflite_added_operator *added; options && (added = options->operators); free(added))
        options->operators = added->older;
    free(options);
}

void TfLiteInterpreterOptionsSetNumThreads(TfLiteInterpreterOptions *options, int32_t threads) {
    if (options)
        options->threads = threads;
}

void TfLiteInterpreterOptionsSetMaxMemory(TfLiteInterpreterOptions *options, size_t bytes) {
    if (options)
        options->max_memory = bytes;
}

void TfLiteInterpreterOptionsAddDelegate(TfLiteInterpreterOptions *options,
                                         TfLiteOpaqueDelegate *delegate) {
    if (!options)
        return;
    if (!delegate)
        options->fault = "a delegate is NULL";
    else if (options->delegate_count == TFLITE_MOST_DELEGATES)
        options->fault = "there are more than 4 delegates";
    else
        options->delegates[options->delegate_count++] = delegate;
}

void TfLiteInterpreterOptionsSetErrorReporter(TfLiteInterpreterOptions *options,
                                              void (*reporter)(void *user_data, const char *format,
                                                               va_list arguments),
                                              void *user_data) {
    if (options)
        options->reporter = (tflite_reporter){reporter, user_data};
}

TfLiteStatus TfLiteInterpreterOptionsEnableCancellation(TfLiteInterpreterOptions *options,
                                                        bool enable) {
    if (options)
        options->can_cancel = enable;
    return options ? kTfLiteOk : kTfLiteError;
}

// Operators ---------------------------------------------------------------------------------------

static void add_operator(TfLiteInterpreterOptions *options, int32_t code, const char *name,
                         const TfLiteRegistration *registration, int32_t min_version,
                         int32_t max_version) {
    if (!options || !registration)
        return;
    if (!name) {
        options->fault = "the name of a custom operator is NULL";
        return;
    }
    const tflite_added_operator added = {options->operators,
                                         tflite_kernel_of(registration),
                                         tflite_operator_in(registration),
                                         code,
                                         min_version,
                                         max_version};
    tflite_added_operator *copy = copy_operator(&added, name);
    options->operators = copy ? copy : options->operators;
    options->fault = copy ? options->fault : "out of memory";
}

void TfLiteInterpreterOptionsAddBuiltinOp(TfLiteInterpreterOptions *options,
                                          TfLiteBuiltinOperator code,
                                          const TfLiteRegistration *registration,
                                          int32_t min_version, int32_t max_version) {
    add_operator(options, (int32_t)code, "", registration, min_version, max_version);
}

void TfLiteInterpreterOptionsAddCustomOp(TfLiteInterpreterOptions *options, const char *name,
                                         const TfLiteRegistration *registration,
                                         int32_t min_version, int32_t max_version) {
    add_operator(options, kTfLiteBuiltinCustom, name, registration, min_version, max_version);
}

void TfLiteInterpreterOptionsAddOperator(TfLiteInterpreterOptions *options, TfLiteOperator *op) {
    const TfLiteRegistration registration = {.registration_external = op};
    if (op && (op->name || op->code == kTfLiteBuiltinCustom))
        add_operator(options, kTfLiteBuiltinCustom, op->name, &registration, op->version,
                     op->version);
    else if (op)
        add_operator(options, op->code, "", &registration, op->version, op->version);
    else if (options)
        options->fault = "an operator is NULL";
}

typedef void (*any_function)(void);

static tflite_resolver resolver_of(any_function builtin, any_function custom) {
    return (tflite_resolver){(const void *(*)(void *, TfLiteBuiltinOperator, int))builtin,
                             (const void *(*)(void *, const char *, int))custom};
}

static void set_resolvers(TfLiteInterpreterOptions *options, tflite_resolver plain,
                          tflite_resolver opaque, void *user_data) {
    if (!options)
        return;
    options->resolver = plain;
    options->resolver_is_v1 = false;
    options->opaque_resolver = opaque;
    options->resolver_data = user_data;
}

static const tflite_resolver none = {NULL, NULL};

void TfLiteInterpreterOptionsSetOpResolver(
    TfLiteInterpreterOptions *options,
    const TfLiteRegistration *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code,
                                              int version),
    const TfLiteRegistration *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data) {
    set_resolvers(options, resolver_of((any_function)find_builtin, (any_function)find_custom), none,
                  user_data);
}

void TfLiteInterpreterOptionsSetOpResolverV1(
    TfLiteInterpreterOptions *options,
    const TfLiteRegistration_V1 *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code,
                                                 int version),
    const TfLiteRegistration_V1 *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data) {
    set_resolvers(options, resolver_of((any_function)find_builtin, (any_function)find_custom), none,
                  user_data);
    if (options)
        options->resolver_is_v1 = true;
}

void TfLiteInterpreterOptionsSetOpResolverV2(
    TfLiteInterpreterOptions *options,
    const TfLiteRegistration_V2 *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code,
                                                 int version),
    const TfLiteRegistration_V2 *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data) {
    set_resolvers(options, resolver_of((any_function)find_builtin, (any_function)find_custom), none,
                  user_data);
}

void TfLiteInterpreterOptionsSetOpResolverV3(
    TfLiteInterpreterOptions *options,
    const TfLiteRegistration_V3 *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code,
                                                 int version),
    const TfLiteRegistration_V3 *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data) {
    set_resolvers(options, resolver_of((any_function)find_builtin, (any_function)find_custom), none,
                  user_data);
}

void TfLiteInterpreterOptionsSetOpResolverExternal(
    TfLiteInterpreterOptions *options,
    const TfLiteOperator *(*find_builtin)(void *user_data, int code, int version),
    const TfLiteOperator *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data) {
    set_resolvers(options, none, resolver_of((any_function)find_builtin, (any_function)find_custom),
                  user_data);
}

void TfLiteInterpreterOptionsSetOpResolverExternalWithFallback(
    TfLiteInterpreterOptions *options,
    const TfLiteOperator *(*find_builtin_operator)(void *user_data, int code, int version),
    const TfLiteOperator *(*find_custom_operator)(void *user_data, const char *name, int version),
    const TfLiteRegistration *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code,
                                              int version),
    const TfLiteRegistration *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data) {
    set_resolvers(
        options, resolver_of((any_function)find_builtin, (any_function)find_custom),
        resolver_of((any_function)find_builtin_operator, (any_function)find_custom_operator),
        user_data);
}

// Without effect ----------------------------------------------------------------------------------

void TfLiteInterpreterOptionsSetUseNNAPI(TfLiteInterpreterOptions *options, bool enable) {
    (void)options, (void)enable;
}

void TfLiteInterpreterOptionsSetEnableDelegateFallback(TfLiteInterpreterOptions *options,
                                                       bool enable) {
    (void)options, (void)enable;
}

void TfLiteInterpreterOptionsSetTelemetryProfiler(TfLiteInterpreterOptions *options,
                                                  struct TfLiteTelemetryProfilerStruct *profiler) {
    (void)options, (void)profiler;
}
