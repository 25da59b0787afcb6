#include "backends/cpu/lowerings.h"

#include "backends/cpu/attention.h"
#include "backends/cpu/chain.h"
#include "backends/cpu/checked_maps.h"
#include "backends/cpu/compressed_layer.h"
#include "backends/cpu/convolution_3d.h"
#include "backends/cpu/fourier.h"
#include "backends/cpu/layer.h"
#include "backends/cpu/log_softmax.h"
#include "backends/cpu/maps.h"
#include "backends/cpu/matmul.h"
#include "backends/cpu/pad.h"
#include "backends/cpu/quantized_softmax.h"
#include "backends/cpu/substitution.h"
#include "backends/cpu/top.h"

// In order of preference.
static const midge_lowering lowerings[] = {
    {midge_is_checked_map, midge_lower_checked_map, MIDGE_STANDS_ALONE},
    {midge_is_map, midge_lower_chain, MIDGE_JOINS_CHAIN},
    {midge_is_compressed_layer, midge_lower_compressed_layer, MIDGE_HEADS_CHAIN},
    {midge_is_one_step_layer, midge_lower_packed_layer, MIDGE_HEADS_CHAIN},
    {midge_is_phased_layer, midge_lower_packed_layer, MIDGE_STANDS_ALONE},
    {midge_is_matmul, midge_lower_matmul, MIDGE_HEADS_CHAIN},
    {midge_is_vector_attention, midge_lower_vector_attention, MIDGE_STANDS_ALONE},
    {midge_is_log_softmax_q8, midge_lower_log_softmax_q8, MIDGE_STANDS_ALONE},
    {midge_is_rfft_of_frames, midge_lower_rfft_of_frames, MIDGE_STANDS_ALONE},
    {midge_is_vector_top, midge_lower_vector_top, MIDGE_STANDS_ALONE},
    {midge_is_computed_layer, midge_lower_computed_layer, MIDGE_STANDS_ALONE},
    {midge_is_quantized_softmax, midge_lower_quantized_softmax, MIDGE_STANDS_ALONE},
    {midge_is_convolution_3d, midge_lower_convolution_3d, MIDGE_STANDS_ALONE},
    {midge_is_large_pad, midge_lower_large_pad, MIDGE_STANDS_ALONE},
    {midge_has_substitutes, midge_lower_with_substitutes, MIDGE_STANDS_ALONE},
};

bool midge_choose_lowering(const midge_node *node) {
    for (size_t i = 0; i < MIDGE_COUNT(lowerings); i++) {
        if (lowerings[i].takes(node)) {
            node->graph->nodes[node->index].lowering = (uint8_t)i;
            return true;
        }
    }
    return false;
}

const midge_lowering *midge_lowering_of(const midge_node *node) {
    return &lowerings[node->graph->nodes[node->index].lowering];
}
