// A folder with a subfolder of files for each class.

#ifndef MIDGE_CLI_EVALUATE_DATASET_H
#define MIDGE_CLI_EVALUATE_DATASET_H

#include "labels/label_list.h"
#include "paths.h"

typedef struct dataset {
    path_list folders;
    size_t *ends; // For each folder, the position in `files` after its last file.
    path_list files;
    uint32_t *classes; // For each file. NULL until dataset_match.
} dataset;

// `self` must be zeroed. Call dataset_free even if it fails.
cli_status dataset_list(const char *root, dataset *self);
void dataset_free(dataset *self);

// Finds the class that each subfolder is named for, by its label or its number. `labels` may be
// empty. It fails if a subfolder matches no class, or several.
cli_status dataset_match(dataset *self, const label_list *labels, size_t class_count);

#endif
