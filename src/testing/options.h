// Writing the options of a test's node.

#ifndef MIDGE_TESTING_OPTIONS_H
#define MIDGE_TESTING_OPTIONS_H

#include "testing/builder.h"

enum { MIDGE_MOST_TEST_OPTIONS = 16 };

// A list counts as one. The other functions take from 1 to MIDGE_MOST_TEST_OPTIONS.
size_t midge_test_option_count(const midge_test_option *options);

// Returns how many values it has filled.
size_t midge_builtin_test_options(midge_builder *builder, const midge_test_node *node,
                                  midge_flat_value *values);

midge_flat_ref midge_custom_test_options(midge_flat_writer *flat, const midge_test_option *options);

#endif
