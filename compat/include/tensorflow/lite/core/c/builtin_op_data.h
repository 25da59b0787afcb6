// What a TfLiteNode's builtin_data points to, in TensorFlow Lite's layouts. Those of the StableHLO
// operators are left out.

#ifndef TENSORFLOW_LITE_CORE_C_BUILTIN_OP_DATA_H_
#define TENSORFLOW_LITE_CORE_C_BUILTIN_OP_DATA_H_

#include "tensorflow/lite/core/c/common.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TFLITE_RESHAPE_PARAMS_MAX_DIMENSION_COUNT 8

// The one member of a struct that has no options, since C allows no empty struct.
typedef struct EmptyStructPlaceholder {
    char dummy;
} EmptyStructPlaceholder;

typedef enum TfLitePadding {
    kTfLitePaddingUnknown,
    kTfLitePaddingSame,
    kTfLitePaddingValid,
} TfLitePadding;

typedef enum TfLiteMirrorPaddingMode {
    kTfLiteMirrorPaddingUnknown,
    kTfLiteMirrorPaddingReflect,
    kTfLiteMirrorPaddingSymmetric,
} TfLiteMirrorPaddingMode;

typedef enum TfLiteFusedActivation {
    kTfLiteActNone,
    kTfLiteActRelu,
    kTfLiteActReluN1To1,
    kTfLiteActRelu6,
    kTfLiteActTanh,
    kTfLiteActSignBit,
    kTfLiteActSigmoid,
} TfLiteFusedActivation;

typedef enum TfLiteFullyConnectedWeightsFormat {
    kTfLiteFullyConnectedWeightsFormatDefault,
    kTfLiteFullyConnectedWeightsFormatShuffled4x16Int8,
} TfLiteFullyConnectedWeightsFormat;

typedef enum TfLiteLSHProjectionType {
    kTfLiteLshProjectionUnknown,
    kTfLiteLshProjectionSparse,
    kTfLiteLshProjectionDense,
} TfLiteLSHProjectionType;

typedef enum TfLiteLSTMKernelType {
    kTfLiteLSTMFullKernel,
    kTfLiteLSTMBasicKernel,
} TfLiteLSTMKernelType;

typedef enum TfLiteCombinerType {
    kTfLiteCombinerTypeSum,
    kTfLiteCombinerTypeMean,
    kTfLiteCombinerTypeSqrtn,
} TfLiteCombinerType;

enum TfLiteReduceWindowFunction {
    TfLiteReduceWindowFunctionUnsupported,
    TfLiteReduceWindowFunctionAdd,
    TfLiteReduceWindowFunctionMul,
    TfLiteReduceWindowFunctionMin,
    TfLiteReduceWindowFunctionMax,
    TfLiteReduceWindowFunctionAll,
    TfLiteReduceWindowFunctionAny,
};

typedef struct {
    int width;
    int height;
    int width_offset;
    int height_offset;
} TfLitePaddingValues;

typedef struct {
    TfLitePadding padding;
    int stride_width;
    int stride_height;
    TfLiteFusedActivation activation;
    int dilation_width_factor;
    int dilation_height_factor;
    TfLiteType quantized_bias_type;
} TfLiteConvParams;

typedef struct {
    TfLitePadding padding;
    int stride_width;
    int stride_height;
    int stride_depth;
    int dilation_width_factor;
    int dilation_height_factor;
    int dilation_depth_factor;
    TfLiteFusedActivation activation;
} TfLiteConv3DParams;

typedef struct {
    TfLitePadding padding;
    int stride_width;
    int stride_height;
    int depth_multiplier;
    TfLiteFusedActivation activation;
    int dilation_width_factor;
    int dilation_height_factor;
} TfLiteDepthwiseConvParams;

typedef struct {
    TfLitePadding padding;
    int stride_width;
    int stride_height;
    TfLiteFusedActivation activation;
    TfLiteType quantized_bias_type;
} TfLiteTransposeConvParams;

typedef struct {
    TfLitePadding padding;
    int stride_width;
    int stride_height;
    int filter_width;
    int filter_height;
    TfLiteFusedActivation activation;
    struct {
        TfLitePaddingValues padding;
    } computed;
} TfLitePoolParams;

typedef struct {
    TfLiteFusedActivation activation;
    TfLiteFullyConnectedWeightsFormat weights_format;
    bool keep_num_dims;
    bool asymmetric_quantize_inputs;
    TfLiteType quantized_bias_type;
} TfLiteFullyConnectedParams;

typedef struct {
    bool adj_x;
    bool adj_y;
    bool asymmetric_quantize_inputs;
} TfLiteBatchMatMulParams;

typedef struct {
    int rank;
    TfLiteFusedActivation activation;
    bool asymmetric_quantize_inputs;
} TfLiteSVDFParams;

typedef struct {
    TfLiteFusedActivation activation;
    bool asymmetric_quantize_inputs;
} TfLiteRNNParams;

typedef struct {
    bool time_major;
    TfLiteFusedActivation activation;
    bool asymmetric_quantize_inputs;
} TfLiteSequenceRNNParams;

typedef struct {
    bool time_major;
    TfLiteFusedActivation activation;
    bool merge_outputs;
    bool asymmetric_quantize_inputs;
} TfLiteBidirectionalSequenceRNNParams;

