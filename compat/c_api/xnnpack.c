#include "c_api/options.h"

// The header's options struct is larger than the one that old programs were compiled with, so
// returning it would overrun their memory. Hide the header's declaration, and define the function
// to return the oldest struct.
#define TfLiteXNNPackDelegateOptionsDefault declared_default
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"
#undef TfLiteXNNPackDelegateOptionsDefault

typedef struct {
    int32_t num_threads;
    uint32_t flags;
    void *rest[3];
} oldest_options;

TFL_CAPI_EXPORT oldest_options TfLiteXNNPackDelegateOptionsDefault(void);

oldest_options TfLiteXNNPackDelegateOptionsDefault(void) {
    return (oldest_options){0};
}

typedef struct {
    TfLiteDelegate base;
    TfLiteXNNPackDelegateOptions options;
} stand_in;

static TfLiteStatus claim_nothing(TfLiteContext *context, TfLiteDelegate *delegate) {
    (void)context, (void)delegate;
    return kTfLiteOk;
}

int32_t tflite_stand_in_threads(const TfLiteDelegate *delegate) {
    return delegate->Prepare == claim_nothing
               ? MIDGE_MAX(((const stand_in *)delegate)->options.num_threads, 0)
               : -1;
}

// Reads only num_threads, the one member that has the same offset in every TensorFlow release.
TfLiteDelegate *TfLiteXNNPackDelegateCreate(const TfLiteXNNPackDelegateOptions *options) {
    stand_in *self = malloc(sizeof *self);
    if (self)
        *self = (stand_in){{self, claim_nothing}, {options ? *(const int32_t *)options : 0}};
    return (TfLiteDelegate *)self;
}

TfLiteDelegate *
TfLiteXNNPackDelegateCreateWithThreadpool(const TfLiteXNNPackDelegateOptions *options,
                                          TfLiteContext *context) {
    (void)context;
    return TfLiteXNNPackDelegateCreate(options);
}

void TfLiteXNNPackDelegateDelete(TfLiteDelegate *delegate) {
    free(delegate);
}

const TfLiteXNNPackDelegateOptions *TfLiteXNNPackDelegateGetOptions(TfLiteDelegate *delegate) {
    return delegate ? &((stand_in *)delegate)->options : NULL;
}

int TfLiteXNNPackDelegateGetFlags(TfLiteDelegate *delegate) {
    (void)delegate;
    return 0;
}

void *TfLiteXNNPackDelegateGetThreadPool(TfLiteDelegate *delegate) {
    (void)delegate;
    return NULL;
}

// Caches ------------------------------------------------------------------------------------------

struct TfLiteXNNPackDelegateWeightsCache *TfLiteXNNPackDelegateWeightsCacheCreate(void) {
    return malloc(1);
}

struct TfLiteXNNPackDelegateWeightsCache *
TfLiteXNNPackDelegateWeightsCacheCreateWithSize(size_t size) {
    (void)size;
    return TfLiteXNNPackDelegateWeightsCacheCreate();
}

bool TfLiteXNNPackDelegateWeightsCacheFinalizeSoft(
    struct TfLiteXNNPackDelegateWeightsCache *cache) {
    return cache != NULL;
}

bool TfLiteXNNPackDelegateWeightsCacheFinalizeHard(
    struct TfLiteXNNPackDelegateWeightsCache *cache) {
    return cache != NULL;
}

void TfLiteXNNPackDelegateWeightsCacheDelete(struct TfLiteXNNPackDelegateWeightsCache *cache) {
    free(cache);
}

bool TfLiteXNNPackDelegateCanUseInMemoryWeightCacheProvider(void) {
    return false;
}

const char *TfLiteXNNPackDelegateInMemoryFilePath(void) {
    return ":memory";
}
