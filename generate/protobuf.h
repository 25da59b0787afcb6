// Reads the fields of a Protocol Buffers message, one after another.

#ifndef MIDGE_GENERATE_PROTOBUF_H
#define MIDGE_GENERATE_PROTOBUF_H

#include "support.h"

typedef struct lm_message {
    midge_string rest;
    bool *is_damaged; // Set by bytes that are not a field. Nested messages share it.
} lm_message;

typedef struct lm_field {
    uint64_t number;
    uint64_t value; // An integer, or the bits of a float. Otherwise 0.
    bool has_contents;
    lm_message contents; // A string, a nested message or packed integers. Otherwise empty.
} lm_field;

// These return false at the end of the message, and if it is damaged.
bool midge_lm_next_field(lm_message *message, lm_field *field);
bool midge_lm_next_integer(lm_message *packed, uint64_t *value);

// The last field with a number, or an empty field whose `number` is 0.
lm_field midge_lm_find_field(lm_message message, uint64_t number);

#endif
