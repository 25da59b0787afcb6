// Every option, for both the parser and the help.

#ifndef MIDGE_CLI_OPTION_TABLE_H
#define MIDGE_CLI_OPTION_TABLE_H

#include "options.h"

// How a value is written, and the type of the member that takes it.
typedef enum value_kind {
    VALUE_NONE,     // bool
    VALUE_SWITCH,   // bool, which may be followed by =true or =false
    VALUE_TEXT,     // const char *
    VALUE_TEXTS,    // text_list
    VALUE_COUNT,    // uint32_t, from `min` to `max`, with 0 for a negative one
    VALUE_REAL,     // double, likewise
    VALUE_SIZE,     // size_t
    VALUE_TARGET,   // const midge_target *
    VALUE_CHANNELS, // channel_values
    VALUE_DIVISORS, // The same, without 0
} value_kind;

typedef struct option_row {
    const char *name;
    const char *value; // What the help calls it.
    const char *help;
    unsigned commands;
    value_kind kind;
    size_t offset; // In cli_options.
    double min;
    double max;
} option_row;

// It ends with a row that has no name.
extern const option_row option_table[];

#endif
