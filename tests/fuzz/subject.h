// An interpreter of a model that may hold anything. Whatever fails must say why, and a run that
// takes too long is cancelled.

#ifndef MIDGE_TESTS_FUZZ_SUBJECT_H
#define MIDGE_TESTS_FUZZ_SUBJECT_H

#include "midge/midge.h"

typedef struct subject {
    midge_interpreter *net; // NULL if it was refused.
    void *buffer;
    midge_status status; // Of the latest call.
    midge_error error;
} subject;

typedef enum input_values {
    TAME_VALUES,   // Floats near 1, and wide integers that make sense as indices and sizes.
    SOME_NANS,     // The same, but for a few floats of each input.
    SOME_OUTLIERS, // The same few are NaN, infinite or huge.
    ANY_BITS,
} input_values;

// NULL if it is refused.
midge_model *open_model(const uint8_t *bytes, size_t size);

subject subject_on_heap(midge_model *model, const midge_options *options);
subject subject_in_buffer(const midge_model *model, const midge_options *options);

// The seed alone decides the inputs. The time is the processor's.
void subject_run(subject *self, uint64_t seed, input_values values, int milliseconds);

// Changes one extent wherever an input has it. The seed decides which, and to what.
void subject_resize(subject *self, uint64_t seed);

void subject_free(subject *self);

uint64_t seed_of(const uint8_t *bytes, size_t size);

#endif
