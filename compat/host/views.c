#include "host/views.h"

#include <stdlib.h>

typedef struct tflite_view {
    tflite_host host;
    tflite_delegation *nodes;
} tflite_view;

static uint32_t count_subgraphs(const tflite_host *host) {
    return midge_file_vector(host->whole.file.file, TFL_MODEL_SUBGRAPHS).count;
}

static TfLiteStatus refuse_replace(TfLiteContext *context, TfLiteRegistration registration,
                                   const TfLiteIntArray *nodes, TfLiteDelegate *delegate) {
    (void)registration, (void)nodes, (void)delegate;
    TF_LITE_KERNEL_LOG(context,
                       "a delegate cannot replace the nodes of a subgraph that it has acquired");
    return kTfLiteError;
}

static void free_view(tflite_view *view) {
    if (!view)
        return;
    tflite_delegation_free(view->nodes);
    tflite_host_close(&view->host);
    free(view);
}

static tflite_view *make_view(tflite_host *first, uint32_t subgraph) {
    const midge_subgraph file = midge_file_subgraph(first->whole.file.file, subgraph);
    tflite_view *view = calloc(1, sizeof *view);
    if (!view || !tflite_host_open(&view->host, &file, first->settings) ||
        !(view->nodes = tflite_trial_create(&view->host))) {
        free_view(view);
        return NULL;
    }
    view->host.first = first;
    view->nodes->context.base.ReplaceNodeSubsetsWithDelegateKernels = refuse_replace;
    return view;
}

TfLiteStatus tflite_acquire_subgraph(TfLiteContext *context, int subgraph,
                                     TfLiteContext **acquired) {
    const tflite_delegation *self = (tflite_delegation *)context;
    *acquired = (uint32_t)subgraph == self->context.file.index ? context : NULL;
    if (*acquired)
        return kTfLiteOk;
    TF_LITE_ENSURE_STATUS(tflite_check_subgraph(context, subgraph));
    tflite_host *first = self->host->first;
    if (!first->views)
        first->views = calloc(count_subgraphs(first), sizeof(tflite_view *));
    if (first->views && !first->views[subgraph])
        first->views[subgraph] = make_view(first, (uint32_t)subgraph);
    TF_LITE_ENSURE_MSG(context, first->views && first->views[subgraph], TFLITE_NO_MEMORY);
    const tflite_delegation *nodes = first->views[subgraph]->nodes;
    // With a node missing from the plan, the delegate would run the subgraph without it.
    TF_LITE_ENSURE_MSG(context, (uint32_t)nodes->plan->size == nodes->context.node_count,
                       "subgraph %d has an operator that Midge shows no delegate", subgraph);
    *acquired = &first->views[subgraph]->nodes->context.base;
    return kTfLiteOk;
}

void tflite_free_views(tflite_host *host) {
    for (uint32_t i = 0; host->views && i < count_subgraphs(host); i++)
        free_view(host->views[i]);
    free(host->views);
}
