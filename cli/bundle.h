// MediaPipe's .task bundles: ZIP archives of models, and perhaps of other bundles. A path names a
// model as if the bundle were a folder, as in "hand_landmarker.task/hand_detector.tflite".

#ifndef MIDGE_CLI_BUNDLE_H
#define MIDGE_CLI_BUNDLE_H

#include "os/os.h"
#include "status.h"

// Whether a file starts as a ZIP archive does, and is not a language model.
bool is_bundle(const char *path);

// The bundle that `path` is or leads into, to be freed. Otherwise NULL.
char *bundle_in_path(const char *path);

// Prints a bundle's models, as text or JSON.
cli_status bundle_info(const char *bundle, bool as_json);

// Extracts the model that `path` names. If it names none, the error lists the bundle's models. The
// caller frees `content->bytes`, even on failure.
cli_status bundle_extract(const char *bundle, const char *path, midge_mapping *content);

#endif
