// The TFLiteSettings FlatBuffer from which a stable delegate is created.

#ifndef MIDGE_COMPAT_HOST_STABLE_SETTINGS_H
#define MIDGE_COMPAT_HOST_STABLE_SETTINGS_H

#include "midge/midge.h"

typedef struct tflite_stable_settings {
    const void *root; // The root table.
    void *bytes;      // Free this with midge_os_release, even after a failure.
} tflite_stable_settings;

// A NULL path gives settings in which no field is set. Only the file's root table is checked.
midge_status tflite_read_stable_settings(const char *path, tflite_stable_settings *settings,
                                         midge_error *error);

// Reads cpu_settings.num_threads, which is -1 if it is not set or `root` is NULL.
int32_t tflite_stable_threads(const void *root);

#endif
