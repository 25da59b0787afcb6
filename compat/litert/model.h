// A model, with handles for its signatures and subgraphs, and for their inputs and outputs.

#ifndef MIDGE_LITERT_MODEL_H
#define MIDGE_LITERT_MODEL_H

#include <stdatomic.h>

#include "litert/c/litert_model.h"
#include "midge/describe.h"

enum { LRT_INPUTS, LRT_OUTPUTS, LRT_SIDES };

// An input or output.
struct LiteRtTensorT {
    const char *alias; // Its name in a signature.
    midge_declared_tensor declared;
    float *scales; // These two are NULL unless it has a scale for each channel.
    int64_t *zero_points;
};

typedef struct lrt_ports {
    struct LiteRtTensorT *items;
    size_t count;
} lrt_ports;

struct LiteRtSubgraphT {
    const char *name;
    lrt_ports ports[LRT_SIDES];
};

struct LiteRtSignatureT {
    const char *key; // NULL for the placeholder.
    size_t subgraph_number;
    LiteRtSubgraph subgraph;
    lrt_ports ports[LRT_SIDES];
};

struct LiteRtModelT {
    atomic_uint references; // Each compiled model has one.
    midge_model *model;
    struct LiteRtSubgraphT *subgraphs;
    size_t subgraph_count;
    struct LiteRtSignatureT *signatures;
    size_t signature_count;
};

#endif
