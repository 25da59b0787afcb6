// A view shows a delegate another subgraph, as the file declares it. A delegate that claims an IF
// or a WHILE reads the called subgraphs this way, and runs them itself.

#ifndef MIDGE_COMPAT_HOST_VIEWS_H
#define MIDGE_COMPAT_HOST_VIEWS_H

#include "host/delegation.h"

// A delegation's AcquireSubgraphContext. The view lasts until tflite_free_views.
TfLiteStatus tflite_acquire_subgraph(TfLiteContext *context, int subgraph,
                                     TfLiteContext **acquired);

void tflite_free_views(tflite_host *host);

#endif
