#include "profile/benchmark_extras.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "labels/span.h"

typedef enum { IGNORE, WARN, REFUSE } response;

typedef struct {
    const char *pattern;
    response if_set; // A flag that is false, 0 or empty asks for nothing.
    const char *reason;
} extra_flag;

#define NO_DELEGATE "Midge has no such delegate of its own: load a plug-in with --delegate"
#define NO_FILE "Midge does not write that file: see --json, --trace and midge run -o"
#define NO_STATE "midge info and midge report show the tensors and their memory"
#define NO_CHOICE "Midge plans memory and delegation in its own way"

// The first that matches decides.
static const extra_flag flags[] = {
    {"use_gpu", REFUSE, NO_DELEGATE},
    {"use_nnapi", REFUSE, NO_DELEGATE},
    {"use_legacy_nnapi", REFUSE, NO_DELEGATE},
    {"use_hexagon", REFUSE, NO_DELEGATE},
    {"use_coreml", REFUSE, NO_DELEGATE},
    {"use_ynnpack", REFUSE, NO_DELEGATE},
    {"stable_*delegate_*", REFUSE, "Midge loads a stable delegate with --delegate"},
    {"output_filepath", REFUSE, NO_FILE},
    {"output_proto_filepath", REFUSE, NO_FILE},
    {"result_file_path", REFUSE, NO_FILE},
    {"export_model_runtime_info", REFUSE, NO_FILE},

    {"allow_fp16", WARN, "Midge computes in float32"},
    {"xnnpack_force_fp16", WARN, "Midge computes in float32"},
    {"xnnpack_*", WARN, "Midge has kernels of its own"},
    {"print_preinvoke_state", WARN, NO_STATE},
    {"print_postinvoke_state", WARN, NO_STATE},
    {"release_dynamic_tensors", WARN, NO_CHOICE},
    {"optimize_memory_for_large_tensors", WARN, NO_CHOICE},
    {"disable_delegate_clustering", WARN, NO_CHOICE},

    // These tune a delegate that is off, the log, or something that Midge always does.
    {"gpu_*"},
    {"nnapi_*"},
    {"disable_nnapi_cpu"},
    {"hexagon_*"},
    {"coreml_*"},
    {"ynnpack_*"},
    {"max_delegated_partitions"},
    {"min_nodes_per_partition"},
    {"first_delegate_node_index"},
    {"last_delegate_node_index"},
    {"delegate_serialize_*"},
    {"verbose"},
    {"benchmark_name"},
    {"output_prefix"},
    {"*_display_length"},
    {"model_runtime_info_output_file"},
    {"memory_footprint_check_interval_ms"},
    {"max_profiling_buffer_entries"},
    {"allow_dynamic_profiling_buffer_increase"},
    {"use_caching"},
    {"enable_builtin_cast_constant_cache"},
};

static const extra_flag *find_flag(const char *word) {
    if (strncmp(word, "--", 2) != 0)
        return NULL;
    char *name = span_copy((span){word + 2, strcspn(word + 2, "=")});
    const extra_flag *found = NULL;
    for (size_t i = 0; i < MIDGE_COUNT(flags) && !found; i++)
        found = fnmatch(flags[i].pattern, name, 0) == 0 ? &flags[i] : NULL;
    free(name);
    return found;
}

bool benchmark_extras_has(const char *word) {
    return find_flag(word) != NULL;
}

cli_status benchmark_extras_apply(const char *word) {
    const extra_flag *flag = find_flag(word);
    const char *value = strchr(word, '=');
    const bool is_set =
        !value || (value[1] && strcmp(value, "=0") != 0 && strcasecmp(value, "=false") != 0);
    if (is_set && flag->if_set == REFUSE)
        return fail_usage("%s cannot be honoured: %s", word, flag->reason);
    if (is_set && flag->if_set == WARN)
        complain("%.*s has no effect: %s", (int)strcspn(word, "="), word, flag->reason);
    return CLI_OK;
}
