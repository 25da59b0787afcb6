// Deciding what each of a model's outputs means, from its metadata, its shape and the options.

#ifndef MIDGE_CLI_RESULTS_READING_H
#define MIDGE_CLI_RESULTS_READING_H

#include "labels/own_labels.h"
#include "results/answer.h"
#include "results/producers.h"

typedef struct reading {
    size_t count;     // Of outputs.
    answer *answers;  // For the last invoke.
    label_file given; // From --labels. They replace the model's own.
    own_labels own;
    producer *producers;  // By tensor.
    family_names fitting; // What --decode could take, if no family has been chosen.
} reading;

// Loads the labels. Call reading_close even if it fails.
cli_status reading_open(const cli_session *session, reading *self);
void reading_close(reading *self);

// Those of --labels, or else the model's own for this output. They may be empty.
label_file *reading_labels(const cli_session *session, reading *self, size_t output);

// Call it after each invoke. It fails if the options ask for something that the model cannot give.
cli_status reading_update(const cli_session *session, reading *self);

// The first answer of a kind, or NULL.
const answer *reading_find(const reading *self, answer_kind kind);

// The answer that --draw shows, or NULL.
const answer *reading_to_draw(const reading *self);

#endif
