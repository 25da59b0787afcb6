// Finding a pattern of nodes, backwards from the one that writes its result.
//
//     midge_match match = midge_match_start(node);
//     const midge_ir_node *square = midge_match_writer(&match, node->inputs[0], TFL_OP_SQUARE);
//     if (square && midge_match_is_closed(&match))
//         ...
//
// A call that succeeds adds its nodes to the match for good. So to try several forms of a pattern,
// give each form its own copy of the match.

#ifndef MIDGE_REWRITE_MATCH_H
#define MIDGE_REWRITE_MATCH_H

#include "rewrite/ir.h"

enum { MIDGE_MATCH_MAX_NODES = 32 };

typedef struct midge_match {
    const midge_ir_node *nodes[MIDGE_MATCH_MAX_NODES]; // The first writes the result.
    uint32_t count;
} midge_match;

// Whether a pattern may include the node: it has this builtin code, is pure (see ir.h), is not
// folded, and has no fused activation. False for NULL.
bool midge_is_replaceable(const midge_ir_node *node, int32_t code);

static inline midge_match midge_match_start(const midge_ir_node *last) {
    return (midge_match){{last}, 1};
}

// If the node that writes the tensor is replaceable and has this code, adds it to the match and
// returns it. Otherwise returns NULL. The tensor may be NULL.
midge_ir_node *midge_match_writer(midge_match *match, const midge_ir_tensor *tensor, int32_t code);

// The same, but the writer may have a fused activation.
midge_ir_node *midge_match_activated(midge_match *match, const midge_ir_tensor *tensor,
                                     int32_t code);

// What a tensor was before the RESHAPEs, SQUEEZEs and EXPAND_DIMS that led to it, if any. They join
// the match, unless that is NULL.
midge_ir_tensor *midge_match_reshapes(midge_match *match, midge_ir_tensor *tensor);

// The next four return NULL, and leave the match as it was, if the tensor has another form.

// Returns x if the tensor is code(x, value) or code(value, x), such as MAXIMUM(x, 0). The
// constant may have any rank, so here and in the next two, the tensor may have more axes than x.
midge_ir_tensor *midge_match_with_scalar(midge_match *match, const midge_ir_tensor *tensor,
                                         int32_t code, float value);

// Returns x if the tensor is NEG(x) or x * -1.
midge_ir_tensor *midge_match_negation(midge_match *match, const midge_ir_tensor *tensor);

// Returns x if the tensor is RELU(x) or MAXIMUM(x, 0).
midge_ir_tensor *midge_match_positive_part(midge_match *match, const midge_ir_tensor *tensor);

// Returns x if `product` is known * x or x * known.
midge_ir_tensor *midge_match_factor(midge_match *match, const midge_ir_tensor *product,
                                    const midge_ir_tensor *known);

// Whether nothing outside the match reads what its nodes write, apart from the result. If something
// does, those nodes would have to run anyway, and replacing the pattern would only add work.
bool midge_match_is_closed(const midge_match *match);

// Whether it is a float32 constant with one element, of any rank, and if so its value.
bool midge_is_scalar(const midge_ir_tensor *tensor, float *value);

static inline bool midge_scalar_equals(const midge_ir_tensor *tensor, float value) {
    float found;
    return midge_is_scalar(tensor, &found) && found == value;
}

#endif
