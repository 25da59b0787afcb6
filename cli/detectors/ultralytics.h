// The description that Ultralytics' exporters pack into a model.

#ifndef MIDGE_CLI_DETECTORS_ULTRALYTICS_H
#define MIDGE_CLI_DETECTORS_ULTRALYTICS_H

#include "detectors/family.h"
#include "input/archive.h"

typedef struct ultralytics_facts {
    bool is_theirs;
    const detector_family *family; // NULL if the model does some other task.
    detector_counts counts;
} ultralytics_facts;

// The name of the file in a model's archive that may hold the description, or NULL.
const char *ultralytics_file(zip_t *archive);

// `path` is for messages. Damage is reported, and the model is then taken to have no description.
ultralytics_facts ultralytics_read(const midge_model *model, const char *path);

#endif
