// Recognising a model that Ultralytics has exported. All of them take pixels from 0 to 1.

#ifndef MIDGE_CLI_INPUT_ULTRALYTICS_H
#define MIDGE_CLI_INPUT_ULTRALYTICS_H

#include "status.h"

// `path` is for messages. If the model's archive is damaged, reports that and returns false.
bool ultralytics_made(const midge_model *model, const char *path);

#endif
