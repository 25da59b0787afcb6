// The nodes of the subgraph in use, added up by operator. The totals show which operators cost
// much because they run as plain reference code.

#ifndef MIDGE_CLI_PROFILE_OPERATOR_TOTALS_H
#define MIDGE_CLI_PROFILE_OPERATOR_TOTALS_H

#include "json.h"
#include "profile/timing.h"

typedef struct operator_total {
    const char *name;
    const char *backend;
    bool is_reference; // As in a layer.
    size_t count;
    uint64_t macs;
    double operations;
    double cost;    // The time in milliseconds, or without a profile the operations.
    double share;   // Its part of the whole cost, from 0 to 1.
    bool is_costly; // It is reference code, and its share is large enough to matter.
} operator_total;

typedef struct operator_totals {
    operator_total *rows; // The costliest comes first. The caller frees them.
    size_t count;
    bool is_timed;
} operator_totals;

// `times` is NULL if the model has not been timed.
operator_totals total_operators(const cli_session *session, const profile *times);

// These list the costly rows. If there is none, nothing is printed.
void costly_operators_print(const operator_totals *totals);
json_t *costly_operators_json(const operator_totals *totals);

#endif
