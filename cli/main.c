// The midge command. docs/command.md is its manual.

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands/commands.h"
#include "compile/folder.h"
#include "custom.h"
#include "delegate.h"
#include "json.h"
#include "protection.h"

typedef struct {
    const char *name;
    command_id id;
    cli_status (*perform)(const cli_options *options);
    const char *operands;
    const char *summary;
    const char *details;
} command_spec;

static const command_spec commands[] = {
    {"run", COMMAND_RUN, command_run, "MODEL INPUT...", "Run a model on images, sounds or tensors",
     "An INPUT is an image (JPEG, PNG, WebP, GIF, TIFF, BMP), a sound (WAV, FLAC, MP3,\n"
     "Ogg, Opus, AIFF and others), a .npy or .npz file, or raw bytes. It may be a\n"
     "pipe, and - is standard input. Give one for each of the model's inputs, in\n"
     "order. A model with one input runs on each of many files, and on the files in\n"
     "a folder."},
    {"evaluate", COMMAND_EVALUATE, command_evaluate, "MODEL FOLDER",
     "Measure a classifier's accuracy",
     "FOLDER has a subfolder for each class, named by its label or its number. Their\n"
     "files are INPUTs as for run. With --against, both models are scored, and the\n"
     "files whose answer changed are listed. Each thread takes one file at a time."},
    {"info", COMMAND_INFO, command_info, "MODEL", "Show inputs, outputs, operators and memory",
     "It also shows the metadata, or lists the models of a MediaPipe .task bundle.\n"
     "Memory is for the back ends in use: on the heap, and in a fixed buffer.\n"
     "With --target, it is also given for that microcontroller."},
    {"bench", COMMAND_BENCH, command_bench, "MODEL [INPUT...]",
     "Measure latency, and each layer's share",
     "INPUTs are as for run. Without them, the inputs are zeros. The options with\n"
     "underscores are those of TensorFlow Lite's benchmark_model. Its other flags are\n"
     "accepted too, unless they ask for something that Midge lacks, such as a GPU."},
    {"report", COMMAND_REPORT, command_report, "MODEL [INPUT...] -o FILE",
     "Write a web page about time and memory",
     "The page has the layers, where the time goes, and the arena's buffers.\n"
     "With --target, it is for that microcontroller, and has no times."},
    {"compare", COMMAND_COMPARE, command_compare, "MODEL [INPUT...]", "Find the layers that differ",
     "Compares the model with itself on the reference back end. With --against, it\n"
     "ranks the layers by the error that each adds in another version of the model,\n"
     "and names those to leave in float. INPUTs are as for run, and may be a folder.\n"
     "Without them the inputs are random. The exit status is 3 if a difference is\n"
     "past the tolerance."},
    {"compile", COMMAND_COMPILE, command_compile, "MODEL -o DIR",
     "Write a model as C for a microcontroller",
     "The folder builds by itself, and uses no heap. The targets are portable,\n"
     "cortex-m0, cortex-m0plus, cortex-m3, cortex-m4, cortex-m7, cortex-m33,\n"
     "cortex-m55, cortex-m85, riscv32, esp32, esp32c3 and esp32s3."},
};

static void print_overview(FILE *stream) {
    fputs("Usage: midge COMMAND [OPTION...]\n\nMidge runs .tflite models.\n\n", stream);
    for (const command_spec *row = commands; row < commands + MIDGE_COUNT(commands); row++)
        fprintf(stream, "  %-8s %-25s %s\n", row->name, row->operands, row->summary);
    fputs("\nmidge COMMAND --help lists its options. midge --version prints the version.\n",
          stream);
}

static void print_help(const command_spec *command) {
    printf("Usage: midge %s %s [OPTION...]\n\n%s.\n%s\n\nOptions, with their defaults:\n",
           command->name, command->operands, command->summary, command->details);
    options_print_help(command->id);
}

static cli_status perform(const command_spec *command, int argc, char **argv) {
    cli_options options;
    CLI_TRY(options_parse(command->id, argc, argv, &options));
    if (options.help) {
        print_help(command);
        return CLI_OK;
    }
    CLI_TRY(protection_start(&options));
    cli_delegate delegate = {0};
    cli_status status = custom_operators_open(&options);
    if (status == CLI_OK)
        status = delegate_open(&options, &delegate);
    if (status == CLI_OK)
        status = command->perform(&options);
    delegate_close(&delegate);
    return status;
}

static cli_status dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return CLI_USAGE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
        print_overview(stdout);
        return CLI_OK;
    }
    if (!strcmp(argv[1], "--version")) {
        printf("midge %s\n", midge_version());
        return CLI_OK;
    }
    for (const command_spec *row = commands; row < commands + MIDGE_COUNT(commands); row++) {
        if (!strcmp(argv[1], row->name))
            return perform(row, argc - 1, argv + 1);
    }
    return fail_usage("there is no command \"%s\": see midge --help", argv[1]);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // A write past the file size limit then fails, and we can clean up.
    atexit(folder_abandon);
    json_start();
    const cli_status status = dispatch(argc, argv);
    protection_end();
    const int cause = flush_output();
    return (int)(cause ? fail("cannot write to standard output: %s", strerror(cause)) : status);
}
