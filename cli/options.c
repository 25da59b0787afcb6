#include "options.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "codegen/codegen.h"

// What getopt_long returns. An option with a short form has its letter.
enum {
    OPERAND = 1,
    OPTION_HELP = 'h',
    OPTION_OUTPUT = 'o',
    FIRST_LONG_ONLY = 256,
    OPTION_BACKENDS = FIRST_LONG_ONLY,
    OPTION_INSTRUCTION_SET,
    OPTION_SMALL_WEIGHTS,
    OPTION_INTERPRETER,
    OPTION_JSON,
    OPTION_LABELS,
    OPTION_MAX_RAM,
    OPTION_MEAN,
    OPTION_NAME,
    OPTION_RUNS,
    OPTION_SIGNATURE,
    OPTION_STD,
    OPTION_TARGET,
    OPTION_THREADS,
    OPTION_TOP,
    OPTION_WARMUP,
};

enum {
    INVOKING_COMMANDS = COMMAND_RUN | COMMAND_BENCH,
    DESKTOP_COMMANDS = INVOKING_COMMANDS | COMMAND_INFO,
    ALL_COMMANDS = DESKTOP_COMMANDS | COMMAND_COMPILE,
};

typedef struct {
    int id;
    unsigned commands;
    const char *name;
    const char *value; // What the help calls it. NULL if the option takes none.
    const char *help;
} option_row;

static const option_row rows[] = {
    {OPTION_LABELS, COMMAND_RUN, "labels", "FILE", "show the top classes, named one to a line"},
    {OPTION_TOP, COMMAND_RUN, "top", "N", "how many classes to show (5 with --labels)"},
    {OPTION_OUTPUT, COMMAND_RUN, "output", "DIR", "save each output in DIR as a .npy file"},
    {OPTION_OUTPUT, COMMAND_COMPILE, "output", "DIR", "the folder to write to"},
    {OPTION_TARGET, COMMAND_COMPILE, "target", "NAME",
     "the processor, such as cortex-m4 (portable)"},
    {OPTION_TARGET, COMMAND_INFO, "target", "NAME", "a microcontroller, such as cortex-m4"},
    {OPTION_MAX_RAM, COMMAND_COMPILE | COMMAND_INFO, "max-ram", "BYTES",
     "run layers by rows to fit in this, such as 64K"},
    {OPTION_NAME, COMMAND_COMPILE, "name", "NAME", "starts the names of files and symbols (model)"},
    {OPTION_INTERPRETER, COMMAND_COMPILE, "interpreter", NULL,
     "write what an interpreter needs, not a plan"},
    {OPTION_RUNS, COMMAND_BENCH, "runs", "N", "timed runs (as many as fit in a second)"},
    {OPTION_WARMUP, COMMAND_BENCH, "warmup", "N", "untimed runs after the first (2)"},
    {OPTION_MEAN, INVOKING_COMMANDS, "mean", "M", "a pixel x, 0 to 255, becomes (x - M) / S;"},
    {OPTION_STD, INVOKING_COMMANDS, "std", "S", "  each is one number, or three as R,G,B"},
    {OPTION_SIGNATURE, ALL_COMMANDS, "signature", "KEY",
     "the signature to use (the first subgraph)"},
    {OPTION_THREADS, DESKTOP_COMMANDS, "threads", "N", "threads that share the work (1)"},
    {OPTION_BACKENDS, DESKTOP_COMMANDS, "backends", "LIST",
     "in order of preference (cpu,reference)"},
    {OPTION_INSTRUCTION_SET, DESKTOP_COMMANDS, "instruction-set", "NAME",
     "the highest to use, such as portable (the best)"},
    {OPTION_SMALL_WEIGHTS, DESKTOP_COMMANDS, "small-weights", NULL,
     "save memory, at some cost in speed"},
    {OPTION_JSON, ALL_COMMANDS, "json", NULL, "print one line of JSON"},
    {OPTION_HELP, ALL_COMMANDS, "help", NULL, "print this help"},
};

void options_print_help(command_id command) {
    enum { HELP_COLUMN = 30 };
    for (const option_row *row = rows; row < rows + MIDGE_COUNT(rows); row++) {
        if (!(row->commands & command))
            continue;
        int width = row->id < FIRST_LONG_ONLY ? printf("  -%c, ", row->id) : printf("      ");
        width += printf("--%s %s", row->name, row->value ? row->value : "");
        printf("%*s%s\n", HELP_COLUMN - width, "", row->help);
    }
}

// Values ------------------------------------------------------------------------------------------

static cli_status parse_count(const char *name, const char *text, uint32_t min, uint32_t max,
                              uint32_t *count) {
    char *end;
    const long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < min || value > max)
        return fail_usage("--%s takes a whole number from %u to %u, not \"%s\"", name, min, max,
                          text);
    *count = (uint32_t)value;
    return CLI_OK;
}

static cli_status parse_size(const char *name, const char *text, uint32_t *bytes) {
    static const struct {
        const char *suffix;
        long long bytes;
    } units[] = {{"", 1}, {"K", 1 << 10}, {"KiB", 1 << 10}, {"M", 1 << 20}, {"MiB", 1 << 20}};
    char *end;
    const long long value = strtoll(text, &end, 10);
    for (size_t i = 0; i < MIDGE_COUNT(units); i++) {
        if (!strcasecmp(end, units[i].suffix) && value > 0 &&
            value <= UINT32_MAX / units[i].bytes) {
            *bytes = (uint32_t)(value * units[i].bytes);
            return CLI_OK;
        }
    }
    return fail_usage("--%s takes a whole number of bytes, or of KiB or MiB as in 64K or 1M, under "
                      "4 GiB, not \"%s\"",
                      name, text);
}

