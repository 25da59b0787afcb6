// Stopping an invoke when the caller's cancellation function asks for it.

#ifndef MIDGE_COMPAT_C_API_POLLING_H
#define MIDGE_COMPAT_C_API_POLLING_H

#include "midge/midge.h"

typedef struct tflite_poll {
    bool (*should_stop)(void *user_data); // May be NULL.
    void *user_data;
} tflite_poll;

// Like midge_invoke, but polls at the start and after each step.
midge_status tflite_invoke_polling(midge_interpreter *net, const tflite_poll *poll,
                                   midge_error *error);

#endif
