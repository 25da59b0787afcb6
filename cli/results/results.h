// Printing what came of one invoke: as text, as a line of JSON, or as rows of CSV.

#ifndef MIDGE_CLI_RESULTS_RESULTS_H
#define MIDGE_CLI_RESULTS_RESULTS_H

#include "results/reading.h"

typedef struct run_result {
    const cli_session *session;
    const reading *meaning;
    const char *saved_in; // The folder of the outputs, or NULL.
    const char *drawn_as; // The picture, or NULL.
    bool is_first;        // Only the first run prints headings.
} run_result;

void results_print_text(const run_result *result);
void results_print_json(const run_result *result);
void results_print_csv(const run_result *result);

#endif