static cli_status parse_target(const char *text, const midge_target **target) {
    midge_error error;
    return midge_find_target(text, target, &error) ? fail_with(&error) : CLI_OK;
}

static cli_status parse_channels(const char *name, const char *text, channel_values *channels) {
    const char *next = text;
    for (channels->count = 1; channels->count <= MIDGE_COUNT(channels->values); channels->count++) {
        char *end;
        const double value = strtod(next, &end);
        if (end == next || !isfinite(value))
            break;
        channels->values[channels->count - 1] = value;
        if (!*end && channels->count != 2)
            return CLI_OK;
        if (*end != ',')
            break;
        next = end + 1;
    }
    return fail_usage("--%s takes one number such as 127.5, or three as R,G,B, not \"%s\"", name,
                      text);
}

static cli_status parse_divisors(const char *name, const char *text, channel_values *channels) {
    CLI_TRY(parse_channels(name, text, channels));
    for (size_t i = 0; i < channels->count; i++) {
        if (channels->values[i] == 0)
            return fail_usage("--%s cannot be 0: pixels are divided by it", name);
    }
    return CLI_OK;
}

static cli_status apply(const option_row *row, const char *value, cli_options *options) {
    if (row->value && !*value)
        return fail_usage("--%s needs a value", row->name);
    switch (row->id) {
    case OPTION_MEAN:
        return parse_channels(row->name, value, &options->mean);
    case OPTION_STD:
        return parse_divisors(row->name, value, &options->std);
    case OPTION_RUNS:
        return parse_count(row->name, value, 1, MAX_RUNS, &options->runs);
    case OPTION_WARMUP:
        return parse_count(row->name, value, 0, MAX_RUNS, &options->warmup);
    case OPTION_THREADS:
        return parse_count(row->name, value, 1, 256, &options->interpreter.threads);
    case OPTION_TOP:
        return parse_count(row->name, value, 1, INT32_MAX, &options->top);
    case OPTION_MAX_RAM:
        return parse_size(row->name, value, &options->max_ram);
    case OPTION_TARGET:
        return parse_target(value, &options->target);
    case OPTION_NAME:
        options->name = value;
        break;
    case OPTION_INTERPRETER:
        options->for_interpreter = true;
        break;
    case OPTION_BACKENDS:
        options->interpreter.backends = value;
        break;
    case OPTION_SMALL_WEIGHTS:
        options->interpreter.small_weights = true;
        break;
    case OPTION_INSTRUCTION_SET:
        options->interpreter.instruction_set = value;
        break;
    case OPTION_SIGNATURE:
        options->interpreter.signature = value;
        break;
    case OPTION_LABELS:
        options->labels = value;
        break;
    case OPTION_OUTPUT:
        options->output_directory = value;
        break;
    case OPTION_JSON:
        options->json = true;
        break;
    default:
        options->help = true;
    }
    return CLI_OK;
}

// Words -------------------------------------------------------------------------------------------

// The row for an option that getopt_long found in `word`, or NULL. It accepts abbreviations, but we
// don't: a script that used one would break on the day that a new option made it ambiguous.
static const option_row *find_row(command_id command, int id, const char *word) {
    for (const option_row *row = rows; row < rows + MIDGE_COUNT(rows); row++) {
        if (row->id == id && (row->commands & command))
            return word[1] != '-' || strcspn(word + 2, "=") == strlen(row->name) ? row : NULL;
    }
    return NULL;
}

// Gathers the operands from argv[1] on, over words that have been read.
static cli_status read_words(command_id command, int argc, char **argv, cli_options *options,
                             size_t *operand_count) {
    struct option known[MIDGE_COUNT(rows) + 1] = {{0}};
    for (size_t i = 0; i < MIDGE_COUNT(rows); i++)
        known[i] = (struct option){rows[i].name, rows[i].value ? required_argument : no_argument,
                                   NULL, rows[i].id};

    while (optind < argc && !options->help) {
        const char *word = argv[optind];
        // '-' returns operands in their turn, and ':' leaves the messages to us.
        const int id = getopt_long(argc, argv, "-:ho:", known, NULL);
        if (id == -1)
            break;
        if (id == OPERAND) {
            argv[++*operand_count] = optarg;
            continue;
        }
        const option_row *row = find_row(command, id == ':' ? optopt : id, word);
        if (!row)
            return fail_usage("%s has no option %s: see midge %s --help", argv[0], word, argv[0]);
        CLI_TRY(apply(row, id == ':' ? "" : optarg, options));
    }
    while (optind < argc) // Those after "--".
        argv[++*operand_count] = argv[optind++];
    return CLI_OK;
}

cli_status options_parse(command_id command, int argc, char **argv, cli_options *options) {
    *options = (cli_options){.interpreter = MIDGE_OPTIONS_INIT, .warmup = 2, .name = "model"};
    options->interpreter.threads = 1;
    size_t operand_count = 0;
    CLI_TRY(read_words(command, argc, argv, options, &operand_count));
    if (options->help)
        return CLI_OK;
    if (operand_count == 0)
        return fail_usage("%s needs a model: see midge %s --help", argv[0], argv[0]);
    options->model = argv[1];
    options->inputs = argv + 2;
    options->input_count = operand_count - 1;
    return CLI_OK;
}
