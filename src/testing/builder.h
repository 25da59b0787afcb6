// The builder, for its two files.

#ifndef MIDGE_TESTING_BUILDER_H
#define MIDGE_TESTING_BUILDER_H

#include "format/tflite_writer.h"
#include "midge/testing.h"

struct midge_builder {
    midge_file_writer out;
    const char *fault; // The first, about `subject`.
    const char *subject;
};

static inline void midge_builder_refuse(midge_builder *builder, const char *subject,
                                        const char *fault) {
    builder->subject = builder->fault ? builder->subject : subject;
    builder->fault = builder->fault ? builder->fault : fault;
}

#endif
