// What one or two classifiers answer for each file of a folder.

#ifndef MIDGE_CLI_EVALUATE_EVALUATION_H
#define MIDGE_CLI_EVALUATE_EVALUATION_H

#include "evaluate/classifier.h"
#include "evaluate/dataset.h"

enum { MOST_CLASSIFIERS = 2 };

typedef struct file_result {
    bool is_scored; // False if either model could not take the file.
    bool is_in_top_5[MOST_CLASSIFIERS];
    uint32_t answers[MOST_CLASSIFIERS];
} file_result;

// It points into itself, and so must not be moved.
typedef struct evaluation {
    const cli_options *options;
    classifier models[MOST_CLASSIFIERS]; // The second is that of --against.
    size_t model_count;
    const label_list *labels; // Empty if neither model has any.
    size_t class_count;
    dataset data;
    file_result *results; // For each file.
    size_t scored_count;
} evaluation;

// Scores every file. One that cannot be read is reported, and is no failure. Call evaluation_free
// even if it fails.
cli_status evaluation_run(const cli_options *options, evaluation *self);
void evaluation_free(evaluation *self);

#endif
