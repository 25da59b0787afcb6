// The values of a program's inputs. Strings have memory of their own on the heap.

#ifndef MIDGE_RUNTIME_HEAP_INPUTS_H
#define MIDGE_RUNTIME_HEAP_INPUTS_H

#include "base/strings.h"
#include "runtime/heap/program.h"

// Gives each input its first value.
midge_status midge_program_clear_inputs(midge_program *program);

void midge_program_free_inputs(midge_program *program);

// Takes the input's tensor number, and a string for each of its elements.
midge_status midge_program_set_strings(midge_program *program, int32_t index,
                                       midge_string_source *source, const void *argument,
                                       midge_error *error);

// Takes the unbound inputs of a program with the same shapes, which is about to be freed.
void midge_program_take_inputs(midge_program *program, midge_program *old);

#endif
