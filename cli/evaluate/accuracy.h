// How often one model of an evaluation was right, and what its mistakes were.

#ifndef MIDGE_CLI_EVALUATE_ACCURACY_H
#define MIDGE_CLI_EVALUATE_ACCURACY_H

#include "evaluate/evaluation.h"

typedef struct class_accuracy {
    uint32_t index;
    size_t correct;
    size_t total;
} class_accuracy;

// The files of one class that got one wrong answer.
typedef struct confusion {
    uint32_t index;
    uint32_t answer;
    size_t count;
} confusion;

typedef struct accuracy {
    size_t correct;
    size_t correct_in_top_5;
    class_accuracy *classes; // Those that have files, the worst first.
    size_t class_count;
    confusion *confusions; // The commonest first.
    size_t confusion_count;
} accuracy;

accuracy accuracy_of(const evaluation *job, size_t model);
void accuracy_free(accuracy *self);

#endif
