// The values of a program's inputs. Strings have memory of their own on the heap.

#ifndef MIDGE_RUNTIME_HEAP_INPUTS_H
#define MIDGE_RUNTIME_HEAP_INPUTS_H

#include "base/strings.h"
#include "runtime/heap/program.h"

// Zeroes the inputs, and fills inputs of strings with empty strings.
midge_status midge_program_clear_inputs(midge_program *program);

void midge_program_free_inputs(midge_program *program);

// Sets an input of strings. `index` is its tensor number, and `source` gives each element.
midge_status midge_program_set_strings(midge_program *program, int32_t index,
                                       midge_string_source *source, const void *argument,
                                       midge_error *error);

// Takes over the values of the unbound inputs of `old`, which has the same shapes and is about to
// be freed.
void midge_program_take_inputs(midge_program *program, midge_program *old);

#endif
