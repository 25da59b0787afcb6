#include "options.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "codegen/codegen.h"
#include "option_table.h"
#include "profile/benchmark_extras.h"

// What getopt_long returns for an operand, and for the first entry of option_table.
enum { OPERAND = 1, FIRST_ROW = 256 };

// An option's short form, or 0.
static int letter_of(const option_spec *row) {
    return !strcmp(row->name, "help") || !strcmp(row->name, "output") ? row->name[0] : 0;
}

void options_print_help(command_id command) {
    enum { HELP_COLUMN = 30 };
    for (const option_spec *row = option_table; row->name; row++) {
        if (!(row->commands & command))
            continue;
        int width = letter_of(row) ? printf("  -%c, ", letter_of(row)) : printf("      ");
        width += printf("--%s%s%s", row->name, row->value ? " " : "", row->value ? row->value : "");
        printf("%*s%s\n", MIDGE_MAX(HELP_COLUMN - width, 2), "", row->help);
    }
}

// Values ------------------------------------------------------------------------------------------

static cli_status parse_count(const option_spec *row, const char *text, uint32_t *count) {
    char *end;
    const long long value = strtoll(text, &end, 10);
    if (end == text || *end || (double)value < row->min || (double)value > row->max)
        return fail_usage("--%s takes a whole number from %.0f to %.0f, not \"%s\"", row->name,
                          row->min, row->max, text);
    *count = (uint32_t)MIDGE_MAX(value, 0);
    return CLI_OK;
}

static cli_status parse_real(const option_spec *row, const char *text, double *real) {
    char *end;
    *real = strtod(text, &end);
    if (end == text || *end || !(*real >= row->min && *real <= row->max))
        return fail_usage("--%s takes a number from %g to %g, not \"%s\"", row->name, row->min,
                          row->max, text);
    return CLI_OK;
}

static cli_status parse_switch(const char *name, const char *text, bool *is_on) {
    *is_on = !*text || !strcasecmp(text, "true") || !strcmp(text, "1");
    if (*is_on || !strcasecmp(text, "false") || !strcmp(text, "0"))
        return CLI_OK;
    return fail_usage("--%s takes true or false, not \"%s\"", name, text);
}

