// What the checks of the element-wise kernels share.

#ifndef MIDGE_TESTS_KERNELS_MAPS_H
#define MIDGE_TESTS_KERNELS_MAPS_H

#include "harness.h"
#include "kernels/maps.h"

enum { MOST_ELEMENTS = 512 };

// Inputs with an element for each one of the output.
typedef struct {
    size_t count;
    void *inputs[MIDGE_MAP_INPUTS];
    size_t sizes[MIDGE_MAP_INPUTS]; // Of an element. 0 for a table, or for no input.
    size_t output_size;
    midge_map_numbers numbers;
    bool is_not_in_place;
} map_arrays;

// Returns the kernel's output. It often makes an input broadcast, and then changes that input's
// array to match.
const void *run_map(midge_map_kernel *kernel, map_arrays *arrays);

float *any_floats(size_t count);

void check_float_map(midge_map_function function, midge_map_kernel *kernel);
void check_quantized_map(midge_map_function function, midge_map_kernel *kernel);
void check_plain_map(midge_map_function function, midge_map_kernel *kernel);

#endif
