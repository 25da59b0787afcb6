#include "host/builtin_data.h"

#include <stdlib.h>
#include <string.h>

#include "host/tensors.h"
#include "numeric/real.h"
#include "tensorflow/lite/c/builtin_op_data.h"

typedef enum {
    NUMBER,   // A bool, an int, a float, or an enumerator that is numbered as in the file.
    FROM_ONE, // An enumerator that is numbered from 1.
    TYPE,
    TEXT,
    EXTENTS, // An array of up to 8, with a count.
    FLOATS,  // A pointer, with a count.
} form;

typedef struct {
    midge_field field;
    uint8_t form;
    uint8_t offset;
    uint8_t count_offset;
} member;

// clang-format off
#define ONE(type, name, table, field, form) \
    {TFL_##table##_OPTIONS_##field, form, offsetof(TfLite##type##Params, name)}
#define LIST(type, name, count, table, field, form) \
    {TFL_##table##_OPTIONS_##field, form, offsetof(TfLite##type##Params, name), \
     offsetof(TfLite##type##Params, count)}
#define OPERATOR(code, table, type) \
    {TFL_OP_##code, TFL_TABLE_##table##_OPTIONS, sizeof(TfLite##type##Params)}

static const member members[] = {
    ONE(Conv, padding, CONV2D, PADDING, FROM_ONE),
    ONE(Conv, stride_width, CONV2D, STRIDE_W, NUMBER),
    ONE(Conv, stride_height, CONV2D, STRIDE_H, NUMBER),
    ONE(Conv, activation, CONV2D, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(Conv, dilation_width_factor, CONV2D, DILATION_W_FACTOR, NUMBER),
    ONE(Conv, dilation_height_factor, CONV2D, DILATION_H_FACTOR, NUMBER),
    ONE(Conv, quantized_bias_type, CONV2D, QUANTIZED_BIAS_TYPE, TYPE),
    ONE(Conv3D, padding, CONV3D, PADDING, FROM_ONE),
    ONE(Conv3D, stride_width, CONV3D, STRIDE_W, NUMBER),
    ONE(Conv3D, stride_height, CONV3D, STRIDE_H, NUMBER),
    ONE(Conv3D, stride_depth, CONV3D, STRIDE_D, NUMBER),
    ONE(Conv3D, dilation_width_factor, CONV3D, DILATION_W_FACTOR, NUMBER),
    ONE(Conv3D, dilation_height_factor, CONV3D, DILATION_H_FACTOR, NUMBER),
    ONE(Conv3D, dilation_depth_factor, CONV3D, DILATION_D_FACTOR, NUMBER),
    ONE(Conv3D, activation, CONV3D, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(DepthwiseConv, padding, DEPTHWISE_CONV2D, PADDING, FROM_ONE),
    ONE(DepthwiseConv, stride_width, DEPTHWISE_CONV2D, STRIDE_W, NUMBER),
    ONE(DepthwiseConv, stride_height, DEPTHWISE_CONV2D, STRIDE_H, NUMBER),
    ONE(DepthwiseConv, depth_multiplier, DEPTHWISE_CONV2D, DEPTH_MULTIPLIER, NUMBER),
    ONE(DepthwiseConv, activation, DEPTHWISE_CONV2D, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(DepthwiseConv, dilation_width_factor, DEPTHWISE_CONV2D, DILATION_W_FACTOR, NUMBER),
    ONE(DepthwiseConv, dilation_height_factor, DEPTHWISE_CONV2D, DILATION_H_FACTOR, NUMBER),
    ONE(TransposeConv, padding, TRANSPOSE_CONV, PADDING, FROM_ONE),
    ONE(TransposeConv, stride_width, TRANSPOSE_CONV, STRIDE_W, NUMBER),
    ONE(TransposeConv, stride_height, TRANSPOSE_CONV, STRIDE_H, NUMBER),
    ONE(TransposeConv, activation, TRANSPOSE_CONV, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(TransposeConv, quantized_bias_type, TRANSPOSE_CONV, QUANTIZED_BIAS_TYPE, TYPE),
    ONE(Pool, padding, POOL2D, PADDING, FROM_ONE),
    ONE(Pool, stride_width, POOL2D, STRIDE_W, NUMBER),
    ONE(Pool, stride_height, POOL2D, STRIDE_H, NUMBER),
    ONE(Pool, filter_width, POOL2D, FILTER_WIDTH, NUMBER),
    ONE(Pool, filter_height, POOL2D, FILTER_HEIGHT, NUMBER),
    ONE(Pool, activation, POOL2D, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(FullyConnected, activation, FULLY_CONNECTED, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(FullyConnected, weights_format, FULLY_CONNECTED, WEIGHTS_FORMAT, NUMBER),
    ONE(FullyConnected, keep_num_dims, FULLY_CONNECTED, KEEP_NUM_DIMS, NUMBER),
    ONE(FullyConnected, asymmetric_quantize_inputs, FULLY_CONNECTED, ASYMMETRIC_QUANTIZE_INPUTS, NUMBER),
    ONE(FullyConnected, quantized_bias_type, FULLY_CONNECTED, QUANTIZED_BIAS_TYPE, TYPE),
    ONE(BatchMatMul, adj_x, BATCH_MAT_MUL, ADJ_X, NUMBER),
    ONE(BatchMatMul, adj_y, BATCH_MAT_MUL, ADJ_Y, NUMBER),
    ONE(BatchMatMul, asymmetric_quantize_inputs, BATCH_MAT_MUL, ASYMMETRIC_QUANTIZE_INPUTS, NUMBER),
    ONE(SVDF, rank, SVDF, RANK, NUMBER),
    ONE(SVDF, activation, SVDF, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(SVDF, asymmetric_quantize_inputs, SVDF, ASYMMETRIC_QUANTIZE_INPUTS, NUMBER),
    ONE(RNN, activation, RNN, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(RNN, asymmetric_quantize_inputs, RNN, ASYMMETRIC_QUANTIZE_INPUTS, NUMBER),
    ONE(SequenceRNN, time_major, SEQUENCE_RNN, TIME_MAJOR, NUMBER),
    ONE(SequenceRNN, activation, SEQUENCE_RNN, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(SequenceRNN, asymmetric_quantize_inputs, SEQUENCE_RNN, ASYMMETRIC_QUANTIZE_INPUTS, NUMBER),
    ONE(BidirectionalSequenceRNN, time_major, BIDIRECTIONAL_SEQUENCE_RNN, TIME_MAJOR, NUMBER),
    ONE(BidirectionalSequenceRNN, activation, BIDIRECTIONAL_SEQUENCE_RNN, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(BidirectionalSequenceRNN, merge_outputs, BIDIRECTIONAL_SEQUENCE_RNN, MERGE_OUTPUTS, NUMBER),
    ONE(BidirectionalSequenceRNN, asymmetric_quantize_inputs, BIDIRECTIONAL_SEQUENCE_RNN, ASYMMETRIC_QUANTIZE_INPUTS, NUMBER),
    ONE(LSTM, activation, LSTM, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(LSTM, cell_clip, LSTM, CELL_CLIP, NUMBER),
    ONE(LSTM, proj_clip, LSTM, PROJ_CLIP, NUMBER),
    ONE(LSTM, kernel_type, LSTM, KERNEL_TYPE, NUMBER),
    ONE(LSTM, asymmetric_quantize_inputs, LSTM, ASYMMETRIC_QUANTIZE_INPUTS, NUMBER),
    ONE(UnidirectionalSequenceLSTM, activation, UNIDIRECTIONAL_SEQUENCE_LSTM, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(UnidirectionalSequenceLSTM, cell_clip, UNIDIRECTIONAL_SEQUENCE_LSTM, CELL_CLIP, NUMBER),
    ONE(UnidirectionalSequenceLSTM, proj_clip, UNIDIRECTIONAL_SEQUENCE_LSTM, PROJ_CLIP, NUMBER),
    ONE(UnidirectionalSequenceLSTM, time_major, UNIDIRECTIONAL_SEQUENCE_LSTM, TIME_MAJOR, NUMBER),
    ONE(UnidirectionalSequenceLSTM, asymmetric_quantize_inputs, UNIDIRECTIONAL_SEQUENCE_LSTM, ASYMMETRIC_QUANTIZE_INPUTS, NUMBER),
    ONE(UnidirectionalSequenceLSTM, diagonal_recurrent_tensors, UNIDIRECTIONAL_SEQUENCE_LSTM, DIAGONAL_RECURRENT_TENSORS, NUMBER),
    ONE(BidirectionalSequenceLSTM, activation, BIDIRECTIONAL_SEQUENCE_LSTM, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(BidirectionalSequenceLSTM, cell_clip, BIDIRECTIONAL_SEQUENCE_LSTM, CELL_CLIP, NUMBER),
    ONE(BidirectionalSequenceLSTM, proj_clip, BIDIRECTIONAL_SEQUENCE_LSTM, PROJ_CLIP, NUMBER),
    ONE(BidirectionalSequenceLSTM, merge_outputs, BIDIRECTIONAL_SEQUENCE_LSTM, MERGE_OUTPUTS, NUMBER),
    ONE(BidirectionalSequenceLSTM, time_major, BIDIRECTIONAL_SEQUENCE_LSTM, TIME_MAJOR, NUMBER),
    ONE(BidirectionalSequenceLSTM, asymmetric_quantize_inputs, BIDIRECTIONAL_SEQUENCE_LSTM, ASYMMETRIC_QUANTIZE_INPUTS, NUMBER),
    ONE(Add, activation, ADD, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(Add, pot_scale_int16, ADD, POT_SCALE_INT16, NUMBER),
    ONE(Sub, activation, SUB, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(Sub, pot_scale_int16, SUB, POT_SCALE_INT16, NUMBER),
    ONE(Mul, activation, MUL, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(Div, activation, DIV, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(L2Norm, activation, L2_NORM, FUSED_ACTIVATION_FUNCTION, NUMBER),
    ONE(LocalResponseNorm, radius, LOCAL_RESPONSE_NORMALIZATION, RADIUS, NUMBER),
    ONE(LocalResponseNorm, bias, LOCAL_RESPONSE_NORMALIZATION, BIAS, NUMBER),
    ONE(LocalResponseNorm, alpha, LOCAL_RESPONSE_NORMALIZATION, ALPHA, NUMBER),
    ONE(LocalResponseNorm, beta, LOCAL_RESPONSE_NORMALIZATION, BETA, NUMBER),
    ONE(Softmax, beta, SOFTMAX, BETA, NUMBER),
    ONE(LeakyRelu, alpha, LEAKY_RELU, ALPHA, NUMBER),
    ONE(Gelu, approximate, GELU, APPROXIMATE, NUMBER),
    ONE(FakeQuant, min, FAKE_QUANT, MIN, NUMBER),
    ONE(FakeQuant, max, FAKE_QUANT, MAX, NUMBER),
    ONE(FakeQuant, num_bits, FAKE_QUANT, NUM_BITS, NUMBER),
    ONE(FakeQuant, narrow_range, FAKE_QUANT, NARROW_RANGE, NUMBER),
    ONE(Cast, in_data_type, CAST, IN_DATA_TYPE, TYPE),
    ONE(Cast, out_data_type, CAST, OUT_DATA_TYPE, TYPE),
    ONE(Concatenation, axis, CONCATENATION, AXIS, NUMBER),
    ONE(Concatenation, activation, CONCATENATION, FUSED_ACTIVATION_FUNCTION, NUMBER),
    LIST(Reshape, shape, num_dimensions, RESHAPE, NEW_SHAPE, EXTENTS),
    LIST(Squeeze, squeeze_dims, num_squeeze_dims, SQUEEZE, SQUEEZE_DIMS, EXTENTS),
    ONE(ResizeBilinear, align_corners, RESIZE_BILINEAR, ALIGN_CORNERS, NUMBER),
    ONE(ResizeBilinear, half_pixel_centers, RESIZE_BILINEAR, HALF_PIXEL_CENTERS, NUMBER),
    ONE(ResizeNearestNeighbor, align_corners, RESIZE_NEAREST_NEIGHBOR, ALIGN_CORNERS, NUMBER),
    ONE(ResizeNearestNeighbor, half_pixel_centers, RESIZE_NEAREST_NEIGHBOR, HALF_PIXEL_CENTERS, NUMBER),
    ONE(MirrorPadding, mode, MIRROR_PAD, MODE, FROM_ONE),
    ONE(SpaceToDepth, block_size, SPACE_TO_DEPTH, BLOCK_SIZE, NUMBER),
    ONE(DepthToSpace, block_size, DEPTH_TO_SPACE, BLOCK_SIZE, NUMBER),
    ONE(Gather, axis, GATHER, AXIS, NUMBER),
    ONE(Gather, batch_dims, GATHER, BATCH_DIMS, NUMBER),
    ONE(Split, num_splits, SPLIT, NUM_SPLITS, NUMBER),
    ONE(SplitV, num_splits, SPLIT_V, NUM_SPLITS, NUMBER),
    ONE(Pack, values_count, PACK, VALUES_COUNT, NUMBER),
    ONE(Pack, axis, PACK, AXIS, NUMBER),
    ONE(Unpack, num, UNPACK, NUM, NUMBER),
    ONE(Unpack, axis, UNPACK, AXIS, NUMBER),
    ONE(OneHot, axis, ONE_HOT, AXIS, NUMBER),
    ONE(StridedSlice, begin_mask, STRIDED_SLICE, BEGIN_MASK, NUMBER),
    ONE(StridedSlice, end_mask, STRIDED_SLICE, END_MASK, NUMBER),
    ONE(StridedSlice, ellipsis_mask, STRIDED_SLICE, ELLIPSIS_MASK, NUMBER),
    ONE(StridedSlice, new_axis_mask, STRIDED_SLICE, NEW_AXIS_MASK, NUMBER),
    ONE(StridedSlice, shrink_axis_mask, STRIDED_SLICE, SHRINK_AXIS_MASK, NUMBER),
    ONE(StridedSlice, offset, STRIDED_SLICE, OFFSET, NUMBER),
    ONE(ReverseSequence, seq_dim, REVERSE_SEQUENCE, SEQ_DIM, NUMBER),
    ONE(ReverseSequence, batch_dim, REVERSE_SEQUENCE, BATCH_DIM, NUMBER),
    ONE(SparseToDense, validate_indices, SPARSE_TO_DENSE, VALIDATE_INDICES, NUMBER),
    ONE(Shape, out_type, SHAPE, OUT_TYPE, TYPE),
    ONE(Unique, index_out_type, UNIQUE, IDX_OUT_TYPE, TYPE),
    ONE(Reducer, keep_dims, REDUCER, KEEP_DIMS, NUMBER),
    ONE(ArgMax, output_type, ARG_MAX, OUTPUT_TYPE, TYPE),
    ONE(ArgMin, output_type, ARG_MIN, OUTPUT_TYPE, TYPE),
    ONE(Cumsum, exclusive, CUMSUM, EXCLUSIVE, NUMBER),
    ONE(Cumsum, reverse, CUMSUM, REVERSE, NUMBER),
    ONE(ReduceWindow, reduce_function, REDUCE_WINDOW, REDUCE_FUNCTION, NUMBER),
    LIST(Bucketize, boundaries, num_boundaries, BUCKETIZE, BOUNDARIES, FLOATS),
    ONE(LSHProjection, type, LSH_PROJECTION, TYPE, NUMBER),
    ONE(SkipGram, ngram_size, SKIP_GRAM, NGRAM_SIZE, NUMBER),
    ONE(SkipGram, max_skip_size, SKIP_GRAM, MAX_SKIP_SIZE, NUMBER),
    ONE(SkipGram, include_all_ngrams, SKIP_GRAM, INCLUDE_ALL_NGRAMS, NUMBER),
    ONE(EmbeddingLookupSparse, combiner, EMBEDDING_LOOKUP_SPARSE, COMBINER, NUMBER),
    ONE(Random, seed, RANDOM, SEED, NUMBER),
    ONE(Random, seed2, RANDOM, SEED2, NUMBER),
    ONE(If, then_subgraph_index, IF, THEN_SUBGRAPH_INDEX, NUMBER),
    ONE(If, else_subgraph_index, IF, ELSE_SUBGRAPH_INDEX, NUMBER),
    ONE(While, cond_subgraph_index, WHILE, COND_SUBGRAPH_INDEX, NUMBER),
    ONE(While, body_subgraph_index, WHILE, BODY_SUBGRAPH_INDEX, NUMBER),
    ONE(CallOnce, init_subgraph_index, CALL_ONCE, INIT_SUBGRAPH_INDEX, NUMBER),
    ONE(Hashtable, table_id, HASHTABLE, TABLE_ID, NUMBER),
    ONE(Hashtable, key_dtype, HASHTABLE, KEY_DTYPE, TYPE),
    ONE(Hashtable, value_dtype, HASHTABLE, VALUE_DTYPE, TYPE),
    ONE(VarHandle, container, VAR_HANDLE, CONTAINER, TEXT),
    ONE(VarHandle, shared_name, VAR_HANDLE, SHARED_NAME, TEXT),
};

static const struct builtin {
    int16_t code;
    uint8_t table;
    uint8_t size;
} operators[] = {
    OPERATOR(CONV_2D, CONV2D, Conv),
    OPERATOR(CONV_3D, CONV3D, Conv3D),
    OPERATOR(CONV_3D_TRANSPOSE, CONV3D, Conv3D),
    OPERATOR(DEPTHWISE_CONV_2D, DEPTHWISE_CONV2D, DepthwiseConv),
    OPERATOR(TRANSPOSE_CONV, TRANSPOSE_CONV, TransposeConv),
    OPERATOR(AVERAGE_POOL_2D, POOL2D, Pool),
    OPERATOR(MAX_POOL_2D, POOL2D, Pool),
    OPERATOR(L2_POOL_2D, POOL2D, Pool),
    OPERATOR(FULLY_CONNECTED, FULLY_CONNECTED, FullyConnected),
    OPERATOR(BATCH_MATMUL, BATCH_MAT_MUL, BatchMatMul),
    OPERATOR(SVDF, SVDF, SVDF),
    OPERATOR(RNN, RNN, RNN),
    OPERATOR(UNIDIRECTIONAL_SEQUENCE_RNN, SEQUENCE_RNN, SequenceRNN),
    OPERATOR(BIDIRECTIONAL_SEQUENCE_RNN, BIDIRECTIONAL_SEQUENCE_RNN, BidirectionalSequenceRNN),
    OPERATOR(LSTM, LSTM, LSTM),
    OPERATOR(UNIDIRECTIONAL_SEQUENCE_LSTM, UNIDIRECTIONAL_SEQUENCE_LSTM, UnidirectionalSequenceLSTM),
    OPERATOR(BIDIRECTIONAL_SEQUENCE_LSTM, BIDIRECTIONAL_SEQUENCE_LSTM, BidirectionalSequenceLSTM),
    OPERATOR(ADD, ADD, Add),
    OPERATOR(SUB, SUB, Sub),
    OPERATOR(MUL, MUL, Mul),
    OPERATOR(DIV, DIV, Div),
    OPERATOR(L2_NORMALIZATION, L2_NORM, L2Norm),
    OPERATOR(LOCAL_RESPONSE_NORMALIZATION, LOCAL_RESPONSE_NORMALIZATION, LocalResponseNorm),
    OPERATOR(SOFTMAX, SOFTMAX, Softmax),
    OPERATOR(LEAKY_RELU, LEAKY_RELU, LeakyRelu),
    OPERATOR(GELU, GELU, Gelu),
    OPERATOR(FAKE_QUANT, FAKE_QUANT, FakeQuant),
    OPERATOR(CAST, CAST, Cast),
    OPERATOR(CONCATENATION, CONCATENATION, Concatenation),
    OPERATOR(RESHAPE, RESHAPE, Reshape),
    OPERATOR(SQUEEZE, SQUEEZE, Squeeze),
    OPERATOR(RESIZE_BILINEAR, RESIZE_BILINEAR, ResizeBilinear),
    OPERATOR(RESIZE_NEAREST_NEIGHBOR, RESIZE_NEAREST_NEIGHBOR, ResizeNearestNeighbor),
    OPERATOR(MIRROR_PAD, MIRROR_PAD, MirrorPadding),
    OPERATOR(SPACE_TO_DEPTH, SPACE_TO_DEPTH, SpaceToDepth),
    OPERATOR(DEPTH_TO_SPACE, DEPTH_TO_SPACE, DepthToSpace),
    OPERATOR(GATHER, GATHER, Gather),
    OPERATOR(SPLIT, SPLIT, Split),
    OPERATOR(SPLIT_V, SPLIT_V, SplitV),
    OPERATOR(PACK, PACK, Pack),
    OPERATOR(UNPACK, UNPACK, Unpack),
    OPERATOR(ONE_HOT, ONE_HOT, OneHot),
    OPERATOR(STRIDED_SLICE, STRIDED_SLICE, StridedSlice),
    OPERATOR(REVERSE_SEQUENCE, REVERSE_SEQUENCE, ReverseSequence),
    OPERATOR(SPARSE_TO_DENSE, SPARSE_TO_DENSE, SparseToDense),
    OPERATOR(SHAPE, SHAPE, Shape),
    OPERATOR(UNIQUE, UNIQUE, Unique),
    OPERATOR(MEAN, REDUCER, Reducer),
    OPERATOR(SUM, REDUCER, Reducer),
    OPERATOR(REDUCE_PROD, REDUCER, Reducer),
    OPERATOR(REDUCE_MAX, REDUCER, Reducer),
    OPERATOR(REDUCE_MIN, REDUCER, Reducer),
    OPERATOR(REDUCE_ANY, REDUCER, Reducer),
    OPERATOR(REDUCE_ALL, REDUCER, Reducer),
    OPERATOR(ARG_MAX, ARG_MAX, ArgMax),
    OPERATOR(ARG_MIN, ARG_MIN, ArgMin),
    OPERATOR(CUMSUM, CUMSUM, Cumsum),
    OPERATOR(REDUCE_WINDOW, REDUCE_WINDOW, ReduceWindow),
    OPERATOR(BUCKETIZE, BUCKETIZE, Bucketize),
    OPERATOR(LSH_PROJECTION, LSH_PROJECTION, LSHProjection),
    OPERATOR(SKIP_GRAM, SKIP_GRAM, SkipGram),
    OPERATOR(EMBEDDING_LOOKUP_SPARSE, EMBEDDING_LOOKUP_SPARSE, EmbeddingLookupSparse),
    OPERATOR(RANDOM_UNIFORM, RANDOM, Random),
    OPERATOR(RANDOM_STANDARD_NORMAL, RANDOM, Random),
    OPERATOR(MULTINOMIAL, RANDOM, Random),
    OPERATOR(IF, IF, If),
    OPERATOR(WHILE, WHILE, While),
    OPERATOR(CALL_ONCE, CALL_ONCE, CallOnce),
    OPERATOR(HASHTABLE, HASHTABLE, Hashtable),
    OPERATOR(VAR_HANDLE, VAR_HANDLE, VarHandle),
};
// clang-format on

static const struct builtin *find_operator(int32_t code) {
    for (size_t i = 0; i < MIDGE_COUNT(operators); i++) {
        if (operators[i].code == code)
            return &operators[i];
    }
    return NULL;
}

bool tflite_knows_options(int32_t code) {
    const char *name = midge_opcode_name((midge_opcode){code, ""});
    return name && strncmp(name, "STABLEHLO_", strlen("STABLEHLO_")) != 0;
}

// The structs store every enumerator and integer as an int.
static midge_type stored_type(const member *own) {
    return midge_field_type(own->field) == MIDGE_BOOL ? MIDGE_BOOL : MIDGE_INT32;
}

static bool read_member(const member *own, midge_table table, uint8_t *data) {
    uint8_t *at = data + own->offset;
    if (own->form == TEXT) {
        const char *text = midge_table_string(table, own->field);
        memcpy(at, &text, sizeof text);
    } else if (own->form == EXTENTS || own->form == FLOATS) {
        const midge_vector list = midge_table_vector(table, own->field);
        midge_store_integer(MIDGE_INT32, data + own->count_offset, 0, list.count);
        if (own->form == FLOATS)
            memcpy(at, &list.items, sizeof list.items);
        else if (list.count > TFLITE_RESHAPE_PARAMS_MAX_DIMENSION_COUNT)
            return false;
        else if (list.count)
            memcpy(at, list.items, list.count * sizeof(int32_t));
    } else if (midge_field_type(own->field) == MIDGE_FLOAT32) {
        midge_store_real(MIDGE_FLOAT32, at, 0, (double)midge_table_float(table, own->field));
    } else {
        const int64_t value = midge_table_integer(table, own->field);
        midge_store_integer(stored_type(own), at, 0,
                            own->form == TYPE ? tflite_type_of((midge_type)(value + 1))
                                              : value + (own->form == FROM_ONE));
    }
    return true;
}

// If the node has no options table, the struct is all zeros.
bool tflite_read_options(int32_t code, const midge_file_node *node, void **builtin_data) {
    const struct builtin *known = find_operator(code);
    *builtin_data = known ? calloc(1, known->size) : NULL;
    for (const member *own = members; *builtin_data && own < members + MIDGE_COUNT(members);
         own++) {
        if (midge_field_table(own->field) != known->table)
            continue;
        const midge_table table = midge_file_options(node, own->field);
        if (table.start && !read_member(own, table, *builtin_data))
            return false;
    }
    return !known || *builtin_data;
}

static midge_flat_value write_member(midge_flat_writer *flat, const member *own,
                                     const uint8_t *data) {
    const void *at = data + own->offset;
    if (own->form == TEXT || own->form == FLOATS)
        memcpy(&at, at, sizeof at);
    if (own->form == TEXT)
        return (midge_flat_value){own->field, midge_flat_string(flat, at)};
    if (own->form == EXTENTS || own->form == FLOATS) {
        const size_t count = (size_t)midge_load_integer(MIDGE_INT32, data + own->count_offset, 0);
        return (midge_flat_value){own->field, midge_flat_vector(flat, at, count, sizeof(int32_t))};
    }
    const int64_t bits = midge_load_integer(stored_type(own), at, 0);
    if (own->form == TYPE)
        return (midge_flat_value){
            own->field, MIDGE_MAX(midge_type_in_file(tflite_type_in_midge((TfLiteType)bits)), 0)};
    return (midge_flat_value){own->field, bits - (own->form == FROM_ONE)};
}

size_t tflite_write_options(midge_flat_writer *flat, int32_t code, const void *builtin_data,
                            midge_flat_value values[TFLITE_MOST_OPTIONS]) {
    const struct builtin *known = builtin_data ? find_operator(code) : NULL;
    size_t count = 0;
    for (const member *own = members; known && own < members + MIDGE_COUNT(members); own++) {
        if (midge_field_table(own->field) == known->table)
            values[count++] = write_member(flat, own, builtin_data);
    }
    return count;
}
