// A model that gives one class for each file.

#ifndef MIDGE_CLI_EVALUATE_CLASSIFIER_H
#define MIDGE_CLI_EVALUATE_CLASSIFIER_H

#include "results/reading.h"

enum { BEST_CLASSES = 5 };

// It points into itself, and so must not be moved.
typedef struct classifier {
    cli_options options;
    cli_session session; // It keeps the first file, for the report. Threads share its model.
    reading meaning;
    size_t output;            // The one with the scores.
    size_t class_count;       // An output of one score has two classes.
    double threshold;         // For one score, class 1 is above this.
    const label_list *labels; // Empty if the classes have no names.
} classifier;

// Opens the model at `path`. Call classifier_close even if it fails.
cli_status classifier_open(const cli_options *options, const char *path, classifier *self);
void classifier_close(classifier *self);

// Finds the output that has the scores, and its labels. The session must have been invoked.
cli_status classifier_find_scores(classifier *self);

// Runs a session of this model that has been fed a file. The best classes are those with the
// highest mean score, over all of a sound's windows and all rows of the output. Free `best` with
// answer_free, even if this fails.
cli_status classifier_run(const classifier *self, cli_session *session, answer *best);

#endif
