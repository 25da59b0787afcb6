#include "runtime/core/settings.h"

#include <string.h>

#include "backends/reference/reference.h"
#include "base/limits.h"
#include "base/text.h"
#include "graph/table.h"
#include "os/os.h"

#ifdef MIDGE_SINGLE_FILE // It has no `cpu` back end.
#define USUAL_BACKEND "mcu"
#else
#define USUAL_BACKEND "cpu"
#endif

midge_status midge_copy_options(const midge_options *given, midge_options *options,
                                midge_error *error) {
    *options = (midge_options)MIDGE_OPTIONS_INIT;
    if (!given)
        return MIDGE_OK;
    // The size of midge_options in the first release.
    const size_t first_size = offsetof(midge_options, random_seed);
    if (given->size < first_size || given->size > 4096)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "the options have the size %zu: start from MIDGE_OPTIONS_INIT",
                          given->size);
    for (size_t i = sizeof *options; i < given->size; i++) {
        if (((const uint8_t *)given)[i])
            return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                              "an option is set that Midge " MIDGE_VERSION " does not have");
    }
    memcpy(options, given, MIDGE_MIN(given->size, sizeof *options));
    options->size = sizeof *options; // The copy may be copied again.
    return MIDGE_OK;
}

static midge_status choose_operators(const midge_options *options, midge_settings *settings,
                                     midge_error *error) {
#if MIDGE_HOSTED
    if (!options->operators) {
        settings->operators = midge_all_operators;
        settings->operator_count = (uint32_t)midge_all_operator_count;
        return MIDGE_OK;
    }
    for (size_t i = 0; options->operator_count <= UINT16_MAX && i < options->operator_count; i++) {
        if (!options->operators[i])
            return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                              "registration %zu of the operators is NULL", i);
    }
#endif
    if (!options->operators || options->operator_count > UINT16_MAX)
        return midge_fail(
            error, MIDGE_ERROR_ARGUMENT,
            "the options need a table of operators, with at most 65535 registrations");
    settings->operators = options->operators;
    settings->operator_count = (uint32_t)options->operator_count;
    return MIDGE_OK;
}

static void add_backend(midge_settings *settings, const midge_backend *backend) {
    for (uint32_t i = 0; i < settings->backend_count; i++) {
        if (settings->backends[i] == backend)
            return;
    }
    // The last slot is reserved for the reference back end.
    if (settings->backend_count + 1 < MIDGE_MAX_BACKENDS || backend == &midge_reference_backend)
        settings->backends[settings->backend_count++] = backend;
}

// The back ends that exist are those with registrations in the table, and the reference.
static void add_all_backends(midge_settings *settings) {
    for (uint32_t i = 0; i < settings->operator_count; i++) {
        if (settings->operators[i]->backend)
            add_backend(settings, settings->operators[i]->backend);
    }
    add_backend(settings, &midge_reference_backend);
}

static midge_status add_named_backend(midge_settings *settings, const midge_settings *all,
                                      const char *name, size_t length, midge_error *error) {
    for (uint32_t i = 0; i < all->backend_count; i++) {
        const char *known = all->backends[i]->name;
        if (strlen(known) == length && !memcmp(known, name, length)) {
            add_backend(settings, all->backends[i]);
            return MIDGE_OK;
        }
    }
    (void)midge_fail(error, MIDGE_ERROR_ARGUMENT, "there is no back end \"%.*s\": choose from",
                     (int)MIDGE_MIN(length, 80), name);
    for (uint32_t i = 0; i < all->backend_count; i++)
        midge_error_append(error, "%s %s", i ? "," : "", all->backends[i]->name);
    return MIDGE_ERROR_ARGUMENT;
}

static midge_status choose_backends(const char *names, midge_settings *settings,
                                    midge_error *error) {
    if (!names) {
        add_all_backends(settings);
        return MIDGE_OK;
    }
    midge_settings all = *settings;
    add_all_backends(&all);
    for (names += strspn(names, ", "); *names; names += strspn(names, ", ")) {
        const size_t length = strcspn(names, ", ");
        MIDGE_TRY(add_named_backend(settings, &all, names, length, error));
        names += length;
    }
    add_backend(settings, &midge_reference_backend);
    return MIDGE_OK;
}

