// An embedder is a model of its own, which turns a token into one row of the main model's input.

#ifndef MIDGE_GENERATE_EMBEDDER_H
#define MIDGE_GENERATE_EMBEDDER_H

#include "signature.h"

typedef struct lm_embedder {
    midge_model *model; // NULL if the main model needs none, or the file has none.
    const char *key;    // The signature that takes one token, or NULL for the first subgraph.
} lm_embedder;

// Sets the key, and checks that the embedder gives the rows that an input of `user` takes.
midge_status midge_lm_check_embedder(lm_embedder *embedder, const lm_signature *user,
                                     lm_input input, midge_error *error);

// Fills an input that has `length` rows: one for each of `count` tokens, and then zeros.
midge_status midge_lm_embed(midge_interpreter *embedder, const int32_t *tokens, int32_t count,
                            const midge_tensor *input, int32_t length, midge_error *error);

#endif
