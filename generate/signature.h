// A prefill or decode signature: what each of its inputs and outputs is for.

#ifndef MIDGE_GENERATE_SIGNATURE_H
#define MIDGE_GENERATE_SIGNATURE_H

#include "midge/binding.h"
#include "support.h"

enum { LM_MAX_PORTS = 512 }; // The most inputs, and the most outputs.

// The inputs that are filled before each run. All others are parts of the cache.
typedef enum lm_input {
    LM_TOKENS,
    LM_EMBEDDINGS,
    LM_PER_LAYER_EMBEDDINGS,
    LM_POSITIONS,
    LM_MASK,
    LM_LOCAL_MASK, // For the layers with a sliding window, whose cache is a ring buffer.
    LM_RANGE,      // The first position of the run, and then twice the position after its last.
    LM_INPUT_COUNT,
} lm_input;

// A signature's inputs or outputs, as the file declares them.
typedef struct lm_ports {
    midge_tensor *tensors;
    size_t count;
} lm_ports;

typedef struct lm_signature {
    const char *key;
    lm_ports in, out;
    int32_t length;                 // How many tokens it takes.
    int32_t inputs[LM_INPUT_COUNT]; // Their positions, or MIDGE_NO_POSITION.
    int32_t logits;                 // The position of that output, or MIDGE_NO_POSITION.
} lm_signature;

// Finds the inputs by their names, and checks their types and shapes. Release the signature even if
// this fails.
midge_status midge_lm_read_signature(const midge_model *model, const char *key,
                                     lm_signature *signature, midge_error *error);

void midge_lm_release_signature(lm_signature *signature);

// The type is MIDGE_TYPE_NONE for MIDGE_NO_POSITION.
midge_tensor midge_lm_port_at(const lm_ports *ports, int32_t position);

// An input as the file declares it. Its type is MIDGE_TYPE_NONE if the signature lacks it.
midge_tensor midge_lm_declared_input(const lm_signature *signature, lm_input input);

// The number of positions in each row of a mask, or 0 if the signature lacks that mask.
int32_t midge_lm_mask_width(const lm_signature *signature, lm_input mask);

// Whether the input at a position is one of those in lm_input.
bool midge_lm_is_filled(const lm_signature *signature, size_t position);

// The shape of each input, for a run of `length` tokens.
void midge_lm_input_shapes(const lm_signature *signature, int32_t length, midge_shape *shapes);

// The position of the input or output with a name, or MIDGE_NO_POSITION.
int32_t midge_lm_find_port(const lm_ports *ports, const char *name);

// The number of elements. It stops growing once it is past INT32_MAX.
int64_t midge_lm_element_count(const midge_shape *shape);

#endif
