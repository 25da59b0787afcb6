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
    VALUE_COUNT,    // uint32_t, from `min` to `max`. A negative value is stored as 0
    VALUE_REAL,     // double, from `min` to `max`
    VALUE_SIZE,     // size_t
    VALUE_TARGET,   // const midge_target *
    VALUE_CHANNELS, // channel_values
    VALUE_DIVISORS, // channel_values, none of which may be 0
} value_kind;

typedef struct option_spec {
    const char *name;
    const char *value; // The value's placeholder in the help, such as FILE.
    const char *help;
    unsigned commands;
    value_kind kind;
    size_t offset; // In cli_options.
    double min;
    double max;
} option_spec;

// Ends with an entry whose name is NULL.
extern const option_spec option_table[];

#endif
