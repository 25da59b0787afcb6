#include "option_table.h"

enum {
    RUN = COMMAND_RUN,
    INFO = COMMAND_INFO,
    BENCH = COMMAND_BENCH,
    COMPILE = COMMAND_COMPILE,
    INVOKING = RUN | BENCH,
    DESKTOP = INVOKING | INFO,
    ALL = DESKTOP | COMPILE,
};

#define AT(member) offsetof(cli_options, member)

// clang-format off
const option_row option_table[] = {
    {"labels", "FILE", "name the classes, one to a line (the model's own)",
     RUN, VALUE_TEXT, AT(labels)},
    {"top", "N", "how many to show (5 classes, or all objects)",
     RUN, VALUE_COUNT, AT(top), 1, INT32_MAX},
    {"threshold", "SCORE", "the least score of a detected object (0.5)",
     RUN, VALUE_REAL, AT(threshold), 0, 1},
    {"draw", "FILE", "draw the boxes or the mask, as a PNG",
     RUN, VALUE_TEXT, AT(draw)},
    {"values", NULL, "show the outputs' numbers, not what they mean",
     RUN, VALUE_NONE, AT(values)},
    {"output", "DIR", "save each output in DIR as a .npy file",
     RUN, VALUE_TEXT, AT(output)},
    {"csv", NULL, "print CSV",
     RUN, VALUE_NONE, AT(csv)},

    {"output", "DIR", "the folder to write to",
     COMPILE, VALUE_TEXT, AT(output)},
    {"target", "NAME", "the processor, such as cortex-m4 (portable)",
     COMPILE, VALUE_TARGET, AT(target)},
    {"target", "NAME", "a microcontroller, such as cortex-m4",
     INFO, VALUE_TARGET, AT(target)},
    {"max-ram", "BYTES", "run layers by rows to fit in this, such as 64K",
     COMPILE | INFO, VALUE_SIZE, AT(max_ram)},
    {"name", "NAME", "starts the names of files and symbols (model)",
     COMPILE, VALUE_TEXT, AT(name)},
    {"interpreter", NULL, "write what an interpreter needs, not a plan",
     COMPILE, VALUE_NONE, AT(for_interpreter)},

    {"runs", "N", "timed runs (as many as fit in a second)",
     BENCH, VALUE_COUNT, AT(runs), 1, MAX_RUNS},
    {"warmup", "N", "untimed runs after the first (2)",
     BENCH, VALUE_COUNT, AT(warmup), 0, MAX_RUNS},

    {"mean", "M", "a pixel x, 0 to 255, becomes (x - M) / S",
     INVOKING, VALUE_CHANNELS, AT(mean)},
    {"std", "S", "M and S are each one number, or three as R,G,B",
     INVOKING, VALUE_DIVISORS, AT(std)},
    {"rate", "HZ", "the model's sample rate (its own, or 16000)",
     INVOKING, VALUE_COUNT, AT(rate), 1, 768000},
    {"hop", "SECONDS", "from one window of sound to the next (a window)",
     RUN, VALUE_REAL, AT(hop), 0.0001, 3600},

    {"signature", "KEY", "the signature to use (the first subgraph)",
     ALL, VALUE_TEXT, AT(interpreter.signature)},
    {"threads", "N", "threads that share the work (1)",
     DESKTOP, VALUE_COUNT, AT(interpreter.threads), 1, 256},
    {"backends", "LIST", "in order of preference (cpu,reference)",
     DESKTOP, VALUE_TEXT, AT(interpreter.backends)},
    {"instruction-set", "NAME", "the highest to use, such as portable (the best)",
     DESKTOP, VALUE_TEXT, AT(interpreter.instruction_set)},
    {"small-weights", NULL, "save memory, at some cost in speed",
     DESKTOP, VALUE_NONE, AT(interpreter.small_weights)},
    {"json", NULL, "print JSON, one line for each result",
     ALL, VALUE_NONE, AT(json)},
    {"help", NULL, "print this help",
     ALL, VALUE_NONE, AT(help)},
    {NULL},
};
// clang-format on