typedef struct {
    TfLiteFusedActivation activation;
    float cell_clip;
    float proj_clip;
    TfLiteLSTMKernelType kernel_type;
    bool asymmetric_quantize_inputs;
} TfLiteLSTMParams;

typedef struct {
    TfLiteFusedActivation activation;
    float cell_clip;
    float proj_clip;
    bool time_major;
    bool asymmetric_quantize_inputs;
    bool diagonal_recurrent_tensors;
} TfLiteUnidirectionalSequenceLSTMParams;

typedef struct {
    TfLiteFusedActivation activation;
    float cell_clip;
    float proj_clip;
    bool merge_outputs;
    bool time_major;
    bool asymmetric_quantize_inputs;
} TfLiteBidirectionalSequenceLSTMParams;

typedef struct {
    TfLiteFusedActivation activation;
    bool pot_scale_int16;
} TfLiteAddParams;

typedef struct {
    TfLiteFusedActivation activation;
    bool pot_scale_int16;
} TfLiteSubParams;

typedef struct {
    TfLiteFusedActivation activation;
} TfLiteMulParams;

typedef struct {
    TfLiteFusedActivation activation;
} TfLiteDivParams;

typedef struct {
    TfLiteFusedActivation activation;
} TfLiteL2NormParams;

typedef struct {
    int radius;
    float bias;
    float alpha;
    float beta;
} TfLiteLocalResponseNormParams;

typedef struct {
    float beta;
} TfLiteSoftmaxParams;

typedef struct {
    float alpha;
} TfLiteLeakyReluParams;

typedef struct {
    bool approximate;
} TfLiteGeluParams;

typedef struct {
    float min;
    float max;
    int num_bits;
    bool narrow_range;
} TfLiteFakeQuantParams;

typedef struct {
    TfLiteType in_data_type;
    TfLiteType out_data_type;
} TfLiteCastParams;

typedef struct {
    int axis;
    TfLiteFusedActivation activation;
} TfLiteConcatenationParams;

typedef struct {
    int32_t shape[8];
    int num_dimensions;
} TfLiteReshapeParams;

typedef struct {
    int32_t squeeze_dims[8];
    int num_squeeze_dims;
} TfLiteSqueezeParams;

typedef struct {
    bool align_corners;
    bool half_pixel_centers;
} TfLiteResizeBilinearParams;

typedef struct {
    bool align_corners;
    bool half_pixel_centers;
} TfLiteResizeNearestNeighborParams;

typedef struct {
    TfLiteMirrorPaddingMode mode;
} TfLiteMirrorPaddingParams;

typedef struct {
    int block_size;
} TfLiteSpaceToDepthParams;

typedef struct {
    int block_size;
} TfLiteDepthToSpaceParams;

typedef struct {
    int axis;
    int batch_dims;
} TfLiteGatherParams;

typedef struct {
    int num_splits;
} TfLiteSplitParams;

typedef struct {
    int num_splits;
} TfLiteSplitVParams;

typedef struct {
    int values_count;
    int axis;
} TfLitePackParams;

typedef struct {
    int num;
    int axis;
} TfLiteUnpackParams;

typedef struct {
    int axis;
} TfLiteOneHotParams;

typedef struct {
    int begin_mask;
    int end_mask;
    int ellipsis_mask;
    int new_axis_mask;
    int shrink_axis_mask;
    bool offset;
} TfLiteStridedSliceParams;

typedef struct {
    int seq_dim;
    int batch_dim;
} TfLiteReverseSequenceParams;

typedef struct {
    bool validate_indices;
} TfLiteSparseToDenseParams;

typedef struct {
    TfLiteType out_type;
} TfLiteShapeParams;

typedef struct {
    TfLiteType index_out_type;
} TfLiteUniqueParams;

typedef struct {
    bool keep_dims;
} TfLiteReducerParams;

typedef struct {
    TfLiteType output_type;
} TfLiteArgMaxParams;

typedef struct {
    TfLiteType output_type;
} TfLiteArgMinParams;

typedef struct {
    bool exclusive;
    bool reverse;
} TfLiteCumsumParams;

typedef struct {
    enum TfLiteReduceWindowFunction reduce_function;
} TfLiteReduceWindowParams;

typedef struct {
    int num_boundaries;
    const float *boundaries;
} TfLiteBucketizeParams;

typedef struct {
    TfLiteLSHProjectionType type;
} TfLiteLSHProjectionParams;

typedef struct {
    int ngram_size;
    int max_skip_size;
    bool include_all_ngrams;
} TfLiteSkipGramParams;

typedef struct {
    TfLiteCombinerType combiner;
} TfLiteEmbeddingLookupSparseParams;

typedef struct {
    int seed;
    int seed2;
} TfLiteRandomParams;

typedef struct {
    int then_subgraph_index;
    int else_subgraph_index;
} TfLiteIfParams;

typedef struct {
    int cond_subgraph_index;
    int body_subgraph_index;
} TfLiteWhileParams;

typedef struct {
    int init_subgraph_index;
} TfLiteCallOnceParams;

typedef struct {
    int table_id;
    TfLiteType key_dtype;
    TfLiteType value_dtype;
} TfLiteHashtableParams;

typedef struct {
    const char *container;
    const char *shared_name;
} TfLiteVarHandleParams;

typedef TfLiteConv3DParams TfLiteConv3DTransposeParams;

#ifdef __cplusplus
}
#endif

#endif
