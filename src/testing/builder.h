// The test model builder's state, shared by this folder's files.

#ifndef MIDGE_TESTING_BUILDER_H
#define MIDGE_TESTING_BUILDER_H

#include "format/tflite_writer.h"
#include "midge/testing.h"

struct midge_builder {
    midge_file_writer out;
    const char *fault; // The first error, or NULL. Its message is `subject` and then `fault`.
    const char *subject;
};

static inline void midge_builder_refuse(midge_builder *builder, const char *subject,
                                        const char *fault) {
    builder->subject = builder->fault ? builder->subject : subject;
    builder->fault = builder->fault ? builder->fault : fault;
}

#endif
