// Choosing the family of a detector, from --decode or else from the model's metadata.

#ifndef MIDGE_CLI_DETECTORS_CHOICE_H
#define MIDGE_CLI_DETECTORS_CHOICE_H

#include "detectors/family.h"

typedef struct detector_choice {
    const detector_family *family; // NULL if the outputs are not to be decoded.
    detector_counts counts;
    setting_origin origin;
    const image_recipe *image; // May be NULL. Ultralytics' other models have one too.
} detector_choice;

// Fails if --decode names no family, or one whose shapes the outputs do not have.
cli_status detector_choose(const cli_options *options, const midge_model *model,
                           const midge_entry *entry, const midge_metadata *metadata,
                           detector_choice *choice);

// The names of the families that the outputs' shapes fit best, with commas between them.
typedef struct family_names {
    char text[128];
} family_names;

family_names detector_fitting_families(const midge_entry *entry);

#endif