static midge_status choose_cpu_features(const char *cap, midge_settings *settings,
                                        midge_error *error) {
    static const struct {
        const char *name;
        uint32_t features;
    } levels[] = {
#define MIDGE_ALL_PROCESSORS
#define MIDGE_INSTRUCTION_SET(name, needs, also_allows, ...) {#name, (needs) | (also_allows)},
#include "kernels/instruction_sets.def"
#undef MIDGE_INSTRUCTION_SET
#undef MIDGE_ALL_PROCESSORS
    };
    settings->cpu_features = midge_os_cpu_features();
    if (!cap)
        return MIDGE_OK;
    for (size_t i = 0; i < MIDGE_COUNT(levels); i++) {
        if (midge_same_text(cap, levels[i].name)) {
            settings->cpu_features &= levels[i].features;
            return MIDGE_OK;
        }
    }
    (void)midge_fail(error, MIDGE_ERROR_ARGUMENT,
                     "there is no instruction set \"%.*s\": choose from", 80, cap);
    for (size_t i = MIDGE_COUNT(levels); i-- > 0;)
        midge_error_append(error, " %s%s", levels[i].name, i ? "," : "");
    return MIDGE_ERROR_ARGUMENT;
}

#if MIDGE_HOSTED
// Only the `cpu` back end uses AMX.
static void ask_for_amx(midge_settings *settings) {
    bool is_allowed = false;
    for (uint32_t i = 0; i < settings->backend_count; i++) {
        if ((settings->cpu_features & MIDGE_CPU_AMX) &&
            midge_same_text(settings->backends[i]->name, "cpu"))
            is_allowed = midge_os_enable_amx();
    }
    if (!is_allowed)
        settings->cpu_features &= ~(uint32_t)MIDGE_CPU_AMX;
}
#endif

midge_status midge_read_settings(const midge_options *options, midge_settings *settings,
                                 midge_error *error) {
    if (options->threads > MIDGE_MAX_THREADS)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "%u threads are past the limit of %d",
                          (unsigned)options->threads, MIDGE_MAX_THREADS);
    *settings = (midge_settings){
        .threads = MIDGE_MAX(options->threads, 1),
        .overwrite_inputs = options->overwrite_inputs,
        .keep_all_tensors = options->keep_all_tensors,
        .small_weights = options->small_weights,
        .skip_rewrites = options->skip_rewrites,
        .max_tensor_bytes = options->max_tensor_bytes,
        .random_seed = options->random_seed,
    };
#if MIDGE_HOSTED
    settings->warn = options->warn;
    settings->warn_user = options->warn_user;
    settings->variable_extent = options->variable_extent;
#endif
    MIDGE_TRY(choose_operators(options, settings, error));
    const char *by_default = options->operators ? NULL : USUAL_BACKEND;
    MIDGE_TRY(choose_backends(options->backends ? options->backends : by_default, settings, error));
    MIDGE_TRY(choose_cpu_features(options->instruction_set, settings, error));
#if MIDGE_HOSTED
    ask_for_amx(settings);
#endif
    return MIDGE_OK;
}

midge_status midge_open_extensions(const midge_options *options, midge_settings *settings,
                                   midge_memory *memory, midge_error *error) {
    const bool has_plugins = options->plugins && *options->plugins;
    for (uint32_t i = 0; i < settings->operator_count; i++) {
        const midge_operator *registration = settings->operators[i];
        if (registration->open &&
            midge_registration_with_code(settings, registration->def->code) == i)
            MIDGE_TRY(registration->open(options, settings, memory, error));
    }
    if (options->custom_operators != settings->custom_operators ||
        (has_plugins && !settings->find_claimant))
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "custom operators and plug-ins need the registrations midge_op_custom "
                          "and midge_op_plugins");
    return MIDGE_OK;
}

midge_status midge_look_up_signature(midge_file file, const char *key, int32_t *signature,
                                     midge_error *error) {
    *signature = MIDGE_NO_SIGNATURE;
    if (!key)
        return MIDGE_OK;
    const uint32_t count = midge_file_vector(file, TFL_MODEL_SIGNATURE_DEFS).count;
    for (uint32_t i = 0; i < count; i++) {
        if (midge_same_text(key, midge_file_signature_key(file, i))) {
            *signature = (int32_t)i;
            return MIDGE_OK;
        }
    }
    (void)midge_fail(error, MIDGE_ERROR_ARGUMENT, "there is no signature \"%.*s\": %s", 80, key,
                     count ? "choose from" : "the model has none");
    for (uint32_t i = 0; i < count; i++)
        midge_error_append(error, "%s %.*s", i ? "," : "", 80, midge_file_signature_key(file, i));
    return MIDGE_ERROR_ARGUMENT;
}

midge_status midge_find_signature(midge_file file, const char *key, int32_t *signature,
                                  midge_error *error) {
    MIDGE_TRY(midge_look_up_signature(file, key, signature, error));
    return key ? midge_file_check_signature(file, (uint32_t)*signature, error) : MIDGE_OK;
}
