// The command line: one table of options gives both the parser and the help.

#ifndef MIDGE_CLI_OPTIONS_H
#define MIDGE_CLI_OPTIONS_H

#include "status.h"

typedef enum command_id {
    COMMAND_RUN = 1,
    COMMAND_INFO = 2,
    COMMAND_BENCH = 4,
    COMMAND_COMPILE = 8,
    COMMAND_REPORT = 16,
    COMMAND_COMPARE = 32,
    COMMAND_EVALUATE = 64,
} command_id;

enum { MAX_RUNS = 1000000, MAX_REPEATS = 64 };

// The values of an option that may be repeated.
typedef struct text_list {
    size_t count;
    const char *items[MAX_REPEATS];
} text_list;

// One number for all of an image's channels, or one each for red, green and blue.
typedef struct channel_values {
    size_t count; // 0 if the option was not given.
    double values[3];
} channel_values;

// The flags of TensorFlow Lite's benchmark_model that have no equivalent Midge option.
typedef struct benchmark_flags {
    const char *graph;
    double min_secs;
    double warmup_min_secs;
    double max_secs;
    double run_delay;
    double run_frequency;
    bool dry_run;
    const char *input_layer;
    const char *input_layer_shape;
    const char *input_layer_value_range;
    const char *input_layer_value_files;
    const char *profiling_output_csv_file;
    bool report_peak_memory_footprint;
    const char *op_profiling_output_mode;
    bool require_full_delegation;
    bool list_signatures;
    const char *external_delegate_options;
    bool ignored;
} benchmark_flags;

// An option that was not given has its default. Without a default, a real number is negative, and
// anything else is 0 or NULL.
typedef struct cli_options {
    const char *model;
    char **inputs;
    size_t input_count;

    bool help;
    bool json;
    bool rewrites;
    bool allow_outside_weights;
    midge_options interpreter;
    const char *weights_folder;
    const char *custom_operators;
    const char *delegate;
    text_list delegate_options;
    const char *output;

    channel_values mean;
    channel_values std;
    double crop;
    uint32_t rate;
    double hop;

    const char *labels;
    uint32_t top;
    double threshold;
    const char *detector_family;
    const char *draw;
    bool values;
    bool csv;

    uint32_t runs;
    uint32_t warmup;
    const char *trace;
    uint32_t prefill;
    uint32_t decode;
    benchmark_flags benchmark;

    const char *against;
    const char *against_backends;
    double tolerance;

    const struct midge_target *target;
    size_t max_ram;
    const char *name;
    bool for_interpreter;
} cli_options;

// `argv` starts with the command's name. The result points into it.
cli_status options_parse(command_id command, int argc, char **argv, cli_options *options);

void options_print_help(command_id command);

#endif
