// The page that `midge report` writes. It has no script, and refers to nothing outside itself.

#ifndef MIDGE_CLI_PROFILE_PAGE_H
#define MIDGE_CLI_PROFILE_PAGE_H

#include "codegen/codegen.h"
#include "profile/layers.h"
#include "profile/peak.h"
#include "profile/timing.h"

// All the nodes of one operator.
typedef struct operator_total {
    const char *name;
    uint32_t nodes;
    double share;
} operator_total;

// A node's cost is its time. On a microcontroller, where nothing can be timed, it is its MACs.
typedef struct page_layer {
    layer facts;
    node_time time;
    double share; // Its fraction of the total cost.
    size_t rank;  // Its operator's index in `totals`.
} page_layer;

typedef struct page_facts {
    const cli_session *session;
    latency times;
    page_layer *layers;
    uint32_t layer_count;
    uint64_t macs;
    operator_total *totals; // The costliest first.
    size_t total_count;
    midge_arena arena;
    arena_peak peak;

    const midge_target *target; // NULL for this machine. The fields below are then unset.
    midge_firmware compiled;
    midge_firmware interpreted;
} page_facts;

// A folder_write_file callback. `facts` is a page_facts.
void page_write(FILE *stream, const void *facts);

#endif
