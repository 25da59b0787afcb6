// Small models, each of which uses memory in a way of its own. Each has one input, and the first
// axis of that may be resized.

#ifndef MIDGE_TESTS_MODELS_H
#define MIDGE_TESTS_MODELS_H

#include <midge/midge.h>

// The file lasts until the next is built.
typedef midge_string model_builder(void);

model_builder digits_model;   // The demo's int8 layers.
model_builder layers_model;   // Float layers, with weights that are sparse or float16.
model_builder deep_model;     // Many layers, each with few weights.
model_builder where_model;    // A shape that depends on data.
model_builder growing_model;  // A loop whose value doubles in size.
model_builder variable_model; // The signature "put" assigns a variable, and "get" appends it.
model_builder table_model;    // Looks up strings in a hash table that CALL_ONCE fills.
model_builder delay_model;    // State for each row of the input.
model_builder custom_model;   // The custom operator "Sum", of the input and a float16 constant.
model_builder sums_model;     // ADD of a float16 constant, NEG, and ADD again.

// `count` pairs of NEG and `name`, which adds its input to itself.
midge_string alternating_model(const char *name, int count);

// "Sum", which has an instance on the heap, and state and scratch as large as its input.
extern const midge_custom_operator *const sum_operators[];

// Takes ADD, and keeps a copy of its constant. The second fails whenever it runs.
extern const midge_plugin *const adding_plugins[];
extern const midge_plugin *const failing_plugins[];

// A source of strings, each of one letter.
midge_string letter(const void *letters, size_t index);

// Gives an input of numbers values that are not all alike.
void fill_input(const midge_tensor *input);

#endif
