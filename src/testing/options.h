// Writing the options of a test's node.

#ifndef MIDGE_TESTING_OPTIONS_H
#define MIDGE_TESTING_OPTIONS_H

#include "testing/builder.h"

enum { MIDGE_MOST_TEST_OPTIONS = 16 };

// Counts the options. Neighbours with the same key are a list, which counts as one. The functions
// below need from 1 to MIDGE_MOST_TEST_OPTIONS options.
size_t midge_test_option_count(const midge_test_option *options);

// Fills `values` with the fields of a builtin's options table, and returns how many there are.
size_t midge_builtin_test_options(midge_builder *builder, const midge_test_node *node,
                                  midge_flat_value *values);

midge_flat_ref midge_custom_test_options(midge_flat_writer *flat, const midge_test_option *options);

#endif