static cli_status parse_size(const char *name, const char *text, size_t *bytes) {
    static const struct {
        const char *suffix;
        size_t bytes;
    } units[] = {{"", 1},          {"K", 1 << 10}, {"KiB", 1 << 10}, {"M", 1 << 20},
                 {"MiB", 1 << 20}, {"G", 1 << 30}, {"GiB", 1 << 30}};
    char *end;
    const long long value = strtoll(text, &end, 10); // LLONG_MAX if it is larger.
    for (size_t i = 0; i < MIDGE_COUNT(units); i++) {
        if (strcasecmp(end, units[i].suffix) != 0 || value <= 0)
            continue;
        if (value == LLONG_MAX || (unsigned long long)value > SIZE_MAX / units[i].bytes)
            return fail_usage("--%s %s is more than this machine can address", name, text);
        *bytes = (size_t)value * units[i].bytes;
        return CLI_OK;
    }
    return fail_usage("--%s takes a whole number of bytes, or of KiB, MiB or GiB as in 64K, 1M or "
                      "2G, not \"%s\"",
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

static cli_status append_text(const char *name, const char *text, text_list *list) {
    if (list->count == MAX_REPEATS)
        return fail_usage("--%s can be given at most %d times", name, MAX_REPEATS);
    list->items[list->count++] = text;
    return CLI_OK;
}

static cli_status apply(const option_spec *row, const char *text, cli_options *options) {
    void *member = (char *)options + row->offset;
    if (row->value && !*text)
        return fail_usage("--%s needs a value", row->name);
    switch (row->kind) {
    case VALUE_NONE:
        *(bool *)member = true;
        break;
    case VALUE_SWITCH:
        return parse_switch(row->name, text, member);
    case VALUE_TEXT:
        *(const char **)member = text;
        break;
    case VALUE_TEXTS:
        return append_text(row->name, text, member);
    case VALUE_COUNT:
        return parse_count(row, text, member);
    case VALUE_REAL:
        return parse_real(row, text, member);
    case VALUE_SIZE:
        return parse_size(row->name, text, member);
    case VALUE_TARGET:
        return parse_target(text, (const midge_target **)member);
    case VALUE_CHANNELS:
        return parse_channels(row->name, text, member);
    case VALUE_DIVISORS:
        return parse_divisors(row->name, text, member);
    }
    return CLI_OK;
}

// Words -------------------------------------------------------------------------------------------

// The caller frees the result.
static struct option *list_for_getopt(command_id command) {
    size_t count = 0;
    while (option_table[count].name)
        count++;
    struct option *known = allocate(count + 1, sizeof *known);
    struct option *next = known;
    for (const option_spec *row = option_table; row->name; row++) {
        const int takes = row->value                  ? required_argument
                          : row->kind == VALUE_SWITCH ? optional_argument
                                                      : no_argument;
        if (row->commands & command)
            *next++ =
                (struct option){row->name, takes, NULL, FIRST_ROW + (int)(row - option_table)};
    }
    return known;
}

// Returns the table's entry for the option that getopt_long found in `word`, or NULL. Unlike
// getopt_long, this rejects abbreviations: a new option could make one ambiguous, and break
// scripts.
static const option_spec *find_row(command_id command, int id, const char *word) {
    if (id >= FIRST_ROW) {
        const option_spec *row = &option_table[id - FIRST_ROW];
        return strcspn(word + 2, "=") == strlen(row->name) ? row : NULL;
    }
    for (const option_spec *row = option_table; row->name; row++) {
        if (letter_of(row) == id && (row->commands & command))
            return row;
    }
    return NULL;
}

// Parses the options, and collects the operands at argv[1] onwards, overwriting parsed words.
static cli_status read_words(command_id command, const struct option *known, int argc, char **argv,
                             cli_options *options) {
    while (optind < argc && !options->help) {
        const char *word = argv[optind];
        // In the option string, '-' returns operands in order, and ':' silences getopt's errors.
        const int id = getopt_long(argc, argv, "-:ho:", known, NULL);
        if (id == -1)
            break;
        if (id == OPERAND) {
            options->inputs[options->input_count++] = optarg;
            continue;
        }
        const option_spec *row = find_row(command, id == ':' ? optopt : id, word);
        if (!row && command == COMMAND_BENCH && benchmark_extras_has(word)) {
            CLI_TRY(benchmark_extras_apply(word));
            continue;
        }
        if (!row)
            return fail_usage("%s has no option %s: see midge %s --help", argv[0], word, argv[0]);
        // benchmark_model, whose flags have underscores, ignores an empty one like
        // "--input_layer=".
        if (row->kind == VALUE_TEXT && strchr(row->name, '_') && id != ':' && !*optarg)
            continue;
        CLI_TRY(apply(row, id == ':' || !optarg ? "" : optarg, options));
    }
    while (optind < argc) // Those after "--".
        options->inputs[options->input_count++] = argv[optind++];
    return CLI_OK;
}

cli_status options_parse(command_id command, int argc, char **argv, cli_options *options) {
    *options = (cli_options){
        .inputs = argv + 1,
        .interpreter = MIDGE_OPTIONS_INIT,
        .crop = -1,
        .hop = -1,
        .threshold = -1,
        .warmup = 2,
        .benchmark = {.min_secs = -1,
                      .warmup_min_secs = -1,
                      .max_secs = -1,
                      .run_delay = -1,
                      .run_frequency = -1},
        .tolerance = -1,
        .name = "model",
    };
    struct option *known = list_for_getopt(command);
    const cli_status status = read_words(command, known, argc, argv, options);
    free(known);
    options->interpreter.threads = MIDGE_MAX(options->interpreter.threads, 1);
    options->model = options->benchmark.graph;
    if (status != CLI_OK || options->help || options->model)
        return status;
    if (options->json && options->csv)
        return fail_usage("choose one of --json and --csv");
    if (options->input_count == 0)
        return fail_usage("%s needs a model: see midge %s --help", argv[0], argv[0]);
    options->model = *options->inputs++;
    options->input_count--;
    return CLI_OK;
}
