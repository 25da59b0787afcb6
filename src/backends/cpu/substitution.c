#include "backends/cpu/substitution.h"

#include <string.h>

#include "backends/cpu/maps.h"
#include "steps/cpu/substitutes.h"

static const int16_t operators[] = {
    TFL_OP_ADD_N,
    TFL_OP_ARG_MAX,
    TFL_OP_ARG_MIN,
    TFL_OP_AVERAGE_POOL_2D,
    TFL_OP_BATCH_TO_SPACE_ND,
    TFL_OP_BIDIRECTIONAL_SEQUENCE_LSTM,
    TFL_OP_BIDIRECTIONAL_SEQUENCE_RNN,
    TFL_OP_BROADCAST_TO,
    TFL_OP_CAST,
    TFL_OP_CONCATENATION,
    TFL_OP_CUMSUM,
    TFL_OP_DEPTH_TO_SPACE,
    TFL_OP_DILATE,
    TFL_OP_EMBEDDING_LOOKUP,
    TFL_OP_FILL,
    TFL_OP_GATHER,
    TFL_OP_GATHER_ND,
    TFL_OP_L2_NORMALIZATION,
    TFL_OP_L2_POOL_2D,
    TFL_OP_LOCAL_RESPONSE_NORMALIZATION,
    TFL_OP_LOG_SOFTMAX,
    TFL_OP_LSTM,
    TFL_OP_MAX_POOL_2D,
    TFL_OP_MEAN,
    TFL_OP_MIRROR_PAD,
    TFL_OP_ONE_HOT,
    TFL_OP_PACK,
    TFL_OP_PAD,
    TFL_OP_PADV2,
    TFL_OP_REDUCE_ALL,
    TFL_OP_REDUCE_ANY,
    TFL_OP_REDUCE_MAX,
    TFL_OP_REDUCE_MIN,
    TFL_OP_REDUCE_PROD,
    TFL_OP_RESIZE_BILINEAR,
    TFL_OP_RESIZE_NEAREST_NEIGHBOR,
    TFL_OP_REVERSE_V2,
    TFL_OP_RNN,
    TFL_OP_SCATTER_ND,
    TFL_OP_SEGMENT_SUM,
    TFL_OP_SLICE,
    TFL_OP_SOFTMAX,
    TFL_OP_SPACE_TO_BATCH_ND,
    TFL_OP_SPACE_TO_DEPTH,
    TFL_OP_SPARSE_TO_DENSE,
    TFL_OP_SPLIT,
    TFL_OP_SPLIT_V,
    TFL_OP_STABLEHLO_GATHER,
    TFL_OP_STABLEHLO_PAD,
    TFL_OP_STRIDED_SLICE,
    TFL_OP_SUM,
    TFL_OP_SVDF,
    TFL_OP_TILE,
    TFL_OP_TRANSPOSE,
    TFL_OP_UNIDIRECTIONAL_SEQUENCE_LSTM,
    TFL_OP_UNIDIRECTIONAL_SEQUENCE_RNN,
    TFL_OP_UNPACK,
    TFL_OP_UNSORTED_SEGMENT_MAX,
    TFL_OP_UNSORTED_SEGMENT_MIN,
    TFL_OP_UNSORTED_SEGMENT_PROD,
    TFL_OP_UNSORTED_SEGMENT_SUM,
};

static const midge_substitute *const substitutes[] = {
    &midge_vector_add_f32,
    &midge_vector_add_i32,
    &midge_vector_cast,
    &midge_vector_copy,
    &midge_vector_cumsum_f32,
    &midge_vector_cumsum_integer,
    &midge_vector_extreme_f32,
    &midge_vector_extreme_integer,
    &midge_vector_extreme_q8,
    &midge_vector_fold,
    &midge_vector_fold_segments,
    &midge_vector_gather,
    &midge_vector_l2_norm_f32,
    &midge_vector_l2_pool,
    &midge_vector_local_norm,
    &midge_vector_log_softmax_f32,
    &midge_vector_lstm_f32,
    &midge_vector_lstm_hybrid,
    &midge_vector_norm,
    &midge_vector_pool_f32,
    &midge_vector_pool_q16,
    &midge_vector_pool_q8,
    &midge_vector_resize_bilinear_f32,
    &midge_vector_resize_bilinear_i16,
    &midge_vector_resize_bilinear_i8,
    &midge_vector_resize_bilinear_u8,
    &midge_vector_resize_nearest,
    &midge_vector_rnn_f32,
    &midge_vector_rnn_hybrid,
    &midge_vector_rotary,
    &midge_vector_scatter,
    &midge_vector_scatter_add,
    &midge_vector_softmax_f32,
    &midge_vector_sum_f32,
    &midge_vector_sum_q16,
    &midge_vector_sum_q8,
    &midge_vector_svdf_f32,
    &midge_vector_svdf_hybrid,
};

// Midge's own fused operators, which the rewrite passes create, all have vector steps.
static bool is_fused_operator(const midge_op_def *def) {
    static const char prefix[] = "midge.";
    return def->custom_name && strncmp(def->custom_name, prefix, sizeof prefix - 1) == 0;
}

static bool is_listed(const midge_node *node) {
    if (is_fused_operator(node->def))
        return true;
    for (size_t i = 0; i < MIDGE_COUNT(operators); i++) {
        if (node->def->code == operators[i])
            return true;
    }
    // Claim reshapes too. They have no steps, but leaving one out would cut the partition in two.
    return midge_is_reshape(node);
}

// The node needs a reference registration. An operator table might hold only another back end's.
bool midge_has_substitutes(const midge_node *node) {
    midge_node copy = *node;
    return is_listed(node) && midge_node_registration(&copy, NULL);
}

static void substitute(midge_step *step) {
    for (size_t i = 0; i < MIDGE_COUNT(substitutes); i++) {
        const midge_substitute *faster = substitutes[i];
        if (step->kind == faster->reference &&
            (!faster->suits || faster->suits(midge_step_params(step))))
            step->kind = &faster->kind;
    }
}

void midge_substitute_steps(midge_node *node, const midge_step *before) {
    midge_step *first = before ? before->next : node->emitter->first;
    bool has_substitute = false;
    for (midge_step *step = first; step; step = step->next) {
        const midge_step_kind *reference = step->kind;
        substitute(step);
        has_substitute |= step->kind != reference;
    }
    if (first && !has_substitute && !midge_is_reshape(node))
        node->graph->nodes[node->index].lowering = MIDGE_LOWERED_AS_REFERENCE;
}

midge_status midge_lower_with_substitutes(midge_node_group *fused) {
    midge_node *node = &fused->nodes[0];
    const midge_step *before = node->emitter->last;
    MIDGE_TRY(midge_node_lower(node, midge_node_registration(node, NULL)));
    midge_substitute_steps(node, before);
    return MIDGE_OK;
}
