// Recognising a model that Ultralytics has exported. All of them take pixels from 0 to 1.

#ifndef MIDGE_CLI_INPUT_ULTRALYTICS_H
#define MIDGE_CLI_INPUT_ULTRALYTICS_H

#include "status.h"

// `path` is for messages. A damaged archive is reported, and counts as no.
bool ultralytics_made(const midge_model *model, const char *path);

#endif
